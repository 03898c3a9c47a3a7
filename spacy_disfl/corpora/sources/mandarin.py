"""Mandarin corpora, in which each character is a word."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from spacy_disfl.corpora.sources import (
    Files,
    Reader,
    Side,
    Skipped,
    by_speaker,
    load_json,
    numbered,
    plain,
)
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import (
    DISCOURSE,
    EDIT,
    FILLER,
    FLUENT,
    REPARANDUM,
    UNSPACED,
    WRITTEN_WORD,
    Word,
    bare,
    core,
    is_unspaced,
)

_HESITATIONS = frozenset("嗯呃")
# These are also sentence particles or parts of words, so are fillers only among their own kind.
_INTERJECTIONS = _HESITATIONS | frozenset("啊额唔诶哎唉哦噢昂")
_CS2W_TAGS = {"0": FLUENT, "1": DISCOURSE, "2": REPARANDUM}
_SENTENCE = re.compile(r"[^。？！]+[。？！]*[」』）]*")
# A sentence, or as many of its clauses as make twenty characters.
_CLAUSES = re.compile(r"(?:[^。？！]{20}[^。？！，]*，|[^。？！]+[。？！]*[」』）]*)")
_REPEAT = re.compile(rf"([{UNSPACED}]{{1,3}})[，、]?\1")
_TIMES, _ONE_IN = 12, 60
# A word is `role:TAG:word`. The mark that ends the line follows the tree and a #.
_SINICA_TEXT = re.compile(r"(?<=:)[^:|()]+(?=[|)])|(?<=\)#)[^(]*")


def _labelled(text: str, labels: str) -> list[Word]:
    words = []
    for match in WRITTEN_WORD.finditer(text):
        start, end = core(match[0])
        tag = _CS2W_TAGS[labels[match.start() + start]] if end else FLUENT
        words.append(Word(match[0], tag, None, not text[match.end() : match.end() + 1].strip()))
    return words


def _refine(words: list[Word]) -> list[Word]:
    """CS2W has one label for fillers and markers, and marks no repair: find those that repeat."""
    refined: list[Word] = []
    for tag, group in groupby(words, lambda word: word.tag):
        run = list(group)
        said = [bare(word.text) for word in run]
        if tag == DISCOURSE:
            sounds = _INTERJECTIONS if _INTERJECTIONS.issuperset(said) else _HESITATIONS
            marker = EDIT if refined and refined[-1].tag == REPARANDUM else DISCOURSE
            run = [w._replace(tag=FILLER if bare(w.text) in sounds else marker) for w in run]
        elif tag == REPARANDUM:
            after = [bare(w.text) for w in words[len(refined) :] if w.tag == FLUENT][: len(run)]
            copies = (n for n in range(1, len(run) + 1) if after[:n] * (len(run) // n) == said)
            length = next(copies, None)
            run = [word._replace(repair=length) for word in run]
        refined += run
    return refined


def _abandon_first_copies(words: list[Word]) -> list[Word]:
    """Annotators mark either copy of a repetition. The text left is the same; the scheme is not."""
    said, tags = [bare(word.text) for word in words], [word.tag for word in words]
    end = 0
    for tag, group in groupby(list(tags)):
        start, end = end, end + (size := len(list(group)))
        before = slice(max(start - size, 0), start)
        if tag == REPARANDUM and said[before] == said[start:end] and {*tags[before]} == {FLUENT}:
            tags[before], tags[start:end] = tags[start:end], tags[before]
    return [word._replace(tag=tag) for word, tag in zip(words, tags, strict=True)]


def read_cs2w(files: Files, skipped: Skipped, *, first_copies: bool = False) -> Iterator[Side]:
    """JSON Lines with a digit for each character: 0 fluent, 1 filler, 2 repetition or repair."""
    for place, line in numbered(files):
        record = load_json(line, place)
        fields = record if isinstance(record, dict) else {}
        text, labels = fields.get("content"), fields.get("disfluency_label")
        if not isinstance(text, str) or not isinstance(labels, str) or labels.strip("012"):
            raise DisflError(
                f'{place}: CS2W has the strings "content" and "disfluency_label", of 0, 1 and 2.'
            )
        if len(text) != len(labels):
            skipped["sentences with more or fewer labels than characters"] += 1
        elif words := _labelled(text, labels):
            yield [_refine(_abandon_first_copies(words) if first_copies else words)]


def read_stm(files: Files, skipped: Skipped) -> Iterator[Side]:
    """NIST's segment files. The spaces that they put between Chinese characters go."""
    turns = []
    for place, line in numbered(files):
        if line.startswith(";;"):
            continue
        fields = line.split()
        if len(fields) < 5 or not all(re.fullmatch(r"[\d.]+", time) for time in fields[3:5]):
            raise DisflError(f"{place}: not STM, which has file, channel, speaker, start and end.")
        said = [text for text in fields[5:] if not text.startswith(("<", "IGNORE_TIME_SEGMENT"))]
        unit = [
            Word(text, space=not following or not is_unspaced(text[-1] + following[0]))
            for text, following in zip(said, [*said[1:], ""], strict=False)
        ]
        turns.append((f"{fields[0]} {fields[2]}", unit))
    return by_speaker(turns, skipped)


def read_taiwan(files: Files, skipped: Skipped) -> Iterator[Side]:
    """Fluent clauses from edited transcripts in Markdown, most of them with a repetition.

    Those are what a model is tempted to cut: 看看, 慢慢, 研究研究, 一步一步. So that the rare ones
    are heard too, each is taken only a few times.
    """
    taken: Counter[str] = Counter()
    talk = (line for _, line in numbered(files) if not line.startswith(("#", ">")))
    for i, clauses in enumerate(text for line in talk for text in _CLAUSES.findall(line)):
        repeated = {match[0] for match in _REPEAT.finditer(clauses)}
        if i % _ONE_IN and all(taken[words] >= _TIMES for words in repeated):
            skipped["clauses not sampled"] += 1
        elif 2 * sum(map(is_unspaced, clauses)) < len(clauses) or _HESITATIONS & {*clauses}:
            skipped["clauses that hesitate or are not Chinese"] += 1
        else:
            taken.update(repeated)
            yield [plain(clauses)]


def read_sinica_text(files: Files, skipped: Skipped) -> Iterator[Side]:
    """The sentences under the Sinica Treebank's trees, each of which ends at the next mark."""
    text = "".join(part for _, line in numbered(files) for part in _SINICA_TEXT.findall(line))
    return ([plain(sentence)] for sentence in _SENTENCE.findall("".join(text.split())))


def simplified(reader: Reader, but_one_in: int) -> Reader:
    """Respell what a reader yields in simplified characters, but for every so many sides."""

    def read(files: Files, skipped: Skipped) -> Iterator[Side]:
        try:
            from opencc import OpenCC
        except ImportError:
            raise DisflError("Respelling Chinese needs: pip install 'spacy-disfl[train]'") from None
        respell = OpenCC("tw2s").convert
        for i, side in enumerate(reader(files, skipped), 1):
            if i % but_one_in:
                side = [[w._replace(text=respell(w.text)) for w in unit] for unit in side]
            yield side

    return read
