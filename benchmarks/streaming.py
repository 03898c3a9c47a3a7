"""What `Stream` costs against cleaning the whole text: in F1, in waiting, and in time.

python benchmarks/streaming.py --model fast --asr DATA/swda-asr  # after `spacy project run convert`
"""

import argparse
import lzma
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path
from statistics import mean, quantiles

import spacy
import torch
from spacy.language import Language
from spacy.scorer import PRFScore

from spacy_disfl import Stream
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.errors import exit_on_error
from spacy_disfl.pipeline.measures import gold_view
from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.text.words import find_words

# How many words to take back, and the words that follow.
Step = tuple[int, list[str]]
ASR_FILES = {"dev": "SWDisfHeldout_increco.text.xz", "test": "SWDisfTest_increco.text.xz"}


class Replay:
    """Plays one speaker at a time through a new stream, and keeps count."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self.waits: list[int] = []  # for each word, how many more came before it was stable
        self.counts: Counter[str] = Counter()

    def __call__(self, steps: Iterable[Step]) -> str:
        stream, stable, tail = Stream(self.nlp), "", ""
        said = settled = 0
        for n, words in steps:
            self.counts.update(updates=1, revisions=n > 0, late=n > stream.pending)
            update = stream.revise(n, words)
            self.counts["changes"] += not "".join(update).startswith(tail)
            stable, tail = stable + update.stable, update.tentative
            said += len(words) - n
            self.waits += [said - i - 1 for i in range(settled, said - stream.pending)]
            settled = said - stream.pending
        self.waits += range(stream.pending)
        return stable + stream.flush().stable

    def report(self) -> None:
        waits, counts = self.waits, self.counts
        longest = quantiles(waits, n=20)[-1]
        print(f"  Wait until stable: {mean(waits):.2f} words on average, 95% within {longest:.0f}")
        print(f"  Updates that change the tail: {counts['changes'] / counts['updates']:.1%}")


def words_of(text: str) -> list[str]:
    return [text[start:end].lower() for start, end in find_words(text)]


def missing(spoken: list[str], fluent: str) -> set[int]:
    """Which words a fluent text lacks. Of two copies, the first counts as the one removed."""
    kept, gone = words_of(fluent), set()
    for i in reversed(range(len(spoken))):
        if kept and kept[-1] == spoken[i]:
            kept.pop()
        else:
            gone.add(i)
    return gone


def first_words(texts: Iterable[str], limit: int | None) -> int:
    """How many of the texts it takes to reach `limit` words."""
    count = total = 0
    for text in texts:
        if limit is not None and total >= limit:
            break
        count, total = count + 1, total + len(text.split())
    return count


def word_by_word(nlp: Language, corpus: Path, limit: int | None) -> list[str]:
    """Score the final text against gold, and return the words that were played."""
    sides = read_docs(str(corpus))
    gold = gold_view(nlp, sides[: first_words((doc.text for doc in sides), limit)], "stream")
    replay = Replay(nlp)
    scores = {name: (PRFScore(), PRFScore()) for name in ("Whole text", "Stream")}
    for doc in gold:
        spoken = words_of(doc.text)
        fillers = {i for i, word in enumerate(spoken) if FILLED_PAUSE.fullmatch(word)}
        wanted = missing(spoken, doc._.fluent_text)
        texts = nlp(doc.text)._.fluent_text, replay((0, [word]) for word in doc.text.split())
        for (removed, repairs), text in zip(scores.values(), texts, strict=True):
            gone = missing(spoken, text)
            removed.score_set(gone, wanted)
            repairs.score_set(gone - fillers, wanted - fillers)
    print(f"{corpus.stem}, {len(replay.waits):,} words, one a push")
    for name, (removed, repairs) in scores.items():
        print(
            f"  {name}: removed words P {100 * removed.precision:.1f} R {100 * removed.recall:.1f} "
            f"F1 {100 * removed.fscore:.1f}; without fillers F1 {100 * repairs.fscore:.1f}"
        )
    replay.report()
    return [word for doc in gold for word in doc.text.split()]


def long_stream(nlp: Language, words: list[str], rounds: int) -> None:
    """Time the same words at the start and at the end of one stream, which is never flushed."""
    stream, times = Stream(nlp), []
    for is_timed in (True, *[False] * rounds, True):
        start = time.process_time()
        for pushed in words if is_timed else [words]:
            stream.push(pushed)
        times.append(1000 * (time.process_time() - start) / len(words))
    before = len(words) * (rounds + 1)
    print(f"A push: {times[0]:.2f} ms at first, {times[-1]:.2f} ms after {before:,} words")


def read_asr(path: Path) -> Iterator[tuple[list[Step], str]]:
    """Each caller's updates, and the recogniser's last word on what they said."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        sides = file.read().split("File: ")[1:]
    for side in sides:
        words: list[str] = []
        ends: list[float] = []
        steps = []
        for block in side.split("Time: ")[1:]:
            rows = [line.split("\t") for line in block.splitlines()[1:] if line]
            # A hypothesis replaces the words that it overlaps in time.
            kept = len(words)
            while kept and ends[kept - 1] > float(rows[0][1]):
                kept -= 1
            new = [word for word, _, _ in rows]
            same = sum(takewhile(bool, map(str.__eq__, words[kept:], new, strict=False)))
            if words[kept:] != new:
                steps.append((len(words) - kept - same, new[same:]))
            words[kept:], ends[kept:] = new, [float(end) for _, _, end in rows]
        yield steps, " ".join(words)


def recogniser(nlp: Language, path: Path, limit: int | None) -> None:
    sides = list(read_asr(path))
    replay, differ, total = Replay(nlp), 0, 0
    for steps, text in sides[: first_words((text for _, text in sides), limit)]:
        whole, streamed = words_of(nlp(text)._.fluent_text), words_of(replay(steps))
        changes = SequenceMatcher(None, whole, streamed, autojunk=False).get_opcodes()
        differ += sum(max(b - a, d - c) for kind, a, b, c, d in changes if kind != "equal")
        total += len(whole)
    counts = replay.counts
    print(f"{path.name}, {len(replay.waits):,} words in {counts['updates']:,} updates")
    print(f"  Revisions: {counts['revisions']:,}, of which {counts['late']:,} reach stable words")
    print(f"  Words that differ from the cleaned final transcript: {differ / total:.2%}")
    replay.report()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="accurate", help="accurate, fast or a saved pipeline")
    parser.add_argument("--split", default="test", choices=ASR_FILES)
    parser.add_argument("--words", type=int, help="stop at the first speaker past this many words")
    parser.add_argument("--long", type=int, default=100_000, help="words in the long stream")
    parser.add_argument("--asr", type=Path, help="the folder with the *_increco.text.xz files")
    options = parser.parse_args()
    if options.words is not None and options.words < 1:
        parser.error("--words must be at least 1")
    asr = options.asr and options.asr / ASR_FILES[options.split]
    if asr and not asr.is_file():
        parser.error(f"there is no {asr}")

    torch.set_num_threads(1)
    if Path(options.model).is_dir():
        nlp = spacy.load(options.model)
    else:
        nlp = spacy.blank("en")
        nlp.add_pipe("disfluency", config={"model": {"name": options.model}})
    words = word_by_word(nlp, Path(f"corpus/swda-{options.split}.spacy"), options.words)[:500]
    long_stream(nlp, words, options.long // len(words))
    if asr:
        recogniser(nlp, asr, options.words)


if __name__ == "__main__":
    with exit_on_error():
        main()
