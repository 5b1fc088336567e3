"""CSV files, workbooks and Parquet."""

import io
import zipfile

import openpyxl
import pytest

from urlrift.errors import UsageError

A, B, C = "https://a.example/x", "https://b.example/y", "https://c.example/z"


def workbook(*sheets):
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    ("text", "urls", "skipped"),
    [
        (f"odd\nwords\n{A}", ["odd", "words", A], 0),
        (f"Weekly report\n\n{A}\n{B}", [A, B], 1),
        (f"Site,{C}\n\nPage,Hits\n{A},1\n{B},2\nGrand total,3\nSource: the CMS", [A, B], 3),
        (f"Ziel,Klicks\n/a,1\n{A},2", ["/a", A], 1),
        (f"1,odd\n2,{A}\n3,{B}", ["odd", A, B], 0),
        (f"url,n\n{A},1\nurl,n\n,2\n{B},3", [A, B], 2),
        (f"url,n,\njava script:x,,\n{A},1,", ["java script:x", A], 0),
    ],
)
def test_every_row_is_used_or_counted(read_saved, name, text, urls, skipped):
    rows = [line.split(",") for line in text.split("\n")]
    read = read_saved(name, text if name == "a.csv" else workbook(rows))
    assert (read.urls, len(read.skips)) == (urls, skipped)


@pytest.mark.parametrize(
    ("name", "text", "question"),
    [
        ("a.csv", f"input,url\n{A},{B}", '"input" and "url"'),
        ("a.csv", f"path,referrer\n/x,{B}", '"path" and "referrer"'),
        ("a.csv", f"{A}?ids=1,2\n{B}?ids=3,4", "--column 1.*--format text"),
        ("a.txt", f"{A},1\n{B},2\n{C},3", "--column 1.*--format text"),
    ],
)
def test_ambiguous_table_is_asked_about(read_saved, name, text, question):
    with pytest.raises(UsageError, match=question):
        read_saved(name, text)


def test_commas_in_urls(read_saved):
    urls = [f"{A}?ids=1,2", f"{B}?ids=3,4"]
    assert read_saved("a.txt", "\n".join(urls)).urls == urls
    assert read_saved("a.csv", "\n".join(["Page", *urls])).urls == urls
    assert read_saved("a.csv", "a.example,1\nb.example,2", column="1").urls == [
        "a.example",
        "b.example",
    ]
    read = read_saved("a.csv", f"url,note\n{A},\n{B},\n{C}?ids=1,2,")
    assert (read.urls, [skip.source for skip in read.skips]) == ([A, B], ["a.csv:4"])


@pytest.mark.parametrize("text", [f"secret,page\n{A},x", f"my secret link\n{A}"])
def test_first_row_that_may_be_data_is_counted_and_not_quoted(read_saved, text):
    read = read_saved("a.csv", text)
    assert (read.urls, len(read.skips), read.files[0].field) == ([A], 1, "column 1")
    assert "secret" not in repr(read.items)


def test_each_sheet_is_a_table(read_saved):
    content = workbook([["About"], ["Made in May"]], [["url"], [A]], [], [["n", "Link"], [1, B]])
    read = read_saved("a.xlsx", content)
    sources = [(row.case.input, row.source) for row in read.rows]
    assert sources == [(A, "a.xlsx#2:2"), (B, "a.xlsx#4:2")]
    assert (read.files[0].field, len(read.skips)) == ("url, Link", 2)


def test_captions_of_hyperlinks_are_no_urls(read_saved):
    with pytest.raises(UsageError, match="--column"):
        read_saved("a.xlsx", workbook([["url"], ["Click here"]]))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"</row>", lambda: b" " * 20_000_000 + b"</row>", "packed over"),
        (b"</row>", lambda: b"<c/>" * 200_000 + b"</row>", "too many tags"),
        (b"</row>", lambda: b"</row>" + b'<row><c r="XFD2"/></row>' * 2000, "too many cells"),
        (b'<row r="2"', lambda: b'<row r="2000000000"', "1,048,576 rows"),
        (b"<worksheet", lambda: b'<!DOCTYPE a [<!ENTITY a "b">]><worksheet', "XML bomb"),
        (b"</row>", lambda: b"</secret>", "damaged"),
    ],
)
def test_bad_workbook_is_refused(read_saved, old, new, cause):
    good, out = zipfile.ZipFile(io.BytesIO(workbook([["url"], [A]]))), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(old, new(), 1))
    with pytest.raises(UsageError, match=cause):
        read_saved("a.xlsx", out.getvalue())


@pytest.mark.parametrize(("length", "rows"), [(70_000_000, 1), (1_000_000, 1000), (1, 3_000_000)])
def test_parquet_bomb_is_refused(read_saved, length, rows):
    arrow, out = pytest.importorskip("pyarrow"), io.BytesIO()
    urls = arrow.DictionaryArray.from_arrays(arrow.repeat(0, rows), ["a" * length])
    pytest.importorskip("pyarrow.parquet").write_table(
        arrow.table({"url": urls}),
        out,
        compression="zstd",
        store_schema=False,
        dictionary_pagesize_limit=1 << 30,
    )
    with pytest.raises(UsageError, match="Parquet bomb"):
        read_saved("a.parquet", out.getvalue())
