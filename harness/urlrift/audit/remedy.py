"""The `urlrift guard` command that writes a check for a policy."""

import shlex
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from urlrift.audit.policy import LINK_PURPOSES, Policy
from urlrift.compare.literal import split

ANY_SITE = "https://site.invalid/"  # the base of a guard that admits only relative URLs
_SUFFIXES = {"python": ".py", "javascript": ".js"}


def without_secrets(url: str) -> str:
    """A guard's command is committed, and a guard needs only the origin and the path."""
    return split(url)._replace(userinfo=None, query=None, fragment=None).recompose()


def _allowed(policy: Policy) -> list[str]:
    """As the user gave them: a checked policy holds the hosts of its exact URLs too."""
    if policy.purpose == "oauth":
        return list(policy.exact)
    implied = {urlsplit(url).hostname for url in policy.exact}
    return [*policy.exact, *(name for name in policy.allow if name.strip("[]") not in implied)]


def policy_options(policy: Policy) -> Iterator[str]:
    usual: tuple[str, ...] = () if policy.purpose in LINK_PURPOSES else ("http", "https")
    if policy.exact and _allowed(policy) == list(policy.exact):
        usual = tuple(dict.fromkeys(urlsplit(url).scheme for url in policy.exact))
    options: dict[str, Sequence[str | None]] = {
        "--for": [policy.purpose],
        "--base": [without_secrets(policy.base)] if policy.base and policy.base != ANY_SITE else [],
        "--allow": _allowed(policy),
        "--scheme": [] if policy.schemes == usual else list(policy.schemes),
        "--port": [str(port) for port in policy.ports],
        "--path-prefix": [policy.path_prefix],
        "--internal": list(policy.internal),
    }
    for option, values in options.items():
        yield from (word for value in filter(None, values) for word in (option, value))
    if policy.deny_internal and policy.purpose != "ssrf" and not policy.internal:
        yield "--deny-internal"


def guard_command(
    policy: Policy,
    language: str,
    panel: Sequence[str] = (),
    file: str = "",
    more: Sequence[str] = (),
) -> str:
    # By purpose, so that the commands of two audits do not write the same file.
    file = file or f"{policy.purpose or 'url'}_guard{_SUFFIXES[language]}".replace("-", "_")
    words = ["urlrift", "guard", "--language", language, "-o", file]
    words += [*policy_options(policy), *(word for name in panel for word in ("-p", name)), *more]
    return shlex.join(words)
