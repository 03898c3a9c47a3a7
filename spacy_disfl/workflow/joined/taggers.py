"""Small taggers that learn from lists of sentences, as cross-validation and co-training need."""

import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import load_config, load_model_from_config, minibatch
from thinc.api import Config

from spacy_disfl.corpora.docs import from_doc, to_doc
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.corpora.views import plain
from spacy_disfl.lookup import find_tagger
from spacy_disfl.pipeline.nbest import Tagging, sentence_lists
from spacy_disfl.reranking.lists import Candidate, Sentence
from spacy_disfl.scheme import Word
from spacy_disfl.workflow import resume

# The network of the bundled `fast` model, from a small BERT; and a like one from random weights.
PRETRAINED = {
    "@architectures": "spacy_disfl.PretrainedTransformer.v1",
    "name": "google/bert_uncased_L-2_H-128_A-2",
    "tokenizer_from": "sentence-transformers/all-MiniLM-L6-v2",
    "layers": 3,
    "shared_layers": 3,
    "heads": 4,
    "pieces": 16000,
}
RANDOM = {
    "@architectures": "spacy_disfl.Transformer.v1",
    "pieces": 1000,
    "width": 128,
    "heads": 4,
    "hidden_width": 256,
    "layers": 3,
    "shared_layers": 3,
}
_UNITS_PER_DOC = 100
_FINISHED = "finished"


@dataclass(frozen=True)
class Tagger:
    """A pipeline as an `Analyser`."""

    nlp: Language

    def nbest(self, sentences: Sequence[Sentence], k: int) -> list[list[Candidate[Tagging]]]:
        return sentence_lists(self.nlp, sentences, k)

    def files(self) -> dict[str, bytes]:
        return {"config": self.nlp.config.to_bytes(), "tagger": find_tagger(self.nlp).to_bytes()}


def load(files: dict[str, bytes]) -> Tagger:
    nlp = load_model_from_config(Config().from_bytes(files["config"], interpolate=False))
    find_tagger(nlp).from_bytes(files["tagger"])
    return Tagger(nlp)


def read_units(docs: Iterable[Doc]) -> list[Tagging]:
    """The gold analysis of each unit, in lower case and without punctuation or fragments."""
    units = (plain(unit) for doc in docs for unit in from_doc(doc))
    return [Tagging(*list(zip(*unit, strict=True))[:3]) for unit in units if unit]


def train(
    analyses: Sequence[Tagging],
    *,
    start: Tagger | None = None,
    seed: int = 0,
    config: Path,
    model: dict[str, Any],
    steps: tuple[int, int],
    rates: tuple[float, float] = (0.0015, 0.001),
    folder: Path | None = None,
) -> Tagger:
    """Run `spacy train` with `model` in the place of the config's own, on `analyses` alone.

    `steps` and `rates` are for a new tagger, and for one that continues from `start`.
    A run that is given a `folder` of its own is resumed there, or read back if it is finished.
    """
    if folder and (folder / _FINISHED).exists():
        return Tagger(spacy.load(folder / "model-last"))
    with TemporaryDirectory() as temporary:
        run = folder or Path(temporary)
        run.mkdir(parents=True, exist_ok=True)
        settings = load_config(config)
        nlp = spacy.blank(settings["nlp"]["lang"])
        for name, its in (("train", analyses), ("dev", analyses[:_UNITS_PER_DOC])):
            _to_docbin(nlp, its).to_disk(run / f"{name}.spacy")
            settings["paths"][name] = str(run / f"{name}.spacy")
        if start:
            start.nlp.to_disk(run / "start")
            settings["paths"]["start"] = str(run / "start")
        source = {"path": "${paths.train}", "easy": 0.5, "alone": 1.0}
        settings["corpora"]["train"] |= {"noise": None, "sources": {"labelled": source}}
        settings["components"]["disfluency"]["model"] = model
        settings["run"]["steps"], settings["system"]["seed"] = steps[bool(start)], seed
        settings["training"]["optimizer"]["learn_rate"]["rate"] = rates[bool(start)]
        settings["training"]["logger"]["progress_bar"] = False
        settings.to_disk(run / "config.cfg")
        with redirect_stdout(io.StringIO()):
            resume.train(run / "config.cfg", run, {})
        (run / _FINISHED).touch()
        read_docs.cache_clear()  # or every round's corpus would stay in memory
        return Tagger(spacy.load(run / "model-last"))


def _to_docbin(nlp: Language, analyses: Sequence[Tagging]) -> DocBin:
    units = (list(map(Word, *analysis, strict=True)) for analysis in analyses)
    docs = (to_doc(nlp, some) for some in minibatch(units, _UNITS_PER_DOC))
    return DocBin(["ORTH", "SENT_START"], docs=docs)
