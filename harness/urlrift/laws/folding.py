"""Folds the findings that one mend would fix into the plainest of them.

The reducer sees one case at a time, so it can end at several roots of one bug: `/%20/x` and
`/%23/x` as the base of a join that decodes. Here all the roots are in view. One is folded into
another only if the same thing goes wrong in both, and a feature or the suspect lines tie them
together. It stays in the report, as a further behaviour with its own case.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from urlrift.compare.literal import split
from urlrift.generate.home import Home
from urlrift.laws.breach import DISTINCT, SLASHES, SLIGHT, SYMPTOMS, TELLING, VAGUE, Breach, kind_of
from urlrift.laws.features import EVERYDAY, EXOTIC, Feature, Piece, pieces_of
from urlrift.laws.harm import rarity_of
from urlrift.laws.rewrites import REWRITES
from urlrift.laws.roots import Root, weight
from urlrift.laws.setters import component_of
from urlrift.model import URL_COMPONENTS, Case, Finding
from urlrift.triage.ledger import Ledger

_SETTING = {"present", "segments", "rootless", "digit", "uppercase"}  # they tie nothing together
_OF_SPELLING = (
    "left-bare",
    "decoded",
    "escaped-twice",
    "separator-escaped",
    "misencoded",
    "delimiter-escaped",
    "delimiter-unescaped",
)
_FRAME = {("scheme", "none"), ("scheme", "other"), ("host", "none")}


class Profile(NamedTuple):
    finding: Finding
    operation: str
    component: str
    symptom: str
    kind: str
    status: str | None
    rarity: int
    is_sample: bool
    names: frozenset[str]  # of all its features
    slots: frozenset[str]
    marks: frozenset[tuple[str, str]]
    features: frozenset[Feature]  # those that it is named for
    suspects: tuple[str, ...]
    order: tuple[object, ...]

    @property
    def is_plain(self) -> bool:
        return self.is_sample and self.rarity == EVERYDAY

    @property
    def nature(self) -> str:
        return SYMPTOMS[self.symptom].nature

    @property
    def edit(self) -> tuple[str, str] | None:
        """The text that was taken out, and the text that was put in its place."""
        judgement, [result, *others] = self.finding.judgement, self.written
        if result is None or others or not (judgement and judgement.aspect == "href"):
            return None
        right = str(judgement.right[0]) if judgement.right else ""
        changes = SequenceMatcher(None, right, result, autojunk=False).get_opcodes()
        edits = [(right[a:b], result[c:d]) for tag, a, b, c, d in changes if tag != "equal"]
        return edits[0] if len(edits) == 1 else None

    @property
    def tokens(self) -> list[Feature]:
        return [one for one in self.features if one.is_token]

    @property
    def written(self) -> list[str | None]:
        return [reading.href for reading in self.finding.readings.values()]


def _operation(case: Case, symptom: str) -> str:
    """A resolver has a branch for each kind of reference, but one way to spell the result."""
    if case.build:
        return f"set {component_of(case.build)}"
    if case.base is None:
        return "parse"
    if symptom in _OF_SPELLING:
        return "join"
    scheme, _, host, _, path, _, _ = split(case.input)
    if scheme or host is not None:
        return "join absolute"
    return "join rooted" if path.startswith("/") else "join relative" if path else "join empty"


def _marks(pieces: Iterable[Piece], component: str) -> frozenset[tuple[str, str]]:
    """A token that moves the host does so from any slot, and no other token need do the same."""
    moves = component in ("host", "port")
    found = {
        ("", one.name) if one.is_token and moves else (piece.slot, one.group)
        for piece in pieces
        for one in piece.features
        if one.name not in _SETTING
    }
    return frozenset(found - _FRAME or found or {(piece.slot, "present") for piece in pieces})


def _profile(finding: Finding, home: Home) -> Profile:
    judgement, component = finding.judgement, finding.component
    assert judgement
    case, symptom = home.lift(finding.case)[1], judgement.symptom
    pieces, rarity = pieces_of(case), rarity_of(Root(case, Breach("", component, symptom)))
    is_sample = all(one.is_sample for one in pieces)
    is_contrived = not is_sample and (rarity > EVERYDAY or SYMPTOMS[symptom].nature == VAGUE)
    leftmost = [URL_COMPONENTS.index(one.slot) for one in pieces if one.place != "value"]
    named = {one for piece in pieces for one in piece.telling if one.name not in _SETTING}
    return Profile(
        finding,
        _operation(case, symptom),
        component,
        symptom,
        finding.id if symptom == "crash" else kind_of(component, symptom),
        judgement.status,
        rarity,
        is_sample,
        frozenset(one.name for piece in pieces for one in piece.features),
        frozenset(one.slot for one in pieces),
        _marks(pieces, component),
        frozenset(one for one in named if (one.slot, one.name) not in _FRAME),
        judgement.suspects,
        (
            is_contrived,
            -finding.harm // 12,
            not is_sample,
            case != Case(case.input),
            -finding.harm,
            weight(case)[:4],
            leftmost,
        ),
    )


def _is_its_shadow(head: Profile, other: Profile) -> bool:
    """Another symptom in the same component, which the head's fault leads to."""
    if (head.symptom, other.symptom) == ("decoded", "left-bare"):
        return any(one.kin == "escape" for one in head.tokens)
    if head.symptom == "decoded" and (other.nature in (VAGUE, SLIGHT) or other.symptom in SLASHES):
        return bool({one.kin for one in head.tokens} & {one.kin for one in other.tokens})
    return {head.symptom, other.symptom} <= set(SLASHES) and bool(head.marks & other.marks)


