"""An HAProxy configuration, copied line by line from an allow-list."""

import re
from collections.abc import Iterator
from pathlib import Path

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import (
    DEFAULT_HOST,
    Layout,
    Site,
    as_stranger,
    host_for,
    included,
    is_public,
    placeholder,
    read_text,
    refusal,
)
from urlrift.errors import UsageError

_PROXIES = ("frontend", "listen", "backend")
_SECTIONS = (
    *_PROXIES,
    *"""defaults global userlist resolvers peers cache program mailers ring http-errors fcgi-app
    log-forward crt-store""".split(),
)
_KEPT = re.compile(
    r"(acl|use_backend|default_backend|redirect|monitor-uri) "
    r"|http-(request|response|after-response) (allow|deny|reject|auth|redirect|return|normalize-uri"
    r"|(set|replace)-(path|pathq|query|uri|method|status)|(set|add|del|replace)-header"
    r"|replace-value|(un)?set-var)\b"
    r"|tcp-request (inspect-delay|\w+ (accept|reject))\b"
    r"|option (accept-invalid-http-request|forwardfor)\b"
)
_DROPPED = re.compile(
    r"(http|tcp)-(request|response) (\w+ )?(track-sc|sc-|capture|set-log|set-nice|set-tos|expect-)"
    r"|(no |option|timeout|log|maxconn|fullconn|mode|balance|hash-|retr|cookie|stats|stick|error"
    r"|compression|capture|declare|default-server|description|http-check|tcp-check|http-reuse"
    r"|http-error|unique-id|monitor|source|backlog|rate-limit|filter compression|use-server|id "
    r"|email-alert|dynamic-cookie|load-server-state|http-send-name|enabled)"
)
_REACHES = re.compile(r"\blua\.|\bmap(_\w+)?\(|\s(lf-|error)?file\s|\serrorfiles\s|\s-f\s|debug\(")
_SERVER = re.compile(r"(?:server \S+|server-template \S+ \S+|dispatch) (\S+)")
_TIMEOUTS = ["  mode http", *(f"  timeout {side} 30s" for side in ("connect", "client", "server"))]

_Line = tuple[str, str]  # where it stands, and its text


def _sections(file: Path) -> Iterator[tuple[list[str], list[_Line]]]:
    """Lines before the first heading are the inside of a frontend."""
    heading, lines = list[str](), list[_Line]()
    for number, raw in enumerate(read_text(file).split("\n"), 1):
        uncommented = re.match(r"""(?:\\.|"[^"]*"|'[^']*'|[^#])*""", raw)
        text = (
            re.sub(r"^(\S+)\s+(\S+)\s*", r"\1 \2 ", uncommented[0].strip()) if uncommented else ""
        )
        if text.partition(" ")[0] in _SECTIONS:
            yield from [(heading, lines)] * bool(heading)
            heading, lines = text.split(), []
        elif text:
            if not heading:
                heading, lines = ["frontend", "front"], [(f"{file}:{number}", "bind :80")]
            lines.append((f"{file}:{number}", text.strip()))
    yield from [(heading, lines)] * bool(heading)


class _Copier:
    def __init__(self, file: Path) -> None:
        self._file, self.layout = file, Layout()
        self._has_tls = False

    def copied(self) -> Iterator[str]:
        default_mode = "mode http"
        for (kind, *name), lines in _sections(self._file):
            modes = [text for _, text in lines if text.startswith("mode ")]
            if kind == "defaults":
                default_mode = "".join(modes[-1:]) or "mode tcp"
                yield from (" ".join((kind, *name)), *_TIMEOUTS, *self._lines(lines))
            elif kind == "userlist":  # with nobody in it, as a stranger knows no password
                groups = (text.split()[:2] for _, text in lines if text.startswith("group "))
                yield from (" ".join((kind, *name)), *("  " + " ".join(one) for one in groups))
            elif kind in _PROXIES and (modes or [default_mode])[-1] == "mode http":
                yield " ".join((kind, *name))
                yield from self._addresses(lines)
                yield from self._lines(lines)

    def _addresses(self, lines: list[_Line]) -> Iterator[str]:
        rows = [text.split() for _, text in lines if " " in text]
        servers = [found[1] for _, text in lines if (found := _SERVER.match(text))]
        binds = sorted((row for row in rows if row[0] == "bind"), key=lambda row: "ssl" not in row)
        self._has_tls |= any("ssl" in row for row in binds)
        if binds:
            door = self.layout.door(address := binds[0][1].split(",")[0])
            yield f"  bind {placeholder('listen', door)}"
            named = re.findall(
                r"hdr\w*\(host\)\S*((?: +[^\s}]+)+)", "\n".join(t for _, t in lines), re.I
            )
            words = (word for one in named for word in one.split() if "." in word)
            hosts = [*filter(None, map(host_for, words)), DEFAULT_HOST]
            # Whether a host is meant to reach an app shows only when it is asked.
            self.layout.sites += [
                Site(host, door, is_public(address), forwards=False)
                for host in dict.fromkeys(hosts)
            ]
        if servers:
            yield f"  server app {self.layout.stand_in(servers[0])}"

    def _lines(self, lines: list[_Line]) -> Iterator[str]:
        for where, text in lines:
            text = re.sub(r"^(http-request) (tarpit|silent-drop)\b", r"\1 deny", text)
            if text.startswith("stick-table "):  # conditions may name it
                yield "  " + re.sub(r"\speers\s+\S+", "", text)
            elif _KEPT.match(text):
                yield "  " + self._rule(where, text)
            elif re.search(r"\blua\.|set-dst|do-resolve|http_proxy|spoe", text):
                raise refusal(where, " ".join(text.split()[:2]), "runs code or picks an address")
            elif not (_DROPPED.match(text) or re.match(r"bind|server|dispatch", text)):
                self.layout.leave_out(where, f"urlrift does not run `{' '.join(text.split()[:2])}`")

    def _rule(self, where: str, text: str) -> str:
        def patterns_in(found: re.Match[str]) -> str:
            files = included(found[1], self._file, where)
            rows = (row.strip() for file in files for row in read_text(file, where).split("\n"))
            words = (row for row in rows if row[:1] not in ("", "#"))
            return " " + " ".join(re.sub(r"""([\s#'"\\])""", r"\\\1", word) for word in words)

        text = re.sub(r"\s-f\s+(\S+)", patterns_in, text)
        if reach := _REACHES.search(re.sub(r"""["']""", "", text)):
            raise refusal(where, f"`{reach[0].strip()}`", "reads a file or runs code")
        for word in text.split():
            self.layout.entrances += patterns.entrances_in(word.strip("\"'"))
        if re.search(r"\bsrc\b", text):
            text = re.sub(r"\S+", lambda word: as_stranger(word[0]), text)
        # The copy listens without TLS, and its conditions must not notice.
        return re.sub(r"\bssl_fc\b(?!\])", "always_true", text) if self._has_tls else text


def layout_of(file: Path) -> Layout:
    copier = _Copier(file)
    copier.layout.text = "\n".join(copier.copied())
    if not copier.layout.sites:
        raise UsageError(f"{file} holds no frontend in HTTP mode")
    return copier.layout
