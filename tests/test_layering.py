import ast
import subprocess
import sys
from pathlib import Path

import pytest

import symchain

PACKAGE = Path(symchain.__file__).parent
LAYERS = [
    "caching",
    "copies",
    "errors",
    "limits",
    "syntax",
    "algebra",
    "render",
    "results",
    "formats",
    "modelling",
    "chains",
    "distances",
    "countable",
    "processes",
    "applications",
    "models",
    "display",
    "plotting",
    "files",
    "solutions",
    "checking",
    "sheets",
    "marking",
    "cli",
]
SOURCES = [path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or not path.name.startswith("__")]


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_a_module_imports_only_from_its_own_layer_and_those_before(path):
    allowed = LAYERS[: LAYERS.index(layer_of(path)) + 1]
    for name in imports(path):
        assert name[0] != "symchain" or name[1] in allowed
        assert name[0] != "flint" or layer_of(path) == "algebra"
        assert name[0] != "lark" or layer_of(path) == "syntax"


def loaded_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.decode().split())


def test_optional_libraries_are_not_imported_by_ordinary_use():
    loaded = loaded_after("import symchain as sc; sc.models.gamblers_ruin(4, 'p').summary().text()")
    assert not loaded & {"numpy", "scipy", "pandas", "networkx", "matplotlib"}


def test_help_does_not_wait_for_sympy():
    assert "sympy" not in loaded_after("from symchain.cli import main; main(['--help'], standalone_mode=False)")
