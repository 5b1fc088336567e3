"""Tailors a guard, proves it, and only then writes it."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from urlrift import config
from urlrift.audit.policy import Policy
from urlrift.audit.purposes import checked
from urlrift.audit.remedy import ANY_SITE, guard_command, without_secrets
from urlrift.audit.required import listed_urls
from urlrift.audit.validator import BROWSER
from urlrift.engine.bench import setup_of
from urlrift.engine.events import Listener, Notice
from urlrift.engine.pool import LocalPool
from urlrift.engine.search import Budget
from urlrift.errors import UsageError
from urlrift.generate.home import Home
from urlrift.guard import inputs, rendering, subject
from urlrift.guard.policy_rules import only_agreement, required_by
from urlrift.guard.question import Proof
from urlrift.guard.rendering import wrapped
from urlrift.guard.subset import Subset
from urlrift.guard.tailoring import Brief, tailor
from urlrift.guard.target import Target
from urlrift.model import Finding, ParserInfo
from urlrift.parsers import catalogue
from urlrift.parsers.built_in import gives_host
from urlrift.parsers.spec import ParserSpec
from urlrift.runs.ask import ask_aside, chosen_seed
from urlrift.runs.stage import staged
from urlrift.store.run import Run
from urlrift.text import counted, listed, quoted

DEFAULT_BUDGET = Budget(15, is_default=True)
_MOST_DRAFTS = 5


class Order(NamedTuple):
    target: Target
    policy: Policy
    parsers: tuple[str, ...] = ()
    must_accept: str | None = None
    budget: Budget = DEFAULT_BUDGET
    seed: int | None = None
    jobs: int | None = None
    deadline: float | None = None
    home: str | None = None


class Outcome(NamedTuple):
    """The guard is written only if nothing here stands against it."""

    subset: Subset
    run: Run | None = None
    unsafe: Sequence[str] = ()  # URLs that have to keep working, each with why it cannot
    findings: Sequence[Finding] = ()  # what no restriction closes
    gaps: Sequence[str] = ()


def _policy(given: Policy) -> Policy:
    if replace(given, path_prefix=None) == Policy(schemes=(), purpose="redirect"):
        given = replace(given, base=ANY_SITE)
    policy = checked(given if given != Policy(schemes=()) else Policy())
    is_redirect = policy.base and not (policy.purpose or policy.deny_internal)
    return replace(policy, purpose="redirect") if is_redirect else policy


def _consumers(names: Sequence[str], policy: Policy) -> list[ParserSpec]:
    """They never depend on the guard's language, so that one policy gives one subset."""
    if only_agreement(policy):
        if len(panel := catalogue.resolve_panel(names, gives_host)) < 2:
            raise UsageError("name two parsers or more with -p, or a policy such as --for ssrf")
        return panel
    if names:
        is_browsed = policy.purpose not in (None, "ssrf")
        return catalogue.resolve_panel([*names, *[BROWSER] * is_browsed], gives_host)
    is_fetched = policy.purpose in (None, "ssrf", "redirect")
    found = catalogue.resolve_panel([BROWSER, *catalogue.installed_clients() * is_fetched])
    found += catalogue.resolve_panel((), gives_host) if config.current().panel else ()
    return list({spec.name: spec for spec in found}.values())


def _less_the_hostless(
    consumers: list[ParserSpec], order: Order, listen: Listener
) -> list[ParserSpec]:
    """`init` puts a project's validators in the panel too, and those lead nowhere."""
    if order.parsers or not config.current().panel:
        return consumers
    libraries = {one.name: getattr(one, "library", "") for one in consumers if not one.own}
    left_out = [name for name, library in libraries.items() if not gives_host(library)]
    if not left_out or len(consumers) - len(left_out) < 1 + only_agreement(_policy(order.policy)):
        return consumers
    listen(Notice(f"leaving out what gives no host: {listed(left_out, 8)}"))
    return [one for one in consumers if one.name not in left_out]


def _claim(policy: Policy) -> str:
    claim = "It admits URLs on which the consumers below name the same scheme, host and port"
    if only_agreement(policy):
        return f"{claim}. It does not judge where they lead."
    claim += ", and that lead none of them outside the policy in that command."
    return (
        claim
        + (
            " A name can still resolve to an internal address, and a server can redirect. So check "
            "the URL of every redirect too, and connect only through the address check below."
        )
        * policy.deny_internal
    )


