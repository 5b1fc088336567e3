"""Compares the panel's readings of one case, pair by pair, and grades each difference.

Sets of parsers and of components are bit masks, since this runs once for every input.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, starmap
from typing import NamedTuple

from urlrift.compare import forms
from urlrift.compare.building import other_right_results
from urlrift.compare.clients import as_compared
from urlrift.compare.destination import diverge
from urlrift.compare.forms import ACCEPT, FRAGMENT, HOST, PORT, SCHEME, ApiShape, Form, difference
from urlrift.compare.literal import as_written
from urlrift.model import REFERENCES, SEVERITIES, Case, Disagreement, ParserInfo, Reading

AGREED, COSMETIC, LOW, MEDIUM, HIGH = range(-1, 4)  # from COSMETIC up, indices of SEVERITIES

# Beyond the fields of a form: what only two releases are compared on, then one parser's faults.
HREF, ERROR, CRASH, HANG, UNSTABLE = (1 << n for n in range(9, 14))
FAULTS = {CRASH: "crash", HANG: "hang", UNSTABLE: "unstable"}
COMPONENT_NAMES = {1 << n: name for n, name in enumerate((*forms.FIELDS, "href", "error"))}
COMPONENT_NAMES |= {CRASH: "accept", HANG: "accept", UNSTABLE: "href"}

# Within one severity, what a security engineer reads first.
LEAD_ORDER = (
    CRASH,
    HANG,
    HOST,
    SCHEME,
    PORT,
    UNSTABLE,
    forms.PATH,
    forms.USERINFO,
    forms.QUERY,
    forms.PARAMS,
    ACCEPT,
    FRAGMENT,
    HREF,
    ERROR,
)
_FAULTY_OUTCOMES = {"crash": CRASH, "hang": HANG}
_EXACT = ApiShape()
_MILD = ACCEPT | FRAGMENT | HREF | ERROR


class Split(NamedTuple):
    """Two sets of parsers that differ. `right` is empty where `left` is at fault on its own."""

    left: int
    right: int
    bits: int
    severity: int


def members(mask: int) -> Iterator[int]:
    """The positions of the set bits."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def grade(a: Form, b: Form, bits: int) -> int:
    """The severity of a difference, in `bits`, between two normal forms."""
    if not bits & ~_MILD:
        return LOW
    if forms.REFUSED in a or forms.REFUSED in b:  # one accessor's refusal is a refusal
        bits &= ~sum(1 << n for n in range(1, 8) if forms.REFUSED in (a[n], b[n]))
    if bits & (SCHEME | HOST | PORT) and diverge(a, b, bits):
        return HIGH
    return MEDIUM if bits & ~_MILD else LOW


def exception_type(reading: Reading) -> str:
    return (reading.error or "").partition(":")[0]


def release_difference(a: Reading, b: Reading) -> int:
    """Between two releases of one library nothing is normalised."""
    if "abstain" in (a.outcome, b.outcome):
        return 0
    if a.outcome != b.outcome:
        return ACCEPT
    bits = sum(1 << n for n in range(1, 10) if a[n] != b[n])
    for component in a.refused ^ b.refused:
        bits |= 1 << forms.FIELDS.index(component)
    return bits | (ERROR if exception_type(a) != exception_type(b) else 0)


