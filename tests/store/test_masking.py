import random
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from urlrift.model import Case
from urlrift.parsers.references import reference_readings
from urlrift.store.masking import leaks, mask_url


@pytest.mark.parametrize(
    ("url", "masked"),
    [
        ("http://u:pä5@a.example:81/p?k=v1&j=w#f2", "http://x:xx0@a.example:81/p?k=x0&j=x#x0"),
        ("http://u:secret/y@a.example/", "http://x:xxxxxx/x@a.example/"),
        ("http:\\" + "a" * 19, "http:\\" + "x" * 19),
        ("http://u:secret/y", "http://u:xxxxxx/y"),
        ("http://a.example/?token", "http://a.example/?xxxxx"),
        (f"/{'a' * 19}/{'a' * 20}", f"/{'a' * 19}/{'x' * 20}"),
        (f"http://{'a' * 20}.example/", f"http://{'a' * 20}.example/"),
        (f"http:\\//{'a' * 20}", f"http:\\//{'x' * 20}"),
    ],
)
def test_masked_places(url, masked):
    assert mask_url(url) == masked


def secret_parts(url):
    """What the references and urllib, each on its own, take for a private place."""
    views = [
        (r.userinfo, r.path, r.query, r.fragment) for r in reference_readings(Case(url)).values()
    ]
    try:
        split = urlsplit(url)
        views.append((split.netloc.rpartition("@")[0], split.path, split.query, split.fragment))
    except ValueError:
        pass
    for userinfo, path, query, fragment in views:
        yield from (userinfo or "", fragment or "")
        yield from (value for _, value in parse_qsl(query or ""))
        # Escapes that a parser adds do not make a segment long.
        yield from (s for s in (path or "").split("/") if len(re.sub("%..", "%", s)) >= 20)


def test_whatever_any_parser_takes_for_a_secret_is_masked():
    chooser, checked = random.Random(1), 0
    openings = ["http://", "http://", "//", "", "http:", "http:\\\\", " ws://", "git://", "file://"]
    for _ in range(4000):
        words = [f"q{n}z" + "w" * chooser.choice([0, 0, 20]) for n in range(chooser.randint(1, 7))]
        url = chooser.choice(openings)
        url += "".join(word + chooser.choice("//::@?#&==;\\. \t") for word in words)
        masked = mask_url(url)
        assert re.sub(r"\w", "x", masked) == re.sub(r"\w", "x", url)
        for secret in re.findall(r"q\dz", " ".join(secret_parts(url))):
            checked += 1
            assert secret not in masked, url
    assert checked > 4000


@pytest.mark.parametrize(
    ("reduced", "private", "expected"),
    [
        ("http://a.example/?k=hunter2", "http://b.test/?pw=hunter2", True),
        ("http://k3y-9f2-b7c/", "http://K3Y-9F2-B7C/x@b.test/", True),
        ("http://a.example\\@b.example/", "http://a.example\\@b.example/", False),
        ("http://bücher.test/", "http://bücher.test/?k=v", False),
    ],
)
def test_reduced_case_that_spells_a_secret(reduced, private, expected):
    assert leaks(Case(reduced), Case(private)) is expected
