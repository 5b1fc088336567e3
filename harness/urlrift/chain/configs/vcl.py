"""A VCL file with its includes in place, its backends replaced, and no way to run or read more."""

import re
from collections.abc import Callable
from pathlib import Path

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import (
    DEFAULT_HOST,
    TRIAL_HEADER,
    Layout,
    Site,
    as_stranger,
    host_for,
    included,
    read_text,
    refusal,
)
from urlrift.errors import UsageError

_STRING = r'"""(?s:.*?)"""|\{"(?s:.*?)"\}|"[^"\n]*"'
_COMMENT = r"(?:#|//)[^\n]*|/\*(?s:.*?)\*/"
_BODY = rf"\{{(?:{_STRING}|[^{{}}\"]|\{{(?:{_STRING}|[^{{}}\"])*+\}})*+\}}"  # two levels deep
_MODULES = ("std", "directors", "cookie", "purge", "blob")
_REACHES = re.compile(r"\bC\{|\bstd\s*\.\s*(fileread|blobread|file_exists|syslog)\b")
_DEEPEST = 20


def _outside_strings(pattern: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    return re.sub(
        f"(?P<string>{_STRING})|{pattern}", lambda one: one["string"] or replace(one), text
    )


def _whole(file: Path, main: Path, depth: int = 0) -> str:
    if depth > _DEEPEST:
        raise UsageError(f"the includes of {file} have no end")

    def content(include: re.Match[str]) -> str:
        start = file if include["name"].startswith("./") else main
        files = included(include["name"], start, str(file))
        return "\n".join(_whole(one, main, depth + 1) for one in files)

    text = _outside_strings(_COMMENT, lambda _: " ", read_text(file))
    return _outside_strings(r'\binclude\s*(?:[+-]glob\s*)?"(?P<name>[^"]+)"\s*;', content, text)


def _backend(layout: Layout, name: str, body: str) -> str:
    fields = dict(re.findall(r'\.(host|port|path)\s*=\s*"([^"]*)"', body))
    address = fields.get("path") or ":".join(fields[k] for k in ("host", "port") if k in fields)
    return f'backend {name} {{ .host = "{layout.stand_in(address)}"; }}'


def _acl(acl: re.Match[str]) -> str:
    """A name in it would be looked up, so it stands for some other machine."""
    entries = re.findall(r'(!?)\s*\(?\s*"([^"]*)"\s*(/\s*\d+)?', acl["body"])
    addresses = ((no, text + mask.replace(" ", "")) for no, text, mask in entries)
    kept = (
        f'{no}"{address}";'
        for no, address in addresses
        if re.fullmatch(r"[\d./]+|[\da-fA-F]*:[\da-fA-F:./]*", address)
        and as_stranger(address) == address
    )
    return f"acl {acl['name']} {{ {' '.join(kept)} }}"


def layout_of(file: Path) -> Layout:
    layout, text = Layout(caches=True, doors=["80"]), _whole(file, file)
    code = re.sub(_STRING, '""', text)
    if reach := _REACHES.search(code) or re.search(r"\binclude\b", code):
        raise refusal(str(file), f"`{reach[0]}`", "reads a file or runs code")
    for name, source in re.findall(r"\bimport\s+(\w+)([^;]*);", code):
        if name not in _MODULES or source.strip():
            raise refusal(str(file), f"the module {name}")
    version = re.search(r"\bvcl\s+4\.\d\s*;", text)
    text = _outside_strings(rf"\bvcl\s+4\.\d\s*;|\bprobe\s+[\w-]+\s*{_BODY}", lambda _: "", text)
    text = _outside_strings(rf"\bacl\s+(?P<name>[\w-]+)[^{{;]*(?P<body>{_BODY})", _acl, text)
    text = _outside_strings(
        rf"\bbackend\s+(?P<name>[\w-]+)\s*(?P<body>{_BODY})",
        lambda one: _backend(layout, one["name"], one["body"]),
        text,
    )
    if len(re.findall(r"\.\s*(?:host|path)\s*=\s*\"", re.sub(r"\bhttp\.\w+", "", text))) != len(
        re.findall(r"\{\{upstream\d*\}\}", text)
    ):
        raise refusal(str(file), "a backend that urlrift cannot read")
    for literal in re.findall(_STRING, text):
        layout.entrances += patterns.entrances_in(literal.strip('{"}'))
    named = re.findall(r'(?i)req\.http\.host\s*(?:==|~)\s*"([^"]*)"', text)
    hosts = (host_for(re.sub(r"\(\?i\)|\(.*?\)\?|[\\^$]", "", name)) for name in named)
    layout.sites = [Site(h, forwards=False) for h in dict.fromkeys([*hosts, DEFAULT_HOST]) if h]
    opening = [version[0] if version else "vcl 4.1;"]
    opening += [] if layout.upstreams else [_backend(layout, "default", "")]
    opening += [f"sub vcl_hash {{ hash_data(req.http.{TRIAL_HEADER}); }}"]
    layout.text = "\n".join([*opening, *filter(str.strip, text.split("\n"))])
    return layout
