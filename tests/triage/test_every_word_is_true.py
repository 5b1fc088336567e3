"""Derives each finding back from its readings, with none of the product's wording.

A sentence or a verdict is cut into clauses. Each clause must be of a kind that is known here, and
true of every parser that it names. Its count must be that of the parsers of which it is true.
"""

import ipaddress
import json
import re
import shutil
import socket
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from urllib.parse import parse_qsl, unquote

import pytest

from urlrift.parsers.catalogue import resolve_panel
from urlrift.text import quoted

PARTS = ("scheme", "userinfo", "host", "port", "path", "query", "fragment")
DEFAULTS = {"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21"}
JUDGES = {"rfc3986": "ref-rfc", "whatwg": "ref-whatwg"}
TITLES = {
    "RFC 3986": ["rfc3986"],
    "the URL Standard": ["whatwg"],
    "both": ["rfc3986", "whatwg"],
    "neither": [],
}
TITLE = "|".join(TITLES)
URL = re.compile(r"(?:([^:/?#]+):)?(//[^/?#]*)?([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)
UNREAD = " and cannot read that"
SOME = "some of them "
REFERENCES = JUDGES.values()
VARIED = " (in one spelling or another)"


@pytest.fixture(scope="module")
def wide_run(tmp_path_factory):
    names = [spec.name for spec in resolve_panel(["all"])]  # which builds them, while online
    offline = ["unshare", "-rn"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"]).returncode:
        offline, names = [], [name for name in names if name != "chromium"]
    out = tmp_path_factory.mktemp("all")
    fuzz = [sys.executable, "-m", "urlrift", "fuzz", "--seed=1", "--runs=250", "--jobs=1"]
    panel = ["--deadline=30", *(f"--parser={name}" for name in names)]
    command = [*offline, *fuzz, *panel, "--out", out]
    return out, subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


@pytest.fixture(scope="module")
def findings(wide_run, records_in, tmp_path_factory):
    """The wide run is short. One of the default panel goes on to joins and setters."""
    out = tmp_path_factory.mktemp("default")
    fuzz = [sys.executable, "-m", "urlrift", "fuzz", "--seed=1", "--runs=3000", "--jobs=1"]
    subprocess.run([*fuzz, "--deadline=30", "--out", out], check=True, capture_output=True)
    wide, deep = (records_in(folder / "findings.jsonl") for folder in (wide_run[0], out))
    assert len(wide) > 80 and any(one.get("build") for one in deep)
    return wide + deep


def clauses(finding, text):
    """Each clause as the parsers that it names, how many more it counts, and what it says."""
    name = "|".join(map(re.escape, sorted(finding["readings"], key=len, reverse=True)))
    for clause in re.split(rf"; (?=(?:{name})[ ,])", text.removesuffix(".")):
        who = rf"((?:{name})(?:(?:, | and )(?:{name}))*)(?: and (\d+) more)?"
        names, more, said = re.fullmatch(rf"{who} (.*)", clause, re.DOTALL).groups()
        yield re.split(", | and ", names), int(more or 0), said


def without_dots(path):
    kept = []
    for segment in path.split("/"):
        if segment == "..":
            del kept[max(1, len(kept) - 1) :]
        elif segment != ".":
            kept.append(segment)
    return "/".join(kept + [""] * path.endswith(("/.", "/..")))


def loosely(reading, part):
    """Looser than the safe rules, so values that differ here differ in meaning."""
    if part == "params":
        return [(key, value or "") for key, value in reading["params"]]
    value = reading[part] or ""
    if part == "port":
        value = value.lstrip("0") or value[:1]
        return "" if value == DEFAULTS.get((reading["scheme"] or "").lower()) else value
    if part == "host":
        with suppress(ValueError):
            return ipaddress.IPv6Address(value.strip("[]").partition("%")[0])
        labels = re.sub("[A-Z]", lambda letter: letter[0].lower(), value).split(".")
        return [
            one if one.isascii() else "xn--" + one.encode("punycode").decode() for one in labels
        ]
    value = without_dots(value) or "/" if part == "path" else value
    return unquote(value.lower() if part == "scheme" else value).removesuffix(":")


def given(reading):
    return [part for part in PARTS if part not in reading.get("lacks", ())]


def fills_in(reading, judge):
    return not judge["port"] and (reading["scheme"] or "").lower() not in DEFAULTS


def differing(reading, judge):
    """The components that certainly differ in meaning."""
    return {
        part
        for part in given(reading)
        if part in reading.get("refused", ()) or loosely(reading, part) != loosely(judge, part)
        if not (part == "port" and fills_in(reading, judge))
    }


def decodes_alike(reading, judge):
    pairs = parse_qsl(judge["query"] or "", keep_blank_values=True)
    return "params" not in reading or loosely(reading, "params") == pairs


def is_identical(reading, judge):
    if "ok" not in (reading["outcome"], judge["outcome"]) or reading["outcome"] != judge["outcome"]:
        return reading["outcome"] == judge["outcome"]
    spelled = [p for p in given(reading) if (reading[p] or "") != (judge[p] or "")]
    return (
        spelled in ([], ["port"])
        and not differing(reading, judge)
        and (not spelled or not judge["port"] or reading["port"] in DEFAULTS.values())
        and reading["href"] in (None, judge["href"])
        and decodes_alike(reading, judge)
    )


def may_mean_the_same(reading, judge):
    if reading["outcome"] != "ok" or judge["outcome"] != "ok":
        return False
    shapes = {
        tuple(piece is None for piece in URL.fullmatch(one["href"] or judge["href"]).groups())
        for one in (reading, judge)
    }
    return len(shapes) == 1 and not differing(reading, judge) and decodes_alike(reading, judge)


def assert_remark(finding, reading, remark):
    judges = [finding["readings"][name] for name in JUDGES.values()]
    near = [one for one in judges if one["outcome"] == reading["outcome"] == "ok"]
    if remark == "refusing a valid relative reference":
        assert (reading["outcome"], judges[0]["outcome"]) == ("reject", "ok")
        assert finding["base"] is None and judges[0]["scheme"] is None
    elif remark.startswith("refusing only the "):
        assert reading["refused"] == [remark.rpartition(" ")[2]]
    elif remark.startswith("writing it as "):
        assert remark.endswith(quoted(reading["href"]))
        assert any(not differing(reading, one) and one["href"] != reading["href"] for one in near)
    elif remark == "decoding the query otherwise":
        assert any(not differing(reading, one) and not decodes_alike(reading, one) for one in near)
    elif found := re.fullmatch(rf"differing from ({TITLE}) in the (\w+)", remark):
        for judge in (finding["readings"][JUDGES[one]] for one in TITLES[found[1]]):
            assert judge in near and finding["component"] not in differing(reading, judge)
            assert found[2] != finding["component"] and reading.get(found[2]) != judge.get(found[2])
    elif remark == "filling in the default port":
        assert reading["port"] and not all(one["port"] for one in near)
    elif remark == "on the first reading":
        assert "reread" in reading
    else:
        assert remark == "as far as the API shows"


def is_true(check, *arguments):
    try:
        check(*arguments)
    except AssertionError:
        return False
    return True


def assert_verdict(finding):
    readings, follows = finding["readings"], finding["follows"]
    if finding.get("build"):
        assert "come back as it went in" in finding["verdict"] and not any(follows.values())
        return
    rfc, whatwg = (readings[name] for name in JUDGES.values())
    for name, reading in readings.items():
        for standard, judge in JUDGES.items():
            is_credited, is_same = standard in follows[name], is_identical(reading, readings[judge])
            assert is_same or not is_credited, (name, standard)
            if reading["outcome"] == "ok" and is_same and not is_credited:
                # These are excused only in a parser that declares the trait.
                assert any(reading[p] != readings[judge][p] for p in PARTS[3:]), name
    opening, _, rest = finding["verdict"].partition("; ")
    if opening == "Both standards refuse it":
        assert rfc["outcome"] == whatwg["outcome"] == "reject"
    elif opening == "The standards agree here":
        assert rfc["outcome"] == "ok" and is_identical(rfc, whatwg)
    else:
        assert not is_identical(whatwg, rfc)
        assert opening == "The standards differ here" or may_mean_the_same(rfc, whatwg)
    judged = [n for n, r in readings.items() if r["outcome"] != "abstain"]
    counted, followers = len(JUDGES), Counter()
    for names, more, said in clauses(finding, rest):
        counted += len(names) + more
        pattern = rf"(follow|mean|match)\w*(?: the same as)? ({TITLE})(?:, (.*))?"
        verb, title, remark = re.fullmatch(pattern, said, re.DOTALL).groups()
        followers[tuple(TITLES[title]) if verb == "follow" else ()] += len(names) + more
        if "differ" not in opening:
            assert title in ("both", "neither")
        elif (verb, title) == ("follow", "both"):
            assert remark
        for name in names:
            assert name in judged and follows[name] == (TITLES[title] if verb == "follow" else [])
            for standard in TITLES[title] if verb == "mean" else ():
                assert may_mean_the_same(readings[name], readings[JUDGES[standard]]), name
            if verb == "match" and readings[name]["outcome"] == "ok":
                assert not any(is_identical(readings[name], one) for one in (rfc, whatwg)) or remark
            if remark and not remark.startswith(SOME):
                assert_remark(finding, readings[name], remark)
        for one in remark.removeprefix(SOME).split(" or ") if SOME in (remark or "") else ():
            kin = [readings[name] for name in judged if follows[name] == follows[names[0]]]
            assert any(is_true(assert_remark, finding, reading, one) for reading in kin), one
    assert counted == len(judged)
    assert followers == Counter(tuple(follows[name]) for name in judged if name not in REFERENCES)


def shown(reading, part):
    if part != "params":
        return quoted(reading[part])
    return "[" + ", ".join(f"{quoted(key)}={quoted(value)}" for key, value in reading[part]) + "]"


def assert_clause(finding, names, said):
    part, group = finding["component"], [finding["readings"][name] for name in names]
    verb, _, rest = said.partition(" ")
    verb = re.sub("(?<=sh)es$|(?<!^i)s$", "", verb)
    if (verb, rest) == ("refuse", "it"):
        assert {one["outcome"] for one in group} == {"reject"}
    elif verb == "refuse":
        assert all(one["refused"] == [rest.rpartition(" ")[2]] for one in group)
    elif verb == "accept":
        assert all(one["outcome"] == "ok" and "refused" not in one for one in group)
    elif verb == "crash":
        assert all(one["outcome"] == "crash" for one in group)
        assert all(one["error"].partition(":")[0] in rest for one in group)
    elif verb == "give":
        assert {one["outcome"] for one in group} == {"hang"}
    elif verb in ("is", "are"):
        assert rest == "unstable too" and all("reread" in one for one in group)
    elif verb == "write" and finding["kind"] == "unstable":
        [first], again = group, group[0]["reread"]
        assert rest.startswith(f"it as {quoted(first['href'])}, and ")
        changes = [
            f"{p} {shown(again, p)} instead of {shown(first, p)}"
            for p in (*PARTS, "params")
            if p in again and p in first and again[p] != first[p]
        ]
        endings = {"reject": ["refuses that"], "ok": [*changes, "(refused) instead of none"]}
        assert rest.endswith(tuple(endings.get(again["outcome"], ["fails on that"])))
    elif verb == "write":
        written, url = [one.get("built", one)["href"] for one in group], rest.removesuffix(UNREAD)
        assert all((one["outcome"] != "ok") == rest.endswith(UNREAD) for one in group)
        assert url.removesuffix(" or the like") == quoted(written[0])
        assert url.endswith(" or the like") or len(set(written)) == 1
    elif verb == "find":
        assert all(part in given(one) and part not in one.get("refused", ()) for one in group)
        for value in {one[part] for one in group} - {None}:
            assert (f"the equivalent {quoted(value)}" if value else "an empty one") in rest
    else:
        assert verb == "read" and all(part not in one.get("lacks", ()) for one in group)
        whole = next(one for one in finding["groups"] if names[0] in one)
        values = {f"{part} {shown(finding['readings'][name], part)}" for name in whole}
        assert rest.removesuffix(VARIED) in values and (len(values) > 1) == rest.endswith(VARIED)
        return rest.removesuffix(VARIED)
    return None


def members(finding, names, said):
    """All the parsers that a clause speaks of, where their readings alone tell."""
    readings = finding["readings"]
    if re.match("reads? |finds? ", said):
        return next(one for one in finding["groups"] if names[0] in one)
    for words, outcome in (("refuses? it$", "reject"), ("crash", "crash"), ("give", "hang")):
        if re.match(words, said) and not finding.get("build"):
            return [name for name, one in readings.items() if one["outcome"] == outcome]
    return None


def assert_sentence(finding):
    text, readings = finding["cause"].removeprefix(f"{finding['title']}: "), finding["readings"]
    if finding.get("build") and finding["kind"] in ("value", "accept"):
        text = text.removeprefix(f"given {quoted(finding['build']['value'])}, ")
    found, values = list(clauses(finding, text)), []
    for names, more, said in found:
        if ways := re.fullmatch(r"differ in (\d+) other ways", said):
            assert 1 < int(ways[1]) <= len(names) + more
            assert not set(names) & set(finding["concerned"])
            continue
        said, title = re.fullmatch(
            rf"(?s)(.*?)(?:, as ({TITLE})(?: standards)? do\w*)?", said
        ).groups()
        whole = members(finding, names, said)
        assert whole is None or (set(names) <= set(whole) and len(whole) == len(names) + more)
        assert all(JUDGES[standard] in whole for standard in TITLES.get(title, ())), said
        values += filter(None, [assert_clause(finding, whole or names, said)])
    assert len(set(values)) == len(values)
    named = [name for names, _, _ in found for name in names]
    assert len(set(named)) == len(named) and set(finding["concerned"]) <= set(named)
    told = set(finding["groups"][0])
    if finding["kind"] in ("value", "accept"):
        told = {name for name, one in readings.items() if one["outcome"] not in ("ok", "abstain")}
        told = told.union(*finding["groups"])
    assert len(named) + sum(more for _, more, _ in found) == len(told)


def assert_short(finding):
    for text in (finding["cause"], finding["verdict"]):
        assert len(re.sub('"[^"]*"', "", text)) < 700


def dialled(host):
    """An address, a name as DNS is asked for it, or None."""
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]") if ":" in host else host)
    with suppress(OSError, ValueError):
        return ipaddress.ip_address(socket.inet_aton(host))  # parses text, and asks nobody
    with suppress(UnicodeError):
        name = host.replace("ß", "\0").encode("idna").decode().replace("\0", "ß").lower()
        if re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?", name):
            return name.removesuffix(".")
    return None


def assert_high_is_earned(finding):
    readings = [finding["readings"][name] for name in finding["concerned"]]
    if finding["severity"] != "high" or len(readings) < 2:
        return
    places = [dialled(one["host"] or "") for one in readings]
    if finding["component"] == "host":
        is_address = [not isinstance(place, str | None) for place in places]
        is_disguised = any(is_address) and all(
            re.fullmatch(r"[\dxXa-fA-F.%]+", one["host"]) for one in readings
        )
        assert is_disguised or (None not in places and places[0] != places[1])
    elif finding["component"] == "port":
        assert None not in places and places[0] == places[1]
        assert all(0 < int(one["port"] or 80) < 65536 for one in readings)
    else:
        assert finding["component"] == "scheme" and all(one["scheme"] for one in readings)


@pytest.mark.slow
def test_no_finding_contradicts_its_readings(findings):
    false = []
    for finding in findings:
        for check in (assert_sentence, assert_verdict, assert_short, assert_high_is_earned):
            try:
                check(finding)
            except AssertionError as error:
                words = [finding[key] for key in ("id", "input", "base", "cause", "verdict")]
                false.append(f"{check.__name__} {json.dumps(words)}\n{error}")
    assert not false, "\n\n".join(false)


@pytest.mark.slow
def test_a_wide_run_is_told_briefly(wide_run):
    folder, terminal = wide_run
    assert len(terminal.splitlines()) < 60 and "name every member" in terminal
    report = (folder / "report.md").read_text(encoding="utf-8")
    opening, *sections = report.split("\n### ")
    assert "name every member" in opening and len(opening.splitlines()) < 500
    assert max(len(one.splitlines()) for one in sections) < 80
