"""What one case costs in each real client, asked singly as an audit asks, after a warm-up."""

import time
from contextlib import closing

from urlrift.model import Case
from urlrift.parsers.catalogue import resolve_panel
from urlrift.parsers.panel import Panel
from urlrift.parsers.spec import Parser

CASES = 500
KINDS = {"http": ("http:", None), "https": ("https:", None), "redirect": ("", "https://a.example/")}


def microseconds(client: Parser, scheme: str, base: str | None) -> str:
    cases = [Case(f"{scheme}//h{n}.example/p", base) for n in range(2 * CASES)]
    if client.read(cases[:CASES])[0].outcome != "ok":
        return "none"
    started = time.perf_counter()
    for case in cases[CASES:]:
        client.read([case])
    return f"{round((time.perf_counter() - started) / CASES * 1e6, -1):,.0f}"


def main() -> None:
    print(f"| Client | Release | Start, ms | {' | '.join(f'{kind}, µs' for kind in KINDS)} |")
    print("|---" * (3 + len(KINDS)) + "|")
    for spec in resolve_panel(["clients"]):
        started = time.perf_counter()
        with closing(Panel([spec], 10)) as panel:
            [client], start = panel.parsers, round((time.perf_counter() - started) * 1000, -1)
            costs = " | ".join(microseconds(client, *kind) for kind in KINDS.values())
            print(f"| `{spec.name}` | {client.info.version} | {start:.0f} | {costs} |")


if __name__ == "__main__":
    main()
