import pytest
import sympy
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import symchain as sc
from symchain.algebra.roots import RootSum
from symchain.render.formulas import minus, over, plus, times, value_of, written
from symchain.render.labels import escape_latex, label_latex
from symchain.render.printers import as_ascii, as_latex, as_text
from symchain.syntax import Scope

SYMBOLS = sympy.symbols("p q lambda mu_1 rate n")
POINT = dict(zip(SYMBOLS, (sympy.Rational(k, 17) for k in (3, 5, 7, 11, 13, 34))))


def grown(parts):
    pairs = st.tuples(parts, parts)
    return (
        pairs.map(lambda x: x[0] + x[1])
        | pairs.map(lambda x: x[0] - x[1])
        | pairs.map(lambda x: x[0] * x[1])
        | pairs.filter(lambda x: x[1].xreplace(POINT) != 0).map(lambda x: x[0] / x[1])
        | parts.map(lambda x: x**2)
        | parts.map(lambda x: sympy.exp(-x))
        | parts.map(lambda x: sympy.sqrt(1 + x**2))
        | parts.map(lambda x: x ** SYMBOLS[-1])
    )


numbers = st.fractions(-3, 3, max_denominator=4).map(sympy.Rational)
expressions = st.recursive(st.sampled_from([*SYMBOLS, sympy.sqrt(2)]) | numbers, grown, max_leaves=6)


@settings(max_examples=5 * settings().max_examples)
@given(expressions, st.sampled_from([as_text, as_ascii, as_latex]))
def test_what_is_printed_reads_back(expression, printer):
    read, value = (
        x.xreplace(POINT).evalf(30) for x in (Scope(declared=SYMBOLS).value(printer(expression)), expression)
    )
    assert abs(read - value) <= 1e-20 * (1 + abs(value))


def unevaluated(parts):
    return st.builds(
        lambda kind, a, b: kind(a, b, evaluate=False), st.sampled_from([sympy.Add, sympy.Mul]), parts, parts
    ) | st.builds(lambda a, k: sympy.Pow(a, k, evaluate=False), parts, st.sampled_from([-2, -1, 1, 2]))


def as_written(parts):
    return st.builds(lambda join, a, b: join(a, b), st.sampled_from([plus, minus, times, over]), parts, parts)


leaves = st.sampled_from([*SYMBOLS[:2], *map(sympy.Rational, ["-1", "-7/2", "1/2", "3"])])


@settings(max_examples=5 * settings().max_examples)
@given(st.recursive(leaves, unevaluated, max_leaves=4) | st.recursive(leaves, as_written, max_leaves=4), st.booleans())
@example(minus(SYMBOLS[0], -1), False)
@example(sympy.Mul(3, sympy.Rational(-7, 2), evaluate=False), False)
@example(sympy.Pow(SYMBOLS[0], 1, evaluate=False), True)
def test_what_is_not_worked_out_reads_back_too(part, latex):
    value = value_of(part, {}).doit().xreplace(POINT)
    assume(value.is_finite and value != 0)
    assert Scope(declared=SYMBOLS).value(written(part, latex)).xreplace(POINT) == value


@pytest.mark.parametrize(
    ("text", "plain", "latex"),
    [
        ("p^2 - p + 1", "1 - p + p²", "1 - p + p^{2}"),
        ("2 - 2p", "2(1 - p)", "2 (1 - p)"),
        ("(1 - p)/2", "(1 - p)/2", r"\frac{1 - p}{2}"),
        ("q^2 + p q + p^2", "p² + pq + q²", "p^{2} + p q + q^{2}"),
        ("mu - lambda", "μ - λ", r"\mu - \lambda"),
        ("badC mu_1", "badC·μ₁", r"\mathit{badC}\,\mu_{1}"),
    ],
)
def test_layout(text, plain, latex):
    assert (sc.pretty(text), sc.latex(text)) == (plain, latex)


def test_a_complex_number_has_its_real_part_first():
    values = sc.MarkovChain("[3/5 2/5 0; 0 0 1; 1 0 0]").eigenvalues()
    assert set(map(sc.pretty, values)) == {"1", "(-1 + 3i)/5", "(-1 - 3i)/5"}


def test_a_sum_over_roots_takes_in_nothing_that_follows_it():
    total = sc.ContinuousChain([[-1, 1, 0, 0], [3, -4, 1, 0], [0, 1, -3, 2], [0, 0, 0, 0]]).first_passage(3, 0).pdf("t")
    (total,) = total.atoms(RootSum)
    assert sc.pretty(1 / total) == f"1/({sc.pretty(total)})"
    assert sc.latex(total * total.subs("t", 1)).count(r"\left(\sum") == 1


def test_bounds_are_chained():
    assert sc.pretty(sympy.And(*Scope().conditions("t > s, s > 0, p <= 1, p > 0"))) == "0 < p ≤ 1 and 0 < s < t"


def test_a_label_stays_text():
    assert label_latex(r"50% R&D_#1 {\x}") == r"\text{50}\%\text{ R}\&\text{D}\_\#\text{1 }\{{\backslash}\text{x}\}"
    assert label_latex("+--") == r"\text{+-}\text{-}"
    assert escape_latex('a--b "c"') == "a-{}-b “c''"
    assert "[bold]x" in str(sc.Vector({"[bold]x": 1}))
    assert "\x1b" not in str(sc.Vector({"\x1b[31m": 1}))
