"""A function's shape is told from what it returns, by the same rules in both languages."""

import json

import pytest

from urlrift.errors import UsageError
from urlrift.model import Build, Case, Reading
from urlrift.parsers.catalogue import resolve, restore, with_shape
from urlrift.store.schema import run_from

GOOD, BAD = "http://a.example/x", "ftp://a.example/x"
PYTHON = """
import re
from urllib.parse import urlsplit

class Failure(Exception):
    def __bool__(self):
        return False

def web(url): return url.startswith("http")
def insist(url):
    if not web(url):
        raise ValueError("not for the web")

def match(url): return re.match("http", url)
def falsy_object(url): return web(url) or Failure()
def silent(url): insist(url)
def asserts(url): assert web(url)
def delegates(url): return insist(url)
def true_or_none(url): return True if web(url) else None
async def later(url): return web(url)
def rewrites(url): return url.upper() if web(url) else None
def splits(url): return urlsplit(url) if web(url) else None
def pair(url): return web(url), "reason"
def message(url): return None if web(url) else "not for the web"
def true_or_message(url): return web(url) or "invalid"
def elsewhere(url):
    insist(url)
    return re.match("https://api.corp.example/", url)
"""
JAVASCRIPT = """
const web = (url) => url.startsWith("http");
function insist(url) { if (!web(url)) throw new Error("not for the web"); }
module.exports = {
  web,
  match: (url) => /^http/.exec(url),
  silent(url) { insist(url); },
  delegates: (url) => insist(url),
  true_or_none(url) { if (web(url)) return true; },
  later: async (url) => web(url),
  rewrites: (url) => (web(url) ? url.toUpperCase() : null),
  splits: (url) => (web(url) ? new URL(url) : null),
  pair: (url) => [web(url), "reason"],
  message: (url) => (web(url) ? undefined : "not for the web"),
};
"""
FILES = {"mine.py": PYTHON, "mine.js": JAVASCRIPT}
VALIDATORS = ("web", "match", "silent", "delegates", "true_or_none", "later")


def outcomes(panel, *urls):
    return [one.outcome for one in panel.parsers[0].read([Case(url) for url in urls])]


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        *[(f"{file}:{name}", "validator") for file in FILES for name in VALIDATORS],
        *[(f"mine.py:{name}", "validator") for name in ("falsy_object", "asserts")],
        *[(f"{file}:rewrites", "rewriter") for file in FILES],
        *[(f"{file}:splits", "parser") for file in FILES],
    ],
)
def test_a_shape_and_its_refusal(opened, name, shape):
    panel = opened(name, FILES)
    assert (panel.info[0].shape, outcomes(panel, GOOD, BAD)) == (shape, ["ok", "reject"])


@pytest.mark.parametrize(
    ("name", "shape", "words"),
    [
        ("mine.py:pair", None, "a tuple"),
        ("mine.py:pair", "validator", "a tuple"),
        ("mine.py:message", None, "an error message"),
        ("mine.py:true_or_message", "validator", "an error message"),
        ("mine.js:pair", None, "an array"),
        ("mine.js:message", "validator", "an error message"),
    ],
)
def test_a_verdict_that_is_always_true_is_an_error(opened, name, shape, words):
    with pytest.raises(UsageError, match=f"it returns {words}"):
        opened(name, FILES, shape)


def test_none_refuses_in_a_function_that_accepts_only_its_own_home(opened):
    home = "https://api.corp.example/"
    assert outcomes(opened("mine.py:elsewhere", FILES), GOOD, home) == ["reject", "ok"]
    panel = opened("mine.py:elsewhere", FILES, home=home)
    assert (panel.info[0].shape, outcomes(panel, GOOD, home)) == ("validator", ["reject", "ok"])


