"""The frozen records that flow through urlrift, and their JSON."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

Json = dict[str, Any]
Params = tuple[tuple[str, str | None], ...]

SEVERITIES = ("cosmetic", "low", "medium", "high")  # mildest first: the index is the rank
URL_COMPONENTS = ("scheme", "userinfo", "host", "port", "path", "query", "fragment")
# These take a plain value, which a builder must escape. Every adapter with a builder knows them.
VALUE_COMPONENTS = ("segment", "query", "user", "fragment")
BUILD_COMPONENTS = (*VALUE_COMPONENTS, "scheme", "password", "host", "port", "path")
CHECK = "check"  # a validator under audit, whose reading keeps in `built` any URL that it returns
STATUSES = ("regressed", "fixed", "changed")
SHAPES = ("parser", "rewriter", "validator")
OUTCOMES = ("ok", "reject", "crash", "hang", "abstain")
REFERENCES = {"ref-rfc": "rfc3986", "ref-whatwg": "whatwg"}  # parser → its standard
DEFAULT_DEADLINE = 2.0  # seconds for one parser on one case
PATTERN_LABEL = "0pattern"  # in a hint's label; no statement can have this name
MAX_INPUT_LENGTH = 65_536
_CLUTTER_WEIGHTS = (1000, 500, 100, 50)


def at_least(severity: str, threshold: str) -> bool:
    return SEVERITIES.index(severity) >= SEVERITIES.index(threshold)


class Build(NamedTuple):
    """A value to put into one component through a library's builder."""

    component: str
    value: str


class Case(NamedTuple):
    input: str
    base: str | None = None
    build: Build | None = None

    def to_json(self) -> Json:
        record: Json = {"input": self.input, "base": self.base}
        if self.build:
            record["build"] = self.build._asdict()
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Case:
        """Raises ValueError, naming the field but never echoing its value."""
        text, base, build = record.get("input"), record.get("base"), record.get("build")
        if not isinstance(text, str):
            raise ValueError('"input" is missing or is not a string')
        if not isinstance(base, str | None):
            raise ValueError('"base" is neither a string nor null')
        if build is None:
            return cls(text, base)
        if not (
            isinstance(build, dict)
            and build.get("component") in BUILD_COMPONENTS
            and isinstance(build.get("value"), str)
        ):
            raise ValueError(f'"build" needs a "value" and a "component" of {BUILD_COMPONENTS}')
        return cls(text, None, Build(build["component"], build["value"]))

    @property
    def length(self) -> int:
        return len(self.input) + len(self.base or "") + (len(self.build.value) if self.build else 0)


class Reading(NamedTuple):
    """What one parser made of one case."""

    outcome: str
    scheme: str | None = None
    userinfo: str | None = None
    host: str | None = None
    port: str | None = None
    path: str | None = None
    query: str | None = None
    fragment: str | None = None
    params: Params | None = None
    href: str | None = None
    error: str | None = None
    reread: Reading | None = None  # the same parser's reading of `href`, where that differs
    # With "ok": components whose own accessor refuses, and those that the API cannot give.
    refused: frozenset[str] = frozenset()
    lacks: frozenset[str] = frozenset()
    # After a setter, or a join that gives a string: `href` is what the library wrote, and any
    # components are what its object held. The fields above are then its reading of that `href`.
    built: Reading | None = None

    @property
    def is_bare_consent(self) -> bool:
        """A validator accepts without giving any component."""
        where = (self.scheme, self.userinfo, self.host, self.port, self.path)
        return self.outcome == "ok" and where == (None,) * len(where)

    @property
    def meaning(self) -> tuple[Any, ...]:
        """The outcome, the components, the parameters, and the accessors that refuse."""
        return self[:9], self.refused

    def to_json(self) -> Json:
        built = {"built": self.built.to_json()} if self.built else {}
        if self.outcome != "ok":
            return {"outcome": self.outcome, "error": self.error} | built
        record = {name: getattr(self, name) for name in ("outcome", *URL_COMPONENTS, "href")}
        if self.params is not None:
            record["params"] = [list(pair) for pair in self.params]
        if self.reread:
            record["reread"] = self.reread.to_json()
        for name in ("refused", "lacks"):
            if components := getattr(self, name):
                record[name] = [one for one in URL_COMPONENTS if one in components]
        return record | built

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Reading:
        get = record.get
        params, reread = get("params"), get("reread")
        reading = cls(
            record["outcome"],
            get("scheme"),
            get("userinfo"),
            get("host"),
            get("port"),
            get("path"),
            get("query"),
            get("fragment"),
            None if params is None else tuple([(key, value) for key, value in params]),
            get("href"),
            get("error"),
            cls.from_json(reread) if reread else None,
        )
        if built := get("built"):
            reading = reading._replace(built=cls.from_json(built))
        if "refused" not in record and "lacks" not in record:
            return reading
        refused, lacks = frozenset(get("refused") or ()), frozenset(get("lacks") or ())
        if not (refused | lacks).issubset(URL_COMPONENTS):
            raise ValueError('"refused" and "lacks" must list components')
        return reading._replace(refused=refused, lacks=lacks)


