"""The options that commands share. A command asks for a group as one parameter:

@with_groups
def stats(files: Files = None, *, reading: Reading, settings: Settings) -> None: ...
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spacy_disfl.loading import BUNDLED
from spacy_disfl.scale.loader import Loader
from spacy_disfl.scheme import DEFAULT_LEVEL, LEVELS, SPANS_KEY
from spacy_disfl.transcripts import Transcript, read
from spacy_disfl.transcripts.formats import FORMATS

if TYPE_CHECKING:
    from spacy.language import Language


def option(metavar: str, help: str, *names: str, choices: tuple[str, ...] = ()) -> Any:
    def check(value: str | None) -> str | None:
        if value is not None and value.lower() not in choices:
            raise typer.BadParameter(f"{value!r} is not one of {', '.join(choices)}.")
        return value and value.lower()

    return typer.Option(*names, metavar=metavar, help=help, callback=check if choices else None)


Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE",
        help="Transcripts, or folders of them. With none, or -, standard input.",
        readable=False,
    ),
]


@dataclass
class Reading:
    format: Annotated[
        str | None,
        option(
            "NAME",
            f"The input's format, if not its extension's: {', '.join(FORMATS)}.",
            choices=tuple(FORMATS),
        ),
    ] = None
    encoding: Annotated[str, option("NAME", "The input's encoding, such as cp1252.")] = "utf-8"
    field: Annotated[
        str | None,
        option("NAME", "The JSON Lines field, CSV column or TextGrid tier. [default: text]"),
    ] = None

    def read(self, path: Path) -> Transcript:
        return read(path, self.format, encoding=self.encoding, field=self.field)


@dataclass
class Settings:
    level: Annotated[
        str | None,
        option("|".join(LEVELS), f"How much to remove. [default: {DEFAULT_LEVEL}]", choices=LEVELS),
    ] = None
    keep: Annotated[
        list[str] | None, option("PHRASE", "Never remove this word or phrase. Repeatable.")
    ] = None
    remove: Annotated[
        list[str] | None, option("PHRASE", "Always remove this word or phrase. Repeatable.")
    ] = None
    threshold: Annotated[
        float | None, option("0..1", "How sure the model must be. [default: the model's own]")
    ] = None
    spans_key: Annotated[
        str | None, option("KEY", f"The component's key in doc.spans. [default: {SPANS_KEY}]")
    ] = None
    model: Annotated[
        str | None,
        option("NAME|PATH", f"{', '.join(BUNDLED)}, or a saved pipeline. [default: {BUNDLED[0]}]"),
    ] = None

    @cached_property
    def loader(self) -> Loader:
        given = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) not in (None, [])}
        return Loader(given.pop("model", None), given)

    @property
    def nlp(self) -> Language:
        """Loaded on first use, so that a bad file is reported without the wait."""
        return self.loader.nlp


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass parameter as an option of the command."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    parameters = [p for name, p in own.items() if name not in groups]
    for group in groups.values():
        parameters += inspect.signature(group).parameters.values()

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in fields(group)})
        command(**values)

    flat = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    vars(run)["__signature__"] = inspect.Signature(flat)
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run
