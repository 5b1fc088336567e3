"""The laws for parsing, joining, rewriting and validating. docs/laws.md states them.

The standards outrank the laws: a result that either of them gives breaks none.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from urlrift.compare.destination import place_of
from urlrift.compare.literal import split
from urlrift.engine.redaction import text_of
from urlrift.laws import growth, setters
from urlrift.laws.breach import CHOICE, ELSEWHERE, SLIGHT, SYMPTOMS, VAGUE, Breach, crash
from urlrift.laws.comparing import (
    LEAD_ORDER,
    Comparer,
    Difference,
    params_symptom,
)
from urlrift.laws.rewrites import ADD_PARAMS, rewritten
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

_HAS_A_SCHEME = re.compile(r"[\0- ]*[A-Za-z][A-Za-z0-9+.\t\n\r-]*:")  # by either standard
_NOWHERE = ("", "#", "about:blank")  # how a sanitiser refuses
_SURROGATE = re.compile("[\ud800-\udfff]")


def _is_standard(reading: Reading, ruling: Ruling) -> bool:
    results = filter(None, (ruling.rfc3986, ruling.whatwg))
    return reading.href in (ruling.literal.recompose(), *map(href_of, results))


def _in_todays_terms(got: Reference, href: str | None) -> Reference:
    """Two older standards end the path elsewhere, and an API that follows one loses nothing.

    In RFC 1808 the `;parameters` after a path are a component of their own. In RFC 2396
    all that follows the scheme of `app:x?k=v` is one opaque part, which is given as the path.
    """
    if href is None:
        return got
    written = split(href)
    if written.path.startswith(f"{got.path};"):
        return got._replace(path=written.path)
    is_opaque = written.scheme and written.host is None and not written.path.startswith("/")
    if is_opaque and got.query is None and got.path == f"{written.path}?{written.query}":
        return got._replace(path=written.path, query=written.query)
    return got


class Judge:
    def __init__(self, subject: Subject, standard: str | None) -> None:
        self.subject, self.standard = subject, standard
        self._growth = growth.Stopwatch(subject)
        self.breaches = lru_cache(maxsize=30_000)(self._breaches)

    def read_ahead(self, cases: Sequence[Case]) -> None:
        self.subject.read_ahead([one for one in cases if not self.spares(one)])

    def spares(self, case: Case) -> bool:
        return self._growth.spares(case)

    def has_bug(self, case: Case) -> bool:
        return any(one.nature not in (SLIGHT, CHOICE) for one in self.breaches(case))

    def _breaches(self, case: Case) -> tuple[Breach, ...]:
        if growth.is_pump(case):
            return tuple(self._growth.breaches(case))
        if self.spares(case) or not self.subject.is_meant_for(case):
            return ()
        reading = self.subject.read(case)
        if reading.outcome == "abstain":
            return ()
        if "UnicodeEncodeError" in (reading.error or "") and _SURROGATE.search(text_of(case)):
            return ()  # Python's own way to refuse a string that is no text
        if case.build:
            is_respelled = self.standard == "whatwg" and self.breaches(Case(case.input))
            if validity_of(case) >= CONTESTED or is_respelled or self.has_bug(Case(case.input)):
                return ()  # the input alone shows what is wrong
            return tuple(setters.breaches(case, self.subject, self.standard))
        if case.base is not None and not _HAS_A_SCHEME.match(case.base):
            return ()  # no standard resolves against a relative base
        if reading.built and reading.built.href is not None:  # it resolves strings
            href = reading.built.href
            reading = Reading("ok", *split(href), href=href, built=reading.built)
        if reading.outcome in ("crash", "hang"):
            return (crash(reading.outcome, reading.error),)
        ruling = ruling_on(case.input, case.base)
        is_withdrawn = self.subject.shape == "rewriter" and reading.href in _NOWHERE
        if reading.outcome == "reject" or reading.refused or (is_withdrawn and ruling.literal.host):
            return tuple(self._refusal(case, ruling))
        if self.subject.shape == "rewriter" and reading.href == case.input:
            return tuple(one for one in self._choice(case, reading, ruling) if one.nature == CHOICE)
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
        found = self._meaning(case, self.subject.without_added(reading, case), ruling)
        if not found and self.subject.manner.added and reading.href != case.input:
            found = [Breach("keeps-meaning", "query", ADD_PARAMS, "href", (case.input,))]
        is_settled = (
            reading.built or reading.href in (None, case.input) or _is_standard(reading, ruling)
        )
        if not is_settled and all(one.nature == SLIGHT for one in found):
            found += self._second_pass(reading)
        if self.standard == "whatwg" and ruling.whatwg:
            return found or [*self._spelling(reading, ruling.whatwg)]
        if validity_of(case) < CONTESTED or (self.standard and ruling.rfc3986):
            return found
        # No rule says how to repair such text, so only where it leads and what it loses count.
        if not any(map(is_host, [reading.host, *(one.host for one in ruling.permitted(None))])):
            return []
        return [
            one
            for one in found
            if (one.component in ("host", "port") and one.nature != SLIGHT)
            or (one.symptom in ("lost", "cut-short") and case.base is None)
        ]

    def _meaning(self, case: Case, reading: Reading, ruling: Ruling) -> list[Breach]:
        permitted, is_rewriter = ruling.permitted(self.standard), self.subject.shape == "rewriter"
        if is_rewriter and reading.href == case.input:
            return []
        if self.standard == "whatwg" and not ruling.whatwg:
            return []
        if self.standard != "whatwg" and _SURROGATE.search(text_of(case)):
            return []  # it is no character, so it has no meaning to keep
        if reading.scheme in ("http", "https") and not any(one.scheme for one in permitted):
            return [Breach("standard", "scheme", "adds-scheme", "href")]
        is_text = is_rewriter or reading.built
        found = [] if is_text else [*self._accessors(case, reading, permitted)]
        has_no_split = not re.fullmatch(SCHEME, split(case.input).scheme or "x")
        if reading.href is None or has_no_split or any(one.is_total for one in found):
            return found
        told = {one.component for one in found}
        written = self._written(case, reading.href, permitted)
        return found + [one for one in written if one.component not in told]

    def _law(self, case: Case) -> str:
        return "join" if case.base is not None else "keeps-meaning"

    def _comparer(self, case: Case, is_accessor: bool) -> Comparer:
        # Only a reference that has a path makes RFC 3986 remove dot segments.
        is_resolved = case.base is not None and bool(split(case.input).path)
        return Comparer(self.subject.habits, is_accessor, is_resolved or self.standard == "whatwg")

    def _breach(
        self,
        case: Case,
        found: Difference,
        got: Reference,
        aspect: str,
        right: Iterable[str | None],
    ) -> Breach:
        component, symptom = found
        is_diverted = (
            component == "host" and SYMPTOMS[symptom].nature == VAGUE and is_host(got.host)
        )
        values = tuple(dict.fromkeys(right))
        if is_diverted and aspect == "host":  # [::ffff:192.0.2.1] is 192.0.2.1 to a client
            is_diverted = not any(
                one and one[0] == "[" and place_of(one) == got.host for one in values
            )
        if case.base is not None and component != "path" and (got.host or component != "host"):
            is_the_bases = getattr(got, component) == getattr(split(case.base), component)
            if is_the_bases and symptom in ("invented", "wrong", "empty-added"):
                symptom = "inherited"
        return Breach(self._law(case), component, symptom, aspect, values, ELSEWHERE * is_diverted)

    def _accessors(
        self, case: Case, reading: Reading, permitted: Sequence[Reference]
    ) -> Iterator[Breach]:
        got, unknown = parts_in(reading), self.subject.lacks(reading)
        if self.subject.fills_in(got, case):
            unknown |= {"port"}
        comparer = self._comparer(case, is_accessor=True)._replace(unknown=unknown)
        differences = comparer.differences(got, permitted)
        if differences and (whole := _in_todays_terms(got, reading.href)) != got:
            differences = comparer.differences(whole, permitted)
            if whole.query != got.query:
                reading = reading._replace(params=None)  # it had no query to decode
        for found in differences:
            right = (getattr(one, found.component) for one in permitted)
            yield self._breach(case, found, got, found.component, right)
        if not differences and reading.params is not None and case.base is None:
            queries = [rewritten(one, self.subject.habits).query for one in permitted]
            symptoms = [params_symptom(reading.params, query) for query in queries]
            if all(symptoms):
                yield Breach(self._law(case), "params", symptoms[0] or "", "params", (queries[0],))

    def _written(self, case: Case, href: str, permitted: Sequence[Reference]) -> Iterator[Breach]:
        strict = ruling_on(case.input, case.base).rfc3986  # whose own result may split otherwise
        if href in map(href_of, permitted) or (
            strict in permitted and strict and href == strict.recompose()
        ):
            return
        got = split(href)
        for found in self._comparer(case, is_accessor=False).in_written(href, permitted):
            habits = [one for one in self.subject.habits if one != found.symptom]
            right = (href_of(rewritten(one, habits)) for one in permitted)
            yield self._breach(case, found, got, "href", right)

    def _second_pass(self, first: Reading) -> Iterator[Breach]:
        assert first.href is not None
        case = Case(first.href)
        again, ruling = self.subject.read(case), ruling_on(first.href)
        faults = (
            self._meaning(case, self.subject.without_added(again, case), ruling)
            if again.outcome == "ok"
            else self._refusal(case, ruling)
        )
        if ruling.validity < CONTESTED and any(
            one.nature not in (SLIGHT, CHOICE) for one in faults
        ):
            return  # what it wrote shows a bug as a case of its own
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
