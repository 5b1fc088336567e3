"""URL checks as people write them. Each docstring is the policy that the check was meant to keep.

urlrift audit --validator examples/validators/flawed.py:starts_with --allow app.example.com
"""

import ipaddress
import re
from urllib.parse import urlsplit


def starts_with(url):
    """--allow app.example.com"""
    return url.startswith("https://app.example.com")


def contains(url):
    """--allow app.example.com"""
    return url.startswith("https://") and "app.example.com" in url


def ends_with(url):
    """--allow *.example.com"""
    parts = urlsplit(url)
    return parts.scheme == "https" and parts.hostname.endswith("example.com")


def unanchored_pattern(url):
    """--allow *.example.com"""
    return re.match(r"https://[a-z]+\.example\.com", url)


def unescaped_dot(url):
    """--allow app.example.com"""
    return re.match(r"https://app.example.com/", url)


def netloc_for_host(url):
    """--allow app.example.com"""
    parts = urlsplit(url)
    return parts.scheme == "https" and parts.netloc.split(":")[0] == "app.example.com"


def urlsplit_before_a_browser(url):
    """--allow app.example.com"""
    parts = urlsplit(url)
    return parts.scheme == "https" and parts.hostname == "app.example.com"


def any_scheme(url):
    """--allow app.example.com"""
    return urlsplit(url).netloc == "app.example.com"


def any_port(url):
    """--allow app.example.com --port 443"""
    return re.match(r"https://app\.example\.com(:\d+)?/", url)


def denylist(url):
    """--deny-internal"""
    parts = urlsplit(url)
    return parts.scheme == "https" and parts.hostname not in ("127.0.0.1", "localhost", None)


def ipaddress_on_raw_host(url):
    """--deny-internal"""
    parts = urlsplit(url)
    if parts.scheme != "https" or parts.hostname in ("localhost", None):
        return False
    try:
        return ipaddress.ip_address(parts.hostname).is_global
    except ValueError:
        return True


def one_slash(url):
    """--base https://app.example.com/login"""
    return url.startswith("/") and not url.startswith("//")


def no_netloc(url):
    """--base https://app.example.com/login"""
    return not urlsplit(url).netloc


def prefix_before_decoding(url):
    """--allow app.example.com --path-prefix /public/"""
    return url.startswith("https://app.example.com/public/") and ".." not in url


def required_shape(url):
    """--allow *.example.com"""
    return re.fullmatch(r"https://.+\.example\.com:8443/avatars/\w+\.webp", url)
