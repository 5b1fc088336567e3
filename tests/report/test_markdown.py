import json
import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from urlrift.report.rendering import markdown_cell, markdown_text
from urlrift.text import quoted, visible

render = MarkdownIt("gfm-like").render  # with tables, raw HTML and linkify
PIECES = [
    *'`|\\" *_~#-:.,()\n\x1b\u202e',
    *["``", "<img src=x>", "[x](y)", "![x](y)", "&amp;", "<!--", "</details>", "x", "1"],
    *["http://b.example/", "www.b.example", "u@example.com", "example.com", "//b.example"],
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_any_text_renders_as_itself(value):
    prose = f"a {value} {quoted(value)} z"
    cell = render(f"| h |\n|---|\n| {markdown_cell(prose)} |").partition("<td>")[2]
    for html, wanted in [
        (render(markdown_text(prose))[3:].removesuffix("</p>\n"), prose),
        (cell.partition("</td>")[0], prose.replace("\\|", "\\\\u{7C}")),
    ]:
        text = re.sub("</?code>", "", html)
        assert "<" not in text
        assert unescape(text) == visible(wanted)


def test_hostile_input_stays_text_in_a_whole_run(urlrift, tmp_path):
    hostile = "<img src=x>|`[x](http://b.example/)'''\"\"\"\x1b[2J\u202e\n# x"
    (tmp_path / "mine.py").write_text(
        "def parse(url):\n    if url == 'http://a.example/':\n        return {'path': '/'}\n"
        f"    raise KeyError(url) if '#' in url else OSError({hostile!a})\n"
    )
    (tmp_path / "in.jsonl").write_text(json.dumps({"input": f"http://a.example/{hostile}"}))
    result = urlrift("scan", "in.jsonl", "-pmine.py", "-purllib", "--raw", "--out", "run")
    report = (tmp_path / "run/report.md").read_text("utf-8")
    scripts = [path.read_text("utf-8") for path in (tmp_path / "run/repro").iterdir()]
    assert scripts
    for text in (result.stdout, result.stderr, report, *scripts):
        assert text.replace("\n", "").isprintable()
    html = render(report)
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html
    assert html.count("<h1>") == 1
    for link in re.findall('href="(.*?)"', html):
        assert link.startswith(("#", "https://www.rfc-editor.org/", "https://url.spec.whatwg.org/"))


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://a.example/", "No findings: the parsers agree on 1 input."),
        ("http://A.example/", "1 of 1 input (100%): no findings, besides 1 cosmetic difference."),
    ],
)
def test_a_report_with_no_findings(urlrift, tmp_path, url, words):
    assert urlrift("scan", "-", "--out", "run", input=url).stdout.startswith("Findings: ")
    report = (tmp_path / "run/report.md").read_text("utf-8")
    assert words in report
    assert "## Findings" not in report
