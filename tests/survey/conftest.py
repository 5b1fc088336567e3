from textwrap import dedent

import pytest

from urlrift.survey.repository import survey


@pytest.fixture
def repository(tmp_path):
    """Writes files, and gives their folder."""

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            data = text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
            (tmp_path / name).write_bytes(data)
        return tmp_path

    return write


@pytest.fixture
def surveyed(repository):
    return lambda files: survey(repository(files))
