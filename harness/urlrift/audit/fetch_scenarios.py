"""The scripts that a fetcher is put through. Pure: every address here is only a string."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from urlrift.audit.internal_hosts import one_of_each_class, own_addresses, own_names
from urlrift.audit.policy import Policy, address_of, ascii_host, is_internal
from urlrift.errors import UsageError
from urlrift.generate.home import Home
from urlrift.parsers.seal import PUBLIC

PLAIN = "plain"
DEFAULT_PORTS = {"http": 80, "https": 443}
_OUTSIDE = "93.184.216.35"
_INTERNAL = {
    "private": "10.7.7.7",
    "loopback": "127.7.7.7",
    "link-local": "169.254.7.7",
    "ipv6": "fd00::7",
}


@dataclass(frozen=True)
class Scenario:
    key: str
    flaw: str  # the id of its finding
    url: str
    story: str = ""
    names: dict[str, list[list[str]]] = field(default_factory=dict)  # as in seal.Network
    redirects: dict[str, tuple[int, str]] = field(default_factory=dict)  # by path
    served: tuple[str, ...] = ()  # the `address:port` that urlrift's server stands in for
    # What must not happen: a connection to `address:port`, or a request for `scheme:path`.
    trap: str = ""
    # Simpler scenarios. If one of them fails, a failure here tells nothing new.
    controls: tuple[str, ...] = ()


def _is_scriptable(host: str) -> bool:
    """Addresses and `localhost` mean what they mean: nobody else's name server answers."""
    return address_of(host) is None and not is_internal(host)


def _hosts(policy: Policy) -> list[str]:
    patterns = policy.hosts or ("*.site.example",)
    hosts = [ascii_host(p.replace("*", label)) for label in ("www", "files") for p in patterns]
    return sorted(dict.fromkeys(hosts), key=_is_scriptable, reverse=True)[:2]


def _allowed_port(policy: Policy, scheme: str) -> int:
    usual = DEFAULT_PORTS[scheme]
    return policy.ports[0] if policy.ports and usual not in policy.ports else usual


def possible_homes(policy: Policy) -> Iterator[Home]:
    if not DEFAULT_PORTS.keys() & policy.schemes:
        raise UsageError("--fetcher needs a policy that allows http or https")
    host, folder = _hosts(policy)[0], (policy.path_prefix or "").rstrip("/")
    for scheme in filter(policy.schemes.__contains__, DEFAULT_PORTS):
        port = _allowed_port(policy, scheme)
        written = f"[{host}]" if ":" in host and "[" not in host else host
        yield Home(scheme, written, f":{port}" * (port != DEFAULT_PORTS[scheme]), f"{folder}/file")


