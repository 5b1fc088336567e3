"""A component that a parser never gives is neither a value nor an agreement."""

import pytest

from urlrift import Parsers

URL = "http://a.example/x?k=v"
NO_QUERY = """
from urllib.parse import urlsplit

def parse(url):
    parts = urlsplit(url)
    if parts.username:
        raise ValueError("no credentials")
    return {"scheme": parts.scheme, "host": parts.hostname, "path": parts.path.lower()}
"""


@pytest.mark.parametrize("name", ["mine.py:parse", "mine.py"])
def test_a_findings_tables_say_not_compared(urlrift, tmp_path, findings_in, name):
    (tmp_path / "mine.py").write_text(NO_QUERY)
    (tmp_path / "urls.txt").write_text("http://a.example/X?k=v\n")
    urlrift("scan", "urls.txt", "-p", name, "-p", "ref-rfc", "--out", "run")
    [finding] = findings_in("run")
    assert finding["component"] == "path" and "query" in finding["readings"][name]["lacks"]
    for report in ("report.md", "report.html"):
        assert "not compared: port, query, fragment" in (tmp_path / "run" / report).read_text()


def test_assert_agree_needs_two_opinions(fake):
    parsers = Parsers("urllib", fake("host_only"))
    parsers.assert_agree(URL, components=["host"])
    with pytest.raises(AssertionError, match=r"not compared.*: query of"):
        parsers.assert_agree(URL, components=["host", "query"])
    with pytest.raises(AssertionError, match=r"not compared.*: host of"):
        parsers.assert_agree("z", components=["host"], base=URL)
    parsers.close()
