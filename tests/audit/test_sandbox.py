"""The seal lasts as long as its process, so each test seals a child."""

import socket
import subprocess
import sys

import pytest

PRELUDE = """
import _socket, asyncio, ipaddress, socket, ssl, sys
from pytest import raises
from urlrift.parsers import seal as sandbox
early_class, early_lookup, pair = _socket.socket, _socket.getaddrinfo, socket.socketpair()
sandbox.seal()
"""


def sealed(code, *arguments):
    command = [sys.executable, "-c", PRELUDE + code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert done.returncode == 0, done.stderr


def test_a_listener_gets_nothing():
    code = """
tcp, udp = (("127.0.0.1", int(port)) for port in sys.argv[1:])
attempts = [
    lambda: socket.create_connection(tcp),
    lambda: socket.socket().connect(("localhost", tcp[1])),
    lambda: _socket.socket().connect(tcp),
    lambda: early_class().connect(tcp),
    lambda: early_class().connect_ex(tcp),
    lambda: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    .wrap_socket(socket.socket(), server_hostname="a.test").connect(tcp),
    lambda: asyncio.run(asyncio.open_connection(*tcp)),
    lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", udp),
    lambda: socket.socket(type=socket.SOCK_DGRAM).sendmsg([b"x"], [], 0, udp),
    lambda: early_class(type=socket.SOCK_DGRAM).sendto(b"x", udp),
]
for attempt in attempts:
    with raises(ConnectionRefusedError):
        attempt()
assert socket.socket().connect_ex(tcp)
assert sandbox.network.refused == [tcp] * 7 + [udp] * 3 + [tcp]
pair[0].sendmsg([b"open"])
assert pair[1].recv(4) == b"open"
"""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        sealed(code, tcp.getsockname()[1], udp.getsockname()[1])
        tcp.setblocking(False)
        udp.setblocking(False)
        with pytest.raises(BlockingIOError):
            tcp.accept()
        with pytest.raises(BlockingIOError):
            udp.recv(1)


def test_names_resolve_from_the_script():
    sealed("""
for host in ("localhost", "LOCALHOST.", "127.1", "0x7f.1", "2130706433", b"0177.0.0.1"):
    assert socket.gethostbyname(host) == "127.0.0.1"
assert ipaddress.ip_address(socket.getaddrinfo("a.example", 80)[0][4][0]).is_global
for host in ("a b.example", "[::1]", "1.2.3.4.5"):
    with raises(socket.gaierror):
        socket.getaddrinfo(host, 80)
with raises(socket.gaierror, match="urlrift"):
    early_lookup("127.0.0.1", 80)
sandbox.network.names = {"a.test": [["10.0.0.1"], ["10.0.0.2"]]}
assert [socket.gethostbyname("a.test")[-1] for _ in range(3)] == ["1", "2", "2"]
""")
