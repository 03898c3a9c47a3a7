"""What stands before the speech on a line: markers, a timestamp, a speaker's name."""

import re
from typing import NamedTuple

from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.text.lexicon import FUNCTION_WORDS, INTERJECTIONS, fold, is_abbreviation, word_set
from spacy_disfl.text.markup import SOUND

_CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,:]\d{1,3})?"
_MOMENT = rf"(?:{_CLOCK}(?: ?[AaPp][Mm])?|\d{{1,5}}\.\d{{1,3}}s?)"
_UNTIL = r" ?(?:-{1,2}>|[-–,]) ?"
_BRACKETED_TIME = rf"[\[(] ?{_MOMENT}(?:{_UNTIL}{_MOMENT})? ?[\])]"
_BARE_TIME = rf"{_CLOCK}(?:{_UNTIL}{_CLOCK})?"
_TIME = re.compile(rf"[*_]{{0,2}}(?:{_BRACKETED_TIME}|(?P<bare>{_BARE_TIME}))[*_]{{0,2}}")
_AFTER_TIME = re.compile(r"(?:\s*+[-–|:](?=\s))?\s*+")
_FIGURES = re.compile(r"(\d+(?::\d\d){0,2})(?:[.,](\d+))?")
_CUE_TIMING = re.compile(rf"{_CLOCK} --> {_CLOCK}(?: +[a-z]+:\S+)*+\s*$")

_QUOTE = re.compile(r"[\s\ufeff]*+(?:>(?!>)\s*+)*+")
_MARKER = re.compile(
    r"(?P<turn>(?:>>+|&gt;&gt;)\s*+|(?:<[ib]>)?[-–—](?:\s++(?:\[[ xX]\] )?|(?=[^\W\d]|[\[\"“<])))"
    r"|(?P<heading>#{1,6}\s++)"
    r"|(?:[*+•◦▪‣·]|\d{1,3}(?:\.\d{1,2})*[.)]|\(?[a-z]\)|\(\d{1,3}\)|[QA]\.)\s++(?:\[[ xX]\] )?"
)

_NAME = r"(?P<name>[^\W\d_][\w.'’#-]{0,30}+(?:,? [\w#][\w.'’#-]{0,30}+){0,4}?)"
_ASIDE = r"(?: ?[(\[][^()\[\]]{1,40}[)\]]){0,2}"
_BOLD = r"(?:\*{1,2}|__|</?b>|</?strong>)?"
_COLON = rf"(?: ?:{_BOLD}(?=\s|$|(?<=[A-Z\d]:)[A-Z][a-z ])|：)"
_WITH_COLON = re.compile(rf"{_BOLD}{_NAME}{_BOLD}{_ASIDE}(?: +{_BARE_TIME})?{_BOLD}{_COLON}")
_IN_BRACKETS = re.compile(rf"{_BOLD}\[{_NAME}(?: +{_CLOCK})?:?\]{_BOLD}(?P<colon>:)?")
_ABOVE_TEXT = re.compile(
    rf"{_BOLD}{_NAME}{_BOLD}(?P<gap>\s++(?:[-–|] )?)(?P<time>{_BRACKETED_TIME}|{_BARE_TIME})\s*$"
)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? (?P<name>[^<>]{1,80})>")
_NUMBERED = re.compile(r"(?:speaker|spk|participant|person|channel)[ _-]?(?:\d+|[a-z])", re.I)
_NAME_PARTICLES = word_set("van von de der den del da di du la le bin al el of the")
# Words that open a sentence with a colon, and name nobody.
_NO_NAMES = (FUNCTION_WORDS | INTERJECTIONS) - word_set(
    "a i me you him her them us both all will may do an he so"
) | word_set(
    "note warning remember example tip important update edit first second third finally again "
    "anyway actually basically here's there's it's that's"
)


class Opening(NamedTuple):
    """The part of a line before its speech, which starts at `end`."""

    end: int
    # "turn" (a speaker, a time, `>>` or a dash), "heading", "item", or "" for none of them.
    kind: str = ""
    speaker: str | None = None
    time: float | None = None


