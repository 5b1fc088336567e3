"""Points each `proxy_pass` at a stand-in, and keeps all that decides what it forwards.

Whether the address has a URI part matters, and so does whether it holds a variable at all. So
`set $app shop:3000; proxy_pass http://$app/v1/;` keeps both: it becomes
`http://127.0.0.1:8000/v1/$urlrift_nothing`.
"""

import re
from collections.abc import Sequence
from itertools import count

from urlrift.chain.configs.layout import Layout, canonical, placeholder
from urlrift.chain.configs.nginx.tree import Directive
from urlrift.chain.configs.nginx.variables import VARIABLE, Variables, constant, name_in
from urlrift.errors import UsageError

_URL = re.compile(r"(?si)https?://(unix:[^:$]+(?::|$)|[\w.:\[\]-]+)(/.*|\$.*|\?.*|)")
_STARTS_A_PATH = re.compile(r"\$\{?(request_uri|uri|document_uri|is_args|\d)")
_FROM_THE_REQUEST = re.compile(r"\d|host|(document_|request_)?uri|args|(http|arg|cookie)_\w+")
_MOST_EXPANSIONS = 200


class Upstreams:
    def __init__(self, http: Sequence[Directive], layout: Layout, variables: Variables) -> None:
        self._layout, self._variables, self._numbers = layout, variables, count(1)
        self._groups = {
            one.args[0].lower(): [s.args[0] for s in one.inner("server") if s.args]
            for one in http
            if one.name == "upstream" and one.args
        }
        self.neighbours: set[str] = set()  # the file's other servers, which one may pass to
        self.additions: dict[str, Directive] = {}  # to the `http` block

    def _stand_in(self, authority: str) -> str:
        members = [*map(canonical, self._groups.get(authority.lower()) or [authority])]
        for address in self.neighbours:
            if members[0] in (canonical(address), canonical(f":{address}")):
                return placeholder("listen", self._layout.door(address))
        # Two groups with a server in common are the same app.
        known = (
            one for one in self._layout.upstreams if one in members or self._joins(one, members)
        )
        return self._layout.stand_in(next(known, members[0]))

    def _joins(self, address: str, members: list[str]) -> bool:
        groups = ({*map(canonical, group)} for group in self._groups.values())
        return any(address in group and not group.isdisjoint(members) for group in groups)

    def _url(self, authority: str, rest: str) -> str:
        stand_in = self._stand_in(authority.removesuffix(":"))
        name = authority.lower() if authority.lower() in self._groups else ""
        if not name and re.match(r"\$(?!(request_)?uri\b)", rest):
            # Text that follows an address could extend it. A longer name is merely unknown.
            name = stand_in.strip("{}") + ".test"
        if name:
            block = (Directive("server", (stand_in,)), Directive("keepalive", ("4",)))
            self.additions[name] = Directive("upstream", (name,), block)
        return f"http://{name or stand_in}{rest}"

    def _resolved(self, text: str, use: Directive, scopes: Sequence[Directive]) -> str | None:
        """Expands variables from the left until the address is whole."""
        url, variable = _URL.fullmatch(text), VARIABLE.search(text)
        name = name_in(variable) if variable else ""
        is_free = _FROM_THE_REQUEST.fullmatch(name) or name in self._variables.captured
        values = ["http"] if name == "scheme" else self._variables.values(name, scopes)
        if url and not url[2].startswith("$"):
            return self._url(url[1], url[2])
        if url and (url[1].startswith("unix:") or url[1][-1] not in ":.-"):
            may_be_path = name in self._variables.captured or _STARTS_A_PATH.match(url[2])
            if may_be_path or (values and all(one[:1] in "/?$" for one in values)):
                return self._url(url[1], url[2])
        if (is_free and not values) or re.match(r"\w+://[^/]*@", text):
            raise UsageError(
                f"{use.where}: `{use}` could reach any host, so it is refused; "
                "name a fixed address in a copy"
            )
        if not (variable and values) or next(self._numbers) > _MOST_EXPANSIONS:
            return None
        start, rest = text[: variable.start()], text[variable.end() :]
        urls = {
            value: self._resolved(start + value + rest, use, scopes) for value in values if value
        }
        if None in urls.values() or not urls:
            return None
        return next(iter(urls.values())) if len(values) == 1 else self._choice(variable[0], urls)

    def _choice(self, variable: str, urls: dict[str, str | None]) -> str | None:
        """A map from each value of a variable to the stand-in for it."""
        if not all(re.fullmatch(r"[\w.:/\[\]-]+", value) and value != "include" for value in urls):
            return None
        name = f"$urlrift_choice{len(self.additions)}"
        entries = (Directive(value, (str(url),)) for value, url in urls.items())
        self.additions[name] = Directive("map", (variable, name), (Directive("volatile"), *entries))
        return name

    def repointed(self, use: Directive, scopes: Sequence[Directive]) -> Directive | None:
        """None if its address cannot be known."""
        self._numbers = count(1)
        url = self._resolved(use.args[0], use, scopes) if len(use.args) == 1 else None
        if url and "$" in use.args[0] and "$" not in url:
            url += "$urlrift_nothing"
            self.additions["$"] = constant("urlrift_nothing", "")
        return use._replace(args=(url,)) if url else None
