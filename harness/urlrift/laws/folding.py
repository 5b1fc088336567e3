"""Folds the findings that one mend would fix into the plainest of them.

The reducer sees one case at a time, so it can end at several roots of one bug: `/%20/x` and
`/%23/x` as the base of a join that decodes. Here all the roots are in view. One is folded into
another only if the same thing goes wrong in both, and a feature or the suspect lines tie them
together. It stays in the report, as a further behaviour with its own case.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from urlrift.compare.literal import split
from urlrift.generate.home import Home
from urlrift.laws.breach import DISTINCT, SLASHES, SLIGHT, SYMPTOMS, TELLING, VAGUE, Breach, kind_of
from urlrift.laws.features import EVERYDAY, EXOTIC, Piece, pieces_of
from urlrift.laws.harm import rarity_of
from urlrift.laws.roots import Root, weight
from urlrift.laws.setters import component_of
from urlrift.model import URL_COMPONENTS, Case, Finding
from urlrift.triage.ledger import Ledger

_SETTING = {"present", "segments", "rootless", "digit", "uppercase"}  # they tie nothing together
_FRAME = {("scheme", "none"), ("scheme", "other"), ("host", "none")}


class Profile(NamedTuple):
    finding: Finding
    operation: str
    component: str
    symptom: str
    kind: str
    status: str | None
    rarity: int
    is_plain: bool  # everyday samples only
    slots: frozenset[str]
    marks: frozenset[tuple[str, str]]
    tokens: frozenset[str]
    suspects: tuple[str, ...]
    order: tuple[object, ...]

    @property
    def nature(self) -> str:
        return SYMPTOMS[self.symptom].nature


def _operation(case: Case) -> str:
    """A resolver has a branch for each kind of reference."""
    if case.build:
        return f"set {component_of(case.build)}"
    if case.base is None:
        return "parse"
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
    assert finding.judgement
    case, symptom, component = (
        home.lift(finding.case)[1],
        finding.judgement.symptom,
        finding.component,
    )
    pieces, rarity = pieces_of(case), rarity_of(Root(case, Breach("", component, symptom)))
    is_sample = all(one.is_sample for one in pieces)
    leftmost = [URL_COMPONENTS.index(one.slot) for one in pieces if one.place != "value"]
    return Profile(
        finding,
        _operation(case),
        component,
        symptom,
        finding.id if symptom == "crash" else kind_of(component, symptom),
        finding.judgement.status,
        rarity,
        is_sample and rarity == EVERYDAY,
        frozenset(one.slot for one in pieces),
        _marks(pieces, component),
        frozenset(one.group for piece in pieces for one in piece.telling if one.is_token),
        finding.judgement.suspects,
        (-finding.harm // 12, not is_sample, -finding.harm, weight(case)[:4], leftmost),
    )


def _covers(head: Profile, other: Profile) -> bool:
    is_tied = bool(head.marks & other.marks)
    is_same_step = (head.operation, head.component) == (other.operation, other.component)
    is_shadow = other.nature in (VAGUE, SLIGHT) or other.symptom in SLASHES
    if head.status != other.status:
        return False
    if head.symptom == "decoded" and is_same_step and is_shadow:
        return any(group == "escape" for _, group in other.marks)  # what the decoding leads to
    if head.kind != other.kind:
        return is_tied and is_same_step and {head.symptom, other.symptom} <= set(SLASHES)
    if head.symptom == "brackets-lost" or (
        head.symptom == "injected" and head.operation == other.operation
    ):
        return head.operation in ("parse", other.operation)
    if not is_same_step:  # one quoter serves several components, and an odd token shows it in each
        return (
            head.nature in (TELLING, DISTINCT)
            and not other.is_plain
            and bool(head.tokens & other.tokens)
        )
    if head.component == "accept":  # every refusal runs the same lines, and looks the same
        is_part = other.slots >= head.slots and not other.is_plain
        return (is_tied and head.slots == other.slots) or (
            is_part and (is_tied or other.rarity == EXOTIC)
        )
    if (
        is_tied
        or head.nature in (TELLING, SLIGHT)
        or (head.suspects and head.suspects == other.suspects)
    ):
        return True
    is_variant = not other.is_plain and bool(head.slots & other.slots)
    return is_variant and (head.nature != VAGUE or other.rarity == EXOTIC)


def folded(findings: Iterable[Finding], home: Home) -> list[Finding]:
    """Choices are left as they are."""
    findings, ledger = list(findings), Ledger()
    groups: list[list[Profile]] = []
    for profile in sorted(
        (_profile(one, home) for one in findings if one.harm), key=lambda p: p.order
    ):
        group = next((one for one in groups if _covers(one[0], profile)), None)
        if group:
            group.append(profile)
        else:
            groups.append([profile])
    for head, *rest in ([one.finding for one in group] for group in groups):
        ledger.add(head)
        for one in rest:
            ledger.add(
                replace(head, behaviours=one.behaviours, count=one.count, examples=one.examples)
            )
    return [*ledger.findings(), *(one for one in findings if not one.harm)]
