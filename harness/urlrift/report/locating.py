"""Copied into repro scripts: finds the user's files again. See places.py."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

PLACES_FILE = "places.json"  # in the run folder, which unlike a script stays on its machine
_known_places: dict[str, str] = {}


def enter_project(script: str, way_back: str, files: Sequence[str]) -> None:
    """The project is where it was during the run, or else the working folder."""
    here, folders = os.path.dirname(os.path.realpath(script)), ["."]
    if os.path.isfile(stored := os.path.join(here, "..", PLACES_FILE)):
        with open(stored, encoding="utf-8") as file:
            _known_places.update(json.load(file))
        folders = [os.path.join(here, way_back)] * bool(way_back) + [_known_places.pop("."), "."]
    for folder in filter(os.path.isdir, folders):
        missing = [one for one in files if not os.path.exists(os.path.join(folder, one))]
        if not missing:
            return os.chdir(folder)
    raise FileNotFoundError(f"{missing[0]} is not found; run this script in your project's folder")


def changed_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): changed_texts(one, change) for key, one in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(changed_texts(one, change) for one in value)
    return change(value) if isinstance(value, str) else value


def _place(mark: re.Match[str]) -> str:
    name = unquote(mark[1], errors="surrogateescape")
    for path in (_known_places.get(name), name, shutil.which(name)):
        if path and os.path.exists(path):
            return os.path.abspath(path)
    raise FileNotFoundError(f"{name} is not found, from the folder of your project or on PATH")


def located(value: Any) -> Any:
    """With the real path for each mark."""
    return changed_texts(value, lambda text: re.sub(r"\[path ([\w%./~-]+)\]", _place, text))
