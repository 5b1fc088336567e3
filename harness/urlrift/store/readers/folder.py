"""Picks the files of a folder that may hold URLs."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_HIDDEN = (".", "_", "~$")
_WANTED = re.compile(
    r"(?!readme|licen[cs]e|makefile|(?:robots|requirements)\.txt)"
    r"(?:[^.]+"
    r"|.*[._](?:txt|lst|list|urls|[ct]sv|tab|jsonl?|ndjson|har|parquet|xml|xls[xm]|log)"
    r"(?:[.-][\d-]+)?"
    r"|\w+\.\d{4}(?:-\d\d){3}\.\w+)"  # as CloudFront names its logs
    r"(?:\.tar)?(?:\.(?:t?gz|bz2|xz|zst|zip|7z))?",  # gzip is read, and the rest is a gap
    re.IGNORECASE,
)


def walk(folder: str) -> Iterator[tuple[str, bool]]:
    """Each visible file in sorted order, and whether its name suggests a list."""

    def fail(error: OSError) -> None:
        raise error

    for root, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        if root != folder and "run.json" in names:  # a run folder, perhaps that of this scan
            folders.clear()
            continue
        for name in sorted(names):
            path = Path(root, name)
            is_broken_link = path.is_symlink() and not path.exists()
            if not name.startswith(_HIDDEN) and (path.is_file() or is_broken_link):
                yield str(path), bool(_WANTED.fullmatch(name))
