"""The speed and memory of the command line: start-up, formats, converters, jobs and Dask.

python benchmarks/interfaces.py [--memory]    # needs the `dask` extra; see --help for sizes

The text is that of assets/examples, and every process gets one thread.
"""

import argparse
import compileall
import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

from spacy_disfl import cli, loading, parse
from spacy_disfl.scale.loader import Loader

EXAMPLES = Path(__file__).resolve().parents[1] / "assets/examples"
FOREIGN = "Quero um bolo de chocolate, um, agora."  # makes the language guard load
COMMAND = [sys.executable, "-m", "spacy_disfl"]


def marked_lines(words: int) -> Iterator[str]:
    texts = (path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*.txt")))
    lines = (line for text in texts for line in text.splitlines() if line and line[0] != "#")
    for line in cycle(sorted(lines, key=lambda line: line[::-1])):  # mixes the kinds
        if words <= 0:
            return
        words -= len(said(line).split())
        yield line


def said(marked: str) -> str:
    return " ".join(re.sub(r"\{[A-Z] |[][+}]", "", marked).split())


def meant(marked: str) -> str:
    return said(re.sub(r"\[[^[+]*\+|\{[EF] [^}]*\}", "", marked))


def run(*arguments: str, stdin: bytes = b"") -> tuple[float, float]:
    """A process's seconds, and its peak memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.stdin
        process.stdin.write(stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(arguments)}")
    return time.perf_counter() - start, usage.ru_maxrss / 2 ** (
        20 if sys.platform == "darwin" else 10
    )


def start_up(model: str, repeats: int) -> float:
    commands = {
        "--help": [*COMMAND, "--help"],
        "import spacy": [sys.executable, "-c", "import spacy"],
        "spacy.blank('en')": [sys.executable, "-c", "import spacy; spacy.blank('en')"],
        "clean, one line": [*COMMAND, "clean", "--model", model],
    }
    best = {}
    for name, command in commands.items():
        stdin = b"Um, I I think so.\n" * ("clean" in name)
        best[name] = min(run(*command, stdin=stdin)[0] for _ in range(repeats))
        print(f"{name}: {best[name]:.2f} s")
    print(f"clean adds to import spacy: {best['clean, one line'] - best['import spacy']:+.2f} s")
    return best["clean, one line"]


def memory(words: int) -> None:
    for size in (words // 10, words):
        with Path("long.txt").open("w", encoding="utf-8") as file:
            # Real speech keeps bringing new words, which spaCy's vocabulary would keep.
            for n, line in enumerate(marked_lines(size)):
                print(said(line), *[f"Name{n}"] * (n % 4 == 0), file=file)
        seconds, peak = run(*COMMAND, "clean", "long.txt", "--lines", "--model", "fast")
        print(f"--lines, fast, {size:,} words: {peak:.0f} MB at the peak, {seconds:.0f} s")


def scale(model: str, words: int, starting: float) -> None:
    from distributed import Client, LocalCluster

    def clean(output: str, *options: str) -> float:
        return run(*COMMAND, "clean", "archive", "-o", output, "--model", model, *options)[0]

    Path("archive").mkdir()
    lines = list(map(said, marked_lines(words)))
    for n in range(60):
        Path(f"archive/{n}.txt").write_text("\n\n".join(lines[n::60]), "utf-8")
    one, two = (clean(f"jobs{n}", "--jobs", str(n)) for n in (1, 2))
    net = (one - starting) / (two - starting)
    print(f"--jobs 1, 2: {one:.1f} s, {two:.1f} s; {one / two:.2f} times, {net:.2f} after start-up")

    on_loopback = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=on_loopback,
        ) as cluster,
        Client(cluster) as client,
    ):
        seconds = []
        for n in (1, 2):
            cluster.scale(n)
            client.wait_for_workers(n)
            client.run(lambda loader: loader.nlp(FOREIGN).text, Loader(model, {}))
            seconds.append(clean(f"dask{n}", "--scheduler", cluster.scheduler_address))
    one, two = seconds
    print(f"Dask workers 1, 2, model loaded: {one:.1f} s, {two:.1f} s; {one / two:.2f} times")


def transcripts(lines: list[str]) -> dict[str, str]:
    """The lines in each format. Speakers take turns of five, and a word takes a second."""
    clock = iter(range(sys.maxsize))
    cues = [[(word, next(clock)) for word in line.split()] for line in lines]
    turns = [("AB"[n // 5 % 2], lines[n], c[0][1], c[-1][1] + 1, c) for n, c in enumerate(cues)]
    words = [(who, word, at) for who, *_, cue in turns for word, at in cue]
    text, end = " ".join(lines), len(words)

    def timed(cue: list[tuple[str, int]], key: str = "word", unit: int = 1) -> list[dict]:
        return [{key: word, "start": at * unit, "end": (at + 1) * unit} for word, at in cue]

    everything = [(word, at) for _, word, at in words]
    segments = [
        {"speaker": who, "text": line, "start": a, "end": b, "words": timed(cue)}
        for who, line, a, b, cue in turns
    ]
    whisper = json.dumps({"text": text, "segments": segments})
    channel = {"alternatives": [{"transcript": text, "words": timed(everything)}]}
    items = [
        {"type": "pronunciation", "start_time": f"{at}.0", "end_time": f"{at + 1}.0"}
        | {"alternatives": [{"content": word}]}
        for word, at in everything
    ]
    table = io.StringIO()
    csv.writer(table).writerows([("speaker", "text"), *(turn[:2] for turn in turns)])
    grid = f'File type = "ooTextFile"\nObject class = "TextGrid"\n0 {end} <exists> 1\n'
    grid += f'"IntervalTier" "A" 0 {end} {len(turns)}\n'
    grid += "".join(f'{a} {b} "{line.replace(chr(34), "")}"\n' for _, line, a, b, _ in turns)
    chat = (f"*{who}:\t{' '.join(re.findall(r'[A-Za-z]+', line))} .\n" for who, line, *_ in turns)
    return {
        "text": "".join(f"Speaker {who}: {line}\n" for who, line, *_ in turns),
        "lines": "\n".join(lines),
        **{kind: parse(whisper, "whisper").render(kind) for kind in ("srt", "vtt")},
        "ctm": "".join(f"talk {who} {at} 1 {word}\n" for who, word, at in words),
        "textgrid": grid,
        "chat": f"@Begin\n{''.join(chat)}@End\n",
        "jsonl": "".join(json.dumps({"text": line}) + "\n" for line in lines),
        "csv": table.getvalue(),
        "whisper": whisper,
        "deepgram": json.dumps({"results": {"channels": [channel]}}),
        "assemblyai": json.dumps({"text": text, "words": timed(everything, "text", 1000)}),
        "aws": json.dumps({"results": {"transcripts": [{"transcript": text}], "items": items}}),
    }


def run_here(*arguments: str) -> float:
    """A command's seconds in this process, so without start-up."""
    start = time.perf_counter()
    with redirect_stdout(io.StringIO()):
        try:
            cli.main(arguments)
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"Failed: {' '.join(arguments)}") from None
    return time.perf_counter() - start


