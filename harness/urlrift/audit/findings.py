"""Words a reduced bypass as a finding."""

import re
from collections.abc import Mapping, Sequence

from urlrift.audit import causes, passes
from urlrift.audit.causes import Bypass
from urlrift.audit.claims import is_client
from urlrift.audit.policy import Policy
from urlrift.model import Behaviour, Case, Clutter, Finding, Reading
from urlrift.text import listed, quoted


def finding_of(
    bypass: Bypass,
    validator: str,
    consumers: Sequence[str],
    readings: Mapping[str, Reading],
    policy: Policy,
) -> Finding:
    case = Case(bypass.text, policy.base)
    breaches = {name: policy.breach(readings[name]) for name in consumers}
    misled = tuple(name for name, one in breaches.items() if one and one[0] == bypass.rule)
    held = tuple(name for name in consumers if name not in misled)
    trick, rule = causes.TRICKS[causes.leading(bypass.tricks)], causes.RULES[bypass.rule]
    is_odd = bypass.id.endswith("-unchecked") and not re.match(r"[a-z]+:|/\w", bypass.text)
    what = "a malformed URL" if is_odd else trick["what"]
    component, title = bypass.component, f"The validator accepts {what}"
    value = quoted(getattr(bypass.reading, component) or "the default")
    result = f", returns {quoted(bypass.passed)}" * (bypass.passed != bypass.text)
    deed, verdict = f"{bypass.consumer} reads", f"Outside the policy for {listed(misled)}."
    if is_client(bypass.consumer) and bypass.reading.scheme not in ("http", "https"):
        deed = "a client that opens such URLs, as curl may, reads"
        verdict = "Outside the policy, whether or not your client opens this scheme."
    return Finding(
        id=bypass.id,
        severity="high",
        component=component,
        kind="bypass",
        cause=f"{title}{result}, and {deed} the {component} as {value}: "
        f"{policy.violation(bypass.reading)}.",
        case=case,
        readings=readings,
        follows={},
        groups=tuple(filter(None, ((validator,), misled, held))),
        concerned=(validator, bypass.consumer),
        behaviours=tuple(Behaviour(n, component, "bypass", (), "high", case) for n in misled),
        title=title,
        verdict=verdict,
        category=rule["class"],
        impact=rule["impact"],
        defence=f"{trick['why']} {causes.advice_in_words(policy)}",
        reach=bypass.reach,
        clutter=Clutter(distance=passes.oddness(bypass)),
    )
