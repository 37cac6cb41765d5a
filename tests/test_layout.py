"""The rules on imports that import-linter cannot state."""

import ast
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

TOP = Path(__file__).parents[1]
SOURCES = {
    ".".join(path.relative_to(TOP).with_suffix("").parts): ast.parse(path.read_bytes())
    for package in ("learners", "workbench")
    for path in (TOP / package).rglob("*.py")
}


def imports(module):
    """Those inside functions and those for type checkers too."""
    found = (node for node in ast.walk(SOURCES[module]) if isinstance(node, ast.ImportFrom))
    return [(node.module, alias.name) for node in found for alias in node.names]


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        module: {one for home, name in imports(module) for one in (home, f"{home}.{name}") if one in SOURCES}
        for module in SOURCES
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


def test_the_workbench_uses_only_what_the_packages_of_learners_offer():
    used = {pair for module in SOURCES if module.startswith("workbench") for pair in imports(module)}
    used = {(home, name) for home, name in used if home.startswith("learners")}
    assert [pair for pair in used if f"{pair[0]}.__init__" not in SOURCES] == []
    assert [(home, name) for home, name in used if name not in import_module(home).__all__] == []
    assert [(home, name) for home, name in used if f"{home}.{name}" in SOURCES] == []
