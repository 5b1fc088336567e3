"""pydantic.AnyUrl, as a model validates it: a regular expression in 1.x, Rust's url crate since."""

from __future__ import annotations

from typing import Any

import pydantic

DISTRIBUTION = "pydantic"
REFUSALS = (pydantic.ValidationError,)

_IS_FIRST = str(pydantic.VERSION).startswith(("0.", "1."))
TRAITS = ("empty-is-absent",) if _IS_FIRST else ("fills-port",)

_MODEL: Any = pydantic.create_model("Model", url=(pydantic.AnyUrl, ...))


def parse(url: str) -> dict[str, object]:
    parts = _MODEL(url=url).url
    user, password = parts.user if _IS_FIRST else parts.username, parts.password
    return {
        "scheme": parts.scheme,
        "userinfo": user if password is None else f"{user or ''}:{password}",
        "host": parts.host,
        "port": parts.port,
        "path": parts.path or "",
        "query": parts.query,
        "fragment": parts.fragment,
        "params": None if _IS_FIRST else parts.query_params(),
        "href": str(parts),
    }
