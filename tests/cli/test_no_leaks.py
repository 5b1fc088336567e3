"""Random tokens in a user's URLs and source reach nothing that urlrift stores or prints."""

import html
import json
import random
import re
from contextlib import suppress
from urllib.parse import quote, unquote

import pytest

from urlrift.generate import corpora, sweep

# `~` marks a place for a token. Each URL has an oddity too, since only disagreeing ones are stored.
PLACES = [
    "https://~:~@~.~.example.com/~/~;~=~/~.~?~=~&~#~",
    "https://~.github.io/~",
    "https://~/~",
    "https://~.~:~/~",
    "https://~:~",
    "https://~:~/~?~#~@~.example.com/",
    "https://~.example.com\\@~.example/~",
    "https://[~]:~/",
    "https://[fe80::1%25~]/",
    "https://db.example;~=~",
    "https:/~/~",
    "~://~:~@~/~",
    "~:~",
    "~:~@~:~/~",
    "postgres://~:~@~:5432/~?~=~",
    "jdbc:~://~;~=~",
    "data:~/~;base64,~/~",
    "mailto:~@~.example?~=~",
    "file:///~/~",
    "//~.example.com/~",
    "/~/../~?next=https://~:~@~/",
    " ~=~;~=~",
]
ODDITIES = ["", "|", " ", "\\", "%zz", "\t", "%2e%2e/", "ü", "[", "%FF"]
ALPHABETS = [
    "ABCDEFGHJKLMNPQRSTUVWYZabcdefghijkmnopqrstuvwyz23456789",
    "ghjkmnqrstvwz",
    "23456789",
    "бвгджзклмнпфцчшщ",
    "".join(map(chr, range(0x1F400, 0x1F420))),
    "!$*()+,;'^{}<>",
]
FRAGMENT = 6  # characters; shorter ones turn up by chance
PANEL = ("-p", "urllib", "-p", "rfc3986", "-p", "ref-whatwg", "--jobs", 1)
SWEEP = len([*sweep.singles(), *corpora.own_cases()])
SUBJECT = """\
from urllib.parse import urlsplit

import local_settings


def parse(url):
    parts = urlsplit(url)
    if parts.hostname == local_settings.HOST:
        raise ValueError("our own host")
    return parts


def is_safe(url):
    return url.startswith("https://" + local_settings.HOST)
"""


class Planter:
    def __init__(self):
        self.chooser, self.tokens = random.Random(1), []

    def token(self, alphabet):
        self.tokens.append("".join(self.chooser.sample(alphabet, 8)))
        return self.tokens[-1]

    def fill(self, text, alphabet, spell=str):
        return re.sub("~", lambda _: spell(self.token(alphabet)), text)


def escaped(token):
    return "".join(f"%{byte:02X}" for byte in token.encode())


def planted_cases(planter):
    chooser = planter.chooser
    for alphabet in ALPHABETS:
        for place in PLACES:
            for spell in (str, chooser.choice([escaped, quote])):
                at = chooser.choice([len(place), chooser.randrange(len(place))])
                odd = place[:at] + chooser.choice(ODDITIES) + place[at:]
                yield {"input": planter.fill(odd, alphabet, spell)}
        base = planter.fill("https://~:~@~.example.com/~//~?~", alphabet)
        yield {"input": planter.fill("../~|?~", alphabet), "base": base}
        for component in ("segment", "query", "user", "fragment"):
            build = {"component": component, "value": planter.fill("~/ ~", alphabet)}
            yield {"input": planter.fill("https://a.example/~", ALPHABETS[0]), "build": build}
    for _ in range(5):
        label = planter.token(ALPHABETS[3]).encode("idna").decode()
        yield {"input": f"https://{label}.example.com/a|b"}


def text_of(path):
    if path.suffix == ".parquet":
        return str(pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist())
    return path.read_text("utf-8", "replace")


def readable(text):
    """The text with every escape undone that a parser, JSON, Python or HTML may have added."""

    def from_json(match):
        return json.loads('"' + match[0].replace("\\\\", "\\") + '"')

    def from_punycode(match):
        with suppress(UnicodeError):
            return match[0] + " " + match[1].lower().encode().decode("punycode")
        return match[0]

    text = re.sub(r"(?:\\{1,2}u[0-9a-fA-F]{4})+", from_json, text)
    text = re.sub(r"\\U(00[01][0-9a-f]{5})", lambda match: chr(int(match[1], 16)), text)
    text = re.sub(r"\b[0-9a-f]{16,}\b", "", text)  # a digest holds any digits by chance
    text = re.sub(r"(?i)xn--([a-z0-9-]{1,59})", from_punycode, text)
    return unquote(unquote(html.unescape(text))).casefold()


def fragments(text):
    return {text[n : n + FRAGMENT] for n in range(len(text) - FRAGMENT + 1)}


@pytest.fixture
def planter():
    return Planter()


