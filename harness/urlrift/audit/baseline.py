"""An audit's baseline: a line with the policy, then a line for each bypass that is known.

A bypass is known by its id, for as long as it gets no worse. One id covers a check that lets
100.64.0.1 through and a check that lets 100.64.0.1 and loopback through, and the second is new.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import webencodings

from urlrift.audit.policy import Policy
from urlrift.errors import UsageError
from urlrift.model import Finding
from urlrift.store.run_folder import check_format, write_whole
from urlrift.store.schema import checked

FORMAT = 1


@dataclass(frozen=True)
class Known:
    id: str
    input: str
    reach: int
    mildness: int  # 0 for the most telling destination

    def covers(self, finding: Finding) -> bool:
        then, now = (self.reach, -self.mildness), (finding.reach, -finding.clutter.distance)
        return finding.id == self.id and now <= then


@dataclass(frozen=True)
class Baseline:
    path: str
    known: tuple[Known, ...] = ()
    is_rewritten: bool = False  # by this run, which then takes every bypass for known

    def covers(self, finding: Finding) -> bool:
        is_known = self.is_rewritten or any(one.covers(finding) for one in self.known)
        return finding.kind == "bypass" and is_known

    def summary(self, findings: Sequence[Finding]) -> str:
        if self.is_rewritten:
            return f" A complete run writes its bypasses to {self.path}."
        new = sum(one.kind == "bypass" and not self.covers(one) for one in findings)
        gone = sorted({one.id for one in self.known} - {one.id for one in findings})
        dropping = f" Not seen again: {', '.join(gone)}; --update drops them." * bool(gone)
        return f" New since the baseline: {new}.{dropping}"


def _text(path: Path) -> str:
    text: str = webencodings.decode(path.read_bytes(), "utf-8")[0]
    return text


def to_write(path: Path) -> Baseline:
    """Even a damaged baseline may be replaced, but no other file."""
    if path.exists() and not (path.is_file() and '"audit":' in (_text(path) or '"audit":')):
        raise UsageError(f"{path} is not the baseline of an audit, so it will not be replaced")
    return Baseline(str(path), is_rewritten=True)


def load(path: Path, policy: Policy) -> Baseline:
    if not path.is_file():
        raise UsageError(f"no baseline at {path}; write one by adding --update")
    try:
        header, *records = (json.loads(line) for line in _text(path).split("\n") if line.strip())
        check_format(header, FORMAT, path)
        stored = checked(header["audit"], Policy)
        known = tuple(checked(record, Known) for record in records)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise UsageError(
            f"{path} is damaged, or is not the baseline of an audit; write it anew with --update"
        ) from None
    if stored != policy:
        raise UsageError(f"{path} was written for another policy; write it anew with --update")
    return Baseline(str(path), known)


def save(path: Path, policy: Policy, bypasses: Iterable[Finding]) -> None:
    known = [Known(one.id, one.case.input, one.reach, one.clutter.distance) for one in bypasses]
    header = {"format": FORMAT, "audit": policy.to_json()}
    records = [header, *map(asdict, sorted(known, key=lambda one: one.id))]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, "".join(json.dumps(record) + "\n" for record in records))
