"""The workers of a Dask cluster."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.loading import PipelineError
from spacy_disfl.scale.workers import (
    TASKS_PER_WORKER,
    Job,
    Pending,
    Workers,
    attempt,
    fatal_to_workers,
    unwrap,
)

if TYPE_CHECKING:
    from distributed import Future

_CONNECT_SECONDS = 5
# Enough tasks for this many, so that workers that join later have something to do.
_MIN_WORKERS = 4


class Cluster(Workers):
    """A client of the scheduler at `address`, which hands a dead worker's tasks to another."""

    def __init__(self, job: Job, address: str) -> None:
        super().__init__(job)
        try:
            import distributed
        except ImportError:
            raise DisflError("--scheduler needs Dask: pip install 'spacy-disfl[dask]'.") from None
        self._address = address
        self._futures: WeakSet[Future] = WeakSet()
        try:
            self._client: Any = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
            self.size = len(self._client.nthreads())
        except Exception as error:  # Each of Dask's transports has its own.
            raise DisflError(
                f"Cannot reach a Dask scheduler at {address} ({_cause(error)}). "
                "Give the address that `dask scheduler` prints."
            ) from None
        self.lookahead = TASKS_PER_WORKER * max(self.size, _MIN_WORKERS)

    def submit(self, name: str, text: str) -> Pending:
        return partial(self._result, self._send(name, text), name, text)

    def close(self) -> None:
        self._client.close()

    def _send(self, name: str, text: str) -> Future:
        try:
            # Bound here, since Dask would search arguments for keys and print them in its logs.
            future = self._client.submit(partial(attempt, self.job, name, text), pure=False)
        except Exception as error:
            raise self._failure(error) from None
        self._futures.add(future)
        return future

    def _result(self, future: Future, name: str, text: str) -> bytes:
        from distributed import KilledWorker

        try:
            if isinstance(future.exception(), KilledWorker):
                # Dask also blames the tasks that were queued on the worker, so try this one alone.
                for other in list(self._futures):
                    other.exception()  # waits for it
                future = self._send(name, text)
            outcome = future.result()
        except KilledWorker:
            outcome = fatal_to_workers(name)
        except PipelineError:
            raise
        except Exception as error:
            raise self._failure(error) from None
        return unwrap(outcome)

    def _failure(self, error: Exception) -> PipelineError:
        return PipelineError(
            f"The cluster at {self._address} failed ({_cause(error)}). Check that it is running, "
            "with the same spacy-disfl on the scheduler and every worker, and run this again."
        )


def _cause(error: Exception) -> str:
    return one_line(error) or type(error).__name__
