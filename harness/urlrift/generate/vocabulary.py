"""What the generators build from: tokens, and whole texts for each slot of a URL.

A list's leading entries, up to `|`, are one of each kind. The sweep of pairs uses only those.
"""

from typing import NamedTuple


class Words(NamedTuple):
    typical: tuple[str, ...]
    every: tuple[str, ...]


def _words(text: str, *more: str) -> Words:
    """Split at white space. `∅` is the empty text and `␣` a space."""
    first, _, rest = text.replace("∅", "\uf8ff").partition(" | ")

    def split(part: str) -> tuple[str, ...]:
        return tuple(w.replace("\uf8ff", "").replace("␣", " ") for w in part.split())

    return Words(split(first), split(first) + split(rest) + more)


ASCII = tuple(chr(code) for code in range(128) if not chr(code).isalnum())
ESCAPES = (
    *(f"%{ord(character):02X}" for character in (*ASCII, *"aA0")),
    *"%2f %0a %2e %5c %7e %3a %FF %80 %C3 %C3%BC %c3%bc %E4%B8%AD %F0%9F%98%80 %C2%AD".split(),
    *"%C2%85 %C0%AF %ED%A0%80 %EF%BF%BD %EF%BC%8F %E3%80%82 %252F %2541 %25252F".split(),
    *"%2520 %2525 %2 %zz %%32%35 %u002F %+1 %-1 %2\uff26".split(),
)
# One or two from each class that Unicode, IDNA or a language's string functions treat apart.
UNICODE = tuple(
    "\xfc\xe9\xdc\u4e2d\u0430\u03b1\xdf\u03c2\u03a3\u1e9e\u0130\u0131\u017f\u212a"  # letters, case
    "\uff41\uff11\ufb01\u2460\xaa\xb2\u2167\u2122\u24d0\U0001d41a"  # compatibility forms
    "\xad\u200b\u200c\u200d\u2060\u2064\u034f\u180e\ufe0f\ufeff"  # invisible
    "\u3002\uff0e\uff61\u2024\u2026\u2488"  # dots
    "\uff0f\uff20\uff1a\uff03\uff1f\uff05\uff3c\uff3b\u2100\u2044\ufe6b\u2048"  # delimiters
    "\x80\x85\xa0\u2003\u2028\u3000"  # blanks and controls
    "\u05d0\u0627\u0661\u0967\u202e\u200e"  # direction and digits
    "\u0301\u0338\u094d\xb7\u2603\u2260\U0001f600"  # marks and symbols
    "\ue000\ufffd\uffff\U000e0041\U0010ffff\ud800\udc80"  # private, unassigned, surrogates
)
SEQUENCES = (
    *r"X 0 .. /. /.. ../ // \\ /\ \@ @@ :: :@ :// #@ ?@ [] ][ [::1] -- xn-- && ==".split(),
    *(";a=b", "&amp;", "\r\n", "e\u0301", "%0D%0A", "..;", "{x}", "$x", "%s"),
)
TOKENS = ASCII + ESCAPES + UNICODE + SEQUENCES
TYPICAL_TOKENS = (
    *'\\\t\0 "[%!;@:+_X\xfc\ud800',
    *"%2F %20 %25 %00 %FF %C3%BC %61 %252f".split(),
)
TYPICAL_HOST_TOKENS = tuple("\xdf\uff41\xad\u3002\u2603\u200d\uff0f\u05d0\u0301\ufffd")

