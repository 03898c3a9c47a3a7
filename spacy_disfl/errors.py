from collections.abc import Iterator
from contextlib import contextmanager


class DisflError(ValueError):
    """Bad input or a bad setting. The message is one line, and names the cause and the remedy."""


def one_line(error: Exception) -> str:
    """Another library's message, short enough to quote in ours."""
    return " ".join(str(error).split())[:160]


@contextmanager
def reading_model(what: str) -> Iterator[None]:
    """Turn whatever a damaged file makes msgpack, JSON, safetensors or torch raise into a line."""
    try:
        yield
    except DisflError as error:
        raise DisflError(f"{what} {error}") from None
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:120]}"
        raise DisflError(f"{what} is damaged ({cause}). Copy or install it again.") from error


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For a module that is run as a program: bad input ends it with a line, not a traceback."""
    try:
        yield
    except DisflError as error:
        raise SystemExit(f"error: {error}") from None