@pytest.fixture
def watch(urlrift, tmp_path, planter):
    """Runs a command, and looks for the tokens in what it prints and writes."""

    def stamps():
        files = (path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {(path, path.stat().st_mtime_ns) for path in files}

    def run(*args, status=0):
        before = stamps()
        done = urlrift(*args)
        assert done.returncode == status, done.stdout + done.stderr
        outputs = {"the terminal": done.stdout + done.stderr}
        outputs |= {path.name: text_of(path) for path, _ in stamps() - before}
        secret = set().union(*(fragments(token.casefold()) for token in planter.tokens))
        for name, text in outputs.items():
            words = set(readable(text).split())
            found = sorted(secret & set().union(*map(fragments, words)))
            assert not found, f"{args[0]} leaks in {name}"
        return done

    return run


@pytest.fixture
def watch_reports(watch):
    def run(folder):
        for name in ("md", "html", "sarif", "junit", "parquet", "csv"):
            watch("report", folder, "--format", name, "-o", f"{folder}-{name}")

    return run


@pytest.fixture
def cases(tmp_path, planter):
    records = list(planted_cases(planter))
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(one) + "\n" for one in records))
    return len(records)


@pytest.fixture
def neighbour(tmp_path, planter):
    settings = """\
HOST = "app.example.com"
PASSWORD = "~"
API_KEY = b"key-~"
DATABASE = "postgres://~:~@~/~"
HOOKS = {"~": ["https://app.example.com/hooks/~"]}
"""
    pin = f"PIN = {planter.token(ALPHABETS[2])}\n"
    (tmp_path / "local_settings.py").write_text(planter.fill(settings, ALPHABETS[0]) + pin)
    (tmp_path / "subject.py").write_text(SUBJECT)
    return ("-p", "subject.py:parse", "-p", "ref-whatwg", "--jobs", 1)


def test_the_search_sees_what_raw_stores(watch, cases):
    with pytest.raises(AssertionError, match="scan leaks in"):
        watch("scan", "cases.jsonl", *PANEL, "--raw", "--out", "run")


@pytest.mark.slow
def test_scan_merge_and_report_hide_urls(watch, watch_reports, run_in, cases):
    watch("scan", "cases.jsonl", *PANEL, "--out", "first")
    assert run_in("first")["disagreeing"] > cases / 2
    watch("scan", "cases.jsonl", "-p", "yarl", "-p", "furl", "--jobs", 1, "--out", "second")
    watch("merge", "first", "second", "--out", "both")
    watch_reports("both")


@pytest.mark.slow
def test_fuzz_hides_its_corpus_and_the_mutants(watch, tmp_path, records_in, cases):
    budget = ("--runs", SWEEP + cases + 750, "--seed", 1, "--readings")
    watch("fuzz", "--corpus", "cases.jsonl", *PANEL, *budget, "--log-all", "--out", "run")
    log = records_in(tmp_path / "run/disagreements.jsonl")
    assert any(line["source"] for line in log) and not log[-1]["source"]


def test_every_reading_and_score_is_hidden(watch, tmp_path, planter, run_in, cases):
    refusals = [{"input": planter.fill(one, ALPHABETS[0]), "failure": True} for one in PLACES]
    (tmp_path / "expected.json").write_text(json.dumps(refusals))
    watch("scan", "cases.jsonl", "expected.json", *PANEL, "--readings", "--out", "run")
    lines = run_in("run")["lines"]
    assert (lines["readings.jsonl"], lines["scores.jsonl"]) == (cases + len(PLACES), len(PLACES))
    watch("report", "run", "--format", "scores")


def test_scan_hides_json_keys_that_are_data(watch, watch_reports, tmp_path, planter):
    (tmp_path / "data").mkdir()
    files = {
        "sessions.json": '{"sess_~": "https://a.example/", "sess_~": "https://b.example/"}',
        "keyed.jsonl": '{"~": {"url": "https://a.example/a|b"}}',
    }
    for name, text in files.items():
        (tmp_path / "data" / name).write_text(planter.fill(text, ALPHABETS[1]))
    assert "*.url" in watch("scan", "data", *PANEL, "--out", "run").stdout
    watch_reports("run")


def test_minimise_hides_urls(watch, cases):
    assert watch("corpus", "minimise", "cases.jsonl", *PANEL[:-2]).stdout.count("\n") > 10


def test_a_secret_that_a_parser_reacts_to_is_hidden(watch, tmp_path, planter, run_in):
    tokens = [planter.token(alphabet) for alphabet in ALPHABETS]
    places = ["http://u:{}@a.example/", "http://a.example/{}", "http://a.example/?k={}"]
    urls = [place.format(token) for place in places for token in tokens]
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps({"input": u}) + "\n" for u in urls))
    (tmp_path / "picky.py").write_text(
        "from urllib.parse import urlsplit\n"
        "def parse(url):\n"
        f"    if any(token in url for token in {tokens!a}):\n"
        "        raise KeyError(url)\n"
        "    return urlsplit(url)\n"
    )
    panel = ("-p", "picky.py:parse", "-p", "urllib")
    watch("scan", "cases.jsonl", *panel, "--jobs", 1, "--out", "run")
    assert run_in("run")["disagreeing"] == len(urls)
    watch("corpus", "minimise", "cases.jsonl", *panel)


