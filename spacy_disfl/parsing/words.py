"""From a Doc's tokens to a treebank's words and sentences."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from spacy.tokens import Doc, Span

from spacy_disfl.parsing.brackets import Bracket, phrases
from spacy_disfl.parsing.docs import WORDS, inside
from spacy_disfl.parsing.treebanks import FRAGMENT, NOT_SPEECH, PUNCTUATION, is_fragment
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.text.layout import scan
from spacy_disfl.text.words import find_words

if TYPE_CHECKING:
    from spacy_disfl.parsing.segmenter import Segmenter

# Sinica's trees end at any of the full-width marks, even the comma.
SENTENCE_ENDS = ".?!。？！，；："
HAN = re.compile(r"[\u3400-\u9fff]")
_SPOKEN = re.compile(r"[^\W_]|[$£€¥%％&]")
_UNSPACED_RUN = re.compile(r"(?:[^\W_]|、)+")
# spaCy takes the apostrophe of `I 'm` for a quotation mark.
_LONE_CLITIC = re.compile(r"(?<= )['’](?=(?:s|m|d|re|ve|ll)\b)", re.IGNORECASE)
_OPENING = "([{“‘«（「『《〈【"


class Word(NamedTuple):
    start: int  # in tokens
    end: int
    text: str
    tag: str  # empty if the parser is to see it, and else the reason why not
    passage: int = 0  # which speaker's turn, paragraph or line it is in


def is_spoken(word: str) -> bool:
    return bool(_SPOKEN.search(word))


def read_words(
    doc: Doc,
    segmenter: Segmenter | None = None,
    marks: Collection[str] = (),
    breaks: Iterable[int] = (),
) -> list[Word]:
    """All but the white space. `marks` is the punctuation that the treebank counts as words.

    Tokens are joined and never split, and no word reaches across a space or into one of the
    tokens in `breaks`.
    """
    text = doc.text
    speech, passages, _ = scan(text)
    passage_ends = [end for _, end in passages]
    joins = set(_joins(text, speech, segmenter)) - {doc[i].idx for i in breaks}
    edges = [t.i for t in doc if t.idx not in joins or t.i == 0]
    words = []
    for start, end in pairwise([*edges, len(doc)]):
        span = doc[start:end]
        written = text[span.start_char : span.end_char]
        if not written.strip():
            continue
        if speech[span.start_char : span.end_char].isspace():
            tag = NOT_SPEECH
        elif not is_spoken(written) and written not in marks:
            tag = PUNCTUATION
        else:
            tag = FRAGMENT if is_fragment(written) else ""
        passage = bisect_right(passage_ends, span.start_char)
        words.append(Word(start, end, written, tag, passage))
    return words


def read_sentences(
    doc: Doc, segmenter: Segmenter | None, marks: Collection[str], ends: str = SENTENCE_ENDS
) -> list[list[Word]]:
    """`read_words` by sentence: the Doc's own if it has any, or else those closed by `ends`."""
    given = [sent.start for sent in doc.sents] if doc.has_annotation("SENT_START") else []
    words = read_words(doc, segmenter, marks, given)
    starts = given or list(_sentence_starts(doc, words, ends))
    return [list(run) for _, run in groupby(words, lambda word: bisect_right(starts, word.start))]


def stored_words(sentence: Span) -> list[Word]:
    """The words that `read_words` gave, from a parsed Doc."""
    unseen = (PUNCTUATION, FRAGMENT, NOT_SPEECH)
    return [
        Word(start, end, sentence.doc[start:end].text, tag if tag in unseen else "")
        for tag, start, end in inside(sentence, WORDS)
    ]


def seen(words: Iterable[Word]) -> list[str]:
    """What a parser is given."""
    return [word.text.lower().replace("’", "'") for word in words if not word.tag]


def place(words: list[Word], tree: Tree) -> tuple[list[Bracket], list[Bracket]]:
    """The tokens of every word, and of each phrase in the tree of those that were `seen`."""
    parsed, tags = [word for word in words if not word.tag], (leaf.label for leaf in tree.leaves())
    return (
        [(word.tag or next(tags), word.start, word.end) for word in words],
        [(label, parsed[start].start, parsed[end - 1].end) for label, start, end in phrases(tree)],
    )


def _joins(text: str, speech: str, segmenter: Segmenter | None) -> Iterator[int]:
    """The characters that carry on a word, even if a token begins there."""
    if speech != text:  # A speaker's label or a timestamp is one leaf.
        unspoken = [a != b for a, b in zip(text, speech, strict=True)]
        yield from (i for i, pair in enumerate(pairwise(unspoken), 1) if all(pair))
    yield from (clitic.end() for clitic in _LONE_CLITIC.finditer(speech))
    for start, end in find_words(speech):
        # spaCy splits `do n't` as the Penn Treebank does, but also `uh - huh`; and under
        # Chinese, every letter and digit.
        yield from (i for i in range(start + 1, end) if segmenter or "-" in speech[i - 1 : i + 1])
    if segmenter:
        for run in _UNSPACED_RUN.finditer(speech):
            if HAN.search(run[0]):
                starts = segmenter.starts(run[0])
                yield from (run.start() + i for i in range(len(run[0])) if i not in starts)


def _sentence_starts(doc: Doc, words: list[Word], ends: str) -> Iterator[int]:
    """The tokens that begin a passage or follow one of `ends`, but for the Doc's first."""
    has_ended = False
    for before, word in pairwise(words):
        if before.tag == PUNCTUATION and not before.text.startswith(".."):
            has_ended = has_ended or any(mark in ends for mark in before.text)
        touches = before.end == word.start and not doc[word.start - 1].whitespace_
        opens = word.text in _OPENING or (word.text in "\"'" and not touches)
        closes = word.tag == PUNCTUATION and not opens
        if word.passage != before.passage or (has_ended and not closes):
            has_ended = False
            yield word.start
