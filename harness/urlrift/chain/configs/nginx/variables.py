"""The variables of a configuration, and the values that `set`, `map` and their like can give."""

import re
from collections.abc import Iterable, Iterator, Sequence

from urlrift.chain.configs.nginx.tree import Directive, walk

VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\d|\w+))")
TABLES = ("map", "geo", "split_clients")
_BUILT_IN = re.compile(
    r"(?i)\d|(arg|cookie|http|sent_http|sent_trailer|upstream|ssl|proxy|realip|fastcgi|urlrift)_\w+"
    r"|(request|server|remote|document|time|date|tcpinfo|connections|secure_link|limit|uid)(_\w+)?"
    r"|args|is_args|query_string|uri|host(name)?|scheme|https|http2|status|msec|pid|pipe|slice_range"
    r"|connection(_requests|_time)?|(body_)?bytes_sent|content_(length|type)|binary_remote_addr"
    r"|realpath_root|nginx_version|invalid_referer|gzip_ratio|(modern|ancient)_browser|msie"
)
_MOST_VALUES = 8


def name_in(variable: re.Match[str]) -> str:
    return variable[1] or variable[2]


def constant(name: str, value: str) -> Directive:
    return Directive("map", ("$host", f"${name}"), (Directive("default", (value,)),))


def _captured(directives: Iterable[Directive]) -> set[str]:
    return set(re.findall(r"\(\?P?[<'](\w+)[>']", " ".join(map(str, walk(directives)))))


def undeclared(directives: Sequence[Directive]) -> Iterator[tuple[str, Directive]]:
    """Each use of a variable from another file, or from a module that the copy leaves out."""
    declared = _captured(directives)
    for one in walk(directives):
        if one.args and one.name in (*TABLES, "set", "auth_request_set"):
            declared.add(one.args[-1 if one.name in TABLES else 0][1:])
    for one in walk(directives):
        is_pattern = one.name in ("location", "server_name")
        texts = () if is_pattern else one.args[:1] if one.name == "if" else one.args
        for name in (name_in(found) for text in texts for found in VARIABLE.finditer(text)):
            if name not in declared and not _BUILT_IN.fullmatch(name):
                yield name, one


class Variables:
    def __init__(self, http: Sequence[Directive]) -> None:
        self._http, self.captured = http, _captured(http)
        self._mapped = {
            one.args[-1][1:]: [
                entry.args[-1] for entry in one.block or () if entry.args and entry.name != "proxy"
            ]
            for one in http
            if one.name in TABLES and one.args
        }

    def values(self, name: str, scopes: Sequence[Directive]) -> list[str]:
        """`scopes` are the blocks around the use, the innermost last."""

        def sets(directives: Iterable[Directive]) -> list[str]:
            return [d.args[-1] for d in directives if (d.name, *d.args[:1]) == ("set", f"${name}")]

        found: list[str] = []
        for scope in reversed(scopes):
            found += sets(walk(scope.block or (), "location"))
            if sets(scope.inner("set")):  # outside any `if`, so it hides those further out
                return list(dict.fromkeys(found))
        found += self._mapped.get(name, []) or sets(walk(self._http))
        return list(dict.fromkeys(found))

    def expanded(self, text: str, scopes: Sequence[Directive], depth: int = 5) -> list[str]:
        """With each known variable replaced by each of its values."""
        for variable in VARIABLE.finditer(text) if depth else ():
            if values := self.values(name_in(variable), scopes):
                start, rest = text[: variable.start()], text[variable.end() :]
                heads = (one for v in values for one in self.expanded(v, scopes, depth - 1))
                tails = self.expanded(rest, scopes, depth)[:_MOST_VALUES]
                return [start + head + tail for head in heads for tail in tails]
        return [text]
