"""The examples of docs/guard-ssrf.md, as they stand there."""

import json
import subprocess

import pytest

from urlrift.parsers.toolchains import npm_install

SSRF = ("--for", "ssrf", "-p", "urllib", "-p", "ref-whatwg")
# The namespace has only loopback, so the policy allows one address there to stand for the outside.
NODE_POLICY = ("--allow", "*.example", "--allow", "127.0.0.2", "--deny-internal", *SSRF[2:])
NODE_DRIVER = """
import dns from "node:dns";
import http from "node:http";
import { guardedFetch } from "./fetch.mjs";

const [outside, inside] = ["127.0.0.2", "127.0.0.1"].map((address) => ({ address, family: 4 }));
const names = { out: [outside], in: [inside], both: [outside, inside] };
const reached = [];
const server = http.createServer((request, response) => {
  const to = new URL(request.url, "http://x.example").searchParams.get("to");
  reached.push(request.socket.localAddress);
  response.writeHead(to ? 302 : 200, to ? { location: to } : {}).end("body");
});
server.listen(8080, "0.0.0.0", async () => {
  dns.lookup = (name, _, done) => done(null, names[name.split(".")[0]]);
  const results = [];
  for (const url of JSON.parse(process.argv[2])) {
    const body = guardedFetch(url).then((response) => response.text());
    results.push(await body.catch((error) => (error.cause ?? error).message));
  }
  console.log(JSON.stringify({ results, reached: [...new Set(reached)] }));
  process.exit();
});
"""
WITH_LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 1))  # SIOCSIFFLAGS: up
os.execvp("node", ["node", *sys.argv[1:]])
"""


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, 1], ids=["requests", "httpx"])
def test_a_python_example_passes_the_audit_of_fetchers(number, guard, urlrift, blocks_in, tmp_path):
    assert guard(*SSRF, "--internal", "45.0.0.0/8").returncode == 0
    (tmp_path / "mine.py").write_text(blocks_in("guard-ssrf.md", "python")[number])
    done = urlrift("audit", "--fetcher", "mine.py:fetch", "--internal", "45.0.0.0/8")
    assert done.returncode == 0 and "No bypass" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_the_node_example_connects_only_to_what_it_has_checked(guard, tool, blocks_in, tmp_path):
    tool("npm", "--version")
    (tmp_path / "package.json").write_text("{}")
    subprocess.run(npm_install("undici@6.21.3"), cwd=tmp_path, check=True, capture_output=True)
    assert guard(*NODE_POLICY, file="url_guard.mjs").returncode == 0
    (tmp_path / "fetch.mjs").write_text(blocks_in("guard-ssrf.md", "js")[0])
    (tmp_path / "driver.mjs").write_text(NODE_DRIVER)
    internal = "the URL leads to an internal address"
    expected = {
        "http://out.example:8080/?to=/next": "body",
        "http://in.example:8080/": internal,
        "http://both.example:8080/": internal,
        "http://out.example:8080/?to=//in.example:8080/": internal,
        "http://out.example:8080/?to=//127.1:8080/": "the URL has a host that is not allowed",
    }
    done = tool("python", "-c", WITH_LOOPBACK, "driver.mjs", json.dumps([*expected]))
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"results": [*expected.values()], "reached": ["127.0.0.2"]}
