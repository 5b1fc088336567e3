"""Starts a proxy and an app on 127.0.0.1, and observes each hop."""

from urlrift.chain.stack.records import APPS, PROXIES, Observation, Pair

__all__ = ["APPS", "PROXIES", "Observation", "Pair"]
