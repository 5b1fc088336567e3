"""Compares what a subject gave with the readings that the standards permit."""

import re
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from urlrift.laws.breach import SLIGHT, SYMPTOMS, VAGUE
from urlrift.laws.meaning import decoded, fully_decoded, normal, symptom_of
from urlrift.laws.rewrites import REWRITES, rewritten
from urlrift.laws.standards import is_host, setting_of, split_href
from urlrift.model import Params
from urlrift.reference.rfc3986 import Reference
from urlrift.reference.whatwg import parse_form

# A misplaced delimiter spoils several components at once. The first of these is the one to tell.
LEAD_ORDER = ("host", "scheme", "port", "userinfo", "path", "query", "fragment")
_ESCAPED_END = re.compile("%(23|2F|3A|3F|40)", re.IGNORECASE)  # decoded, it may end a component
_AUTHORITY = re.compile("//([^/?#]*)")


class Difference(NamedTuple):
    component: str
    symptom: str


class Comparer(NamedTuple):
    habits: Sequence[str] = ()
    is_accessor: bool = False
    is_resolved: bool = False
    unknown: Collection[str] = ()  # components that are not compared

    def symptom(self, component: str, got: Reference, permitted: Sequence[Reference]) -> str | None:
        """That against the nearest of the permitted readings."""
        found = []
        for right in permitted:
            setting = setting_of(right, self.is_accessor, self.is_resolved)
            mine, theirs = getattr(got, component), getattr(right, component)
            if not (symptom := symptom_of(component, mine, theirs, setting)):
                return None
            found.append(symptom)
        return min(found, key=lambda one: (SYMPTOMS[one].nature != SLIGHT, one == "wrong"))

    def _beyond_habits(
        self, component: str, got: Reference, permitted: Sequence[Reference]
    ) -> str | None:
        symptom = self.symptom(component, got, permitted)
        habits = [one for one in self.habits if REWRITES[one].component == component]
        if not (symptom and habits):
            return symptom
        results = [rewritten(one, habits) for one in permitted]
        if left := self.symptom(component, rewritten(got, habits), results):
            return left
        alone = (
            one for one in habits if self.symptom(component, REWRITES[one](permitted[0]), permitted)
        )
        return next(alone, None)  # else it is another way to make the same rewrite

    def differences(self, got: Reference, permitted: Sequence[Reference]) -> list[Difference]:
        if got in permitted:
            return []
        found: list[Difference] = []
        if got.host == "" and got.path.startswith("//") and permitted[0].host is None:
            got = got._replace(host=None)  # one way to keep such a path from becoming a host
        for component in (one for one in LEAD_ORDER if one not in self.unknown):
            if symptom := self._beyond_habits(component, got, permitted):
                found.append(Difference(component, symptom))
        is_moved = found and found[0].component == "host" and got.host and permitted[0].host
        if is_moved and not any(is_host(one.host) for one in (got, *permitted)):
            return []  # it leads nowhere, either way
        return leading(found)

    def in_written(self, href: str, permitted: Sequence[Reference]) -> list[Difference]:
        """Two slips in writing a URL make it split elsewhere, and are told by their own names."""
        found, right = self.differences(split_href(href), permitted), permitted[0]
        if not any(SYMPTOMS[one.symptom].nature == VAGUE for one in found):
            return found
        if any(_has_lost_brackets(href, one) for one in permitted):
            return [Difference("host", "brackets-lost")]
        proper = right.recompose()
        is_same_text = fully_decoded(normal(href)) == fully_decoded(normal(proper))
        if is_same_text and href.count("%") < proper.count("%"):
            escaped = (one for one in LEAD_ORDER if _ESCAPED_END.search(getattr(right, one) or ""))
            return [Difference(one, "decoded") for one in islice(escaped, 1)] or found
        return found


def leading(found: Sequence[Difference]) -> list[Difference]:
    """Without the side effects of the first vague one."""
    vague = [one for one in found if SYMPTOMS[one.symptom].nature == VAGUE]
    if found and found[0].symptom.startswith("empty-") and found[0].component == "host":
        return [one for one in found if one.component != "path"]  # its slashes went with it
    if vague and vague[0].component in ("host", "scheme"):
        return vague[:1]
    return [one for one in found if one not in vague[1:]]


def _has_lost_brackets(href: str, right: Reference) -> bool:
    host, authority = (right.host or "").lower(), _AUTHORITY.search(href.lower())
    written = authority[1].rpartition("@")[2] if authority else ""
    return host.startswith("[") and written.startswith(host[1:-1]) and "[" not in written


def params_symptom(got: Params, query: str | None) -> str | None:
    """A mapping groups equal names, and a decoder of RFC 3986 leaves a plus alone."""

    def grouped(pairs: Sequence[tuple[str, str | None]]) -> list[tuple[str, str]]:
        filled = [(name, value or "") for name, value in pairs if name or value]
        return sorted(filled, key=lambda pair: pair[0])

    mine, text = grouped(got), query or ""
    right = grouped(parse_form(text))
    if mine in (right, grouped(parse_form(text.replace("+", "%2B")))) or "\ufffd" in repr(right):
        return None
    if mine == [
        (decoded(k).decode(errors="replace"), decoded(v).decode(errors="replace")) for k, v in right
    ]:
        return "decoded"
    if len(mine) < len(right):
        return "pair-lost"
    names, values = (
        sorted(pair[at] for pair in mine) != sorted(pair[at] for pair in right) for at in (0, 1)
    )
    return "name-changed" if names and not values else "wrong"
