"""Orders a panel so that parsers which read alike are neighbours, and show as blocks in a map.

Every run writes its page, so this cannot use the family tree of study/, which needs scipy.
"""

from itertools import combinations, product

from urlrift.report.statistics import differing
from urlrift.store.run import Run

_Pair = frozenset[str]


def _clustered(run: Run, names: list[str]) -> list[str]:
    """By average linkage. Two clusters join by the ends that are most alike."""
    distance: dict[_Pair, float] = {}
    for a, b in combinations(names, 2):
        both = run.read_by_both(a, b)
        distance[frozenset((a, b))] = differing(run, "any", a, b) / both if both else 1
    clusters = {name: [name] for name in names}  # each under its first name on the panel
    between = dict(distance)
    while between:
        kept, gone = sorted(closest := min(between, key=between.__getitem__), key=names.index)
        del between[closest]
        left, right = clusters[kept], clusters.pop(gone)
        for other in (name for name in clusters if name != kept):
            total = between[frozenset((kept, other))] * len(left)
            total += between.pop(frozenset((gone, other))) * len(right)
            between[frozenset((kept, other))] = total / (len(left) + len(right))
        ways = product((left, left[::-1]), (right, right[::-1]))
        left, right = min(ways, key=lambda way: distance[frozenset((way[0][-1], way[1][0]))])
        clusters[kept] = left + right
    return clusters[names[0]] if names else []


def alike_together(run: Run) -> list[str]:
    """A validator can differ only in what it accepts, and would seem near to all. It is last."""
    apart = [name for name in run.parsers if "host" in run.lacking.get(name, ())]
    return _clustered(run, [n for n in run.parsers if n not in apart]) + _clustered(run, apart)
