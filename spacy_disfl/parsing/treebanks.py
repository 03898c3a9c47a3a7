"""Treebank readers. They give the trees that parsers learn from: spoken words under a root.

Like the corpus readers, each takes files (a mapping from name to text) and a counter of what
it skips.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from spacy_disfl.corpora.formats import Format
from spacy_disfl.corpora.sources import Files, Skipped, numbered
from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.notation import from_brackets, read_brackets
from spacy_disfl.parsing.trees import ROOT, Tree

HEAD_MARK = "*"
PUNCTUATION, FRAGMENT, NOT_SPEECH = "PU", "XX", "CODE"
_PUNCTUATION = {",", ".", ":", "``", "''", '"', "-LRB-", "-RRB-", "HYPH", "NFP", PUNCTUATION}
# Empty elements, disfluency marks, unintelligible words and Switchboard's speaker codes.
_UNSPOKEN = {"-NONE-", "-DFL-", FRAGMENT, NOT_SPEECH}
# Function tags and indices (NP-SBJ-1), second choices (ADVP|PRT) and marks of typos (^NN).
_CATEGORY = re.compile(r"\^?(-[A-Z]+-|.[^-=|^]*)")
# CKIP's simplified tags: Nab is Na, VH11 is VH and P21 is P, but Neu, Ncd and Caa keep three.
_SINICA_CLASS = re.compile(r"Ne[a-z]|Ncd|C[a-z]{2}|[ND][a-z]|V_\d|V[A-L]|P(?=\d)|T(?=[a-z])")
_SINICA_LINE = re.compile(r"#\S+\s+([^#]+\))\s*#.*")
_SINICA_NODE = re.compile(r"([^()|]+)(\(?)\|?|\|")


def is_fragment(word: str) -> bool:
    return word.endswith("-")


def _prune(tree: Tree) -> Tree | None:
    category = _CATEGORY.match(tree.label)
    label = category[1] if category else ROOT
    if label in _UNSPOKEN or label in _PUNCTUATION:
        return None
    if not tree.children:
        return None if is_fragment(tree.word) else Tree(label, (), tree.word.lower())
    children = tuple(filter(None, map(_prune, tree.children)))
    return Tree(label, children) if children else None


def spoken(tree: Tree) -> Tree | None:
    """In lower case, without punctuation, fragments, empty elements or function tags.

    It is None if no word is left.
    """
    while len(tree.children) == 1 and tree.children[0].label in ("", ROOT, "ROOT"):
        tree = tree.children[0]
    is_root = tree.children and tree.label in ("", ROOT, "ROOT")
    return _prune(Tree(ROOT, tree.children if is_root else (tree,)))


def _with_words(trees: Iterable[Tree], skipped: Skipped) -> Iterator[Tree]:
    for tree in map(spoken, trees):
        if tree:
            yield tree
        else:
            skipped["trees without a word"] += 1


def read_penn(files: Files, skipped: Skipped) -> Iterator[Tree]:
    for name, text in files.items():
        yield from _with_words(read_brackets(text, name), skipped)


def read_switchboard(files: Files, skipped: Skipped) -> Iterator[Tree]:
    """SwDA's `trees` column, where each row repeats every tree that it has a part of."""
    for name, text in files.items():
        trees: dict[str, str] = {}
        try:
            for row in csv.DictReader(io.StringIO(text, newline=None), strict=True):
                if row["trees"]:
                    numbers = row["ptb_treenumbers"].split("|||")
                    trees.update(zip(numbers, row["trees"].split("|||"), strict=True))
        except csv.Error, KeyError, ValueError, AttributeError:
            raise DisflError(
                f"{name} is not SwDA's csv: each row needs its trees and ptb_treenumbers."
            ) from None
        skipped["conversations without trees"] += not trees
        yield from read_penn({f"{name}, tree {n}": tree for n, tree in trees.items()}, skipped)


def _sinica_label(category: str) -> str:
    simple = _SINICA_CLASS.match(category)
    return simple[0] if simple else category.partition("[")[0]


def read_sinica(files: Files, skipped: Skipped, *, heads: bool = False) -> Iterator[Tree]:
    """Without semantic roles. With `heads`, the label of a head child ends in `HEAD_MARK`."""

    def as_penn(node: re.Match[str]) -> str:
        if not node[1]:
            return ""
        fields = node[1].split(":")
        word = "" if node[2] else f"{fields.pop().lower()})"
        mark = HEAD_MARK if heads and fields[:1] == ["Head"] else ""
        return f"({_sinica_label(fields[-1])}{mark} {word}" if fields else word

    for place, line in numbered(files):
        written = _SINICA_LINE.fullmatch(line.strip())
        try:
            tree = from_brackets(_SINICA_NODE.sub(as_penn, written[1]) if written else "")
        except DisflError:
            raise DisflError(
                f"{place} is not a Sinica tree like #1:1.[0] NP(Head:Nab:書)#. Check the format."
            ) from None
        yield Tree(ROOT, (tree,))


# For `spacy-disfl convert`. The Chinese Treebank's files are named by genre.
_PENN_ENDINGS = ".mrg .ptb .parse .tree .trees .txt .fid .nw .mz .bn .bc .wb .df .sc .cs"
TREEBANKS = {
    "penn": Format(read_penn, tuple(_PENN_ENDINGS.split())),
    "sinica": Format(read_sinica, ("parsed",)),
    "swda-trees": Format(read_switchboard, (".utt.csv",)),
}
