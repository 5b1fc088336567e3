"""Flawed: the check resolves the name, and the client resolves it again.

urlrift audit --fetcher examples/fetchers/resolves_twice.py:with_requests --deny-internal
"""

import ipaddress
import socket
import urllib.request
from urllib.parse import urlsplit

import httpx
import requests
from sound import is_public

TLS = httpx.create_ssl_context()


def check(url):
    for *_, address in socket.getaddrinfo(urlsplit(url).hostname, None):
        if not is_public(ipaddress.ip_address(address[0])):
            raise ValueError("internal address")


def with_requests(url):
    check(url)
    return requests.get(url, timeout=5, allow_redirects=False).content


async def with_httpx(url):
    check(url)
    async with httpx.AsyncClient(verify=TLS) as client:
        return (await client.get(url)).content


class NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments):
        return None


def with_urllib(url):
    check(url)
    with urllib.request.build_opener(NoRedirects).open(url, timeout=5) as response:
        return response.read()
