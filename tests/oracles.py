"""Reference values from mpmath and plain SymPy."""

import mpmath
import sympy

DIGITS = 30


def power(P, steps):
    return P.pow(steps, method="multiply") if steps else sympy.eye(P.rows)


def expm(Q, digits=DIGITS + 20):
    with mpmath.workdps(digits):
        return sympy.Matrix(mpmath.expm(mpmath.matrix(Q.evalf(digits).tolist())).tolist())


def flat(value):
    value = value.tolist() if hasattr(value, "tolist") else value
    return [x for part in value for x in flat(part)] if isinstance(value, list | tuple) else [sympy.sympify(value)]


def close(found, expected, digits=DIGITS - 4, floor=1):
    """Equal to so many digits, relative to the larger of the expected value and `floor`."""
    return all(
        x == y
        or (x.is_finite and y.is_finite and abs(x - y).evalf(5) <= max(abs(y), floor) * sympy.Rational(1, 10**digits))
        for x, y in zip(flat(found), flat(expected), strict=True)
    )
