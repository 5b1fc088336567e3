import re
import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
QUICK = ("--runs", 4000, "--seed", 1, "--jobs", 1)


@pytest.fixture
def guard(urlrift, tmp_path):
    """Writes a guard, and gives the outcome of the command."""
    return lambda *options, file="url_guard.py": urlrift("guard", "-o", file, *QUICK, *options)


@pytest.fixture
def refusal(tmp_path):
    """What the written Python guard has against a URL; None if it admits it."""

    def reason(url):
        try:
            assert runpy.run_path(str(tmp_path / "url_guard.py"))["check"](url) == url
        except ValueError as error:
            return str(error)
        return None

    return reason


@pytest.fixture(scope="session")
def blocks_in():
    """The code blocks of one language in a page of the manual."""
    return lambda page, language: re.findall(
        rf"(?s)```{language}\n(.*?)```", (DOCS / page).read_text("utf-8")
    )
