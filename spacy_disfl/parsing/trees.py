"""Phrase-structure trees."""

from collections.abc import Iterator
from typing import NamedTuple

ROOT = "TOP"


class Tree(NamedTuple):
    """A phrase has `children`. A leaf has a `word` instead, and its part of speech as `label`.

    A sentence's tree is labelled `ROOT`, and may have several children.
    """

    label: str
    children: tuple[Tree, ...] = ()
    word: str = ""

    def leaves(self) -> Iterator[Tree]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    @property
    def words(self) -> list[str]:
        return [leaf.word for leaf in self.leaves()]
