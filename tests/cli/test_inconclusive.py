"""`--fail-on` clears only what was compared."""

import bz2
import lzma

import pytest
from junitparser import JUnitXml

GATE = ("--fail-on", "high", "--out", "run")
FUNCTION = """\
from urllib.parse import urlsplit

def parse(url):
    parts = urlsplit(url)
    return {"scheme": parts.scheme, "host": "b.test" if "," in url else parts.hostname}
"""


def test_an_unread_file_is_no_pass(urlrift, tmp_path, run_in):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/good.txt").write_text("http://a.example/\n")
    (tmp_path / "logs/cut.txt.gz").write_bytes(b"\x1f\x8b\x08\x00")
    done = urlrift("scan", "logs", *GATE)
    assert (done.returncode, "cut.txt.gz" in run_in("run")["gaps"][0]) == (3, True)
    assert "good.txt: read as text, 1 row used" in done.stdout
    (suite,) = JUnitXml.fromstring(urlrift("report", "run", "--format", "junit").stdout.encode())
    assert suite.errors == 1
    assert urlrift("scan", "logs").returncode == 0  # which claims nothing


@pytest.mark.parametrize("panel", [("-pmute.py", "-purllib", "-pyarl"), ("-purllib",)])
def test_a_parser_that_was_never_compared_is_no_pass(urlrift, tmp_path, panel):
    (tmp_path / "mute.py").write_text("def parse(url):\n    return None\n")
    assert urlrift("scan", "-", *panel, *GATE, input="http://a.example/").returncode == 3
    assert "parsers agree" not in (tmp_path / "run/report.md").read_text()


@pytest.mark.parametrize(("reference", "status"), [("/a", 0), ("/a,b", 1), ("/\\b.test/", 3)])
def test_a_function_is_handed_the_joined_url_where_that_is_beyond_doubt(
    urlrift, tmp_path, reference, status
):
    (tmp_path / "mine.py").write_text(FUNCTION)
    flags = ("-pmine.py:parse", "-purllib", "--base", "https://a.example/", "--format", "text")
    done = urlrift("scan", "-", *flags, *GATE, input=reference)
    assert done.returncode == status
    assert "Not compared: the userinfo, port, path, query and fragment of mine.py" in done.stdout


def test_a_sweep_that_was_cut_short_says_so(urlrift):
    fuzz = ("fuzz", "-p", "urllib", "-p", "urllib-urlparse", "--runs", 300)
    assert "Only 300 of the" in urlrift(*fuzz).stdout
    assert urlrift(*fuzz, *GATE).returncode == 3


@pytest.mark.parametrize(("broken", "status"), [(1, 0), (5, 3)])
def test_a_file_of_mostly_unreadable_rows_clears_nothing(urlrift, tmp_path, broken, status):
    rows = ['{"input": "http://a.example/"}'] * 2 + ['{"input": '] * broken
    (tmp_path / "urls.jsonl").write_text("\n".join(rows))
    done = urlrift("scan", "urls.jsonl", "-p", "urllib", "-p", "yarl", "--fail-on", "high")
    assert (done.returncode, "could not be read whole" in done.stdout) == (status, bool(status))


@pytest.mark.parametrize("name", ["access.log.2.xz", "access.log.bz2", "gone.log"])
def test_a_packed_log_or_a_broken_link_is_a_gap(urlrift, tmp_path, name):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/urls.txt").write_text("http://a.example/\n")
    if pack := {"xz": lzma.compress, "bz2": bz2.compress}.get(name.rpartition(".")[2]):
        (tmp_path / "logs" / name).write_bytes(pack(b"http://a.example/\n"))
    else:
        (tmp_path / "logs" / name).symlink_to("nowhere")
    done = urlrift("scan", "logs", "-p", "urllib", "-p", "yarl", "--fail-on", "high")
    assert (done.returncode, name in done.stdout) == (3, True)
