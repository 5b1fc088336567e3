"""Bytes to numbered lines, and the plain list with one URL on each."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

import webencodings

from urlrift.errors import UsageError
from urlrift.model import MAX_INPUT_LENGTH, Case
from urlrift.store.readers.rows import Row, Skip, TooLong

# An input at the limit, with every character a JSON escape of a surrogate pair, and room to spare.
LONGEST_LINE = MAX_INPUT_LENGTH * 16
_UNDECODED = re.compile("[\udc80-\udcff]")

Lines = Iterable[tuple[int, str | Skip]]


def decoded(file: IO[bytes], name: str) -> Iterator[str]:
    """UTF-8, or what a byte order mark says. A bad byte becomes a lone surrogate."""
    chunks = iter(partial(file.read, 1 << 16), b"")
    try:
        texts = webencodings.iter_decode(chunks, "utf-8", errors="surrogateescape")[0]
        head = next(texts, "")
        if len(head) > 8 and head.count("\0") > len(head) // 3:  # UTF-32, or UTF-16 with no mark
            raise UsageError(f"{name} is full of NUL bytes; save the file as UTF-8")
        yield head
        yield from texts
    except UnicodeDecodeError as error:
        raise UsageError(f"{name} is not valid {error.encoding}: {error.reason}") from None


def numbered(chunks: Iterable[str], name: str) -> Lines:
    """Lines without their ends. One that is too long is passed over without being held."""
    number, pending, overflowed, line_end = 0, "", False, None

    def checked(line: str) -> str | Skip:
        if overflowed or len(line) > LONGEST_LINE:
            return TooLong(f"{name}:{number}")
        if not line.isascii() and _UNDECODED.search(line):
            return Skip(f"{name}:{number}", "not UTF-8; save the file as UTF-8 or UTF-16")
        return line

    for chunk in chunks:
        pending += chunk
        # A carriage return ends a line only in a file that has no line feeds.
        line_end = line_end or ("\n" if "\n" in pending else "\r" if "\r" in pending[:-1] else None)
        *complete, pending = pending.split(line_end or "\n")
        for line in complete:
            number += 1
            yield number, checked(line.removesuffix("\r"))
            overflowed = False
        if len(pending) > LONGEST_LINE:
            pending, overflowed = "", True
    if pending or overflowed:
        number += 1
        yield number, checked(pending.removesuffix("\r"))


def read(lines: Lines, name: str) -> Iterator[Row | Skip]:
    for number, line in lines:
        if isinstance(line, Skip):
            yield line
        elif line.strip(" \t"):
            yield Row(Case(line), f"{name}:{number}")
