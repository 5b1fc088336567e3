from urlrift.parsers.insides import harvest

HIDDEN = '''
"""A docstring is no token."""
import re
from urllib.parse import urlsplit

LEGACY = re.compile(r"^/cgi-bin\\.old/(?P<rest>\\w+)")


def parse(url):
    parts = urlsplit(url)
    if (parts.hostname or "").endswith(".corpnet"):
        return parts._replace(netloc="gateway.test")
    if len(parts.query) > 777:
        raise ValueError("a message is no token")
    return parts
'''
BRANCHING = """
def plain(url):
    return url


def branching(url):
    if chr(126) in url and chr(63) in url:
        return url[:]
    return url
"""


def test_strings_and_limits_are_harvested(tmp_path):
    (tmp_path / "mine.py").write_text(HIDDEN)
    words = [hint.word for hint in harvest({str(tmp_path / "mine.py"): True})]
    assert {".corpnet", "/cgi-bin.old/", "777"} <= set(words)
    assert not [word for word in words if "token" in word or word == "rest"]


def test_bugs_behind_a_string_and_a_limit_are_found(urlrift, tmp_path, findings_in):
    (tmp_path / "mine.py").write_text(HIDDEN)
    urlrift("fuzz", "-p", "mine.py:parse", "-p", "urllib", "--runs", 4000, "--out", "run")
    assert {"host-corpnet", "long-input"} <= {finding["id"] for finding in findings_in("run")}


def test_an_input_that_runs_a_new_line_is_kept(urlrift, tmp_path, records_in):
    (tmp_path / "mine.py").write_text(BRANCHING)
    urlrift(
        "fuzz", "-p", "mine.py:plain", "-p", "mine.py:branching", "--runs", 4000, "--out", "run"
    )
    first, second = (case["input"] for case in records_in(tmp_path / "run" / "corpus.jsonl"))
    assert {"~", "?"} <= set(second) and not {"~", "?"} <= set(first)


def test_a_run_keeps_a_corpus_that_seeds_another(urlrift, tmp_path, records_in):
    fuzz = ["fuzz", "-p", "urllib", "-p", "yarl", "--log-all"]
    urlrift(*fuzz, "--runs", 1000, "--out", "first")
    corpus = tmp_path / "first" / "corpus.jsonl"
    urlrift(*fuzz, "--runs", 5000, "--corpus", corpus, "--raw", "--out", "next")
    log = records_in(tmp_path / "next" / "disagreements.jsonl")
    assert sum(bool(line["source"]) for line in log) == len(records_in(corpus)) > 10
