"""Batches from a user's files, and the account of what was read."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from urlrift.engine.events import Listener, Notice
from urlrift.engine.work import BATCH_SIZE, Batch, batched
from urlrift.store.readers import Aside, FileRead, Meter, ReadOptions, Row, Skip, read_source
from urlrift.store.readers.folder import walk
from urlrift.store.run import FileAccount, Run

MOST_NOTICES = 20


class Files:
    """Raises UsageError for a file of the wrong kind, before it has used up the `--out` folder."""

    def __init__(
        self, names: Sequence[str], options: ReadOptions, run: Run, listen: Listener
    ) -> None:
        self._options, self._run, self._listen = options, run, listen
        self._meter, self._finished = Meter(), 0
        self.mostly_lost: list[str] = []  # files with more unreadable rows than good ones
        self.paths = [
            Path(file)
            for name in names
            for file, wanted in (walk(name) if os.path.isdir(name) else [(name, True)])
            if wanted
        ]
        self._is_repeatable = all(str(path) != "-" and path.is_file() for path in self.paths)
        self.size = sum(path.stat().st_size for path in self.paths) if self._is_repeatable else None
        self._sources = [self._opened(name) for name in names]

    def __bool__(self) -> bool:
        return bool(self._sources)

    def _opened(self, name: str) -> Iterator[Row | Skip | FileRead]:
        rows, first = read_source(name, self._options, self._meter), []
        for row in rows:
            first += [row] if not self._is_repeatable else []
            if isinstance(row, Row) or len(first) == BATCH_SIZE:
                break
        if self._is_repeatable:  # so that only one file is open at a time
            return read_source(name, self._options, self._meter)
        return chain(first, rows)

    def digest(self) -> str | None:
        """Of the content and of the base, which is never stored: it may hold a password."""
        if not self._is_repeatable:
            return None
        total = hashlib.sha256(json.dumps(self._options.base).encode())
        for path in self.paths:
            with path.open("rb") as file:
                total.update(bytes(path) + hashlib.file_digest(file, "sha256").digest())
        return total.hexdigest()

    def _rows(self) -> Iterator[Row]:
        run, notices, lost = self._run, 0, 0
        for row in chain.from_iterable(self._sources):
            if isinstance(row, Row):
                yield row
            elif isinstance(row, FileRead):
                run.files.append(FileAccount(*row))
                self.mostly_lost += [row.file] * (lost > row.used)
                lost = 0
                if self.size and not row.left_out:
                    self._finished += os.path.getsize(row.file)
            else:
                run.skipped += 1
                lost += not isinstance(row, Aside)
                if not isinstance(row, Aside) and (notices := notices + 1) <= MOST_NOTICES:
                    self._listen(Notice(f"skipped {row}"))
                    if notices == MOST_NOTICES:
                        self._listen(Notice("further skipped rows are only counted"))

    def batches(self) -> Iterator[Batch]:
        for rows in batched(self._rows()):
            cases, sources, expected = zip(*rows, strict=True)
            yield Batch(cases, sources=sources, masked=self._run.masked, expected=expected)

    def done(self) -> float | None:
        return min((self._finished + self._meter.position) / self.size, 1) if self.size else None
