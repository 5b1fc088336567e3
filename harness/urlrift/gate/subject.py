"""Which parsers a gate watches, and what release each is."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path

from urlrift import config
from urlrift.engine.bench import Bench
from urlrift.errors import UsageError
from urlrift.parsers import catalogue, insides
from urlrift.parsers.spec import Child, InProcess, ParserSpec, Piped, SubjectSpec
from urlrift.store.baseline import Baseline, Release


def _portable(spec: ParserSpec, folder: Path) -> ParserSpec:
    """A file is named from the baseline's folder, which holds on every machine."""
    if isinstance(spec, Piped) and ">" in spec.name:
        return replace(spec, name=">".join(_portable(one, folder).name for one in spec.stages))
    file, suffix, function = (spec.target if isinstance(spec, InProcess) else "").rpartition(".py")
    if not (os.path.isabs(file) and spec.name.endswith(suffix + function)):
        return spec
    return replace(spec, name=os.path.relpath(file + suffix, folder) + function)


def panel(names: Sequence[str], baseline: Baseline | None, folder: Path) -> list[ParserSpec]:
    """The flags' panel, else the configuration's, else the baseline's, else the default."""
    if baseline and not (names or config.current().panel):
        return [catalogue.resolve(name, folder) for name in baseline.parsers]
    specs = (_portable(spec, folder) for spec in catalogue.resolve_panel(names))
    return [spec for _, spec in sorted({spec.name: spec for spec in specs}.items())]


def require_same(specs: Sequence[SubjectSpec], baseline: Baseline) -> None:
    if (names := [spec.name for spec in specs]) != list(baseline.parsers):
        raise UsageError(
            f"the panel ({', '.join(names)}) is not the baseline's ({', '.join(baseline.parsers)});"
            " to compare releases, give the parser one name under [parsers], or else --update"
        )


def _own_files(spec: SubjectSpec, imported: Sequence[Path]) -> Iterator[Path]:
    for stage in spec.stages if isinstance(spec, Piped) else ():
        yield from _own_files(stage, imported)
    if spec.own and isinstance(spec, Child):
        # The program itself is an interpreter or a build product, and differs between machines.
        yield from (Path(spec.directory or "", word) for word in spec.command[1:])
    if not (spec.own and isinstance(spec, InProcess)):
        return
    target = spec.target if spec.target.endswith(".py") else spec.target.rpartition(":")[0]
    if target.endswith(".py"):
        nearby = (file for file in imported if file.is_relative_to(Path(target).parent))
        yield from sorted({Path(target), *nearby})
    elif found := PathFinder.find_spec((target or spec.target).split(".")[0]):
        for folder in found.submodule_search_locations or ():
            yield from sorted(Path(folder).rglob("*.py"))
        yield Path(found.origin or "")


def releases(bench: Bench, _: None) -> dict[str, Release]:
    """A worker's task, as only there are the user's modules on the path."""
    found, imported = {}, [Path(file) for file in insides.own_files(bench.panel)]
    for spec, info in zip(bench.setup.specs, bench.panel.info, strict=True):
        files = filter(os.path.isfile, _own_files(spec, imported))
        code = b"".join(file.read_bytes() for file in files).replace(b"\r\n", b"\n")
        found[spec.name] = Release(
            info.version, hashlib.sha256(code).hexdigest()[:8] if code else ""
        )
    return found
