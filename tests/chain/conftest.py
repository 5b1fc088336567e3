import re
import shutil
import subprocess
from contextlib import closing, contextmanager
from dataclasses import asdict

import pytest

from urlrift.chain import approaches, bypass, targets
from urlrift.chain.plan import Plan, name_of
from urlrift.chain.question import AccessRule
from urlrift.chain.rig import Rig
from urlrift.chain.stack import missing
from urlrift.chain.stack.proxy import EXAMPLE_PORT
from urlrift.chain.wording import served
from urlrift.questions import open_results


class Running:
    """A plan's servers in the test's own process, which spares the triage of mere differences."""

    def __init__(self, plan, rig, notices, require):
        self.rig, self.notices, self._require = rig, notices, require
        self.chains = {name_of(pair): chain for pair, chain in rig.chains.items()}
        pairs = {name: served(chain) for name, chain in self.chains.items()}
        self.question = AccessRule(plan, pairs=pairs)
        self.gaps = [gap for chain in self.chains.values() for gap in chain.survey.gaps]

    def bypasses(self, sweep=None):
        """The first finding of each guard, by its target. By default, only routes are tried."""
        found = {}
        for pair, chain in self.rig.chains.items():
            for guard in chain.survey.guards:
                ways = (approaches.straight, approaches.roundabout)
                tried = sweep or [one for way in ways for one in way(guard, chain.survey)]
                sendable = filter(targets.on_the_wire, tried)
                if target := next((t for t in sendable if self.rig.breaks(pair, guard, t)), None):
                    finding = bypass.explain(self.rig, pair, guard, target)
                    found[finding.case.input] = finding
                    self.confirm(finding)
        return found

    def confirm(self, finding):
        """Runs each curl line of a bypass, where it can reach nothing but the chain."""
        lines = self.question.requests(finding)
        assert [name for name, _ in lines] == [one.parser for one in finding.behaviours]
        for (name, line), behaviour in zip(lines, finding.behaviours, strict=True):
            servers = self.chains[name].servers
            self._require(servers.network.is_empty and shutil.which("curl"), "curl in a namespace")
            ports = servers.front.ports
            line = re.sub(
                r"(?<=1:)80\d\d", lambda p, to=ports: str(to[int(p[0]) - EXAMPLE_PORT]), line
            )
            command = servers.network.inside(["sh", "-c", line], {})[0]
            output = subprocess.run(command, capture_output=True, timeout=30).stdout
            answers = [one.partition(b"\r\n\r\n")[2] for one in output.split(b"HTTP/1.1 200")[1:]]
            if behaviour.effect.startswith(("leaves", "shares")):
                assert len(answers) == 2 and answers[0] == answers[1], (line, output)
            expected = {"runs": b"guarded", "reads": b"decoy", "leaves": b"private", "shares": b""}
            expected["reaches"] = b"private-notes"
            assert expected[behaviour.effect.split()[0]] in answers[-1], (line, output)


@pytest.fixture
def running(require, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    @contextmanager
    def start(proxies, apps=("go",), **options):
        plan = Plan(tuple(proxies), tuple(apps), folder=str(tmp_path), **options)
        for name in (*(stage for proxy in proxies for stage in proxy.split(">")), *apps):
            require(not missing(name), name)
        notices = []
        with closing(Rig(plan, notices.append)) as rig:
            yield Running(plan, rig, notices, require)

    return start


@pytest.fixture
def confirm_run(running, tmp_path):
    """Starts the servers of a run folder again, and runs the curl lines that it holds."""

    def confirm(folder):
        results = open_results(tmp_path / folder)
        plan = asdict(results.question.chain)
        del plan["folder"]
        with running(**plan) as chain:
            chain.question = results.question
            bypasses = [one for one in results.findings if one.kind == "bypass"]
            for finding in bypasses:
                chain.confirm(finding)
                text = (tmp_path / folder / "repro" / f"{finding.id}.txt").read_text()
                for name, line in results.question.requests(finding):
                    assert f"== {name}\n" in text and line in text
        return len(bypasses)

    return confirm
