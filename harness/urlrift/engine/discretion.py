"""Keeps the strings harvested from the user's source out of what a run stores.

They are for the search alone: a settings module holds passwords beside its host names. Mutation
breaks words up, so a text *spells* a word if it shares any four characters in a row with it that
urlrift's own cases lack.

An example that spells a word is dropped. A finding keeps a word of the subject's own file, since
reduction has shown that it needs it. Any other word is replaced by its label, which says where it
stands and lets `replay` put it back.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from urllib.parse import unquote

from urlrift.engine.redaction import edited, text_of
from urlrift.model import URL_COMPONENTS, Case, Finding, Hint

_RUN = 4
LABEL = re.compile(r"\{[^{}]+\.(?:py|[cm]?[jt]s|[jt]sx|json):\w+\.\d+\}")


def _runs(text: str) -> set[str]:
    text = text.lower()
    return {text[start : start + _RUN] for start in range(len(text) - _RUN + 1)}


def _masked(text: str, secret: set[str]) -> str:
    starts = (start for start in range(len(text)) if text[start : start + _RUN].lower() in secret)
    hidden = {start + step for start in starts for step in range(_RUN)}
    return "".join("x" if at in hidden else character for at, character in enumerate(text))


def revealed(case: Case, hints: Sequence[Hint]) -> Case:
    words = {hint.label: hint.word for hint in hints}
    found: Case = edited(case, lambda text: LABEL.sub(lambda one: words.get(one[0], one[0]), text))
    return found


class Discretion:
    def __init__(self, hints: Sequence[Hint], public: Callable[[], Iterable[Case]]) -> None:
        """`public` gives cases that hold nothing from the user's source."""
        known = _runs("\n".join(map(text_of, public()))) if hints else set()
        self._runs = {hint: runs for hint in hints if (runs := _runs(hint.word) - known)}
        self._secret = set[str]().union(*self._runs.values())
        self._own = set[str]().union(*(runs for hint, runs in self._runs.items() if hint.own))

    @property
    def has_words(self) -> bool:
        return bool(self._secret)

    def _found_in(self, case: Case) -> set[str]:
        text = LABEL.sub("\n", text_of(case))
        return (_runs(text) | _runs(unquote(text))) & self._secret

    def spells(self, case: Case) -> bool:
        return bool(self._secret and self._found_in(case))

    def masked(self, case: Case) -> Case:
        return edited(case, lambda text: _masked(text, self._secret)) if self.spells(case) else case

    def labelled(self, case: Case) -> Case | None:
        """With labels for its words. None if it holds a broken one."""
        if self.spells(case):
            case = edited(case, _labeller(list(self._runs), set()))
        return None if self.spells(case) else case

    def finding(self, finding: Finding) -> Finding:
        if not (borrowed := {hint: runs - self._own for hint, runs in self._runs.items()}):
            return finding
        cases = [finding.case, *(one.case for one in finding.behaviours)]
        spelled = set[str]().union(*map(self._found_in, cases))
        text = "\n".join(map(text_of, cases)).lower()
        needed = [
            hint
            for hint, runs in borrowed.items()
            if runs and (hint.word.lower() in text or any(map(str.isalnum, runs & spelled)))
        ]
        return _withheld(finding, needed, borrowed) if needed else finding


def _labeller(hints: Sequence[Hint], fragments: set[str]) -> Callable[[str], str]:
    labels = {hint.word: hint.label for hint in hints}
    longest_first = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    words = re.compile(f"({longest_first or '(?!)'})")

    def edit(text: str) -> str:
        pieces = enumerate(words.split(text))
        return "".join(labels[one] if n % 2 else _masked(one, fragments) for n, one in pieces)

    return edit


def _withheld(finding: Finding, needed: list[Hint], runs: dict[Hint, set[str]]) -> Finding:
    edit = _labeller(needed, set[str]().union(*(runs[hint] for hint in needed)))
    words = " ".join(hint.word.lower() for hint in needed)
    parts = [
        "withheld" if part in words and part not in (*URL_COMPONENTS, "and") else part
        for part in finding.id.split("-")
    ]
    if judgement := finding.judgement:
        judgement = replace(judgement, right=edited(judgement.right, edit))
    return replace(
        finding,
        judgement=judgement,
        family="withheld" if finding.family else "",
        id=re.sub("(-withheld)+", "-withheld", "-".join(parts)),
        case=edited(finding.case, edit),
        readings={name: edited(one, edit) for name, one in finding.readings.items()},
        behaviours=tuple(
            one._replace(case=edited(one.case, edit), effect=edit(one.effect))
            for one in finding.behaviours
        ),
        title=edit(finding.title),
        cause=f"{edit(finding.cause)} It needs the string at {needed[0].label}, which is withheld.",
        verdict=edit(finding.verdict),
        clutter=finding.clutter._replace(impure=True),
    )
