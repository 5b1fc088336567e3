"""A Caddyfile. Caddy itself turns it into JSON, which is then copied from an allow-list."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import (
    DEFAULT_HOST,
    Entrance,
    Folder,
    Layout,
    Site,
    as_stranger,
    host_for,
    included,
    is_public,
    placeholder,
    read_text,
    refusal,
    stand_in_folder,
)
from urlrift.errors import UsageError
from urlrift.model import Json

_WITHIN_A_SITE = re.compile(
    r"(@\S+|respond|reverse_proxy|handle\w*|route|redir|rewrite|uri|(request_)?header|root|encode"
    r"|file_server|basic_?auth|abort|error|log|try_files|vars|map|bind|tls)\s"
)
_KEPT = ("static_response", "rewrite", "headers", "error", "map", "request_body")
_DROPPED = ("encode", "templates", "push", "tracing", "log_append", "metrics")
_MATCHERS = "host path path_regexp method query header header_regexp vars vars_regexp".split()


def _adapted(file: Path, caddy: str) -> Json:
    def absolute(line: re.Match[str]) -> str:
        if f"({line[2]})" in text:  # a snippet
            return line[0]
        files = included(line[2], file, str(file))
        return "\n".join(f'{line[1]}"{one.absolute()}"{line[3]}' for one in files)

    text = read_text(file)
    copy = re.sub(r"(?m)^([ \t]*import[ \t]+)(\S*[./*]\S*)(.*)", absolute, text)
    if _WITHIN_A_SITE.match(re.sub(r"(?m)^\s*#.*", "", text).lstrip()):
        copy = f":80 {{\n{copy}\n}}\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Caddyfile").write_text(copy, "utf-8")
        done = subprocess.run(
            [caddy, "adapt", "--adapter", "caddyfile", "--config", "Caddyfile"],
            cwd=folder,
            env={"HOME": folder, "PATH": os.defpath},
            capture_output=True,
            timeout=60,
        )
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UsageError(f"caddy cannot read {file}: {reason[:300]}")
    return dict(json.loads(done.stdout))


def _answer(status: int) -> Json:
    return {"handler": "static_response", "status_code": status}


class _Copier:
    def __init__(self, file: Path) -> None:
        self._where, self.layout = str(file), Layout()
        self._sites: list[Site] = []  # those of the route in hand
        self._has_tls = False

    def server(self, server: Json) -> Json:
        door = self.layout.door(address := server["listen"][0])
        self._has_tls = address.endswith(":443") or "tls_connection_policies" in server
        routes = []
        for route in server.get("routes", ()):
            names = (name for one in route.get("match", ()) for name in one.get("host", ()))
            host = next(filter(None, map(host_for, names)), DEFAULT_HOST)
            self._sites = [Site(host, door, is_public(address), forwards=False)]
            self.layout.sites += [one for one in self._sites if one not in self.layout.sites]
            routes.append(self._route(route))
        return {
            "listen": [placeholder("listen", door)],
            "automatic_https": {"disable": True},
            "routes": routes,
            "errors": {"routes": [*map(self._route, server.get("errors", {}).get("routes", ()))]},
        }

    def _route(self, route: Json) -> Json:
        copy: Json = {key: route[key] for key in ("group", "terminal") if key in route}
        copy["match"] = [dict(self._matchers(one)) for one in route.get("match", ())]
        return copy | {
            "handle": [new for one in route.get("handle", ()) for new in self._handler(one)]
        }

    def _matchers(self, matchers: Json) -> Iterator[tuple[str, object]]:
        for name, value in matchers.items():
            if name in ("path", "path_regexp"):
                for word in value if name == "path" else [value["pattern"]]:
                    self.layout.entrances += patterns.entrances_in(word)
            if name in _MATCHERS or (name == "expression" and "file" not in str(value)):
                yield name, value
            elif name == "not":
                yield name, [dict(self._matchers(one)) for one in value]
            elif name in ("remote_ip", "client_ip"):
                yield name, {"ranges": [*map(as_stranger, value.get("ranges", ()))]}
            elif name == "protocol":  # the copy listens without TLS, and this must not notice
                yield (
                    name,
                    {"https": "http", "http": "https"}.get(value, value)
                    if self._has_tls
                    else value,
                )
            elif name == "file" and ".." not in str(value):
                yield name, value | self._root(value)
            else:
                raise refusal(self._where, f"the matcher {name}")

    def _root(self, settings: Json) -> Json:
        """With no root, Caddy serves the folder that it runs in, which is a temporary one."""
        if "root" not in settings:
            return {}
        self.layout.folders += [Folder(site, settings["root"]) for site in self._sites]
        return {"root": stand_in_folder(settings["root"], self._where)}

    def _handler(self, handler: Json) -> Iterator[Json]:
        name = handler["handler"]
        if prefix := handler.get("strip_path_prefix"):
            self.layout.entrances.append(Entrance("/" + prefix.lstrip("/")))
        if name in _KEPT:
            yield handler
        elif name == "subroute":
            yield {"handler": name, "routes": [*map(self._route, handler.get("routes", ()))]}
        elif name == "vars":
            yield handler | self._root(handler)
        elif name == "file_server":
            kept = ("handler", "index_names", "pass_thru", "canonical_uris", "hide")
            yield {key: handler[key] for key in kept if key in handler} | self._root(handler)
        elif name == "authentication":  # a stranger knows no password
            yield _answer(401)
        elif name == "reverse_proxy":
            yield self._proxy(handler)
        elif name not in _DROPPED:
            self.layout.leave_out(self._where, f"urlrift does not run {name}")
            yield _answer(501)

    def _proxy(self, handler: Json) -> Json:
        if "X-Forwarded-Uri" in str(handler.get("headers")) and "handle_response" in handler:
            return _answer(401)  # forward_auth, asked about a stranger
        addresses = [one["dial"] for one in handler.get("upstreams", ())]
        if any("{http." in address for address in addresses):
            raise refusal(self._where, f"reverse_proxy {addresses[0]}")
        if handler.get("transport", {}).get("protocol", "http") != "http" or not addresses:
            self.layout.leave_out(self._where, "a reverse_proxy has no fixed HTTP upstream")
            return _answer(501)
        kept = {key: handler[key] for key in ("handler", "headers", "rewrite") if key in handler}
        return kept | {"upstreams": [{"dial": self.layout.stand_in(addresses[0])}]}


def layout_of(file: Path, caddy: str) -> Layout:
    copier, whole = _Copier(file), _adapted(file, caddy)
    servers = whole.get("apps", {}).get("http", {}).get("servers", {})
    copies = {name: copier.server(server) for name, server in servers.items()}
    if not copier.layout.sites:
        raise UsageError(f"{file} holds no site")
    settings = {"admin": {"disabled": True}, "apps": {"http": {"servers": copies}}}
    copier.layout.text = json.dumps(settings, indent=1)
    if "{file." in copier.layout.text:
        raise refusal(str(file), "the placeholder {file.*}", "reads a file")
    return copier.layout
