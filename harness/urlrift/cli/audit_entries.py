"""`urlrift audit` with no validator: runs each configured entry, and sums them up."""

import os
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import click

from urlrift import config
from urlrift.audit.entries import audit_of
from urlrift.cli.running import budget, carry_out
from urlrift.errors import UsageError, message_of
from urlrift.parsers.built_in import gives_host
from urlrift.parsers.stand_ins import runnable
from urlrift.runs import resume
from urlrift.runs.ask import Launch, chosen_seed
from urlrift.runs.verdict import INCONCLUSIVE, INTERRUPTED, VIOLATED
from urlrift.store.run_folder import RunFolder
from urlrift.text import visible

_FAILED = 2
# The worst first: a bypass that was found stands, whatever became of the other entries.
_WORDS = {
    INTERRUPTED: "interrupted",
    VIOLATED: "fails",
    _FAILED: "error",
    INCONCLUSIVE: "inconclusive",
    0: "passes",
}


class Flags(NamedTuple):
    """The options that hold for every entry, and override its own."""

    seconds: float | None
    runs: int | None
    seed: int | None
    deadline: float | None
    update: bool
    jobs: int | None
    cluster: str | None
    out: Path | None
    resumes: bool


class _Outcome(NamedTuple):
    status: int
    words: str


def _selected(names: Sequence[str]) -> list[config.AuditEntry]:
    entries = {entry.name: entry for entry in config.current().audits}
    if not entries:
        raise UsageError(
            "give either --validator or --fetcher, or have `urlrift init` write [[audit]] entries"
        )
    for name in names:
        if name not in entries:
            hint = config.suggestion(name, entries, f"; there are {', '.join(entries)}")
            raise UsageError(f"no [[audit]] has the name {name}{hint}")
    return [entries[name] for name in dict.fromkeys(names or entries)]


def _audited(entry: config.AuditEntry, flags: Flags, any_seed: int) -> _Outcome:
    audit, out = audit_of(entry, flags.update), flags.out and flags.out / entry.name
    if entry.fetcher and entry.consumer:
        raise UsageError("consumer goes with validator: a fetcher is its own consumer")
    earlier = resume.earlier_run(out) if out and flags.resumes else None
    seeds = flags.seed, audit.seed, earlier.seed if earlier else None, any_seed
    consumers, replaced = runnable(audit.consumers, gives_host)
    audit = audit._replace(
        consumers=tuple(consumers) if replaced else audit.consumers,
        budget=budget(flags.seconds, flags.runs, audit.budget),
        seed=next(seed for seed in seeds if seed is not None),
        deadline=flags.deadline or audit.deadline,
    )
    kept = asdict(entry) | {"--time": flags.seconds, "--runs": flags.runs}
    request = audit.fetcher_request() if entry.fetcher else audit.request()
    results, status = carry_out(
        request, Launch(flags.jobs, flags.cluster, out, flags.resumes, kept)
    )
    words = results.question.headline(results.run, results.findings)
    # What holds for a stand-in may not hold for the project's own client.
    return _Outcome(status or INCONCLUSIVE * bool(replaced), " ".join([words, *replaced]))


def _outcome(entry: config.AuditEntry, flags: Flags, any_seed: int) -> _Outcome:
    if entry.needs:
        return _Outcome(INCONCLUSIVE, f"Not run. It needs {entry.needs}")
    click.echo(visible(f"== {entry.name}: {entry.validator or entry.fetcher}"))
    try:
        with config.python_chosen(entry.python and config.interpreter_at(entry.python, Path())):
            outcome = _audited(entry, flags, any_seed)
    except BrokenPipeError:
        raise
    except KeyboardInterrupt:
        outcome = _Outcome(INTERRUPTED, "It did not start.")
    except Exception as error:  # one entry's fault must not stop the others
        words = message_of(error)
        if "ModuleNotFoundError" in words:
            words += "; `python` or --python must name an environment that has it"
        outcome = _Outcome(_FAILED, words)
        click.echo(visible(f"urlrift: {outcome.words}"), err=True)
    click.echo()
    return outcome


def _sum_up(entries: Sequence[config.AuditEntry], outcomes: Sequence[_Outcome]) -> None:
    for entry, outcome in zip(entries, outcomes, strict=False):
        click.echo(visible(f"{_WORDS[outcome.status]:<13}{entry.name}: {outcome.words}"))
    if any(entry.needs for entry in entries):
        click.echo("Finish each entry that has `needs` and remove that key, or remove the entry.")


def run_entries(names: Sequence[str], flags: Flags) -> int:
    entries, folder = _selected(names), config.current().folder
    budget(flags.seconds, flags.runs, audit_of(entries[0]).budget)
    if flags.resumes and not flags.out:
        raise UsageError("--resume needs --out, the folder of the runs to continue")
    if not flags.resumes:
        RunFolder.check_free(flags.out)
    # Entries run where the file is, so that a subject has one name wherever the user stands.
    if not os.path.samefile(folder, "."):
        click.echo(visible(f"Working in {folder}"))
        flags = flags._replace(out=flags.out and flags.out.absolute())
    outcomes, any_seed = list[_Outcome](), chosen_seed(None)
    with chdir(folder):
        for entry in entries:
            outcomes.append(_outcome(entry, flags, any_seed))
            if outcomes[-1].status == INTERRUPTED:
                break
    _sum_up(entries, outcomes)
    return min((one.status for one in outcomes), key=list(_WORDS).index)
