"""Where a guard and its tests go, and what that place asks of them."""

import hashlib
import json
import re
from pathlib import Path
from typing import NamedTuple

from urlrift.errors import UsageError
from urlrift.guard.languages import GO, JAVASCRIPT, Language
from urlrift.store.run_folder import write_whole

_SEAL = re.compile(r"(?:#|//) Checksum: ([0-9a-f]{12})\n\Z")
_PACKAGE = re.compile(r"(?m)^package\s+(\w+)")
_CHECK = re.compile(r"(?m)^(func|type|var|const) Check\b")
_GO_KEYWORDS = """break case chan const continue default defer else fallthrough for func go goto if
import interface main map package range return select struct switch type var""".split()


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _text_of(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace")


def _check_replaceable(path: Path) -> None:
    """Only a file that is still as urlrift wrote it, since anything else would be lost."""
    if not path.exists() or not (text := _text_of(path)).strip():
        return
    found = _SEAL.search(text)
    if not found or found[1] != _checksum(text[: found.start()]):
        why = "has been edited" if "urlrift guard" in text else "was not written by urlrift"
        raise UsageError(f"{path} {why}, and is never overwritten; move it, or choose another -o")


def _is_module(path: Path) -> bool:
    """As Node decides it: by the suffix, and then by the nearest package.json."""
    manifests = (folder / "package.json" for folder in path.absolute().parents)
    if path.suffix != ".js" or not (manifest := next(filter(Path.is_file, manifests), None)):
        return path.suffix == ".mjs"
    try:
        return bool(json.loads(manifest.read_bytes()).get("type") == "module")
    except (ValueError, AttributeError):
        raise UsageError(f"{manifest} is no JSON object; mend it, or use .mjs or .cjs") from None


def _package(path: Path) -> str:
    """That of the files beside it, or else the folder's name."""
    for file in sorted(path.parent.glob("*.go"), key=lambda one: one == path):
        text = "" if file.stem.endswith("_test") else _text_of(file)
        if (found := _PACKAGE.search(text)) and "go:build ignore" not in text:
            return found[1]
    name = path.absolute().parent.name
    return name if re.fullmatch("[a-z][a-z0-9]*", name) and name not in _GO_KEYWORDS else "guard"


def _check_sole_guard(path: Path) -> None:
    """A second `Check` would stop the whole package from compiling."""
    for file in sorted(path.parent.glob("*.go")):
        is_other = file != path and not file.stem.endswith("_test")
        if is_other and _CHECK.search(_text_of(file)):
            raise UsageError(f"{file} already declares Check; give the guard a folder of its own")


class Target(NamedTuple):
    path: Path
    language: Language
    is_module: bool = False  # JavaScript's own modules, and not CommonJS
    package: str = "main"  # Go's

    @classmethod
    def at(cls, path: Path, language: Language) -> "Target":
        is_module = language is JAVASCRIPT and _is_module(path)
        target = cls(path, language, is_module, _package(path) if language is GO else "")
        target.check_free()
        return target

    @property
    def test_path(self) -> Path:
        return self.language.test_file(self.path)

    def check_free(self) -> None:
        _check_replaceable(self.path)
        _check_replaceable(self.test_path)
        if self.language is GO:
            _check_sole_guard(self.path)

    def write(self, guard: str, tests: str) -> None:
        self.check_free()  # again, as the proof took a while
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for path, text in ((self.path, guard + "\n"), (self.test_path, tests + "\n")):
            seal = f"{self.language.comment} Checksum: {_checksum(text)}\n"
            write_whole(path.resolve(), text + seal)
