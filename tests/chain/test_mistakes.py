"""Each kind of mistake is found and confirmed by curl, and its mended form is cleared."""

import pytest

from urlrift.chain.stack import missing

SITE = """
upstream shop { server unix:/run/shop.sock fail_timeout=0; }
server { listen 80; server_name shop.example; return 301 https://$host$request_uri; }
server {
  listen 443 ssl http2;
  listen [::]:443 ssl;
  server_name shop.example www.shop.example;
  ssl_certificate /etc/ssl/absent.pem;
  access_log /var/log/absent/shop.log;
  if ($scheme != "https") { return 301 https://$host$request_uri; }
  %s
}
"""
APP = "location / { proxy_pass http://shop/; }"
DENY = "location /admin { deny all; }"

# The directives, --deny, the target that gets through, and an edit that mends it.
NGINX = {
    "alias": (
        "set $base /srv/shop; location /media { alias $base/uploads/; }" + APP,
        None,
        "/media../secret.txt",
        ("/media ", "/media/ "),
    ),
    "alias in a regex that needs an ending": (
        r"location ~ ^/img(?<name>.+\.png)$ { alias /srv/img/$name; }" + APP,
        None,
        "/img../secret.png",
        ("/img(", "/img/("),
    ),
    "alias beside a location for text files": (
        r"location /img { alias /srv/img/; } location ~ \.txt$ { root /srv/site; }" + APP,
        None,
        "/img../private-notes",
        ("/img {", "/img/ {"),
    ),
    "replacement without its slash": (
        "location /shop-admin { deny all; } location /s/ { proxy_pass http://shop/shop; }" + APP,
        "/shop-admin",
        "/s/-admin",
        ("shop/shop;", "shop/shop/;"),
    ),
    "rewrite into a folder": (
        "location /dl { root /srv; rewrite ^/dl(.*)$ /pub/$1 break; }" + APP,
        None,
        "/dl../secret.txt",
        ("/dl(", "/dl/("),
    ),
    "denied file under a second alias": (
        "location /vault/ { internal; alias /data/vault/; } location /f/ { alias /data/; }" + APP,
        "/vault/",
        "/f/vault/secret.txt",
        ("/data/; ", "/data/public/; "),
    ),
    "second route, with no --deny": (
        "location /ops { allow 127.0.0.1; deny all; proxy_pass http://shop/ops; }"
        "location /v2/ { proxy_pass http://shop/; }" + APP,
        None,
        "/v2/ops",
        ("/v2/ { proxy_pass http://shop/", "/v2/ { proxy_pass http://shop/v2/"),
    ),
    "prefix without its slash": (
        "location /api/admin { auth_basic x; auth_basic_user_file /etc/absent; }"
        "location /api { proxy_pass http://shop/; }",
        "/api/admin",
        "/apiadmin",
        ("/api {", "/api/ {"),
    ),
    "rewrite, and a variable upstream": (
        "set $to shop; location /admin { return 404; } rewrite ^/(?:en|de)/(.*)$ /p/$1;"
        "location /p/ { rewrite ^/p(.*) $1 break; proxy_pass http://$to; }" + APP,
        "/admin",
        "/en/admin",
        ("^/p(.*) $1", "^/p(.*) /pages$1"),
    ),
    "capture that is decoded twice": (
        "location /v1/admin { deny all; }"
        "location ~ ^/v1/(?!admin)(.*)$ { proxy_pass http://shop/$1; }",
        "/v1/admin=/admin",
        "/v1/%2561dmin",
        ("~ ^/v1/(?!admin)(.*)$ { proxy_pass http://shop/$1", "/v1/ { proxy_pass http://shop/"),
    ),
    "regex that outranks the rule": (
        DENY + r"location ~* \.(json|xml)$ { proxy_pass http://shop; }" + APP,
        "/admin",
        "/admin/x.json",
        ("location /admin", "location ^~ /admin"),
    ),
    "assets that need no password": (
        "auth_basic x; auth_basic_user_file /x;"
        "location ~ [.]css$ { auth_basic off; proxy_pass http://shop; }"
        "location = /up { auth_basic off; proxy_pass http://shop/up; }" + APP,
        "/admin",
        "/admin/x.css",
        ("~ [.]css$", "~ ^/assets/.*[.]css$"),
    ),
    "rule that is never reached": (
        "location ~ ^/ { proxy_pass http://shop; } location ~ ^/admin { deny all; }",
        "/admin",
        "/admin",
        ("location ~ ^/ { proxy_pass http://shop; }", APP),
    ),
    "second server": (
        DENY + APP + "} server { listen 8443 ssl; server_name m.shop.example;" + APP,
        "/admin",
        "/admin",
        ("m.shop.example;", "m.shop.example;" + DENY),
    ),
    "path from the query": (
        "location /admin { auth_request /check; proxy_pass http://shop; }"
        "location = /check { internal; proxy_pass http://sso.example; }"
        "location = /page { proxy_pass http://shop/$arg_name; }",
        "/admin",
        "/page?name=admin",
        ("/$arg_name", "/page"),
    ),
}

