"""Whether a planted bug keeps its id in a parser that takes only some URLs.

Usage: homes.py [BUG]...
"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import planted
from common import HERE, panel, urlrift
from triage import shows

RUNS = 30_000
# Bugs that wait for one scheme or one kind of host: a parser confined to another cannot have them.
OF_SCHEME = "https_drops_password crashes_on_https_port_fragment keeps_backslash_before_fragment"
OF_HOST = """strips_www refuses_underscore_host keeps_three_labels refuses_hyphen_with_port
drops_port_after_ipv6 at_in_path_after_port"""
CONFINES = {
    "any URL": ("True", []),
    "https": ('parts["scheme"] == "https"', OF_SCHEME.split()),
    "one host": ('parts["host"] == "api.example.com"', OF_HOST.split()),
    "postgres": ('parts["scheme"] == "postgres"', OF_SCHEME.split()),
}
WRAPPERS = """

def _confined(parse, url):
    parts = parse(url)
    if not {condition}:
        raise ValueError("not ours")
    return parts


def buggy(url):
    return _confined({bug}, url)


_sound = _copy_of({reference!r})(lambda url, parts: None)


def sound(url):
    return _confined(_sound, url)
"""


def ids_of(bug: str, confine: str) -> list[str]:
    """The findings in which the copy with the bug does what the same copy without it does not."""
    condition, reference = CONFINES[confine][0], planted.ORIGINALS[bug]
    wrappers = WRAPPERS.format(condition=condition, bug=bug, reference=reference)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "confined.py")
        file.write_text((HERE / "planted.py").read_text() + wrappers)
        buggy, sound = f"{file}:buggy", f"{file}:sound"
        parsers = panel("urllib", "ref-rfc", "ref-whatwg", buggy, sound)
        run = urlrift("fuzz", "--runs", RUNS, "--seed", 1, "--jobs", 1, *parsers)
    return sorted(finding["id"] for finding in run.findings if shows(finding, buggy, sound))


def main(bugs: list[str]) -> None:
    jobs = [(bug, name) for bug in bugs for name, (_, out) in CONFINES.items() if bug not in out]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = dict(zip(jobs, pool.map(lambda job: ids_of(*job), jobs), strict=True))
    for name in list(CONFINES)[1:]:
        tried = [bug for bug in bugs if (bug, name) in found]
        other = [bug for bug in tried if not found[bug, "any URL"] == found[bug, name] != []]
        print(f"only {name}: {len(tried) - len(other)} of {len(tried)} keep their ids")
        for bug in other:
            print(f"  {bug}: {found[bug, 'any URL']} became {found[bug, name]}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(planted.ORIGINALS))
