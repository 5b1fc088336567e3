import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "harness" / "urlrift"
# As in docs/architecture.md: a folder or a file imports only from those before it.
LAYERS = """errors text model config reference compare parsers generate triage store engine report
runs agreement audit guard chain gate laws survey questions api strategies pytest_plugin cli
__main__""".split()
MODULES = {
    ".".join(("urlrift", *file.relative_to(PACKAGE).with_suffix("").parts)): file
    for file in PACKAGE.rglob("*.py")
    if file != PACKAGE / "__init__.py"
}


def named_in(source):
    """Every module of urlrift that the source imports, or names in a string."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Constant) and re.fullmatch(r"urlrift\.[\w.]+", str(node.value)):
            yield node.value.rstrip(".")


def imports_of(module):
    names = set(named_in(MODULES[module].read_bytes()))
    return {one for name in names for one in (name, f"{name}.__init__") if one in MODULES}


def layer(module):
    return LAYERS.index(module.split(".")[1])


def test_an_import_by_string_counts():
    assert "urlrift.chain.hops" in named_in('import_module("urlrift.chain.hops").Hop')


def test_data_flows_one_way():
    assert not [(a, b) for a in MODULES for b in imports_of(a) if layer(b) > layer(a)]


def test_there_is_no_import_circle():
    # A package's `__init__` runs before any of its files, and is no step back into them.
    graph = {
        module: {one for one in imports_of(module) if not one.endswith("__init__")} - {module}
        for module in MODULES
    }
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)
