"""What else a setter may give, besides the case as written.

Setting the port of `http://0x7f.1/` to `81x` is `http://0x7f.1:81x/` as written. The URL Standard
gives `http://127.0.0.1:81/`, and a library that follows it is not at fault on its own.
"""

from collections.abc import Iterator
from contextlib import suppress

from urlrift.compare.literal import as_written
from urlrift.model import Build, Case, Reading
from urlrift.reference import rfc3986, whatwg

_ATTRIBUTES = {
    "scheme": "protocol",
    "user": "username",
    "password": "password",
    "host": "hostname",
    "port": "port",
    "path": "pathname",
    "query": "search",
    "fragment": "hash",
}


def _by_the_standard(case: Case, build: Build) -> whatwg.URL:
    """Its setters take URL text, so they are given a plain value as it is written."""
    written = as_written(case)
    if build.component == "segment":  # it has no such setter
        return whatwg.parse(rfc3986.Reference._make(written[1:8]).recompose())
    user, _, password = (written.userinfo or "").partition(":")
    texts = {"user": user, "password": password, "query": written.query}
    text = (texts | {"fragment": written.fragment}).get(build.component, build.value)
    return whatwg.set_attribute(whatwg.parse(case.input), _ATTRIBUTES[build.component], text or "")


def other_right_results(case: Case) -> Iterator[Reading]:
    build = case.build
    if build is None or (build.component == "segment" and build.value in (".", "..")):
        return  # the standard would resolve the dots, which is the very fault
    if build.component == "path" and "%" in build.value:  # some setters take a plain path
        yield as_written(case._replace(build=Build("path", build.value.replace("%", "%25"))))
    with suppress(whatwg.Failure):
        yield as_written(Case(_by_the_standard(case, build).href))
