"""An n-best list's trees as the few different pieces that they are made of."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from spacy_disfl.parsing.heads import HeadTable, head_of
from spacy_disfl.parsing.trees import Tree

_head_of = lru_cache(maxsize=2**16)(head_of)


class Node(NamedTuple):
    """A phrase or a word, as its parent sees it. Places count words."""

    label: str
    start: int
    end: int
    head: int  # the place of the head word
    tag: str  # its part of speech
    is_word: bool


class Production(NamedTuple):
    parent: Node
    children: tuple[Node, ...]
    head: int  # which child
    rule: str


class Link(NamedTuple):
    """A production, and the one that rewrites one of its children."""

    above: Production
    below: Production


Piece = Node | Production | Link
_Subtree = tuple[int, int, list[int]]  # the numbers of its node, its production, and all its pieces


class Packed:
    """Tree `n` consists of the `pieces` that `members[n]` numbers."""

    def __init__(self, trees: Sequence[Tree], heads: HeadTable) -> None:
        self.pieces: list[Piece] = []
        self._heads = heads
        self._nodes: dict[int, Node] = {}
        self._productions: dict[int, Production] = {}
        self._numbers: dict[tuple[object, ...], int] = {}
        self._seen: dict[tuple[int, int], _Subtree] = {}
        self.members = [self._visit(tree, 0)[2] if tree.children else [] for tree in trees]

    def _visit(self, tree: Tree, start: int) -> _Subtree:
        if not tree.children:
            node = self._node(Node(tree.label, start, start + 1, start, tree.label, True))
            return node, -1, [node]
        nodes, below, members = [], [], []
        end = start
        for child in tree.children:
            # The k-best search gives candidates the same object for a subtree that they share.
            key = (id(child), end)
            subtree = self._seen.get(key)
            if subtree is None:
                subtree = self._seen[key] = self._visit(child, end)
            nodes.append(subtree[0])
            members += subtree[2]
            if subtree[1] >= 0:
                below.append(subtree[1])
            end = self._nodes[subtree[0]].end
        number = self._production(tree.label, nodes)
        node = self._numbers[self._productions[number].parent]
        members += [node, number, *[self._link(number, other) for other in below]]
        return node, number, members

    def _node(self, node: Node) -> int:
        number = self._numbers.get(node)
        if number is None:
            number = self._add(node, node)
            self._nodes[number] = node
        return number

    def _production(self, label: str, nodes: list[int]) -> int:
        key = (label, *nodes)
        number = self._numbers.get(key)
        if number is None:
            children = tuple([self._nodes[node] for node in nodes])
            labels = tuple([child.label for child in children])
            place = _head_of(self._heads.get(label, "L"), labels)
            head = children[place]
            parent = Node(label, children[0].start, children[-1].end, head.head, head.tag, False)
            self._node(parent)
            production = Production(parent, children, place, f"{label}>{','.join(labels)}")
            number = self._add(key, production)
            self._productions[number] = production
        return number

    def _link(self, above: int, below: int) -> int:
        number = self._numbers.get((above, below))
        if number is None:
            link = Link(self._productions[above], self._productions[below])
            number = self._add((above, below), link)
        return number

    def _add(self, key: tuple[object, ...], piece: Piece) -> int:
        number = self._numbers[key] = len(self.pieces)
        self.pieces.append(piece)
        return number
