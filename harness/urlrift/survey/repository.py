"""All that `urlrift init` learns of a repository."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.config import entry_name
from urlrift.survey import environments, manifests
from urlrift.survey.files import Listing, is_aside, list_files
from urlrift.survey.proposal import entry_for
from urlrift.survey.proxies import proxies
from urlrift.survey.ranking import LIKELY, Candidate, ranked
from urlrift.survey.sources import outlines
from urlrift.survey.stack import Stack, libraries, stack_of

MOST_CHECKS = 20
_FEW_CHECKS = 10
_PROTECTS = {"protective_name", "list", "security", "refusal", "library_check"}


class Check(NamedTuple):
    file: str
    line: int
    name: str
    owner: str
    purpose: str | None
    reasons: list[str]
    entry: dict[str, Any]  # its `[[audit]]`
    left_out: str  # why that is only a comment in the file, if it is

    @property
    def is_unfinished(self) -> bool:
        return "needs" in self.entry and not self.left_out


class Survey(NamedTuple):
    stack: Stack
    checks: list[Check]  # the likeliest first
    more_checks: int
    proxies: dict[str, str]
    python: str | None
    sources: int
    unread: dict[str, str]

    @property
    def panel(self) -> list[str]:
        """A browser belongs to every stack, and a lone parser needs both standards beside it."""
        own = [*self.stack.parsers, *self.stack.clients]
        return own and [*own, "ref-whatwg", *["ref-rfc"] * (len(own) < 2)]

    def to_json(self) -> dict[str, Any]:
        return {
            "parsers": list(self.stack.parsers),
            "clients": list(self.stack.clients),
            "others": self.stack.others,
            "checks": [one._asdict() for one in self.checks],
            "more_checks": self.more_checks,
            "proxies": list(self.proxies),
            "python": self.python,
            "unread": [{"file": file, "reason": why} for file, why in self.unread.items()],
        }


def _interpreter(listing: Listing, file: str = "") -> str | None:
    environment = environments.environment_for(listing, file)
    return environment and f"{environment}/bin/python"


def _left_out(check: Candidate, entries: Mapping[Candidate, dict[str, Any]]) -> str:
    """An unfinished entry keeps the audit from passing, so it has to be worth finishing."""
    if "needs" not in entries[check]:
        return ""
    callers = (one for one in entries if check in one.family and "needs" not in entries[one])
    if caller := next(callers, None):
        return f"it is audited through {caller.function.heading.name}"
    if not (check.purpose or "allow" in entries[check] or check.signs & _PROTECTS):
        return "nothing shows that it protects anything"
    return "it is less likely to be a check" if check.score < LIKELY else ""


def _checks(found: Sequence[Candidate], stack: Stack, listing: Listing) -> Iterator[Check]:
    entries = {
        one: entry_for(one, stack.clients_by_language.get(one.language, ())) for one in found
    }
    taken: Counter[str] = Counter()
    for one in found:
        function, (name, owner) = one.function, one.function.heading[:2]
        name = (owner if name == "__call__" else name) or "(anonymous)"
        label = entry_name(Path(function.file).stem, name)
        taken[label.lower()] += 1
        label += f".{taken[label.lower()]}" * (taken[label.lower()] > 1)
        entry = {"name": label} | entries[one]
        python = _interpreter(listing, function.file)
        if one.language == "python" and python != _interpreter(listing):
            entry["python"] = python
        place = function.file, function.line, name, owner
        yield Check(*place, one.purpose, one.reasons, entry, _left_out(one, entries))


def survey(root: Path) -> Survey:
    listing = list_files(root)
    packages = filter(None, (one.package for one in libraries()["javascript"]))
    known = [*manifests.dependencies(listing), *environments.installed(listing, packages)]
    sources, used = outlines(listing), defaultdict[str, set[str]](set)
    for one in sources:
        used[one.language] |= set() if is_aside(one.file) else one.used
    stack, found = stack_of(used, known, environments.python_version(listing)), ranked(sources)
    checks = list(_checks(found[:MOST_CHECKS], stack, listing))
    # A doubtful check is listed among few, or if it can be audited as it is.
    shown = max(_FEW_CHECKS, sum(one.score >= LIKELY for one in found))
    return Survey(
        stack,
        checks[:shown] + [one for one in checks[shown:] if "needs" not in one.entry],
        max(0, shown - MOST_CHECKS),
        proxies(listing),
        _interpreter(listing),
        len(sources),
        dict(sorted(listing.unread.items())),
    )
