"""How the experiments write their results."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy_disfl.files import atomic_path, make_room


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table. Floats get one decimal."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{c:.1f}" if isinstance(c, float) else str(c) for c in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def write_text(path: Path, text: str) -> None:
    with atomic_path(make_room(path)) as temporary:
        temporary.write_text(text, encoding="utf-8")
