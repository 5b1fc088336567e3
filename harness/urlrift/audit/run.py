"""From the options of an audit to a finished run folder."""

import secrets
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from urlrift.audit.inputs import with_parts
from urlrift.audit.policy import Policy
from urlrift.audit.scripts import scripts
from urlrift.audit.search import AuditEngine, confirm, find_homes, inspect
from urlrift.campaign.bench import DEFAULT_DEADLINE, Setup
from urlrift.campaign.engine import Budget, Search
from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.loop import conduct
from urlrift.campaign.pool import LocalPool
from urlrift.campaign.tally import Tally
from urlrift.campaign.tasks import harvest
from urlrift.errors import UsageError
from urlrift.model import Finding
from urlrift.parsers import catalogue
from urlrift.parsers.serve import VALIDATOR
from urlrift.parsers.spec import ParserSpec
from urlrift.report.publish import publish
from urlrift.store.run_folder import Run, RunFolder, environment
from urlrift.text import counted

DEFAULT_SECONDS = 10
_CLIENTS = {"requests": "requests", "httpx": "httpx", "urllib3": "urllib3", "aiohttp": "yarl"}


class Audit(NamedTuple):
    validator: str  # FILE.py:FUNCTION, MODULE:FUNCTION, or the name of a parser or a command
    policy: Policy
    consumers: tuple[str, ...] = ()
    budget: Budget = Budget(DEFAULT_SECONDS)
    seed: int | None = None
    jobs: int = 1
    out: Path | None = None
    deadline: float = DEFAULT_DEADLINE


def default_consumers() -> tuple[str, ...]:
    return ("ref-whatwg", *(parser for client, parser in _CLIENTS.items() if find_spec(client)))


def _seated(validator: ParserSpec, is_function: bool) -> ParserSpec:
    return validator._replace(adapter=VALIDATOR + validator.adapter) if is_function else validator


def _confirmed(setup: Setup, policy: Policy, findings: Sequence[Finding]) -> list[Finding | None]:
    """In a process that has seen none of the search."""
    if not findings:
        return []
    with LocalPool(setup) as pool:
        return list(pool.map(partial(confirm, policy), findings))


def audit_validator(audit: Audit, listen: Listener = lambda _: None) -> RunFolder:
    """Raises UsageError if the validator accepts nothing: that is no evidence that it holds."""
    RunFolder.check_free(audit.out)
    policy, validator = audit.policy, catalogue.resolve(audit.validator)
    is_function = bool(validator.own and validator.adapter and ":" in audit.validator)
    if validator.adapter.endswith(".py"):
        raise UsageError(f"name the validator's function: {audit.validator}:FUNCTION")
    consumers = catalogue.resolve_panel(audit.consumers or default_consumers())
    setup = Setup((_seated(validator, is_function), *consumers), audit.deadline)
    seed = secrets.randbelow(10**6) if audit.seed is None else audit.seed
    run = Run("audit", seed, environment=environment())
    run.recipes = {spec.name: spec.recipe() for spec in (*consumers, validator)}
    run.settings = {
        "validator": validator.name,
        "function": is_function,
        "consumers": [spec.name for spec in consumers],
        "policy": policy.to_json(),
        "deadline": audit.deadline,
        "accepted": 0,
    }
    tally = Tally(run)
    with LocalPool(setup, audit.jobs) as pool:
        run.parsers = {parser.name: parser.version for parser in pool.parsers}
        words = with_parts(pool.call(harvest, None))
        homes, refusal = pool.call(partial(find_homes, policy), words)
        if policy.base is None and not all(home.host for home in homes):
            listen(
                Notice("the validator accepts relative URLs, which only --base puts to the test")
            )
        engine = AuditEngine(Search(seed, audit.budget, words=words), policy, homes, run.settings)
        folder = RunFolder.create(audit.out, run.command)
        conduct(engine, pool, tally, folder, listen, partial(inspect, policy, homes[0]))
    if run.complete and not run.settings["accepted"]:
        run.complete = False
        folder.save(run, [])
        tried = counted(run.inputs, "input")
        raise UsageError(f"the validator accepted none of {tried}, so it was not tested: {refusal}")
    suspects = tally.ledger.findings()
    findings = list(filter(None, _confirmed(setup, policy, suspects)))
    run.settings["unconfirmed"] = lost = len(suspects) - len(findings)
    if lost:
        listen(Notice(f"left out {counted(lost, 'finding')} that a fresh process did not show"))
    folder.save(run, findings)
    publish(folder, scripts)
    return folder


def replay_validator(folder: RunFolder, ids: Sequence[str]) -> dict[str, bool]:
    run = folder.run()
    settings = run.settings
    validator, *consumers = (
        catalogue.restore(name, run.recipes[name])
        for name in (settings["validator"], *settings["consumers"])
    )
    setup = Setup((_seated(validator, settings["function"]), *consumers), settings["deadline"])
    findings = [finding for finding in folder.findings() if finding.id in ids]
    now = _confirmed(setup, Policy.from_json(settings["policy"]), findings)
    return {finding.id: found is not None for finding, found in zip(findings, now, strict=True)}
