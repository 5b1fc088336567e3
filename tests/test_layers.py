import ast
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "harness" / "urlrift"
# As in docs/architecture.md: a folder imports only from those before it.
LAYERS = (
    "reference compare parsers generate triage store campaign report audit chain gate cli".split()
)


def test_data_flows_one_way():
    upward = []
    for file in PACKAGE.glob("*/**/*.py"):
        layer = LAYERS.index(file.relative_to(PACKAGE).parts[0])
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("urlrift."):
                target = node.module.split(".")[1]
                if target in LAYERS[layer + 1 :]:
                    upward.append(f"{file.relative_to(PACKAGE)} imports {node.module}")
    assert not upward
