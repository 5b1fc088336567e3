"""The example of docs/architecture.md gets all that the engine offers."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "questions" / "keeps_host.py"


def test_the_docs_show_the_example_as_it_is():
    code = EXAMPLE.read_text().partition("\n\n")[2]
    assert code in (ROOT / "docs" / "architecture.md").read_text()


@pytest.mark.slow
def test_it_is_searched_named_replayed_merged_and_ignored(urlrift, tmp_path, findings_in):
    ask = ("ask", f"{EXAMPLE}:KeepsHost", "-p", "furl", "-p", "ref-whatwg", "--runs", 3500)
    for jobs in (1, 2):
        assert urlrift(*ask, "--seed", 1, "--jobs", jobs, "--out", jobs).returncode == 1
    assert findings_in("1") == findings_in("2")
    found = {finding["id"]: finding for finding in findings_in("1")}
    assert found["idna-deviation"]["input"] == "http://aßb.example/"
    assert urlrift("merge", "1", "2", "--out", "both").returncode == 0
    assert urlrift("replay", "both").returncode == 0
    script = [sys.executable, tmp_path / "both/repro/idna-deviation.py"]
    assert subprocess.run(script, capture_output=True, timeout=60).returncode == 1
    (tmp_path / "urlrift.toml").write_text('[[ignore]]\nparser = "furl"\nreason = "known"')
    assert urlrift(*ask).returncode == 0


def test_only_asking_again_runs_the_questions_code(urlrift, tmp_path):
    question = tmp_path / "mine.py"
    question.write_text(EXAMPLE.read_text())
    urlrift("ask", "mine.py:KeepsHost", "-pfurl", "-pref-whatwg", "--runs", 300, "--out", "run")
    question.write_text("open('ran', 'w')")
    assert (
        urlrift("report", "run").returncode == urlrift("merge", "run", "--out", "m").returncode == 0
    )
    assert not (tmp_path / "ran").exists()
    assert urlrift("replay", "run").returncode == 2
