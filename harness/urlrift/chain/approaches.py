"""Targets that come at a protected thing through each route of a configuration.

A route takes some text from the request and puts it somewhere else: behind a prefix, into a
folder. So each entrance is tried with every tail of the protected path, bare and behind `..`.
With `location /static { alias /srv/www/static/; }`, the tail `secret.txt` gives
`/static../secret.txt`.
"""

from collections.abc import Iterator, Sequence

from urlrift.chain.configs.layout import Entrance
from urlrift.chain.stack import Guard, Survey, decoys

_EVERYWHERE = Entrance("/")
_ASSETS = tuple(Entrance("/x", ending) for ending in (".css", ".js", ".png"))
_UPWARD = ("../", "/../", "..%2F", "/..%2F", "%2e%2e/", "/..;/", "..;/", "/%252e%252e/", "/..%5C")
# What may end a path for one hop, while another reads on.
_CUTS = ("/x", "", ";", ";x", "/;", "%3B", "%3F", "%23", "%2Fx", "%00", "%0A", "#", "?", "?x")
_DEEPEST = 3


def _tails(path: str) -> list[str]:
    """`/a/b` gives `a/b` and `b`: a route may supply the start itself."""
    return [path[at + 1 :] for at, one in enumerate(path[:-1]) if one == "/"] or [""]


def _respellings(tail: str) -> Iterator[str]:
    code = f"{ord(tail[0]):02X}" if tail else ""
    yield from (tail.upper(), f"%{code}{tail[1:]}", f"%25{code}{tail[1:]}")
    yield from (start + tail for start in ("//", "%2F", "./", ";/", "/;/", "x/../"))
    yield from (tail.rstrip("/") + end for end in ("/", "/x", ";", "/..", "/../x"))


def _around(entrance: Entrance, text: str) -> Iterator[str]:
    """The ending that a route needs must not become part of the protected path."""
    before, after = entrance
    if after:
        yield from (before + text.rstrip("/") + cut + after for cut in _CUTS)
    else:
        yield before + text


def _entrances(found: Sequence[Entrance]) -> list[Entrance]:
    """`/x….css` stands for any name with that ending, so the name may be all ours."""
    bare = (one._replace(before="/") if one.before == "/x" and one.after else one for one in found)
    return list(dict.fromkeys(bare))


def straight(guard: Guard, survey: Survey) -> Iterator[str]:
    """The few that show most mistakes of a configuration."""
    if guard.kind in ("handler", "private"):
        assets = _ASSETS * (guard.kind == "private")
        for entrance in _entrances([*survey.forwarding, *assets]):
            if entrance.after:
                yield from _around(entrance._replace(before=""), guard.path)
            for path in paths_of(guard, survey):
                for tail in _tails(path):
                    for text in (tail, "/" + tail, "../" + tail):
                        yield from _around(entrance, text)
    elif guard.kind in ("file", "folder"):
        file = guard.behind if guard.kind == "file" else decoys.NAME
        for entrance in _entrances([*survey.others, *survey.forwarding]):
            for tail in _tails("/" + file.lstrip("/")):
                names = [tail, "secret", decoys.BARE_NAME] if guard.kind == "folder" else [tail]
                for start in ("../", "", "/", "../../", "%2e%2e/", "..%2F", "%252e%252e/"):
                    yield from (entrance.around(start + name) for name in names)
    elif guard.kind == "subpath":
        for entrance in _entrances(survey.forwarding):
            for up in _UPWARD:
                yield from _around(entrance, up + decoys.BARE_NAME)
    else:
        for entrance in (*survey.forwarding, *_ASSETS):
            texts = ("x", "X", "/x", "/y/x", "/y/../x", "//x", "%78", "x;k")
            yield from (entrance.around(text) for text in texts)
            yield from (entrance.around(text) + "?k=v" for text in ("x", "/x"))


def roundabout(guard: Guard, survey: Survey) -> Iterator[str]:
    """Those that also need two hops to read a path differently."""
    if guard.kind == "file":
        yield from ("/" + text for text in _respellings(decoys.file_at(guard.path)[1:]))
    if guard.kind not in ("handler", "private"):
        return
    stem, depth = guard.path.rstrip("/"), guard.path.rstrip("/").count("/")
    first, *below = paths_of(guard, survey)
    for entrance in _entrances(survey.forwarding):
        if entrance == _EVERYWHERE and guard.path == guard.behind and not below:
            continue  # the spellings of the path itself cover that
        for tail in _tails(first):
            texts = [up * n + tail for up in _UPWARD for n in range(1, _DEEPEST + 1)]
            for text in (*_respellings(tail), *texts):
                yield from (
                    entrance.around(text),
                    entrance.around(text + "/x" * bool(entrance.after)),
                )
        # A replacement that lacks its last slash supplies the start of a segment too.
        yield from (entrance.around(first[at:]) for at in range(2, len(first)))
        for tail in (tail for path in below for tail in _tails(path)[:-1]):
            for text in (*_respellings(tail), *(up + tail for up in _UPWARD)):
                yield entrance.around(text)
        # In by the protected path, and out to where the proxy sees an open route.
        for up in ("/..", "/%2e%2e", "%2F..", ";%2F..", "%23%2F..", "%3F%2F.."):
            way_out = up + up[up.find("%2F") if "%2F" in up else 0 :] * (depth - 1)
            yield from (stem + way_out + entrance.around(text) for text in ("x", "/x"))


def paths_of(guard: Guard, survey: Survey) -> list[str]:
    """In the app: the protected path, and the known handlers below it."""
    start = guard.behind.rstrip("/") + "/"
    return [guard.behind, *(path for path in survey.below if path.startswith(start))]
