"""A formula at a point, worked out by SymPy and mpmath alone."""

import sympy


def at(value, **point):
    value = sympy.sympify(value)
    named = {symbol: point[name] for symbol in value.free_symbols if (name := symbol.name.replace("lambda", "lam"))}
    return value.subs({symbol: sympy.Rational(x) for symbol, x in named.items()}, simultaneous=True).doit()


def close(a, b, digits=20):
    a, b = map(sympy.sympify, (a, b))
    if a == b or sympy.oo in (a, b) or sympy.nan in (a, b):
        return a == b
    a, b = (x.evalf(digits + 15) for x in (a, b))
    return bool(abs(a - b) <= max(abs(b), sympy.Rational(1, 10**10)) / 10**digits)
