import csv
import gzip
import io
import json
import os
import sys

import pytest

from urlrift.engine.files import MOST_NOTICES, Files
from urlrift.errors import UsageError
from urlrift.report.formats import FORMATS
from urlrift.store.readers import ReadOptions
from urlrift.store.run import Run

SITE = "http://a.example"
URLS = [f"{SITE}/é😀", f'{SITE}/a,b;c "d"\\e', f"{SITE}//b.example/?x=1#y"]


def sheet(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def table(urls, name="URL", **dialect):
    return sheet([("id", name, "note"), *((n, u, "a\nb") for n, u in enumerate(urls))], **dialect)


def log(urls, nginx=True):
    def escaped(byte):
        if not nginx and byte in b'"\\':
            return f"\\{byte:c}"
        return f"\\x{byte:02X}" if byte > 126 or byte in b'"\\' else chr(byte)

    targets = ("".join(map(escaped, url.removeprefix(SITE).encode())) for url in urls)
    entry = '192.0.2.1 - - [01/Nov/2024:07:28:29 +0000] "GET {} HTTP/1.1" 200 5 "-" "x"\n'
    return "".join(map(entry.format, targets))


def parquet(urls):
    arrow, out = pytest.importorskip("pyarrow"), io.BytesIO()
    pytest.importorskip("pyarrow.parquet").write_table(arrow.table({"url": urls}), out)
    return out.getvalue()


def har(urls):
    entries = [{"request": {"headers": [{"url": "x"}] * 2000, "url": url}} for url in urls]
    return json.dumps({"log": {"pages": [{"url": "x"}], "entries": entries}}, indent=1)


WAYS = {
    "a.txt": "\n".join,
    "a.jsonl": lambda urls: "\n".join(json.dumps({"n": 1, "pageUrl": url}) for url in urls),
    "strings.json": json.dumps,
    "objects.json": lambda urls: json.dumps([{"url": url} for url in urls], indent=2),
    "wrapped.json": lambda urls: json.dumps({"urls": urls}),
    "wpt.json": lambda urls: json.dumps(
        ["comment", *({"input": url, "failure": True} for url in urls)]
    ),
    "array.jsonl": lambda urls: json.dumps([{"url": url} for url in urls]),
    "a.csv": table,
    "padded.csv": lambda urls: "n, url\n" + "".join(f"1, {sheet([[url]])}" for url in urls),
    "unnamed.csv": lambda urls: table(urls, "Page"),
    "bare.csv": lambda urls: sheet([url] for url in urls),
    "one.csv": lambda urls: "\n".join(["url", *urls]),
    "titled.csv": lambda urls: "URLs;;\r\n;;\r\n" + table(urls, delimiter=";") + ";;\r\n",
    "declared.csv": lambda urls: "sep=^\r\n" + table(urls, delimiter="^"),
    "a.tsv": lambda urls: table(urls, delimiter="\t").encode("utf-16"),
    "a.har": har,
    "access.log.1": log,
    "access_log": lambda urls: log(urls, nginx=False),
    "a.parquet": parquet,
}


def encoded(content):
    return content.encode() if isinstance(content, str) else content


class Scan:
    def __init__(self, *names, **options):
        self.run, self.notices = Run("scan"), []
        self.source = Files(names, ReadOptions(**options), self.run, self.notices.append)
        self.batches = list(self.source.batches())
        self.urls = [case.input for batch in self.batches for case in batch.cases]
        self.said = "\n".join(notice.message for notice in self.notices)


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(encoded(content))
        return name

    return write


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("name", WAYS)
def test_same_list_however_saved(save, name, suffix):
    content = encoded(WAYS[name](URLS))
    scan = Scan(save(name + suffix, gzip.compress(content) if suffix else content), base=SITE)
    assert (scan.urls, scan.said, scan.source.done()) == (URLS, "", 1)
    assert [(one.file, one.used) for one in scan.run.files] == [(name + suffix, len(URLS))]


@pytest.mark.parametrize("name", sorted(WAYS.keys() - {"unnamed.csv", "bare.csv"}))
def test_same_list_from_stdin(monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(encoded(WAYS[name](URLS)))))
    scan = Scan("-", base=SITE)
    assert (scan.urls, scan.source.done()) == (URLS, None)


def test_lone_surrogate_survives_json(save):
    assert Scan(save("a.json", json.dumps(["a\ud800", "\udce9"]))).urls == ["a\ud800", "\udce9"]


