"""From a root to its id, its standing and its rank. Roots with one id are one finding.

An id says what goes wrong and on what: `port-invented-on-path-like-a-port`. A telling symptom is a
cause in itself, so its id names no feature. Exotic roots are named by their oddest feature alone.
"""

import re
from typing import NamedTuple

from urlrift.laws import growth
from urlrift.laws.breach import CHOICE, SLIGHT, TELLING, VAGUE
from urlrift.laws.features import EXOTIC, UNUSUAL, Feature, Piece, pieces_of
from urlrift.laws.rewrites import REWRITES
from urlrift.laws.roots import Root, Roots, weight, with_text
from urlrift.laws.standards import CONTESTED, ruling_on, validity_of
from urlrift.triage.rulebook import slug

_FILLER = re.compile(r"[a-z]|x+|example|[0-9a-f]+")
_VERBS = {"refused": "refuses", "strict": "refuses", "accepted": "accepts", "lenient": "accepts"}
# Harm is the weight of what goes wrong, less a penalty for how rare its case is.
_DESTINATION, _CRASH, _DATA, _REFUSAL, _UNSETTLED, _SPELLING, _HABIT = 110, 92, 90, 88, 86, 64, 50
_PENALTIES = (0, 10, 36)
_SEVERITIES = ((90, "high"), (62, "medium"), (1, "low"), (0, "cosmetic"))


class Cause(NamedTuple):
    id: str
    family: str
    law: str
    is_bug: bool
    harm: int
    features: tuple[str, ...]  # in words
    distance: int  # from the plain case; of two roots with one id, the nearer is shown

    @property
    def severity(self) -> str:
        return next(name for least, name in _SEVERITIES if self.harm >= least)


def _names(piece: Piece) -> list[str]:
    if piece.place == "reference" and piece.slot in ("scheme", "host") and not piece.features:
        return [f"reference-{piece.slot}"]
    names = [one.id for one in piece.telling if piece.place != "reference" or one.id != "path"]
    if piece.order >= 1000 and _rarity_of(piece) < EXOTIC:  # the reducer could not do without these
        words = re.findall("[a-z]+", re.sub("%..", " ", str(piece.text).lower()))
        names += [f"{piece.slot}-{word}" for word in words if not _FILLER.fullmatch(word)][:1]
    if piece.place == "reference" and piece.slot == "path" and not names:
        return ["reference-rooted"]
    if piece.place == "value":
        return [f"value-{name.partition('-')[2]}".rstrip("-") for name in names]
    return ["base-" * (piece.place == "base") + name for name in names or [piece.slot]]


def _rarity_of(piece: Piece) -> int:
    return max((one.rarity for one in piece.features), default=0)


def _rarity(root: Root) -> int:
    if validity_of(root.case) >= CONTESTED or growth.is_pump(root.case):
        return EXOTIC
    return max(map(_rarity_of, pieces_of(root.case)), default=0)


def _oddest(root: Root) -> list[str]:
    def oddity(pair: tuple[Piece, Feature]) -> tuple[int, bool, int]:
        piece, feature = pair
        return feature.rarity, piece.slot not in ("scheme", "path"), feature.position

    pairs = [(piece, one) for piece in pieces_of(root.case) for one in piece.telling]
    if not pairs:
        return []
    piece, feature = max(pairs, key=oddity)
    return [piece.slot if feature.name == "present" else f"{piece.slot}-{feature.kin}"]


def _may_refuse(root: Root, shape: str, standard: str | None) -> bool:
    """A check may draw its own line around whole kinds of URL. A parser may need a scheme."""
    pieces = pieces_of(root.case)
    features = [one for piece in pieces for one in piece.telling]
    if standard:
        return False
    if any(one.refusable == "all" for piece in pieces for one in piece.features):
        return True
    if root.case.build or root.case.base is not None:
        return False
    is_hostless = any(piece.slot == "host" and not piece.text for piece in pieces)
    kept = [one for one in features if not (is_hostless and one.id in ("path", "path-empty"))]
    is_check = shape != "parser" or not ruling_on(root.case.input).whatwg
    return is_check and bool(kept) and all(one.refusable for one in kept)


