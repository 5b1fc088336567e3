"""URL checks that hold: each follows one piece of the advice that `urlrift audit` gives.

Each docstring is the policy that the check keeps.
"""

import html
import ipaddress
import re
import socket
from urllib.parse import unquote, urlsplit

# Parsers disagree on backslashes, blanks, control characters and whatever is not ASCII.
PLAIN = re.compile(r"[!-\[\]-~]+")
# What is_global admits, in one release of Python or another, though it is not globally reachable.
SPECIAL = ("192.0.0.0/24", "192.88.99.0/24", "224.0.0.0/4", "2001::/23", "2002::/16", "3fff::/20")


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
    return exact_host(url) and path.startswith("/public/") and not re.search(r"\.\.|[%\\]", path)


def _is_public(address):
    if address.version == 6 and address not in ipaddress.ip_network("2000::/3"):
        return False  # mapped and NAT64 addresses among them
    return address.is_global and not any(address in ipaddress.ip_network(n) for n in SPECIAL)


def public_host(url):
    """--for ssrf"""
    # The fetch must then connect to the addresses that were checked, and check each redirect.
    match = re.fullmatch(r"https?://((?:[a-z0-9-]+\.)+[a-z]+)(:[0-9]+)?(/[!-~]*)?", url)
    found = socket.getaddrinfo(match[1], None) if match else ()
    return match and all(_is_public(ipaddress.ip_address(entry[4][0])) for entry in found)


def web_link(url):
    """--for link"""
    return url.startswith(("https:", "http:", "mailto:", "/", "#"))


def web_link_in_markup(url):
    """--for html-link"""
    return html.escape(url) if web_link(url) else "#"


def listed_origin(origin):
    """--for origin --allow https://app.example.com --allow *.shop.example.com"""
    is_shop = re.fullmatch(r"https://([a-z0-9-]+\.)+shop\.example\.com", origin)
    return origin in {"https://app.example.com"} or is_shop


def registered_callback(url):
    """--for oauth --allow https://app.example.com/callback --allow com.example.app:/callback"""
    return url in {"https://app.example.com/callback", "com.example.app:/callback"}
