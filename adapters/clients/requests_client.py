"""A requests Session, hooked in the urllib3 pools of its adapters."""

from collections.abc import Callable
from typing import Any

from requests import Session
from urlrift_adapters.clients.urllib3_client import hook_pools

DISTRIBUTION = "requests"


def client(dial: Callable[..., Any]) -> Callable[[str], object]:
    session: Any = Session()
    session.trust_env = False  # proxy variables and .netrc
    for adapter in session.adapters.values():
        hook_pools(adapter.poolmanager, dial)
    return lambda url: session.get(url)
