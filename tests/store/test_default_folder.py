"""`urlrift-runs/` stays out of the user's repository and test suite."""

import pytest


@pytest.mark.slow
def test_git_and_pytest_pass_over_it_unless_a_test_is_named(urlrift, tool, tmp_path):
    (tmp_path / "mine.py").write_text("def check(url):\n    return 'app.example' in url\n")
    (tmp_path / "test_mine.py").write_text("def test_mine():\n    pass\n")
    flags = "--allow app.example --consumer ref-whatwg --runs 200 --seed 1 --jobs 1"
    assert urlrift("audit", "--validator", "mine.py:check", *flags.split()).returncode == 1
    done = tool("python", "-m", "pytest", "-p", "no:urlrift")
    assert done.returncode == 0 and "1 passed" in done.stdout
    repro = next(tmp_path.glob("urlrift-runs/*/repro/test_*.py"))
    for named in (repro, repro.parent):
        assert tool("python", "-m", "pytest", "-x", str(named)).returncode == 1
    tool("git", "init")
    untracked = tool("git", "status", "--short").stdout
    assert "mine.py" in untracked and "urlrift-runs" not in untracked
