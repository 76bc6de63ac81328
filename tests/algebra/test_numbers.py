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
