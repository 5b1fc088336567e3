"""A run is asked around a URL that its subjects accept."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urlrift.generate import sweep
from urlrift.generate.home import Home
from urlrift.model import Case

PARSER = """\
from urllib.parse import urlsplit

DEFAULT = "postgres://admin:Tr0ub4dor@db.corp.example:5432/orders"

def parse(url):
    parts = urlsplit(url)
    if not ({}):
        raise ValueError("not ours")
    return {{"scheme": parts.scheme, "host": parts.hostname, "path": parts.path.partition(",")[0]}}
"""
HOMES = ["https://api.example.com/", "postgres://u:p@db.test:5432/app", "wss://a.corp.test/v1/?k=1"]


@pytest.fixture
def fuzz(urlrift, tmp_path):
    def run(condition, *flags):
        (tmp_path / "mine.py").write_text(PARSER.format(condition))
        panel = ("-p", "mine.py:parse", "-p", "ref-rfc", "--jobs", 1)
        return urlrift("fuzz", *panel, "--runs", 2500, "--seed", 1, "--out", "run", *flags)

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "home", "case"),
    [
        ("parts.scheme == 'https'", "https://a.example/", "x,y"),
        ("parts.hostname == 'api.example.com'", "http://api.example.com/", "x,y"),
        ("str(parts.hostname).endswith('.corp.test')", "http://a.corp.test/", "x,y"),
        ("parts.scheme == DEFAULT[:8] and parts.username", "postgres://u@a.example/", "x,y"),
        ("url.startswith('https://api.example.com/v2/')", "https://api.example.com/v2/", "x,y"),
    ],
)
def test_a_bug_keeps_its_id_at_the_home_that_is_found(
    fuzz, urlrift, run_in, findings_in, tmp_path, condition, home, case
):
    assert fuzz(condition).returncode == 0
    findings = {finding["id"]: finding for finding in findings_in("run")}
    assert (run_in("run")["home"], findings["path-comma"]["input"]) == (home, home + case)
    assert "plain-url" not in findings and not run_in("run")["unplaced"]
    assert urlrift("replay", "run").returncode == 0
    stored = b"".join(path.read_bytes() for path in (tmp_path / "run").glob("*.*"))
    assert b"Tr0ub4dor" not in stored and b"corp.example" not in stored


def test_without_a_home_it_asks_for_one(fuzz, run_in, findings_in):
    condition = "parts.hostname == 'tsoh.test'[::-1]"
    done = fuzz(condition, "--home", "http://b.test/")
    assert (done.returncode, "does not accept the home" in done.stderr) == (2, True)
    assert fuzz(condition, "--home", "http://tset.host/").returncode == 0
    assert run_in("run")["home"] == "http://tset.host/"
    assert "path-comma" in [finding["id"] for finding in findings_in("run")]


def test_a_parser_that_accepts_nothing_is_a_set_up_error(urlrift, tmp_path):
    (tmp_path / "mine.py").write_text("def parse(url):\n    raise ValueError\n")
    done = urlrift("fuzz", "-p", "mine.py:parse", "-p", "urllib", "--out", "run")
    assert (done.returncode, "--home URL" in done.stderr) == (2, True)
    assert not (tmp_path / "run").exists()


def test_a_scan_files_urls_of_other_hosts_once(urlrift, tmp_path, findings_in):
    (tmp_path / "mine.py").write_text(PARSER.format("parts.hostname == 'api.example.com'"))
    urls = "https://api.example.com/a,b\nhttp://b.test/\nhttp://c_d.example/e\nhttp://a.example/"
    urlrift("scan", "-", "-p", "mine.py:parse", "-p", "ref-rfc", "--out", "run", input=urls)
    assert {f["id"]: f["count"] for f in findings_in("run")} == {"path-comma": 1, "outside-home": 3}


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(HOMES).map(Home.of), st.sampled_from(sweep.singles()), st.booleans())
def test_lifting_loses_nothing(home, case, is_placed):
    real = home.place(case) if is_placed else case
    around, lifted = home.lift(real)
    assert around.place(lifted) == real


@pytest.mark.parametrize("url", HOMES)
def test_the_home_itself_is_the_plain_url(url):
    home = Home.of(url)
    assert home.lift(Case(url)) == (home, Case("http://a.example/"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "home"),
    [
        ("parts.path.endswith('.png')", "https://a.example/img/x.png"),
        ("parts.path.rpartition('/')[2].isdigit()", "https://a.example/1"),
    ],
)
def test_paths_are_varied_where_their_end_is_fixed(fuzz, findings_in, run_in, condition, home):
    assert fuzz(condition, "--home", home).returncode == 0
    ids = [finding["id"] for finding in findings_in("run")]
    assert "path-comma" in ids and "plain-url" not in ids
    assert "userinfo" in run_in("run")["lacking"]["mine.py:parse"]


@pytest.mark.slow
def test_the_gate_varies_paths_before_their_ending(urlrift, tmp_path):
    broken = PARSER.format("parts.path.endswith('.png')")
    (tmp_path / "mine.py").write_text(broken.replace('.partition(",")[0]', ""))
    assert urlrift("check", "--update", "-p", "mine.py:parse", "-p", "ref-rfc").returncode == 0
    (tmp_path / "mine.py").write_text(broken)
    done = urlrift("check")
    assert (done.returncode, "path-comma" in done.stdout) == (1, True)


def test_a_masked_scan_keeps_a_finding_that_spells_the_home(urlrift, tmp_path, findings_in):
    source = PARSER.format("parts.hostname == 'api.example.com'")
    port = '{"port": (parts.port or 0) % 256 or None, '
    (tmp_path / "mine.py").write_text(source.replace("return {", f"return {port}"))
    panel = ("-p", "mine.py:parse", "-p", "ref-rfc")
    urlrift("scan", "-", *panel, "--out", "run", input="http://api.example.com:8080/")
    assert [finding["id"] for finding in findings_in("run")] == ["port-value"]
