"""URL checks that hold. Each docstring is the policy that the check keeps."""

import ipaddress
import re
import socket
from urllib.parse import unquote, urlsplit

# Parsers disagree on backslashes, blanks, control characters and whatever is not ASCII.
PLAIN = re.compile(r"[!-\[\]-~]+")


def exact_host(url):
    """--allow app.example.com --scheme https --port 443"""
    parts = urlsplit(url)
    return PLAIN.fullmatch(url) and (parts.scheme, parts.netloc) == ("https", "app.example.com")


def subdomain(url):
    """--allow *.example.com"""
    return re.fullmatch(r"https://([a-z0-9-]+\.)+example\.com(/[!-~]*)?", url)


def local_path(url):
    """--base https://app.example.com/login"""
    return PLAIN.fullmatch(url) and url.startswith("/") and not url.startswith("//")


def public_folder(url):
    """--allow app.example.com --path-prefix /public/"""
    path = unquote(urlsplit(url).path)
    return exact_host(url) and path.startswith("/public/") and ".." not in path.split("/")


def public_host(url):
    """--deny-internal"""
    # The fetch must then connect to the addresses that were checked, and check each redirect.
    match = re.fullmatch(r"https?://((?:[a-z0-9-]+\.)+[a-z]+)(:\d+)?(/[!-~]*)?", url)
    return match and all(
        ipaddress.ip_address(found[4][0]).is_global for found in socket.getaddrinfo(match[1], None)
    )
