"""Cases as libFuzzer's bytes, its dictionary, and a mutator that knows what a URL is."""

from collections.abc import Callable, Iterable, Sequence
from string import ascii_letters, digits

from urlrift.generate import vocabulary
from urlrift.generate.grammar import Grammar
from urlrift.model import Case

LONGEST = 1024
_LONGEST_ENTRY = 64  # libFuzzer's limit
_BEFORE_BASE = b"\xff"  # never part of UTF-8


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _text(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "ignore")


def encode(case: Case) -> bytes:
    """Plain UTF-8, so that libFuzzer finds in it the strings that a parser compares."""
    return _bytes(case.input) + (b"" if case.base is None else _BEFORE_BASE + _bytes(case.base))


def decode(data: bytes) -> Case:
    text, has_base, base = data.partition(_BEFORE_BASE)
    return Case(_text(text), _text(base) if has_base else None)


def dictionary(words: Iterable[str]) -> str:
    tokens = map(_bytes, dict.fromkeys((*vocabulary.TOKENS, *vocabulary.HOSTS.typical, *words)))
    return "".join(
        '"' + "".join(f"\\x{byte:02x}" for byte in token) + '"\n'
        for token in tokens
        if 0 < len(token) <= _LONGEST_ENTRY
    )


class Mutator:
    """`characters` are those in the user's code: libFuzzer learns nothing from comparing one."""

    def __init__(
        self,
        seed: str,
        words: Sequence[str],
        characters: Sequence[str],
        mutate_bytes: Callable[[bytes, int], bytes],
    ) -> None:
        self._grammar = Grammar(seed, words)
        self._characters = characters or ascii_letters + digits
        self._character_share = 0.3 if characters else 0.05
        self._mutate_bytes = mutate_bytes
        self._donor = Case("http://a.example/")

    def __call__(self, data: bytes, longest: int, _seed: int) -> bytes:
        grammar, case = self._grammar, decode(data)
        if grammar.chance(self._character_share):
            text = case.input
            at = grammar.pick((len(text), grammar.below(len(text))))
            text = text[:at] + grammar.pick(self._characters) + text[at + grammar.below(2) :]
            case = case._replace(input=text)
        elif grammar.chance(0.3):
            return self._mutate_bytes(data, longest)
        elif grammar.chance(0.2):
            case = self._donor = grammar.case()
        elif case.base is None and grammar.chance(0.02):
            case = Case(grammar.pick(vocabulary.REFERENCES.every), case.input)
        else:
            case = grammar.mutant((case, case, case, self._donor))
        return encode(case)[:longest]
