"""From a model's name and the settings to a pipeline that is known to work."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_disfl.errors import DisflError, one_line

if TYPE_CHECKING:
    from spacy.language import Language

_FACTORY = "disfluency"
BUNDLED = ("accurate", "fast")


class PipelineError(DisflError):
    """A fault of the model, its settings or its cluster, which no further file would escape."""


def load_pipeline(model: str | None, settings: dict[str, Any]) -> Language:
    """A bundled model, or a saved or installed pipeline. `settings` override its own."""
    try:
        is_bundled = model is None or model in BUNDLED
        nlp = (_load_bundled if is_bundled else _load_saved)(model or BUNDLED[0], settings)
        nlp("um")  # Weights are read on first use.
    except DisflError as error:
        raise PipelineError(str(error)) from None
    return nlp


def load_parser(model: str) -> Language:
    """A saved or installed pipeline with a trained `speech_parser`."""
    try:
        saved_folder(model)
    except PipelineError:
        raise PipelineError(
            f"There is no pipeline {model!r}, and no parser is bundled. Give --model the folder "
            "of one that you trained, as docs/parsing.md shows."
        ) from None
    try:
        nlp = _load_saved(model, {}, "speech_parser")
        nlp("um")
    except DisflError as error:
        raise PipelineError(str(error)) from None
    return nlp


def saved_folder(model: str) -> Path:
    """The folder with the config and weights of a saved or installed pipeline."""
    configs = [Path(model, "config.cfg")]
    if model.isidentifier() and (package := find_spec(model)):
        for root in package.submodule_search_locations or []:
            configs += Path(root).glob("*/config.cfg")
    for config in configs:
        if config.is_file():
            return config.parent.resolve()
    raise PipelineError(
        f"There is no model {model!r}. Give --model {', '.join(BUNDLED)}, "
        "or the folder of a saved pipeline."
    )


def _load_bundled(model: str, settings: dict[str, Any]) -> Language:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe(_FACTORY, config=settings | {"model": {"name": model}})
    return nlp


def _load_saved(model: str, settings: dict[str, Any], factory: str = _FACTORY) -> Language:
    folder = saved_folder(model)  # before the wait for spaCy
    import spacy

    try:
        components = spacy.util.load_config(folder / "config.cfg")["components"]
        names = [name for name, block in components.items() if block.get("factory") == factory]
        if not names:
            raise DisflError(f"The pipeline {model} has no {factory} component.")
        # An installed pipeline is imported, since it may bring the code of its components.
        source = folder if folder == Path(model).resolve() else model
        return spacy.load(source, config={"components": dict.fromkeys(names, settings)})
    except DisflError:
        raise
    except Exception as error:  # spaCy, confection, srsly and numpy each have their own.
        raise DisflError(
            f"The pipeline {model} is damaged or needs a newer spacy-disfl ({one_line(error)}). "
            "Copy it again, or upgrade."
        ) from None
