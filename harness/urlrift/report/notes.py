"""What every report says about a run as a whole, beside its findings."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from urlrift.compare.roster import HANDFUL, WIDE, named
from urlrift.generate.home import PLAIN_HOME
from urlrift.model import REFERENCES, URL_COMPONENTS
from urlrift.report import statistics
from urlrift.store.readers import FileRead
from urlrift.store.run import Run
from urlrift.store.run_folder import LOG
from urlrift.text import counted, listed
from urlrift.triage.wording import own_among

if TYPE_CHECKING:
    from urlrift.engine.results import Results

_MOST_FILES = 20
HOME = "(the ordinary URL that the search started from)"
MEMBERSHIP = "A large group is given as a count. report.html and findings.jsonl name every member."


def is_wide(run: Run) -> bool:
    return len(run.parsers) > WIDE


def versions(run: Run, concerned: Collection[str]) -> list[tuple[str, str]]:
    """Of the parsers and the environment. Of a wide panel, only the parsers that matter."""
    wanted = {*concerned, *REFERENCES} if is_wide(run) else run.parsers
    parsers = {name: version for name, version in run.parsers.items() if name in wanted}
    return [pair for pair in (*parsers.items(), *run.environment.items()) if pair[1]]


def what_was_read(run: Run) -> Iterator[str]:
    """Of many files, those with a fault come first. run.json lists them all."""
    files = sorted(run.files, key=lambda one: (not one.problem, not one.left_out))
    yield from (str(FileRead(**vars(one))) for one in files[:_MOST_FILES])
    for (name, field), number in Counter((f.format, f.field) for f in files[_MOST_FILES:]).items():
        how = f"read as {name}{f' ({field})' if field else ''}" if name else "not read"
        yield f"{counted(number, 'more file')} {how}"


def scores(run: Run) -> Iterator[str]:
    """How often each parser gave what a corpus expects. Of a wide panel, a few stand for all."""
    names = statistics.by_conformance(run) if run.expected else []
    if is_wide(run):
        few = {*own_among(run.parsers), *names[:HANDFUL]}
        names = [name for name in names if name in few]
    for name in names:
        yield f"{name}: {run.expected.met(name)} as expected{statistics.scope(run, name)}"
    if rest := len(run.parsers) * bool(run.expected) - len(names):
        yield f"… and the scores of {counted(rest, 'more parser')} in the report"


def has_own_home(run: Run) -> bool:
    return run.home not in (None, str(PLAIN_HOME), "/")


def remarks(run: Run) -> Iterator[str]:
    if run.seed is not None:
        yield f"Seed {run.seed}."
    if has_own_home(run):
        yield f"Home: {run.home} {HOME}"
    if run.skipped:
        yield f"{counted(run.skipped, 'row')} skipped."
    if run.masked:
        yield (
            "Inputs from files are masked. Letters and digits may be replaced by x and 0. "
            "Your file has the real ones."
        )


def _not_compared(run: Run) -> Iterator[str]:
    own = own_among(run.parsers)
    others = [name for name in run.lacking if name not in own]
    many = others if len(others) > HANDFUL else []
    lacking: dict[str, list[str]] = {}
    for parser, components in run.lacking.items():
        if parser not in many:
            is_all = len(components) == len(URL_COMPONENTS)
            lacking.setdefault("components" if is_all else listed(components, 7), []).append(parser)
    for what, parsers in lacking.items():
        verb = "gives" if len(parsers) == 1 else "give"
        yield f"Not compared: the {what} of {listed(parsers, len(parsers))}, which {verb} none."
    if many:
        yield (
            f"Not compared: the components that {named(many)} never give. "
            'run.json lists them under "lacking".'
        )


def narrowing(results: "Results") -> list[str]:
    """For the formats that have no headline, lest a part of a run pass for the whole."""
    _, run, question, findings = results
    return [question.headline(run, findings)] if question.is_narrowed else []


def warnings(run: Run) -> Iterator[str]:
    yield from _not_compared(run)
    if not run.complete:
        yield "This run did not finish. It holds what it had found."
    if unplaced := sum(run.unplaced.values()):
        yield f"{counted(unplaced, 'input')} could not be placed under a finding; see {LOG}."
    yield from (f"Inconclusive: {gap}" for gap in run.gaps)
