"""The Jinja environment that every templated format shares."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from urlrift import text
from urlrift.report import commands, notes, statistics, table

# A word, a call, or quoted input with its spaces, less the punctuation that ends it.
_WORD = re.compile(r'((?:"[^"]*"(?:, (?="[^"]*"\)))?|\S)+?)([,;:.]?)(?=\s|\Z)')
_PLAIN = re.compile(r"\(?(?:[A-Za-z0-9][A-Za-z0-9,'-]*|\d+(?:\.\d+){1,2})\)?")


def markdown_code(value: str) -> str:
    shown = text.visible(value)
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    padding = " " if "`" in shown else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def _as_markdown(word: re.Match[str]) -> str:
    if _PLAIN.fullmatch(word[1]):
        return word[0]
    code = word[1] if "(" in word[1] else word[1].removesuffix(")") or word[1]
    return markdown_code(code) + word[0].removeprefix(code)


def markdown_text(value: str) -> str:
    """Prose with input in it. All but plain words become code, which no renderer links."""
    return _WORD.sub(_as_markdown, text.prose(value))


def markdown_cell(value: str) -> str:
    # A table splits at `|` even in code, and renderers disagree on one after a backslash.
    return markdown_text(value.replace("\\|", "\\\\u{7C}")).replace("|", "\\|")


def clause_name(link: str) -> str:
    clause = link.partition("#")[2].removeprefix("section-")
    return f"RFC 3986 §{clause}" if "rfc3986" in link else f"URL Standard: {clause}"


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader("urlrift.report"),
        autoescape=select_autoescape(["html.j2", "xml.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.globals |= {"notes": notes, "statistics": statistics}
    made.filters |= {
        "md": markdown_text,
        "cell": markdown_cell,
        "code": markdown_code,
        "visible": text.visible,
        "marked": text.marked,
        "prose": text.prose,
        "quoted": text.quoted,
        "counted": text.counted,
        "case_text": table.case_text,
        "read_again": commands.read_again,
        "summary": table.summary,
        "rows": table.finding_rows,
        "brief_rows": table.brief_rows,
        "other_behaviours": table.other_behaviours,
        "share": statistics.share,
        "clause_name": clause_name,
        "literal": ascii,
        "thousands": "{:,}".format,
    }
    return made
