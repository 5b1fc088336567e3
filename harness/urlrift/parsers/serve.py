"""Serves one Python subject over the protocol of docs/protocol.md.

Children run this file, and repro scripts carry it, under any interpreter from 3.8 on. So it and
the files that it imports use the standard library alone.
"""

from __future__ import annotations

import importlib
import json
import os
import platform
import sys
import warnings
from typing import Any, Callable  # noqa: UP035 - older interpreters run this file

from urlrift.parsers.components import COMPONENTS
from urlrift.parsers.importing import files_of, import_target, module_strings
from urlrift.parsers.loading import load, version_of
from urlrift.parsers.probing import EXAMPLE
from urlrift.parsers.reader import describe, reader, traits_of
from urlrift.parsers.tracing import Tracer

__all__ = ["EXAMPLE", "describe", "import_target", "load", "reader"]

PROTOCOL = 1
# What a child is told of the run, for the calls that it makes while it loads.
EXAMPLE_VARIABLE = "URLRIFT_EXAMPLE"  # a URL with every component, at the run's home
HOME_VARIABLE = "URLRIFT_HOME_URL"
SHAPE_VARIABLE = "URLRIFT_SHAPE"  # empty, unless the user gave one


def _as_json(fields: tuple[Any, ...]) -> dict[str, Any]:
    names = ("outcome", *COMPONENTS, "params", "href", "error")
    record = {name: fields[n] for n, name in enumerate(names) if fields[n] is not None}
    if fields[14]:
        record["built"] = _as_json(fields[14])
    return {**record, "refused": sorted(fields[12])} if fields[12] else record


def load_as_told(target: str, packages: str = "") -> Any:
    """`packages` is a folder that holds a pinned release, which then shadows the installed one."""
    if packages:
        sys.path.insert(0, packages)
    told = os.environ.get
    example = told(EXAMPLE_VARIABLE, EXAMPLE)
    return load(target, example, told(HOME_VARIABLE, ""), told(SHAPE_VARIABLE) or None)


def load_built_in(target: str, packages: str = "") -> Any:
    """An adapter's file, whose library must come from the folder `packages` if there is one."""
    if not packages:
        return import_target(target)
    sys.path.insert(0, packages)
    adapter = import_target(target)
    origin = importlib.import_module(adapter.DISTRIBUTION.replace("-", "_")).__file__ or ""
    if not origin.startswith(os.path.join(packages, "")):
        raise ImportError(f"{adapter.DISTRIBUTION} came from {origin}, not the pinned release")
    return adapter


def _arguments(case: dict[str, Any]) -> tuple[str, str | None, Any]:
    build = case.get("build")
    return case["input"], case.get("base"), build and (build["component"], build["value"])


def answer(target: str, load_adapter: Callable[[], Any], version: str = "") -> None:
    # The protocol keeps the real pipes; what the parser prints goes to stderr.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    adapter = load_adapter()
    read = reader(adapter)
    tracer = Tracer(read, getattr(adapter, "__file__", ""))
    operations = [name for name in ("join", "build") if hasattr(adapter, name)]
    hello = {
        "protocol": PROTOCOL,
        "name": target,
        "version": version or version_of(adapter),
        "runtime": "Python " + platform.python_version(),
        "capabilities": ["nul", "surrogates", "trace", "sources", *operations],
        "traits": traits_of(adapter) or [],
        "shape": getattr(adapter, "TOLD_SHAPE", "parser"),
    }
    print(json.dumps(hello), file=replies, flush=True)
    for line in requests:
        request = json.loads(line)
        cases, wanted = map(_arguments, request["cases"]), request.get("want")
        reply: dict[str, Any] = {"seq": request["seq"]}
        if wanted == "trace":
            reply["lines"] = [sorted(tracer.lines(*case)) for case in cases]
        elif wanted == "sources":
            reply.update(files=files_of(target), strings=module_strings(), path=sys.path)
        else:
            reply["readings"] = [_as_json(read(*case)) for case in cases]
        print(json.dumps(reply), file=replies, flush=True)


def serve_built_in(target: str, packages: str = "") -> None:
    warnings.simplefilter("ignore")
    answer(target, lambda: load_built_in(target, packages))


def serve(target: str, packages: str = "", version: str = "") -> None:
    answer(target, lambda: load_as_told(target, packages), version)


if __name__ == "__main__":
    serve(*sys.argv[1:])
