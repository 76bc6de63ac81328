"""The least solution of s = G(s) in the unit cube, for generating functions G, where it is neither 0 nor 1.

There it is the only solution below 1 in every coordinate, which is what identifies it among the roots of a polynomial.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import flint
import sympy
from flint import arb, arb_mat, arb_series, fmpq_poly

from symchain.algebra import balls, numbers
from symchain.algebra.cases import Case
from symchain.algebra.cells import resultant
from symchain.algebra.fields import RationalFunctions, field_of
from symchain.algebra.forms import neat
from symchain.algebra.functions import irreducible_factors, variables
from symchain.algebra.iterates import Bound
from symchain.algebra.pointwise import compiled
from symchain.algebra.regions import Region
from symchain.algebra.searches import bounded
from symchain.algebra.signs import Sign
from symchain.algebra.terms import at, factors_in, factors_on, is_rational, varies
from symchain.algebra.values import exact

_MOST_SOLUTIONS = 100  # Bézout's bound, past which nothing is eliminated
_MOST_DEGREE_TO_FACTOR = 300
_ROUNDING = 1e-12
_MOST_TERMS = 2_000


class FixedPoint(Bound):
    """FixedPoint((G₁, ...), (s₁, ...), i) is coordinate i. One rational G with numbers gives the explicit root."""

    def __new__(cls, functions: Any, unknowns: Any, place: Any = 0, **_: Any) -> Any:
        functions = [_without_floats(g, unknowns) for g in functions]
        point = super().__new__(cls, functions, unknowns, place)
        if len(unknowns) == 1 and not point.free_symbols and is_rational(functions[0], unknowns[0]):
            found = least_root(Case(Region()), functions[0], unknowns[0])
            return point if found is None else found
        return point

    def ball(self) -> Any:
        functions, unknowns, place = self.args
        return flint.acb(_enclosure(functions, unknowns, balls.working_bits())[place])

    def _shown(self, printer: Any) -> tuple[str, str]:
        functions, unknowns, _ = self.args
        x = self.root_variable
        return printer._print(x), printer._print(at(functions[0], unknowns[0], x))

    def _sympystr(self, printer: Any) -> str:
        return "least_root({} = {})".format(*self._shown(printer))

    _unicode = _sympystr

    def _latex(self, printer: Any) -> str:
        x, g = self._shown(printer)
        return rf"\min\left\{{{x} \ge 0 : {x} = {g}\right\}}"


def _without_floats(g: sympy.Expr, unknowns: Sequence[sympy.Symbol]) -> sympy.Expr:
    """Floats that were substituted must not make G(1) miss 1."""
    if not g.has(sympy.Float):
        return g
    total = (g := exact(g)).xreplace(dict.fromkeys(unknowns, sympy.S.One))
    return g / total if total.is_Rational and abs(total - 1) < _ROUNDING else g


@lru_cache(maxsize=64)
def _enclosure(functions: sympy.Tuple, unknowns: sympy.Tuple, bits: int) -> list[Any]:
    """Newton's method from 0 rises to the solution. It is then proved to lie between z ≤ G(z) and y ≥ G(y), y < 1."""
    size, steps = len(unknowns), [compiled(g, unknowns) for g in functions]
    used = [[s in symbols for s in unknowns] for symbols in (g.free_symbols for g in functions)]

    def slope(point: Sequence[Any], i: int, j: int) -> Any:
        moved = [arb_series([x, 1], prec=2) if place == j else x for place, x in enumerate(point)]
        return steps[i](moved)[1]

    def excess(point: Sequence[Any]) -> list[Any]:
        return [g(point) - x for g, x in zip(steps, point)]

    def solved(point: Sequence[Any], right: Sequence[Any]) -> list[Any]:
        rows = [[(i == j) - (slope(point, i, j) if used[i][j] else 0) for j in range(size)] for i in range(size)]
        try:
            return [x.mid() for x in arb_mat(rows).solve(arb_mat(size, 1, right), algorithm="approx").entries()]
        except ZeroDivisionError:
            raise balls.Imprecise from None

    point = [arb(2) ** -20] * size  # a formula may be singular at 0 itself
    for _ in range(bits):  # near criticality each round only halves the error, until that is the distance to 1
        step = solved(point, excess(point))
        point = [(x + dx).mid() for x, dx in zip(point, step)]
        if all(abs(dx) <= abs(x) * arb(2) ** (-bits * 5 // 8) for x, dx in zip(point, step)):
            break
    margins = [x * arb(2) ** (-bits * 3 // 4) for x in solved(point, point)]
    low, high = ([(x + side * dx).mid() for x, dx in zip(point, margins)] for side in (-1, 1))
    ordered = all(0 < z < y < 1 for z, y in zip(low, high))
    if ordered and all(x > 0 for x in excess(low)) and all(x < 0 for x in excess(high)):
        return [z.union(y) for z, y in zip(low, high)]
    raise balls.Imprecise


def least_root(case: Case, g: sympy.Expr, s: sympy.Symbol) -> sympy.Expr | None:
    """In closed form, or None if none is found. G(s) - s falls through zero just once below 1."""
    g = case.applied(g)
    if not is_rational(g, s):
        return _by_lambert(case, g, s) or _by_power(case, g, s) or _by_search(g, s)
    factors = [parts for parts, count in factors_on(case, g - s, s)[1] if count > 0 and sum(parts) != 0]
    for parts in factors:
        if len(factors) == 1 or case.holds(parts[0] * sum(parts), "<"):
            return _root_of(case, parts)
    return sympy.S.One


def _root_of(case: Case, parts: Sequence[sympy.Expr]) -> sympy.Expr | None:
    """The root at which the polynomial, on its way up from 0, first changes sign."""
    while len(parts) > 2 and case.is_zero(parts[-1]):
        parts = parts[:-1]
    if len(parts) == 2:
        return -parts[0] / parts[1]
    if len(parts) == 3:
        side = case.sign(parts[0])
        c, b, a = (side * part for part in parts)
        return (-b - _square_root(case, b * b - 4 * a * c)) / (2 * a)
    if not all(part.is_Rational for part in parts) or len(parts) > _MOST_DEGREE_TO_FACTOR:
        return None
    with balls.precision(64):
        return _indexed(parts, sum(root < 0 for root in _real_roots(parts)))


def _square_root(case: Case, value: sympy.Expr) -> sympy.Expr:
    value = neat(case.region, value)
    if value.is_Rational:
        return sympy.sqrt(value)
    outside = inside = sympy.S.One
    for base, count in (factor.as_base_exp() for factor in sympy.Mul.make_args(value)):
        side = case.signs(base).direction if count.is_Integer else 0
        outside, inside = (
            (outside * (side * base) ** (count // 2), inside * base ** (count % 2))
            if side
            else (outside, inside * base**count)
        )
    return outside * sympy.sqrt(inside)


def _real_roots(parts: Sequence[sympy.Expr]) -> list[Any]:
    found = fmpq_poly(list(map(numbers.rational, parts))).numer().complex_roots()
    return sorted((root.real for root, _ in found if root.imag.is_zero()), key=lambda root: root.mid())


def _indexed(parts: Sequence[sympy.Expr], index: int) -> sympy.Expr:
    return sympy.rootof(sympy.Poly(parts[::-1], sympy.Symbol("x")), index, radicals=True)


def real_root(parts: Sequence[sympy.Expr], index: int) -> list[sympy.Expr]:
    """That one of the rising real roots of an irreducible polynomial, in a list; an empty one if it has none."""
    with balls.precision(64):
        count = len(_real_roots(parts))
    return [_indexed(parts, index % count)] if count else []


def _by_lambert(case: Case, g: sympy.Expr, s: sympy.Symbol) -> sympy.Expr | None:
    """For G(s) = a + b·s + c·exp(m·s): Poisson's law, and its mixtures with 0 and 1."""
    if len(calls := [call for call in g.atoms(sympy.exp, sympy.Pow) if varies(call.exp, s)]) != 1:
        return None
    y, rate = sympy.Dummy("y"), (logarithm := calls[0].exp * sympy.log(calls[0].base)).diff(s)
    g = g.xreplace({calls[0]: y})
    scale, slope = g.diff(y), g.diff(s)
    if sympy.Tuple(rate, scale, slope).has(s, y):
        return None
    shift, scale = at(at(g, y, 0), s, 0) / (1 - slope), scale / (1 - slope)
    exponent = neat(case.region, at(logarithm, s, shift))
    return shift - sympy.LambertW(-rate * scale * sympy.exp(exponent)) / rate


def power_law(g: sympy.Expr, s: sympy.Symbol) -> tuple[sympy.Expr, sympy.Expr] | None:
    """c and a, if G(s) = 1 - c·(1 - s)**a."""
    scale, rest = (1 - g).as_independent(s, as_Add=False)
    return (scale, rest.exp) if rest.is_Pow and rest.base == 1 - s and not varies(rest.exp, s) else None


def _by_power(case: Case, g: sympy.Expr, s: sympy.Symbol) -> sympy.Expr | None:
    return None if (found := power_law(g, s)) is None else 1 - found[0] ** (1 / (1 - found[1]))


def _by_search(g: sympy.Expr, s: sympy.Symbol) -> sympy.Expr | None:
    """An algebraic G: SymPy clears its radicals, and the root is picked by its place."""
    from sympy.solvers.solvers import unrad

    if g.free_symbols != {s} or not g.is_algebraic_expr(s):
        return None
    cleared = bounded(unrad, sympy.together(g - s).as_numer_denom()[0], s)
    if not cleared or cleared[1] or not is_rational(cleared[0], s):
        return None
    return _identified([parts for parts, _ in factors_in(cleared[0], s)[1]], FixedPoint([g], [s]))


def _identified(factors: Sequence[Sequence[sympy.Expr]], point: sympy.Expr) -> sympy.Expr | None:
    """The one root of these polynomials that is the point, which is known to be a root of one."""
    if not all(part.is_Rational for parts in factors for part in parts):
        return None
    for bits in balls.rising_precisions(20, 10_000):
        with balls.precision(bits), suppress(balls.Imprecise):
            value = point.ball().real
            near = [(f, i) for f in factors for i, root in enumerate(_real_roots(f)) if root.overlaps(value)]
            if len(near) == 1:
                return _indexed(*near[0])
    return None


def eliminated(case: Case, functions: Sequence[sympy.Expr], unknowns: Sequence[sympy.Symbol], i: int) -> Any:
    """Coordinate i of a rational system in closed form, by resultants; None if that fails."""
    if not all(is_rational(g, s) for g in functions for s in unknowns):
        return None
    field = field_of([*functions, *unknowns])
    assert isinstance(field, RationalFunctions)
    places = [[g.expression for g in field.generators].index(s) for s in unknowns]
    equations = [field.element(g - s).numerator for g, s in zip(functions, unknowns)]
    if math.prod(max(sum(m[p] for p in places) for m in f.monoms()) for f in equations) > _MOST_SOLUTIONS:
        return None
    for place in (p for p in places if p != places[i]):
        involved = sorted((f for f in equations if place in variables(f)), key=lambda f: f.degrees()[place])
        equations = [f for f in equations if place not in variables(f)]
        equations += [_without_units(resultant(involved[0], f, place), places) for f in involved[1:]]
        if not all(0 < len(f) < _MOST_TERMS for f in equations):
            return None
    s, last = unknowns[i], field.polynomial(min(equations, key=len))
    factors = [parts for parts, _ in factors_on(case, last, s)[1] if sum(parts) != 0]
    if not sympy.Tuple(*functions).free_symbols - set(unknowns):
        return _identified(factors, FixedPoint(functions, unknowns, i))
    factors = [f for f in factors if len(f) > 2 or Sign.NEGATIVE in case.signs(f[0] * sum(f))]
    if len(factors) == 1 and (len(factors[0]) == 2 or case.signs(factors[0][0] * sum(factors[0])) == Sign.NEGATIVE):
        return _root_of(case, factors[0]) if len(factors[0]) <= 3 else None
    return None


def _without_units(f: Any, places: Sequence[int]) -> Any:
    """Without repeated factors, or those that say that a coordinate is 0 or 1."""
    if not f:
        return f
    known = [x - end for place, x in enumerate(f.context().gens()) if place in places for end in (0, 1)]
    kept = (factor for factor in irreducible_factors(f) if factor not in known and -factor not in known)
    return math.prod(kept, start=f.context().constant(1))
