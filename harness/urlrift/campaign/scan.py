"""Batches from a user's files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.examine import Batch, Outcome
from urlrift.errors import UsageError
from urlrift.store.readers import DEFAULTS, Abandoned, Meter, ReadOptions, Row, Skip, read_rows
from urlrift.store.readers.folder import walk
from urlrift.store.readers.rows import ahead
from urlrift.store.run_folder import Run, RunFolder
from urlrift.text import listed

T = TypeVar("T")
BATCH_SIZE = 250
MOST_NOTICES = 20


def batched(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    source = iter(items)
    return iter(lambda: list(islice(source, size)), [])


def _nothing_read(name: str, first: Skip | None, last: Skip | None) -> str:
    cause = last if isinstance(last, Abandoned) else first
    return f"nothing could be read from {cause}" if cause else f"{name} holds no URL"


class FileSource:
    def __init__(
        self, files: Sequence[str], run: Run, listen: Listener, options: ReadOptions = DEFAULTS
    ) -> None:
        self._run, self._listen, self._options = run, listen, options
        self._unrelated: list[str] = []
        self._inputs = [(name, self._members(name)) for name in files]
        self._sizes = {
            name: os.path.getsize(name) if name != "-" and os.path.isfile(name) else None
            for _, members in self._inputs
            for name in members
        }
        sizes = [self._sizes[name] for _, members in self._inputs for name in members]
        self._total = 0 if None in sizes else sum(filter(None, sizes))
        self._finished, self._meter = 0, Meter()
        self._pipes: dict[str, Iterator[Row | Skip]] = {}
        # A file of the wrong kind fails here, before it has used up the `--out` folder.
        for given, members in self._inputs:
            self._check(given, members)

    def _members(self, given: str) -> list[str]:
        if given == "-" or not os.path.isdir(given):
            return [given]
        found = list(walk(given))
        self._unrelated += [name for name, wanted in found if not wanted]
        return [name for name, wanted in found if wanted]

    def _check(self, given: str, members: list[str]) -> None:
        readable, first, last = False, None, None
        for name in members:
            rows: Iterable[Row | Skip] = read_rows(name, options=self._options)
            if self._sizes[name] is None:  # a pipe can be read only once
                rows, self._pipes[name] = ahead(rows, BATCH_SIZE)
                readable = len(rows) == BATCH_SIZE
            for row in rows:
                if isinstance(row, Row):
                    readable = True
                    break
                first, last = first or row, row
        if not readable:
            raise UsageError(_nothing_read(given, first, last))

    def _rows(self) -> Iterator[Row]:
        self._finished, self._meter, notices = 0, Meter(), 0
        if others := listed(self._unrelated):
            self._listen(Notice(f"passed over {others}; name a file to have it read"))
        for given, members in self._inputs:
            for name in members:
                readable, first, last = False, None, None
                rows = self._pipes.get(name) or read_rows(name, False, self._options, self._meter)
                for row in rows:
                    if isinstance(row, Row):
                        readable = True
                        yield row
                        continue
                    first, last = first or row, row
                    self._run.skipped += 1
                    notices += 1
                    if isinstance(row, Abandoned):
                        self._listen(Notice(f"skipped the rest of {row}"))
                    elif notices <= MOST_NOTICES:
                        self._listen(Notice(f"skipped {row}"))
                        if notices == MOST_NOTICES:
                            self._listen(Notice("further skipped rows are only counted"))
                if not readable and name == given:
                    raise UsageError(_nothing_read(name, first, last))
                if not readable and not isinstance(last, Abandoned):
                    self._listen(Notice(_nothing_read(name, first, last)))
                self._finished += self._sizes[name] or 0
                self._meter = Meter()

    def batches(self) -> Iterator[Batch]:
        for rows in batched(self._rows()):
            cases, sources, expected = zip(*rows, strict=True)
            yield Batch(cases, True, True, sources, self._run.masked, expected)

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        pass

    def done(self) -> float | None:
        if not self._total:
            return None
        return min((self._finished + self._meter.position) / self._total, 1)