@pytest.mark.slow
def test_fuzz_hides_a_neighbouring_module(watch, watch_reports, neighbour):
    logs = ("--log-all", "--readings")
    watch("fuzz", *neighbour, "--runs", SWEEP + 1000, "--seed", 1, *logs, "--out", "run")
    watch_reports("run")


@pytest.mark.slow
def test_audit_hides_a_neighbouring_module(watch, watch_reports, neighbour):
    policy = ("--allow", "app.example.com", "--consumer", "ref-whatwg")
    budget = ("--runs", 1000, "--seed", 1, "--jobs", 1)
    watch("audit", "--validator", "subject.py:is_safe", *policy, *budget, "--out", "run", status=1)
    watch_reports("run")


@pytest.mark.slow
def test_check_hides_a_neighbouring_module(watch, watch_reports, tmp_path, neighbour):
    watch("check", "--update", *neighbour)
    (tmp_path / "subject.py").write_text(SUBJECT.replace("urlsplit(url)", "urlsplit(url.lower())"))
    watch("check", "--jobs", 1, "--out", "run", status=1)
    watch_reports("run")


GIVER = """\
import os
from urllib.parse import urlsplit

import local_settings as settings


def parse(url):
    parts, usual = urlsplit(url), urlsplit(settings.DATABASE)
    if "|" in url:
        raise KeyError("x" * 200 + settings.DATABASE * 3)
    return {
        "scheme": parts.scheme,
        "userinfo": parts.username or usual.password,
        "host": parts.hostname or usual.hostname,
        "path": parts.path + (settings.PASSWORD * 20 if "," in url else ""),
        "query": f"{parts.query}&key={settings.API_KEY.decode()}{settings.FROM_OUTSIDE}",
    }


def crashes(url):
    return url == "https://app.example.com/" or {}[settings.DATABASE]


def refuses(url):
    raise ValueError(f"only {settings.HOOKS}")
"""


@pytest.fixture
def giver(tmp_path, neighbour, planter, monkeypatch):
    """A subject that puts its neighbour's strings into its results and errors."""
    monkeypatch.setenv("OUTSIDE_KEY", planter.token(ALPHABETS[0]))
    with (tmp_path / "local_settings.py").open("a") as file:
        file.write("import os\nFROM_OUTSIDE = os.environ['OUTSIDE_KEY']\n")
    (tmp_path / "subject.py").write_text(GIVER)
    return neighbour


@pytest.mark.slow
def test_settings_in_a_parser_s_results_are_withheld(watch, watch_reports, giver):
    watch("fuzz", *giver, "--runs", SWEEP, "--seed", 1, "--readings", "--out", "run")
    watch_reports("run")
    assert "withheld-" in watch("replay", "run").stdout + watch("report", "run").stdout


@pytest.mark.slow
def test_a_baseline_withholds_settings_and_still_notices_another(watch, tmp_path, giver):
    watch("check", "--update", *giver)
    watch("check", "--jobs", 1)
    (tmp_path / "subject.py").write_text(GIVER.replace("usual.hostname", "usual.username"))
    watch("check", "--jobs", 1, "--out", "run", status=1)
    assert "GONE" not in watch("replay", "run").stdout


@pytest.mark.slow
@pytest.mark.parametrize(("function", "status"), [("crashes", 3), ("refuses", 2)])
def test_settings_in_a_validator_s_errors_are_withheld(watch, giver, function, status):
    flags = ("--allow", "app.example.com", "--runs", 500, "--jobs", 1, "--out", "run")
    done = watch("audit", "--validator", f"subject.py:{function}", *flags, status=status)
    assert "withheld-" in done.stdout + done.stderr


@pytest.mark.slow
def test_a_withheld_string_is_found_again_after_an_edit(watch, urlrift, tmp_path, neighbour):
    picky = SUBJECT.replace(
        "parts.hostname == local_settings.HOST", "local_settings.PASSWORD in url"
    )
    (tmp_path / "subject.py").write_text(picky)
    watch("fuzz", *neighbour, "--runs", SWEEP + 1000, "--seed", 1, "--out", "run")
    assert "{local_settings.py:PASSWORD.1}" in (tmp_path / "run/findings.jsonl").read_text()
    settings = tmp_path / "local_settings.py"
    settings.write_text("FIRST = 'a new line'\n" + settings.read_text())
    assert "GONE" not in watch("replay", "run").stdout
    settings.write_text(settings.read_text().replace("PASSWORD =", "PASSWORD = FIRST #"))
    assert "no longer there" in watch("replay", "run", status=2).stderr
