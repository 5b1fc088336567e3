"""The baseline file: a header, the accepted findings, then a line for each case. See docs/ci.md."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from urlrift.compare.released import ADAPTER_REVISION
from urlrift.errors import UsageError
from urlrift.model import OUTCOMES, SEVERITIES, URL_COMPONENTS, Case, Json, Reading
from urlrift.store.run_folder import check_format, write_whole
from urlrift.store.schema import checked

FORMAT = 1
DEFAULT_NAME = "urlrift-baseline.jsonl"
_TEXTS = (*URL_COMPONENTS, "href")
# A reading is stored as its departures from this split, which is thus part of the format.
_SPLIT = re.compile(
    r"(?:([^:/?#]+):)?(?://(?:([^/?#]*)@)?(\[[^/?#]*\]|[^:/?#]*)(?::([^/?#]*))?)?"
    r"([^?#]*)(?:\?([^#]*))?(?:#(.*))?",
    re.DOTALL,
)
_EXCEPTION = re.compile(r"[\w.]+(?=:|$)")
_HEADER = re.compile(r'\s*(?:<{7}.*\s*)?\{"format": ?\d+, ?"parsers":|\s*<{7}.*\s*\Z')
_REDO = "restore it, or write it anew with `urlrift check --update -p PARSER...`"


class Damaged(UsageError):
    """The file is no baseline, or no longer one."""


class Release(NamedTuple):
    version: str
    source: str = ""  # a digest of the user's own code, which seldom has a version

    def __str__(self) -> str:
        return " ".join(filter(None, (self.version, self.source and f"source {self.source}")))


class Accepted(NamedTuple):
    severity: str
    case: Case
    behaviours: Mapping[str, Sequence[str]]  # parser → components


@dataclass
class Baseline:
    parsers: dict[str, Release]
    findings: dict[str, Accepted] = field(default_factory=dict)
    readings: dict[Case, tuple[Reading, ...]] = field(default_factory=dict)
    fuzzed: set[Case] = field(default_factory=set)  # no sweep would bring these back
    chain: Json | None = None  # the servers, where the parsers are hops of a chain
    home: str | None = None  # unless it is the plain URL
    survey: str | None = None  # a digest of the cases whose findings were accepted
    adapters: int = ADAPTER_REVISION


def essence(reading: Reading) -> Reading:
    """Without the words of an error, which may be reworded or hold a path."""
    if reading.outcome == "ok":
        return reading._replace(reread=reading.reread and essence(reading.reread), built=None)
    kind = _EXCEPTION.match(reading.error or "") if reading.outcome == "crash" else None
    return Reading(reading.outcome, error=kind[0] if kind else None)


def _split(text: str) -> Json:
    match = _SPLIT.fullmatch(text)
    assert match
    return dict(zip(_TEXTS, (*match.groups(), text), strict=True)) | {"outcome": "ok"}


def _packed(reading: Reading, plain: Json) -> Json | str:
    if reading.outcome != "ok":
        return " ".join(filter(None, (reading.outcome, reading.error)))
    whole = reading.to_json()
    record = {key: value for key, value in whole.items() if value != plain.get(key)}
    if reading.reread:
        record["reread"] = _packed(reading.reread, {key: whole[key] for key in plain})
    return record


def _unpacked(packed: Any, plain: Json) -> Reading:
    if isinstance(packed, str):
        outcome, _, error = packed.partition(" ")
        if outcome not in OUTCOMES[1:]:
            raise ValueError("unknown outcome")
        return Reading(outcome, error=error or None)
    whole = plain | packed
    again = whole.pop("reread", None)
    reading = Reading.from_json(whole)
    texts = [*(whole[key] for key in _TEXTS), *(t for pair in reading.params or () for t in pair)]
    if reading.outcome != "ok" or not all(isinstance(text, str | None) for text in texts):
        raise ValueError("a component is not a string")
    if again is None:
        return reading
    return reading._replace(reread=_unpacked(again, {key: whole[key] for key in plain}))


def _brief(case: Case) -> Json:
    return {key: value for key, value in case.to_json().items() if value is not None}


def _records(baseline: Baseline) -> Iterator[Json]:
    parsers = {name: release._asdict() for name, release in baseline.parsers.items()}
    optional = {"chain": baseline.chain, "home": baseline.home, "survey": baseline.survey}
    yield {"format": FORMAT, "parsers": parsers, "adapters": baseline.adapters} | {
        key: one for key, one in optional.items() if one
    }
    for name, (severity, case, behaviours) in sorted(baseline.findings.items()):
        yield {"id": name, "severity": severity, **_brief(case), "behaviours": behaviours}
    for case in sorted(baseline.readings, key=lambda case: json.dumps(case)):
        readings, plain = baseline.readings[case], _split(case.input)
        packed = [
            first if (first := readings.index(reading)) < seat else _packed(reading, plain)
            for seat, reading in enumerate(readings)
        ]
        yield (
            _brief(case)
            | {"readings": packed}
            | ({"fuzzed": True} if case in baseline.fuzzed else {})
        )
    yield {"findings": len(baseline.findings), "cases": len(baseline.readings)}


def is_baseline(path: Path) -> bool:
    """Even a damaged one, which starts with its header or has one behind a conflict's marker."""
    with path.open("rb") as file:
        head = webencodings.decode(file.read(1 << 16), "utf-8")[0]
    return bool(_HEADER.match(head))


def save(path: Path, baseline: Baseline) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in _records(baseline))
    write_whole(path, "".join(lines))


def _add(baseline: Baseline, record: Json) -> None:
    case = Case.from_json(record)
    if "id" in record:
        behaviours = checked(record["behaviours"], dict[str, list[str]])
        severity = SEVERITIES[SEVERITIES.index(record["severity"])]
        baseline.findings[checked(record["id"], str)] = Accepted(severity, case, behaviours)
        return
    plain = _split(case.input)
    readings: list[Reading] = []
    for packed in record["readings"]:
        readings.append(readings[packed] if isinstance(packed, int) else _unpacked(packed, plain))
    if len(readings) != len(baseline.parsers):
        raise ValueError("it needs one reading for each parser")
    baseline.readings[case] = tuple(readings)
    if record.get("fuzzed"):
        baseline.fuzzed.add(case)


def load(path: Path) -> Baseline:
    if not path.is_file():
        raise UsageError(f"no baseline at {path}; write one with `urlrift check --update`")
    baseline, totals = None, None
    for number, line in enumerate(
        webencodings.decode(path.read_bytes(), "utf-8")[0].split("\n"), 1
    ):
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise Damaged(f"{path}:{number} has a merge conflict; take either side, then --update")
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if baseline is None:
                check_format(record, FORMAT, path)
                parsers = record["parsers"].items()
                baseline = Baseline(
                    {name: Release(**checked(one, dict[str, str])) for name, one in parsers}
                )
                baseline.chain = checked(record.get("chain", {}), Json) or None
                baseline.survey = checked(record.get("survey", ""), str) or None
                baseline.adapters = checked(record.get("adapters", 1), int)
                baseline.home = checked(record.get("home", ""), str) or None
            elif "cases" in record:
                totals = (record["findings"], record["cases"])
            else:
                _add(baseline, record)
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            problem = f"no {error}" if isinstance(error, KeyError) else error
            raise Damaged(f"{path}:{number} is damaged ({problem}); {_REDO}") from None
    # Fewer cases would pass more easily.
    if not (baseline and baseline.parsers and baseline.readings) or totals != (
        len(baseline.findings),
        len(baseline.readings),
    ):
        raise Damaged(f"{path} is damaged (lines are missing or added); {_REDO}")
    return baseline
