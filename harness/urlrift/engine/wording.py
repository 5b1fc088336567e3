"""What a question tells the reports. No report knows one kind of run from another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from urlrift.compare.claims import StandaloneTest
from urlrift.model import Finding
from urlrift.store.run import Run
from urlrift.text import counted
from urlrift.triage import families
from urlrift.triage.families import Family

Table = list[list[str]]  # the heading first


class Wording:
    subject_heading: ClassVar[str] = "Parser"
    reading_word: ClassVar[str] = "ok"  # what an accepting reading is called
    has_test_files: ClassVar[bool] = False  # whether each script also comes as a pytest file
    minor_heading: ClassVar[str] = "Cosmetic differences"  # for findings of the mildest grade
    has_own_headline: ClassVar[bool] = False  # the terminal shows it, verdict or not
    is_narrowed: ClassVar[bool] = False  # by `report -p`: its findings have no counts or scripts
    most_shown: ClassVar[int] = 10  # findings on the terminal

    @property
    def reads_urls(self) -> bool:
        """Whether `urlrift explain` shows a finding's case as the run read it."""
        return True

    @property
    def traits(self) -> frozenset[str]:
        """A run folder does not hold the parsers' traits, so these excuse the most."""
        return frozenset(["empty-is-absent", "fills-port"])

    @property
    def validator_function(self) -> str | None:
        """The subject that a script must load as a function that only accepts or refuses."""
        return None

    @property
    def standalone_test(self) -> StandaloneTest | None:
        """Decides whether a finding holds, where that takes only readings.

        Scripts carry a copy of it. Without one, they need urlrift.
        """
        return None

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        found = counted(len(findings), "finding") if findings else "No findings"
        return f"{found}: {run.disagreeing:,} of {counted(run.inputs, 'input')} fail."

    def family(self, finding: Finding) -> Family:
        """The defence that covers it, and that other findings may share."""
        return families.by_refusal(finding) or families.alone(finding)

    def with_family(self, finding: Finding) -> Finding:
        return finding if finding.family else replace(finding, family=self.family(finding).id)

    def coverage(self, findings: Sequence[Finding]) -> str:
        """How few defences cover how many findings, or nothing where each needs its own."""
        sizes = [len(members) for members in families.by_family(findings)]
        if (total := sum(sizes)) == len(sizes):
            return ""
        every = "both findings" if total == 2 else f"all {total:,} findings"
        every += " that are not cosmetic" * (total < len(findings))
        if len(sizes) == 1:
            return f"One defence covers {every}."
        highs = [one for one in findings if one.severity == "high"]
        first = len(families.by_family(highs))
        sentence = f"{len(sizes)} defences cover {every}"
        if first < min(len(highs), len(sizes)):
            few = "one of them covers" if first == 1 else f"{first} of them cover"
            sentence += f", and {few} the {len(highs):,} of high severity"
        return sentence + "."

    def remarks(self, finding: Finding) -> Iterable[str]:
        """Lines for the terminal, under the finding's sentence."""
        return ()

    def facts(self) -> Iterable[tuple[str, str]]:
        """What was asked, as labels with their texts."""
        return ()

    def tables(self, run: Run, findings: Sequence[Finding]) -> Iterable[tuple[str, Table]]:
        return ()

    def fronts(self) -> Mapping[str, str]:
        """For each subject that stands behind another, such as an app, that other."""
        return {}

    def configurations(self) -> Mapping[str, list[str]]:
        """The lines that set up each server."""
        return {}

    def requests(self, finding: Finding) -> list[tuple[str, str]]:
        """Shell commands that show a finding on those servers, each with its server's name."""
        return []
