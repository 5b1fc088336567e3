"""The user's functions among their own packages: another interpreter, packages, TypeScript."""

import json
import shutil
import subprocess
import sys
import venv

import pytest

URL = "https://app.example/"
CHECK = """
import importlib.util
import socket

import only_here

from .settings import HOST


def is_safe(url):
    assert not importlib.util.find_spec("click"), "urlrift's own packages are on the path"
    return url.startswith(only_here.SCHEME + HOST)


def connects(url):
    with socket.socket() as probe:
        try:
            probe.connect(("127.0.0.1", 9))
        except OSError as error:
            return {"host": "a.example", "path": "/" + error.strerror}


def fetch(url):
    from urllib.request import urlopen

    urlopen(url).close()
"""
SPEC = "src/shop/urls.py:is_safe"


@pytest.fixture
def write(tmp_path):
    def write_all(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write_all


@pytest.fixture
def shop(tmp_path, write):
    venv.create(tmp_path / "env", symlinks=True)
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    write({packages / "only_here.py": "SCHEME = 'https://'", "src/shop/urls.py": CHECK})
    write({"src/shop/__init__.py": "", "src/shop/settings.py": "HOST = 'app.example'"})


@pytest.fixture
def reading(urlrift):
    def read(spec, *options):
        done = urlrift("parse", "-p", spec, *options, input=URL)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["readings"][spec]

    return read


@pytest.mark.slow
def test_a_bypass_is_found_and_shown_again_in_that_environment(shop, urlrift, tmp_path):
    policy = ("--allow", "app.example", "--consumer", "ref-whatwg", "--runs", 200, "--jobs", 1)
    without = urlrift("audit", "--validator", SPEC, *policy)
    assert without.returncode == 2 and "only_here" in without.stderr
    done = urlrift("audit", "--validator", SPEC, *policy, "--python", "env", "--out", "run")
    assert done.returncode == 1, done.stderr
    assert urlrift("replay", "run").returncode == 0
    script = next((tmp_path / "run/repro").glob("host-*.py"))
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 1
    (tmp_path / "src/shop/settings.py").write_text("HOST = 'app.example/'")
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 0


def test_the_configured_interpreter_is_sealed_and_runs_fetchers(shop, write, reading, urlrift):
    write({"urlrift.toml": 'python = "env/bin/python"'})
    assert "refused by urlrift" in reading("src/shop/urls.py:connects")["path"]
    done = urlrift("audit", "--fetcher", "shop.urls:fetch", "--for", "ssrf", "--runs", 3)
    assert done.returncode == 1 and "fetch-" in done.stdout


def test_a_missing_environment_is_named(shop, urlrift):
    done = urlrift("explain", "-p", SPEC, "--python", "gone/bin/python", URL)
    assert done.returncode == 2 and "no interpreter at" in done.stderr


PARSER = "def parse(url):\n    return {'host': HOST}\n"


@pytest.mark.parametrize(
    ("line", "marks"),
    [
        ("from ..names import HOST", ["src/app/__init__.py", "src/app/web/__init__.py"]),
        ("from ..names import HOST", []),
        ("from app.names import HOST", ["src/app/__init__.py"]),
        ("from app.names import HOST", []),
        ("from top import HOST", ["pyproject.toml"]),
    ],
)
def test_a_file_imports_from_a_project_that_is_not_installed(write, reading, line, marks):
    write(dict.fromkeys(["src/app/names.py", "src/top.py"], "HOST = 'b.example'"))
    write({"src/app/web/u.py": f"{line}\n{PARSER}", **dict.fromkeys(marks, "")})
    assert reading("src/app/web/u.py:parse")["host"] == "b.example"


def test_a_file_that_stands_alone_does_not_load_its_package(write, reading):
    write({"app/__init__.py": "raise SystemExit", "app/u.py": f"HOST = 'b.example'\n{PARSER}"})
    assert reading("app/u.py:parse")["host"] == "b.example"


@pytest.mark.parametrize("package", [".", "app."])
def test_two_checkouts_of_a_package_are_never_mixed(write, urlrift, package):
    for copy in ("old", "new"):
        write({f"{copy}/app/__init__.py": "", f"{copy}/app/names.py": f"HOST = '{copy}.example'"})
        write({f"{copy}/app/u.py": f"from {package}names import HOST\n{PARSER}"})
    both = ("parse", "-p", "old/app/u.py:parse", "-p", "new/app/u.py:parse")
    assert "another package named app" in urlrift(*both, input=URL).stderr
    readings = json.loads(urlrift(*both, "--python", sys.executable, input=URL).stdout)["readings"]
    assert [one["host"] for one in readings.values()] == ["old.example", "new.example"]


def test_typescript_runs_with_its_paths_and_its_packages(write, reading, require):
    require(shutil.which("npm"), "npm")
    write(
        {
            "tsconfig.json": '{"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["src/*"]}}}',
            "node_modules/suffix/index.js": "module.exports = '.example';",
            "src/names.ts": "export enum Name { Shop = 'shop' }",
            "src/join.ts": "export const join = (a: string, b: string): string => a + b;",
            "src/u.ts": """import suffix from "suffix";
                import { Name } from "@/names";
                import { join } from "./join.js";
                export const parse = (url: string) => ({ host: join(Name.Shop, suffix) });""",
        }
    )
    assert reading("src/u.ts:parse")["host"] == "shop.example"


def test_a_pinned_client_is_that_release(urlrift, run_in):
    name = "requests-client==2.31.0"
    urlrift("scan", "-", "-p", name, "-p", "ref-whatwg", "--out", "run", input=URL)
    assert run_in("run")["parsers"][name] == "2.31.0"


def test_a_stand_in_is_announced_and_gives_no_verdict(write, urlrift, run_in):
    write({"urlrift.toml": 'panel = ["yarl==0.0.0.0.1"]\nstand-ins = true'})
    done = urlrift("fuzz", "--runs", 20, "--jobs", 1, "--out", "run")
    assert "yarl stands in for yarl==0.0.0.0.1" in done.stderr
    assert list(run_in("run")["parsers"]) == ["yarl", "ref-rfc", "ref-whatwg"]
    assert urlrift("fuzz", "--runs", 20, "--fail-on", "high").returncode == 2
