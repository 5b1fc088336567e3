"""repro/ID.js, .go and so on: one library's reading, in its own language, for its maintainers.

A script is the adapter with its protocol loop replaced by one call. It looks for the recorded
fields in the reading's JSON text, since not every language can decode JSON. After a setter, that
text ends with the `built` reading, whose fields have the same names, so the search stops before it.
"""

import re
from pathlib import Path
from typing import Any

from urlrift.model import URL_COMPONENTS, Finding, Reading
from urlrift.parsers.recipes import ProgramRecipe
from urlrift.parsers.toolchains import ADAPTERS, LOOP, PROGRAMS, Program, hoisted
from urlrift.report.excerpt import excerpt
from urlrift.report.rendering import environment
from urlrift.store.run import Run

_UTF16 = ("js", "java")  # the others hold bytes
_INTERPOLATES = {"php": "$", "pl": "$@", "rb": "#", "c": "?"}  # in C, `??` starts a trigraph


def block(code: str) -> str:
    """A Python literal that keeps source code readable."""
    return "r'''" + code.replace("'''", "''' \"'''\" r'''") + "\n"[code.endswith("\n") :] + "'''"


def _units(text: str, language: str) -> list[int]:
    if language not in _UTF16:
        return list(text.encode(errors="surrogateescape"))
    data = text.encode("utf-16-be", "surrogatepass")
    return [int.from_bytes(data[n : n + 2]) for n in range(0, len(data), 2)]


def literal(text: str, language: str) -> str:
    """A string in printable ASCII that no interpolation can read as code."""
    special = '"\\' + _INTERPOLATES.get(language, "")

    def spell(unit: int) -> str:
        if 0x20 <= unit < 0x7F:
            return "\\" * (chr(unit) in special) + chr(unit)
        if unit > 0xFF:
            return f"\\u{unit:04x}"
        # Java would end the line at \u000a, and C's \x takes any number of digits.
        return f"\\{unit:03o}" if language in ("java", "c") else f"\\x{unit:02x}"

    return '"' + "".join(map(spell, _units(text, language))) + '"'


def _json(value: Any, language: str) -> str:
    """As the adapters spell it."""
    if value is None:
        return "null"
    if not isinstance(value, str):
        return "[" + ",".join(_json(item, language) for item in value) + "]"
    escaped = re.sub(
        "[^ -~]" if language in _UTF16 else "[\0-\x1f]",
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
