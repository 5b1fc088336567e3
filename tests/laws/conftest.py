import pytest

from urlrift.compare.literal import split
from urlrift.engine.work import Batch, Outcome
from urlrift.generate.home import PLAIN_HOME
from urlrift.laws import cases
from urlrift.laws.folding import folded
from urlrift.laws.inspector import TrialInspector
from urlrift.laws.judge import Judge
from urlrift.laws.subject import Subject, abilities_of, manner_of
from urlrift.laws.trial import LawTrial
from urlrift.model import ParserInfo, Reading
from urlrift.parsers.reader import reader
from urlrift.triage.ledger import Ledger, importance


def _read_all(subject, shape):
    """In this process, which the network seal of a user's own subject would spoil."""

    def read(case):
        if shape == "parser":
            return Reading._make(reader(subject, Reading._make)(*case))
        result = subject(case.input)
        if not result:
            return Reading("reject", error="ValueError: refused")
        return Reading("ok") if shape == "validator" else Reading("ok", *split(result), href=result)

    return lambda some: list(map(read, some))


@pytest.fixture(scope="session")
def judge_of():
    def make(subject, shape="parser", standard=None):
        read_all, info = _read_all(subject, shape), ParserInfo("mine", shape=shape)
        manner = manner_of(Subject(read_all, info), PLAIN_HOME)
        return Judge(Subject(read_all, info, manner), standard)

    return make


@pytest.fixture(scope="session")
def bugs_of(judge_of):
    """The ranked bugs that the first cases of the sweep show."""

    def find(subject, shape="parser", standard=None, most=3000):
        judge = judge_of(subject, shape, standard)
        abilities = abilities_of(judge.subject, PLAIN_HOME)
        sweep = [*cases.essential_cases(abilities), *cases.all_pairs(abilities)][:most]
        inspector = TrialInspector(LawTrial("mine", judge, lambda _: None), PLAIN_HOME)
        suspects = filter(None, inspector.suspects(sweep, Batch(sweep), Outcome()))
        causes = {id(c): c for one in suspects for c in inspector.causes(one, True)[0]}
        findings = folded(
            Ledger(c.finding() for c in causes.values()).findings(), PLAIN_HOME, shape
        )
        return sorted((f for f in findings if f.judgement.standing == "bug"), key=importance)

    return find
