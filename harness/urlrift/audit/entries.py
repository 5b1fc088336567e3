"""The `[[audit]]` entries of the configuration, as audits that can be run."""

import math

from urlrift import config
from urlrift.audit.policy import Policy
from urlrift.audit.run import DEFAULT_BUDGET, Audit
from urlrift.engine.search import Budget

BASELINES = "urlrift-baselines"  # beside the configuration, for entries that name none


def audit_of(entry: config.AuditEntry, update: bool = False) -> Audit:
    """To be run in the folder of the configuration."""
    settings = config.current()
    rules = entry.allow, entry.scheme, entry.port, entry.path_prefix, entry.deny_internal
    budget = Budget(entry.time or math.inf, entry.runs or math.inf)
    baseline = settings.path(entry.baseline or f"{BASELINES}/{entry.name}.jsonl")
    return Audit(
        entry.validator or entry.fetcher or "",
        Policy(*rules, entry.base, entry.purpose, entry.internal),
        tuple(entry.consumer),
        budget if entry.time or entry.runs else DEFAULT_BUDGET,
        entry.seed,
        deadline=entry.deadline,
        home=entry.home,
        must_accept=entry.must_accept and str(settings.path(entry.must_accept)),
        baseline=str(baseline) if entry.baseline or update or baseline.exists() else None,
        update=update,
    )
