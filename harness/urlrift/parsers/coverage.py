"""Steers a search by the lines that its Python subjects run.

Tracing costs in step with the lines run, so the longer a subject's trace, the smaller the share of
each batch that is traced. That share depends on the subject and the batch alone, which keeps a run
the same for any number of workers.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property

from urlrift.model import Case
from urlrift.parsers.pace import LONG_INPUT
from urlrift.parsers.panel import Panel

_LINES_PER_CASE = 15  # the traced lines that each case of a batch pays for


class Coverage:
    def __init__(self, panel: Panel, home: Case, traces_built_in: bool) -> None:
        self._panel, self._home = panel, home
        self._seats = [n for n, spec in enumerate(panel.specs) if spec.own or traces_built_in]
        self._sent: set[int] = set()

    @cached_property
    def _steps(self) -> dict[int, int]:
        """For each seat that has lines, one case in how many is traced."""
        traces = {seat: self._panel.trace(seat, [self._home]) for seat in self._seats}
        return {
            n: 1 + len(one[0]) // _LINES_PER_CASE for n, one in traces.items() if one and one[0]
        }

    def new_lines(self, cases: Sequence[Case]) -> list[tuple[int, Case]]:
        """A signature for each line that has not been sent, with the first case that runs it."""
        found: dict[int, Case] = {}
        for seat, step in self._steps.items() if cases else ():
            start = zlib.crc32(ascii(cases[0]).encode()) % step
            chosen = [case for case in cases[start::step] if case.length < LONG_INPUT]
            seen: set[str] = set()
            for case, lines in zip(chosen, self._panel.trace(seat, chosen) or (), strict=True):
                for line in sorted(lines - seen):
                    found.setdefault(zlib.crc32(f"{seat}:{line!a}".encode()), case)
                seen |= lines
        return [pair for pair in found.items() if pair[0] not in self._sent]

    def note_sent(self, signed: Iterable[tuple[int, Case]]) -> None:
        self._sent.update(signature for signature, _ in signed)

    def forget(self) -> None:
        self._sent.clear()
