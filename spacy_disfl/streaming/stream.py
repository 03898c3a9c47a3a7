"""The stream's state: the end of its stable text, and the words that are still tentative."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from numbers import Integral
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_disfl.corpora.docs import TokenOffsets, read_spans
from spacy_disfl.errors import DisflError
from spacy_disfl.lookup import find_tagger
from spacy_disfl.scheme import FILLER, FLUENT, REPARANDUM, Mark, bare, stretches
from spacy_disfl.streaming.holding import MAX_WAIT, Heard, count_held
from spacy_disfl.text.edits import apply, mend
from spacy_disfl.text.layout import Layout, scan
from spacy_disfl.text.lexicon import fold
from spacy_disfl.text.ranges import Range, overlaps
from spacy_disfl.text.words import find_words

# How much stable text is read again: words by the model, and characters by the rules for commas.
_MODEL_CONTEXT, _RULE_CONTEXT = 8, 200
# A longer tail is flushed. Only a recogniser caught in a loop (`um um um ...`) makes one.
_MAX_TAIL = 48
# How many of the recogniser's words are remembered, to line a late revision up with.
_HISTORY = 256
_WORD = re.compile(r"\S+")
_PAUSES = " ,;:.?!…—–"


class Update(NamedTuple):
    """`stable` goes, as it is, after the earlier stable text. `tentative` replaces the last."""

    stable: str
    tentative: str


class Stream:
    """Cleans one speaker's words as a recogniser emits and revises them.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("disfluency")
    >>> stream = Stream(nlp)
    >>> updates = [stream.push(word) for word in "Um, we we won.".split()] + [stream.flush()]
    >>> "".join(update.stable for update in updates)
    'We won.'

    `context` is the text that the stream continues. It is read, and never changed or returned.
    A stream belongs to one thread at a time; any number of streams can share a pipeline.
    """

    def __init__(self, nlp: Language, context: str = "") -> None:
        if not isinstance(context, str):
            raise DisflError(f"`context` takes a string, not {type(context).__name__}.")
        self._nlp = nlp
        self._tagger = find_tagger(nlp)
        policy = self._tagger.policy
        self._phrases = {
            tuple(fold(phrase[start:end]) for start, end in find_words(phrase))
            for phrase in (*policy.keep, *policy.remove)
        }
        # Until a flush, stable text ends on a letter of a word that stays. So whatever a removal
        # mends, the punctuation on both sides and the next capital, lies in the tail.
        self._stable = context[-_RULE_CONTEXT:]  # fluent
        self._tail = ""  # as spoken
        self._tentative = ""  # the tail, fluent
        self._heard: deque[str] = deque(maxlen=_HISTORY)
        self._count = 0

    @property
    def pending(self) -> int:
        """How many of the last words are tentative, and so can be revised."""
        return len(_word_starts(self._stable, self._tail))

    def push(self, words: str | Iterable[str]) -> Update:
        """Add words. A word is what lies between spaces, with its punctuation."""
        return self.revise(0, words)

    def revise(self, n: int, words: str | Iterable[str]) -> Update:
        """Replace the last `n` words. Those that are stable stay, and are not said twice."""
        text = _as_text(words)
        if not isinstance(n, Integral) or not 0 <= n <= self._count:
            raise DisflError(f"Cannot revise {n!r} words; give a number from 0 to {self._count}.")
        new = text.split()
        starts = _word_starts(self._stable, self._tail)
        if n > len(starts):
            late = _restated([*self._heard][-n:], new, n, len(starts))
            text = "".join(text.split(maxsplit=late)[late:])
        tail = self._tail[: starts[-n:][0]].rstrip(" ") if n and starts else self._tail
        update = self._advance(tail + _spaced(self._stable + tail, text))
        for _ in range(min(n, len(self._heard))):
            self._heard.pop()
        self._heard.extend(new)
        self._count += len(new) - n
        return self._end(update.stable) if self.pending > _MAX_TAIL else update

    def flush(self) -> Update:
        """End the utterance, which makes the tail stable. The next one has it as context."""
        return self._end("")

    def _end(self, before: str) -> Update:
        stable = self._tentative
        self._keep(stable, "", "")
        return Update(before + stable, "")

    def _keep(self, stable: str, tail: str, tentative: str) -> None:
        self._stable = (self._stable + stable)[-_RULE_CONTEXT:]
        self._tail, self._tentative = tail, tentative

    def _advance(self, tail: str) -> Update:
        """Clean a new tail, and make its first part stable. A failure leaves the old one."""
        text, seam = self._stable + tail, len(self._stable)
        layout = scan(text)
        words = [
            word for passage in layout.passages for word in find_words(layout.speech, *passage)
        ]
        first = bisect_left(words, (seam,))
        shift = words[first - _MODEL_CONTEXT][0] if first > _MODEL_CONTEXT else 0
        doc = self._nlp(text[shift:])
        read = [word for word in words if word[0] >= shift]
        removals = self._removals(doc, shift, layout, read, seam)

        words = words[first:]
        offsets = TokenOffsets(doc)
        heard = []
        for start, end in words[-MAX_WAIT:]:
            token = doc[offsets.touching(start - shift, end - shift).start]._
            heard.append(
                Heard(fold(text[start:end]), token.disfluency_score, token.disfluency != FLUENT)
            )
        free = words[: -count_held(heard, self._phrases)]
        removed = [(mark.start, mark.end) for mark in removals]
        ends = (b for a, b in free if text[b - 1] != "-" and not overlaps(removed, a, b))
        cut = max(ends, default=seam) - seam

        edits = mend(text, layout, removals)
        own = [(max(a - seam, 0), b - seam, new) for a, b, new in edits if a >= seam or b > seam]
        stable = apply(tail[:cut], (edit for edit in own if edit[0] < cut))
        fluent = apply(tail, own)
        if edits and edits[0][0] < seam:
            # The mending counted on taking out punctuation that is stable, so none may join it.
            stable, fluent = (_spaced(self._stable, s.lstrip(_PAUSES)) for s in (stable, fluent))
        update = Update(stable, fluent[len(stable) :])
        self._keep(stable, tail[cut:], update.tentative)
        return update

    def _removals(
        self, doc: Doc, shift: int, layout: Layout, words: list[Range], seam: int
    ) -> list[Mark]:
        """What goes from the tail, which begins at `seam`. `doc` is the text from `shift` on."""
        tags, _ = read_spans(doc, [start - shift for start, _ in words], self._tagger.spans_key)
        # A repair that begins in stable text stays whole, but for its fillers.
        barred = seam
        for start, end in stretches(tags):
            if tags[start] == REPARANDUM and words[start][0] < seam:
                barred = max(barred, words[end - 1][1])
        removals = []
        for start, end, tag, score in doc._.disfluency_removals:
            start, end = start + shift, end + shift
            if tag == FILLER and start < seam:
                start = next((first for first, _ in words if first >= seam), end)
            # The model's shorter text may begin inside markup or code.
            is_speech = start < end and layout.speech[start] != " "
            is_free = start >= barred or tag == FILLER
            if is_speech and is_free and not overlaps(layout.protected, start, end):
                removals.append(Mark(start, end, tag, score))
        return removals


def _as_text(words: str | Iterable[str]) -> str:
    given = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    if not all(isinstance(word, str) for word in given):
        raise DisflError(f"Words are a string or a list of strings, not {words!r:.60}.")
    parts: list[str] = []
    for word in given:
        if part := _spaced(parts[-1] if parts else "", str(word)):
            parts.append(part)
    return "".join(parts)


def _spaced(before: str, text: str) -> str:
    """`text`, with the one space that it needs after `before`. Line breaks stay as they are."""
    text = text.strip(" ")
    return f" {text}" if before[-1:].strip() and text[:1].strip() else text


def _word_starts(stable: str, tail: str) -> list[int]:
    """Where each word of the tail begins. It may open with the rest of the last stable word."""
    return [
        word.start() for word in _WORD.finditer(tail) if word.start() or not stable[-1:].strip()
    ]


def _restated(old: Sequence[str], new: Sequence[str], n: int, pending: int) -> int:
    """How many `new` words stand for stable ones, when they replace `n` that end with `old`.

    In doubt it is the fewer, since a word said twice does less harm than one lost.
    """
    forgotten, seam = n - len(old), len(old) - pending
    matcher = SequenceMatcher(None, [*map(bare, old)], [*map(bare, new[forgotten:])], False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        if start < seam <= end:
            spare = new_end - new_start - (end - seam)
            return forgotten + new_start + min(seam - start, max(spare, 0))
    return forgotten
