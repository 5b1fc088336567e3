import runpy
from pathlib import Path

import pytest

from urlrift.cli.audit import command
from urlrift.runs.ask import Launch, ask

EXAMPLES = Path(__file__).parents[2] / "examples" / "validators"


@pytest.fixture
def audited(tmp_path):
    """An audit in this process, which saves starting one. It takes the command's own options."""
    numbers = iter(range(99))

    def run(validator, *options, runs=1200, consumer="ref-whatwg"):
        given = ["--validator", str(validator), "--consumer", consumer, *map(str, options)]
        values = command.make_context("audit", given).params
        home = values["home"]
        for name in ("home", "jobs", "out", "resumes", "cluster"):
            del values[name]
        request = command.callback.__wrapped__(**values | {"runs": runs, "seed": 1})
        launch = Launch(1, out=tmp_path / f"run{next(numbers)}")
        return ask(request._replace(home=home), launch, lambda _: None)

    return run


@pytest.fixture
def audited_example(audited):
    def run(file, name, **budget):
        path = EXAMPLES / file
        return audited(f"{path}:{name}", *runpy.run_path(str(path))[name].__doc__.split(), **budget)

    return run


@pytest.fixture
def check(tmp_path):
    """Writes a validator with that body, and gives its SPEC."""

    def write(body):
        imports = "import ipaddress, re, socket\nfrom urllib.parse import urlsplit\n"
        (tmp_path / "check.py").write_text(f"{imports}def check(url):\n    {body}\n")
        return f"{tmp_path}/check.py:check"

    return write
