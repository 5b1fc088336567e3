"""Renders a subset as a guard's file and as its tests."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from ipaddress import ip_network
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from urlrift.audit.internal_hosts import LOOPBACK
from urlrift.compare import addresses
from urlrift.generate.home import Home
from urlrift.guard import subset as description
from urlrift.guard.subset import Rule, Subset
from urlrift.guard.target import Target
from urlrift.parsers.seal import PUBLIC
from urlrift.text import visible

_WIDTH = 92
_EVERYDAY_TAILS = ("", "a/b.html", "a?k=v&j=w%20x#f")


@cache
def _environment() -> Environment:
    made = Environment(
        loader=PackageLoader("urlrift.guard"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.filters["string_in"] = lambda text, spelled: spelled(text)
    return made


def _plain(text: str) -> str:
    """In visible ASCII, so that no input or name can end a comment."""
    return visible(text).encode("ascii", "backslashreplace").decode()


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(_plain(text), _WIDTH, break_long_words=False, break_on_hyphens=False)


def _comment(lines: Iterable[str], sign: str) -> str:
    """Letters outside ASCII stay, so that the header's command runs as it stands."""
    return "\n".join(f"{sign} {visible(line)}".rstrip() for line in lines)


def _note(rule: Rule) -> list[str]:
    return wrapped(f"Closes {rule.closes}{': ' * bool(rule.evidence)}{rule.evidence}.")


def _render(template: str, subset: Subset, target: Target, **more: Any) -> str:
    language = target.language
    return (
        _environment()
        .get_template(f"{language.name}-{template}.j2")
        .render(
            subset=subset,
            target=target,
            description=description,
            pattern=language.pattern,
            string=language.string,
            comment=lambda lines: _comment(lines, language.comment),
            note=_note,
            wrapped=wrapped,
            allowed=[ip_network(one) for one in subset.allowed_addresses],
            networks=wrapped(" ".join(map(str, subset.internal))),
            **more,
        )
    )


def guard_text(subset: Subset, target: Target, header: Sequence[str] = ()) -> str:
    return _render("guard", subset, target, header=header)


def _refused(subset: Subset, home: Home) -> Iterator[str]:
    yield from ("", *(rule.witness for rule in subset.rules if rule.witness is not None))
    yield from map(home.at, (LOOPBACK, "[::ffff:a00:1]")) if subset.judges_literals else ()


def tests_text(subset: Subset, target: Target, homes: Sequence[Home]) -> str:
    """It holds no URL of the user's, as those may have secrets in them."""
    everyday = [f"{home}{tail}" for home in homes for tail in _EVERYDAY_TAILS]
    everyday += map(homes[0].at, subset.known_hosts)
    reasons = {url: subset.refusal(url) for url in _refused(subset, homes[0])}
    tried = [PUBLIC, "2600::1", *map(str, addresses.samples()), "::ffff:10.0.0.1", "64:ff9b::a00:1"]
    tried += (str(block[0]) for block in subset.internal if block not in addresses.blocks())
    return _render(
        "tests",
        subset,
        target,
        admitted=list(filter(subset.admits, everyday)),
        refused={url: reason for url, reason in reasons.items() if reason},
        public=list(filter(subset.may_dial, tried)),
        internal=[one for one in tried if not subset.may_dial(one)],
    )
