"""Checks each stored record as it is read.

Run folders get passed between people. Ids and recipes become file names and imports, so nothing
that they hold is trusted. Every function here raises ValueError with the field at fault.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, NotRequired, TypedDict, TypeVar

import msgspec

from urlrift.compare.verdict import RESULTS
from urlrift.model import (
    BUILD_COMPONENTS,
    OUTCOMES,
    SEVERITIES,
    SHAPES,
    URL_COMPONENTS,
    Finding,
    Json,
    Judgement,
)
from urlrift.parsers import recipes, releases, scripts
from urlrift.parsers.clients import CLIENTS
from urlrift.parsers.pinned import DISTRIBUTIONS
from urlrift.parsers.toolchains import PROGRAMS
from urlrift.store.run import Count, Run, Settings

T = TypeVar("T")


def _one_of(*choices: str) -> msgspec.Meta:
    return msgspec.Meta(pattern=rf"\A({'|'.join(choices)})\Z")


_Id = Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9][a-z0-9-]{0,199}\Z")]
_Severity = Annotated[str, _one_of(*SEVERITIES)]
_Component = Annotated[str, _one_of(*URL_COMPONENTS, "params", "accept", "href", "error")]


class _Build(TypedDict):
    component: Annotated[str, _one_of(*BUILD_COMPONENTS)]
    value: str


class _Case(TypedDict):
    input: str
    base: NotRequired[str | None]
    build: NotRequired[_Build]
    source: NotRequired[str | None]


class _Reading(TypedDict, total=False):
    outcome: Annotated[str, _one_of(*OUTCOMES)]
    scheme: str | None
    userinfo: str | None
    host: str | None
    port: str | None
    path: str | None
    query: str | None
    fragment: str | None
    params: list[tuple[str, str | None]]
    href: str | None
    error: str | None
    reread: "_Reading"
    built: "_Reading"
    refused: list[Annotated[str, _one_of(*URL_COMPONENTS)]]
    lacks: list[Annotated[str, _one_of(*URL_COMPONENTS)]]


class _Behaviour(_Case):
    parser: str
    component: _Component
    effect: str
    follows: list[str]
    severity: _Severity


class _Rift(TypedDict):
    component: _Component
    kind: Literal["value", "accept", "crash", "hang", "unstable"]
    severity: _Severity
    sides: Annotated[str, msgspec.Meta(pattern=r"\A[b.]*a[ab.]*\Z")]


class _ExhibitReading(_Reading):
    follows: list[str]


class _Exhibit(_Case):
    clutter: int
    rifts: list[_Rift]
    readings: list[_ExhibitReading]
    read_as: list[Count | None]


class _Evidence(TypedDict):
    panel: list[str]
    rifts: list[_Rift]
    exhibits: list[_Exhibit]
    incidental: NotRequired[list[_Rift]]
    advice: str


class _Finding(_Case):
    id: _Id
    severity: _Severity
    component: _Component
    kind: Literal["value", "accept", "crash", "hang", "unstable", "bypass"]
    cause: str
    readings: dict[str, _Reading]
    follows: dict[str, list[str]]
    groups: Annotated[
        list[Annotated[list[str], msgspec.Meta(min_length=1)]], msgspec.Meta(min_length=1)
    ]
    concerned: Annotated[list[str], msgspec.Meta(min_length=1)]
    behaviours: list[_Behaviour]
    title: str
    verdict: str
    impact: str
    defence: str
    clauses: list[str]
    tokens: list[str]
    reach: Count
    clutter: int
    count: Count
    examples: list[_Case]
    remedy: NotRequired[str]
    family: NotRequired[Annotated[str, msgspec.Meta(pattern=r"\A[a-z0-9-]*\Z")]]
    evidence: NotRequired[_Evidence]
    standing: NotRequired[Literal["bug", "choice"]]


class _LogLine(_Case):
    severity: _Severity
    components: list[_Component]
    findings: list[_Id]


class _ScoreLine(_Case):
    expected: Literal["ok", "reject"]
    results: dict[str, Annotated[str, _one_of(*RESULTS)]]


class _SharedReading(_Reading):
    parsers: list[str]


class _ReadingsLine(_Case):
    masked: bool
    severity: _Severity | None
    findings: list[_Id]
    readings: list[_SharedReading]


@dataclass
class _Run(Run):
    recipes: Json = field(default_factory=dict)  # each is told apart by its keys


_LINES: dict[str, Any] = {
    "disagreements.jsonl": _LogLine,
    "corpus.jsonl": _Case,
    "scores.jsonl": _ScoreLine,
    "readings.jsonl": _ReadingsLine,
}
_RECIPES: dict[str, type[recipes.Recipe]] = {
    "adapter": recipes.AdapterRecipe,
    "script": recipes.ScriptRecipe,
    "command": recipes.CommandRecipe,
    "program": recipes.ProgramRecipe,
    "client": recipes.ClientRecipe,
    "pinned": recipes.PinnedRecipe,
}


def checked(record: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(record, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


def line_from(record: object, file: str) -> Json:
    checked(record, _LINES[file])
    return checked(record, Json)


def _check_evidence(evidence: Json, parsers: Collection[str]) -> None:
    panel, exhibits = evidence["panel"], evidence["exhibits"]
    rows = [rift["sides"] for one in (evidence, *exhibits) for rift in one["rifts"]]
    rows += [rift["sides"] for rift in evidence.get("incidental", ())]
    rows += [one["read_as"] for one in exhibits]
    if len(set(panel).intersection(parsers)) < len(panel):
        raise ValueError("its evidence names a parser twice, or one that is not in run.json")
    if any(len(row) != len(panel) for row in rows):
        raise ValueError("its evidence does not have one entry for each parser of its panel")
    if any((number or 0) >= len(one["readings"]) for one in exhibits for number in one["read_as"]):
        raise ValueError("its evidence refers to a reading that it does not hold")
    for exhibit in exhibits:
        silent = [seat for seat, number in enumerate(exhibit["read_as"]) if number is None]
        if any(rift["sides"][seat] != "." for rift in exhibit["rifts"] for seat in silent):
            raise ValueError("its evidence sets a parser apart that has no reading")


def finding_from(record: Any, parsers: Collection[str]) -> Finding:
    checked(record, _Finding)
    checked(record.get("class", 0), str | None)  # type: ignore[arg-type]
    if "standing" in record:
        checked(record, Judgement)
    if "evidence" in record:
        _check_evidence(record["evidence"], parsers)
    try:
        finding = Finding.from_json(record)
    except KeyError as error:
        raise ValueError(f"no {error}") from None
    named = {*finding.concerned, *(name for group in finding.groups for name in group)}
    if not named <= finding.readings.keys() <= set(parsers):
        raise ValueError("it names a parser that has no reading, or that is not in run.json")
    return finding


def _recipe_from(record: object) -> recipes.Recipe:
    record = checked(record, Json)
    if stages := record.get("stages"):
        return recipes.PipeRecipe(tuple(map(_recipe_from, checked(stages, list[Json]))))
    match recipe := next((checked(record, _RECIPES[k]) for k in _RECIPES if k in record), None):
        case recipes.AdapterRecipe(adapter, own, release, requirements):
            is_known = own or bool(re.fullmatch(r"urlrift_adapters\.python\.\w+", adapter))
            is_known &= all(map(releases.is_requirement, filter(None, (release, *requirements))))
        case recipes.ScriptRecipe(script, function, _, release, own):
            is_known = own and bool(re.fullmatch(r"[\w$.]*", function))
            is_known &= bool(scripts.FILE.fullmatch(script) or scripts.MODULE.fullmatch(script))
            is_known &= not release or scripts.is_release(release)
        case recipes.ProgramRecipe(program, release):
            is_known = program in PROGRAMS and bool(re.fullmatch(r"[\w.-]*", release))
        case recipes.ClientRecipe(client, _, release):
            is_known = client in CLIENTS and bool(re.fullmatch(r"([0-9][\w.!+-]*)?", release))
        case recipes.PinnedRecipe(pinned):
            is_known = pinned in DISTRIBUTIONS
        case _:
            is_known = True
    if not (recipe and is_known and recipes.shape_in(recipe) in (None, *SHAPES)):
        raise ValueError("a recipe names no known parser")
    return recipe


def _completed(record: Json) -> Json:
    """A record of the first release, with the fields that it leaves unsaid."""
    settings = checked(record.get("settings", {}), Json)
    kinds = {"fetcher": "fetch", "validator": "policy", "fail_on": "change", "chain": "access-rule"}
    question = next((kinds[key] for key in kinds if key in settings), "agreement")
    stored = {} if "chain" in settings else checked(record.get("recipes", {}), Json)
    if question == "fetch":
        target = {"adapter": settings["fetcher"], "own": True}
        [name] = checked(record.get("parsers"), Json)
        stored, settings = {name: target}, settings | {"fetcher": name}
    if question == "policy":
        own = checked(stored.get(checked(settings["validator"], str), {}), Json).get("own", False)
        settings = settings | {"own": own}
    return record | {"question": question, "recipes": stored, "settings": settings}


def run_from(record: Json) -> Run:
    record = record if "question" in record else _completed(record)
    run, common = checked(record, _Run), {one.name for one in fields(Settings)}
    if not run.parsers or not {*run.graded, *run.unplaced} <= set(SEVERITIES):
        raise ValueError("it has no parsers, or an unknown grade")
    tables = (*run.differing.values(), run.compared)
    named = {name for table in tables for first, row in table.items() for name in (first, *row)}
    if strangers := named.union(run.unread, run.lacking) - run.parsers.keys():
        raise ValueError(f"it counts {min(strangers)}, which is not one of its parsers")
    run.recipes = {name: _recipe_from(recipe) for name, recipe in run.recipes.items()}
    lacking = run.parsers.keys() - run.recipes.keys()
    if lacking and not record.get("settings", {}).get("chain"):  # whose hops need none
        raise ValueError(f"it has no recipe for {min(lacking)}")
    run.terms = {key: one for key, one in record.get("settings", {}).items() if key not in common}
    return Run(**vars(run))
