"""The formats that `spacy-disfl convert` reads."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from spacy_disfl.corpora.archives import ARCHIVES, find
from spacy_disfl.corpora.sources import (
    Files,
    Skipped,
    ami,
    mandarin,
    pairs,
    switchboard,
    ud,
    written,
)
from spacy_disfl.errors import DisflError
from spacy_disfl.files import name_of, read_text


class Format[Item](NamedTuple):
    reader: Callable[[Files, Skipped], Iterator[Item]]
    # Which files of a folder or an archive it reads.
    endings: tuple[str, ...]
    labelled: bool = True
    encoding: str = "utf-8"

    def load(self, inputs: Iterable[Path], encoding: str | None = None) -> Files:
        """The text of the files named, and of those with its endings in folders and archives."""
        files = {}
        encoding = encoding or self.encoding
        for path in inputs:
            if path.is_dir() or path.name.endswith(ARCHIVES):
                pattern = "(?i)" + "|".join(re.escape(ending) + "$" for ending in self.endings)
                if not (found := find(path, pattern, encoding)):
                    endings = " or ".join(self.endings)
                    raise DisflError(f"{path} holds no {endings} file. Check the format.")
                files.update(found)
            else:
                files[name_of(path)] = read_text(path, encoding)
        return files


FORMATS = {
    "markup": Format(written.read_marked, (".txt",)),
    "pairs": Format(pairs.read_pairs, (".jsonl", ".json", ".tsv")),
    "parallel": Format(pairs.read_parallel, (".txt",)),
    "fluent": Format(written.read_lines, (".txt",)),
    "text": Format(written.read_lines, (".txt",), labelled=False),
    "swda": Format(switchboard.read_swda, (".utt.csv",)),
    "dps": Format(switchboard.read_dps, (".dps",)),
    "ami": Format(ami.read_ami, ami.LAYERS, encoding="latin-1"),
    "conllu": Format(ud.read_conllu, (".conllu",)),
    "cs2w": Format(mandarin.read_cs2w, (".jsonl",)),
    "stm": Format(mandarin.read_stm, (".stm",), labelled=False),
}
