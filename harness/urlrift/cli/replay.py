from difflib import get_close_matches
from pathlib import Path

import click

from urlrift.campaign.bench import DEFAULT_DEADLINE, Setup
from urlrift.campaign.pool import LocalPool
from urlrift.campaign.replay import reproduces
from urlrift.campaign.tasks import read_round_trip
from urlrift.compare.comparison import Comparer, Comparison
from urlrift.errors import UsageError
from urlrift.model import Finding
from urlrift.parsers.catalogue import restore
from urlrift.report.progress import ProgressView
from urlrift.report.table import case_text, summary
from urlrift.store.run_folder import Run, RunFolder
from urlrift.text import visible


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.argument("ids", nargs=-1, metavar="[ID]...")
def command(folder: Path, ids: tuple[str, ...]) -> int:
    """Run the findings of a run folder again. Exits 1 if one no longer reproduces."""
    stored = RunFolder(folder)
    run, by_id = stored.run(), {finding.id: finding for finding in stored.findings()}
    for name in ids:
        if name not in by_id:
            hint = "".join(
                f"; did you mean {close}?" for close in get_close_matches(name, by_id, 1)
            )
            raise UsageError(f"{folder} has no finding {name}{hint}")
    findings = [by_id[name] for name in ids or by_id]
    if run.command == "audit":
        return _replay_audit(stored, findings)
    if "chain" in run.settings:
        return _replay_chain(run, findings, bool(ids))
    specs = tuple(restore(name, run.recipes.get(name, {})) for name in run.parsers)
    with LocalPool(Setup(specs, run.settings.get("deadline", DEFAULT_DEADLINE))) as pool:
        comparer = Comparer(pool.parsers)
        readings = pool.call(read_round_trip, [finding.case for finding in findings])
    for name, version, *_ in comparer.parsers:
        if version != run.parsers[name]:
            click.echo(visible(f"{name} was {run.parsers[name]}, and is now {version}"), err=True)
    gone = 0
    for finding, found in zip(findings, readings, strict=True):
        holds = reproduces(finding, Comparison(comparer, finding.case, found))
        gone += not holds
        _tell(finding, holds)
        for name, reading in zip(comparer.names, found, strict=True):
            if ids or (not holds and reading != finding.readings.get(name)):
                click.echo(f"{'':<11}{visible(name)}: {summary(reading, [finding.component])}")
    return _total(len(findings), gone)


def _replay_audit(folder: RunFolder, findings: list[Finding]) -> int:
    if "fetcher" in folder.run().settings:
        from urlrift.audit.fetcher import replay_fetcher as replay
    else:
        from urlrift.audit.run import replay_validator as replay  # type: ignore[assignment,unused-ignore]
    holding = replay(folder, [finding.id for finding in findings])
    for finding in findings:
        _tell(finding, holding[finding.id])
    return _total(len(findings), sum(not holding[finding.id] for finding in findings))


def _replay_chain(run: Run, findings: list[Finding], in_full: bool) -> int:
    from urlrift.chain.plan import Plan
    from urlrift.chain.replay import replay, views

    results = replay(Plan.from_json(run.settings["chain"]), findings, ProgressView(), run.parsers)
    for finding, result in zip(findings, results, strict=True):
        _tell(finding, result.holds)
        for line in views(finding, result) if in_full or not result.holds else ():
            click.echo(f"{'':<11}{line}")
    return _total(len(findings), sum(not result.holds for result in results))


def _tell(finding: Finding, holds: bool) -> None:
    click.echo(f"{'reproduces' if holds else 'GONE':<11}{finding.id}  {case_text(finding.case)}")


def _total(findings: int, gone: int) -> int:
    click.echo(f"{findings - gone} of {findings} findings reproduce")
    return int(gone > 0)
