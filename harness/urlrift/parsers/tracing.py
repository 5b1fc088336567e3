"""The lines that a Python subject runs on one case. Standard library only: see serve.py.

A trace must depend on the case alone, whatever was read before it. So a case is first read
untraced, which gets lazy imports and compiled patterns out of the way, and then the caches that
would hide its lines are cleared.
"""

from __future__ import annotations

import functools
import gc
import os
import sys
import sysconfig
from types import FrameType
from typing import Any

from urlrift.parsers.reader import describe

# The standard library is plumbing, apart from these, which read URLs and their parts.
_TRACED_IN_STDLIB = ("urllib/", "ipaddress.py", "posixpath.py", "encodings/idna.py")
_MOST_EVENTS = 20_000  # a long input must not run past the deadline for being traced
_HERE = os.path.dirname(os.path.abspath(__file__))
_LRU_CACHE = type(functools.lru_cache(maxsize=1)(len))


@functools.lru_cache(maxsize=None)  # noqa: UP033 - Python 3.8
def _shown_name(file: str) -> str:
    """From the deepest folder that imports start at. Empty for a file that is not traced."""
    if not os.path.isfile(file):  # frozen, or made by `exec`
        return ""
    file = os.path.abspath(file)
    ours = (os.path.dirname(_HERE), *getattr(sys.modules.get("urlrift_adapters"), "__path__", ()))
    if file.startswith(tuple(os.path.join(folder, "") for folder in ours)):
        return ""
    roots = [os.path.join(os.path.abspath(one), "") for one in sys.path]
    root = max((one for one in roots if file.startswith(one)), key=len, default="")
    name = file[len(root) :] if root else os.path.basename(file)
    if root == os.path.join(sysconfig.get_path("stdlib"), ""):
        return name if name.startswith(_TRACED_IN_STDLIB) else ""
    here = os.path.join(os.getcwd(), "")
    is_installed = os.path.isdir(root) and any(n.endswith("-info") for n in os.listdir(root))
    return file[len(here) :] if file.startswith(here) and not is_installed else name


def _is_worth_clearing(cache: Any) -> bool:
    """A function without parameters only loads a table."""
    wrapped = getattr(cache, "__wrapped__", None)
    code = getattr(wrapped, "__code__", None)
    if code is None:  # a cache around a class, or around compiled code
        package = str(getattr(wrapped, "__module__", None) or "builtins").partition(".")[0]
        return package not in ("builtins", "functools", "urlrift")
    takes_input = code.co_argcount or code.co_kwonlyargcount or code.co_flags & 0x0C
    return bool(takes_input and code.co_filename != __file__ and _shown_name(code.co_filename))


class Tracer:
    def __init__(self, read: Any, adapter_file: str = "") -> None:
        """`adapter_file` is a built-in adapter that was loaded by its path, and is left out."""
        self._read, self._left_out = read, adapter_file
        self._clearers: list[Any] = []
        self._modules = 0  # how many there were when the caches were last looked for

    def _clear_caches(self) -> None:
        if self._modules != len(sys.modules):
            caches = [one for one in gc.get_objects() if type(one) is _LRU_CACHE]
            self._clearers = [one.cache_clear for one in caches if _is_worth_clearing(one)]
            if clear := getattr(sys.modules.get("urllib.parse"), "clear_cache", None):
                self._clearers.append(clear)  # before Python 3.11, its cache is a plain dict
            self._modules = len(sys.modules)
        for clear in self._clearers:
            clear()

    def lines(self, text: str, base: str | None, built: Any) -> frozenset[str]:
        """Each as `relative/path.py:LINE`."""
        reached: set[tuple[str, int]] = set()
        left, left_out = _MOST_EVENTS, self._left_out

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal left
            if event == "line":
                reached.add((frame.f_code.co_filename, frame.f_lineno))
                left -= 1
                if not left:
                    sys.settrace(None)
            return on_line

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            file = frame.f_code.co_filename
            if frame.f_code is describe.__code__:  # wording an error is no part of the reading
                sys.settrace(None)
            return on_line if file != left_out and _shown_name(file) else None

        self._clear_caches()  # or a hit would leave what lies behind it cold
        self._read(text, base, built)
        self._clear_caches()
        before, collects = sys.gettrace(), gc.isenabled()
        gc.disable()  # a collection would run the finalisers of earlier cases
        sys.settrace(on_call)
        try:
            self._read(text, base, built)
        finally:
            sys.settrace(before)
            if collects:
                gc.enable()
        return frozenset([f"{_shown_name(file)}:{line}" for file, line in reached])
