import json

import pytest

SECRET = "Zq7Kx93mTb"
URLS = [
    url
    for n in range(40)
    for url in (
        f"https://s{n}.example/plain",
        f"https://s{n}.example/a\\b",
        f"https://me:{SECRET}@s{n}.example/?key={SECRET}%FF",
        f"https://0xc0.0.2.{n}/a\\b",
    )
]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["--raw"], []])
def test_minimise_keeps_every_behaviour(urlrift, tmp_path, findings_in, flags):
    def behaviours(file):
        urlrift("scan", file, "--out", f"run-{file}")
        found = findings_in(f"run-{file}")
        return {(f["id"], b["parser"], b["effect"]) for f in found for b in f["behaviours"]}

    (tmp_path / "all.txt").write_text("\n".join(URLS))
    assert urlrift("corpus", "minimise", "all.txt", "-o", "few.jsonl", *flags).returncode == 0
    text = (tmp_path / "few.jsonl").read_text()
    kept = [json.loads(line)["input"] for line in text.splitlines()]
    assert len(kept) == 2
    assert behaviours("few.jsonl") == behaviours("all.txt")
    assert set(kept) <= set(URLS) if flags else SECRET not in text


def test_minimise_never_overwrites_its_input(urlrift, tmp_path):
    (tmp_path / "all.txt").write_text(URLS[1])
    assert urlrift("corpus", "minimise", "all.txt", "-o", "all.txt").returncode == 2
    assert (tmp_path / "all.txt").read_text() == URLS[1]
