"""Tells a reverse proxy's configuration by the directive with which it forwards."""

import re

from urlrift.survey.files import LONGEST_SOURCE, Listing, language_of

_MAY_BE_ONE = re.compile(
    r"(?i)\.(conf|cfg|vhost|vcl)\b|nginx|haproxy|caddy|httpd|apache|envoy|traefik|ingress"
    r"|sites-(available|enabled)/|\.htaccess$"
)
_IS_NONE = re.compile(r"(?i)\.(md|rst|html?|png|jpe?g|svg|gif|ico|pdf|gz|zip|jar|so|pyc|class|mo)$")
_FORWARDS = {
    "nginx": r"(?:^|[{;])[ \t]*(?:proxy|uwsgi|fastcgi|grpc)_pass\s",
    "haproxy": r"^[ \t]*(?:use_backend|default_backend|backend|listen)[ \t]+[A-Za-z][\w.-]*\s",
    "caddy": r'^[ \t]*reverse_proxy\s|"handler": *"reverse_proxy"',
    "apache": r"^[ \t]*(?i:ProxyPass(?:Match)?)\s|^[ \t]*RewriteRule .*[\[,]P[\],]",
    "envoy": r"^[ \t-]*route_config:",
    "traefik": r"^[ \t]*(?:loadBalancer:|\[http\.services\.)",
    "ingress": r"^kind: *Ingress\b",
}


def proxies(listing: Listing) -> dict[str, str]:
    """From each file to its program."""
    found = {}
    for file in filter(_MAY_BE_ONE.search, listing.files):
        if language_of(file) or _IS_NONE.search(file):
            continue
        text = re.sub("#.*", "", listing.text(file, LONGEST_SOURCE) or "")
        programs = (name for name, one in _FORWARDS.items() if re.search(one, text, re.MULTILINE))
        if program := next(programs, None):
            found[file] = program
    return found
