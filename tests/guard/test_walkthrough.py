"""docs/walkthrough.md, command by command."""

import shlex
import shutil
from pathlib import Path

import pytest

SHOP = Path(__file__).parents[2] / "examples" / "shop"
VISITS = r"""
from shop import app
for target in ("/cart?id=1", "/\\evil.test"):
    print(app.test_client().get("/login", query_string={"next": target}).location)
"""


@pytest.mark.slow
def test_five_commands_lead_from_a_flawed_app_to_a_green_gate(urlrift, tool, blocks_in, tmp_path):
    shutil.copytree(SHOP, tmp_path, dirs_exist_ok=True)
    commands, results = blocks_in("walkthrough.md", "sh"), []
    for program, *arguments in map(shlex.split, commands):
        is_ours = program == "urlrift"
        results.append(urlrift(*arguments, timeout=600) if is_ours else tool(program, *arguments))
    assert [done.returncode for done in results] == [0, 1, 0, 0, 0]
    assert commands[2] in results[1].stdout
    assert "requests-client" in (tmp_path / "redirect_guard.py").read_text()
    assert tool("python", "test_redirect_guard.py").returncode == 0
    assert tool("python", "-c", VISITS).stdout.split() == ["/cart?id=1", "/"]
