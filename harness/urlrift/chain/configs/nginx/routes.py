"""What the search needs to know of a server: its ways in, its rules and its folders."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import DenyRule, Entrance, Folder, Layout, Opening, Site
from urlrift.chain.configs.nginx.tree import Directive, walk
from urlrift.chain.configs.nginx.variables import Variables

PATH_VARIABLES = ("$uri", "$request_uri", "$document_uri")
_REFUSALS = ("401", "403", "404", "410", "444")
_CHECKS = ("auth_basic", "auth_request")


class _Place(NamedTuple):
    """The paths that a location or a condition is written for."""

    modifier: str
    text: str

    @property
    def is_regex(self) -> bool:
        return self.modifier.startswith("~")

    @property
    def pattern(self) -> str:
        if self.is_regex:
            return "(?i)" * (self.modifier == "~*") + self.text
        return "^" + re.escape(self.text) + "$" * (self.modifier == "=")


def _place_of(block: Directive) -> _Place | None:
    if block.name == "if":
        is_on_path = len(block.args) == 3 and block.args[0] in PATH_VARIABLES
        return _Place(*block.args[1:]) if is_on_path and block.args[1][0] != "!" else None
    found = re.fullmatch(r"(?s)(=|\^~|~\*?|) ?(.*)", " ".join(block.args))
    return _Place(found[1], found[2]) if found and not found[2].startswith("@") else None


def is_refusal(directive: Directive) -> bool:
    name, first = directive.name, "".join(directive.args[:1])
    if name == "return":
        return first in _REFUSALS
    return (
        name == "internal"
        or (name, first) == ("deny", "all")
        or (name in _CHECKS and first != "off")
    )


def _is_opening(directive: Directive) -> bool:
    return str(directive) in ("allow all", *(f"{name} off" for name in _CHECKS))


def _refusals_in(block: Directive) -> list[Directive]:
    """Those that every request meets. A `return` after a `rewrite` is only for the rest."""
    inside, spared = block.block or (), set()
    if any(map(_is_opening, inside)):  # `allow all` may still go with a password
        spared.add("deny")
    before = takewhile(lambda one: one.name != "return", inside)
    if any(one.name in ("rewrite", "break") for one in walk(before, "location")):
        spared.add("return")
    return [one for one in inside if is_refusal(one) and one.name not in spared]


class Routes:
    def __init__(self, layout: Layout, site: Site, variables: Variables) -> None:
        self._layout, self._site, self._variables = layout, site, variables

    def _matching(self, pattern: str, where: str) -> tuple[list[Entrance], list[str]]:
        regex = patterns.compiled(pattern)
        if not regex:
            self._layout.leave_out(where, "urlrift cannot make paths for this regular expression")
            return [], []
        return patterns.entrances(regex), patterns.samples(regex)

    def read(self, scopes: Sequence[Directive], around: _Place | None = None) -> None:
        """The last of `scopes`: the `http` block, a server, and any blocks within it."""
        block = scopes[-1]
        place = _place_of(block) if block.name != "server" else None
        if place:
            self._enter(block, place, around, scopes[-2])
        if block.name == "if" and not place and "".join(block.args[:1]) in PATH_VARIABLES:
            self._layout.entrances += self._matching(block.args[-1], block.where)[0]
        self._folders(scopes, place or around)
        lasts = (name for one in block.inner("try_files") for name in one.args[-1:])
        self._layout.fallbacks += [one for one in lasts if re.fullmatch(r"/[\w/-]+\.\w+", one)]
        for rewrite in block.inner("rewrite"):
            self._layout.entrances += self._matching("".join(rewrite.args[:1]), rewrite.where)[0]
        for inner in block.inner("location", "if"):
            self.read([*scopes, inner], place or around)

    def _enter(
        self, block: Directive, place: _Place, around: _Place | None, parent: Directive
    ) -> None:
        entrances, samples = [Entrance(place.text)], [place.text]
        if place.is_regex:
            entrances, samples = self._matching(place.pattern, block.where)
            if around:  # only a path that has got this far is matched against it
                entrances, samples = self._within(around, place, entrances, samples)
        elif place.modifier != "=":
            samples += [place.text.rstrip("/") + "/x"]
        uses = walk(block.block or (), "location")
        routing = " ".join(str(one) for one in uses if one.name not in ("proxy_cache_key", "if"))
        for name in dict.fromkeys(re.findall(r"\$\{?arg_(\w+)", routing)):
            entrances += [Entrance(f"{sample}?{name}=") for sample in samples[:1]]
        self._layout.entrances += entrances
        if not samples:
            return
        if refusals := _refusals_in(block):
            self._layout.rules.append(self._rule(block, place, refusals, samples))
        elif block.name == "if":
            return
        elif place.modifier == "=" or any(map(_is_opening, block.block or ())):
            self._layout.openings.append(Opening(place.pattern, samples[0]))
        elif around and {one.name for one in _refusals_in(parent)} == {"return"}:
            both = "".join(f"(?=(?s:.*?)(?:{one.pattern}))" for one in (around, place))
            self._layout.openings.append(Opening(f"^{both}", samples[0]))

    def _within(
        self, around: _Place, place: _Place, entrances: list[Entrance], samples: list[str]
    ) -> tuple[list[Entrance], list[str]]:
        starts = self._matching(around.pattern, "")[1] if patterns.compiled(around.pattern) else []
        start = "".join(starts[:1]).rstrip("/")
        paths = (path for sample in samples for path in (sample, start + sample))
        return (
            [*entrances, *(one._replace(before=start + one.before) for one in entrances)],
            [path for path in paths if self._covers(around, path) and self._covers(place, path)],
        )

    def _rule(
        self, block: Directive, place: _Place, refusals: list[Directive], samples: list[str]
    ) -> DenyRule:
        """Some rules only tidy up, and their paths are not a handler's."""
        is_internal = all(one.name == "internal" for one in refusals)
        is_for_names = place.is_regex and not re.match(r"\^\(?/\(?(\?:)?\w", place.text)
        is_for_files = "." in samples[0].rstrip("/").rpartition("/")[2]
        is_for_files |= bool(block.inner("root", "alias")) and not block.inner("proxy_pass")
        shields = not (is_internal or is_for_names or is_for_files)
        is_exact = place.modifier == "=" or (
            place.is_regex and not self._covers(place, samples[0].rstrip("/") + "/x")
        )
        where = f"{block.where} (`{block}`)"
        return DenyRule(
            where,
            self._site,
            place.pattern,
            tuple(samples),
            is_exact,
            shields,
            block.name == "location",
        )

    @staticmethod
    def _covers(place: _Place, path: str) -> bool:
        regex = patterns.compiled(place.pattern)
        return bool(regex and regex.search(path))

    def _folders(self, scopes: Sequence[Directive], place: _Place | None) -> None:
        block = scopes[-1]
        nearest = (one for scope in reversed(scopes) for one in scope.inner("root", "alias"))
        if not (source := next(nearest, None)) or not source.args:
            return
        for directory in self._variables.expanded(source.args[0], scopes[1:]):
            if source.name == "root":
                # A rewrite into a subfolder serves that folder as an alias would.
                targets = [one.args[1] for one in block.inner("rewrite") if one.args[1:]]
                targets += [name for one in block.inner("try_files") for name in one.args[:-1]]
                inner = [directory + one for one in targets if re.match(r"/[^$]+/\$", one)]
                self._layout.folders.append(Folder(self._site, directory))
                self._layout.folders += [Folder(self._site, one, None) for one in inner]
            elif place and place.modifier != "=" and source in (block.block or ()):
                prefix = None if place.is_regex else place.text
                if (
                    prefix
                    and prefix[-1] != "/"
                    and re.search(r"\$(?!\{?(host|server_name))", directory)
                ):
                    self._layout.leave_out(
                        source.where, f"the folder of `{source}` cannot be known"
                    )
                self._layout.folders.append(Folder(self._site, directory, prefix))
