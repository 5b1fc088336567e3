"""What a URL is used for, and the policy that follows from that and from the user's options."""

from dataclasses import replace
from ipaddress import ip_network
from urllib.parse import urlsplit

from urlrift.audit.policy import (
    LINK_PURPOSES,
    OPAQUE_ORIGIN,
    Policy,
    address_of,
    is_reachable,
)
from urlrift.errors import UsageError
from urlrift.reference import whatwg

PURPOSES = ("redirect", "ssrf", *LINK_PURPOSES, "origin", "oauth")
_WEB = ("http", "https")


def _internal(entry: str) -> str:
    """A range with its slash, or a name as --allow takes it."""
    name = "*" * entry.startswith(".") + entry
    try:
        return str(ip_network(entry.strip("[]"), strict=False))
    except ValueError:
        is_numeric = address_of(entry) or entry.rpartition(".")[2].isdigit()
        if is_reachable(name.removeprefix("*.")) and not is_numeric:
            return name
    raise UsageError(
        f"--internal takes a range such as 10.1.0.0/16, an address, a name or *.NAME: not {entry}"
    )


def _registered(text: str, purpose: str) -> str:
    """The host of a redirect URL or an origin. Only a browser's own spelling can be compared."""
    what = "an exact redirect URL" if purpose == "oauth" else "a host, *.HOST or an origin"
    try:
        url, _ = whatwg.parse(text), urlsplit(text).port
        if "*" in text or url.fragment or url.username or (text[len(url.scheme) + 1 :][:1] != "/"):
            raise ValueError
        if purpose == "origin" and (url.pathname != "/" or url.query or url.scheme not in _WEB):
            raise ValueError
    except (whatwg.Failure, ValueError):
        raise UsageError(f"with --for {purpose}, --allow takes {what}: not {text}") from None
    if url.href not in (text, text + "/"):
        raise UsageError(f"write --allow {text} as a browser does: {url.href}")
    return url.host or ""


def _with_exact(policy: Policy) -> Policy:
    is_oauth = policy.purpose == "oauth"
    exact = tuple(one for one in policy.allow if is_oauth or "://" in one)
    hosts = [
        _registered(one, policy.purpose or "") if one in exact else one for one in policy.allow
    ]
    schemes = policy.schemes
    if exact == policy.allow:
        schemes = schemes or tuple(dict.fromkeys(urlsplit(one).scheme for one in exact))
    # An app's own scheme has no host, and an empty list of hosts would allow any.
    allow = tuple(dict.fromkeys(filter(None, hosts))) or ("app.invalid",)
    return replace(policy, allow=allow, exact=exact, schemes=schemes)


def _for_its_purpose(policy: Policy) -> Policy:
    purpose = policy.purpose
    if purpose not in (None, *PURPOSES):
        raise UsageError(f"unknown purpose {purpose!r}; choose from {', '.join(PURPOSES)}")
    if purpose in ("origin", "oauth") and not policy.exact:
        if not set(policy.allow) - {OPAQUE_ORIGIN}:
            raise UsageError(f"--for {purpose} needs --allow, to say what the check should accept")
        if policy.base or policy.path_prefix:
            raise UsageError(f"--base and --path-prefix do not go with --for {purpose}")
        policy = _with_exact(policy)
    if purpose == "redirect" and not policy.base:
        if not policy.allow:
            raise UsageError("--for redirect needs --base, the URL of the page that redirects")
        page = replace(policy, purpose="link").page
        policy = replace(policy, base=page)
    return replace(
        policy,
        schemes=policy.schemes or (() if purpose in LINK_PURPOSES else _WEB),
        deny_internal=policy.deny_internal or purpose == "ssrf" or bool(policy.internal),
        internal=tuple(map(_internal, policy.internal)),
    )


def checked(policy: Policy) -> Policy:
    """Every audit's policy comes through here, from the command line or from Python."""
    if policy == Policy(schemes=()):
        raise UsageError(
            "say what the check should enforce: "
            "--for, --allow, --deny-internal, --base, --scheme, --port or --path-prefix"
        )
    schemes = tuple(scheme.lower().rstrip(":/") for scheme in policy.schemes)
    policy = _for_its_purpose(Policy.from_json(policy.to_json() | {"schemes": schemes}))
    for name in policy.allow:
        if not is_reachable(name.removeprefix("*.")):
            raise UsageError(f"--allow takes a host or *.HOST, with no scheme or port: not {name}")
    if not all(type(port) is int and 0 < port < 65536 for port in policy.ports):
        raise UsageError("--port takes a number from 1 to 65535")
    if policy.path_prefix is not None and not policy.path_prefix.startswith("/"):
        raise UsageError("--path-prefix must start with a slash")
    try:
        if policy.base is not None and not (
            whatwg.parse(policy.base).host and Policy(base=policy.base).hosts
        ):
            raise ValueError
    except (whatwg.Failure, ValueError):
        raise UsageError("--base must be an absolute URL with a host") from None
    return policy
