def test_report(urlrift, tmp_path):
    urlrift("scan", "-", "--jobs=1", "--out=run", input="http://a.example\\@b.example/")
    assert urlrift("report", "run").stdout == (tmp_path / "run/report.md").read_text("utf-8")
    assert urlrift("report", "run", "--format=html", "-o", "again.html").stdout == ""
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "run/report.html").read_bytes()
    ticket = urlrift("report", "run", "--finding=authority-backslash", "-pfurl")
    assert ticket.stdout.startswith("# furl: ")
    for args, words in [
        (["run", "--finding=authority-backslas"], "did you mean authority-backslash?"),
        (["run", "--finding=x", "--format=sarif"], "writes Markdown"),
        (["absent"], "not a run folder"),
    ]:
        result = urlrift("report", *args)
        assert result.returncode == 2
        assert words in result.stderr


def test_the_suffix_of_the_output_chooses_the_format(urlrift, tmp_path):
    (tmp_path / "urls.txt").write_text("http://a.example\\@b.example/\n")
    urlrift("scan", "urls.txt", "-p", "urllib", "-p", "ref-whatwg", "--jobs", 1, "--out", "run")
    for name, start in {"t.CSV": "finding,", "t.sarif": "{", "out": "# ", "x.md": "# "}.items():
        assert urlrift("report", "run", "-o", name).returncode == 0
        assert (tmp_path / name).read_text().startswith(start)
    for *flags, name in (["map.png"], ["--format=svg", "map.png"], ["t.json"]):
        assert urlrift("report", "run", *flags, "-o", name).returncode == 2
        assert not (tmp_path / name).exists()
