"""Counts for every pair of parsers, from counts for sets of them.

A hundred parsers make five thousand pairs, too many to visit for each input. So the counts of one
parser against all the others are lanes of one integer, and one addition raises them all.
"""

import sys
from collections import defaultdict
from functools import lru_cache

from urlrift.compare.comparison import members

_LANE_BYTES = 8


@lru_cache(maxsize=8192)
def _lanes(parsers: int) -> int:
    return sum(1 << 8 * _LANE_BYTES * parser for parser in members(parsers))


class PairCounts:
    def __init__(self, size: int) -> None:
        self._size = size
        self._against: defaultdict[int, int] = defaultdict(int)  # a set of parsers → lanes

    def add(self, left: int, right: int, inputs: int) -> None:
        """For each parser of the one set against each of the other."""
        self._against[left] += _lanes(right) * inputs

    def rows(self) -> list[memoryview]:
        """`rows()[i][j]` is the count with i on the left and j on the right."""
        rows = [0] * self._size
        for left, lanes in self._against.items():
            for parser in members(left):
                rows[parser] += lanes
        length = self._size * _LANE_BYTES
        order = 1 if sys.byteorder == "little" else -1
        return [memoryview(row.to_bytes(length, sys.byteorder)).cast("Q")[::order] for row in rows]
