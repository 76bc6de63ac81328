"""Formulas at a point: their exact values, and proofs by ball arithmetic that two of those differ."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy

from symchain import limits
from symchain.algebra import balls, numbers
from symchain.algebra.atoms import numeric_sign
from symchain.algebra.searches import bounded
from symchain.algebra.signs import Sign
from symchain.errors import LimitError, NoClosedFormError
from symchain.syntax.expressions import FUNCTIONS, counting, power

Point = Mapping[sympy.Symbol, sympy.Expr]
INFINITIES = (sympy.oo, -sympy.oo)
UNDEFINED = (sympy.nan, sympy.zoo)
QUICK_BITS, DEEP_BITS = 128, 4096

_MOST_TERMS_WRITTEN_OUT = 2_000
_GROWING: tuple[Any, ...] = (
    sympy.functions.combinatorial.factorials.CombinatorialFunction,
    sympy.gamma,
    sympy.harmonic,
)
_GROWING += (sympy.lowergamma, sympy.uppergamma, sympy.sinh, sympy.cosh, sympy.Ei, sympy.erfi)
_GROWING += (sympy.besseli, sympy.zeta)
_AS_GAMMA = (sympy.factorial, sympy.binomial)
_QUICK: tuple[Any, ...] = (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.acos, sympy.atan, sympy.atan2)
_QUICK += (sympy.erf, sympy.erfc, sympy.Abs, sympy.re, sympy.im, sympy.gamma, *_AS_GAMMA)
_SLOW_BITS = 80
_MEANING = {">": Sign.POSITIVE, ">=": Sign.NONNEGATIVE, "<": Sign.NEGATIVE, "<=": Sign.NONPOSITIVE}
_MEANING |= {"==": Sign.ZERO, "!=": Sign.NONZERO}


def at(value: Any, point: Point) -> Any:
    """The value with all substituted at once. It is `nan` where undefined, and too large a power is refused."""
    try:
        return _as_sympy(_at(value, point))
    except (ZeroDivisionError, TypeError, ValueError):  # SymPy refuses to compare what is not real
        return sympy.nan


def _as_sympy(value: Any) -> Any:
    return numbers.to_sympy(value) if type(value) is numbers.Rational else value


def _at(value: Any, point: Point) -> Any:
    """Fractions stay FLINT's for as long as they can, which is many times as fast."""
    if value.is_Symbol and not (value := point.get(value, value)).is_Rational:
        return value
    if value.is_Rational:
        return numbers.Rational(value.p, value.q)
    if not value.args or isinstance(value, sympy.CRootOf) or not point:
        return value
    if value.is_Piecewise:
        return _chosen(value, point)
    if isinstance(value, sympy.Sum | sympy.Product | sympy.Integral):
        return _ranged(value, point)
    return _combined(value, [_at(argument, point) for argument in value.args])


