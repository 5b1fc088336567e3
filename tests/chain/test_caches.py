import pytest

NGINX = """
proxy_cache_path /var/cache/absent levels=1:2 keys_zone=pages:10m;
server {
  proxy_cache_valid 200 10m;
  location / { proxy_pass http://shop.example; }
  %s
}
"""
BY_EXTENSION = r"location ~* \.(gif|svg)$ { proxy_cache pages; proxy_pass http://shop.example; %s }"
BY_FOLDER = "location /static/ { proxy_cache pages; proxy_pass http://shop.example; %s }"
SKIPS_COOKIES = "proxy_no_cache $cookie_sid; proxy_cache_bypass $cookie_sid;"
VCL = r"""
vcl 4.1;
backend default { .host = "shop.example"; }
sub vcl_recv { if (req.url ~ "\.(gif|svg)$") { %s return (hash); } }
"""
APP = """
import flask, itertools
app, serial = flask.Flask(__name__), itertools.count()

@app.get("/account")
@app.get("/account/<path:tail>")
def account(tail=""):
    if flask.request.cookies.get("sid") != "opensesame":
        return flask.redirect("/login")
    return f"private {next(serial)}", {"Cache-Control": "%s"}

@app.get("/account/logo.gif")
def logo():
    return "the same for everyone"

@app.get("/<name>.gif")
def clock(name):
    return str(next(serial))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "text", "target"),
    [
        ("nginx", NGINX % (BY_EXTENSION % ""), "/account/x.gif"),
        ("nginx", NGINX % (BY_EXTENSION % SKIPS_COOKIES), None),
        ("nginx", NGINX % (BY_FOLDER % ""), "/account/../static/x"),
        ("varnish", VCL % "", "/account/x.gif"),
        ("varnish", VCL % "unset req.http.Cookie;", None),
    ],
    ids=["extension", "skips cookies", "folder", "varnish", "varnish strips cookies"],
)
def test_a_private_answer_that_is_stored(running, tmp_path, program, text, target):
    (tmp_path / "conf").write_text(text)
    with running([f"{program}:conf"], ["aiohttp"], private=("/account",)) as chain:
        found = {at: finding.id for at, finding in chain.bypasses().items()}
        assert found == ({target: "bypass-private-answer-cached"} if target else {})
        assert not chain.gaps


@pytest.mark.parametrize(
    ("control", "found"), [("max-age=60", ["/account/x.gif"]), ("private", [])]
)
def test_a_users_app_whose_answers_vary(running, tmp_path, monkeypatch, control, found):
    monkeypatch.setenv("URLRIFT_HEADER_COOKIE", "sid=opensesame")
    (tmp_path / "conf").write_text(NGINX % (BY_EXTENSION % ""))
    (tmp_path / "shop.py").write_text(APP % control)
    options = {"private": ("/account",), "headers": ("Cookie",)}
    with running(["nginx:conf"], ["shop.py:app"], **options) as chain:
        sweep = ["/account/logo.gif", "/x.gif", "/X.gif?k=v", "/account/x.gif"]
        assert (list(chain.bypasses(sweep)), chain.gaps) == (found, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "ids"),
    [
        ("$uri", {"bypass-cache-key-query", "bypass-cache-key-spelling"}),
        ("$uri$is_args$args", {"bypass-cache-key-spelling"}),
        ("$host$request_uri", set()),
    ],
)
def test_two_targets_that_share_an_entry(running, tmp_path, key, ids):
    (tmp_path / "conf").write_text(NGINX % (BY_FOLDER % f"proxy_cache_key {key};"))
    with running(["nginx:conf"], ["aiohttp"]) as chain:
        assert {finding.id for finding in chain.bypasses().values()} == ids
        misleading = ["/static/x?k=V", "/static/x?k=/a/b", "/static/A/../x", "/static/x#/a/b"]
        assert {finding.id for finding in chain.bypasses(misleading).values()} <= ids
