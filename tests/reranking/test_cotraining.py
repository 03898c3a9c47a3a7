import importlib
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from murmurhash import hash_unicode

from spacy_disfl.errors import DisflError
from spacy_disfl.reranking import overlap, regimes
from spacy_disfl.reranking.agreement import cotraining_rerankers
from spacy_disfl.reranking.lab import Lab
from spacy_disfl.reranking.lists import Candidate
from spacy_disfl.reranking.selection import max_t_min_s
from spacy_disfl.reranking.sparse import featurise
from spacy_disfl.reranking.store import fingerprint
from spacy_disfl.reranking.views import Recipe, Settings
from spacy_disfl.reranking.votes import Ballots, with_votes

SETTINGS = Settings(
    rounds=2, cache=110, recipes=(Recipe(0.4, 0.6),), folds=2, subsets=2, probe=50, chunk=70
)


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("two_views")


@pytest.fixture
def make_lab(toy, tmp_path):
    """Half of each view's words are missing from the labelled examples."""
    return partial(
        Lab,
        folder=tmp_path,
        task=toy.TASK,
        views=toy.VIEWS,
        labelled=toy.examples(80, 0, range(6), range(6)),
        dev=toy.examples(100, 1),
        unlabelled=[toy.words(one) for one in toy.examples(2000, 2)],
        settings=SETTINGS,
    )


def checkpoints(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}


@pytest.mark.parametrize("regime", [regimes.cotraining, regimes.cotraining_reranked])
def test_each_view_teaches_the_other_the_words_it_lacks(make_lab, regime):
    with make_lab() as lab:
        start, *_, end = regime(lab)
    assert max(start.scores) < 0.85 and min(end.scores) > 0.95
    assert [one.reranker for one in start.systems] == [one.reranker for one in end.systems]


def test_a_view_alone_learns_no_new_word(make_lab):
    with make_lab() as lab:
        rounds = regimes.self_training(lab)
    assert rounds[-1].selected == (44, 44)
    assert rounds[-1].scores == rounds[0].scores
    assert regimes.best(rounds, 0) == rounds[0].systems[0]


def test_rerankers_learn_to_agree_while_the_models_stay(make_lab, toy):
    labelled = toy.examples(200, 0, right=range(6))
    with make_lab(labelled=labelled, settings=replace(SETTINGS, rounds=1, cache=300)) as lab:
        start, end = cotraining_rerankers(lab)
    assert end.agreement > start.agreement
    assert end.scores[1] > start.scores[1]
    assert [one.model for one in start.systems] == [one.model for one in end.systems]


def test_the_recipe_is_chosen_on_dev_and_each_selection_is_logged(make_lab, caplog):
    caplog.set_level(logging.INFO)
    with make_lab(settings=replace(SETTINGS, recipes=(Recipe(0, 0), Recipe(0.4, 0.6)))) as lab:
        rounds = regimes.cotraining(lab)
    assert rounds[2].recipes == (Recipe(0.4, 0.6),) * 2
    assert "round 1, left: recipe 0,0,1 selects 0 of 110" in caplog.text
    assert "round 2, left: recipe 0,0,1" not in caplog.text


def test_a_second_run_does_only_what_is_missing(make_lab, tmp_path):
    with make_lab() as lab:
        whole = regimes.cotraining(lab)
    lost = tmp_path / f"{whole[2].systems[0].model}.zip"
    lost.unlink()
    kept = checkpoints(tmp_path)
    with make_lab() as lab:
        assert regimes.cotraining(lab) == whole
    after = checkpoints(tmp_path)
    assert after.pop(lost.name) and after == kept


def test_changed_input_is_not_served_old_results(make_lab, toy):
    with make_lab() as lab:
        before = lab.score(lab.baseline(0))
    with make_lab(labelled=toy.examples(200, 0)) as lab:
        assert before < lab.score(lab.baseline(0)) == 1


def test_workers_give_the_same_rounds(make_lab, tmp_path):
    with make_lab() as alone, make_lab(folder=tmp_path / "other", jobs=2) as pooled:
        assert regimes.cotraining(pooled) == regimes.cotraining(alone)


