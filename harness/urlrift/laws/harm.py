"""The rank of a bug: the weight of what goes wrong, less a penalty for how rare its case is.

A changed destination or leaked credentials come first, then crashes and lost data on everyday
URLs. An exotic URL that leads elsewhere still comes before a mere change of spelling.
"""

from urlrift.compare.literal import split
from urlrift.laws.breach import ELSEWHERE, SLIGHT, VAGUE
from urlrift.laws.features import EVERYDAY, EXOTIC, UNUSUAL, pieces_of
from urlrift.laws.rewrites import REWRITES
from urlrift.laws.roots import LONG, Root
from urlrift.laws.standards import CONTESTED, UNESCAPED, validity_of
from urlrift.model import Case

_DESTINATION, _NO_DESTINATION, _CRASH, _DATA, _UNSETTLED = 112, 102, 92, 90, 86
_SPELLING, _HABIT = 62, 50
_LONGEST_ORDINARY = 200
_PENALTIES = (0, 10, 36)  # by rarity
_SEVERITIES = ((91, "high"), (63, "medium"), (1, "low"), (0, "cosmetic"))


def severity_of(harm: int) -> str:
    return next(name for least, name in _SEVERITIES if harm >= least)


def rarity_of(root: Root) -> int:
    """Two unusual features are exotic, and so is one among tokens that no sample combines."""
    if validity_of(root.case) >= CONTESTED or root.case.length >= _LONGEST_ORDINARY:
        return EXOTIC
    pieces = pieces_of(root.case)
    rarities = [one.rarity for piece in pieces for one in piece.features]
    telling = [one for piece in pieces for one in piece.telling]
    rarity = max(*rarities, sum(one.rarity for one in telling), 0)
    is_contrived = any(one.is_token for one in telling) and not all(one.is_sample for one in pieces)
    return min(rarity + bool(rarity and is_contrived and root.breach.nature == VAGUE), EXOTIC)


def _weight(root: Root) -> int:
    _, component, symptom, aspect, *_ = breach = root.breach
    if symptom in REWRITES:
        return _HABIT
    if breach.nature == SLIGHT:
        # The form encoding may respell a query. Nothing gives leave to respell a path or a route.
        is_grave = symptom == "delimiter-escaped" and component != "query"
        return _DATA - 6 if component == "host" else _SPELLING + 16 * is_grave
    if breach.law in ("no-crash", "linear-time"):
        return _CRASH + 2 * (symptom != "crash")
    if symptom in ("ignored", "case-changed"):
        return _DATA
    if symptom == "brackets-lost":
        return _DESTINATION
    if symptom == "injected":
        return _DESTINATION if breach.detail == ELSEWHERE else _DATA
    if aspect in ("again", "params") or symptom == "left-bare":
        return _UNSETTLED
    if component in ("host", "scheme") and breach.detail != ELSEWHERE:
        return _NO_DESTINATION
    if component in ("host", "port") or (symptom, component) == ("inherited", "userinfo"):
        return _DESTINATION
    return _DATA


def harm_of(root: Root, shape: str) -> int:
    (case, breach), rarity, pieces = root, rarity_of(root), pieces_of(root.case)
    if case.build and breach.symptom == "injected":
        # Whoever supplies the value can pick an odd one. A bare blank moves nothing.
        is_blank = not set(case.build.value) & set(":/?#@&")
        rarity = UNUSUAL if breach.detail == ELSEWHERE else max(rarity, is_blank)
    if breach.law == "linear-time":
        rarity = UNUSUAL if case.length >= LONG else EVERYDAY  # anyone can send such a URL
    if shape != "parser" and split(case.input).scheme is None:
        rarity = max(rarity, UNUSUAL)  # such a function is seldom meant for relative references
    if breach.symptom == "refused" and not (case.build or case.base or split(case.input).host):
        rarity = max(rarity, split(case.input).scheme is not None)  # many a parser needs a host
    if case.build and not split(case.input).host:
        rarity = max(rarity, UNUSUAL)
    telling = [one for piece in pieces for one in piece.telling if breach.nature != SLIGHT]
    clutter = (
        len(pieces)
        + (case != Case(case.input))
        + min(max((one.seniority for one in telling), default=0) // 4, 3)
    )
    clutter += validity_of(case) == UNESCAPED
    if not all(one.is_sample for one in pieces):  # the more it takes, the less often it is met
        clutter += 2 * max(sum(len(one.features) for one in pieces if not one.is_sample) - 3, 1)
    return _weight(root) - _PENALTIES[rarity] - min(clutter, 13)