SCHEMES = _words(
    "https file foo HTTP a.b 1a | http ws wss ftp ssh git git+ssh gopher ldap sftp svn telnet "
    "mailto data javascript blob urn tel view-source Http FILE x ∅ a_b +a a-1 h2"
)
SLASHES = _words(r"/ ∅ /// \\ | // //// \ /\ \/ //\ \\\ /./ //./")
USERINFOS = _words(
    "u u:p ∅ :p u: u@v | : u:p:q u:p@q @ a.example a.example:81 u%40v u%3Av u:%2F [::1] u:[p] U:P"
)
HOSTS = _words(
    "∅ localhost 192.0.2.1 0xc0.0.2.2 192.0.514 192.0.2.300 [2001:db8::2] [2001:db8::2%25z] "
    "[v7.b] [b.example] b.example. b..example xn--bcher-kva.example xn--b.example b.example[::2] "
    "[::2 | b.example A.Example a a.b.c.example LOCALHOST localhost. . .. .b.example -b.example "
    "b-.example ab--c.example _b.example *.example 1a.example b.1 b.0x b.0x1g 1.example "
    "0 1 0x 0x7f.1 127.1 3221225986 0xC0000202 030000001002 0300.0.2.2 192.0.2.02 192.0.2.08 "
    "192.0.2.2. 192.0.2.2.. 192.0.2.2.2 192..2.2 256.0.2.2 4294967296 0x100000000 0.0.0.0 "
    "192.0.2.-1 192.0.2.+1 192.0.2.1_0 192.0.2.%32 1e3 "
    "[::] [::1] [2001:DB8::A] [2001:db8:0:0:0:0:0:2] [2001:0db8::0002] [1:0:0:2:0:0:0:3] "
    "[1:2:3:4:5:6:7::] [::2:3:4:5:6:7:8] [1:2:3:4:5:6:7] [1:2:3:4:5:6:7:8:9] [1::2::3] [:::] [:1] "
    "[::12345] [::g] [::ffff:192.0.2.2] [::192.0.2.2] [::ffff:c000:202] [::ffff:192.0.2] "
    "[::ffff:192.0.2.02] [::ffff:0xc0.0.2.2] [::ffff:192.0.2.256] [fe80::2%z] [fe80::2%25] "
    "[fe80::2%] [fe80::2%25Z] [fe80::2%2541] [fe80::2%25%41] [fe80::2%25a.example] [::%32] "
    "[v7.b:c] [V7.b] [v.b] [vg.b] [v7.] [v7.b.example] [] [:] [192.0.2.2] [[::2]] [::2]] [::2]b "
    "[::2].example [::2]81 [::2][::3] ::2 ::2] ][ [␣::2] 2001:db8::2 "
    "XN--BCHER-KVA.example b.xn--bcher-kva.example xn--fa-hia.example xn--.example xn--b-.example "
    "xn---9ca.example xn--n3h.example xn--ü.example b.xn--b.example xn--bcher-kva.ü.example "
    "bücher.example BÜCHER.example 商店.example \u05d0\u05d1.example 1.\u05d0.example",
    *("b" * length + ".example" for length in (63, 64)),
    "\xfc" * 60 + ".example",
    ("b" * 62 + ".") * 4 + "example",
)
PORTS = _words(
    "81 80 ∅ 0 082 65537 +82 x | 443 21 22 1 8080 32768 65535 00 080 0000000082 99999 4294967378 "
    "18446744073709551698 -2 -0 +0 +80 8_2 ␣82 82␣ 82x 0x52 8e1 82.0 82:83 :82 82: x:82 %38%32 "
    "\uff18\uff12 \u0668\u0662 \xb2",
    "0" * 40 + "82",
    "9" * 4400,
)
PATHS = _words(
    "∅ /p /p/ /p//q /p/../q /p/%2E%2E/q /c:/p //p | /p/q /p/q/r/s/t/u/v/w /P /p1 /p.q /p-q /. /.. "
    "/p/. /p/.. /p/./q /../p /p/../../q /p/... /p/..q /.p /p/%2e/q /p/.%2e/q /p/%2e./q /p/%2e%2e "
    "/p/q/%2E%2E/../r /p/%252e%252e/q /p/..%2Fq /p/..;/q /p/..\\q /p//../q /.//p /p/..//q // ///p "
    "/p;k=v /p;k=v/q /p:q /@p /~p /c|/p /C: /c:/../p /* /index.html /admin /http://b.example/",
    "/" + "p" * 300,
    "/" + "p" * 2100,
)
QUERIES = _words(
    "k=v ∅ k k= k=v&k=w k=v&&j=w | k=v&j=w j=w&k=v&a=1 =v = & k=v& &k=v k=&j k==v k=v=w k=v;j=w "
    "k=v+w k+j=v k[]=v k[j]=v k.j=v K=V k=1 k=v?j=w ?k k=http://b.example/p?j=w k=%26j%3Dw k=/../p",
    "k=" + "v" * 300,
    "&".join(f"k{n}=v" for n in range(40)),
)
FRAGMENTS = _words("f ∅ | f#g # f?g ?k=v k=v k=v&j f?k=v /f/../g !/f F :~:text=f @b.example/")
BLANKS = (" ", "\0", "\t", "\n", "\r\n", "\x1f", "\x0b", "\x7f", "\xa0", "\ufeff", "\u2028")

# URLs with no authority, and references.
OPENINGS = _words(
    "∅ / foo: foo:/ file: file:/// foo:/// // | mailto: data: javascript: blob: urn: file:/ "
    "file://// ./ ../ ? # : /// \\\\ /\\ blob:http:// view-source:http://"
)
REFERENCES = _words(
    "r /r ∅ ?j ? #g //b.example/r ../r ///b.example/r http:r http://b.example/r | "
    ". .. ./ ../ ./r ../../../r r/ r/. r/.. r/../s r//s .//r ..//r /. /.. /../r /./r /r/../s # "
    "?j#g ; ;j r;j r?j/../s %2e%2e/r %2e/r r:s ./r:s :r 1:r c:/r c|/r // /// //b.example "
    "//b.example?j //u@b.example:82 //b.example/r/../s ////b.example \\r \\\\b.example "
    "/\\b.example \\/b.example ..\\r http: http:// http:/r http:?j http:../r HTTP:r https:r "
    "https:/b.example foo:r file:r http://b.example/r/../s foo://b.example/r/../s @b.example "
    ".b.example b.example:82"
)
BASES = _words(
    "http://a.example/p/q?k=v http://a.example/p//q foo://a.example/p/q http://a.example "
    "file:///p/q foo:/p/q foo:p http://a.example/p/q#f | http://a.example/ http://a.example/p/q/ "
    "https://u:p@a.example:81/p/q http://a.example/p/../q/r http://a.example/p/.. "
    "http://a.example?k http://a.example/p;k/q;j http://a.example//p http://a.example/p/q? "
    "http://[::1]/p ws://a.example/p HTTP://A.example/p file:///c:/p file://a.example/p foo: "
    "foo:?k foo:p/q foo://a.example foo:///p mailto:u@a.example //a.example/p/q /p/q"
)
BUILD_VALUES = (
    *"v a/b /a a/ .. . ../a &page=9 a=b a;b # ? a:b a@b a+b % %25 %2F %zz [a] \\ ü".split(),
    *("", " ", "a b", "咖啡 & 茶", "a\nb", "a\0b", '"<a>"', "~", "//b.example", "😀", "\ud800"),
)
