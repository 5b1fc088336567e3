"""The project's own cases."""

import json
from functools import cache
from importlib.resources import files

from urlrift.model import Case


@cache
def own_cases() -> tuple[Case, ...]:
    topics = sorted(files("urlrift_corpora").iterdir(), key=lambda file: file.name)
    return tuple(
        Case.from_json(json.loads(line))
        for topic in topics
        if topic.name.endswith(".jsonl")
        for line in topic.read_text(encoding="utf-8").splitlines()
    )
