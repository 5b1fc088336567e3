import re

import pytest

from urlrift.audit import patterns


@pytest.mark.parametrize(
    "pattern",
    [r"^/v\d+/(?:a|bc)/[0-9A-F]{8}(\.png)?$", r"(?P<x>[^/]{2,})-(?P=x)\s?\W", r"(a(b|c)+){2}.*"],
)
def test_every_draw_matches(pattern):
    texts = patterns.plain_texts([pattern])
    assert texts and all(re.fullmatch(pattern, text) for text in texts)


def test_a_slot_takes_only_what_fits():
    [pieces] = patterns.draws(r"https://[^/]+\.example")
    assert list(patterns.filled(pieces, ["a/", "a#"])) == ["https://a#.example"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", 'ID = "[0-9]{3}"\nP = re.compile(rf"/{re.escape(\'a.b\')}/" + ID)\nBAD = "[(]("'),
        ("a.js", "const P = /^\\/a\\.b\\/(?<id>\\d{3})$/;"),
    ],
)
def test_patterns_are_read_from_source(tmp_path, name, source):
    (tmp_path / name).write_text(source)
    hints = patterns.harvest({str(tmp_path / name): True})
    assert "/a.b/111" in patterns.plain_texts([hint.word for hint in hints if hint.is_pattern])
