"""Everything that the model found in a transcript, as `spacy-disfl tag` reports it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from spacy_disfl.lookup import find_tagger
from spacy_disfl.text.ranges import overlaps
from spacy_disfl.transcripts.segments import Segment, Tag
from spacy_disfl.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Span


def find_tags(transcript: Transcript, nlp: Language) -> dict[Segment, list[Tag]]:
    """Tag a transcript, and give each segment's disfluencies, those that stay included."""
    key = find_tagger(nlp).spans_key
    found: dict[Segment, list[Tag]] = {}
    for passage, doc in transcript.docs(nlp):
        tags = sorted(map(_tag, doc.spans[key]))
        found.update(zip(passage.segments, passage.share(tags), strict=True))
    return {segment: found[segment] for segment in transcript.segments}


def _tag(span: Span) -> Tag:
    repair, score = span._.repair, span[0]._.disfluency_score
    if len(span) > 1:
        scores = [token._.disfluency_score for token in span if token._.disfluency == span.label_]
        score = sum(scores) / len(scores) if scores else score
    replaced = None if repair is None else repair.text
    return Tag(span.start_char, span.end_char, span.label_, score, span._.repair_type, replaced)


def records(tags: dict[Segment, list[Tag]]) -> Iterator[dict[str, Any]]:
    """One object of plain values for each segment."""
    for segment, own in tags.items():
        removed = [(mark.start, mark.end) for mark in segment.removals]
        yield {
            "speaker": segment.speaker,
            "start": segment.start,
            "end": segment.end,
            "text": segment.text,
            "fluent_text": segment.fluent_text,
            "disfluencies": [
                {
                    "text": segment.text[tag.start : tag.end],
                    "tag": tag.tag,
                    "score": round(tag.score, 4),
                    "removed": overlaps(removed, tag.start, tag.end),
                    "start_char": tag.start,
                    "end_char": tag.end,
                    **dict(zip(("start", "end"), segment.times(tag.start, tag.end), strict=True)),
                    "repair_type": tag.repair_type,
                    "repair": tag.repair,
                }
                for tag in own
            ],
            "edits": segment.edits,
        }
