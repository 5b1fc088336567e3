import random
import re
import subprocess
import sys
from urllib.parse import quote

import pytest

from urlrift.model import Build, Case
from urlrift.store.masking import leaks, mask, mask_text
from urlrift.triage import marks
from urlrift.triage.constructs import SAMPLE_TEXTS
from urlrift.triage.frames import SAMPLE_CASES

SYMBOLS = "!$&'()*+,;=:@/?#[]\\|^{}<>\"`~_-. "
# As if there were a finding about every symbol in every slot.
EVERY_SYMBOL = [
    Case(url.format(symbol))
    for symbol in SYMBOLS
    for url in ("http://u{0}v@a{0}b.example/", "http://a.example/x{0}y?k=x{0}y#x{0}y")
]


def masked(url, *shown, host_disputed=False):
    return mask(Case(url), map(Case, shown), host_disputed).input


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://u:pä5@a.example:81/p?k=v1&j=w#f2", "http://x:xx0@a.example:81/x?x=x0&x=x#x0"),
        ("https://www.example.com/a/../b/%2e/", "https://www.example.com/x/../x/%2e/"),
        ("https://t0k.api.example.co.uk./", "https://x0x.xxx.example.co.uk./"),
        ("https://tenant.github.io/", "https://xxxxxx.github.io/"),
        ("https://key.bücher.test/", "https://xxx.bücher.test/"),
        ("https://key.example.xn--p1ai/", "https://xxx.example.xn--p1ai/"),
        ("http://key.onion/", "http://xxx.xxxxx/"),
        ("http://vault.corp:8200/", "http://xxxxx.xxxx:0000/"),
        ("http://admin:1234", "http://xxxxx:0000"),
        ("http://example.com:123456/", "http://xxxxxxx.xxx:000000/"),
        ("http://example.com:1234/y@a.example/", "http://xxxxxxx.xxx:0000/xxxxxxxxxxx/"),
        ("http://localhost:8000/", "http://localhost:8000/"),
        ("http://192.0.2.7:81/", "http://0.0.0.0:81/"),
        ("http://[2001:db8::7]:81/", "http://[::]:81/"),
        ("http://3221225985/", "http://0000000000/"),
        ("t0ken://example.com:81/", "x0xxx://xxxxxxx.xxx:00/"),
        ("postgres://me:pw@db.example:5432/app", "postgres://xx:xx@db.example:5432/xxx"),
        ("s3://bucket.io/key", "s3://xxxxxx.xx/xxx"),
        ("Server=db;Pwd=a!1", "xxxxxxxxxxxxxxxx0"),
        ("data:text/plain,%70%31", "data:xxxx/xxxxxxxxxxxx"),
        ("//example.com/k", "//example.com/x"),
        ("example.com/k", "xxxxxxxxxxx/x"),
        ("", ""),
    ],
)
def test_only_what_is_harmless_stays(url, expected):
    assert masked(url) == expected


def test_a_disputed_host_goes_with_its_port():
    assert masked("http://example.com:81/", host_disputed=True) == "http://xxxxxxx.xxx:00/"


def test_the_base_and_a_built_value_are_masked():
    joined = mask(Case("../t0k", "https://u:pw@k.example.com/p"))
    assert joined == Case("../x0x", "https://x:xx@x.example.com/x")
    built = mask(Case("http://a.example/p", None, Build("user", "p/?#!7🔑")))
    assert built == Case("http://a.example/x", None, Build("user", "xxxxx0x"))


@pytest.mark.parametrize(
    ("url", "shown", "expected"),
    [
        ("/a|b|c;d", "http://a.example/x|y", "/x|xxxxx"),
        ("/a^b", "http://a.example/x|y", "/x^x"),
        ("/a^b|c", "http://a.example/x|y", "/xxx|x"),
        ("/a%3Bb%41", "http://a.example/x%2Fy", "/x%3Bxxxx"),
        ("/%70%77", "http://a.example/x%61y", "/%61xxx"),
        ("/пароль", "http://a.example/xüy", "/üxxxxx"),
        ("/KEY", "http://a.example/xXy", "/Xxx"),
        ("//u:a^b@b.test/", "http://u|v@a.example/", "//x:x|x@b.test/"),
        ("//u:a|b@b.test/c|d", "http://a.example/x|y", "//x:xxx@b.test/x|x"),
        ("C:/key", "HTTP://a.example/", "X:/xxx"),
        ("app://key/", "app://a.example/", "app://xxx/"),
    ],
)
def test_one_token_of_a_findings_kind_stays(url, shown, expected):
    assert masked(url, shown) == expected


