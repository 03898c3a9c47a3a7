"""From removed words to ranges of time, and from ranges of time back to the transcript."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import FILLED_PAUSE, FILLER, FLUENT, REPARANDUM, Mark, bare, stretches
from spacy_disfl.text.edits import mend
from spacy_disfl.text.layout import Layout, scan
from spacy_disfl.text.ranges import Range, enclosing, merged, overlaps
from spacy_disfl.text.words import find_words
from spacy_disfl.transcripts.cutlists import MAX_SECONDS, Cut, CutList, combine
from spacy_disfl.transcripts.cuts_speech import Spoken, removal_of, spoken_words
from spacy_disfl.transcripts.preview_pieces import type_of
from spacy_disfl.transcripts.segments import Segment, Tag, speaker_turns
from spacy_disfl.transcripts.tags import find_tags
from spacy_disfl.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from spacy.language import Language

# Seconds. Before a pause, Whisper ends a word up to this much sooner than its sound.
PADDING = 0.3
MIN_CONFIDENCE = 0.2
# Milliseconds. An aligner that cannot place a word gives it a frame or two, and gives its
# sound to a neighbour; a word that lasts seconds has swallowed other speech.
_SHORTEST, _LONGEST = 40, 2000
# Milliseconds. Less silence than this between two cuts goes with them.
_BRIDGE = 500


def find_cuts(
    transcript: Transcript,
    nlp: Language,
    *,
    padding: float = PADDING,
    min_confidence: float = MIN_CONFIDENCE,
) -> CutList:
    """Tag a transcript, and give the times of what is removed.

    A cut grows by `padding` seconds on each side, but at most halfway to a word that stays,
    whoever says it. If any word of a disfluency has doubtful times, all of it is `skipped`.
    """
    check_cuttable(transcript, padding, min_confidence)
    tags, spoken = find_tags(transcript, nlp), spoken_words(transcript.segments)
    everything = [word for words in spoken.values() for word in words]
    shared = _shared(map(_extent, everything))
    going: dict[Spoken, Range] = {}
    skipped = []
    for turn in speaker_turns(transcript.segments):
        words = [word for segment in turn for word in spoken[segment]]
        for first, last in stretches([m.tag if (m := removal_of(w)) else FLUENT for w in words]):
            own = words[first:last]
            around = words[max(first - 1, 0) : last + 1]
            if reason := next(_doubts(own, around, shared, min_confidence), None):
                skipped.append((combine([_cut(w, w.start, w.end, tags) for w in own]), reason))
            else:
                going |= {word: _alone(word, shared) for word in own}
    kept = merged(_extent(word) for word in everything if word not in going)
    pad, groups, reach = round(padding * 1000), list[list[Cut]](), None
    for word, (start, end) in sorted(going.items(), key=itemgetter(1)):
        i = bisect_right(kept, start, key=itemgetter(1))
        start = max(start - pad, (kept[i - 1][1] + start + 1) // 2 if i else 0, 0)
        end = min(end + pad, (end + kept[i][0]) // 2 if i < len(kept) else MAX_SECONDS * 1000)
        if reach is None or start - reach >= _BRIDGE or overlaps(kept, reach, start):
            groups.append([])
        groups[-1].append(_cut(word, start, end, tags))
        reach = end
    return CutList(map(combine, groups), skipped)


def check_cuttable(transcript: Transcript, padding: float, min_confidence: float) -> None:
    """Refuse what `find_cuts` cannot work with. It needs no model."""
    for name, value in (("padding", padding), ("minimum confidence", min_confidence)):
        if not 0 <= value <= 1:
            raise DisflError(f"The {name} is {value}; it must be from 0 to 1.")
    words = (word for segment in transcript.segments for word in segment.words)
    is_timed = any(word.start is not None and word.end is not None for word in words)
    if not is_timed and any(segment.text.strip() for segment in transcript.segments):
        raise transcript.error(
            "it has no word times, which cuts need. They are in the JSON of Whisper with "
            "--word_timestamps True, WhisperX, Deepgram, AssemblyAI and AWS Transcribe, in CTM, "
            "and in a TextGrid with a word tier."
        )
    # A CTM's speakers are `file channel` where it holds several files.
    if transcript.format == "ctm" and any(" " in (s.speaker or "") for s in transcript.segments):
        raise transcript.error("it holds several recordings. Save each one's lines as a file.")


def has_fillers(transcript: Transcript) -> bool:
    """Whether it has an um or an uh. If not, the recogniser probably dropped them."""
    texts = (segment.text for segment in transcript.segments)
    return any(FILLED_PAUSE.fullmatch(text, *word) for text in texts for word in find_words(text))


def _extent(word: Spoken) -> Range:
    """The time to keep for a word. It is never empty, so that no cut can pass over it."""
    return min(word.start, word.end), max(word.start + 1, word.end)


def _shared(ranges: Iterable[Range]) -> list[Range]:
    """The times that two or more of the ranges claim."""
    found, reach = [], 0
    for start, end in sorted(ranges):
        if start < min(reach, end):
            found.append((start, min(reach, end)))
        reach = max(reach, end)
    return merged(found)


def _alone(word: Spoken, shared: list[Range]) -> Range:
    """A word's time without the ends that other words claim. Empty, if one claims its middle."""
    start, end = word.start, word.end
    first = bisect_right(shared, start, key=itemgetter(1))
    for i in range(first, bisect_left(shared, end, key=itemgetter(0))):
        if shared[i][0] <= start:
            start = shared[i][1]
        elif shared[i][1] >= end:
            end = shared[i][0]
        else:
            return start, start
    return start, end


