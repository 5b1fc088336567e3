"""From the options of an audit to the request for its run."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from urlrift.audit.baseline import Baseline, load, to_write
from urlrift.audit.fetcher import FetcherAudit
from urlrift.audit.policy import Policy
from urlrift.audit.purposes import checked
from urlrift.audit.required import read_required
from urlrift.audit.validator import BROWSER, ValidatorAudit
from urlrift.engine.events import Listener
from urlrift.engine.search import Budget
from urlrift.errors import UsageError
from urlrift.parsers import built_in, catalogue, clients
from urlrift.parsers.recipes import AdapterRecipe, Recipe, ScriptRecipe, file_in
from urlrift.runs.ask import Launch, Request, ask
from urlrift.store.run_folder import RunFolder

DEFAULT_BUDGET = Budget(10, is_default=True)
_USUAL_CLIENTS = ("requests-client", "httpx-client", "urllib3-client", "aiohttp-client")


def _language(validator: Recipe) -> str:
    return "javascript" if isinstance(validator, ScriptRecipe) else "python"


def _default_consumers(purpose: str | None, validator: Recipe) -> list[str]:
    if purpose is None:
        return [BROWSER, *filter(clients.is_installed, _USUAL_CLIENTS)]
    if purpose != "ssrf":
        return [BROWSER]
    # Code hands a URL to a client of its own language.
    language = _language(validator)
    return [
        one for one in catalogue.installed_clients() if clients.language(one).lower() == language
    ]


def _names_a_function(recipe: Recipe) -> bool:
    if isinstance(recipe, ScriptRecipe):
        return bool(recipe.function) or not file_in(recipe)
    return (
        isinstance(recipe, AdapterRecipe)
        and recipe.adapter != file_in(recipe)
        and ":" in recipe.adapter
    )


class Audit(NamedTuple):
    validator: str  # FILE.py:FUNCTION, MODULE:FUNCTION, or the name of a parser or a command
    policy: Policy
    consumers: tuple[str, ...] = ()
    budget: Budget = DEFAULT_BUDGET
    seed: int | None = None
    jobs: int = 1
    out: Path | None = None
    deadline: float | None = None
    home: str | None = None
    must_accept: str | None = None  # a file of URLs
    baseline: str | None = None
    update: bool = False

    def _baseline(self, policy: Policy) -> Baseline | None:
        if self.baseline is None:
            if self.update:
                raise UsageError("--update needs --baseline FILE")
            return None
        path = Path(self.baseline)
        return to_write(path) if self.update else load(path, policy)

    def request(self) -> Request:
        spec = catalogue.resolve(self.validator)
        is_function = _names_a_function(spec.recipe)
        if file_in(spec.recipe) and not is_function:
            raise UsageError(f"name the validator's function: {self.validator}:FUNCTION")
        policy = checked(self.policy)
        if policy.base and not (policy.purpose or self.consumers or policy.deny_internal):
            policy = replace(policy, purpose="redirect")
        names = self.consumers or _default_consumers(policy.purpose, spec.recipe) or [BROWSER]
        consumers = catalogue.resolve_panel(names, built_in.gives_host)
        others = [one for one in consumers if one.name != spec.name]
        if is_function and not others:
            raise UsageError("a validator cannot be its own consumer; name a parser or a client")
        question = ValidatorAudit(
            policy,
            spec.name,
            is_function,
            spec.own,
            language=_language(spec.recipe),
            typed_consumers=self.consumers,
            must_accept={} if self.must_accept is None else read_required(self.must_accept, policy),
            baseline=self._baseline(policy),
        )
        return Request(
            "audit", question, [spec, *others], self.budget, self.seed, self.home, self.deadline
        )

    def fetcher_request(self) -> Request:
        """With `validator` naming a function that fetches."""
        if self.policy.purpose not in (None, "ssrf") or self.must_accept:
            raise UsageError("--must-accept, and every purpose but ssrf, go with --validator")
        policy = checked(self.policy)
        question = FetcherAudit(policy, self.validator, baseline=self._baseline(policy))
        named = [catalogue.resolve(self.validator)]
        return Request("audit", question, named, self.budget, self.seed, self.home, self.deadline)


def audit_validator(audit: Audit, listen: Listener = lambda _: None) -> RunFolder:
    return ask(audit.request(), Launch(audit.jobs, out=audit.out), listen).folder
