"""What `--fail-on` of fuzz and scan counts, once the configured ignores are taken out."""

from collections.abc import Sequence

from urlrift import config
from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.pool import LocalPool
from urlrift.campaign.tasks import read_round_trip
from urlrift.compare.comparison import AGREED, Comparer, Comparison
from urlrift.model import SEVERITIES, Finding
from urlrift.store.run_folder import RunFolder


def _grades(finding: Finding) -> set[str]:
    return {finding.severity, *(one.severity for one in finding.behaviours)}


def _regraded(finding: Finding, seats: Sequence[int], pool: LocalPool) -> set[str]:
    """As if only `seats` were on the panel."""
    comparer = Comparer([pool.parsers[seat] for seat in seats])
    cases = list({finding.case, *(one.case for one in finding.behaviours)})
    grades = (
        Comparison(comparer, case, [readings[seat] for seat in seats]).severity
        for case, readings in zip(cases, pool.call(read_round_trip, cases), strict=True)
    )
    worst = max(map(SEVERITIES.index, _grades(finding)))
    return {SEVERITIES[min(grade, worst)] for grade in grades if grade > AGREED}


def severities(folder: RunFolder, pool: LocalPool, listen: Listener) -> set[str]:
    run, findings, rules = folder.run(), folder.findings(), config.current().ignores
    seen, touched = set(run.unplaced), set()
    used: set[config.Ignore] = set()
    for finding in findings:
        hits = [[rule for rule in rules if rule.covers(finding.id, name)] for name in run.parsers]
        if any(hits):
            used.update(*hits)
            touched.add(finding.id)
            seen |= _regraded(finding, [seat for seat, hit in enumerate(hits) if not hit], pool)
        else:
            seen |= _grades(finding)
    for rule in rules:
        fate = f"applies: {rule.reason}" if rule in used else "matches no finding"
        listen(Notice(f"the ignore of {rule} {fate}"))
    # A finding's case may be milder than an input under it.
    if not touched:
        return {finding.severity for finding in findings} | set(run.graded)
    logged = folder.records("disagreements.jsonl")
    return seen | {line["severity"] for line in logged if touched.isdisjoint(line["findings"])}
