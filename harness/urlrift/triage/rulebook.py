"""The rules of rules/*.toml: which marks make one cause, and the words for it."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from urlrift.text import quoted
from urlrift.triage import tokens

_RFC = "https://www.rfc-editor.org/rfc/rfc3986#section-"
_WHATWG = "https://url.spec.whatwg.org/#"


class Rule(NamedTuple):
    id: str
    what: str  # a noun phrase: what in the input, and where
    # "cause"; "shift" if it moves the boundaries of everything after it; "context" if ordinary.
    role: str = "cause"
    advice: str = "general"
    clauses: tuple[str, ...] = ()
    position: int = 1000  # rules are listed in order of importance
    by_token: bool = True  # whether one token can be a cause apart from its kind


class Advice(NamedTuple):
    category: str | None
    impact: str
    defence: str


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("urlrift.triage") / "rules" / name).read_text(encoding="utf-8"))


def clauses_of(entry: dict[str, Any]) -> tuple[str, ...]:
    links = (("rfc", _RFC), ("whatwg", _WHATWG))
    return tuple(prefix + entry[key] for key, prefix in links if key in entry)


@cache
def rules() -> dict[str, Rule]:
    return {
        name: Rule(
            name,
            entry["what"],
            entry.get("role", "cause"),
            entry.get("advice", "general"),
            clauses_of(entry),
            position,
            entry.get("by_token", True),
        )
        for position, (name, entry) in enumerate(_load("causes.toml").items())
    }


@cache
def _by_key() -> dict[str, Rule]:
    """Marks are written `slot|slot:kind|kind`, perhaps with `=token`."""
    table: dict[str, Rule] = {}
    for name, entry in _load("causes.toml").items():
        for pattern in entry.get("marks", ()):
            slots, _, rest = pattern.partition(":")
            kinds, equals, token = rest.partition("=")
            for slot in slots.split("|"):
                for kind in kinds.split("|"):
                    table.setdefault(f"{slot}:{kind}{equals}{token}", rules()[name])
    return table


@cache
def _by_parts() -> dict[frozenset[str], Rule]:
    return {
        frozenset(parts): rules()[name]
        for name, entry in _load("causes.toml").items()
        for parts in entry.get("together", ())
    }


def slug(words: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", words.lower()))


@lru_cache(maxsize=1024)
def rule_for(key: str, token: str = "") -> Rule:
    table = _by_key()
    slot = key.partition(":")[0]
    return table.get(f"{key}={token}") or table.get(key) or table[f"{slot}:*"]


def rule_for_token(key: str, token: str) -> Rule:
    """For a token that a parser treats unlike the first of its kind."""
    rule = rule_for(key)
    slot, name = key.partition(":")[0], tokens.name_of(token)
    what = f"the {name} {quoted(token)} in the {slot}"
    return rule._replace(id=slug(f"{slot} {name}"), what=what, role="cause")


def rule_for_parts(parts: frozenset[str]) -> Rule | None:
    return _by_parts().get(parts)


def has_advice(name: str) -> bool:
    return name in _load("advice.toml")


def advice(name: str) -> Advice:
    entry = _load("advice.toml")[name]
    return Advice(entry.get("class"), entry["impact"], entry["defence"])


def families() -> dict[str, dict[str, Any]]:
    return _load("families.toml")


def component_clauses(component: str) -> tuple[str, ...]:
    return clauses_of(_load("clauses.toml").get(component, {}))
