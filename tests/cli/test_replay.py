import pytest

PARSER = """from urllib.parse import urlsplit
def parse(url):
    return urlsplit(url{})
"""


def test_exits_1_once_the_parser_is_mended(urlrift, tmp_path, findings_in):
    (tmp_path / "mine.py").write_text(PARSER.format(r'.replace("\\", "/")'))
    (tmp_path / "urls.txt").write_text("http://a.example\\@b.example/")
    urlrift("scan", "urls.txt", "-p", "mine.py:parse", "-p", "urllib", "--out", "run")
    name = findings_in("run")[0]["id"]
    assert urlrift("replay", "run", name).returncode == 0
    misspelt = urlrift("replay", "run", name + "x")
    assert misspelt.returncode == 2
    assert f"did you mean {name}?" in misspelt.stderr
    (tmp_path / "mine.py").write_text(PARSER.format(""))
    mended = urlrift("replay", "run")
    assert mended.returncode == 1
    assert ["GONE", name] in [line.split()[:2] for line in mended.stdout.splitlines()]


@pytest.mark.slow
def test_a_wide_panel_is_told_in_groups_unless_every_name_is_asked_for(urlrift, tmp_path, run_in):
    (tmp_path / "urls.txt").write_text("http://a.example\\@b.example/")
    urlrift("scan", "urls.txt", "-p", "python", "--jobs", "1", "--out", "run")
    brief = urlrift("replay", "run", "authority-backslash").stdout
    assert len(brief.splitlines()) <= 12 < len(run_in("run")["parsers"])
    assert all(words in brief for words in ('host "a.example"', 'host "b.example"', "--full"))
    assert "accepts, and gives no host" in brief and "host none" not in brief
    full = urlrift("replay", "run", "authority-backslash", "--full").stdout
    assert all(f" {name}: " in full for name in run_in("run")["parsers"])
