"""From a target that got past the deny rule to a finding: reduced and named."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import chain

from urlrift.chain.hops import app_reading, is_bypass, proxy_reading
from urlrift.chain.plan import name_of
from urlrift.chain.rig import Rig
from urlrift.chain.stack import Observation, Pair
from urlrift.chain.targets import ORIGIN, target_of
from urlrift.model import Behaviour, Case, Clutter, Finding, Json
from urlrift.text import quoted
from urlrift.triage import marks, naming, rulebook
from urlrift.triage.passes import adds_no_mark, toward_home
from urlrift.triage.reduce import reduce
from urlrift.triage.rulebook import Rule

_MOST_TRIES = 400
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
    def restorations(case: Case) -> list[Case]:
        return [Case(ORIGIN + one) for one in _restorations(target_of(case), deny)]

    def is_simpler(candidate: Case, case: Case) -> bool:
        if candidate not in restorations(case):
            return adds_no_mark(candidate, case)
        return set(tricks(target_of(candidate), deny)) <= set(tricks(target_of(case), deny))

    def passes(case: Case) -> Iterator[Case]:
        return chain(restorations(case), toward_home(case))

    case = Case(ORIGIN + target)
    return target_of(
        reduce(case, lambda one: holds(target_of(one)), _MOST_TRIES, passes, is_simpler)
    )


def explain(rig: Rig, pair: Pair, target: str) -> Finding:
    assert pair.deny
    plain = reduced(target, pair.deny, lambda one: is_bypass(pair, rig.observe(pair, one)))
    target = plain if is_bypass(pair, rig.send(pair, plain)) else target
    seen = rig.observe(pair, target) or Observation()
    found = tricks(target, pair.deny)
    parts = [rule for rule in found if rule.role != "context"][:2] or list(found[:1])
    rule = naming.together(parts or [Rule("plain-path", "a path with nothing odd in it")])
    title = f"The deny rule is bypassed by {rule.what}"
    case, app, words = Case(target), name_of(pair), _words()
    readings = {pair.proxy: proxy_reading(seen), app: app_reading(seen)}
    verb = "forwards" if seen.proxy_path is None else "matches its rule on"
    return Finding(
        id=f"bypass-{rule.id}",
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
        defence=words["defence"].get((parts or [rule])[0].id, words["defence"]["general"]),
        clutter=Clutter(distance=len(found)),
    )
