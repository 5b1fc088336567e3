"""One way in which a subject fails on a case, and what each kind of failure amounts to."""

import re
from typing import NamedTuple

from urlrift.laws.rewrites import REWRITES

# What a symptom says of its cause. A VAGUE one may be the shadow of another bug, and a DISTINCT one
# is not. A TELLING one names the mend, whatever brought it out. A SLIGHT one loses no data.
VAGUE, DISTINCT, TELLING, SLIGHT, CHOICE = "vague", "distinct", "telling", "slight", "choice"


class Symptom(NamedTuple):
    nature: str
    words: str  # to follow the subject's name; {} is the component


SYMPTOMS = {
    "crash": Symptom(DISTINCT, "crashes"),
    "hang": Symptom(DISTINCT, "gives no answer in time"),
    "slow": Symptom(DISTINCT, "is slow on a repetitive {}"),
    "refused": Symptom(VAGUE, "refuses it"),
    "accepted": Symptom(DISTINCT, "accepts it"),
    "lost": Symptom(VAGUE, "loses the {}"),
    "invented": Symptom(VAGUE, "gives a {} where there is none"),
    "cut-short": Symptom(VAGUE, "cuts the {} short"),
    "runs-on": Symptom(VAGUE, "lets the {} run on"),
    "loses-text": Symptom(VAGUE, "loses part of the {}"),
    "wrong": Symptom(VAGUE, "gets the {} wrong"),
    "ignored": Symptom(DISTINCT, "leaves the {} as it was"),
    "case-changed": Symptom(TELLING, "changes the letter case of the {}"),
    "escaped-twice": Symptom(TELLING, "escapes the {} a second time"),
    "decoded": Symptom(TELLING, "decodes an escape in the {} that must stay"),
    "separator-escaped": Symptom(TELLING, "escapes a delimiter in the {} that must stay bare"),
    "left-bare": Symptom(TELLING, "writes a bare space or control character in the {}"),
    "misencoded": Symptom(DISTINCT, "garbles text in the {} that is not ASCII"),
    "brackets-lost": Symptom(TELLING, "writes an IPv6 address without its brackets"),
    "inherited": Symptom(TELLING, "keeps the {} of the base"),
    "injected": Symptom(TELLING, "writes the value unescaped and unchecked"),
    "dots-kept": Symptom(DISTINCT, "leaves a dot segment in the path"),
    "slashes-merged": Symptom(DISTINCT, "loses an empty segment of the path"),
    "slash-added": Symptom(DISTINCT, "adds an empty segment to the path"),
    "trailing-slash": Symptom(DISTINCT, "changes whether the path ends in a slash"),
    "plus-and-space": Symptom(DISTINCT, "confuses a plus with a space in the {}"),
    "reordered": Symptom(TELLING, "changes the order of the query"),
    "pair-lost": Symptom(VAGUE, "loses a pair of the query"),
    "name-changed": Symptom(TELLING, "changes a name in the query"),
    "held-otherwise": Symptom(DISTINCT, "holds one {} and writes another"),
    "unreadable": Symptom(DISTINCT, "refuses what it wrote"),
    "unsettled": Symptom(DISTINCT, "changes the {} again on a second pass"),
    "empty-lost": Symptom(SLIGHT, "drops an empty {}"),
    "empty-added": Symptom(SLIGHT, "adds an empty {}"),
    "equals-sign": Symptom(SLIGHT, "does not keep `k` apart from `k=`"),
    "empty-pair-lost": Symptom(SLIGHT, "drops an empty pair of the query"),
    "delimiter-escaped": Symptom(SLIGHT, "escapes a reserved character in the {}"),
    "delimiter-unescaped": Symptom(SLIGHT, "unescapes a reserved character in the {}"),
    "respelled": Symptom(SLIGHT, "spells the {} otherwise than the standard does"),
    **{name: Symptom(SLIGHT, f"makes the rewrite {name}") for name in REWRITES},
    "strict": Symptom(CHOICE, "refuses it"),
    "lenient": Symptom(CHOICE, "accepts it"),
    "follows-whatwg": Symptom(CHOICE, "reads the {} as the URL Standard does"),
    "follows-rfc3986": Symptom(CHOICE, "reads the {} as it is written, as RFC 3986 does"),
    "changed": Symptom(CHOICE, "gives another {}"),
    "adds-scheme": Symptom(CHOICE, "guesses a scheme"),
    "navigates": Symptom(CHOICE, "drops the {} along with the path, as a link would"),
}
ELSEWHERE = "elsewhere"  # the wrong host is one that a client could connect to
REFUSALS = ("refused", "strict")
SLASHES = ("slashes-merged", "slash-added", "trailing-slash")
_VARYING = re.compile(r"(?s)(?<!\w)b?(['\"`]).*\1|\S*[^A-Za-z\s]\S*")


def kind_of(component: str, symptom: str) -> str:
    """Vague symptoms differ by accident: how much is lost depends on where the text stands."""
    if symptom in ("lost", "cut-short", "loses-text"):
        return "wrong" if component in ("host", "port") else "lost"
    return {"invented": "wrong", "strict": "refused"}.get(symptom, symptom)


class Breach(NamedTuple):
    law: str
    component: str  # of a URL, or "accept", "params", "href" or "error"
    symptom: str
    aspect: str = "accept"  # where it shows: that, "href", "again", or a component's accessor
    right: tuple[str | None, ...] = ()  # values of that aspect, any of which would do
    detail: str = ""  # the gist of a crash, or ELSEWHERE
    status: str = ""  # between two releases

    @property
    def nature(self) -> str:
        return SYMPTOMS[self.symptom].nature

    @property
    def identity(self) -> tuple[str, ...]:
        return self.component, self.symptom, self.detail, self.status

    @property
    def is_total(self) -> bool:
        """Whether any component may suffer from it."""
        return self.component in ("accept", "error", "scheme", "host")

    def explains(self, other: "Breach") -> bool:
        """Whether `other`, on a case that has more features than this one's, is the same bug."""
        if self.identity == other.identity:
            return True
        if self.status != other.status or other.status == "changed":
            return other.status == "changed"
        is_emptied = self.identity[:2] == ("host", "empty-lost")
        if other.symptom in SLASHES:
            return self.symptom in SLASHES or is_emptied
        if other.symptom == "delimiter-unescaped":
            return (self.component, self.symptom) == (other.component, "decoded")
        if other.symptom in REFUSALS and self.symptom in REFUSALS:
            return True
        if self.component in ("accept", "error") and other.symptom not in (*REFUSALS, "unreadable"):
            return False  # where it gives no result, it cannot give the wrong one
        if other.detail == ELSEWHERE and self.component != "host":
            return False  # no lesser fault accounts for another destination
        is_grave = self.nature not in (SLIGHT, CHOICE) or is_emptied
        is_near = (
            self.is_total
            or self.symptom == "runs-on"
            or other.component in (self.component, "href")
        )
        return (other.nature == VAGUE or other.aspect == "again") and is_grave and is_near


def crash(outcome: str, error: str | None) -> Breach:
    kind, _, message = (error or "").partition(":")
    gist = " ".join([kind, *_VARYING.sub(" ", re.split("[(:]", message)[0]).split()[:6]])
    return Breach("no-crash", "error", outcome, detail=gist if outcome == "crash" else "")
