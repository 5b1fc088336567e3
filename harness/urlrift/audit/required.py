"""The URLs that have to keep working: `--must-accept`."""

from urllib.parse import unquote

from urlrift.audit.claims import attribute_value, destination
from urlrift.audit.policy import Policy, ascii_host
from urlrift.errors import UsageError
from urlrift.model import Case, Reading
from urlrift.parsers.seal import PUBLIC
from urlrift.reference import whatwg
from urlrift.store.readers import DEFAULTS, Aside, Row, Skip, read_source

_ANY_PAGE = "https://page.invalid/"


def in_a_browser(case: Case) -> Reading:
    try:
        url = whatwg.parse(case.input, case.base)
    except whatwg.Failure:
        return Reading("reject")
    port = None if url.port is None else str(url.port)
    return Reading("ok", url.scheme, None, url.host, port, url.pathname, url.query, url.fragment)


def objection(text: str, policy: Policy) -> str | None:
    return policy.violation(destination(in_a_browser, text, policy))


def listed_urls(file: str) -> dict[str, str]:
    """Each URL, and where it stands. A row that is lost would be a promise that nobody checks."""
    found: dict[str, str] = {}
    for row in read_source(file, DEFAULTS):
        if isinstance(row, Row):
            found.setdefault(row.case.input.strip(" \t"), row.source)
        elif isinstance(row, Skip) and not isinstance(row, Aside):
            raise UsageError(f"--must-accept cannot read {row}")
    return found


def read_required(file: str, policy: Policy) -> dict[str, str]:
    found = listed_urls(file)
    for text, place in found.items():
        if reason := objection(text, policy):
            raise UsageError(f"{place}: this URL is outside the policy, as {reason}")
    return found


def leads_alike(text: str, passed: str, policy: Policy) -> bool:
    """A rewriter may respell a URL, move it to https, drop its fragment, or pin its address."""
    if passed == text:
        return True
    if policy.purpose == "html-link":
        text, passed = attribute_value(text), attribute_value(passed)
    before, after = (in_a_browser(Case(one, policy.page or _ANY_PAGE)) for one in (text, passed))

    def place(one: Reading) -> tuple[object, ...]:
        scheme = "https" if one.scheme == "http" else one.scheme
        host = before.host if one.host == PUBLIC else one.host
        path, query = unquote(one.path or ""), sorted(whatwg.parse_form(one.query or ""))
        return one.outcome, scheme, ascii_host(host or ""), one.port, path, query

    return before.outcome == "ok" and place(before) == place(after)


def is_broken(text: str, passed: str | None, policy: Policy) -> bool:
    return passed is None or not leads_alike(text, passed, policy)
