"""Opens a run folder, with the question that it asked."""

import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from urlrift.engine.question import Question
from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.parsers.serve import describe, import_target
from urlrift.report.locating import located
from urlrift.runs.replay import show_retest
from urlrift.store import checkpoint, schema
from urlrift.store.run import Run
from urlrift.store.run_folder import RunFolder

# Imported on use, to keep start-up short.
_BUILT_IN = {
    "agreement": ("urlrift.agreement.question", "Agreement"),
    "policy": ("urlrift.audit.validator", "ValidatorAudit"),
    "fetch": ("urlrift.audit.fetcher", "FetcherAudit"),
    "access-rule": ("urlrift.chain.question", "AccessRule"),
    "laws": ("urlrift.laws.question", "Laws"),
    "releases": ("urlrift.laws.question", "Releases"),
    "change": ("urlrift.gate.question", "Change"),
}


@dataclass(frozen=True)
class _Unopened(Question):
    """Stands in for a user's own question. A folder that is only read must not run its code."""

    target: str
    stored: Json

    @property
    def essence(self) -> object:
        return self.target, self.stored


def own_question(target: str, terms: Json) -> Question:
    try:
        kind = import_target(target)
    except Exception as error:
        raise UsageError(f"the question {target} does not load: {describe(error)}") from None
    if not (isinstance(kind, type) and issubclass(kind, Question)):
        raise UsageError(f"{target} is not a subclass of urlrift.Question")
    try:
        return schema.checked(terms, kind)
    except ValueError as error:
        raise UsageError(f"the question {target} needs a default for each field: {error}") from None


def _question_of(run: Run, will_ask: bool) -> Question:
    if run.question not in _BUILT_IN:
        if ":" not in run.question:
            raise ValueError("its question is unknown; upgrade urlrift")
        return (own_question if will_ask else _Unopened)(run.question, run.terms)
    module, name = _BUILT_IN[run.question]
    question: Question = schema.checked(run.terms, getattr(import_module(module), name))
    return question


def open_results(path: Path, will_ask: bool = False, from_checkpoint: bool = False) -> Results:
    """A killed run's checkpoint, unlike its other files, is of one moment."""
    folder = RunFolder(path)
    saved = checkpoint.read(folder) if from_checkpoint else None
    run, findings = (saved.run, saved.findings) if saved else (folder.run(), folder.findings())
    try:
        question = _question_of(run, will_ask)
    except ValueError as error:
        raise UsageError(f"{path / 'run.json'} is damaged: {error}") from None
    # The first release stored no families.
    return Results(folder, run, question, [question.with_family(one) for one in findings])


def run_script(stored_run: str, stored_finding: str) -> int:
    """The body of a repro script that cannot stand alone."""
    run = schema.run_from(located(json.loads(stored_run)))
    finding = schema.finding_from(located(json.loads(stored_finding)), run.parsers)
    return show_retest(run, _question_of(run, will_ask=True), finding)