def formats(model: str, words: int) -> None:
    lines = list(map(said, marked_lines(words)))
    nlp = loading.load_pipeline(model, {})
    list(nlp.pipe(lines))  # fills the caches, so that the first format is not the slowest
    with patch.object(loading, "load_pipeline", lambda *_: nlp):
        for name, source in transcripts(lines).items():
            Path(name).write_text(source, "utf-8", newline="")
            clean, tag = (
                run_here(c, name, "--format", name, "-o", "out") for c in ("clean", "tag")
            )
            print(f"{name}: clean {words / clean:,.0f} words a second, tag {words / tag:,.0f}")


def converters(words: int, corpora: list[list[str]]) -> None:
    marked = list(marked_lines(words))
    pairs = (json.dumps({"text": said(line), "fluent": meant(line)}) for line in marked)
    for name, lines in {
        "marked.txt": marked,
        "pairs.jsonl": pairs,
        "said.txt": map(said, marked),
        "meant.txt": map(meant, marked),
    }.items():
        Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    for arguments in (
        ["markup", "marked.txt"],
        ["pairs", "pairs.jsonl"],
        ["parallel", "said.txt", "meant.txt"],
        ["fluent", "meant.txt"],
        ["text", "said.txt"],
    ):
        seconds = run_here("convert", *arguments, "-o", "out.spacy")
        print(f"convert {arguments[0]}: {words / seconds:,.0f} words a second")
    for kind, path in corpora:
        print(f"convert {kind} {path}: {run_here('convert', kind, path, '-o', 'out.spacy'):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--model", default="accurate", choices=loading.BUNDLED)
    add("--repeats", type=int, default=3, help="runs of each start-up; the fastest counts")
    add("--words", type=int, default=4_000, help="in each format; five times as many to convert")
    add("--scale-words", type=int, default=100_000, help="for --jobs and Dask; 0 leaves them out")
    add("--memory", type=int, nargs="?", const=10**7, help="compare this many words with a tenth")
    add("--corpus", nargs=2, action="append", default=[], metavar=("FORMAT", "PATH"))
    options = parser.parse_args()
    corpora = [[kind, str(Path(path).resolve())] for kind, path in options.corpus]

    os.environ["OMP_NUM_THREADS"] = "1"
    compileall.compile_dir(Path(loading.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        starting = start_up(options.model, options.repeats)
        if options.memory:  # Before this process grows: a child's peak starts from its parent's.
            memory(options.memory)
        if options.scale_words:
            scale(options.model, options.scale_words, starting)
        formats(options.model, options.words)
        converters(5 * options.words, corpora)


if __name__ == "__main__":
    main()
