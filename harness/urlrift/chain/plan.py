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
    deny: str | tuple[str, ...] | None = None  # one is stored bare, as it always was
    exact: bool = False
    folder: str = "."  # where the user's own files and modules are named from
    private: tuple[str, ...] = ()
    method: str = "GET"
    headers: tuple[str, ...] = ()  # never a secret value: see stack/headers.py
    upstreams: tuple[str, ...] = ()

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
        rules = self.deny, self.exact, self.private
        return [
            Pair(proxy, app, method=self.method, headers=self.headers)
            if proxy == "none"
            else Pair(proxy, app, *rules, self.method, self.headers, self.upstreams)
            for proxy in self.proxies
            for app in self.apps
        ]

    @property
    def guarded(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.deny or pair.private]

    def check(self) -> None:
        """Raises UsageError before any server starts."""
        if not (self.proxies and self.apps):
            raise UsageError("a chain needs both --proxy and --app")
        if self.exact and not (self.deny or self.private):
            raise UsageError("--exact needs --deny")
        with chdir(self.directory):
            for pair in self.pairs:
                stack.check(pair)

    def cautions(self) -> Iterator[str]:
        effect = (
            "only GET requests are sent"
            if self.method == "GET"
            else f"they get {self.method} requests, so use a throwaway instance"
        )
        for app in self.apps:
            if app not in stack.APPS:
                yield f"the handlers of {app} will really run; {effect}"
        if (self.deny or self.private) and "none" in self.proxies:
            yield "with --proxy none there is no rule to bypass"
