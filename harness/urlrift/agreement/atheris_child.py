"""The process in which libFuzzer runs. It judges nothing: it reports each input, then runs it."""

import gc
import inspect
import mmap
import os
import pickle
import resource
import sys
import zlib
from collections.abc import Callable, Iterator, MutableSequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, cast

import atheris

from urlrift.agreement.atheris_orders import HEADER, Orders
from urlrift.generate.atheris_inputs import LONGEST, Mutator, decode
from urlrift.parsers.insides import own_files
from urlrift.parsers.panel import Panel, seal_for

_PARSING_IN_STDLIB = ("urllib.parse", "ipaddress", "encodings.idna", "encodings.punycode")


def _is_parser_code(function: Any) -> bool:
    if not isinstance(function, FunctionType):
        return False
    module = str(function.__globals__.get("__name__"))
    package = module.partition(".")[0]
    if package == "urlrift":
        return module.startswith("urlrift.reference")
    is_tool = package in sys.stdlib_module_names or package in ("atheris", "__main__")
    return module in _PARSING_IN_STDLIB or not is_tool


def _characters(code: CodeType) -> Iterator[str]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _characters(constant)
        elif isinstance(constant, str) and len(constant) == 1:
            yield constant


def _cache_clearers(objects: list[Any]) -> list[Callable[[], None]]:
    """A hit hides the code behind it. A function without parameters only loads a table."""
    wrapper = type(lru_cache(len))
    return [
        cached.cache_clear
        for cached in objects
        if type(cached) is wrapper
        and _is_parser_code(function := inspect.unwrap(cached))
        and inspect.signature(function).parameters
    ]


def _mutate_bytes(data: bytes, longest: int) -> bytes:
    return bytes(atheris.Mutate(data, longest))  # looked up late: `Fuzz` replaces a stub


def main(stream_fd: int, pulse_fd: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    orders: Orders = pickle.load(sys.stdin.buffer)
    pulse = cast(MutableSequence[int], memoryview(mmap.mmap(pulse_fd, 8)).cast("q"))
    seal_for(orders.specs)
    panel = Panel(orders.specs, deadline=0, pulse=pulse)
    for late in _PARSING_IN_STDLIB:
        __import__(late)

    # An import hook would miss `urllib.parse`, which is loaded already, and files loaded by path.
    objects, own = gc.get_objects(), own_files(panel)
    functions = [found for found in objects if type(found) is FunctionType]
    codes = (f.__code__ for f in functions if f.__code__.co_filename in own)
    characters = sorted({character for code in codes for character in _characters(code)})
    clearers = _cache_clearers(objects)
    for function in filter(_is_parser_code, functions):
        with suppress(Exception):  # bytecode that Atheris cannot rewrite runs as it is
            atheris.instrument_func(function)
    del objects

    def run(data: bytes) -> None:
        os.write(stream_fd, HEADER.pack(len(data)) + data)
        for clear in clearers:
            clear()
        panel.read([decode(data)], round_trip=False)

    folder = Path(orders.folder)
    flags = [
        f"-seed={zlib.crc32(orders.seed.encode()) >> 1 or 1}",
        f"-max_len={LONGEST}",
        f"-dict={folder / 'dictionary'}",
        f"-artifact_prefix={folder}/",
        "-reload=0",
        "-verbosity=0",
    ]
    mutator = Mutator(orders.seed, orders.words, characters, _mutate_bytes)
    # libFuzzer gives up when nothing has coverage, as with parsers written in C.
    target = atheris.instrument_func(run)
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *flags], target, custom_mutator=mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
