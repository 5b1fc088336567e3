"""Serves a validator over the protocol, behind the socket seal."""

import sys

from urlrift.parsers import serve
from urlrift.parsers.seal import seal

if __name__ == "__main__":
    seal()
    serve.answer(sys.argv[1], lambda: serve.load_validator(sys.argv[1]))
