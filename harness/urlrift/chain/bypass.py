"""From a target that got past the deny rule to a finding: reduced, named and confirmed."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files

from urlrift.chain.hops import app_reading, is_bypass, proxy_reading
from urlrift.chain.plan import name_of
from urlrift.chain.rig import Rig
from urlrift.chain.stack import Observation, Pair
from urlrift.chain.targets import ORIGIN, target_of
from urlrift.model import Behaviour, Case, Clutter, Finding, Json
from urlrift.text import quoted
from urlrift.triage import marks, rulebook
from urlrift.triage.reduce import reduce
from urlrift.triage.rulebook import Rule

_MOST_TRIES = 200
_ESCAPE = re.compile("%[2-7][0-9A-Fa-f]")
_UPPERCASE = "path:uppercase"


@cache
def _words() -> Json:
    return tomllib.loads((files("urlrift.chain") / "bypasses.toml").read_text("utf-8"))


def reworded(finding: Finding) -> Finding:
    title = finding.title
    for phrase, ours in _words()["phrases"].items():
        title = title.replace(phrase, ours)
    return replace(finding, title=title, cause=title + finding.cause.removeprefix(finding.title))


def _rules(target: str) -> Counter[Rule]:
    found = marks.marks_of(Case(ORIGIN + target))[0]
    return Counter(rulebook.rule_for(m.key, m.token) for m in found if m.key != "path:present")


def tricks(target: str, deny: str) -> tuple[Rule, ...]:
    """What a target holds that the denied path does not, the most important first."""
    found, stem = set(_rules(target) - _rules(deny)), deny.rstrip("/")
    if stem not in target and stem.lower() in target.lower():
        found.add(rulebook.rule_for(_UPPERCASE))
    return tuple(sorted(found, key=lambda rule: (rule.position, rule.id)))


def _restorations(target: str, deny: str) -> Iterator[str]:
    """Triage only deletes or fills in, which would lose the denied word."""
    for segment in filter(None, deny.split("/")):
        for match in re.finditer(re.escape(segment), target, re.IGNORECASE):
            if match[0] != segment:
                yield target[: match.start()] + segment + target[match.end() :]
    for match in _ESCAPE.finditer(target):
        character = chr(int(match[0][1:], 16))
        for plain in (character.lower(), character):
            yield target[: match.start()] + plain + target[match.end() :]


def reduced(target: str, deny: str, holds: Callable[[str], bool]) -> str:
    tried = {target}
    while True:
        case = reduce(Case(ORIGIN + target), lambda case: holds(target_of(case)), _MOST_TRIES)
        target = target_of(case)
        allowed = set(tricks(target, deny))
        for candidate in _restorations(target, deny):
            if candidate not in tried and allowed.issuperset(tricks(candidate, deny)):
                tried.add(candidate)
                if holds(candidate):
                    target = candidate
                    break
        else:
            return target


def _finding(pair: Pair, target: str, seen: Observation) -> Finding:
    assert pair.deny
    found = tricks(target, pair.deny)
    parts = [rule for rule in found if rule.role != "context"][:2] or list(found[:1])
    parts = parts or [Rule("plain-path", "a path with nothing odd in it")]
    title = f"The deny rule is bypassed by {' together with '.join(rule.what for rule in parts)}"
    case, app, words = Case(target), name_of(pair), _words()
    readings = {pair.proxy: proxy_reading(seen), app: app_reading(seen)}
    verb = "forwards" if seen.proxy_path is None else "matches its rule on"
    return Finding(
        id="bypass-" + "-and-".join(sorted(rule.id for rule in parts)),
        severity="high",
        component="path",
        kind="bypass",
        cause=f"{title}: {pair.proxy} {verb} {quoted(readings[pair.proxy].path)}, and"
        f" {pair.app} runs the handler of {quoted(pair.deny)} for {quoted(seen.app_path)}.",
        case=case,
        readings=readings,
        follows=dict.fromkeys(readings, ()),
        groups=((pair.proxy,), (app,)),
        concerned=(pair.proxy, app),
        behaviours=(Behaviour(app, "path", "runs the handler", (), "high", case),),
        title=title,
        verdict=words["verdict"],
        category=None,
        impact=words["impact"],
        defence=words["defence"].get(parts[0].id, words["defence"]["general"]),
        clutter=Clutter(distance=len(found)),
    )


class Hunter:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._placed: dict[tuple[Pair, tuple[Rule, ...]], Finding] = {}

    def findings(self, target: str) -> Iterator[Finding]:
        """One for each pair whose rule this target gets past, twice running."""
        rig = self._rig
        for pair in rig.plan.guarded:
            if all(is_bypass(pair, ask(pair, target)) for ask in (rig.observe, rig.send)):
                yield from self._place(pair, target)

    def _place(self, pair: Pair, target: str) -> Iterator[Finding]:
        """Targets with the same tricks share one reduction."""
        assert pair.deny
        rig, kind = self._rig, (pair, tricks(target, pair.deny))
        if kind not in self._placed:
            plain = reduced(target, pair.deny, lambda one: is_bypass(pair, rig.observe(pair, one)))
            seen = rig.send(pair, plain)
            if not (seen and is_bypass(pair, seen)):
                return
            self._placed[kind] = _finding(pair, plain, seen)
        yield self._placed[kind]
