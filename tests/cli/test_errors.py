from pathlib import Path

import pytest

UNLOADABLE = f"{Path(__file__).parents[1] / 'fakes' / 'unloadable.py'}:parse"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["fuzz", "-p", "yarll"], "did you mean yarl?"),
        (["fuzz", "-p", "absent.py:f"], "no such file: absent.py"),
        (["fuzz", "-p", UNLOADABLE], "ImportError: no such library"),
        (["explain", "x", "-p", UNLOADABLE], "ImportError: no such library"),
        (["parse", "-p", UNLOADABLE], "ImportError: no such library"),
        (["scan", "-", "-p", "dies.py:f"], "exited with status 3"),
        (["fuzz", "--time", "1", "--runs", "1"], "not both"),
        (["fuzz", "--time", "nan"], "not a number"),
        (["fuzz", "--runs", "1", "--corpus", "bad.jsonl"], "bad.jsonl:2: broken JSON"),
        (["fuzz", "--out", "full"], "never overwritten"),
        (["scan", "bad.jsonl"], "bad.jsonl:2: broken JSON"),
        (["scan", "absent.txt"], "absent.txt"),
        (["scan", "full"], "full holds no URL"),
        (["replay", "full"], "not a run folder"),
    ],
)
def test_one_line_exit_2_and_nothing_written(urlrift, tmp_path, args, cause):
    (tmp_path / "bad.jsonl").write_text('\n{"input"\n')
    (tmp_path / "dies.py").write_text("import os; os._exit(3)")
    (tmp_path / "full").mkdir()
    (tmp_path / "full/report.md").write_text("mine")
    done = urlrift(*args, input="http://a.example/")
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert cause in line
    assert not (tmp_path / "urlrift-runs").exists()
    assert [path.read_text() for path in (tmp_path / "full").iterdir()] == ["mine"]
