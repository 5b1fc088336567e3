"""Validation errors, under the standard's names.

A fatal error is raised. Any other is appended to the caller's list, and is not even looked for
when the caller passes None.
"""

from typing import TypeAlias

Errors: TypeAlias = list[str] | None


class Failure(ValueError):
    """The standard returns failure, after the validation error named `error`."""

    def __init__(self, error: str) -> None:
        super().__init__(error)
        self.error = error


def note(errors: Errors, name: str) -> None:
    if errors is not None:
        errors.append(name)
