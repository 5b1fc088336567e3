"""The URL formats of web-platform-tests, which carry the expected result of each case."""

import json
from collections.abc import Iterator

from urlrift.model import Case, Json, Reading
from urlrift.store.readers.rows import Row, Skip


def row_from(record: Json, source: str) -> Row | None:
    case = Case.from_json(record)
    if "output" in record:  # toascii.json and IdnaTestV2.json: a host
        if not case.input:
            return None
        host = record["output"]
        expected = Reading("ok", "https", host=host, path="/x") if host else Reading("reject")
        return Row(Case(f"https://{case.input}/x"), source, expected)
    if record.get("failure"):
        return Row(case, source, Reading("reject"))
    if "protocol" not in record or "href" not in record:
        return Row(case, source)
    user, password = record["username"], record["password"]
    # `search` and `hash` are empty for an empty component too; only `href` tells.
    rest, hash_sign, fragment = record["href"].partition("#")
    _, question_mark, query = rest.partition("?")
    expected = Reading(
        "ok",
        record["protocol"].removesuffix(":"),
        f"{user}:{password}" if password else user,
        record["hostname"],
        record["port"],
        record["pathname"],
        query if question_mark else None,
        fragment if hash_sign else None,
    )
    return Row(case, source, expected)


def read(text: str, name: str) -> Iterator[Row | Skip]:
    try:
        records = json.loads(text)
    except json.JSONDecodeError as error:
        yield Skip(f"{name}:{error.lineno}", f"broken JSON: {error.msg} at column {error.colno}")
        return
    except (ValueError, RecursionError) as error:
        yield Skip(name, f"broken JSON: {error}")
        return
    if not any(isinstance(record, dict) for record in records):  # strings are comments here
        yield Skip(name, 'no object with an "input"; give a plain list one URL to a line')
    for number, record in enumerate(records, 1):
        source = f"{name}:{number}"
        try:
            if isinstance(record, dict) and (row := row_from(record, source)):
                yield row
        except ValueError as error:
            yield Skip(source, str(error))
        except (AttributeError, KeyError):
            yield Skip(source, "the expected result is incomplete")
