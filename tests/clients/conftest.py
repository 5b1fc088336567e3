import os
import subprocess
import sys

import pytest

from urlrift.parsers import catalogue, offline


@pytest.fixture(scope="session")
def need(require):
    """No test starts a client where it could not have an empty network namespace."""

    def check(*names):
        require(offline.has_namespaces(), "network namespaces")
        for name in names:
            require(not catalogue.missing(name), name)
            catalogue.resolve(name)  # builds or installs it, while there is still a network

    return check


@pytest.fixture
def python(tmp_path, need):
    """Run Python in an empty network namespace, whatever urlrift then does with its children."""
    need()

    def run(*arguments, input="", **variables):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | variables,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            preexec_fn=offline.leave_network,
        )

    return run


@pytest.fixture
def urlrift(python):
    return lambda *arguments, **options: python("-m", "urlrift", *arguments, **options)
