"""Bytes to numbered lines."""

import re
from collections.abc import Iterable, Iterator

import webencodings

from urlrift.model import MAX_INPUT_LENGTH
from urlrift.store.readers.rows import Skip, TooLong, Unreadable

# An input at the limit, with every character a JSON escape of a surrogate pair, and room to spare.
LONGEST_LINE = MAX_INPUT_LENGTH * 16
UNDECODED = re.compile("[\udc80-\udcff]")
NOT_UTF8 = "not UTF-8; save the file as UTF-8 or UTF-16"

Lines = Iterable[tuple[int, str | Skip]]


def decoded(chunks: Iterable[bytes], encoding: str = "utf-8") -> Iterator[str]:
    """A byte order mark overrules the encoding. A bad byte becomes a lone surrogate."""
    try:
        texts = webencodings.iter_decode(chunks, encoding, errors="surrogateescape")[0]
        head = next(texts, "")
        if len(head) > 8 and head.count("\0") > len(head) // 3:  # UTF-32, or UTF-16 with no mark
            raise Unreadable("full of NUL bytes; save the file as UTF-8")
        yield head
        yield from texts
    except UnicodeDecodeError as error:
        raise Unreadable(f"not valid {error.encoding}: {error.reason}") from None


def undecoded(text: str) -> bool:
    return not text.isascii() and bool(UNDECODED.search(text))


def numbered(chunks: Iterable[str], name: str) -> Lines:
    """Lines, each still with the CR of a CRLF. One that is too long is never held."""
    number, pending, overflowed, line_end = 0, "", False, None
    for chunk in chunks:
        pending += chunk
        # A carriage return ends a line only in a file that has no line feeds.
        line_end = line_end or ("\n" if "\n" in pending else "\r" if "\r" in pending[:-1] else None)
        if line_end and line_end in pending:
            *complete, pending = pending.split(line_end)
            for line in complete:
                number += 1
                too_long = overflowed or len(line) > LONGEST_LINE
                yield number, TooLong(f"{name}:{number}") if too_long else line
                overflowed = False
        if overflowed or len(pending) > LONGEST_LINE:
            pending, overflowed = "", True
    if pending or overflowed:
        yield number + 1, TooLong(f"{name}:{number + 1}") if overflowed else pending


def first_lines(head: str) -> list[str]:
    """The lines of a file's first chunk that are not blank, to recognise its format by."""
    lines = (line for _, line in numbered([head], "") if isinstance(line, str))
    return [line.removesuffix("\r") for line in lines if line.strip()]
