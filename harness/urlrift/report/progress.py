"""Listens to a campaign and shows how it is going, on stderr."""

from typing import Self

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from urlrift.compare.roster import named
from urlrift.engine.events import Event, Notice, Progress, Started
from urlrift.report.table import panel_text
from urlrift.report.terminal import SEVERITY_STYLES, console
from urlrift.text import visible

_LOG_EVERY = 10  # seconds, where there is no terminal to redraw


def _line(event: Progress) -> Text:
    line = Text(f"{event.inputs:,} inputs, {event.inputs / max(event.seconds, 0.01):,.0f}/s  ")
    for severity, number in event.findings.items():
        line.append(f"{number} {severity}  ", SEVERITY_STYLES[severity])
    line.append(f"last new {event.quiet_for:.0f} s ago")
    if event.done:
        line.append(f", {event.seconds * (1 - event.done) / event.done:,.0f} s left")
    return line


class ProgressView:
    def __init__(self) -> None:
        self._out = console(stderr=True)
        self._live = Live(console=self._out, auto_refresh=False, transient=True)
        self._logged = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Started):
            seed = "" if event.seed is None else f"seed {event.seed}, "
            panel = panel_text(event.parsers)
            if event.command not in ("fuzz", "scan", "check"):  # the rest run more than parsers
                panel = f"with {named(event.parsers, most=8)}"
            self._out.print(visible(f"urlrift {event.command}: {seed}{panel}"))
        elif isinstance(event, Notice):
            self._out.print(visible(event.message), soft_wrap=True)
        elif self._out.is_terminal:
            bar = ProgressBar(None if event.done is None else 1, event.done or 0)
            self._live.update(Group(bar, _line(event)))
            self._live.start()
            self._live.refresh()
        elif event.seconds - self._logged >= _LOG_EVERY:
            self._logged = event.seconds
            self._out.print(_line(event))