def _is_the_same_elsewhere(head: Profile, other: Profile) -> bool:
    """The same symptom in another component or operation: one routine serves them both."""
    if head.nature == SLIGHT:  # to escape a query is form encoding, and to escape a route is not
        is_tail = {head.component, other.component} == {"query", "fragment"}
        return is_tail and head.operation == other.operation and head.symptom != "delimiter-escaped"
    if head.symptom == "left-bare":
        return head.operation == other.operation
    if head.symptom == "slow":  # one pattern reads the whole authority
        return {head.component, other.component} <= {"userinfo", "host", "port"}
    if head.symptom in ("brackets-lost", "injected"):
        return head.operation in ("parse", other.operation)
    if head.component == other.component and head.features and head.features <= other.features:
        is_a_join = head.operation.startswith("join") and other.operation.startswith("join")
        return is_a_join or head.operation == "parse"
    if head.nature == VAGUE and head.component != "accept":
        names = [{one.name for one in side.tokens} for side in (head, other)]
        return head.operation == other.operation and bool(names[0]) and names[0] == names[1]
    groups = [{one.group for one in side.tokens} for side in (head, other)]
    return head.nature in (TELLING, DISTINCT) and not other.is_plain and bool(groups[0] & groups[1])


def _is_the_same_refusal(head: Profile, other: Profile, is_a_check: bool) -> bool:
    """A validator's refusals all run the same lines, so only features can tie two of those."""
    is_tied = bool(head.marks & other.marks)
    if (
        head.suspects
        and (head.suspects, head.slots) == (other.suspects, other.slots)
        and not is_a_check
    ):
        return True
    if {one.id for one in head.features | other.features} == {
        "host-empty"
    } and head.slots == other.slots >= {"host"}:
        return True
    if other.is_plain:
        return is_tied and head.slots == other.slots
    return other.slots >= head.slots and (is_tied or other.rarity == EXOTIC)


def _is_the_same_fault(head: Profile, other: Profile) -> bool:
    """The same symptom in the same component."""
    if head.nature in (TELLING, SLIGHT) or head.marks & other.marks:
        return True
    if head.suspects and head.suspects == other.suspects:
        return True
    if head.symptom == "unsettled" and head.written == other.written:
        return True
    is_variant = not other.is_plain and bool(head.slots & other.slots)
    return is_variant and (head.nature != VAGUE or other.rarity == EXOTIC)


def _is_the_same_edit(head: Profile, other: Profile) -> bool:
    """One change to the text, such as lower case or a replacement, made wherever it applies."""
    is_apart = head.suspects and other.suspects and head.suspects != other.suspects
    if is_apart or not head.operation == other.operation == "parse":
        return False
    if head.symptom == other.symptom == "case-changed":
        return True
    is_vague = {head.nature, other.nature} <= {VAGUE, DISTINCT}
    return is_vague and head.edit is not None and head.edit == other.edit


def _is_dressed_up(head: Profile, other: Profile) -> bool:
    """A made-up case that holds the head's own token, with a symptom that says nothing new."""
    tokens = {one.name for one in head.tokens}
    if other.is_sample or other.nature != VAGUE or head.operation != other.operation:
        return False
    can_cause = other.component != "host" or head.component == "host" or head.symptom == "decoded"
    return (
        can_cause
        and head.nature != SLIGHT
        and head.component != "accept"
        and bool(tokens)
        and tokens <= other.names
    )


def _covers(head: Profile, other: Profile, shape: str) -> bool:
    is_same_step = other.operation.startswith(head.operation) and head.component == other.component
    if head.status != other.status or REWRITES.keys() & {head.symptom, other.symptom}:
        return False
    if _is_the_same_edit(head, other) or _is_dressed_up(head, other):
        return True
    if head.kind != other.kind:
        is_its_value = head.operation == "parse" and other.operation == f"set {head.component}"
        is_shared = not other.is_plain and bool(head.features & other.features)
        return _is_its_shadow(head, other) if is_same_step else is_its_value and is_shared
    if not is_same_step:
        return _is_the_same_elsewhere(head, other)
    if head.component == "accept":
        return _is_the_same_refusal(head, other, shape == "validator")
    return _is_the_same_fault(head, other)


def as_one(head: Finding, others: Iterable[Finding]) -> Finding:
    rows = (
        replace(head, behaviours=f.behaviours, count=f.count, examples=f.examples) for f in others
    )
    return Ledger([head, *rows]).findings()[0]


def _in_families(bugs: Sequence[Finding]) -> Iterator[Finding]:
    """Different wrong results with the same suspect lines stay apart, but may have one mend."""
    families: dict[tuple[str, ...], str] = {}
    for bug in bugs:
        if (judgement := bug.judgement) and judgement.suspects and bug.component != "accept":
            bug = replace(bug, family=families.setdefault(judgement.suspects, bug.family))
        yield bug


def folded(findings: Sequence[Finding], home: Home, shape: str) -> list[Finding]:
    """Choices are left as they are."""
    profiles = (_profile(one, home) for one in findings if one.harm)
    groups: list[list[Profile]] = []
    for profile in sorted(profiles, key=lambda one: one.order):
        if group := next((one for one in groups if _covers(one[0], profile, shape)), None):
            group.append(profile)
        else:
            groups.append([profile])
    bugs = [as_one(head.finding, (one.finding for one in rest)) for head, *rest in groups]
    return [*_in_families(bugs), *(one for one in findings if not one.harm)]
