"""Pass counts, where a corpus carries expected results."""

import re

import pytest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cases"), [("urltestdata", 891), ("toascii", 87), ("IdnaTestV2", 2670)]
)
def test_web_platform_tests(urlrift, shared, tmp_path, name, cases):
    file = shared / "wpt" / f"{name}.json"
    out = urlrift("scan", file, "-purllib", "-pref-whatwg", "--jobs", 1, "--out", "run").stdout
    assert f"ref-whatwg: {cases:,} of {cases:,} as expected" in out
    passes = re.search(rf"urllib: ([\d,]+) of {cases:,} as expected", out)[1]
    assert 0 < int(passes.replace(",", "")) < cases
    assert f"| {passes} of {cases:,} |" in (tmp_path / "run/report.md").read_text("utf-8")
