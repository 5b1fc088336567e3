"""Writes a root up as a finding: the call, what it gave, what is right, and why."""

import re
from collections.abc import Sequence

from urlrift.laws.breach import ELSEWHERE, SLIGHT, SYMPTOMS, Breach
from urlrift.laws.causes import Cause
from urlrift.laws.rewrites import REWRITES
from urlrift.laws.standards import STANDARDS, ruling_on
from urlrift.model import Behaviour, Case, Clutter, Finding, Judgement, Reading
from urlrift.reference.whatwg import parse_form
from urlrift.text import clipped, listed, quoted

_LAWS = {
    "no-crash": "No input may crash or hang it: it should answer, or refuse in its usual way.",
    "linear-time": "Time should grow in step with length, or one long URL can stall a server.",
    "accepts-valid": "The URL is valid by {}.",
    "consistent": "The URL is sound by {}, and it accepts the same one in a plainer form.",
    "keeps-meaning": "That is what the URL means by {}.",
    "join": "That is how the reference resolves by {}.",
    "round-trip": "A parser must read its own output as it read the input.",
    "idempotent": "A second pass must change nothing, or equal URLs do not compare equal.",
    "setter": "A setter changes only its own component, and the value comes back as it went in.",
    "standard": "That is the result by {}.",
}
_KINDS = {"crash": "crash", "hang": "hang", "slow": "hang"}


def function_in(subject: str) -> str | None:
    """The function that a SPEC names, if it names one."""
    found = re.search(r"[^:@]:(?!npm:)([\w$.]+)(@|$)", subject.partition("@npm:")[0])
    return found[1] if found and not re.fullmatch(r"npm:[^:]*", subject) else None


def _default_export(subject: str) -> str | None:
    """`npm:normalize-url` has no name for its function, and is imported as `normalizeUrl`."""
    package = re.match(r"npm:(?:@[^/]+/)?([^@:]+)", subject)
    return re.sub(r"\W+(\w?)", lambda found: found[1].upper(), package[1]) if package else None


def call_of(subject: str, case: Case) -> str:
    if case.build:
        return f"set_{case.build.component}({quoted(case.input)}, {quoted(case.build.value)})"
    if case.base is not None:
        return f"join({quoted(case.base)}, {quoted(case.input)})"
    return f"{function_in(subject) or _default_export(subject) or 'parse'}({quoted(case.input)})"


def _either(values: Sequence[str | None]) -> str:
    return " or ".join(map(quoted, values))


def outcome_in_words(breach: Breach, reading: Reading, again: Reading | None) -> str:
    """What the call gave, and what is right."""
    result, aspect, right = reading.built or reading, breach.aspect, breach.right
    if reading.outcome == "hang":
        return "it does not answer before the deadline" * (breach.symptom == "slow")
    if breach.symptom == "slow":
        return "four times the length takes over nine times as long"
    if result.outcome != "ok" or (aspect == "accept" and reading.refused):
        if (reading.error or "").endswith(": refused"):  # it raised nothing
            return ""
        error = clipped(reading.error or f"its {listed(sorted(reading.refused))} refuses", 160)
        return f"it gives {error}" + f", and {_either(right)} is right" * bool(right)
    if aspect == "again" and again:
        second = quoted(again.href) if again.outcome == "ok" else clipped(again.error or "", 160)
        return f"it gives {quoted(result.href)}, and for that {second}"
    if aspect == "params":
        pairs = clipped(str([*(reading.params or ())])), clipped(str(parse_form(right[0] or "")))
        return f"it gives {pairs[0]}, and {pairs[1]} is right"
    if not right or breach.symptom in REWRITES:  # a rewrite may be meant, so nothing else is right
        return f"it gives {quoted(result.href)}" if result.href else ""
    if breach.symptom == "held-otherwise":
        held = quoted(getattr(result, aspect))
        return f"it gives the {aspect} {held}, but writes {quoted(result.href)}"
    label = "" if aspect == "href" else f"the {aspect} "
    return f"it gives {label}{quoted(getattr(result, aspect))}, and {_either(right)} is right"


def _why(cause: Cause, case: Case, standard: str | None) -> str:
    ruling, asked = ruling_on(case.input, case.base), [standard] if standard else STANDARDS
    accepting = listed([STANDARDS[one] for one in asked if ruling.by(one)])
    if not cause.is_bug:
        return f"This is a choice. The URL is accepted by {accepting or 'neither standard'}."
    if accepting or "{}" not in _LAWS[cause.law]:
        return _LAWS[cause.law].format(accepting)
    if standard == "whatwg":
        return "The URL Standard refuses it."
    return "It is no valid URL. To refuse it would be right too, but not to change its meaning."


def _impact(breach: Breach, cause: Cause) -> str:
    if not cause.is_bug:
        return "Another component that reads the same URL may choose otherwise."
    if breach.law in ("no-crash", "linear-time"):
        return "Whoever supplies a URL can make the caller fail or stall."
    if breach.component == "accept":
        return "A sound URL is turned away, or a bad one is let in."
    if breach.identity[:2] == ("userinfo", "inherited"):
        return "The base's credentials go to another host."
    if breach.detail == ELSEWHERE or breach.component == "port":
        return "A request goes to another place than the URL names."
    if breach.nature == SLIGHT:
        return "Servers, caches and signatures that tell the two spellings apart see another URL."
    return "The URL comes out with another meaning, or with none."


def _remedy(cause: Cause, suspects: Sequence[str]) -> str:
    if not cause.is_bug:
        return "Nothing needs fixing."
    return f"Look at {listed(suspects, 6)}." if suspects else "Fix it, or declare it as intended."


def finding_of(
    subject: str,
    case: Case,
    breach: Breach,
    cause: Cause,
    readings: tuple[Reading, Reading | None],
    standard: str | None,
    tokens: Sequence[str] = (),
    suspects: Sequence[str] = (),
) -> Finding:
    """`readings` are that of the case, and that of what the subject wrote."""
    reading, again = readings
    words = SYMPTOMS[breach.symptom].words.format(breach.component)
    outcome = outcome_in_words(breach, reading, again)
    features = ", ".join(one.replace("-", " ") for one in cause.features)
    effect = f"{breach.symptom} on {features}" if features else breach.symptom
    kind = "unstable" if breach.aspect == "again" else _KINDS.get(breach.symptom, "value")
    return Finding(
        id=cause.id,
        severity=cause.severity,
        component=breach.component,
        kind="accept" if breach.component == "accept" else kind,
        cause=f"{call_of(subject, case)} {words}" + f": {outcome}" * bool(outcome) + ".",
        case=case,
        readings={subject: reading._replace(reread=again) if kind == "unstable" else reading},
        follows={},
        groups=((subject,),),
        concerned=(subject,),
        behaviours=(Behaviour(subject, breach.component, effect, (), cause.severity, case),),
        title=f"It {words}" + f" ({features})" * bool(features),
        verdict=_why(cause, case, standard),
        category=None,
        impact=_impact(breach, cause),
        defence=_remedy(cause, suspects),
        tokens=tuple(tokens),
        clutter=Clutter(distance=cause.distance),
        family=cause.family,
        judgement=Judgement(
            "bug" if cause.is_bug else "choice",
            cause.law,
            breach.symptom,
            cause.harm,
            breach.aspect,
            breach.right,
            tuple(suspects),
        ),
    )
