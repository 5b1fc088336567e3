"""SARIF 2.1.0, within what GitHub code scanning takes."""

import json
import os
from collections import Counter
from hashlib import sha256
from urllib.parse import quote

from urlrift.engine.results import Results
from urlrift.model import Case, Finding, Json
from urlrift.report import notes
from urlrift.report.locations import Location, Locator
from urlrift.report.rendering import markdown_code, markdown_text
from urlrift.report.table import case_text
from urlrift.store.run import Run
from urlrift.store.run_folder import LOG, RunFolder
from urlrift.text import visible

MOST_RESULTS = 25_000
_LONGEST = 1024
_GRADES = {"high": ("error", "8.0"), "medium": ("warning", "5.0"), "low": ("note", "2.0")}

Sighting = tuple[Location, Case]


def _text(words: str) -> Json:
    """SARIF reads `[a](b)` as a link and `{0}` as a placeholder, even in plain text."""
    text = visible(words).replace("](", "]\\u{28}").replace("{", "{{").replace("}", "}}")
    return {"text": text if len(text) <= _LONGEST else text[: _LONGEST - 1].rstrip("{}") + "…"}


def _rule(finding: Finding) -> Json:
    level, score = _GRADES[finding.severity]
    advice = f"{finding.verdict} {finding.impact} {finding.defence}"
    markdown = f"{markdown_text(finding.verdict)}\n\n{finding.impact}\n\n{finding.defence}"
    if finding.remedy:
        advice += f" Or generate the check: {finding.remedy}"
        markdown += f"\n\nOr generate the check: {markdown_code(finding.remedy)}"
    return {
        "id": finding.id,
        "shortDescription": _text(finding.title),
        "fullDescription": _text(finding.cause),
        "help": _text(advice) | {"markdown": markdown},
        **({"helpUri": finding.clauses[0]} if finding.clauses else {}),
        "defaultConfiguration": {"level": level},
        "properties": {"tags": ["security"], "precision": "high", "security-severity": score},
    }


def _sightings(folder: RunFolder, run: Run, findings: list[Finding]) -> dict[str, list[Sighting]]:
    """For each finding, the scanned lines that show it, or else one place for it."""
    locator = Locator(folder, run)
    found: dict[str, dict[Sighting, None]] = {finding.id: {} for finding in findings}
    for record in folder.records(LOG):
        if record["severity"] in _GRADES and (place := locator.of_source(record.get("source"))):
            for name in record["findings"]:
                if name in found and len(found[name]) < MOST_RESULTS:
                    found[name][place, Case.from_json(record)] = None
    return {
        finding.id: list(found[finding.id]) or [(locator.of_finding(finding, n), finding.case)]
        for n, finding in enumerate(findings, 1)
    }


def _results(finding: Finding, sightings: list[Sighting]) -> list[Json]:
    results = []
    repeats: Counter[str] = Counter()
    for (path, line), case in sightings:
        # Free of line numbers and of a finding's own case, which move from run to run.
        identity = json.dumps([finding.id, path, None if case is finding.case else case])
        repeats[identity] += 1
        fingerprint = f"{sha256(identity.encode()).hexdigest()[:16]}:{repeats[identity]}"
        message = f"{case_text(finding.case)}: {finding.cause}"
        if case != finding.case:
            message = f"{case_text(case)} has the same cause as {message}"
        place = {
            "artifactLocation": {"uri": quote(os.fsencode(path))},
            "region": {"startLine": line, "startColumn": 1, "endLine": line},
        }
        results.append(
            {
                "ruleId": finding.id,
                "level": _GRADES[finding.severity][0],
                "message": _text(message),
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"primaryLocationLineHash": fingerprint},
            }
        )
    return results


def export(stored: Results) -> bytes:
    folder, run, _, findings = stored
    sightings = _sightings(folder, run, findings)
    graded = [finding for finding in findings if finding.severity in _GRADES]
    ranked = graded[:MOST_RESULTS]
    results: list[Json] = []
    for n, finding in enumerate(ranked, 1):
        room = MOST_RESULTS - len(results) - (len(ranked) - n)  # each later one keeps a place
        results += _results(finding, sightings[finding.id][:room])
    notices = [*notes.warnings(run), *notes.what_was_read(run)]
    if len(results) < sum(len(sightings[finding.id]) for finding in graded):
        notices.append(f"Only {MOST_RESULTS:,} results are listed; see disagreements.jsonl.")
    driver = {"name": "urlrift", "version": run.environment.get("urlrift", "")}
    invocation = {
        "executionSuccessful": run.complete and not run.gaps,
        "toolExecutionNotifications": [{"message": _text(notice)} for notice in notices],
    }
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": driver | {"rules": [_rule(finding) for finding in ranked]}},
                "invocations": [invocation],
                "results": results,
            }
        ],
    }
    return (json.dumps(log, indent=1) + "\n").encode()
