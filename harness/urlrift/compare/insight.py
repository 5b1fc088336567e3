"""What `explain` says about a URL beyond the parsers' readings."""

import ipaddress
from typing import NamedTuple
from urllib.parse import unquote

from urlrift.compare.addresses import class_of
from urlrift.compare.literal import as_written
from urlrift.compare.purpose import normalise
from urlrift.model import Case
from urlrift.reference import whatwg
from urlrift.reference.rfc3986 import Reference
from urlrift.text import quoted

# Scripts that one language writes together (UTS #39, "highly restrictive").
_NATURAL_MIXES = (
    {"LATIN", "HAN", "HIRAGANA", "KATAKANA"},
    {"LATIN", "HAN", "BOPOMOFO"},
    {"LATIN", "HAN", "HANGUL"},
)


class Insight(NamedTuple):
    normal_form: str
    host_header: str | None = None  # from here on, as a browser reads the URL
    request_target: str | None = None
    host_ascii: str | None = None
    host_unicode: str | None = None
    registrable_domain: str | None = None
    address_class: str | None = None
    validation_errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def address_class(host: str) -> str | None:
    """None for a name."""
    try:
        address = ipaddress.ip_address(host.removeprefix("[").removesuffix("]"))
    except ValueError:
        return None
    return class_of(address)


def _registrable_domain(host: str) -> str | None:
    from publicsuffixlist import PublicSuffixList

    # Encoding every rule costs more than all the rest of `explain`; decode the host instead.
    found = PublicSuffixList(accept_encoded_idn=False).privatesuffix(whatwg.domain_to_unicode(host))
    return found and ".".join(host.removesuffix(".").split(".")[-found.count(".") - 1 :])


def _spoofing(label: str) -> list[str]:
    from confusable_homoglyphs import categories, confusables

    warnings = []
    scripts = {categories.alias(character) for character in label} - {"COMMON", "INHERITED"}
    if len(scripts) > 1 and not any(scripts <= mix for mix in _NATURAL_MIXES):
        names = " and ".join(sorted(script.title() for script in scripts))
        warnings.append(f"the label {quoted(label)} mixes scripts: {names}")

    def as_ascii(character: str) -> str:
        twins = [twin["c"] for twin in confusables.confusables_data.get(character, ())]
        return character if character.isascii() else next(filter(str.isascii, twins), character)

    if (lookalike := "".join(map(as_ascii, label))).isascii():
        warnings.append(f"the label {quoted(label)} looks like {quoted(lookalike.lower())}")
    return warnings


def _decoded_twice(url: Reference) -> list[str]:
    values = [("userinfo", url.userinfo or ""), ("host", url.host or "")]
    values += [("path segment", segment) for segment in url.path.split("/")]
    values += [("parameter", pair) for pair in (url.query or "").split("&")]
    return [
        f"the {name} {quoted(text)} decodes to {quoted(once)}, and again to {quoted(unquote(once))}"
        for name, text in [*values, ("fragment", url.fragment or "")]
        if unquote(once := unquote(text)) != once
    ]


def _host_in_a_browser(url: str) -> str | None:
    try:
        return whatwg.parse(url).host
    except whatwg.Failure:
        return None


def inspect(case: Case) -> Insight:
    reading = as_written(case)
    literal = Reference(*reading[1:5], reading.path or "", reading.query, reading.fragment)
    insight = Insight(
        normalise(literal).recompose(),
        validation_errors=tuple(dict.fromkeys(whatwg.validation_errors(case.input, case.base))),
        warnings=tuple(_decoded_twice(literal)),
    )
    try:
        url = whatwg.parse(case.input, case.base)
    except whatwg.Failure:
        return insight
    if (other := _host_in_a_browser(insight.normal_form)) and other != url.host:
        warning = f"the normal form leads a browser to another host, {quoted(other)}"
        insight = insight._replace(warnings=(warning, *insight.warnings))
    if not url.host:
        return insight
    if url.scheme in ("http", "https", "ws", "wss"):
        insight = insight._replace(
            host_header=url.host + ("" if url.port is None else f":{url.port}"),
            request_target=url.pathname + ("" if url.query is None else f"?{url.query}"),
        )
    if kind := address_class(url.host):
        return insight._replace(host_ascii=url.host, address_class=kind)
    name = whatwg.domain_to_unicode(url.host)
    spoofing = [w for label in name.split(".") if not label.isascii() for w in _spoofing(label)]
    return insight._replace(
        host_ascii=url.host,
        host_unicode=name,
        registrable_domain=_registrable_domain(url.host),
        warnings=(*spoofing, *insight.warnings),
    )
