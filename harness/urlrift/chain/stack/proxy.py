"""A proxy's command and configuration, built in or from a user's file."""

import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from urlrift.chain.configs import apache, caddy, haproxy, vcl
from urlrift.chain.configs.layout import Entrance, Layout, Site, fill
from urlrift.chain.configs.nginx import copy as nginx
from urlrift.chain.stack.network import HOST
from urlrift.chain.stack.records import PROXIES, Protected
from urlrift.errors import UsageError

_MODULES = ("/usr/lib/apache2/modules", "/usr/lib64/httpd/modules", "/usr/libexec/apache2")
EXAMPLE_PORT, EXAMPLE_UPSTREAM = 8080, 8000


@cache
def program(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "proxies" / "programs.toml").read_text("utf-8")
    return dict(tomllib.loads(text)[name.partition("-")[0]])


def executable(name: str) -> str | None:
    # Debian keeps servers off an ordinary user's PATH.
    path = os.pathsep.join([*os.get_exec_path(), "/usr/local/sbin", "/usr/sbin"])
    found = (shutil.which(each, path=path) for each in program(name)["programs"])
    return next(map(os.path.abspath, filter(None, found)), None)


def check_name(name: str) -> None:
    variant, colon, file = name.partition(":")
    if variant not in PROXIES or variant == "none" or (colon and not file):
        raise UsageError(
            f"unknown proxy {name!r}; choose from {', '.join(PROXIES)},"
            " or give your own file as PROGRAM:FILE, such as nginx:site.conf"
        )


class Proxy:
    def __init__(self, name: str, denied: Sequence[Protected] = ()) -> None:
        """`denied` gives a built-in proxy its rules. A user's file has its own."""
        check_name(name)
        self.name = name
        variant, _, self.file = name.partition(":")
        self._program = program(variant)
        self._executable = executable(variant) or variant
        self._is_json = bool(self.file) and variant == "caddy"
        self.layout = self._read(variant) if self.file else self._built_in(variant, denied)

    def _read(self, variant: str) -> Layout:
        file = Path(self.file)
        if variant == "caddy":
            return caddy.layout_of(file, self._executable)
        readers = {"haproxy": haproxy, "apache": apache, "varnish": vcl}
        layout: Layout = readers.get(variant, nginx).layout_of(file)
        return layout

    def _built_in(self, variant: str, denied: Sequence[Protected]) -> Layout:
        rules = (
            fill(
                self._program["exact" if one.is_exact else "prefix"],
                deny=one.public,
                deny_pattern=re.escape(one.public),
            )
            for one in denied
        )
        is_cache = variant == "nginx-cache"
        body = fill(
            self._program["config"],
            rule="\n".join(dict.fromkeys(rules)),
            uri="/" * (variant == "nginx-uri"),
            **{part: self._program[part] if is_cache else "" for part in ("caching", "assets")},
        )
        return Layout(
            re.sub(r"(?m)^\s*\n", "", body),
            doors=["80"],
            upstreams=["app"],
            sites=[Site()],
            entrances=[Entrance("/"), *[Entrance("/x", ".css")] * is_cache],
            caches=is_cache or variant == "varnish",
        )

    @property
    def viewer(self) -> str | None:
        """A user's file may rewrite the path in ways unknown here, so it has none."""
        return None if self.file else self._program.get("viewer")

    def command(self, port: int, folder: Path) -> list[str]:
        words = self._program["run_a_copy" if self._is_json else "run"]
        values = {"listen": f"{HOST}:{port}", "folder": str(folder)}
        return [self._executable, *(fill(word, **values) for word in words)]

    def version(self) -> str:
        command = [self._executable, self._program["version"]]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=30)
        found = re.search(r"\d+(\.\d+)+", done.stdout + done.stderr)
        return found[0] if found else ""

    def configuration(self, text: str, ports: Sequence[int], upstreams: Sequence[int]) -> str:
        """`text` is the layout's, or the viewer's."""
        addresses = {
            f"{kind}{number or ''}": f"{HOST}:{port}"
            for kind, numbers in (("listen", ports), ("upstream", upstreams))
            for number, port in enumerate(numbers)
        }
        return fill(
            text if self._is_json else fill(self._program["frame"], body=text),
            port=str(ports[0]),
            modules=next(filter(os.path.isdir, _MODULES), _MODULES[0]),
            **addresses,
        )

    def example(self, first_port: int, next_port: int | None) -> str:
        """With fixed ports. `next_port` is that of a proxy behind this one."""
        doors, upstreams = len(self.layout.doors), len(self.layout.upstreams)
        ports = range(first_port, first_port + doors)
        behind = [next_port or EXAMPLE_UPSTREAM] * upstreams
        return self.configuration(self.layout.text, ports, behind)
