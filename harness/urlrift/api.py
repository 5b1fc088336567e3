"""urlrift from Python. docs/library.md has examples."""

import os
import tempfile
import weakref
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from urlrift.compare.comparison import Comparer
from urlrift.compare.forms import ACCEPT, FIELDS, difference
from urlrift.compare.opinions import by_name, has_opinion
from urlrift.engine.bench import setup_of
from urlrift.engine.pool import LocalPool
from urlrift.engine.tasks import read
from urlrift.model import URL_COMPONENTS, Case, Reading
from urlrift.parsers.catalogue import resolve_panel
from urlrift.report.table import case_text, finding_rows, summary
from urlrift.text import visible

_EVERY = ("accept", *URL_COMPONENTS)


def _table(rows: Sequence[tuple[str, str]]) -> str:
    width = max(len(visible(name)) for name, _ in rows)
    return "\n".join(f"  {visible(name):<{width}}  {words}" for name, words in rows)


class Parsers:
    """Parsers named as after `-p`, kept open in a worker process. For one thread at a time."""

    def __init__(self, *names: str) -> None:
        self._pool = LocalPool(setup_of(resolve_panel(names)))
        self.close = weakref.finalize(self, self._pool.close)
        self._comparer = Comparer(self._pool.parsers)
        self.read("http://é.example/")  # IDNA tables load now, not within a test's deadline

    def read(self, url: str, base: str | None = None) -> dict[str, Reading]:
        [(_, readings)] = self._pool.call(read, [Case(url, base)])
        return by_name(self._comparer, readings)

    def assert_agree(
        self, url: str, *, components: Sequence[str] = _EVERY, base: str | None = None
    ) -> None:
        """Up to safe spelling. A refusal counts only if "accept" is chosen; a crash always does.

        It also fails if fewer than two parsers have an opinion on a chosen component.
        """
        __tracebackhide__ = True
        chosen = [components] if isinstance(components, str) else components
        if not chosen or not set(chosen) <= set(FIELDS):
            raise ValueError(f"components must be some of {', '.join(FIELDS)}: not {components!r}")
        if len(self._comparer.names) < 2:
            raise ValueError("it takes two parsers to agree")
        case, readings = Case(url, base), self.read(url, base)
        opinions = {n: one for n, one in enumerate(readings.values()) if one.outcome != "abstain"}
        # To refuse one component is to refuse the URL, with no say on that component.
        forms = [
            self._comparer.form(seat, case, one._replace(lacks=one.lacks | one.refused))
            for seat, one in opinions.items()
        ]
        accepts = {one.outcome == "ok" and not one.refused for one in opinions.values()}
        bits = ACCEPT * (len(accepts) > 1)
        for one in forms:
            for other in forms:
                bits |= difference(one, other) & ~ACCEPT
        disputed = [name for name in chosen if bits & ACCEPT << FIELDS.index(name)]
        if disputed or any(form[0] in ("crash", "hang") for form in forms):
            problem = (
                f"parsers differ on {', '.join(disputed)} of" if disputed else "a parser fails on"
            )
        elif disputed := [
            name for name in chosen if sum(has_opinion(one, name) for one in readings.values()) < 2
        ]:
            problem = f"not compared, as fewer than two parsers give it: {', '.join(disputed)} of"
        else:
            return
        rows = [(name, summary(reading, disputed)) for name, reading in readings.items()]
        raise AssertionError(f"{problem} {case_text(case)}\n{_table(rows)}")


@lru_cache(maxsize=8)
def _kept_open(folder: Path, names: tuple[str, ...]) -> Parsers:
    return Parsers(*names)


def assert_agree(
    url: str, *parsers: str, components: Sequence[str] = _EVERY, base: str | None = None
) -> None:
    """`Parsers(*parsers).assert_agree(...)`, with the parsers kept open between calls."""
    __tracebackhide__ = True
    _kept_open(Path.cwd(), parsers).assert_agree(url, components=components, base=base)


class Item(NamedTuple):
    """One finding, as a test."""

    id: str
    failure: str | None = None

    def check(self) -> None:
        __tracebackhide__ = True
        if self.failure:
            raise AssertionError(self.failure)


def _gap_items(gaps: Sequence[str]) -> list[Item]:
    return [Item("inconclusive", "\n".join(map(visible, gaps)))] if gaps else []


def baseline_items(
    path: str | os.PathLike[str] | None = None,
    *,
    parsers: Sequence[str] = (),
    fail_on: str | None = None,
) -> list[Item]:
    """As `urlrift check`: an item for each accepted finding, and for each new cause."""
    from urlrift.gate import output, run

    result = run.check(run.Gate(Path(path) if path else None, parsers, fail_on))
    failures: dict[str, list[str]] = {name: [] for name in result.baseline.findings}
    for change in result.failures:
        failures.setdefault(change.id, []).append(output.describe(result, change))
    items = [Item(name, "\n".join(texts) or None) for name, texts in sorted(failures.items())]
    return items + _gap_items(result.run.gaps) or [Item("no-change")]


def audit_items(
    validator: str,
    *,
    consumers: Sequence[str] = (),
    allow: Sequence[str] = (),
    schemes: Sequence[str] | None = None,
    ports: Sequence[int] = (),
    path_prefix: str | None = None,
    deny_internal: bool = False,
    base: str | None = None,
    runs: int = 20_000,
    seed: int = 0,
    home: str | None = None,
    purpose: str | None = None,
    internal: Sequence[str] = (),
    must_accept: str | os.PathLike[str] | None = None,
    baseline: str | os.PathLike[str] | None = None,
) -> list[Item]:
    """As `urlrift audit`, but the same each time: a failing item for each bypass."""
    from urlrift.audit.policy import Policy
    from urlrift.audit.run import Audit
    from urlrift.engine.search import Budget
    from urlrift.runs.ask import Launch, ask
    from urlrift.runs.verdict import failing

    if any(isinstance(names, str) for names in (consumers, allow, schemes, internal)):
        raise TypeError("consumers, allow, schemes and internal each take a list of strings")
    if schemes is None:
        schemes = () if purpose else Policy.schemes
    rules = tuple(allow), tuple(schemes), tuple(ports), path_prefix, deny_internal, base
    policy = Policy(*rules, purpose, tuple(internal))
    audit = Audit(validator, policy, tuple(consumers), Budget(runs=runs), seed, home=home)
    audit = audit._replace(
        must_accept=os.fspath(must_accept) if must_accept else None,
        baseline=os.fspath(baseline) if baseline else None,
    )
    with tempfile.TemporaryDirectory() as scratch:
        results = ask(audit.request(), Launch(1, out=Path(scratch)), lambda _: None)
        findings = failing(results, lambda _: None)
    if not results.run.complete:
        raise KeyboardInterrupt
    items = []
    for finding in findings:
        table = _table([(", ".join(names), words) for names, words in finding_rows(finding)])
        parts = visible(finding.cause), case_text(finding.case), table, f"Fix: {finding.defence}"
        remedy = [f"Or generate the check: {visible(finding.remedy)}"] * bool(finding.remedy)
        items.append(Item(finding.id, "\n".join([*parts, *remedy])))
    return items + _gap_items(results.run.gaps) or [Item("no-bypass")]
