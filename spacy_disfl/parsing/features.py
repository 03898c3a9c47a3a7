"""The two rerankers' views of a tree. They differ so that each has something to teach."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy_disfl.parsing.brackets import EDITED
from spacy_disfl.parsing.heads import HeadTable
from spacy_disfl.parsing.packing import Link, Node, Packed, Production
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.reranking.lists import Candidate
from spacy_disfl.reranking.sparse import Features, Parts

STOP = "$"
_BINS = (0, 1, 2, 3, 4, 5, 5, 7, 7, 7, 10, 10, 10, 10, 10, 15)


def binned(length: int) -> int:
    return _BINS[min(length, len(_BINS) - 1)]


class Templates:
    """Names the features of the pieces of one sentence's trees."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = [*words, STOP]  # which also stands before the first, at -1

    @classmethod
    def describe(cls, candidates: Sequence[Candidate[Tree]], heads: HeadTable) -> Parts:
        if len(candidates) == 1:
            return Parts([], [[]])
        packed = Packed([candidate.analysis for candidate in candidates], heads)
        self = cls(candidates[0].analysis.words)
        features: list[Features] = []
        for piece in packed.pieces:
            if isinstance(piece, Link):
                features.append(self.link(*piece))
            elif isinstance(piece, Production):
                features.append(self.production(piece))
            else:
                features.append(self.word(piece) if piece.is_word else self.phrase(piece))
        return Parts(features, packed.members)

    def word(self, node: Node) -> list[str]:
        raise NotImplementedError

    def phrase(self, node: Node) -> list[str]:
        raise NotImplementedError

    def production(self, production: Production) -> list[str]:
        raise NotImplementedError

    def link(self, above: Production, below: Production) -> list[str]:
        raise NotImplementedError

    def copies(self, node: Node) -> list[str]:
        """How far what follows an EDITED phrase is a rough copy of it."""
        if node.label != EDITED:
            return []
        dropped = self.words[node.start : node.end]
        after = self.words[node.end : node.end + len(dropped) + 3]
        gap = after.index(dropped[0]) if dropped[0] in after else -1
        copied = sum(word in after for word in dropped)
        return [
            f"copy gap {binned(len(dropped))} {min(gap, 4)}",
            f"copy words {binned(copied)} {binned(len(dropped) - copied)}",
            f"copy exact {dropped == after[: len(dropped)]}",
        ]


def modifiers(production: Production) -> Iterator[tuple[str, Sequence[Node]]]:
    """The children on each side, from the head outwards."""
    yield "<", production.children[: production.head][::-1]
    yield ">", production.children[production.head + 1 :]


class CollinsKoo(Templates):
    """Rules and head-modifier pairs: the templates of Wang (2009) and Collins and Koo (2005)."""

    def word(self, node: Node) -> list[str]:
        word, tag = self.words[node.start], node.tag
        return [f"tag {tag}", f"word {tag} {word}", f"suffix {tag} {word[-1:]}"]

    def phrase(self, node: Node) -> list[str]:
        return [f"head {node.label} {self.words[node.head]}", *self.copies(node)]

    def production(self, production: Production) -> list[str]:
        parent, children, place, rule = production
        words, label, word = self.words, parent.label, self.words[parent.head]
        found = [f"rule {rule}", f"lexical-rule {rule} {word}"]
        for side, nodes in modifiers(production):
            where = f"{label} {side}"
            inner, previous = "", "^" + children[place].label
            for node in nodes:
                other = words[node.head]
                pair = f"{where} {children[place].label} {node.label}"
                found += [
                    f"bigram {where} {previous} {node.label}",
                    f"trigram {where} {inner} {previous} {node.label}",
                    f"lexical-bigram {where} {previous} {node.label} {other}",
                    f"distance {pair} {binned(abs(node.head - parent.head))}",
                    f"tag-tag {pair} {parent.tag} {node.tag}",
                    f"word-label {pair} {word}",
                    f"word-word {side} {word} {other}",
                ]
                inner, previous = previous, node.label
            found += [
                f"bigram {where} {previous} {STOP}",
                f"trigram {where} {inner} {previous} {STOP}",
                f"lexical-stop {where} {previous} {word}",
            ]
        return found

    def link(self, above: Production, below: Production) -> list[str]:
        words, parent, grand = self.words, below.parent, above.parent.label
        found = [f"grandparent-rule {grand} {below.rule}", f"two-level {above.rule} {below.rule}"]
        for side, nodes in modifiers(below):
            where = f"{grand} {parent.label} {side}"
            head = below.children[below.head].label
            labels = [node.label for node in nodes]
            found += [f"modifier {where} {head} {x} {n == 0}" for n, x in enumerate(labels)]
            found += [f"grandparent-bigram {where} {a} {b}" for a, b in pairwise([*labels, STOP])]
        if parent.label == "PP":
            site, preposition = words[above.parent.head], words[parent.head]
            target = words[below.children[-1].head]
            found += [
                f"pp {grand} {site} {preposition} {target}",
                f"pp-object {grand} {preposition} {target}",
            ]
        return found


class CharniakJohnson(Templates):
    """The shapes and edges of phrases, after Charniak and Johnson (2005)."""

    def word(self, node: Node) -> list[str]:
        words, place, tag = self.words, node.start, node.tag
        return [
            f"word {tag} {words[place]}",
            f"word-before {tag} {words[place - 1]}",
            f"word-after {tag} {words[place + 1]}",
        ]

    def phrase(self, node: Node) -> list[str]:
        words, (label, start, end, *_) = self.words, node
        return [
            f"phrase {label}",
            f"heavy {label} {binned(end - start)} {binned(len(words) - 1 - end)}",
            f"right-branch {end == len(words) - 1}",
            f"first {label} {words[start]}",
            f"last {label} {words[end - 1]}",
            f"before {label} {words[start - 1]}",
            f"after {label} {words[end]}",
            f"left-edge {label} {words[start - 1]} {words[start]}",
            f"right-edge {label} {words[end - 1]} {words[end]}",
            *self.copies(node),
        ]

    def production(self, production: Production) -> list[str]:
        parent, children, _, rule = production
        words, label = self.words, parent.label
        found = [f"rule {rule}", f"projection {label} {parent.tag}"]
        for left, right in pairwise(children):
            pair = f"{label} {left.label} {right.label}"
            found += [
                f"siblings {pair}",
                f"split-left {pair} {words[left.end - 1]}",
                f"split-right {pair} {words[right.start]}",
            ]
        found += [f"child {label} {child.label} {words[child.head]}" for child in children]
        for left, joint, right in zip(children, children[1:], children[2:], strict=False):
            if joint.label in ("CC", "Caa"):
                lengths = abs((left.end - left.start) - (right.end - right.start))
                found += [
                    f"conjuncts {left.label == right.label} {left.tag == right.tag}",
                    f"conjunct-lengths {binned(lengths)}",
                ]
        return found

    def link(self, above: Production, below: Production) -> list[str]:
        return [f"tree {above.parent.label} {below.parent.label} {below.children[0].label}"]
