import math
import random
from dataclasses import replace

import numpy as np
import pytest
from murmurhash import hash_unicode
from scipy.optimize import approx_fprime

from spacy_disfl.errors import DisflError
from spacy_disfl.reranking import maxent, rankboost
from spacy_disfl.reranking.linear import Reranker
from spacy_disfl.reranking.lists import Candidate, cross_validate, oracle
from spacy_disfl.reranking.sparse import FeatureLists, Parts, concatenate, featurise

both = pytest.mark.parametrize("learner", [rankboost, maxent])


def own(candidates):
    """In these tests, an analysis is its own features."""
    return [candidate.analysis for candidate in candidates]


def named(reranker, names):
    weights = dict(zip(reranker.keys.tolist(), reranker.weights.tolist(), strict=True))
    return {name: weights[hash_unicode(name)] for name in names if hash_unicode(name) in weights}


def noisy_lists(count, seed=0):
    """Lists in which `a` is good and `b` is bad, whatever the log-probability says."""
    rng = random.Random(seed)
    lists = [
        [Candidate(rng.sample("abcdefgh", 3), -place / 4) for place in range(rng.randint(1, 6))]
        for _ in range(count)
    ]
    return lists, [[("a" in names) - ("b" in names) for names in own(row)] for row in lists]


def test_rankboost_matches_a_worked_example():
    lists = [
        [Candidate(["a"], -1), Candidate([], -2)],
        [Candidate(["b"], -1), Candidate(["a"], -2)],
    ]
    reranker = rankboost.train(featurise(lists, own), [[4, 0], [0, 1]], smoothing=0.25, min_lists=1)
    # Z = 4 exp(-a0) + exp(a0) is least at a0 = ln 2, where both terms are 2.
    assert reranker.scale == pytest.approx(math.log(2), abs=1e-4)
    # For a, W+ = 4, W- = 0 and Z = 4. Both terms then shrink to t = 2 / sqrt(5).
    # For b, W+ = 0, W- = t and Z = 2t.
    assert reranker.keys.tolist() == [hash_unicode("a"), hash_unicode("b")]
    assert reranker.weights == pytest.approx([math.log(5) / 2, math.log(1 / 3) / 2], abs=1e-4)


def test_rankboost_matches_recomputing_everything_each_round():
    lists, quality = noisy_lists(60)
    reranker = rankboost.train(featurise(lists, own), quality, smoothing=0.01)
    weights = {}

    def score(candidate):
        features = sum(weights.get(name, 0) for name in candidate.analysis)
        return reranker.scale * candidate.logprob + features

    while len(weights) < 8:
        pairs = [
            (row[best], other, (values[best] - value) * math.exp(score(other) - score(row[best])))
            for row, values, best in zip(lists, quality, oracle(quality), strict=True)
            for other, value in zip(row, values, strict=True)
        ]
        sums = {
            name: (
                sum(term for x, y, term in pairs if name in set(x.analysis) - set(y.analysis)),
                sum(term for x, y, term in pairs if name in set(y.analysis) - set(x.analysis)),
            )
            for name in sorted(set("abcdefgh") - set(weights))
        }
        name = max(sums, key=lambda name: abs(sums[name][0] ** 0.5 - sums[name][1] ** 0.5))
        floor = 0.01 * sum(term for _, _, term in pairs)
        weights[name] = math.log((sums[name][0] + floor) / (sums[name][1] + floor)) / 2
    assert named(reranker, weights) == pytest.approx(weights, abs=1e-5)


def test_rankboost_never_picks_a_feature_twice():
    lists, quality = noisy_lists(100)
    keys = rankboost.train(featurise(lists, own), quality, rounds=100).keys.tolist()
    assert len(keys) == len(set(keys)) == 8


def test_maxent_gradient_matches_a_numeric_one():
    lists, quality = noisy_lists(20)
    features = featurise(lists, own)
    features = replace(features, matrix=features.matrix.astype(np.float64))
    best = np.array([value == max(values) for values in quality for value in values])
    point = np.random.default_rng(0).normal(size=9)
    numeric = approx_fprime(point, lambda at: maxent.loss(at, features, best, 0.3)[0], 1e-7)
    assert maxent.loss(point, features, best, 0.3)[1] == pytest.approx(numeric, abs=1e-4)