Subjects = Mapping[str, Callable[[Case], Reading]]  # by name, in the order of the panel


class Hint(NamedTuple):
    """A string harvested from the user's source."""

    word: str
    label: str  # where it stands, such as `{settings.py:API_KEY.1}`; this is stored in its place
    own: bool  # whether the subject's own file spells it, rather than one that it imports

    @property
    def is_pattern(self) -> bool:
        """Whether it is a whole regular expression, to draw text from."""
        return f":{PATTERN_LABEL}." in self.label


class ParserInfo(NamedTuple):
    """What a running parser says of itself."""

    name: str
    version: str = ""
    # What its API cannot express: see docs/comparison.md.
    traits: frozenset[str] = frozenset()
    # Parsers of one library are releases of it, and between those every change counts.
    library: str = ""
    shape: str = "parser"  # one of SHAPES, or "client"


class Disagreement(NamedTuple):
    component: str
    kind: str
    severity: str
    groups: tuple[tuple[str, ...], ...]

    def to_json(self) -> Json:
        return self._asdict() | {"groups": [list(group) for group in self.groups]}


class Behaviour(NamedTuple):
    """What one parser does under one cause, with a case that shows it."""

    parser: str
    component: str
    effect: str
    follows: tuple[str, ...]
    severity: str
    case: Case

    @property
    def identity(self) -> tuple[str, str, str, tuple[str, ...]]:
        return self[:4]

    def to_json(self) -> Json:
        record = self._asdict() | {"follows": list(self.follows)} | self.case.to_json()
        del record["case"]
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Behaviour:
        return cls(
            record["parser"],
            record["component"],
            record["effect"],
            tuple(record["follows"]),
            record["severity"],
            Case.from_json(record),
        )


class Example(NamedTuple):
    """An input counted under a finding. `source` leads back to a masked one."""

    case: Case
    source: str | None = None

    def to_json(self) -> Json:
        return self.case.to_json() | ({"source": self.source} if self.source else {})


class Clutter(NamedTuple):
    """How far a case is from the plainest one of its cause. The lesser is the one to show."""

    impure: bool = False  # it holds other causes too
    variant: bool = False  # it shows one more behaviour of a cause that has a plainer case
    combined: bool = False  # it needs several marks
    worst_form: bool = False  # it is dressed up to show two real hosts
    distance: int = 0  # among equals: its place among the samples, or its number of marks

    def to_json(self) -> int:
        """A number that sorts as the record does."""
        flags = zip(self[:-1], _CLUTTER_WEIGHTS, strict=True)
        return sum(weight for flag, weight in flags if flag) + min(self.distance, 49)

    @classmethod
    def from_json(cls, number: int) -> Clutter:
        flags = []
        for weight in _CLUTTER_WEIGHTS:
            flags.append(number >= weight)
            number -= weight * flags[-1]
        return cls._make([*flags, max(number, 0)])


