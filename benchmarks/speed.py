"""Our speed against the peers': one run, one thread, raw text in and clean text out.

python benchmarks/speed.py    # needs the `benchmarks` extra and `spacy project run convert`

Each system has a process of its own, and this one imports nothing large until they are done: a
child's peak memory is never below its parent's.
"""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import peers
import typer

from spacy_disfl.errors import DisflError

Texts = dict[str, list[str]]

TEST, WARM_UP = Path("corpus/swda-test.spacy"), Path("corpus/swda-dev.spacy")
SHORT, LONG = "short utterances", "long transcripts"
VIEWS = {SHORT: "units", LONG: "written"}
ALONE = "its own network alone"
BASE, SMALL, TUNED = "BERT-base", "BERT 12×128", "BERT 12×128 on our runtime"
MINILM = "MiniLM-L6 in spacy-transformers"
TARGETS = [
    ("accurate", BASE, 15),
    ("accurate", MINILM, 3),
    ("fast", BASE, 80),
    ("fast", SMALL, 4),
    ("fast", TUNED, 2),
    ("accurate", ALONE, 0.7),
    ("fast", ALONE, 0.5),
]
NEEDED = ("matplotlib", "onnxscript", "spacy_transformers")
SETTINGS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "TRANSFORMERS_VERBOSITY": "error",
}


class Peer(NamedTuple):
    load: Callable[[Path], peers.Cleaner]
    every: int  # It reads one text in so many, to keep the run short.
    f1: float | None  # Rocholl et al. 2021, on the Treebank's preparation of the test set


PEERS = {
    BASE: Peer(partial(peers.bert, size="base"), 16, 90.9),
    MINILM: Peer(peers.spacy_transformers, 5, None),
    SMALL: Peer(partial(peers.bert, size="small"), 2, 89.8),
    TUNED: Peer(partial(peers.bert, size="small", tuned=True), 1, 89.8),
}


class Work(NamedTuple):
    timed: Texts
    # Other conversations, so that caches are warm but have not seen what is timed.
    warm_up: Texts
    twenty_words: list[str]


@dataclass
class Result:
    load_seconds: float
    latency_ms: float
    peak_mb: float
    speeds: dict[str, float]  # words a second
    network_speeds: dict[str, float] = field(default_factory=dict)
    f1: float | None = None


def read_gold(nlp: Any, path: Path, view: str, sides: int | None) -> list[Any]:
    from spacy_disfl.corpora.mixture import read_docs
    from spacy_disfl.pipeline.measures import gold_view

    return gold_view(nlp, read_docs(str(path))[:sides], view)


def prepare(model: str, sides: int | None, folder: Path) -> Work:
    from spacy_disfl.loading import load_pipeline

    nlp = load_pipeline(model, {})
    timed, warm_up = (
        {name: [doc.text for doc in read_gold(nlp, path, view, n)] for name, view in VIEWS.items()}
        for path, n in ((TEST, sides), (WARM_UP, min(sides or 16, 16)))
    )
    peers.save(folder, warm_up[SHORT][:32])
    utterances = (words for text in timed[SHORT] if len(words := text.split()) >= 20)
    return Work(timed, warm_up, [" ".join(words[:20]) for words in utterances][:50])


