"""The subjects that come with urlrift: their languages, shapes, panels and needs. Starts none."""

from urlrift.model import REFERENCES
from urlrift.parsers import clients, foreign
from urlrift.parsers.needs import Lack, of_distributions
from urlrift.parsers.toolchains import LIBRARIES, PROGRAMS

DEFAULT_PANEL = ("urllib", "rfc3986", "yarl", "furl", *REFERENCES)
PYTHON_PARSERS = tuple(dict.fromkeys((*DEFAULT_PANEL, *LIBRARIES)))
PARSERS = (*PYTHON_PARSERS, *PROGRAMS)


def language(name: str) -> str:
    if name in clients.CLIENTS:
        return clients.language(name)
    return PROGRAMS[name].language if name in PROGRAMS else "python"


def shape(name: str) -> str:
    if name in clients.CLIENTS:
        return "client"
    entry = PROGRAMS.get(name) or LIBRARIES.get(name)
    return entry.shape if entry else "parser"


def gives_host(name: str) -> bool:
    """Whether it can be the consumer of a checked URL."""
    return shape(name) != "validator" and (name not in PROGRAMS or PROGRAMS[name].gives_host)


def lack(name: str) -> Lack:
    if name in clients.CLIENTS:
        return clients.lack(name)
    if library := LIBRARIES.get(name):
        return of_distributions(library.distribution, *library.companions)
    return foreign.lack(name) if name in PROGRAMS else Lack()


def missing(name: str) -> str | None:
    """For one that cannot run here, how to get what it needs."""
    if name in clients.CLIENTS:
        return clients.missing(name)
    return foreign.missing(name) if name in PROGRAMS else lack(name).advice


def _panels() -> dict[str, list[str]]:
    panels = {"default": [*DEFAULT_PANEL], "all": [*PARSERS], "python": [*PYTHON_PARSERS]}
    for name in PARSERS:
        stacks = PROGRAMS[name].panels if name in PROGRAMS else ()
        for panel in (*stacks, *[f"{shape(name)}s"] * (shape(name) != "parser")):
            panels.setdefault(panel, []).append(name)
    panels["clients"] = [*clients.CLIENTS]
    for name in PARSERS:  # `go`, `php`, `ruby` and `perl` are parsers, hence the prefix
        word = language(name).lower().replace("++", "pp").replace("#", "sharp")
        panels.setdefault(f"all-{word}", []).append(name)
    return panels


PANELS = _panels()


def runnable_in(panel: str) -> list[str]:
    """A panel takes those of its members that can run here."""
    if panel == "default":
        return PANELS[panel]
    foreign.for_each(foreign.lack, PANELS[panel])
    return [name for name in PANELS[panel] if not missing(name)]
