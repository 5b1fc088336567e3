"""From the options of an audit to the request for its run."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from urlrift.audit.fetcher import FetcherAudit
from urlrift.audit.policy import Policy
from urlrift.audit.question import checked
from urlrift.audit.validator import ValidatorAudit
from urlrift.engine.events import Listener
from urlrift.engine.search import Budget
from urlrift.errors import UsageError
from urlrift.parsers import catalogue
from urlrift.parsers.recipes import AdapterRecipe, Recipe, ScriptRecipe, file_in
from urlrift.runs.ask import Launch, Request, ask
from urlrift.store.run_folder import RunFolder

DEFAULT_BUDGET = Budget(10, is_default=True)
_CLIENTS = {"requests": "requests", "httpx": "httpx", "urllib3": "urllib3", "aiohttp": "yarl"}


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

    def request(self) -> Request:
        spec = catalogue.resolve(self.validator)
        is_function = _names_a_function(spec.recipe)
        if file_in(spec.recipe) and not is_function:
            raise UsageError(f"name the validator's function: {self.validator}:FUNCTION")
        installed = (parser for client, parser in _CLIENTS.items() if find_spec(client))
        consumers = catalogue.resolve_panel(self.consumers or ("ref-whatwg", *installed))
        others = [one for one in consumers if one.name != spec.name]
        if is_function and not others:
            raise UsageError("a validator cannot be its own consumer; name a parser or a client")
        question = ValidatorAudit(checked(self.policy), spec.name, is_function, spec.own)
        return Request(
            "audit", question, [spec, *others], self.budget, self.seed, self.home, self.deadline
        )

    def fetcher_request(self) -> Request:
        """With `validator` naming a function that fetches."""
        question = FetcherAudit(checked(self.policy), self.validator)
        named = [catalogue.resolve(self.validator)]
        return Request("audit", question, named, self.budget, self.seed, self.home, self.deadline)


def audit_validator(audit: Audit, listen: Listener = lambda _: None) -> RunFolder:
    return ask(audit.request(), Launch(audit.jobs, out=audit.out), listen).folder
