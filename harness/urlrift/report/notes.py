"""What every report says about a run as a whole, beside its findings."""

from collections import Counter
from collections.abc import Iterator

from urlrift.generate.home import PLAIN_HOME
from urlrift.store.readers import FileRead
from urlrift.store.run import Run
from urlrift.store.run_folder import LOG
from urlrift.text import counted, listed

_MOST_FILES = 20


def what_was_read(run: Run) -> Iterator[str]:
    """Of many files, those with a fault come first. run.json lists them all."""
    files = sorted(run.files, key=lambda one: (not one.problem, not one.left_out))
    yield from (str(FileRead(**vars(one))) for one in files[:_MOST_FILES])
    for (name, field), number in Counter((f.format, f.field) for f in files[_MOST_FILES:]).items():
        how = f"read as {name}{f' ({field})' if field else ''}" if name else "not read"
        yield f"{counted(number, 'more file')} {how}"


def has_own_home(run: Run) -> bool:
    return run.home not in (None, str(PLAIN_HOME), "/")


def remarks(run: Run) -> Iterator[str]:
    if run.seed is not None:
        yield f"Seed {run.seed}."
    if has_own_home(run):
        yield f"Home: {run.home}"
    if run.skipped:
        yield f"{counted(run.skipped, 'row')} skipped."
    if run.masked:
        yield "Inputs from files are masked."


def warnings(run: Run) -> Iterator[str]:
    lacking: dict[str, list[str]] = {}
    for parser, components in run.lacking.items():
        lacking.setdefault(listed(components, 7), []).append(parser)
    for what, parsers in lacking.items():
        verb = "gives" if len(parsers) == 1 else "give"
        yield f"Not compared: the {what} of {listed(parsers, len(parsers))}, which {verb} none."
    if not run.complete:
        yield "This run did not finish. It holds what it had found."
    if unplaced := sum(run.unplaced.values()):
        yield f"{counted(unplaced, 'input')} could not be placed under a finding; see {LOG}."
    yield from (f"Inconclusive: {gap}" for gap in run.gaps)
