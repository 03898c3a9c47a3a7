"""The measures that the docs report, taken through the pipeline's public interface."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_disfl.corpora.docs import Unit, from_doc, join, to_doc
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.corpora.sources import load_json, numbered
from spacy_disfl.corpora.sources.pairs import pair_of
from spacy_disfl.corpora.views import plain
from spacy_disfl.errors import DisflError
from spacy_disfl.files import read_maybe_gzipped
from spacy_disfl.lookup import find_tagger
from spacy_disfl.pipeline.scorer import MEASURES
from spacy_disfl.scheme import UNSPACED, count_words

VIEWS = ("units", "stream", "written")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:'[^\W{UNSPACED}]+)*")


def gold_view(nlp: Language, docs: Iterable[Doc], view: str) -> list[Doc]:
    """Labelled docs, each a speaker's side, as a unit at a time, a raw stream, or as written."""
    key = find_tagger(nlp).spans_key
    texts: list[Unit] = []
    for doc in docs:
        units = from_doc(doc, key)
        words = [word for unit in units for word in unit]
        texts += (
            map(plain, units) if view == "units" else [plain(words) if view == "stream" else words]
        )
    return [to_doc(nlp, [words], spans_key=key) for words in texts if words]


def tag_scores(nlp: Language, gold: Sequence[Doc]) -> dict[str, Any]:
    predicted = nlp.pipe(doc.text for doc in gold)
    return find_tagger(nlp).score(map(Example, predicted, gold, strict=True))


def words_lost(docs: Iterable[Doc]) -> float:
    """Words lost per 10,000 from tagged text that was fluent. Any change costs at least one.

    In a script without spaces, each character is a word.
    """
    words = lost = 0
    for doc in docs:
        text, fluent = doc.text, doc._.fluent_text
        words += (size := count_words(text))
        if fluent != text:
            lost += max(size - count_words(fluent), 1)
    return 1e4 * lost / max(words, 1)


def pair_scores(docs: Iterable[Doc], wanted: Iterable[str]) -> dict[str, float | None]:
    """Compare tagged docs with clean versions of them.

    `errors_removed` and `exact` ignore case, punctuation and the errors that no deletion could
    mend. `keep` and `change` are the shares right to the character, among the texts that should
    stay as they are and among the rest.
    """
    try:
        from rapidfuzz.distance import LCSseq, Levenshtein
    except ImportError as error:
        raise DisflError("Scoring pairs needs the `train` extra of spacy-disfl.") from error

    before = after = 0
    right: dict[str, list[bool]] = {"exact": [], "keep": [], "change": []}
    for doc, clean in zip(docs, wanted, strict=True):
        texts = doc.text, doc._.fluent_text, clean
        spoken, got, want = (_WORD.findall(text.lower()) for text in texts)
        reworded = len(want) - LCSseq.similarity(spoken, want)
        left = max(Levenshtein.distance(got, want) - reworded, 0)
        before += Levenshtein.distance(spoken, want) - reworded
        after += left
        right["exact"].append(not left)
        right["keep" if texts[0] == clean else "change"].append(texts[1] == clean)
    shares = {name: sum(hits) / len(hits) if hits else None for name, hits in right.items()}
    return {"errors_removed": 1 - after / before if before else None, **shares}


def score_file(nlp: Language, path: Path) -> dict[str, Any]:
    """The measures that suit a DocBin of gold, JSON Lines of pairs, or fluent lines."""
    key = find_tagger(nlp).spans_key
    if path.suffix == ".spacy":
        gold = [doc for doc in read_docs(str(path)) if key in doc.spans]
        if not gold:
            raise DisflError(f"{path} has no gold spans under {key!r}. Check --spans-key.")
        if any(doc.spans[key] for doc in gold):
            return {
                view: _table(tag_scores(nlp, gold_view(nlp, gold, view)), key) for view in VIEWS
            }
        texts = [join(unit) for doc in gold for unit in from_doc(doc, key)]
    else:
        lines = numbered({str(path): read_maybe_gzipped(path)})
        if ".jsonl" in path.suffixes:
            pairs = [pair_of(load_json(line, place), place) for place, line in lines]
            return pair_scores(nlp.pipe(text for text, _ in pairs), (clean for _, clean in pairs))
        texts = [line for _, line in lines]
    if not texts:
        raise DisflError(f"{path} has no words to score.")
    return {"lost_per_10k": words_lost(nlp.pipe(texts))}


def _table(scores: dict[str, Any], key: str) -> dict[str, dict[str, float]]:
    """The rows that the model can be scored on: one with two labels has only `removed`."""
    names = [
        name for name in (*MEASURES, "repair", "repair_type") if scores[f"{name}_f"] is not None
    ]
    rows = {name: {m: scores[f"{name}_{m}"] for m in "prf"} for name in names}
    return (scores[f"spans_{key}_per_type"] or {}) | rows
