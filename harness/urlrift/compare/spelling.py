"""The safe normalisations: spellings that no correct backend tells apart.

Standard library only, because repro scripts carry a copy.
"""

import ipaddress
import re

DEFAULT_PORTS = {"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21"}

_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
# An escape, or a printable character that is illegal in a URL. Never a control or a delimiter.
_RESPELLABLE = re.compile(r'%[0-9A-Fa-f]{2}|[ "%<>\\^`{|}\xa0-\ud7ff\ue000-\U0010ffff]')
_DOT_SEGMENT = re.compile(r"(?:\.|%2e){1,2}", re.IGNORECASE)
_LONGEST_LABEL = 255  # Punycode is quadratic, and no resolver takes a longer name


def _respell(match: re.Match[str]) -> str:
    unit = match[0]
    if len(unit) == 1:
        return "%" + unit.encode().hex("%").upper()
    character = chr(int(unit[1:], 16))
    return character if _UNRESERVED.match(character) else unit.upper()


def normal_text(text: str) -> str:
    return _RESPELLABLE.sub(_respell, text)


def normal_scheme(scheme: str) -> str:
    return scheme.lower() if scheme.isascii() else scheme.translate(_ASCII_LOWER)


def normal_userinfo(userinfo: str) -> str:
    user, _, password = userinfo.partition(":")
    return normal_text(userinfo if password else user)


def _plain_punycode(label: str) -> str:
    if label.isascii() or len(label) > _LONGEST_LABEL:
        return label
    return "xn--" + label.encode("punycode").decode()


def normal_host(host: str) -> str:
    if host.startswith("[") and host.endswith("]"):
        address, percent, zone = host[1:-1].partition("%")
        try:
            return f"[{ipaddress.IPv6Address(address).compressed}{percent}{zone}]"
        except ValueError:
            pass
    if host.isascii():
        return host.lower()
    return ".".join(map(_plain_punycode, host.translate(_ASCII_LOWER).split(".")))


def normal_port(port: str, scheme: str) -> str:
    """Empty for the scheme's default."""
    if port.isascii() and port.isdigit():
        port = port.lstrip("0") or "0"
    return "" if port == DEFAULT_PORTS.get(scheme) else port


def normal_path(path: str, scheme: str = "", host: str = "") -> str:
    if not path:
        return "/" if host and scheme in ("http", "https") else ""
    if "/." not in path and "%2e" not in path and "%2E" not in path:
        return normal_text(path)
    rooted = path.startswith("/")
    segments: list[str] = []
    for segment in path.split("/"):
        if rooted and segment in (".", ".."):
            if segment == ".." and len(segments) > 1:
                segments.pop()
        elif _DOT_SEGMENT.fullmatch(segment):
            segments.append(segment.upper())  # decoding it would make a dot segment
        else:
            segments.append(normal_text(segment))
    if rooted and path.endswith(("/.", "/..")):
        segments.append("")
    return "/".join(segments)
