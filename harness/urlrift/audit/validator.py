"""A case fails this question if the validator accepts it and a consumer leaves the policy."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain
from typing import ClassVar, Self

from urlrift.audit import answers, causes, inputs, passes, patterns, required
from urlrift.audit.causes import Bypass
from urlrift.audit.claims import (
    Check,
    client_destination,
    destination,
    followed,
    is_client,
    private_names,
    returned,
    seal_around,
    still_gets_past,
)
from urlrift.audit.findings import finding_of
from urlrift.audit.inspector import AuditInspector
from urlrift.audit.policy import OPAQUE_ORIGIN, Policy
from urlrift.audit.question import Audit
from urlrift.audit.remedy import guard_command
from urlrift.compare.claims import StandaloneTest, claim_of
from urlrift.engine.bench import Bench
from urlrift.engine.events import Listener
from urlrift.engine.homes import accepted, no_home
from urlrift.engine.pool import LocalPool
from urlrift.engine.violations import Violation, ViolationInspector
from urlrift.engine.work import Ground
from urlrift.generate.hints import with_parts
from urlrift.generate.home import Home
from urlrift.model import CHECK, Case, Clutter, Finding, Hint, Json, Reading, Subjects
from urlrift.parsers.catalogue import with_shape
from urlrift.parsers.clients import CLIENTS
from urlrift.parsers.insides import own_files
from urlrift.parsers.pace import OutOfTime
from urlrift.parsers.seal import PRIVATE_NAMES
from urlrift.parsers.spec import Child, ParserSpec, SubjectSpec
from urlrift.store import masking
from urlrift.store.run import Run
from urlrift.text import quoted
from urlrift.triage import families
from urlrift.triage.families import Family
from urlrift.triage.reduce import reduce

BROWSER = "ref-whatwg"
_MOST_TRIES = 400


@dataclass(frozen=True)
class ValidatorAudit(Audit):
    """Every other subject is a consumer. So is a built-in validator, if it is alone."""

    kind: ClassVar[str] = "policy"
    role: ClassVar[str] = "validator"
    validator: str
    function: bool  # whether it only accepts or refuses
    own: bool
    blind: tuple[str, ...] = ()  # consumers that find no host even in an ordinary URL
    joinless: bool = False  # whether every consumer is a client that cannot follow from the base
    homeless: tuple[str, ...] = ()  # allowed names at which no URL was accepted
    rewrites: bool = False  # whether consumers get what it returns, in place of its input
    language: str = "python"  # of the guard that would replace it
    typed_consumers: tuple[str, ...] = ()  # in which a panel is still one word. Never stored.
    # From each URL that has to keep working to its place in the user's file. It is never stored.
    must_accept: Mapping[str, str] = field(default_factory=dict)

    @property
    def terms(self) -> Json:
        unstored = ("must_accept", "typed_consumers")
        return {key: one for key, one in super().terms.items() if key not in unstored}

    def subjects(self, named: Sequence[ParserSpec], listen: Listener) -> Sequence[SubjectSpec]:
        check, *consumers = sorted(named, key=lambda spec: spec.name != self.validator)
        if isinstance(check, Child) and self.function and (names := private_names(self.policy)):
            check = replace(check, command=("env", f"{PRIVATE_NAMES}={names}", *check.command))
        return [with_shape(check, CHECK) if self.function else check, *consumers]

    @property
    def validator_function(self) -> str | None:
        return self.validator if self.function else None

    def _check(self, subjects: Subjects) -> Check:
        return Check(subjects[self.validator], self.policy, self.own, self.rewrites)

    def _goes(self, consumer: str, subjects: Subjects) -> Callable[[str], Reading]:
        """Where a parser is among the consumers, it is the one to speak for other schemes."""
        goes = client_destination if all(map(is_client, self._consumers(subjects))) else destination
        return partial(goes, subjects[consumer], policy=self.policy)

    def _consumers(self, subjects: Subjects) -> list[str]:
        return [name for name in subjects if name != self.validator] or [self.validator]

    def hints(self, bench: Bench, _: None) -> tuple[Hint, ...]:
        return (*super().hints(bench, None), *patterns.harvest(own_files(bench.panel)))

    def _first_check(self, bench: Bench) -> Check:
        """Before the answer for a home has shown whether it rewrites, only its own word can."""
        declared = replace(self, rewrites=bench.panel.info[0].shape == "rewriter")
        return declared._check(bench.panel.subjects)

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        """One for each allowed name: `www` and `a` under one wildcard teach the same."""
        seal_around(self.policy)
        policy, check, words = self.policy, self._first_check(bench), with_parts(words)
        sources = [hint.word for hint in patterns.harvest(own_files(bench.panel)) if hint.own]
        accepts = cache(lambda home: answers.keeps(check, str(home), policy))
        guesses: Iterable[Home] = inputs.possible_homes(policy, words, sources)
        if given:  # it stands for its own name, and the others still need theirs
            given = given._replace(tail="") if policy.purpose == "origin" else given
            guesses = chain([given], (one for one in guesses if one.host)) if accepts(given) else ()
        chosen: dict[str, Home] = {}
        for home in accepted(guesses, accepts, patience=1000 * max(1, len(policy.allow))):
            rule = next((name for name in policy.hosts if Policy((name,)).lists(home.host)), None)
            chosen.setdefault(rule or ("any" if home.host else "relative"), home)
        absolute = inputs.absolute(inputs.possible_homes(policy, words))
        first = next(iter(chosen.values()), given or absolute)
        if self.function:
            answers.require_sense(check, str(first))
        if not chosen:
            verdict = check.verdict(str(first))
            reason = verdict.error or returned(verdict) or "a reading outside the policy"
            raise no_home("the validator", first, reason, bool(given))
        found = sorted(
            chosen.values(),
            key=lambda one: (not one.host, one != given, not policy.lists(one.host)),
        )
        bench.panel.notices += answers.untested(check, found, policy)
        if found[0].host:
            return tuple(found)
        # Tricks need a host to play on, even where only paths or an app's own scheme are accepted.
        is_path = found[0].tail.startswith("/")
        return (*found, absolute._replace(tail=found[0].tail)) if is_path else (absolute, *found)

    def prepared(self, pool: LocalPool, ground: Ground) -> Self:
        hosts = [*(home.host for home in ground.homes), *Policy(base=self.policy.base).hosts]
        names = (name for name in self.policy.allow if name != OPAQUE_ORIGIN)
        homeless = (name for name in names if not any(map(Policy((name,)).lists, hosts)))
        blind, rewrites = pool.call(self._observed, ground.homes)
        joinless = pool.call(self._is_joinless, self.policy.page)
        return replace(
            self, blind=blind, joinless=joinless, homeless=tuple(homeless), rewrites=rewrites
        )

    def _is_joinless(self, bench: Bench, page: str | None) -> bool:
        """`urljoin` then stands in for the user's own redirect code, which may join otherwise."""
        subjects = bench.panel.subjects
        return page is not None and all(
            is_client(name) and subjects[name](Case("/", page)).outcome == "abstain"
            for name in self._consumers(subjects)
        )

    def _observed(self, bench: Bench, homes: Sequence[Home]) -> tuple[tuple[str, ...], bool]:
        """The consumers that are blind, and whether the validator rewrites."""
        seal_around(self.policy)
        subjects, check = bench.panel.subjects, self._first_check(bench)
        guess = inputs.absolute(inputs.possible_homes(self.policy))
        outside = guess.at(inputs.OUTSIDER)
        readings = {
            name: followed(subjects[name], Case(outside, self.policy.page))
            for name in self._consumers(subjects)
        }
        # One that refuses the URL goes nowhere, but some consumer has to go somewhere.
        is_seen = any(one.host for one in readings.values())
        hostless = {name: one for name, one in readings.items() if not one.host}
        blind = (name for name, one in hostless.items() if one.outcome != "reject" or not is_seen)
        rewrites = self.own and answers.returns_urls(check, homes, self.policy)
        return tuple(blind), check.rewrites or rewrites

    def gaps(self, run: Run) -> Iterator[str]:
        for name in self.homeless:
            yield (
                f"The validator accepted no ordinary URL at {name}, so that host went untested; "
                "give one with --home, or leave the host out of --allow."
            )
        for name in self.blind:
            yield f"The consumer {name} finds no host in an ordinary URL; mend it, or name another."
        if self.joinless:
            yield (
                "No consumer follows a redirect from the base, so relative URLs went untested; "
                "add one that does, such as --consumer ref-whatwg."
            )

    @property
    def essence(self) -> object:
        is_implied = self.policy.purpose in ("redirect", "ssrf")  # the first release had no name
        return self.validator, replace(self.policy, purpose=None) if is_implied else self.policy

    def _with_base(self, texts: Iterable[str]) -> list[Case]:
        return [Case(text, self.policy.base) for text in texts]

    def _stock(self, ground: Ground) -> inputs.Stock:
        return inputs.Stock(self.policy, ground.homes, with_parts(ground.words), ground.patterns)

    def _after_the_given(self, texts: Iterable[str]) -> list[Case]:
        """A known bypass is tried again, so that no seed decides whether it is still there."""
        known = (one.input for one in self.baseline.known) if self.baseline else ()
        return self._with_base(dict.fromkeys((*self.must_accept, *known, *texts)))

    def sweep(self, ground: Ground) -> Sequence[Case]:
        return self._after_the_given(inputs.sweep(self._stock(ground)))

    def essential(self, ground: Ground) -> int:
        return len(self._after_the_given(inputs.essential(self._stock(ground))))

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        texts = [parent.input for parent in parents]
        return self._with_base(inputs.mutants(seed, size, self._stock(ground), texts))

    def shown(self, case: Case) -> Case:
        is_given = case.input in self.must_accept
        return case._replace(input=masking.mask(Case(case.input)).input) if is_given else case

    def shown_home(self, home: Home) -> str:
        return str(home)

    def _bypass(self, text: str, passed: str, consumer: str, subjects: Subjects) -> Bypass | None:
        return causes.bypass_of(text, passed, consumer, self._goes(consumer, subjects), self.policy)

    def violations(
        self,
        case: Case,
        subjects: Subjects,
        note: Callable[[Case], None] = lambda _: None,
        check: Check | None = None,
    ) -> Iterator[Violation]:
        """For the consumer that it takes furthest. `note` hears of each accepted case."""
        text, check = case.input, check or self._check(subjects)
        verdict = check.verdict(text)
        if verdict.outcome in ("crash", "hang") and self.own:
            yield Violation(self.validator, "accept", verdict.outcome, likeness=verdict.outcome)
            return
        passed = check.passed(text, verdict)
        if text in self.must_accept and required.is_broken(text, passed, self.policy):
            yield Violation(self.validator, "accept", "accept", likeness=passed is None)
        elif passed is not None:
            if not (check.rewrites and passed == check.fallback != text):
                note(case)
            found = (self._bypass(text, passed, one, subjects) for one in self._consumers(subjects))
            if worst := max(filter(None, found), key=lambda one: one.reach, default=None):
                likeness = worst.rule, worst.reach, worst.tricks, passes.oddness(worst)
                yield Violation(worst.consumer, worst.component, "bypass", "high", "", likeness)

    def inspector(self, bench: Bench, ground: Ground) -> ViolationInspector:
        seal_around(self.policy)
        subjects = bench.panel.subjects
        check, home = self._check(subjects), inputs.absolute(ground.homes)
        return AuditInspector(
            lambda case, note: self.violations(case, subjects, note, check),
            partial(self.explain, subjects=subjects, home=home),
            self.must_accept,
        )

    def explain(self, case: Case, violation: Violation, subjects: Subjects, home: Home) -> Finding:
        if violation.kind == "accept":
            return self._broken_promise(case, violation, subjects)
        if violation.kind != "bypass":
            return self.fault(self.shown(case), violation, subjects)
        passed = cache(self._check(subjects).passed)

        @cache
        def bypass(candidate: Case) -> Bypass | None:
            """A check that only accepts is asked last, and so seldom. It may be slow."""
            text = passed(candidate.input) if self.rewrites else candidate.input
            return (
                None
                if text is None
                else self._bypass(candidate.input, text, violation.subject, subjects)
            )

        def known(candidate: Case) -> Bypass:
            if not (found := bypass(candidate)):
                raise OutOfTime  # its answer changed, so the input is logged as unplaced
            return found

        case = reduce(
            case,
            lambda candidate: passed(candidate.input) is not None,
            _MOST_TRIES,
            lambda one: self._with_base(passes.candidates(known(one), home, self.policy)),
            lambda candidate, one: passes.is_simpler(bypass(candidate), known(one), home),
        )
        return self._finding(known(case), subjects)

    def _broken_promise(self, case: Case, violation: Violation, subjects: Subjects) -> Finding:
        """Shown masked, wherever the masked URL fares the same and is still within the policy."""
        check, place, masked = self._check(subjects), self.must_accept[case.input], self.shown(case)
        passed, instead = check.passed(case.input), check.passed(masked.input)
        if (
            (passed is None) == (instead is None)
            and required.is_broken(masked.input, instead, self.policy)
            and not required.objection(masked.input, self.policy)
        ):
            case, passed = masked, instead
        note = " It is shown masked, and that line has the real URL." * (
            case.input not in self.must_accept
        )
        name, deed = ("refused", "refuses") if passed is None else ("rewritten", "sends elsewhere")
        title = f"The validator {deed} a URL that has to keep working"
        result = "" if passed is None else f", for which it returns {quoted(passed)}"
        found = self.finding(
            f"required-{name}",
            title,
            f"{title}: that of {place}{result}.{note}",
            case,
            violation,
            subjects,
        )
        return replace(
            found,
            readings={self.validator: check.verdict(case.input)},
            verdict="--must-accept lists it.",
            impact="A link, a redirect or a request that users rely on stops working.",
            defence="Have the check accept it, or take it out of the file, and audit again.",
            clutter=Clutter(distance=list(self.must_accept.values()).index(place)),
        )

    def _finding(self, bypass: Bypass, subjects: Subjects) -> Finding:
        consumers = self._consumers(subjects)
        readings = {self.validator: self._check(subjects).verdict(bypass.text)}
        readings |= {name: self._goes(name, subjects)(bypass.passed) for name in consumers}
        found = finding_of(bypass, self.validator, consumers, readings, self.policy)
        # Unless it is told otherwise, a guard is proven against a browser and installed clients.
        are_usual = all(name in (BROWSER, *CLIENTS) for name in consumers)
        named = (
            () if are_usual or consumers == [self.validator] else self.typed_consumers or consumers
        )
        return replace(found, remedy=guard_command(self.policy, self.language, named))

    @property
    def standalone_test(self) -> StandaloneTest | None:
        """Such a script has the browser's reading of one text alone, and no private names."""
        return None if self.rewrites or private_names(self.policy) else still_gets_past

    def holds(self, finding: Finding, bench: Bench) -> bool:
        if self.standalone_test:
            return super().holds(finding, bench)
        return still_gets_past(claim_of(finding), bench.panel.subjects, self.terms)

    def readings(self, finding: Finding, subjects: Subjects) -> dict[str, Reading]:
        check, text = self._check(subjects), finding.case.input
        verdict = check.verdict(text)
        passed = check.passed(text, verdict) or text
        others = (name for name in subjects if name != self.validator)
        return {self.validator: verdict} | {n: self._goes(n, subjects)(passed) for n in others}

    def grades_without(
        self, finding: Finding, ignored: Collection[str], pool: Callable[[], LocalPool]
    ) -> set[str]:
        return (
            set() if self.validator in ignored else super().grades_without(finding, ignored, pool)
        )

    def family(self, finding: Finding) -> Family:
        """The advice is a whole check for the policy, so it stops every bypass."""
        if finding.kind != "bypass":
            return families.alone(finding)
        advice = causes.advice_for(self.policy)
        return Family(
            advice.replace("_", "-"), causes.TITLES[advice], causes.advice_in_words(self.policy)
        )

    def facts(self) -> Iterator[tuple[str, str]]:
        yield from (("Validator", self.validator), *super().facts())
