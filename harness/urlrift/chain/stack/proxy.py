"""A proxy's command and configuration, built in or from a user's template."""

import os
import re
import shutil
import subprocess
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from urlrift.chain.stack.records import PROXIES, Pair
from urlrift.errors import UsageError

_MODULES = ("/usr/lib/apache2/modules", "/usr/lib64/httpd/modules", "/usr/libexec/apache2")
# What shows that a template is a whole configuration, and needs no frame around it.
_WHOLE = {
    "nginx": r"\bhttp\s*\{",
    "haproxy": r"(?m)^\s*(frontend|listen)\s",
    "caddy": r"\{\{port\}\}",
    "apache": r"(?mi)^\s*Listen\s",
}


@cache
def program(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "proxies" / "programs.toml").read_text("utf-8")
    return dict(tomllib.loads(text)[name.removesuffix("-uri")])


def executable(name: str) -> str | None:
    # Debian keeps servers off an ordinary user's PATH.
    path = os.pathsep.join([*os.get_exec_path(), "/usr/local/sbin", "/usr/sbin"])
    found = (shutil.which(each, path=path) for each in program(name)["programs"])
    return next(map(os.path.abspath, filter(None, found)), None)


def _fill(text: str, **values: str) -> str:
    """In one pass, so that a value is never read as a placeholder."""
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values.get(found[1], found[0]), text)


class Proxy:
    def __init__(self, pair: Pair) -> None:
        name, colon, self.file = pair.proxy.partition(":")
        if name not in PROXIES or name == "none" or (colon and not self.file):
            raise UsageError(
                f"unknown proxy {pair.proxy!r}; choose from {', '.join(PROXIES)},"
                " or give a template as PROGRAM:FILE, such as nginx:rules.conf"
            )
        self.name = name.removesuffix("-uri")
        self._program = program(name)
        if self.file:
            self._text = self._template()
            return
        rule = self._program["exact" if pair.exact else "prefix"] if pair.deny else ""
        rule = _fill(rule, deny=pair.deny or "", deny_pattern=re.escape(pair.deny or ""))
        body = _fill(self._program["config"], rule=rule, uri="/" * name.endswith("-uri"))
        self._text = re.sub(r"(?m)^\s*\n", "", self._framed(body))

    def _framed(self, body: str) -> str:
        return _fill(self._program["frame"], body=body)

    def _template(self) -> str:
        try:
            text = Path(self.file).read_text("utf-8-sig")
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or "it is not UTF-8"
            raise UsageError(f"cannot read the template {self.file}: {reason}") from None
        if not re.search(_WHOLE[self.name], _uncommented(text)):
            text = self._framed(text)
        elif self.name == "nginx" and not re.search(r"\bdaemon\s+off", _uncommented(text)):
            text = "daemon off; " + text
        if fault := self._fault(_uncommented(text)):
            raise UsageError(f"the template {self.file} {fault}")
        return text

    def _fault(self, text: str) -> str | None:
        """Catches a production address that was left in, before anything is sent to it."""
        listen = ("{{port}}", "127.0.0.1") if self.name == "caddy" else ("{{listen}}",)
        for needed in (*listen, "{{upstream}}"):
            if needed not in text:
                return f"lacks {needed}"
        if self.name == "caddy" and not re.search(r"\badmin\s+off", text):
            return "needs `admin off` among its global options"
        groups = "|".join(map(re.escape, re.findall(r"\bupstream\s+([^\s{]+)\s*\{", text)))
        # Whatever follows the port must begin a path, or it could extend the address.
        upstream = r"\{\{upstream\}\}" + (f"|(?<=://)(?:{groups})" if groups else "")
        upstream = rf'(?:{upstream})(?=[\s/"]|\$(?:request_)?uri\b|$)|\s"?!"?$|balancer://'
        for kind, pattern, wanted in (
            ("listens", re.escape(listen[-1]), listen[-1]),
            ("forwards", upstream, "{{upstream}}"),
        ):
            directive = rf"(?mi)(?:^|[;{{}}])\s*((?:{self._program[kind]})[ \t][^;\n]*)"
            for line in map(str.strip, re.findall(directive, text)):
                if not re.search(pattern, line) or re.search(r"[\w.\]*]:\d+\b", line):
                    return f"may name no address but {wanted}: {line}"
        return None

    def command(self) -> list[str]:
        return [executable(self.name) or self.name, *self._program["run"]]

    def version(self) -> str:
        command = [self.command()[0], self._program["version"]]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=30)
        found = re.search(r"\d+(\.\d+)+", done.stdout + done.stderr)
        return found[0] if found else ""

    def configuration(self, port: int, upstream: int) -> str:
        return _placed(self._text, port, upstream)

    def viewer(self, port: int) -> str:
        return _placed(self._framed(self._program["viewer"]), port, 0)


def _uncommented(text: str) -> str:
    return re.sub(r"(?m)(^|\s)#.*", "", text)


def _placed(text: str, port: int, upstream: int) -> str:
    return _fill(
        text,
        port=str(port),
        listen=f"127.0.0.1:{port}",
        upstream=f"127.0.0.1:{upstream}",
        modules=next(filter(os.path.isdir, _MODULES), _MODULES[0]),
    )
