"""Starts proxies and an app on 127.0.0.1, and observes each hop."""

from urlrift.chain.stack.chain import Chain
from urlrift.chain.stack.parts import check, missing
from urlrift.chain.stack.records import APPS, PROXIES, Guard, Observation, Pair
from urlrift.chain.stack.survey import Survey

__all__ = ["APPS", "PROXIES", "Chain", "Guard", "Observation", "Pair", "Survey", "check", "missing"]
