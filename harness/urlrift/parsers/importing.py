"""Imports what a SPEC names. Standard library only: see serve.py."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import os
import sys
from pathlib import Path
from typing import Any


def import_target(target: str) -> Any:
    """`FILE.py`, `MODULE`, or either followed by `:ATTRIBUTE`."""
    location, _, attribute = target.rpartition(":")
    if not location or target.endswith(".py"):
        location, attribute = target, ""
    if location.endswith(".py"):
        found = _import_file(os.path.abspath(location))
    else:
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        found = importlib.import_module(location)
    for name in filter(None, attribute.split(".")):
        found = getattr(found, name)
    return found


def _import_file(path: str) -> Any:
    name = "_urlrift_" + "".join(c if c.isalnum() else "_" for c in path)
    if name not in sys.modules:
        if os.path.dirname(path) not in sys.path:
            sys.path.append(os.path.dirname(path))  # for its neighbours; last, to shadow nothing
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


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
    return {
        file: [one for name, one in vars(module).items() if type(one) is str and name[:2] != "__"]
        for module in list(sys.modules.values())
        if (file := getattr(module, "__file__", None) or "").endswith(".py")
    }
