import sys
from contextlib import closing
from pathlib import Path

import pytest

from urlrift.errors import UsageError
from urlrift.model import Build, Case
from urlrift.parsers.catalogue import builtin
from urlrift.parsers.child import ChildParser
from urlrift.parsers.panel import LocalParser, Panel, served
from urlrift.parsers.recipes import CommandRecipe
from urlrift.parsers.spec import Child

SERVER = (sys.executable, str(Path(__file__).parents[1] / "fakes" / "server.py"))


def fake(command):
    return Child("fake", command, CommandRecipe(command))


@pytest.fixture
def child():
    with closing(ChildParser(fake((*SERVER, "1")), 1)) as parser:
        yield parser


def test_handshake_and_readings_pass_through_chatter(child):
    [reading] = child.read([Case("chatter")])
    assert (child.info.version, reading.path, reading.port) == ("1.2", "chatter", "81")


@pytest.mark.parametrize(
    ("text", "outcome", "error"),
    [
        ("die", "crash", "exited with status 3"),
        ("hang", "hang", "Timeout"),
        ("short", "crash", "Protocol"),
        ("stale", "crash", "Protocol"),
        ("mistyped", "crash", "Protocol"),
    ],
)
def test_only_the_guilty_case_is_blamed(child, text, outcome, error):
    before, guilty, after = child.read([Case("a"), Case(text), Case("b")])
    assert (before.path, guilty.outcome, after.path) == ("a", outcome, "b")
    assert error in guilty.error
    assert child.read([Case(text)])[0] is guilty  # remembered, so not suffered twice


def test_request_larger_than_a_pipe(child):
    texts = [str(n) * 60_000 for n in range(10)]
    assert [reading.path for reading in child.read([*map(Case, texts)])] == texts


def test_abstains_on_what_cannot_arrive_intact(child):
    cases = [Case("\0"), Case("\ud800"), Case("a", "b"), Case("a", None, Build("user", "u"))]
    assert [r.outcome for r in child.read([*cases, Case("é")])] == ["abstain"] * 4 + ["ok"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ((*SERVER, "9"), "speaks protocol 9"),
        ((sys.executable, "-c", "exit('no library')"), "no handshake: no library"),
        (("./absent",), "does not start"),
    ],
)
def test_child_that_does_not_start(command, cause):
    with pytest.raises(UsageError, match=cause):
        ChildParser(fake(command), 1)


def test_adapter_reads_the_same_in_a_child():
    spec = builtin("furl")
    cases = [Case("http://u@a.example:81/\0\ud800?k=v&j"), Case("../x", "http://a.example/b/")]
    cases += [Case("http://[/"), Case("http://a.example/", None, Build("segment", "a/b"))]
    with closing(ChildParser(served(spec), 10)) as child:
        assert child.read(cases) == LocalParser(spec).read(cases)


def test_an_answer_that_nobody_reads_does_not_reach_the_next_case(child):
    child.foresee([Case("a")])
    assert child.read([Case("b")])[0].path == "b"
    child.foresee([Case("die")])
    assert child.read([Case("c")])[0].path == "c"


MEETING = """
import json, pathlib, sys, time
mine, other = map(pathlib.Path, sys.argv[1:])
def meet(stage):
    mine.with_suffix(stage).touch()
    while not other.with_suffix(stage).exists():
        time.sleep(0.01)
meet(".started")
print('{"protocol": 1}', flush=True)
for line in sys.stdin:
    meet(".asked")
    print(json.dumps({"seq": json.loads(line)["seq"], "readings": [{"outcome": "ok"}]}), flush=True)
"""


def test_children_start_and_work_side_by_side(tmp_path):
    """Neither of these goes on until the other has got as far."""
    a, b = str(tmp_path / "a"), str(tmp_path / "b")
    specs = [fake((sys.executable, "-c", MEETING, *pair)) for pair in ((a, b), (b, a))]
    with closing(Panel(specs, 5)) as panel:
        assert [one.outcome for one in panel.read([Case("x")], False)[0]] == ["ok", "ok"]


@pytest.mark.slow
def test_waiting_for_one_hang_gives_no_other_child_more_time():
    slow = MEETING.replace('meet(".started")', "").replace('meet(".asked")', "time.sleep(1.5)")
    specs = [fake((*SERVER, "1")), fake((sys.executable, "-c", slow, "a", "b"))]
    with closing(Panel(specs, 1)) as panel:
        assert [one.outcome for one in panel.read([Case("hang")], False)[0]] == ["hang", "hang"]
