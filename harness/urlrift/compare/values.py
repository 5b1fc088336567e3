"""A reading's components as text for people."""

from urlrift.model import Reading
from urlrift.text import quoted

_MOST_PARAMS = 6


def shown(reading: Reading, component: str) -> str:
    if component != "params":
        return quoted(getattr(reading, component))
    if reading.params is None:
        return "(not decoded)"
    pairs = [f"{quoted(key)}={quoted(value)}" for key, value in reading.params[:_MOST_PARAMS]]
    return f"[{', '.join(pairs + ['…'] * (len(reading.params) > _MOST_PARAMS))}]"
