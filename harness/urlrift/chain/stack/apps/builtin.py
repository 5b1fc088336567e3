"""The same app in each Python framework: the guarded routes, then a route for everything else."""

from types import ModuleType
from typing import Any

from urlrift.chain.stack.apps.observe import note, note_query


def _routes(deny: str | None, exact: bool, wildcard: str) -> list[tuple[str, bool]]:
    """Each pattern, and whether it is guarded."""
    guarded = [deny, f"{deny.rstrip('/')}/{wildcard}"][: 2 - exact] if deny else []
    return [*((pattern, True) for pattern in guarded), ("/", False), (f"/{wildcard}", False)]


def _answer(guarded: bool) -> str:
    if guarded:
        note(handler=True)
    return "guarded\n" if guarded else "public\n"


def flask(deny: str | None, exact: bool) -> Any:
    from flask import Flask

    app = Flask(__name__, static_folder=None)
    for pattern, guarded in _routes(deny, exact, "<path:rest>"):
        app.add_url_rule(pattern, pattern, lambda guarded=guarded, **_: _answer(guarded))
    return app


def django(deny: str | None, exact: bool) -> Any:
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from django.http import HttpResponse
    from django.urls import path

    def view(request: Any, guarded: bool, rest: str = "") -> Any:
        return HttpResponse(_answer(guarded))

    urls: Any = ModuleType("urls")
    urls.urlpatterns = [
        path(pattern[1:], view, {"guarded": guarded})
        for pattern, guarded in _routes(deny, exact, "<path:rest>")
    ]
    # The default pages load templates, which may be out of reach once root is given up.
    urls.handler400 = lambda request, exception: HttpResponse(status=400)
    urls.handler404 = lambda request, exception: HttpResponse(status=404)
    settings.configure(ROOT_URLCONF=urls, ALLOWED_HOSTS=["*"], USE_I18N=False, LOGGING_CONFIG=None)
    return get_wsgi_application()


def starlette(deny: str | None, exact: bool) -> Any:
    from starlette.applications import Starlette
    from starlette.responses import PlainTextResponse
    from starlette.routing import Route

    def route(pattern: str, guarded: bool) -> Route:
        async def endpoint(request: Any) -> Any:
            return PlainTextResponse(_answer(guarded))

        return Route(pattern, endpoint)

    return Starlette(routes=[route(*each) for each in _routes(deny, exact, "{rest:path}")])


def aiohttp(deny: str | None, exact: bool) -> Any:
    from aiohttp import web

    @web.middleware
    async def observe(request: web.Request, handler: Any) -> Any:
        note(path=request.rel_url.path_safe)  # `path` is decoded further than the router's
        note_query(request.query, request.query.items())
        return await handler(request)

    app = web.Application(middlewares=[observe])
    for pattern, guarded in _routes(deny, exact, "{rest:.*}"):

        async def handler(request: web.Request, guarded: bool = guarded) -> web.Response:
            return web.Response(text=_answer(guarded))

        app.router.add_get(pattern, handler)
    return app
