"""Learns what a user's function is by calling it. Standard library only: see serve.py.

No deadline guards loading, so a fork makes the calls. It notes the kind of each result as it goes,
so that a hang on one URL does not lose what came before.
"""

from __future__ import annotations

import dis
import importlib
import inspect
import json
import os
import re
import signal
import tempfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from urlrift.parsers.components import COMPONENTS, components_of, is_canonical, is_refusal

EXAMPLE = "http://u:p@a.example:81/x?k=v#f"  # a URL with every component
# A function that refuses the example is asked again without each of these in turn.
_SPARED = (("userinfo", "(?<=//)[^/]*@"), ("port", r":\d+(?=/)"), ("fragment", "#.*"))
_UNDER_A_REAL_SUFFIX = "https://www.example.com/"
_JUNK = ("no-url", "://", "http://[")
_SHAPE_OF_KIND = {
    "components": "parser",
    "url": "rewriter",
    "true": "validator",
    "false": "validator",
}
_MATCHING = frozenset(["match", "fullmatch", "search"])  # these refuse by returning None
_SECONDS_COMPUTING, _SECONDS_IN_ALL = 2, 6


class Probe(NamedTuple):
    shape: str  # or "unknown"
    accepted: str  # the kind of its result for an ordinary URL, if it accepted one
    lacking: list[str]  # the components that its results never have
    is_canonical: bool
    none_accepts: bool
    unclear: str  # "tuple", "message" or "other", if it gives one of those as a verdict


def awaited(result: Any) -> Any:
    if not inspect.iscoroutine(result):
        return result
    return importlib.import_module("asyncio").run(result)


def _kind_of_text(text: str, url: str) -> str:
    """Words that the input does not hold are a message, unless they are punctuated as a URL is."""
    is_prose = re.search(r"\w\W* \w", text) or not re.search("[:/.]", text)
    is_message = is_prose and re.search("[a-zA-Z]", text) and text.lower() not in url.lower()
    return "message" if is_message else "url" if text else "empty"


def kind_of_result(result: Any, url: str) -> str:
    if result is None:
        return "none"
    if type(result) in (str, bytes):
        return _kind_of_text(result if type(result) is str else result.decode("latin-1"), url)
    try:
        components_of(result)
    except TypeError:
        pass
    else:
        return "components"
    if isinstance(result, str):
        return _kind_of_text(result, url)
    if isinstance(result, tuple) and result:
        return "tuple" if any(one is None or type(one) is bool for one in result) else "values"
    if isinstance(result, re.Match) or hasattr(type(result), "__bool__"):
        return "true" if result else "false"
    return "other"


def _observed(function: Any, url: str) -> dict[str, Any]:
    try:
        result = awaited(function(url))
        kind = kind_of_result(result, url)
    except Exception as error:
        refuses = is_refusal(error) or isinstance(error, (AssertionError, OSError))
        return {"kind": "raises" if refuses else "crash"}
    if kind != "components":
        return {"kind": kind}
    return {"kind": kind, "present": list(components_of(result)), "canonical": is_canonical(result)}


def _observations(function: Any, example: str, home: str, shape: str | None) -> Iterator[Any]:
    """Ordinary URLs until one is accepted. Then junk, if the function may be a validator."""
    trials: list[tuple[str, list[str]]] = [(example, [])]
    for name, pattern in _SPARED:
        trials.append((re.sub(pattern, "", trials[-1][0], count=1), [*trials[-1][1], name]))
    trials += [(url, list(COMPONENTS)) for url in (home, _UNDER_A_REAL_SUFFIX) if url]
    for url, spared in trials:
        seen = _observed(function, url)
        yield {**seen, "spared": spared}
        if seen["kind"] in ("components", "url", "true"):
            break
    if (shape or _SHAPE_OF_KIND.get(seen["kind"], "validator")) == "validator":
        yield from ({**_observed(function, url), "junk": True} for url in _JUNK)


def _in_a_fork(observations: Iterator[Any]) -> list[Any]:
    with tempfile.TemporaryFile("w+") as notes:
        if not (child := os.fork()):
            try:
                for number in (signal.SIGALRM, signal.SIGPROF):
                    signal.signal(number, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_PROF, _SECONDS_COMPUTING)
                signal.alarm(_SECONDS_IN_ALL)
                for one in observations:
                    print(json.dumps(one), file=notes, flush=True)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        notes.seek(0)
        return [json.loads(line) for line in notes]


def _endings(function: Any) -> set[str]:
    """How its code can end: by "raise", or by returning "none", a "call" or another "value"."""
    function = inspect.unwrap(function)
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    if not code:
        return {"call"}
    steps, endings = list(dis.get_instructions(code)), set()
    for before, step in zip(steps, steps[1:]):  # noqa: B905, RUF007 - Python 3.8
        if step.opname == "RAISE_VARARGS":
            endings.add("raise")
        elif step.opname in ("RETURN_VALUE", "RETURN_CONST"):
            source = step if step.opname == "RETURN_CONST" else before
            is_none = source.opname.endswith("_CONST") and source.argval is None
            endings.add("none" if is_none else "call" if "CALL" in source.opname else "value")
    return {"value"} if "call" in endings and _MATCHING.intersection(code.co_names) else endings


def _none_accepts(function: Any, ordinary: set[str], junk: list[str]) -> bool:
    """Only for a function that returns nothing else, and raises to refuse."""
    if not ordinary.union(junk) <= {"none", "raises", "crash"}:
        return False
    endings = _endings(function)
    if endings - {"raise"} == {"none"}:
        return "raise" in endings or "raises" in ordinary.union(junk)
    # It hands on another function's result, so the plainest junk must show how it refuses.
    return "value" not in endings and junk[:1] == ["raises"]


def probe(function: Any, example: str, home: str, shape: str | None) -> Probe:
    """`shape` is the user's own word, if any."""
    seen = _in_a_fork(_observations(function, example, home, shape))
    trials = [one for one in seen if "junk" not in one] or [{"kind": "crash"}]
    ordinary, last = {one["kind"] for one in trials}, trials[-1]
    junk = [one["kind"] for one in seen if "junk" in one]
    accepted = last["kind"] if last["kind"] in ("components", "url", "true") else ""
    none_accepts = _none_accepts(function, ordinary, junk)
    if none_accepts and "none" in ordinary:
        accepted = "none"
    # Told to be a validator, it may return any true thing for a URL that it accepts.
    verdicts = {*junk, *(ordinary & {"tuple"} if shape else () if accepted else ordinary)}
    is_validator = accepted == "none" or "false" in ordinary
    shape = shape or _SHAPE_OF_KIND.get(accepted, "validator" if is_validator else "unknown")
    unclear = "tuple" if verdicts & {"tuple", "values"} else "message" * ("message" in verdicts)
    is_always_true = junk.count("other") > 1 and set(junk) <= {"other", "raises"}
    unclear = unclear or "other" * (shape == "validator" and is_always_true)
    known = [*last.get("present", COMPONENTS), *last.get("spared", ())]
    lacking = [name for name in COMPONENTS if name not in known]
    return Probe(
        shape,
        accepted,
        lacking if len(lacking) < len(COMPONENTS) else [],
        last.get("canonical", True),
        none_accepts,
        unclear if shape in ("validator", "unknown") else "",
    )
