import json

import pytest

URLS = ["http://a.example\\@b.example/", "http://a.example:x/", "http://a.example/a b", "//a/%zz"]
PANEL = ("-p", "urllib", "-p", "yarl", "-p", "rfc3986")


@pytest.fixture
def scan(urlrift, tmp_path):
    def run(name, urls, *panel):
        (tmp_path / f"{name}.txt").write_text("\n".join(urls))
        assert urlrift("scan", f"{name}.txt", *(panel or PANEL), "--out", name).returncode == 0

    return run


def test_shards_add_up_to_the_whole(urlrift, scan, run_in, findings_in, records_in, tmp_path):
    scan("a", URLS[:3])
    scan("b", URLS)
    urlrift("scan", "a.txt", "b.txt", *PANEL, "--out", "whole")
    assert urlrift("merge", "a", "b", "--out", "joined").returncode == 0
    assert findings_in("joined") == findings_in("whole")
    for field in ("inputs", "disagreeing", "graded", "differing", "parsers", "masked", "complete"):
        assert run_in("joined")[field] == run_in("whole")[field]
    logs = [records_in(tmp_path / name / "disagreements.jsonl") for name in ("joined", "whole")]
    assert logs[0] == logs[1]
    for twice in ("./a", "joined"):
        assert "count twice" in urlrift("merge", "a", twice, "--out", "no").stderr
    assert not (tmp_path / "no").exists()


@pytest.mark.slow
def test_other_panels_and_versions(urlrift, scan, run_in, tmp_path):
    scan("a", URLS, "-p", "urllib", "-p", "yarl")
    scan("b", URLS, "-p", "rfc3986", "-p", "yarl")
    older = run_in("b")
    older["parsers"]["yarl"] = "0.1"
    (tmp_path / "b/run.json").write_text(json.dumps(older))
    assert "several versions" in urlrift("merge", "a", "b", "--out", "joined").stderr
    run = run_in("joined")
    assert run["parsers"]["yarl"].endswith(" | 0.1")
    assert run["compared"]["urllib"] == {"yarl": 4, "rfc3986": 0}
    assert urlrift("replay", "joined").returncode == 0
    for name in ("md", "html", "sarif", "junit"):
        assert urlrift("report", "joined", "--format", name).returncode == 0
