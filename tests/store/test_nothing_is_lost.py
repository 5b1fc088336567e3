"""A damaged or hostile run folder is refused, and no command overwrites what is not its own."""

import json
import shutil
import subprocess
import sys

import pytest

URLS = "http://a.example\\@b.example/\nhttp://a.example:x/\nhttp://a.example/a b\nhttp://0x7f.1/\n"


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    where = tmp_path_factory.mktemp("scanned")
    (where / "urls.txt").write_text(URLS)
    command = [sys.executable, "-m", "urlrift", "scan", "urls.txt", "--out", "run"]
    subprocess.run(command, cwd=where, check=True, capture_output=True, timeout=120)
    return where


@pytest.fixture(autouse=True)
def run(scanned, tmp_path):
    shutil.copytree(scanned, tmp_path, dirs_exist_ok=True)
    (tmp_path / "app.py").write_text("precious\n")
    yield tmp_path / "run"
    assert (tmp_path / "app.py").read_text() == "precious\n"


def with_fields(**fields):
    def spoil(text):
        first, *rest = text.splitlines() if text.startswith('{"') else [text]
        return "\n".join([json.dumps(json.loads(first) | fields), *rest, ""])

    return spoil


SPOILT = {
    "path as id": ("findings.jsonl", with_fields(id="../../app"), "$.id"),
    "emptied": ("findings.jsonl", lambda text: "", "of at least"),
    "last line gone": ("findings.jsonl", lambda text: text[: text.rindex('{"id"')], "of at least"),
    "count": ("findings.jsonl", with_fields(count="3"), "$.count"),
    "groups": ("findings.jsonl", with_fields(groups=[["stranger"]]), "names a parser"),
    "reading": ("findings.jsonl", with_fields(readings={"urllib": {"host": 1}}), "host"),
    "halved log": ("disagreements.jsonl", lambda text: text[: len(text) // 2], "of at least"),
    "log line": ("disagreements.jsonl", with_fields(findings="x"), "$.findings"),
    "inputs": ("run.json", with_fields(inputs="many"), "$.inputs"),
    "question": ("run.json", with_fields(question="policy"), "policy"),
    "recipe": ("run.json", with_fields(recipes={"urllib": {"adapter": "app"}}), "no known parser"),
    "stranger": ("run.json", with_fields(differing={"host": {"x": {"urllib": 1}}}), "not one of"),
    "no recipes": ("run.json", with_fields(recipes={}), "recipe"),
    "not an object": ("run.json", lambda text: "[]", "object"),
}


@pytest.mark.parametrize(("name", "spoil", "cause"), SPOILT.values(), ids=SPOILT)
def test_a_damaged_record_is_refused_with_its_cause(urlrift, run, tmp_path, name, spoil, cause):
    (run / name).write_text(spoil((run / name).read_text()))
    for command in (("merge", "run", "--out", "all"), ("report", "run", "--format", "sarif")):
        done = urlrift(*command)
        [line] = done.stderr.splitlines()
        assert (done.returncode, name in line, cause in line) == (2, True, True), line
    assert not (tmp_path / "all").exists()


@pytest.mark.parametrize(
    "command",
    [
        "report run -o run/findings.jsonl",
        "report run -o run/../run/run.json",
        "report run -o urls.txt",
        "report run -o run/repro/authority-backslash.py",
        "corpus minimise urls.txt -o app.py",
        "corpus minimise urls.txt -o run/disagreements.jsonl",
        "corpus minimise . -o urls.txt",
        "check --update --baseline urls.txt -p urllib -p ref-rfc",
        "check --update --baseline run/findings.jsonl -p urllib -p ref-rfc",
    ],
)
def test_an_input_or_a_record_is_never_overwritten(urlrift, tmp_path, command):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    done = urlrift(*command.split())
    assert (done.returncode, "overwritten" in done.stderr) == (2, True)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("link", "command"),
    [
        ("corpus.jsonl", "scan --out run --resume"),
        ("tables/findings.parquet", "report run --format parquet"),
    ],
)
def test_no_link_in_a_folder_is_written_through(urlrift, run, tmp_path, link, command):
    (run / "tables").mkdir()
    (run / link).symlink_to(tmp_path / "app.py")
    done = urlrift(*command.split())
    assert (done.returncode, "link" in done.stderr) == (2, True)


@pytest.mark.slow
def test_an_output_replaces_only_an_earlier_one(urlrift, tmp_path):
    (tmp_path / "notes.txt").write_text("mine\n")
    assert urlrift("report", "run", "-o", "notes.txt").returncode == 2
    assert (tmp_path / "notes.txt").read_text() == "mine\n"
    formats = [("--format", name) for name in ("md", "html", "sarif", "junit")]
    for flags in (*formats, ("--finding", "authority-backslash"), ()):
        assert urlrift("report", "run", *flags, "-o", "out").returncode == 0
    for _ in range(2):
        assert urlrift("corpus", "minimise", "urls.txt", "-o", "out").returncode == 0


def test_a_fault_of_urlrifts_own_is_not_a_finding(tmp_path):
    code = "from urlrift.report import formats; formats.export = None; import urlrift.__main__"
    command = [sys.executable, "-c", code, "report", "run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "unexpected TypeError" in done.stderr) == (2, True)
