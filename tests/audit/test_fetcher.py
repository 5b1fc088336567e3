import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from urlrift.audit.policy import Policy
from urlrift.audit.run import Audit
from urlrift.errors import UsageError
from urlrift.parsers.offline import has_namespaces
from urlrift.runs.ask import Launch, ask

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


def audit_fetcher(target, policy, out, deadline=None):
    request = Audit(str(target), policy, deadline=deadline).fetcher_request()
    return ask(request, Launch(out=out), lambda _: None)


@pytest.fixture
def flaws(tmp_path):
    def audit(target, policy, deadline=None):
        return {f.id for f in audit_fetcher(target, policy, tmp_path / "run", deadline).findings}

    return audit


@pytest.fixture
def fetcher(tmp_path):
    def write(body):
        path = tmp_path / 'it\'s "{a}"\nfetcher.py'  # must stay text in generated scripts
        path.write_text(PRELUDE + body)
        return f"{path}:fetch"

    return write


@pytest.mark.slow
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
    assert flaws(EXAMPLES / f"{example}.py:with_{client}", policy) == set(expected)


@pytest.mark.slow
def test_https(flaws, require):
    require(shutil.which("openssl"), "openssl")
    policy = Policy(schemes=("https",))
    assert flaws(EXAMPLES / "sound.py:with_httpx", policy) == {"fetch-outside-scheme"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "policy", "expected"),
    [
        ("urlopen(url)", DENY, ["fetch-internal-address"]),
        (
            "assert ipaddress.ip_address(socket.getaddrinfo(urlsplit(url).hostname, 0)[0][4][0])"
            ".is_global; location(url)",
            DENY,
            ["fetch-internal-address", "dns-rebinding", "dns-mixed-answer"],
        ),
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
    assert flaws(fetcher(body), policy) == set(expected)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("pass", "without a request"),
        ("raise ValueError('no')", "ValueError: no"),
        ("subprocess.run(['true'])", "cannot observe a subprocess"),
        ("time.sleep(60)", "no answer before the deadline"),
        ("(", "cannot load"),
    ],
)
def test_a_fetcher_that_fetches_nothing_is_no_pass(flaws, fetcher, body, message):
    with pytest.raises(UsageError, match=message):
        flaws(fetcher(body), Policy(deny_internal=True, schemes=("http",)), deadline=2)


def test_a_policy_that_forbids_nothing_is_no_pass(flaws, fetcher):
    with pytest.raises(UsageError, match="forbids no fetch"):
        flaws(fetcher("urlopen(url)"), Policy())


@pytest.mark.slow
def test_scripts_and_replay_follow_a_mend(fetcher, urlrift, tmp_path):
    folder = audit_fetcher(fetcher("urlopen(allowed(url))"), ALLOW, tmp_path / "run").folder

    def status(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder.path / "repro", capture_output=True, timeout=60)
        return done.returncode

    assert urlrift("replay", "run").stdout.startswith("reproduces redirect-unchecked")
    assert status("-m", "pytest", "test_redirect_unchecked.py") == 1
    fetcher("location(allowed(url))")
    assert status("redirect-unchecked.py") == 0


def test_a_fetcher_that_starts_a_thread(flaws, fetcher):
    body = "urlopen(allowed(url))\nimport threading\n"
    body += "threading.Thread(target=time.sleep, args=[60], daemon=True).start()"
    assert flaws(fetcher(body), ALLOW) == {"redirect-unchecked"}


@pytest.mark.slow
def test_the_budget_and_the_deadline_apply(fetcher, urlrift, run_in):
    sound = ("audit", "--fetcher", fetcher("location(allowed(url))"), "--allow", "app.example")
    assert urlrift(*sound, "--runs", 3, "--seed", 5, "--out", "short").returncode == 3
    assert (run_in("short")["inputs"], run_in("short")["seed"]) == (3, 5)
    fetcher("location(allowed(url)) if 'outside' not in url else time.sleep(60)")
    done = urlrift(*sound, "--deadline", 1, "--out", "slow")
    assert (done.returncode, "gives no answer in time" in done.stdout) == (3, True)


def test_a_fetcher_runs_in_a_network_namespace_of_its_own(urlrift, require, tmp_path):
    require(has_namespaces(), "network namespaces")
    (tmp_path / "mine.py").write_text(
        "import os, pathlib, urllib.request\n"
        "pathlib.Path('seen').write_text(os.readlink('/proc/self/ns/net'))\n"
        "def fetch(url):\n    return urllib.request.urlopen(url).read()\n"
    )
    urlrift("audit", "--fetcher", "mine.py:fetch", "--deny-internal", "--runs", 1)
    assert (tmp_path / "seen").read_text() != os.readlink("/proc/self/ns/net")
