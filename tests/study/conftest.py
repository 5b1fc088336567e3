import json
import subprocess
import sys

import pytest

from urlrift.questions import open_results

PARTIAL = """from urllib.parse import urlsplit


def host_only(url):
    return {"host": urlsplit(url).hostname}


def is_web(url):
    return url.startswith("http://")
"""
HOST_ONLY, VALIDATOR = "partial.py:host_only", "partial.py:is_web"
PANEL = ["urllib", "rfc3986-urlparse", "ref-rfc", "ref-whatwg", "yarl", HOST_ONLY, VALIDATOR]


def accepted(url, href, host, path, base=None):
    parts = {"protocol": "http:", "username": "", "password": "", "port": ""}
    return {"input": url, "base": base, "href": href, "hostname": host, "pathname": path} | parts


# In the format of web-platform-tests.
CORPUS = [
    accepted("http://a.example/x", "http://a.example/x", "a.example", "/x"),
    accepted("http://a.example/x/../y", "http://a.example/y", "a.example", "/y"),
    accepted(
        "http://a.example\\@b.example/", "http://a.example/@b.example/", "a.example", "/@b.example/"
    ),
    accepted("z", "http://a.example/z", "a.example", "/z", "http://a.example/y"),
    {"input": "http://a b.example/", "base": None, "failure": True},
    {"input": "http://0xc0.0.2.1/"},
    {"input": "http://a.example/\ud800\0"},
]


@pytest.fixture(scope="session")
def scored(tmp_path_factory):
    """A scan of that corpus, by whole parsers, one that gives only a host, and a validator."""
    where = tmp_path_factory.mktemp("scored")
    (where / "partial.py").write_text(PARTIAL)
    (where / "corpus.json").write_text(json.dumps(CORPUS))
    options = ["--raw", "--readings", "--jobs=1", "--out=run", *(f"-p{name}" for name in PANEL)]
    command = [sys.executable, "-m", "urlrift", "scan", "corpus.json", *options]
    subprocess.run(command, cwd=where, capture_output=True, check=True, timeout=120)
    return open_results(where / "run")
