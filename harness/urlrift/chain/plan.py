"""Which servers a run starts, and the names of their hops on the panel."""

import json
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple, Self

from urlrift.campaign.bench import Setup
from urlrift.chain import stack
from urlrift.chain.stack import Pair
from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.parsers.spec import ParserSpec

GUARD = "bypass of "  # before a pair's name, for the seat that reads only what gets past its rule
_DEADLINE = 30  # triage's allowance for one long target; the stack has its own timeouts


def front(proxy: str) -> str:
    """With no proxy, the app is held against the target as it was sent."""
    return "sent" if proxy == "none" else proxy


def name_of(pair: Pair) -> str:
    return pair.app if pair.proxy == "none" else f"{pair.proxy}>{pair.app}"


class Plan(NamedTuple):
    proxies: tuple[str, ...]
    apps: tuple[str, ...]
    deny: str | None = None
    exact: bool = False
    folder: str = "."  # where the user's own files and modules are named from

    @classmethod
    def from_json(cls, record: Json, start: Path = Path()) -> Self:
        try:
            plan = cls(**record)
            folder = start / plan.folder if (start / plan.folder).is_dir() else Path()
            return plan._replace(
                proxies=tuple(plan.proxies), apps=tuple(plan.apps), folder=str(folder.resolve())
            )
        except TypeError as error:
            raise UsageError(f"the stored chain is damaged: {error}") from None

    @property
    def pairs(self) -> list[Pair]:
        return [
            Pair(proxy, app) if proxy == "none" else Pair(proxy, app, self.deny, self.exact)
            for proxy in self.proxies
            for app in self.apps
        ]

    @property
    def guarded(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.deny]

    def check(self) -> None:
        """Raises UsageError before any server starts."""
        if not (self.proxies and self.apps):
            raise UsageError("a chain needs both --proxy and --app")
        if self.exact and not self.deny:
            raise UsageError("--exact needs --deny")
        with chdir(self.folder):
            for pair in self.pairs:
                stack.check(pair)

    def cautions(self) -> Iterator[str]:
        for app in self.apps:
            if app not in stack.APPS:
                yield f"the handlers of {app} will really run; only GET requests are sent"
        if self.deny and "none" in self.proxies:
            yield "with --proxy none there is no rule to bypass"

    def setup(self, guards: bool = False) -> Setup:
        names = [*map(front, self.proxies), *map(name_of, self.pairs)]
        names += [GUARD + name_of(pair) for pair in self.guarded if guards]
        hop = json.dumps(self._asdict())
        return Setup(tuple(ParserSpec(name, hop=hop) for name in names), _DEADLINE)
