import pytest

from urlrift.generate import corpora, sweep

SECRETS = {
    "hunter2": "http://u:{}@a.example\\@b.example/",
    "Zq8Wv3Kp": "http://a.example/a b?token={}&x=%zz",
    "Jf6Rt1Ym": "http://a.example/#access={}#|",
    "Bn4Xc9Lh2Gd7Sw5Qe1Tu": "http://a.example/%2e%2e/{}",
    "Vk2Pz7Nq": "http://u:{}/x@a.example/",
    "Hy5-Mw8-Dr3": "http://{}%41:x/y@a.example/",
    "58213": "http://u:0{}/x@a.example/",
    "73920184": "http://{}?x@a.example/",
    "Пароль": "http://{}#x@a.example/",
    "Cs9Fb4Uj": "http://u:{}@[::1/",
    "Tg3Ke6Ao": "http://[{}]:p@a.example/",
}


def test_every_disagreeing_input_is_logged_with_its_line(urlrift, tmp_path, run_in, records_in):
    lines = ["http://a.example/", "", "http://a.example\\@b.example/", "x" * 70_000]
    (tmp_path / "urls.txt").write_text("\r\n".join([*lines, lines[2]]), encoding="utf-16")
    done = urlrift("scan", "urls.txt", "--raw", "--out", "run")
    assert done.returncode == 0
    assert "urls.txt:4: over 65,536" in done.stderr
    assert "skipped" in done.stdout.lower()
    run = run_in("run")
    assert (run["inputs"], run["disagreeing"], run["skipped"]) == (3, 2, 1)
    log = records_in(tmp_path / "run/disagreements.jsonl")
    assert [line["source"] for line in log] == ["urls.txt:3", "urls.txt:5"]
    assert all(line["input"] == lines[2] and line["severity"] == "high" for line in log)


def test_plain_list_from_stdin_passes_the_gate(urlrift, run_in):
    done = urlrift("scan", "-", "--out", "run", "--fail-on", "low", input="http://a.example/\n")
    assert (done.returncode, run_in("run")["inputs"]) == (0, 1)


@pytest.mark.parametrize("command", ["scan", "fuzz"])
def test_secrets_reach_neither_folder_nor_terminal(urlrift, tmp_path, records_in, command):
    urls = [url.format(secret) for secret, url in SECRETS.items()]
    (tmp_path / "urls.txt").write_text("\n".join(urls), encoding="utf-8")
    args = ["urls.txt"]
    if command == "fuzz":
        runs = len([*sweep.singles(), *corpora.own_cases()]) + 600
        args = ["--corpus", *args, "--runs", runs, "--seed", 1, "--log-all"]
        args += ["-p", "urllib", "-p", "ref-whatwg"]
    done = urlrift(command, *args, "--out", "run")
    assert done.returncode == 0, done.stderr
    log = records_in(tmp_path / "run/disagreements.jsonl")
    assert sum(bool(line["source"]) for line in log) >= 6
    files = [path.read_text("utf-8") for path in (tmp_path / "run").rglob("*.*")]
    everything = "".join([done.stdout, done.stderr, *files]).lower()
    spellings = [*SECRETS, ascii("ароль")[1:-1], "пароль".encode("idna").decode()]
    assert [secret for secret in spellings if secret.lower() in everything] == []


def test_empty_file_is_named(urlrift, tmp_path):
    (tmp_path / "urls.txt").write_text("\n")
    assert "urls.txt holds no URL" in urlrift("scan", "urls.txt").stderr


def test_a_parser_that_abstains_or_crashes_does_not_count_as_agreeing(urlrift, run_in):
    urls = "http://a.example/\nfoo://a.example/\nhttp://[::1]@/\n"
    panel = ["-p", "urllib", "-p", "requests", "-p", "yarl"]
    urlrift("scan", "-", *panel, "--out", "run", input=urls)
    compared = run_in("run")["compared"]
    assert compared == {"urllib": {"requests": 2, "yarl": 2}, "requests": {"yarl": 1}}


def test_masking_loses_no_finding_that_is_about_delimiters_alone(urlrift, findings_in):
    urls = "http://[::]]/\nhttp://[::]@a.example/\nhttp://[]@/\n"
    urlrift("scan", "-", "--out", "masked", input=urls)
    urlrift("scan", "-", "--out", "raw", "--raw", input=urls)
    masked, raw = ([one["id"] for one in findings_in(name)] for name in ("masked", "raw"))
    assert masked == raw and "host-around-brackets" in masked
