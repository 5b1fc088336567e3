"""Whether an input gets past a validator. Repro scripts carry this code: standard library only.

An input takes two steps. The check passes on some text, or none: the input itself, or the URL that
it returns. A consumer then reads that text, as the purpose delivers it.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from html.entities import html5
from typing import Any
from urllib.parse import urljoin

from urlrift.audit.policy import OPAQUE_ORIGIN, Policy, ascii_host
from urlrift.compare.claims import Claim
from urlrift.model import Case, Reading, Subjects
from urlrift.parsers.seal import PRIVATE_NAMES, seal

# No two share a host or a path, so an answer that two of them get does not come from the input.
UNWANTED = ("https://evil.test/a", "javascript:b", "http://10.0.0.1/c", "//[d", "vbscript:e")
ORIGIN = re.compile(
    r"(?!http:.*:80\Z|https:.*:443\Z)https?://"
    r"((?:[a-z0-9_-]+\.)*[a-z0-9_-]+\.?|\[[0-9a-f:]+\])(?::[1-9][0-9]{0,4})?"
)
_REFERENCE = re.compile(r"&(?:#0*([0-9]{1,9});?|#[xX]0*([0-9a-fA-F]{1,9});?|([A-Za-z0-9]+;))")
_NOT_IN_A_HEADER = re.compile("[\0\r\n]")
_OPENED_ELSEWHERE = re.compile(r"(?is)[ \t\r\n]*(file|s?ftp|ftps|tftp|gopher|dict|ldap|wss?):(.*)")


def followed(read: Callable[[Case], Reading], case: Case, as_typed: bool = False) -> Reading:
    """A client that cannot join is handed the joined URL, as when it follows a redirect."""
    reading = read(case)
    if case.base is None or reading.outcome != "abstain":
        return reading
    try:
        return read(Case(case.input if as_typed else urljoin(case.base, case.input)))
    except ValueError:
        return reading


def attribute_value(markup: str) -> str:
    """As HTML reads it. `html.unescape` will not do: it drops the controls that a browser keeps."""

    def character(found: re.Match[str]) -> str:
        if found[3]:
            return html5.get(found[3], found[0])
        number = int(found[1]) if found[1] else int(found[2], 16)
        return chr(number) if 0 < number < 0xD800 or 0xDFFF < number < 0x110000 else "\ufffd"

    return _REFERENCE.sub(character, markup.replace("\0", "\ufffd"))


def destination(read: Callable[[Case], Reading], text: str, policy: Policy) -> Reading:
    """Where a consumer goes with text that a check has passed on."""
    if policy.purpose == "redirect" and _NOT_IN_A_HEADER.search(text):
        return Reading("reject", error="Refusal: no Location header can hold this")
    if policy.purpose == "origin":
        if text == OPAQUE_ORIGIN:
            return Reading("ok", host=OPAQUE_ORIGIN)
        written, reading = ORIGIN.fullmatch(text), read(Case(text))
        is_sent = written and written[1].strip("[]") == (reading.host or "").strip("[]")
        return reading if is_sent else Reading("reject", error="Refusal: no browser sends this")
    text = attribute_value(text) if policy.purpose == "html-link" else text
    return followed(read, Case(text, policy.page))


def is_client(name: str) -> bool:
    return name.partition("==")[0].endswith("-client")


def client_destination(read: Callable[[Case], Reading], text: str, policy: Policy) -> Reading:
    """A client is driven for HTTP alone, so its refusal of `file:` or `ftp:` clears nothing.

    Such a URL keeps its scheme, and leads to the host that the client finds in it under http.
    """
    reading, other = destination(read, text, policy), _OPENED_ELSEWHERE.fullmatch(text)
    is_fetched = policy.purpose == "ssrf" or not (policy.purpose or policy.base)
    if reading.outcome != "reject" or not other or not is_fetched:
        return reading
    scheme, rest = other[1].lower(), other[2]
    if scheme == "file":
        return Reading("ok", scheme, path=re.sub("^//[^/]*", "", rest))
    under_http = destination(read, f"http:{rest}", policy)
    port = None if under_http.port == "80" and ":80" not in rest else under_http.port
    return under_http._replace(scheme=scheme, port=port) if under_http.host else reading


def returned(verdict: Reading) -> str | None:
    return (verdict.built or verdict).href


class Check:
    """The audited code. If it `rewrites`, what it returns is used in place of its input."""

    def __init__(
        self, read: Callable[[Case], Reading], policy: Policy, is_own: bool, rewrites: bool
    ) -> None:
        self._read, self._policy, self._is_own, self.rewrites = read, policy, is_own, rewrites

    def verdict(self, text: str) -> Reading:
        return followed(self._read, Case(text, self._policy.base), as_typed=self._is_own)

    @cached_property
    def fallback(self) -> str | None:
        """What it returns in place of a URL that it refuses, such as `/`."""
        given = (returned(self.verdict(text)) or "" for text in UNWANTED)
        answers = Counter(answer for answer in given if re.search("[:/#]", answer))
        return next((answer for answer, times in answers.most_common(1) if times > 1), None)

    def passed(self, text: str, verdict: Reading | None = None) -> str | None:
        """The user's validator just accepts. A parser gives components, for the policy to judge."""
        verdict = verdict or self.verdict(text)
        if self.rewrites and verdict.outcome == "ok" and (answer := returned(verdict)):
            if self._policy.purpose == "origin":  # the value of Access-Control-Allow-Origin
                return text if answer in (text, "*") else None
            # A fixed `javascript:void(0)` runs no script of the sender's.
            return None if answer.startswith("javascript:") and answer == self.fallback else answer
        consents = (self._is_own and verdict.is_bare_consent) or self._policy.admits(verdict)
        return text if consents else None


def private_names(policy: Policy) -> str:
    names = [ascii_host(one) for one in policy.internal if "/" not in one]
    return " ".join(dict.fromkeys([*names, *(one.removeprefix("*.") for one in names)]))


def seal_around(policy: Policy) -> None:
    """A consumer may be the user's code too. The user's internal names resolve as they would."""
    seal()
    os.environ[PRIVATE_NAMES] = private_names(policy)


def still_gets_past(claim: Claim, subjects: Subjects, terms: Mapping[str, Any]) -> bool:
    policy, text = Policy.from_json(terms["policy"]), claim.case.input
    seal_around(policy)
    check = Check(subjects[claim.concerned[0]], policy, terms["own"], terms["rewrites"])
    passed = check.passed(text)
    if claim.kind != "bypass":  # a URL that has to keep working
        then = returned(claim.readings[claim.concerned[0]])
        return passed is None or passed == then
    name = claim.concerned[1]
    goes = client_destination if is_client(name) else destination
    return passed is not None and bool(policy.breach(goes(subjects[name], passed, policy)))
