"""Serves a Python subject that is not built in. The seal is on before its first import."""

import sys

from urlrift.parsers.seal import seal
from urlrift.parsers.serve import serve


def serve_sealed(*arguments: str) -> None:
    seal()
    serve(*arguments)


if __name__ == "__main__":
    serve_sealed(*sys.argv[1:])
