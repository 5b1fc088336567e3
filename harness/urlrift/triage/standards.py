"""What the standards tell triage: whether an effect is a bug of its own.

Parsers differ on most odd URLs, and mostly each follows one standard. Triage looks harder only
where a parser follows neither.
"""

from collections.abc import Iterable
from functools import lru_cache

from urlrift.compare.comparison import HANG
from urlrift.compare.forms import Form, difference
from urlrift.compare.verdict import expected_forms
from urlrift.model import Case
from urlrift.parsers.references import reference_readings
from urlrift.triage.marks import with_plain_host
from urlrift.triage.probes import Prober


class Standards:
    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        self._expected = lru_cache(maxsize=4096)(self._expected_forms)
        self._form = lru_cache(maxsize=32_768 if prober.is_wide else 0)(self._read_form)
        self._normalised = lru_cache(maxsize=16)(self._as_the_url_standard_writes)

    def _expected_forms(self, case: Case) -> dict[str, Form]:
        if case.build or self._prober.comparer.hops:
            return {}  # no standard judges a builder or a server
        placed = self._prober.home.place(case)
        return expected_forms(placed, reference_readings(placed))

    def _read_form(self, parser: int, case: Case) -> Form:
        prober = self._prober
        return prober.comparer.form(parser, prober.home.place(case), prober.reading(parser, case))

    def _followed(self, parser: int, case: Case) -> set[str]:
        expected = self._expected(case)
        form = self._form(parser, case) if expected else ()
        return {standard for standard, one in expected.items() if not difference(form, one)}

    def _as_the_url_standard_writes(self, case: Case) -> Case | None:
        """None if that is the case itself, or is not at this home."""
        home = self._prober.home
        placed = home.place(case)
        href = reference_readings(placed)["whatwg"].href
        if href is None or href == placed.input:
            return None
        around, normalised = home.lift(Case(href))
        return normalised if around == home else None

    def is_own_bug(self, parser: int, case: Case, effects: int) -> bool:
        """Whether the user's own parser has one of these effects, and follows no standard."""
        return bool(
            self._prober.panel.specs[parser].own
            and self._prober.shows((parser,), case, effects & ~HANG)  # a hang is too dear to study
            and self._expected(case)
            and not self._followed(parser, case)
        )

    def is_inherited(self, parser: int, case: Case) -> bool:
        """Whether a parser follows no standard only because of what the case normalises to.

        One that strips a host's last dot also misreads `a.example%2E`, but not for the escape. And
        one that decodes `%2F` in a path also misreads `http:a%2Fb`, but not for lack of slashes.
        """
        if not self._expected(case) or self._followed(parser, case):
            return False
        if (hosted := with_plain_host(case)) and not self._followed(parser, hosted):
            return True
        if not (normalised := self._normalised(case)):
            return False
        form = self._form(parser, case)
        return (
            form[0] == "ok"
            and not difference(form, self._form(parser, normalised))
            and not self._followed(parser, normalised)
        )

    def is_new_bug(self, parser: int, whole: Case, parts: Iterable[Case]) -> bool:
        """Whether a parser follows a standard on every part, and none on the whole."""
        if self._prober.reading(parser, whole).outcome == "abstain":
            return False
        if self._followed(parser, whole):
            return False
        followed = set.intersection(*(self._followed(parser, part) for part in parts))
        return bool(followed) and not self.is_inherited(parser, whole)
