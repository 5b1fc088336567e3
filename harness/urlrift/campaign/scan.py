"""Batches from a user's files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.examine import Batch, Outcome
from urlrift.errors import UsageError
from urlrift.store.readers import ReadOptions, Row, Skip, TooLong, read_rows
from urlrift.store.run_folder import Run, RunFolder

T = TypeVar("T")
BATCH_SIZE = 250
_DEFAULTS = ReadOptions()


def batched(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    source = iter(items)
    return iter(lambda: list(islice(source, size)), [])


class FileSource:
    def __init__(
        self, files: Sequence[str], run: Run, listen: Listener, options: ReadOptions = _DEFAULTS
    ) -> None:
        self._files, self._run, self._listen = files, run, listen
        # A file of the wrong kind fails here, before it has used up the `--out` folder.
        self._batches = batched(self._rows())
        self._first = list(islice(self._batches, 1))

    def _rows(self) -> Iterator[Row]:
        for name in self._files:
            row = None
            for row in read_rows(name):
                if isinstance(row, Skip):
                    if not isinstance(row, TooLong):
                        raise UsageError(str(row))
                    self._run.skipped += 1
                    self._listen(Notice(f"skipped {row}"))
                else:
                    yield row
            if row is None:
                self._listen(Notice(f"{name} holds no URL"))

    def batches(self) -> Iterator[Batch]:
        for rows in chain(self._first, self._batches):
            cases, sources, expected = zip(*rows, strict=True)
            yield Batch(cases, True, True, sources, self._run.masked, expected)

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        pass

    def done(self) -> float | None:
        return None
