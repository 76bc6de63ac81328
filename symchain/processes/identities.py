"""Whether a formula in the state and the time is zero for all of them, in one case of the parameters."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import sympy

from symchain.algebra.atoms import numeric_sign
from symchain.algebra.cases import Case
from symchain.algebra.exponentials import exponential_terms, logarithm
from symchain.algebra.fields import RationalFunctions
from symchain.algebra.forms import neat
from symchain.algebra.functions import irreducible_factors
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.searches import bounded
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import between, stretches
from symchain.algebra.terms import at, pieces, varies
from symchain.algebra.values import is_undefined
from symchain.errors import NoClosedFormError
from symchain.processes.arguments import TIME, VALUE

Samples = dict[sympy.Symbol, Sequence[sympy.Expr]]
"""Each variable, with some of the infinitely many values that it takes."""
Span = tuple[sympy.Expr, sympy.Expr]
ZERO, oo = sympy.S.Zero, sympy.oo
_MOST_VALUES_TRIED = 500
_SHORTEST_GENERAL_RANGE = 6


def is_nil(case: Case, value: sympy.Expr) -> bool:
    """For a value in the parameters alone. It asks about one factor at a time, which gives the simplest conditions."""
    if is_undefined(value):
        return False
    if value.is_number:
        return value == 0 or (not value.is_Rational and numeric_sign(value) == Sign.ANY)
    value = case.applied(value).rewrite([sympy.cosh, sympy.sinh, sympy.tanh], sympy.exp)
    value = sympy.expand_trig(value) if value.has(sympy.sin, sympy.cos) else value
    region = case.region.including([value])
    field, element = region.field, region.element(value)
    if region.is_zero(element) or not isinstance(field, RationalFunctions):
        return region.is_zero(element)
    factors = map(field.polynomial, irreducible_factors(field.reduced(element).numerator))
    return any(case.is_zero(factor) for factor in factors if not factor.is_number)


def _coefficients(case: Case, value: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr] | None:
    """Of the functions x**n·b**x, which are linearly independent once equal bases are joined."""
    terms = exponential_terms(value, x)
    if terms is None or any(symbol.is_Dummy for _, base in terms for symbol in base.free_symbols):
        return None
    joined: dict[tuple[sympy.Expr, sympy.Expr], sympy.Expr] = {}
    for (n, base), coefficient in terms.items():
        equal = (key for key in joined if key[0] == n and _are_equal(case, key[1], base))
        key = next(equal, (n, base))
        joined[key] = joined.get(key, 0) + coefficient
    return list(joined.values())


def _are_equal(case: Case, a: sympy.Expr, b: sympy.Expr) -> bool:
    exponent = logarithm(a / b)
    return is_nil(case, a - b if exponent.has(sympy.log) else exponent)


def is_identically_zero(case: Case, value: sympy.Expr, samples: Samples) -> bool:
    value = case.applied(value)
    samples = {x: points for x, points in samples.items() if varies(value, x)}
    if not samples or is_undefined(value):
        return is_nil(case, case.resolved(value))
    x = next(iter(samples))
    for form in _forms(value):
        if (parts := _coefficients(case, form, x)) is not None:
            return all(is_identically_zero(case, part, samples) for part in sorted(parts, key=sympy.count_ops))
    if (short := neat(case.region, sympy.expand_trig(value))) == 0:
        return True
    waves, rest = sympy.sift(sympy.Mul.make_args(sympy.factor_terms(short)), lambda f: _is_wave(f, x), binary=True)
    if waves and exponential_terms(sympy.Mul(*rest), x) is not None:
        return is_identically_zero(case, sympy.Mul(*rest), samples) or any(
            _is_flat(case, wave, x, samples) for wave in waves
        )
    for point in product(*samples.values()):
        there = value.xreplace(dict(zip(samples, point)))
        if not is_undefined(there) and not is_nil(case, case.resolved(there)):
            return False
    if _simplifies(case, value):
        return True
    raise NoClosedFormError("The drift is zero wherever it was tried, but could not be proved so. Write f more simply.")


def _is_wave(value: sympy.Expr, x: sympy.Symbol) -> bool:
    return isinstance(value, sympy.sin | sympy.cos) and varies(value, x) and not varies(value.args[0].diff(x), x)


def _is_flat(case: Case, wave: sympy.Expr, x: sympy.Symbol, samples: Samples) -> bool:
    """On the integers, a wave is zero throughout if it is at two in a row."""
    second = at(wave, x, 1) if x in case.whole else wave.args[0].diff(x)
    return all(is_identically_zero(case, part, samples) for part in (second, at(wave, x, 0)))


def _forms(value: sympy.Expr) -> Iterator[sympy.Expr]:
    yield value
    yield sympy.numer(sympy.together(value))


def _simplifies(case: Case, value: sympy.Expr) -> bool:
    return bool(bounded(sympy.simplify, sympy.expand_func(sympy.expand_trig(case.applied(value)))) == 0)


def holds_throughout(
    case: Case, value: sympy.Expr, x: sympy.Symbol, span: Span, test: Callable[[sympy.Expr, list[sympy.Expr]], bool]
) -> bool:
    """Whether each formula that the value has on the span passes the test, which also gets a few x.

    If x is whole and has few values, each is put in instead.
    """
    if not varies(value, x) and not sympy.Tuple(*span).free_symbols:
        return test(value, [])
    if any(map(tests_both, value.atoms(*PIECEWISE))):
        raise NoClosedFormError("The cases of f compare the state with the time. Give f in cases of one of them.")
    whole, atoms = x in case.whole, {atom: sympy.Dummy() for atom in value.atoms(*PIECEWISE) if not varies(atom, x)}

    def on_part(low: sympy.Expr, high: sympy.Expr, hidden: sympy.Expr) -> bool:
        formula, length = hidden.xreplace({letter: atom for atom, letter in atoms.items()}), high - low
        if whole and length.is_Integer and length < _MOST_VALUES_TRIED:
            return all(test(at(formula, x, low + step), []) for step in range(length + 1))
        if test(formula, some_of(low, high, whole)):
            return True
        # A range with symbolic ends may still be too short to hold a point at which the test fails.
        for step in range(_SHORTEST_GENERAL_RANGE) if whole and not length.has(oo, -oo) else ():
            if case.holds(length, "<", step):
                return True
            if not test(at(formula, x, low + step), []):
                break
        return False

    return all(on_part(*part) for part in (pieces if whole else stretches)(case, value.xreplace(atoms), x, *span))


def tests_both(atom: sympy.Expr) -> bool:
    tests = [condition for _, condition in atom.args] if isinstance(atom, sympy.Piecewise) else [atom]
    return any(test.free_symbols >= {VALUE, TIME} for test in tests)


def some_of(low: sympy.Expr, high: sympy.Expr, whole: bool) -> list[sympy.Expr]:
    if whole:
        first = low if not low.is_infinite else ZERO if high.is_infinite else high - 3
        return [first + step for step in range(4)]
    middle = between(low, high)
    return [middle, between(middle, high), between(between(middle, high), high), between(low, middle)]
