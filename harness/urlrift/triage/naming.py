"""Names a cause. An id comes from the marks of the reduced case, and from nothing else.

So a bug has one id under every command, seed, panel and home: `/x,y` is `path-comma`, and
`//u@a.example:81/` is `port-and-userinfo`.
"""

import re
from collections.abc import Callable, Sequence

from urlrift.model import Case
from urlrift.text import clipped
from urlrift.triage import marks, rulebook, tokens
from urlrift.triage.anatomy import PLAIN, PLAIN_BASE, PLAIN_REFERENCE, WITHOUT_TABS, Shape, dissect
from urlrift.triage.reduce import reduce
from urlrift.triage.rulebook import Rule

# Whether a case does what the cause does. None where the subject cannot be asked.
ActsAlike = Callable[[Case], bool | None]
# The kinds whose every token is among their samples.
LISTED_KEYS = frozenset(
    f"{slot}:{kind}" for slot in marks.SLOTS for kind in tokens.ASCII_KINDS if slot != "port"
)
_FILLER = re.compile(r"x+|[abfkpuvwyz]|example")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_PUNCTUATION = {"-": "hyphen", ".": "dot", "/": "segments"}
_LONG = 24
_IMPLY_OTHER_SCHEME = ("rootless-path", "no-authority", "empty-authority")
_NOTHING_ODD = {"frame:join-relative", "frame:join-absolute"}


def _is_whole(mark: marks.Mark) -> bool:
    return mark.kind not in tokens.SAMPLE_TOKENS and mark.end - mark.start > 1


def _residue(slot: str, text: str) -> Rule | None:
    """What a reduction could not take out of a slot, although no mark covers it."""
    present = marks.slot_marks(slot, text)
    known = {
        getattr(dissect(sample.probe.input), slot)
        for m in present
        for sample in marks.samples(m.key)
    }
    if text in known or "/" + text in known:
        return None
    if slot == "port":
        return None if len(present) > 1 else Rule("port-value", f"the port {clipped(text, 20)}")
    if slot == "host" and any(_is_whole(mark) for mark in present):
        return None  # the text is the construct: an address, a Punycode label
    bare = _ESCAPE.sub(" ", text.translate(WITHOUT_TABS)).lower().replace("xn--", "")
    if words := [word for word in re.findall("[a-z]+", bare) if not _FILLER.fullmatch(word)]:
        name = rulebook.slug(" ".join([slot, *words]))[:48].rstrip("-")
        return Rule(name, f'the text "{clipped(text, 40)}" in the {slot}')
    if len(text) > _LONG:
        return Rule("long-input", f"a {slot} of {len(text):,} characters")
    if any(rulebook.rule_for(mark.key).role != "context" for mark in present):
        return None
    bare = bare.removesuffix(".example").removeprefix("/")
    if re.search("[0-9]", bare):
        return Rule(f"{slot}-digit", f'a digit in the {slot} ("{text}")')
    signs = [name for sign, name in _PUNCTUATION.items() if sign in bare]
    if signs and len(present) <= 1:
        return Rule(f"{slot}-{signs[0]}", f'the {slot} "{text}"')
    return None


def _rules_in(shape: Shape, found: list[marks.Mark], plain: Shape) -> list[Rule]:
    changed = [s for s in marks.SLOTS if getattr(shape, s) not in (None, getattr(plain, s))]
    residues = {slot: rule for slot in changed if (rule := _residue(slot, getattr(shape, slot)))}
    filled = {*residues, *(mark.slot for mark in found if mark.kind != "present")}
    return [*residues.values()] + [
        rulebook.rule_for(mark.key, mark.token)
        for mark in found
        if mark.key not in _NOTHING_ODD and (mark.slot in changed or mark.slot not in marks.SLOTS)
        if mark.kind != "present" or mark.slot not in filled
        if mark.key != "path:present" or shape.host is not None
    ]


