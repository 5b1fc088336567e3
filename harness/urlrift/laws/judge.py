"""The laws for parsing, joining, rewriting and validating. docs/laws.md states them.

The standards outrank the laws: a result that either of them gives breaks none.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from urlrift.compare.literal import split
from urlrift.laws import growth, setters
from urlrift.laws.breach import CHOICE, SLIGHT, Breach, crash
from urlrift.laws.comparing import (
    LEAD_ORDER,
    Comparer,
    Difference,
    params_symptom,
)
from urlrift.laws.rewrites import rewritten
from urlrift.laws.standards import (
    CONTESTED,
    VALID,
    Ruling,
    href_of,
    is_host,
    ruling_on,
    validity_of,
)
from urlrift.laws.subject import Subject, parts_in
from urlrift.model import Case, Reading
from urlrift.reference.rfc3986 import SCHEME, Reference

_SURROGATE = re.compile("[\ud800-\udfff]")


class Judge:
    def __init__(self, subject: Subject, standard: str | None) -> None:
        self.subject, self.standard = subject, standard
        self.breaches = lru_cache(maxsize=30_000)(self._breaches)

    def has_bug(self, case: Case) -> bool:
        return any(one.nature not in (SLIGHT, CHOICE) for one in self.breaches(case))

    def _breaches(self, case: Case) -> tuple[Breach, ...]:
        if growth.is_pump(case):
            return tuple(growth.breaches(case, self.subject))
        reading = self.subject.read(case)
        if reading.outcome == "abstain":
            return ()
        if case.build:
            if validity_of(case) >= CONTESTED or self.has_bug(Case(case.input)):
                return ()  # the input alone shows what is wrong
            return tuple(setters.breaches(case, self.subject, self.standard))
        if reading.outcome in ("crash", "hang"):
            return (crash(reading.outcome, reading.error),)
        ruling = ruling_on(case.input, case.base)
        if reading.outcome == "reject" or reading.refused:
            return tuple(self._refusal(case, ruling))
        if case.base is not None and not ruling.literal.scheme:
            return ()  # no standard resolves against a relative base
        found = [] if self.subject.shape == "validator" else self._result(case, reading, ruling)
        return tuple(found or self._choice(case, reading, ruling))

    def _refusal(self, case: Case, ruling: Ruling) -> Iterator[Breach]:
        if case.base is not None and self.subject.read(Case(case.base)).outcome != "ok":
            return
        is_due = ruling.by(self.standard) if self.standard else validity_of(case) == VALID
        if is_due:
            yield Breach("accepts-valid", "accept", "refused")
        elif ruling.rfc3986 or ruling.whatwg:
            yield Breach("standard", "accept", "strict")

    def _choice(self, case: Case, reading: Reading, ruling: Ruling) -> Iterator[Breach]:
        if self.standard == "whatwg" and not ruling.whatwg:  # failure is a result that it defines
            yield Breach("standard", "accept", "accepted")
        elif case.base is not None:
            return
        elif not (ruling.rfc3986 and ruling.whatwg):
            if not (self.standard and ruling.by(self.standard)):
                yield Breach("standard", "accept", "lenient")
        elif ruling.validity == CONTESTED and not (self.standard or reading.is_bare_consent):
            comparer = Comparer(is_accessor=True, unknown=self.subject.lacks(reading))
            for standard, other in (("whatwg", ruling.rfc3986), ("rfc3986", ruling.whatwg)):
                if differing := comparer.differences(parts_in(reading), [other]):
                    yield Breach("standard", differing[0].component, f"follows-{standard}")
                    return

    def _result(self, case: Case, reading: Reading, ruling: Ruling) -> list[Breach]:
        subject, permitted = self.subject, ruling.permitted(self.standard)
        if self.standard == "whatwg" and not ruling.whatwg:
            return []
        if subject.shape == "rewriter" and reading.href == case.input:
            return []
        if _SURROGATE.search(case.input + (case.base or "")) and self.standard != "whatwg":
            return []  # it is no character, so it has no meaning to keep
        is_guessed = reading.scheme and f"{reading.scheme}:" not in case.input.lower()
        if is_guessed and not any(one.scheme for one in permitted):
            return [Breach("standard", "scheme", "adds-scheme", "href")]
        found = [] if subject.shape == "rewriter" else [*self._accessors(case, reading, permitted)]
        is_standard = any(reading.href in (one.recompose(), href_of(one)) for one in permitted)
        is_standard |= not re.fullmatch(
            SCHEME, split(case.input).scheme or "x"
        )  # so no split is right
        if reading.href is not None and not is_standard and not any(one.is_total for one in found):
            told = {one.component for one in found}
            found += [
                one
                for one in self._written(case, reading.href, permitted)
                if one.component not in told
            ]
            if all(one.nature == SLIGHT for one in found):
                found += self._second_pass(reading)
        if self.standard == "whatwg":
            return found or [*self._spelling(reading, permitted[0])]
        if validity_of(case) >= CONTESTED and not (self.standard and ruling.rfc3986):
            # No rule says how to repair such text, so only where it leads and what it loses count.
            if not is_host(reading.host) and not any(is_host(one.host) for one in permitted):
                return []
            grave = [one for one in found if one.nature != SLIGHT]
            return grave if case.base is None else [one for one in grave if one.is_total]
        return found

    def _law(self, case: Case) -> str:
        return "join" if case.base is not None else "keeps-meaning"

    def _comparer(self, case: Case, is_accessor: bool) -> Comparer:
        # Only a reference that has a path makes RFC 3986 remove dot segments.
        is_resolved = case.base is not None and bool(split(case.input).path)
        return Comparer(self.subject.habits, is_accessor, is_resolved or self.standard == "whatwg")

    def _named(self, case: Case, found: Difference, got: Reference) -> str:
        component, symptom = found
        if case.base is None or component == "path" or not (got.host or component != "host"):
            return symptom
        is_the_bases = getattr(got, component) == getattr(split(case.base), component)
        return (
            "inherited"
            if is_the_bases and symptom in ("invented", "wrong", "empty-added")
            else symptom
        )

    def _accessors(
        self, case: Case, reading: Reading, permitted: Sequence[Reference]
    ) -> Iterator[Breach]:
        got, unknown = parts_in(reading), self.subject.lacks(reading)
        if self.subject.fills_in(got, case):
            unknown |= {"port"}
        comparer = self._comparer(case, is_accessor=True)._replace(unknown=unknown)
        differences = comparer.differences(got, permitted)
        for found in differences:
            right = dict.fromkeys(getattr(one, found.component) for one in permitted)
            symptom = self._named(case, found, got)
            yield Breach(self._law(case), found.component, symptom, found.component, (*right,))
        if not differences and reading.params is not None and case.base is None:
            queries = [rewritten(one, self.subject.habits).query for one in permitted]
            symptoms = [params_symptom(reading.params, query) for query in queries]
            if all(symptoms):
                yield Breach(self._law(case), "params", symptoms[0] or "", "params", (queries[0],))

    def _written(self, case: Case, href: str, permitted: Sequence[Reference]) -> Iterator[Breach]:
        got = split(href)
        for found in self._comparer(case, is_accessor=False).in_written(href, permitted):
            habits = [one for one in self.subject.habits if one != found.symptom]
            right = dict.fromkeys(href_of(rewritten(one, habits)) for one in permitted)
            symptom = self._named(case, found, got)
            yield Breach(self._law(case), found.component, symptom, "href", (*right,))

    def _second_pass(self, first: Reading) -> Iterator[Breach]:
        assert first.href is not None
        again = self.subject.read(Case(first.href))
        law = "idempotent" if self.subject.shape == "rewriter" else "round-trip"
        if again.outcome not in ("ok", "abstain"):
            yield Breach(law, "href", "unreadable", "again")
        elif again.outcome == "ok" and again.href != first.href:
            before, after = split(first.href), split(again.href or "")
            changed = (one for one in LEAD_ORDER if getattr(before, one) != getattr(after, one))
            if law == "idempotent" or Comparer(is_accessor=True).differences(after, [before]):
                yield Breach(law, next(changed), "unsettled", "again")

    def _spelling(self, reading: Reading, right: Reference) -> Iterator[Breach]:
        """The URL Standard also fixes how a URL is written."""
        if reading.href not in (None, href_of(right)):
            got = split(reading.href or "")
            differing = (one for one in LEAD_ORDER if getattr(got, one) != getattr(right, one))
            yield Breach(
                "standard", next(differing, "path"), "respelled", "href", (href_of(right),)
            )
