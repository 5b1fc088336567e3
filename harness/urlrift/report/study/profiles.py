"""What the atlas says of each parser: its language, its nearest standard, and its bugs.

A parser's bugs are the findings of a complete run of `test` on the same version, in a folder under
`laws/` of the run. A disagreement alone does not show who is wrong, so none is called a bug.
"""

from typing import NamedTuple

from urlrift.model import REFERENCES, URL_COMPONENTS, Finding
from urlrift.parsers import built_in, recipes
from urlrift.report import statistics
from urlrift.report.study.kinship import difference
from urlrift.store.run import Run
from urlrift.store.run_folder import RunFolder

LAWS = "laws"
STANDARDS = {"ref-rfc": "RFC 3986", "ref-whatwg": "URL Standard"}


class Trial(NamedTuple):
    """One run of `test`."""

    folder: str  # within the run's own
    cases: int
    bugs: list[Finding]
    timed: list[Finding]  # slowness and hangs, which a busy machine could have caused
    choices: int


class Profile(NamedTuple):
    name: str
    version: str
    language: str  # empty where the run does not tell
    remark: str  # what it gives, unless that is every component
    shares: list[str]  # of the inputs that it reads as each of STANDARDS does
    nearest: list[str]  # none where it was not measured, and both for a tie
    is_far: bool  # from both standards
    trial: Trial | None


def _language(recipe: recipes.Recipe | None) -> str:
    match recipe:
        case recipes.ProgramRecipe(name) | recipes.ClientRecipe(name):
            language = built_in.language(name)
            return "Python" if language == "python" else language
        case recipes.AdapterRecipe() | recipes.PinnedRecipe():
            return "Python"
        case recipes.ScriptRecipe():
            return "JavaScript"
    return ""


def _remark(run: Run, name: str) -> str:
    lacks = run.lacking.get(name, [])
    if not (given := [one for one in URL_COMPONENTS if one not in lacks]):
        return "validator"
    if len(given) < len(lacks):
        return f"gives only {', '.join(given)}"
    if lacks:
        return f"gives no {', '.join(lacks)}"
    return "rewriter" * (built_in.shape(name) == "rewriter")


def _nearest(run: Run, name: str) -> list[str]:
    if name in REFERENCES:
        return [STANDARDS[name]]
    distances = {title: difference(run, name, one) for one, title in STANDARDS.items()}
    known = [one for one in distances.values() if one is not None]
    is_measured = len(known) == len(STANDARDS)
    return [title for title, one in distances.items() if is_measured and one == min(known)]


def _is_far(run: Run, name: str) -> bool:
    """The nearest standard says little of a parser that is hardly nearer than the other one."""
    between = difference(run, *STANDARDS)
    if name in REFERENCES or not between:
        return False
    return all((difference(run, name, one) or 0) > between / 2 for one in STANDARDS)


def _trials(folder: RunFolder, run: Run) -> dict[str, Trial]:
    """Of several runs of one parser, the longest."""
    found: dict[str, Trial] = {}
    for path in sorted(folder.path.glob(f"{LAWS}/*/run.json")):
        tested = (inner := RunFolder(path.parent)).run()
        name, version = next(iter(tested.parsers.items()))
        if tested.question != "laws" or not tested.complete or run.parsers.get(name) != version:
            continue
        findings = inner.findings()
        failed = [one for one in findings if one.judgement and one.judgement.standing == "bug"]
        bugs = [one for one in failed if one.kind != "hang"]
        timed = [one for one in failed if one.kind == "hang"]
        if name not in found or found[name].cases < tested.inputs:
            place = f"{LAWS}/{path.parent.name}"
            found[name] = Trial(place, tested.inputs, bugs, timed, len(findings) - len(failed))
    return found


def profiles(folder: RunFolder, run: Run) -> dict[str, Profile]:
    trials = _trials(folder, run)
    return {
        name: Profile(
            name,
            statistics.short_version(version),
            _language(run.recipes.get(name)),
            _remark(run, name),
            [statistics.agreement(run, "any", name, one) for one in STANDARDS],
            _nearest(run, name),
            _is_far(run, name),
            trials.get(name),
        )
        for name, version in run.parsers.items()
    }
