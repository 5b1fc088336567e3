import shutil
from contextlib import ExitStack, closing

import pytest

from urlrift.parsers.catalogue import resolve, with_shape
from urlrift.parsers.panel import Panel


@pytest.fixture
def opened(tmp_path, monkeypatch, require):
    """A panel of one SPEC, in the test's own folder, after `files` are written there."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:

        def open_panel(name, files=None, shape=None, **options):
            if "js" in name or "npm:" in name:
                require(shutil.which("npm"), "npm")
            for file, text in (files or {}).items():
                (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / file).write_text(text)
            spec = with_shape(resolve(name), shape)
            return stack.enter_context(closing(Panel([spec], 10, **options)))

        yield open_panel