def _is_inconsistent(root: Root, roots: Roots) -> bool:
    """Whether it takes the first sample of a feature that it refuses here."""
    for piece in pieces_of(root.case):
        for feature in piece.features:
            is_basic = feature.name == "present" and root.breach.symptom == "refused"
            if (feature.uniform or is_basic) and piece.text != feature.samples[0]:
                for other in with_text(root.case, piece, feature.samples[0]):
                    if all(one.symptom == "lenient" for one in roots.breaches(other)):
                        return True
    return False


def _weight(root: Root) -> int:
    _, component, symptom, *_ = breach = root.breach
    if symptom in REWRITES:
        return _HABIT
    if breach.nature == SLIGHT:
        return _DATA - 6 if component == "host" else _SPELLING
    if breach.law in ("no-crash", "linear-time"):
        return _CRASH
    if symptom in _VERBS or symptom == "ignored":
        return _REFUSAL
    if component in ("host", "port", "scheme") or (symptom, component) == ("inherited", "userinfo"):
        return _DESTINATION
    return _UNSETTLED if breach.aspect in ("again", "params") else _DATA


def _harm(root: Root) -> int:
    rarity = _rarity(root)
    if root.breach.symptom == "injected" and root.breach.detail:
        rarity = UNUSUAL  # whoever supplies the value picks it
    return _weight(root) - _PENALTIES[rarity] - min(2 * len(pieces_of(root.case)), 8)


def _effect(root: Root, is_coarse: bool) -> str:
    case, (_, component, symptom, _, _, detail, _) = root
    operation = f"set-{case.build.component}" if case.build else "join" * (case.base is not None)
    if symptom in REWRITES:
        return symptom
    if symptom == "crash":
        return slug(f"crash {detail}")[:80]
    if symptom in _VERBS or symptom in ("injected", "brackets-lost", "hang", "adds-scheme"):
        return slug(f"{operation} {_VERBS.get(symptom, symptom)}")
    if root.breach.nature == SLIGHT and component == "fragment":  # one quoter writes them both
        component = "query"
    if is_coarse and root.breach.nature == VAGUE:
        symptom = "wrong"
    is_its_own = case.build and case.build.component == component
    return slug(f"{operation} {'' if is_its_own else component} {symptom}")


def _name(root: Root, is_bug: bool, standard: str | None) -> str:
    breach, pieces = root.breach, pieces_of(root.case)
    features = [name for piece in pieces for name in _names(piece)]
    is_exotic = _rarity(root) == EXOTIC and standard != "whatwg"
    is_coarse = is_exotic or len(features) > 1
    effect = _effect(root, is_coarse)
    if breach.symptom in ("crash", "slow", "adds-scheme") or breach.nature == SLIGHT:
        return effect
    if is_bug and is_exotic:
        is_apart = breach.is_total or breach.component == "port"
        return f"{effect}-on-odd-input" if is_apart else "text-changed-on-odd-input"
    if breach.nature == TELLING:
        return effect
    if not is_bug:
        features = _oddest(root)
    elif is_coarse:
        features = [*dict.fromkeys("base-" * (one.place == "base") + one.slot for one in pieces)]
    link = "-" if breach.symptom in _VERBS else "-on-"
    return link.join(filter(None, [effect, "-and-".join(features)]))[:150].rstrip("-")


def cause_of(root: Root, roots: Roots, shape: str, standard: str | None) -> Cause:
    case, breach = root
    law, is_bug = breach.law, breach.nature != CHOICE
    if breach.symptom == "refused":
        is_bug = not _may_refuse(root, shape, standard)
    if breach.symptom in ("refused", "strict") and not (case.build or standard):
        is_ordinary = _rarity(root) < EXOTIC and not _may_refuse(root, shape, None)
        if is_ordinary and _is_inconsistent(root, roots):
            law, is_bug = "consistent", True
    name = _name(root, is_bug, standard)
    features = tuple(one for piece in pieces_of(case) for one in _names(piece))
    _, size, oddity, *_ = weight(case)
    distance = 4 * size + oddity % 100 // 2
    family = breach.symptom if breach.nature in (TELLING, SLIGHT) else _effect(root, True)
    if not is_bug:
        return Cause(f"choice-{name}", f"choice-{family}", law, False, 0, features, distance)
    return Cause(name, family, law, True, _harm(root), features, distance)
