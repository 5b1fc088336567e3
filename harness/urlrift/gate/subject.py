"""Which parsers a gate watches, and what release each is."""

import hashlib
import json
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from urlrift import config
from urlrift.compare.roster import WIDE, named
from urlrift.errors import UsageError
from urlrift.parsers import catalogue, interpreters, script_sources, sources
from urlrift.parsers.recipes import AdapterRecipe, CommandRecipe, ScriptRecipe, file_in
from urlrift.parsers.releases import installed
from urlrift.parsers.spec import Hosted, InProcess, ParserSpec, Piped, SubjectSpec
from urlrift.runs.stage import Stage
from urlrift.store.baseline import Baseline, Release


def _portable(spec: ParserSpec, folder: Path) -> ParserSpec:
    """A file is named from the baseline's folder, which holds on every machine."""
    if isinstance(spec, Piped) and ">" in spec.name:
        return replace(spec, name=">".join(_portable(one, folder).name for one in spec.stages))
    file = file_in(spec.recipe)
    typed = file and re.fullmatch(
        rf"(?:.*/)?{re.escape(os.path.basename(file))}([:@].*)?", spec.name
    )
    if not typed:  # a module, or a configured name
        return spec
    return replace(spec, name=os.path.relpath(file, folder) + (typed[1] or ""))


def panel(
    names: Sequence[str], baseline: Baseline | None, folder: Path, suits: catalogue.Suits
) -> list[ParserSpec]:
    """The flags' panel, else the configuration's, else the baseline's, else the default."""
    if baseline and not (names or config.current().panel):
        return [catalogue.resolve(name, folder) for name in baseline.parsers]
    specs = (_portable(spec, folder) for spec in catalogue.resolve_panel(names, suits))
    return [spec for _, spec in sorted({spec.name: spec for spec in specs}.items())]


def _only(names: Sequence[str], others: Sequence[str]) -> str:
    apart = [name for name in names if name not in others]
    return f"{len(names)} parsers" + f", and only it has {named(apart)}" * bool(apart)


def require_same(specs: Sequence[SubjectSpec], baseline: Baseline) -> None:
    if (names := [spec.name for spec in specs]) != list(baseline.parsers):
        ours, theirs = ", ".join(names), ", ".join(baseline.parsers)
        if len(baseline.parsers) > WIDE or len(names) > WIDE:
            ours = _only(names, list(baseline.parsers))
            theirs = _only(list(baseline.parsers), names)
        raise UsageError(
            f"the panel ({ours}) is not the baseline's ({theirs});"
            " to compare releases, give the parser one name under [parsers], or else --update"
        )


def _own_files(spec: SubjectSpec) -> Iterator[Path]:
    if isinstance(spec, Piped):
        yield from (file for stage in spec.stages for file in _own_files(stage))
    elif isinstance(spec, Hosted) or not spec.own:
        return
    elif isinstance(recipe := spec.recipe, CommandRecipe):
        # The program itself is an interpreter or a build product, and differs between machines.
        yield from (Path(recipe.directory or "", word) for word in recipe.command[1:])
    elif isinstance(recipe, ScriptRecipe):
        yield from map(Path, script_sources.files_of(recipe.script))
    elif isinstance(recipe, AdapterRecipe):
        distribution, _, version = recipe.release.partition("==")
        packages = str(installed(distribution, version, recipe.python)) if version else ""
        command = [*interpreters.running(sources.__name__, recipe.python), recipe.adapter, packages]
        with suppress(subprocess.SubprocessError, ValueError):  # its readings will tell why
            listed = subprocess.run(command, input=b"", capture_output=True, timeout=60).stdout
            yield from map(Path, json.loads(listed))


def _digest(files: Iterable[Path]) -> str:
    code = b"".join(file.read_bytes() for file in files).replace(b"\r\n", b"\n")
    return hashlib.sha256(code).hexdigest()[:8] if code else ""


def releases(stage: Stage, earlier: Baseline | None = None) -> dict[str, Release]:
    """A baseline of the first release digested only the files in a parser's own folder. Where
    those still match, the parser keeps the digest that it has there.
    """
    found = {}
    for spec, info in zip(stage.setup.specs, stage.pool.parsers, strict=True):
        files = list(filter(os.path.isfile, _own_files(spec)))
        digest = _digest(files)
        if earlier and earlier.adapters == 1 and isinstance(spec, InProcess):
            near = _digest(sorted(f for f in files if f.is_relative_to(Path(spec.target).parent)))
            digest = near if near == earlier.parsers[spec.name].source else digest
        found[spec.name] = Release(info.version, digest)
    return found
