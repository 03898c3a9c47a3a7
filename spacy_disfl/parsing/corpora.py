"""The two experiments' data: trees to train, tune and test on, and sentences without labels."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from spacy_disfl.corpora.build import Builder
from spacy_disfl.corpora.convert import blank
from spacy_disfl.corpora.docs import join
from spacy_disfl.corpora.registry import CORPORA, stable_hash
from spacy_disfl.corpora.sources import Files, Skipped, lines
from spacy_disfl.corpora.sources.switchboard import read_swda
from spacy_disfl.files import atomic_path, make_room
from spacy_disfl.parsing.docs import write_trees
from spacy_disfl.parsing.model import learn_words
from spacy_disfl.parsing.notation import to_brackets
from spacy_disfl.parsing.treebanks import read_sinica, read_switchboard
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.parsing.words import HAN, SENTENCE_ENDS, Word, read_sentences, read_words, seen

SEED_WORDS = 100_000
# Neighbouring Sinica trees share a text, and its texts get harder as the file goes on.
_BLOCK = 100
_UNIT_END = re.compile(f"[{SENTENCE_ENDS.replace('.', '')}]")


def sinica(builder: Builder, limit: int) -> Iterator[object]:
    """As in Wang (2009), the first of every ten blocks is for dev and the second for test."""

    def split(name: str, trees: Iterable[Tree]) -> list[Tree]:
        held_out = {0: "dev", 1: "test"}
        return [t for i, t in enumerate(trees) if held_out.get(i // _BLOCK % 10, "train") == name]

    files = builder.files("zh-sinica", r"/parsed$")
    talk = builder.files("zh-taiwan-transcripts", r"/201[6-9]-[^/]*\.md$")
    trees = list(read_sinica(files, Counter()))
    for name in ("train", "dev", "test"):
        yield write_trees(split(name, trees), builder.output / f"sinica-{name}.spacy", Counter())
    marked = split("train", read_sinica(files, Counter(), heads=True))
    yield _write_lines(builder.output / "sinica-heads.txt", map(to_brackets, marked))

    segmenter, marks = learn_words(split("train", trees))
    if segmenter:
        score = segmenter.score(tree.words for tree in split("dev", trees))
        yield f"Word segmentation F1 on dev: {100 * score.f1:.1f}"
    docs = map(blank("zh").make_doc, _shuffled(_mandarin_units(talk)))
    words = (read_words(doc, segmenter, marks) for doc in docs)
    yield _write_sentences(builder.output / "sinica-unlabelled.txt", words, limit)


def _mandarin_units(files: Files) -> Iterator[str]:
    """Talk between punctuation marks. Titles, speakers' names and notes begin with # or >."""
    for text in files.values():
        for line in lines(text):
            if not line.startswith(("#", ">")):
                units = (unit.strip() for unit in _UNIT_END.split(line))
                yield from (unit for unit in units if 2 * len(HAN.findall(unit)) > len(unit))


def swda(builder: Builder, limit: int) -> Iterator[object]:
    """The seed is whole conversations. The other training conversations lose their labels."""
    train, dev, test = (builder.files(part.folder, part.pattern) for part in CORPORA["swda"])
    skipped: Skipped = Counter()
    seed: list[Tree] = []
    rest, size = {}, 0
    for name in sorted(train, key=lambda name: stable_hash(name.removesuffix(".utt.csv")[-4:])):
        trees = list(read_switchboard({name: train[name]}, skipped)) if size < SEED_WORDS else []
        seed += trees
        size += sum(len(tree.words) for tree in trees)
        if not trees:
            rest[name] = train[name]
    yield write_trees(seed, builder.output / "swda-train.spacy", skipped)
    for name, files in ("dev", dev), ("test", test):
        skipped = Counter()
        path = builder.output / f"swda-{name}.spacy"
        yield write_trees(read_switchboard(files, skipped), path, skipped)

    units = (join(unit) for side in read_swda(rest, Counter()) for unit in side)
    docs = map(blank("en").make_doc, _shuffled(units))
    yield _write_sentences(builder.output / "swda-unlabelled.txt", map(read_words, docs), limit)


def sentences_of(text: str, lang: str, treebank: Sequence[Tree]) -> Iterator[list[str]]:
    """The sentences of raw text, in the treebank's words. None runs on past the end of a line."""
    tokenise, (segmenter, marks) = blank(lang).tokenizer, learn_words(treebank)
    for line in lines(text):
        yield from filter(None, map(seen, read_sentences(tokenise(line), segmenter, marks)))


def _shuffled(texts: Iterable[str]) -> list[str]:
    distinct = sorted(set(texts))
    random.Random(0).shuffle(distinct)
    return distinct


def _write_sentences(path: Path, sentences: Iterable[list[Word]], limit: int) -> str:
    """The first `limit` that differ, as a parser reads them."""

    def distinct() -> Iterator[str]:
        done = {""}
        for words in sentences:
            if (line := " ".join(seen(words))) not in done:
                done.add(line)
                yield line

    return _write_lines(path, islice(distinct(), limit))


def _write_lines(path: Path, written: Iterable[str]) -> str:
    text = "".join(f"{line}\n" for line in written)
    with atomic_path(make_room(path)) as temporary:
        temporary.write_text(text, "utf-8")
    return f"{path}: {len(text.splitlines()):,} lines"
