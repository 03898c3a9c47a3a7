"""Verbatim transcripts without labels, in the formats of the corpora that hold them."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, groupby

from spacy_disfl.corpora.sources import (
    Files,
    Side,
    Skipped,
    attach,
    by_speaker,
    lines,
    load_json,
    plain,
)
from spacy_disfl.scheme import Word

_SENTENCE_END = re.compile(r"(?<=[a-z]{2}[.?!])(?<!Mr\.|Ms\.)(?<!Mrs\.) +(?=[A-Z])")
_TAG = re.compile(r"<[^<>]*>")


def _unit(text: str) -> list[Word]:
    return attach(plain(text))


def _sentences(speaker: str, text: str) -> list[tuple[str, list[Word]]]:
    return [(speaker, _unit(sentence)) for sentence in _SENTENCE_END.split(text)]


def read_icsi(files: Files, skipped: Skipped) -> Iterator[Side]:
    """`meeting-channel_times,text,...`. A lone hyphen is a break, and `==` a unit broken off."""
    for text in files.values():
        turns = []
        for row in (line.split(",") for line in lines(text) if "," in line):
            spoken = re.sub(r"==|\||@reject@|@@|DIGIT_TASK", " ", row[1])
            turns.append((row[0].partition("_")[0], _unit(re.sub(r"(?<!\S)-(?!\S)", "--", spoken))))
        yield from by_speaker(turns, skipped)


def read_cabnc(files: Files, skipped: Skipped) -> Iterator[Side]:
    """CHAT with split clitics, and `0` for an empty turn."""
    marks = re.compile(
        r"\x15[^\x15]*\x15|^0 |@\w+|[()]"
        r"| (?=(?:n't|'(?:s|re|ve|ll|d|m)|na|n no|n it)\b)|(?<=[Gg]ot) (?=ta\b)"
        r"|(?<= n) (?=(?:no|it)\b)"
    )
    for text in files.values():
        tiers = re.findall(r"^\*(\w+):\t(.*)", re.sub(r"\r?\n\t", " ", text), re.MULTILINE)
        yield from by_speaker(((who, _unit(marks.sub("", said))) for who, said in tiers), skipped)


def read_oyez(files: Files, skipped: Skipped) -> Iterator[Side]:
    for name, text in files.items():
        turns = []
        for section in (load_json(text, name).get("transcript") or {}).get("sections", ()):
            for turn in section["turns"]:
                said = " ".join(block["text"] for block in turn["text_blocks"])
                who = (turn["speaker"] or {}).get("name", "")
                turns += _sentences(who, re.sub(r"\([A-Z][a-z ]+\.\)", "", said))
        yield from by_speaker(turns, skipped)


def rev_turns(text: str) -> Iterator[tuple[str, str]]:
    """Speakers and words in Rev's `.nlp`: a header, then a token a line, in columns parted by |."""
    rows = csv.DictReader(lines(text), delimiter="|", quoting=csv.QUOTE_NONE, restval="")
    for who, turn in groupby(rows, lambda row: row["speaker"]):
        said = " ".join(t.get("prepunctuation", "") + t["token"] + t["punctuation"] for t in turn)
        yield who, said


def read_rev(files: Files, skipped: Skipped) -> Iterator[Side]:
    marks = re.compile(r"<[^<>]*>-?|\*")
    for text in files.values():
        turns = (_sentences(who, marks.sub("", said)) for who, said in rev_turns(text))
        yield from by_speaker(chain.from_iterable(turns), skipped)


def read_maptask(files: Files, skipped: Skipped) -> Iterator[Side]:
    for text in files.values():
        moves = re.findall(r"^([gf])\t(.*)", text.replace("--", "-").replace('"', ""), re.MULTILINE)
        yield from by_speaker(((who, _unit(said)) for who, said in moves), skipped)


def read_primock(files: Files, skipped: Skipped) -> Iterator[Side]:
    """A TextGrid for each speaker."""
    for name, text in files.items():
        intervals = re.findall(r'^[ \t]*text = "(.+)"', text.replace('""', '"'), re.MULTILINE)
        turns = (turn for said in intervals for turn in _sentences(name, _TAG.sub("", said)))
        yield from by_speaker(turns, skipped)
