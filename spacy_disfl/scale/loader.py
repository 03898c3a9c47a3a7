"""A pipeline that each process loads once, and that can run for any length of time."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from spacy_disfl import loading

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy remembers every word that it sees. Those beyond this many are forgotten after each use.
_MAX_VOCABULARY = 50_000


class Loader:
    """Loads a pipeline on first use. A pickle names the model, and carries no weights."""

    def __init__(self, model: str | None, settings: dict[str, Any], digest: str = "") -> None:
        model = loading.BUNDLED[0] if model is None else model
        is_folder = model not in loading.BUNDLED and model != "" and Path(model).is_dir()
        self._model = str(Path(model).resolve()) if is_folder else model
        self._settings = json.dumps(settings, sort_keys=True)
        self._senders_digest = digest
        self._lock = Lock()

    @cached_property
    def digest(self) -> str:
        """A hash of the settings, the model's files and this package's."""
        return self._senders_digest or self._digest_here()

    @cached_property
    def nlp(self) -> Language:
        if self._senders_digest and self._senders_digest != self._digest_here():
            raise loading.PipelineError(
                f"A worker has another spacy-disfl, or another copy of the model {self._model}. "
                "Install the same on every machine, and restart the workers."
            )
        return loading.load_pipeline(self._model, json.loads(self._settings))

    @contextmanager
    def use(self) -> Iterator[Language]:
        """The pipeline, for one thread at a time. No Doc may be read after the block."""
        # `closing` hides errors from the zone, which would skip its clean-up.
        with self._lock, closing(ExitStack()) as stack:
            if len(self.nlp.vocab) > _MAX_VOCABULARY:
                stack.enter_context(self.nlp.memory_zone())
            yield self.nlp

    def __repr__(self) -> str:
        return f"<Loader {self.digest}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self._model, self._settings, self.digest)

    def _digest_here(self) -> str:
        model = self._model
        if model not in loading.BUNDLED:
            model = _digest_of(loading.saved_folder(model).rglob("*"))
        return hashlib.sha256(f"{_package_digest()} {model} {self._settings}".encode()).hexdigest()


@lru_cache(maxsize=4)
def _received(model: str, settings: str, digest: str) -> Loader:
    return Loader(model, json.loads(settings), digest)


@cache
def _package_digest() -> str:
    """The files rather than the version, which stays the same while a checkout changes."""
    package = Path(loading.__file__).parent
    return _digest_of([*package.rglob("*.py"), *package.glob("models/*/*")])


def _digest_of(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, paths), key=Path.as_posix):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
