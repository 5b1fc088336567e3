"""A subject's readings in the form that its shape gives them. Repro scripts carry a copy.

A rewriter gives only `href`, whose components are taken as written. A validator gives none.
"""

from collections.abc import Callable, Sequence
from typing import Any

from urlrift.compare.literal import components_as_written
from urlrift.model import CHECK, URL_COMPONENTS, Case, Reading

_NO_COMPONENTS = (None,) * len(URL_COMPONENTS)


def _rewritten(reading: Reading) -> Reading:
    if reading.href is None:
        return Reading("abstain", error="it writes no URL")
    parts: tuple[Any, ...] = ("ok", *components_as_written(reading.href), None, reading.href)
    return Reading(*parts)


def _in_shape(reading: Reading, shape: str) -> Reading:
    if reading.outcome != "ok":
        return reading
    if shape == "rewriter":
        return _rewritten(reading)
    if shape in ("validator", CHECK):
        refusal = f"Refusal: it refuses the {', '.join(sorted(reading.refused))}"
        accepted = Reading("ok", built=reading if shape == CHECK and reading.href else None)
        return Reading("reject", error=refusal) if reading.refused else accepted
    if reading[1:8] != _NO_COMPONENTS:
        return reading
    # The shape is unknown, so the reading speaks for itself.
    return _rewritten(reading) if reading.href else Reading("ok", lacks=frozenset(URL_COMPONENTS))


def handed(shape: str, cases: Sequence[Case]) -> Sequence[Case]:
    """Those that a subject of this shape is given."""
    if shape in ("parser", "unknown"):
        return cases
    return [case for case in cases if case.base is None and not case.build]


def read_as(
    shape: str, read: Callable[[Sequence[Case]], list[Reading]], cases: Sequence[Case]
) -> list[Reading]:
    if shape == "parser":
        return read(cases)
    if shape == "unknown":
        return [_in_shape(reading, shape) for reading in read(cases)]
    abstention = Reading("abstain", error=f"a {shape} takes one URL, with no base and no setter")
    readings = iter(read(handed(shape, cases)))
    return [
        _in_shape(next(readings), shape) if case.base is None and not case.build else abstention
        for case in cases
    ]
