"""Which functions are taken for checks, and the entry that each gets."""

import pytest

PARSES = "from urllib.parse import urlsplit as cut\n"
LOCAL = "not cut(url).netloc and not cut(url).scheme"
CHECK = f"{PARSES}def is_safe_redirect(url):\n    return {LOCAL}\n"
IN_JS = "{ return new URL(url).hostname === 'app.example'; }"


def test_a_body_and_its_use_outrank_a_name(surveyed):
    source = """
        from urllib.parse import urlsplit as cut

        def validate_url(url):
            store.append(url)

        def host_of(url):
            return cut(url).hostname

        def fine(u):
            return not cut(u).netloc
    """
    view = """
        from .util import fine as ok

        def login():
            return redirect(where if ok(where) else "/")
    """
    [check] = surveyed({"app/util.py": source, "app/views.py": view}).checks
    assert (check.file, check.line, check.name) == ("app/util.py", 9, "fine")
    assert check.purpose == "redirect" and "guards a redirect" in check.reasons
    assert "needs" not in check.entry


@pytest.mark.parametrize(
    "file",
    ["tests/a.py", "test_a.py", "p/_vendor/a.py", "build/a.py", "node_modules/a.py", ".tox/a.py"],
)
def test_what_is_not_the_projects_own_is_skipped(surveyed, file):
    assert [one.file for one in surveyed({file: CHECK, "own.py": CHECK}).checks] == ["own.py"]


def test_build_output_counts_only_where_it_is_all_that_a_package_ships(surveyed):
    code = f"exports.isAllowedUrl = function (url) {IN_JS};"
    files = {"package.json": '{"main": "./dist/a.js"}', "dist/a.js": code, "b.js": code * 40}
    assert [one.file for one in surveyed(files).checks] == ["dist/a.js"]
    assert not surveyed({"src/empty.js": ""}).checks


@pytest.mark.parametrize(
    ("file", "code", "attribute"),
    [
        ("a.js", "function okUrl(url) BODY\nmodule.exports = { ok: okUrl };", "ok"),
        ("a.js", "function okUrl(url) BODY\nmodule.exports = okUrl;", "default"),
        ("a.js", "module.exports = { okUrl(url) BODY };", "okUrl"),
        ("a.cjs", "exports.okUrl = (url) => BODY;", "okUrl"),
        ("a.mjs", "const okUrl = url => BODY;\nexport { okUrl as ok };", "ok"),
        ("a.mjs", "export default function okUrl(url, strict = true) BODY", "default"),
        ("a.js", "__export(all, { ok: () => okUrl });\nfunction okUrl(url) BODY", "ok"),
        ("a.ts", "export const okUrl = async (url: string, b?: B): Promise<B> => BODY;", "okUrl"),
        ("a.tsx", "export class A { static okUrl(url: string) BODY }", "A.okUrl"),
        ("a.ts", "/* é😀 */ export function okUrl(url: string): boolean BODY", "okUrl"),
    ],
)
def test_an_export_is_named_as_it_is_outside(surveyed, file, code, attribute):
    [check] = surveyed({file: code.replace("BODY", IN_JS)}).checks
    assert check.entry["validator"] == f"{file}:{attribute}"
    assert (check.entry["allow"], check.entry.get("needs")) == (["app.example"], None)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (f"def is_safe_redirect(url, hosts): return {LOCAL}", "it takes url and hosts"),
        (f"class A:\n def is_safe_redirect(self, url): return {LOCAL}", "a method of A"),
        (f"def is_unsafe_redirect(url): return not ({LOCAL})", "true seems to mean"),
        (f"def is_safe_redirect(url): return False, {LOCAL}", "inside a tuple"),
        ("def is_safe_redirect(url): return cut(url).netloc == request.host", "a request"),
        ("def is_safe_redirect(url): return cut(url).netloc in settings.HOSTS", "settings.HOSTS"),
        ("def is_safe_redirect(url): return cut(url).netloc in ALLOWED_HOSTS", "ALLOWED_HOSTS"),
        ("def is_safe_redirect(url): return cut(url).netloc in tenants()", "a host"),
        ("def is_safe_redirect(url): return new_host(url) == cut(url).netloc", "a host"),
        ("def is_valid_url(url): return bool(cut(url).scheme and cut(url).netloc)", "a purpose"),
        ("def is_relative_url(url): return url.startswith('/')", "confirm that it is for redirect"),
        ("def same_origin_or_cors(url): return cut(url).netloc == 'a.example'", "for origin"),
        ("def is_ok_url(url): return cut(url).hostname == 'localhost'", "a purpose"),
        ("def is_safe_host(host): return not ip_address(host).is_private", "not a URL"),
        ("def is_allowed_origin(origin): return origin in tenants()", "the origins"),
    ],
)
def test_what_the_source_leaves_open_is_never_guessed(surveyed, code, words):
    [check] = surveyed({"a.py": PARSES + code}).checks
    assert words in check.entry["needs"]


