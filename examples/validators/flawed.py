"""URL checks as people write them. Each docstring is the policy that the check was meant to keep.

urlrift audit --validator examples/validators/flawed.py:starts_with --allow app.example.com
"""

import ipaddress
import re
from urllib.parse import unquote, urljoin, urlsplit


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


def origin_then_path(url):
    """--for redirect --base https://app.example.com/login"""
    parts = urlsplit(urljoin("https://app.example.com/", url))
    if "\\" in url or (parts.scheme, parts.netloc) != ("https", "app.example.com"):
        raise ValueError("another site")
    return parts.path or "/"


def decodes_last(url):
    """--for redirect --base https://app.example.com/login"""
    return unquote(url) if re.fullmatch(r"/([\w%][\w%./]*)?", url) else "/"


def is_global_alone(url):
    """--for ssrf --home https://[2606:2800::1]/"""
    match = re.fullmatch(r"https://\[([0-9a-f:]+)\]/", url)
    return match and ipaddress.ip_address(match[1]).is_global


def script_denylist(url):
    """--for link"""
    return not url.strip().lower().startswith(("javascript:", "vbscript:", "data:"))


def scheme_if_any(url):
    """--for html-link"""
    return re.fullmatch("[!-~]+", url) and urlsplit(url).scheme in ("", "http", "https")


def origin_suffix(origin):
    """--for origin --allow *.example.com"""
    return origin.startswith("https://") and origin.endswith("example.com")


def callback_prefix(url):
    """--for oauth --allow https://app.example.com/callback"""
    return url.startswith("https://app.example.com/callback")


def one_loose_route(url):
    """--allow app.example.com"""
    parts = urlsplit(url)
    if re.fullmatch(r"/v[0-9]/hooks/[A-F]{6}", parts.path):
        return parts.scheme == "https" and parts.hostname == "app.example.com"
    return re.fullmatch(r"https://app\.example\.com/[!-~]*", url)
