"""JSON values to rows. The field is chosen once for a file, from its first objects."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from urlrift.model import Case, Json
from urlrift.store.readers import columns, json_log, wpt
from urlrift.store.readers.lines import NOT_UTF8, undecoded
from urlrift.store.readers.rows import Aside, Job, Row, Skip, ahead
from urlrift.store.readers.shapes import ABSOLUTE

_SAMPLE = 100
_DEEPEST_FIELD = 4
_LONGEST_NAME = 200

# Raises ValueError, which never echoes a value.
Convert = Callable[[Json, str], Row | Skip]


class BadBytes(NamedTuple):
    """A value from a line that is not UTF-8, so its lone surrogates stand for bytes."""

    value: Any


def base_beside(field: str, base: object) -> str | None:
    """Beside `input`, `base` is a case's. Elsewhere it may as well be a currency."""
    return base if isinstance(base, str) and (field == "input" or ABSOLUTE.match(base)) else None


def _flat(record: Json, depth: int = _DEEPEST_FIELD, prefix: str = "") -> Json:
    flat = {prefix + name[:_LONGEST_NAME]: value for name, value in record.items()}
    for name, value in list(flat.items()) if depth > 1 else ():
        if isinstance(value, dict):
            flat |= _flat(value, depth - 1, f"{name}.")
    return flat


def _case_row(record: Json, source: str) -> Row | Skip:
    if "input" not in record:
        return _field_row("input", True, record, source)
    return Row(Case.from_json(record), source)


def _expectation_row(record: Json, source: str) -> Row | Skip:
    try:
        return wpt.row_from(record, source)
    except (AttributeError, KeyError):
        raise ValueError("the expected result is incomplete") from None


def _field_row(field: str, or_its_like: bool, record: Json, source: str) -> Row | Skip:
    while field not in record:  # a path, such as request.url
        outer, _, inner = field.partition(".")
        if inner and isinstance(record.get(outer), dict):
            record, field = record[outer], inner
            continue
        names = list(record)
        if len(found := columns.named(names, None if or_its_like else field)) != 1:
            raise ValueError("the URL field is missing")
        field = names[found[0]]
    if not isinstance(record[field], str):
        raise ValueError("the URL field is not a string")
    return Row(Case(record[field], base_beside(field, record.get("base"))), source)


def _converter(objects: list[Json], job: Job, column: str | None) -> Convert:
    asked_for_log = job.options.format in json_log.FORMATS
    if not column and not asked_for_log:
        cases = [one for one in objects if "input" in one]
        if job.format == "json" and any(map(wpt.has_expectation, cases)):
            job.field = "input"
            return _expectation_row
        if any("base" in one or "build" in one or len(one) == 1 for one in cases):
            job.field = "input"
            return _case_row
    samples: dict[str, list[str]] = {}
    for one in objects:
        for name, value in _flat(one, max(_DEEPEST_FIELD, (column or "").count(".") + 1)).items():
            if not isinstance(value, dict | list):
                samples.setdefault(name, []).extend([value] if isinstance(value, str) else [])
    may_be_log = asked_for_log or (job.format != "har" and "input" not in samples)
    if may_be_log and (log := json_log.JsonLog.find(samples, job)):
        job.format, job.field = log.format, str(log.fields)
        return lambda record, source: log.row(_flat(record), source, job.options.base)
    if not column:
        samples.pop("base", None)
    names = list(samples)
    lone = {name for name, values in samples.items() if len(values) < 2}
    index = columns.choose(names, column, list(samples.values()), True, lone)
    job.field = columns.label(names, index, column, True, lone)
    if not column and job.field == "input":
        return _case_row
    return partial(_field_row, names[index], not column and names[index].lower() in columns.SURE)


def _row(source: str, value: Any, convert: Convert | str, column: str | None) -> Row | Skip:
    """`convert` is a reason for as long as no field has been found."""
    if isinstance(value, dict):
        try:
            return Skip(source, convert) if isinstance(convert, str) else convert(value, source)
        except ValueError as error:
            return Skip(source, str(error))
    if isinstance(value, str):
        if convert is _expectation_row:
            return Aside(source, "a comment")
        if column:
            return Skip(source, f'a string has no field "{column}"')
        return Row(Case(value), source)
    if isinstance(value, BadBytes):
        row = _row(source, value.value, convert, column)
        spoiled = isinstance(row, Row) and undecoded(row.case.input + (row.case.base or ""))
        return Skip(source, NOT_UTF8) if spoiled else row
    return value if isinstance(value, Skip) else Skip(source, "not a JSON object or string")


def read(values: Iterable[tuple[str, Any]], job: Job, column: str | None) -> Iterator[Row | Skip]:
    """Each value comes with its source. A log may start with any number of other messages."""
    rest = iter(values)
    convert: Convert | str = ""
    while isinstance(convert, str):
        first, block = ahead(islice(rest, _SAMPLE), _SAMPLE)
        plain = (value.value if isinstance(value, BadBytes) else value for _, value in first)
        if objects := [value for value in plain if isinstance(value, dict)]:
            try:
                convert = _converter(objects, job, column)
            except columns.NoColumn as error:
                convert = str(error)
        yield from (_row(source, value, convert, column) for source, value in block)
        if not first:
            return
    yield from (_row(source, value, convert, column) for source, value in rest)
