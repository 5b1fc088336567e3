"""A finding's readings as URLs in labelled pieces, one for each group of parsers."""

from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.compare.values import shown
from urlrift.model import URL_COMPONENTS, Finding, Json, Reading
from urlrift.report.table import clusters, summary
from urlrift.text import listed, quoted, visible

LIMIT = 400
_DELIMITERS = {"scheme": ("", ":"), "userinfo": ("", "@"), "port": (":", "")}
_DELIMITERS |= {"query": ("?", ""), "fragment": ("#", "")}


def _pieces(reading: Reading, disputed: str) -> list[tuple[str, str | None]]:
    """Pairs of component and text. A delimiter has no component; an absent value, no text."""
    pieces: list[tuple[str, str | None]] = []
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
    unread = [c for c in URL_COMPONENTS if c in reading.lacks or c in reading.refused]
    unread += [component] * (component in ("params", "href"))
    text = ", ".join(f"{name} {shown(reading, name, LIMIT)}" for name in unread)
    if component == "href" and reading.reread:
        text += f", read again as {summary(reading.reread)}"
    return text


def _group(finding: Finding, names: tuple[str, ...], reading_word: str) -> Json:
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
    if finding.kind == "bypass" and usual.is_bare_consent:
        outcome = "accept"
    return {
        "parsers": [visible(name) for name in names],
        "outcome": outcome,
        "pieces": _pieces(usual, finding.component) if outcome in ("ok", "reached") else [],
        "notes": [
            note if len(who) == len(names) else f"{visible(listed(who, len(who)))}: {note}"
            for note, who in notes.items()
        ],
    }


def picture(finding: Finding, reading_word: str) -> list[Json]:
    groups = clusters(finding.readings, [finding.groups])
    return [_group(finding, group.parsers, reading_word) for group in groups]