class Comparer:
    """Holds what is fixed for a panel."""

    def __init__(self, parsers: Sequence[ParserInfo]) -> None:
        self.parsers = tuple(parsers)
        self.names = tuple(parser.name for parser in parsers)
        shared = {parser.traits: ApiShape(parser.traits) for parser in parsers}
        self.shapes = [shared[parser.traits] for parser in parsers]
        self.references = sum(1 << n for n, name in enumerate(self.names) if name in REFERENCES)
        self.clients = sum(1 << n for n, one in enumerate(parsers) if one.shape == "client")
        self.hops = any("hop" in parser.traits for parser in parsers)
        self.releases = [
            (i, j)
            for (i, a), (j, b) in combinations(enumerate(parsers), 2)
            if a.library and a.library == b.library
        ]

    def normaliser(self, case: Case) -> Callable[[Form], Form]:
        return partial(forms.hop_form, case) if self.hops else forms.normal_form

    def form(self, parser: int, case: Case, reading: Reading) -> Form:
        written = forms.written_form(reading, self.shapes[parser], case)
        return forms.decoded_form(written) if case.build else self.normaliser(case)(written)

    def instability(self, parser: int, case: Case, reading: Reading) -> int:
        """The fields that change when a parser reads its own `href`."""
        if reading.reread is None or reading.reread.outcome == "abstain":
            return 0
        again = self.form(parser, case, reading.reread)
        return difference(self.form(parser, case, reading), again)

    def fault(self, parser: int, case: Case, reading: Reading) -> int:
        if reading.outcome in _FAULTY_OUTCOMES:
            return _FAULTY_OUTCOMES[reading.outcome]
        return UNSTABLE if self.instability(parser, case, reading) else 0

    def named(self, mask: int) -> tuple[str, ...]:
        return tuple(self.names[parser] for parser in members(mask))


def literal_forms(
    case: Case,
    known: dict[Form, Form] | None = None,
    normalise: Callable[[Form], Form] = forms.normal_form,
) -> tuple[Form, Form]:
    """The case as written, and in normal spelling. `known` may hold the answer already."""
    written = forms.written_form(as_written(case), _EXACT, case)
    if known and (normal := known.get(written)):
        return written, normal
    return written, forms.decoded_form(written) if case.build else normalise(written)


def _is_also_right(form: Form, case: Case) -> bool:
    others = (forms.written_form(one, _EXACT, case) for one in other_right_results(case))
    return not all(difference(form, forms.decoded_form(one)) for one in others)


