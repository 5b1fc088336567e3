"""The function `plain` of a short script, under which spellings that mean the same are equal.

It says what compare/spelling.py says, but only the part that the case at hand can need. A test
holds the two together.
"""

import re
from collections.abc import Sequence

from urlrift.compare.spelling import DEFAULT_PORTS, normal_scheme
from urlrift.model import Case, Reading

_ESCAPES = r"""r'%[0-9A-Fa-f]{2}|[ "%<>\\^`{|}\xa0-\ud7ff\ue000-\U0010ffff]'"""
_RESPELT = f"re.sub({_ESCAPES}, lambda m: quote(unquote_to_bytes(m[0]), ''), {{}})"
_RESPELLING = ["import re", "from urllib.parse import quote, unquote_to_bytes"]
_DOTS = [
    r"while re.match(r'(?s)/(.*/)?\.\.?(/|\Z)', path):",
    r"    path = re.sub(r'/\.(/|\Z)|(/[^/]*)?/\.\.(/|\Z)', '/', path, count=1)",
]


def _respelt(name: str) -> str:
    return _RESPELT.replace("{})", f"{name})")


def _has_escapes(text: str) -> bool:
    return bool(re.search(r'[ "%<>\\^`{|}]|[^\0-\x7f]', text))


def _host(text: str) -> list[str]:
    lines = ["host = host or ''"]
    if re.search(r"\[.*:", text, re.S):
        lines += [
            "import contextlib, ipaddress",
            "with contextlib.suppress(ValueError, TypeError):",
            "    address, percent, zone = (host[:1] + host[-1:] == '[]') * host[1:-1]"
            ".partition('%')",
            "    return f'[{ipaddress.IPv6Address(address).compressed}{percent}{zone}]'",
        ]
    if text.isascii() and not re.search("(?i)xn--|%[89a-f]", text):
        return [*lines, "return host.lower()"] if lines[1:] else ["return (host or '').lower()"]
    return [
        *lines,
        "labels = ''.join(c.lower() if c.isascii() else c for c in host).split('.')",
        "return [x if x.isascii() else 'xn--' + x.encode('punycode').decode() for x in labels]",
    ]


def _port(text: str, reading: Reading) -> list[str]:
    default = DEFAULT_PORTS.get(normal_scheme(reading.scheme or ""))
    lines = ["port = '' if port is None else str(port)"]
    if re.search("(?<![0-9])0[0-9]", text):
        lines.append(
            "port = (port.lstrip('0') or '0') if port.isascii() and port.isdigit() else port"
        )
    return [*lines, f"return '' if port == {default!r} else port" if default else "return port"]


def _path(text: str, reading: Reading, is_built: bool) -> list[str]:
    is_web = reading.host and normal_scheme(reading.scheme or "") in ("http", "https")
    path, lines = f"path or {'/' if is_web else ''!r}", []
    has_dots = bool(re.search(r"(?i)(?<![a-z0-9])\.|\.(?![a-z0-9])|%2e", text))
    if has_dots:
        path, lines = "path", ["import re", f"path = {path}", *_DOTS]
    if is_built:
        segments = f"{path if has_dots else f'({path})'}.split('/')"
        return [*lines, "from urllib.parse import unquote", f"return [*map(unquote, {segments})]"]
    if not _has_escapes(text):
        return [*lines, f"return {path}"]
    if "%2e" not in text.lower():
        return [*lines, *_RESPELLING, f"return {_respelt(path)}"]
    dots = "s.upper() if unquote_to_bytes(s) in (b'.', b'..')"
    return [*lines, *_RESPELLING, f"return [{dots} else {_respelt('s')} for s in path.split('/')]"]


def _text(name: str, text: str, is_built: bool) -> list[str]:
    if is_built and name != "href":  # a setter may escape more than it must
        decode = "unquote_plus" if name == "query" else "unquote"
        split = {"query": "split('&')", "userinfo": "partition(':')[::2]"}.get(name)
        value = f"[*map({decode}, ({name} or '').{split})]" if split else f"{decode}({name} or '')"
        return [f"from urllib.parse import {decode}", f"return {value}"]
    lines, value = [], f"{name} or ''"
    if name == "userinfo":
        lines = [f"user, _, password = ({value}).partition(':')"]
        value = "userinfo if password else user"
    if _has_escapes(text):
        return [*_RESPELLING, *lines, f"return {_respelt(value)}"]
    return [*lines, f"return {value}"]


def plain(component: str, case: Case, readings: Sequence[Reading]) -> list[str]:
    """The lines of its body. Its argument is named after the component."""
    values = [str(getattr(one, component) or "") for one in readings]
    text = "/".join([case.input, case.base or "", case.build.value if case.build else "", *values])
    if component == "params":
        return ["return [(key, value or '') for key, value in params or ()]"]
    if component == "scheme":
        return ["return ''.join(c.lower() if c.isascii() else c for c in scheme or '')"]
    if component == "host":
        return _host(text)
    if component == "port":
        return _port(text, readings[0])
    if component == "path":
        return [*dict.fromkeys(_path(text, readings[0], bool(case.build)))]
    return _text(component, text, bool(case.build))
