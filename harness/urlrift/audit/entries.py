"""The `[[audit]]` entries of the configuration, as audits that can be run."""

import math
import os
import re
from pathlib import Path

from urlrift import config
from urlrift.audit.policy import Policy
from urlrift.audit.run import DEFAULT_BUDGET, Audit
from urlrift.engine.search import Budget

BASELINES = "urlrift-baselines"  # beside the configuration, for entries that name none


def _from_here(spec: str) -> str:
    settings, file = config.current(), re.match(r"[^:]+", spec)
    if not file or os.path.isabs(spec) or settings.path(".") == Path():
        return spec
    is_file = (settings.folder / file[0]).is_file()
    return f"{settings.path(file[0])}{spec[file.end() :]}" if is_file else spec


def audit_of(entry: config.AuditEntry, update: bool = False) -> Audit:
    """Its paths start at the working folder. Its policy has yet to pass `purposes.checked`."""
    settings = config.current()
    rules = entry.allow, entry.scheme, entry.port, entry.path_prefix, entry.deny_internal
    budget = Budget(entry.time or math.inf, entry.runs or math.inf)
    baseline = settings.path(entry.baseline or f"{BASELINES}/{entry.name}.jsonl")
    return Audit(
        _from_here(entry.validator or entry.fetcher or ""),
        Policy(*rules, entry.base, entry.purpose, entry.internal),
        tuple(map(_from_here, entry.consumer)),
        budget if entry.time or entry.runs else DEFAULT_BUDGET,
        entry.seed,
        deadline=entry.deadline,
        home=entry.home,
        must_accept=entry.must_accept and str(settings.path(entry.must_accept)),
        baseline=str(baseline) if entry.baseline or update or baseline.exists() else None,
        update=update,
    )


def configured_audits() -> dict[config.AuditEntry, Audit]:
    """In the file's order. One whose entry has `needs` is unfinished, and must not be run."""
    return {entry: audit_of(entry) for entry in config.current().audits}
