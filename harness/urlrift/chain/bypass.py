"""From a target that got past a guard to a finding: reduced and named."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import chain
from urllib.parse import unquote

from urlrift.chain.configs.layout import DEFAULT_HOST
from urlrift.chain.hops import app_reading, proxy_reading
from urlrift.chain.plan import name_of
from urlrift.chain.rig import Rig
from urlrift.chain.stack import Guard, Observation, Pair, Survey, decoys
from urlrift.chain.stack.caches import PARTNERS, normal_path
from urlrift.chain.targets import ORIGIN, split_origin, target_of
from urlrift.chain.wording import effect_of
from urlrift.model import Behaviour, Case, Clutter, Finding, Json
from urlrift.text import quoted
from urlrift.triage import marks, naming, rulebook
from urlrift.triage.families import Family
from urlrift.triage.passes import adds_no_mark, toward_home
from urlrift.triage.reduce import reduce
from urlrift.triage.rulebook import Rule

_MOST_TRIES = 400
_ESCAPE = re.compile("%[2-7][0-9A-Fa-f]")
_DETOUR = re.compile(r"/\.?(?=/)|/[^/.]+/\.\.(?=/)|;[^/]*")
_NAMELESS = re.compile(r"/\.\w")  # `/.css` is shorter than `/x.css`, but no plainer
_UPPERCASE = "path:uppercase"


@cache
def _words() -> Json:
    return tomllib.loads((files("urlrift.chain") / "bypasses.toml").read_text("utf-8"))


def reworded(finding: Finding) -> Finding:
    title = finding.title
    for phrase, ours in _words()["phrases"].items():
        title = title.replace(phrase, ours)
    return replace(finding, title=title, cause=title + finding.cause.removeprefix(finding.title))


def family_of(finding: Finding) -> Family:
    """That of the cause whose defence the finding gives."""
    defences, parts = _words()["defence"], finding.id.removeprefix("bypass-").split("-and-")
    known = [part for part in parts if part in defences] or ["general"]
    cause = min(known, key=lambda one: defences[one] != finding.defence)
    name, entry = next(one for one in _words()["families"].items() if cause in one[1]["causes"])
    defence = entry.get("defence", defences[entry["causes"][0]])
    return Family(f"bypass-{name}", entry["title"], defence)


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
    yield _NAMELESS.sub(lambda match: "/x" + match[0][1:], target)
    for match in _DETOUR.finditer(target):
        yield target[: match.start()] + target[match.end() :]
    for match in _ESCAPE.finditer(target):
        character = chr(int(match[0][1:], 16))
        for plain in (character.lower(), character):
            yield target[: match.start()] + plain + target[match.end() :]


def reduced(target: str, deny: str, holds: Callable[[str], bool]) -> str:
    def restorations(case: Case) -> list[Case]:
        return [Case(ORIGIN + one) for one in _restorations(target_of(case), deny)]

    def is_simpler(candidate: Case, case: Case) -> bool:
        if _NAMELESS.search(candidate.input) and not _NAMELESS.search(case.input):
            return False
        if candidate not in restorations(case):
            return adds_no_mark(candidate, case)
        return set(tricks(target_of(candidate), deny)) <= set(tricks(target_of(case), deny))

    def passes(case: Case) -> Iterator[Case]:
        return chain(restorations(case), toward_home(case))

    case = Case(ORIGIN + target)
    return target_of(
        reduce(case, lambda one: holds(target_of(one)), _MOST_TRIES, passes, is_simpler)
    )


def _named(name: str) -> Rule:
    return Rule(name, _words()["causes"][name])


def _route_taken(target: str, guard: Guard, survey: Survey) -> Rule | None:
    """The mistake in the configuration, if the target does not go by the protected path at all."""
    readings = (target, unquote(target), unquote(unquote(target)).replace("\\", "/"))
    paths = (re.sub(r"/+", "/", re.sub(r";[^/]*", "", one)) for one in readings)
    stem = guard.path.rstrip("/").lower()
    if any(one.lower().startswith(stem) for one in (*paths, *map(normal_path, readings))):
        return None
    prefixes = [one.before for one in survey.forwarding if target.startswith(one.before)]
    longest = max(prefixes, key=len, default="/")
    if not longest.endswith(("/", "=")) and target[len(longest) :][:1] != "/":
        return _named("prefix-without-slash")
    return _named("other-route") if longest != "/" or not tricks(target, guard.path) else None


def causes(target: str, guard: Guard, survey: Survey) -> list[Rule]:
    """What gets the target past the guard, the most important first."""
    origin, target = split_origin(target)
    if guard.kind == "entry":
        return [_named(f"cache-key-{guard.path}")]
    if guard.kind == "private":
        return [_named("private-answer-cached")]
    if guard.kind == "subpath":
        return [_named("subpath-traversal")]
    if guard.kind == "folder" or (
        guard.kind == "file" and re.search(r"[^/.]\.\./", unquote(target))
    ):
        return [_named("alias-traversal")]
    plain = guard.path if guard.kind == "handler" else decoys.file_at(guard.path)
    found = tricks(target, plain)
    odd = [rule for rule in found if rule.role != "context"]
    chief = filter(
        None, [_named("absolute-form") if origin else None, _route_taken(target, guard, survey)]
    )
    return [*chief, *odd] or list(found[:1]) or [_named("plain-path")]


def _plainest(rig: Rig, pair: Pair, guard: Guard, target: str) -> str:
    origin, rest = split_origin(target)
    if origin and rig.breaks(pair, guard, rest):
        origin = ""
    plain = origin + reduced(rest, guard.path, lambda one: rig.breaks(pair, guard, origin + one))
    return plain if rig.breaks(pair, guard, plain, afresh=True) else target


def _account(pair: Pair, guard: Guard, target: str, seen: Observation) -> str:
    """What happens, to follow the finding's title."""
    if guard.kind in ("file", "folder"):
        place = (
            f"which {quoted(guard.path)} denies" if guard.path else "which no plain path leads to"
        )
        return f"{pair.proxy} serves {quoted(seen.file)}, {place}"
    if guard.kind == "entry":
        partner = quoted(PARTNERS[guard.path](target))
        return (
            f"{pair.proxy} gives its answer for {partner} too, which {pair.app} answers otherwise"
        )
    if guard.kind == "subpath":
        return (
            f"{pair.proxy} forwards {quoted(seen.forwarded)}, and {pair.app} reads that as "
            f"{quoted(seen.app_path)}, which no plain path leads to"
        )
    reads = f"reads {quoted(seen.app_path)} and " * (seen.app_path != guard.behind)
    runs = f"{pair.app} {reads}runs the handler of {quoted(guard.behind)}"
    if guard.kind == "private":
        return f"{runs}, and {pair.proxy} gives that answer to a request with no credentials"
    verb = "forwards" if seen.proxy_path is None else "matches its rule on"
    at = f" at {guard.site.host}" * (guard.site.host != DEFAULT_HOST)
    return f"{pair.proxy}{at} {verb} {quoted(proxy_reading(seen).path)}, and {runs}"


def explain(rig: Rig, pair: Pair, guard: Guard, target: str) -> Finding:
    target, words = _plainest(rig, pair, guard, target), _words()
    seen = rig.observe(pair, target, guard) or Observation()
    found = causes(target, guard, rig.chains[pair].survey)
    rule, kind = naming.together(found[:2]), words["kinds"][guard.kind]
    title = kind["title"].format(what=rule.what)
    case, app = Case(target), name_of(pair)
    readings = {pair.proxy: proxy_reading(seen), app: app_reading(seen)}
    finding = Finding(
        id=f"bypass-{rule.id}",
        severity="high",
        component="path",
        kind="bypass",
        cause=f"{title}: {_account(pair, guard, target, seen)}.",
        case=case,
        readings=readings,
        follows=dict.fromkeys(readings, ()),
        groups=((pair.proxy,), (app,)),
        concerned=(pair.proxy, app),
        behaviours=(Behaviour(app, "path", effect_of(guard), (), "high", case),),
        title=title,
        verdict=kind["verdict"],
        category=None,
        impact=kind["impact"],
        defence=words["defence"].get(found[0].id, words["defence"]["general"]),
        clutter=Clutter(distance=len(found)),
    )
    return reworded(finding)
