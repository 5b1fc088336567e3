import pytest

from urlrift.text import disguised, marked, prose, quoted


@pytest.mark.parametrize(
    "character",
    "\u2024\u3002\uff0e\uff41\u0430\u03bf\u212a\u0131\u2010\u2215\u2044\xa0\xad\u200d\u0301\u202e"
    "\u0660\u0966\u2026\u0585\ua4ee\U0001d41a\u2571\ud800\x7f",
    ids=ascii,
)
def test_a_character_that_could_pass_for_another_is_written_as_its_number(character):
    assert disguised(f"a{character}b.example") == [1]
    assert quoted(f"a{character}b") == f'"a\\u{{{ord(character):X}}}b"'


@pytest.mark.parametrize(
    "text", ["bücher.example", "faß", "例え.テスト", "пример.test", "a☃b", "/x y"]
)
def test_what_passes_for_nothing_stays_readable(text):
    assert marked(text) == text


def test_a_whole_word_of_lookalikes_is_marked():
    assert disguised("\u0430\u0440\u0440.example") == [0, 1, 2]


def test_a_sentence_keeps_our_own_punctuation():
    assert prose('§3: "a\u2024b…(9 more)…"') == '§3: "a\\u{2024}b…(9 more)…"'
