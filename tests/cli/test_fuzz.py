from collections import Counter

import pytest

from urlrift.engine.pool import MOST_AHEAD
from urlrift.engine.work import BATCH_SIZE
from urlrift.generate import corpora, sweep


@pytest.mark.slow
def test_known_faults_are_found_unaided_and_replay(urlrift, findings_in, run_in):
    swept = len([*sweep.singles(), *corpora.own_cases()])
    done = urlrift("fuzz", "--runs", swept, "--seed", 1, "--out", "run", "--fail-on", "high")
    assert done.returncode == 1, done.stderr
    assert "report.md" in done.stdout
    assert (run_in("run")["inputs"], run_in("run")["complete"]) == (swept, True)
    findings = {finding["id"]: finding for finding in findings_in("run")}
    backslash = findings["authority-backslash"]
    assert backslash["severity"] == "high"
    assert {"a.example", "b.example"} <= {r.get("host") for r in backslash["readings"].values()}
    assert any(f["readings"]["yarl"]["outcome"] == "crash" for f in findings.values())
    replayed = urlrift("replay", "run")
    assert replayed.returncode == 0, replayed.stdout
    assert f"{len(findings)} of {len(findings)} findings reproduce" in replayed.stdout


@pytest.mark.slow
def test_same_for_any_jobs_and_nothing_is_dropped(
    urlrift, tmp_path, findings_in, run_in, records_in
):
    # Far enough that feedback has steered some batches.
    runs = max(len([*sweep.singles()]), MOST_AHEAD * BATCH_SIZE) + 10 * BATCH_SIZE
    same = ("fuzz", "--runs", runs, "--seed", 7, "-p", "urllib", "-p", "yarl")
    assert urlrift(*same, "--jobs", 1, "--out", "one").returncode == 0
    assert urlrift(*same, "--jobs", 3, "--out", "all", "--log-all").returncode == 0
    assert findings_in("one") == findings_in("all")
    one, every = (records_in(tmp_path / name / "disagreements.jsonl") for name in ("one", "all"))
    assert len(every) == run_in("one")["disagreeing"] > 0
    assert one == [line for line in every if not line["findings"]]
    counts = Counter(name for line in every for name in line["findings"])
    assert counts == {finding["id"]: finding["count"] for finding in findings_in("one")}
