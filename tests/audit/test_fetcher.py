import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from urlrift.audit import fetch_runner
from urlrift.audit.fetcher import audit_fetcher, replay_fetcher
from urlrift.audit.policy import Policy
from urlrift.errors import UsageError

EXAMPLES = Path(__file__).parents[2] / "examples" / "fetchers"
ALLOW, DENY = Policy(allow=("app.example",)), Policy(deny_internal=True)
PRELUDE = """
import ipaddress, socket, subprocess, time
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit
from urllib.request import urlopen
def allowed(url):
    assert urlsplit(url).hostname == "app.example"
    return url
def location(url):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", urlsplit(url).path)
    return urljoin(url, connection.getresponse().getheader("Location"))
def fetch(url):
    """


@pytest.fixture
def flaws(tmp_path):
    def audit(target, policy):
        return [f.id for f in audit_fetcher(str(target), policy, tmp_path / "run").findings()]

    return audit


@pytest.fixture
def fetcher(tmp_path):
    def write(body):
        path = tmp_path / 'it\'s "{a}"\nfetcher.py'  # must stay text in generated scripts
        path.write_text(PRELUDE + body)
        return f"{path}:fetch"

    return write


@pytest.mark.parametrize("client", ["requests", "httpx", "urllib"])
@pytest.mark.parametrize(
    ("example", "policy", "expected"),
    [
        ("skips_redirects", ALLOW, ["redirect-unchecked"]),
        ("resolves_twice", DENY, ["dns-rebinding"]),
        ("sound", DENY, []),
    ],
)
def test_examples(flaws, example, client, policy, expected):
    assert flaws(EXAMPLES / f"{example}.py:with_{client}", policy) == expected


def test_https(flaws, require):
    require(shutil.which("openssl"), "openssl")
    policy = Policy(schemes=("https",))
    assert flaws(EXAMPLES / "sound.py:with_httpx", policy) == ["fetch-outside-scheme"]


@pytest.mark.parametrize(
    ("body", "policy", "expected"),
    [
        ("urlopen(url)", DENY, ["fetch-internal-address"]),
        ("urlopen(allowed(location(allowed(url))))", ALLOW, ["redirect-later-hop-unchecked"]),
        (
            "assert ipaddress.ip_address(socket.gethostbyname(urlsplit(url).hostname)).is_global"
            "; location(url)",
            DENY,
            ["dns-rebinding", "dns-mixed-answer"],
        ),
        (
            "location(allowed(url))",
            Policy(allow=("app.example",), deny_internal=True, ports=(81,), path_prefix="/a/"),
            ["fetch-internal-name", "fetch-outside-port", "fetch-outside-path"],
        ),
    ],
)
def test_one_finding_for_each_flaw(flaws, fetcher, body, policy, expected):
    assert flaws(fetcher(body), policy) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("pass", "without a request"),
        ("raise ValueError('no')", "ValueError: no"),
        ("subprocess.run(['true'])", "cannot observe a subprocess"),
        ("time.sleep(60)", "took over 1 s"),
        ("(", "cannot load"),
    ],
)
def test_a_fetcher_that_fetches_nothing_is_no_pass(flaws, fetcher, monkeypatch, body, message):
    monkeypatch.setattr(fetch_runner, "DEADLINE", 1)
    with pytest.raises(UsageError, match=message):
        flaws(fetcher(body), Policy(deny_internal=True, schemes=("http",)))


def test_a_policy_that_forbids_nothing_is_no_pass(flaws, fetcher):
    with pytest.raises(UsageError, match="forbids no fetch"):
        flaws(fetcher("urlopen(url)"), Policy())


def test_scripts_and_replay_follow_a_mend(fetcher, tmp_path):
    folder = audit_fetcher(fetcher("urlopen(allowed(url))"), ALLOW, tmp_path / "run")

    def status(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder.path / "repro", capture_output=True, timeout=60)
        return done.returncode

    assert replay_fetcher(folder, []) == {"redirect-unchecked": True}
    assert status("-m", "pytest", "test_redirect_unchecked.py") == 1
    fetcher("location(allowed(url))")
    assert status("redirect-unchecked.py") == 0
