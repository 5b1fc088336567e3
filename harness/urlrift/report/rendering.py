"""The Jinja environment that every templated format shares."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from urlrift import text
from urlrift.report import table


def markdown_text(value: str) -> str:
    """Prose with quoted input in it: nothing in it becomes markup, a link or a table cell."""
    escaped = re.sub(r"[\\`*_\[\]<>|&#~$!]", r"\\\g<0>", text.visible(value))
    # Renderers link bare URLs and addresses after they undo escapes; an empty comment stops that.
    return re.sub(r":(?=//)|(?<=www)\.|(?<=\S)@|@(?=\w)", r"<!---->\g<0><!---->", escaped)


def markdown_code(value: str) -> str:
    shown = text.visible(value)
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    padding = " " if "`" in shown else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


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
    made.filters |= {
        "md": markdown_text,
        "code": markdown_code,
        "visible": text.visible,
        "quoted": text.quoted,
        "counted": text.counted,
        "case_text": table.case_text,
        "summary": table.summary,
        "clusters": table.clusters,
        "literal": ascii,
        "thousands": "{:,}".format,
    }
    return made
