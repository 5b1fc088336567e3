"""A proxy that forwards only to `/v1/` means to keep the rest of the app out of reach.

With `location /api { proxy_pass http://app/v1/; }`, `/api../x` is forwarded as `/v1/../x`. That is
a bypass where the app resolves the dots. Where it does not, nothing is reached, so it is a caution.
"""

import posixpath
from collections.abc import Iterator

from urlrift.chain.stack.caches import normal_path
from urlrift.chain.stack.decoys import BARE_NAME
from urlrift.chain.stack.handlers import is_under
from urlrift.chain.stack.records import Guard
from urlrift.chain.stack.scout import Scout, path_in
from urlrift.chain.stack.servers import Servers


def guards(scout: Scout) -> Iterator[Guard]:
    """One for a path beside each subpath, unless an ordinary route leads there too."""
    for site, ways in scout.ways_in.items():
        rivals = (one for one in scout.sites if one == site or one.is_public)
        open_ways = [way for one in rivals for way in scout.ways_in[one]]
        for upstream, subpath in sorted(ways):
            beside = posixpath.join(posixpath.dirname(subpath), BARE_NAME)
            if not any(
                one.upstream == upstream and is_under(beside, one.path) for one in open_ways
            ):
                yield Guard("subpath", "", beside, site, (upstream,))


def cautions(scout: Scout, servers: Servers) -> Iterator[str]:
    proxy, app = servers.pair[:2]
    for site, entrances in scout.forwarding.items():
        prefixes = (one.before for one in entrances if not one.after and one.before[-1:] != "/")
        for prefix in sorted(prefixes):
            exchange = servers.ask(target := f"{prefix}../x", site)
            path = path_in(exchange)
            subpath, climbs, _ = path.partition("/../")
            if subpath and climbs and exchange.notes.get("path") != normal_path(path):
                yield (
                    f"{proxy} forwards {target} as {path}. {app} does not resolve the dots, but a "
                    f"server that does would leave {subpath}/; end {prefix} with a slash."
                )
