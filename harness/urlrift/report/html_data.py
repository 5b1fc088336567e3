"""How the page's data is kept small. report-data.js undoes both steps.

A set of parsers is a hexadecimal number with a bit for each seat of the panel. A value that occurs
twice is stored once, in a table, and a negative number stands in its place.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

_SHORTEST_SHARED = 5


class Seats:
    def __init__(self, names: Sequence[str]) -> None:
        self._bits = {name: 1 << seat for seat, name in enumerate(names)}

    def __call__(self, names: Iterable[str]) -> str:
        return f"{sum(self._bits.get(name, 0) for name in set(names)):x}"


def _is_shareable(value: Any) -> bool:
    return isinstance(value, tuple) or (isinstance(value, str) and len(value) >= _SHORTEST_SHARED)


def packed(data: Any) -> str:
    """As JSON that cannot end its element. Tuples and strings are shared; no number is negative."""
    seen: Counter[Any] = Counter()
    numbers: dict[Any, int] = {}
    table: list[Any] = []

    def count(value: Any) -> None:
        if _is_shareable(value):
            seen[value] += 1
            if seen[value] > 1:
                return
        if isinstance(value, dict | list | tuple):
            for item in value.values() if isinstance(value, dict) else value:
                count(item)

    def written(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: pack(item) for key, item in value.items()}
        return list(map(pack, value)) if isinstance(value, list | tuple) else value

    def pack(value: Any) -> Any:
        if not (_is_shareable(value) and seen[value] > 1):
            return written(value)
        if value not in numbers:
            table.append(written(value))
            numbers[value] = -len(table)
        return numbers[value]

    count(data)
    return json.dumps([pack(data), table], separators=(",", ":")).replace("<", "\\u003c")
