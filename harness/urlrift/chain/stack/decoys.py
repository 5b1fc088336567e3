"""Made-up files in a proxy's temporary folders. Each holds its own path, so an answer names it."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from urlrift.chain.configs.layout import FILES, Folder, Layout, stand_in_folder

# A location for some extensions may take a request for the first, and leave the others alone.
NAME, BARE_NAME, INSIDE = "secret.txt", "private-notes", "urlrift-inside"
_MARK = "urlrift's decoy for "


def _deployed(path: str) -> str:
    return stand_in_folder(path, "").removeprefix(FILES)


def _directory(folder: Folder) -> str:
    """As far as it is the same for every request."""
    text = re.sub(r"\$\{?(host|http_host|server_name)\b\}?", folder.site.host, folder.directory)
    fixed, *varying = re.split(r"[${]", text, maxsplit=1)
    return _deployed(fixed.rpartition("/")[0] if varying else fixed).rstrip("/")


def parent_of(folder: Folder) -> str:
    return posixpath.dirname(_directory(folder)) or "/"


def file_at(path: str) -> str:
    """The path itself if it names a file, and otherwise one below it."""
    return path if "." in path.rpartition("/")[2][1:] else f"{path.rstrip('/')}/{NAME}"


def _within(folder: Folder, paths: Iterable[str]) -> Iterator[str]:
    """The files that the folder would serve for those public paths."""
    slash = "/" * (folder.directory.endswith("/") or "$" in folder.directory)
    for path in paths:
        if folder.prefix is not None and path.startswith(folder.prefix):
            yield _directory(folder) + slash + path.removeprefix(folder.prefix)


def _paths(layout: Layout, protected: Iterable[str]) -> Iterator[str]:
    endings = {one.after for one in layout.entrances if re.fullmatch(r"\.\w+", one.after)}
    for folder in layout.folders:
        directory = _directory(folder)
        yield f"{directory}/{INSIDE}"  # `..` leads nowhere from a folder that is absent
        fixed = re.findall(r"\$\{?\w+\}?(\.\w+)$", folder.directory)
        for name in (
            NAME,
            BARE_NAME,
            *(f"secret{ending}" for ending in (*sorted(endings), *fixed)),
        ):
            yield posixpath.join(parent_of(folder), name)
        yield from _within(folder, map(file_at, protected))


def files(layout: Layout, protected: Iterable[str]) -> dict[str, str]:
    """One beside each served folder, and one at each protected path within it."""
    paths = map(_deployed, _paths(layout, [one for one in protected if ".." not in one]))
    # Without its fallback, nginx loops and fails. That page is for everyone, and so is no decoy.
    pages = (_deployed(one) for f in layout.folders for one in _within(f, layout.fallbacks))
    found = dict.fromkeys(pages, "a public page\n") | {one: f"{_MARK}{one}\n" for one in paths}
    return {FILES + path: text for path, text in found.items()}


def named_in(body: bytes) -> str | None:
    is_decoy = body.startswith(_MARK.encode())
    return body[len(_MARK) :].decode(errors="replace").rstrip("\n") if is_decoy else None
