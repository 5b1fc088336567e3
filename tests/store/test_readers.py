import json

import pytest

from urlrift.model import MAX_INPUT_LENGTH, Case
from urlrift.store.readers import Row, TooLong, read_rows

URLS = ["http://a.example/é😀", " http://a.example/a b ", "http://a.example/\u2028\x0c\x85\tx"]
OBJECTS = [json.dumps({"input": url}, ensure_ascii=False) for url in URLS]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def rows(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(name))

    return rows


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
@pytest.mark.parametrize(("name", "lines"), [("a.txt", URLS), ("a.jsonl", OBJECTS)])
def test_same_cases_however_saved(read, name, lines, mark, encoding, end):
    text = mark + end.join(["", lines[0], "  ", *lines[1:]])
    expected = [Row(Case(url), f"{name}:{n}") for url, n in zip(URLS, (2, 4, 5), strict=True)]
    assert read(name, text.encode(encoding)) == expected


@pytest.mark.parametrize("name", ["cases", "a.txt", "A.JSONL", "a.json"])
def test_json_lines_under_any_name(read, name):
    assert [row.case.input for row in read(name, "\n".join(OBJECTS))] == URLS


def test_lines_across_chunks(read):
    urls = [f"http://é.example/{n}" for n in range(9000)]
    assert [row.case.input for row in read("a.txt", "\r\n".join(urls))] == urls


@pytest.mark.parametrize("length", [MAX_INPUT_LENGTH + 1, 3_000_000])
def test_long_line_is_skipped_alone(read, length):
    url = "/".ljust(MAX_INPUT_LENGTH, "a")
    rows = read("a.txt", "\n".join([url, "b" * length, "c"]))
    longest = Row(Case(url), "a.txt:1")
    assert rows == [longest, TooLong("a.txt:2"), Row(Case("c"), "a.txt:3")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '\n{"input": "secret', "a.jsonl:2: broken JSON"),
        ("a.jsonl", '["secret"]', "a.jsonl:1: not a JSON object"),
        ("a.jsonl", '{"note": "secret"}', "a.jsonl:1: no URL column"),
        ("a.jsonl", '{"input": "secret", "base": 1}', 'a.jsonl:1: "base"'),
        ("a.json", '[\n{"input": secret', "a.json: broken JSON"),
        ("a.json", '[["secret"]]', "a.json:1: not a JSON object"),
        ("a.json", '[{"note": "secret"}]', "a.json:1: no URL column"),
        ("a.json", '[{"input": "secret", "href": "", "protocol": ""}]', "a.json:1: the expected"),
        ("a.txt", b"/secret\xe9", "a.txt:1: not UTF-8"),
    ],
)
def test_bad_row_is_named_but_not_quoted(read, name, content, message):
    [skip] = read(name, content)
    assert str(skip).startswith(message)
    assert "secret" not in str(skip)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encoding_that_would_be_misread_is_refused(read, encoding):
    [skip] = read("a.txt", "http://a.example/\n".encode(encoding))
    assert "save the file as UTF-8" in skip.reason
