"""The README and the walk-throughs, command by command.

In a `console` block, a line that starts with `$ ` is run, and the lines under it must be what it
prints. There `…` stands for any text, and long lines may be wrapped.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SECONDS = r"(?<= in )[\d.]+(?= ?s\b)"
# What a search meets, and how often, varies with the release of Python's own URL parser.
TALLIES = r"(?<!\S)[\d,]+ (?:inputs?|admitted|choices)\b(?! tried)"
VISITS = r"""
from shop import app
for target in ("/cart?id=1", "/\\evil.test"):
    print(app.test_client().get("/login", query_string={"next": target}).location)
"""


def steps_in(page):
    """Each command's words, and the output that is shown for it."""
    for block in re.findall(r"(?s)```console\n(.*?)```", page):
        for step in re.split(r"(?m)^\$ ", block.replace("\\\n", ""))[1:]:
            command, _, shown = step.partition("\n")
            yield shlex.split(command), shown


def shows(shown, printed, is_search=False):
    def steady(text):
        text = re.sub(SECONDS, "N", " ".join(text.split()))
        return re.sub(TALLIES, "N", text) if is_search else text

    pattern = ".*".join(re.escape(piece.strip()) for piece in steady(shown).split("…"))
    return bool(re.fullmatch(pattern, steady(printed)))


@pytest.fixture
def follow(urlrift, tool, tmp_path):
    """Follows a page in a copy of an example, and gives the exit status of each command."""

    def run(words):
        program, *arguments = words
        if program == "urlrift":
            return urlrift(*arguments, timeout=600)
        return tool("python", "-m", *words) if program == "pytest" else tool(*words)

    def files():
        return [file.read_text("utf-8") for file in tmp_path.iterdir() if file.is_file()]

    def follow_page(name, example=None):
        source = ROOT / "examples" / (example or "")
        shutil.copytree(source, tmp_path if example else tmp_path / "examples", dirs_exist_ok=True)
        page, at_first, statuses = (ROOT / name).read_text("utf-8"), files(), []
        for words, shown in steps_in(page):
            done = run(words)
            assert shows(shown, done.stdout, "--seed" in words), (
                f"$ {shlex.join(words)}\n{done.stderr}{done.stdout}\n{name} shows:\n{shown}"
            )
            statuses.append(done.returncode)
        for excerpt in re.findall(r"(?s)```(?:python|toml|csv)\n(.*?)```", page):
            assert any(excerpt in text for text in at_first + files()), excerpt
        return statuses

    return follow_page


@pytest.mark.parametrize(
    ("shown", "is_search", "is_same"),
    [
        ("high  a-b  2 inputs\n  It\n  fails in 9.1 s.", False, True),
        ("…\nIt fails …", False, True),
        ("high a-b 1,000 inputs …", True, True),
        ("high a-b 1,000 inputs …", False, False),
        ("high a-c 2 inputs …", True, False),
        ("high a-b 2 inputs", True, False),
        ("… fails … a-b …", True, False),
        ("", False, False),
    ],
)
def test_only_wrapping_times_and_a_searchs_tallies_may_differ(shown, is_search, is_same):
    assert shows(shown, "high a-b 2 inputs\nIt fails in 0.5 s.\n", is_search) == is_same


@pytest.mark.slow
def test_the_three_jobs_of_the_readme(follow):
    assert follow("README.md") == [1, 1, 0]


@pytest.mark.slow
def test_a_library_goes_from_bugs_to_passing_tests(follow):
    assert follow("docs/walkthrough-library.md", "library") == [1, 0, 1, 1, 0, 0, 0]


@pytest.mark.slow
def test_a_service_goes_from_a_flawed_check_to_a_green_gate(follow, tool):
    assert follow("docs/walkthrough-service.md", "shop") == [0, 1, 0, 0, 0]
    assert tool("python", "test_redirect_guard.py").returncode == 0
    assert tool("python", "-c", VISITS).stdout.split() == ["/cart?id=1", "/"]


@pytest.mark.slow
def test_a_corpus_goes_from_a_file_to_a_table(follow):
    assert follow("docs/walkthrough-corpus.md", "corpus") == [0, 0, 0, 0, 0]


@pytest.mark.slow
def test_the_workflow_for_entries_has_a_file_to_upload(urlrift, tmp_path):
    shutil.copytree(ROOT / "examples/shop", tmp_path, dirs_exist_ok=True)
    urlrift("init")
    page = (ROOT / "docs/audit-ci.md").read_text("utf-8")
    [entry], [awaited] = re.findall(r"entry: \[(.*)\]", page), re.findall(r"'(.*run.json)'", page)
    page = page.replace("${{ matrix.entry }}", entry).replace("--runs 20000", "--runs 500")
    commands = map(shlex.split, re.findall("run: urlrift (.*)", page))
    assert [urlrift(*words).returncode for words in commands] == [1, 0]
    assert [*tmp_path.glob(awaited)] and "shop.py" in (tmp_path / "urlrift.sarif").read_text()
    assert f"name one of the runs in it: audit/{entry}" in urlrift("report", "audit").stderr
