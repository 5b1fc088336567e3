import shlex

import pytest

CHECK = "def allowed(url):\n    return url.startswith('https://a.example')\n"
ENTRY = """[[audit]]
name = "links"
validator = "check.py:allowed"
allow = ["a.example"]
consumer = ["default"]
"""
FLAGS = ["--validator=check.py:allowed", "--allow=a.example", "--consumer=default"]


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "folder"), [(FLAGS, "run"), ([], "run/links")])
def test_the_guard_command_names_a_panel_as_the_audit_did(
    urlrift, tmp_path, findings_in, flags, folder
):
    (tmp_path / "check.py").write_text(CHECK)
    (tmp_path / "urlrift.toml").write_text("" if flags else ENTRY)
    done = urlrift("audit", *flags, "--runs=200", "--seed=1", "--jobs=1", "--out=run")
    assert done.returncode == 1, done.stderr
    words = shlex.split(findings_in(folder)[0]["remedy"])
    assert words[words.index("-p") :] == ["-p", "default"]
