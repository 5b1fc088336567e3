"""What a real client's reading can be compared on. Repro scripts carry a part of this."""

import re

from urlrift.model import Case, Reading

CLIENT_TRAITS = frozenset(["fills-port", "no-userinfo", "no-fragment", "no-params"])
NO_HEADER_HOLDS = re.compile("[\r\n\0\ud800-\udfff]")
_SCHEME = re.compile(r"[\0- ]*([A-Za-z][A-Za-z0-9+.\t\r\n-]*):")
_NO_OPINION = Reading("abstain", error="a client is only asked about HTTP and HTTPS")


def _is_web(url: str, default: bool) -> bool:
    scheme = _SCHEME.match(url)
    return re.sub(r"\s", "", scheme[1]).lower() in ("http", "https") if scheme else default


def as_compared(case: Case, reading: Reading) -> Reading:
    """To refuse `mailto:a`, or `/x` with no base, is what a client is for, and no finding."""
    if reading.outcome != "reject":
        return reading
    is_redirect = case.base is not None
    if is_redirect and NO_HEADER_HOLDS.search(case.input):
        return _NO_OPINION
    return reading if _is_web(case.input, default=is_redirect) else _NO_OPINION