def test_a_password_of_symbols_is_not_spelled_by_findings_about_them():
    chooser = random.Random(1)
    places = ["http://u:{}@b.test/", "http://u:{}", "/p{}", "/?pw={}", "/#{}", "Pwd={}"]
    for _ in range(3000):
        password = "".join(chooser.sample(SYMBOLS, 8))
        url = chooser.choice(places).format(password)
        text = mask(Case(url), EVERY_SYMBOL).input
        longest = 5 if "." in password else 3  # it may be a dot segment
        assert not any(password[n : n + longest + 1] in text for n in range(8 - longest)), url


def test_no_letter_or_digit_stays_whatever_stands_around_it():
    chooser = random.Random(1)
    openings = ["http://", "http://", "//", "", "http:", "http:\\\\", " ws://", "git://", "file://"]
    words = ["q7z", "Q", "9753", "ж", "🔑", "%71", "%D0%B6", "%2571", "\u0667", "ｑ"]
    for _ in range(4000):
        pieces = (chooser.choice(words) + chooser.choice(SYMBOLS + "//::@..\t") for _ in range(6))
        url = chooser.choice(openings) + "".join(pieces)
        text = mask(Case(url), EVERY_SYMBOL).input
        assert text.isascii() and not re.search("[qzQ1-9]", text), url


def test_the_suffix_list_is_loaded_only_for_a_host_that_needs_it():
    code = (
        "import sys; from urlrift.store.masking import Case, mask;"
        "mask(Case('http://a.example/')); sys.exit('publicsuffixlist' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_text_keeps_its_punctuation():
    assert mask_text("pä5-w") == "xx0-x"


@pytest.mark.parametrize(
    ("reduced", "private"),
    [
        ("http://a.example/?k=hunter2", "http://b.test/?pw=hunter2"),
        ("http://a.example/?k=hxn2", "http://b.test/?pw=hunter2"),
        ("http://a.example/q7", "http://b.test/r/q7"),
        ("http://k3y-9f2-b7c/", "http://K3Y-9F2-B7C/x@b.test/"),
        ("http://a.example:1001/", "http://admin:1001/"),
        ("http://10.9.8.7/", "http://10.9.8.7/p"),
        ("http://t0k.example/", "http://t0k.b.test/"),
        ("t0k://a.example/", "t0k://b.test/"),
        ("http://u:!$*@a.example/", "http://bob:!$*(@b.test/"),
        ("http://u:%21%24%2A@a.example/", "http://bob:!$*(@b.test/"),
        ("http://a.example/?k=:#@=", "http://b.test/?pw=:#@="),
        ("http://u:🔑🐴@a.example/", "http://bob:🔑🐴🔋@b.test/"),
        ("http://a.example/" + quote("ключ"), "http://b.test/КЛЮЧ"),
        ("http://a.example/key", "http://b.test/%6B%65%79"),
        ("http://xn--j1ac0b1a.example/", "http://ключ.b.test/"),
        ("http://ключ.example/", "http://xn--j1ac0b1a.b.test/"),
        ("http://key.example/", "http://ｋｅ\tｙ.b.test/"),
    ],
)
def test_a_reduced_case_that_spells_a_secret_leaks(reduced, private):
    assert leaks(Case(reduced), Case(private))


def test_a_secret_leaks_from_and_into_any_part_of_a_case():
    parts = [Case("z", "http://b.test/t0ken"), Case("//b.test/", None, Build("query", "t0ken"))]
    assert all(leaks(reduced, private) for reduced in parts for private in parts)


@pytest.mark.parametrize(
    ("reduced", "private"),
    [
        ("http://a.example\\@b.example/", "http://a.example\\@b.example/"),
        ("http://bücher.test/", "http://bücher.test/?k=v"),
        ("http://a.example:8443/", "https://b.test:8443/p"),
        ("http://a.example/x文y", "http://b.test/文字"),
        ("http://a.example/x%C3%A9y", "http://b.test/caf%C3%A9"),
        ("http://u[v@a.example/x|y", "http://bob[1]@b.test/a|b"),
        ("http://a.example/admin", "http://b.test/p"),
        ("git://a.example/", "git://b.test/repo"),
    ],
)
def test_what_is_public_or_the_findings_own_does_not_leak(reduced, private):
    assert not leaks(Case(reduced), Case(private))


def test_stock_cases_never_leak():
    probes = [one.probe for key in (*SAMPLE_TEXTS, *SAMPLE_CASES) for one in marks.samples(key)]
    assert len(probes) > 100
    assert [case for case in probes if leaks(case, case)] == []


def test_the_words_of_a_public_case_do_not_leak():
    reduced, private = Case("https://a.example/api/x|y"), Case("https://b.test/api/t0k|n")
    assert leaks(reduced, private)
    assert not leaks(reduced, private, [Case("https://a.example/api/")])
