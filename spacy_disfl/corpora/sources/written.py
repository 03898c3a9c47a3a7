"""Text with a unit a line: plain, marked, or Wikipedia's tokenised sentences."""

import re
from collections.abc import Iterator

from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.corpora.sources import Files, Side, Skipped, numbered, plain
from spacy_disfl.errors import DisflError

_SENTENCE_END = re.compile(r"(?<= [.?!]) (?=[A-Z])")
_DETOKENISE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r" @(.)@ ", r"\1"),
        (r"''|``", '"'),
        (r'" ([^"]*) "', r'"\1"'),
        (r" (?=[.,;:?!%)\]](?: |\"|$)|(?:n't|'s|'re|'ve|'ll|'d|'m|'t)\b)", ""),
        (r"(?<=[(\[$£#]) ", ""),
        (r"(?<=\w) ([-/]) (?=\w)", r"\1"),
        (r"(?<=s) '(?= )", "'"),
    )
]


def read_lines(files: Files, skipped: Skipped) -> Iterator[Side]:
    return ([plain(line)] for _, line in numbered(files))


def read_marked(files: Files, skipped: Skipped) -> Iterator[Side]:
    for place, line in numbered(files):
        if not line.lstrip().startswith("#"):
            try:
                unit = parse_markup(line)
            except DisflError as error:
                raise DisflError(f"{place}: {error}") from None
            if unit:
                yield [unit]
            else:
                skipped["units without a word"] += 1


def read_wikipedia(files: Files, skipped: Skipped) -> Iterator[Side]:
    """WikiText's paragraphs and the first column of WikiSplit, as written before tokenising."""
    for _, line in numbered(files):
        for sentence in _SENTENCE_END.split(line.partition("\t")[0].strip()):
            for pattern, replacement in _DETOKENISE:
                sentence = pattern.sub(replacement, sentence)
            if "<unk>" in sentence or sentence.startswith("="):
                skipped["headings and sentences with <unk>"] += 1
            elif {"'", '"'} & set(sentence.split()):
                skipped["sentences with a quotation mark that has no partner"] += 1
            else:
                yield [plain(sentence)]