def test_maxent_adds_up_the_candidates_tied_for_best():
    features = featurise([[Candidate([], math.log(p)) for p in (0.5, 0.3, 0.2)]], own)
    value, _ = maxent.loss(np.ones(1), features, np.array([True, False, True]), 10)
    assert value == pytest.approx(-math.log(0.7))


@both
def test_tuned_saved_and_loaded_it_finds_the_best_of_new_lists(learner):
    lists, quality = noisy_lists(300)
    dev_lists, dev_quality = noisy_lists(50, seed=1)
    dev = featurise(dev_lists, own)

    def measure(choices):
        return sum(values[choice] for values, choice in zip(dev_quality, choices, strict=True))

    reranker = learner.tune(featurise(lists, own), quality, dev, measure)
    loaded = Reranker.from_bytes(reranker.to_bytes())
    choices, confidence = loaded.choose(dev)
    assert measure(choices) == measure(oracle(dev_quality)) > measure([0] * 50)
    assert confidence == pytest.approx([np.exp(row).max() for row in reranker.scores(dev)])
    assert learner.train(dev, dev_quality, start=loaded).settings == reranker.settings


@both
def test_real_values_are_learnt_and_rare_features_dropped(learner):
    lists = [
        [Candidate({"size": 0.5}, -1), Candidate({"size": 2.7, "four" if n < 4 else "five": 1}, -1)]
        for n in range(9)
    ]
    reranker = learner.train(featurise(lists, own), [[1, 0]] + [[0, 1]] * 8)
    weights = named(reranker, ["size", "four", "five"])
    assert weights.keys() == {"size", "five"}
    assert weights["size"] > 0


@both
@pytest.mark.parametrize("lists", [[], [[Candidate(["a"], 0.0)]]])
def test_with_nothing_to_learn_the_order_stays(learner, lists):
    reranker = learner.train(featurise(lists, own), [[1.0]] * len(lists))
    assert not reranker.choose(featurise(noisy_lists(9)[0], own)).index.any()
    assert len(reranker.scores(featurise(lists, own))) == len(lists)


def test_lists_featurised_apart_can_be_joined_saved_and_picked_from():
    lists, quality = noisy_lists(150)
    reranker = maxent.train(featurise(lists, own), quality)
    joined = concatenate([featurise(lists[:1], own), featurise(lists[1:], own)])
    joined = FeatureLists.from_bytes(joined.to_bytes())
    picks = [149, 0, 70, 70]
    alone = [reranker.scores(featurise([lists[pick]], own))[0] for pick in picks]
    assert np.hstack(reranker.scores(joined.take(picks))) == pytest.approx(np.hstack(alone))


@pytest.mark.parametrize(("binary", "expected"), [(False, [0, 2]), (True, [0, 0])])
def test_shared_parts_are_counted_unless_binary(binary, expected):
    parts = Parts([["a"], ["a", "a"], ["b"]], [[0], [0, 1, 2]])
    features = featurise([[Candidate(None, 0)] * 2], lambda _: parts, binary)
    only_a = Reranker(1.0, np.array([hash_unicode("a")]), np.ones(1), {})
    assert (features.matrix @ only_a.weights_for(features)).tolist() == expected


def test_cross_validation_never_shows_a_model_its_own_sentences():
    class Memory(list):
        def nbest(self, sentences, k):
            return [[Candidate((words[0], "".join(self)), 0.0)] for words in sentences]

    lists = cross_validate(Memory, "abcde", [[word] for word in "abcde"], folds=2)
    expected = [("a", "bd"), ("b", "ace"), ("c", "bd"), ("d", "ace"), ("e", "bd")]
    assert [row[0].analysis for row in lists] == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: featurise([[]], own), "empty"),
        (lambda: featurise([[Candidate([], -math.inf)]], own), "not finite"),
        (lambda: maxent.train(featurise([], own), [[1]]), "one for each candidate"),
        (lambda: maxent.train(featurise([], own), [], rounds=3), "penalty"),
        (lambda: Reranker.from_bytes(b"junk"), "damaged"),
        (lambda: cross_validate(list, "ab", ["a", "b"]), "2 sentences into 5 folds"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(DisflError, match=message):
        call()
