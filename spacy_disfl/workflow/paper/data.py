"""The corpora as the paper has them: a sentence at a time, in lower case, without punctuation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from spacy_disfl.corpora.convert import blank, pack, write
from spacy_disfl.corpora.docs import Unit, from_doc
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.corpora.noise.paper import RepeatOrInsert
from spacy_disfl.corpora.views import plain
from spacy_disfl.scheme import IN_REPAIR

# Tables 3 and 4: a test set's sentences, and how many of them are disfluent.
TEST_SIZE, DISFLUENT_SPEECH, DISFLUENT_NEWS = 2000, 1425, 1500
FEW_LABELS = 0.05
_SENTENCES_A_DOC = 100


def _sides(path: Path) -> list[list[Unit]]:
    return [[p for unit in from_doc(doc) if (p := plain(unit))] for doc in read_docs(str(path))]


def _units(sides: Sequence[list[Unit]]) -> list[Unit]:
    return [unit for side in sides for unit in side]


def like_the_papers(units: Sequence[Unit], rng: Random) -> list[Unit]:
    """A sample with the paper's share of disfluent sentences, and its size if there are enough."""
    disfluent = [unit for unit in units if any(word.tag in IN_REPAIR for word in unit)]
    fluent = [unit for unit in units if not any(word.tag in IN_REPAIR for word in unit)]
    groups = (disfluent, DISFLUENT_SPEECH), (fluent, TEST_SIZE - DISFLUENT_SPEECH)
    scale = min(1.0, *(len(group) / wanted for group, wanted in groups))
    return [unit for group, wanted in groups for unit in rng.sample(group, int(scale * wanted))]


def corpora(source: Path) -> Iterator[tuple[str, list[Unit]]]:
    rng = Random(0)
    sides = _sides(source / "swda-train.spacy")
    yield "swda-train", _units(sides)
    yield "swda-few-train", _units(rng.sample(sides, max(round(FEW_LABELS * len(sides)), 1)))
    # Shuffled, because training scores only its first sentences.
    dev = _units(_sides(source / "swda-dev.spacy"))
    yield "swda-dev", rng.sample(dev, len(dev))
    test = _units(_sides(source / "swda-test.spacy"))
    yield "swda-test", test
    yield "swda-sample", like_the_papers(test, rng)

    news = _units(_sides(source / "news-train.spacy"))
    rng.shuffle(news)
    size = min(TEST_SIZE, len(news) // 4)
    train, held_out = news[size:], news[:size]
    yield "news-train", train
    noise, corrupted = RepeatOrInsert(train), size * DISFLUENT_NEWS // TEST_SIZE
    yield "news-test", [noise(u, rng) if i < corrupted else u for i, u in enumerate(held_out)]


def convert(source: Path, output: Path) -> None:
    nlp = blank("en")
    for name, units in corpora(source):
        sides = pack([units], _SENTENCES_A_DOC if name.endswith("-train") else 1)
        print(write(nlp, sides, output / f"{name}.spacy", Counter()))
