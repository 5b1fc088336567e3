import math
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from urlrift.audit.policy import Policy
from urlrift.audit.run import Audit, audit_validator
from urlrift.engine.search import Budget

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "validators"
ALLOW = ("--allow", "app.example.com")
FLAWED = {
    "starts_with": "host-name-as-prefix",
    "contains": "host-name-elsewhere",
    "ends_with": "host-name-as-suffix",
    "unanchored_pattern": "host-name-as-prefix",
    "unescaped_dot": "host-dot-replaced",
    "netloc_for_host": "host-userinfo",
    "urlsplit_before_a_browser": "host-backslash",
    "any_scheme": "scheme-unchecked",
    "any_port": "port-unchecked",
    "denylist": "internal-unchecked",
    "ipaddress_on_raw_host": "internal-ipv4-spelling",
    "one_slash": "host-backslash",
    "no_netloc": "host-slash-count",
    "prefix_before_decoding": "path-escape",
    "required_shape": "host-name-elsewhere",
}


@pytest.fixture
def audit(urlrift):
    def run(validator, *options, runs=2000):
        fixed = ("--runs", runs, "--seed", 1, "--jobs", 1, "--out", "run")
        return urlrift("audit", "--validator", validator, *options, *fixed)

    return run


def example(file, name):
    path = EXAMPLES / file
    return f"{path}:{name}", *runpy.run_path(str(path))[name].__doc__.split()


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, timeout=60)


@pytest.mark.slow
@pytest.mark.parametrize("name", FLAWED)
def test_a_flawed_example_is_broken(name, audit, findings_in):
    assert audit(*example("flawed.py", name), "--consumer", "ref-whatwg").returncode == 1
    findings = findings_in("run")
    assert FLAWED[name] in [finding["id"] for finding in findings]
    assert {(finding["kind"], finding["severity"]) for finding in findings} == {("bypass", "high")}
    reaches = [finding["reach"] for finding in findings]
    assert reaches == sorted(reaches, reverse=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["exact_host", "subdomain", "local_path", "public_folder", "public_host"]
)
def test_a_sound_example_holds(name, audit):
    done = audit(*example("sound.py", name), runs=8000)
    assert done.returncode == 0
    assert re.search(r"No bypass: 8,000 inputs tried in .* s, [\d,]+ accepted", done.stdout)


@pytest.mark.slow
def test_the_walk_through_in_the_docs(urlrift, tmp_path):
    statuses = []
    page = (ROOT / "docs" / "audit.md").read_text().partition("## Validators")[0]
    for language, text in re.findall(r"(?s)```(\w+)\n(.*?)```", page):
        if language == "python":
            (tmp_path / "check.py").write_text(text)
            continue
        for line in text.splitlines():
            statuses.append(python("-m", *shlex.split(line), cwd=tmp_path).returncode)
        statuses.append(urlrift("replay", "first").returncode)
    # After each block of commands comes the status of `replay`.
    assert statuses == [1, 0, 1, 0, 0, 0, 1]


def test_a_parser_as_validator(audit, tmp_path):
    assert audit("urllib", *ALLOW, "--consumer", "urllib3").returncode == 1
    done = python("run/repro/host-backslash.py", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_parser_never_bypasses_itself(audit):
    assert audit("ref-whatwg", *ALLOW, "--consumer", "ref-whatwg").returncode == 0


@pytest.mark.slow
def test_a_command_as_validator(audit, tmp_path):
    (tmp_path / "check.py").write_text("""import json, sys
print(json.dumps({"protocol": 1, "name": "check", "capabilities": []}), flush=True)
for request in map(json.loads, sys.stdin):
    local = [case["input"].startswith("/") for case in request["cases"]]
    readings = [{"outcome": "ok" if one else "reject"} for one in local]
    print(json.dumps({"seq": request["seq"], "readings": readings}), flush=True)
""")
    command = f"[{sys.executable!r}, 'check.py']"
    (tmp_path / "urlrift.toml").write_text(f"[parsers]\nmine = {{ command = {command} }}\n")
    done = audit("mine", "--base", "https://a.example/", "--consumer", "requests")
    assert done.returncode == 1, done.stderr
    done = python("run/repro/host-scheme-relative.py", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("return False", ALLOW, "accepted none"),
        ("raise KeyError('setting')", ALLOW, "KeyError"),
        ("return True", (), "should enforce"),
        ("return True", ("--allow", "https://a.example"), "no scheme or port"),
        ("return True", ("--base", "/x"), "absolute"),
    ],
)
def test_set_up_errors(body, options, message, audit, tmp_path):
    (tmp_path / "check.py").write_text(f"def check(url):\n    {body}\n")
    done = audit("check.py:check", *options, runs=200)
    assert done.returncode == 2
    assert message in done.stderr


def test_a_bypass_that_a_fresh_process_lacks_is_left_out(tmp_path):
    (tmp_path / "check.py").write_text(
        "seen = []\ndef check(url):\n    seen.append(url)\n    return len(seen) > 50\n"
    )
    policy, budget = Policy(("a.example",)), Budget(math.inf, 250)
    folder = audit_validator(
        Audit(f"{tmp_path}/check.py:check", policy, ("ref-whatwg",), budget, out=tmp_path / "run")
    )
    assert not folder.findings()
    assert folder.run().settings.unconfirmed


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "len(url) > 200 or ORIGIN.match(url)",
        "len(url) > 4096 or ORIGIN.match(url)",
        "ORIGIN.match(url) or re.fullmatch(r'https://app\\.example\\.com:\\w{200,}', url[:255])",
    ],
)
def test_a_check_that_gives_up_on_a_long_url_is_broken(body, audit, findings_in, tmp_path):
    origin = r"ORIGIN = re.compile(r'https://app\.example\.com/')"
    (tmp_path / "check.py").write_text(f"import re\n{origin}\ndef ok(url): return bool({body})")
    assert audit("check.py:ok", *ALLOW, "--consumer", "ref-whatwg").returncode == 1
    assert "host-length" in [finding["id"] for finding in findings_in("run")]


def test_an_audit_does_not_list_what_no_client_gives(audit):
    done = audit(*example("sound.py", "exact_host"), "--consumer", "urllib-client")
    assert done.returncode == 0 and "Not compared" not in done.stdout