def _as_typed(path: Path) -> str:
    """The file is committed, so it holds no path of this machine."""
    return path.name if path.is_absolute() else str(path)


def _header(order: Order, policy: Policy, run: Run) -> Iterator[str]:
    more = ["--must-accept", _as_typed(Path(order.must_accept))] if order.must_accept else []
    more += ["--home", order.home] if order.home else []
    language, file = order.target.language.name, _as_typed(order.target.path)
    yield f"Written by urlrift {version('urlrift')}. To change it, change this command and run it:"
    yield "  " + guard_command(policy, language, order.parsers, file, more)
    yield from ("", *wrapped(_claim(policy)), "")
    yield from wrapped(
        f"Proof: no bypass and no disagreement in {counted(run.inputs, 'input')} "
        f"(seed {run.seed}), of which it admitted {run.settings.accepted:,}. "
        "That is evidence for these versions, and for no others:"
    )
    names = [name for name in run.parsers if name != subject.NAME]
    yield from (f"  {name} {run.parsers[name]}" for name in names)
    for name in names:
        if lacks := [one for one in ("scheme", "port") if one in run.lacking.get(name, ())]:
            yield f"{name} gives no {listed(lacks)}, so that was not compared."


def _prove(
    order: Order,
    brief: Brief,
    subset: Subset,
    consumers: Sequence[ParserSpec],
    parsers: Sequence[ParserInfo],
    listen: Listener,
) -> tuple[Run, list[Finding]]:
    question = Proof(
        brief.policy,
        subject.NAME,
        function=True,
        own=True,
        must_accept=brief.required,
        subset=subset,
        consumers=tuple(parsers),
        starts=brief.homes,
    )
    with tempfile.TemporaryDirectory() as scratch:
        named = [subject.drafted(subset, order.target, Path(scratch)), *consumers]
        with staged(question, named, listen, order.home, order.deadline, order.jobs) as stage:
            return ask_aside("guard", stage, stage.question, order.budget, order.seed, listen)


def make_guard(order: Order, listen: Listener) -> Outcome:
    policy, order = _policy(order.policy), order._replace(seed=chosen_seed(order.seed))
    order = order._replace(home=order.home and without_secrets(order.home))
    subject.check_toolchain(order.target)
    required = {} if order.must_accept is None else listed_urls(order.must_accept)
    given, consumers = required_by(policy, required), _consumers(order.parsers, policy)
    consumers = _less_the_hostless(consumers, order, listen)
    brief = Brief(policy, given, inputs.homes_in(given, policy, order.home), required)
    setup = setup_of(consumers, order.deadline)._replace(home=_absolute(brief.homes))
    listen(Notice(f"tailoring the guard to {listed([spec.name for spec in consumers], 8)}"))
    outcome = Outcome(given)
    for _ in range(_MOST_DRAFTS):
        with LocalPool(setup, 1, listen) as pool:
            (subset, unsafe, blind), parsers = pool.call(tailor, brief), pool.parsers
        if blind:
            remedy = "mend it, give a URL that it takes with --home, or name others with -p"
            gaps = [f"{name} finds no host in an ordinary URL; {remedy}." for name in blind]
            return Outcome(subset, gaps=gaps)
        if unsafe:
            return Outcome(subset, unsafe=unsafe)
        if not all(subset.admits(one.case.input) for one in outcome.findings):
            broken = quoted(outcome.findings[0].case.input)
            listen(Notice(f"{broken} broke that draft, so it is tried again with more rules"))
        elif outcome.findings:
            break
        run, findings = _prove(order, brief, subset, consumers, parsers, listen)
        outcome = Outcome(subset, run, findings=findings, gaps=run.gaps)
        if not findings:
            break
        brief = brief._replace(lessons=(*brief.lessons, *(one.case.input for one in findings)))
    if outcome.run and not (outcome.findings or outcome.gaps):
        header = list(_header(order, policy, outcome.run))
        order.target.write(
            rendering.guard_text(outcome.subset, order.target, header),
            rendering.tests_text(outcome.subset, order.target, brief.homes),
        )
    return outcome


def _absolute(homes: Sequence[Home]) -> Home | None:
    return homes[0] if homes[0].host and homes[0].tail else None
