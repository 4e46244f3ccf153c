"""The core imports no plugin; a plugin imports the core's public names and its own kind."""

import ast
from pathlib import Path

import pytest

import framework

ROOT = Path(__file__).parents[1]
PUBLIC_PACKAGES = {"framework.runs", "framework.testing"}


def imported_names(relative_path, source):
    parts = Path(relative_path).parts[:-1]
    package = parts if parts[0] == "framework" else ("framework", *parts)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = ".".join(filter(None, (*base, node.module)))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def violations(relative_path, source):
    top, kind = Path(relative_path).parts[:2]
    for name in imported_names(relative_path, source):
        module, _, last = name.rpartition(".")
        if name.split(".")[0] == "plugins":
            yield name
        elif top == "framework":
            if name.startswith("framework.plugins"):
                yield name
        elif name.startswith("framework."):
            public = module in PUBLIC_PACKAGES or (
                module == "framework" and last in framework.__all__
            )
            if not public and not name.startswith(f"framework.plugins.{kind}."):
                yield name


def test_the_source_keeps_the_rules():
    files = [file for top in ("framework", "plugins") for file in (ROOT / top).rglob("*.py")]
    assert len(files) > 50
    found = {str(f): list(violations(f.relative_to(ROOT), f.read_bytes())) for f in files}
    assert {file: names for file, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("framework/study.py", "def f():\n    from .plugins.suites import affine"),
        ("framework/study.py", "import plugins.suites"),
        ("framework/runs/x.py", "from .. import plugins"),
        ("plugins/analyses/x.py", "from ..suites.affine import Affine"),
        ("plugins/analyses/x.py", "from framework.cache import Cache"),
        ("plugins/analyses/x.py", "from framework import cache"),
    ],
)
def test_a_planted_import_is_found(path, source):
    assert len(list(violations(path, source))) == 1
