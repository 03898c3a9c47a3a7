"""The `disfluency` component."""

import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from spacy_disfl.collector import no_collection
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.errors import DisflError, reading_model
from spacy_disfl.nn.windows import Passage
from spacy_disfl.pipeline import outputs
from spacy_disfl.pipeline.architectures import read_bundled, shim_of
from spacy_disfl.pipeline.extensions import annotate, group_passages
from spacy_disfl.pipeline.lessons import Lesson, read_lesson
from spacy_disfl.pipeline.logs import record
from spacy_disfl.pipeline.outputs import Floats
from spacy_disfl.pipeline.speech import Speech, read_speech
from spacy_disfl.pipeline.two_labels import as_reparanda, with_fillers
from spacy_disfl.scheme import DEFAULT_LEVEL, SPANS_KEY, TAGS
from spacy_disfl.text.content import vet
from spacy_disfl.text.removals import Policy

if TYPE_CHECKING:
    from spacy_disfl.pipeline.reranker import TagReranker

FORMAT = 2
# Scores below this are stored as 0, so that fluent tokens cost no memory.
_MIN_SCORE = 0.01
_VOCABULARY_SAMPLE = 20_000
_TOKENS_PER_BATCH = 50_000
_PUNCTUATED = re.compile(r"[,.?!:;](?!\w)|[，、。？！：；]")
_loading = Lock()  # threads that share a pipeline must not see it half loaded

Prediction = tuple[Speech, Floats]


@Language.factory(
    "disfluency",
    assigns=["doc.spans", "doc._.fluent_text", "token._.disfluency", "token._.is_disfluent"],
    default_config={
        "model": {"@architectures": "spacy_disfl.Bundled.v1", "name": "accurate"},
        "level": DEFAULT_LEVEL,
        "keep": [],
        "remove": [],
        "threshold": None,
        "spans_key": SPANS_KEY,
        "scorer": {"@scorers": "spacy_disfl.Scorer.v1"},
    },
    # These names do not depend on `spans_key`, so `model-best` follows a changed one.
    default_score_weights={"reparandum_f": 0.5, "removed_f": 0.5},
)
def make_disfluency(
    nlp: Language,
    name: str,
    model: Model,
    level: str,
    keep: list[str],
    remove: list[str],
    threshold: float | None,
    spans_key: str,
    scorer: Callable | None,
) -> TrainablePipe:
    policy = Policy(level, tuple(keep), tuple(remove))
    return DisfluencyTagger(nlp.vocab, model, name, policy, threshold, spans_key, scorer)