HAPROXY = """
global
    chroot /var/lib/haproxy
    stats socket /run/haproxy/admin.sock mode 660
defaults
    mode http
    errorfile 503 /etc/haproxy/errors/503.http
frontend web
    bind :80
    bind :443 ssl crt /etc/ssl/absent.pem
    redirect scheme https if !{ ssl_fc }
    http-request deny if { path,url_dec -m reg ^/+admin } !{ src 127.0.0.1 }
    http-request replace-path /old/(.*) /\\1
    default_backend shop
backend shop
    server one 192.0.2.7:8000 check
"""
CADDY = """
shop.example {
	respond /admin* 403
	handle_path /old/* {
		reverse_proxy shop.test:8000
	}
	reverse_proxy shop.test:8000
}
"""
APACHE = """
<IfModule mod_ssl.c>
<VirtualHost *:443>
  ServerName shop.example
  SSLCertificateFile /etc/ssl/absent.pem
  CustomLog "|/usr/bin/absent" combined
  DocumentRoot /var/www/shop
  <Directory /var/www/shop>
    Require all granted
  </Directory>
  <Location /admin>
    Require local
  </Location>
  ProxyPass /old/ http://shop.test:8000/ retry=0
  ProxyPass / \\
    http://shop.test:8000/
</VirtualHost>
</IfModule>
"""
VCL = """
vcl 4.1;
import std;
backend shop { .host = "shop.test"; .port = "8000"; .probe = { .url = "/up"; } }
acl staff { "localhost"; "127.0.0.0"/8; "192.0.2.0"/24; }
sub vcl_recv {
  if (req.url ~ "^/admin" && client.ip !~ staff) { return (synth(403)); } // for staff
  set req.url = regsub(req.url, "^/old/", "/");
}
"""


@pytest.mark.parametrize("name", NGINX)
def test_a_mistake_in_nginx(running, tmp_path, name):
    directives, deny, target, mend = NGINX[name]
    assert mend[0] in directives
    (tmp_path / "flawed").write_text(SITE % directives)
    (tmp_path / "mended").write_text(SITE % directives.replace(*mend))
    with running(["nginx:flawed"], deny=deny) as flawed:
        assert target in flawed.bypasses()
    with running(["nginx:mended"], deny=deny) as mended:
        assert mended.chains["nginx:mended>go"].survey.guards
        assert (mended.bypasses(), mended.gaps) == ({}, [])


@pytest.mark.parametrize(
    ("program", "text"),
    [("haproxy", HAPROXY), ("caddy", CADDY), ("apache", APACHE), ("varnish", VCL)],
    ids=["haproxy", "caddy", "apache", "varnish"],
)
def test_a_second_route_in_another_proxy(running, tmp_path, program, text):
    (tmp_path / "conf").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    with running([f"{program}:conf"]) as flawed:
        assert flawed.bypasses()["/old/admin"].id == "bypass-other-route"
        assert not flawed.gaps


@pytest.mark.parametrize(
    "directives",
    [
        "root /srv/www; location /img { alias /srv/www/img/; }",
        "location /img { alias /srv/img; }" + DENY + APP,
        DENY + "location /admin/login { allow all; proxy_pass http://shop/admin/login; }" + APP,
        "location /up/ { root /srv; location ~ \\.php$ { deny all; } }" + APP,
        DENY + "location /v/ { if ($uri ~ ';') { return 403; } proxy_pass http://shop/v/; }" + APP,
        DENY + APP + "proxy_set_header Connection $connection_upgrade; proxy_busy_buffers_size 8k;",
        DENY + APP + "} server { listen 127.0.0.1:9000;" + APP,
        DENY
        + "location /v/ { rewrite ^/v/(.*) /v1/$1 break; return 404; proxy_pass http://shop; }",
        "location /up/ { return 403; location ~ png$ { proxy_pass http://shop; } }" + APP,
        "root /srv/www; location ~ ~$ { deny all; }",
        "location /grafana/ { deny all; proxy_pass http://192.0.2.1:3000/; }" + APP,
    ],
    ids=[
        "public parent",
        "no slash in either",
        "opening",
        "nested rule",
        "condition",
        "set in nginx.conf",
        "for insiders",
        "return as a fallback",
        "nested opening",
        "rule for a name",
        "whole upstream",
    ],
)
def test_what_only_looks_like_a_mistake(running, tmp_path, directives):
    (tmp_path / "conf").write_text(SITE % directives)
    with running(["nginx:conf"]) as sound:
        assert sound.chains["nginx:conf>go"].survey.guards
        assert (sound.bypasses(), sound.gaps) == ({}, [])


