"""Ranks functions by how much they look like a URL check.

A check looks into a URL and gives a verdict. Its name may say so, but its body and its callers
count for more: `ok(u)`, which parses `u`, tests the host and guards a redirect, is a check, and
`validate_url(u)`, which only stores `u`, is none. The signs are in evidence.toml.
"""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from pathlib import PurePosixPath
from typing import Any

from urlrift.survey.files import is_aside
from urlrift.survey.outline import Function, Outline, words_in

LIKELY, _POSSIBLE = 8, 6  # scores
_LEAST_VOTES = 2
_HANDED_ON = 0.7  # the share of a helper's signs that counts for its caller
_USUAL_LENGTH = 1100  # characters of code, less spaces; a longer function does much else
_LONGEST_CODE = 20_000
_MOST_NAMESAKES = 3
_COMMON_NAME = 30  # functions that have it
_COMPILED = {"dist", "build", "lib", "esm", "cjs"}
_BODY = ("calls", "tests", "code")
_NAMED_BY_ITS_OWNER = re.compile(r"_*(call|validate|check|clean|test|run|is_?valid)_*", re.I)
_WORTH_A_LOOK = re.compile(
    r"""url|uri|host|origin|redirect|href|link|next|netloc|scheme|proto|addr|ip\b|with\(["']/|javas"""
)
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*")


@cache
def evidence() -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / "evidence.toml").read_text("utf-8"))


@cache
def has_word(kind: str, name: str) -> bool:
    return bool(re.search(rf"\b(?:{evidence()['words'][kind]})\b", words_in(name)))


@cache
def _patterns() -> list[tuple[str, str, re.Pattern[str]]]:
    signs = evidence()["signs"].items()
    # Code is the longest text, and is searched much faster once it is in lower case.
    return [
        (key, one["in"], re.compile(one["pattern"], re.M if one["in"] == "code" else re.M | re.I))
        for key, one in signs
    ]


@dataclass(eq=False)
class Candidate:
    function: Function
    language: str
    constants: dict[str, str]  # those that it names
    signs: set[str] = field(default_factory=set)
    helpers: list["Candidate"] = field(default_factory=list)
    guards: set[str] = field(default_factory=set)  # the purposes of what its callers go on to do
    is_tested: bool = False  # whether a caller has it in a condition
    score: float = 0

    @property
    def name(self) -> str:
        heading = self.function.heading
        is_generic = _NAMED_BY_ITS_OWNER.fullmatch(heading.name) or heading.name == "default"
        stem = PurePosixPath(self.function.file).stem
        return f"{heading.owner or stem} {heading.name}" if is_generic else heading.name

    @property
    def parameter(self) -> str:
        """The one that most likely takes the URL."""
        names = [one.name for one in self.function.heading.parameters]
        return next((one for one in names if has_word("url_parameter", one)), "".join(names[:1]))

    @property
    def family(self) -> list["Candidate"]:
        """Itself, its helpers, and theirs."""
        return [self, *self.helpers, *(inner for one in self.helpers for inner in one.helpers)]

    @property
    def borrowed(self) -> set[str]:
        signs = {key for one in self.family for key in one.signs} - self.signs
        return {key for key in signs if evidence()["signs"][key]["in"] in _BODY}

    @property
    def is_inline(self) -> bool:
        """Whether it is a view that checks a URL itself, and then redirects."""
        checks = "slashes" in self.signs or {"parses", "host"} <= self.signs
        return checks and "redirect" in sinks_of(self.function)

    @property
    def votes(self) -> Counter[str]:
        votes = Counter(dict.fromkeys([*sorted(self.guards), *["redirect"] * self.is_inline], 3))
        for key in sorted(self.signs | self.borrowed):
            votes.update(evidence()["signs"][key].get("votes", {}))
        return votes

    @property
    def purpose(self) -> str | None:
        return next((one for one, n in self.votes.most_common(1) if n >= _LEAST_VOTES), None)

    @property
    def reasons(self) -> list[str]:
        found, signs = self.signs | self.borrowed, evidence()["signs"]
        own = [one["says"] for key, one in signs.items() if key in found and "says" in one]
        deeds = {"redirect": "guards a redirect", "ssrf": "guards a request"}
        return own + [deeds[one] for one in sorted(self.guards)]


def _constants(code: str, outline: Outline, elsewhere: dict[str, str]) -> dict[str, str]:
    """Its file's own, those that it seems to import, and the ones that these are made of."""
    found: dict[str, str] = {}
    for _ in range(2):
        for name in dict.fromkeys(_IDENTIFIER.findall(code)):
            if value := outline.constants.get(name) or elsewhere.get(name):
                found[name] = value
        code = " ".join(found.values())
    return found


def _signs(one: Candidate) -> set[str]:
    function = one.function
    texts = {
        "name": words_in(one.name),
        "parameter": words_in(one.parameter),
        "file": words_in(function.file),
        "notes": function.notes,
        "calls": "\n".join(function.calls),
        "strings": "\n".join(function.strings),
        "tests": "\n".join(function.tests),
        "code": "\n".join([function.code, *one.constants.values()]).lower(),
    }
    return {key for key, where, found in _patterns() if found.search(texts[where][:_LONGEST_CODE])}


