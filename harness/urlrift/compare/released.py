"""Tells a change in urlrift's own adapters from a change in a parser.

The adapters of revision 1 misreported a few things, and baselines and run folders still hold those
readings. Those of revision 2 had fewer builders. Standard library only, because the scripts of a
merged run carry a copy.
"""

import contextlib
import ipaddress
import re

from urlrift.model import Case, Reading

ADAPTER_REVISION = 3  # a file that names none has revision 1
_PLAIN_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(:[0-9]{0,4})?")


def _blurred_host(library: str, host: str) -> str:
    if library == "furl":  # it was given as furl writes it
        with contextlib.suppress(UnicodeError):
            return host.encode("idna").decode()
    if library in ("go", "perl"):  # brackets followed the input, not the host
        return host.strip("[]")
    if host[:1] + host[-1:] == "[]" and ":" in host:  # any host with a colon got them
        try:
            ipaddress.IPv6Address(host[1:-1])
        except ValueError:
            return host[1:-1]
    return host


def _blurred(library: str, reading: Reading) -> Reading:
    """Without whatever the two revisions report differently."""
    if reading.outcome != "ok" or reading.refused:  # one accessor's refusal was the parser's
        return Reading("reject" if reading.refused else reading.outcome)
    first = Reading(*reading[:10])
    if reading.host:
        first = first._replace(host=_blurred_host(library, reading.host) or None)
    if library == "perl":  # no decoder was reported as no pairs
        first = first._replace(params=first.params or None)
    if library == "httpx":  # its "/" was taken back where the URL has no path
        first = first._replace(path=first.path or "/")
    again = reading.reread and _blurred(library, reading.reread)
    return first._replace(reread=again if again and again.meaning != first.meaning else None)


def was_misreported(parser: str, old: Reading, new: Reading) -> bool:
    """Whether `old` is what an adapter of revision 1 made of the result that now gives `new`.

    `parser` is named as after `-p`, or by its library.
    """
    library = re.split("[=@]", parser.rpartition(">")[2].strip())[0]
    if library == "perl":  # it was said to find no host where it has no accessor for one
        if new.outcome == "abstain":
            return old.outcome == "ok" and old.host is None
        if new.reread and new.reread.outcome == "abstain" and not (old.reread or old).host:
            old, new = old._replace(reread=None), new._replace(reread=None)
    return (
        not old.refused and new.outcome == "ok" and _blurred(library, old) == _blurred(library, new)
    )


def _pipe_was_blind(case: Case, old: Reading) -> bool:
    """Later stages had no base, and a stage's refusal of the port alone ended the pipe."""
    if case.base is not None and not old.scheme:
        return True
    authorities = re.findall("//(?:[^/?#]*@)?([^/?#]*)", f"{case.input}#{case.base}")
    return old.outcome == "reject" and not all(map(_PLAIN_HOST_AND_PORT.fullmatch, authorities))


def had_other_builder(case: Case, old: Reading) -> bool:
    """Whether an adapter before revision 3 gave `old` for a build that it now puts differently.

    Most had no builder. The rest were written for a URL with only a plain host and path.
    """
    is_plain = re.fullmatch(r"https?://[^%@?#]*", case.input)
    return bool(case.build) and (old.outcome == "abstain" or not is_plain)


def is_same_reading(parser: str, case: Case, old: Reading, new: Reading) -> bool:
    """Whether a parser that revision 1 recorded as `old` may be unchanged, if it gives `new`."""
    if ">" in parser.replace(">=", "") and _pipe_was_blind(case, old):
        return old.outcome == "abstain" or new.outcome not in ("crash", "hang")
    return was_misreported(parser, old, new)