def test_folder_is_sorted_without_unrelated_files(save):
    for name in ["d/s/c.log.2.gz", "d/b.txt", "d/a", "d/.git/x", "d/README.txt", "d/x.png"]:
        save(name, f"{SITE}/{name}")
    save("d/out/run.json", json.dumps([SITE]))
    scan = Scan("d")
    assert scan.urls == [f"{SITE}/d/{name}" for name in ("a", "b.txt", "s/c.log.2.gz")]
    assert f"d{os.sep}x.png" in [one.file for one in scan.run.files if one.left_out]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.csv", f'url,n\n{SITE},1\n"secret,2\n{SITE},3\n', "a.csv:3"),
        ("a.csv", f"url,n\n{SITE},1\nsecret,2,3\n{SITE},3\n", "a.csv:3"),
        ("a.jsonl", f'"{SITE}"\n{"[" * 100_000}\n"{SITE}"', "a.jsonl:2"),
        ("a.json", f'["{SITE}", "secret'.encode() + f'é", "{SITE}"]'.encode("cp1252"), "a.json:2"),
        ("a.log", f"{log(URLS[:1])}secret\n{log(URLS[:1])}", "a.log:2"),
    ],
    ids=["quote", "cells", "deep", "bytes", "log"],
)
def test_scan_goes_on_after_a_malformed_row(save, name, content, place):
    scan = Scan(save(name, content), base=SITE)
    assert (len(scan.urls), scan.run.skipped) == (2, 1)
    assert f"{place}: " in scan.said and "secret" not in scan.said


def test_notices_are_capped(save):
    scan = Scan(save("a.jsonl", "x\n" * 500 + '"a"'))
    assert (scan.run.skipped, len(scan.notices)) == (500, MOST_NOTICES + 1)


@pytest.mark.parametrize(
    ("content", "candidates", "column"),
    [("from,to\n", '"from" and "to"', "TO"), ("", "column 1 and column 2", "2")],
)
def test_unclear_column(save, content, candidates, column):
    name = save("a.csv", f"{content}{SITE}/secret,{SITE}/b\n")
    with pytest.raises(UsageError, match=rf"\(candidates: {candidates}\).*--column"):
        Scan(name)
    assert Scan(name, column=column).urls == [f"{SITE}/b"]


def test_log_needs_a_base(save):
    with pytest.raises(UsageError, match="--base"):
        Scan(save("access.log", log(URLS)))


@pytest.mark.parametrize("unit", [b"a", b"\n", b"http://a.example/\n"])
def test_gzip_bomb_is_refused(save, unit):
    with pytest.raises(UsageError, match="gzip bomb"):
        Scan(save("a.gz", gzip.compress(unit * (20_000_000 // len(unit)))))


def test_repetitive_log_is_no_bomb(save):
    entry = log([f"{SITE}/health"]).replace('"x"', f'"{"x" * 200}"')
    text = "".join(entry.replace("28:29", f"{n // 60:02}:{n % 60:02}") * 200 for n in range(320))
    assert len(Scan(save("a.log.gz", gzip.compress(text.encode())), base=SITE).urls) == 64_000


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "strings.json"])
def test_truncated_gzip_keeps_what_was_read(save, name):
    urls = [f"{SITE}/{n}" for n in range(3000)]
    packed = gzip.compress(encoded(WAYS[name](urls)))
    scan = Scan(save(f"{name}.gz", packed[: len(packed) // 2]))
    assert len(scan.urls) > 1000 and scan.urls == urls[: len(scan.urls)]
    assert "truncated" in scan.said


def test_deep_json_is_exit_2_and_leaves_no_folder(urlrift, save, tmp_path):
    done = urlrift("scan", save("a.txt", SITE), save("a.json", "[" * 100_000), "--out", "run")
    assert (done.returncode, "nested" in done.stderr) == (2, True)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_secrets_stay_out_of_every_output(urlrift, save, tmp_path, records_in):
    planted = {
        "Wq7Hunter2": "http://u:{}@a.example\\@b.example/",
        "Zq8Wv3Kp": SITE + "/a b?token={}&x=%zz",
        "Jf6Rt1Ym": SITE + "/a\\b#access={}#|",
        "Bn4Xc9Lh2Gd7Sw5Qe1Tu": SITE + "/%2e%2e/{}",
    }
    urls = [url.format(secret) for secret, url in planted.items()]
    names = [save(f"in/{name}", way(urls)) for name, way in WAYS.items()]
    names.append(save("in/b.txt.gz", gzip.compress("\n".join(urls).encode())))
    save("in/broken.json", f"[{urls[0]}]")
    save("in/broken.jsonl", json.dumps(dict.fromkeys(urls)) + f'\n"{urls[0]}')
    save("in/unclear.csv", sheet([urls, urls]))
    runs = [urlrift("scan", "in", "--base", SITE, "--out", "run")]
    for name in (*FORMATS, "parquet"):
        runs.append(urlrift("report", "run", "--format", name, "-o", f"run/as-{name}"))
    runs.append(urlrift("corpus", "minimise", "in", "--base", SITE))
    assert [done.stderr for done in runs if done.returncode] == []
    logged = records_in(tmp_path / "run/disagreements.jsonl")
    assert {line["source"].rpartition(":")[0].replace(os.sep, "/") for line in logged} == {*names}
    texts = [done.stdout + done.stderr for done in runs]
    for path in filter(lambda path: path.is_file(), (tmp_path / "run").rglob("*")):
        texts.append(path.read_text("latin-1"))
        if texts[-1].startswith("PAR1"):
            texts.append(str(pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()))
    everything = "".join(texts).lower()
    assert [secret for secret in planted if secret.lower() in everything] == []
