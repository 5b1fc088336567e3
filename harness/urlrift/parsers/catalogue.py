"""From what the user typed after `-p` to a parser that can be started."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.parsers.spec import ParserSpec

DEFAULT_PANEL = ("urllib", "rfc3986", "yarl", "furl", "ref-rfc", "ref-whatwg")


def builtin(name: str) -> ParserSpec:
    return ParserSpec(name, f"urlrift_adapters.python.{name.replace('-', '_')}_adapter")


def resolve(name: str) -> ParserSpec:
    if name in DEFAULT_PANEL:
        return builtin(name)
    if ">" in name:
        return ParserSpec(name, stages=tuple(resolve(stage.strip()) for stage in name.split(">")))
    if ":" in name or name.endswith(".py"):
        file = name if name.endswith(".py") else name.rpartition(":")[0]
        if not file.endswith(".py"):
            return ParserSpec(name, name, own=True)
        if not Path(file).is_file():
            raise UsageError(f"parser {name}: no such file: {file}")
        return ParserSpec(name, str(Path(file).absolute()) + name[len(file) :], own=True)
    close = get_close_matches(name, DEFAULT_PANEL, 1)
    hint = f"did you mean {close[0]}?" if close else "`urlrift parsers` lists them"
    raise UsageError(f"unknown parser {name!r}; {hint}")


def restore(name: str, recipe: Json) -> ParserSpec:
    """A parser of an earlier run. A user's file is looked for where it was then, if not here."""
    try:
        return resolve(name)
    except UsageError:
        if stages := recipe.get("stages"):
            names = (stage.strip() for stage in name.split(">"))
            return ParserSpec(name, stages=tuple(map(restore, names, stages)))
        if not recipe.get("own"):
            raise
        return resolve(recipe["adapter"])._replace(name=name)


def resolve_panel(names: Sequence[str]) -> list[ParserSpec]:
    return [resolve(name) for name in dict.fromkeys(names or DEFAULT_PANEL)]
