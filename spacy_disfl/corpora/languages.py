"""The corpora of languages besides English. Each language fills a folder with the same files.

Development and test sets come first, so that training can leave their sentences out.
"""

from collections.abc import Callable, Iterator
from functools import partial

from spacy_disfl.corpora.registry import Part, share
from spacy_disfl.corpora.sources import Files, Reader, Side, Skipped, mandarin, ud
from spacy_disfl.scheme import FLUENT


def _cleaned(reader: Reader) -> Reader:
    """Speech without its disfluencies: fluent text that no model can tell by its topic."""

    def read(files: Files, skipped: Skipped) -> Iterator[Side]:
        units = (unit for side in reader(files, skipped) for unit in side)
        for unit in units:
            if kept := [word for word in unit if word.tag == FLUENT]:
                yield [[*kept[:-1], kept[-1]._replace(space=True)]]

    return read


def _half(reader: Reader, *, first: bool) -> Reader:
    chosen: Callable[[Side], bool] = share(2)
    return lambda files, skipped: (s for s in reader(files, skipped) if chosen(s) == first)


_CS2W = partial(Part, folder="zh-cs2w", reader=mandarin.read_cs2w, lines=True)
_CS2W_TRAIN = partial(mandarin.read_cs2w, first_copies=True)
_GSD = partial(Part, folder="ud-chinese-gsdsimp", reader=ud.read_fluent)
_SINICA = partial(Part, folder="zh-sinica", pattern="/parsed$")
# Half of the Sinica text is respelt, so that the figures hold for both scripts.
_SINICA_TEXT = mandarin.simplified(mandarin.read_sinica_text, but_one_in=2)
_FRENCH_GSD = partial(Part, folder="other-languages", pattern=r"/fr_gsd-ud-test\.conllu$")


def _spoken_french(output: str, split: str, reader: Reader = ud.read_conllu) -> list[Part]:
    return [
        Part(output, f"ud-french-{name}", rf"/fr_{name}-ud-{split}\.conllu$", reader)
        for name in ("rhapsodie", "parisstories")
    ]


LANGUAGES: dict[str, tuple[Part, ...]] = {
    "zh": (
        _CS2W("zh/labelled-dev", pattern=r"/data/val\.jsonl$"),
        _CS2W("zh/labelled-test", pattern=r"/data/test\.jsonl$"),
        _GSD("zh/fluent-dev", pattern=r"-dev\.conllu$"),
        _SINICA("zh/fluent-dev", reader=_half(_SINICA_TEXT, first=True)),
        _GSD("zh/fluent-test", pattern=r"-test\.conllu$"),
        Part("zh/fluent-test", "ud-chinese-hk", r"-test\.conllu$", ud.read_fluent),
        _SINICA("zh/fluent-test", reader=_half(_SINICA_TEXT, first=False)),
        _CS2W("zh/labelled-train", pattern=r"/data/train\.jsonl$", reader=_CS2W_TRAIN),
        _CS2W("zh/fluent-train", pattern=r"/data/train\.jsonl$", reader=_cleaned(_CS2W_TRAIN)),
        Part(
            "zh/fluent-train",
            "zh-taiwan-transcripts",
            r"/201[6-9]-[^/]*\.md$",
            mandarin.simplified(mandarin.read_taiwan, but_one_in=4),
            lines=True,
            unique=True,
        ),
        Part("zh/speech-train", "zh-aishell4", r"/eval/stm/\w+\.stm$", mandarin.read_stm),
    ),
    "fr": (
        *_spoken_french("fr/labelled-dev", "dev"),
        *_spoken_french("fr/labelled-test", "test"),
        _FRENCH_GSD("fr/fluent-dev", reader=_half(ud.read_fluent, first=True)),
        _FRENCH_GSD("fr/fluent-test", reader=_half(ud.read_fluent, first=False)),
        *_spoken_french("fr/labelled-train", "train"),
        *(
            part._replace(lines=True)
            for part in _spoken_french("fr/fluent-train", "train", _cleaned(ud.read_conllu))
        ),
        # The treebanks hold no unlabelled speech, so this is their training text again.
        *_spoken_french("fr/speech-train", "train"),
    ),
}
