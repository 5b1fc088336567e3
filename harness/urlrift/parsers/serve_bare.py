"""Serves a built-in adapter under an interpreter that sees only its standard library."""

from __future__ import annotations

import os
import sys
from types import ModuleType

if __name__ == "__main__":
    # The folder above urlrift holds other packages too, so it must stay off the path.
    here = os.path.dirname(os.path.abspath(__file__))
    sys.modules["urlrift"] = package = ModuleType("urlrift")
    package.__path__ = [os.path.dirname(here)]

    from urlrift.parsers.serve import serve_built_in

    serve_built_in(*sys.argv[1:])
