"""The project's parser for the WHATWG URL Standard."""

from urlrift.reference import whatwg

VERSION = whatwg.REVISION
REFUSALS = (whatwg.Failure,)


def _components(url: whatwg.URL) -> dict[str, object]:
    return {
        "scheme": url.scheme,
        "userinfo": f"{url.username}:{url.password}" if url.password else url.username or None,
        "host": url.host,
        "port": url.port,
        "path": url.pathname,
        "query": url.query,
        "fragment": url.fragment,
        "params": whatwg.parse_form(url.query) if url.query else (),
        "href": url.href,
    }


def parse(url: str) -> dict[str, object]:
    return _components(whatwg.parse(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(whatwg.parse(url, base))
