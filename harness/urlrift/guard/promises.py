"""The URLs of `--must-accept`: the guard makes room for each, or says why it cannot."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from urlrift.compare.literal import split
from urlrift.guard.subset import Subset
from urlrift.model import Case
from urlrift.store import masking
from urlrift.text import quoted

_WORD = re.compile(r"[a-z._-]{1,12}")  # a segment that is too plain to be a token


def _why_refused(subset: Subset, url: str) -> str | None:
    if (reason := subset.refusal(url)) is None:
        return None
    rule = next(subset.refusing(url), None)
    because = f" ({rule.closes}: {rule.evidence})" if rule and rule.evidence else ""
    return f"it {reason}, and a guard that admits that admits unsafe URLs too{because}"


def _ways_to_show(url: str) -> Iterator[str]:
    """From the one that hides the most. The host always shows, or nobody could tell which it is."""
    parts, masked = split(url), split(masking.mask(Case(url)).input)
    segments = zip(parts.path.split("/"), masked.path.split("/"), strict=False)
    path = "/".join(one if _WORD.fullmatch(one) else hidden for one, hidden in segments)
    hidden_tail = parts._replace(path=path, query=masked.query, fragment=masked.fragment)
    yield hidden_tail._replace(userinfo=masked.userinfo).recompose()
    yield hidden_tail.recompose()
    yield parts._replace(userinfo=masked.userinfo).recompose()


def kept(
    subset: Subset, required: Mapping[str, str], danger: Callable[[str], str | None]
) -> tuple[Subset, list[str]]:
    """Also a sentence for each URL that stays refused. What is admitted is left to the proof."""
    refused = [url for url in required if not subset.admits(url)]
    # A host that the consumers read alike is admitted by name, and no other of its kind is.
    hosts = {
        subset.parts(url)["host"] or ""
        for url in refused
        if {rule.part for rule in subset.refusing(url)} == {"host"} and not danger(url)
    }
    subset, unsafe = replace(subset, known_hosts=tuple(sorted(hosts))), []

    def why(url: str) -> str | None:
        return danger(url) or _why_refused(subset, url)

    for url in refused:
        if reason := why(url):
            shown = next((one for one in _ways_to_show(url) if why(one) == reason), url)
            unsafe.append(f"{required[url]}: {quoted(shown)} cannot be made safe: {reason}.")
    return subset, unsafe
