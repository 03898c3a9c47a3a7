"""CHAT's tokens, and the dependent tiers that have an item for each word of an utterance."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from spacy_disfl.transcripts.segments import TimedWord

BULLET = re.compile(r"\x15(\d{1,12})_(\d{1,12})\x15")
TERMINATOR = re.compile(r'[.?!]|\+[/."!?=]*[.?]')
SEPARATORS = (",", "„", "‡")
_TOKEN = re.compile(
    r"(\s*+)(\x15[^\x15]*\x15|\[[^\[\]]*\]|\+\S+|\([\d:.]+\)|[^\s<>\[\x15,]{0,200}[^\s<>\[\x15,.?!]|\S|\Z)"
)
# Special-form markers, a repeated segment, lengthening, and the symbols of conversation analysis.
_UNSPOKEN = re.compile(r"@.*|↫[^↫]*↫|[^\w\u0300-\u036f'’+-]")
_RELATION = re.compile(r"(\d{1,6})\|(\d{1,6})(\|.*)")


@dataclass(slots=True, eq=False)
class Token:
    space: str  # what stands before it
    text: str
    word: TimedWord | None = None
    first: int = 0  # For a code, the first token of the word or <group> that it is about.
    is_retraced: bool = False


def tokenise(tier: str) -> list[Token]:
    """The last token is empty, and holds the line end."""
    tokens = [Token(*pair) for pair in _TOKEN.findall(tier)]
    return tokens[: [token.text for token in tokens].index("") + 1]


def spoken_form(token: str) -> str:
    """The word that a token stands for: `&-um` is `um`, `&+th` is `th-`, and an event is none."""
    if token.startswith(("&=", "&*", "&{", "&}", "0", "+", "[", "\x15")):
        return ""
    word = _UNSPOKEN.sub("", token).strip("+-").replace("+", "-").replace("_", " ")
    if not any(map(str.isalpha, word)):
        return ""
    return f"{word}-" if token.startswith("&+") or token.endswith("-") else word


def without(tokens: Sequence[Token], gone: Collection[int]) -> str:
    parts: list[str] = []
    space = None
    for i, token in enumerate(tokens):
        if i in gone:
            space = token.space if space is None else space
        else:
            closes = token.text in ("", ">") or (token.text in ",.?" and not token.space and parts)
            parts += token.space if space is None or closes else space, token.text
            space = None
    return "".join(parts)


def analysed(tokens: Sequence[Token], count: int) -> list[int] | None:
    """The token behind each of the `count` items of %mor. None if the two do not line up."""
    found: list[int] = []
    for i, token in enumerate(tokens):
        text = token.text
        if token.is_retraced or text.startswith("&") or text in ("xxx", "yyy", "www"):
            continue
        if token.word or text in SEPARATORS or TERMINATOR.fullmatch(text):
            found.append(i)
        elif text.startswith("[: ") and found[-1:] == [token.first]:
            found += [token.first] * (len(text.split()) - 2)  # gonna [: going to]
    older = [i for i in found if tokens[i].text != ","]  # Commas once had no item.
    return next((option for option in (found, older) if len(option) == count), None)


def drop_analyses(
    mor: str, gra: str, tokens: Sequence[Token], gone: Collection[int]
) -> tuple[str, str]:
    """%mor and %gra without the items of some tokens of the main tier."""
    items, relations = _items(mor), _items(gra)
    owners = analysed(tokens, len(items) - 1)
    if owners is None or not (dropped := {k for k, i in enumerate(owners) if i in gone}):
        return mor, gra
    # %gra numbers the parts of `pron|it~aux|be` separately, from 1.
    parts = [k for k, item in enumerate(items[:-1]) for _ in re.split("[~$]", item.text)]
    parsed = [match for token in relations if (match := _RELATION.fullmatch(token.text))]
    if len(parsed) == len(parts) == len(relations) - 1:
        kept = [n for n, k in enumerate(parts, 1) if k not in dropped]
        numbers = {old: new for new, old in enumerate(kept, 1)}
        heads = {n: int(relation[2]) for n, relation in enumerate(parsed, 1)}
        for old, new in numbers.items():
            head = heads[old]
            for _ in dropped:  # A dropped head's own head takes its place.
                head = head if head in numbers else heads.get(head, 0)
            relations[old - 1].text = f"{new}|{numbers.get(head, 0)}{parsed[old - 1][3]}"
        gra = without(relations, {n for n, k in enumerate(parts) if k in dropped})
    return without(items, dropped), gra


def _items(tier: str) -> list[Token]:
    body = tier.rstrip()
    return [
        *(Token(*pair) for pair in re.findall(r"(\s*)(\S+)", body)),
        Token(tier[len(body) :], ""),
    ]