class DisfluencyTagger(TrainablePipe):
    """Tags fillers, repetitions and self-corrections, and gives the text without them.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("disfluency", config={"level": "repairs"})
    >>> nlp("Um, book a flight to Boston, I mean, to Denver.")._.fluent_text
    'Book a flight to Denver.'

    It sets `token._.disfluency`, `doc.spans[spans_key]` and the other attributes in
    docs/usage.md. `threshold` decides the tags; `level`, `keep` and `remove` decide what goes.
    `cfg` holds what training settled: the language, the default threshold, the caution
    with prose, the temperature that calibrates the scores, and the number of steps taken.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "disfluency",
        policy: Policy | None = None,
        threshold: float | None = None,
        spans_key: str = SPANS_KEY,
        scorer: Callable | None = None,
    ) -> None:
        if threshold is not None and not 0 < threshold <= 1:
            raise DisflError(f"threshold is {threshold}; it must be above 0 and at most 1.")
        self.vocab = vocab
        self.model = model
        self.name = name
        self.policy = policy or Policy()
        self.threshold = threshold
        self.spans_key = spans_key
        self.scorer = scorer
        self.cfg = _untrained(vocab)
        self.reranker: TagReranker | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return TAGS

    @property
    def two_labels(self) -> bool:
        """Whether the model knows only the 2018 paper's E, which it writes as a reparandum."""
        shim = shim_of(self.model)
        return bool(shim and not shim.is_empty and shim.network.sizes.two_labels)

    def load_weights(self) -> None:
        """Read the bundled model now, if this is one. Otherwise its first use does."""
        shim, name = shim_of(self.model), self.model.attrs.get("bundled")
        with _loading:
            if shim and shim.is_empty and name:
                with reading_model(f"The bundled model {name!r}"):
                    settings, files = read_bundled(name)
                    shim.restore(files)
                    self.cfg = settings

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # A batch is counted in docs, so long transcripts would otherwise fill the memory.
        docs = iter(stream)
        while True:
            batch, size = [], 0
            for doc in islice(docs, batch_size):
                batch.append(doc)
                if (size := size + len(doc)) >= _TOKENS_PER_BATCH:
                    break
            if not batch:
                return
            with no_collection():
                tagged = list(super().pipe(batch, batch_size=batch_size))
            yield from tagged

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        """Each Doc's words, with a row of logits for each."""
        self.load_weights()
        batch = [read_speech(doc) for doc in docs]
        edges = list(accumulate((sum(map(len, speech.words)) for speech in batch), initial=0))
        logits = np.empty((0, outputs.N_OUTPUTS), dtype=np.float32)
        if edges[-1]:
            logits = self.model.ops.to_numpy(self.model.predict(batch))
        return [(s, logits[a:b]) for s, (a, b) in zip(batch, pairwise(edges), strict=True)]

    def set_annotations(self, docs: Iterable[Doc], predictions: Sequence[Prediction]) -> None:
        if not predictions:
            return
        threshold, language = self.threshold or self.cfg["threshold"], self.cfg["language"]
        # All docs are decoded together: on a short one, numpy's calls cost more than its work.
        logits = np.concatenate([rows for _, rows in predictions])
        passages = [passage for speech, _ in predictions for passage in speech.passages]
        if self.reranker:
            logits = self.reranker.revise(passages, logits, self.cfg["temperature"])
        probabilities = outputs.tag_probabilities(logits, self.cfg["temperature"])
        strict = 1 - (1 - threshold) / self.cfg["caution"]
        bars, fragments = _read_style(passages, threshold, strict)
        tags, repairs = outputs.decode(logits, probabilities, threshold, bars, fragments)
        two_labels = self.two_labels
        all_doubts = (1 - probabilities[:, 0]).tolist()
        part = slice(0)
        for doc, (speech, rows) in zip(docs, predictions, strict=True):
            part = slice(part.stop, part.stop + len(rows))
            doubts = all_doubts[part]
            its_tags = with_fillers(speech, tags[part]) if two_labels else tags[part]
            found = group_passages(speech, its_tags, repairs[part], doubts)
            found = vet(speech.text, speech.layout, found, language=language)
            ranges = chain.from_iterable(speech.words)
            annotate(
                speech._replace(doc=doc),
                as_reparanda(found) if two_labels else found,
                self.policy,
                spans_key=self.spans_key,
                language=language,
                scores={w: p for w, p in zip(ranges, doubts, strict=True) if p >= _MIN_SCORE},
            )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start: str | None = None,
        vocabulary: str | dict[str, str] | None = None,
    ) -> None:
        """Get ready to train. A bundled model keeps its weights, as does any without gold.

        start: a saved pipeline whose component of this name gives the first weights.
        vocabulary: a DocBin to learn word pieces from, or several by name. A streamed training
            corpus needs one, because spaCy passes only its first hundred examples here.
        """
        validate_get_examples(get_examples, "DisfluencyTagger.initialize")
        shim = shim_of(self.model)
        has_gold = any(self.spans_key in eg.reference.spans for eg in islice(get_examples(), 100))
        is_built = not shim.is_empty if shim else self.model.layers[-1].has_param("W")
        if start:
            self.from_disk(Path(start) / self.name)
        elif not has_gold and (is_built or "bundled" in self.model.attrs):
            return
        elif "bundled" in self.model.attrs:
            self.load_weights()
        else:
            sample = islice(get_examples(), _VOCABULARY_SAMPLE if shim else 10)
            paths = [vocabulary] if isinstance(vocabulary, str) else (vocabulary or {}).values()
            docs = [doc for p in paths for doc in read_docs(p)] or [eg.predicted for eg in sample]
            self.model.initialize(X=[read_speech(doc) for doc in docs])
            self.cfg = _untrained(self.vocab)
        self.cfg |= {"language": self.vocab.lang or None, "steps": 0}

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the examples that have gold spans. The others are read and ignored."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "DisfluencyTagger.update")
        self.load_weights()
        lessons = [read_lesson(example, self.spans_key, self.two_labels) for example in examples]
        batch = [lesson.speech for lesson in lessons]
        if not any(speech.words for speech in batch):
            return losses
        set_dropout_rate(self.model, drop)
        logits, backprop = self.model.begin_update(batch)
        loss, gradient = self.get_loss(examples, (lessons, self.model.ops.to_numpy(logits)))
        backprop(self.model.ops.asarray2f(cast(Any, gradient)))
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        if any(lesson.tags for lesson in lessons):
            shim = shim_of(self.model)
            record(losses, self.name, {"labels": loss} | (shim.measures if shim else {}))
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: tuple[list[Lesson], Floats]
    ) -> tuple[float, Floats]:
        lessons, logits = scores
        has_gold = [
            bool(each.tags) for each in lessons for words in each.speech.words for _ in words
        ]
        tags = [tag for lesson in lessons for tag in lesson.tags]
        repairs = [length for lesson in lessons for length in lesson.repairs]
        loss, gradient = 0.0, np.zeros_like(logits)
        if tags:
            loss, gradient[has_gold] = outputs.loss(logits[has_gold], tags, repairs)
        return loss, gradient

    def finish_update(self, sgd: Optimizer) -> None:
        self.model.finish_update(sgd)
        self.cfg["steps"] += 1
        self.reranker = None  # It was fitted to the errors of the old weights.

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        scores = self.scorer(examples, spans_key=self.spans_key) if self.scorer else {}
        if self.two_labels:
            return {name: s if name.startswith("removed_") else None for name, s in scores.items()}
        return scores

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._dump())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> DisfluencyTagger:
        with reading_model("The saved disfluency model"):
            return self._restore(srsly.msgpack_loads(bytes_data))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in self._dump().items():
            (Path(path) / name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> DisfluencyTagger:
        with reading_model(f"The model in {path}"):
            return self._restore({file.name: file.read_bytes() for file in Path(path).iterdir()})

    def _dump(self) -> dict[str, bytes]:
        self.load_weights()
        model = self.model.to_bytes()
        reranker = self.reranker.to_bytes() if self.reranker else b""
        cfg = self.cfg | {"format": FORMAT, "checksum": zlib.crc32(model + reranker)}
        return {"cfg": json.dumps(cfg, indent=2).encode(), "model": model, "reranker": reranker}

    def _restore(self, saved: dict[str, bytes]) -> DisfluencyTagger:
        cfg = json.loads(saved["cfg"])
        if cfg["format"] > FORMAT:
            raise DisflError(
                f"has format {cfg['format']}, and this release reads up to {FORMAT}. "
                "Upgrade spacy-disfl."
            )
        reranker = saved.get("reranker", b"")
        # Flipped bits in the weights would load, and give wrong tags.
        if "checksum" in cfg and cfg["checksum"] != zlib.crc32(saved["model"] + reranker):
            raise ValueError("the weights do not match their checksum")
        self.cfg = {key: cfg[key] for key in self.cfg}
        self.model.from_bytes(saved["model"])
        self.reranker = _read_reranker(reranker) if reranker else None
        return self


def _read_reranker(data: bytes) -> TagReranker:
    try:
        from spacy_disfl.pipeline.reranker import TagReranker
    except ModuleNotFoundError as error:
        raise DisflError(
            f"has a reranker, which needs {error.name}. Run: pip install 'spacy-disfl[parsing]'"
        ) from None
    return TagReranker.from_bytes(data)


def _read_style(
    passages: Iterable[Passage], threshold: float, strict: float
) -> tuple[dict[int, float], set[int]]:
    """The `bars` and `fragments` for decoding. Prose repeats itself on purpose, so is spared."""
    fragments: set[int] = set()
    bars, row = {}, 0
    for text, words, *_ in passages:
        bars[row] = strict if _PUNCTUATED.search(text) else threshold
        if "-" in text:
            fragments.update(i for i, (_, end) in enumerate(words, row) if text[end - 1] == "-")
        row += len(words)
    return bars, fragments


def _untrained(vocab: Vocab) -> dict[str, Any]:
    language = vocab.lang or None
    return {
        "format": FORMAT,
        "language": language,
        "threshold": 0.5,
        "caution": 1.0,
        "temperature": 1.0,
        "steps": 0,
    }
