"""The one error that users are meant to see."""


class UsageError(Exception):
    """Wrong usage, input or set-up. The message is one line that names the cause."""
