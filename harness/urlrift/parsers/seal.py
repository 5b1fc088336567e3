"""Replaces Python's socket layer: names resolve from a script, and no connection leaves.

This contains honest code that is handed hostile URLs. It is no jail for hostile code, and it
cannot see native libraries or subprocesses.
"""

import _socket
import errno
import os
import re
import socket
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

# Only ever a string. Checks refuse the documentation ranges, which are not global.
PUBLIC = "93.184.216.34"
PRIVATE_NAMES = "URLRIFT_PRIVATE_NAMES"  # an audit lists here the names that resolve inside

Endpoint = tuple[str, int]
_RESOLVABLE = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_INTERNET = (socket.AF_INET, socket.AF_INET6)
_real_getaddrinfo = _socket.getaddrinfo
_RealSocket = _socket.socket


class Network:
    """The script, and a record of what was tried. By default every connection is refused."""

    def __init__(self) -> None:
        # Name → the addresses for each lookup in turn; the last answer repeats.
        self.names: Mapping[str, Sequence[Sequence[str]]] = {}
        self.lookups: Counter[str] = Counter()
        self.refused: list[Endpoint] = []

    def resolve(self, name: str) -> Sequence[str]:
        if answers := self.names.get(name):
            self.lookups[name] += 1
            return answers[min(self.lookups[name], len(answers)) - 1]
        if name == "localhost" or name.endswith(".localhost"):
            return ("127.0.0.1", "::1")
        if any(fnmatchcase(name, one) for one in os.environ.get(PRIVATE_NAMES, "").split()):
            return ("10.0.0.1",)
        # No top-level domain starts with a digit: this is a malformed address.
        numeric = name.rstrip(".").rpartition(".")[2][:1].isdigit()
        return (PUBLIC,) if _RESOLVABLE.fullmatch(name) and not numeric else ()

    def route(self, endpoint: Endpoint) -> int | None:
        """The port of urlrift's own loopback server, if that stands in for `endpoint`."""
        return None

    def refuse(self, endpoint: Endpoint) -> None:
        if len(self.refused) < 1000:  # a validator is called without end
            self.refused.append(endpoint)


network = Network()
_sealed = False
_peers: dict[int, Any] = {}  # local port → the address that the caller believes it reached


class _Routed(tuple[str, int]):
    """The only kind of address that the audit hook lets through."""


def _numeric(host: Any, port: Any, family: int, kind: int, proto: int, flags: int) -> list[Any]:
    return _real_getaddrinfo(host, port, family, kind, proto, flags | socket.AI_NUMERICHOST)


def _getaddrinfo(
    host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0
) -> list[Any]:
    flags &= ~socket.AI_ADDRCONFIG  # the answer must not depend on this machine's interfaces
    try:
        return _numeric(host, port, family, type, proto, flags)
    except socket.gaierror:
        if host is None or flags & socket.AI_NUMERICHOST:
            raise
    encoded = host.encode("idna") if isinstance(host, str) else bytes(host)
    name = encoded.partition(b"\0")[0].decode("latin-1").lower().removesuffix(".")
    found = [
        entry
        for address in network.resolve(name)
        if family in (socket.AF_UNSPEC, _INTERNET[":" in address])
        for entry in _numeric(address, port, family, type, proto, flags)
    ]
    if not found:
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return found


def _addresses(host: Any, family: int) -> list[str]:
    if "\0" in os.fsdecode(bytes(host) if isinstance(host, bytearray) else host):
        raise TypeError("host name must not contain null character")
    host = host or ("::" if family == socket.AF_INET6 else "0.0.0.0")
    return [entry[4][0] for entry in _getaddrinfo(host, 0, family, socket.SOCK_STREAM)]


def _no_reverse_lookup(host: Any) -> Any:
    raise socket.herror(1, "Unknown host")


def _getnameinfo(address: Any, flags: int) -> tuple[str, str]:
    if flags & socket.NI_NAMEREQD:
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return address[0], str(address[1])


def _endpoint(sock: Any, address: Any) -> Endpoint:
    if sock.family in _INTERNET:
        return _addresses(address[0], sock.family)[0], address[1]
    return str(address), 0


def _refusal(endpoint: Endpoint) -> OSError:
    network.refuse(endpoint)
    return ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused by urlrift")


class _Socket(_RealSocket):
    """The C methods look names up before any audit hook runs, so they never get one."""

    def connect(self, address: Any) -> None:
        endpoint = _endpoint(self, address)
        port = network.route(endpoint) if self.type == socket.SOCK_STREAM else None
        if port is None:
            raise _refusal(endpoint)
        six = self.family == socket.AF_INET6
        try:
            _RealSocket.connect(self, _Routed(("::ffff:127.0.0.1" if six else "127.0.0.1", port)))
        finally:  # a non-blocking socket raises, and connects all the same
            _peers[self.getsockname()[1]] = (*endpoint, 0, 0) if six else endpoint

    def connect_ex(self, address: Any) -> int:
        try:
            _Socket.connect(self, address)
        except (ConnectionError, BlockingIOError) as error:
            return error.errno or errno.ECONNREFUSED
        return 0

    def getpeername(self) -> Any:
        real = _RealSocket.getpeername(self)
        return _peers.get(self.getsockname()[1], real) if self.family in _INTERNET else real

    def bind(self, address: Any) -> None:
        if self.family in _INTERNET:
            address = (*_endpoint(self, address), *address[2:])
        _RealSocket.bind(self, address)

    def sendto(self, *arguments: Any) -> int:
        raise _refusal(_endpoint(self, arguments[-1]))

    def sendmsg(self, *arguments: Any) -> int:
        if len(arguments) > 3 and arguments[3] is not None:
            raise _refusal(_endpoint(self, arguments[3]))
        return _RealSocket.sendmsg(self, *arguments)


def _backstop(event: str, arguments: tuple[Any, ...]) -> None:
    """Stops callers that took the original functions before the seal."""
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        address = arguments[1]
        if address is not None and not isinstance(address, _Routed):
            raise _refusal(address[:2] if isinstance(address, tuple) else (str(address), 0))
    elif event in ("socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo") or (
        # This event omits the flags that would show a numeric lookup.
        event == "socket.getaddrinfo" and sys._getframe(1).f_code is not _numeric.__code__
    ):
        raise socket.gaierror(socket.EAI_NONAME, "Lookup refused by urlrift")


def seal() -> None:
    """For the rest of this process. Sockets that are already connected keep working."""
    global _sealed
    if _sealed:
        return
    _sealed = True
    sys.addaudithook(_backstop)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    for name in ("connect", "connect_ex", "getpeername", "bind", "sendto", "sendmsg"):
        setattr(socket.socket, name, getattr(_Socket, name))  # ssl and asyncio go through these
    replacements = {
        "gethostbyname": lambda host: _addresses(host, socket.AF_INET)[0],
        "gethostbyname_ex": lambda host: (host, [], _addresses(host, socket.AF_INET)),
        "gethostbyaddr": _no_reverse_lookup,
        "getnameinfo": _getnameinfo,
        "SocketType": _Socket,
    }
    vars(socket).update(replacements)  # its getaddrinfo calls the one below
    vars(_socket).update(replacements, getaddrinfo=_getaddrinfo, socket=_Socket)
