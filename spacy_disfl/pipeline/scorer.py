"""Word-level scores. A word is what lies between spaces, tagged as its first letter is."""

from collections import Counter
from collections.abc import Iterable, Set
from itertools import islice
from typing import Any

from spacy import registry
from spacy.scorer import PRFScore
from spacy.training import Example

from spacy_disfl.corpora.docs import read_spans
from spacy_disfl.scheme import IN_REPAIR, REPARANDUM, SPANS_KEY, TAGS, WRITTEN_WORD, repairs_key
from spacy_disfl.text.words import iter_words

MEASURES: dict[str, Set[str]] = {
    "reparandum": {REPARANDUM},
    "removed": IN_REPAIR,
    "all": set(TAGS[1:]),
}


def _word_starts(text: str) -> list[int]:
    """Where each word's first letter is. In Chinese, each character is a word."""
    return [
        start
        for match in WRITTEN_WORD.finditer(text)
        for start, _ in islice(iter_words(text, *match.span()), 1)
    ]


def _prf(pairs: Counter[tuple[str, str]], tags: Set[str]) -> dict[str, float]:
    counts: Counter[tuple[bool, bool]] = Counter()
    for (gold, guess), n in pairs.items():
        counts[gold in tags, guess in tags] += n
    return PRFScore(tp=counts[True, True], fp=counts[False, True], fn=counts[True, False]).to_dict()


def score_disfluency(examples: Iterable[Example], *, spans_key: str = SPANS_KEY) -> dict[str, Any]:
    """Score the examples that have gold.

    `spans_<key>_*` is what `spacy evaluate --spans-key` prints: the words given exactly the
    right tag. `repair_*` counts repairs whose two ends and type are all right, and
    `repair_type_*` those whose start and type are.
    """
    pairs: Counter[tuple[str, str]] = Counter()
    repairs, types = PRFScore(), PRFScore()
    for example in examples:
        docs = example.reference, example.predicted
        if spans_key not in docs[0].spans:
            continue
        starts = _word_starts(docs[0].text)
        pairs.update(zip(*(read_spans(doc, starts, spans_key)[0] for doc in docs), strict=True))
        gold, guessed = (
            {
                (s.start_char, s.end_char, s.label_)
                for s in doc.spans.get(repairs_key(spans_key), ())
            }
            for doc in docs
        )
        repairs.score_set(guessed, gold)
        types.score_set(*({(start, kind) for start, _, kind in its} for its in (guessed, gold)))

    exact = PRFScore()
    for (gold_tag, guess), n in pairs.items():
        exact.tp += n * (gold_tag == guess != TAGS[0])
        exact.fp += n * (gold_tag != guess != TAGS[0])
        exact.fn += n * (guess != gold_tag != TAGS[0])
    groups = {name: _prf(pairs, tags) for name, tags in MEASURES.items()}
    groups |= {"repair": repairs.to_dict(), "repair_type": types.to_dict()}
    groups |= {f"spans_{spans_key}": exact.to_dict()}
    scores: dict[str, Any] = {
        f"{name}_{m}": v for name, prf in groups.items() for m, v in prf.items()
    }
    scores[f"spans_{spans_key}_per_type"] = {tag: _prf(pairs, {tag}) for tag in TAGS[1:]}
    return scores if pairs else dict.fromkeys(scores)


@registry.scorers("spacy_disfl.Scorer.v1")
def make_scorer() -> Any:
    return score_disfluency
