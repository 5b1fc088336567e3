"""Finds the files that are the project's own, and reads them. It follows no link."""

import json
import os
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import webencodings

from urlrift.errors import UsageError

MOST_FILES = 200_000
LONGEST_SOURCE = 4 << 20
LONGEST_MANIFEST = 32 << 20
LANGUAGES = {
    **dict.fromkeys((".js", ".cjs", ".mjs", ".jsx"), "javascript"),
    **dict.fromkeys((".ts", ".cts", ".mts"), "typescript"),
    ".tsx": "tsx",
    ".py": "python",
    ".go": "go",
    ".java": "java",
    ".php": "php",
    ".rb": "ruby",
}
_FOREIGN = re.compile(
    r"\..*|node_modules|bower_components|jspm_packages|(site|dist)-packages|__py(cache|packages)__"
    r"|_?vendor(ed|s)?|_?third[_-]?party|3rd[_-]?party|extern|htmlcov|lcov-report|.*\.egg"
)
_TESTS = re.compile(
    r"tests?|specs?|e2e|cypress|testdata|(__)?(fixture|mock|snapshot|test)s(__)?|.*[_-]tests"
)
_TEST_FILE = re.compile(
    r"(test_.*|tests?|conftest|.*[_.-](tests?|spec|stories)|.*Test)\.\w+|.*\.d\.[cm]?ts"
)
_BUILT = re.compile(r"(\w*_)?(dist|build)|built|out|target|compiled|staticfiles")
_BUNDLE = re.compile(r".*[.-](min|bundle|chunk|umd)\.[cm]?js")
_ASIDE = re.compile(r"examples?|samples?|demos?|docs?|benchmarks?|scripts|migrations|playground")
_SERVED = ("static", "assets", "public")
_SECONDS_PER_FILE, _CHARACTERS_PER_SECOND = 2, 200_000  # of processor time
_LONGEST_SERVED = 100_000
_LONG_LINE = 300  # on average, in a file that a minifier wrote


class Unreadable(Exception):
    """The message says why."""


def read_text(path: Path, limit: int) -> str:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            data = file.read(min(limit, os.fstat(file.fileno()).st_size) + 1)
    except OSError as error:
        raise Unreadable(error.strerror) from None
    if len(data) > limit:
        raise Unreadable(f"it is over {limit >> 20} MiB")
    text: str = webencodings.decode(data, "utf-8")[0]
    if "\0" in text[:200]:
        raise Unreadable("it is not text in UTF-8, nor in UTF-16 with a byte order mark")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def in_good_time(text: str) -> Iterator[None]:
    """A step in a syntax tree costs as much as the tree is deep, and a file may nest at will."""

    def give_up(*_: object) -> None:
        raise Unreadable("it is nested too deeply to be read in good time")

    before = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, _SECONDS_PER_FILE + len(text) / _CHARACTERS_PER_SECOND)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def language_of(file: str) -> str | None:
    return LANGUAGES.get(os.path.splitext(file)[1])


def _is_served(file: str) -> bool:
    return file.endswith("js") and any(one in _SERVED for one in PurePosixPath(file).parts)


def is_a_bundle(file: str, text: str) -> bool:
    """Whether a tool wrote this JavaScript."""
    if _is_served(file) and len(text) > _LONGEST_SERVED:
        return True
    return len(text) > 3 * _LONG_LINE and len(text) > _LONG_LINE * text.count("\n")


def is_aside(file: str) -> bool:
    """Whether it is no part of what runs on the server: an example, a tool or a page's script."""
    folders = PurePosixPath(file).parts[:-1]
    # Deeper down, such a word is as likely the name of a feature or of a Java package.
    return _is_served(file) or any(map(_ASIDE.fullmatch, folders[:2]))


@dataclass
class Listing:
    """Paths are relative to `root`, with slashes."""

    root: Path
    files: list[str] = field(default_factory=list)
    environments: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # each with the reason

    def text(self, file: str, limit: int = LONGEST_MANIFEST) -> str | None:
        try:
            return read_text(self.root / file, limit)
        except Unreadable as error:
            self.unread[file] = str(error)
            return None

    def holds(self, path: str) -> bool:
        """Whether it exists, and the way to it stays inside."""
        return (self.root / path).exists() and not self.leaves(path)

    def leaves(self, path: str) -> bool:
        return not Path(os.path.realpath(self.root / path)).is_relative_to(self.root)


def _ships_only_its_build(folder: Path, built: str) -> bool:
    """As a package from npm may: its manifest points there, and the source is not beside it."""
    if any(os.path.lexists(folder / one) for one in ("src", "source", ".git", ".gitignore")):
        return False
    try:
        manifest = json.loads(read_text(folder / "package.json", LONGEST_SOURCE))
        ways_in = json.dumps([manifest.get(key) for key in ("main", "module", "exports", "bin")])
    except (Unreadable, ValueError, AttributeError, RecursionError):
        return False
    return bool(re.search(rf'"(\./)?{built}[/"]', ways_in))


def _is_the_projects(folder: Path) -> bool:
    is_a_run = os.path.lexists(folder / "run.json") and os.path.lexists(folder / "findings.jsonl")
    if is_a_run or _FOREIGN.fullmatch(folder.name) or _TESTS.fullmatch(folder.name):
        return False
    if not _BUILT.fullmatch(folder.name) or os.path.lexists(folder / "__init__.py"):
        return True
    return _ships_only_its_build(folder.parent, folder.name)


def _entries(listing: Listing, folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(listing.root / folder) as entries:
            yield from sorted(entries, key=lambda one: one.name)
    except OSError as error:
        listing.unread[folder or "."] = error.strerror or "it cannot be listed"


def list_files(root: Path) -> Listing:
    listing, folders = Listing(root.resolve()), [""]
    for folder in folders:  # grows as it goes
        for entry in _entries(listing, folder):
            path, place = folder + entry.name, Path(entry.path)
            if entry.is_symlink():  # what it leads to inside is read where that is
                if listing.leaves(path) and not _FOREIGN.fullmatch(entry.name):
                    listing.unread[path] = "it is a link that leads out of the folder"
            elif entry.is_dir():
                if any(os.path.lexists(place / one) for one in ("pyvenv.cfg", "conda-meta")):
                    listing.environments.append(path)
                elif _is_the_projects(place):
                    folders.append(f"{path}/")
            elif not entry.is_file():
                listing.unread[path] = "it is not a regular file"
            elif not (language_of(path) and _TEST_FILE.fullmatch(entry.name)):
                listing.files += [] if _BUNDLE.fullmatch(entry.name) else [path]
        if len(listing.files) + len(folders) > MOST_FILES:
            raise UsageError(f"{root} holds over {MOST_FILES:,} files; name one project in it")
    return listing
