"""The entry point that the scripts in stored run folders of a chain call."""

import json

from urlrift.chain.plan import Plan
from urlrift.chain.question import AccessRule
from urlrift.model import Finding
from urlrift.runs.replay import show_retest
from urlrift.store.run import Run
from urlrift.store.schema import checked


def script(plan: str, record: str) -> int:
    question = AccessRule(checked(json.loads(plan), Plan))
    return show_retest(Run("chain"), question, Finding.from_json(json.loads(record)))