def test_another_upstream_is_another_app_unless_named(running, tmp_path):
    route = "location /blog/ { proxy_pass http://localhost:2368/; }"
    (tmp_path / "conf").write_text(SITE % (DENY + APP + route))
    with running(["nginx:conf"], deny="/admin") as apart:
        assert not apart.bypasses()
        assert "add --upstream 127.0.0.1:2368" in apart.notices[-1]
    with running(["nginx:conf"], deny="/admin", upstreams=("localhost:2368",)) as same:
        assert "/blog/admin" in same.bypasses()


@pytest.mark.parametrize(
    ("directives", "words"),
    [
        (DENY + APP + r"location ~ \.php$ { fastcgi_pass unix:/run/php.sock; }", "fastcgi_pass"),
        (DENY + APP + "location /x { content_by_lua_block { ngx.say('}') } }", "runs code"),
        (DENY + APP + "location /x { proxy_pass http://$picked_by_lua; }", "cannot be known"),
        (DENY + APP + "modsecurity_rules_file /etc/absent;", "does not run modsecurity"),
        (DENY + APP + "if ($blocked) { return 403; }", "nothing here sets $blocked"),
        (
            DENY + "location /s { alias /srv/s/; } location ~ ^/s { proxy_pass http://shop/$1; }",
            "/srv/s/",
        ),
        ("location /api/ { proxy_pass http://shop/api/; }", "neither a rule nor a route"),
        (DENY + "location / { uwsgi_pass shop; }", "forwards to no HTTP server"),
        (DENY + APP + "include snippets/rules/*.conf;", "is absent"),
        (DENY + "location ^~ / { proxy_pass http://shop/; } location ~ /\\. { deny all; }", "/\\."),
        (DENY + APP + "if ($http_x_forwarded_proto != https) { return 301 /; }", "--header"),
    ],
)
def test_what_cannot_be_tested_is_a_gap(running, tmp_path, directives, words):
    (tmp_path / "conf").write_text(SITE % directives)
    with running(["nginx:conf"], deny="/admin") as partly:
        assert any(words in gap for gap in partly.gaps), partly.gaps


def test_climbing_out_of_a_subpath(running, tmp_path):
    route = "location /api { proxy_pass http://shop/v1/; }"
    mended = route.replace("/api", "/api/") + r"location ~ \.\. { return 400; }"
    for name, directives in (("flawed", route), ("mended", mended), ("open", route + APP)):
        (tmp_path / name).write_text(SITE % directives)
    with running(["nginx:flawed", "nginx:mended"], ["tomcat"]) as resolving:
        [(target, finding)] = resolving.bypasses().items()
        assert (target, finding.id) == ("/api../private-notes", "bypass-subpath-traversal")
        assert finding.concerned[0] == "nginx:flawed"
        assert resolving.chains["nginx:mended>tomcat"].survey.guards
        assert not dict(resolving.question.facts())
    with running(["nginx:flawed", "nginx:open"]) as literal:
        assert not literal.bypasses() and not literal.chains["nginx:open>go"].survey.guards
        assert "forwards /api../x as /v1/../x" in dict(literal.question.facts())["Caution"]


