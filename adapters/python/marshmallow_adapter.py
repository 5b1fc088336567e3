"""marshmallow's validate.URL, as its Url field applies it."""

from __future__ import annotations

from marshmallow import ValidationError, validate

DISTRIBUTION = "marshmallow"
TOLD_SHAPE = "validator"
REFUSALS = (ValidationError,)

_VALIDATE = validate.URL()


def parse(url: str) -> dict[str, object]:
    _VALIDATE(url)
    return {}
