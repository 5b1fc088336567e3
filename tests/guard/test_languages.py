"""The rendered files, run by their own languages."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from urlrift.audit.policy import Policy
from urlrift.audit.purposes import checked
from urlrift.compare import addresses
from urlrift.errors import UsageError
from urlrift.generate.grammar import random_cases
from urlrift.guard import inputs, rendering, subject
from urlrift.guard.languages import language_of
from urlrift.guard.policy_rules import required_by
from urlrift.guard.restrictions import RESTRICTIONS
from urlrift.guard.target import Target
from urlrift.model import Case
from urlrift.parsers.panel import Panel
from urlrift.parsers.pinned import served

POLICY = checked(Policy(purpose="ssrf", internal=("45.0.0.0/8", "2a00::/16", "*.corp.example")))
SSRF = replace(
    required_by(POLICY, ()), known_hosts=("münchen.example", "😀"), allowed_addresses=("10.9.9.9",)
)
EVERY_RULE = replace(SSRF, rules=(*RESTRICTIONS.values(), *SSRF.rules))
HOMES = inputs.homes_in(SSRF, POLICY, None)
RUNNERS = {
    ".py": ("python", "test_g.py"),
    ".cjs": ("node", "--test"),
    ".mjs": ("node", "--test"),
    ".go": ("go", "test", "."),
}


def target_at(path):
    return Target.at(path, language_of(None, path))


def answers_to(texts, subset, suffix, folder, tool):
    """From each text to itself, or to the reason for its refusal."""
    tool(RUNNERS[suffix][0], "version" if suffix == ".go" else "--version")
    spec = subject.drafted(subset, target_at(folder / f"g{suffix}"), folder)
    with closing(Panel([served(spec) if suffix == ".py" else spec], 10)) as panel:
        readings = panel.read_with(0, [*map(Case, texts)], False)
    return {
        text: one.href or one.error.rpartition("the URL ")[2]
        for text, one in zip(texts, readings, strict=True)
        if one.outcome != "abstain"
    }


@pytest.mark.parametrize("suffix", [".py", ".mjs", ".go"])
@pytest.mark.parametrize(
    ("block", "admitted"),
    [
        ("::/0", ["8.8.8.8"]),
        ("64:ff9b::/96", ["8.8.8.8", "[2600::1]"]),
        ("::ffff:8.0.0.0/104", ["[2600::1]"]),
    ],
)
def test_a_range_of_ipv6_that_holds_ipv4_is_refused(block, admitted, suffix, tmp_path, tool):
    subset = required_by(checked(Policy(internal=(block,))), ())
    hosts = {f"http://{one}/": one for one in ("8.8.8.8", "[2600::1]", "[64:ff9b::808:808]")}
    answers = answers_to(list(hosts), subset, suffix, tmp_path, tool)
    assert [hosts[url] for url in hosts if answers[url] == url] == admitted


@pytest.mark.parametrize("suffix", [".py", ".mjs", ".go"])
@pytest.mark.parametrize("subset", [SSRF, EVERY_RULE], ids=["ssrf", "every-rule"])
def test_each_language_answers_as_the_description(subset, suffix, tmp_path, tool):
    edges = [
        *addresses.samples(),
        *addresses.last_addresses(),
        *(b[0] - 1 for b in SSRF.internal[1:]),
    ]
    edges += [one for v4 in edges if v4.version == 4 for _, one in addresses.carrying(v4)]
    starts = [HOMES[0].at(one) for one in (*map(addresses.as_host, edges), *SSRF.known_hosts)]
    texts = [*inputs.trials(POLICY, HOMES), *starts, *inputs.drawn("1", 500, SSRF, starts)]
    texts += (case.input for case in random_cases("1", 500, (), ()))
    answers = answers_to(texts, subset, suffix, tmp_path, tool)
    assert len(answers) > 3000 and len(set(answers.values())) > 20
    assert {text: subset.refusal(text) or text for text in answers} == answers


def test_no_internal_address_may_be_dialled():
    inside = [*addresses.samples(), *addresses.last_addresses()]
    inside += [one for v4 in inside if v4.version == 4 for _, one in addresses.carrying(v4)]
    assert [one for one in inside if SSRF.may_dial(str(one))] == []
    assert all(map(SSRF.may_dial, ("8.8.8.8", "64:ff9b::808:808", "2600::1", "10.9.9.9")))


@pytest.mark.parametrize("suffix", RUNNERS)
def test_the_written_tests_pass_and_can_fail(suffix, tmp_path, tool):
    """The header and the examples hold text that would end a comment or a string."""
    hostile = '*/ """ `${x}` \\\n\u2028raise SystemExit(9)\ud800\0😀'
    rules = [replace(SSRF.rules[0], witness=hostile, evidence=hostile), *SSRF.rules[1:]]
    subset, target = replace(SSRF, rules=tuple(rules)), target_at(tmp_path / f"g{suffix}")
    (tmp_path / "go.mod").write_text("module app.example/g\n\ngo 1.18\n")
    tests = rendering.tests_text(subset, target, HOMES)
    target.write(rendering.guard_text(subset, target, [hostile]), tests)
    done = tool(*RUNNERS[suffix])
    assert done.returncode == 0, done.stdout + done.stderr
    if suffix == ".go":
        assert tool("gofmt", "-d", ".").stdout == ""
    weaker = replace(subset, internal=subset.internal[1:])
    target.write(rendering.guard_text(weaker, target), tests)
    assert tool(*RUNNERS[suffix]).returncode == 1


def test_a_file_takes_the_form_of_its_surroundings(tmp_path):
    assert not target_at(tmp_path / "src" / "g.js").is_module
    (tmp_path / "package.json").write_text(json.dumps({"type": "module"}), "utf-8-sig")
    assert target_at(tmp_path / "src" / "g.js").is_module
    assert not target_at(tmp_path / "g.cjs").is_module
    assert target_at(Path(tmp_path, "safety", "g.go")).package == "safety"
    (tmp_path / "a_test.go").write_text("package web_test\n")
    (tmp_path / "server.go").write_text("// Serves.\r\npackage web\r\n")
    assert target_at(tmp_path / "g.go").package == "web"


def test_a_go_package_gets_no_second_check(tmp_path):
    target = target_at(tmp_path / "ssrf.go")
    target.write(rendering.guard_text(SSRF, target), "")
    target_at(tmp_path / "ssrf.go")
    with pytest.raises(UsageError, match=r"ssrf\.go already declares Check"):
        target_at(tmp_path / "redirect.go")
