"""Puts a short script together, in fewer than 40 lines, or says that there can be none."""

import ast
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from urlrift.compare.claims import still_changed, still_disagree
from urlrift.engine.discretion import LABEL
from urlrift.engine.question import Question
from urlrift.engine.redaction import WITHHELD
from urlrift.model import Case, Finding
from urlrift.parsers.recipes import AdapterRecipe, PinnedRecipe
from urlrift.parsers.toolchains import LIBRARIES
from urlrift.report.short import endings
from urlrift.report.short.adapter import Adapter, TooInvolved, adapter_of
from urlrift.report.short.calls import Caller
from urlrift.report.short.endings import Ending, Side
from urlrift.report.short.specialise import ABSTAINS
from urlrift.store.run import Run
from urlrift.text import clipped

MOST_LINES = 39
_MODULE = re.compile(r"urlrift_adapters\.python\.(\w+)_adapter")
_NAMES = (("URL", "INPUT"), ("BASE", "BASE_URL"), ("VALUE", "NEW_VALUE"))
_JOINTS = (
    (r" *(import|from) .*\n *(import|from) .*", "; "),
    (r".*:\n.*", " "),
    (r"[^#]{1,60}\n[^#]{1,60}", "; "),
)
_HOOK = "sys.excepthook = lambda _, error, __: sys.exit(print(f'cannot run: {error!a}', file=sys.stderr) or 2)"  # noqa: E501
_PINNED = """\
def pinned(call, python, *releases):  # to try the release that you have, use call() instead
    with tempfile.TemporaryDirectory() as folder:
        uv = shutil.which('uv') or os.path.join(os.path.dirname(sys.executable), 'uv')
        install = [uv, 'pip', 'install', '-q', '--python', python, '--target', folder, '--', *releases]
        subprocess.run(install if releases else [python, '-c', ''], check=True)
        code = f'CASE\\n{inspect.getsource(call)}print(ascii({call.__name__}()))'
        return ast.literal_eval(subprocess.check_output([python, '-ES', '-'], input=code, cwd=folder, text=True))"""  # noqa: E501


class _Library(NamedTuple):
    name: str
    adapter: Adapter
    version: str
    pin: PinnedRecipe | None


def _library(run: Run, parser: str) -> _Library:
    recipe, version = run.recipes.get(parser), run.parsers.get(parser, "")
    name, pin = "", None
    if isinstance(recipe, PinnedRecipe):
        name, pin = recipe.pinned, recipe
    elif isinstance(recipe, AdapterRecipe) and not (recipe.own or recipe.release):
        module = _MODULE.fullmatch(recipe.adapter)
        name = next((n for n in LIBRARIES if module and n.replace("-", "_") == module[1]), "")
    if name not in LIBRARIES or getattr(recipe, "shape", None) not in (None, LIBRARIES[name].shape):
        raise TooInvolved(f"{parser} is no built-in Python library")
    return _Library(name, adapter_of(name, version), version, pin)


def _ending_of(question: Question, finding: Finding) -> Callable[[Finding], Ending]:
    if question.standalone_test is still_disagree:
        return endings.of_disagreement
    if question.standalone_test is still_changed:
        return endings.of_change
    if finding.judgement:
        return endings.of_releases if finding.judgement.status else endings.of_breach
    raise TooInvolved("the question needs more than one library's answer")


def _comment(text: str) -> str:
    """Nothing in it can end the line."""
    return re.sub(r"[^ -~]", lambda found: ascii(found[0])[1:-1], text)


def _was(side: Side) -> str:
    verdict, reading = side.look.verdict(side.reading), side.look.at(side.reading)
    if verdict != "gives":
        return f"{verdict} with {reading.error.partition(':')[0]}" if reading.error else verdict
    return f"gives {side.look.value(side.reading)!a}" if side.look.fields else "accepts it"


def _interpreter(library: _Library) -> str:
    """By its name, since its place is the user's own affair."""
    assert library.pin
    if not library.pin.python:
        return "sys.executable"
    is_standard = LIBRARIES[library.name].distribution == "python"
    minor = re.search(r"3\.\d+", library.version if is_standard else library.pin.python)
    name = f"python{minor[0]}" if minor else os.path.basename(library.pin.python)
    if os.path.realpath(shutil.which(name) or "") != os.path.realpath(library.pin.python):
        raise TooInvolved("its interpreter is not on PATH")
    return ascii(name)


