"""What a built-in subject lacks on this machine, and the one command that installs it."""

import os
from collections.abc import Iterable
from importlib.util import find_spec
from typing import NamedTuple


class Lack(NamedTuple):
    apt: tuple[str, ...] = ()  # packages of Debian and Ubuntu
    pip: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.apt or self.pip)

    @property
    def advice(self) -> str | None:
        hints = [
            f"{tool} install {' '.join(some)}" for tool, some in self._asdict().items() if some
        ]
        return f"get it with {' and '.join(hints)}" if hints else None


def of_distributions(*names: str) -> Lack:
    absent = (one for one in names if one != "python" and not find_spec(one.replace("-", "_")))
    return Lack(pip=tuple(absent))


def install_command(lacks: Iterable[Lack]) -> str:
    """For a shell. Empty if nothing is lacking."""
    lacks = list(lacks)
    apt = sorted({package for lack in lacks for package in lack.apt})
    pip = sorted({package for lack in lacks for package in lack.pip})
    sudo = "sudo " * (os.geteuid() != 0)
    commands = [f"{sudo}apt-get install --no-install-recommends {' '.join(apt)}"] * bool(apt)
    return " && ".join(commands + [f"pip install {' '.join(pip)}"] * bool(pip))
