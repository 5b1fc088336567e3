"""What a configuration holds, in terms that are the same for every proxy."""

import glob
import ipaddress
import os
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from urlrift.errors import UsageError

DEFAULT_HOST = "localhost"
FILES = "files"  # in a proxy's own folder, this stands for the root of the file system
TRIAL_HEADER = "X-Urlrift-Trial"  # a part of every cache key, so that a new value empties the cache
_ELSEWHERE = "192.0.2.1"  # reserved for documentation, and only ever compared with
_LARGEST_FILE = 1 << 22
_PLACEHOLDERS = {"listen": "localhost:8080", "port": "8080", "upstream": "app.example:8000"}


class Entrance(NamedTuple):
    """A way into one route: the text before and after the part that a request is free to choose."""

    before: str
    after: str = ""

    def around(self, text: str) -> str:
        return self.before + text + self.after


@dataclass(frozen=True)
class Site:
    """One virtual host."""

    host: str = DEFAULT_HOST
    door: int = 0  # which of the proxy's listeners
    is_public: bool = True  # it listens on every address, and is no inner tier
    forwards: bool = True


class DenyRule(NamedTuple):
    """A place where the configuration refuses a stranger."""

    where: str
    site: Site
    pattern: str  # a regular expression for the paths that it is written for
    samples: tuple[str, ...]
    is_exact: bool = False
    shields_handlers: bool = True  # and not only files, as a rule for every `.ht*` does
    is_location: bool = True  # a condition may be there for odd paths alone

    @property
    def paths(self) -> list[str]:
        """Those of its samples that lie under no other."""
        return [
            one
            for one in self.samples
            if not any(one != other and one.startswith(other) for other in self.samples)
        ]


class Opening(NamedTuple):
    """Paths that are let in on purpose."""

    pattern: str
    sample: str


class Folder(NamedTuple):
    """A directory that is served."""

    site: Site
    directory: str  # as deployed
    prefix: str | None = ""  # the part of a path that the directory replaces, if that is known


@dataclass
class Layout:
    text: str = ""  # the copy, with `{{listen}}`, `{{listen1}}`, `{{upstream}}` and so on
    unguarded: str = ""  # the same without its access rules, which shows what they shield
    doors: list[str] = field(default_factory=list)  # each listener, as deployed
    upstreams: list[str] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    entrances: list[Entrance] = field(default_factory=list)
    at_site: dict[Site, set[Entrance]] = field(default_factory=dict)  # where that is known
    rules: list[DenyRule] = field(default_factory=list)
    openings: list[Opening] = field(default_factory=list)
    folders: list[Folder] = field(default_factory=list)
    fallbacks: list[str] = field(default_factory=list)  # paths of files that stand for any other
    caches: bool = False
    cookies: list[str] = field(default_factory=list)  # the names that it reads
    gaps: list[str] = field(default_factory=list)
    # Each place that hands over to FastCGI or the like, by what the copy answers there instead.
    foreign: dict[str, str] = field(default_factory=dict)

    def door(self, address: str) -> int:
        return _number_in(self.doors, address)

    def stand_in(self, address: str) -> str:
        """The placeholder that takes the place of an upstream."""
        return placeholder("upstream", _number_in(self.upstreams, canonical(address)))

    def leave_out(self, where: str, what: str) -> None:
        self.gaps.append(
            f"{where}: {what}, so that part went untested; review it yourself, and test a copy "
            "without it."
        )

    def hand_over(self, where: str, directive: str) -> str:
        """The text of the answer that takes the place of a server which does not speak HTTP."""
        answer = f"urlrift has no stand-in for {directive} {len(self.foreign) + 1}"
        self.foreign[answer] = f"{where}: {directive} does not speak HTTP"
        return answer


def _number_in(known: list[str], name: str) -> int:
    if name not in known:
        known.append(name)
    return known.index(name)


def placeholder(kind: str, number: int) -> str:
    return f"{{{{{kind}{number or ''}}}}}"


def fill(text: str, **values: str) -> str:
    """In one pass, so that a value is never read as a placeholder."""
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values.get(found[1], found[0]), text)


def canonical(address: str) -> str:
    """One spelling for the addresses that are plainly one server's."""
    if address.startswith(("unix", "/")):
        return address
    address = re.sub(r"^(localhost|\[::1\]|0\.0\.0\.0|)(?=:|$)", "127.0.0.1", address.lower())
    return address.removesuffix(":80")


def is_public(address: str) -> bool:
    return bool(re.fullmatch(r"((\*|0\.0\.0\.0|\[?::\]?)?:)?(?!localhost)\w+", address))


def host_for(name: str) -> str | None:
    """A host that a server's name, which may hold a wildcard, stands for."""
    host = re.sub(r"\.\*$", ".example", re.sub(r"^\*\.", "x.", name)).lstrip(".").lower()
    return host if re.fullmatch(r"[a-z0-9][a-z0-9._-]*", host) else None


def as_stranger(address: str) -> str:
    """urlrift connects from loopback but plays an outsider, so no rule may single loopback out."""
    try:
        is_local = ipaddress.ip_network(address, strict=False).is_loopback
    except ValueError:
        is_local = address == "localhost"
    return _ELSEWHERE if is_local else address


def stand_in_folder(path: str, where: str) -> str:
    """A deployed path, inside the proxy's own temporary folder. Its last slash matters."""
    inside = posixpath.normpath("/" + path.lstrip("/"))
    if ".." in inside:
        raise UsageError(f"{where}: {path} could lead out of the temporary folder")
    return FILES + inside.rstrip("/") + "/" * path.endswith("/")


def read_text(path: Path, where: str = "") -> str:
    """With plain addresses for a template's placeholders, so that it reads like any other file."""
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > _LARGEST_FILE):
            raise OSError(0, "it is not a file of at most 4 MiB")
        # A comment may be in any encoding.
        text = path.read_text("utf-8-sig", "replace")
        if "\0" in text:
            raise OSError(0, "it is not text in UTF-8")
    except OSError as error:
        raise UsageError(f"{where and where + ': '}cannot read {path}: {error.strerror}") from None
    return fill(text, **_PLACEHOLDERS)


def refusal(where: str, what: str, reason: str = "could reach elsewhere") -> UsageError:
    return UsageError(f"{where}: {what} {reason}, so it is refused; remove it in a copy")


def included(pattern: str, main: Path, where: str) -> list[Path]:
    """Files beside the main one come before those at the place where it is deployed."""
    parts = Path(pattern).parts
    tails = [parts[start:] for start in range(1, len(parts))] if os.path.isabs(pattern) else []
    folder = glob.escape(str(main.parent))
    beside = (os.path.join(folder, *tail) for tail in tails if not glob.has_magic(tail[0]))
    for place in (*beside, os.path.join(folder, pattern)):
        if found := sorted(glob.glob(place)):
            return [Path(one) for one in found]
    if not glob.has_magic(pattern):
        raise UsageError(f"{where}: cannot find the included file {pattern}")
    return []
