"""The parsers of the extra more-libraries, of npm, and Deno, Bun and Firefox."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.parsers import built_in, catalogue, offline
from urlrift.parsers.panel import Panel

BACKSLASH = "http://a.example\\@b.example/"
ESCAPES = "HTTP://u%40:p@A.EXAMPLE:080/%7e/../x y?a=1;b=%zz&c#f#g"
ADDRESS = "http://[::ffff:1.2.3.4]:81"
TWO_ATS = "http://u@v@a.example:/a%2Fb?#"
MARKS = "http://a.example/^|{}'`?'`#`^"
# Parser → an input, a field of its reading, and the value that a separate program printed.
DIRECT = {
    "boltons": [(ESCAPES, "userinfo", "u%40:p"), (ESCAPES, "port", "80")],
    "httptools": [(BACKSLASH, "outcome", "reject"), (ADDRESS, "host", "[::ffff:1.2.3.4]")],
    "rfc3987": [(TWO_ATS, "outcome", "reject"), ("http://faß.example/é", "host", "faß.example")],
    "sqlalchemy": [
        ("db://u%40:p#@a.example/%7e", "userinfo", "u@:p#"),
        ("db:///%7e", "path", "/~"),
    ],
    "tldextract": [(BACKSLASH, "host", "b.example"), ("http://a.b.zz/", "host", "a.b.zz")],
    "twisted": [(TWO_ATS, "host", "u@v@a.example:"), (ADDRESS, "host", "[::ffff:1.2.3.4]")],
    "upa": [(MARKS, "path", "/%5E|%7B%7D'%60"), ("//a.example/x", "outcome", "reject")],
    "urlcanon": [(BACKSLASH, "path", "\\@b.example/"), (ESCAPES, "port", "080")],
    "yurl": [(BACKSLASH, "userinfo", "a.example\\"), (ESCAPES, "host", "a.example")],
    "httplib2": [(ESCAPES, "href", "http://u%40:p@a.example:080/%7e/../x y?a=1;b=%zz&c")],
    "url-normalize": [(ESCAPES, "href", "http://u%40:p@a.example/x%20y?a=1;b%3D%25zz&c#f%23g")],
    "w3lib": [(ESCAPES, "href", "http://u%40:p@a.example:80/x%20y?a=1;b=%zz&c#f%23g")],
    "django-validator": [(BACKSLASH, "outcome", "ok"), (ESCAPES, "outcome", "reject")],
    "marshmallow": [(BACKSLASH, "outcome", "reject"), ("http://a.example/", "outcome", "ok")],
    "core-js": [(MARKS, "path", "/%5E|%7B%7D'%60")],  # Node 20's own class keeps the `^`
    "npm-url": [(ESCAPES, "userinfo", "u@:p"), (ESCAPES, "port", "080")],
    "fast-url-parser": [(ESCAPES, "userinfo", "u@:p"), (ESCAPES, "port", "80")],
    "mdurl": [(BACKSLASH, "host", "b.example"), (ESCAPES, "path", "/%7e/../x y")],
    "urijs": [(BACKSLASH, "path", "/@b.example/"), (ESCAPES, "scheme", "HTTP")],
    "jsuri": [(BACKSLASH, "host", "b.example"), (ESCAPES, "outcome", "crash")],
    "ufo": [(BACKSLASH, "host", "a.example"), (ESCAPES, "host", "A.EXAMPLE")],
    "parse-uri": [(BACKSLASH, "userinfo", "a.example\\"), (ESCAPES, "fragment", "f#g")],
    "hyperjump-uri": [(BACKSLASH, "outcome", "reject"), (ADDRESS, "port", "81")],
    "url-toolkit": [(ESCAPES, "query", "a=1;b=%zz&c"), (ESCAPES, "host", None)],
    "vscode-uri": [(ESCAPES, "path", "/~/../x y"), ("//a.example/x", "scheme", "file")],
    "tldts": [(BACKSLASH, "host", "a.example"), (ADDRESS, "host", "[::ffff:1.2.3.4]")],
    "validator-js": [(BACKSLASH, "outcome", "ok"), (ESCAPES, "outcome", "reject")],
    "valid-url": [(BACKSLASH, "outcome", "reject"), ("http://a.example/", "outcome", "ok")],
    "deno": [(BACKSLASH, "host", "a.example"), (ESCAPES, "path", "/x%20y")],
    "bun": [(BACKSLASH, "host", "a.example"), (MARKS, "path", "/%5E|%7B%7D'%60")],
    "firefox": [(BACKSLASH, "host", "a.example"), (MARKS, "path", "/%5E|%7B%7D'%60")],
}
slow = pytest.mark.slow


@pytest.fixture
def needs(require):
    return lambda *names: [require(not built_in.missing(name), name) for name in names]


def read(name, *urls, **options):
    with closing(Panel([catalogue.resolve(name)], 20, **options)) as panel:
        return panel.info[0], panel.parsers[0].read([*map(Case, urls)])


@pytest.mark.parametrize(
    "name",
    [pytest.param(one, marks=() if one in built_in.PYTHON_PARSERS else slow) for one in DIRECT],
)
def test_it_reads_as_a_direct_call_does(needs, name):
    needs(name)
    urls, fields, values = zip(*DIRECT[name], strict=True)
    assert tuple(map(getattr, read(name, *urls)[1], fields)) == values


@slow
@pytest.mark.parametrize(
    ("name", "version", "shape"),
    [
        ("django==4.2.16", "4.2.16", "validator"),
        ("w3lib==2.0.1", "2.0.1", "rewriter"),
        ("npm:validator@13.7.0", "13.7.0", "validator"),
        ("npm:@hyperjump/uri@1.2.2", "1.2.2", "parser"),
    ],
)
def test_a_release_is_pinned_by_its_package_and_keeps_its_shape(needs, name, version, shape):
    needs("validator-js")
    info, [reading] = read(name, "http://a.example/")
    assert (info.version, info.shape, reading.outcome) == (version, shape, "ok")


@slow
def test_a_release_with_other_accessors_is_refused_and_not_misread(needs):
    needs("parse-uri")
    with pytest.raises(UsageError, match="cannot read a plain URL with it: it gives no host"):
        catalogue.resolve("npm:parse-uri@1.0.0")


def test_djangos_settings_are_left_to_the_user(needs):
    needs("django-validator")
    code = """
