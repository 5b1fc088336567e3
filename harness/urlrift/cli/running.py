"""What the commands that write a run folder share."""

from collections.abc import Callable
from pathlib import Path

from urlrift.campaign.bench import Setup
from urlrift.campaign.events import Listener
from urlrift.campaign.loop import Source, conduct
from urlrift.campaign.pool import LocalPool, all_cores
from urlrift.campaign.tally import Tally
from urlrift.gate import ignores
from urlrift.model import at_least
from urlrift.report import terminal
from urlrift.report.progress import ProgressView
from urlrift.store.run_folder import Run, RunFolder, environment


def run_campaign(
    run: Run,
    setup: Setup,
    make_source: Callable[[LocalPool, Listener], Source],
    jobs: int | None,
    out: Path | None,
    fail_on: str | None,
) -> int:
    RunFolder.check_free(out)
    with LocalPool(setup, jobs or all_cores()) as pool, ProgressView() as view:
        source = make_source(pool, view)
        run.environment = environment()
        run.recipes = {spec.name: spec.recipe() for spec in setup.specs}
        run.settings["deadline"] = setup.deadline
        run.parsers = {parser.name: parser.version for parser in pool.parsers}
        folder = RunFolder.create(out, run.command)
        conduct(source, pool, Tally(run), folder, view)
        seen = ignores.severities(folder, pool, view) if fail_on else set()
    return conclude(folder, bool(fail_on and any(at_least(one, fail_on) for one in seen)))


def conclude(folder: RunFolder, failed: bool) -> int:
    from urlrift.report.publish import publish

    publish(folder)
    run, findings = folder.run(), folder.findings()
    terminal.show_run(run, findings, folder.path)
    if failed:
        return 1
    return 0 if run.complete else 130
