"""What only the report of a chain holds: the matrix, the limits, and requests to paste."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from urlrift.agreement.question import Agreement
from urlrift.chain.plan import Plan
from urlrift.compare.forms import HOP_TRAITS
from urlrift.engine.wording import Table, Wording
from urlrift.model import Finding
from urlrift.report.statistics import differing
from urlrift.store.run import Run
from urlrift.text import quoted, visible

Limits = dict[str, dict[str, int | None] | None]  # hop → its `longest` target, and the `status`


@dataclass(frozen=True)
class Served:
    """One pair of a proxy and an app."""

    proxy: str
    front: str  # the hop before the app
    guarded: bool
    port: int
    configuration: str


def _word(target: str) -> str:
    """For any POSIX shell, in printable ASCII."""
    if target.isascii() and target.isprintable():
        return shlex.quote(target)
    octal = "".join(
        chr(byte) if 32 < byte < 127 and chr(byte) not in "%\\'" else f"\\{byte:03o}"
        for byte in target.encode(errors="surrogateescape")
    )
    return f"\"$(printf '{octal}')\""


def curl(target: str, port: int) -> str:
    return f"curl -i --noproxy '*' --request-target {_word(target)} http://127.0.0.1:{port}/"


class ChainWording(Wording):
    subject_heading = "Hop"
    chain: Plan
    pairs: dict[str, Served]
    limits: dict[str, Limits]

    @property
    def reads_urls(self) -> bool:
        return False

    @property
    def traits(self) -> frozenset[str]:
        return HOP_TRAITS

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        bypasses = sum(finding.kind == "bypass" for finding in findings)
        found = {0: "", 1: "1 bypass. "}.get(bypasses, f"{bypasses} bypasses. ")
        return found + Agreement().headline(run, findings)

    def requests(self, finding: Finding) -> list[tuple[str, str]]:
        """No argument can hold a NUL."""
        return [
            (one.parser, curl(one.case.input, self.pairs[one.parser].port))
            for one in finding.behaviours
            if finding.kind == "bypass" and one.parser in self.pairs and "\0" not in one.case.input
        ]

    def configurations(self) -> dict[str, list[str]]:
        texts = {name: pair.configuration.expandtabs() for name, pair in self.pairs.items()}
        return {name: [*map(visible, text.splitlines())] for name, text in texts.items() if text}

    def tables(self, run: Run, findings: Sequence[Finding]) -> Iterator[tuple[str, Table]]:
        rows: dict[str, list[str]] = {}
        for name, pair in self.pairs.items():
            rows.setdefault(pair.proxy, [pair.proxy]).append(self._cell(run, findings, name))
        yield "Matrix", [["Proxy", *self.chain.apps], *rows.values()]
        if self.limits:
            yield "Limits", [["Chain", "Hop", "Longest target", "Status beyond"], *self._limits()]

    def _cell(self, run: Run, findings: Sequence[Finding], name: str) -> str:
        text = f"differ on {differing(run, 'any', self.pairs[name].front, name):,}"
        if not self.pairs[name].guarded:
            return text
        bypasses = (one for f in findings if f.kind == "bypass" for one in f.behaviours)
        targets = ", ".join(quoted(one.case.input) for one in bypasses if one.parser == name)
        return f"{'bypassed by ' + targets if targets else 'no bypass'}; {text}"

    def _limits(self) -> Iterator[list[str]]:
        for name, found in self.limits.items():
            proxy = self.pairs[name].proxy
            labels = {"proxy": proxy, "app": name.removeprefix(f"{proxy}>"), "chain": "budget"}
            for hop, label in labels.items():
                if (one := found.get(hop)) and one["longest"] is None:
                    yield [name, label, "no limit found", "n/a"]
                elif one:
                    yield [
                        name,
                        label,
                        f"{one['longest']:,} bytes",
                        str(one["status"] or "no answer"),
                    ]
