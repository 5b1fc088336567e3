"""Every link in the manual leads somewhere, and the README's index leads to every page."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))


def tokens_of(text):
    return MarkdownIt().enable("table").parse(text)


def links_in(text):
    inline = (child for token in tokens_of(text) for child in token.children or ())
    return [target for one in inline if (target := one.attrGet("href") or one.attrGet("src"))]


@cache
def anchors_in(text):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(text)
    headings = (tokens[at + 1] for at, one in enumerate(tokens) if one.type == "heading_open")
    titles = ("".join(child.content for child in one.children) for one in headings)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for link in links_in(page.read_text("utf-8")):
        if (parts := urlsplit(link)).scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (
            parts.fragment and parts.fragment not in anchors_in(target.read_text("utf-8"))
        ):
            yield link


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL], ids=lambda page: page.name
)
def test_every_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n\n[1](#a-b-c) [2](#a) ![3](x.png)\n\n| T |\n|---|\n| [4](y.md) |")
    assert list(broken_links(page)) == ["#a", "x.png", "y.md"]


def test_the_index_lists_every_page():
    index = (ROOT / "README.md").read_text("utf-8").partition("\n## Manual\n")[2]
    listed = {urlsplit(link).path for link in links_in(index)}
    assert {f"docs/{page.name}" for page in MANUAL} - listed == set()
