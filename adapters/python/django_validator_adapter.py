"""Django's URLValidator, as a model's URLField applies it."""

from __future__ import annotations

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

DISTRIBUTION = "django"
TOLD_SHAPE = "validator"
REFUSALS = (ValidationError,)

# Its own message is translated, which would load Django's settings. Those are the user's to load.
_VALIDATE = URLValidator(message="not a valid URL")


def parse(url: str) -> dict[str, object]:
    _VALIDATE(url)
    return {}
