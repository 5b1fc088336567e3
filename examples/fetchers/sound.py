"""Sound: every hop is resolved once, checked, and fetched from the address that was checked.

urlrift audit --fetcher examples/fetchers/sound.py:with_requests --deny-internal
"""

import ipaddress
import socket
import urllib.request
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urljoin, urlsplit

import httpx
import requests

TLS = httpx.create_ssl_context()


# What is_global admits, in one release of Python or another, though it is not globally reachable.
SPECIAL = ("192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/4", "2001::/23", "2002::/16", "3fff::/20")


def is_public(address):
    if address.version == 6 and address not in ipaddress.ip_network("2000::/3"):
        return False  # mapped and NAT64 addresses among them
    return address.is_global and not any(address in ipaddress.ip_network(n) for n in SPECIAL)


def checked_address(host):
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
    if not all(map(is_public, addresses)):
        raise ValueError("internal address")
    return addresses[0]


def follow(url, get):
    """`get` takes a URL with the address for its host, the Host header, and the name for TLS."""
    for _ in range(5):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("not a plain web URL")
        address = checked_address(parts.hostname)
        host = f"[{address}]" if address.version == 6 else str(address)
        pinned = parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()
        response = get(pinned, {"Host": parts.netloc}, parts.hostname)
        if not (response.status_code // 100 == 3 and "Location" in response.headers):
            return response.content
        url = urljoin(url, response.headers["Location"])
    raise ValueError("too many redirects")


def with_requests(url):
    def get(pinned, headers, name):
        adapter = requests.adapters.HTTPAdapter()
        adapter.init_poolmanager(1, 1, server_hostname=name)
        with requests.Session() as session:
            session.mount("https://", adapter)
            return session.get(pinned, headers=headers, timeout=5, allow_redirects=False)

    return follow(url, get)


def with_httpx(url):
    def get(pinned, headers, name):
        with httpx.Client(verify=TLS) as client:
            return client.get(pinned, headers=headers, extensions={"sni_hostname": name})

    return follow(url, get)


# With urllib, check where the connection is made: every redirect passes there too.
class Plain(HTTPConnection):
    def connect(self):
        address = str(checked_address(self.host))
        self.sock = socket.create_connection((address, self.port), self.timeout)


class Secure(HTTPSConnection, Plain):
    """HTTPSConnection.connect wraps the socket that Plain.connect opens."""


class Checked(urllib.request.AbstractHTTPHandler):
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def http_open(self, request):
        return self.do_open(Plain, request)

    def https_open(self, request):
        return self.do_open(Secure, request, context=TLS)


def with_urllib(url):
    opener = urllib.request.OpenerDirector()  # build_opener would add file: and ftp:
    opener.add_handler(Checked())
    opener.add_handler(urllib.request.UnknownHandler())
    opener.add_handler(urllib.request.HTTPRedirectHandler())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    with opener.open(url, timeout=5) as response:
        return response.read()
