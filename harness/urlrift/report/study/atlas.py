"""`--format atlas`: one page on every parser and every cause, with no script and no request."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.model import REFERENCES, SEVERITIES, Finding
from urlrift.report import notes, statistics
from urlrift.report.rendering import environment
from urlrift.report.study import conduct, figure
from urlrift.report.study.kinship import Kinship, ParserFamily, kinship
from urlrift.report.study.profiles import STANDARDS, Profile, profiles
from urlrift.text import counted, listed, quoted

_LEAST_FAMILY_NAMED = 4  # fewer parsers are as short to list


class Group(NamedTuple):
    """The parsers that do one thing on a finding's case."""

    is_compared: bool
    words: str
    size: int
    families: list[tuple[ParserFamily, list[str]]]  # each with its members that are elsewhere
    others: list[str]


def _group(said: dict[str, conduct.Conduct], families: Sequence[ParserFamily]) -> Group:
    (commonest, _), *spellings = Counter(said.values()).most_common()
    others, whole = list(said), []
    for family in families:
        members = family.members
        elsewhere = [name for name in members if name not in said]
        if len(members) >= _LEAST_FAMILY_NAMED and 4 * len(elsewhere) <= len(members):
            whole.append((family, elsewhere))
            others = [name for name in others if name not in members]
    words = commonest.words + " (in one spelling or another)" * bool(spellings)
    return Group(bool(commonest.letter), words, len(said), whole, others)


def groups(finding: Finding, tree: Kinship) -> list[Group]:
    """The largest first, and last those that were not compared."""
    found: dict[str, dict[str, conduct.Conduct]] = {}
    for name, one in conduct.by_parser(finding, [*tree.leaves, *tree.apart], quoted).items():
        found.setdefault(one.letter or one.words, {})[name] = one
    made = (_group(said, tree.families) for said in found.values())
    return sorted(made, key=lambda group: (not group.is_compared, -group.size))


class Atlas:
    def __init__(self, results: Results) -> None:
        if results.run.question != "agreement":
            raise UsageError(
                f"an atlas compares parsers, which a run of {results.run.command} does not; "
                "give a run of fuzz or scan, or make one with `urlrift atlas`"
            )
        self._results, self._tree = results, kinship(results.run)
        self._profiles = profiles(results.folder, results.run)
        self.picture = figure.draw(results.run, self._tree)

    def headlines(self) -> Iterator[str]:
        _, run, question, findings = self._results
        extent = f", and disagree on {statistics.share(run.disagreeing, run.inputs)} of them"
        libraries = [one for one in self._profiles.values() if one.name not in REFERENCES]
        languages = {one.language for one in self._profiles.values()} - {""}
        references = len(run.parsers) - len(libraries)
        yield (
            f"{counted(len(run.parsers), 'parser')} in {counted(len(languages), 'language')}"
            + f", {references} of them urlrift's references," * bool(references)
            + f" read {counted(run.inputs, 'input')}{extent * (not question.is_narrowed)}."
        )
        yield from notes.narrowing(self._results)
        grades = Counter(finding.severity for finding in findings)
        graded = [f"{grades[one]} {one}" for one in SEVERITIES[::-1] if grades[one]]
        yield (
            f"{counted(len(findings), 'cause')} found" + f": {listed(graded)}" * bool(graded) + "."
        )
        families, placed = self._tree.families, len(self._tree.leaves)
        related = sum(len(family.members) for family in families)
        yield (
            f"{related} of the {placed} parsers in the tree have a close relative, "
            f"in {len(families)} {'family' if len(families) == 1 else 'families'}."
        )
        if run.read_by_both(*STANDARDS):
            whole = [one for one in libraries if one.name in self._tree.leaves]
            near = Counter(" ".join(one.nearest) for one in whole if not one.is_far)
            yield (
                f"The two standards agree on {statistics.agreement(run, 'any', *STANDARDS)} of the "
                f"inputs. Libraries in the tree: {near['RFC 3986']} near RFC 3986, "
                f"{near['URL Standard']} near the URL Standard, and "
                f"{sum(one.is_far for one in whole)} far from both."
            )
        if trials := [one.trial for one in libraries if one.trial]:
            bugs = [bug for trial in trials for bug in trial.bugs]
            least, most = min(one.cases for one in trials), max(one.cases for one in trials)
            yield (
                f"Testing found {counted(len(bugs), 'bug')}, "
                f"{sum(bug.severity == 'high' for bug in bugs)} of them high, in "
                f"{sum(bool(one.bugs) for one in trials)} of the {len(trials)} libraries that were "
                f"tried on {f'{least:,} to ' * (least < most)}{most:,} cases each."
            )

    def versions(self) -> Iterator[str]:
        """A line for each language."""
        by_language: dict[str, list[str]] = {}
        for one in self._profiles.values():
            by_language.setdefault(one.language or "Other", []).append(
                f"{one.name} {one.version}".strip()
            )
        return (f"{name}: {', '.join(found)}" for name, found in sorted(by_language.items()))

    def _sections(self) -> Iterator[tuple[str, str, list[Profile]]]:
        """Each with its anchor and heading."""
        tree, of = self._tree, self._profiles.__getitem__
        for number, members, typical in tree.families:
            yield f"family-{number}", f"Family {number}: like {typical}", [*map(of, members)]
        related = {name for family in tree.families for name in family.members}
        if alone := [of(name) for name in tree.leaves if name not in related]:
            yield "alone", "No close relative", alone
        if tree.apart:
            yield "apart", "Compared on too little to place", [*map(of, tree.apart)]

    def page(self) -> bytes:
        _, run, _, findings = self._results
        template = environment().get_template("atlas.html.j2")
        return template.render(
            run=run,
            headlines=list(self.headlines()),
            picture=self.picture,
            sections=list(self._sections()),
            standards=STANDARDS.values(),
            profiles=self._profiles.values(),
            seats={name: seat for seat, name in enumerate(run.parsers)},
            causes={
                grade: [(one, groups(one, self._tree)) for one in findings if one.severity == grade]
                for grade in SEVERITIES[::-1]
            },
        ).encode()


def export(results: Results) -> bytes:
    return Atlas(results).page()
