import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from urlrift.parsers import offline

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Other people's test data, which is kept beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def require():
    """Skip for a missing toolchain on a user's machine, but fail in CI."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"missing: {what}")

    return check


@pytest.fixture
def urlrift(tmp_path):
    """Run the command as a user does, in the test's own folder."""

    def run(*args, input=None, timeout=120):
        return subprocess.run(
            [sys.executable, "-m", "urlrift", *map(str, args)],
            cwd=tmp_path,
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    return run


@pytest.fixture
def tool(tmp_path, require):
    """Runs a program in the test's folder, in an empty network namespace."""

    def run(name, *arguments, input=None):
        program = sys.executable if name == "python" else shutil.which(name)
        require(program, name)
        require(offline.has_namespaces(), "network namespaces")
        return subprocess.run(
            [program, *map(str, arguments)],
            cwd=tmp_path,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
            preexec_fn=offline.leave_network,
        )

    return run


@pytest.fixture(scope="session")
def records_in():
    """The records of a JSON Lines file."""
    return lambda path: [json.loads(line) for line in Path(path).read_bytes().splitlines()]


@pytest.fixture
def findings_in(tmp_path, records_in):
    """The findings of a run folder. A relative path starts where `urlrift` runs."""
    return lambda folder: records_in(tmp_path / folder / "findings.jsonl")


@pytest.fixture
def run_in(tmp_path):
    """The run.json of a run folder."""
    return lambda folder: json.loads((tmp_path / folder / "run.json").read_bytes())


@pytest.fixture(scope="session")
def fake():
    """The `-p` value for a function of tests/fakes/broken.py."""
    return lambda name: f"{Path(__file__).parent / 'fakes' / 'broken.py'}:{name}"
