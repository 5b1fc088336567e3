"""Parsers, clients and proxies, from manifests and source."""

import json

import pytest

from urlrift.parsers.catalogue import PYTHON_PARSERS
from urlrift.parsers.clients import CLIENTS
from urlrift.parsers.foreign import LANGUAGES
from urlrift.survey.stack import libraries

LOCK = '[[package]]\nname = "Yarl"\nversion = "1.9.4"\n'
PYTHON = {
    "requirements.txt": "-r a.txt\nYarl[x]==1.9.4 ; os_name == 'posix' \\\n  --hash=sha256:0 # n",
    "requirements/base.in": "yarl == 1.9.4  # why\n",
    "pyproject.toml": '[project]\ndependencies = ["yarl==1.9.4"]\n',
    "api/pyproject.toml": '[tool.poetry.dependencies]\npython = "^3"\nyarl = {version = "1.9.4"}\n',
    "setup.cfg": "[options]\ninstall_requires =\n  yarl==1.9.4\n",
    "setup.py": "raise SystemExit\nsetup(install_requires=['yarl==1.9.4'])\n",
    "PKG-INFO": "Name: app\nRequires-Dist: yarl (==1.9.4)\n",
    "Pipfile": '[packages]\nyarl = "==1.9.4"\n',
    "Pipfile.lock": '{"default": {"yarl": {"version": "==1.9.4"}}}',
    "poetry.lock": LOCK,
    "uv.lock": LOCK,
    "pylock.toml": LOCK.replace("package", "packages"),
}
NPM = {
    "package-lock.json": json.dumps(
        {
            "packages": {
                "node_modules/a/node_modules/url-parse": {"version": "1.4.0"},
                "node_modules/url-parse": {"version": "1.5.3"},
            }
        }
    ),
    "npm-shrinkwrap.json": '{"dependencies": {"url-parse": {"version": "1.5.3"}}}',
    "yarn.lock": 'url-parse@1.4.0:\n  version "1.4.0"\n\n'
    'url-parse@^1.4.3, url-parse@^1.5.1:\n  version "1.5.3"\n',
    "berry/yarn.lock": '"url-parse@npm:^1.5.1":\n  version: 1.5.3\n',
    "pnpm-lock.yaml": "importers:\n  .:\n    dependencies:\n      url-parse:\n"
    "        specifier: ^1.5.1\n  \n        version: 1.5.3(a@1.0.0)\n"
    "packages:\n  url-parse@1.4.0:\n",
    "bun.lock": '{\n  "packages": {\n    "url-parse": ["url-parse@1.5.3", "", {}],\n  },\n}',
    "node_modules/url-parse/package.json": '{"version": "1.5.3"}',
}
SAVED_AS = {
    "clean": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("file", PYTHON)
def test_a_python_version_is_read(surveyed, file, saved):
    found = surveyed({file: SAVED_AS[saved](PYTHON[file]), "app.py": "import yarl as y"})
    assert (list(found.stack.parsers), found.unread) == (["yarl==1.9.4"], {})


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("file", NPM)
def test_an_npm_version_is_read(surveyed, file, saved):
    manifest = '{"dependencies": {"url-parse": "^1.5.1"}, "devDependencies": {"axios": "1.0.0"}}'
    found = surveyed({file: SAVED_AS[saved](NPM[file]), "package.json": manifest})
    assert found.panel == ["npm:url-parse@1.5.3", "ref-whatwg", "ref-rfc"]


def test_a_lock_gives_versions_but_only_what_is_used_is_listed(surveyed):
    versions = {"requests": "2.31.0", "urllib3": "1.26.18", "httpx": "0.27.0"}
    lock = "".join(f'[[package]]\nname = "{n}"\nversion = "{v}"\n' for n, v in versions.items())
    files = {"uv.lock": lock, "requirements.txt": "requests>=2", "tests/a.py": "import httpx"}
    stack = surveyed(files).stack
    assert list(stack.parsers) == ["requests==2.31.0", "urllib3==1.26.18"]
    assert list(stack.clients) == ["requests-client==2.31.0"]


def test_a_range_that_excludes_the_installed_release_gives_its_lowest(surveyed):
    assert list(surveyed({"requirements.txt": "yarl>=1.6.3,<1.7"}).stack.parsers) == ["yarl==1.6.3"]


@pytest.mark.parametrize(
    ("file", "wanted", "spec"),
    [
        ("Pipfile", "<1.7", "yarl"),
        ("pyproject.toml", "^0.17", "yarl==0.17"),
        ("pyproject.toml", "~1.6.3", "yarl==1.6.3"),
        ("package.json", "^1.4", "npm:url-parse@1.4.0"),
        ("package.json", "1.4.x", "npm:url-parse@1.4.0"),
        ("package.json", ">=1.4.3 <1.5", "npm:url-parse@1.4.3"),
        ("package.json", "github:someone/fork", "url-parse"),
    ],
)
def test_a_release_outside_the_range_is_never_given_as_the_projects(surveyed, file, wanted, spec):
    text = {
        "Pipfile": f'[packages]\nyarl = "{wanted}"',
        "pyproject.toml": f'[tool.poetry.dependencies]\nyarl = "{wanted}"',
        "package.json": json.dumps({"dependencies": {"url-parse": wanted}}),
    }
    [(name, note)] = surveyed({file: text[file]}).stack.parsers.items()
    assert (name, "unclear" in note) == (spec, spec in ("yarl", "url-parse"))


def test_an_environment_is_told_from_its_files(surveyed):
    found = surveyed(
        {
            "e/pyvenv.cfg": "home = /usr/bin\nversion = 3.9.2\n",
            "e/bin/python": "",
            "e/lib/python3.9/site-packages/furl-2.1.0.dist-info/METADATA": "",
            "e/lib/other.py": "import yarl",
            "a.py": "import furl\nfrom urllib.parse import urlsplit",
        }
    )
    assert found.python == "e/bin/python"
    assert list(found.stack.parsers) == ["urllib==3.9.2", "furl==2.1.0"]


@pytest.mark.parametrize(
    ("file", "text", "specs"),
    [
        ("a.py", "from urllib import parse as p\np.urlparse(u)", "urllib-urlparse"),
        ("a.py", "import urllib.request as r\nr.urlopen(u)", "urllib-client"),
        ("a.py", "# import yarl\nx = 'import furl'\nfrom .yarl import URL", ""),
        ("a.js", "const { parse: p } = require('node:url'); p(u)", "node-legacy"),
        ("a.ts", "import * as h from 'https'; h.get(new URL(u as string))", "node node-client"),
        ("a.mjs", "import { URL as U } from 'url'; await fetch(new U(u))", "node fetch-client"),
        ("a.ts", "import type { A } from 'axios'; import fetch from 'node-fetch'; fetch(u)", ""),
        ("a.go", 'package a\nimport h "net/http"\nfunc f() { h.Get(u) }', "go go-client"),
        ("A.java", "import java.net.*;\nclass A { Object u = URI.create(s); }", "java-uri"),
        ("a.php", "<?php $p = \\parse_url($u);", "php"),
        ("a.rb", "Net::HTTP.get(URI(u))", "ruby ruby-client"),
        ("composer.json", '{"require": {"guzzlehttp/guzzle": "^7"}}', "guzzle curl-client"),
        ("A.java", "import org.springframework.web.util.UriComponentsBuilder;", "spring"),
        ("pom.xml", "<dependency><artifactId>spring-web</artifactId></dependency>", ""),
        ("Gemfile", "gem 'addressable'", "addressable"),
        ("Gemfile", "gem 'faraday', '~> 2.0'", "ruby ruby-client"),
    ],
)
def test_use_is_told_through_aliases(surveyed, file, text, specs):
    stack = surveyed({file: text}).stack
    assert [*stack.parsers, *stack.clients] == specs.split()


def test_a_library_that_cannot_be_pinned_is_not_passed_off_as_the_projects_release(surveyed):
    pom = "<dependency><artifactId>okhttp</artifactId>\n<version>4.12.0</version></dependency>"
    assert "may not be the project's" in surveyed({"pom.xml": pom}).stack.parsers["okhttp"]


def test_a_library_without_an_adapter_is_named(surveyed):
    composer = '{"require": {"league/uri": "7.4.1"}}'
    assert surveyed({"composer.json": composer}).stack.others == ["league/uri 7.4.1"]
    assert "java.net.http" in surveyed({"A.java": "import java.net.http.HttpClient;"}).stack.others


def test_the_table_names_only_built_in_subjects():
    known = {*PYTHON_PARSERS, *LANGUAGES}
    for library in (one for rows in libraries().values() for one in rows):
        assert set(library.parsers) <= known and set(library.clients) <= set(CLIENTS)


def test_proxies_are_told_by_what_they_forward_with(surveyed):
    files = {
        "deploy/site.conf": "location / { proxy_pass http://app; }",
        "deploy/off.conf": "# proxy_pass http://app;",
        "Caddyfile": "app.example {\n\treverse_proxy app:80\n}",
        "haproxy.cfg": "frontend a\n  default_backend app\n",
    }
    expected = {"deploy/site.conf": "nginx", "Caddyfile": "caddy", "haproxy.cfg": "haproxy"}
    assert surveyed(files).proxies == expected
