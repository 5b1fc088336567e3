"""On the report of every command: each filter against findings.jsonl, the printed page, and axe.

What a filter should list is worked out here pair by pair, from the JSON and docs/reports.md alone.
"""

import json
import shutil
from collections import Counter
from itertools import permutations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from urlrift.chain.stack import missing
from urlrift.parsers import cache
from urlrift.parsers.toolchains import npm_install

AXE = "axe-core@4.14.1"
ROOT = Path(__file__).resolve().parents[2]
FILES = {
    "urls.txt": "http://a.example\\@b.example/\nhttp://a.example/a|b\nHTTP://A.example/\n",
    "more.txt": "http://a.example:x/\nhttp://a\\b.example/\nhttp://0x7f.1./\n",
    "mine.py": """\
from urllib.parse import urlsplit

def parse(url):
    return urlsplit(url)

def changed(url):
    return urlsplit(url.replace(',', ''))

def is_safe(url):
    return url.startswith("https://app.example.com")

def fetch(url):
    from urllib.request import urlopen
    if urlsplit(url).hostname != "app.example":
        raise ValueError("host not allowed")
    return urlopen(url, timeout=5).read()
""",
    # A hundred parsers, which drop different characters and so read in sixteen ways.
    "many.py": """\
from urllib.parse import urlsplit

def dropping(number):
    lost = {ord(one): None for bit, one in enumerate("\\\\|@:") if number >> bit & 1}
    return lambda url: urlsplit(url[:7] + url[7:].translate(lost))

globals().update({f"p{number}": dropping(number) for number in range(100)})
""",
}
MINE = "-p mine.py:parse -p ref-whatwg --jobs 1"
SHORT = "--runs 200 --seed 1 --jobs 1"
# Each step is a command, or an edit of mine.py: a text in it, and its replacement.
STEPS = {
    "fuzz": ["fuzz --runs 60 --seed 1 --jobs 1"],
    "scan": ["scan urls.txt more.txt --jobs 1"],
    "scan-wide": ["scan urls.txt --jobs 1" + "".join(f" -p many.py:p{n}" for n in range(100))],
    "test": [f"test mine.py:changed {SHORT}"],
    "diff": ["diff mine.py:parse mine.py:changed --runs 1500 --seed 1 --jobs 1"],
    "audit-validator": [
        f"audit --validator mine.py:is_safe --allow app.example.com --consumer ref-whatwg "
        f"--consumer urllib {SHORT}"
    ],
    "audit-fetcher": ["audit --fetcher mine.py:fetch --allow app.example"],
    "chain": ["chain --proxy haproxy --proxy nginx --app flask --deny /admin --runs 60 --seed 1"],
    "check": [
        f"check --update {MINE}",
        ("return urlsplit(url)", "return changed(url)"),
        "check --jobs 1",
    ],
    "merge": [
        f"scan urls.txt {MINE} -p yarl --out first",
        f"scan more.txt {MINE} -p rfc3986 --out second",
        "merge first second",
    ],
    "ask": [f"ask keeps_host.py:KeepsHost -p furl -p ref-whatwg {SHORT}"],
}
FAULTS = ("crash", "hang", "unstable")