class Comparison:
    """The panel's readings of one case."""

    __slots__ = ("case", "comparer", "normal", "readings", "severity", "splits", "written")

    def __init__(self, comparer: Comparer, case: Case, readings: Sequence[Reading]) -> None:
        if comparer.clients:
            readings = [
                as_compared(case, one) if comparer.clients >> seat & 1 else one
                for seat, one in enumerate(readings)
            ]
        self.comparer, self.case, self.readings = comparer, case, readings
        written: dict[Form, int] = {}  # form → the parsers that give it
        splits: list[Split] = []
        for parser, reading in enumerate(readings):
            outcome = reading.outcome
            if outcome == "ok" or outcome == "reject":
                form = forms.written_form(reading, comparer.shapes[parser], case)
                written[form] = written.get(form, 0) | 1 << parser
                if reading.reread is None:
                    continue
            if fault := comparer.fault(parser, case, reading):
                splits.append(Split(1 << parser, 0, fault, MEDIUM))
        self.written, self.splits = written, splits
        self.normal: dict[Form, Form] = {}  # written → normal; left empty where all agree
        if splits or case.build or any(starmap(difference, combinations(written, 2))):
            self._compare_meanings()
        for i, j in comparer.releases:
            if bits := release_difference(readings[i], readings[j]):
                for left, right, graded, _ in splits:
                    if (left >> i & right >> j | left >> j & right >> i) & 1:
                        bits &= ~graded
                if bits:
                    splits.append(Split(1 << i, 1 << j, bits, LOW))
        if splits:
            self.severity = max([split.severity for split in splits])
        else:
            self.severity = COSMETIC if self.normal and not case.build else AGREED
            if comparer.clients and not self.cosmetic_splits():
                self.severity = AGREED

    def _compare_meanings(self) -> None:
        normalise = forms.decoded_form if self.case.build else self.comparer.normaliser(self.case)
        groups: dict[Form, int] = {}
        for written, mask in self.written.items():
            form = self.normal[written] = normalise(written)
            groups[form] = groups.get(form, 0) | mask
        for (a, left), (b, right) in combinations(groups.items(), 2):
            if bits := difference(a, b):
                self.splits.append(Split(left, right, bits, grade(a, b, bits)))
        if self.case.build:
            # A builder that changes the value is wrong even when all the others do so too.
            intended = literal_forms(self.case)[1]
            for form, mask in groups.items():
                bits = difference(form, intended) if form[0] == "ok" else 0
                if bits and not _is_also_right(form, self.case):
                    self.splits.append(Split(mask, 0, bits, grade(form, intended, bits)))

    def cosmetic_splits(self) -> list[Split]:
        if self.case.build or not self.normal:
            return []
        splits, others = [], ~self.comparer.clients
        for (a, left), (b, right) in combinations(self.written.items(), 2):
            bits = difference(a, b) & ~difference(self.normal[a], self.normal[b])
            if not (left & others and right & others):
                bits &= ~(SCHEME | HOST | PORT)  # a client gives a destination, not its spelling
            if bits:
                splits.append(Split(left, right, bits, COSMETIC))
        return splits

    def abstaining(self) -> list[str]:
        pairs = zip(self.comparer.names, self.readings, strict=True)
        return [name for name, reading in pairs if reading.outcome == "abstain"]

    def components(self) -> list[str]:
        """Every component in dispute, the one that matters most first."""
        bits = 0
        for split in self.splits or self.cosmetic_splits():
            bits |= split.bits
        return list(dict.fromkeys(COMPONENT_NAMES[bit] for bit in LEAD_ORDER if bits & bit))

    def severity_of(self, split: Split, bit: int) -> int:
        """The grade of one component of a split."""
        if split.severity <= LOW or bit == split.bits:
            return split.severity
        a = self._form_of(split.left)
        b = self._form_of(split.right) if split.right else literal_forms(self.case)[1]
        return grade(a, b, bit)

    def _form_of(self, mask: int) -> Form:
        parser = next(members(mask))
        for form, parsers in self.written.items():
            if parsers >> parser & 1 and form in self.normal:
                return self.normal[form]
        return self.comparer.form(parser, self.case, self.readings[parser])

    def groups(self, bit: int, splits: Sequence[Split]) -> list[int]:
        """The parsers with an opinion on one component, clustered by agreement on it."""
        relevant = [split for split in splits if split.bits & bit]
        if bit in FAULTS:
            faulty = sum({split.left for split in relevant})
            rest = sum(self.written.values()) & ~faulty
            return [mask for mask in (faulty, rest) if mask]
        field = bit.bit_length() - 1
        opinions = 0
        for form, mask in self.written.items():
            if bit == ACCEPT or (
                form[0] == "ok" and field < len(form) and form[field] is not forms.UNKNOWN
            ):
                opinions |= mask
        rivals_of: defaultdict[int, int] = defaultdict(int)
        for left, right, _, _ in relevant:
            opinions |= left | right
            rivals_of[left] |= right
            rivals_of[right] |= left
        clusters: list[int] = []
        for parser in members(opinions):
            rivals = 0
            for side, others in rivals_of.items():
                rivals |= others if side >> parser & 1 else 0
            home = next((n for n, mask in enumerate(clusters) if not mask & rivals), None)
            if home is None:
                clusters.append(1 << parser)
            else:
                clusters[home] |= 1 << parser
        return clusters

    def disagreements(self) -> list[Disagreement]:
        """One for each component in dispute, the worst first."""
        found = []
        cosmetic = self.cosmetic_splits()
        for bit in LEAD_ORDER:
            splits = [s for s in self.splits if s.bits & bit] or [
                s for s in cosmetic if s.bits & bit
            ]
            if splits:
                severity = max(self.severity_of(split, bit) for split in splits)
                groups = tuple(map(self.comparer.named, self.groups(bit, splits)))
                found.append(
                    Disagreement(COMPONENT_NAMES[bit], kind_of(bit), SEVERITIES[severity], groups)
                )
        return sorted(found, key=lambda one: -SEVERITIES.index(one.severity))


def kind_of(bit: int) -> str:
    return FAULTS.get(bit) or ("accept" if bit == ACCEPT else "value")
