"""The same app in each Python framework: the protected routes, then one for everything else.

Every answer tells what was asked for, so that two which a cache confuses can be told apart. None
says how it may be cached, as is the way of each framework until it is told otherwise.
"""

from collections.abc import Callable, Container, Iterator
from functools import partial
from types import ModuleType
from typing import Any

from urlrift.chain.stack.apps.observe import note, note_query

Settings = dict[str, Any]
Answer = Callable[[Any, str, object], tuple[str, int]]  # from headers, path and query


def _public(headers: Container[str], path: str, query: object) -> tuple[str, int]:
    return f"public {path!a} {query!a}\n", 200


def _protected(
    route: str, needs: list[str], headers: Container[str], *_: object
) -> tuple[str, int]:
    if needs and not any(name in headers for name in needs):
        return "sign in\n", 401
    note(handler=route)
    return f"{'private' if needs else 'guarded'} {route}\n", 200


def _routes(settings: Settings, wildcard: str) -> Iterator[tuple[str, Answer]]:
    for path, is_exact, is_private in settings["routes"]:
        answer = partial(_protected, path, settings["credentials"] * is_private)
        for pattern in [path, f"{path.rstrip('/')}/{wildcard}"][: 2 - is_exact]:
            yield pattern, answer
    yield from (("/", _public), (f"/{wildcard}", _public))


def flask(settings: Settings) -> Any:
    from flask import Flask, Response, request
    from werkzeug.routing import Rule

    def view(answer: Answer, **_: str) -> Response:
        return Response(
            *answer(request.headers, request.path, request.query_string), mimetype="text/plain"
        )

    app = Flask(__name__, static_folder=None)
    for pattern, answer in _routes(settings, "<path:rest>"):
        app.url_map.add(Rule(pattern, endpoint=pattern))  # for every method
        app.view_functions.setdefault(pattern, partial(view, answer))
    return app


def django(settings: Settings) -> Any:
    from django.conf import settings as options
    from django.core.wsgi import get_wsgi_application
    from django.http import HttpResponse
    from django.urls import path

    def view(request: Any, answer: Answer, rest: str = "") -> Any:
        text, status = answer(request.headers, request.path_info, request.META["QUERY_STRING"])
        return HttpResponse(text, "text/plain", status)

    urls: Any = ModuleType("urls")
    urls.urlpatterns = [
        path(pattern[1:], view, {"answer": answer})
        for pattern, answer in _routes(settings, "<path:rest>")
    ]
    # The default pages load templates, which may be out of reach once root is given up.
    urls.handler400 = lambda request, exception: HttpResponse(status=400)
    urls.handler404 = lambda request, exception: HttpResponse(status=404)
    options.configure(ROOT_URLCONF=urls, ALLOWED_HOSTS=["*"], USE_I18N=False, LOGGING_CONFIG=None)
    return get_wsgi_application()


def starlette(settings: Settings) -> Any:
    from starlette.applications import Starlette
    from starlette.responses import PlainTextResponse
    from starlette.routing import Route

    def route(pattern: str, answer: Answer) -> Route:
        async def endpoint(request: Any) -> Any:
            scope = request.scope
            return PlainTextResponse(*answer(request.headers, scope["path"], scope["query_string"]))

        made = Route(pattern, endpoint)
        made.methods = None  # every method
        return made

    return Starlette(routes=[route(*each) for each in _routes(settings, "{rest:path}")])


def aiohttp(settings: Settings) -> Any:
    from aiohttp import web

    @web.middleware
    async def observe(request: web.Request, handler: Any) -> Any:
        note(path=request.rel_url.path_safe)  # `path` is decoded further than the router's
        note_query(request.query, request.query.items())
        return await handler(request)

    app = web.Application(middlewares=[observe])
    for pattern, answer in dict(_routes(settings, "{rest:.*}")).items():

        async def handler(request: web.Request, answer: Answer = answer) -> web.Response:
            url = request.rel_url
            text, status = answer(request.headers, url.path_safe, url.raw_query_string)
            return web.Response(text=text, status=status)

        app.router.add_route("*", pattern, handler)
    return app
