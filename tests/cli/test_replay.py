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
