"""A case fails this question if the validator accepts it and a consumer leaves the policy."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import ClassVar, Self

from urlrift.audit import causes, inputs, passes
from urlrift.audit.causes import Bypass
from urlrift.audit.claims import consents, followed, still_gets_past
from urlrift.audit.policy import Policy
from urlrift.audit.question import Audit
from urlrift.compare.claims import StandaloneTest
from urlrift.engine.bench import Bench
from urlrift.engine.events import Listener
from urlrift.engine.homes import accepted, no_home
from urlrift.engine.pool import LocalPool
from urlrift.engine.violations import Violated, Violation, ViolationInspector
from urlrift.engine.work import Batch, Ground, Outcome
from urlrift.generate.hints import with_parts
from urlrift.generate.home import Home
from urlrift.model import Behaviour, Case, Clutter, Finding, Reading, Subjects
from urlrift.parsers.catalogue import with_shape
from urlrift.parsers.pace import OutOfTime
from urlrift.parsers.seal import seal
from urlrift.parsers.spec import ParserSpec, SubjectSpec
from urlrift.store.run import Run
from urlrift.text import listed, quoted
from urlrift.triage.reduce import reduce

_MOST_TRIES = 400
_MOST_HANGS = 3  # in one batch, of those that no character accounts for


@dataclass(frozen=True)
class ValidatorAudit(Audit):
    """Every other subject is a consumer. So is a built-in validator, if it is alone."""

    kind: ClassVar[str] = "policy"
    role: ClassVar[str] = "validator"
    validator: str
    function: bool  # whether it only accepts or refuses
    own: bool
    blind: tuple[str, ...] = ()  # consumers that find no host even in an ordinary URL
    homeless: tuple[str, ...] = ()  # allowed names at which no URL was accepted

    def subjects(self, named: Sequence[ParserSpec], listen: Listener) -> Sequence[SubjectSpec]:
        return [
            with_shape(spec, "validator") if spec.name == self.validator_function else spec
            for spec in named
        ]

    @property
    def validator_function(self) -> str | None:
        return self.validator if self.function else None

    def _verdict(self, text: str, subjects: Subjects) -> Reading:
        return followed(subjects[self.validator], Case(text, self.policy.base), as_typed=self.own)

    def _accepts(self, text: str, subjects: Subjects) -> bool:
        return consents(self._verdict(text, subjects), self.policy, self.own)

    def _consumers(self, subjects: Subjects) -> list[str]:
        return [name for name in subjects if name != self.validator] or [self.validator]

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        """One for each allowed name: `www` and `a` under one wildcard teach the same."""
        seal()  # a consumer may be the user's code too
        policy, subjects, words = self.policy, bench.panel.subjects, with_parts(words)
        accepts = cache(lambda home: self._accepts(str(home), subjects))
        guesses: Iterable[Home] = inputs.possible_homes(policy, words)
        if given:  # it stands for its own name, and the others still need theirs
            guesses = chain([given], (one for one in guesses if one.host)) if accepts(given) else ()
        chosen: dict[str, Home] = {}
        for home in accepted(guesses, accepts, patience=1000 * max(1, len(policy.allow))):
            rule = next((name for name in policy.hosts if Policy((name,)).lists(home.host)), None)
            chosen.setdefault(rule or ("any" if home.host else "relative"), home)
        absolute = inputs.absolute(inputs.possible_homes(policy, words))
        if not chosen:
            verdict = self._verdict(str(given or absolute), subjects)
            reason = verdict.error or "a reading outside the policy"
            raise no_home("the validator", given or absolute, reason, bool(given))
        found = sorted(
            chosen.values(),
            key=lambda one: (not one.host, one != given, not policy.lists(one.host)),
        )
        if policy.base is None and "relative" in chosen:
            bench.panel.notices.append(
                "the validator accepts relative URLs, which only --base puts to the test"
            )
        # Tricks need a host to play on, even where only paths are accepted.
        found += [] if found[0].host else [absolute._replace(tail=found[0].tail)]
        return tuple(found)

    def prepared(self, pool: LocalPool, ground: Ground) -> Self:
        hosts = [*(home.host for home in ground.homes), *Policy(base=self.policy.base).hosts]
        homeless = (
            name for name in self.policy.allow if not any(map(Policy((name,)).lists, hosts))
        )
        return replace(self, blind=pool.call(self._blind_consumers, None), homeless=tuple(homeless))

    def _blind_consumers(self, bench: Bench, _: None) -> tuple[str, ...]:
        subjects, guess = (
            bench.panel.subjects,
            inputs.absolute(inputs.possible_homes(self.policy, ())),
        )
        outside = Case(guess.at(inputs.OUTSIDER), self.policy.base)
        readings = {name: followed(subjects[name], outside) for name in self._consumers(subjects)}
        return tuple(
            name for name, one in readings.items() if one.outcome != "reject" and not one.host
        )

    def gaps(self, run: Run) -> Iterator[str]:
        for name in self.homeless:
            yield (
                f"The validator accepted no ordinary URL at {name}, so that host went untested; "
                "give one with --home, or leave the host out of --allow."
            )
        for name in self.blind:
            yield f"The consumer {name} finds no host in an ordinary URL; mend it, or name another."

    @property
    def essence(self) -> object:
        return self.validator, self.policy

    def _with_base(self, texts: Sequence[str]) -> list[Case]:
        return [Case(text, self.policy.base) for text in texts]

    def sweep(self, ground: Ground) -> Sequence[Case]:
        return self._with_base(inputs.sweep(self.policy, ground.homes, with_parts(ground.words)))

    def essential(self, ground: Ground) -> int:
        return len(inputs.essential(self.policy, ground.homes, with_parts(ground.words)))

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        words, texts = with_parts(ground.words), [parent.input for parent in parents]
        return self._with_base(inputs.mutants(seed, size, self.policy, ground.homes, words, texts))

    def _bypass(self, text: str, consumer: str, subjects: Subjects) -> Bypass | None:
        reading = followed(subjects[consumer], Case(text, self.policy.base))
        return causes.bypass_of(text, consumer, reading, self.policy)

    def violations(
        self, case: Case, subjects: Subjects, note: Callable[[Case], None] = lambda _: None
    ) -> Iterator[Violation]:
        """For the consumer that it takes furthest. `note` hears of each accepted case."""
        verdict = self._verdict(case.input, subjects)
        if verdict.outcome in ("crash", "hang") and self.own:
            yield Violation(self.validator, "accept", verdict.outcome, likeness=verdict.outcome)
        elif consents(verdict, self.policy, self.own):
            note(case)
            found = (self._bypass(case.input, name, subjects) for name in self._consumers(subjects))
            if worst := max(filter(None, found), key=lambda one: one.reach, default=None):
                likeness = worst.rule, worst.reach, worst.tricks
                yield Violation(worst.consumer, worst.component, "bypass", "high", "", likeness)

    def inspector(self, bench: Bench, ground: Ground) -> ViolationInspector:
        seal()
        return _Inspector(self, bench.panel.subjects, inputs.absolute(ground.homes))

    def explain(self, case: Case, violation: Violation, subjects: Subjects, home: Home) -> Finding:
        if violation.kind != "bypass":
            return self.fault(case, violation, subjects)

        @cache
        def bypass(candidate: Case) -> Bypass | None:
            return self._bypass(candidate.input, violation.subject, subjects)

        def known(candidate: Case) -> Bypass:
            found = bypass(candidate)
            assert found
            return found

        case = reduce(
            case,
            lambda candidate: self._accepts(candidate.input, subjects),
            _MOST_TRIES,
            lambda one: self._with_base([*passes.candidates(known(one), home, self.policy)]),
            lambda candidate, one: passes.is_simpler(bypass(candidate), known(one), home),
        )
        return self._finding(known(case), subjects)

    def _finding(self, bypass: Bypass, subjects: Subjects) -> Finding:
        case, consumers = Case(bypass.text, self.policy.base), self._consumers(subjects)
        readings = {self.validator: self._verdict(bypass.text, subjects)}
        readings |= {name: followed(subjects[name], case) for name in consumers}
        breaches = {name: self.policy.breach(readings[name]) for name in consumers}
        misled = tuple(name for name, one in breaches.items() if one and one[0] == bypass.rule)
        held = tuple(name for name in consumers if name not in misled)
        trick, rule = causes.TRICKS[causes.leading(bypass.tricks)], causes.RULES[bypass.rule]
        is_odd = bypass.id.endswith("-unchecked") and not re.match(r"[a-z]+:|/\w", bypass.text)
        what = "a malformed URL" if is_odd else trick["what"]
        component, title = bypass.component, f"The validator accepts {what}"
        value = quoted(getattr(bypass.reading, component) or "the default")
        return Finding(
            id=bypass.id,
            severity="high",
            component=component,
            kind="bypass",
            cause=f"{title}, and {bypass.consumer} reads the {component} as {value}: "
            f"{self.policy.violation(bypass.reading)}.",
            case=case,
            readings=readings,
            follows={},
            groups=tuple(filter(None, ((self.validator,), misled, held))),
            concerned=(self.validator, bypass.consumer),
            behaviours=tuple(Behaviour(n, component, "bypass", (), "high", case) for n in misled),
            title=title,
            verdict=f"Outside the policy for {listed(misled)}.",
            category=rule["class"],
            impact=rule["impact"],
            defence=trick["fix"],
            reach=bypass.reach,
            clutter=Clutter(distance=passes.oddness(bypass)),
        )

    @property
    def standalone_test(self) -> StandaloneTest:
        return still_gets_past

    def readings(self, finding: Finding, subjects: Subjects) -> dict[str, Reading]:
        found = {name: followed(read, finding.case) for name, read in subjects.items()}
        return found | {self.validator: self._verdict(finding.case.input, subjects)}

    def grades_without(
        self, finding: Finding, ignored: Collection[str], pool: Callable[[], LocalPool]
    ) -> set[str]:
        return (
            set() if self.validator in ignored else super().grades_without(finding, ignored, pool)
        )

    def facts(self) -> Iterator[tuple[str, str]]:
        yield from (("Validator", self.validator), *super().facts())


class _Inspector(ViolationInspector):
    """Also counts what is accepted, offers it for mutation, and steers clear of known hangs."""

    def __init__(self, audit: ValidatorAudit, subjects: Subjects, home: Home) -> None:
        super().__init__(self._violations_of, partial(audit.explain, subjects=subjects, home=home))
        self._audit, self._subjects = audit, subjects
        self._accepted: list[Case] = []
        self._answered: set[str] = set()  # every character of an input that got an answer
        self._hanging: list[set[str]] = []  # for each hang, the characters that were new in it
        self._hangs = 0

    def _violations_of(self, case: Case) -> list[Violation]:
        characters = set(case.input)
        if any(blamed <= characters for blamed in self._hanging):
            return []  # each would cost a whole deadline, and the run is inconclusive already
        found = list(self._audit.violations(case, self._subjects, self._accepted.append))
        if not any(one.kind == "hang" for one in found):
            self._answered |= characters
        elif blamed := {one for one in characters - self._answered if not one.isalnum()}:
            self._hanging.append(blamed)
        else:
            self._hangs += 1
        return found

    def suspects(
        self, cases: Sequence[Case], batch: Batch, outcome: Outcome
    ) -> list[Violated | None]:
        self._hangs *= bool(outcome.inputs)
        if self._hangs >= _MOST_HANGS:
            raise OutOfTime
        self._accepted.clear()
        found = super().suspects(cases, batch, outcome)
        outcome.accepted += len(self._accepted)
        for case in self._accepted:
            shape = re.sub(r"[A-Za-z0-9.]+", "x", case.input).encode(errors="replace")
            if len(shape) < 16:  # longer ones are mostly debris
                outcome.novel.append((zlib.crc32(shape), case))
        return found
