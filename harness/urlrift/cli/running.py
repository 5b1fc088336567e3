"""What the commands that write a run folder share."""

import errno
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.core import ParameterSource

from urlrift.campaign import resume
from urlrift.campaign.bench import Setup
from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.loop import conduct
from urlrift.campaign.pool import Executor, LocalPool, all_cores
from urlrift.campaign.tally import Tally
from urlrift.cli import options
from urlrift.errors import UsageError
from urlrift.gate import ignores
from urlrift.model import Finding, Json, at_least
from urlrift.report import terminal
from urlrift.report.progress import ProgressView
from urlrift.store import checkpoint
from urlrift.store.run_folder import Run, RunFolder, environment
from urlrift.triage.ledger import Ledger


class Launch(NamedTuple):
    """How a campaign is run. Only `options` and `seed` shape what it finds."""

    jobs: int | None
    cluster: str | None
    out: Path | None
    resume: bool
    fail_on: str | None
    options: Json  # the command's own, as run.json keeps them


def campaign(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the options of `Launch`, and fills in those that `--resume` leaves to the folder."""

    @options.jobs
    @options.cluster
    @options.out
    @options.resume
    @options.fail_on
    @wraps(command)
    def launch(**given: Any) -> int:
        how = {name: given.pop(name) for name in Launch._fields[:-1]}
        if how["resume"] and not how["out"]:
            raise UsageError("--resume needs --out, the run folder to continue")
        if how["resume"] and (earlier := resume.earlier_run(how["out"])):
            _recall(earlier, how["out"], given)
        kept = {name: value for name, value in given.items() if name not in ("base", "seed")}
        return command(Launch(**how, options=kept), **given)

    return launch


def _recall(earlier: Run, out: Path, given: Json) -> None:
    context = click.get_current_context()
    if earlier.command != context.info_name or "options" not in earlier.settings:
        raise UsageError(f"cannot resume {out}: it was not written by {context.info_name}")
    if earlier.settings["bytes"] is None:
        raise UsageError(f"cannot resume {out}: its input was stdin or a pipe")
    typed = {n for n in given if context.get_parameter_source(n) is ParameterSource.COMMANDLINE}
    if all(given[name] == () for name in typed - {"base"}):
        given |= earlier.settings["options"]
    if given.get("seed", 0) is None:
        given["seed"] = earlier.seed


@contextmanager
def _room_in(folder: RunFolder, resumable: bool) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = f"; make room, then go on with --out {folder.path} --resume" * resumable
        raise UsageError(f"cannot write to {folder.path}: {error.strerror}{advice}") from None


def run_campaign(
    run: Run,
    setup: Setup,
    make_source: Callable[[LocalPool, Listener], resume.Resumable],
    inputs: resume.Inputs,
    launch: Launch,
) -> int:
    out, folder, saved = launch.out, None, None
    with ExitStack() as holding:
        if launch.resume and out:
            if not inputs.repeatable():
                raise UsageError("--resume cannot read stdin or a pipe again; scan a file")
            folder = resume.reopen(out)
            holding.enter_context(folder.held())
            saved = checkpoint.read(folder)
        else:
            RunFolder.check_free(out)
        with LocalPool(setup, launch.jobs or all_cores()) as pool, ProgressView() as view:
            source = make_source(pool, view)
            run.environment = environment()
            run.recipes = {spec.name: spec.recipe() for spec in setup.specs}
            run.settings |= {"deadline": setup.deadline, "options": launch.options}
            run.settings["bytes"] = inputs.size(out)
            run.parsers = {parser.name: parser.version for parser in pool.parsers}
            finished = False
            if folder and (earlier := resume.earlier_run(folder.path)):
                resume.check_same(folder, earlier, run)
                finished = not saved
                if finished and not earlier.complete:
                    raise UsageError(f"cannot resume {out}: it has no checkpoint")
            if folder and finished:
                view(Notice(f"{out} is already complete"))
            else:
                with _executor(launch.cluster, setup, pool) as executor:
                    digest = inputs.digest(out)
                    if not folder:
                        folder = RunFolder.create(out, run.command)
                        holding.enter_context(folder.held())
                    holding.enter_context(_room_in(folder, inputs.repeatable()))
                    _go_on(folder, saved, run, digest, source, executor, view)
            seen = ignores.severities(folder, pool, view) if launch.fail_on else set()
        failed = any(at_least(one, launch.fail_on or "") for one in seen)
        status = conclude(folder, failed, published=finished)
        if run.complete:  # not sooner, or a kill could leave it complete without its reports
            checkpoint.discard(folder)
        return status


@contextmanager
def _executor(address: str | None, setup: Setup, pool: LocalPool) -> Iterator[Executor]:
    if address is None:
        yield pool
    else:
        from urlrift.campaign.cluster import ClusterPool

        with closing(ClusterPool(address, setup, pool.parsers)) as cluster:
            yield cluster


def _go_on(
    folder: RunFolder,
    saved: checkpoint.Checkpoint | None,
    run: Run,
    digest: str | None,
    source: resume.Resumable,
    executor: Executor,
    listen: Listener,
) -> None:
    if saved:
        resume.restore(folder, saved, run, digest, source)
        listen(Notice(f"resuming after {run.inputs:,} inputs"))

    def keep(findings: list[Finding]) -> None:
        checkpoint.write(folder, run, findings, digest, source.state())

    tally = Tally(run, Ledger(saved.findings if saved else ()))
    conduct(source, executor, tally, folder, listen, keep=keep)


def conclude(folder: RunFolder, failed: bool, published: bool = False) -> int:
    from urlrift.report.publish import publish

    if not published:
        publish(folder)
    run, findings = folder.run(), folder.findings()
    terminal.show_run(run, findings, folder.path)
    if failed:
        return 1
    return 0 if run.complete else 130