def seconds(function: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def count_words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def measure(clean: peers.Cleaner, work: Work, started: float, every: int = 1) -> Result:
    """Time one text in `every`. Loading began at `started`, and ends with a first answer."""
    clean(["Um, we we can start."])
    load_seconds = time.perf_counter() - started
    speeds = {}
    for name, texts in work.timed.items():
        clean(work.warm_up[name][::every])
        speeds[name] = count_words(texts[::every]) / seconds(clean, texts[::every])
    latency = median(seconds(clean, [text]) for text in work.twenty_words)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return Result(load_seconds, 1000 * latency, megabytes, speeds)


def time_peer(name: str, folder: Path, work: Work) -> Result:
    started, peer = time.perf_counter(), PEERS[name]
    result = measure(peer.load(folder), work, started, peer.every)
    result.f1 = peer.f1
    return result


def time_ours(model: str, every: int, sides: int | None, work: Work) -> Result:
    started = time.perf_counter()
    hide_spacy_transformers()
    from spacy_disfl.loading import load_pipeline

    nlp = load_pipeline(model, {})

    def clean(texts: list[str]) -> list[str]:
        docs = nlp.pipe(texts) if len(texts) > 1 else map(nlp, texts)
        return [doc._.fluent_text for doc in docs]

    result = measure(clean, work, started, every)
    for name, texts in work.timed.items():
        result.network_speeds[name] = network_speed(nlp, texts[::every])
    from spacy_disfl.pipeline.measures import tag_scores

    result.f1 = 100 * tag_scores(nlp, read_gold(nlp, TEST, "units", sides))["reparandum_f"]
    return result


def hide_spacy_transformers() -> None:
    """spaCy imports every installed plug-in, and this one is here only as a peer."""
    import catalogue

    found = catalogue.AVAILABLE_ENTRY_POINTS
    points = (point for group in found.groups for point in found.select(group=group))
    others = (point for point in points if not point.module.startswith("spacy_transformers"))
    catalogue.AVAILABLE_ENTRY_POINTS = catalogue.importlib_metadata.EntryPoints(others)


def network_speed(nlp: Any, texts: list[str]) -> float:
    """Words a second of the runtime alone, on batches that are laid out beforehand."""
    from spacy_disfl.lookup import find_tagger
    from spacy_disfl.pipeline.architectures import shim_of
    from spacy_disfl.pipeline.speech import read_speech

    shim = shim_of(find_tagger(nlp).model)
    passages = [passage for text in texts for passage in read_speech(nlp.make_doc(text)).passages]
    batches = list(shim.batches(passages))
    return count_words(texts) / sum(seconds(shim.runtime, *batch.inputs) for batch in batches)


def in_own_process[T](label: str, function: Callable[..., T], *arguments: Any) -> T:
    print(f"{label}...", file=sys.stderr)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def figures_table(results: dict[str, Result]) -> str:
    rows = []
    for name, result in results.items():
        costs = f"{result.latency_ms:.2f}", f"{result.load_seconds:.1f}", f"{result.peak_mb:,.0f}"
        f1 = "" if result.f1 is None else f"{result.f1:.1f}" + " (published)" * (name in PEERS)
        rows.append([name, *(f"{n:,.0f}" for n in result.speeds.values()), *costs, f1])
        if alone := result.network_speeds.values():
            rows.append([f"{name}, {ALONE}", *(f"{n:,.0f}" for n in alone), "", "", "", ""])
    speeds = (f"Words a second, {name}" for name in VIEWS)
    costs = "20 words, ms", "Import and load, s", "Peak memory, MB"
    return table(["", *speeds, *costs, "Reparandum F1"], rows)


def ratios_table(results: dict[str, Result]) -> str:
    rows = []
    for ours, against, target in TARGETS:
        theirs = results[ours].network_speeds if against == ALONE else results[against].speeds
        ratios = [results[ours].speeds[name] / theirs[name] for name in VIEWS]
        shown = (f"{n:.0%}" if against == ALONE else f"{n:.1f}×" for n in (*ratios, target))
        rows.append([ours, against, *shown, "yes" if min(ratios) >= target else "no"])
    return table(["", "Against", *map(str.capitalize, VIEWS), "Target", "Met"], rows)


def draw(results: dict[str, Result], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    figure = Figure(figsize=(7.5, 4.2), dpi=150, layout="constrained")
    axes = figure.subplots()
    points = {name: (r.speeds[SHORT], r.f1) for name, r in results.items() if r.f1 is not None}
    for is_peer, label, style in (
        (False, "spacy-disfl: F1 measured on swda-test units", {"color": "tab:blue"}),
        (True, "Peers: F1 as published (Rocholl et al. 2021)", {"color": "gray", "mfc": "none"}),
    ):
        own = [point for name, point in points.items() if (name in PEERS) == is_peer]
        axes.plot(*zip(*own, strict=True), "o", label=label, **style)
    for name, point in points.items():
        shift, side = ((0, -7), "top") if name in (BASE, SMALL) else ((0, 6), "bottom")
        text = name.replace(" on ", "\non ")
        axes.annotate(text, point, shift, textcoords="offset points", ha="center", va=side, size=9)
    axes.set(xscale="log", xlabel=f"Words a second on one thread, {SHORT}", ylabel="Reparandum F1")
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_formatter=NullFormatter())
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.15, 0.25)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=2, frameon=False, fontsize=9)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def main(
    plot: Annotated[Path, typer.Option(help="A .png or .svg file.")] = Path("metrics/speed.png"),
    accurate: Annotated[str, typer.Option(help="A saved pipeline in its place.")] = "accurate",
    fast: Annotated[str, typer.Option(help="A saved pipeline in its place.")] = "fast",
    sides: Annotated[
        int | None, typer.Option(min=1, help="For a trial: read only this many speakers.")
    ] = None,
) -> None:
    """Time our models and their peers, print two tables, and draw F1 against speed."""
    if plot.suffix not in (".png", ".svg"):
        sys.exit(f"Cannot draw to {plot}. Name a .png or .svg file.")
    if missing := [name for name in NEEDED if not find_spec(name)]:
        sys.exit(f"{missing[0]} is missing. Install the `benchmarks` extra of spacy-disfl.")
    if not (TEST.is_file() and WARM_UP.is_file()):
        sys.exit(f"{TEST} or {WARM_UP} is missing. Run `spacy project run convert` first.")
    os.environ.update(SETTINGS)
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        work = in_own_process("Preparing", prepare, fast, sides, folder)
        results = {
            name: in_own_process(name, time_ours, model, every, sides, work)
            for name, model, every in (("accurate", accurate, 2), ("fast", fast, 1))
        }
        results |= {name: in_own_process(name, time_peer, name, folder, work) for name in PEERS}
    print(figures_table(results), ratios_table(results), sep="\n\n")
    draw(results, plot)
    print(f"Wrote {plot}.", file=sys.stderr)


if __name__ == "__main__":
    try:
        typer.run(main)
    except DisflError as error:
        sys.exit(str(error))