class _Script:
    def __init__(self, run: Run, finding: Finding, ending: Ending) -> None:
        self._finding, self._ending, case = finding, ending, finding.case
        self._libraries = {
            s.parser: _library(run, s.parser) for s in ending.sides if not s.is_stated
        }
        if not self._libraries:
            raise TooInvolved("only the references are concerned")
        taken = {name for one in self._libraries.values() for name in one.adapter.names}
        url, base, value = (other if usual in taken else usual for usual, other in _NAMES)
        self._names = url, base, value
        texts = case.input, case.base, case.build and case.build.value
        self._case = {
            n: text for n, text in zip(self._names, texts, strict=True) if text is not None
        }
        self._functions: dict[tuple[str, ...], tuple[str, list[str]]] = {}
        self._has_pins = any(one.pin for one in self._libraries.values())

    def _function(self, side: Side) -> str:
        """Its name. Two releases of one library share a function."""
        library, case = self._libraries[side.parser], self._finding.case
        caller = Caller(library.adapter, LIBRARIES[library.name].shape, self._names)
        is_fixed = not any(one.is_second_pass for one in self._ending.sides)
        if side.is_second_pass:
            case = Case("")
        is_known = is_fixed or case != Case(case.input)
        body = tuple(caller.body(case, side.look, side.reading, is_known))
        name = f"{'again_' * side.is_second_pass}with_{re.sub('[^a-z0-9]', '_', library.name)}"
        name += "_too" * any(name == other for other, _ in self._functions.values())
        name, remarks = self._functions.setdefault(body, (name, []))
        subject = "then it" if side.is_second_pass else f"{library.name} {library.version}"
        remarks.append(clipped(f"{subject} {_was(side)}", 100))
        return name

    def _answer(self, side: Side) -> Iterator[str]:
        if side.is_stated:
            verdict = side.look.verdict(side.reading)
            value = side.look.value(side.reading) if side.look.fields else "by its grammar"
            value = value if side.look.fields or verdict != "gives" else "a URL"
            yield f"{side.variable} = {verdict!r}, {value!a}  # what {side.parser} does"
            return
        library, function = self._libraries[side.parser], self._function(side)
        if side.is_second_pass:
            url = self._names[0]
            yield f"{url} = first[1][-1] if first[0] == 'gives' else {url}  # what it wrote"
        if library.pin:
            arguments = [function, _interpreter(library), *map(ascii, library.pin.requirements)]
            yield f"{side.variable} = pinned({', '.join(arguments)})"
        else:
            yield f"{side.variable} = {function}()"

    def _label(self, side: Side) -> str:
        if side.is_stated or side.is_second_pass:
            return "again" if side.is_second_pass else side.parser
        library = self._libraries[side.parser]
        return re.sub(
            r"[^\w .-]", "", f"{library.name} {library.version * bool(library.pin)}", flags=re.A
        ).strip()

    def _conclusion(self) -> Iterator[str]:
        ending = self._ending
        for side in ending.sides:
            yield from self._answer(side)
        shown = (f"{self._label(side)}: {{{side.variable}!a}}" for side in ending.sides)
        yield "print(f'" + "\\n".join(shown) + "')"
        holds = ending.holds
        if holds == endings.VERDICTS_DIFFER and ABSTAINS in repr([*self._functions]):
            holds += f" and {ABSTAINS!r} not in (first[0], second[0])"
        yield f"holds = {holds}"
        if ending.is_mended:
            yield f"if not (holds or {ending.is_mended}):"
            yield "    raise RuntimeError('a new answer, which only `urlrift replay` can judge')"
        yield "print('The finding holds.' if holds else 'The finding no longer holds.')"
        yield "sys.exit(int(holds))"

    def paragraphs(self) -> list[list[str]]:
        finding, conclusion = self._finding, [*self._conclusion()]
        modules = "ast, inspect, os, shutil, subprocess, sys, tempfile" if self._has_pins else "sys"
        header = [
            "#!/usr/bin/env python3",
            "# Exits 1 while this finding holds, 0 once it does not, and 2 if it cannot tell.",
            # Not on the first two lines, where a comment can declare an encoding.
            f"# {_comment(f'{finding.id}: {clipped(finding.title, 200)}')}",
            f"import {modules}",
            _HOOK,
        ]
        found = [header, [f"{name} = {text!a}" for name, text in self._case.items()]]
        for body, (name, remarks) in self._functions.items():
            found.append(_definition(f"{name}()", "; ".join(remarks), body))
        if self._ending.plain:
            argument, lines = self._ending.plain
            found.append(_definition(f"plain({argument})", "equal for equivalent spellings", lines))
        if self._has_pins:
            constants = "; ".join(f"{name} = {{{name}!a}}" for name in self._case)
            found.append(_PINNED.replace("CASE", constants).splitlines())
        return [*found, conclusion]


def _definition(signature: str, remark: str, body: Sequence[str]) -> list[str]:
    return [f"def {signature}:  # {_comment(remark)}", *(f"    {line}" for line in body)]


def _meaning(lines: Sequence[str]) -> str | None:
    try:
        return ast.dump(ast.parse("\n".join(lines)))
    except SyntaxError:
        return None


def _joinings(lines: Sequence[str]) -> Iterator[list[str]]:
    """Each way to make one line of two, the least ugly first."""
    for pattern, glue in _JOINTS:
        for at, (line, following) in enumerate(pairwise(lines)):
            if re.fullmatch(pattern, f"{line}\n{following}"):
                yield [*lines[:at], f"{line}{glue}{following.lstrip()}", *lines[at + 2 :]]


def _fitted(paragraphs: Sequence[Sequence[str]]) -> str:
    lines = [line for paragraph in paragraphs for line in (*paragraph, "")][:-1]
    if not (meaning := _meaning(lines)):  # Python would exit 1, as if the finding held
        raise TooInvolved("it is no valid code")
    if len(lines) > MOST_LINES:
        lines = [line for line in lines if line]
    while len(lines) > MOST_LINES:
        if not (lines := next((one for one in _joinings(lines) if _meaning(one) == meaning), [])):
            raise TooInvolved("it is too long")
    return "\n".join([*lines, ""])


def needs_withheld_text(finding: Finding) -> bool:
    tested = finding.case, finding.cause, finding.judgement, set(finding.readings.values())
    return bool(LABEL.search(repr(finding.case)) or WITHHELD.search(repr(tested)))


def short_script(run: Run, question: Question, finding: Finding) -> str | None:
    # The first release stored no evidence. Only a long script allows for its adapters' readings.
    may_be_old = run.settings.merged and not (finding.evidence or finding.judgement)
    if needs_withheld_text(finding) or may_be_old:
        return None
    try:
        ending = _ending_of(question, finding)(finding)
        return _fitted(_Script(run, finding, ending).paragraphs())
    except TooInvolved:
        return None
