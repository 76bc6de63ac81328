"""Every example in a docstring or in the manual gives what it shows."""

import doctest
import importlib
import inspect
import pkgutil
import re
import shlex
from pathlib import Path

import pytest
import sympy
from click.testing import CliRunner

import symchain as sc
from symchain.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [importlib.import_module(found.name) for found in pkgutil.walk_packages(sc.__path__, "symchain.")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples():
    names = {"sc": sc, "sympy": sympy} | {name: getattr(sc, name) for name in sc.__all__}
    for module in MODULES:
        yield from (test for test in doctest.DocTestFinder().find(module, extraglobs=names) if test.examples)
    for page in PAGES:
        text = page.read_text(encoding="utf-8").replace("\n```", "\n\n```")
        if (test := doctest.DocTestParser().get_doctest(text, {"sc": sc}, page.name, str(page), 0)).examples:
            yield test


@pytest.mark.parametrize("example", list(examples()), ids=lambda test: test.name)
def test_python_example(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = []
    outcome = doctest.DocTestRunner(optionflags=FLAGS).run(example, out=report.append)
    assert not outcome.failed, "".join(report)


def public():
    named = [getattr(module, name) for module in (sc, sc.models) for name in module.__all__]
    for thing in named:
        if inspect.isfunction(thing) or (inspect.isclass(thing) and not issubclass(thing, Exception)):
            yield thing
        if inspect.isclass(thing) and thing is not sc.Derivation:
            methods = inspect.getmembers(thing, inspect.isfunction)
            yield from (method for name, method in methods if name[0] != "_" and name not in ("latex", "grid"))


def test_every_public_name_has_an_example():
    texts = {thing.__qualname__: inspect.getdoc(thing) or "" for thing in public()}
    assert [name for name, text in texts.items() if ">>>" not in text and ":meta private:" not in text] == []


SESSIONS = [
    session
    for page in PAGES
    for session in re.findall(r"```console\n\$ symchain (.*?)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize(("command", "shown"), SESSIONS, ids=[command for command, _ in SESSIONS])
def test_command_example(command, shown, monkeypatch):
    monkeypatch.chdir(ROOT)
    output = CliRunner().invoke(main, shlex.split(command)).output
    assert doctest.OutputChecker().check_output(shown, output, FLAGS), output
