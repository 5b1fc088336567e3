"""Whether a stored finding still shows, from its stored case."""

from itertools import combinations

from urlrift.compare.comparison import Comparison
from urlrift.model import Finding


def reproduces(finding: Finding, comparison: Comparison) -> bool:
    """Some parsers that the finding sets apart must still differ on its component."""
    for found in comparison.disagreements():
        if (found.component, found.kind) != (finding.component, finding.kind):
            continue
        if found.severity == "cosmetic" != finding.severity:
            continue
        if len(finding.concerned) == 1:  # at fault on its own
            return any(name in group for group in found.groups[:1] for name in finding.groups[0])
        now = {name: number for number, group in enumerate(found.groups) for name in group}
        for ours, theirs in combinations(finding.groups, 2):
            if any(
                now.get(a, -1) != now.get(b, -1)
                for a in ours
                if a in now
                for b in theirs
                if b in now
            ):
                return True
    return False