def _candidates(outlines: Sequence[Outline]) -> Iterator[Candidate]:
    times = Counter(name for outline in outlines for name in outline.constants)
    shared = {
        name: value
        for outline in outlines
        for name, value in outline.constants.items()
        if times[name] == 1 and name.isupper() and len(name) > 3
    }
    for outline in outlines:
        for function in outline.functions:
            named = f"{function.heading.owner} {function.heading.name} {function.code}"
            if _WORTH_A_LOOK.search(named.lower()):
                constants = _constants(function.code, outline, shared)
                found = Candidate(function, outline.language, constants)
                found.signs = _signs(found)
                yield found


def sinks_of(function: Function) -> set[str]:
    calls = "\n".join(function.calls)
    return {key for key, one in evidence()["sinks"].items() if re.search(one, calls, re.I | re.M)}


def _last_name(call: str) -> str:
    return call.rpartition(".")[2].rpartition("/")[2]


def _meant_by(call: str, near: list[Candidate], namesakes: Sequence[Candidate]) -> list[Candidate]:
    """The one in the caller's file, or in the module that is named, or else the few there are."""
    *modules, name = re.split("[./]", call)
    is_own = not modules or modules[0] in ("self", "this", "cls", "exports")
    if is_own and near:
        return near
    if len(namesakes) > _COMMON_NAME:
        return []
    if imported := [one for one in namesakes if PurePosixPath(one.function.file).stem in modules]:
        return imported
    return list(namesakes) if len(namesakes) <= _MOST_NAMESAKES and " " in words_in(name) else []


def _link(candidates: Sequence[Candidate], outlines: Sequence[Outline]) -> None:
    by_name, by_function = defaultdict(list), {id(one.function): one for one in candidates}
    for one in candidates:
        heading = one.function.heading
        # A default export is called by the name of its file.
        stem = PurePosixPath(one.function.file).stem * (heading.attribute == "default")
        for name in filter(None, {heading.name, stem}):
            by_name[one.language, name].append(one)
            by_name[one.function.file, name] = [one]
    for outline in outlines:
        for function in outline.functions:
            callees = []
            for call in dict.fromkeys(function.calls):
                if namesakes := by_name.get((outline.language, name := _last_name(call))):
                    meant = _meant_by(call, by_name.get((function.file, name), []), namesakes)
                    for callee in (one for one in meant if one.function is not function):
                        callee.is_tested |= call in function.tested
                        callees.append(callee)
            sinks = sinks_of(function) if callees else set()
            for callee in callees:
                callee.guards |= sinks
            if caller := by_function.get(id(function)):
                caller.helpers = [one for one in callees if _gives_verdict(one.function)]


def _gives_verdict(function: Function) -> bool:
    return bool(function.results & {"boolean", "raises", "record"})


def _form(one: Candidate) -> float:
    """What its name, its parameters and its results add."""
    results, is_named = one.function.results, has_word("verb", one.name)
    is_about_urls = has_word("noun", one.name)
    takes_url = has_word("url_parameter", one.parameter)
    points = 3.0 if is_named and is_about_urls else 1.0 * is_named + 0.5 * is_about_urls
    points += 1.0 * takes_url - 1.0 * (not one.parameter) + one.is_inline
    if "boolean" in results:
        return points + 2 + one.is_tested
    if "raises" in results or "record" in results:
        return points + (1.5 if is_named else 0.5)
    return points + (1 if is_named else -1)


def _score(one: Candidate) -> float:
    signs, borrowed = evidence()["signs"], one.borrowed
    is_named = has_word("verb", one.name)
    # Whoever calls a check is no check for that, unless its name says so too.
    is_about_urls = has_word("noun", one.name) or has_word("url_parameter", one.parameter)
    counted = one.signs | (borrowed if is_named and is_about_urls and one.parameter else set())
    if not (examining := {key for key in counted if signs[key].get("examines")}):
        return 0
    score: float = sum(signs[key].get("weight", 0) for key in one.signs) + _form(one)
    score += _HANDED_ON * sum(signs[key].get("weight", 0) for key in counted - one.signs)
    is_a_guard = is_named or _gives_verdict(one.function) or "redirect_name" in one.signs
    score += 2 * bool(one.guards and is_a_guard)
    score += 5 * one.is_inline - 2 * (examining == {"parses"})
    length = len("".join(one.function.code.split()))
    score -= min(6, max(0, length / _USUAL_LENGTH - 1) * (1 if is_named else 2))
    return score - 4 * is_aside(one.function.file)


def ranked(outlines: Sequence[Outline]) -> list[Candidate]:
    """The likeliest first. Of a source file and its compiled copies, one counts."""
    candidates = list(_candidates(outlines))
    _link(candidates, outlines)
    for one in candidates:
        one.score = _score(one)
    found: list[Candidate] = []
    namesakes = defaultdict[object, list[Candidate]](list)
    for one in sorted(candidates, key=lambda one: (_is_compiled(one), -one.score)):
        others = namesakes[one.language, one.function.heading.name]
        if one.score >= _POSSIBLE and not any(_is_a_copy(one, other) for other in others[:20]):
            others.append(one)
            found.append(one)
    return sorted(found, key=lambda one: (-one.score, one.function.file))


def _is_compiled(one: Candidate) -> bool:
    parts = set(PurePosixPath(one.function.file).parts)
    return one.language == "javascript" and "src" not in parts and bool(parts & _COMPILED)


def _is_a_copy(one: Candidate, other: Candidate) -> bool:
    files = {PurePosixPath(each.function.file) for each in (one, other)}
    is_beside = len({file.with_suffix("") for file in files}) == 1
    is_alike = len(one.signs ^ other.signs) <= 1 and one.parameter == other.parameter
    return len(files) == 2 and is_alike and (is_beside or _is_compiled(one))
