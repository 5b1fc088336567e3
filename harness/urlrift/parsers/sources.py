"""Run as a script, lists the Python files that one of the user's parsers is made of."""

import contextlib
import json
import os
import sys
import sysconfig

from urlrift.parsers import serve
from urlrift.parsers.seal import seal


def _is_standard(file: str) -> bool:
    return file.startswith(sysconfig.get_path("stdlib")) and "-packages" not in file


def main(target: str, packages: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    seal()
    ours = set(sys.modules)
    adapter = serve.load_as_told(target, packages)
    with contextlib.suppress(Exception):  # a first call may import more
        adapter.parse(serve.EXAMPLE)
    files = (
        getattr(sys.modules[name], "__file__", None) or ""
        for name in sorted(sys.modules.keys() - ours)
    )
    json.dump([file for file in files if file.endswith(".py") and not _is_standard(file)], replies)
    replies.flush()
    os._exit(0)  # it may have started threads


if __name__ == "__main__":
    main(*sys.argv[1:])
