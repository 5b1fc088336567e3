"""An export belongs to its user once it is written, so a later one only ever inserts cases.

The old cases are the regression tests of bugs that have been fixed. The user may have added tests,
changed a right value or run a formatter, and all of that stays byte for byte.
"""

import json
import re
from collections.abc import Callable, Iterable
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.errors import UsageError

_TABLE = re.compile(r"(?m)^(?:const )?CASES\b[^=\n]*= *\{")


class Row(NamedTuple):
    id: str
    operation: str  # "parse", "join" or "build"
    arguments: tuple[str, ...]
    look: str  # a component, "params", "href", "again" or "verdict"
    right: list[Any]
    none_accepts: bool = False  # a validator that refuses by raising may return nothing to accept


def marker(subject: str) -> str:
    """The comment by which a later export knows the file, and whose cases it holds."""
    return f"Cases of {json.dumps(subject)}."


def earlier(path: Path, subject: str) -> str | None:
    """The text of the export that is there, if any."""
    if not path.exists():
        return None
    text = path.read_bytes().decode(errors="surrogateescape")
    if marker(subject) not in text or not _TABLE.search(text):
        raise UsageError(
            f"--export {path} is not an earlier export of this subject with its table CASES, "
            "and is never overwritten; name another file"
        )
    return text


def _squeezed(code: str) -> str:
    """Without what a formatter may change."""
    return re.sub(r"""[\s"',]""", "", code)


def _has_name(text: str, name: str) -> bool:
    return bool(re.search(rf"""(?m)(?:^|[{{,])\s*["']?{re.escape(name)}["']?\s*:""", text))


def with_rows(text: str, rows: Iterable[Row], written: Callable[[Row], str]) -> tuple[str, int]:
    """The text with each row that it lacks, and their number. A bug's second case is `ID-2`."""
    added, squeezed = [], _squeezed(text)
    for row in rows:
        for name in chain([row.id], (f"{row.id}-{number}" for number in count(2))):
            entry = written(row._replace(id=name)).strip("\n")
            if not _has_name(text, name):
                added.append(f"\n{entry}")
                break
            name_and_call = "".join(entry.splitlines()[:2])
            if _squeezed(name_and_call) in squeezed:
                break
    return _TABLE.sub(lambda start: start[0] + "".join(added), text, count=1), len(added)
