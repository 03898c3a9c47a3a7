"""Trees in Docs.

`doc.spans[PHRASES]` has a span a phrase, each after those that it holds, which keeps the order
of a unary chain. `doc.spans[WORDS]` has a span a word, labelled with its part of speech. Each
sentence is one tree.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

import numpy as np
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_disfl.corpora.convert import Written, save
from spacy_disfl.corpora.sources import Skipped
from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.parsing.brackets import Bracket, phrases
from spacy_disfl.parsing.trees import ROOT, Tree

PHRASES, WORDS = "brackets", "brackets_words"


def annotate(doc: Doc, words: Iterable[Bracket], found: Iterable[Bracket]) -> None:
    """Replace both span groups. The brackets count tokens."""
    for key, brackets in (WORDS, words), (PHRASES, found):
        doc.spans[key] = [Span(doc, start, end, label) for label, start, end in brackets]


def assemble(doc: Doc, words: Iterable[Bracket], found: Iterable[Bracket]) -> Tree:
    """The tree that `annotate` would store. A word joins the smallest phrase around it."""
    waiting = deque((a, Tree(tag, (), doc[a:b].text)) for tag, a, b in words)
    built: list[tuple[int, Tree]] = []
    for label, start, end in found:
        while waiting and waiting[0][0] < end:
            built.append(waiting.popleft())
        children: deque[Tree] = deque()
        while built and built[-1][0] >= start:
            children.appendleft(built.pop()[1])
        if children:
            built.append((start, Tree(label, tuple(children))))
    return Tree(ROOT, tuple(tree for _, tree in [*built, *waiting]))


def inside(span: Span, key: str) -> list[Bracket]:
    """The words or the phrases that lie inside a span."""
    if key not in span.doc.spans:
        raise DisflError("This Doc has no trees. Run a pipeline that has a speech_parser on it.")
    group, end = span.doc.spans[key], attrgetter("end")
    first, last = (bisect_right(group, edge, key=end) for edge in (span.start, span.end))
    ending_here = (group[i] for i in range(first, last))
    return [(s.label_, s.start, s.end) for s in ending_here if s.start >= span.start]


def tree_of(span: Span) -> Tree:
    return assemble(span.doc, inside(span, WORDS), inside(span, PHRASES))


def mark_sentences(doc: Doc, starts: list[int]) -> Doc:
    """Sentences begin at the first token and at `starts`, and nowhere else."""
    if not len(doc):
        return doc
    # Setting `token.is_sent_start` searches the whole Doc each time.
    flags = np.full(len(doc), -1, dtype=np.int64)
    flags[[0, *starts]] = 1
    return doc.from_array("SENT_START", cast(Any, flags.view(np.uint64)))


def to_doc(vocab: Vocab, tree: Tree) -> Doc:
    # Given no spaces, spaCy's corpus reader keeps these words and does not tokenise them again.
    doc = Doc(vocab, words=tree.words)
    annotate(doc, [(leaf.label, i, i + 1) for i, leaf in enumerate(tree.leaves())], phrases(tree))
    return doc


def write_trees(trees: Iterable[Tree], path: Path, skipped: Skipped) -> Written:
    """Write a Doc for each tree. `skipped` is the counter that their reader fills."""
    docs, vocab, words = DocBin(attrs=["ORTH"]), Vocab(), 0
    for tree in trees:
        docs.add(doc := to_doc(vocab, tree))
        words += len(doc)
    return save(docs, Written(path, len(docs), len(docs), words, skipped))


def read_trees(path: Path) -> list[Tree]:
    """The trees of a DocBin that `write_trees` made."""
    try:
        return [tree_of(doc[:]) for doc in DocBin().from_disk(path).get_docs(Vocab())]
    except DisflError:
        cause = "it holds no trees"
    except OSError as error:
        cause = error.strerror or one_line(error)
    except Exception:  # zlib, msgpack and spaCy each have their own.
        cause = "it is not a DocBin"
    raise DisflError(f"Cannot read {path}: {cause}. Make one with `spacy-disfl convert penn`.")
