"""Keeps the paths of the user's machine out of repro scripts, which get passed around.

A path becomes a mark such as `[path app/urls.py]`, named from the project: the folder in which
urlrift ran. `locating.py`, which a script carries, turns the marks back into paths.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from urlrift.model import Finding, Json, Reading
from urlrift.parsers.recipes import AdapterRecipe, Recipe, stages_of
from urlrift.report.locating import PLACES_FILE, changed_texts
from urlrift.store.run import Run
from urlrift.store.run_folder import write_whole

_MOST_PIECES = 12  # of a path that holds blanks or colons


def _paths_in(text: str) -> Iterator[str]:
    """Those of a SPEC or a command's argument that exist, as in `nginx:site.conf>/a/b.py:app`."""
    starts = [0, *(one.end() for one in re.finditer(r"[:=>@\s]", text))]
    ends, done = [*(one - 1 for one in starts[1:]), len(text)], 0
    for at, start in enumerate(starts):
        spans = (text[start:end] for end in reversed(ends[at : at + _MOST_PIECES]) if start >= done)
        if path := next((one for one in spans if one.strip("/") and os.path.exists(one)), None):
            done = start + len(path)
            yield path


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [text for one in items for text in _texts(one)]
    return [value] * isinstance(value, str)


def _is_near(path: str, other: str) -> bool:
    """Otherwise the way from one to the other would spell the whole path."""
    return os.path.commonpath([path, other]) != os.sep


def _module_files(recipes: Iterable[Recipe]) -> Iterator[str]:
    for recipe in (one for each in recipes for one in stages_of(each)):
        if isinstance(recipe, AdapterRecipe) and recipe.own:
            top = re.split("[.:]", recipe.adapter)[0]
            names = (top, f"{top}.py", f"src/{top}") if top.isidentifier() else ()
            yield from filter(os.path.exists, names)


class Places:
    def __init__(self, run: Run, folder: Path) -> None:
        self._project, self._folder = os.getcwd(), folder
        self._stored = {".": self._project}  # what only this machine can know
        chain = run.terms.get("chain") or {}
        servers = [chain.get(name, ()) for name in ("folder", "proxies", "apps")]
        texts = _texts([[*run.parsers], run.to_json()["recipes"], run.question, servers])
        paths = sorted({path for text in texts for path in _paths_in(text)})
        self._names = {path: self._name(path) for path in paths if os.path.isabs(path)}
        inside = [self._names.get(one, one) for one in paths if os.path.isfile(one)]
        inside += _module_files(run.recipes.values())
        self._files = sorted({one for one in inside if one not in self._stored})
        is_own = any(getattr(s, "own", False) for r in run.recipes.values() for s in stages_of(r))
        self.are_needed = bool(self._names or is_own)

    def _name(self, path: str) -> str:
        relative = os.path.relpath(path, self._project)
        is_program = os.path.isfile(path) and os.access(path, os.X_OK) and "/bin/" in path
        if not relative.startswith("..") or (_is_near(path, self._project) and not is_program):
            return relative
        name = os.path.basename(path.rstrip("/"))
        while name in self._stored or os.path.exists(name):
            name = f"other/{name}"
        self._stored[name] = path
        return name

    def way_back(self) -> str:
        """From the scripts to the project. Empty if that would give the project's path away."""
        scripts = os.path.realpath(self._folder / "repro")
        is_near = _is_near(scripts, self._project) or self._project == os.sep
        return os.path.relpath(self._project, scripts) if is_near else ""

    def files_in(self, *texts: str) -> list[str]:
        """The project's files that a script needs. It knows the project's folder by them."""
        text = "\n".join(texts)
        tops = {one: Path(one).stem for one in self._files}
        return [one for one, top in tops.items() if quote(top, errors="replace") in text]

    def _mark(self, path: str) -> str:
        return f"[path {quote(self._names[path], errors='surrogateescape')}]"

    def marked(self, value: Any) -> Any:
        """A SPEC, a recipe's JSON or the like, with a mark for each path."""

        def mark(text: str) -> str:
            paths = [one for one in _paths_in(text) if one in self._names] if "/" in text else []
            pattern = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
            return re.sub(pattern, lambda found: self._mark(found[0]), text) if paths else text

        return changed_texts(value, mark)

    def in_prose(self, text: str) -> str:
        """A sentence or an error, with short names for the paths that it may quote."""
        for path in sorted(filter(os.path.isfile, self._names), key=len, reverse=True):
            text = text.replace(path, self._names[path])
        for folder, name in ((self._project, "."), (os.path.expanduser("~"), "~")):
            text = text.replace(folder, name) if folder.count("/") > 1 else text
        return text

    def _reading(self, reading: Reading) -> Reading:
        error = reading.error and self.in_prose(reading.error)
        again, built = (one and self._reading(one) for one in (reading.reread, reading.built))
        return reading._replace(error=error, reread=again, built=built)

    def finding(self, finding: Finding) -> Finding:
        """Without what a script has no use for. Its case is left alone, whatever it spells."""
        name, judgement = self.marked, finding.judgement
        words = ("cause", "title", "verdict", "defence")
        prose: Json = {one: self.in_prose(getattr(finding, one)) for one in words}
        return replace(
            finding,
            readings={name(n): self._reading(one) for n, one in finding.readings.items()},
            follows={},
            groups=name(finding.groups),
            concerned=name(finding.concerned),
            behaviours=tuple(one._replace(parser=name(one.parser)) for one in finding.behaviours),
            judgement=judgement and replace(judgement, suspects=()),
            examples=(),
            evidence=None,
            remedy="",
            **prose,
        )

    def terms(self, terms: Json) -> Json:
        """Those of a question, less what only its reports and its verdict need."""
        kept = {
            key: one for key, one in terms.items() if key not in ("baseline", "pairs", "limits")
        }
        for key in kept.keys() & {"validator", "fetcher", "names", "blind"}:
            kept[key] = self.marked(kept[key])
        if chain := kept.get("chain"):
            named = {key: self.marked(chain[key]) for key in ("folder", "proxies", "apps")}
            kept["chain"] = chain | named
        return kept

    def save(self) -> None:
        if self.are_needed:
            write_whole(self._folder / PLACES_FILE, json.dumps(self._stored, indent=1) + "\n")
