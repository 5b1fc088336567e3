"""Run as a script, shows behind the seal whether a folder's module imports."""

import importlib
import sys

from urlrift.parsers.seal import seal

if __name__ == "__main__":
    seal()
    sys.path.insert(0, sys.argv[1])
    importlib.import_module(sys.argv[2])
