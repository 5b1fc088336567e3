"""The `[[audit]]` entry for a check.

A guess at the policy must never become a verdict. So whatever the source leaves open goes into
`needs`, and an entry that has that key is not run.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from urlrift.audit.policy import is_internal
from urlrift.survey.hosts import Hosts, hosts_of
from urlrift.survey.ranking import LIKELY, Candidate, evidence, has_word, sinks_of
from urlrift.text import listed, visible

ANY_PAGE = "https://app.example/"  # for a check of redirects that names no host
_SURE_VOTES = 3
# Any other character could make a SPEC mean a pipe, a pin or a package.
_PLAIN_PATH = re.compile(r"[\w ./@+,$()\[\]-]+")
_NEEDS_A_REQUEST = re.compile(
    r"(?<![\w.])(request|current_app|g|window|document|this)\.|(?<![\w.])location\.(origin|host|href)"
    r"|\bcurrent_app\b"
)
_SETTING = re.compile(
    r"\b(?:settings|conf|config|cfg|environ|env|getenv)(?:\.\w+)?[(\[][\"']([\w.]+)"
    r"|\b(?:settings|conf|config|cfg|environ|env)\.\w+"
)
_OF_HOSTS = re.compile(r"(?i)host|domain|origin|ur[li]|list|^allowed$")
_HOST, _OTHER = r"(?:netloc|host(?:name)?|origin|domain)\b", r"([A-Za-z_][\w.]*)"
_COMPARED = re.compile(
    rf"{_HOST}(?:\.\w+\(\))? *(?:[=!]==?|(?:not )?in) +{_OTHER}"
    rf"|(?<![\w.]){_OTHER}(?:\([^()]*\))?"
    rf" *(?:[=!]==? *|\.(?:includes|has|indexOf)\()[\w.() ]{{0,80}}{_HOST}"
    rf"|(?:{_HOST}|url)\.(?i:(?:starts|ends)with)\({_OTHER}"
)
_LIST = re.compile(r"[A-Za-z_]\w*")


def _spec(check: Candidate) -> str:
    file, heading = check.function.file, check.function.heading
    start = "./" * bool("@" in file or file.startswith("-"))
    return f"{start}{file}:{heading.attribute or heading.name or 'check'}"


def _obstacles(check: Candidate, is_fetcher: bool) -> Iterator[str]:
    """Why it cannot be called with a URL alone, or its answer be taken as it is."""
    function, heading = check.function, check.function.heading
    names = [one.name for one in heading.parameters]
    if heading.obstacle:
        yield heading.obstacle
    if not _PLAIN_PATH.fullmatch(function.file) or visible(_spec(check)) != _spec(check):
        yield "its file's name cannot stand in a SPEC"
    required = [one.name for one in heading.parameters[1:] if one.is_required]
    if required or (names and check.parameter != names[0]):
        yield f"it takes {listed(names)}"
    elif not names:
        yield "it has no parameter for the URL"
    elif not has_word("url_parameter", names[0]):
        is_a_part = has_word("host_parameter", names[0]) and "parses" not in check.signs
        is_parsed = any("parses" in one.signs for one in check.family)
        is_a_part |= not (is_parsed or has_word("any_parameter", names[0]))
        if is_a_part or has_word("other_parameter", names[0]) or names[0].startswith("{"):
            yield f"it takes {names[0]}, not a URL"
    elif has_word("other_parameter", names[0]) or re.search(
        rf"\b{re.escape(names[0])}\.(hostname|host|netloc|scheme|protocol)\b", function.code
    ):
        yield "it takes a URL that is already parsed"
    if not heading.obstacle and any(_needs_a_request(one) for one in check.family):
        yield "it needs a request, a page or an object around it"
    if _is_inverted(check):
        yield "true seems to mean that it refuses"
    if "record" in function.results and not is_fetcher:
        yield "it returns its verdict inside a tuple or a record"
    if sinks_of(function) and not is_fetcher:
        yield "it acts on the URL as well as checking it"


def _needs_a_request(one: Candidate) -> bool:
    own = {parameter.name for parameter in one.function.heading.parameters}
    return any(found[1] not in own for found in _NEEDS_A_REQUEST.finditer(one.function.code))


def _is_inverted(check: Candidate) -> bool:
    name = re.sub("(?i)internal" if check.purpose == "redirect" else "^$", "", check.name)
    is_local = check.purpose == "ssrf" and "local" in name.lower()
    is_negative = (is_local or has_word("negative", name)) and not has_word("positive", name)
    return is_negative and "boolean" in check.function.results


def _unknown_lists(check: Candidate) -> Iterator[str]:
    """The names of what may allow more hosts than the source spells."""
    for one in check.family:
        for setting in _SETTING.finditer(" ".join([one.function.code, *one.constants.values()])):
            yield setting[1] or setting[0]
        own = {parameter.name for parameter in one.function.heading.parameters}
        for name in dict.fromkeys(_LIST.findall("\n".join(one.function.tests))):
            is_list = (has_word("allowing", name) or name.isupper()) and _OF_HOSTS.search(name)
            if not is_list or name in own or name == "URL":
                continue
            # A constant with no string in it is filled in elsewhere.
            is_spelled = re.search("[\"'`/]", one.constants.get(name, ""))
            if not (is_spelled or re.search(rf"\b{name}\s*(=[^=]|\()", one.function.code)):
                yield name


def _unspelled_host(check: Candidate) -> str | None:
    """What it compares a host with, unless that is a string or a parameter."""
    for one in check.family:
        own = {"None", "null", "undefined", *(p.name for p in one.function.heading.parameters)}
        for found in _COMPARED.finditer("\n".join(one.function.tests)):
            if (name := found[found.lastindex or 0]) not in own:
                return name
    return None


def _seems_internal(host: str) -> bool:
    is_local = "." not in host or host.endswith((".internal", ".local"))
    return is_local or is_internal(host.removeprefix("*."))


class _Policy(NamedTuple):
    keys: dict[str, Any]
    allow: list[str]
    lack: str = ""  # what the user has to supply, beyond any list that the check consults


def _for_ssrf(hosts: list[str], refused: list[str], is_enforced: bool) -> _Policy:
    """Beside a test for internal hosts, a name may be the only one allowed, or just exempt."""
    if not is_enforced:
        return _Policy({"for": "ssrf"}, hosts)
    # Whole names only: `192.168` starts a range, and `*.a.example` would add `a.example` itself.
    names = (one for one in dict.fromkeys(refused) if one[-1].isalpha() and one[0] != "*")
    internal = [one for one in names if not is_internal(one)]
    public = [one for one in hosts if not _seems_internal(one)]
    lack = f"a host: set `allow` if only {listed(public)} may be fetched" * bool(public)
    return _Policy({"for": "ssrf"} | ({"internal": internal} if internal else {}), [], lack)


def _by_purpose(purpose: str | None, named: Hosts, is_enforced: bool) -> _Policy:
    allowed, refused = named.allowed, [one.host for one in named.refused]
    hosts = [one.host for one in allowed]
    if purpose == "redirect":
        base = f"https://{hosts[0].removeprefix('*.')}/" if hosts else ANY_PAGE
        return _Policy({"for": purpose, "base": base}, hosts)
    if purpose in ("origin", "oauth"):
        origins = [one.url.rstrip("/") or one.host for one in allowed]
        allow = origins if purpose == "origin" else [one.url for one in allowed if one.url]
        what = "origins that it should accept" if purpose == "origin" else "registered URLs"
        return _Policy({"for": purpose}, allow, f"a host: list in `allow` the {what}" * (not allow))
    if purpose == "link":
        return _Policy({"for": purpose}, [])
    # Internal names alone are more often refused than allowed.
    hosts = [] if all(map(_seems_internal, hosts)) else hosts
    return _for_ssrf(hosts, refused, is_enforced) if purpose else _Policy({}, hosts)


def _policy(check: Candidate) -> _Policy:
    purpose, signs = check.purpose, check.signs | check.borrowed
    most, next_most, *_ = *sorted(check.votes.values(), reverse=True), 0, 0
    is_sure = most >= _SURE_VOTES and most - next_most >= 1
    # What only rewrites or takes apart a URL has promised to refuse none.
    is_a_predicate = "boolean" in check.function.results and check.score >= LIKELY
    refuses = is_a_predicate or has_word("verb", check.name) or "refusal" in check.signs
    is_sure &= bool(refuses or "addresses" in check.signs or "script" in check.signs)
    is_sure &= purpose != "origin" or "origin_parameter" in signs
    is_enforced = is_sure and not signs.isdisjoint(evidence()["enforced_by"][purpose])
    keys, allow, lack = _by_purpose(purpose, hosts_of(check, _is_inverted(check)), is_enforced)
    sources = (one for one in _unknown_lists(check) if not has_word("denying", one))
    # A check that refuses internal hosts needs no list, so only one of hosts can matter to it.
    source = next(filter(_OF_HOSTS.search, sources) if purpose == "ssrf" else sources, None)
    if purpose == "redirect" and not allow:
        source = source or _unspelled_host(check)
    if source and purpose != "link":
        lack = lack or f"a host: it consults {source}, so list in `allow` what it should accept"
    elif purpose and not (is_enforced or (is_sure and allow)):
        lack = lack or f"a purpose: confirm that it is for {purpose}"
    elif not (purpose or (allow and refuses)):
        lack = "a purpose: set `for` or `allow` to what it should enforce"
    return _Policy(keys, list(dict.fromkeys(allow)), lack)


def entry_for(check: Candidate, clients: Sequence[str]) -> dict[str, Any]:
    """`clients` are the project's own, in the check's language."""
    keys, allow, lack = _policy(check)
    policy = keys | ({"allow": allow} if allow else {})
    fetches = "ssrf" in sinks_of(check.function) and check.purpose in ("ssrf", None)
    is_fetcher = fetches and check.language == "python"
    entry: dict[str, Any] = {"fetcher" if is_fetcher else "validator": _spec(check)} | policy
    if check.purpose == "ssrf" and clients and not is_fetcher:
        entry["consumer"] = list(dict.fromkeys(clients))
    obstacles = list(_obstacles(check, is_fetcher))
    needs = [f"a wrapper: {', and '.join(obstacles)}"] * bool(obstacles) + [lack] * bool(lack)
    return entry | ({"needs": ". It also needs ".join(needs) + "."} if needs else {})