class Rift(NamedTuple):
    """On one case, each of `parsers` differs from each of `others`, through the finding's cause.

    In JSON, `sides` has a character for each parser of a panel, which keeps a wide panel small.
    """

    component: str
    kind: str
    severity: str
    parsers: tuple[str, ...]  # those that the cause upsets, in alphabetical order
    others: tuple[str, ...]  # none where `parsers` are at fault on their own, as in a crash

    def to_json(self, panel: Sequence[str]) -> Json:
        side = dict.fromkeys(self.parsers, "a") | dict.fromkeys(self.others, "b")
        sides = "".join([side.get(name, ".") for name in panel])
        return dict(zip(self._fields[:3], self, strict=False)) | {"sides": sides}

    @classmethod
    def from_json(cls, record: Mapping[str, Any], panel: Sequence[str]) -> Rift:
        seated = sorted(zip(panel, record["sides"], strict=True))
        parsers, others = (tuple([name for name, at in seated if at == side]) for side in "ab")
        return cls(record["component"], record["kind"], record["severity"], parsers, others)


class Exhibit(NamedTuple):
    """A further case of a finding, which sets parsers apart where its own case does not."""

    case: Case
    clutter: Clutter
    rifts: tuple[Rift, ...]
    readings: Mapping[str, Reading]  # abridged, and without the parsers that abstain
    follows: Mapping[str, tuple[str, ...]]

    def to_json(self, panel: Sequence[str]) -> Json:
        numbers: dict[tuple[Reading, tuple[str, ...]], int] = {}
        read_as = [
            numbers.setdefault((self.readings[name], self.follows[name]), len(numbers))
            if name in self.readings
            else None
            for name in panel
        ]
        readings = [
            {field: value for field, value in reading.to_json().items() if value is not None}
            | {"follows": list(follows)}
            for reading, follows in numbers
        ]
        return self.case.to_json() | {
            "clutter": self.clutter.to_json(),
            "rifts": [rift.to_json(panel) for rift in self.rifts],
            "readings": readings,
            "read_as": read_as,
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any], panel: Sequence[str]) -> Exhibit:
        readings = [Reading.from_json(one) for one in record["readings"]]
        follows = [tuple(one["follows"]) for one in record["readings"]]
        seated = [
            pair for pair in zip(panel, record["read_as"], strict=True) if pair[1] is not None
        ]
        return cls(
            Case.from_json(record),
            Clutter.from_json(record["clutter"]),
            tuple(Rift.from_json(rift, panel) for rift in record["rifts"]),
            {name: readings[number] for name, number in seated},
            {name: follows[number] for name, number in seated},
        )


