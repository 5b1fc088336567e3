"""An XML parser that expands nothing."""

from xml.parsers import expat

from urlrift.store.readers.rows import Unreadable


def _refuse(*_: object) -> None:
    raise Unreadable("refused as an XML bomb: it defines entities or attributes of its own")


def create_parser(encoding: str | None = None) -> expat.XMLParserType:
    parser = expat.ParserCreate(encoding)
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = _refuse
    parser.buffer_text = True
    return parser
