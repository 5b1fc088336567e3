"""uv gets the index that pip would use, and no other."""

import os
import sys

import pytest

from urlrift.parsers import index
from urlrift.parsers.cache import BuildError


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes the user's own pip.conf, or with `named` the one that PIP_CONFIG_FILE names."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))

    def write(text, named=False):
        path = tmp_path / ("named.conf" if named else ".pip/pip.conf")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        if named:
            monkeypatch.setenv("PIP_CONFIG_FILE", str(path))

    return write


@pytest.fixture
def given_to_uv(tmp_path, monkeypatch):
    """The variables with which an install starts uv, for which a script stands in."""
    script = tmp_path / "uv"
    script.write_text("#!/bin/sh\nenv > variables\n")
    script.chmod(0o755)
    monkeypatch.setattr(index, "find_uv_bin", lambda: str(script))

    def install():
        index.install(["uritools==1.0"], sys.executable, tmp_path)
        lines = (tmp_path / "variables").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines if line.startswith("UV_"))

    return install


def test_a_named_file_replaces_the_users_own(configure, given_to_uv, monkeypatch):
    configure("[global]\nextra-index-url = https://user.example/\n")
    assert given_to_uv()["UV_EXTRA_INDEX_URL"] == "https://user.example/"
    configure("[global]\nindex-url = https://named.example/\n", named=True)
    variables = given_to_uv()
    assert variables["UV_INDEX_URL"] == "https://named.example/"
    assert "user.example" not in str(variables)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    assert given_to_uv() == {}


def test_variables_beat_the_install_section_which_beats_the_global(
    configure, given_to_uv, monkeypatch
):
    sections = ("install", "global", "download")
    configure("".join(f"[{s}]\nindex_url = https://{s}.example/\n" for s in sections))
    assert given_to_uv()["UV_INDEX_URL"] == "https://install.example/"
    monkeypatch.setenv("PIP_INDEX_URL", "https://variable.example/")
    assert given_to_uv()["UV_INDEX_URL"] == "https://variable.example/"


def test_a_quiet_pip_still_tells_a_list_of_several_lines(configure, given_to_uv):
    urls = ["https://u:it's@a.example/", "https://b.example/?k=v"]
    configure("[global]\nquiet = 2\nextra-index-url =\n  " + "\n  ".join(urls))
    assert given_to_uv()["UV_EXTRA_INDEX_URL"] == " ".join(urls)


def test_a_damaged_configuration_does_not_fall_back_to_another_index(configure, given_to_uv):
    configure("index-url = https://a.example/\n")
    with pytest.raises(BuildError, match="could not read pip's configuration"):
        given_to_uv()


def test_an_environment_without_pip_asks_another(configure, given_to_uv, monkeypatch):
    monkeypatch.setattr(index, "find_spec", lambda name: None)
    configure("[global]\nextra-index-url = https://user.example/\n")
    assert given_to_uv()["UV_EXTRA_INDEX_URL"] == "https://user.example/"


def test_with_no_pip_at_all_its_variables_count(configure, given_to_uv, monkeypatch):
    monkeypatch.setattr(index, "_pip", list)
    monkeypatch.setenv("PIP_INDEX_URL", "https://variable.example/")
    assert given_to_uv() == {"UV_INDEX_URL": "https://variable.example/"}
