"""A reading's components as text for people."""

from urlrift.model import Reading
from urlrift.text import quoted

_PAIR_WIDTH = 20


def shown(reading: Reading, component: str, limit: int = 120) -> str:
    """`limit` is roughly the most characters to show."""
    if component in reading.lacks:
        return "(not compared)"
    if component in reading.refused:
        return "(refused)"
    if component != "params":
        return quoted(getattr(reading, component), limit)
    if reading.params is None:
        return "(not decoded)"
    most = limit // _PAIR_WIDTH
    pairs = [f"{quoted(key, limit)}={quoted(value, limit)}" for key, value in reading.params[:most]]
    return f"[{', '.join(pairs + ['…'] * (len(reading.params) > most))}]"
