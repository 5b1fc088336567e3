"""repro/ID.js, .go and so on: one library's reading, in its own language, for its maintainers.

A script is the adapter with its protocol loop replaced by one call. It looks for the recorded
fields in the reading's JSON text, since not every language can decode JSON. After a setter, that
text ends with the `built` reading, whose fields have the same names, so the search stops before it.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.model import URL_COMPONENTS, Finding, Reading
from urlrift.parsers.recipes import ProgramRecipe
from urlrift.parsers.toolchains import ADAPTERS, LOOP, PROGRAMS, Program, hoisted
from urlrift.report.excerpt import excerpt
from urlrift.report.rendering import environment
from urlrift.store.run import Run


class _Strings(NamedTuple):
    """How a language writes a string between double quotes."""

    units: str  # what its strings hold, as the name of an encoding
    escape: str  # the format of a unit that is not printable ASCII
    special: str = ""  # what needs a backslash, besides the quote and the backslash
    wide_escape: str = "\\u{:04x}"  # the format of a unit above 0xFF


_HEX = "\\x{:02x}"
# Java would end the line at \u000a, and C's \x takes any number of digits.
_OCTAL = "\\{:03o}"
_C_STRINGS = _Strings("utf-8", _OCTAL, "?")  # `??` starts a trigraph
_STRINGS = {
    "c": _C_STRINGS,
    "cpp": _C_STRINGS,
    "cs": _Strings("utf-16-be", "\\u{:04x}"),
    "erl": _Strings("utf-8", _HEX),
    "ex": _Strings("utf-8", _HEX, "#"),
    "go": _Strings("utf-8", _HEX),
    "java": _Strings("utf-16-be", _OCTAL),
    "js": _Strings("utf-16-be", _HEX),
    "lua": _Strings("utf-8", _HEX),
    "php": _Strings("utf-8", _HEX, "$"),
    "pl": _Strings("utf-8", _HEX, "$@"),
    "rb": _Strings("utf-8", _HEX, "#"),
    "rs": _Strings("utf-32-be", "\\u{{{:x}}}", wide_escape="\\u{{{:x}}}"),
    "scm": _Strings("utf-32-be", _HEX, wide_escape="\\U{:06x}"),
    "tcl": _Strings("utf-16-be", "\\u{:04x}", "$[]{}"),
}


def block(code: str) -> str:
    """A Python literal that keeps source code readable."""
    return "r'''" + code.replace("'''", "''' \"'''\" r'''") + "\n"[code.endswith("\n") :] + "'''"


def _units(text: str, language: str) -> list[int]:
    encoding = _STRINGS[language].units
    data = text.encode(encoding, "surrogateescape" if encoding == "utf-8" else "surrogatepass")
    size = len("x".encode(encoding))
    return [int.from_bytes(data[n : n + size]) for n in range(0, len(data), size)]


def literal(text: str, language: str) -> str:
    """A string in printable ASCII that no interpolation can read as code."""
    strings = _STRINGS[language]

    def spell(unit: int) -> str:
        if 0x20 <= unit < 0x7F:
            return "\\" * (chr(unit) in '"\\' + strings.special) + chr(unit)
        return (strings.wide_escape if unit > 0xFF else strings.escape).format(unit)

    return '"' + "".join(map(spell, _units(text, language))) + '"'


def _json(value: Any, language: str) -> str:
    """As the adapters spell it."""
    if value is None:
        return "null"
    if not isinstance(value, str):
        return "[" + ",".join(_json(item, language) for item in value) + "]"
    escaped = re.sub(
        "[^ -~]" if _STRINGS[language].units == "utf-16-be" else "[\0-\x1f]",
        lambda found: "".join(f"\\u{unit:04x}" for unit in _units(found[0], language)),
        re.sub(r'["\\]', r"\\\g<0>", value),
    )
    return f'"{escaped}"'


def _expected(reading: Reading, finding: Finding, language: str) -> list[str]:
    names = ["outcome", *(URL_COMPONENTS if reading.outcome == "ok" else ())]
    telling = "href" if finding.kind == "unstable" else finding.component
    if telling in ("href", "params") and getattr(reading, telling) is not None:
        names.append(telling)
    fields = [f'"{name}":{_json(getattr(reading, name), language)}' for name in names]
    if telling == "error" and reading.error:
        fields.append('"error":' + _json(reading.error.partition(":")[0] + ":", language)[:-1])
    return fields


def _script(program: Program, release: str, name: str, finding: Finding, reading: Reading) -> str:
    language = Path(program.main).suffix[1:]
    shared = [LOOP.split(program.text(one))[0] for one in program.sources if one != "{source}"]
    usage = program.by_hand.replace("FILE", name)
    if program.package:
        usage = f"npm install {program.package}{'@' * bool(release)}{release} && {usage}"
    header = [
        "Prints a reading that urlrift found, and exits 1 while the library still gives it.",
        f"Run: {usage}",
    ]
    if reading.outcome == "hang" or (reading.error or "").startswith("Exit:"):
        header[0] = "urlrift found that the library hangs or dies here. Exits 0 once it does not."
    case = finding.case
    template = environment().get_template(f"repro.{language}.j2")
    values = {
        "header": header,
        "adapter": program.text("{source}").strip(),
        "shared": "\n".join(shared).strip(),
        "input": literal(case.input, language),
        "base": None if case.base is None else literal(case.base, language),
        "build": case.build and [literal(one, language) for one in case.build],
        "expected": [literal(one, language) for one in _expected(reading, finding, language)],
        "in_browser": bool(program.beside),
    }
    code = hoisted(template.render(values))
    if not program.beside:
        return code
    driver = excerpt(ADAPTERS / program.beside[0], ["page_with"])
    values |= {"script": block(code), "driver": driver, "browsers": next(iter(program.needs))}
    return environment().get_template("repro.browser.j2").render(values)


def render(run: Run, finding: Finding) -> dict[str, str]:
    """File name → text. Where two parsers share a language, the name says which is which."""
    recipes = {
        n: r for n in finding.concerned if isinstance(r := run.recipes.get(n), ProgramRecipe)
    }
    programs = {name: PROGRAMS[recipe.program] for name, recipe in recipes.items()}
    suffixes = [Path(program.main).suffix for program in programs.values() if not program.beside]
    scripts = {}
    for name, program in programs.items():
        release, suffix = recipes[name].release, Path(program.main).suffix
        if program.beside or suffixes.count(suffix) > 1:
            which = f"{recipes[name].program}-{release}".rstrip("-")
            suffix = f".{which}{'.py' if program.beside else suffix}"
        file = finding.id + suffix
        if finding.readings[name].outcome != "abstain":
            scripts[file] = _script(program, release, file, finding, finding.readings[name])
    return scripts
