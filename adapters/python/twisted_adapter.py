"""twisted.web.client.URI, by which Agent finds where to connect. Userinfo stays in its host."""

from __future__ import annotations

import re

from twisted.web.client import URI

DISTRIBUTION = "twisted"
REFUSALS = (ValueError,)  # from urlparse, which it calls
TRAITS = ("empty-is-absent", "fills-port", "no-userinfo")
_IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)


def parse(url: str) -> dict[str, object] | None:
    if not url.isascii():
        return None  # it takes the bytes of a URI, which its caller must have escaped
    uri = URI.fromBytes(url.encode())  # type: ignore[no-untyped-call]
    host = uri.host.decode()
    return {
        "scheme": uri.scheme.decode() or None,
        "host": f"[{host}]" if ":" in host and _IPV6.fullmatch(host) else host or None,
        "port": uri.port,
        "path": uri.path.decode(),  # less the `;parameters` of the last segment
        "query": uri.query.decode() or None,
        "fragment": uri.fragment.decode() or None,
        "href": uri.toBytes().decode(),
    }
