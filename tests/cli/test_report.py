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
