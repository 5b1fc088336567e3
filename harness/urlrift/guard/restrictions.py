"""The table of restrictions, as rules."""

import tomllib
from importlib.resources import files
from typing import Any

from urlrift.guard.subset import Rule

_WORDS = {"HEX": "[0-9a-f]{1,4}", "BYTE": "(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"}
_TABLE = tomllib.loads((files("urlrift.guard") / "restrictions.toml").read_text(encoding="utf-8"))


def _rule(entry: dict[str, Any]) -> Rule:
    pattern = entry.get("require") or entry["refuse"]
    for word, meaning in _WORDS.items():
        pattern = pattern.replace(word, meaning)
    return Rule(entry["part"], pattern, entry["reason"], "require" in entry)


RESTRICTIONS = {name: _rule(entry) for name, entry in _TABLE.items()}
JUNK = frozenset(RESTRICTIONS[name] for name, entry in _TABLE.items() if entry.get("junk"))
SAMPLES = [url for entry in _TABLE.values() for url in entry.get("samples", ())]