@pytest.mark.parametrize(
    ("code", "keys"),
    [
        (
            "OURS = {'a.example', 'b.example'}\ndef safe_next(url): return cut(url).netloc in OURS",
            {"for": "redirect", "base": "https://a.example/", "allow": ["a.example", "b.example"]},
        ),
        (
            "def is_trusted(url): return cut(url).hostname.endswith('a.example')",
            {"allow": ["*.a.example"]},
        ),
        (
            r"def cors_ok(origin): return bool(re.match(r'https://.*\.a\.example', origin))",
            {"for": "origin", "allow": ["*.a.example"]},
        ),
        (
            "def may_fetch(url): return cut(url).hostname not in ('localhost', '169.254.169.254')",
            {"for": "ssrf"},
        ),
        (
            "def safe_href(url): return '' if url.startswith('javascript:') else url",
            {"for": "link"},
        ),
    ],
)
def test_a_policy_is_drawn_from_the_checks_own_strings(surveyed, code, keys):
    [check] = surveyed({"a.py": PARSES + code}).checks
    assert {k: v for k, v in check.entry.items() if k not in ("name", "validator")} == keys


HOST = "def is_allowed_url(url):\n host = cut(url).hostname\n "
JS_HOST = "exports.isAllowedUrl = (url) => { const host = new URL(url).hostname; "


@pytest.mark.parametrize(
    ("code", "allow"),
    [
        (HOST + "return host not in {'b.example'}", None),
        (HOST + "return not host.endswith('b.example')", None),
        (HOST + "if host == 'b.example': raise ValueError", None),
        (HOST + "some = ['b.example']\n return host not in some", None),
        (HOST + "for one in B:\n  if host.endswith(one): return False\n return True", None),
        (HOST + "return not any(host.endswith(one) for one in B)", None),
        (HOST + "return re.search(r'b\\.example$', host) is None", None),
        (HOST + "return not is_on(host)\ndef is_on(host): return host in B", None),
        (HOST + "return is_on(host)\ndef is_on(host): return host in B", ["b.example"]),
        (HOST + "if host not in B: return False\n return True", ["b.example"]),
        (HOST + "if host != 'a.example' or host in B: raise ValueError", ["a.example"]),
        (HOST + "return '@' not in url and host == 'a.example'", ["a.example"]),
        (HOST + "return url.endswith('.png') and host in B", ["b.example"]),
        (HOST + "return host in B or host.endswith('a.example')", ["*.a.example", "b.example"]),
        (HOST + "for one in B:\n  if host.endswith(one): return True", ["*.b.example"]),
        (HOST + "return host in ('a.example', 'db', 'shop.rs')", ["a.example", "db", "shop.rs"]),
        (HOST + "return host in C\nC = [\n 'a.example',\n # 'c.example',\n]", ["a.example"]),
        (JS_HOST + "return !B.includes(host) }", None),
        (JS_HOST + "return B.indexOf(host) === -1 }", None),
        (JS_HOST + "if (B.some((one) => host === one)) { throw new Error() } }", None),
        (JS_HOST + "return B.indexOf(host) !== -1 }", ["b.example"]),
        (JS_HOST + "if (B.indexOf(host) < 0) return false; return true }", ["b.example"]),
    ],
)
def test_a_host_is_allowed_only_as_its_own_test_allows_it(surveyed, code, allow):
    file, start = ("a.js", "const ") if code.startswith(JS_HOST) else ("a.py", PARSES)
    checks = surveyed({file: f"{start}B = ['b.example'];\n{code}"}).checks
    assert checks[0].entry.get("allow") == allow
    assert ("needs" in checks[0].entry) == (allow is None)


def test_a_name_that_is_refused_beside_loopback_is_internal(surveyed):
    code = "def may_fetch(url): return cut(url).hostname not in ('localhost', 'db.example')"
    [check] = surveyed({"a.py": PARSES + code}).checks
    assert (check.entry["internal"], check.entry.get("needs")) == (["db.example"], None)


def test_a_function_that_checks_and_then_fetches_is_a_fetcher(surveyed):
    source = """
        def preview(url):
            if ip_address(gethostbyname(urlsplit(url).hostname)).is_private:
                raise ValueError
            return requests.get(url)
    """
    [check] = surveyed({"a.py": source}).checks
    assert check.entry == {"name": "a-preview", "fetcher": "a.py:preview", "for": "ssrf"}


def test_only_an_entry_that_is_worth_finishing_holds_up_the_audit(surveyed):
    source = """
        def is_private_host(host):
            return ip_address(host).is_private

        def may_fetch(url):
            return not is_private_host(urlsplit(url).hostname)

        def is_absolute_url(url):
            return bool(urlsplit(url).netloc)

        @route("/login")
        def login():
            return redirect("/" if urlsplit(request.args["to"]).netloc else request.args["to"])
    """
    states = {
        one.name: one.left_out or one.entry.get("needs", "ready")[:9]
        for one in surveyed({"a.py": source}).checks
    }
    assert states == {
        "may_fetch": "ready",
        "is_private_host": "it is audited through may_fetch",
        "is_absolute_url": "nothing shows that it protects anything",
        "login": "a wrapper",
    }
