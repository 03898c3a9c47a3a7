"""Head percolation: which child of a phrase holds its head word.

A table gives each parent label a rule such as "R NN|NNS L NP". Each label in turn is looked for
among the children, from the side last named; labels joined by | are looked for together.
Failing all, the head is the first child from that side that is no disfluency.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.treebanks import HEAD_MARK
from spacy_disfl.parsing.trees import Tree

HeadTable = Mapping[str, str]

_VERBS = "TO VBD|VBN|MD|VBZ|VB|VBG|VBP|BES|HVS"  # BES and HVS are Switchboard's 's
_NOUNS = "R NN|NNS|NNP|NNPS|NX|PRP|POS L NP R CD JJ|JJR|JJS|RB|QP"
ENGLISH: HeadTable = {
    "S": "L TO IN VP S SBAR ADJP UCP NP",
    "SINV": f"L {_VERBS} VP S",
    "SQ": f"L {_VERBS} VP SQ",
    "SBAR": "L WHNP WHPP WHADVP WHADJP IN S SQ SBAR",
    "SBARQ": "L SQ S SBARQ",
    "VP": f"L {_VERBS} VP",
    "NP": _NOUNS,
    "NX": _NOUNS,
    "WHNP": "L WDT WP WP$ WHADJP WHNP R",
    "PP": "R IN TO VBG VBN RP L PP",
    "WHPP": "R IN TO",
    "ADVP": "R RB RBR RBS ADVP",
    "ADJP": "L NNS QP NN ADVP JJ VBN VBG ADJP JJR JJS",
    "QP": "R CD",
    "FRAG": "R",
}
CHINESE: HeadTable = {
    "IP": "L VP IP",
    "VP": "L VP VCD VPT VV VCP VA VC VE",
    "NP": "R NN NR NT NP PN",
    "PP": "L P PP",
    "CP": "R DEC",
    "DNP": "R DEG DEC",
    "LCP": "R LC",
    "QP": "R QP CLP CD",
    "CLP": "R M",
    "DP": "L DT",
    "ADJP": "L JJ",
    "ADVP": "L AD CS",
}
_DISFLUENT = frozenset({"EDITED", "INTJ", "PRN", "FLR", "DFL"})


def head_of(rule: str, children: Sequence[str]) -> int:
    """The place of the head among the labels of the `children`."""
    places = forwards = range(len(children))
    for step in rule.split():
        if step in ("L", "R"):
            places = forwards if step == "L" else forwards[::-1]
            continue
        wanted = step.split("|")
        for place in places:
            if children[place] in wanted:
                return place
    return next((place for place in places if children[place] not in _DISFLUENT), places[0])


def table_for(trees: Iterable[Tree]) -> HeadTable:
    """The Chinese Treebank's table if the trees have its label for clauses, else the English."""
    labels = {phrase.label for tree in trees for phrase in _phrases(tree)}
    return CHINESE if "IP" in labels else ENGLISH


def learn(marked: Iterable[Tree]) -> HeadTable:
    """A table from trees in which the label of a head child ends in `HEAD_MARK`."""
    examples: defaultdict[str, Counter[tuple[tuple[str, ...], int]]] = defaultdict(Counter)
    for tree in marked:
        for phrase in _phrases(tree):
            labels = [child.label for child in phrase.children]
            plain = tuple(label.removesuffix(HEAD_MARK) for label in labels)
            for place, label in enumerate(labels):
                if label != plain[place]:
                    examples[phrase.label.removesuffix(HEAD_MARK)][plain, place] += 1
    if not examples:
        raise DisflError(f"No tree marks a head. End each head child's label in {HEAD_MARK}.")
    return {parent: _rule(seen) for parent, seen in examples.items()}


def _rule(examples: Counter[tuple[tuple[str, ...], int]]) -> str:
    """Labels by how often they are the head when present, from the side that errs less."""
    present: Counter[str] = Counter()
    head: Counter[str] = Counter()
    for (children, place), count in examples.items():
        present.update(dict.fromkeys(children, count))
        head[children[place]] += count
    order = " ".join(sorted(head, key=lambda label: -head[label] / (present[label] + 1)))

    def right(rule: str) -> int:
        return sum(n for (labels, place), n in examples.items() if head_of(rule, labels) == place)

    return max(f"L {order}", f"R {order}", key=right)


def _phrases(tree: Tree) -> Iterator[Tree]:
    if tree.children:
        yield tree
    for child in tree.children:
        yield from _phrases(child)
