"""The application/x-www-form-urlencoded parser."""

from . import percent


def parse_form(query: str) -> list[tuple[str, str]]:
    """Decode a query, given without its "?", into ordered pairs of name and value."""
    pairs = []
    for sequence in percent.scalar_values(query).replace("+", " ").split("&"):
        if sequence:
            name, _, value = sequence.partition("=")
            pairs.append((percent.decode(name), percent.decode(value)))
    return pairs
