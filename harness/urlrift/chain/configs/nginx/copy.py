"""Writes the copy that runs. No directive gets into it unless this file or its table names it."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import (
    DEFAULT_HOST,
    TRIAL_HEADER,
    Layout,
    Site,
    as_stranger,
    host_for,
    is_public,
    placeholder,
    stand_in_folder,
)
from urlrift.chain.configs.nginx import tree
from urlrift.chain.configs.nginx.routes import PATH_VARIABLES, Routes, is_refusal
from urlrift.chain.configs.nginx.tree import Directive, walk
from urlrift.chain.configs.nginx.upstreams import Upstreams
from urlrift.chain.configs.nginx.variables import (
    TABLES,
    VARIABLE,
    Variables,
    constant,
    name_in,
    undeclared,
)
from urlrift.errors import UsageError

_UNTESTED = Directive("return", ("501",))
_STRANGER = "/urlrift-stranger"  # answers in place of a service that `auth_request` would ask
_OVER_TLS = {"scheme": "https", "https": "on", "server_port": "443", "ssl_protocol": "TLSv1.3"}
_SALT = "${http_" + TRIAL_HEADER.lower().replace("-", "_") + "}"
_INSIDE_ALREADY = re.compile(r"\$\{?(document_root|realpath_root|request_filename)\b")
_HANDLERS = ("proxy_pass", "root", "alias", "try_files", "location", "rewrite")
_REDIRECTS = ("redirect", "permanent")
_HASHES = {"server_names": "512", "map": "512", "variables": "256", "proxy_headers": "256"}


@cache
def _fate_of(name: str) -> str | None:
    table = tomllib.loads(Path(__file__).with_name("directives.toml").read_text("utf-8"))
    fates = ("kept", "code", "foreign", "dropped")
    return next((f for f in fates if any(fnmatchcase(name, one) for one in table[f].split())), None)


def _listens(server: Directive) -> dict[str, bool]:
    """Each address, and whether it takes TLS. Those that do come first."""
    found: dict[str, bool] = {}
    for listen in server.inner("listen"):
        address = re.sub(r"^(\*|0\.0\.0\.0|\[::\]):", "", "".join(listen.args[:1]))
        found[address] = found.get(address, False) or "ssl" in listen.args
    return dict(sorted(found.items(), key=lambda one: not one[1])) or {"80": False}


def _names(server: Directive) -> list[str]:
    return [name for one in server.inner("server_name") for name in one.args]


def _hosts(server: Directive) -> Iterator[str]:
    for name in _names(server):
        if name.startswith("~") and (regex := patterns.compiled(name[1:])):
            guesses = (one.around("x").lstrip("/") for one in patterns.entrances(regex))
            yield from filter(None, map(host_for, filter(regex.search, guesses)))
        elif host := host_for(name):
            yield host


def _does_more_than_redirect(server: Directive) -> bool:
    serves = ("root", "alias", "try_files", "proxy_pass")
    names = (one.name for one in walk(server.block or ()))
    return not server.inner("return") and any(n in serves or n.endswith("_pass") for n in names)


class _Copier:
    def __init__(self, http: list[Directive]) -> None:
        self.layout = Layout()
        self._http = Directive("http", (), tuple(http))
        self._variables = Variables(http)
        self._upstreams = Upstreams(http, self.layout, self._variables)
        self._servers = [one for one in http if one.name == "server" and one.block is not None]
        self._has_tls = False  # of the server in hand
        self._defaults: set[str] = set()

    def copied(self) -> list[Directive]:
        serving = [*filter(_does_more_than_redirect, self._servers)] or self._servers
        for server in (*serving, *self._servers):  # the first door is the one most used
            for address in _listens(server):
                self.layout.door(address)
        for table in self._http.inner("map"):
            if "".join(table.args[:1]) in PATH_VARIABLES:
                keys = (one.name for one in table.block or () if one.name[:1] in ("~", "/"))
                regexes = (patterns.compiled(re.sub(r"^~\*?", "", key)) for key in keys)
                self.layout.entrances += [e for r in regexes if r for e in patterns.entrances(r)]
        shared = {*self.layout.entrances}
        for server in serving:
            self.layout.sites.append(site := self._site(server))
            start = len(self.layout.entrances)
            Routes(self.layout, site, self._variables).read([self._http, server])
            self.layout.at_site.setdefault(site, set(shared)).update(self.layout.entrances[start:])
        body = list(self._block([self._http]))
        passes = (
            one
            for one in walk([*body, *self._upstreams.additions.values()])
            if one.name != "listen"
        )
        if any(
            "{{listen" in str(one) for one in passes
        ):  # one site leads into the routes of another
            self.layout.at_site.clear()
        settings = [Directive(f"{name}_hash_bucket_size", (n,)) for name, n in _HASHES.items()]
        if self.layout.caches and not self._http.inner("proxy_cache_key"):
            settings.append(Directive("proxy_cache_key", (f"{_SALT}$proxy_host$request_uri",)))
        body = [*self._upstreams.additions.values(), *self._zones(body), *body]
        return [*settings, *self._emptied(body), *body]

    def _emptied(self, body: list[Directive]) -> list[Directive]:
        """A site's own file often sends a header such as `$connection_upgrade` from nginx.conf."""
        uses = list(undeclared(body))
        for name, use in uses:
            if use.name not in ("add_header", "proxy_set_header", "expires"):
                self.layout.leave_out(use.where, f"nothing here sets ${name}")
        return [constant(name, "") for name in dict(uses)]

    def _site(self, server: Directive) -> Site:
        address = next(iter(_listens(server)))
        rivals = [one for one in self._servers if one is not server and address in _listens(one)]
        taken = {host for one in rivals for host in _hosts(one)}
        hosts = [*_hosts(server), DEFAULT_HOST, "unnamed.test"]
        # A name that an earlier server has too is kept: it shows that this one is never reached.
        host = hosts[0] if len(hosts) > 2 else next(one for one in hosts if one not in taken)
        forwards = any(one.name == "proxy_pass" for one in walk(server.block or ()))
        passes = (str(one) for one in walk([self._http]) if one.name in ("proxy_pass", "server"))
        is_inner = re.search(rf"(127\.0\.0\.1|localhost):{re.escape(address)}\b", " ".join(passes))
        return Site(host, self.layout.door(address), is_public(address) and not is_inner, forwards)

    def _zones(self, body: list[Directive]) -> Iterator[Directive]:
        """A site's own file uses zones that nginx.conf declares."""
        used = [one.args[0] for one in walk(body) if one.name == "proxy_cache" and one.args]
        declared = " ".join(map(str, self._http.inner("proxy_cache_path")))
        names = dict.fromkeys([*used, *re.findall(r"keys_zone=([^\s:]+)", declared)])
        for number, name in enumerate(one for one in names if one != "off" and "$" not in one):
            yield Directive("proxy_cache_path", (f"cache{number}", f"keys_zone={name}:2m"))

    def _block(self, scopes: list[Directive]) -> Iterator[Directive]:
        for one in scopes[-1].block or ():
            yield from self._directive(one, scopes)

    def _directive(self, one: Directive, scopes: list[Directive]) -> Sequence[Directive]:
        name, args, block, where = one
        if name in ("server", "location", "if", "limit_except") and block is not None:
            return [self._nested(one, scopes)]
        if name in TABLES and block is not None:
            return [self._table(one)]
        if name in ("listen", "upstream", "proxy_cache_path"):  # written anew
            return []
        if name == "include":  # a pattern that matches nothing, as nginx allows
            return self._unmatched(one, scopes)
        if block is None and (rewritten := self._rewritten(one, scopes)) is not None:
            return rewritten
        fate = _fate_of(name)
        if fate == "kept" and block is None:
            self.layout.caches |= name == "proxy_cache" and args != ("off",)
            return [one]
        if fate == "code" and not any(scope.name == "location" for scope in scopes):
            raise UsageError(f"{where}: {name} runs code, so it is refused; remove it in a copy")
        if fate == "code":
            self.layout.leave_out(where, f"{name} runs code")
            return [_UNTESTED]
        if fate == "foreign":
            return [Directive("return", ("501", self.layout.hand_over(where, name)))]
        if set(args) & {"location", "deny", "internal", "auth_basic", "return", "proxy_pass"}:
            raise UsageError(f'{where}: {name} runs into the next directive; is a ";" missing?')
        if fate != "dropped" and args != ("off",):
            self._unknown(one)
        return []

    def _unmatched(self, include: Directive, scopes: list[Directive]) -> list[Directive]:
        """A fragment that has lost its folder may have lost its rules with it."""
        if len(scopes) > 1 and not Path(include.args[0]).parent.is_dir():
            folder = Path(include.where.rpartition(":")[0]).parent / include.args[0]
            if not folder.parent.is_dir():
                self.layout.leave_out(include.where, f"the folder of {include.args[0]} is absent")
        return []

    def _unknown(self, one: Directive) -> None:
        from crossplane.analyzer import DIRECTIVES

        # A module's directives start with its name, so anything else is likely a slip.
        is_slip = "_" not in one.name or get_close_matches(one.name, DIRECTIVES, cutoff=0.9)
        if one.name not in DIRECTIVES and is_slip:
            raise UsageError(f'{one.where}: unknown directive "{one.name[:40]}"')
        self.layout.leave_out(one.where, f"urlrift does not run {one.name}")

    def _rewritten(self, one: Directive, scopes: list[Directive]) -> list[Directive] | None:
        match one.name, one.args:
            case "proxy_pass", _:
                if repointed := self._upstreams.repointed(one, scopes[1:]):
                    return [repointed]
                if len(one.args) != 1:
                    raise UsageError(f'{one.where}: proxy_pass takes one URL; is a ";" missing?')
                self.layout.leave_out(one.where, f"the address in `{one}` cannot be known")
                return [_UNTESTED]
            case "root" | "alias", (path, *rest):
                args = (self._path(path, one, scopes), *rest)
            case "try_files" | "index", args:
                for name in args:
                    self._path(name, one, scopes)
            case "rewrite" | "error_page", args:  # nginx does not resolve the dots of these
                for path in args[1:]:
                    if not path.startswith(("http", "$scheme")) and args[-1] not in _REDIRECTS:
                        self._path(path, one, scopes)
            case "allow" | "deny", args:
                args = tuple(map(as_stranger, args))
            case "auth_basic_user_file", _:
                args = ("/dev/null",)
            case "auth_request", args:
                args = args if args == ("off",) else (_STRANGER,)
            case "proxy_cache_key", (key, *rest):
                args = (_SALT + key, *rest)
            case "ssl_verify_client", ("on",) if len(scopes) > 1:  # a stranger has no certificate
                return [Directive("return", ("403",))]
            case "server_name", args:
                pass
            case _:
                return None
        return [one._replace(args=args)]

    def _path(self, path: str, use: Directive, scopes: list[Directive]) -> str:
        for text in self._variables.expanded(path, scopes[1:]):
            is_absolute = text == path and use.name in ("root", "alias") and "$" not in path
            if ".." in text.split("/") and not is_absolute:
                raise UsageError(f"{use.where}: `{use}` could lead out of the temporary folder")
        return path if _INSIDE_ALREADY.match(path) else stand_in_folder(path, use.where)

    def _nested(self, one: Directive, scopes: list[Directive]) -> Directive:
        opening: list[Directive] = []
        if one.name == "server":
            self._has_tls = any(_listens(one).values())
            serving = filter(_does_more_than_redirect, self._servers)
            self._upstreams.neighbours = {a for s in serving for a in _listens(s)} - {
                *_listens(one)
            }
            opening = list(self._server_settings(one))
        elif one.name == "if" and one.args:
            first, *rest = one.args
            if re.fullmatch(r"!?-[fdex]", first):
                rest = [self._path(path, one, scopes) for path in rest]
            elif "remote_addr" in first:
                rest = [re.sub(r"127(\\?\.\d*)*", "192.0.2.1", word) for word in rest]
            one = one._replace(args=(self._over_tls(first) if self._has_tls else first, *rest))
        return one._replace(block=(*opening, *self._block([*scopes, one])))

    def _server_settings(self, server: Directive) -> Iterator[Directive]:
        for address in _listens(server):
            flags = (one.args for one in server.inner("listen"))
            is_default = address not in self._defaults and any(
                args[0].endswith(address) and {"default_server", "default"} & {*args}
                for args in flags
            )
            self._defaults |= {address} if is_default else set()
            listener = placeholder("listen", self.layout.door(address))
            yield Directive("listen", (listener, *["default_server"] * is_default))
        if any(one.name == "auth_request" for one in walk([self._http])):
            refusal = (Directive("internal"), Directive("return", ("401",)))
            yield Directive("location", ("=", _STRANGER), refusal)

    def _over_tls(self, text: str) -> str:
        """The copy listens without TLS, and its conditions must not notice."""

        def pretended(variable: re.Match[str]) -> str:
            if (name := name_in(variable)) not in _OVER_TLS:
                return variable[0]
            self._upstreams.additions[f"${name}"] = constant(f"urlrift_{name}", _OVER_TLS[name])
            return f"$urlrift_{name}" if variable[0] == text else f"${{urlrift_{name}}}"

        return VARIABLE.sub(pretended, text)

    def _table(self, table: Directive) -> Directive:
        entries = [one._replace(block=None) for one in table.block or () if one.name != "include"]
        if table.name == "geo" or "remote_addr" in "".join(table.args[:1]):
            moved = {as_stranger(one.name): one for one in entries}
            entries = [one._replace(name=name) for name, one in moved.items()]
        elif table.args and any(any(_listens(one).values()) for one in self._servers):
            table = table._replace(args=(self._over_tls(table.args[0]), *table.args[1:]))
        return table._replace(block=tuple(entries))


def _unguarded(directives: Sequence[Directive]) -> Iterator[Directive]:
    """A location that does nothing but refuse goes too, so that another takes its requests."""
    for one in directives:
        if one.block is None or one.name in (*TABLES, "upstream"):
            yield from [one] * (not is_refusal(one))
        elif one.name != "location" or one.inner(*_HANDLERS) or not any(map(is_refusal, one.block)):
            yield one._replace(block=tuple(_unguarded(one.block)))


def layout_of(file: Path) -> Layout:
    http = tree.read(file)
    copier = _Copier(http)
    body, layout = copier.copied(), copier.layout
    if not layout.sites:
        lost = "".join(f"; `{one}` matches no file" for one in http if one.name == "include")
        raise UsageError(f"{file} holds no server or location{lost}")
    layout.text = "\n".join(tree.written(body))
    layout.unguarded = "\n".join(tree.written(_unguarded(body)))
    layout.cookies = re.findall(r"\$\{?cookie_(\w+)", layout.text)
    return layout