CHOOSE = Path(__file__).with_name("choose.js").read_text()
CLIPPED = """() => [...document.querySelectorAll("body *:not(#heat, #heat *, .skip)")]
  .filter((one) => one.getBoundingClientRect().right > innerWidth)
  .map((one) => one.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def axe(require):
    require(shutil.which("npm"), "npm")

    def install(draft):
        (draft / "package.json").write_text("{}")
        cache.run_tool(f"install {AXE}", npm_install(AXE), draft)

    folder = cache.ensure(cache.location(AXE), install)
    return (folder / "node_modules/axe-core/axe.min.js").read_text("utf-8")


def rifts_in(finding):
    """Each as its component, its `a` parsers and its `b` parsers."""
    evidence = finding.get("evidence")
    for case in [evidence, *evidence["exhibits"]] if evidence else []:
        for rift in (*case["rifts"], *case.get("incidental", ())):
            if rift["severity"] != "cosmetic" or finding["severity"] == "cosmetic":
                sides = dict(zip(evidence["panel"], rift["sides"], strict=True))
                yield rift["component"], *({n for n in sides if sides[n] == s} for s in "ab")


def pairs_in(finding, run):
    """Component, parser, parser."""
    sides = list(rifts_in(finding))
    if finding["kind"] == "bypass":
        pairs = run["settings"].get("pairs", {})
        apps = (one["parser"] for one in finding["behaviours"] if one["parser"] in pairs)
        sides += [("path", {app}, {pairs[app]["front"]}) for app in apps]
    elif finding["kind"] not in FAULTS and "evidence" not in finding:
        sides += [(finding["component"], *two) for two in permutations(finding["groups"], 2)]
    found = {(component, a, b) for component, ours, theirs in sides for a in ours for b in theirs}
    return found | {(component, b, a) for component, a, b in found}


def parsers_in(finding, pairs):
    """Component, parser."""
    named = {*finding["concerned"], *finding["groups"][0]}
    if finding["kind"] not in FAULTS:
        named.update(*finding["groups"])
        named |= {
            n for n, r in finding["readings"].items() if r["outcome"] not in ("ok", "abstain")
        }
    found = {(finding["component"], name) for name in named}
    found |= {(one["component"], one["parser"]) for one in finding["behaviours"]}
    found |= {(part, name) for part, ours, theirs in rifts_in(finding) for name in ours | theirs}
    return found | {(component, a) for component, a, _ in pairs}


def choices_for(findings, run):
    """Each choice of filters, with the findings that it must list."""
    pairs = {f["id"]: pairs_in(f, run) if run["compared"] else set() for f in findings}
    named = {f["id"]: parsers_in(f, pairs[f["id"]]) for f in findings}
    for facts in (*pairs.values(), *named.values()):
        facts |= {("", *fact[1:]) for fact in facts}
    for field in ("family", "class"):
        for value in {f[field] for f in findings if f[field] and f["severity"] != "cosmetic"}:
            yield {field: value}, [f for f in findings if f[field] == value]
    counted = set(run["differing"]) - {"any"}
    for component in sorted({part for facts in named.values() for part, _ in facts} | counted):
        menu = {"component": component}
        yield menu, [f for f in findings if any(part == component for part, _ in named[f["id"]])]
        for name in run["parsers"]:
            yield (
                menu | {"parser": name},
                [f for f in findings if (component, name) in named[f["id"]]],
            )
        has_cells = run["compared"] and component in ("", *counted)
        # Of a hundred parsers, six stand for all.
        for a, b in permutations(list(run["parsers"])[-6:], 2) if has_cells else ():
            yield (
                menu | {"cell": [a, b]},
                [f for f in findings if (component, a, b) in pairs[f["id"]]],
            )


def check_filters(page, findings, run):
    page.check("[value=cosmetic]")
    if page.locator("#to_map:not([open])").count():
        page.click("#to_map summary")
        page.wait_for_selector("#heat td")
    choices = list(choices_for(findings, run))
    lists = page.evaluate(CHOOSE, [choice for choice, _ in choices])
    for (choice, wanted), got in zip(choices, lists, strict=True):
        assert sorted(got["ids"]) == sorted(f["id"] for f in wanted), choice
        grades = Counter(f["severity"] for f in wanted)
        assert got["grades"] == [grades[one] for one in ("high", "medium", "low", "cosmetic")]
        if "cell" not in choice:
            assert set(got["offered"]) <= {str(len(wanted))}, choice
            continue
        a, b = choice["cell"]
        assert got["reasons"] == [[a, b]] * len(wanted), choice
        table = run["differing"].get(choice["component"] or "any", {})
        inputs = table.get(a, {}).get(b) or table.get(b, {}).get(a) or 0
        assert f" {inputs:,} of " in got["note"] or "never read the same" in got["note"], choice
        assert ("No stored case" in got["note"]) == bool(inputs and not wanted), choice
    searches = [{"search": name} for name in run["parsers"]]
    for search, got in zip(searches, page.evaluate(CHOOSE, searches), strict=True):
        wanted = next(
            w for choice, w in choices if choice == {"component": "", "parser": search["search"]}
        )
        assert set(got["ids"]) >= {f["id"] for f in wanted}, search
    page.click("[type=reset]")


def check_print(page, findings):
    before = page.locator("details[open]").count()
    page.emulate_media(media="print")
    is_wide = len(findings[0]["readings"]) > 12
    expect(page.locator(f"details:not([open]{', .unprinted' * is_wide})")).to_have_count(0)
    printed = dict(
        page.locator(".finding").evaluate_all("all => all.map(e => [e.dataset.id, e.innerText])")
    )
    assert page.locator(".finding .body:visible").count() == len(findings)
    for finding in findings:
        texts = [finding[name] for name in ("cause", "verdict", "impact", "defence")]
        texts += [one["source"] for one in finding["examples"] if "source" in one]
        texts += list(finding["readings"])
        for text in filter(str.isascii, texts):
            assert " ".join(text.split()) in " ".join(printed[finding["id"]].split())
    for cell in page.locator("#heat .heat5").all()[:1]:
        style = cell.evaluate(
            "e => (({printColorAdjust: a, backgroundColor: b}) => [a, b])(getComputedStyle(e))"
        )
        assert style[0] == "exact" and style[1] != "rgba(0, 0, 0, 0)"
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    page.emulate_media(media="screen")
    expect(page.locator("details[open]")).to_have_count(before)


def check_access(page, findings, axe):
    """With the worst finding open in full, and a pair chosen where there are any."""
    page.evaluate(axe)
    page.fill("#search", findings[0]["id"])
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    if page.is_visible("#other"):
        page.select_option("#parser", findings[0]["concerned"][0])
        page.select_option("#other", findings[0]["concerned"][-1])
    # The rows of a map are all made alike, and axe takes minutes over ten thousand cells.
    scope = {"exclude": ["#heat tr:nth-child(n+8)", "#panel tr:nth-child(n+8)"]}
    for scheme, width in (("light", 1360), ("dark", 390)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(CLIPPED) == []
        result = page.evaluate("scope => axe.run(scope, {resultTypes: ['violations']})", scope)
        assert "color-contrast" in {one["id"] for one in result["passes"]}
        grave = [one for one in result["violations"] if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in grave] == []


@pytest.mark.slow
@pytest.mark.parametrize("command", STEPS)
def test_report(urlrift, visit, axe, require, tmp_path, findings_in, run_in, command):
    for name in ("haproxy", "nginx", "flask") if command == "chain" else ():
        require(not missing(name), name)
    shutil.copy(ROOT / "examples/questions/keeps_host.py", tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for step in STEPS[command]:
        if isinstance(step, str):
            done = urlrift(*step.split(), *["--out=run"] * (step is STEPS[command][-1]))
            assert done.returncode in (0, 1, 3), done.stderr
        else:
            (tmp_path / "mine.py").write_text(FILES["mine.py"].replace(*step))
    findings, page = findings_in("run"), visit(tmp_path / "run/report.html")
    assert findings
    check_filters(page, findings, run_in("run"))
    check_print(page, findings)
    check_access(page, findings, axe)


@pytest.mark.parametrize("folder", ["fuzz", "chain"])
def test_a_released_folder_filters_by_what_it_holds(urlrift, visit, tmp_path, folder):
    shutil.copytree(ROOT / "tests/released/fixtures" / folder, tmp_path / "old")
    assert urlrift("report", "old", "--format=html", "-o", "old.html").returncode == 0
    run = json.loads((tmp_path / "old/run.json").read_bytes())
    findings = list(map(json.loads, (tmp_path / "old/findings.jsonl").read_bytes().splitlines()))
    page = visit(tmp_path / "old.html")
    page.check("[value=cosmetic]")
    facts = [(f["id"], *fact) for f in findings for fact in pairs_in(f, run)]
    cells = [{"component": component, "cell": [a, b]} for _, component, a, b in facts]
    assert cells
    for (name, *_), got in zip(facts, page.evaluate(CHOOSE, cells), strict=True):
        assert name in got["ids"]
        assert "one case for each finding" in got["note"]
