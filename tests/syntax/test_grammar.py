import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import E, Rational, exp, sqrt

import symchain as sc
from symchain.algebra.values import read_values
from symchain.syntax import Scope, split_matrix

p, q, t, lam, mu = sympy.symbols("p q t lambda mu")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2p(1-p)", 2 * p * (1 - p)),
        ("p^2q + pq**2", p**2 * q + p * q**2),
        ("-p^2", -(p**2)),
        ("2^3^2", 512),
        ("2^-1", Rational(1, 2)),
        ("1 − p", 1 - p),
        ("30%", Rational(3, 10)),
        ("2e-1", Rational(1, 5)),
        ("1½", Rational(3, 2)),
        ("2³", 8),
        ("√2/2", sqrt(2) / 2),
        ("λ/(lambda + µ)", lam / (lam + mu)),
        (r"$\dfrac{\lambda}{\lambda+\mu}$", lam / (lam + mu)),
        (r"\frac12", Rational(1, 2)),
        (r"\frac pq", p / q),
        (r"\left(1-p\right)\cdot q", (1 - p) * q),
        (r"pe^{-(\lambda+\mu)t}", p * exp(-t * (lam + mu))),
        (r"\sqrt[3]{8} + \binom{4}{2} + 3!", 14),
        (r"\cos^2 t", sympy.cos(t) ** 2),
        ("|1-|p||", abs(1 - abs(p))),
        ("Min(1, p)", sympy.Min(1, p)),
        ("e + pi", E + sympy.pi),
        ("beta*gamma*N*S*E*I", sympy.Mul(*sympy.symbols("beta gamma N S E I"))),
        ("badC", sympy.Symbol("badC")),
        (r"mu1 + mu_1 + \mu_1 + \mu_{1} + μ₁", 5 * sympy.Symbol("mu1")),
        ("Piecewise((1, p < 1/2), (2, True))", sympy.Piecewise((1, p < Rational(1, 2)), (2, True))),
    ],
)
def test_text_means_what_a_reader_takes_it_for(text, value):
    assert read_values([text, "p", "q"])[0] == value


def test_a_run_of_letters_splits_only_where_each_stands_alone():
    assert read_values(["pq", "p"])[0] == sympy.Symbol("pq")
    assert read_values(["pq", "p", "q"])[0] == p * q
    assert read_values(["pq", "p", "q"], declared=[sympy.Symbol("pq")])[0] == sympy.Symbol("pq")


def test_text_takes_the_callers_own_symbol():
    own = sympy.Symbol("p", positive=True)
    assert read_values(["1 - p", own])[0] == 1 - own
    with pytest.raises(sc.ModelError, match="both called p"):
        read_values([p, own])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1/2p", "ambiguous"),
        ("e^-2t", "ambiguous"),
        ("ln 2p", "ambiguous"),
        (r"2\frac{1}{2}", "mixed number"),
        ("1 1/2", "operator is missing"),
        ("0,5", "point"),
        ("(1-p", "not closed"),
        ("(1-p]", "closed by"),
        ("1-", "missing"),
        ("foo(p)", "not a known function"),
        ("1/0", "zero"),
        ("nan", "missing value"),
        ("p < 1", "condition"),
        ("", "empty"),
        ("__import__('os').getcwd()", "no meaning"),
    ],
)
def test_unreadable_text_gets_its_cause(text, cause):
    with pytest.raises(sc.ParseError, match=cause):
        read_values([text])


@pytest.mark.parametrize("text", ["9^9^9^9", "1e99999999", "(10^9)!", "(1+p)^100000", "(" * 500 + "1" + ")" * 500])
def test_huge_values_are_refused_before_they_are_computed(text):
    with pytest.raises(sc.LimitError):
        read_values([text])


def test_long_input_needs_no_recursion():
    assert read_values(["+".join(["p"] * 5000)])[0] == 5000 * p
    assert read_values(["1" + "0" * 6000 + " + 0"])[0] == 10**6000


def test_bounds_on_a_list_of_names_apply_to_each():
    assert sympy.And(*Scope().conditions("0 < p, q < 1")) == sympy.And(*Scope().conditions("0 < p < 1 and 0 < q < 1"))


@pytest.mark.parametrize(
    "text",
    [
        "[1-p p; 1 0]",
        "P = [1-p, p; 1, 0];",
        "[[1-p, p],\n [1, 0]]",
        "[[1-p p]\n [1 0]]",
        "1-p  p\n1  0\n",
        "{{1-p, p}, {1, 0}}",
        "Matrix([[1-p, p], [1, 0]])",
        r"\begin{bmatrix} 1-p & p \\ 1 & 0 \\ \end{bmatrix}",
        r"\left(\begin{array}{cc} 1-p & p \\[2pt] 1 & 0 \end{array}\right)",
    ],
)
def test_typed_matrices(text):
    assert split_matrix(text) == ([["1-p", "p"], ["1", "0"]], "")


def test_a_space_beside_an_operator_does_not_separate_cells():
    assert split_matrix("[1 - p p; 2 -2]")[0] == [["1 - p", "p"], ["2", "-2"]]


PIECES = [*"0129.pe+-*/^()[]{}|,!%<= _", r"\frac", r"\sqrt", "exp", "Min", "ln", "oo", "²", "½", "Piecewise", "True"]


@settings(max_examples=20 * settings().max_examples)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=8))
def test_any_text_gives_a_value_or_one_of_our_errors(text):
    try:
        (value,) = read_values([text])
    except sc.SymchainError as error:
        assert str(error)
    else:
        assert isinstance(value, sympy.Expr)
