import json

import pytest

from urlrift.model import URL_COMPONENTS

BACKSLASH = "http://a.example\\@b.example/"


def explained(urlrift, *args):
    return json.loads(urlrift("explain", "--json", *args).stdout)


def test_an_international_url(urlrift):
    out = urlrift("explain", "https://商店.example/商品/咖啡豆?规格=中包#评价").stdout
    facts = {line[:20].strip(): line[20:] for line in out.splitlines()}
    assert facts["Host header"] == facts["Host in ASCII"] == "xn--czrs0t.example"
    assert facts["Host in Unicode"] == "商店.example"
    assert facts["Request target"] == (
        "/%E5%95%86%E5%93%81/%E5%92%96%E5%95%A1%E8%B1%86?%E8%A7%84%E6%A0%BC=%E4%B8%AD%E5%8C%85"
    )
    # A spelling takes a line, not a block, and a filled-in default port takes nothing.
    assert "\nurllib, yarl, furl, ref-whatwg\n" in out
    assert '"xn--czrs0t.example" in yarl and ref-whatwg' in out
    assert "443" not in out


def test_two_hosts_and_an_unstable_parser(urlrift):
    out = urlrift("explain", BACKSLASH).stdout
    assert "high     host: urllib, furl  ≠  rfc3986, ref-whatwg\n" in out
    assert "medium   unstable: rfc3986\n" in out
    assert 'rfc3986 writes "http://a.example%5C@b.example/", and reads that as' in out
    assert "https://url.spec.whatwg.org/#" in out


def test_references_judge_from_off_the_panel(urlrift):
    record = explained(urlrift, "http://0x7f.1/", "-p", "urllib", "-p", "yarl")
    assert record["follows"] == {"urllib": ["rfc3986"], "yarl": ["rfc3986"]}
    assert record["verdict"] == "The standards differ here; urllib and yarl follow RFC 3986."
    assert record["disagreements"] == []


def test_a_base(urlrift):
    record = explained(urlrift, "r", "--base", "http://a.example/p//q", "-purllib", "-pref-rfc")
    assert record["follows"] == {"urllib": [], "ref-rfc": ["rfc3986", "whatwg"]}
    assert record["disagreements"] == [
        {
            "component": "path",
            "kind": "value",
            "severity": "medium",
            "groups": [["urllib"], ["ref-rfc"]],
        }
    ]


def test_a_piped_parser_reads_what_the_first_wrote(urlrift):
    record = explained(urlrift, "http://ａ.example/x/../y", "-purllib", "-pyarl>urllib")
    assert record["readings"]["urllib"]["host"] == "ａ.example"
    assert record["readings"]["yarl>urllib"]["host"] == "a.example"
    assert record["readings"]["yarl>urllib"]["path"] == "/y"


@pytest.mark.slow
def test_only_what_was_compared_is_said_to_agree(urlrift, fake):
    url, components = "http://a.example/?x=1", list(URL_COMPONENTS)
    assert "The parsers agree." in urlrift("explain", url, "-purllib", "-pyarl").stdout
    for args, name, missed in [
        (["-purllib"], "urllib", components),
        (["-purllib", "-p", fake("sound"), "--base", url], fake("sound"), components),
        (["-purllib", "-p", fake("host_only")], fake("host_only"), components[:2] + components[3:]),
    ]:
        out = urlrift("explain", url, *args).stdout
        assert "Not compared: " in out and "parsers agree" not in out and " none" not in out
        assert explained(urlrift, url, *args)["not_compared"][name] == missed


def test_parsers_that_write_another_url_do_not_agree(urlrift):
    out = urlrift("explain", "app://?x", "-purllib", "-pref-rfc").stdout
    assert '"app:?x" by urllib' in out and "parsers agree" not in out


def test_the_middle_of_a_long_value_is_shown(urlrift):
    out = urlrift("explain", f"http://a.example/{'x' * 99}/%2e/{'y' * 99}").stdout
    assert f'* path     "/{"x" * 99}/{"y" * 99}"' in out


def test_hostile_input_stays_text(urlrift):
    result = urlrift("explain", "http://a.example/[red]\x1b[2J\x9b\u202e\r:smile:?%251b%1b\\t\t")
    assert result.returncode == 0
    assert result.stdout.replace("\n", "").isprintable()
    assert r'/[red]\u{1B}[2J\u{9B}\u{202E}\r:smile:?%251b%1b\u{5C}t\t"' in result.stdout
