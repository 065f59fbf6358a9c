"""What docs/architecture.md says of the source is so."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src/anygood"
TREES = {path.relative_to(SOURCE): ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
# The rows of the page's first table, from the ways in down.
LAYERS = [re.findall(r"`(\w+)(?:/|\.py)`", row) for row in re.findall(r"^\| (`\w+(?:/|\.py)`.*?) \|", PAGE, re.M)]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def part(path):
    return path.parts[0].removesuffix(".py")


def imported_parts(tree):
    modules = (node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {module.split(".")[1] for module in modules if module.startswith("anygood.")}


def test_the_page_lists_every_part():
    assert {part(path) for path in TREES} - {"__init__", "__main__"} == DEPTH.keys()


def test_imports_run_one_way():
    upwards = [
        (str(path), name)
        for path, tree in TREES.items()
        for name in imported_parts(tree)
        if DEPTH[name] < DEPTH.get(part(path), 0)
    ]
    assert upwards == []


@pytest.mark.parametrize(
    ("folder", "hidden"),
    [("diagnosis/findings", {"tally"}), ("rendering", {"tally", "measures", "diagnosis", "fitting", "reading"})],
)
def test_findings_and_views_see_only_what_is_handed_to_them(folder, hidden):
    for path, tree in TREES.items():
        if path.is_relative_to(folder):
            assert not imported_parts(tree) & hidden, path
            assert "plan" not in {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}, path


def test_no_class_name_is_used_twice():
    names = Counter(node.name for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1] == []


def test_the_files_and_classes_that_the_page_names_exist():
    classes = {node.name for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}
    prose = re.sub(r"```.*?```", "", PAGE, flags=re.DOTALL)
    assert set(re.findall(r"`([A-Z][a-z]\w*)`", prose)) <= classes
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", prose):
        assert (SOURCE / name).exists() or (ROOT / name).exists(), name
