"""A broken parser becomes a reading, and the run goes on."""

import json

import pytest

FAULTS = {
    "raises": "crash",
    "hangs": "hang",
    "hangs_in_c": "hang",
    "exits": "crash",
    "exits_hard": "crash",
    "segfaults": "crash",
    "prints": "ok",
}
URLS = ["http://a.example/1", "http://a.example/x!y", "http://a.example/2"]
QUICK = ("--deadline", 0.5)


@pytest.mark.parametrize(("name", "outcome"), FAULTS.items())
def test_parse_blames_only_the_guilty_case(urlrift, fake, name, outcome):
    cases = "".join(json.dumps({"input": url}) + "\n" for url in URLS)
    done = urlrift("parse", "-p", fake(name), "-p", "urllib", *QUICK, input=cases)
    assert (done.returncode, done.stderr) == (0, "")
    readings = [json.loads(line)["readings"] for line in done.stdout.splitlines()]
    assert [one[fake(name)]["outcome"] for one in readings] == ["ok", outcome, "ok"]
    assert [one["urllib"]["outcome"] for one in readings] == ["ok"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["always_hangs", "always_exits", "segfaults", "prints"])
def test_explain_shows_the_fault(urlrift, fake, name):
    done = urlrift("explain", URLS[1], "--json", "-p", fake(name), "-p", "urllib", *QUICK)
    outcome = (FAULTS | {"always_hangs": "hang", "always_exits": "crash"})[name]
    assert json.loads(done.stdout)["readings"][fake(name)]["outcome"] == outcome


@pytest.mark.slow
def test_scan_survives_a_panel_of_faults(urlrift, fake, tmp_path, findings_in, run_in):
    (tmp_path / "urls.txt").write_text("\n".join(URLS))
    panel = [word for name in FAULTS for word in ("-p", fake(name))]
    done = urlrift("scan", "urls.txt", *panel, *QUICK, "--out", "run")
    assert done.returncode == 0, done.stderr
    assert "chatter" not in done.stdout + done.stderr
    run = run_in("run")
    assert (run["inputs"], run["disagreeing"], run["complete"]) == (3, 1, True)
    readings = findings_in("run")[0]["readings"]
    assert {name: readings[fake(name)]["outcome"] for name in FAULTS} == FAULTS


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hangs_in_c", "segfaults"])
def test_timed_fuzz_ends_with_the_fault_recorded(urlrift, fake, findings_in, run_in, name):
    panel = ("-p", fake(name), "-p", "urllib")
    done = urlrift("fuzz", "--time", 2, "--jobs", 1, "--deadline", 1, *panel, "--out", "run")
    assert done.returncode == 0, done.stderr
    assert run_in("run")["complete"]
    guilty = [f for f in findings_in("run") if f["readings"][fake(name)]["outcome"] == FAULTS[name]]
    assert guilty
    assert all("!" in finding["input"] for finding in guilty)


def test_long_input_that_hangs_is_not_reduced_without_end(urlrift, fake, tmp_path, run_in):
    (tmp_path / "urls.txt").write_text(f"http://a.example/{'ab/' * 20_000}\n{URLS[0]}")
    panel = ("-p", fake("hangs_when_long"), "-p", "urllib")
    done = urlrift("scan", "urls.txt", *panel, "--deadline", 0.2, "--out", "run")
    assert done.returncode == 0, done.stderr
    assert (run_in("run")["inputs"], run_in("run")["graded"]) == (2, {"medium": 1})
