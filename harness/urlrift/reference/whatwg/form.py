"""The application/x-www-form-urlencoded parser and serialiser."""

from collections.abc import Iterable

from . import percent


def parse_form(query: str) -> list[tuple[str, str]]:
    """Decode a query, given without its "?", into ordered pairs of name and value."""
    pairs = []
    for sequence in percent.scalar_values(query).replace("+", " ").split("&"):
        if sequence:
            name, _, value = sequence.partition("=")
            pairs.append((percent.decode(name), percent.decode(value)))
    return pairs


def serialize_form(pairs: Iterable[tuple[str, str]]) -> str:
    """Encode ordered pairs of name and value as a query, without its "?"."""
    return "&".join(f"{_encode(name)}={_encode(value)}" for name, value in pairs)


def _encode(text: str) -> str:
    return percent.FORM.encode(percent.scalar_values(text)).replace("%20", "+")
