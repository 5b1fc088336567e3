"""A file, a folder or stdin to rows, with an account of each file."""

import os
from collections.abc import Generator, Iterator

from urlrift.errors import UsageError
from urlrift.store.readers.file import check, read_file
from urlrift.store.readers.folder import walk
from urlrift.store.readers.rows import (
    Abandoned,
    Aside,
    FileRead,
    Job,
    NeedsOption,
    ReadOptions,
    Row,
    Skip,
)
from urlrift.store.readers.stream import Meter

DEFAULTS = ReadOptions()


class NoUrls(UsageError):
    """The source has no rows at all, not even bad ones."""


def read_rows(
    name: str, json_lines: bool = False, options: ReadOptions = DEFAULTS, meter: Meter | None = None
) -> Iterator[Row | Skip]:
    """The rows of a file, or of stdin for `-`. A fault that ends the file is the last of them."""
    check(options)
    job = Job(name, options, options.format or ("jsonl" if json_lines else None))
    row = None
    try:
        for row in read_file(job, meter or Meter()):
            yield row
    except NeedsOption as error:
        if row:
            raise UsageError(f"{name}: {error}") from None
        yield Abandoned(name, str(error))


def _accounted(
    name: str, options: ReadOptions, meter: Meter, in_folder: bool
) -> Generator[Row | Skip, None, FileRead]:
    job, meter.position = Job(name, options, options.format), 0
    used, skipped, problem = 0, 0, None
    cause: Skip | None = None
    try:
        for row in read_file(job, meter):
            if isinstance(row, Row):
                used += 1
            else:
                skipped += 1
                if isinstance(row, Abandoned):
                    problem = row.reason
                elif cause is None or (isinstance(cause, Aside) and not isinstance(row, Aside)):
                    cause = row
            yield row
    except (NeedsOption, OSError) as error:
        problem = (error.strerror if isinstance(error, OSError) else None) or str(error)
        if not in_folder:
            raise UsageError(f"{name}: {problem}") from None
        skipped += 1
        yield Abandoned(name, problem)
    if not used and not problem:
        problem = str(cause) if cause else "it holds no URL"
    return FileRead(name, job.format, job.field, used, skipped, problem)


def _nothing_read(name: str, account: FileRead | None) -> UsageError:
    if account is None:
        return NoUrls(f"{name} holds no URL")
    problem = account.problem or ""
    place = "" if problem.startswith(f"{account.file}:") else f"{account.file}: "
    return UsageError(f"nothing could be read from {place}{problem}")


def read_source(
    name: str, options: ReadOptions, meter: Meter | None = None
) -> Iterator[Row | Skip | FileRead]:
    """Each file's rows and skips, and then its `FileRead`. `meter` starts anew with each file.

    Raises UsageError if `name` gave no row, or is a file that needs an option.
    """
    check(options)
    is_folder = name != "-" and os.path.isdir(name)
    used, failed = 0, None
    # Listed at once, since the caller may write into the folder.
    for file, wanted in list(walk(name)) if is_folder else [(name, True)]:
        if not wanted:
            yield FileRead(file, None, None, 0, 0, left_out=True)
            continue
        account = yield from _accounted(file, options, meter or Meter(), is_folder)
        used += account.used
        if not account.used and account.skipped:
            failed = failed or account
        if is_folder or used:
            yield account
    if not used:
        raise _nothing_read(name, failed)
