"""reports/example is what `make example` writes today, in all but versions and times."""

import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "reports" / "example"


def code_of(script):
    """Its comments name the releases that were installed."""
    return re.sub(r"  # .*", "", script)


def essence(folder, findings):
    fields = ("id", "severity", "family", "input", "cause", "defence")
    return {
        "files": sorted(str(one.relative_to(folder)) for one in folder.rglob("*")),
        "findings": [[one[name] for name in fields] for one in findings],
        "scripts": {one.name: code_of(one.read_text()) for one in folder.glob("repro/*")},
        "headings": re.findall("(?m)^#.*", (folder / "report.md").read_text("utf-8")),
    }


def test_the_example_is_not_stale(urlrift, tmp_path, findings_in):
    [command] = re.findall(r"urlrift (.* --out reports/example)", (ROOT / "Makefile").read_text())
    (tmp_path / "examples").mkdir()
    shutil.copy(ROOT / "examples/urls.txt", tmp_path / "examples")
    assert urlrift(*shlex.split(command), "--jobs=1").returncode == 0
    stored, fresh = (
        essence(one, findings_in(one)) for one in (EXAMPLE, tmp_path / "reports/example")
    )
    assert stored == fresh, "run `make example`"
    assert 3 <= len(stored["findings"]) == len(stored["scripts"]) <= 8


def test_the_manual_shows_one_of_its_scripts():
    [shown] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/scripts.md").read_text("utf-8"))
    assert code_of(shown) == code_of((EXAMPLE / "repro/ipv4-radix.py").read_text())
