"""What all kinds of workers share. They get text and give bytes, and never touch a file."""

from collections.abc import Callable
from functools import partial

from spacy_disfl.errors import DisflError

# From a file's name and its text, or some lines of it, to the result.
Job = Callable[[str, str], bytes]
# Waits for a result, and returns it or raises its DisflError.
Pending = Callable[[], bytes]

# Results are taken in order, so each worker needs a few tasks in hand to stay busy.
TASKS_PER_WORKER = 4


class Workers:
    """The simplest kind: this process does each task when its result is asked for."""

    lookahead = 0  # how many further tasks to submit before waiting for the first

    def __init__(self, job: Job) -> None:
        self.job = job

    def submit(self, name: str, text: str) -> Pending:
        return partial(self.job, name, text)

    def close(self) -> None:
        """Abandon whatever is not done."""


def attempt(job: Job, name: str, text: str) -> bytes | DisflError:
    """Run in a worker, where no error may end the other files' work."""
    try:
        return job(name, text)
    except DisflError as error:
        return error
    except Exception as error:
        return DisflError(
            f"{name} failed with {type(error).__name__}: {str(error)[:200]}. "
            "Run it without --jobs or --scheduler for the details."
        )


def unwrap(outcome: bytes | DisflError) -> bytes:
    if isinstance(outcome, DisflError):
        raise outcome
    return outcome


def fatal_to_workers(name: str) -> DisflError:
    return DisflError(
        f"Every worker that took {name} died, perhaps for lack of memory. "
        "Split it up, or run fewer workers."
    )
