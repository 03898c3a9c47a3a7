"""Take ranges out of a stream of sound, without clicks."""

import math
from collections.abc import Callable, Iterator

import numpy as np

Samples = np.ndarray  # (samples, channels)

_BLOCK = 2**16


def splice(
    read: Callable[[int], Samples], cuts: list[tuple[int, int]], fade: int
) -> Iterator[Samples]:
    """Blocks of the sound outside the cuts, which count samples, as does `fade`.

    A join is a crossfade that is centred on the cut's edges, so it costs no length.
    """

    def blocks(count: float) -> Iterator[Samples]:
        while count > 0 and len(block := read(int(min(count, _BLOCK)))):
            count -= len(block)
            yield block

    def faded(leaving: Samples, entering: Samples | int) -> Samples:
        gain = np.sin(np.linspace(0, np.pi / 2, len(leaving)))[:, None] ** 2
        return (leaving * (1 - gain) + entering * gain).astype(leaving.dtype)

    at = 0
    for (start, end), following in zip(cuts, [*cuts[1:], None], strict=False):
        room = min(fade, (following[0] - end) // 2) if following else fade
        half = min(room, start - at)
        yield from blocks(start - half - at)
        leaving = read(2 * half)
        # In a cut shorter than the fade, the two sides overlap.
        for _ in blocks(end - start - 2 * half):
            pass
        fresh = read(wanted := min(end - start, 2 * half))
        at = end + half
        if len(fresh) < wanted:  # The recording ends in this cut.
            yield faded(leaving[:half], 0)
        elif start == 0:
            opening = read(room)
            yield faded(np.zeros_like(opening), opening)
            at += room
        else:
            yield faded(leaving, np.concatenate([leaving, fresh])[wanted:])
    yield from blocks(math.inf)
