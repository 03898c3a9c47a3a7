"""The `._` attributes, and how they are stored.

Everything is a token's extension value in `doc.user_data`, with offsets relative to that
token: no other store survives retokenising, `Doc.from_docs` and `Span.as_doc` alike. Fluent
tokens store nothing. A Doc that has the spans but no such values, because it is gold or came
out of a DocBin without user data, is filled in from its spans when first read.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, Token

from spacy_disfl.corpora.docs import TokenOffsets, read_spans, write_spans
from spacy_disfl.pipeline.speech import Speech, read_speech
from spacy_disfl.scheme import (
    FLUENT,
    REPARANDUM,
    SPANS_KEY,
    Disfluency,
    Mark,
    core,
    group,
    repairs_key,
)
from spacy_disfl.text.edits import OffsetMap, apply, mend
from spacy_disfl.text.removals import Policy, select

Edit = tuple[int, int, str]

_TAG, _SCORE, _MISSING = "disfluency", "disfluency_score", "is_disfluent"
_EDITS, _REMOVALS = "disfluency_edits", "disfluency_removals"
_STORED = frozenset({_TAG, _SCORE, _MISSING, _EDITS, _REMOVALS})
# The entry in the span group's attrs that says how its removals were chosen.
_SETTINGS = "disfluency_settings"


def _key(name: str, token_start: int) -> Any:
    return "._.", name, token_start, None


def _stored_keys(doc: Doc) -> Iterator[Any]:
    return (k for k in doc.user_data if isinstance(k, tuple) and len(k) == 4 and k[1] in _STORED)


def annotate(
    speech: Speech,
    found: list[Disfluency],
    policy: Policy,
    *,
    spans_key: str = SPANS_KEY,
    language: str | None = None,
    scores: Mapping[tuple[int, int], float] | None = None,
) -> None:
    """Replace a Doc's spans and extension values. `scores` are by word range."""
    doc = speech.doc
    offsets = TokenOffsets(doc)
    write_spans(doc, found, spans_key, offsets)
    doc.spans[spans_key].attrs[_SETTINGS] = {"policy": dict(vars(policy)), "language": language}
    _store(speech, offsets, found, policy, language, scores or {})


def _store(
    speech: Speech,
    offsets: TokenOffsets,
    found: list[Disfluency],
    policy: Policy,
    language: str | None,
    scores: Mapping[tuple[int, int], float],
) -> None:
    text, data = speech.text, speech.doc.user_data
    if data:
        for key in list(_stored_keys(speech.doc)):
            del data[key]
    token_ends = dict(zip(offsets.starts, offsets.ends, strict=True))

    def spoken_inside(start: int, end: int) -> list[int]:
        """The starts of the tokens that have letters, all of them in this range."""
        if token_ends.get(start) == end and text[start].isalnum():
            return [start]
        inside = []
        for i in offsets.touching(start, end):
            first = offsets.starts[i]
            left, right = core(text[first : offsets.ends[i]].rstrip("-"))
            if right and start <= first + left and first + right <= end:
                inside.append(first)
        return inside

    for mark in (mark for disfluency in found for mark in disfluency.marks):
        for first in spoken_inside(mark.start, mark.end):
            data[_key(_TAG, first)] = mark.tag
            data[_key(_SCORE, first)] = mark.score
    for word, score in scores.items():
        for first in spoken_inside(*word):
            data[_key(_SCORE, first)] = score

    removals = select(text, speech.layout, found, policy, language=language)
    edits = mend(text, speech.layout, removals)
    for name, ranges in ((_REMOVALS, removals), (_EDITS, edits)):
        for start, end, *rest in ranges:
            anchor = offsets.starts[max(bisect_right(offsets.starts, start) - 1, 0)]
            data.setdefault(_key(name, anchor), []).append((start - anchor, end - anchor, *rest))
    for start, end in _deletions(text, edits):
        whole = range(bisect_left(offsets.starts, start), bisect_right(offsets.ends, end))
        for first in (*(offsets.starts[i] for i in whole), *spoken_inside(start, end)):
            data[_key(_MISSING, first)] = True
    _views[speech.doc] = _View(text, edits, removals)


def _deletions(text: str, edits: Iterable[Edit]) -> list[tuple[int, int]]:
    """The ranges that edits take out, joined where they touch. A new capital takes nothing."""
    ranges: list[tuple[int, int]] = []
    for start, end, replacement in edits:
        if replacement.casefold() != text[start:end].casefold():
            ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == start else start, end))
    return ranges


def _clip(edits: list[Edit], start: int, end: int) -> list[Edit]:
    """The edits of `text[start:end]`. One that is partly outside only deletes."""
    first = bisect_right(edits, start, key=lambda edit: edit[1])
    last = bisect_right(edits, end, key=lambda edit: edit[0])
    return [
        (max(a, start) - start, min(b, end) - start, new if start <= a and b <= end else "")
        for a, b, new in edits[first:last]
        if a < end or a == b
    ]


def _spans_key(doc: Doc) -> str:
    return next((key for key, spans in doc.spans.items() if _SETTINGS in spans.attrs), SPANS_KEY)


class _View:
    """What the getters derive from one Doc, worked out once. It must not hold the Doc."""

    def __init__(self, text: str, edits: list[Edit], removals: list[Mark]) -> None:
        self.text = text  # spaCy joins the tokens anew for each `doc.text`.
        self.edits = edits
        self.removals = removals
        self.repairs: dict[int, tuple[int, int, str]] | None = None

    @cached_property
    def offsets(self) -> OffsetMap:
        return OffsetMap(self.edits)


_views: WeakKeyDictionary[Doc, _View] = WeakKeyDictionary()


