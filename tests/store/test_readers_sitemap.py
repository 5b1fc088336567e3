import pytest

from urlrift.errors import UsageError

URL = "https://a.example/é?a&b"
LOC = URL.replace("&", "&amp;")
PLAIN = f"<urlset><url><loc>{LOC}</loc></url></urlset>"


@pytest.mark.parametrize(
    "content",
    [
        f"<sitemapindex><sitemap><loc>\n <![CDATA[{URL}]]>\n</loc></sitemap></sitemapindex>",
        f'<s:urlset xmlns:s="urn:s"><s:url><s:loc>{LOC}</s:loc></s:url></s:urlset>',
        PLAIN.replace("<loc>", "<image:image><image:loc>/i</image:loc></image:image><loc>"),
        f'\n\n<?xml version="1.0"?><!-- made today -->{PLAIN}',
        f'<?xml version="1.0" encoding="ISO-8859-1"?>{PLAIN}'.encode("latin-1"),
        f'<?xml version="1.0" encoding="UTF-8"?>{PLAIN}'.encode("utf-16"),
    ],
)
def test_same_url_however_written(read_saved, content):
    assert read_saved("map", content).urls == [URL]


def test_rows_before_a_fault_are_kept_with_their_lines(read_saved):
    read = read_saved("a.xml", f"\n<urlset>\n<url/>\n<url><loc>{LOC}</loc></url>\n<url>a&b;c")
    assert [item.source for item in read.items[:2]] == ["a.xml:3", "a.xml:4"]
    assert read.urls == [URL] and "broken XML on line 5" in read.files[0].problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f'<!DOCTYPE urlset [<!ENTITY a "b">]>{PLAIN}', "XML bomb"),
        (f'<!DOCTYPE urlset [<!ENTITY a SYSTEM "other.txt">]>{PLAIN}', "XML bomb"),
        ("<urlset>" + "<a>" * 300, "nested"),
        ('<urlset a="' + "a" * 2_000_000, "tag or comment of over"),
        ('<?xml version="1.0"?><project/>', "no sitemap"),
    ],
    ids=["entity", "external", "deep", "long", "other"],
)
def test_refused(read_saved, content, cause):
    with pytest.raises(UsageError, match=cause):
        read_saved("a.xml", content)
