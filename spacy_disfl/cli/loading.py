"""From `--model` and the settings to a pipeline that is known to work."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_disfl.errors import DisflError

if TYPE_CHECKING:
    from spacy.language import Language

_FACTORY = "disfluency"
_BUNDLED = ("accurate",)


class PipelineError(DisflError):
    """A fault of the model or its settings, which no further file would escape."""


def load_pipeline(model: str | None, settings: dict[str, Any]) -> "Language":
    """A bundled model, or a saved or installed pipeline. `settings` override its own."""
    import spacy

    try:
        if model is None or model in _BUNDLED:
            nlp = spacy.blank("en")
            nlp.add_pipe(_FACTORY, config=settings | ({"model": {"name": model}} if model else {}))
        else:
            nlp = _load_saved(model, settings)
        nlp("um")  # Weights are read on first use.
    except DisflError as error:
        raise PipelineError(str(error)) from None
    return nlp


def _load_saved(model: str, settings: dict[str, Any]) -> "Language":
    import spacy

    if not Path(model).is_dir() and not spacy.util.is_package(model):
        raise DisflError(
            f"There is no model {model!r}. Give --model {', '.join(_BUNDLED)}, "
            "or the folder of a saved pipeline."
        )
    try:
        if Path(model).is_dir():
            components = spacy.util.load_config(Path(model) / "config.cfg")["components"]
        else:
            (config,) = spacy.util.get_package_path(model).glob("*/config.cfg")
            components = spacy.util.load_config(config)["components"]
        names = [name for name, block in components.items() if block.get("factory") == _FACTORY]
        if not names:
            raise DisflError(f"The pipeline {model} has no {_FACTORY} component.")
        return spacy.load(model, config={"components": dict.fromkeys(names, settings)})
    except DisflError:
        raise
    except Exception as error:  # spaCy, confection, srsly and numpy each have their own.
        cause = " ".join(str(error).split())[:160]
        raise DisflError(
            f"The pipeline {model} is damaged or needs a newer spacy-disfl ({cause}). "
            "Copy it again, or upgrade."
        ) from None
