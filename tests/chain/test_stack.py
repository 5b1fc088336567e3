import socket
import tempfile

import pytest

from urlrift.chain.stack import Chain, Pair, check, missing
from urlrift.errors import UsageError

FLASK = """
import flask, uuid
app = flask.Flask(__name__)
app.add_url_rule("/admin", "admin", lambda: str(uuid.uuid4()))
app.add_url_rule("/<page>", "page", lambda page: "page")
"""
STARLETTE = """
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
app = Starlette(routes=[Route(p, lambda request: Response("same")) for p in ("/admin", "/other")])
"""
DJANGO = """
import django.conf, django.core.asgi, django.http, django.urls
django.conf.settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["localhost"])
view = lambda request: django.http.HttpResponse("same")
urlpatterns = [django.urls.path(p, view) for p in ("admin", "other")]
app = django.core.asgi.get_asgi_application()
"""
BARE = """
def app(environ, start):
    start("200 OK", [])
    raw = environ["RAW_URI"]
    return [b"secret" if raw in ("/admin", "/alias") else b"public"]
"""
RULES = "server { listen {{listen}}; %s location / { proxy_pass http://{{upstream}}; } }"


@pytest.fixture
def chain(require):
    def make(proxy, app, *rest):
        for name in (proxy, app):
            require(not missing(name), name)
        return Chain(Pair(proxy, app, *rest))

    return make


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("proxy", "app", "target", "views", "single", "limits"),
    [
        ("haproxy", "flask", "/%61dmin", ("/%61dmin", "/admin"), "1", (15243, 4081)),
        ("nginx", "django", "/admin/../x", ("/x", "/admin/../x"), "3", (8177, 4081)),
        ("caddy", "starlette", "/admin/%2e%2e/x", ("/x", "/admin/../x"), "3", (1052638, 65535)),
        ("apache", "express", "/ADMIN", ("/ADMIN", "/ADMIN"), "1,3", (8178, 16370)),
        ("nginx", "aiohttp", "/admin/..%2Fx", ("/x", "/admin/..%2Fx"), "1", (8177, 8190)),
    ],
)
def test_each_hop_is_observed(chain, proxy, app, target, views, single, limits):
    with chain(proxy, app, "/admin") as running:
        assert running.versions["proxy"] and running.versions["app"]
        for plain in (b"/admin", b"/admin/x"):
            assert running.send(plain)[:3] == (403, "proxy", True)
        seen = running.send(target.encode())
        assert (seen.proxy_path, seen.app_path) == views
        assert seen.handler_ran and seen.forwarded == target and not seen.refused_by
        seen = running.send(b"/x?a=1&a=3")
        assert seen.params == (("a", "1"), ("a", "3")) and seen.single == (("a", single),)
        assert not seen.handler_ran
        for odd in (b"/%0D%0A", b"/%00", b"/%FF?%FF=%zz", b"/\xff", b"//x//", b"/\t", b"/x#y"):
            seen = running.send(odd)
            assert seen.status < 500 and not seen.denied
        found = running.limits()
        assert (found["proxy"]["longest"], found["app"]["longest"]) == limits
        assert min(limits) - 200 < found["chain"]["longest"] <= min(limits)
        assert ":8080" in running.configuration()
        assert tempfile.gettempdir() not in running.configuration()


def test_refusals_name_their_hop_and_bytes_survive(chain):
    with chain("nginx-uri", "flask") as running:
        assert running.send(b"/%zz")[:3] == (400, "proxy", False)
        assert running.send(b"/\xff")[:5] == (400, "app", False, "/\udcff", "/\udcff")
        assert running.send(b"/%0D%0A%20").proxy_path == "/\r\n "
        assert running.send(b"/a/../%62").forwarded == "/b"
        assert running.limits()["proxy"] == {"longest": 8177, "status": 414}
        for target in (b"/a b", b"/a\r", b"/a\n", b"http://a.example/", b""):
            with pytest.raises(ValueError):
                running.send(target)