def _combined(value: Any, parts: list[Any]) -> Any:
    if all(type(part) is numbers.Rational for part in parts):
        if value.is_Add or value.is_Mul:
            total = parts[0]
            for part in parts[1:]:
                total = total + part if value.is_Add else total * part
            return total
        if value.is_Pow and parts[1].q == 1:
            size = int((parts[0].height_bits() - 1) * abs(parts[1].p))
            limits.check("answer_length", size // 10, "The number of digits in a value of the answer")
            return parts[0] ** parts[1].p
    parts = list(map(_as_sympy, parts))
    if value.is_Relational:
        return holds(parts[0] - parts[1], value.rel_op, value.func(*parts, evaluate=False))
    if value.is_Pow:
        return power(*parts)
    build = FUNCTIONS["exp"][0] if isinstance(value, sympy.exp) else value.func
    return (counting(build) if isinstance(value, _GROWING) else build)(*parts)


def holds(difference: sympy.Expr, relation: str, otherwise: Any = None) -> Any:
    """SymPy's truth value of `difference relation 0`, or `otherwise` if numbers do not settle it."""
    if difference.is_Rational or difference in INFINITIES:
        sign = Sign.of(difference.p if difference.is_Rational else difference)
    elif difference.free_symbols or (sign := numeric_sign(difference)) == Sign.ANY:
        return otherwise
    return satisfied(sign, relation)


def satisfied(sign: Sign, relation: str) -> Any:
    return sympy.true if sign in _MEANING[relation] else sympy.false


def _chosen(cases: sympy.Expr, point: Point) -> Any:
    """A case that does not apply is not evaluated, since it may be undefined there."""
    kept = []
    for formula, condition in cases.args:
        if (condition := _at(condition, point)) is not sympy.false:
            kept.append((at(formula, point), condition))
        if condition is sympy.true:
            break
    return sympy.Piecewise(*kept) if kept else sympy.nan


def _ranged(total: sympy.Expr, point: Point) -> Any:
    *inner, (index, *ends) = total.limits
    term = total.func(total.function, *inner) if inner else total.function
    outer = {symbol: value for symbol, value in point.items() if symbol != index}
    ends = [at(end, point) for end in ends]
    if not isinstance(total, sympy.Integral) and any(x.is_finite and x.is_number and not x.is_Integer for x in ends):
        return sympy.nan
    if isinstance(total, sympy.Integral) or not all(end.is_Integer for end in ends):
        return total.func(at(term, outer), (index, *ends))
    low, high = map(int, ends)
    if (high - low + 1) ** (1 + len(term.atoms(sympy.Sum, sympy.Product))) > _MOST_TERMS_WRITTEN_OUT:
        raise LimitError(f"A sum or product has over {_MOST_TERMS_WRITTEN_OUT:,} terms. Give it in closed form.")
    terms = (at(term, outer | {index: sympy.Integer(k)}) for k in range(low, high + 1))
    return (sympy.Add if isinstance(total, sympy.Sum) else sympy.Mul)(*terms)


def written_out(value: sympy.Expr) -> sympy.Expr:
    """With the terms of each sum or product between two numbers."""
    return at(value, {sympy.Dummy(): sympy.S.Zero}) if value.has(sympy.Sum, sympy.Product) else value


def is_undefined(value: sympy.Expr) -> bool:
    return not value.is_Rational and value.has(*UNDEFINED)


def estimate(constant: sympy.Expr) -> Any:
    """A finite ball at the working precision, or None."""
    if not constant.is_Rational and constant.has(*_AS_GAMMA):
        constant = constant.replace(lambda node: isinstance(node, _AS_GAMMA), lambda node: node.rewrite(sympy.gamma))
    with suppress(balls.Imprecise, ArithmeticError, NotImplementedError, NoClosedFormError):
        if not is_slow(constant):
            ball = balls.ball(constant)
        else:
            with balls.precision(min(balls.working_bits(), _SLOW_BITS)):
                ball = bounded(balls.ball, constant)
        if ball is not None and ball.is_finite():
            return ball
    return None


def is_slow(value: sympy.Expr) -> bool:
    """Whether it has a series, an integral or a rare function, which is slow to evaluate."""
    if value.is_Rational:
        return False
    calls = value.atoms(sympy.Function, sympy.Sum, sympy.Product, sympy.Integral)
    return any(not isinstance(call, _QUICK) for call in calls)


def differ(first: sympy.Expr, second: sympy.Expr, bits: int = QUICK_BITS, tolerance: Any = 0) -> bool | None:
    """True if two constants are proved to be further apart than a relative tolerance; None if one has no value."""
    if first == second:
        return False
    if first in INFINITIES or second in INFINITIES or (first.is_Rational and second.is_Rational and not tolerance):
        return True
    if bits > QUICK_BITS and ((quickly := differ(first, second, QUICK_BITS, tolerance)) or is_slow(first - second)):
        return quickly
    with balls.precision(bits):
        a, b = estimate(first), estimate(second)
        if a is None or b is None:
            return None
        if tolerance:
            return bool(abs(a - b) > abs(b) * balls.ball(tolerance).real)
        return 0 not in a - b or (bits > QUICK_BITS and 0 not in (estimate(first - second) or a - b))


def is_complex(constant: sympy.Expr) -> bool:
    if constant.is_Rational or constant in INFINITIES:
        return False
    with balls.precision(QUICK_BITS):
        return (ball := estimate(constant)) is not None and 0 not in ball.imag
