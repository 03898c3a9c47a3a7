"""What rerankers know of an analysis: its repairs as rough copies, and the sentence it leaves.

After Zwarts and Johnson (2011). Words are in lower case, without punctuation.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial

from spacy_disfl.pipeline.nbest import Tagging
from spacy_disfl.pipeline.ngrams import LanguageModel
from spacy_disfl.reranking import sparse
from spacy_disfl.reranking.lists import Candidate
from spacy_disfl.scheme import FLUENT, REPARANDUM, repair_type, stretches

EDGE = "|"
REACH = 8  # how many fluent words after a reparandum may hold its copy
_LONGEST = 24  # the words of a reparandum that are aligned


def featurise(
    method: str, language_model: LanguageModel, lists: Sequence[Sequence[Candidate[Tagging]]]
) -> sparse.FeatureLists:
    """RankBoost has features that are present or absent. MaxEnt counts them."""
    return sparse.featurise(lists, partial(describe, language_model), method == "rankboost")


def cleaned(analysis: Tagging) -> list[str]:
    return [w for w, tag in zip(analysis.words, analysis.tags, strict=True) if tag == FLUENT]


def describe(
    language_model: LanguageModel, candidates: Sequence[Candidate[Tagging]]
) -> sparse.Parts:
    if len(candidates) == 1:
        return sparse.Parts([], [[]])
    sentences = [cleaned(analysis) for analysis, _ in candidates]
    features: list[sparse.Features] = []
    known: dict[tuple, int] = {}
    members = []
    for ((words, tags, _), _), kept, logprobs in zip(
        candidates, sentences, language_model.logprobs(sentences), strict=True
    ):
        features.append({"language model": sum(logprobs) / 10, "words kept": len(kept) / 2})
        features.append(list(_echoes(kept)))
        parts = [len(features) - 2, len(features) - 1]
        for start, end in stretches(tags):
            if tags[start] != REPARANDUM:
                continue
            place = tags[:start].count(FLUENT)
            before = kept[place - 1] if place else EDGE
            after = tuple(kept[place : place + REACH])
            key = (start, tags[start:end], before, after, _band(logprobs[place]))
            if key not in known:
                known[key] = len(features)
                features.append(list(_repair(words[start:end], *key[1:])))
            parts.append(known[key])
        members.append(parts)
    return sparse.Parts(features, members)


def _repair(
    words: Sequence[str], tags: Sequence[str], before: str, after: Sequence[str], surprise: int
) -> Iterator[str]:
    """Of one deletion, between the fluent word `before` it and those `after` it."""
    abandoned = [w for w, tag in zip(words, tags, strict=True) if tag == REPARANDUM][-_LONGEST:]
    first, last, following = abandoned[0], abandoned[-1], after[0] if after else EDGE
    length = min(len(abandoned), 7)
    pattern = "".join(t[0] for i, t in enumerate(tags) if not i or t != tags[i - 1])[-4:]
    kind = repair_type(abandoned, after)
    edges = f"{before == EDGE} {min(len(after), 3)}"
    blocks = SequenceMatcher(None, abandoned, after[: len(abandoned) + 2], False)
    steps = blocks.get_opcodes()
    copied = sum(stop - start for step, start, stop, _, _ in steps if step == "equal")
    distance = after.index(first) if first in after else -1

    yield "repair"
    yield f"length {length}"
    yield f"kind {kind} {length}"
    yield f"pattern {pattern} {kind}"
    yield f"edges {edges} {kind}"
    yield f"distance {distance} {min(length, 3)}"
    yield f"copied {min(copied, 4)} {min(len(abandoned) - copied, 5)}"
    yield f"alignment {''.join(step[0] for step, *_ in steps[:4])} {min(length, 3)}"
    yield f"surprise {surprise} {distance == 0}"
    yield f"meeting {before} {following}"
    yield f"before {before} {distance == 0}"
    yield f"first {first} {distance == 0}"
    yield f"last {last} {kind}"
    yield f"following {following} {distance == 0}"
    yield f"break {last} {following}"
    yield f"replaced {first} {following}"
    yield f"cut {before} {first}"
    if len(abandoned) <= 3:
        yield f"abandoned {' '.join(abandoned)} {kind}"


def _echoes(kept: Sequence[str]) -> Iterator[str]:
    """Words and pairs of words that the cleaned sentence still says twice, and how far apart."""
    latest: dict[str, int] = {}
    for i, word in enumerate(kept):
        if (gap := i - latest.get(word, -REACH)) < REACH:
            is_pair = kept[i - gap + 1 : i - gap + 2] == kept[i + 1 : i + 2]
            yield f"echo {gap} {is_pair}"
            if gap <= 3:
                yield f"echo {gap} {word}"
        latest[word] = i
    yield f"opening {' '.join(kept[:2])}"


def _band(logprob: float) -> int:
    return min(int(-logprob / 2), 6)
