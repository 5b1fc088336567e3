"""Random URLs from a grammar, and mutation of any URL by tokens.

Most slots stay ordinary: an input with ten oddities is refused by everyone and shows nothing.
"""

import random
import re
from collections.abc import Sequence
from typing import TypeVar

from urlrift.generate import vocabulary as words
from urlrift.model import VALUE_COMPONENTS, Build, Case

T = TypeVar("T")

_NAMES = ("a.example", "b.example", "www.example.com", "a.test")
_WORDS = ("p", "q", "api", "v1", "a.b", "x-y", "Id", "42")
_SHORT_PORTS = tuple(port for port in words.PORTS.every if len(port) < 50)
_SHORT_PATHS = tuple(path for path in words.PATHS.every if len(path) < 400)
_PIECES = re.compile(r"%[0-9A-Fa-f]{2}|[A-Za-z0-9]+|.", re.DOTALL)
_UNICODE_RANGES = ((0x80, 0x800), (0x2000, 0x3400), (0xFB00, 0x10000), (0x10000, 0x1FB00))
_LONGEST = 1000


class Grammar:
    """`extra` are words harvested from a user's own parser."""

    def __init__(self, seed: str, extra: Sequence[str] = ()) -> None:
        self._random = random.Random(seed).random
        self._extra = extra

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._random() * len(choices))]

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def below(self, limit: int) -> int:
        return int(self._random() * limit)

    def token(self) -> str:
        roll = self._random()
        if self._extra and self.chance(0.4):
            return self.pick(self._extra)
        if roll < 0.35:
            return self.pick(words.TYPICAL_TOKENS)
        if roll < 0.6:
            return self.pick(words.ASCII)
        if roll < 0.97:
            return self.pick(words.TOKENS)
        if roll < 0.985:
            return "%" + "25" * self.below(4) + f"{self.below(256):02X}"
        low, high = self.pick(_UNICODE_RANGES)
        return chr(low + self.below(high - low))

    def spiced(self, text: str, probability: float) -> str:
        while self._random() < probability:
            at = self.pick((0, len(text), self.below(len(text) + 1)))
            text = text[:at] + self.token() + text[at:]
            probability = 0.25
        return text

    def word(self) -> str:
        return self.spiced(
            self.pick(self._extra if self._extra and self.chance(0.3) else _WORDS), 0.2
        )

    def number(self) -> str:
        value = max(0, (1 << self.pick((0, 7, 8, 15, 16, 24, 31, 32, 64))) + self.below(5) - 2)
        return self.pick(("{}", "{}", "0{:o}", "0x{:x}", "{:040}")).format(value)

    def ipv6(self) -> str:
        groups = [self.pick(("0", "1", "db8", "FFFF", "0001")) for _ in range(2 + self.below(7))]
        if len(groups) < 8 or self.chance(0.1):
            groups.insert(self.below(len(groups) + 1), "")
        if self.chance(0.2):
            groups[-1] = "192.0.2.1"
        address = re.sub("^:|:$", "::", ":".join(groups))
        zone = self.pick(("%25", "%")) + self.word() if self.chance(0.25) else ""
        return f"[{self.spiced(address, 0.1)}{zone}]"

    def host(self) -> str:
        roll = self._random()
        if roll < 0.72:
            return self.spiced(self.pick(_NAMES), 0.14)
        if roll < 0.95:
            return self.spiced(self.pick(words.HOSTS.every), 0.08)
        if roll < 0.975:
            return self.ipv6()
        return ".".join(self.number() for _ in range(1 + self.below(4)))

    def path(self) -> str:
        roll = self._random()
        if roll < 0.25:
            return "/"
        if roll < 0.5:
            return self.pick(_SHORT_PATHS) + (f"/{self.word()}" if self.chance(0.2) else "")
        return f"/{self.word()}/{self.word()}" if roll < 0.7 else "/" + self.word()

    def tail(self) -> str:
        text = ""
        if self.chance(0.35):
            stock = self.chance(0.4)
            text = "?" + (self.pick(words.QUERIES.every[:-2]) if stock else "k=" + self.word())
            if self.chance(0.2):
                text += f"&{self.word()}={self.word()}"
        if self.chance(0.2):
            text += "#" + (self.pick(words.FRAGMENTS.every) if self.chance(0.3) else self.word())
        return text

    def authority(self) -> str:
        text = self.host()
        if self.chance(0.2):
            userinfo = self.pick(words.USERINFOS.every if self.chance(0.5) else ("u", "u:p"))
            text = f"{self.spiced(userinfo, 0.3)}@{text}"
        if self.chance(0.22):
            roll = self._random()
            text += ":" + (
                "81" if roll < 0.5 else self.pick(_SHORT_PORTS) if roll < 0.9 else self.number()
            )
        return text

    def url(self) -> str:
        roll = self._random()
        if roll < 0.06:
            return self.pick(words.OPENINGS.every) + self.path()[1:] + self.tail()
        if roll < 0.08:
            return self.pick(("", "//")) + self.authority() + self.path()
        scheme = (
            "http" if roll < 0.7 else "https" if roll < 0.82 else self.pick(words.SCHEMES.every)
        )
        if self._extra and self.chance(0.05):
            scheme = self.pick(self._extra).partition(":")[0]
        slashes = self.pick(words.SLASHES.every) if self.chance(0.04) else "//"
        url = f"{scheme}:{slashes}{self.authority()}{self.path()}{self.tail()}"
        if self.chance(0.03):
            blank = self.pick(words.BLANKS)
            return blank + url if self.chance(0.5) else url + blank
        return url

    def case(self) -> Case:
        roll = self._random()
        if roll < 0.92:
            return Case(self.url())
        if roll < 0.925:
            build = Build(self.pick(VALUE_COMPONENTS), self.spiced(self.word(), 0.8))
            return Case("http://a.example/p", None, build)
        base = (
            self.pick(words.BASES.every) if self.chance(0.8) else "http://a.example" + self.path()
        )
        reference = self.pick(words.REFERENCES.every) if self.chance(0.75) else self.path()[1:]
        return Case(self.spiced(reference, 0.1) + (self.tail() if self.chance(0.3) else ""), base)

    def mutated(self, text: str, donor: str) -> str:
        pieces = _PIECES.findall(text) or [""]
        at, roll = self.below(len(pieces)), self._random()
        if roll < 0.35:
            pieces.insert(self.below(len(pieces) + 1), self.token())
        elif roll < 0.5:
            pieces[at] = self.token()
        elif roll < 0.65:
            del pieces[at : at + 1 + self.below(3)]
        elif roll < 0.7:
            pieces[at] *= self.pick((2, 2, 2, 3, 70))
        elif roll < 0.75:
            pieces[at] = pieces[at].swapcase()
        elif roll < 0.8:
            first = pieces[at][:1].encode(errors="replace")
            pieces[at] = "".join(f"%{byte:02X}" for byte in first) + pieces[at][1:]
        elif roll < 0.9:
            pieces.append(self.tail() or self.path())
        else:
            # Splice at a delimiter that both have, so that each part stays in its slot.
            delimiter = self.pick("@/?#:")
            return text.rpartition(delimiter)[0] + "".join(donor.rpartition(delimiter)[1:])
        return "".join(pieces)

    def mutant(self, parents: Sequence[Case]) -> Case:
        parent, donor = self.pick(parents), self.pick(parents).input
        if parent.build or parent.length > _LONGEST:
            return self.case()
        if parent.base is not None and self.chance(0.4):
            return Case(parent.input, self.mutated(parent.base, donor))
        return Case(self.mutated(parent.input, donor), parent.base)


def random_cases(seed: str, size: int, parents: Sequence[Case], extra: Sequence[str]) -> list[Case]:
    grammar = Grammar(seed, extra)
    share = 0.3 if parents else 0
    return [
        grammar.mutant(parents) if grammar.chance(share) else grammar.case() for _ in range(size)
    ]
