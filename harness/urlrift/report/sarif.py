"""SARIF 2.1.0, within what GitHub code scanning takes."""

import json
import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

from urlrift.engine.results import Results
from urlrift.model import Case, Finding, Json
from urlrift.report import notes
from urlrift.report.locations import Location, Locator
from urlrift.report.rendering import markdown_code, markdown_text
from urlrift.report.table import case_text
from urlrift.store.run_folder import LOG
from urlrift.text import counted, listed, visible

MOST_RESULTS = 5_000  # GitHub takes 25,000, but drops all but this many, whichever rule they are of
_LONGEST = 1024
_GRADES = {"high": ("error", "8.0"), "medium": ("warning", "5.0"), "low": ("note", "2.0")}
_THE_REST = "The run folder's disagreements.jsonl and findings.jsonl hold them all."


class Sighting(NamedTuple):
    place: Location
    case: Case
    source: str = ""  # of a scanned record


def _text(words: str) -> Json:
    """SARIF reads `[a](b)` as a link and `{0}` as a placeholder, even in plain text."""
    text = visible(words).replace("](", "]\\u{28}").replace("{", "{{").replace("}", "}}")
    return {"text": text if len(text) <= _LONGEST else text[: _LONGEST - 1].rstrip("{}") + "…"}


def _rule(finding: Finding, left_out: int) -> Json:
    level, score = _GRADES[finding.severity]
    advice = f"{finding.verdict} {finding.impact} {finding.defence}"
    markdown = f"{markdown_text(finding.verdict)}\n\n{finding.impact}\n\n{finding.defence}"
    if finding.remedy:
        advice += f" Or generate the check: {finding.remedy}"
        markdown += f"\n\nOr generate the check: {markdown_code(finding.remedy)}"
    if left_out:  # GitHub shows a rule's help, but not a run's notifications
        note = f"{counted(left_out, 'more input')} with this cause had no room here. {_THE_REST}"
        advice, markdown = f"{note} {advice}", f"{markdown}\n\n{note}"
    properties: Json = {"tags": ["security"], "precision": "high", "security-severity": score}
    if finding.family:  # GitHub filters by tag
        properties |= {"tags": ["security", f"family/{finding.family}"], "family": finding.family}
    return {
        "id": finding.id,
        "shortDescription": _text(finding.title),
        "fullDescription": _text(finding.cause),
        "help": _text(advice) | {"markdown": markdown},
        **({"helpUri": finding.clauses[0]} if finding.clauses else {}),
        "defaultConfiguration": {"level": level},
        "properties": properties | ({"resultsLeftOut": left_out} if left_out else {}),
    }


def _sightings(results: Results) -> tuple[dict[str, list[Sighting]], Counter[str]]:
    """For each finding, the worst scanned records that show it, or else one place for it.

    Also how many there are in all, which may be more than is kept.
    """
    locator, totals = Locator(results.folder, results.run), Counter[str]()
    kept = {one.id: {grade: list[Sighting]() for grade in _GRADES} for one in results.findings}
    for record in results.folder.records(LOG):
        if record["severity"] in _GRADES and (place := locator.of_source(record.get("source"))):
            for name in kept.keys() & record["findings"]:
                totals[name] += 1
                if len(alike := kept[name][record["severity"]]) < MOST_RESULTS:
                    alike.append(Sighting(place, Case.from_json(record), record["source"]))
    found = {}
    for finding in results.findings:
        found[finding.id] = [one for alike in kept[finding.id].values() for one in alike]
        if not totals[finding.id]:
            found[finding.id] = [Sighting(locator.of_finding(finding), finding.case)]
            totals[finding.id] = 1
    return found, totals


def fair_shares(wanted: Sequence[int], room: int) -> list[int]:
    """Equal shares, but none more than it wants. What does not divide goes to the first ones."""
    level = bisect_right(range(room + 1), room, key=lambda n: sum(min(n, w) for w in wanted)) - 1
    shares = [min(level, one) for one in wanted]
    unsatisfied = [at for at, one in enumerate(wanted) if one > level]
    for at in unsatisfied[: room - sum(shares)]:
        shares[at] += 1
    return shares


def _results(finding: Finding, sightings: list[Sighting]) -> list[Json]:
    results = []
    repeats: Counter[str] = Counter()
    for (path, line), case, source in sightings:
        # Free of line numbers and of a finding's own case, which move from run to run.
        identity = json.dumps([finding.id, path, case if source else None])
        repeats[identity] += 1
        fingerprint = f"{sha256(identity.encode()).hexdigest()[:16]}:{repeats[identity]}"
        message = f"{case_text(finding.case)}: {finding.cause}"
        if case != finding.case:
            message = f"{case_text(case)} has the same cause as {message}"
        place: Json = {"artifactLocation": {"uri": quote(os.fsencode(path))}}
        if line:
            place["region"] = {"startLine": line, "startColumn": 1, "endLine": line}
        elif record := re.search(r"(?:#(\d+))?:(\d+)\Z", source):
            sheet = f" of sheet {record[1]}" if record[1] else ""
            message = f"Record {record[2]}{sheet}: {message}"
        results.append(
            {
                "ruleId": finding.id,
                "level": _GRADES[finding.severity][0],
                "message": _text(message),
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"primaryLocationLineHash": fingerprint},
                **({"properties": {"family": finding.family}} if finding.family else {}),
            }
        )
    return results


def _omissions(left_out: Mapping[str, int]) -> Iterator[str]:
    if cut := [f"{number:,} of {name}" for name, number in left_out.items() if number]:
        total = counted(sum(left_out.values()), "result")
        yield (
            f"GitHub shows {MOST_RESULTS:,} results, so this file leaves out {total}: "
            f"{listed(cut, 12)}. {_THE_REST}"
        )


def export(stored: Results) -> bytes:
    run, (sightings, totals) = stored.run, _sightings(stored)
    ranked = [one for grade in _GRADES for one in stored.findings if one.severity == grade]
    shares = fair_shares([totals[one.id] for one in ranked], MOST_RESULTS)
    rules, results, left_out = [], [], {}
    for finding, share in zip(ranked, shares, strict=True):
        left_out[finding.id] = totals[finding.id] - share
        rules += [_rule(finding, left_out[finding.id])] * bool(share)
        results += _results(finding, sightings[finding.id][:share])
    notices = [*notes.narrowing(stored), *notes.warnings(run), *notes.what_was_read(run)]
    notices += _omissions(left_out)
    driver = {"name": "urlrift", "version": run.environment.get("urlrift", ""), "rules": rules}
    invocation = {
        "executionSuccessful": run.complete and not run.gaps,
        "toolExecutionNotifications": [{"message": _text(notice)} for notice in notices],
    }
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }
    return (json.dumps(log, indent=1) + "\n").encode()
