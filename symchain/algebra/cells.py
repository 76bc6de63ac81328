"""A rational point in every open cell that some polynomials cut space into.

This is cylindrical decomposition without the cells of lower dimension, which needs no algebraic numbers: project by
leading coefficients, discriminants and resultants, then lift one variable at a time between the real roots.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

from symchain.algebra.functions import Polynomial, coefficients, irreducible_factors, over_rationals, variables

Point = dict[int, fmpq]

# The work grows doubly exponentially with the variables, so it is cut off at sizes that take about a second.
_MOST_RESULTANT_TERMS = 20_000
_MOST_PROJECTIONS = 1_500
_MOST_LIFTS = 30_000
_HIGHEST_DEGREE = 400


class TooHard(Exception):
    """The decomposition would take too long."""


def value_at(polynomial: Polynomial, point: Mapping[int, fmpq]) -> fmpq:
    """By `subs`, since FLINT's call syntax is slow at a high degree."""
    values = {i: point.get(i, fmpq(0)) for i in range(polynomial.context().nvars())}
    return over_rationals(polynomial).subs(values).leading_coefficient()


def resultant(f: Polynomial, g: Polynomial, variable: int) -> Polynomial:
    m, n = int(f.degrees()[variable]), int(g.degrees()[variable])
    by_degree = math.prod(
        int(a * n + b * m) + 1 for i, (a, b) in enumerate(zip(f.degrees(), g.degrees())) if i != variable
    )
    if min(by_degree, len(f) ** n * len(g) ** m) * max(m * n // 4, 1) > _MOST_RESULTANT_TERMS:
        raise TooHard
    return f.resultant(g, variable)


class Decomposition:
    """The open cells of `polynomials` and `constraints` on which every constraint is positive."""

    def __init__(self, polynomials: Iterable[Polynomial], constraints: Sequence[Polynomial]) -> None:
        polynomials = [*polynomials, *constraints]
        self.order = sorted({variable for polynomial in polynomials for variable in variables(polynomial)})
        self.walls: dict[int, list[Polynomial]] = {variable: [] for variable in self.order}
        self._due = {v: [c for c in constraints if variables(c)[-1] == v] for v in self.order}
        self._projections = self._lifts = 0
        for polynomial in polynomials:
            self._add(polynomial)
        for variable in reversed(self.order[1:]):
            for wall in self.walls[variable]:
                self._project(coefficients(wall, variable)[-1])
                if wall.degrees()[variable] > 1:
                    self._project(resultant(wall, wall.derivative(variable), variable))
            for f, g in combinations(self.walls[variable], 2):
                self._project(resultant(f, g, variable))

    def _project(self, polynomial: Polynomial) -> None:
        self._projections += 1
        if self._projections > _MOST_PROJECTIONS:
            raise TooHard
        self._add(polynomial)

    def _add(self, polynomial: Polynomial) -> None:
        if polynomial.total_degree() > _HIGHEST_DEGREE:
            raise TooHard
        for factor in irreducible_factors(polynomial):
            level = self.walls[variables(factor)[-1]]
            if factor not in level:
                level.append(factor)

    def points(self, below: Point | None = None) -> Iterator[Point]:
        """One point of each cell, those with positive coordinates first."""
        below = below or {}
        if len(below) == len(self.order):
            yield below
            return
        variable = self.order[len(below)]
        values = _between_roots([restriction(wall, variable, below) for wall in self.walls[variable]])
        self._lifts += len(values) + len(self.walls[variable])
        if self._lifts > _MOST_LIFTS:
            raise TooHard
        for value in sorted(values, key=lambda value: value <= 0):
            point = below | {variable: value}
            if all(value_at(constraint, point) > 0 for constraint in self._due[variable]):
                yield from self.points(point)


def restriction(polynomial: Polynomial, variable: int, point: Mapping[int, fmpq]) -> fmpz_poly:
    """A multiple of the polynomial in one variable that is left when the others take their values at `point`."""
    line = over_rationals(polynomial).subs({i: value for i, value in point.items() if i != variable})
    parts = [fmpq(0)] * (int(line.degrees()[variable]) + 1)
    for monomial, coefficient in line.terms():
        parts[monomial[variable]] = coefficient
    return fmpq_poly(parts).numer()


def _between_roots(polynomials: Sequence[fmpz_poly]) -> list[fmpq]:
    """A simple fraction in each interval between the real roots."""
    if all(polynomial.degree() <= 1 for polynomial in polynomials):
        roots = sorted({fmpq(-p[0], p[1]) for p in polynomials if p.degree() == 1})
        spans = [(root, root) for root in roots]
    else:
        product = math.prod(polynomials, start=fmpz_poly([1]))
        if product.degree() > 2 * _HIGHEST_DEGREE:
            raise TooHard
        simple = product / product.gcd(product.derivative())  # FLINT isolates only the roots of one squarefree factor
        spans = sorted(bounds(root.real) for root, _ in simple.complex_roots() if root.imag.is_zero())
    if not spans:
        return [fmpq(1, 2)]
    inner = [_simple_between(left[1], right[0]) for left, right in pairwise(spans)]
    return [fmpq(spans[0][0].floor() - 1), *inner, fmpq(spans[-1][1].ceil() + 1)]


def bounds(ball: Any) -> tuple[fmpq, fmpq]:
    """The ends of a real ball, exactly."""
    middle, radius = (
        fmpq(2) ** int(exponent) * mantissa for mantissa, exponent in (ball.mid().man_exp(), ball.rad().man_exp())
    )
    return middle - radius, middle + radius


def _simple_between(low: fmpq, high: fmpq) -> fmpq:
    scale = (2 / (high - low)).ceil()
    return fmpq((low * scale).floor() + 1, scale)
