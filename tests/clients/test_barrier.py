"""A client runs only behind a barrier that is shown to hold. All this is inside a namespace."""

import json
import os
from contextlib import closing

import pytest

from urlrift.parsers import catalogue, offline
from urlrift.parsers.child import ChildParser

UNSEALED = {offline.UNSEALED_VARIABLE: "1"}
# Starts a real client with one part of its protection taken away.
SABOTAGE = """
import sys
from dataclasses import replace
from pathlib import Path
from urlrift.parsers import catalogue, offline
from urlrift.parsers.child import ChildParser

name, part = sys.argv[1:]
spec = catalogue.resolve(name)
serve = "import urlrift.parsers.serve_client as s; {}; s.serve_client({!r})"
offline.client_leaves_network = lambda has_seal: False
if part == "hook":
    unhooked = "import urlrift_adapters.clients.urllib3_client as c; c.hook_pools = lambda *_: None"
    spec = replace(spec, command=(sys.executable, "-c", serve.format(unhooked, spec.command[-1])))
elif spec.command[0] == sys.executable:
    unsealed = serve.format("s.seal = lambda: None", spec.command[-1])
    spec = replace(spec, command=(sys.executable, "-c", unsealed))
elif spec.command[0] == "node":
    Path("main.js").write_text(Path(spec.command[2]).read_text().replace("raiseBarrier();", ""))
    spec = replace(spec, command=("node", "main.js", name, ""))
ChildParser(spec, 10).close()
"""


@pytest.mark.parametrize("name", ["urllib", "node", "go", "java", "ruby", "curl"])
def test_a_client_that_can_reach_the_listener_is_unavailable(python, need, name):
    need(f"{name}-client")
    done = python("-c", SABOTAGE, f"{name}-client", "barrier")
    assert f"{name}-client is not available: its barrier does not hold" in done.stderr


def test_the_seal_stops_a_client_whose_hook_fails_and_it_is_unavailable(python, need):
    need("urllib3-client")
    done = python("-c", SABOTAGE, "urllib3-client", "hook")
    assert "urllib3-client is not available: its hook does not see" in done.stderr


def test_without_a_namespace_only_sealed_clients_run(urlrift, python, need):
    need("node-client", "go-client")
    sealed = ("-p", "urllib-client", "-p", "node-client")
    done = urlrift("parse", *sealed, "-", input="http://0x7f.1/\n", **UNSEALED)
    assert {one["host"] for one in json.loads(done.stdout)["readings"].values()} == {"127.0.0.1"}
    done = urlrift("explain", "-p", "go-client", "http://a.example/", **UNSEALED)
    assert done.returncode == 2 and "needs an empty network namespace" in done.stderr


def test_a_system_without_namespaces_has_only_sealed_clients(monkeypatch):
    monkeypatch.setattr(offline, "has_namespaces", lambda: False)
    for name in ("go-client", "java-client", "ruby-client", "curl-client"):
        assert "this system does not allow" in catalogue.missing(name)
        assert name not in (*catalogue.installed_clients(), *catalogue.expand(["clients"]))
    assert "urllib-client" in catalogue.installed_clients()


@pytest.mark.parametrize("name", ["urllib-client", "go"])
def test_a_client_or_a_parser_in_another_language_has_a_network_of_its_own(need, name):
    need(name)
    with closing(ChildParser(catalogue.resolve(name), 10)) as child:
        theirs = os.readlink(f"/proc/{child.conversation.process.pid}/ns/net")
    assert theirs != os.readlink("/proc/self/ns/net")
