"""The corpora that the bundled models learn from: where each lies, its reader and its splits.

Their addresses and licences are the `assets` of project.yml, whose `dest` names the folder.
"""

import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from spacy_disfl.corpora.sources import Reader, Side, ami, pairs, speech, switchboard, ud, written
from spacy_disfl.scheme import FLUENT, bare


def stable_hash(text: str) -> int:
    return zlib.crc32(text.encode())


def fluent_words(side: Side) -> list[str]:
    return [b for unit in side for word in unit if word.tag == FLUENT and (b := bare(word.text))]


class Part(NamedTuple):
    """The files in `folder` whose path matches `pattern`, which become `output`.spacy.

    Parts that follow each other may share an output.
    """

    output: str
    folder: str
    pattern: str
    reader: Reader
    # Whether its units are independent lines, and not a speaker's or a document's.
    lines: bool = False
    # Another output, and which sides go there instead.
    held_out: tuple[str, Callable[[Side], bool]] | None = None
    encoding: str = "utf-8"
    # Whether to drop a line that this corpus has had before.
    unique: bool = False

    @property
    def labelled(self) -> bool:
        return not self.output.rpartition("/")[2].startswith("speech-")


def share(one_in: int, first_words: int | None = None) -> Callable[[Side], bool]:
    """Picks one side in so many, by a hash of its words."""
    return lambda side: stable_hash(" ".join(fluent_words(side)[:first_words])) % one_in == 0


EXAMPLES = "examples"
REV16 = "rev16"
# One download holds several corpora. Its folder is searched where a corpus has none of its own.
SHARED_DOWNLOADS = {
    **dict.fromkeys(("earnings21", "coraal-multi", REV16), "rev-speech-datasets"),
    **dict.fromkeys(("en-wmt-news", "en-tatoeba"), "opus-mt-testsets"),
    "other-languages": "ud-french-gsd",
}
_SWDA = partial(Part, folder="swda", reader=switchboard.read_swda)
_AMI = partial(Part, folder="ami", reader=ami.read_ami, encoding="latin-1")
_AMI_LAYER = r"[a-z]?\.[A-Z]\.(words|segments|dialog-act|disfluency)\.xml$"
_QA = partial(Part, folder="disfl-qa", reader=pairs.read_disfl_qa, lines=True)
_LINES = partial(Part, reader=written.read_lines, lines=True, unique=True)

CORPORA: dict[str, tuple[Part, ...]] = {
    "examples": (
        Part(
            "examples-train",
            EXAMPLES,
            r"\.txt$",
            written.read_marked,
            lines=True,
            # Lines that begin alike are often variants of each other, so they stay together.
            held_out=("examples-dev", share(10, first_words=3)),
        ),
    ),
    # The splits of Johnson and Charniak (2004).
    "swda": (
        _SWDA("swda-train", pattern=r"_[23]\d{3}\.utt\.csv$", reader=switchboard.read_annotated),
        _SWDA("swda-dev", pattern=r"_4[5-9]\d\d\.utt\.csv$"),
        _SWDA("swda-test", pattern=r"_4(0\d\d|1[0-4]\d|15[0-3])\.utt\.csv$"),
    ),
    "disfl-qa": (
        _QA(
            "disfl-qa-train",
            pattern=r"/train\.json$",
            reader=partial(pairs.read_disfl_qa, salvage=True),
        ),
        _QA("disfl-qa-dev", pattern=r"/dev\.json$"),
        _QA("disfl-qa-test", pattern=r"/test\.json$"),
    ),
    "ami": (
        _AMI("ami-train", pattern=rf"/(ES200[256]|IS100[13]|TS300[56]){_AMI_LAYER}"),
        _AMI("ami-dev", pattern=rf"/ES2008{_AMI_LAYER}"),
        _AMI("ami-test", pattern=rf"/IS1009{_AMI_LAYER}"),
    ),
    "gum": (
        Part(
            "gum-train",
            "gum",
            r"^(?!.*/_build/).*/dep/(GUM|GENTLE)_(?!reddit)\w+\.conllu$",
            ud.read_conllu,
            held_out=("gum-dev", share(10)),
        ),
    ),
    "fluent": (
        _LINES(
            "news-train", "en-wmt-news", r"/news[^/]*\.eng$", held_out=("fluent-dev", share(35))
        ),
        _LINES(
            "tatoeba-train",
            "en-tatoeba",
            r"/tatoeba-test-v2021-08-07\.eng$",
            held_out=("fluent-dev", share(56)),
        ),
        _LINES(
            "wikipedia-train",
            "en-wikipedia",
            r"/(tune|validation|test)\.tsv$|/(valid|test)\.txt$",
            reader=written.read_wikipedia,
        ),
        Part("ewt-train", "en-ewt", r"/sources/.*\.conllu$", ud.read_conllu),
    ),
    "speech-ami": (
        _AMI(
            "speech-ami",
            pattern=rf"/(?!ES2008|IS1009)[A-Z]{{2}}\d{{4}}{_AMI_LAYER}",
            reader=partial(ami.read_ami, labelled=False),
        ),
    ),
    **{
        f"speech-{name}": (Part(f"speech-{name}", folder, pattern, reader),)
        for name, folder, pattern, reader in (
            ("icsi", "icsi-mrda", r"\.trans$", speech.read_icsi),
            ("cabnc", "cabnc", r"/cabnc_talkbank_chat/.*\.cha$", speech.read_cabnc),
            ("scotus", "scotus", r"/20(1[89]|2[01])\.[^/]*-t\d\d\.json$", speech.read_oyez),
            (
                "earnings21",
                "earnings21",
                r"/earnings21[^/]*/transcripts/nlp_references/.*\.nlp$",
                speech.read_rev,
            ),
            ("maptask", "maptask", r"/transcripts/q\w+\.txt$", speech.read_maptask),
            ("primock57", "primock57", r"/transcripts/\w+\.TextGrid$", speech.read_primock),
            ("coraal", "coraal-multi", r"/rev_transcripts/nlp/.*\.nlp$", speech.read_rev),
        )
    },
}
