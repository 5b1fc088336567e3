import json
import re
import shlex
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from urlrift.agreement.narrowing import narrowed
from urlrift.agreement.question import Agreement
from urlrift.engine.results import Results
from urlrift.gate.question import Change
from urlrift.model import URL_COMPONENTS, Case, Reading
from urlrift.report import commands, markdown, statistics, table, ticket
from urlrift.store.run import Run


def test_the_repro_of_a_ticket_runs(scanned):
    text = ticket.render(scanned, scanned.findings[0], "urllib")
    assert '- URL Standard: scheme `"http"`, host `"a.example"`' in text
    code = re.search("```python\n(.*?)```", text, re.S)[1]
    assert code == (scanned.folder.path / "repro/authority-backslash.py").read_text()
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "urllib: ('gives', 'b.example')" in done.stdout


def test_a_ticket_for_another_library_sets_it_against_a_standard(scanned):
    code = re.search(
        "```python\n(.*?)```", ticket.render(scanned, scanned.findings[0], "furl"), re.S
    )
    done = subprocess.run([sys.executable, "-c", code[1]], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "furl: ('gives', 'b.example')",
        "the URL Standard: ('gives', 'a.example')",
        "The finding holds.",
    ]


def test_hostile_input_stays_text_in_a_ticket_and_a_command(hostile):
    for finding in hostile.findings:
        html = MarkdownIt("gfm-like").render(ticket.render(hostile, finding))
        assert not re.search('<img|<script|href="(?!https://(www.rfc-editor|url.spec))', html)
    assert Case.from_json(json.loads(shlex.split(commands.read_again(finding))[2])) == finding.case


def test_conformance_and_agreement():
    counts = {"a": {"ref-rfc": 1}, "ref-rfc": {"b": 2}}
    parsers = dict.fromkeys(["a", "ref-rfc", "b"], "1")
    run = Run("fuzz", parsers=parsers, inputs=4, differing={"any": counts, "host": {}})
    run.compared = {"a": {"ref-rfc": 4, "b": 4}, "ref-rfc": {"b": 4}}
    text = markdown.export(Results(None, run, Agreement(), [])).decode()
    for row in ("| a | 1 | 75.0% |", "| b | 1 | 50.0% |", "| ref-rfc | b | 50.0% | 100% |"):
        assert row in text


def test_a_check_claims_no_agreement():
    run = Run("check", parsers={"a": "1", "ref-rfc": "1"}, inputs=4)
    text = markdown.export(Results(None, run, Change("medium"), [])).decode()
    assert "0 changes from the baseline" in text
    assert "agree" not in text.lower()


@pytest.mark.parametrize(("part", "text"), [(0, "0%"), (1, "<0.1%"), (99_999, ">99.9%")])
def test_rounding_hides_nothing(part, text):
    assert statistics.share(part, 100_000) == text


def test_a_ticket_gives_the_standards_readings_though_the_panel_had_no_reference(scanned):
    without = narrowed(scanned, ["urllib", "rfc3986"])
    text = ticket.render(without, without.finding("authority-backslash"), "urllib")
    assert "- RFC 3986: reject" in text
    assert '- URL Standard: scheme `"http"`, host `"a.example"`' in text
    assert "the same reading as the other parsers" not in text


def test_a_validators_consent_is_told_in_a_few_words():
    consent = Reading("ok", lacks=frozenset(URL_COMPONENTS))
    assert table.summary(consent, ["host", "port"]) == "accepts it, and gives no components"
