import pytest
import sympy

from symchain.algebra import balls

SPECIAL = [f for f in balls.FUNCTIONS if issubclass(f, sympy.Function)]


@pytest.mark.parametrize("function", SPECIAL, ids=str)
@pytest.mark.parametrize("point", ["2/7", "-2/7", "9/4"])
def test_a_special_function_has_the_value_that_mpmath_gives(function, point):
    order = [sympy.Rational(4, 3)] * (1 not in function.nargs)
    call = function(*order, sympy.Rational(point), evaluate=False)
    with balls.precision(100):
        assert complex(balls.ball(call)) == pytest.approx(complex(call.evalf(20)), rel=1e-14)
