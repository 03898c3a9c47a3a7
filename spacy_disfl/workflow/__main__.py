"""`python -m spacy_disfl.workflow`."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.cli._util import parse_config_overrides
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from tqdm import tqdm

from spacy_disfl.corpora.docs import Unit
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.errors import DisflError, exit_on_error
from spacy_disfl.files import atomic_path, make_room
from spacy_disfl.loading import load_pipeline
from spacy_disfl.lookup import find_tagger
from spacy_disfl.nn.storage import GRAPH
from spacy_disfl.pipeline.architectures import BUNDLED, SETTINGS_FILE, shim_of
from spacy_disfl.workflow import calibrate, resume, selftrain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
Words = Annotated[int, typer.Option(help="How many words to read from each corpus.")]


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(context: typer.Context, config: Path, output: Path, gpu_id: int = -1) -> None:
    """Run `spacy train`, or resume it. Other options override the config."""
    resume.train(config, output, parse_config_overrides(context.args), gpu_id)


def _select(
    step: Callable[[Language, Iterable[list[Unit]]], Iterator[Doc]],
    model: str,
    output: Path,
    corpora: list[Path],
    words: int,
) -> None:
    sides = (side for corpus in corpora for side in selftrain.sample(corpus, words))
    nlp = load_pipeline(model, {})
    docs = DocBin(["ORTH", "SENT_START"], docs=step(nlp, tqdm(sides, disable=None)))
    with atomic_path(make_room(output)) as temporary:
        docs.to_disk(temporary)
    print(f"{output}: {len(docs):,} docs")


@app.command()
def label(model: str, output: Path, corpora: list[Path], words: Words = 1_000_000) -> None:
    """Tag unlabelled speech, for self-training."""
    _select(selftrain.label, model, output, corpora, words)


@app.command()
def mine(model: str, output: Path, corpora: list[Path], words: Words = 1_000_000) -> None:
    """Collect the fluent lines that the model is tempted to cut."""
    _select(selftrain.mine, model, output, corpora, words)


@app.command()
def finish(
    model: Path,
    output: Path,
    speech: Annotated[list[str], typer.Option(help="A labelled development corpus.")],
    fluent: Annotated[list[str] | None, typer.Option(help="One of fluent lines.")] = None,
    max_lost: Annotated[float, typer.Option(help="Fluent words per 10,000.")] = 1.0,
) -> None:
    """Strip what only trains, convert to 8 bits, calibrate, and set threshold and caution."""
    nlp = spacy.load(model)
    tagger = find_tagger(nlp)
    spoken, written = (
        [doc for path in paths for doc in read_docs(path)] for paths in (speech, fluent or [])
    )
    if shim := shim_of(tagger.model):
        shim.compact(calibrate.typical_passages(nlp, spoken, written))
    for threshold, f1 in calibrate.fit_speech(nlp, spoken).items():
        print(f"Threshold {threshold}: F1 {100 * f1:.1f}")
    if written:
        for caution, lost in calibrate.make_safe(nlp, written, max_lost).items():
            print(f"Caution {caution:g}: {lost:.2f} fluent words lost per 10,000")
    chosen = (f"{name} {tagger.cfg[name]:g}" for name in ("temperature", "threshold", "caution"))
    print("Chose", ", ".join(chosen))
    nlp.to_disk(make_room(output))


@app.command()
def bundle(model: Path, name: str) -> None:
    """Put a finished model into the package, as the bundled model `name`."""
    nlp = spacy.load(model)
    tagger = find_tagger(nlp)
    if not (shim := shim_of(tagger.model)) or GRAPH not in shim.files():
        raise DisflError(f"{model} is not a finished model of our own network. Run `finish` first.")
    settings = json.dumps(tagger.cfg, indent=2).encode()
    for file, content in (shim.files() | {SETTINGS_FILE: settings}).items():
        with atomic_path(make_room(BUNDLED / name / file)) as temporary:
            temporary.write_bytes(content)


if __name__ == "__main__":
    with exit_on_error():
        app()
