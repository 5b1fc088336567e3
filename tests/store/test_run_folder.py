import pytest

from urlrift.errors import UsageError
from urlrift.store.run_folder import RunFolder


def test_runs_started_together_get_their_own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len({RunFolder.create(None, "fuzz").path for _ in range(3)}) == 3


def test_line_cut_short_by_a_kill_is_passed_over(tmp_path):
    folder = RunFolder(tmp_path)
    (tmp_path / "corpus.jsonl").write_text('{"input": "a"}\n{"input":')
    assert list(folder.records("corpus.jsonl")) == [{"input": "a"}]


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"format": 99}', "upgrade")])
def test_unreadable_run(tmp_path, text, cause):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(UsageError, match=cause):
        RunFolder(tmp_path).run()
