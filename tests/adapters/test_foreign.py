"""The parsers in other languages, on their real toolchains."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.parsers import cache, foreign
from urlrift.parsers.child import ChildParser

AWKWARD = 'é\u2028😀"input": "\\u0041\x7f'
# One or more for each serving loop of the main languages. test_every_parser.py covers the rest.
FAITHFUL = """node node-legacy url-parse uri-js fast-uri whatwg-url chromium java-uri java-url go
    php ruby perl curl uriparser""".split()


@pytest.fixture
def read(require):
    def ask(name, *cases, release=None):
        require(not foreign.missing(name), name)
        spec = foreign.npm_release(name, release) if release else foreign.spec(name)
        with closing(ChildParser(spec, 10)) as parser:
            return parser.read([Case(one) if isinstance(one, str) else one for one in cases])

    return ask


@pytest.mark.parametrize("name", FAITHFUL)
def test_components_and_joining(read, name):
    plain, _, joined = read(
        name,
        "http://u:p@[::1]:81/x/y?z=%C3%A9&1=a+b",
        f"http://a.example/\n{AWKWARD}",  # must not upset the case that follows
        Case("../z", "http://a.example/x/y/"),
    )
    assert plain[:7] == ("ok", "http", "u:p", "[::1]", "81", "/x/y", "z=%C3%A9&1=a+b")
    assert plain.params in (None, (("z", "é"), ("1", "a b")))
    assert joined.path == (None if name == "php" else "/x/z")
    assert foreign.version(name)


@pytest.mark.parametrize("name", ["url-parse", "java-url", "php"])
def test_text_comes_back_intact(read, name):
    text = AWKWARD.replace("\x7f", "")
    assert read(name, f"http://a.example/#{text}")[0].fragment == text


@pytest.mark.parametrize("name", ["go", "curl"])
def test_unicode_comes_back_from_bytes(read, name):
    assert read(name, 'http://a.example/?é\u2028😀"\\')[0].query == 'é\u2028😀"\\'


@pytest.mark.parametrize("name", ["go", "php", "perl", "uriparser"])
def test_bytes_that_are_not_utf8_are_kept(read, name):
    assert read(name, "http://a.example/?k=%FF%C3%A9")[0].params == (("k", "\udcffé"),)


@pytest.mark.parametrize("name", ["url-parse", "java-url"])
def test_nul_and_lone_surrogates_are_kept(read, name):
    assert read(name, "http://a.example/a\0\ud800b")[0].path == "/a\0\ud800b"


@pytest.mark.parametrize("name", sorted({*FAITHFUL} - {"perl", "url-parse"}))
def test_a_refusal_is_no_crash(read, name):
    readings = read(name, "http://[::1/", "http://a.example:99999/", "http://")
    outcomes = {reading.outcome for reading in readings}
    assert "reject" in outcomes and "crash" not in outcomes


@pytest.mark.parametrize(
    ("name", "url", "host"),
    [
        ("go", "http://[a.example]/", "a.example"),
        ("perl", "http://[2001:db8::1/", "[2001:db8:"),
        ("node-legacy", "http://[a:b]/", "a:b"),
    ],
)
def test_only_an_address_gets_its_brackets_back(read, name, url, host):
    [reading] = read(name, url)
    assert reading.host == host or reading.outcome == "reject"  # as later releases do


def test_perl_has_no_opinion_where_it_has_no_accessor(read):
    authority, opaque, web = read("perl", "urn://a.example/", "foo:x", "http:/x")
    assert authority.outcome == "abstain"
    assert (opaque.path, opaque.lacks) == ("x", {"userinfo", "host", "port"})
    assert (web.host, web.lacks) == (None, set())


def test_a_resolver_may_refuse_by_throwing(read):
    assert read("fast-uri", Case("1a://b.example/", "http://a.example/"))[0].outcome == "reject"


def test_old_releases_sit_side_by_side(read):
    url = "http:\\\\a.example/"
    hosts = [read("url-parse", url, release=release)[0].host for release in ("1.4.7", "1.5.0")]
    assert hosts == ["", "a.example"]
    versions = foreign.npm_versions("url-parse")
    assert versions.index("1.5.9") + 1 == versions.index("1.5.10")


@pytest.mark.parametrize(
    ("package", "version"),
    [("--global", "1.0.0"), ("node", "1.0.0"), ("url-parse", "^1.5.0"), ("url-parse", "../x")],
)
def test_only_exact_releases_of_known_packages(package, version):
    with pytest.raises(UsageError, match=r"no adapter|exact version"):
        foreign.npm_release(package, version)


def test_a_failed_install_leaves_nothing(require, tmp_path, monkeypatch):
    require(not foreign.missing("url-parse"), "npm")
    monkeypatch.setenv("URLRIFT_CACHE", str(tmp_path))
    with pytest.raises(cache.BuildError):
        foreign.npm_release("url-parse", "1.5.999")
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_missing_toolchain_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert all(map(foreign.missing, foreign.LANGUAGES))
    assert foreign.version("go") is None
    with pytest.raises(UsageError, match="apt install golang-go"):
        foreign.spec("go")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_browser_outlives_a_killed_run(require):
    require(not foreign.missing("chromium"), "chromium")

    def family(pid):
        listings = Path(f"/proc/{pid}/task").glob("*/children")
        children = [child for path in listings for child in path.read_text().split()]
        return children + [one for child in children for one in family(child)]

    def alive(pid):
        with suppress(OSError):
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"

    code = (
        "from urlrift.parsers import child, foreign\n"
        "parser = child.ChildParser(foreign.spec('chromium'), 10)\n"
        "input('started\\n')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as run:
        run.stdout.readline()
        started = family(run.pid)
        os.kill(run.pid, signal.SIGKILL)
    assert len(started) >= 3
    deadline = time.monotonic() + 15
    while any(map(alive, started)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
