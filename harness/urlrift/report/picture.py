"""A finding's readings as URLs in labelled pieces, one for each group of parsers."""

from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.compare.values import shown
from urlrift.model import URL_COMPONENTS, Finding, Reading
from urlrift.report.html_data import Seats
from urlrift.report.table import clusters, summary
from urlrift.text import quoted

LIMIT = 400
Piece = tuple[str, str | None]
Group = tuple[str, str, tuple[Piece, ...], tuple[tuple[str, str], ...]]
_DELIMITERS = {"scheme": ("", ":"), "userinfo": ("", "@"), "port": (":", "")}
_DELIMITERS |= {"query": ("?", ""), "fragment": ("#", "")}


def _pieces(reading: Reading, disputed: str) -> list[Piece]:
    """Pairs of component and text. A delimiter has no component; an absent value, no text."""
    pieces: list[Piece] = []
    for name in URL_COMPONENTS:
        if name == "userinfo" and (reading.host is not None or reading.userinfo is not None):
            pieces.append(("", "//"))
        if name in reading.lacks or name in reading.refused:
            continue
        value = getattr(reading, name)
        if value is None or (name == "path" and not value):
            pieces += [(name, value)] * (name == disputed)
            continue
        before, after = _DELIMITERS.get(name, ("", ""))
        pieces += [("", before)] * bool(before)
        pieces.append((name, quoted(value, LIMIT)[1:-1]))
        pieces += [("", after)] * bool(after)
    return pieces


def _spelling(reading: Reading, finding: Finding) -> Reading:
    """The components alone, less a default port that the library filled in."""
    port = reading.port
    filled = port == DEFAULT_PORTS.get(reading.scheme or "") and finding.component != "port"
    if filled and finding.kind != "bypass" and f":{port}" not in finding.case.input:
        reading = reading._replace(port=None)
    return Reading(*reading[:8], refused=reading.refused, lacks=reading.lacks)


def _detail(reading: Reading, component: str) -> str:
    """What a URL in pieces cannot show."""
    if reading.outcome != "ok":
        return quoted(reading.error, LIMIT)[1:-1] if reading.error else ""
    unread = [c for c in URL_COMPONENTS if c in reading.refused]
    unread += [component] * (component in ("params", "href"))
    text = ", ".join(f"{name} {shown(reading, name, LIMIT)}" for name in unread)
    if component == "href" and reading.reread:
        text += f", read again as {summary(reading.reread)}"
    lacking = [c for c in URL_COMPONENTS if c in reading.lacks]
    what = "components" if len(lacking) == len(URL_COMPONENTS) else ", ".join(lacking)
    return "; ".join(filter(None, [text, what and f"not compared: {what}"]))


def _group(finding: Finding, names: tuple[str, ...], reading_word: str, seats: Seats) -> Group:
    """Its parsers, their outcome, their URL, and notes on some of them."""
    spellings = {name: _spelling(finding.readings[name], finding) for name in names}
    every = list(spellings.values())
    usual = max(every, key=every.count)
    notes: dict[str, list[str]] = {}
    for name, own in spellings.items():
        if own != usual:
            others = [c for c in URL_COMPONENTS if getattr(own, c) != getattr(usual, c)]
            words = ", ".join(f"{c} {shown(own, c, LIMIT)}" for c in others)
            notes.setdefault(f"spelt with {words}", []).append(name)
        if detail := _detail(finding.readings[name], finding.component):
            notes.setdefault(detail, []).append(name)
    outcome = reading_word if usual.outcome == "ok" else usual.outcome
    if usual.is_bare_consent and (finding.kind == "bypass" or usual.lacks >= set(URL_COMPONENTS)):
        outcome = "accept"
    pieces = _pieces(usual, finding.component) if outcome in ("ok", "reached") else []
    noted = tuple((note, seats(who)) for note, who in notes.items())
    return seats(names), outcome, tuple(pieces), noted


def picture(finding: Finding, reading_word: str, seats: Seats) -> list[Group]:
    """The groups that earned the finding its grade come first, and then the largest."""

    def order(names: tuple[str, ...]) -> tuple[bool, bool, int]:
        is_silent = finding.readings[names[0]].outcome == "abstain"
        return set(names).isdisjoint(finding.concerned), is_silent, -len(names)

    groups = (group.parsers for group in clusters(finding.readings, [finding.groups]))
    return [_group(finding, names, reading_word, seats) for names in sorted(groups, key=order)]
