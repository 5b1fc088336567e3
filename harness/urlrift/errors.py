"""The one error that users are meant to see."""


class UsageError(Exception):
    """Wrong usage, input or set-up. The message is one line that names the cause."""


def internal_error(error: BaseException) -> str:
    """One line for an unforeseen exception. Its message may quote an input, so it is left out."""
    import os
    import traceback

    if os.environ.get("URLRIFT_DEBUG"):
        return " | ".join(" ".join(part.split()) for part in traceback.format_exception(error))
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"unexpected {type(error).__name__} in {frame.name} ({os.path.basename(frame.filename)}:"
        f"{frame.lineno}); set URLRIFT_DEBUG=1 for the traceback"
    )


def message_of(error: Exception) -> str:
    """One line for any exception."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) if isinstance(error, UsageError | OSError) else internal_error(error)
