"""Plays scenarios against a user's fetcher, in sealed children."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from urlrift.audit.fetch_scenarios import DEFAULT_PORTS, Scenario, Stage
from urlrift.audit.policy import Policy
from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.parsers import lifetime
from urlrift.text import clipped

DEADLINE = 10  # seconds for one call
_LOADING = 30


def _certificate(hosts: Sequence[str]) -> bytes | None:
    """A throwaway key and certificate; the standard library cannot make one."""
    names = [
        f"IP:{host.strip('[]')}" if ":" in host or host.split(".")[-1].isdigit() else f"DNS:{host}"
        for host in hosts
    ]
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    command += " -subj /CN=urlrift -keyout /dev/stdout -addext"
    try:
        arguments = [*command.split(), "subjectAltName=" + ",".join(names)]
        return subprocess.run(arguments, capture_output=True, check=True, timeout=20).stdout
    except (OSError, subprocess.SubprocessError):
        return None


class Runner:
    """Raises UsageError unless the fetcher makes a plain fetch, before it sees any other URL."""

    def __init__(self, target: str, policy: Policy) -> None:
        self._target = target
        stages = [Stage(policy, scheme) for scheme in DEFAULT_PORTS if scheme in policy.schemes]
        if not stages:
            raise UsageError("--fetcher needs a policy that allows http or https")
        self._certificate = _certificate(stages[0].hosts)
        failures = []
        for stage in stages:
            plain, *self.scenarios = stage.scenarios()
            if stage.scheme == "https" and not self._certificate:
                failures.append("https cannot be tried without a working openssl command")
                continue
            outcome = self.play([plain])[plain.key]
            # An error after the fetch is no fault: it may have expected an image.
            if outcome.get("reached"):
                return
            reason = outcome.get("error") or outcome.get("lost") or "it returned without a request"
            failures.append(f"{plain.url}: {clipped(reason, 300)}")
        raise UsageError(
            f"the fetcher {target} never reached urlrift's server ({'; '.join(failures)}). "
            "It must fetch a URL that the policy allows, through Python's socket module"
        )

    def play(self, scenarios: Sequence[Scenario]) -> dict[str, Json]:
        outcomes: list[Json] = []
        while pending := scenarios[len(outcomes) :]:
            # A child stops at a call that hangs or kills it. If that was its first, move on.
            outcomes += self._child(pending) or [{"lost": f"it died or took over {DEADLINE} s"}]
            if sum("lost" in outcome for outcome in outcomes) > 2:
                raise UsageError(f"the fetcher {self._target} keeps dying or hanging")
        return {s.key: outcome for s, outcome in zip(scenarios, outcomes, strict=True)}

    def _child(self, scenarios: Sequence[Scenario]) -> list[Json]:
        with tempfile.TemporaryDirectory() as folder:
            certificate, replies = Path(folder, "server.pem"), Path(folder, "replies")
            certificate.write_bytes(self._certificate or b"")
            job = {
                "target": self._target,
                "certificate": self._certificate and str(certificate),
                "deadline": DEADLINE,
                "scenarios": [asdict(scenario) for scenario in scenarios],
            }
            command = [sys.executable, "-P", "-m", "urlrift.audit.fetch_child"]
            with replies.open("wb") as file:
                child = lifetime.start(
                    command, stdin=subprocess.PIPE, stdout=file, stderr=subprocess.DEVNULL
                )
            try:
                child.communicate(json.dumps(job).encode(), _LOADING + DEADLINE * len(scenarios))
            except subprocess.TimeoutExpired:
                pass
            finally:
                lifetime.stop(child)
            outcomes = [json.loads(line) for line in replies.read_bytes().splitlines()]
        if outcomes and (reason := outcomes[0].get("unloadable")):
            raise UsageError(f"cannot load the fetcher {self._target}: {clipped(reason, 300)}")
        return outcomes