def _doubts(
    own: Sequence[Spoken], around: Sequence[Spoken], shared: list[Range], min_confidence: float
) -> Iterator[str]:
    """Why not to cut a disfluency. `around` has its words, with one more on each side."""
    for before, word in zip([None, *around], around, strict=False):
        if not word.is_timed or not 0 <= word.start <= MAX_SECONDS * 1000 - _LONGEST:
            yield f"{word.text!r} has no times"
        if word.end - word.start < _SHORTEST:
            yield f"{word.text!r} lasts only {word.end - word.start} ms"
        if before and word.start < before.start:
            yield f"{word.text!r} is timed before {before.text!r}"
    for word in own:
        length, (start, end) = word.end - word.start, _alone(word, shared)
        if length > _LONGEST:
            yield f"{word.text!r} lasts {length / 1000:.1f} s"
        if word.confidence is not None and max(word.confidence, 0) < min_confidence:
            yield f"{word.text!r} has a confidence of {word.confidence:.2f}"
        if 2 * (end - start) < length:
            yield f"{word.text!r} overlaps other speech"
        left = word.segment.cells[slice(*word.chars)] if word.segment.cells and word.chars else []
        if any(map(str.isalnum, "".join(left))):
            yield f"only part of {word.text!r} is disfluent"


def _cut(word: Spoken, start: int, end: int, tags: dict[Segment, list[Tag]]) -> Cut:
    mark = removal_of(word)
    assert mark
    kind, score = type_of(mark, tags[word.segment]), round(mark.score, 4)
    return Cut(start / 1000, end / 1000, word.text, kind, score, word.segment.speaker)


def follow_cuts(transcript: Transcript, cuts: CutList) -> Transcript:
    """Remove from a transcript the words that are cut, and no others. It needs no model.

    A word is cut if its middle is. Write the result with `retime=cuts.retime`.
    """
    spoken = spoken_words(transcript.segments)
    for passage in transcript.passages():
        layout = scan(passage.text)
        placed = (
            (offset + word.chars[0], offset + word.chars[1], _tag_if_cut(word, cuts))
            for segment, offset in zip(passage.segments, passage.offsets, strict=True)
            for word in spoken.get(segment, ())
            if word.chars
        )
        removals = list(_runs(placed, layout))
        passage.annotate(removals, mend(passage.text, layout, removals))
    return transcript


def _runs(words: Iterable[tuple[int, int, str | None]], layout: Layout) -> Iterator[Mark]:
    """A mark for each run of words with one tag. Markup and protected text always stay."""

    def key(word: tuple[int, int, str | None]) -> tuple[str | None, Range | None]:
        start, end, tag = word
        stays = layout.speech[start].isspace() or overlaps(layout.protected, start, end)
        return None if stays else tag, enclosing(layout.passages, start)

    for (tag, _), group in groupby(words, key):
        if tag:
            run = list(group)
            yield Mark(run[0][0], run[-1][1], tag)


def _tag_if_cut(word: Spoken, cuts: CutList) -> str | None:
    if word.is_timed:  # Strictly inside: a word of no length may stand at a cut's edge.
        start, end = (word.start + word.end - 1) / 2000, (word.start + word.end + 1) / 2000
    else:
        start, end = (time / 1000 for time in _extent(word))
    if not cuts.covering(start, end):
        return None
    mark = removal_of(word)
    return mark.tag if mark else FILLER if FILLED_PAUSE.fullmatch(bare(word.text)) else REPARANDUM
