"""The URL formats of web-platform-tests, which carry the expected result of each case."""

from urlrift.model import Case, Json, Reading
from urlrift.store.readers.rows import Aside, Row


def has_expectation(record: Json) -> bool:
    return "input" in record and bool(record.keys() & {"output", "failure", "protocol"})


def row_from(record: Json, source: str) -> Row | Aside:
    case = Case.from_json(record)
    if "output" in record:  # toascii.json and IdnaTestV2.json: a host
        if not case.input:
            return Aside(source, "an empty host cannot be put in a URL")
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
        href=record["href"],
    )
    return Row(case, source, expected)
