"""Recognising a file, the options, and the account of what was read."""

import gzip
import json
from pathlib import Path

import pytest
import urlrift_corpora

from urlrift.errors import UsageError
from urlrift.store.readers import FileRead

FILES = Path(__file__).parent / "files"
EXPECTED = [json.loads(line) for line in (FILES / "expected.jsonl").read_bytes().splitlines()]
A, B = "https://a.example/x", "https://b.example/y"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("case", [c for c in EXPECTED if c["inputs"]], ids=lambda c: c["file"])
def test_sample_files(read_saved, case, pack):
    content = pack((FILES / case["file"]).read_bytes())
    read = read_saved(case["file"], content, base=case.get("base"))
    assert read.urls == case["inputs"]
    assert len(read.skips) == {"comments.txt": 2, "total.csv": 1}.get(case["file"], 0)
    assert {row.case.base for row in read.rows} == {None}


@pytest.mark.parametrize(
    "content",
    [
        (FILES / "source-code.txt").read_text(),
        f"def get(a, url, b):\n    # see\n    x = '{A}'\n    return x\n",
        f"<html>\n<body>\n<a href='{A}'>a link</a>\n</body>\n",
        f"name: site\nurl: {A}\n",
        "INFO:root:the job began\nINFO:root:the job ended\n",
        '2026/01/05 10:00:00 [error] 7#7: *1 failed, request: "GET /x HTTP/1.1", host: "a"\n',
        "apple\npear\n",
        "from models import (\n    URL,\n    Origin,\n    Request,\n)\n",
        "#pragma once\n//\n/// A note\n/// on it\nint f();\n#endif\n",
        "/*! A licence */\nvar e=f(a,b.define,c);",
        b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    ],
)
def test_what_is_no_list_is_refused_with_the_formats(read_saved, content):
    with pytest.raises(UsageError, match=r"no list of URLs.*--format text.*sitemap"):
        read_saved("a.txt", content)


def test_format_text_takes_every_line_verbatim(read_saved):
    lines = ["# a ", '{"url": "x"} ', "url ", "a b "]
    assert read_saved("a.json", "\n".join(lines), format="text").urls == lines


def test_only_spaces_after_every_line_are_padding(read_saved):
    assert read_saved("a.txt", f"{A}  \r\n{B} \r\n").urls == [A, B]
    assert read_saved("a.txt", f"{A} \n{B}\n").urls == [f"{A} ", B]


@pytest.mark.parametrize("corpus", sorted(Path(urlrift_corpora.__file__).parent.glob("*.jsonl")))
def test_own_corpora(read_saved, corpus, records_in):
    cases = [(one["input"], one.get("base")) for one in records_in(corpus)]
    assert [row.case[:2] for row in read_saved(corpus).rows] == cases


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("comments.txt", {"column": "url"}, "no columns for --column"),
        ("alb.log", {"column": "url"}, "no columns for --column"),
        ("sitemap.xml", {"column": "1"}, "no columns for --column"),
        ("total.csv", {"column": "link"}, 'no column or field "link"'),
        ("caddy.log", {"column": "link"}, 'no column or field "link"'),
        ("iis.log", {"column": "link"}, 'no column or field "link"'),
        ("total.csv", {"format": "xlsx"}, "--format says xlsx"),
        ("total.csv", {"format": "yaml"}, "the formats are text"),
        ("traefik.log", {"format": "caddy"}, "no request as caddy"),
        ("iis.log", {"base": "shop.example"}, "--base needs a scheme"),
        ("iis.log", {}, "--base https://site.example"),
    ],
)
def test_no_option_is_ignored(read_saved, name, options, cause):
    with pytest.raises(UsageError, match=cause):
        read_saved(FILES / name, **options)


def test_folder_accounts_for_each_file(read_saved, tmp_path):
    files = {
        "E2AB.2026-01-05-10.a1b2.gz": gzip.compress((FILES / "cloudfront.log").read_bytes()),
        "a.csv": (FILES / "total.csv").read_bytes(),
        "b.png": b"",
        "c.log": (FILES / "iis.log").read_bytes(),
        "d.txt": b"",
        "e.json": f'["{A}", "secret'.encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    cdn, table, image, log, empty, cut = read_saved(".").files
    assert (cdn.format, cdn.used) == ("w3c", 2)
    assert table == FileRead("a.csv", "csv", "url", 2, 1)
    assert str(table) == "a.csv: read as csv (url), 2 rows used, 1 skipped"
    assert image == FileRead("b.png", None, None, 0, 0, left_out=True)
    assert "--base" in log.problem and "no URL" in empty.problem
    assert cut.used == 1 and "broken JSON" in str(cut) and "secret" not in str(cut)


@pytest.mark.parametrize(
    ("records", "field"),
    [
        ([{"input": "search", "url": A}], "url"),
        ([{"id": 1, "request": {"url": A}}], "request.url"),
        ([{"url": A, "path": "/x", "method": "GET", "request": "I want it"}], "url"),
        ([{"target": A, "note": "x"}], "target"),
        ({"count": 1, "data": {"items": [{"link": A}]}}, "link"),
    ],
)
def test_json_field(read_saved, records, field):
    read = read_saved("a.json", json.dumps(records))
    assert (read.urls, read.files[0].field) == ([A], field)


def test_two_likely_json_fields_are_named(read_saved):
    content = json.dumps({"page_url": "/x", "referrer": B})
    with pytest.raises(UsageError, match='"page_url" and "referrer"'):
        read_saved("a.jsonl", content)
    assert read_saved("a.jsonl", column="referrer").urls == [B]


def test_strings_are_comments_only_beside_expected_results(read_saved):
    read = read_saved("a.json", json.dumps(["a note", {"input": A, "failure": True}]))
    assert (read.urls, len(read.skips)) == ([A], 1)
