"""Pairs of verbatim and clean text, labelled by finding what the clean text leaves out."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from spacy_disfl.corpora.alignment import MAX_WORDS, label_pair
from spacy_disfl.corpora.sources import Files, Side, Skipped, lines, load_json, numbered
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import REPARANDUM

Pair = tuple[str, str]
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_KEYS = (("text", "fluent"), ("disfluent", "original"))


def _label(pairs: Iterable[Pair], skipped: Skipped, salvage: bool = False) -> Iterator[Side]:
    for verbatim, clean in pairs:
        if len(verbatim.split()) > MAX_WORDS:
            skipped[f"pairs of over {MAX_WORDS} words (split them into sentences)"] += 1
        elif not (unit := label_pair(verbatim, clean, salvage=salvage)):
            skipped["pairs that deletion alone cannot mend"] += 1
        elif not clean.strip() and any(word.tag == REPARANDUM for word in unit):
            # A title or an unfinished row must not teach that real words can all go.
            skipped["pairs whose clean text is missing"] += 1
        else:
            yield [unit]


def pair_of(record: Any, place: str) -> Pair:
    for keys in _KEYS if isinstance(record, dict) else ():
        if all(isinstance(record.get(key), str) for key in keys):
            return record[keys[0]], record[keys[1]]
    raise DisflError(f'{place}: a pair needs the strings "text" and "fluent".')


def _rows(name: str, text: str) -> Iterator[Pair]:
    """Tab-separated lines: two columns, or any number under a header that names them."""
    header: list[str] = []
    for place, line in numbered({name: text}):
        # Spreadsheets quote whole cells. Any other quotation mark is the speaker's.
        cells = [
            quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell
            for cell in line.split("\t")
        ]
        names = [cell.strip().lower() for cell in cells]
        if any(set(keys) <= set(names) for keys in _KEYS):
            header = names
        elif header:
            yield pair_of(dict(zip(header, cells, strict=False)), place)
        elif len(cells) > 1 and not any(names[2:]):
            yield cells[0], cells[1]
        else:
            raise DisflError(
                f"{place}: expected verbatim text, a tab and clean text. "
                'Name more columns in a header with "text" and "fluent".'
            )


def read_pairs(files: Files, skipped: Skipped) -> Iterator[Side]:
    """Disfl-QA's layout if a file is named .json; else JSON Lines or tab-separated lines."""
    for name, text in files.items():
        if name.lower().endswith(".json"):
            yield from read_disfl_qa({name: text}, skipped)
        elif text.lstrip("\ufeff \t\r\n").startswith("{"):
            records = ((load_json(line, place), place) for place, line in numbered({name: text}))
            yield from _label((pair_of(*record) for record in records), skipped)
        else:
            yield from _label(_rows(name, text), skipped)


def read_parallel(files: Files, skipped: Skipped) -> Iterator[Side]:
    """Two files that match line for line: the verbatim one, then the clean one."""
    if len(files) != 2:
        raise DisflError("The parallel format takes two files: the verbatim, then the clean.")
    verbatim, clean = (lines(text.rstrip("\r\n")) for text in files.values())
    if len(verbatim) != len(clean):
        raise DisflError(
            f"{' and '.join(files)} have {len(verbatim)} and {len(clean)} lines. "
            "They must match line for line."
        )
    return _label((pair for pair in zip(verbatim, clean, strict=True) if pair[0].strip()), skipped)


def read_disfl_qa(files: Files, skipped: Skipped, *, salvage: bool = False) -> Iterator[Side]:
    for name, text in files.items():
        records = load_json(text, name)
        if not isinstance(records, dict):
            raise DisflError(f"{name} is not like Disfl-QA, which is one object of pairs by id.")
        pairs = (pair_of(record, f"{name}, {key!r}") for key, record in records.items())
        for verbatim, clean in pairs:
            # The corpus went through a spreadsheet, which ran cells together and doubled escapes.
            verbatim = verbatim.replace('\\"', '"').replace("\\u007f", "")
            if '","' in verbatim:
                skipped["pairs that hold several questions"] += 1
            else:
                yield from _label([(verbatim, clean)], skipped, salvage)
