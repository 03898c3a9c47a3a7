"""Labelled bracket scores, under the names that `spacy evaluate --spans-key brackets` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from spacy_disfl.parsing.brackets import EDITED, Bracket, Counts, match, scored, total
from spacy_disfl.parsing.docs import PHRASES, WORDS


def score_brackets(examples: Iterable[Example]) -> dict[str, Any]:
    """Spans are compared by their characters, so a wrongly segmented word is an error."""
    by_label: dict[str, list[Counts]] = defaultdict(list)
    edited = []
    for example in examples:
        if PHRASES not in example.reference.spans:
            continue
        gold, guess = _brackets(example.reference), _brackets(example.predicted)
        for label in {label for label, _, _ in gold + guess}:
            by_label[label].append(match(_only(label, gold), _only(label, guess)))
        words = [span.start_char for span in example.reference.spans.get(WORDS, [])]
        edited.append(match(_edited(words, gold), _edited(words, guess)))
    if not edited:
        return {f"spans_{PHRASES}_{name}": None for name in ("p", "r", "f", "per_type")}
    totals = {label: total(counts) for label, counts in sorted(by_label.items())}
    scores = {**_named(total(totals.values())), "per_type": {k: _named(totals[k]) for k in totals}}
    words_f = total(edited).f1 if EDITED in totals else None
    return {f"spans_{PHRASES}_{name}": scores[name] for name in scores} | {"edited_word_f": words_f}


def _brackets(doc: Doc) -> Counter[Bracket]:
    return scored((s.label_, s.start_char, s.end_char) for s in doc.spans.get(PHRASES, []))


def _only(label: str, brackets: Counter[Bracket]) -> Counter[Bracket]:
    return Counter({bracket: n for bracket, n in brackets.items() if bracket[0] == label})


def _edited(words: list[int], brackets: Counter[Bracket]) -> Counter[int]:
    spans = _only(EDITED, brackets)
    return Counter(word for word in words if any(start <= word < end for _, start, end in spans))


def _named(counts: Counts) -> dict[str, float]:
    return {"p": counts.precision, "r": counts.recall, "f": counts.f1}