@pytest.mark.parametrize("proxy", ["nginx", "haproxy", "caddy", "apache"])
def test_an_exact_rule_misses_a_trailing_slash(chain, proxy):
    with chain(proxy, "express", "/a.b", True) as running:
        assert running.send(b"/a.b/").handler_ran
        for other in (b"/a.b/x", b"/axb"):
            seen = running.send(other)
            assert seen.status == 200 and not seen.handler_ran


@pytest.mark.parametrize("source", [FLASK, STARLETTE, DJANGO], ids=["flask", "starlette", "django"])
def test_a_users_handler_is_known_by_its_route(chain, write, source):
    with chain("haproxy", f"{write('site.py', source)}:app", "/admin") as running:
        seen = running.send(b"/%61dmin?a=1")
        assert seen.handler_ran and seen.app_path == "/admin" and seen.params == (("a", "1"),)
        assert not running.send(b"/other").handler_ran


def test_without_a_route_the_answer_counts_and_never_the_path(chain, write):
    app = f"{write('site.py', BARE)}:app"
    with chain("none", app, "/admin") as running:
        assert running.send(b"/alias").handler_ran
        seen = running.send(b"/%61dmin")
        assert seen.app_path == "/admin" and not seen.handler_ran
    with pytest.raises(UsageError, match="cannot tell"), chain("none", app, "/other"):
        pass


def test_a_template(chain, write):
    rules = write("rules.conf", RULES % "location /admin { return 404; }")
    with chain(f"nginx:{rules}", "express", "/admin") as running:
        assert running.send(b"/admin").denied
        assert running.send(b"/ADMIN").handler_ran
    with pytest.raises(UsageError, match="not refuse"), chain(f"nginx:{rules}", "express", "/x"):
        pass


@pytest.mark.parametrize("proxy", ["nginx", "nginx-uri", "haproxy", "caddy", "apache"])
def test_a_configuration_is_a_valid_template(chain, write, proxy):
    text = chain(proxy, "flask", "/admin").configuration()
    text = text.replace("127.0.0.1:8080", "{{listen}}").replace(":8080", ":{{port}}")
    text = text.replace("127.0.0.1:8000", "{{upstream}}")
    check(Pair(f"{proxy}:{write('conf', text)}", "flask"))


@pytest.mark.parametrize(
    "pair",
    [
        Pair("squid", "flask"),
        Pair("nginx:absent.conf", "flask"),
        Pair("none", "rails"),
        Pair("none", "absent.py:app"),
        Pair("haproxy>none", "flask"),
        Pair("haproxy>", "flask"),
        Pair("nginx", "flask", ("/a", "/b=c")),
        Pair("nginx", "flask", method="CONNECT"),
        Pair("nginx", "flask", method="GET /x"),
        Pair("nginx", "flask", private=("/a",), method="POST"),
        Pair("nginx", "flask", headers=("Accept: a\r\nX: b",)),
        Pair("nginx", "flask", headers=("Content-Length: 5",)),
        Pair("nginx", "flask", headers=("X-Not-In-The-Environment",)),
        *(Pair("none", "flask", deny) for deny in ("", "/", "a", "/a;", "/a\n", "/..", "//a")),
    ],
)
def test_bad_pairs_are_refused(pair):
    with pytest.raises(UsageError):
        check(pair)


def test_a_port_that_is_held_is_never_spoken_to(chain, monkeypatch):
    from urlrift.chain.stack import server

    monkeypatch.setenv("URLRIFT_UNSEALED", "1")  # in a namespace of its own, no port is held
    for proxy in ("caddy", "haproxy", "nginx", "apache"):
        with socket.create_server(("127.0.0.1", 0), reuse_port=True) as held:
            ports, free = [[held.getsockname()[1]]], server.free_ports
            with monkeypatch.context() as patch:
                patch.setattr(
                    server, "free_ports", lambda *a, p=ports, f=free: p.pop() if p else f(*a)
                )
                with chain(proxy, "express") as running:
                    assert running.send(b"/x").app_path == "/x"
            held.setblocking(False)
            with pytest.raises(BlockingIOError):
                held.accept()
