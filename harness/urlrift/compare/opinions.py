"""What a comparison left out. Silence is not agreement.

A parser has an opinion on a component when it gives that component, or refuses the input.
"""

from collections.abc import Mapping, Sequence

from urlrift.compare.comparison import Comparer
from urlrift.compare.forms import FIELDS
from urlrift.model import URL_COMPONENTS, Reading


def by_name(comparer: Comparer, readings: Sequence[Reading]) -> dict[str, Reading]:
    """Each reading, with what its parser never gives, so that it can be shown on its own."""
    named = dict(zip(comparer.names, readings, strict=True))
    for (name, reading), shape in zip(named.items(), comparer.shapes, strict=True):
        if shape.lacks and reading.outcome == "ok" and not comparer.hops:
            never = {FIELDS[field] for field in shape.lacks}.intersection(URL_COMPONENTS)
            params = None if FIELDS.index("params") in shape.lacks else reading.params
            named[name] = reading._replace(lacks=reading.lacks | never, params=params)
    return named


def has_opinion(reading: Reading, component: str) -> bool:
    if reading.outcome != "ok":
        return reading.outcome != "abstain"
    return reading.params is not None if component == "params" else component not in reading.lacks


def not_compared(readings: Mapping[str, Reading]) -> dict[str, list[str]]:
    """Parser → the components on which it was held against no other. `readings` are `by_name`."""
    gaps: dict[str, list[str]] = {name: [] for name in readings}
    for component in URL_COMPONENTS:
        speakers = [name for name, one in readings.items() if has_opinion(one, component)]
        for name in readings:
            if name not in speakers or len(speakers) < 2:
                gaps[name].append(component)
    return {name: components for name, components in gaps.items() if components}
