"""Clients in the commands, as a user runs them."""

import json

import pytest

from urlrift.errors import UsageError
from urlrift.parsers import catalogue, clients, offline

ORDINARY = """\
https://u:p@a.example/x?k=v#f
https://a.example:443/
HTTP://A.example:080/
mailto:a@b.example
ftp://a.example/x
/x
"""


def test_the_shape_of_a_client_gives_no_finding(urlrift, need, tmp_path, findings_in):
    need("requests-client")
    (tmp_path / "urls.txt").write_text(ORDINARY)
    done = urlrift("scan", "urls.txt", "-p", "requests-client", "-p", "ref-rfc", "--out", "run")
    assert "6 inputs" in done.stdout and findings_in("run") == []


def test_explain_says_what_is_not_compared(urlrift):
    done = urlrift("explain", "-p", "urllib-client", "-p", "urllib", "mailto:a@b.example")
    assert "A client is judged only on HTTP and HTTPS." in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["requests-client", "ruby-client"])
def test_a_finding_replays_and_its_script_keeps_the_barrier(
    urlrift, python, need, tmp_path, findings_in, name
):
    need(name)
    (tmp_path / "urls.txt").write_text("http://0x7f.1/\n")
    urlrift("scan", "urls.txt", "--raw", "-p", name, "-p", "ref-rfc", "--out", "run")
    finding = findings_in("run")[0]
    assert finding["severity"] == "high"
    assert "1 of 1 findings reproduce" in urlrift("replay", "run").stdout
    assert {file.suffix for file in (tmp_path / "run/repro").iterdir()} == {".py"}
    script = tmp_path / "run/repro" / f"{finding['id']}.py"
    assert "The finding holds." in python(script).stdout
    text = script.read_text().replace("leave_network if is_offline", "None if is_offline")
    script.write_text(text.replace("    seal()\n", ""))
    done = python(script)
    assert done.returncode == 2 and "its barrier does not hold" in done.stdout + done.stderr


@pytest.mark.slow
def test_a_baseline_holds_a_client(urlrift, records_in, tmp_path):
    gate = ("check", "--baseline", "base.jsonl", "-p", "urllib-client")
    assert urlrift(*gate, "--update").returncode == 0
    assert '"127.0.0.1"' in (tmp_path / "base.jsonl").read_text()
    assert urlrift(*gate).returncode == 0


def test_the_laws_refuse_a_client(urlrift):
    done = urlrift("test", "urllib-client")
    assert done.returncode == 2 and "compare a client with `fuzz`" in done.stderr


@pytest.mark.parametrize("pin", ["@requests==2.31.0", "@python3.12"])
def test_a_client_takes_only_a_plain_pin(pin):
    with pytest.raises(UsageError, match="requests-client cannot be pinned"):
        catalogue.resolve(f"requests-client{pin}")


def test_clients_are_a_panel_of_their_own(need):
    need(*clients.CLIENTS)
    assert list(catalogue.expand(["clients"])) == catalogue.installed_clients()
    assert len(catalogue.installed_clients()) == 13
    assert not set(catalogue.expand(["all", "default", "python"])) & set(clients.CLIENTS)
    assert set(clients.CLIENT_OF) <= set(catalogue.expand(["all"]))


def test_a_missing_client_is_listed_with_its_remedy(python):
    hidden = "import sys; sys.modules['tornado'] = None; from urlrift.cli.main import main; main()"
    done = python("-c", hidden, "parsers", "--json", **{offline.UNSEALED_VARIABLE: "1"})
    listed = {one["name"]: one for one in json.loads(done.stdout) if one["shape"] == "client"}
    assert set(listed) == set(clients.CLIENTS)
    assert "pip install tornado" in listed["tornado-client"]["note"]
    assert not listed["curl-client"]["available"]
