"""Random cases: three or more features at once, and changes to cases that reached new lines."""

import random
import re
from collections.abc import Sequence

from urlrift.compare.literal import split
from urlrift.generate.grammar import random_cases
from urlrift.laws import growth
from urlrift.laws.cases import (
    BASES,
    FRAMES,
    REFERENCES,
    SETTER_INPUTS,
    can_take,
    every_part,
    url_with,
    values_for,
)
from urlrift.laws.features import PLAIN, table
from urlrift.laws.subject import Abilities
from urlrift.model import URL_COMPONENTS, Case

# Which of the subject's own strings could stand in each slot, and how.
_WORD_PLACES = {
    "scheme": (r"([a-z][a-z0-9+]+):?/*", ("{}",)),
    "userinfo": (r"(\w+)", ("{}", "{}:p")),
    "host": (r"\.?([\w.-]*[a-z][\w-]*)\.?", ("{}", "{}.a.example", "a.{}")),
    "port": (r":?([0-9]{1,5})", ("{}",)),
    "path": (r"/?([^?#]+)", ("/{}", "/{}/x", "/x{}")),
    "query": (r"[?&]?([^#]+)", ("{}", "{}v", "{}=v", "k={}")),
    "fragment": (r"#?(.+)", ("{}",)),
}


def _texts_from(words: Sequence[str], slot: str) -> list[str]:
    pattern, places = _WORD_PLACES[slot]
    fitting = filter(None, (re.fullmatch(pattern, word) for word in words))
    return [place.format(found[1]) for found in fitting for place in places]


class _Inventor:
    def __init__(self, seed: str, abilities: Abilities, words: Sequence[str]) -> None:
        self._random, self._abilities = random.Random(seed), abilities
        self._tokens = [*(t for feature in table()["fragment"] for t in feature.tokens), *words]
        self._own = {slot: _texts_from(words, slot) for slot in URL_COMPONENTS}

    def _text(self, slot: str, old: str | None) -> str | None:
        pick, roll = self._random.choice, self._random.random()
        is_own = self._own[slot] and self._random.random() < 0.4
        new = pick(self._own[slot]) if is_own else pick(every_part(slot))[1]
        if roll < 0.5 or not (old and new) or slot in ("scheme", "port", "host"):
            return new
        if roll < 0.75:
            return old + "&" * (slot == "query") + new
        at = self._random.randint(1, len(old))
        return old[:at] + pick(self._tokens) + old[at:]

    def changed(self, url: str, times: int) -> str:
        for slot in self._random.choices(URL_COMPONENTS, (1, 2, 2, 1.5, 3, 3, 2), k=times):
            parts = split(url)
            url = next(url_with(parts, (slot, self._text(slot, getattr(parts, slot)))), url)
        return url

    def fresh(self) -> Case:
        pick, abilities, roll = self._random.choice, self._abilities, self._random.random()
        if abilities.joins and roll < 0.3:
            return Case(self.changed(pick(REFERENCES), 2), self.changed(pick(BASES), 1))
        if abilities.setters and roll > 0.7:
            build = pick(values_for(pick(abilities.setters), every_part))
            return Case(self.changed(pick(SETTER_INPUTS), 2), None, build)
        return Case(self.changed(pick([PLAIN.recompose(), pick(FRAMES)]), 4))

    def case(self, parents: Sequence[Case]) -> Case:
        if not parents or self._random.random() < 0.3:
            return self.fresh()
        parent = self._random.choice(parents)
        if parent.base is not None and self._random.random() < 0.5:
            return parent._replace(base=self.changed(parent.base, 1))
        return parent._replace(input=self.changed(parent.input, self._random.randint(1, 2)))


def invented(
    seed: str, size: int, parents: Sequence[Case], abilities: Abilities, words: Sequence[str]
) -> list[Case]:
    """Mostly three or more everyday features at once, and a share from the grammar of `fuzz`."""
    parents = [one for one in parents if not growth.is_pump(one)]
    odd = [one for one in random_cases(seed, size // 8, parents, words) if can_take(abilities, one)]
    inventor = _Inventor(seed, abilities, words)
    return [*(inventor.case(parents) for _ in range(size - len(odd))), *odd]
