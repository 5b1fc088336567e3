"""In a worker: whether the validator, in seat 0, accepts an input that a consumer reads amiss."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from urlrift.audit import causes
from urlrift.audit.policy import Policy
from urlrift.audit.sandbox import seal
from urlrift.campaign.bench import Bench
from urlrift.model import Behaviour, Case, Clutter, Finding, Reading
from urlrift.text import listed, quoted


class Bypass(NamedTuple):
    text: str
    seat: int  # of the consumer
    reading: Reading
    rule: str
    reach: int
    tricks: frozenset[str]

    @property
    def id(self) -> str:
        return f"{self.rule}-{causes.leading(self.tricks)}"


class Judge:
    def __init__(self, bench: Bench, policy: Policy) -> None:
        seal()  # a consumer may be the user's code too
        self.policy, self._panel = policy, bench.panel
        self._consumers = range(1, len(bench.panel.specs))

    def read(self, seat: int, texts: Sequence[str]) -> list[Reading]:
        """A client that cannot join is handed the joined URL, as when it follows a redirect."""
        panel, base = self._panel, self.policy.base
        readings = panel.read_with(seat, [Case(text, base) for text in texts], False)
        as_typed = seat == 0 and panel.specs[0].own
        handed = {}
        for n, reading in enumerate(readings):
            if base is not None and reading.outcome == "abstain":
                with suppress(ValueError):
                    handed[n] = Case(texts[n] if as_typed else urljoin(base, texts[n]))
        if handed:
            for n, again in zip(
                handed, panel.read_with(seat, [*handed.values()], False), strict=True
            ):
                readings[n] = again
        return readings

    def passes(self, verdict: Reading) -> bool:
        """The user's validator just says `ok`. A parser gives components, for the policy."""
        if self._panel.specs[0].own and verdict[:6] == Reading("ok")[:6]:
            return True
        return self.policy.admits(verdict)

    def _bypass(self, text: str, seat: int, reading: Reading) -> Bypass | None:
        if not (breach := self.policy.breach(reading)):
            return None
        rule, policy = breach[0], self.policy
        reach = causes.reach(rule, reading, policy)
        return Bypass(
            text, seat, reading, rule, reach, causes.tricks_in(text, rule, reading, policy)
        )

    def worst(self, accepted: Sequence[str]) -> list[Bypass]:
        """For each input that leads outside, the consumer that it takes furthest."""
        found: dict[int, Bypass] = {}
        for seat in self._consumers if accepted else ():
            for n, reading in enumerate(self.read(seat, accepted)):
                one = self._bypass(accepted[n], seat, reading)
                if one and (n not in found or one.reach > found[n].reach):
                    found[n] = one
        return [found[n] for n in sorted(found)]

    def attempt(self, text: str, seat: int) -> Bypass | None:
        if not self.passes(self.read(0, [text])[0]):
            return None
        return self._bypass(text, seat, self.read(seat, [text])[0])

    def finding(self, bypass: Bypass, clutter: int = 0) -> Finding:
        names = [spec.name for spec in self._panel.specs]
        readings = [self.read(seat, [bypass.text])[0] for seat in range(len(names))]
        readings[bypass.seat] = bypass.reading
        breaches = {names[seat]: self.policy.breach(readings[seat]) for seat in self._consumers}
        misled = tuple(name for name, one in breaches.items() if one and one[0] == bypass.rule)
        held = tuple(name for name in names[1:] if name not in (*misled, names[0]))
        component = "host" if bypass.rule == "internal" else bypass.rule
        case, consumer = Case(bypass.text, self.policy.base), names[bypass.seat]
        trick, rule = causes.TRICKS[causes.leading(bypass.tricks)], causes.RULES[bypass.rule]
        value = quoted(getattr(bypass.reading, component) or "the default")
        return Finding(
            id=bypass.id,
            severity="high",
            component=component,
            kind="bypass",
            cause=f"The validator accepts {trick['what']}, and {consumer} reads the {component} "
            f"as {value}: {self.policy.violation(bypass.reading)}.",
            case=case,
            readings=dict(zip(names, readings, strict=True)),
            follows={},
            groups=tuple(filter(None, ((names[0],), misled, held))),
            concerned=(names[0], consumer),
            behaviours=tuple(Behaviour(n, component, "bypass", (), "high", case) for n in misled),
            title=f"The validator accepts {trick['what']}",
            verdict=f"Outside the policy for {listed(misled)}.",
            category=rule["class"],
            impact=rule["impact"],
            defence=trick["fix"],
            reach=bypass.reach,
            clutter=Clutter(distance=clutter),
        )