def read_opening(line: str, start: int = 0, *, mid_sentence: bool = False) -> Opening:
    """`mid_sentence` says that the line may go on from the last, so `thing:` is no label."""
    quote = _QUOTE.match(line, start)
    at, kind = quote.end() if quote else start, ""
    if _CUE_TIMING.match(line, at):
        return Opening(len(line), "turn", None, _seconds(line[at:]))
    at, time = _timestamp(line, at)
    if marker := _MARKER.match(line, at):
        at, kind = marker.end(), marker.lastgroup or "item"
    if time is None:
        at, time = _timestamp(line, at)
    label = _label(line, at, lower_case=not mid_sentence or time is not None)
    if label is None:
        return Opening(at, kind if time is None else "turn", None, time)
    if time is None and (inner := _TIME.search(line, label.end("name"), label.end())):
        time = _seconds(inner[0])
    at = len(line) - len(line[label.end() :].lstrip())
    if time is None:
        at, time = _timestamp(line, at, after_label=True)
    return Opening(at, "turn", label["name"].strip(), time)


def _timestamp(line: str, at: int, *, after_label: bool = False) -> tuple[int, float | None]:
    match = _TIME.match(line, at)
    if not match or not (after := _AFTER_TIME.match(line, match.end())):
        return at, None
    if match["bare"]:
        # `3:30 suits me` is speech; `00:12 so we`, `3:30 Then we` and a time alone are not.
        rest = line[after.end() : after.end() + 3]
        opens = rest[:1].isupper() and not re.match(r"[AP]\.?M", rest)
        if rest and after.end() == match.end():
            return at, None
        if not _is_elapsed(match["bare"]) and (after_label or (rest and not opens)):
            return at, None
    return after.end(), _seconds(match[0])


def _is_elapsed(clock: str) -> bool:
    """Whether nobody would write a time of day this way."""
    return clock.startswith("0") or len(clock) > len("12:30")


def _seconds(stamp: str) -> float:
    figures, fraction = _FIGURES.findall(stamp)[0]
    whole = sum(int(part) * 60**i for i, part in enumerate(reversed(figures.split(":"))))
    return float(f"{whole}.{fraction}")


def _label(line: str, at: int, *, lower_case: bool) -> re.Match[str] | None:
    if match := _VOICE.match(line, at):
        return match
    if match := _WITH_COLON.match(line, at):
        return match if _is_name(match["name"], lower_case) else None
    if match := _IN_BRACKETS.match(line, at):
        name, after = match["name"], line[match.end() : match.end() + 2]
        if match["colon"] or _NUMBERED.fullmatch(name):
            return match
        speaks = after[:1].isspace() and after.strip() and not SOUND.search(name)
        return match if speaks and _is_name(name, False) else None
    if match := _ABOVE_TEXT.match(line, at):
        plain = match["gap"] == " " and not _is_elapsed(match["time"])
        if _NUMBERED.fullmatch(match["name"]) or (not plain and _is_name(match["name"], False)):
            return match
    return None


def _is_name(name: str, lower_case: bool) -> bool:
    words = name.replace(",", "").split()
    if _NUMBERED.fullmatch(name) or (len(words) == 1 and name.isupper() and len(name) <= 3):
        return True
    if any(FILLED_PAUSE.fullmatch(word.strip(".-")) for word in words):
        return False
    if any(word.endswith(".") and not is_abbreviation(word, len(word) - 1) for word in words):
        return False
    if fold(words[0]).strip(".") in _NO_NAMES and (words[0].lower() != "the" or len(words) != 2):
        return False
    if len(words) == 1:
        # Scripts without case or spaces: a name is a few characters, a clause is more.
        caseless = name.lower() == name.upper()
        return len(name) <= 6 if caseless else lower_case or not name[0].islower()
    ends = words[0], words[-1]
    return not any(word[0].islower() for word in ends) and all(
        not word[0].islower() or word in _NAME_PARTICLES for word in words
    )