def _fill_from_spans(doc: Doc) -> None:
    key = _spans_key(doc)
    settings = doc.spans[key].attrs.get(_SETTINGS, {}) if key in doc.spans else {}
    policy = settings.get("policy", {})
    if doc.spans.get(key) or policy.get("remove"):
        speech = read_speech(doc)
        found = group_passages(speech, *read_spans(doc, speech.starts, key))
        _store(speech, TokenOffsets(doc), found, Policy(**policy), settings.get("language"), {})


def _read_back(doc: Doc) -> _View:
    """The view of a Doc whose values came from another."""
    ranges: dict[str, list[Any]] = {_EDITS: [], _REMOVALS: []}
    for key in _stored_keys(doc):
        if key[1] in ranges:
            anchor = key[2]
            ranges[key[1]] += [(a + anchor, b + anchor, *c) for a, b, *c in doc.user_data[key]]
    # `Span.as_doc` also copies the values of the tokens outside the span.
    text = doc.text
    removals = [
        Mark(max(start, 0), min(end, len(text)), *rest)
        for start, end, *rest in sorted(ranges[_REMOVALS])
        if end > 0 and start < len(text)
    ]
    return _View(text, _clip(sorted(ranges[_EDITS]), 0, len(text)), removals)


def _view(doc: Doc) -> _View:
    if doc not in _views and not any(_stored_keys(doc)):
        _fill_from_spans(doc)
    if doc not in _views:
        _views[doc] = _read_back(doc)
    return _views[doc]


def group_passages(
    speech: Speech,
    tags: Sequence[str],
    repairs: Sequence[int | None],
    scores: Sequence[float] | None = None,
) -> list[Disfluency]:
    """`scheme.group` over a whole Doc's words, so that no repair leaves its passage."""
    found, start = [], 0
    for words in speech.words:
        part = slice(start, start + len(words))
        found += group(speech.text, words, tags[part], repairs[part], scores and scores[part])
        start = part.stop
    return found


def _token_value(token: Token, name: str, default: Any) -> Any:
    _view(token.doc)
    return token.doc.user_data.get(_key(name, token.idx), default)


def get_tag(token: Token) -> str:
    return _token_value(token, _TAG, FLUENT)


def get_score(token: Token) -> float:
    return _token_value(token, _SCORE, 0.0)


def get_is_disfluent(token: Token) -> bool:
    return _token_value(token, _MISSING, False)


def get_edits(doc: Doc) -> list[Edit]:
    return list(_view(doc).edits)


def get_removals(doc: Doc) -> list[Mark]:
    return list(_view(doc).removals)


def get_fluent_text(doc: Doc) -> str:
    view = _view(doc)
    return apply(view.text, view.edits)


def get_span_fluent_text(span: Span) -> str:
    text = span.text
    fluent = apply(text, _clip(_view(span.doc).edits, span.start_char, span.end_char))
    # A removal at the span's edge must not leave the space that joined it to the rest.
    fluent = fluent if text[:1].isspace() else fluent.lstrip(" ")
    return fluent if text[-1:].isspace() else fluent.rstrip(" ")


def to_original(doc: Doc, start_char: int, end_char: int) -> Span:
    """The tokens behind `doc._.fluent_text[start_char:end_char]`."""
    view = _view(doc)
    fluent_length = view.offsets.to_fluent(len(view.text))
    if not 0 <= start_char <= end_char <= fluent_length:
        raise IndexError(
            f"({start_char}, {end_char}) is not a range of the fluent text, "
            f"which has {fluent_length} characters."
        )
    start, end = view.offsets.to_original(start_char, end_char)
    tokens = range(len(doc))
    first = bisect_right(tokens, start, key=lambda i: doc[i].idx + len(doc[i]))
    last = bisect_left(tokens, end, key=lambda i: doc[i].idx) if start < end else first
    return doc[first : max(first, last)]


def _repairs(doc: Doc) -> dict[int, tuple[int, int, str]]:
    """The replacing tokens and the type, by the first token of each reparandum and repair span."""
    view, key = _view(doc), _spans_key(doc)
    if view.repairs is None:
        view.repairs = {}
        marks = {mark.start: mark for mark in doc.spans.get(key, ())}
        for repair in doc.spans.get(repairs_key(key), ()):
            parts, i = [repair.start], repair.start
            while i < repair.end and (i in marks or not core(doc[i].text)[1]):
                if i in marks and marks[i].label_ == REPARANDUM:
                    parts.append(i)
                i = marks[i].end if i in marks else i + 1
            view.repairs |= dict.fromkeys(parts, (i, repair.end, repair.label_))
    return view.repairs


def _repair_of(span: Span) -> tuple[int, int, str] | None:
    return _repairs(span.doc).get(span.start)


def get_repair(span: Span) -> Span | None:
    found = _repair_of(span)
    return span.doc[found[0] : found[1]] if found and found[0] < found[1] else None


def get_repair_type(span: Span) -> str | None:
    found = _repair_of(span)
    return found[2] if found else None


def register() -> None:
    # Named functions, since spawned workers cannot be sent a lambda.
    Token.set_extension(_TAG, getter=get_tag, force=True)
    Token.set_extension(_SCORE, getter=get_score, force=True)
    Token.set_extension(_MISSING, getter=get_is_disfluent, force=True)
    Doc.set_extension("fluent_text", getter=get_fluent_text, force=True)
    Doc.set_extension(_EDITS, getter=get_edits, force=True)
    Doc.set_extension(_REMOVALS, getter=get_removals, force=True)
    Doc.set_extension("to_original", method=to_original, force=True)
    Span.set_extension("fluent_text", getter=get_span_fluent_text, force=True)
    Span.set_extension("repair", getter=get_repair, force=True)
    Span.set_extension("repair_type", getter=get_repair_type, force=True)