@dataclass(frozen=True)
class Evidence:
    """Which parsers a cause sets apart, on any of its cases."""

    rifts: tuple[Rift, ...] = ()  # of the finding's own case
    exhibits: tuple[Exhibit, ...] = ()
    incidental: tuple[Rift, ...] = ()  # what else differs on its own case, through other causes
    advice: str = "general"  # its rule's entry in advice.toml; a crash has other advice

    @property
    def panel(self) -> list[str]:
        rifts = (*self.rifts, *self.incidental)
        named = {name for rift in rifts for name in (*rift.parsers, *rift.others)}
        return sorted(named.union(*(one.readings for one in self.exhibits)))

    def to_json(self) -> Json:
        panel = self.panel
        return {
            "panel": panel,
            "rifts": [rift.to_json(panel) for rift in self.rifts],
            "exhibits": [exhibit.to_json(panel) for exhibit in self.exhibits],
            "incidental": [rift.to_json(panel) for rift in self.incidental],
            "advice": self.advice,
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Evidence:
        panel = record["panel"]
        return cls(
            tuple(Rift.from_json(rift, panel) for rift in record["rifts"]),
            tuple(Exhibit.from_json(exhibit, panel) for exhibit in record["exhibits"]),
            tuple(Rift.from_json(rift, panel) for rift in record.get("incidental", ())),
            record["advice"],
        )


@dataclass(frozen=True)
class Judgement:
    """What `test` adds to a finding. Its fields stand in the finding's own JSON record."""

    standing: str  # "bug" or "choice"
    law: str
    symptom: str
    harm: int  # the greater comes first
    aspect: str  # where it shows: "accept", "href", "again", "params", or a component's accessor
    right: tuple[str | None, ...] = ()  # values of that aspect, any of which would do
    suspects: tuple[str, ...] = ()  # lines of the subject, each as FILE:NUMBER
    status: str | None = None  # in `diff`, one of STATUSES

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Judgement:
        values: Json = {one.name: record[one.name] for one in fields(cls) if one.name in record}
        values |= {name: tuple(record.get(name, ())) for name in ("right", "suspects")}
        return cls(**values)


@dataclass(frozen=True)
class Finding:
    """One cause of disagreements, with its smallest readable case."""

    id: str
    severity: str
    component: str
    kind: str
    cause: str
    case: Case
    readings: Mapping[str, Reading]
    follows: Mapping[str, tuple[str, ...]]
    groups: tuple[tuple[str, ...], ...]  # the parsers, by what they give for `component`
    concerned: tuple[str, ...]  # the fewest parsers that show it
    behaviours: tuple[Behaviour, ...]
    title: str
    verdict: str
    category: str | None  # the class that the literature uses; "class" in JSON
    impact: str
    defence: str
    clauses: tuple[str, ...] = ()
    tokens: tuple[str, ...] = ()  # others that act the same
    reach: int = 0  # 2: two hosts that anyone could own; 1: two hosts; 0: neither
    clutter: Clutter = Clutter()  # noqa: RUF009 - immutable
    count: int = 0
    examples: tuple[Example, ...] = ()
    judgement: Judgement | None = None
    remedy: str = ""  # a shell command that writes the defence
    family: str = ""  # findings that one mend or one defence covers share it
    evidence: Evidence | None = None  # of a disagreement; the first release stored none

    @property
    def harm(self) -> int:
        return self.judgement.harm if self.judgement else 0

    @property
    def grades(self) -> set[str]:
        return {self.severity, *(one.severity for one in self.behaviours)}

    def to_json(self) -> Json:
        record: Json = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name == "case":
                record |= value.to_json()
            elif field.name == "judgement":
                given = asdict(value) if value else {}
                record |= {name: one for name, one in given.items() if one is not None}
            elif field.name == "clutter":
                record["clutter"] = value.to_json()
            elif field.name == "evidence":
                record |= {"evidence": value.to_json()} if value else {}
            elif field.name == "readings":
                record["readings"] = {name: reading.to_json() for name, reading in value.items()}
            elif field.name in ("behaviours", "examples"):
                record[field.name] = [item.to_json() for item in value]
            elif value or field.name != "remedy":
                record["class" if field.name == "category" else field.name] = value
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Finding:
        values: Json = {f.name: record[f.name] for f in fields(cls) if f.name in record}
        values |= {name: tuple(record[name]) for name in ("concerned", "clauses", "tokens")}
        values |= {
            "case": Case.from_json(record),
            "category": record["class"],
            "judgement": Judgement.from_json(record) if "standing" in record else None,
            "evidence": Evidence.from_json(record["evidence"]) if "evidence" in record else None,
            "clutter": Clutter.from_json(record["clutter"]),
            "readings": {name: Reading.from_json(r) for name, r in record["readings"].items()},
            "follows": {name: tuple(found) for name, found in record["follows"].items()},
            "groups": tuple(map(tuple, record["groups"])),
            "behaviours": tuple(map(Behaviour.from_json, record["behaviours"])),
            "examples": tuple(
                Example(Case.from_json(example), example.get("source"))
                for example in record["examples"]
            ),
        }
        return cls(**values)
