"""What a check's first answers show: whether they make sense, and whether they are URLs to use."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from urlrift.audit.claims import UNWANTED, Check, returned
from urlrift.audit.policy import Policy
from urlrift.audit.required import leads_alike
from urlrift.errors import UsageError
from urlrift.generate.home import Home
from urlrift.parsers.probing import kind_of_result
from urlrift.text import clipped, quoted

_REMEDY = "have it return True or False, or the URL to use, and refuse with False or ValueError"


def keeps(check: Check, text: str, policy: Policy) -> bool:
    """Whether it accepts the URL. To answer with its fallback is to refuse."""
    verdict = check.verdict(text)
    if check.passed(text, verdict) is None:
        return False
    answer = returned(verdict) if verdict.built or check.rewrites else None
    return not answer or answer != check.fallback or leads_alike(text, answer, policy)


def require_sense(check: Check, ordinary: str) -> None:
    """An error message is true, and so would make a bypass of every URL that it refuses."""
    usual = returned(check.verdict(ordinary))
    verdicts = {text: check.verdict(text) for text in (ordinary, *UNWANTED)}
    times = Counter(map(returned, verdicts.values()))
    for text, verdict in verdicts.items():
        answer, (fault, _, words) = returned(verdict), (verdict.error or "").partition(": ")
        if verdict.outcome == "crash" and fault == "WrongType":
            raise UsageError(f"the validator's answer for {text} makes no sense: {words}")
        # One word that comes once may be the input, less what a sanitiser took out.
        is_stock_phrase = answer != usual and (times[answer] > 1 or " " in (answer or ""))
        if answer and is_stock_phrase and kind_of_result(answer, text) == "message":
            raise UsageError(
                f"the validator answers {text} with {quoted(clipped(answer, 80))}, an error "
                f"message that would count as true; {_REMEDY}"
            )


def returns_urls(check: Check, homes: Sequence[Home], policy: Policy) -> bool:
    """A check that returns the host or "ok" only says yes, and its input is what gets used."""
    for text in map(str, homes):
        if not (answer := returned(check.verdict(text))):
            continue
        is_absolute = re.match(r"(?i)[a-z][a-z0-9+.-]*:/", answer)
        is_relative = answer.startswith("/") or leads_alike(text, answer, policy)
        if is_absolute or (policy.page and is_relative):
            return True
        if policy.purpose == "origin" and answer == "*":
            return True
    # One that cuts off its own origin answers a home with a bare word, and a longer path with more.
    for home in homes if policy.page else ():
        deeper = str(home._replace(tail=f"{home.tail.rstrip('/')}/x/y"))
        if (returned(check.verdict(deeper)) or "").endswith("x/y"):
            return True
    return check.fallback is not None and not any(returned(check.verdict(str(h))) for h in homes)


def untested(check: Check, homes: Sequence[Home], policy: Policy) -> Iterator[str]:
    """What it lets through that this audit has no reason to judge."""
    answers = (returned(check.verdict(str(home))) or str(home) for home in homes)
    if policy.page is None and any(answer.startswith("/") for answer in answers):
        yield "the validator accepts or returns relative URLs, which only --base puts to the test"
    script = UNWANTED[1]
    if policy.purpose == "redirect" and (
        check.passed(script) and returned(check.verdict(script)) in (None, script)
    ):
        yield (
            "the validator accepts javascript: URLs. A browser follows none in a Location "
            "header, but if the URL also reaches a link or a script, audit with --for link"
        )
