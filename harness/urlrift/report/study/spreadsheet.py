r"""CSV that pandas, R and a spreadsheet all read alike, and in which no cell is a formula.

It is printable ASCII. Any other character is written as `\u{E9}`, and so is one that a reader
would act on: a sign that starts a formula, and a backslash that R would take for an escape.
"""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from urlrift.model import Case, Json

CASE_COLUMNS = ("input", "base", "build_component", "build_value")
_NEEDS_ESCAPE = re.compile(r'[^ -~]|\\(?=u\{|"|\Z)')
# In many countries a spreadsheet splits each line at its semicolons, whatever the quotes say.
_FORMULA = re.compile(r'((?:\A|;)[ "]*)([-=+@])')


def escape(character: str) -> str:
    return f"\\u{{{ord(character):X}}}"


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = _NEEDS_ESCAPE.sub(lambda found: escape(found[0]), value)
    return _FORMULA.sub(lambda found: found[1] + escape(found[2]), text)


def case_columns(case: Case) -> Json:
    return dict(
        zip(CASE_COLUMNS, (case.input, case.base, *(case.build or (None, None))), strict=True)
    )


def operation(case: Case) -> str:
    """CSV cannot tell an empty base from none, and this can."""
    return "set" if case.build else "parse" if case.base is None else "join"


def with_parsers(columns: Sequence[str], parsers: Iterable[str]) -> list[str]:
    """A heading in which no parser can pass for another column."""
    return [*columns, *(f"{name} (parser)" if name in columns else name for name in parsers)]


def render(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("ascii")
