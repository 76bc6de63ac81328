"""The shortcuts to SymPy must build the very expressions that its constructors would."""

import sympy
from flint import fmpq, fmpz_mpoly_ctx
from hypothesis import assume, given
from hypothesis import strategies as st

from symchain.algebra.conversion import polynomial_expression, product_expression

RING = fmpz_mpoly_ctx.get(("x", 3), "lex")
polynomials = st.dictionaries(
    st.tuples(*[st.integers(0, 11)] * 3), st.integers(-3, 3) | st.integers(-(10**30), 10**30), min_size=1, max_size=6
).map(RING.from_dict)
meanings = st.sampled_from(
    [
        sympy.symbols("q p r"),
        (sympy.Symbol("b", positive=True), sympy.Symbol("a"), sympy.Dummy("c")),
        (sympy.Symbol("p"), sympy.sqrt(2), sympy.exp(-sympy.Symbol("t"))),
    ]
)


def by_sympy(polynomial, symbols):
    return sympy.Add(
        *(int(c) * sympy.prod(x ** int(k) for x, k in zip(symbols, powers)) for powers, c in polynomial.terms())
    )


@given(polynomials, meanings)
def test_a_polynomial_is_what_sympy_builds(polynomial, symbols):
    assume(polynomial)
    assert polynomial_expression(polynomial, symbols) == by_sympy(polynomial, symbols)


@given(st.lists(polynomials, max_size=3), meanings, st.sampled_from([(1, 1), (-1, 1), (3, 4)]), st.data())
def test_a_product_is_what_sympy_builds(parts, symbols, ratio, data):
    factors = {str(factor): factor for part in parts for factor, _ in part.factor()[1]}.values()
    counted = [(factor, data.draw(st.sampled_from([-2, -1, 1, 3]))) for factor in factors]
    expected = sympy.Mul(sympy.Rational(*ratio), *(by_sympy(factor, symbols) ** count for factor, count in counted))
    assert product_expression(fmpq(*ratio), counted, symbols) == expected
