"""From a question to a finished run folder."""

import errno
import secrets
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from urlrift.engine.events import Listener, Notice
from urlrift.engine.examine import examine
from urlrift.engine.files import Files
from urlrift.engine.loop import conduct
from urlrift.engine.pool import Executor
from urlrift.engine.question import Question
from urlrift.engine.results import Results
from urlrift.engine.search import Budget, Search
from urlrift.engine.tally import Tally
from urlrift.errors import UsageError
from urlrift.model import Finding
from urlrift.parsers.spec import ParserSpec
from urlrift.report.publish import publish
from urlrift.runs import resume
from urlrift.runs.replay import retest
from urlrift.runs.stage import Stage, staged
from urlrift.runs.verdict import gaps_of
from urlrift.store import checkpoint
from urlrift.store.readers import ReadOptions
from urlrift.store.run import Options, Run
from urlrift.store.run_folder import RunFolder
from urlrift.text import counted
from urlrift.triage.ledger import Ledger


class Launch(NamedTuple):
    """Where and how a run goes. None of this changes what it finds."""

    jobs: int | None = None
    cluster: str | None = None
    out: Path | None = None
    resume: bool = False
    options: Options | None = None  # the command's own, for a resume to recall


class Request(NamedTuple):
    command: str
    question: Question
    parsers: Sequence[ParserSpec] = ()
    budget: Budget = Budget()
    seed: int | None = None
    home: str | None = None
    deadline: float | None = None
    files: Sequence[str] = ()
    reading: ReadOptions = ReadOptions()
    raw: bool = False
    log_all: bool = False
    keeps_readings: bool = False


def chosen_seed(seed: int | None) -> int:
    return secrets.randbelow(10**6) if seed is None else seed


def ask(request: Request, launch: Launch, listen: Listener) -> Results:
    with ExitStack() as holding:
        folder = None
        if launch.resume and launch.out:
            folder = resume.reopen(launch.out, request.files)
            holding.enter_context(folder.held())
        else:
            RunFolder.check_free(launch.out)
        with staged(
            request.question, request.parsers, listen, request.home, request.deadline, launch.jobs
        ) as stage:
            question = stage.question
            seed = chosen_seed(request.seed) if question.invents else request.seed
            run = stage.new_run(request.command, seed)
            run.masked = bool(request.files) and not request.raw
            files = Files(request.files, request.reading, run, listen)
            run.settings.bytes = files.size
            run.settings.options = launch.options and launch.options | {
                "deadline": stage.setup.deadline
            }
            logs = request.log_all, request.keeps_readings
            search = Search(question, stage.ground, stage.setup, request.budget, seed, files, *logs)
            digest, ledger = files.digest(), Ledger()
            if folder and resume.is_complete(folder, run):
                listen(Notice(f"{folder.path} is already complete"))
                return Results(folder, folder.run(), question, folder.findings())
            executor: Executor = stage.pool
            if launch.cluster:
                from urlrift.engine.cluster import ClusterPool

                cluster = ClusterPool(launch.cluster, run, question, stage.ground.home)
                executor = holding.enter_context(closing(cluster))
            if not folder:
                folder = RunFolder.create(launch.out, run.command)
                holding.enter_context(folder.held())
            elif saved := checkpoint.read(folder):
                ledger = resume.restore(folder, saved, run, digest, search)
                listen(Notice(f"resuming after {run.inputs:,} inputs"))
            holding.enter_context(_room_in(folder, files.size is not None))
            task = partial(examine, question, stage.ground)
            complete = conduct(search, task, executor, Tally(run, ledger), folder, digest, listen)
            stage.pool.hang_up()
            if question.is_verified:  # its subjects are about to be started again
                stage.pool.close()
            return _conclude(folder, question, search, complete, listen)


@contextmanager
def _room_in(folder: RunFolder, resumable: bool) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = f"; make room, then go on with --out {folder.path} --resume" * resumable
        raise UsageError(f"cannot write to {folder.path}: {error.strerror}{advice}") from None


def _without_faults(
    run: Run, question: Question, stored: Sequence[Finding]
) -> tuple[list[Finding], list[str]]:
    """The findings proper, and a gap for each that only shows inputs which went untested."""
    gaps = []
    for fault in filter(question.is_gap, stored):
        run.disagreeing -= fault.count
        run.graded = dict(Counter(run.graded) - Counter({fault.severity: fault.count}))
        gaps.append(f"{fault.cause} {counted(fault.count, 'input')} went untested. {fault.defence}")
    return [one for one in stored if not question.is_gap(one)], gaps


def _conclude(
    folder: RunFolder, question: Question, search: Search, complete: bool, listen: Listener
) -> Results:
    run = folder.run()
    findings, faults = _without_faults(run, question, folder.findings())
    if question.is_verified and findings:  # in a process that has seen none of the search
        again = retest(run, question, findings, listen)
        confirmed = [one.finding for one in again if one.holds]
        run.settings.unconfirmed, findings = len(findings) - len(confirmed), confirmed
    findings = question.folded([question.with_family(one) for one in findings], run)
    run.complete = complete
    run.gaps = [*faults, *(gaps_of(run, question, search) if complete else ())]
    run.conclusive = complete and not run.gaps
    results = publish(Results(folder, run, question, findings))
    if complete:  # not sooner, or a kill could leave it complete without its reports
        checkpoint.discard(folder)
        question.record(run, findings)
    return results


def ask_aside(
    command: str,
    stage: Stage,
    question: Question,
    budget: Budget,
    seed: int | None,
    listen: Listener,
) -> tuple[Run, list[Finding]]:
    """A search whose run folder nobody wants."""
    tally = Tally(run := stage.new_run(command, seed))
    search = Search(question, stage.ground, stage.setup, budget, seed)
    task = partial(examine, question, stage.ground)
    with tempfile.TemporaryDirectory() as scratch:
        if not conduct(search, task, stage.pool, tally, RunFolder(Path(scratch)), None, listen):
            raise KeyboardInterrupt
    findings, faults = _without_faults(run, question, tally.ledger.findings())
    run.gaps = [*faults, *gaps_of(run, question, search)]
    return run, findings
