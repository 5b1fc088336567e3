"""What an audit adds for CI: URLs that have to keep working, and a baseline."""

import ast
import subprocess
import sys

import pytest

from urlrift import audit_items
from urlrift.audit.policy import Policy
from urlrift.audit.required import read_required
from urlrift.errors import UsageError
from urlrift.runs.verdict import exit_status

REDIRECT = ("--for", "redirect", "--base", "https://app.example/login")


def status(results):
    return exit_status(results, None, lambda _: None)


@pytest.mark.parametrize(
    ("refusal", "name"), [("False", "required-refused"), ("'/'", "required-rewritten")]
)
def test_a_check_that_refuses_too_much_fails(audited, check, tmp_path, refusal, name):
    (tmp_path / "keep.txt").write_text("# ours\n/home\n/reset?token=hunter2secret\n/?page=2\n")
    spec = check(f"return url if re.fullmatch('/[a-z]*', url) else {refusal}")
    results = audited(spec, *REDIRECT, "--must-accept", tmp_path / "keep.txt")
    [finding] = results.findings
    assert (status(results), finding.id, finding.count) == (1, name, 2)
    assert "keep.txt:3" in finding.cause and "shown masked" in finding.cause
    stored = (one for one in results.folder.path.rglob("*") if one.is_file())
    assert not [one for one in stored if b"hunter2" in one.read_bytes()]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "holds no URL"), ("/a\n//evil.test/\n", "keep.txt:2: this URL is outside the policy")],
)
def test_a_list_that_cannot_be_kept(tmp_path, text, message):
    (tmp_path / "keep.txt").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_required(str(tmp_path / "keep.txt"), Policy(base="https://app.example/"))


@pytest.mark.slow
def test_a_baseline_fails_only_what_is_new_or_worse(audited, check, tmp_path):
    def allowing(addresses):
        return check(f"return re.fullmatch(r'https://({addresses}|public[.]example)/', url)")

    path = tmp_path / "known.jsonl"
    options = ("--for", "ssrf", "--baseline", path)
    with pytest.raises(UsageError, match="no baseline"):
        audited(allowing("172.16.0.1"), *options)
    assert status(audited(allowing("172[.]16[.]0[.]1"), *options, "--update")) == 0
    terms = {"purpose": "ssrf", "consumers": ["ref-whatwg"], "baseline": path, "runs": 1200}
    assert [item.id for item in audit_items(allowing("172[.]16[.]0[.]1"), **terms)] == ["no-bypass"]
    for more, name in (("127[.]0[.]0[.]1", "unchecked"), ("localhost", "localhost")):
        items = audit_items(allowing(f"172[.]16[.]0[.]1|{more}"), **terms)
        assert [item.id for item in items] == [f"internal-{name}"]
    with pytest.raises(UsageError, match="another policy"):
        audited(allowing("x"), *options, "--port", 443)
    with pytest.raises(UsageError, match="will not be replaced"):
        audited(allowing("x"), "--for", "ssrf", "--baseline", tmp_path / "check.py", "--update")


@pytest.mark.slow
@pytest.mark.parametrize("hole", ["https://127.0.0.1/", "file:///x"])
def test_the_script_of_a_client_s_bypass_fails_until_the_mend(audited, check, tmp_path, hole):
    spec = check(f"return url in ('https://public.example/', {hole!r})")
    [finding] = audited(spec, "--for", "ssrf", consumer="urllib-client", runs=600).findings
    script = tmp_path / f"run0/repro/{finding.id}.py"
    # A script is cut from many modules, so one's name can replace another's.
    body = ast.parse(script.read_text()).body
    named = {(one.name, ast.dump(one)) for one in body if hasattr(one, "name")}
    assert len(named) == len(dict(named))
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 1
    check("return url == 'https://public.example/'")
    assert subprocess.run([sys.executable, "-B", script], capture_output=True).returncode == 0
