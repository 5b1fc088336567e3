"""Sitemaps and sitemap indexes: the `loc` of each entry. What an index lists is not fetched."""

import re
from collections.abc import Iterable, Iterator
from xml.parsers import expat

import webencodings

from urlrift.model import MAX_INPUT_LENGTH, Case
from urlrift.store.readers.lines import LONGEST_LINE
from urlrift.store.readers.rows import Job, Row, Skip, Unreadable
from urlrift.store.readers.safe_xml import create_parser

ROOT = re.compile(r"<(?:[\w.-]++:)?(?:urlset|sitemapindex)[\s>/]|<!DOCTYPE (?:urlset|sitemapindex)")
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w-]+)""")
_SPACE = " \t\r\n"
_DEEPEST = 200


def declared_encoding(head: bytes) -> str:
    label = declared[1].decode() if (declared := _DECLARED.match(head)) else ""
    # A declaration that is legible as ASCII is not in UTF-16, whatever it says.
    return label if webencodings.lookup(label) and not label.lower().startswith("utf") else "utf-8"


class _Entries:
    """Collects rows as the parser goes. `image:loc` and other extensions are no page's URL."""

    def __init__(self, name: str) -> None:
        self.rows: list[Row | Skip] = []
        self.blank_lines = 0  # before the XML, where templates often leave some
        self.parser = create_parser("utf-8")
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._add_text
        self._name, self._source, self._loc_tag = name, name, ""
        self._depth, self._has_loc = 0, False
        self._loc: str | None = None

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.blank_lines

    def _start(self, tag: str, _: object) -> None:
        self._depth += 1
        if self._depth == 1 and not ROOT.match(f"<{tag}>"):
            raise Unreadable("XML, but no sitemap: its root is neither urlset nor sitemapindex")
        if self._depth > _DEEPEST:
            raise Unreadable(f"XML nested over {_DEEPEST} deep")
        if self._depth == 2:
            self._loc_tag = tag[: tag.find(":") + 1] + "loc"
            self._source, self._has_loc = f"{self._name}:{self.line}", False
        elif self._depth == 3 and tag == self._loc_tag:
            self._source, self._has_loc, self._loc = f"{self._name}:{self.line}", True, ""

    def _add_text(self, text: str) -> None:
        if self._loc is not None and len(self._loc) <= 2 * MAX_INPUT_LENGTH:
            self._loc = (self._loc + text).lstrip(_SPACE)

    def _end(self, _: str) -> None:
        if self._depth == 3 and self._loc is not None:
            url, self._loc = self._loc.rstrip(_SPACE), None
            row = Row(Case(url), self._source) if url else Skip(self._source, "the loc is empty")
            self.rows.append(row)
        elif self._depth == 2 and not self._has_loc:
            self.rows.append(Skip(self._source, "an entry with no loc"))
        self._depth -= 1


def read(chunks: Iterable[str], job: Job) -> Iterator[Row | Skip]:
    job.field = "loc"
    entries, fed = _Entries(job.name), 0
    try:
        for chunk in chunks:
            if not fed:
                text = chunk.lstrip(_SPACE)
                entries.blank_lines += chunk.count("\n", 0, len(chunk) - len(text))
                chunk = text
            data = chunk.encode(errors="surrogateescape")
            entries.parser.Parse(data)
            yield from entries.rows
            entries.rows.clear()
            fed += len(data)
            # The parser reads an unfinished tag again with each chunk.
            if fed - entries.parser.CurrentByteIndex > LONGEST_LINE:
                raise Unreadable(f"an XML tag or comment of over {LONGEST_LINE:,} bytes")
        entries.parser.Parse(b"", True)
    except expat.ExpatError as error:
        yield from entries.rows
        cause = expat.ErrorString(error.code)
        raise Unreadable(f"broken XML on line {entries.line}: {cause}") from None
    except Unreadable:
        yield from entries.rows
        raise
    yield from entries.rows
