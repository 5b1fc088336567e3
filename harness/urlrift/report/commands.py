"""Shell commands that show a finding again, safe to paste whatever the input."""

import json
import shlex

from urlrift.engine.results import Results
from urlrift.model import Finding
from urlrift.text import visible


def _line(*words: str) -> str:
    return visible(shlex.join(words))


def read_again(finding: Finding) -> str:
    case = finding.case
    panel = [word for name in finding.concerned for word in ("-p", name)]
    text = case.input + (case.base or "")
    if case.build or not (text.isascii() and text.isprintable()):
        # No argument can hold a NUL or a lone surrogate; JSON spells them in ASCII.
        source = _line("printf", r"%s\n", json.dumps(case.to_json()))
        return f"{source} | {_line('urlrift', 'parse', *panel)}"
    base = [] if case.base is None else [f"--base={case.base}"]
    return _line("urlrift", "explain", *panel, *base, "--", case.input)


def repro_commands(results: Results, finding: Finding) -> list[str]:
    """To run in the run folder."""
    if results.question.is_narrowed:  # the scripts are about the whole panel
        return [read_again(finding)]
    question, script = results.question, ("python", f"repro/{finding.id}.py")
    found = [_line(*(script if results.has_scripts else ("urlrift", "replay", ".", finding.id)))]
    found += dict.fromkeys(f"{line}  # {_line(pair)}" for pair, line in question.requests(finding))
    if question.reads_urls:
        found.append(read_again(finding))
    if question.has_test_files and results.has_scripts:
        found.append(_line("pytest", f"repro/test_{finding.id.replace('-', '_')}.py"))
    return found
