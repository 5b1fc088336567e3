"""Names a group of parsers in a few words, however wide the panel is.

A handful are all named. A crowd is named by its best-known members and a count, such as
`urllib, curl and 40 more`. The user's own parsers are never left to the count.
"""

from collections.abc import Collection, Sequence
from typing import TypeVar

from urlrift.text import listed

Group = TypeVar("Group", bound=Sequence[str])

HANDFUL = 4
WIDE = 12  # more parsers than this are too many for a report to go through one by one
_CROWD = 6
_BEST_KNOWN = """urllib chromium node curl go java-uri firefox requests rust-url php ruby okhttp
spring java-url perl httpx urllib3 yarl ada""".split()
_FAME = {name: place for place, name in enumerate(_BEST_KNOWN)}


def is_crowd(names: Collection[str]) -> bool:
    return len(names) >= _CROWD


def named(names: Sequence[str], always: Collection[str] = (), most: int = HANDFUL) -> str:
    """Up to `most` are all named. Of more, those in `always` are, whatever their number."""
    if len(names) <= most:
        return listed(names, most)
    rest = [name for name in names if name not in always]
    shown = [name for name in names if name in always]
    if is_crowd(names):
        rest.sort(key=lambda name: _FAME.get(name, len(_FAME)))
    room = max(most - 1 - is_crowd(names) - len(shown), 0)
    shown, rest = shown + rest[:room], rest[room:]
    if len(rest) < 2:
        return listed(shown + rest, len(names))
    return f"{', '.join(shown)} and {len(rest)} more"


def the_main(
    groups: Sequence[Group], always: Collection[str], most: int
) -> tuple[list[Group], list[Group]]:
    """The groups to tell in full, in their order, and the rest, the smallest first.

    The largest are told, and any with a member in `always`. The rest, never one group alone, are
    to share the last of `most` places.
    """
    free = [group for group in groups if not any(name in always for name in group)]
    room = max(most - 1 - (len(groups) - len(free)), 0)
    rest = sorted(free, key=len, reverse=True)[room:]
    if len(groups) <= most or len(rest) < 2:
        return list(groups), []
    return [group for group in groups if group not in rest], rest[::-1]
