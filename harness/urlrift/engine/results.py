"""A run folder with its question: all that a report, a replay or a merge starts from."""

from typing import NamedTuple

from urlrift.config import suggestion
from urlrift.engine.question import Question
from urlrift.errors import UsageError
from urlrift.model import Finding
from urlrift.store.run import Run
from urlrift.store.run_folder import RunFolder
from urlrift.triage import families
from urlrift.triage.families import Family


class Results(NamedTuple):
    folder: RunFolder
    run: Run
    question: Question
    findings: list[Finding]

    def finding(self, name: str) -> Finding:
        by_id = {finding.id: finding for finding in self.findings}
        if name not in by_id:
            raise UsageError(f"{self.folder.path} has no finding {name}{suggestion(name, by_id)}")
        return by_id[name]

    @property
    def leading(self) -> list[Finding]:
        """The findings in the order to show them: one of each family first."""
        return families.leading(self.findings)

    @property
    def families(self) -> list[tuple[Family, list[Finding]]]:
        """The worst first, each with its findings. Cosmetic findings are left out."""
        found = families.by_family(self.leading)
        return [(self.question.family(members[0]), members) for members in found]

    @property
    def coverage(self) -> str:
        """The sentence on how few defences cover how many findings. It may be empty."""
        return self.question.coverage(self.findings)

    @property
    def has_scripts(self) -> bool:
        """A folder that a kill left behind has none."""
        return (self.folder.path / "repro").is_dir()
