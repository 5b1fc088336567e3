import subprocess
import sys

import pytest


@pytest.mark.slow
def test_findings_do_not_depend_on_jobs(urlrift, findings_in, run_in, tmp_path):
    for jobs in ("1", "2"):
        flags = ("--runs", 350, "--seed", 1, "--jobs", jobs, "--out", jobs)
        result = urlrift("fuzz", "--engine", "hypothesis", *flags)
        assert result.returncode == 0, result.stderr
        assert run_in(jobs)["inputs"] == 350
    assert findings_in("1") == findings_in("2") != []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1", "2"]


@pytest.mark.parametrize("engine", ["hypothesis", "atheris"])
def test_a_missing_extra_gives_one_line(engine, tmp_path):
    script = f"import sys; sys.modules['{engine}'] = None; "
    script += "import runpy; runpy.run_module('urlrift', run_name='__main__')"
    command = [sys.executable, "-c", script, "fuzz", "--engine", engine]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert f"pip install 'urlrift[{engine}]'" in line
    assert not list(tmp_path.iterdir())
