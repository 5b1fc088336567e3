"""A cache for functions of one piece of a URL, since most inputs share most of their pieces."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_LONGEST = 64


class Memo(dict[str, T]):
    """`memo[text]` is `function(text)`. Unlike `lru_cache`, it never fills up with long texts."""

    def __init__(self, function: Callable[[str], T], size: int = 4096) -> None:
        self._function, self._size = function, size

    def __missing__(self, text: str) -> T:
        value = self._function(text)
        if len(text) <= _LONGEST:
            if len(self) >= self._size:
                self.clear()
            self[text] = value
        return value
