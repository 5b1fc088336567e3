"""Every CI workflow in the docs is valid, may upload where it tries to, and runs real commands."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[2]
BLOCKS = [
    (page.name, text)
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    for text in re.findall(r"(?ms)^```ya?ml\n(.*?)^```", page.read_text("utf-8"))
]
GITHUB = {f"{page}-{n}": text for n, (page, text) in enumerate(BLOCKS) if "runs-on:" in text}
GITLAB = {f"{page}-{n}": text for n, (page, text) in enumerate(BLOCKS) if "script:" in text}


def steps_of(text):
    [job] = YAML(typ="safe").load(text)["jobs"].values()
    return job["steps"]


@pytest.mark.slow
@pytest.mark.parametrize(("schema", "texts"), [("github-workflows", GITHUB), ("gitlab-ci", GITLAB)])
def test_they_pass_the_linters(tmp_path, schema, texts):
    """actionlint also checks expressions and inputs. It is not packaged for every machine."""
    assert texts
    for name, text in texts.items():
        (tmp_path / f"{name}.yml").write_text(text)
    linters = [[sys.executable, "-m", "check_jsonschema", f"--builtin-schema=vendor.{schema}"]]
    linters += [["actionlint"]] * bool(texts is GITHUB and shutil.which("actionlint"))
    for linter in linters:
        done = subprocess.run([*linter, *tmp_path.iterdir()], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", [name for name in GITHUB if "upload-sarif" in GITHUB[name]])
def test_an_upload_has_the_rights_that_it_needs(name):
    workflow = YAML(typ="safe").load(GITHUB[name])
    [job] = workflow["jobs"].values()
    assert job["permissions"] == {"contents": "read", "actions": "read", "security-events": "write"}
    # Dependabot's token is read-only, and only a pull request may upload with such a token.
    assert workflow["on"] == {"push": {"branches": ["main"]}, "pull_request": None}
    upload = job["steps"][-1]
    assert upload["uses"].endswith("upload-sarif@v4") and "dependabot[bot]" in upload["if"]


@pytest.mark.parametrize("name", [*GITHUB, *GITLAB])
def test_their_commands_take_those_options(name):
    lines = re.findall(r"(?:run:|-) urlrift ([^|\n]+)", (GITHUB | GITLAB)[name])
    assert lines
    for word, *arguments in map(shlex.split, lines):
        command = import_module(f"urlrift.cli.{word}").command
        command.make_parser(click.Context(command)).parse_args(arguments)


@pytest.mark.slow
def test_a_clean_gate_uploads_an_empty_file_that_closes_old_alerts(urlrift, tmp_path):
    [text] = [text for name, text in GITHUB.items() if name.startswith("ci.md")]
    assert urlrift("check", "--update", "-prfc3986", "-pref-rfc", "--jobs=1").returncode == 0
    for step in steps_of(text):
        if step.get("run", "").startswith("urlrift"):
            for file in re.findall(r"hashFiles\('(.*?)'\)", step.get("if", "")):
                assert (tmp_path / file).exists()
            assert urlrift(*shlex.split(step["run"])[1:]).returncode == 0
    assert (
        json.loads((tmp_path / step["with"]["sarif_file"]).read_text())["runs"][0]["results"] == []
    )
