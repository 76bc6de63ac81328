"""Checks that hold for every derivation: each equation shown is true, and the page compiles and fits."""

import itertools
import re
import shutil

import pytest
import sympy

from symchain.algebra.decimals import decimal
from symchain.render.formulas import Formula, value_of
from symchain.render.names import Name
from symchain.render.writers.pdf import typeset

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def symbols_in(part):
    if isinstance(part, Formula):
        return set().union(*map(symbols_in, part.parts))
    return (part.to_sympy() if hasattr(part, "to_sympy") else part).free_symbols


def numbers(value, point):
    entries = list(value) if isinstance(value, sympy.MatrixBase) else [value]
    entries = [entry.xreplace(point) for entry in entries]
    assert not any(entry.has(Name) or entry.free_symbols for entry in entries), f"no value for {entries}"
    entries = [entry.doit() if entry.has(sympy.Derivative, sympy.Subs) else entry for entry in entries]
    entries = [sympy.expand(x, trig=True) if x.has(sympy.acos) else x for x in entries]  # which may hide a zero
    return [x if x.is_Rational or x in (sympy.oo, -sympy.oo, sympy.nan) else decimal(x, 30) for x in entries]


def holds(a, relation, b, places):
    if a == b or not all(x.is_finite for x in (a, b)):
        return (
            a == b
            if relation in "=≈"
            else bool(sympy.Rel(a, b, {"≤": "<=", "≥": ">=", "≠": "!="}.get(relation, relation)))
        )
    close = abs(a - b) <= (abs(a) + abs(b)) / 10**places + sympy.Rational(1, 10**28)
    if relation in "=≈≠":
        return bool(close) != (relation == "≠")
    return bool(close and relation in "≤≥") or bool(a < b if relation in "<≤" else a > b)


def assert_true(derivation, **at):
    """Every equation holds at the point `at`. Other symbols range over the small whole numbers that its note admits."""
    equations = [equation for step in derivation.steps for equation in step.equations]
    for equation in equations:
        free = set().union(*map(symbols_in, equation.sides))
        inner = (x for x in derivation.values.values() if isinstance(x, sympy.Basic))
        every = free.union(derivation.region.symbols, *(x.free_symbols for x in inner))
        point = {symbol: sympy.Rational(at[symbol.name]) for symbol in every if symbol.name in at}
        ranging = sorted(free - set(point), key=str)
        proviso = sympy.And(*(part for part in equation.note if isinstance(part, sympy.logic.boolalg.Boolean)))
        choices = (
            point | dict(zip(ranging, map(sympy.Integer, x))) for x in itertools.product(range(7), repeat=len(ranging))
        )
        for values in itertools.islice((x for x in choices if proviso.xreplace(x) is sympy.true), 4):
            known = {**derivation.values, **{symbol: values[symbol] for symbol in ranging}}
            sides = [numbers(value_of(side, known), values) for side in equation.sides]
            for left, relation, right, written in zip(sides, equation.relations, sides[1:], equation.sides[1:]):
                places = 2 if relation == "≈" else 3 if isinstance(written, sympy.Float) else 24
                right = right * len(left) if right == [0] else right
                assert len(left) == len(right), equation
                assert all(holds(a, relation, b, places) for a, b in zip(left, right)), (equation, values, left, right)
    return len(equations)


def assert_fits(document):
    """pdflatex accepts it, and nothing runs into the margin or off the foot of the page."""
    _, log = typeset(document if isinstance(document, str) else document.latex(document=True))
    assert not [found[0] for found in re.finditer(r"Overfull \\[hv]box \(([\d.]+)pt.*", log) if float(found[1]) > 5]
