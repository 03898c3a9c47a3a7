"""Runs each step once, in a pool of processes, and keeps what it makes."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

from spacy_disfl.errors import DisflError
from spacy_disfl.reranking.store import Key, Store, fingerprint

logger = logging.getLogger(__name__)
Step = Callable[..., dict[str, bytes]]  # step(store, *arguments), a pure function
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def together[Result](function: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
    """As `map`, but all at once, for calls that spend their time waiting on a `Runner`."""
    calls = list(zip(*arguments, strict=True))
    threads = ThreadPoolExecutor(max(len(calls), 1))
    try:
        return list(threads.map(lambda call: function(*call), calls))
    finally:
        threads.shutdown(wait=False)


class Runner:
    """Any thread may ask for a step. With one job, steps run in this process."""

    def __init__(self, store: Store, jobs: int) -> None:
        self.store = store
        self._asked: dict[Key, Future[float]] = {}
        self._lock = threading.Lock()
        self._pool: Executor = ThreadPoolExecutor(1)
        if jobs > 1:
            for name in _THREAD_LIMITS:
                os.environ.setdefault(name, "1")
            # Not forked: a child cannot use the CUDA of a parent that has touched it.
            self._pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _enlist)

    def run(self, step: Step, *arguments: Any) -> Key:
        return self.run_all(step, [arguments])[0]

    def run_all(self, step: Step, calls: Iterable[tuple[Any, ...]]) -> list[Key]:
        try:
            keys = [self._ask(step, arguments) for arguments in calls]
            for key in keys:
                if key in self._asked:
                    self._asked[key].result()
        except BrokenProcessPool:
            raise DisflError(
                "A worker died, perhaps for want of memory. Run again with fewer jobs; "
                "finished steps are kept."
            ) from None
        return keys

    def _ask(self, step: Step, arguments: tuple[Any, ...]) -> Key:
        key = f"{step.__name__}-{fingerprint(arguments)}"
        with self._lock:
            if key not in self._asked and key not in self.store:
                self._asked[key] = self._pool.submit(_perform, self.store, key, step, arguments)
                self._asked[key].add_done_callback(partial(_report, key))
        return key

    def close(self) -> None:
        """Drop whatever is unfinished."""
        if isinstance(self._pool, ProcessPoolExecutor):
            self._pool.kill_workers()
        self._pool.shutdown(wait=False, cancel_futures=True)


def _perform(store: Store, key: Key, step: Step, arguments: tuple[Any, ...]) -> float:
    began = time.monotonic()
    store.write(key, step(store, *arguments))
    return time.monotonic() - began


def _report(key: Key, future: Future[float]) -> None:
    if not future.cancelled() and not future.exception():
        logger.debug("%s took %.1f s", key, future.result())


def _enlist() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
