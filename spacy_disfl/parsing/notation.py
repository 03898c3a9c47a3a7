"""Trees as Penn brackets: `(TOP (NP (DT the) (NN cat)))`."""

import re
from collections.abc import Iterator

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.trees import Tree

# Far beyond any treebank's, and well within Python's limit on recursion.
MAX_DEPTH = 250
_TOKEN = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|\S+")
# The Chinese Treebank's SGML, the Penn Treebank's copyright notice, and comments.
_NOT_A_TREE = re.compile(r"^[ \t\ufeff]*(?:<|\*x\*|#).*|\ufeff", re.MULTILINE)


def _escape(text: str) -> str:
    return "_".join(text.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"


def _unescape(word: str) -> str:
    return word.replace("-LRB-", "(").replace("-RRB-", ")")


def to_brackets(tree: Tree) -> str:
    """On one line. A word's own brackets become -LRB- and -RRB-, and its spaces `_`."""
    inside = " ".join(map(to_brackets, tree.children)) or _escape(tree.word)
    return f"({_escape(tree.label)} {inside})"


def read_brackets(text: str, name: str = "The text") -> Iterator[Tree]:
    """Each tree just as it is written, however it is spread over lines."""
    text = _NOT_A_TREE.sub("", text)

    def error(position: int, cause: str) -> DisflError:
        line = text.count("\n", 0, position) + 1
        return DisflError(f"{name}, line {line}: {cause}. Trees look like (NP (DT a) (NN cat)).")

    open_phrases: list[tuple[str, list[Tree], int]] = []
    for token in _TOKEN.finditer(text):
        tag, word, label, closing = token.groups()
        if label is not None:
            open_phrases.append((label, [], token.start()))
            if len(open_phrases) > MAX_DEPTH:
                raise error(token.start(), f"brackets nest over {MAX_DEPTH} deep")
            continue
        if word:
            tree = Tree(tag, (), _unescape(word))
        elif closing and open_phrases:
            label, children, _ = open_phrases.pop()
            if not children:
                raise error(token.start(), "a bracket holds no word")
            tree = Tree(label, tuple(children))
        else:
            raise error(token.start(), f"{token[0][:20]!r} is out of place")
        if open_phrases:
            open_phrases[-1][1].append(tree)
        else:
            yield tree
    if open_phrases:
        raise error(open_phrases[0][2], "a bracket never closes")


def from_brackets(text: str) -> Tree:
    trees = list(read_brackets(text))
    if len(trees) != 1:
        raise DisflError(f"Expected one tree, not {len(trees)}. Use read_brackets for several.")
    return trees[0]
