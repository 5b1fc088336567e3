"""Files that urlrift 0.1.0 wrote keep working. Never regenerate them with newer code.

`fixtures/` is a user's project with its run folders, less their reports and scripts, and its
baselines. `@FOLDER@` stands for the project's absolute path.
"""

import gzip
import json
from pathlib import Path

import pytest

from urlrift.chain.stack import missing

FIXTURES = Path(__file__).with_name("fixtures")
SEARCHES = ["fuzz", "scan", "interrupted", "merge"]
FOLDERS = [*SEARCHES, "audit-validator", "audit-fetcher", "chain", "check"]
PANEL = "-p mine.py:parse -p ref-rfc -p ref-whatwg -p rfc3986 --jobs 1".split()
AUDITS = {
    "audit-validator": "--validator validator.py:is_safe --allow app.example.com "
    "--consumer ref-whatwg --runs 300 --seed 2 --jobs 1",
    "audit-fetcher": "--fetcher fetcher.py:fetch --allow app.example",
}


@pytest.fixture(autouse=True)
def project(tmp_path):
    folder = json.dumps(str(tmp_path))[1:-1].encode()
    for source in FIXTURES.rglob("*"):
        if source.is_file():
            target, content = tmp_path / source.relative_to(FIXTURES), source.read_bytes()
            if source.suffix == ".gz":
                target, content = target.with_suffix(""), gzip.decompress(content)
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(content.replace(b"@FOLDER@", folder))


@pytest.fixture
def ids_in(findings_in):
    return lambda *folders: {one["id"] for folder in folders for one in findings_in(folder)}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def drop_commas(project):
    """The change that the folder `check` reports."""
    edit(project / "mine.py", "fullmatch(url)", 'fullmatch(url.replace(",", ""))')


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_renders_in_every_format(urlrift, tmp_path, ids_in, findings_in, folder):
    worst = findings_in(folder)[0]["id"]
    for name in ("md", "html", "sarif", "junit", "csv"):
        done = urlrift("report", folder, "--format", name)
        assert done.returncode == 0, done.stderr
        assert worst in done.stdout
    has_pairs = folder in (*SEARCHES, "chain")
    for name, works in (("svg", has_pairs), ("atlas", folder in SEARCHES), ("scores", False)):
        done = urlrift("report", folder, "--format", name)
        assert done.returncode == (0 if works else 2) and "unexpected" not in done.stderr
        assert ("</svg>" in done.stdout) == works
    ticket = urlrift("report", folder, "--finding", worst)
    assert ticket.returncode == 0 and ticket.stdout.startswith("# "), ticket.stderr
    parquet = pytest.importorskip("pyarrow.parquet")
    done = urlrift("report", folder, "--format", "parquet", "-o", "tables")
    assert done.returncode == 0, done.stderr
    table = parquet.read_table(tmp_path / "tables/findings.parquet")
    assert set(table["id"].to_pylist()) == ids_in(folder)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_replays(urlrift, require, tmp_path, ids_in, folder):
    if folder == "chain":
        require(not missing("haproxy") and not missing("flask"), "haproxy and flask")
    if folder == "check":
        drop_commas(tmp_path)
    count = len(ids_in(folder))
    done = urlrift("replay", folder)
    assert done.returncode == 0, done.stdout + done.stderr
    assert count and f"{count} of {count} findings reproduce" in done.stdout


@pytest.fixture
def assert_merges(urlrift, run_in, ids_in):
    def merge(*folders):
        done = urlrift("merge", *folders, "--out", "all")
        assert done.returncode == 0, done.stderr
        assert ids_in("all") == ids_in(*folders)
        assert run_in("all")["inputs"] == sum(run_in(folder)["inputs"] for folder in folders)
        replayed = urlrift("replay", "all")
        assert replayed.returncode == 0, replayed.stdout + replayed.stderr

    return merge


@pytest.mark.parametrize("folders", [("fuzz", "scan"), ("merge", "interrupted")], ids="+".join)
def test_folders_merge(assert_merges, folders):
    assert_merges(*folders)


def test_folders_merge_with_a_new_run_that_has_the_same_ids(urlrift, assert_merges, ids_in):
    assert urlrift("scan", "urls.txt", *PANEL, "--out", "new").returncode == 0
    assert ids_in("new") == ids_in("scan")
    assert_merges("merge", "interrupted", "new")


@pytest.mark.slow
@pytest.mark.parametrize("folder", AUDITS)
def test_an_audit_merges_with_a_new_one(urlrift, assert_merges, folder):
    assert urlrift("audit", *AUDITS[folder].split(), "--out", "new").returncode == 1
    assert_merges(folder, "new")


def test_a_baseline_of_parsers_gates(urlrift, tmp_path):
    check = ("check", "--baseline", "parsers-baseline.jsonl", "--jobs", 1)
    done = urlrift(*check, "--fail-on", "cosmetic")
    assert done.returncode == 0, done.stdout + done.stderr
    drop_commas(tmp_path)
    done = urlrift(*check)
    assert done.returncode == 1, done.stderr
    assert "mine.py:parse" in done.stdout and "path" in done.stdout


@pytest.mark.slow
def test_fuzzing_blames_nothing_on_an_untouched_parser(urlrift):
    flags = ("--time", 1, "--seed", 2, "--fail-on", "low", "--jobs", 1)
    for name in ("parsers", "urllib"):
        done = urlrift("check", "--baseline", f"{name}-baseline.jsonl", *flags)
        assert (done.returncode, "Moved:  mine" in done.stdout) == (0, False), done.stdout


def test_a_mended_adapter_is_no_change(urlrift, tmp_path):
    """This baseline says that urllib refuses a URL where only its `.port` does."""
    check = ("check", "--baseline", "urllib-baseline.jsonl", "--jobs", 1, "--fail-on", "cosmetic")
    done = urlrift(*check)
    assert (done.returncode, "0 new, 0 changed, 0 fixed" in done.stdout) == (0, True)
    edit(tmp_path / "urllib-baseline.jsonl", '"format":1,', '"format":1,"adapters":2,')
    assert "0 new, 0 changed, 0 fixed" not in urlrift(*check).stdout


@pytest.mark.slow
def test_a_baseline_of_a_chain_gates(urlrift, require, tmp_path):
    require(not missing("nginx") and not missing("flask"), "nginx and flask")
    check = ("check", "--baseline", "chain-baseline.jsonl")
    done = urlrift(*check)
    assert done.returncode == 0, done.stdout + done.stderr
    edit(tmp_path / "rules.conf", "location /admin", "location = /admin")
    done = urlrift(*check, "--fail-on", "high")
    assert done.returncode == 1, done.stderr
    assert "bypass" in done.stdout
