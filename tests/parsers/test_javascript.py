"""The user's JavaScript, from a file or a package."""

import pytest

from urlrift.errors import UsageError
from urlrift.model import Build, Case
from urlrift.parsers import insides

FULL = "http://u:p@a.example:81/x?k=v#f"
PARTS = ("ok", "http", "u:p", "a.example", "81", "/x", "k=v", "f")
PACKAGE = {
    "node_modules/@a/urls/package.json": '{"version": "1.2.3", "exports": {"import": "./i.mjs"}}',
    "node_modules/@a/urls/i.mjs": "export default (url) => new URL(url)",
}


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("mine.cjs:f", {"mine.cjs": "exports.f = (url) => require('url').parse(url, false)"}),
        ("mine.mjs", {"mine.mjs": "export const parse = async (url) => new URL(url)"}),
        ("npm:@a/urls", PACKAGE),
        (
            "lib/mine.mjs:f",
            {f"lib/{file}": text for file, text in PACKAGE.items()}
            | {"lib/mine.mjs": "export { default as f } from '@a/urls'"},
        ),
        ("npm:ufo@1.5.4:parseURL", {}),
    ],
)
def test_each_naming_of_components(opened, name, files):
    [reading] = opened(name, files).parsers[0].read([Case(FULL)])
    assert reading[:8] == PARTS


def test_a_throw_refuses_unless_it_is_a_fault(opened):
    source = """
const faults = {
  own: () => { throw new TypeError("Invalid URL"); },
  text: () => { throw "no"; },
  decoding: () => decodeURIComponent("%"),
  member: () => undefined.host,
  call: () => faults.absent(),
  name: () => absent,
  depth: () => faults.depth(),
};
exports.f = (url) => { process.stdout.write("chatter"); faults[url]?.(); return url; };
"""
    cases = [Case(one) for one in "own text decoding member call name depth".split()]
    readings = opened("mine.js:f", {"mine.js": source}).parsers[0].read(cases)
    assert [one.outcome for one in readings] == ["reject"] * 3 + ["crash"] * 4


def test_an_adapter_joins_and_builds(opened):
    source = """
exports.parse = (url) => new URL(url);
exports.join = (base, url) => new URL(url, base);
const setters = { port: (url, port) => Object.assign(url, { port }).href };
exports.build = (url, component, value) => setters[component](new URL(url), value);
"""
    cases = [Case("y", FULL), *(Case(FULL, None, Build(one, "82")) for one in ("port", "host"))]
    joined, built, unknown = opened("mine.js", {"mine.js": source}).parsers[0].read(cases)
    assert (joined.path, built.port, built.built.href) == ("/y", "82", FULL.replace("81", "82"))
    assert unknown.outcome == "abstain"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("absent.js:f", "no such file: absent.js"),
        ("mine.js:g", "exports no function named g"),
        ("broken.js:f", "Cannot find module 'absent'"),
        ("npm:url-prase", "did you mean url-parse"),
        ("mine.js:f@npm:ufo@latest", "needs an exact version"),
        ("mine.js:f@yarl==1.9.5", "pins a Python subject"),
    ],
)
def test_a_wrong_name_says_why(opened, name, words):
    with pytest.raises(UsageError, match=words):
        opened(name, {"mine.js": "exports.f = String", "broken.js": "require('absent')"})


def test_strings_are_hints_and_those_of_other_files_are_secrets(opened):
    files = {
        "mine.mjs": """import "./settings.mjs"; // a "comment"
export function f(url) {
  if (url.endsWith(".corpnet")) throw new Error("a message");
  return /^\\/cgi-bin\\/["']/.test(url) ? null : url;
}""",
        "settings.mjs": "export const KEY = 'hunter2';",
    }
    panel = opened("mine.mjs:f", files)
    hints = {hint.word: hint for hint in insides.harvest(insides.own_files(panel))}
    assert hints.keys() >= {".corpnet", "/cgi-bin/"} and not hints.keys() & {"comment", "message"}
    assert hints["hunter2"][1:] == ("{settings.mjs:KEY.1}", False)
    assert insides.secrets(panel, lambda _: False) & {"hunter2", ".corpnet"} == {"hunter2"}
