"""Worker processes on this machine.

The standard library's pools lose a task, or the whole pool, when one worker is killed.
"""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, cast

from spacy_disfl.errors import DisflError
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

_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_TRIES = 3


@dataclass
class _Task:
    name: str
    text: str
    tries: int = 0
    outcome: bytes | DisflError | None = None


class Pool(Workers):
    """Up to `size` processes, started as needed. `load` runs before a fork, so they share it."""

    def __init__(self, job: Job, size: int, load: Callable[[], object]) -> None:
        super().__init__(job)
        self.lookahead = TASKS_PER_WORKER * size
        self._size = size
        self._load = load
        self._waiting: deque[_Task] = deque()
        self._processes: dict[Connection, BaseProcess] = {}
        self._busy: dict[Connection, _Task] = {}
        # Read when spaCy is imported. Otherwise every worker would start a thread for every core.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

    def submit(self, name: str, text: str) -> Pending:
        task = _Task(name, text)
        self._waiting.append(task)
        self._advance(timeout=0)
        return partial(self._result, task)

    def close(self) -> None:
        for pipe in list(self._processes):
            self._stop(pipe)

    def _result(self, task: _Task) -> bytes:
        while task.outcome is None:
            self._advance(timeout=None)
        return unwrap(task.outcome)

    def _advance(self, timeout: float | None) -> None:
        # A dead worker's pipe is ready too, whether or not it had a task.
        for pipe in cast(list[Connection], wait(list(self._processes), timeout)):
            self._collect(pipe)
        while self._waiting and len(self._busy) < self._size:
            idle = self._processes.keys() - self._busy.keys()
            pipe = idle.pop() if idle else self._start()
            task = self._busy[pipe] = self._waiting.popleft()
            task.tries += 1
            with suppress(OSError):  # `_collect` will find it dead.
                pipe.send((task.name, task.text))

    def _collect(self, pipe: Connection) -> None:
        task = self._busy.pop(pipe, None)
        try:
            outcome = pipe.recv()
        except EOFError, OSError:
            self._stop(pipe)
            if task and task.tries < _TRIES:
                self._waiting.appendleft(task)
                return
            outcome = task and fatal_to_workers(task.name)
        if task:
            task.outcome = outcome

    def _start(self) -> Connection:
        context: Any = multiprocessing.get_context(_START_METHOD)
        if is_forked := _START_METHOD == "fork":
            self._load()
        try:
            ours, theirs = context.Pipe()
            inherited = [ours, *self._processes] if is_forked else []
            process = context.Process(
                target=_serve, args=(self.job, theirs, inherited), daemon=True
            )
            process.start()
        except OSError as error:
            raise PipelineError(f"Cannot start a worker: {error.strerror}. Lower --jobs.") from None
        theirs.close()
        self._processes[ours] = process
        return ours

    def _stop(self, pipe: Connection) -> None:
        process = self._processes.pop(pipe)
        process.kill()
        process.join()
        pipe.close()


def _serve(job: Job, pipe: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    for end in inherited:  # Only the parent may hold these, so that its death ends the workers.
        end.close()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(attempt(job, *pipe.recv()))
