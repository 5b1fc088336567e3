"""Imports what a SPEC names. Standard library only: see serve.py."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import inspect
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "urlrift.toml")
_searched: set[str] = set()  # the folders that were put on the path for the user's files


class Membership(NamedTuple):
    top: Path  # the outermost package
    module: str
    is_relative: bool  # whether the file cannot load outside it


def import_target(target: str) -> Any:
    """`FILE.py`, `MODULE`, or either followed by `:ATTRIBUTE`."""
    location, _, attribute = target.rpartition(":")
    if not location or target.endswith(".py"):
        location, attribute = target, ""
    if location.endswith(".py"):
        found = _import_file(os.path.abspath(location))
    else:
        _search_last(Path.cwd(), Path.cwd() / "src")
        found = importlib.import_module(location)
    for name in filter(None, attribute.split(".")):
        if inspect.ismodule(found) and not hasattr(found, name):
            # Python's own message would give the name that urlrift made up for the file.
            raise AttributeError(f"{os.path.basename(location)} has no attribute {name!r}")
        found = getattr(found, name)
    return found


def _search_last(*folders: Path) -> None:
    """Last, to shadow nothing."""
    for folder in map(str, folders):
        if folder not in sys.path and os.path.isdir(folder):
            sys.path.append(folder)
            _searched.add(folder)


def project_folders(file: Path) -> list[Path]:
    """Where the imports of a file start if its project is not installed."""
    for folder in file.parents:
        if any(os.path.isfile(folder / name) for name in _PROJECT_FILES):
            return [folder, folder / "src"]
    return []


def _is_in(folder: Path, module: str) -> bool:
    """Whether the folder is the package with which the module's name starts."""
    package, inner, *_ = *module.split("."), "__init__"
    places = (folder / "__init__.py", folder / inner, folder / f"{inner}.py")
    return package == folder.name and any(map(os.path.exists, places))


def membership(file: Path) -> Membership | None:
    """None for a file that imports nothing from a package around it, and so loads alone."""
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):
        return None  # loading it says so better
    froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    names = [one.name for node in nodes if isinstance(node, ast.Import) for one in node.names]
    names += [node.module or "" for node in froms if not node.level]
    folders = list(file.parents)[:-1]
    # A package needs no __init__.py, so the imports tell how far up it reaches at the least.
    level = max((node.level for node in froms), default=0)
    is_package = [(one / "__init__.py").is_file() for one in folders]
    named = (
        depth for depth, one in enumerate(folders, 1) if any(_is_in(one, name) for name in names)
    )
    depth = min(max(level, next(named, 0)), len(folders))
    while 0 < depth < len(folders) and is_package[depth]:
        depth += 1
    if not depth:
        return None
    top = folders[depth - 1]
    parts = file.relative_to(top.parent).with_suffix("").parts
    if any("." in part for part in parts):
        return None
    module = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
    return Membership(top, module, level > 0)


def _executed(name: str, spec: Any) -> Any:
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise
    return sys.modules[name]


def _takes_its_name(member: Membership) -> bool:
    """Whether the package's name leads to this copy of it. An installed one may come first."""
    name = member.top.name
    if name in sys.modules:
        places = list(getattr(sys.modules[name], "__path__", ()))
    else:
        found = importlib.util.find_spec(name)
        places = list((found and found.submodule_search_locations) or ())
    if os.path.realpath(member.top) in map(os.path.realpath, places[:1]):
        return True
    is_the_users = any(os.path.dirname(place) in _searched for place in places)
    if not (member.is_relative or is_the_users):
        return False
    if name in sys.modules:
        raise ImportError(
            f"another package named {name} is loaded; with --python, each gets its own process"
        )
    spec = importlib.util.spec_from_file_location(name, member.top / "__init__.py")
    if (member.top / "__init__.py").is_file():
        _executed(name, spec)
    else:
        sys.modules[name] = type(sys)(name)
        sys.modules[name].__path__ = [str(member.top)]
    return True


def _import_file(path: str) -> Any:
    name, file = "_urlrift_" + "".join(c if c.isalnum() else "_" for c in path), Path(path)
    if name in sys.modules:
        return sys.modules[name]
    member = membership(file)
    if member:
        _search_last(member.top.parent)
    if not (member and member.is_relative):
        _search_last(file.parent)  # for its neighbours
    _search_last(*project_folders(file))
    if member and _takes_its_name(member):
        return importlib.import_module(member.module)
    return _executed(name, importlib.util.spec_from_file_location(name, path))


def files_of(target: str) -> dict[str, bool]:
    """The source of a loaded subject (True), and of what it imports from its own folder."""
    found = inspect.unwrap(import_target(target))
    names = vars(found) if inspect.ismodule(found) else getattr(found, "__globals__", {})
    if not (file := names.get("__file__")):
        return {}
    files, folder = {file: True}, Path(file).parent
    is_installed = folder.name.endswith("-packages") or any(folder.glob("*.dist-info"))
    for module in () if is_installed else list(sys.modules.values()):
        other = getattr(module, "__file__", None) or ""
        if other.endswith(".py") and folder in list(Path(other).parents)[:2]:
            files.setdefault(other, False)
    return files


def module_strings() -> dict[str, list[str]]:
    """For the file of each loaded module, the strings among its globals."""
    standard = os.path.join(os.path.dirname(os.__file__), "")
    return {
        file: [one for name, one in vars(module).items() if type(one) is str and name[:2] != "__"]
        for module in list(sys.modules.values())
        if (file := getattr(module, "__file__", None) or "").endswith(".py")
        if "-packages" in file or not file.startswith(standard)
    }
