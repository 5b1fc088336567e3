"""Starts a proxy and an app on 127.0.0.1, and observes each hop."""

from urlrift.chain.stack.chain import Chain
from urlrift.chain.stack.parts import check, missing
from urlrift.chain.stack.records import APPS, PROXIES, Observation, Pair

__all__ = ["APPS", "PROXIES", "Chain", "Observation", "Pair", "check", "missing"]
