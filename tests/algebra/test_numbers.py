import pickle
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational

import symchain as sc
from symchain.algebra.fields import field_of
from symchain.algebra.functions import over_rationals
from symchain.algebra.values import read_values


@pytest.mark.parametrize(
    ("given_value", "value"),
    [
        (0.1, "1/10"),
        (1 / 3, "1/3"),
        (1 - 0.7, "3/10"),
        (0.333333333333, "333333333333/1000000000000"),
        (1e-20, "1/100000000000000000000"),
        (0.1234567890123, "1234567890123/10000000000000"),
        (Decimal("0.7"), "7/10"),
        (Fraction(2, 6), "1/3"),
        (numpy.float32(0.1), "1/10"),
        (numpy.float32(1 / 3), "1/3"),
        (numpy.int64(3), "3"),
        (sympy.Float(0.1), "1/10"),
        (mpmath.mpf(0.25), "1/4"),
    ],
)
def test_a_number_means_what_it_says(given_value, value):
    assert read_values([given_value]) == [Rational(value)]


@given(st.integers(1, 10**5), st.integers(1, 10**5))
def test_a_float_quotient_is_that_fraction(a, b):
    assert read_values([a / b])[0] in (Rational(a, b), Rational(repr(a / b)))
    assert read_values([a / b])[0] == Rational(a, b) or len(repr(a / b).strip("0.")) <= 13


@pytest.mark.parametrize("value", [float("nan"), float("inf"), None, 1j, sympy.I, "oo", "sqrt(-1)", object()])
def test_what_is_no_real_number_is_refused(value):
    with pytest.raises(sc.ModelError):
        read_values([value])


def test_an_answer_of_any_length_prints_and_is_still_its_number():
    chain = sc.MarkovChain([["1/3", "2/3"], [0, 1]])
    value = chain.distribution(20_000, 0)[0]
    assert value == Rational(1, 3**20_000)
    assert hash(value) == hash(Rational(1, 3**20_000))
    assert pickle.loads(pickle.dumps(value)) == value
    assert read_values([str(value)]) == [value]
    for text in (sympy.latex(value), sc.latex(value), sc.pretty(value), repr(chain.distribution(20_000, 0))):
        assert str(3**20_000 % 10**30) in "".join(filter(str.isdigit, text))  # LaTeX breaks it over lines


BASES = [*sympy.symbols("p q10 q2"), sympy.Symbol("a", positive=True), sympy.Dummy("z")]
COEFFICIENTS = st.sampled_from([1, -1, 2, -2, 7, -11, 10**30, Rational(3, 2), Rational(-1, 2)])


@given(st.lists(st.tuples(COEFFICIENTS, st.lists(st.sampled_from(BASES), max_size=4)), max_size=12))
def test_a_polynomial_leaves_the_field_exactly_as_sympy_would_build_it(terms):
    expected = sympy.Add(*(sympy.Mul(coefficient, *factors) for coefficient, factors in terms))
    field = field_of(BASES)
    element = field.element(expected)
    assert field.polynomial(over_rationals(element.numerator) / element.denominator.leading_coefficient()) == expected
