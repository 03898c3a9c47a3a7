"""The `speech_parser` component."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, cast

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

from spacy_disfl.corpora.convert import blank
from spacy_disfl.errors import DisflError, reading_model
from spacy_disfl.files import atomic_path, make_room
from spacy_disfl.parsing.docs import PHRASES, annotate, assemble, mark_sentences, tree_of
from spacy_disfl.parsing.model import ParsingModel
from spacy_disfl.parsing.notation import to_brackets
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.parsing.words import (
    SENTENCE_ENDS,
    Word,
    place,
    read_sentences,
    seen,
    stored_words,
)
from spacy_disfl.pipeline.parser_scorer import score_brackets
from spacy_disfl.reranking.lists import Candidate

FACTORY = "speech_parser"
FORMAT = 1
_SENTENCES_A_BATCH = 256  # whose n-best lists are in memory at once

# For each sentence of a Doc: all its words, and the tree of those that the parser saw.
Prediction = list[tuple[list[Word], Tree]]


@Language.factory(
    FACTORY,
    assigns=["doc.spans", "doc.sents", "token.is_sent_start", "span._.parse_string"],
    default_config={"sentence_ends": SENTENCE_ENDS},
    default_score_weights={f"spans_{PHRASES}_f": 1.0},
)
def make_speech_parser(nlp: Language, name: str, sentence_ends: str) -> Pipe:
    return SpeechParser(name, sentence_ends)


class SpeechParser(Pipe):
    """Gives each sentence a phrase-structure tree. docs/parsing.md is its manual.

    It sets `doc.spans["brackets"]` and `doc.spans["brackets_words"]`, which
    `sent._.parse_string` reads. Where a Doc has no sentences yet, one ends with each turn and
    paragraph, and at each of `sentence_ends`.
    """

    def __init__(self, name: str = FACTORY, sentence_ends: str = SENTENCE_ENDS) -> None:
        self.name = name
        self.sentence_ends = sentence_ends
        self.trained: ParsingModel | None = None

    def _model(self) -> ParsingModel:
        if not self.trained:
            raise DisflError(
                f"{self.name} is untrained, and no parser is bundled. Load a pipeline that has "
                "one, or train one with `python -m spacy_disfl.workflow.parser`."
            )
        return self.trained

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        model = self._model()
        by_doc = [read_sentences(d, model.segmenter, model.marks, self.sentence_ends) for d in docs]
        trees = (
            candidates[0].analysis
            for batch in minibatch(chain.from_iterable(by_doc), _SENTENCES_A_BATCH)
            for candidates in model.nbest([seen(words) for words in batch], 1)
        )
        return [[(words, next(trees)) for words in sentences] for sentences in by_doc]

    def set_annotations(self, docs: Iterable[Doc], predictions: Sequence[Prediction]) -> None:
        for doc, sentences in zip(docs, predictions, strict=True):
            if not doc.has_annotation("SENT_START"):
                mark_sentences(doc, [words[0].start for words, _ in sentences[1:]])
            placed = [place(words, tree) for words, tree in sentences]
            leaves = chain.from_iterable(leaves for leaves, _ in placed)
            annotate(doc, leaves, chain.from_iterable(found for _, found in placed))

    def nbest(self, sentence: Span, k: int = 50) -> list[Candidate[Tree]]:
        """Up to `k` trees for a sentence that this component has parsed, the best first."""
        words = stored_words(sentence)
        return [
            Candidate(assemble(sentence.doc, *place(words, tree)), logprob)
            for tree, logprob in self._model().nbest([seen(words)], k)[0]
        ]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_brackets(examples)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        model = srsly.msgpack_dumps(self.trained.files() if self.trained else {})
        cfg = json.dumps({"format": FORMAT, "checksum": zlib.crc32(model)})
        return srsly.msgpack_dumps({"cfg": cfg, "model": model})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> SpeechParser:
        return self._restore(bytes_data, "The saved parser")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        with atomic_path(make_room(Path(path) / "model")) as temporary:
            temporary.write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> SpeechParser:
        with reading_model(what := f"The parser in {path}"):
            data = (Path(path) / "model").read_bytes()
        return self._restore(data, what)

    def _restore(self, data: bytes, what: str) -> SpeechParser:
        with reading_model(what):
            saved = srsly.msgpack_loads(data)
            cfg = json.loads(saved["cfg"])
            if cfg["format"] > FORMAT:
                raise DisflError("is in a newer format than this release's. Upgrade spacy-disfl.")
            if cfg["checksum"] != zlib.crc32(saved["model"]):
                raise ValueError("the weights do not match their checksum")
            files = srsly.msgpack_loads(saved["model"])
        self.trained = ParsingModel.load(files) if files else None
        return self


def get_parse_string(span: Span) -> str:
    tree = tree_of(span)
    return to_brackets(tree) if tree.children else ""


def register() -> None:
    Span.set_extension("parse_string", getter=get_parse_string, force=True)


def save_pipeline(
    folder: Path, lang: str, model: ParsingModel, sentence_ends: str = SENTENCE_ENDS
) -> Language:
    """Save a pipeline of this component alone, and give it back."""
    nlp = blank(lang)
    pipe = nlp.add_pipe(FACTORY, config={"sentence_ends": sentence_ends})
    cast(SpeechParser, pipe).trained = model
    nlp.to_disk(make_room(folder))
    return nlp
