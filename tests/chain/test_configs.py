"""What is read from a user's file, and what gets into its copy. No server runs here."""

import re

import pytest

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import Entrance
from urlrift.chain.stack import headers, missing
from urlrift.chain.stack.proxy import Proxy
from urlrift.errors import UsageError

WHOLE = """
user www-data;
pid /run/nginx.pid;
include /etc/nginx/modules-enabled/*.conf;
events { worker_connections 768; }
stream { server { listen 5432; proxy_pass db.example:5432; } }
http {
  include mime.types;
  access_log /var/log/nginx/access.log;  # café
  resolver 192.0.2.53;
  include /etc/nginx/sites-enabled/*;
}
"""
SITE = """
server {
  listen ${PORT} ssl;
  server_name ${DOMAIN};
  ssl_certificate_key /etc/ssl/private/key.pem;
  root /var/www/shop;
  if (-f /var/www/maintenance.html) { return 503; }
  include snippets/rules.conf;
  location / { proxy_pass https://unix:/run/shop.sock:/v1/; proxy_bind 192.0.2.2; }
}
"""
SERVER = "server { %s location / { proxy_pass http://shop.example; } }"


@pytest.fixture
def layout(tmp_path, require):
    def read(program, text, name="conf"):
        require(not missing(f"{program}:{name}"), program)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Proxy(f"{program}:{tmp_path / name}").layout

    return read


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("latin-1", "\n")])
def test_a_checkout_is_read_whole_and_nothing_real_is_left(layout, tmp_path, encoding, newline):
    for folder in ("snippets", "sites-enabled"):
        (tmp_path / folder).mkdir()
    (tmp_path / "snippets/rules.conf").write_text("location ~ ^/(ops|admin) { deny all; }")
    alone = layout("nginx", SITE, "sites-available/shop")
    (tmp_path / "sites-enabled/shop").symlink_to("/etc/nginx/sites-available/shop")
    whole = layout("nginx", WHOLE.replace("\n", newline).encode(encoding), "nginx.conf")
    assert whole.text == alone.text and not whole.gaps
    assert whole.upstreams == ["unix:/run/shop.sock"] and whole.rules[0].paths == ["/ops", "/admin"]
    assert "proxy_pass http://{{upstream}}/v1/;" in whole.text
    assert "files/var/www/shop;" in whole.text and "-f files/var/www/maintenance" in whole.text
    assert not re.search(r"\s/(var|etc|run)|192\.0|db\.example|user|ssl", whole.text)


@pytest.mark.parametrize(
    ("directives", "forwards"),
    [
        ("set $a shop; set $p 81; location /x { proxy_pass http://$a:$p; }", "}}$urlrift_nothing;"),
        ("set $u http://shop/v1; location /x { proxy_pass $u$uri; }", "}}/v1$uri;"),
        ("location ~ /x(.*) { proxy_pass http://shop:81$1; }", "http://upstream.test$1;"),
        ("location /x { proxy_pass $scheme://[::1]:81/; }", "}}/$urlrift_nothing;"),
    ],
)
def test_a_variable_in_proxy_pass_stays_one(layout, directives, forwards):
    found = layout("nginx", SERVER % directives)
    assert forwards in found.text and "pass http://shop" not in found.text and not found.gaps


def test_a_word_cannot_become_a_directive(layout):
    text = layout("nginx", SERVER % """add_header A 'x"; root /etc; #' "\\\\";""").text
    assert 'add_header A "x\\"; root /etc; #" \\\\;' in text


@pytest.mark.parametrize(
    ("program", "text", "cause"),
    [
        ("nginx", SERVER % "location /x { proxy_pass http://$host; }", "any host"),
        ("nginx", SERVER % "location ~ /x/(.*) { proxy_pass http://$1.example; }", "any host"),
        ("nginx", SERVER % "set $a $arg_to; location /x { proxy_pass $a; }", "any host"),
        ("nginx", SERVER % "location /x { proxy_pass http://{{upstream}}@a.example; }", "any host"),
        ("nginx", SERVER % "access_by_lua_file /srv/gate.lua;", "runs code"),
        ("nginx", SERVER % "set $up ../../..; root /srv/$up;", "out of the temporary"),
        ("nginx", SERVER % "try_files /../../../../etc/hostname =404;", "out of the temporary"),
        ("nginx", SERVER % "rewrite ^ /../../../../etc/hostname break;", "out of the temporary"),
        ("nginx", SERVER % "include absent.conf;", "conf:1: cannot find"),
        ("nginx", SERVER % "include conf;", "have no end"),
        ("nginx", SERVER % "\nproxy_pas http://a;", 'conf:2: unknown directive "proxy_pas"'),
        ("nginx", SERVER % "listen {{ port }};", "not filled in"),
        ("nginx", "server { location / {", "end of file"),
        ("nginx", SERVER % "location /x { deny all }", '";" missing'),
        ("nginx", SERVER % "gzip on location /x { deny all; }", '";" missing'),
        ("nginx", "", "no server"),
        ("nginx", SERVER.encode("utf-16"), "not text in UTF-8"),
        ("haproxy", "http-request set-dst hdr(host)", "picks an address"),
        ("haproxy", "http-request lua.gate", "runs code"),
        ("haproxy", "use_backend %[path,map_beg(/etc/routes)]", "reads a file"),
        ("haproxy", "http-request return file /etc/hostname", "reads a file"),
        ("caddy", "reverse_proxy {header.To}", "reach elsewhere"),
        ("caddy", "a.example {\n nonsense\n}", "cannot read"),
        ("apache", "ProxyRequests On", "reach elsewhere"),
        ("apache", "RewriteRule ^/x(.*) http://shop.example$1 [P]", "reach elsewhere"),
        ("apache", "RewriteRule ^/x http://%{HTTP_HOST}/ [P]", "reach elsewhere"),
        ("varnish", "vcl 4.1; C{ int x; }C", "runs code"),
        ("varnish", "vcl 4.1; import dynamic;", "the module dynamic"),
        ("varnish", 'vcl 4.1; sub vcl_synth { synthetic(std.fileread("/x")); }', "reads a file"),
    ],
)
def test_a_file_is_refused_with_its_cause(layout, program, text, cause):
    with pytest.raises(UsageError, match=cause):
        layout(program, text)


@pytest.mark.parametrize(
    ("pattern", "entrance", "sample"),
    [
        (r"^/v[12]/(?<rest>.*)\.json$", Entrance("/v1/", ".json"), "/v1/.json"),
        (r"(?i)\.(css|js)$", Entrance("/", ".js"), "/x.css"),
        (r"^/u/[[:digit:]]{2,}/edit(/|$)", Entrance("/u/11/edit/"), "/u/11/edit/"),
        (r"/\.(?!well-known)", Entrance("/."), "/."),
    ],
)
def test_a_pattern_gives_paths(pattern, entrance, sample):
    regex = patterns.compiled(pattern)
    assert entrance in patterns.entrances(regex) and patterns.samples(regex)[0] == sample


def test_the_credentials_of_a_configuration_are_withheld():
    text = """
      proxy_set_header Authorization "Bearer invented0token";
      map $http_x_api_key $client {
        invented1key shop;
      }
      if ($http_x_admin_key != "invented2key") { return 403; }
      proxy_set_header X-Internal-Auth invented3word;
      proxy_cache_key "anonymous$request_uri";
      location /secret/documents { proxy_no_cache $cookie_sessionid; }
      proxy_cache_bypass $http_authorization;
    """
    assert headers.without_credentials(text) == re.sub(r"invented\w+", "withheld", text)
