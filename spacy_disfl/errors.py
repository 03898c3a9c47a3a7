class DisflError(ValueError):
    """Bad input or a bad setting. The message is one line, and names the cause and the remedy."""
