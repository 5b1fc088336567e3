"""The result of a check as text, and as an ordinary run folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from urlrift.chain.targets import target_of
from urlrift.compare.comparison import Comparison, kind_of
from urlrift.compare.opinions import by_name
from urlrift.compare.roster import named, the_main
from urlrift.compare.verdict import judge
from urlrift.engine.results import Results
from urlrift.gate.changes import Entry
from urlrift.gate.run import Result
from urlrift.model import Behaviour, Case, Example, Finding, Reading
from urlrift.parsers.references import reference_readings
from urlrift.report.publish import publish
from urlrift.report.table import case_text, summary
from urlrift.store.run_folder import RunFolder
from urlrift.text import counted, listed, visible
from urlrift.triage import rulebook
from urlrift.triage.ledger import MOST_EXAMPLES, Ledger
from urlrift.triage.wording import own_among

_IN_FULL = 10  # changes of one parser, and as many of its fixes
_IN_FULL_IN_ALL = 30
_MOST_READINGS = 5


def _who(result: Result, parser: str) -> str:
    old, new = result.baseline.parsers[parser], result.releases[parser]
    return visible(f"{parser} {old} -> {new}" if old != new else f"{parser} {new}".strip())


def _said(reading: Reading, components: Sequence[str]) -> str:
    return summary(reading, components).removesuffix(": ")


def _readings(result: Result, change: Entry) -> tuple[str, str]:
    move = change.moves[0]
    now = by_name(result.comparer, move.readings)[move.parser]
    before = _said(move.before, move.components) if move.before else "not in the baseline"
    return before, _said(now, move.components)


def describe(result: Result, change: Entry) -> str:
    """One change, with the rest of the panel beside it."""
    move, (before, now) = change.moves[0], _readings(result, change)
    others: dict[str, list[str]] = {}
    for name, reading in by_name(result.comparer, move.readings).items():
        if name != move.parser:
            others.setdefault(_said(reading, move.components), []).append(visible(name))
    own = own_among(result.comparer.names)
    kept, rest = the_main(list(others.values()), own, _MOST_READINGS)
    said = [f"{named(names, own)}: {words}" for words, names in others.items() if names in kept]
    if rest:
        who = named([name for names in rest for name in names])
        said.append(f"{who}: {len(rest)} other readings; `urlrift explain --full` shows them")
    rows = [
        ("parser", _who(result, change.parser)),
        ("input", case_text(Case(target_of(move.case)) if result.comparer.hops else move.case)),
        ("before", before),
        ("now", now),
        *(("others", words) for words in said),
    ]
    extent = f"{', '.join(move.components)}; {counted(len(change.moves), 'input')}"
    head = f"{change.status:<8}{change.severity} {change.id} ({extent})"
    return "\n".join([head, *(f"  {label:<8}{text}" for label, text in rows)])


def lines(result: Result) -> Iterator[str]:
    shown: Counter[tuple[str, bool]] = Counter()
    rest: dict[tuple[str, str, str], list[str]] = {}
    own, in_full = own_among(result.comparer.names), 0
    for change in result.entries:
        kind = change.parser, change.status == "fixed"
        shown[kind] += 1
        if shown[kind] <= _IN_FULL and (in_full < _IN_FULL_IN_ALL or change.parser in own):
            in_full += 1
            yield describe(result, change) + "\n"
        else:
            rest.setdefault((change.status, change.severity, change.parser), []).append(change.id)
    alike: dict[tuple[str, str, str], list[str]] = {}
    for (status, severity, parser), ids in rest.items():
        alike.setdefault((status, severity, ", ".join(ids)), []).append(parser)
    for (status, severity, changes), parsers in alike.items():
        yield f"{status:<8}{severity}, also in {visible(listed(parsers, len(parsers)))}: {changes}"
    for change, rule in result.ignored:
        yield visible(f"ignored {change.id} in {change.parser}: {rule.reason}")
    for name, release in result.releases.items():
        if release != result.baseline.parsers[name]:
            yield f"Moved:  {_who(result, name)}"
    counts = Counter(change.status for change in result.entries)
    tally = ", ".join(f"{counts[status]} {status}" for status in ("new", "changed", "fixed"))
    tally += f", {counts['found']} found that may be older" * bool(counts["found"])
    cases = counted(len(result.baseline.readings), "case")
    scope = f"{cases}, {counted(len(result.releases), 'parser')}"
    if result.failures:
        worst = f"{len(result.failures)} at {result.question.fail_on} or above"
        yield f"Failed: {tally} ({scope}); {worst}"
    elif result.run.gaps:
        yield from (visible(f"Inconclusive: {gap}") for gap in result.run.gaps)
    else:
        yield f"Passed: {tally} ({scope})"
    if any(change.moves[0].before is None for change in result.entries):
        yield "To accept this, run the same command with --update and the --seed above."
    elif result.entries:
        yield "To accept this, run `urlrift check --update` and commit the baseline."


def _finding(result: Result, change: Entry) -> Finding:
    move, (before, now) = change.moves[0], _readings(result, change)
    comparison = Comparison(result.comparer, move.case, move.readings)
    component, references = move.components[0], reference_readings(move.case)
    plain = result.on_a_plain_reference
    verdict = judge(comparison, references, lambda _: plain, component, [move.parser])
    disputes = (one.groups for one in comparison.disagreements() if one.component == component)
    groups = next(disputes, (result.comparer.names,))
    rivals = [group[0] for group in groups if move.parser not in group]
    title = change.what[0].upper() + change.what[1:]
    follows = verdict.follows[move.parser]
    return Finding(
        id=change.id,
        severity=change.severity,
        component=component,
        kind=kind_of(move.lead),
        cause=f"{title}: {_who(result, move.parser)} now gives {now} (before: {before}).",
        case=move.case,
        readings=by_name(result.comparer, move.readings),
        follows=verdict.follows,
        groups=groups,
        concerned=(move.parser, *rivals[:1]),
        behaviours=(
            Behaviour(move.parser, component, change.status, follows, change.severity, move.case),
        ),
        title=title,
        verdict=verdict.words,
        category=None,
        impact=result.question.impact,
        defence=result.question.defence,
        clauses=rulebook.component_clauses(component),
        count=len(change.moves),
        examples=tuple(Example(one.case) for one in change.moves[:MOST_EXAMPLES]),
    )


def write_folder(result: Result, out: Path) -> None:
    run, changes = (
        result.run,
        [entry for entry in result.entries if entry.status in ("new", "changed")],
    )
    run.complete, run.inputs = True, len(result.baseline.readings)
    run.disagreeing = len({move.case for change in changes for move in change.moves})
    found = (result.question.with_family(_finding(result, change)) for change in changes)
    findings = Ledger(found).findings()
    publish(Results(RunFolder.create(out, run.command), run, result.question, findings))
