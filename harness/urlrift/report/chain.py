"""What only the report of a chain holds: the matrix, the limits, and requests to paste."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from urlrift.model import Finding
from urlrift.report.statistics import differing
from urlrift.text import quoted, visible

if TYPE_CHECKING:
    from urlrift.store.run_folder import Run

Table = list[list[str]]  # the heading first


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


def requests(run: "Run", finding: Finding) -> list[tuple[str, str]]:
    """Each pair that a bypass holds for, with its command. No argument can hold a NUL."""
    pairs = run.settings.get("pairs", {})
    return [
        (one.parser, curl(one.case.input, pairs[one.parser]["port"]))
        for one in finding.behaviours
        if finding.kind == "bypass" and one.parser in pairs and "\0" not in one.case.input
    ]


def configurations(run: "Run") -> Iterator[tuple[str, list[str]]]:
    """Each pair that has a proxy, with the lines of its configuration."""
    for name, pair in run.settings.get("pairs", {}).items():
        if lines := pair["configuration"].expandtabs().splitlines():
            yield name, [visible(line) for line in lines]


def _cell(run: "Run", findings: Sequence[Finding], name: str) -> str:
    pair = run.settings["pairs"][name]
    text = f"differ on {differing(run, 'any', pair['front'], name):,}"
    if not pair["guarded"]:
        return text
    targets = [
        quoted(one.case.input)
        for finding in findings
        for one in finding.behaviours
        if finding.kind == "bypass" and one.parser == name
    ]
    return f"{'bypassed by ' + ', '.join(targets) if targets else 'no bypass'}; {text}"


def matrix(run: "Run", findings: Sequence[Finding]) -> Table:
    rows: dict[str, list[str]] = {}
    for name, pair in run.settings["pairs"].items():
        rows.setdefault(pair["proxy"], [pair["proxy"]]).append(_cell(run, findings, name))
    return [["Proxy", *run.settings["chain"]["apps"]], *rows.values()]


def limits(run: "Run") -> Table:
    rows = [["Chain", "Hop", "Longest target", "Status beyond"]]
    for name, found in run.settings.get("limits", {}).items():
        proxy = run.settings["pairs"][name]["proxy"]
        labels = {"proxy": proxy, "app": name.removeprefix(f"{proxy}>"), "chain": "budget"}
        for hop, label in labels.items():
            if (one := found[hop]) and one["longest"] is None:
                rows.append([name, label, "no limit found", "n/a"])
            elif one:
                beyond = str(one["status"] or "no answer")
                rows.append([name, label, f"{one['longest']:,} bytes", beyond])
    return rows


def tables(run: "Run", findings: Sequence[Finding]) -> Iterator[tuple[str, Table]]:
    if "pairs" in run.settings:
        yield "Matrix", matrix(run, findings)
    if run.settings.get("limits"):
        yield "Limits", limits(run)
