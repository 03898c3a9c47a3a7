"""Converts the registered corpora into the folder that training reads."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import srsly
from spacy.language import Language

from spacy_disfl.corpora.archives import find
from spacy_disfl.corpora.convert import Written, pack, write
from spacy_disfl.corpora.docs import join
from spacy_disfl.corpora.registry import EXAMPLES, REV16, SHARED_DOWNLOADS, Part
from spacy_disfl.corpora.sources import Files, Side, Skipped, lines
from spacy_disfl.corpora.sources.speech import rev_turns
from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path, make_room, read_maybe_gzipped
from spacy_disfl.scheme import FLUENT, Word

LINES_A_DOC = 100
_SENTENCE_END = re.compile(r"(?<=[.?!])[\"”]?\s")
# A sentence of this many letters is not in two texts by chance.
_DISTINCTIVE = 30


def fingerprint(text: str) -> str:
    """Text without case, punctuation or spacing."""
    return re.sub(r"[\W_]+", "", text.casefold())


def fingerprints(text: str) -> set[str]:
    """Of a line and of its longer sentences, since some corpora have a paragraph a line."""
    sentences = [fingerprint(sentence) for sentence in _SENTENCE_END.split(text)]
    return {"".join(sentences), *(s for s in sentences if len(s) >= _DISTINCTIVE)}


def read_excluded(path: Path) -> set[str]:
    """The fingerprints of the lines of a text file, which may be gzipped."""
    return {key for line in lines(read_maybe_gzipped(path)) for key in fingerprints(line) if key}


@dataclass
class Builder:
    """Finds corpora in `data` (and marked lines in `examples`), and writes them to `output`.

    Units whose fingerprints are `excluded` are left out, except from a corpus's own published
    dev and test sets, which must stay comparable. So are the units of the dev and test sets
    that a corpus lists before its training parts.
    """

    data: Path
    examples: Path
    output: Path
    excluded: set[str] = field(default_factory=set)

    def locate(self, folder: str) -> Path:
        if folder == EXAMPLES:
            return self.examples
        for name in (folder, SHARED_DOWNLOADS.get(folder, folder)):
            if (self.data / name).is_dir():
                return self.data / name
        raise self._missing(folder)

    def _missing(self, folder: str) -> DisflError:
        if folder == EXAMPLES:
            return DisflError(f"No .txt files in {self.examples}. Name a folder with --examples.")
        project = Path("project.yml")
        assets = srsly.read_yaml(project).get("assets", []) if project.is_file() else []
        download = SHARED_DOWNLOADS.get(folder, folder)
        urls = [
            asset["url"]
            for asset in assets
            if "url" in asset
            if Path(asset["dest"]).parent.name == download
        ]
        return DisflError(
            f"{self.data / folder} is missing or incomplete. Run `spacy project assets` with "
            f"DISFL_DATA unset, or download into it: {' '.join(urls) or 'see project.yml'}"
        )

    def files(self, folder: str, pattern: str, encoding: str = "utf-8") -> Files:
        if not (files := find(self.locate(folder), pattern, encoding)):
            raise self._missing(folder)
        return files

    def corpus(self, nlp: Language, parts: Iterable[Part]) -> Iterator[Written]:
        held_out: dict[str, list[Side]] = defaultdict(list)
        seen: set[str] = set()
        reserved: set[str] = set()

        def read(part: Part, skipped: Skipped) -> Iterator[Side]:
            sides = part.reader(self.files(part.folder, part.pattern, part.encoding), skipped)
            if part.output.endswith(("-dev", "-test")):
                return _reserve(sides, reserved)
            sides = self._select(sides, reserved, seen if part.unique else None, skipped)
            if part.held_out:
                name, chosen = part.held_out
                sides = _divert(sides, chosen, held_out[name])
            return pack(sides, LINES_A_DOC) if part.lines else sides

        for (output, labelled), group in groupby(parts, attrgetter("output", "labelled")):
            skipped: Skipped = Counter()
            sides = (side for part in group for side in read(part, skipped))
            yield write(nlp, sides, self.output / f"{output}.spacy", skipped, labelled=labelled)
        for name, kept in held_out.items():
            yield write(nlp, kept, self.output / f"{name}.spacy", Counter())

    def _select(
        self, sides: Iterable[Side], reserved: set[str], seen: set[str] | None, skipped: Skipped
    ) -> Iterator[Side]:
        def wanted(unit: list[Word]) -> bool:
            text = " ".join(word.text for word in unit)
            if self.excluded and not self.excluded.isdisjoint(fingerprints(text)):
                skipped["excluded lines"] += 1
                return False
            if reserved and fingerprint(text) in reserved:
                skipped["lines that dev or test has too"] += 1
                return False
            if seen is not None:
                if (key := fingerprint(text)) in seen:
                    skipped["repeated lines"] += 1
                    return False
                seen.add(key)
            return True

        return (kept for side in sides if (kept := list(filter(wanted, side))))

    def rev16(self) -> str:
        """Rev16's editors also reworded, so its podcasts stay pairs of texts, as JSON Lines."""
        pairs: dict[str, dict[str, str]] = defaultdict(dict)
        pattern = r"/rev16[^/]*/(non)?verbatim_transcripts/nlp_references/\d+\.nlp$"
        for name, text in self.files(REV16, pattern).items():
            said = re.sub(r"<[^<>]*>\S*", "", " ".join(words for _, words in rev_turns(text)))
            key = "fluent" if "/nonverbatim_transcripts/" in name else "text"
            pairs[Path(name).name][key] = " ".join(said.split())
        if any(len(pair) != 2 for pair in pairs.values()):
            raise self._missing(REV16)
        with atomic_path(path := make_room(self.output / f"{REV16}.jsonl")) as temporary:
            srsly.write_jsonl(temporary, pairs.values())
        return f"{path}: {len(pairs)} pairs"


def _reserve(sides: Iterable[Side], reserved: set[str]) -> Iterator[Side]:
    """Note each unit as it was said and as it is cleaned, since training may have either."""
    for side in sides:
        for unit in side:
            reserved.add(fingerprint(join(unit)))
            reserved.add(fingerprint(join(word for word in unit if word.tag == FLUENT)))
        yield side


def _divert(
    sides: Iterable[Side], chosen: Callable[[Side], bool], aside: list[Side]
) -> Iterator[Side]:
    for side in sides:
        if chosen(side):
            aside.append(side)
        else:
            yield side
