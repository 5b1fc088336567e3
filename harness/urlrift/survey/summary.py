"""A survey for the terminal, and the commands that come next."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from urlrift.parsers.stand_ins import seems_runnable
from urlrift.survey.repository import Check, Survey
from urlrift.text import counted, listed, visible

_MOST_UNREAD = 20


def _section(title: str, rows: Iterable[str]) -> Iterator[str]:
    if shown := [f"  {row}" for row in rows]:
        yield from ("", title, *shown)


def _noted(specs: Mapping[str, str]) -> Iterator[str]:
    return (f"{spec}  ({note})" if note else spec for spec, note in specs.items())


def _check(number: int, check: Check) -> Iterator[str]:
    is_member = check.owner and check.owner != check.name
    name = f"{check.owner}.{check.name}" if is_member else check.name
    yield f"{number:>2}. {check.file}:{check.line}  {name}  ({check.purpose or 'purpose unclear'})"
    yield f"    It {listed(check.reasons, 9)}."
    if check.left_out:
        yield f"    Its entry is commented out, since {check.left_out}."
    elif needs := check.entry.get("needs"):
        yield f"    It needs {needs}"


def lines(found: Survey) -> Iterator[str]:
    """They hold the repository's own text, which has yet to be made visible."""
    yield f"Looked at {counted(found.sources, 'source file')}, and ran none."
    yield from _section("Parsers", _noted(found.stack.parsers))
    yield from _section("HTTP clients", _noted(found.stack.clients))
    yield from _section("In use, but with no adapter in urlrift", found.stack.others)
    rows = [row for number, one in enumerate(found.checks, 1) for row in _check(number, one)]
    rows += [f"and {found.more_checks} that are less likely"] * bool(found.more_checks)
    none = ["None was found. That does not show that there is none."]
    yield from _section("URL checks, the likeliest first", rows or none)
    proxies = (f"{file}  ({program})" for file, program in found.proxies.items())
    yield from _section("Proxy configurations; see `urlrift chain --help`", proxies)
    unread = [f"{file}: {why}" for file, why in found.unread.items()]
    if rest := len(unread[_MOST_UNREAD:]):
        unread[_MOST_UNREAD:] = [f"and {rest} more, which --json lists"]
    yield from _section("Not read, or only in part", unread)


def _spelled_out(check: Check) -> list[str]:
    words = ["urlrift", "audit"]
    for key, value in check.entry.items():
        values = value if isinstance(value, list) else [value]
        if key == "consumer":
            values = list(filter(seems_runnable, values))
        words += [word for one in values for word in (f"--{key}", one) if key != "name"]
    return words


def _word(word: str) -> str:
    """Quoted for a shell, and still itself once control characters are made visible."""
    if word.isascii() and word.isprintable():
        return shlex.quote(word)
    escaped = "".join(f"\\{byte:03o}" for byte in os.fsencode(word))
    return shlex.quote(word) if word == visible(word) else f"\"$(printf '{escaped}')\""


def next_commands(found: Survey, root: Path, is_written: bool) -> list[str]:
    """Without the file, they spell out what it would have held."""
    ready = [one for one in found.checks if "needs" not in one.entry]
    if is_written:
        commands = [["urlrift", "audit"]] * bool(ready) + [["urlrift", "fuzz"]] * bool(found.panel)
    else:
        python = {"python": found.python} if found.python else {}
        commands = [_spelled_out(one._replace(entry=python | one.entry)) for one in ready]
        if len(panel := list(filter(seems_runnable, found.panel))) > 1:
            commands.append(["urlrift", "fuzz", *(word for one in panel for word in ("-p", one))])
    if commands and not os.path.samefile(root, "."):
        commands.insert(0, ["cd", f"./{root}" if str(root).startswith("-") else str(root)])
    return [" ".join(map(_word, words)) for words in commands]
