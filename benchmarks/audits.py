"""Audits pinned releases of real checks with the default budget, against the known answers."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import HERE, command, records

REAL = HERE / "checks" / "real.py"
REDIRECT = "--for redirect --base https://app.example/login"
ORIGIN = "--for origin --allow *.app.example"
SANITIZE = "npm:@braintree/sanitize-url@{}:sanitizeUrl"
CLEAN, BROKEN = 0, 1
AUDITS = [
    (f"{REAL}:flask_security@Flask-Security-Too==3.4.5", REDIRECT, BROKEN),
    (f"{REAL}:flask_appbuilder@Flask-AppBuilder==4.5.1", REDIRECT, BROKEN),
    (f"{REAL}:flask_cors@flask-cors==4.0.0", ORIGIN, BROKEN),
    (SANITIZE.format("5.0.2"), "--for html-link", BROKEN),
    (f"{REAL}:django@Django==5.2.20", REDIRECT, CLEAN),
    (SANITIZE.format("7.1.2"), "--for link", CLEAN),
    (SANITIZE.format("7.1.2"), "--for html-link", CLEAN),
]


def is_judged_rightly(spec: str, options: str, expected: int) -> bool:
    with tempfile.TemporaryDirectory() as out:
        arguments = ("--validator", spec, *options.split(), "--seed", 1, "--out", out)
        started = time.monotonic()
        done = subprocess.run(command("audit", *arguments), capture_output=True, text=True)
        found = records(Path(out, "findings.jsonl")) if done.returncode == BROKEN else []
    outcome = ", ".join(one["id"] for one in found) or "no bypass"
    if done.returncode not in (CLEAN, BROKEN):
        outcome = f"exit {done.returncode}: {(done.stderr + done.stdout).strip()[-300:]}"
    mark, name = "right" if done.returncode == expected else "WRONG", spec.removeprefix(f"{REAL}:")
    print(f"{mark}  {name} ({options.split()[1]}), {time.monotonic() - started:.0f} s: {outcome}")
    return done.returncode == expected


if __name__ == "__main__":
    chosen = [audit for audit in AUDITS if all(word in audit[0] for word in sys.argv[1:])]
    right = sum(is_judged_rightly(*audit) for audit in chosen)
    print(f"{right} of {len(chosen)} verdicts are right")
    sys.exit(right < len(chosen))
