"""The original with its removed words struck through, for a terminal or a browser."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy_disfl.scheme import DISCOURSE, EDIT, FILLER, REPARANDUM, SPANS_KEY
from spacy_disfl.transcripts.clock import format_like
from spacy_disfl.transcripts.preview_pieces import TYPES, Piece, pieces
from spacy_disfl.transcripts.stats_tables import printable
from spacy_disfl.transcripts.tags import find_tags
from spacy_disfl.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from spacy.language import Language

# For each type, a terminal's colour and a hue.
_COLOURS = dict(
    zip(
        TYPES,
        [(33, 42), (34, 215), (31, 355), (35, 280), (36, 182), (95, 320), (32, 125)],
        strict=True,
    )
)
_COLOURS["reparandum"] = _COLOURS["correction"]

_STYLE = """
:root { color-scheme: light dark; --light: 87%; --line: 35%; }
@media (prefers-color-scheme: dark) { :root { --light: 24%; --line: 75%; } }
body { font: 17px/1.65 system-ui, sans-serif; max-width: 52rem; margin: 1.2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.15rem; margin: 1rem 0 .3rem; }
label, time, .key { font-size: .85rem; }
.key { display: flex; flex-wrap: wrap; gap: .4rem; margin: 0 0 1rem; }
.key span { padding: 0 .5rem; }
.row { display: flex; gap: .8rem; margin: .3rem 0; align-items: baseline; }
.row p { margin: 0; white-space: pre-line; flex: 1; }
.row b { flex: 0 0 5.5rem; font-size: .9rem; }
time { flex: 0 0 3.4rem; opacity: .7; font-variant-numeric: tabular-nums; }
del, .key span { background: hsl(var(--hue) 85% var(--light)); border-radius: .25em; }
del, u { text-decoration-color: hsl(var(--hue) 80% var(--line)); }
del { padding: .05em .15em; }
u { text-decoration-style: dotted; text-decoration-thickness: 2px; text-underline-offset: .25em; }
s { opacity: .4; text-decoration: none; }
ins { display: none; text-decoration: none; }
#clean:checked ~ section :is(del, s, .was, .gone) { display: none; }
#clean:checked ~ section ins { display: inline; }
#clean:checked ~ section u { text-decoration: none; }
""" + "".join(f".{kind} {{ --hue: {hue}; }}\n" for kind, (_, hue) in _COLOURS.items())


class Row(NamedTuple):
    time: str
    speaker: str
    pieces: list[Piece]


class Preview:
    """Tags a transcript. In a notebook it displays as its page."""

    def __init__(self, transcript: Transcript, nlp: Language) -> None:
        self.name = transcript.name
        self.rows = [
            Row(
                "" if segment.start is None else format_like(segment.start, "0:00"),
                " ".join((segment.speaker or "").split()),
                list(pieces(segment, tags)),
            )
            for segment, tags in find_tags(transcript, nlp).items()
            if segment.text.strip()
        ]

    def text(self, *, color: bool = False) -> str:
        """A line for each cue or turn. Without colour, removed words stand in `[-` and `-]`."""

        def styled(text: str, codes: str) -> str:
            return f"\x1b[{codes}m{text}\x1b[0m" if color and text else text

        def spell(piece: Piece) -> str:
            text = printable(re.sub(r"\s+", " ", piece.text))
            if piece.type and color:
                return styled(text, f"{9 if piece.is_removed else 4};{_COLOURS[piece.type][0]}")
            if piece.is_removed:
                return f"[-{text}-]"
            return styled(text, "2") if _is_dropped(piece) else text

        lines = []
        for time, speaker, parts in self.rows:
            head = styled(time, "2"), styled(speaker and f"{printable(speaker)}:", "1")
            lines.append(" ".join(filter(None, [*head, "".join(map(spell, parts)).strip()])))
        if color and (found := self._types()):
            lines += ["", "  ".join(styled(kind, str(_COLOURS[kind][0])) for kind in found)]
        return "".join(f"{line}\n" for line in lines)

    def html(self) -> str:
        return page([self])

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles stay out of the notebook.
        return f'<iframe srcdoc="{escape(self.html())}" width="100%" height="400"></iframe>'

    def _types(self) -> list[str]:
        found = {piece.type for row in self.rows for piece in row.pieces}
        return [kind for kind in _COLOURS if kind in found]

    def _section(self) -> Iterator[str]:
        yield f"<section><h1>{_escaped(self.name)}</h1>"
        key = [f'<span class="{kind}">{kind}</span>' for kind in self._types()]
        if any(piece.type and not piece.is_removed for row in self.rows for piece in row.pieces):
            key.append("<u>found, but kept</u>")
        yield f'<p class="key">{" ".join(key) or "No disfluencies were found."}</p>'
        has_times, has_speakers = (any(row[i] for row in self.rows) for i in (0, 1))
        for time, speaker, parts in self.rows:
            gone = "" if any(piece.fluent.strip() for piece in parts) else " gone"
            head = f"<time>{time}</time>" * has_times + f"<b>{_escaped(speaker)}</b>" * has_speakers
            speech = "".join(map(_markup, parts))
            yield f'<div class="row{gone}">{head}<p dir="auto">{speech}</p></div>'
        yield "</section>"


def page(previews: Sequence[Preview]) -> str:
    """One HTML page that runs no script and fetches nothing."""
    lines = [
        '<!doctype html>\n<html><head><meta charset="utf-8">',
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_escaped(', '.join(preview.name for preview in previews[:3]))}</title>",
        f"<style>{_STYLE}</style></head><body>",
        '<input type="checkbox" id="clean"> <label for="clean">Show the clean text</label>',
        *(line for preview in previews for line in preview._section()),
        "</body></html>\n",
    ]
    return "\n".join(lines)


def _is_dropped(piece: Piece) -> bool:
    return bool(piece.text.strip()) and not piece.fluent.strip()


def _escaped(text: str) -> str:
    return escape("\n".join(map(printable, re.split(r"\r\n?|\n", text))))


def _markup(piece: Piece) -> str:
    """A piece as it was said, then, hidden until asked for, what takes its place."""
    text, fluent = _escaped(piece.text), _escaped(piece.fluent)
    if piece.type:
        name = "del" if piece.is_removed else "u"
        text = (
            f'<{name} class="{piece.type}" title="{piece.type} {piece.score:.2f}">{text}</{name}>'
        )
    if piece.fluent == piece.text:
        return text
    if not piece.is_removed:
        text = f"<s>{text}</s>" if _is_dropped(piece) else f'<span class="was">{text}</span>'
    return text + (fluent and f"<ins>{fluent}</ins>")


def displacy_options(spans_key: str = SPANS_KEY) -> dict[str, Any]:
    """For `displacy.render(doc, style="span", options=...)`, with the colours of the page."""
    kinds = {tag: tag.lower() for tag in (FILLER, REPARANDUM, EDIT, DISCOURSE)} | {
        kind.upper(): kind for kind in TYPES
    }
    colors = {label: f"hsl({_COLOURS[kind][1]}, 85%, 80%)" for label, kind in kinds.items()}
    return {"spans_key": spans_key, "colors": colors}
