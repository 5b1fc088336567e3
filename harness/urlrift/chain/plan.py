"""Which servers a run starts, and the names of their hops on the panel."""

from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from urlrift.chain import stack
from urlrift.chain.stack import Pair
from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.store.schema import checked

GUARD = "bypass of "  # before a pair's name, for the seat that reads only what gets past its rule


def front(proxy: str) -> str:
    """With no proxy, the app is held against the target as it was sent."""
    return "sent" if proxy == "none" else proxy


def name_of(pair: Pair) -> str:
    return pair.app if pair.proxy == "none" else f"{pair.proxy}>{pair.app}"


@dataclass(frozen=True)
class Plan:
    proxies: tuple[str, ...]
    apps: tuple[str, ...]
    deny: str | None = None
    exact: bool = False
    folder: str = "."  # where the user's own files and modules are named from

    @classmethod
    def from_json(cls, record: Json, start: Path) -> Self:
        try:
            plan = checked(record, cls)
        except ValueError as error:
            raise UsageError(f"the stored chain is damaged: {error}") from None
        return replace(plan, folder=str((start / plan.folder).resolve()))

    @property
    def directory(self) -> str:
        """A stored chain may have come from another machine."""
        return self.folder if Path(self.folder).is_dir() else "."

    def pair(self, name: str) -> Pair:
        return next(pair for pair in self.pairs if name_of(pair) == name)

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
        with chdir(self.directory):
            for pair in self.pairs:
                stack.check(pair)

    def cautions(self) -> Iterator[str]:
        for app in self.apps:
            if app not in stack.APPS:
                yield f"the handlers of {app} will really run; only GET requests are sent"
        if self.deny and "none" in self.proxies:
            yield "with --proxy none there is no rule to bypass"
