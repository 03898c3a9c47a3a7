"""Keeps workers busy with later inputs while the results are taken in order."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from spacy_disfl.errors import DisflError
from spacy_disfl.loading import PipelineError
from spacy_disfl.scale.workers import Pending, Workers, unwrap

# An input's name, and its text in blocks. A None says that the next block may be long in coming.
Source = tuple[str, Iterable[str | None]]


class Feed:
    """Reads no further ahead than the workers need, so memory does not grow with the input."""

    def __init__(self, workers: Workers, sources: Iterable[Source]) -> None:
        self._workers = workers
        self._pending = self._submit(sources)
        self._taken = 0  # how many sources' results have been asked for

    def next_results(self) -> Iterator[bytes]:
        """The results of the next source's blocks. What was left of the one before is dropped."""
        self._taken += 1
        for number, pending in self._pending:
            if number == self._taken:
                if pending is None:
                    return
                yield pending()

    def _submit(self, sources: Iterable[Source]) -> Iterator[tuple[int, Pending | None]]:
        """Each task with the number of its source, and None at the end of each source."""
        queue: deque[tuple[int, Pending | None]] = deque()

        def release(keep: int) -> Iterator[tuple[int, Pending | None]]:
            while len(queue) > keep:
                yield queue.popleft()

        # Twice, since a whole file takes two places: its task and its end.
        lookahead = 2 * self._workers.lookahead
        for number, (name, blocks) in enumerate(sources, 1):
            try:
                for block in blocks:
                    if block is not None:
                        queue.append((number, self._workers.submit(name, block)))
                    yield from release(0 if block is None else lookahead)
                    if number < self._taken:
                        break
            except PipelineError:
                raise
            except DisflError as error:
                queue.append((number, partial(unwrap, error)))
            queue.append((number, None))
            yield from release(lookahead)
        yield from release(0)
