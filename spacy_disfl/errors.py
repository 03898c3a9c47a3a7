class DisflError(ValueError):
    """Bad input or a bad setting. The message is one line, and names the cause and the remedy."""


def one_line(error: Exception) -> str:
    """Another library's message, short enough to quote in ours."""
    return " ".join(str(error).split())[:160]
