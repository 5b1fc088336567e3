from urlrift.parsers.catalogue import resolve, restore
from urlrift.parsers.panel import LocalParser


def test_components_that_a_function_lacks_are_detected(fake):
    def lacking(name):
        return {t for t in LocalParser(resolve(fake(name))).info.traits if t.startswith("no-")}

    assert lacking("sound") == lacking("always_exits") == set()
    absent = ("scheme", "userinfo", "port", "path", "query", "fragment")
    assert lacking("host_only") == {f"no-{name}" for name in absent}


def test_files_of_an_earlier_run_are_found_from_another_folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").touch()
    monkeypatch.chdir(tmp_path)
    specs = [resolve("mine.py:f"), resolve("yarl>mine.py:f")]
    monkeypatch.chdir(tmp_path.parent)
    assert [restore(spec.name, spec.recipe) for spec in specs] == specs
