"""The command on a user's own configuration, app and credentials."""

import os
import shutil
from pathlib import Path

import pytest

from urlrift.chain.stack import missing
from urlrift.parsers.offline import has_namespaces

SHOP = """
import flask
app = flask.Flask(__name__)

@app.post("/admin/users/<int:number>/ban")
def ban(number):
    return "guarded" if flask.request.cookies.get("sid") == "opensesame7" else flask.abort(401)

@app.route("/ops", methods=["GET", "POST"])
def ops():
    return "guarded too"

@app.route("/<page>", methods=["GET", "POST"])
def page(page):
    return "public"
"""
RULES = """
server {
  location /admin { limit_except GET { deny all; } proxy_pass http://shop.example; }
  location /v1/ops { deny all; }
  location /v1/ { proxy_pass http://shop.example/; }
  location /v2/ { rewrite ^/v2(.*) $1?from=$cookie_sid break; proxy_pass http://shop.example; }
  location /files { alias %s/public/; }
}
"""


@pytest.fixture(autouse=True)
def installed(require):
    for name in ("nginx:conf", "flask", "go"):
        require(not missing(name), name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "deny", "target", "mend"),
    [
        ("alias", "/admin", "/static../secret.txt", ("/static {", "/static/ {")),
        ("prefix", "/admin", "/api/admin", ("}}/; }\n  location / ", "}}/api/; }\n  location / ")),
        ("mount", "/api/admin", "/apiadmin", ("/api {", "/api/ {")),
    ],
)
def test_a_textbook_mistake(
    urlrift, shared, tmp_path, findings_in, confirm_run, name, deny, target, mend
):
    file = Path(shutil.copy(shared / "cases" / "chain" / f"{name}.conf", tmp_path / "conf"))
    command = ("chain", "--proxy=nginx:conf", "--app=go", f"--deny={deny}", "--seed=1")
    done = urlrift(*command, "--runs=60", "--out=run")
    assert done.returncode == 1 and "nginx:conf>go: curl" in done.stdout, done.stderr
    assert [one["input"] for one in findings_in("run") if one["kind"] == "bypass"] == [target]
    assert confirm_run("run") == 1
    file.chmod(0o644)
    file.write_text(file.read_text().replace(*mend))
    assert urlrift(*command, "--out=mended").returncode == 0


@pytest.mark.slow
def test_a_method_a_cookie_and_several_paths(
    urlrift, tmp_path, findings_in, confirm_run, monkeypatch
):
    real = tmp_path / "site"
    (real / "public").mkdir(parents=True)
    (real / "secret.txt").write_text("really secret")
    (tmp_path / "shop.py").write_text(SHOP)
    (tmp_path / "conf").write_text(RULES % real)
    command = "chain --proxy=nginx:conf --app=shop.py:app --deny=/admin --deny=/v1/ops=/ops".split()
    options = ("--method=POST", "--header=Cookie: sid=opensesame7", "--runs=150", "--out=run")
    done = urlrift(*command, *options)
    assert done.returncode == 1 and "throwaway" in done.stderr, done.stderr
    found = {one["id"]: one for one in findings_in("run")}
    assert {one["effect"]: one["input"] for one in found["bypass-other-route"]["behaviours"]} == {
        "runs the handler of /admin": "/v1/admin/users/1/ban",
        "runs the handler of /v1/ops": "/v2/ops",
    }
    assert found["bypass-alias-traversal"]["input"] == "/files../secret.txt"
    assert sorted(path.name for path in real.rglob("*")) == ["public", "secret.txt"]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*.*"))
    assert b"opensesame" not in stored + done.stdout.encode() and b"really secret" not in stored
    ticket = urlrift("report", "run", "--finding", "bypass-other-route").stdout
    assert ticket.count(":8080/  # 'nginx:conf>shop.py:app'\n") == 2

    replayed = urlrift("replay", "run")
    assert replayed.returncode == 2 and "URLRIFT_HEADER_COOKIE" in replayed.stderr
    monkeypatch.setenv("URLRIFT_HEADER_COOKIE", "sid=opensesame7")
    assert urlrift("replay", "run").returncode == 0
    assert confirm_run("run") >= 2


def test_a_path_with_no_handler_is_inconclusive(urlrift, tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)
    done = urlrift("chain", "--proxy=nginx", "--app=shop.py:app", "--deny=/admin/", "--runs=5")
    assert done.returncode == 3 and "/admin/ went untested" in done.stdout, done.stderr


@pytest.mark.parametrize(("app", "is_inside"), [("go", True), ("shop.py:app", False)])
def test_only_a_users_app_keeps_its_network(running, require, tmp_path, app, is_inside):
    require(has_namespaces(), "network namespaces")
    (tmp_path / "shop.py").write_text(SHOP)
    with running(["nginx"], [app]) as chain:
        servers = chain.chains[f"nginx>{app}"].servers

        def network_of(pid):  # the inode differs from one namespace to the next
            return os.stat(f"/proc/{pid}/net/dev").st_ino

        ours, proxys = network_of("self"), network_of(servers.front.process.pid)
        assert ours != proxys
        assert network_of(servers.app.process.pid) == (proxys if is_inside else ours)