@pytest.mark.parametrize("quarantined", [(), (0,)])
def test_a_rewriter_is_read_as_written_and_takes_no_base(opened, quarantined):
    [parser] = opened("mine.py:rewrites", FILES, quarantined=quarantined).parsers
    cases = [Case("x", GOOD), Case("http://u@a:x/p?#f"), Case(GOOD, None, Build("user", "u"))]
    joined, reading, built = parser.read(cases)
    assert reading == Reading("ok", "HTTP", "U", "A", "X", "/P", "", "F", href="HTTP://U@A:X/P?#F")
    assert joined.outcome == built.outcome == "abstain"


def test_a_given_shape_wins_and_is_kept_in_the_recipe(opened):
    assert opened("mine.py:rewrites", FILES, "validator").parsers[0].read([Case(GOOD)]) == [
        Reading("ok")
    ]
    [reading] = opened("ref-whatwg", shape="rewriter").parsers[0].read([Case("HTTP://a:80/./x")])
    assert (reading.href, reading.params) == ("http://a/x", None)
    for name in ("mine.py:splits", "mine.js:splits", "yarl", "yarl>urllib"):
        spec = with_shape(resolve(name), "rewriter")
        assert restore(name, spec.recipe) == spec != resolve(name)


def test_an_adapter_may_give_components_as_a_function_does(opened):
    source = """
from urllib.parse import urljoin, urlsplit
def parse(url):
    read = urlsplit(url)
    return {"username": read.username, "password": read.password, "host": read.hostname,
            "port": read.port} if read.hostname else None
def join(base, url): return urlsplit(urljoin(base, url))
"""
    panel = opened("adapter.py", {"adapter.py": source})
    full, empty, joined = panel.parsers[0].read(
        [Case("//u:p@[::1]:81"), Case("x"), Case("y", GOOD)]
    )
    assert (full.userinfo, full.host, full.port) == ("u:p", "[::1]", "81")
    assert (empty.outcome, joined.path) == ("abstain", "/y")
    assert "no-userinfo" not in panel.info[0].traits and "no-path" in panel.info[0].traits


def test_a_run_finds_the_home_and_then_the_shape(urlrift, tmp_path, run_in, findings_in):
    (tmp_path / "mine.py").write_text(
        "def check(url):\n"
        "    if not url.startswith('https://api.corp.example/') or '!' in url:\n"
        "        raise ValueError\n"
    )
    urlrift("fuzz", "-p", "mine.py:check", "-p", "ref-rfc", "--runs", 250, "--out", "run")
    assert run_in("run")["home"] == "https://api.corp.example/"
    assert {one["component"] for one in findings_in("run")} == {"accept"}


def test_parsers_tells_the_shape_of_a_configured_function(urlrift, tmp_path):
    (tmp_path / "mine.py").write_text(PYTHON)
    (tmp_path / "urlrift.toml").write_text('parsers = { web = "mine.py:web", lost = "lost.py" }')
    shapes = {one["name"]: one["shape"] for one in json.loads(urlrift("parsers", "--json").stdout)}
    assert (shapes["yarl"], shapes["web"], shapes["lost"]) == ("parser", "validator", None)
    checked = urlrift("parsers", "--check", "web")
    assert checked.returncode == 0 and checked.stdout.startswith("web, a validator\n")


@pytest.mark.parametrize(
    "recipe",
    [
        {"adapter": "mine.py", "own": True, "shape": "client"},
        {"adapter": "mine.py", "own": True, "release": "--index=x==1"},
        {"adapter": "mine.py", "own": True, "requirements": ["./local"]},
        {"script": "--eval=1"},
        {"script": "mine.js", "release": "ufo@../local"},
        {"script": "mine.js", "own": False},
    ],
)
def test_a_stored_recipe_is_checked(recipe):
    record = {"command": "fuzz", "question": "agreement", "parsers": {"mine": ""}}
    assert run_from(record | {"recipes": {"mine": {"script": "mine.js"}}}).recipes
    with pytest.raises(ValueError, match="no known parser"):
        run_from(record | {"recipes": {"mine": recipe}})
