"""A configuration as one tree of directives, with its includes in place."""

import glob
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.chain.configs.layout import read_text
from urlrift.errors import UsageError

_HOMES = re.compile(r"^.*?/nginx(/conf)?/")  # /etc/nginx/, /usr/local/nginx/conf/ and their like
# These hold only settings that the copy leaves out, so it does no harm if they are absent.
_DISPENSABLE = re.compile(
    r"(mime\.types|(fastcgi|uwsgi|scgi)(_params|\.conf|-php\.conf)|options-ssl-nginx\.conf"
    r"|snakeoil\.conf|koi-utf|koi-win|win-utf)$|/modules(-enabled)?/"
)
# crossplane runs `${name}` into the next word, so it is shown these in place of the braces.
_HIDDEN, _SHOWN = "$\1\\1\2", str.maketrans("\1\2", "{}")
_MOST_FILES = 2000


class Directive(NamedTuple):
    name: str
    args: tuple[str, ...] = ()
    block: "tuple[Directive, ...] | None" = None
    where: str = ""  # FILE:LINE

    def inner(self, *names: str) -> "list[Directive]":
        return [one for one in self.block or () if one.name in names]

    def __str__(self) -> str:
        return " ".join((self.name, *self.args))


def walk(directives: Iterable[Directive], *closed: str) -> Iterator[Directive]:
    """At any depth, except within blocks of the `closed` names."""
    for one in directives:
        yield one
        if one.name not in closed:
            yield from walk(one.block or (), *closed)


def _check_endings(path: Path, tokens: Iterable[tuple[str, int, bool]]) -> None:
    """crossplane lets a brace end a directive, which nginx does not."""
    words = [
        (word * (not quoted), line) for word, line, quoted in tokens if quoted or word[0] != "#"
    ]
    for (before, _), (word, line) in pairwise(words):
        if word == "}" and before not in (";", "{", "}"):
            raise UsageError(f'{path}:{line}: unexpected "}}"; is a ";" missing?')


def _parsed(path: Path, where: str) -> list[dict[str, Any]]:
    import crossplane

    text = re.sub(r"\$\{(\w+)\}", _HIDDEN, read_text(path, where))
    if slot := re.search(r"(?m)^[^#\n\"']*?(\{\{.*?\}\}|\{%.*?%\})", text):
        line = text.count("\n", 0, slot.start(1)) + 1
        raise UsageError(f"{path}:{line}: {slot[1]} is not filled in; give the rendered file")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as copy:
        copy.write(text + "\n")
        copy.flush()
        # A file may be a fragment, so its context is unknown. nginx itself checks the copy.
        found = crossplane.parse(copy.name, single=True, check_ctx=False, check_args=False)
        if not found["errors"]:
            _check_endings(path, crossplane.lex(copy.name))
    for error in found["errors"]:
        reason = error["error"].partition(f" in {copy.name}")[0]
        if not error["line"]:
            raise UsageError(f'{path}: unexpected end of file, expecting ";" or "}}"')
        raise UsageError(f"{path}:{error['line']}: {reason}")
    return list(found["config"][0]["parsed"])


class _Reader:
    def __init__(self, main: Path) -> None:
        folder = main.parent
        # Relative includes start at nginx.conf, which lies above a site's own file.
        above = [] if main.name == "nginx.conf" else ["..", "../.."]
        self._roots = [folder, *(Path(os.path.normpath(folder / one)) for one in above)]
        self._files = 0

    def _matches(self, pattern: str) -> list[Path]:
        """A checkout's own files come before those at the place where it is deployed."""
        relative = _HOMES.sub("", pattern) if os.path.isabs(pattern) else pattern
        places = [os.path.join(glob.escape(str(root)), relative) for root in self._roots]
        places.append(os.path.join("/etc/nginx", pattern))
        if not glob.has_magic(pattern):  # a container may mount a file of this folder anywhere
            places.append(glob.escape(str(self._roots[0] / Path(pattern).name)))
        for place in places:
            if found := sorted(glob.glob(place)):
                return [self._followed(Path(one)) for one in found]
        return []

    def _followed(self, path: Path) -> Path:
        """A link in sites-enabled names the deployed place too."""
        if path.is_symlink() and (target := path.readlink()).is_absolute():
            beside = (root / _HOMES.sub("", str(target)) for root in self._roots)
            return next((one for one in beside if one.exists()), path)
        return path

    def _included(self, include: Directive, stack: tuple[Path, ...]) -> Iterator[Directive]:
        if len(include.args) != 1:
            raise UsageError(f'{include.where}: include takes one file; is a ";" missing?')
        [pattern] = include.args
        if _DISPENSABLE.search(pattern):
            return
        files = self._matches(pattern)
        if not files and pattern.endswith("proxy_params"):  # Debian's
            yield Directive("proxy_set_header", ("Host", "$http_host"), None, include.where)
        elif not files and not glob.has_magic(pattern):
            raise UsageError(f"{include.where}: cannot find the included file {pattern}")
        elif not files:
            yield include  # for the copy to tell of
        for file in files:
            if file.resolve() in stack or self._files > _MOST_FILES:
                raise UsageError(f"{include.where}: the includes of {file} have no end")
            yield from self.read(file, stack, include.where)

    def read(self, path: Path, stack: tuple[Path, ...] = (), where: str = "") -> list[Directive]:
        self._files += 1
        stack = (*stack, path.resolve())

        def converted(statements: list[dict[str, Any]]) -> Iterator[Directive]:
            for one in statements:
                name, *args = (_restored(word) for word in (one["directive"], *one["args"]))
                block = tuple(converted(one["block"])) if "block" in one else None
                found = Directive(name, tuple(args), block, f"{path}:{one['line']}")
                yield from self._included(found, stack) if name == "include" else [found]

        return list(converted(_parsed(path, where)))


def _restored(word: str) -> str:
    """`${NAME}` is for envsubst, as in the official image: any word will do for it."""
    return re.sub(r"\$\{([A-Z][A-Z0-9_]\w*)\}", lambda one: one[1].lower(), word.translate(_SHOWN))


def read(path: Path) -> list[Directive]:
    """The inside of `http`, whether the file is whole, holds servers, or is the inside of one."""
    found = _Reader(path).read(path)
    if whole := [one for one in found if one.name == "http"]:
        return [inner for one in whole for inner in one.block or ()]
    if any(one.name == "location" for one in found):
        outer = ("upstream", "map", "geo", "proxy_cache_path", "server")
        inside = tuple(one for one in found if one.name not in outer)
        server = Directive("server", (), inside, f"{path}:1")
        return [*(one for one in found if one.name in outer), server]
    return found


def _quoted(word: str) -> str:
    """crossplane keeps a word's backslashes as written, and so must this."""
    if re.fullmatch(r"(?:\{\{(?:listen|upstream)\d*\}\}|[^\s{};\"'#\\]|\\\S)+", word):
        return word
    return '"' + re.sub(r'(?s)\\.|["\\]', lambda one: one[0].rjust(2, "\\"), word) + '"'


def written(directives: Iterable[Directive], margin: str = "  ") -> Iterator[str]:
    """Lines in which no word of the user's can end its directive or start another."""
    for name, args, block, _ in directives:
        words = " ".join(map(_quoted, args))
        head = f"{margin}if ({words})" if name == "if" else f"{margin}{_quoted(name)} {words}"
        if block is None:
            yield head.rstrip() + ";"
        else:
            yield from (head.rstrip() + " {", *written(block, margin + "  "), margin + "}")
