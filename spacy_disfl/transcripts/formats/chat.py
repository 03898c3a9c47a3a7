"""TalkBank's CHAT. `render` takes disfluencies out; `with_marks` writes them in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from spacy_disfl.lookup import find_tagger
from spacy_disfl.scheme import FILLER, FLUENT, REPARANDUM, Disfluency, bare, core, group
from spacy_disfl.text.edits import mend
from spacy_disfl.text.layout import scan
from spacy_disfl.text.ranges import merged, overlaps
from spacy_disfl.text.removals import select
from spacy_disfl.transcripts.align import pair_up, spell_out
from spacy_disfl.transcripts.clock import Retime
from spacy_disfl.transcripts.formats.chat_tiers import (
    BULLET,
    SEPARATORS,
    TERMINATOR,
    Token,
    drop_analyses,
    spoken_form,
    tokenise,
    without,
)
from spacy_disfl.transcripts.segments import Passage, Segment, Tag, TimedWord
from spacy_disfl.transcripts.transcript import Transcript, split_lines

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_TIER = re.compile(r"[*%][^\s:]+:[ \t]*")
_RETRACING = ("[/]", "[//]", "[///]", "[/-]", "[/?]")


@dataclass
class _Utterance:
    label: str
    tokens: list[Token]
    tiers: list[list[str]] = field(default_factory=list)  # each with its label and its content
    segment: Segment = field(default_factory=lambda: Segment(""))

    @property
    def has_retracing(self) -> bool:
        return any(token.is_retraced for token in self.tokens)

    def tier(self, name: str) -> list[str]:
        return next((tier for tier in self.tiers if tier[0].startswith(f"{name}:")), ["", ""])


class Chat(Transcript):
    format = "chat"
    extensions = (".cha",)
    signature = "@(?:UTF8|Begin)"

    def _read(self) -> list[Segment]:
        blocks: list[tuple[int, list[str]]] = []
        lines = split_lines(self.source)
        for number, line in enumerate(lines, 1):
            if line[0] == "@" or _TIER.match(line) or (not blocks and not line.strip()):
                blocks.append((number, [line]))
            elif blocks and line[0].isspace():
                blocks[-1][1].append(line)
            else:
                raise self.error(
                    "a line of CHAT opens with @, *CODE:, %tier: or a tab.", line=number
                )
        if self.source.strip() and not any(block[0].strip() == "@End" for _, block in blocks):
            raise self.error("the file is cut off: CHAT closes with @End.", line=len(lines))
        self._parts: list[str | _Utterance] = []
        for number, block in blocks:
            text, last = "".join(block), self._parts[-1] if self._parts else ""
            label = match[0] if (match := _TIER.match(text)) else ""
            if label[:1] == "*":
                utterance = _Utterance(label, tokenise(text[len(label) :]))
                self._parts.append(utterance)
                if not _find_scopes(utterance.tokens):
                    raise self.error("a <, > or [ has no partner. Mend the brackets.", line=number)
            elif label and isinstance(last, _Utterance):
                last.tiers.append([label, text[len(label) :]])
            else:
                self._parts.append(text)
        self._utterances = {_read_speech(p): p for p in self._parts if isinstance(p, _Utterance)}
        return list(self._utterances)

    def docs(self, nlp: Language) -> Iterator[tuple[Passage, Doc]]:
        """What the transcriber marked is disfluent too, whatever the model makes of it."""
        for passage, doc in super().docs(nlp):
            pairs = [
                (self._utterances[s], at)
                for s, at in zip(passage.segments, passage.offsets, strict=True)
            ]
            if marked := [found for utterance, at in pairs for found in _marked(utterance, at)]:
                layout = scan(passage.text)
                # Where the transcriber has marked retracing, the model finds no more of it.
                checked = [(at, at + len(u.segment.text)) for u, at in pairs if u.has_retracing]
                marks = select(passage.text, layout, marked, find_tagger(nlp).policy) + [
                    mark
                    for mark in doc._.disfluency_removals
                    if mark.tag != REPARANDUM or not overlaps(checked, mark.start, mark.end)
                ]
                starts = {mark.start: mark for mark in marks}
                removals = [starts[a]._replace(end=b) for a, b in merged(m[:2] for m in marks)]
                passage.annotate(removals, mend(passage.text, layout, removals))
            yield passage, doc

    def _write(self, retime: Retime | None) -> str:
        text = "".join(part if isinstance(part, str) else _clean(part) for part in self._parts)
        if retime is None:
            return text

        def bullet(match: re.Match[str]) -> str:
            start, end = (round(retime(int(time) / 1000) * 1000) for time in match.groups())
            return f"\x15{start}_{end}\x15"

        return BULLET.sub(bullet, text)

    def with_marks(self, tags: Mapping[Segment, Sequence[Tag]]) -> str:
        """The file with retracing, fillers and fragments marked where they were not already."""
        parts = (p if isinstance(p, str) else _mark(p, tags[p.segment]) for p in self._parts)
        return self._bom + "".join(parts)


def _find_scopes(tokens: list[Token]) -> bool:
    """Note what each code is about, and which words are retraced. False if brackets are odd."""
    opened, first = [], 0
    for i, token in enumerate(tokens):
        if token.text == "<":
            opened.append(i)
        elif token.text == ">" and opened:
            first = opened.pop()
        elif token.text in (">", "["):
            return False
        elif not token.text.startswith("["):
            first = i
        # A postcode or a precode is about the whole utterance.
        token.first = i if token.text.startswith(("<", "[+", "[-", "[^")) else first
        if token.text in _RETRACING:
            for retraced in tokens[first:i]:
                retraced.is_retraced = True
    return not opened


def _read_speech(utterance: _Utterance) -> Segment:
    words: list[TimedWord] = []
    for token in utterance.tokens:
        if form := spoken_form(token.text):
            words.append(word := TimedWord(form))
            token.word = word
        elif words and token.text in SEPARATORS:
            words[-1].text += ","
        elif words and TERMINATOR.fullmatch(token.text):
            words[-1].text += "..." if token.text == "+..." else token.text[-1]
    timed = tokenise(utterance.tier("%wor")[1])
    for word, i in _pair_timed(words, timed):
        if bullet := BULLET.fullmatch(timed[i + 1].text):
            word.start, word.end = int(bullet[1]) / 1000, int(bullet[2]) / 1000
    segment = utterance.segment = spell_out(words, utterance.label[1:].rstrip(": \t"))
    if bullets := [match for token in utterance.tokens if (match := BULLET.fullmatch(token.text))]:
        segment.start, segment.end = int(bullets[0][1]) / 1000, int(bullets[-1][2]) / 1000
    return segment


def _pair_timed(words: list[TimedWord], timed: list[Token]) -> Iterator[tuple[TimedWord, int]]:
    """Words of the main tier, each with its token of %wor."""
    forms = [(i, form) for i, token in enumerate(timed) if (form := spoken_form(token.text))]
    spelt = [bare(word.text).rstrip("-") for word in words] if forms else []
    for j, k in pair_up(spelt, [bare(form).rstrip("-") for _, form in forms]):
        yield words[j], forms[k][0]


def _marked(utterance: _Utterance, offset: int) -> list[Disfluency]:
    """What the transcriber marked, in a text where the utterance starts at `offset`."""
    bounds, tags = [], []
    for token in utterance.tokens:
        if token.word and token.word.chars:
            at, (start, end) = offset + token.word.chars[0], core(token.word.text)
            is_abandoned = token.is_retraced or token.text.startswith("&+")
            bounds.append((at + start, at + end))
            tags.append(
                FILLER if token.text[:2] == "&-" else REPARANDUM if is_abandoned else FLUENT
            )
    return group("", bounds, tags, [None] * len(tags))


def _clean(utterance: _Utterance) -> str:
    tokens, segment = utterance.tokens, utterance.segment
    if segment.is_emptied and not any(token.text.startswith("&=") for token in tokens):
        return ""
    gone: set[int] = set()
    kept: TimedWord | None = None  # the last word that stays, until it has its comma
    for i, token in enumerate(tokens if segment.cells else []):
        if token.word:
            gone.update([i] if token.word.removal else [])
            kept = kept if token.word.removal else token.word
        elif token.text in SEPARATORS:
            gone.update([] if kept and kept.fluent_text.endswith(",") else [i])
            kept = None
        elif token.first < i:
            # Brackets and codes go with the last of their words. Events inside them stay.
            scope = range(token.first, i)
            removed = [j in gone for j in scope if tokens[j].word]
            if removed and all(removed):
                gone.update([i, token.first] if token.text == ">" else [i])
    timed = tokenise(utterance.tier("%wor")[1] if gone else "")
    untimed = {i for word, i in _pair_timed(segment.words, timed) if word.removal}
    untimed |= {i + 1 for i in untimed if BULLET.fullmatch(timed[i + 1].text)}
    changed = {"%wor": without(timed, untimed)} if untimed else {}
    return _spell(utterance, without(tokens, gone), gone, changed)


def _mark(utterance: _Utterance, tags: Sequence[Tag]) -> str:
    tokens = [replace(token) for token in utterance.tokens]
    words = [(i, t.word.chars) for i, t in enumerate(tokens) if t.word and t.word.chars]
    marked: set[int] = set()
    is_unchecked = not utterance.has_retracing
    for tag in tags:
        inside = [
            i
            for i, (start, end) in words
            if tag.start <= start < tag.end and not core(utterance.segment.text[tag.end : end])[1]
        ]
        if tag.tag == FILLER:
            for i in inside:
                tokens[i].text = f"&-{tokens[i].text.removeprefix('&-').removeprefix('&')}"
            marked.update(inside)
        elif tag.tag == REPARANDUM and inside and inside[-1] != words[-1][0] and is_unchecked:
            # Retracing must be followed by its repair, so the last word is never marked.
            scope = tokens[inside[0] : inside[-1] + 1]
            while tokens[inside[0] + len(scope)].text.startswith(("[:", "[*")):
                scope.append(tokens[inside[0] + len(scope)])
            if any(t.text in ("<", ">") or t.text[:1] == "\x15" for t in scope):
                continue
            if all(t.text.startswith("&") for t in scope if t.word):
                continue
            marked.update(range(inside[0], inside[0] + len(scope)))
            if all(t.text.endswith("-") for t in scope):
                for token in scope:
                    token.text = f"&+{token.text.rstrip('-')}"
                continue
            if len(inside) > 1:
                scope[0].text, scope[-1].text = f"<{scope[0].text}", f"{scope[-1].text}>"
            scope[-1].text += " [/]" if tag.repair_type == "repetition" else " [//]"
    return _spell(utterance, without(tokens, ()), marked, {})


def _spell(utterance: _Utterance, main: str, gone: set[int], changed: dict[str, str]) -> str:
    """An utterance with a new main tier, in which the tokens `gone` no longer count for %mor."""
    if gone:
        mor, gra = utterance.tier("%mor")[1], utterance.tier("%gra")[1]
        changed["%mor"], changed["%gra"] = drop_analyses(mor, gra, utterance.tokens, gone)
    tiers = (label + changed.get(label.rstrip(": \t"), text) for label, text in utterance.tiers)
    return utterance.label + main + "".join(tiers)
