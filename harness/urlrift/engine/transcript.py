"""What a run keeps of single inputs, whether or not they fail: scores, and every reading.

A reading echoes its input, so it is as private as the input is. Where the stored input is masked,
the reading is still that of the real input, but each of its texts gives way to a label. Equal
texts get equal labels, so who agrees with whom can still be seen:

    input  https://xxx:xxxxx@xxxxxx.example.com/xxxxx
    scheme https, userinfo masked-1, host masked-2, path masked-3

Nothing in a label depends on the text, not even its length.
"""

import json
from collections.abc import Callable

from urlrift.compare.comparison import Comparison
from urlrift.compare.literal import as_written
from urlrift.compare.opinions import by_name
from urlrift.compare.verdict import PASSING, scores
from urlrift.engine.discretion import Discretion
from urlrift.engine.redaction import Redaction, edited
from urlrift.engine.work import Outcome
from urlrift.model import Case, Json, Reading


def score(comparison: Comparison, expected: Reading, opening: Json, outcome: Outcome) -> None:
    """`opening` is the input as it may be stored, with its source."""
    results = scores(comparison, expected)
    outcome.scored += 1
    outcome.passes.update(name for name, result in results.items() if result in PASSING)
    outcome.abstained.update(name for name, result in results.items() if result == "abstain")
    line = opening | {"expected": expected.outcome, "results": results}
    outcome.scores.append(json.dumps(line) + "\n")


def _labeller() -> Callable[[str], str]:
    labels = {"": "", "/": "/"}
    return lambda text: labels.setdefault(text, f"masked-{len(labels) - 1}")


def _masked(reading: Reading, shown: Reading, label: Callable[[str], str]) -> Reading:
    """A scheme, host or port stays if the masked input shows that very text in that very place."""
    kept = {
        name
        for name in ("scheme", "host", "port")
        if getattr(reading, name) == getattr(shown, name)
    }
    labelled: Reading = edited(reading._replace(**dict.fromkeys(kept)), label)  # type: ignore[arg-type]
    return labelled._replace(**{name: getattr(reading, name) for name in kept})


def readings(
    comparison: Comparison,
    masked: Case | None,
    redaction: Redaction,
    discretion: Discretion | None,
) -> list[Json]:
    """Each distinct reading, with the parsers that give it.

    `masked` is the input as stored, unless that is the real one. `discretion` is for a generated
    input, whose parser may piece a harvested string together that the input had broken up.
    """
    groups: dict[Reading, list[str]] = {}
    for name, reading in by_name(comparison.comparer, comparison.readings).items():
        groups.setdefault(reading, []).append(name)
    label, shown, records = _labeller(), masked and as_written(masked), []
    for reading, names in groups.items():
        if shown:
            reading = _masked(reading, shown, label)
        else:
            reading = redaction.reading(reading, comparison.case)
            if discretion and discretion.has_words:
                reading = edited(reading, lambda t: label(t) if discretion.spells(Case(t)) else t)
        records.append({"parsers": names} | reading.to_json())
    return records
