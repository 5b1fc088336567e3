"""What passes between the Atheris engine and the child in which libFuzzer runs."""

import struct
from typing import NamedTuple

from urlrift.parsers.spec import InProcess

HEADER = struct.Struct("H")  # the length of the input that follows


class Orders(NamedTuple):
    specs: tuple[InProcess, ...]
    seed: str
    words: tuple[str, ...]
    folder: str
