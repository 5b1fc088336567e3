"""Middleware that writes a framework's view to the journal, and leaves the response alone.

A note is written before the response is, so it is there by the time the client has its answer.
"""

import json
import os
import sys
from contextlib import suppress
from typing import Any

journal = -1  # a file descriptor


def note(**fields: Any) -> None:
    os.write(journal, json.dumps(fields).encode() + b"\n")


def note_query(query: Any, pairs: Any) -> None:
    note(params=list(pairs), single=[(name, query.get(name)) for name in dict.fromkeys(query)])


def _watch_django() -> None:
    """Django keeps its request to itself, so it is caught on the way to the resolver."""
    handlers = sys.modules.get("django.core.handlers.base")
    if not handlers:
        return
    resolve = handlers.BaseHandler.resolve_request

    def resolve_request(handler: Any, request: Any) -> Any:
        note(path=request.path_info)
        with suppress(Exception):  # a query that Django refuses is for the view to meet
            note_query(request.GET, ((k, v) for k, values in request.GET.lists() for v in values))
        match = resolve(handler, request)
        note(route=repr((match.route, match.args, match.kwargs)), pattern=match.route)
        return match

    handlers.BaseHandler.resolve_request = resolve_request


def wsgi(app: Any) -> Any:
    _watch_django()

    def observed(environ: dict[str, Any], start_response: Any) -> Any:
        note(path=environ["PATH_INFO"].encode("latin-1").decode("utf-8", "surrogateescape"))

        def start(*arguments: Any) -> Any:
            if request := environ.get("werkzeug.request"):
                note(path=request.path)
                with suppress(Exception):
                    note_query(request.args, request.args.items(multi=True))
                if rule := getattr(request, "url_rule", None):
                    note(route=repr((rule.endpoint, request.view_args)))
                    note(pattern=request.script_root + rule.rule)
            return start_response(*arguments)

        return app(environ, start)

    return observed


def asgi(app: Any) -> Any:
    _watch_django()

    async def observed(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def sending(message: dict[str, Any]) -> None:
            structures = sys.modules.get("starlette.datastructures")
            if message["type"] == "http.response.start" and structures and "router" in scope:
                query = structures.QueryParams(scope["query_string"])
                note_query(query, query.multi_items())
                route = scope.get("route")
                if hasattr(route, "endpoint"):  # a mount has none: it hides many handlers
                    place = getattr(route, "path", None), scope.get("root_path")
                    note(route=repr((place, scope.get("path_params"))))
                    note(pattern="".join(part or "" for part in reversed(place)))
            await send(message)

        if scope["type"] == "http":
            note(path=scope["path"])
        await app(scope, receive, sending)

    return observed