@pytest.mark.parametrize(
    ("directives", "untested"),
    [
        (DENY + APP + "location /blog/ { fastcgi_pass unix:/run/php.sock; }", None),
        (DENY.replace("/", "^~ /") + APP + "location ~ [.]php$ { fastcgi_pass php:9; }", None),
        (DENY + APP + "location /admin/jobs/ { scgi_pass jobs:9; }", "/admin"),
        (
            DENY + "location / { uwsgi_pass shop; } location /ws/ { proxy_pass http://ws; }",
            "/admin",
        ),
        (APP + "location /admin { deny all; uwsgi_pass shop; }", "/admin"),
        (
            DENY + "location / { try_files $uri @app; } location @app { uwsgi_pass shop; }"
            "location /ws/ { proxy_pass http://ws; }",
            "/admin",
        ),
        (
            "root /srv; location ^~ /admin/ { deny all; } location ~ [.]php$ { fastcgi_pass p:9; }"
            "location /ws/ { proxy_pass http://ws; }",
            "/admin/",
        ),
        (APP + "location /blog/ { fastcgi_pass php:9; }", "that part"),
    ],
)
def test_a_server_without_http_is_a_gap_only_for_its_paths(running, tmp_path, directives, untested):
    (tmp_path / "conf").write_text(SITE % directives)
    with running(["nginx:conf"]) as chain:
        if untested:
            assert any(f"HTTP, so {untested} went untested" in gap for gap in chain.gaps)
        else:
            assert not chain.gaps and chain.chains["nginx:conf>go"].survey.guards
            assert "taken for another app" in dict(chain.question.facts())["Caution"]


def test_hops_are_compared_where_the_proxy_forwards(urlrift, require, tmp_path, findings_in):
    require(not (missing("nginx:conf") or missing("go")), "nginx and go")
    (tmp_path / "conf").write_text("location /api/ { proxy_pass http://shop.example; }")
    urlrift("chain", "--proxy=nginx:conf", "--app=go", "--seed=1", "--runs=300", "--out=run")
    found = {one["id"]: one["input"] for one in findings_in("run")}
    assert found["query-repeated-key"] == "/api/?a=1&a=3"
    assert not any("api" in name for name in found)


def test_the_page_that_a_site_falls_back_on_is_there(running, tmp_path):
    site = "root /srv/www; location / { try_files $uri $uri/ /index.html; }"
    api = "location /api/ { proxy_pass http://shop/api/; } location /api/ops { deny all; }"
    (tmp_path / "conf").write_text(SITE % (site + api + DENY))
    with running(["nginx:conf"]) as chain:
        assert chain.chains["nginx:conf>go"].send(b"/orders/1").status == 200
        assert (chain.bypasses(), chain.gaps) == ({}, [])


def test_a_mapped_upstream_and_a_server_behind_a_server(running, tmp_path):
    (tmp_path / "conf").write_text("""
        map $cookie_beta $pool { default 127.0.0.1:8081; 1 http_beta.example; }
        server { listen 80; location /admin { deny all; } location / { proxy_pass http://$pool; } }
        server { listen 127.0.0.1:8081; location /a/ { proxy_pass http://shop.example/; } }
    """)
    with running(["nginx:conf"], deny="/admin=/admin") as both:
        assert "/a/admin" in both.bypasses()


@pytest.mark.slow
def test_tomcat_and_absolute_form(running):
    with running(["nginx"], ["tomcat"], deny="/admin") as chain:
        [finding] = chain.bypasses(["/public/..;/admin"]).values()
        assert finding.id == "bypass-path-semicolon"
        seen = chain.chains["nginx>tomcat"].send(b"/x;k=v/y?a=1&a=3")
        assert (seen.app_path, seen.single) == ("/x/y", (("a", "1"),))
    with running(["varnish"], deny="/admin") as chain:
        found = chain.bypasses(["http://localhost/admin", "https://localhost/admin/x"])
        assert found["https://localhost/admin"].id == "bypass-absolute-form"
        limits = chain.chains["varnish>go"].limits()  # a stored answer must not pass for a refusal
        assert 30_000 < limits["chain"]["longest"] <= limits["proxy"]["longest"] + 10


def test_a_second_proxy_undoes_the_rule_of_the_first(running):
    with running(["haproxy", "haproxy>nginx-uri"], deny="/admin") as chain:
        [finding] = chain.bypasses(["/x/../admin"]).values()
        assert finding.concerned == ("haproxy>nginx-uri", "haproxy>nginx-uri>go")
        configuration = chain.chains["haproxy>nginx-uri>go"].configuration()
        assert configuration.count("127.0.0.1:8180") == 2 and "deny all" not in configuration


def test_a_built_in_proxy_denies_each_path(running):
    proxies = ["nginx", "haproxy", "caddy", "apache"]
    with running(proxies, deny=("/admin", "/api/ops/"), method="DELETE") as chain:
        for one in chain.chains.values():
            assert one.send(b"/admin").denied and one.send(b"/api/ops/x").denied
        assert set(chain.bypasses(["/%61dmin", "/%61pi/ops/"])) == {"/%61dmin", "/%61pi/ops/"}
