"""From a root to its id, its standing and its rank. Roots with one id are one finding.

An id says what goes wrong and on what: `host-wrong-on-host-ipv6`. A telling symptom needs no more
than its name: a doubled escape is one bug whichever escape it is. Exotic roots share a few ids.
"""

import re
from typing import NamedTuple

from urlrift.compare.literal import split
from urlrift.laws.breach import CHOICE, SLIGHT, TELLING, VAGUE, kind_of
from urlrift.laws.features import EXOTIC, PLAIN, UNUSUAL, Feature, Piece, pieces_of
from urlrift.laws.harm import harm_of, rarity_of, severity_of
from urlrift.laws.rewrites import REWRITES
from urlrift.laws.roots import Root, Roots, weight, with_text
from urlrift.laws.standards import ruling_on
from urlrift.laws.subject import Subject
from urlrift.triage.rulebook import slug

_FILLER = re.compile(r"[a-z]|x+|example|[0-9a-f]+")
_VERBS = {"refused": "refuses", "strict": "refuses", "accepted": "accepts", "lenient": "accepts"}
_OF_THE_WHOLE = {"injected": "unescaped", "hang": "hang"} | _VERBS
_OF_THE_WHOLE |= {one: one for one in ("brackets-lost", "adds-scheme")}


class Cause(NamedTuple):
    id: str
    family: str
    law: str
    is_bug: bool
    harm: int
    features: tuple[str, ...]
    distance: int  # from the plain case; of two roots with one id, the nearer is shown

    @property
    def severity(self) -> str:
        return severity_of(self.harm)


def _words_in(piece: Piece) -> list[str]:
    """What the reducer could not do without, although no feature covers it."""
    if piece.is_sample or any(one.rarity for one in piece.features):
        return []
    words = re.findall("[a-z]+", re.sub("%..", " ", str(piece.text).lower()))
    return [word for word in words if not _FILLER.fullmatch(word)][:1]


def _label(piece: Piece, name: str) -> str:
    slot = "value" if piece.place == "value" else piece.slot
    return "-".join(["base"] * (piece.place == "base") + [slot] + [name] * (name != "present"))


def _labels(piece: Piece) -> list[str]:
    names = [*(one.name for one in piece.telling), *_words_in(piece)]
    if piece.place == "reference" and str(piece.text).startswith("/"):
        names = ["rooted", *(one for one in names if one != "present")]
    return [_label(piece, name) for name in names or ["present"]]


def _oddest(pairs: list[tuple[Piece, Feature]]) -> tuple[Piece, Feature]:
    return max(pairs, key=lambda pair: (pair[1].rarity, pair[0].slot != "scheme", pair[1].position))


def _effect(root: Root) -> str:
    case, breach = root
    component, symptom = breach.component, kind_of(breach.component, breach.symptom)
    operation = f"set-{case.build.component}" if case.build else "join" * (case.base is not None)
    if symptom in REWRITES:
        return symptom
    if symptom == "crash":
        return slug(f"crash {breach.detail}")[:80].rstrip("-")
    if symptom in _OF_THE_WHOLE:
        return slug(f"{operation} {_OF_THE_WHOLE[symptom]}")
    is_its_own = case.build and case.build.component == component
    return slug(f"{operation} {'' if is_its_own else component} {symptom}")


def _exotic_name(root: Root) -> str:
    case, breach = root
    if breach.component in ("host", "scheme", "port"):
        operation = "join-" * (case.base is not None) + "set-" * bool(case.build)
        return f"{operation}{breach.component.replace('scheme', 'host')}-wrong-on-odd-input"
    if breach.component in ("accept", "error"):
        return f"{_effect(root)}{'' if breach.symptom in _VERBS else '-on'}-odd-input"
    return "text-changed-on-odd-input"


def _name(root: Root, is_bug: bool, standard: str | None) -> str:
    (case, breach), effect, rarity = root, _effect(root), rarity_of(root)
    pairs = [(piece, one) for piece in pieces_of(case) for one in piece.telling]
    if breach.symptom in ("crash", "slow", "adds-scheme", "injected") or breach.nature == SLIGHT:
        return effect
    if not is_bug:
        piece, feature = _oddest(pairs) if pairs else (None, None)
        return effect + (f"-{_label(piece, feature.kin)}" if piece and feature else "")
    if rarity == EXOTIC and standard != "whatwg":
        return _exotic_name(root)
    if breach.nature == TELLING and not rarity:
        return effect
    labels = [label for piece in pieces_of(case) for label in _labels(piece)]
    link = "-" if breach.symptom in _VERBS else "-on-"
    return link.join(filter(None, [effect, "-and-".join(labels)]))[:150].rstrip("-")


def _may_refuse(root: Root, subject: Subject) -> bool:
    """A check may draw its own line around whole kinds of URL. A parser may need a scheme."""
    pieces = pieces_of(root.case)
    if any(one.refusable == "all" for piece in pieces for one in piece.features):
        return True
    picked = {*subject.manner.picks, *["port"] * ("host" in subject.manner.picks)}
    for piece in (one for one in pieces if one.slot in picked):
        if str(piece.text).lower() != getattr(PLAIN, piece.slot):
            return True
    if root.case.build or root.case.base is not None:
        return False
    is_hostless = any(piece.slot == "host" and not piece.text for piece in pieces)
    features = (one for piece in pieces for one in piece.telling)
    frame = ("path",) if split(root.case.input).scheme else ("path", "path-empty")
    kept = [one for one in features if not (is_hostless and one.id in frame)]
    is_check = subject.shape != "parser" or not ruling_on(root.case.input).whatwg
    return is_check and bool(kept) and all(one.refusable for one in kept)


def _is_inconsistent(root: Root, roots: Roots) -> bool:
    """Whether it takes the first sample of a feature that it refuses here."""
    return any(
        all(one.symptom == "lenient" for one in roots.breaches(other))
        for piece in pieces_of(root.case)
        for feature in piece.features
        if feature.uniform or (feature.name, root.breach.symptom) == ("present", "refused")
        if piece.text != feature.samples[0]
        for other in with_text(root.case, piece, feature.samples[0])
    )


def cause_of(root: Root, roots: Roots, subject: Subject, standard: str | None) -> Cause:
    case, breach = root
    law, is_bug = breach.law, breach.nature != CHOICE
    if breach.symptom in ("refused", "strict") and not standard:
        limit = EXOTIC if breach.symptom == "refused" else UNUSUAL
        if _may_refuse(root, subject):
            is_bug = False
        elif not case.build and rarity_of(root) < limit and _is_inconsistent(root, roots):
            law, is_bug = "consistent", True
    name = _name(root, is_bug, standard)
    features = tuple(label for piece in pieces_of(case) for label in _labels(piece))
    _, size, oddity, *_ = weight(case)
    distance = 4 * size + oddity % 100 // 2
    family = (
        _effect(root) if breach.nature == VAGUE or breach.symptom == "crash" else breach.symptom
    )
    if not is_bug:
        return Cause(f"choice-{name}", f"choice-{family}", law, False, 0, features, distance)
    return Cause(name, family, law, True, harm_of(root, subject.shape), features, distance)