def rules_of(case: Case) -> list[Rule]:
    """A rule for each thing left in the case, the most important first."""
    in_input, in_base = marks.marks_of(case)
    if case.build:
        of_value = marks.build_marks(case.build)
        rules = [rulebook.rule_for(mark.key, mark.token) for mark in of_value[1:] or of_value]
        if case.input != marks.BUILD_INPUT:
            rules += _rules_in(dissect(case.input), in_input[len(of_value) :], PLAIN)
    else:
        shape, plain = dissect(case.input), PLAIN
        if case.base is not None:
            plain = PLAIN_REFERENCE if shape.host is None else PLAIN.put("host", "b.example")
        rules = _rules_in(shape, in_input, plain)
        if case.base is not None:
            rules += _rules_in(dissect(case.base), in_base, PLAIN_BASE)
    return sorted({rule.id: rule for rule in rules}.values(), key=lambda r: (r.position, r.id))


def causes_in(case: Case) -> list[Rule]:
    return [rule for rule in rules_of(case) if rule.role != "context"]


def listed_combination(case: Case) -> Rule | None:
    joined = {"join"} if case.base is not None else set()
    for rules in (rules_of(case), causes_in(case)):
        if named := rulebook.rule_for_parts(frozenset(joined | {rule.id for rule in rules})):
            return named
    return None


def together(parts: Sequence[Rule]) -> Rule:
    """One rule for several things that a cause needs, with the advice of the first."""
    name = "-and-".join(sorted(rule.id for rule in parts))
    return parts[0]._replace(id=name, what=" together with ".join(rule.what for rule in parts))


def identify(case: Case, keep_context: bool = False, chief_only: bool = False) -> Rule:
    """The rule for a reduced case.

    An id names at most two causes. Ordinary things that a cause merely needs (a port, a `file`
    scheme) stay out of it, unless `keep_context`. With `chief_only`, it names one cause.
    """
    rules, causes, joined = rules_of(case), causes_in(case), case.base is not None
    if not rules:
        return rulebook.rule_for("frame:join-relative" if joined else "frame:plain")
    if any(rule.id in _IMPLY_OTHER_SCHEME for rule in rules):
        rules = [rule for rule in rules if rule.id != "other-scheme"]
    parts = rules if keep_context and len(causes) < 2 else causes[:2] or rules
    if joined or (chief_only and causes):
        # Base and reference multiply the ways to meet one mistake, so one part names it.
        parts = ([rule for rule in causes if rule.role == "shift"] or causes or rules)[:1]
    name, what, *_ = together(parts)
    if others := [rule.what for rule in rules if rule not in parts]:
        what += f", given {' and '.join(others)}"
    if joined and not name.startswith("join-"):
        what += "" if "reference" in what else ", in resolving against a base"
        name = name if causes and (chief_only or parts[0].role == "shift") else f"join-{name}"
    return parts[0]._replace(id=name, what=what)


def samples_like(mark: marks.Mark) -> list[marks.Mark]:
    """The samples of a mark's kind that fall under the same rule."""
    rule = rulebook.rule_for(mark.key, mark.token)
    return [one for one in marks.samples(mark.key) if rulebook.rule_for(one.key, one.token) is rule]


def name_mark(mark: marks.Mark, acts_alike: ActsAlike) -> Rule:
    """The rule of the mark's kind, unless the subject spares the kind's first token.

    Then it is named for the first token that acts alike: `path-comma`, not `path-delimiter`.
    """
    rule, spared = rulebook.rule_for(mark.key, mark.token), False
    if mark.key in LISTED_KEYS and rule.by_token:
        for sample in samples_like(mark):
            if alike := acts_alike(sample.probe):
                return rulebook.rule_for_token(sample.key, sample.token) if spared else rule
            spared = spared or alike is not None
    return rule


def cause_of(case: Case, acts_alike: ActsAlike) -> tuple[Rule, Case]:
    """The name and the plainest case of a cause, for any property of a case."""
    in_input, in_base = marks.marks_of(case)
    for mark in in_input + in_base:
        is_cause = mark.key in LISTED_KEYS and acts_alike(mark.probe)
        if is_cause and not any(map(acts_alike, marks.controls(mark.key))):
            alike = (one.probe for one in samples_like(mark) if acts_alike(one.probe))
            return name_mark(mark, acts_alike), next(alike, mark.probe)
    case = reduce(case, lambda candidate: bool(acts_alike(candidate)))
    return listed_combination(case) or identify(case, keep_context=True), case
