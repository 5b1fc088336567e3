import json
import shutil

import pytest

from urlrift.errors import UsageError
from urlrift.gate import bisect
from urlrift.model import Reading

BACKSLASH = "http://a.example\\@b.example/"


def bisected(urlrift, library, url, start, end, *more):
    result = urlrift("bisect", library, url, "--from", start, "--to", end, "--json", *more)
    assert result.returncode == 0, result.stderr
    record = json.loads(result.stdout)
    return record["last_same"], record["first_changed"], record["skipped"]


@pytest.mark.slow
def test_the_release_that_changed_a_host(urlrift):
    assert bisected(urlrift, "urllib3", BACKSLASH, "1.25.5", "1.26.4") == ("1.25.8", "1.25.9", [])
    out = urlrift("bisect", "urllib3", BACKSLASH, "--from", "1.25.5", "--to", "1.26.4").stdout
    rows = {line.split()[0]: line for line in out.splitlines() if line}
    assert 'host "b.example"' in rows["1.25.8"] and 'host "a.example"' in rows["1.25.9"]
    assert rows["First"].startswith("First changed in urllib3 1.25.9: host")


@pytest.mark.slow
def test_spelling_counts(urlrift):
    assert bisected(urlrift, "urllib3", "http://a.example/~p", "1.25.5", "1.25.8")[1] == "1.25.6"


def test_a_base(urlrift):
    assert bisected(urlrift, "rfc3986", "p", "1.4", "2.0.0", "--base", "x:")[1] == "2.0.0"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["url-parse", "npm:url-parse"])
def test_an_npm_package(urlrift, require, name):
    require(shutil.which("npm"), "npm")
    assert bisected(urlrift, name, "http://u@v@a.example/", "1.5.5", "1.5.8")[1] == "1.5.6"


@pytest.mark.slow
def test_ends_that_read_the_same(urlrift):
    url = "http://a.example/"
    assert bisected(urlrift, "urllib3", url, "1.25.5", "1.26.4") == ("1.26.4", None, [])
    out = urlrift("bisect", "urllib3", url, "--from", "1.25.5", "--to", "1.26.4").stdout
    assert "urllib3 1.25.5 and 1.26.4 read it the same" in out


@pytest.mark.slow
def test_a_change_that_was_undone(urlrift):
    asked = ("bisect", "urllib3", "http://a.example/~p", "--from", "1.24.3", "--to", "1.25.6")
    assert json.loads(urlrift(*asked, "--json").stdout)["first_changed"] is None
    changes = json.loads(urlrift(*asked, "--all", "--json").stdout)["changes"]
    assert [(one["version"], one["back_to"]) for one in changes] == [
        ("1.25.2", None),
        ("1.25.6", "1.24.3"),
    ]
    out = urlrift(*asked, "--all").stdout
    assert '1.25.2 to 1.25.5  scheme "http", host "a.example", path "/%7Ep"' in out
    assert "1.25.6: path, href. It is back to the reading of 1.24.3." in out


def test_a_history_steps_over_unusable_releases_even_at_its_ends():
    hosts = {"2": "a", "4": "b", "5": "b", "6": "a"}

    def read(version):
        if version not in hosts:
            raise UsageError("it does not install")
        return Reading("ok", host=hosts[version])

    outcome = bisect.survey(versions := list("1234567"), read)
    assert (outcome.last_same, outcome.first_changed, [*outcome.skipped]) == ("2", "4", [*"137"])
    assert bisect.changes(versions, outcome.readings) == [
        ("2", "4", ["host"], ["3"], None),
        ("5", "6", ["host"], [], "2"),
    ]
    with pytest.raises(UsageError, match=r"fewer than two.*does not install"):
        bisect.survey(list("123"), read)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("urllib3 --from 1.25.5", "or --all"),
        ("nonesuch --from 1 --to 2", "unknown library 'nonesuch'"),
        ("urllib3 --from 1.25.99 --to 1.26.4", "no release 1.25.99 of urllib3; nearest: 1.25.11"),
        ("urllib3 --from old --to 1.26.4", "'old'"),
        ("urllib3 --from 1.26.4 --to 1.25.5", "must be older"),
        ("urllib3 --from 1.25.5 --to 1.26.4 --base http://a.example/", "cannot resolve"),
    ],
)
def test_wrong_usage(urlrift, arguments, words):
    result = urlrift("bisect", *arguments.split(), BACKSLASH)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr.splitlines()[-1]
