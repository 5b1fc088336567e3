"""Each finding as the page's script takes it: what to show, and what the filters go by."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from urlrift.engine.results import Results
from urlrift.model import Case, Example, Exhibit, Finding, Json, Rift
from urlrift.report import statistics
from urlrift.report.commands import repro_commands
from urlrift.report.html_data import Seats
from urlrift.report.picture import LIMIT, picture
from urlrift.report.rendering import clause_name
from urlrift.report.table import case_text, stance
from urlrift.store.run_folder import LOG
from urlrift.text import prose, quoted, visible
from urlrift.triage import stored

_STANDARDS = ("https://www.rfc-editor.org/", "https://url.spec.whatwg.org/")
_SENTENCES = ("title", "cause", "verdict", "impact", "defence")
MOST_INPUTS = 5000  # in the whole page, shared evenly among the findings
_MOST_LINES_READ = 50_000


def _inputs(results: Results) -> dict[str, list[Example]]:
    """Each finding's examples, and then as many of its lines in the log as there is room for."""
    found = {finding.id: dict.fromkeys(finding.examples) for finding in results.findings}
    room = MOST_INPUTS // max(len(found), 1)
    for line in islice(results.folder.counted_records(results.run, LOG), _MOST_LINES_READ):
        for inputs in (found[name] for name in line["findings"] if name in found):
            if len(inputs) < room:
                inputs[Example(Case.from_json(line), line.get("source"))] = None
    return {name: list(inputs) for name, inputs in found.items()}


class FindingsForPage:
    def __init__(self, results: Results) -> None:
        names = list(results.run.parsers)
        self._results, self._seats, self._inputs = results, Seats(names), _inputs(results)
        self._compares = statistics.compares_parsers(results.run)
        self._comparer = stored.comparer_of(names, results.question.traits)

    def _bypasses(self, finding: Finding) -> Iterator[Json]:
        """Of a chain: a bypass sets an app apart from the hop before it."""
        fronts = self._results.question.fronts()
        for app, component, effect, _, severity, case in finding.behaviours:
            if front := fronts.get(app):
                ours, theirs = self._seats([app]), self._seats([front])
                values = ((visible(effect), ours), ("does not stop it", theirs))
                rifts = ((severity, ours, theirs, False),)
                yield {"case": case_text(case), "parts": [(component, "bypass", rifts, values)]}

    def _case(self, exhibit: Exhibit, incidental: tuple[Rift, ...] = ()) -> Json:
        """For each component and kind: who is set apart, and what each of them gives."""
        by_part: defaultdict[tuple[str, str], list[Rift]] = defaultdict(list)
        for rift in (*exhibit.rifts, *incidental):
            by_part[rift.component, rift.kind].append(rift)
        parts = []
        for (component, kind), rifts in by_part.items():
            named = {name for rift in rifts for name in (*rift.parsers, *rift.others)}
            values: defaultdict[str, list[str]] = defaultdict(list)
            for name in filter(named.__contains__, self._comparer.names):
                if reading := exhibit.readings.get(name):
                    values[stance(reading, exhibit.case, component, kind)].append(name)
            sides = tuple(
                (r.severity, self._seats(r.parsers), self._seats(r.others), r in incidental)
                for r in rifts
            )
            given = tuple((words, self._seats(names)) for words, names in values.items())
            parts.append((component, kind, sides, given))
        return {"case": case_text(exhibit.case), "parts": parts}

    def _cases(self, finding: Finding) -> list[Json]:
        if finding.kind == "bypass":
            return list(self._bypasses(finding))
        if not self._compares:
            return []
        own, *exhibits = stored.every_case(finding, self._comparer)
        incidental = finding.evidence.incidental if finding.evidence else ()
        return [self._case(own, incidental), *map(self._case, exhibits)]

    def _named(self, finding: Finding) -> dict[str, str]:
        """By component, the parsers that its sentence or its behaviours name."""
        named = defaultdict(set, {finding.component: set(finding.concerned)})
        if finding.kind in ("crash", "hang", "unstable"):
            named[finding.component].update(finding.groups[0])
        else:
            apart = (n for n, r in finding.readings.items() if r.outcome not in ("ok", "abstain"))
            named[finding.component].update(apart, *finding.groups)
        for one in finding.behaviours:
            named[one.component].add(one.parser)
        return {component: self._seats(names) for component, names in named.items()}

    def _behaviours(self, finding: Finding) -> list[tuple[str, ...]]:
        found: defaultdict[tuple[str, str, Case], list[str]] = defaultdict(list)
        for one in finding.behaviours:
            found[one.component, one.effect, one.case].append(one.parser)
        return [
            (self._seats(names), component, prose(effect), case_text(case))
            for (component, effect, case), names in found.items()
        ]

    def record(self, finding: Finding) -> Json:
        results, judgement = self._results, finding.judgement
        links = (link for link in finding.clauses if link.startswith(_STANDARDS))
        return {name: prose(getattr(finding, name)) for name in _SENTENCES} | {
            "id": finding.id,
            "severity": finding.severity,
            "component": finding.component,
            "standing": visible(judgement.status or judgement.standing) if judgement else "",
            "family": finding.family,
            "class": visible(finding.category or ""),
            "remedy": visible(finding.remedy),
            "case": case_text(finding.case, LIMIT),
            "count": finding.count,
            "named": self._named(finding),
            "cases": self._cases(finding),
            "groups": picture(finding, results.question.reading_word, self._seats),
            "clauses": tuple((clause_name(link), link) for link in links),
            "tokens": " ".join(map(quoted, finding.tokens)),
            "commands": repro_commands(results, finding),
            "inputs": [
                (case_text(one.case, LIMIT), visible(one.source or ""))
                for one in self._inputs[finding.id]
            ],
            "behaviours": self._behaviours(finding),
        }
