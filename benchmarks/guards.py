"""Measures the `ssrf` and `redirect` guards, as the default consumers shape them.

Usage: guards.py FILE_OF_EVERYDAY_URLS [SECONDS_OF_AUDIT]
"""

import re
import runpy
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import closing, suppress
from pathlib import Path

from common import command

from urlrift.audit import inputs as tricks
from urlrift.audit.policy import Policy
from urlrift.audit.purposes import checked
from urlrift.audit.remedy import policy_options
from urlrift.generate.grammar import random_cases
from urlrift.guard import inputs, subject
from urlrift.guard.languages import GO, JAVASCRIPT, PYTHON
from urlrift.guard.run import Order, make_guard
from urlrift.guard.subset import Subset
from urlrift.guard.target import Target
from urlrift.model import Case
from urlrift.parsers.panel import Panel
from urlrift.parsers.pinned import served

POLICIES = (Policy(purpose="ssrf"), Policy(purpose="redirect", base="https://app.example/login"))
COMPARED = 200_000
# Each repeats what some pattern repeats, and then spoils the match.
LONG = ("a", "a.", "1.", ":", "@", "[", "/", "/.", "%", "-", "1:", "A")
PLACES = ("{}!", "http://{}!", "http://{}!@a.example", "http://[{}!", "https://app.example/{}!")


def admits(check, url: str) -> bool:
    with suppress(ValueError):
        return check(url) == url
    return False


def growth(check) -> float:
    """The worst ratio of CPU times for 60,000 and 6,000 repeats. Linear time gives 10."""

    def seconds(url: str) -> float:
        return min(
            timeit.repeat(lambda: admits(check, url), timer=time.process_time, number=1, repeat=7)
        )

    return max(
        seconds(place.format(piece * 60_000)) / seconds(place.format(piece * 6_000))
        for piece in LONG
        for place in PLACES
    )


def generated(policy: Policy, subset: Subset) -> list[str]:
    """Distinct, and with no lone surrogate, which no Go string can be handed over JSON."""
    homes, found, seed = inputs.homes_in(subset, policy, None), {}, 0
    while len(found) < COMPARED:
        seed += 1
        texts = inputs.drawn(str(seed), 1000, subset, [*map(str, homes)])
        texts += tricks.mutants(str(seed), 1000, tricks.Stock(policy, homes, (), ()), texts)
        texts += inputs.usual_texts(random_cases(str(seed), 1000, (), ()), homes[0], policy)
        found |= dict.fromkeys(one for one in texts if not re.search("[\ud800-\udfff]", one))
    return list(found)[:COMPARED]


def compare_languages(policy: Policy, subset: Subset, folder: Path) -> str:
    targets = [Target(folder / f"g{one.suffixes[0]}", one) for one in (PYTHON, JAVASCRIPT, GO)]
    python, *others = (subject.drafted(subset, target, folder) for target in targets)
    cases, differing, admitted = [*map(Case, generated(policy, subset))], 0, 0
    with closing(Panel([served(python), *others], 30)) as panel:
        for start in range(0, COMPARED, 1000):
            for readings in panel.read(cases[start : start + 1000], False):
                answers = {one.href or one.error.rpartition("the URL ")[2] for one in readings}
                differing += len(answers) > 1
                admitted += readings[0].outcome == "ok"
    return f"the languages differ on {differing} of {COMPARED:,} inputs ({admitted:,} admitted)"


def audit(policy: Policy, file: Path, seconds: str) -> str:
    consumers = ("--consumer", "clients", "--consumer", "chromium")
    options = (*policy_options(policy), *consumers, "--time", seconds, "--out", file.parent / "run")
    arguments = command("audit", "--validator", f"{file}:check", *options)
    done = subprocess.run(arguments, capture_output=True, text=True)
    return f"its audit exits {done.returncode}: {done.stdout.strip() or done.stderr.strip()}"


def measure(policy: Policy, everyday: list[str], seconds: str | None, folder: Path) -> None:
    file = folder / "url_guard.py"
    subset = make_guard(Order(Target(file, PYTHON), policy, seed=1), lambda _: None).subset
    check = runpy.run_path(str(file))["check"]
    if policy.base:
        everyday = [re.sub(r"^[^/]*//[^/?#]*|#.*", "", url) or "/" for url in everyday]
    share = sum(admits(check, url) for url in everyday) / len(everyday)
    print(
        f"{policy.purpose}: {len(subset.rules)} rules, {len(file.read_text().splitlines())} lines"
    )
    print(f"  it admits {share:.2%} of {len(everyday):,} everyday URLs")
    print(f"  ten times the length takes at most {growth(check):.1f} times as long")
    print(f"  {compare_languages(policy, subset, folder)}", flush=True)
    if seconds:
        print(f"  {audit(policy, file, seconds)}", flush=True)


if __name__ == "__main__":
    urls = Path(sys.argv[1]).read_text("utf-8-sig").splitlines()
    for one in POLICIES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(checked(one), urls, next(iter(sys.argv[2:]), None), Path(scratch))
