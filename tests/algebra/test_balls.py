import itertools
from decimal import ROUND_HALF_UP, Context, Decimal

import pytest
import sympy

from symchain.algebra import balls
from symchain.algebra.decimals import decimal

SPECIAL = [f for f in balls.FUNCTIONS if issubclass(f, sympy.Function)]


@pytest.mark.parametrize("function", SPECIAL, ids=str)
@pytest.mark.parametrize("point", ["2/7", "-2/7", "9/4"])
def test_a_special_function_has_the_value_that_mpmath_gives(function, point):
    order = [sympy.Rational(4, 3)] * (1 not in function.nargs)
    call = function(*order, sympy.Rational(point), evaluate=False)
    with balls.precision(100):
        assert complex(balls.ball(call)) == pytest.approx(complex(call.evalf(20)), rel=1e-14)


@pytest.mark.parametrize("digits", [1, 2, 3, 4, 17])
def test_a_decimal_prints_as_the_fraction_rounded(digits):
    context = Context(prec=digits, rounding=ROUND_HALF_UP)
    for top, bottom in itertools.product([*range(-45, 0), 10**20 - 3, 145], [*range(1, 45), 1000]):
        printed = str(decimal(sympy.Rational(top, bottom), digits))
        assert Decimal(printed) == context.divide(top, bottom)