def test_no_round_begins_after_the_time_limit(make_lab):
    with make_lab(seconds=0) as lab:
        assert len(regimes.cotraining(lab)) == 1


def test_a_damaged_checkpoint_is_named(make_lab, tmp_path):
    with make_lab() as lab:
        model = lab.baseline(0).model
        (tmp_path / f"{model}.zip").write_bytes(b"PK")
        with pytest.raises(DisflError, match=f"{model}.zip is damaged"):
            lab.files(model)


def test_fingerprints_follow_settings_and_the_contents_of_files(tmp_path):
    assert fingerprint(partial(max, key=1)) != fingerprint(partial(max, key=2))
    assert fingerprint(["a", "b"], []) != fingerprint(["a"], ["b"])
    assert fingerprint({"a": 1, "b": 2}) == fingerprint({"b": 2, "a": 1})
    (tmp_path / "weights").write_text("old")
    before = fingerprint(tmp_path)
    (tmp_path / "weights").write_text("new")
    assert fingerprint(tmp_path) != before
    with pytest.raises(DisflError, match="Cannot name a checkpoint"):
        fingerprint(lambda: 0)


def test_selection_is_the_intersection_of_the_two_shares():
    teacher, student = [0.9, 0.8, 0.2, 0.1], [0.1, 0.9, 0.2, 0.8]
    assert max_t_min_s(teacher, student, [5] * 4, 0.5, 0.5) == [0]
    assert max_t_min_s(teacher, student, [5] * 4, 1, 1) == [0, 1, 2, 3]


def test_selection_does_not_favour_short_sentences():
    lengths = np.repeat([2, 30], 100)
    confidence = np.random.default_rng(0).random(200) / lengths
    chosen = max_t_min_s(confidence, confidence, lengths, 0.3, 1)
    assert np.bincount(lengths[chosen])[[2, 30]].tolist() == [30, 30]


def test_parts_are_matched_as_multisets():
    gold = overlap.part_matrix([["x", "x", "y"], []])
    guessed = overlap.part_matrix([["x", "x", "x", "z"], []])
    tallies = overlap.counts(gold, guessed)
    assert tallies.tolist() == [[2, 3, 4], [0, 0, 0]]
    assert overlap.f1(tallies) == pytest.approx([4 / 7, 1])


@pytest.mark.parametrize("bad", [{"cache": 0}, {"folds": 1}, {"recipes": (Recipe(30, 30),)}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(DisflError, match="Give"):
        Settings(**bad)


def test_votes_are_the_parts_that_each_list_expects_to_be_right():
    own = [[Candidate("ab", np.log(0.75)), Candidate("acd", np.log(0.25))], [Candidate("c", 0.0)]]
    other = [[Candidate("c", np.log(0.6)), Candidate("bc", np.log(0.4))], [Candidate("d", 0.0)]]

    def ballots(lists):
        analyses, logprobs = zip(*(one for row in lists for one in row), strict=True)
        return Ballots(overlap.part_matrix(analyses), np.array(logprobs), np.array([2, 1]))

    features = featurise(own, lambda row: [list(one.analysis) for one in row])
    voted = with_votes(features, ballots(own).parts, ballots(other))
    # A row holds its features less those of its list's first candidate.
    second = dict(zip(voted.keys.tolist(), voted.matrix.toarray()[1].tolist(), strict=True))
    wanted = {"b": -1, "votes parts": 1, "votes own 1.0": -0.25, "votes other 1.0": 0.6}
    wanted["votes none"] = 1  # The second sentence's "d" is no vote in the first.
    assert {name: second[hash_unicode(name)] for name in wanted} == pytest.approx(wanted)


def test_votes_let_a_reranker_use_what_only_the_other_view_knows(make_lab, toy):
    with make_lab(labelled=toy.examples(40, 0), settings=replace(SETTINGS, folds=5)) as lab:
        alone, voted = (lab.score(lab.reranked(1, votes)) for votes in (False, True))
        start, *_, end = regimes.cotraining_voted(lab)
    assert voted > alone + 0.03
    assert [one.voter for one in end.systems] == [one.model for one in end.systems[::-1]]
    assert end.systems[0].voter != start.systems[0].voter