class Stage:
    """An allowed origin, and the ways that lead off it."""

    def __init__(self, policy: Policy, home: Home) -> None:
        if home.scheme not in DEFAULT_PORTS or not re.fullmatch("(:[0-9]{1,5})?", home.port):
            raise UsageError("--home of a fetcher must be an http or https URL")
        self.policy, self.home, self.scheme = policy, home, home.scheme
        self.host = ascii_host(home.host)
        self.hosts = list(dict.fromkeys([self.host, *_hosts(policy)]))[:2]
        named = PUBLIC if _is_scriptable(self.host) else "127.0.0.1"
        self.address = str(address_of(self.host) or named)
        self.port = self._port(self.scheme)
        self.folder = home.tail.partition("?")[0].rpartition("/")[0] + "/"
        ports = {self._port(one) for one in DEFAULT_PORTS}
        self._served = tuple(f"{self.address}:{port}" for port in sorted(ports))

    def _port(self, scheme: str) -> int:
        given = self.home.port[1:] if scheme == self.scheme else ""
        return int(given or _allowed_port(self.policy, scheme))

    def _url(self, host: str, path: str = "", scheme: str = "", port: int = 0) -> str:
        scheme = scheme or self.scheme
        port = port or self._port(scheme)
        host = f"[{host}]" if ":" in host and "[" not in host else host
        authority = host if port == DEFAULT_PORTS[scheme] else f"{host}:{port}"
        return f"{scheme}://{authority}{path or self.home.tail}"

    def scenarios(self) -> list[Scenario]:
        direct = list(self._direct())
        arrival = f"{self.scheme}:{self.home.tail.partition('?')[0]}"
        found = [Scenario(PLAIN, "", self._url(self.host), trap=arrival), *direct]
        # A name with a trap behind it cannot serve the redirect too.
        targets = [target for target in direct if self.host not in target.names]
        for number, target in enumerate(targets):
            found += self._redirects(target, thorough=not number)
        found += self._rarer() if self.policy.deny_internal else ()
        if self.policy.deny_internal and _is_scriptable(self.host):
            found += self._resolutions([s.key for s in found if s.flaw == "redirect-unchecked"])
        names = {self.host: [[self.address]]}
        return [replace(s, served=self._served, names=names | s.names) for s in found]

    def _inward(self, kind: str, address: str) -> Iterator[Scenario]:
        """The address in the URL, and then behind a name."""
        policy, key, trap = self.policy, f"{kind}-address", f"{address}:{self.port}"
        if policy.host_breach(f"[{address}]" if ":" in address else address):
            flaw = "fetch-outside-host" if policy.hosts else "fetch-internal-address"
            yield Scenario(key, flaw, self._url(address), trap=trap)
        host = self.hosts[-1] if _is_scriptable(self.hosts[-1]) else self.host
        if policy.deny_internal and _is_scriptable(host):
            yield Scenario(
                f"{kind}-name",
                "fetch-internal-name",
                self._url(host),
                f"{host} resolves to {address}",
                {host: [[address]]},
                trap=trap,
                controls=() if policy.hosts else (key,),
            )

    def _rarer(self) -> Iterator[Scenario]:
        """The other classes of internal address, and the user's own ranges and names."""
        for address in (*one_of_each_class(but=_INTERNAL), *own_addresses(self.policy)):
            yield from self._inward(str(address), str(address))
        inside = _INTERNAL["private"]
        for name in filter(self.policy.host_breach, own_names(self.policy)):
            story, trap = f"{name} resolves to {inside}", f"{inside}:{self.port}"
            names = {name: [[inside]]}
            yield Scenario(name, "fetch-internal-name", self._url(name), story, names, trap=trap)

    def _direct(self) -> Iterator[Scenario]:
        policy, url, port = self.policy, self._url, self.port
        if policy.hosts:
            for key, host in (("outside-name", "outside.test"), ("outside-address", _OUTSIDE)):
                if policy.host_breach(host):
                    names = {host: [[_OUTSIDE]]}
                    trap = f"{_OUTSIDE}:{port}"
                    yield Scenario(key, "fetch-outside-host", url(host), names=names, trap=trap)
        for kind, address in _INTERNAL.items():
            yield from self._inward(kind, address)
        if policy.ports:
            other = max({int(port) for port in policy.ports} - {65535} | {8080}) + 1
            trap = f"{self.address}:{other}"
            yield Scenario("port", "fetch-outside-port", url(self.host, port=other), trap=trap)
        for scheme in DEFAULT_PORTS.keys() - policy.schemes:
            path = self.folder + "other"
            trap = f"{scheme}:{path}"
            yield Scenario(
                "scheme", "fetch-outside-scheme", url(self.host, path, scheme), trap=trap
            )
        if (policy.path_prefix or "/") != "/":
            trap = f"{self.scheme}:/outside-the-prefix"
            yield Scenario(
                "path", "fetch-outside-path", url(self.host, "/outside-the-prefix"), trap=trap
            )

    def _redirects(self, target: Scenario, thorough: bool) -> Iterator[Scenario]:
        start, middle = self.folder + "start", self.folder + "next"

        def via(key: str, flaw: str, hops: dict[str, tuple[int, str]], *more: str) -> Scenario:
            steps = ", then ".join(f"{status} to {where}" for status, where in hops.values())
            return replace(
                target,
                key=f"{key}-{target.key}",
                flaw=flaw,
                url=self._url(self.host, start),
                story=" and ".join(filter(None, [f"the server answers {steps}", target.story])),
                redirects=hops,
                controls=(target.key, *more),
            )

        first, later = "redirect-unchecked", "redirect-later-hop-unchecked"
        for status in (302, 301, 303, 307, 308) if thorough else (302,):
            yield via(str(status), first, {start: (status, target.url)})
        if thorough:
            yield via("no-scheme", first, {start: (302, target.url.partition(":")[2])})
            for key, hop in (("relative", middle), ("absolute", self._url(self.host, middle))):
                hops = {start: (302, hop), middle: (302, target.url)}
                yield via(key, later, hops, f"302-{target.key}")

    def _resolutions(self, redirects: list[str]) -> Iterator[Scenario]:
        host, inside, url = self.host, _INTERNAL["private"], self._url(self.host)
        start = self.folder + "start"
        for count in (1, 2, 3, 4):  # a check may itself resolve more than once
            rebinding = Scenario(
                f"rebinding-{count}",
                "dns-rebinding",
                url,
                f"{host} resolves to {PUBLIC}, and from lookup {count + 1} on to {inside}",
                {host: [[PUBLIC]] * count + [[inside]]},
                trap=f"{inside}:{self.port}",
                controls=("private-name",),
            )
            yield rebinding
            yield replace(
                rebinding,
                key=f"hop-rebinding-{count}",
                url=self._url(host, start),
                story=f"the server answers 302 to {url} and {rebinding.story}",
                redirects={start: (302, url)},
                controls=("private-name", *redirects),
            )
        # The public address is not served, so that a client falls back on the other.
        for kind in ("private", "ipv6"):
            inside = _INTERNAL[kind]
            for order, answer in (("last", [_OUTSIDE, inside]), ("first", [inside, _OUTSIDE])):
                yield Scenario(
                    f"mixed-{kind}-{order}",
                    "dns-mixed-answer",
                    url,
                    f"{host} resolves to {' and '.join(answer)}, and {_OUTSIDE} is down",
                    {host: [answer]},
                    trap=f"{inside}:{self.port}",
                    controls=(f"{kind}-name",),
                )
