"""Sends the targets of stored findings again, for `replay` and for repro scripts."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.replay import reproduces
from urlrift.campaign.tasks import read_round_trip
from urlrift.chain.plan import GUARD, Plan
from urlrift.chain.pool import ChainPool
from urlrift.compare.comparison import Comparer, Comparison
from urlrift.errors import UsageError
from urlrift.model import Finding, Reading
from urlrift.report import chain
from urlrift.report.progress import ProgressView
from urlrift.report.table import case_text, summary
from urlrift.store.baseline import essence
from urlrift.store.run_folder import Run
from urlrift.text import visible

_SCRIPT = """\
#!/usr/bin/env python3
# Reproduces a finding of urlrift: starts the chain on 127.0.0.1, prints each hop's reading, and
# exits 1 while the finding holds.
import sys

try:
    from urlrift.chain.replay import script
except ImportError:
    print("cannot run: it needs urlrift, which starts the servers", file=sys.stderr)
    sys.exit(2)

CHAIN = {plan!a}
FINDING = {finding!a}

if __name__ == "__main__":
    sys.exit(script(CHAIN, FINDING))
"""


class Replayed(NamedTuple):
    holds: bool
    readings: dict[str, Reading]


def replay(
    plan: Plan, findings: Sequence[Finding], listen: Listener, versions: Mapping[str, str]
) -> list[Replayed]:
    """A bypass holds while it does for any of its pairs; a check's change, while it lasts."""
    results = []
    with ChainPool(plan, listen, guards=True) as pool:
        names = [parser.name for parser in pool.parsers]
        comparer = Comparer([one for one in pool.parsers if "bypass" not in one.traits])
        for name, version, *_ in comparer.parsers:
            if version != versions.get(name, version):
                listen(Notice(f"{name} was {versions[name]}, and is now {version}"))
        for finding in findings:
            cases = [finding.case, *(one.case for one in finding.behaviours)]
            rows = [dict(zip(names, r, strict=True)) for r in pool.call(read_round_trip, cases)]
            readings = {name: rows[0][name] for name in comparer.names}
            if finding.kind == "bypass":
                guards = zip(finding.behaviours, rows[1:], strict=True)
                holds = any(row[GUARD + one.parser].outcome == "ok" for one, row in guards)
            elif (moved := finding.behaviours[:1]) and moved[0].effect in ("new", "changed"):
                holds = essence(rows[0][moved[0].parser]) == finding.readings[moved[0].parser]
            else:
                holds = reproduces(finding, Comparison(comparer, cases[0], [*readings.values()]))
            results.append(Replayed(holds, readings))
    return results


def views(finding: Finding, result: Replayed) -> Iterator[str]:
    for name, reading in result.readings.items():
        yield f"{visible(name)}: {summary(reading, [finding.component])}"


def script(plan: str, record: str) -> int:
    finding = Finding.from_json(json.loads(record))
    try:
        [result] = replay(Plan.from_json(json.loads(plan)), [finding], ProgressView(), {})
    except Exception as error:  # a traceback would exit 1, as if the finding held
        problem = visible(str(error)) if isinstance(error, UsageError) else ascii(error)
        print(f"cannot run: {problem}", file=sys.stderr)
        return 2
    ending = "The finding holds." if result.holds else "The finding no longer holds."
    print(f"GET {case_text(finding.case)}", *views(finding, result), ending, sep="\n")
    return int(result.holds)


def scripts(run: Run, finding: Finding) -> dict[str, str]:
    """For a bypass, also what shows it without urlrift."""
    plan, record = json.dumps(run.settings["chain"]), json.dumps(finding.to_json())
    found = {f"{finding.id}.py": _SCRIPT.format(plan=plan, finding=record)}
    configurations = dict(chain.configurations(run))
    if parts := [
        "\n".join([f"== {visible(pair)}", "", *configurations[pair], "", line, ""])
        for pair, line in chain.requests(run, finding)
    ]:
        found[f"{finding.id}.txt"] = "\n".join(parts)
    return found
