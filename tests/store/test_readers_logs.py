import json
from pathlib import Path

import pytest

from urlrift.errors import UsageError

FILES = Path(__file__).parent / "files"
BASE, SITE = "https://base.example", "https://a.example"
TIME = "[05/Jan/2026:10:00:00 +0000]"
CDN = "#Fields: x-edge-location cs-protocol x-host-header cs-uri-stem cs-uri-query\n"
BALANCER = "2026-01-05T10:00:00.000000Z lb 192.0.2.1:1 192.0.2.2:80 0.1 0.1 0.1 200 200 0 5"


def server(target, before="192.0.2.1 - -"):
    return f'{before} {TIME} "GET {target} HTTP/1.1" 200 5 "https://ref.example/" "x"'


def caddy(**request):
    return json.dumps({"request": {"host": "a.example", "uri": "//x", **request}})


@pytest.mark.parametrize(
    ("content", "base", "url"),
    [
        (server(r"//x\xFF\xC3\xA9\x22"), BASE, f'{BASE}//x%FFé"'),
        (server(r"/\"\\\u001B"), BASE, f'{BASE}/"\\\x1b'),
        (server("//x", "a.example:443 192.0.2.1 - -"), None, f"{SITE}//x"),
        (server("//x", "a.example:8443 192.0.2.1 - -"), BASE, f"{SITE}:8443//x"),
        (server("//x", "192.0.2.1 a.example -"), BASE, f"{SITE}//x"),
        (f'192.0.2.1:1 {TIME} in be/a 0/0/1 200 5 - - "GET //x HTTP/1.1"', BASE, f"{BASE}//x"),
        (rf'{BALANCER} "GET {SITE}:443/a\b HTTP/1.1" "x" - -', None, rf"{SITE}:443/a\b"),
        (f"{CDN}A\thttps\ta.example\t//x%2520%5C%2F\tq=%20", None, f"{SITE}//x%20\\%2F?q=%20"),
        ('#Fields: c-ip cs(User-Agent) cs-uri\n- "a b" "a.example//x"', BASE, f"{SITE}//x"),
        ("#Fields: cs-uri-stem s-port cs-host\n//x 443 a.example", None, f"{SITE}//x"),
        (caddy(tls={"version": 772}), "http://base.example", f"{SITE}//x"),
        (caddy(), None, "http://a.example//x"),
        (f"2026/01/05 10:00:00\tINFO\thttp.log\thandled request\t{caddy()}", BASE, f"{SITE}//x"),
        (f"web-1  | {caddy()}", BASE, f"{SITE}//x"),
        ('{"RequestAddr":"a.example:81","RequestPath":"//x"}', BASE, f"{SITE}:81//x"),
        ('{"request":"GET //x HTTP/1.1","http_referer":"http://b.example"}', BASE, f"{BASE}//x"),
        ('{"scheme":"https","host":"a.example","uri":"//x","args":"q"}', None, f"{SITE}//x?q"),
        ('{"uri":"/x","request_uri":"//x?q","args":"q"}', BASE, f"{BASE}//x?q"),
        (b'{"request_uri":"/\xff\\""}', BASE, f'{BASE}/%FF"'),
        (r'{"request_uri":"/\x22\xC3\xA9\xFF"}', BASE, f'{BASE}/"é%FF'),
    ],
)
def test_request_becomes_its_url(read_saved, content, base, url):
    read = read_saved("a.log", content, base=base)
    assert [row.case[:2] for row in read.rows] == [(url, None)]


def test_fields_may_change_within_a_w3c_log(read_saved):
    text = "#Fields: cs-uri-stem c-ip\n/a -\n/cut\n#Fields: cs-uri-query cs-uri-stem\nq /b\n"
    read = read_saved("a.log", text, base=BASE)
    assert (read.urls, len(read.skips)) == ([f"{BASE}/a", f"{BASE}/b?q"], 1)


def test_cloudfront_entries_without_their_header(read_saved):
    entries = (FILES / "cloudfront.log").read_text().split("\n", 2)[2]
    assert read_saved("a.log", entries).urls == read_saved(FILES / "cloudfront.log").urls


def test_other_messages_are_counted(read_saved):
    read = read_saved("a.log", '{"msg":"starting"}\n' * 150 + f'{caddy()}\n{{"msg":"x"}}')
    assert (read.files[0].format, len(read.urls), len(read.skips)) == ("caddy", 1, 151)


def test_field_that_only_later_entries_have(read_saved):
    text = '{"method":"GET","path":"/"}\n' * 150 + '{"method":"GET","path":"/","query":"q"}'
    assert read_saved("a.log", text, base=BASE).urls[-1] == f"{BASE}/?q"


def test_column_picks_another_field(read_saved):
    assert read_saved(FILES / "traefik.log", column="ServiceURL").urls[0].endswith(":8080")
    assert read_saved(FILES / "cloudfront.log", column="cs(Referer)").urls[0].endswith("/one")
    own = read_saved("a.log", '{"r":"//x"}', format="json-log", column="r", base=BASE)
    assert own.urls == [f"{BASE}//x"]


def test_missing_base_is_an_error_even_after_some_rows(read_saved):
    with pytest.raises(UsageError, match="--base"):
        read_saved("a.log", f"{server(SITE)}\n{server('/x')}")
