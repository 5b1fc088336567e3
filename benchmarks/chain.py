"""The matrix of docs/chain-matrix.md: each built-in proxy before each built-in app.

Every pair is run as it comes, and again with the proxy's mended rules from the same page. It exits
1 if a mended pair is not cleared.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from urlrift.chain.stack import APPS, PROXIES

MANUAL = Path(__file__).resolve().parents[1] / "docs" / "chain-matrix.md"
CACHES = ("nginx-cache", "varnish")


def bypasses(proxy: str, app: str, is_cache: bool, folder: Path) -> list[dict]:
    out = tempfile.mkdtemp(dir=folder)
    options = ["--deny=/admin", *["--private=/account"] * is_cache, "--seed=1", f"--out={out}"]
    command = [sys.executable, "-m", "urlrift", "chain", f"--proxy={proxy}", f"--app={app}"]
    done = subprocess.run([*command, *options], capture_output=True, text=True, cwd=folder)
    if done.returncode not in (0, 1):
        sys.exit(f"{proxy}>{app} exits {done.returncode}: {done.stdout}{done.stderr}")
    findings = map(json.loads, Path(out, "findings.jsonl").read_text().splitlines())
    return [one for one in findings if one["kind"] == "bypass"]


def cell(findings: list[dict]) -> str:
    """The shortest target of the first kind, and how many other kinds there are."""
    if not findings:
        return "safe"
    first = min(findings, key=lambda one: (one["clutter"], len(one["input"]), one["input"]))
    return f"`{first['input']}`" + f" +{len(findings) - 1}" * (len(findings) > 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proxies", nargs="*", default=[one for one in PROXIES if one != "none"])
    parser.add_argument("--mended-only", action="store_true")
    arguments, failures = parser.parse_args(), 0
    mended = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", MANUAL.read_text()))
    print(f"| Proxy | {' | '.join(APPS)} |\n|{'---|' * (len(APPS) + 1)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for proxy in () if arguments.mended_only else arguments.proxies:
            cells = [cell(bypasses(proxy, app, proxy in CACHES, folder)) for app in APPS]
            print(f"| `{proxy}` | {' | '.join(cells)} |", flush=True)
        for program in dict.fromkeys(proxy.partition("-")[0] for proxy in arguments.proxies):
            (folder / program).write_text(mended[program])
            is_cache = program in ("nginx", "varnish")
            found = [bypasses(f"{program}:{program}", app, is_cache, folder) for app in APPS]
            print(f"| mended {program} | {' | '.join(map(cell, found))} |", flush=True)
            failures += any(found)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
