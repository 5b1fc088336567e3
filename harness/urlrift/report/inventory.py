"""The list that `urlrift parsers` prints."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill

from urlrift.parsers.inventory import Entry
from urlrift.text import counted, visible


def _heading(entry: Entry) -> str:
    if entry.shape == "client":
        return "HTTP clients"
    return "Your own" if entry.shape is None else (entry.language or "").replace("python", "Python")


def _row(entry: Entry, width: int) -> str:
    state = entry.version if entry.available else "MISSING"
    shape = entry.shape if entry.shape in ("validator", "rewriter") else None
    details = "  ".join(filter(None, (state, shape and f"({shape})", entry.note)))
    return visible(f"  {entry.name:<{width}}{details}".rstrip())


def lines(entries: Sequence[Entry], panels: Mapping[str, object], command: str) -> Iterator[str]:
    """`command` installs whatever is missing."""
    width = max(len(entry.name) for entry in entries) + 2
    for heading in dict.fromkeys(map(_heading, entries)):
        yield heading
        yield from (_row(entry, width) for entry in entries if _heading(entry) == heading)
    ready = [entry for entry in entries if entry.available]
    languages = counted(len({entry.language for entry in ready} - {None}), "language")
    yield f"\n{len(ready)} of {len(entries)} can run here, in {languages}."
    if panels:
        yield fill(f"Panels for -p: {', '.join(panels)}.", 100, break_on_hyphens=False)
    if command:
        yield f"To install the rest{', on Debian 12' * ('apt-get' in command)}:\n\n  {command}"