from urlrift.model import Case
from urlrift.parsers.catalogue import builtin
from urlrift.parsers.panel import LocalParser
cases = [Case("x"), Case("http://[1.2]/"), Case("http://a.example/")]
print(*(one.error for one in LocalParser(builtin("django-validator")).read(cases)), sep="|")
from django.conf import settings
settings.configure()  # which raises if anything has loaded them
"""
    settings = {"DJANGO_SETTINGS_MODULE": "string"}  # any module will do
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings)
    assert printed.decode().strip() == "ValidationError: ['not a valid URL']|" * 2 + "None"


def test_a_plugin_keeps_the_name_of_a_built_in_parser_or_panel(tmp_path, monkeypatch):
    (info := tmp_path / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    names = ("w3lib", "deno", "validators")
    entries = "".join(f"{name} = urllib.parse:urlsplit\n" for name in names)
    (info / "entry_points.txt").write_text(f"[urlrift.parsers]\n{entries}")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        specs = catalogue.resolve_panel(names)
    assert [(one.name, one.target) for one in specs] == [
        (n, "urllib.parse:urlsplit") for n in names
    ]
    # A run that had it must not go on with the built-in parser once the plugin is gone.
    assert catalogue.restore("w3lib", specs[0].recipe).target == "urllib.parse:urlsplit"


@slow
@pytest.mark.parametrize(
    ("name", "url", "scripts"),
    [
        ("django-validator", "http://a_b.example/", 1),
        ("w3lib", "http://a.example/x|y", 1),
        ("validator-js", "http://localhost/", 2),
        ("hyperjump-uri", "http://a.example/x y", 2),
        ("tldts", BACKSLASH, 2),
        ("deno", "http://0x7f.1/", 2),
        ("firefox", "http://0x7f.1/", 2),
    ],
)
def test_a_findings_scripts_show_it(urlrift, needs, tmp_path, name, url, scripts):
    needs(name)
    (tmp_path / "in.jsonl").write_text(json.dumps({"input": url}))
    urlrift("scan", "in.jsonl", "-p", name, "-p", "urllib", "--raw", "--jobs", 1, "--out", "run")
    found = [one for one in (tmp_path / "run/repro").iterdir() if ".short." not in one.name]
    assert len(found) == scripts
    for script in found:
        header = script.read_text().partition("Run: ")[2].partition("\n")[0]
        is_native = script.suffix == ".js"
        (script.parent / "package.json").write_text("{}")
        command = ["sh", "-c", header] if is_native else [sys.executable, script]
        done = subprocess.run(command, cwd=script.parent, capture_output=True, text=True)
        assert done.returncode == 1 and done.stdout, done.stderr


def processes_that_name(folder):
    def environment(process):
        try:
            return (process / "environ").read_bytes()
        except OSError:
            return b""

    return [one for one in Path("/proc").glob("[0-9]*") if bytes(folder) in environment(one)]


@slow
@pytest.mark.parametrize("whole_group", [False, True])
def test_firefox_has_no_network_and_leaves_nothing_when_killed(needs, tmp_path, whole_group):
    needs("firefox")
    code = (
        "from urlrift.parsers import child, foreign\n"
        "parser = child.ChildParser(foreign.spec('firefox'), 10)\n"
        "print(flush=True)\n"
        "input()"
    )
    # Even where urlrift is told to leave its programs on the network.
    told = {"TMPDIR": str(tmp_path), offline.UNSEALED_VARIABLE: "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], env=os.environ | told, **pipes) as run:
        assert run.stdout.readline()
        driver = int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text())
        [profile] = tmp_path.iterdir()
        networks = {os.readlink(one / "ns/net") for one in processes_that_name(profile)}
        assert networks and os.readlink("/proc/self/ns/net") not in networks
        if whole_group:  # as urlrift ends a parser that hangs
            os.killpg(driver, signal.SIGKILL)
        run.kill()
    patience = time.monotonic() + 30
    while processes_that_name(tmp_path) and time.monotonic() < patience:
        time.sleep(0.1)
    assert (processes_that_name(tmp_path), list(tmp_path.iterdir())) == ([], [])


def test_firefox_is_not_available_without_a_network_namespace(needs, monkeypatch):
    needs("firefox")
    monkeypatch.setattr(offline, "has_nested_namespaces", lambda: False)
    assert "firefox" not in built_in.runnable_in("browsers")
    with pytest.raises(UsageError, match="not available: needs an empty network namespace"):
        catalogue.resolve("firefox")


@slow
def test_a_validator_in_the_configured_panel_does_not_stop_a_guard(urlrift, needs, tmp_path):
    needs("django-validator")
    (tmp_path / "urlrift.toml").write_text('panel = ["urllib", "django-validator", "ref-whatwg"]')
    done = urlrift("guard", "--language", "python", "-o", "url_guard.py", "--jobs", 1)
    assert done.returncode == 0 and (tmp_path / "url_guard.py").is_file(), done.stdout
    assert "leaving out what gives no host: django-validator" in done.stderr
