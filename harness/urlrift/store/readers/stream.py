"""A file's bytes in chunks, unpacked where they are gzipped."""

import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO

from urlrift.store.readers.rows import Unreadable

CHUNK = 1 << 16
_BLOCK = 1 << 18
_BOMB = 16 << 20
# A busy log packs as well as one repeated URL. Between these ratios, a new line tells them apart.
_HIGH_RATIO, _ABSURD_RATIO = 100, 600
_OTHER_KINDS = (
    b"7z\xbc\xaf",
    b"\xfd7zXZ",
    b"\x28\xb5\x2f\xfd",
    *(b"BZh%d1AY" % level for level in range(1, 10)),
    b"\x1f\x8b",
)


class Meter:
    """How far into a file the reader is."""

    position = 0


class _Sips:
    """Feeds gzip a little at a time, so that the ratio of each block is known."""

    def __init__(self, head: bytes, file: IO[bytes], meter: Meter) -> None:
        self._head, self._file, self._meter = head, file, meter

    def read(self, size: int) -> bytes:
        data, self._head = self._head[:size], self._head[size:]
        data = data or self._file.read(min(size, 256))
        self._meter.position += len(data)
        return data


def _inflated(source: _Sips) -> Iterator[bytes]:
    block, fault = bytearray(), None
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as file:  # type: ignore[call-overload]
            while piece := file.read1(_BLOCK - len(block)):
                block += piece
                if len(block) == _BLOCK:
                    yield bytes(block)
                    block.clear()
    except EOFError:
        fault = "truncated"
    except (gzip.BadGzipFile, zlib.error):
        fault = "damaged"
    yield bytes(block)
    if fault:
        raise Unreadable(f"the gzip data is {fault}")


def _defused(blocks: Iterator[bytes], meter: Meter) -> Iterator[bytes]:
    """Suspect blocks are held back, so that no time goes into parsing a bomb."""
    held: list[bytes] = []
    start, seen = 0, set[bytes]()
    try:
        for block in blocks:
            held.append(block)
            ratio = len(held) * _BLOCK / max(meter.position - start, 1)
            lines = set(block.split(b"\n")[1:-1]) if ratio > _HIGH_RATIO else None
            if lines is None or (ratio < _ABSURD_RATIO and seen and not lines <= seen):
                yield from held
                held, start = [], meter.position
            elif len(held) * _BLOCK >= _BOMB:
                break
            seen = lines or set()
        else:
            yield from held
            return
    except Unreadable:
        yield from held
        raise
    raise Unreadable("refused as a gzip bomb; if you trust the file, unpack it first")


def _plain(head: bytes, file: IO[bytes], meter: Meter) -> Iterator[bytes]:
    for chunk in iter(partial(file.read, CHUNK), b""):
        chunk, head = head + chunk, b""
        meter.position += len(chunk)
        yield chunk
    yield head


def unpacked(file: IO[bytes], meter: Meter) -> tuple[bytes, Iterator[bytes]]:
    """The first chunk, and those after it."""
    magic = file.read(2)
    if magic == b"\x1f\x8b":
        chunks = _defused(_inflated(_Sips(magic, file, meter)), meter)
    else:
        chunks = _plain(magic, file, meter)
    head = next(chunks, b"")
    if head.startswith(_OTHER_KINDS):
        raise Unreadable("an archive other than a single gzip; unpack it")
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("an old or encrypted Office file; save it as xlsx or CSV, unprotected")
    return head, chunks
