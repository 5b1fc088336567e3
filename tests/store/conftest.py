import pytest

from urlrift.store.readers import FileRead, ReadOptions, Row, Skip, read_source


class Read:
    def __init__(self, name, **options):
        self.items = list(read_source(str(name), ReadOptions(**options)))
        self.rows, self.skips, self.files = (
            [item for item in self.items if isinstance(item, kind)]
            for kind in (Row, Skip, FileRead)
        )
        self.urls = [row.case.input for row in self.rows]
        assert sum(file.used for file in self.files) == len(self.rows)
        assert sum(file.skipped for file in self.files) == len(self.skips)


@pytest.fixture
def read_saved(tmp_path, monkeypatch):
    """Read a source in the test's folder, after saving it if there is content."""
    monkeypatch.chdir(tmp_path)

    def read(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Read(name, **options)

    return read
