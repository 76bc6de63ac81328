"""The set on which some polynomials are all positive: a point of it, and the signs that others take on it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from random import Random

from flint import fmpq

from symchain.algebra.cells import Decomposition, Point, TooHard, resultant, value_at
from symchain.algebra.functions import Polynomial, coefficients, homogeneous_value, irreducible_factors, variables
from symchain.algebra.inequalities import Inequality, have_solution, inequality
from symchain.caching import cached_property

_MOST_TRIES = 150
_MOST_SAMPLES = 16
_MOST_CHARTS = 32
_MOST_CHART_TERMS = 200_000
Chart = list[tuple[int, Polynomial, Polynomial]]  # each variable becomes top/bottom, with all variables then positive


class _Group:
    """Constraints that are linked through shared variables. Different groups are independent."""

    def __init__(self, members: set[int], constraints: list[Polynomial]) -> None:
        self.variables = members
        self.constraints = constraints

    @cached_property
    def inequalities(self) -> list[Inequality] | None:
        """None unless all the constraints are linear."""
        is_linear = all(constraint.total_degree() == 1 for constraint in self.constraints)
        return list(map(inequality, self.constraints)) if is_linear else None

    @cached_property
    def point(self) -> Point | None:
        """None if there is no point; raises TooHard if that cannot be told."""
        for point in guesses(sorted(self.variables)):
            if all(value_at(constraint, point) > 0 for constraint in self.constraints):
                return point
        return next(Decomposition((), self.constraints).points(), None)

    @cached_property
    def samples(self) -> list[Point]:
        """Scattered points that meet the constraints."""
        points = islice(_scattered(self.variables), _MOST_TRIES)
        inside = (point for point in points if all(value_at(c, point) > 0 for c in self.constraints))
        return list(islice(inside, _MOST_SAMPLES))

    @cached_property
    def charts(self) -> list[Chart] | None:
        """For each cell, a substitution that maps the positive orthant onto it, if all walls are linear."""
        with suppress(TooHard):
            cells = Decomposition((), self.constraints)
            points = list(islice(cells.points(), _MOST_CHARTS + 1))
            if all(wall.degrees()[v] == 1 for v in cells.order for wall in cells.walls[v]):
                steps = [[_step(cells.walls[v], v, point) for v in reversed(cells.order)] for point in points]
                if all(all(chart) for chart in steps):
                    return [[step for step in chart if step] for chart in steps]
        return None


def guesses(members: Sequence[int]) -> Iterator[Point]:
    """Unremarkable points that lie in most regions that people write: small, rising values come first."""
    count = len(members)
    for scale in (fmpq(7, 17 * count), fmpq(7, 1709 * count), fmpq(17, 19), fmpq(43, 7)):
        for order in (members, members[::-1]):
            yield {v: scale * fmpq(count + 3 * k + 9, 4 * count + 7) for k, v in enumerate(order)}


def _scattered(members: set[int]) -> Iterator[Point]:
    """Positive points of many sizes, the same each time."""
    source = Random(sum(members))
    while True:
        yield {v: fmpq(source.randrange(64, 128) << source.randrange(9), 1021) for v in sorted(members)}


def _step(walls: Sequence[Polynomial], variable: int, point: Point) -> tuple[int, Polynomial, Polynomial] | None:
    """The variable as a function of a positive one, running between the walls on either side of `point`."""
    sides: dict[bool, list[tuple[fmpq, Polynomial, Polynomial]]] = {False: [], True: []}
    for wall in walls:
        constant, slope = coefficients(wall, variable)
        top, bottom = (-constant, slope) if value_at(slope, point) > 0 else (constant, -slope)
        offset = value_at(top, point) / value_at(bottom, point) - point[variable]
        sides[offset > 0].append((abs(offset), top, bottom))
    if not walls:
        return None
    x = walls[0].context().gen(variable)
    lower, upper = (min(side, key=lambda wall: wall[0], default=None) for side in sides.values())
    if lower and upper:
        return variable, lower[1] * upper[2] + upper[1] * lower[2] * x, lower[2] * upper[2] * (1 + x)
    _, top, bottom = lower or upper  # type: ignore[misc]
    return variable, top + bottom * x if lower else top - bottom * x, bottom


def coefficient_sign(polynomial: Polynomial) -> int:
    """The sign that all the coefficients share, or 0."""
    signs = {1 if coefficient > 0 else -1 for coefficient in polynomial.coeffs()}
    return signs.pop() if len(signs) == 1 else 0


class OpenSet:
    def __init__(self, constraints: Iterable[Polynomial]) -> None:
        self._constraints = {str(constraint): constraint for constraint in constraints}
        self._linear: dict[str, list[int]] = {}
        self._groups: list[_Group] = []
        for constraint in self._constraints.values():
            members = set(variables(constraint))
            linked = [group for group in self._groups if group.variables & members]
            self._groups = [group for group in self._groups if group not in linked]
            joined = [other for group in linked for other in group.constraints]
            self._groups.append(_Group(members.union(*(group.variables for group in linked)), [*joined, constraint]))

    def is_empty(self) -> bool:
        """True only if that is proved."""
        for group in self._groups:
            with suppress(TooHard):
                if group.point is None if group.inequalities is None else not have_solution(group.inequalities):
                    return True
        return False

    def point(self, dimension: int) -> Point:
        point = next(guesses(range(dimension)))
        for group in self._groups:
            with suppress(TooHard):
                point |= group.point or {}
        return point

    def signs(self, factors: Sequence[Polynomial]) -> set[int]:
        """The signs, of 1 and -1, that a product of irreducible factors may take."""
        if any(len(self._linear_signs(factor)) == 2 for factor in factors):  # only it changes sign across its wall
            return {1, -1}
        known = list(map(self.plain_sign, factors))
        sign = math.prod(filter(None, known))
        rest = [factor for factor, found in zip(factors, known) if not found]
        if not rest:
            return {sign}
        if self._changes_sign(rest):
            return {1, -1}
        seen: set[int] = set()
        try:
            for point in Decomposition(
                rest, [c for group in self._groups_of(rest) for c in group.constraints]
            ).points():
                seen.add(sign if math.prod(value_at(factor, point) for factor in rest) > 0 else -sign)
                if len(seen) == 2:
                    break
        except TooHard:
            return {1, -1}
        return seen

    def _changes_sign(self, factors: Sequence[Polynomial]) -> bool:
        """Whether a few points show the product with both signs. In many variables that saves a costly projection."""
        groups = self._groups_of(factors)
        members = {v for factor in factors for v in variables(factor)}.union(*(group.variables for group in groups))
        if len(members) < 4:
            return False
        samples = zip(range(_MOST_SAMPLES), _scattered(members), *(group.samples for group in groups))
        points = ({v: x for part in parts for v, x in part.items()} for _, *parts in samples)
        values = (math.prod(value_at(factor, point) for factor in factors) for point in points)
        return len({value > 0 for value in values if value}) == 2

    def plain_sign(self, factor: Polynomial) -> int:
        """The sign, if it shows without a decomposition; else 0."""
        return self._evident_sign(factor) or (
            sum(signs) if (signs := self._linear_signs(factor)) else self._charted_sign(factor)
        )

    def _linear_signs(self, factor: Polynomial) -> list[int]:
        """Those that a linear factor takes, if its constraints are linear too; else none."""
        if factor.total_degree() != 1:
            return []
        if (key := str(factor)) not in self._linear:
            groups = [group.inequalities for group in self._groups_of([factor])]
            found = [sign] if (sign := self._evident_sign(factor)) else []
            if not found and all(groups):
                bounds = [bound for group in groups for bound in group or ()]
                with suppress(TooHard):
                    found = [sign for sign in (1, -1) if have_solution([*bounds, inequality(sign * factor)])]
            self._linear[key] = found
        return self._linear[key]

    def avoids_zero(self, factor: Polynomial, depth: int = 2) -> bool:
        """Whether an irreducible polynomial is proved to have no zero on the set."""
        if self._evident_sign(factor):
            return True
        if len(self.signs([factor])) > 1:
            return False
        members = variables(factor)
        if len(members) == 1 or factor.total_degree() == 1:  # its roots are simple, so it would change sign at one
            return True
        if all(len(group.charts or ()) == 1 for group in self._groups_of([factor])) and self._charted_sign(factor):
            return True
        # A zero without a change of sign is an extremum, at which each derivative vanishes too.
        for variable in members if depth else ():
            slope = factor.derivative(variable)
            with suppress(TooHard):
                if self._all_avoid_zero(slope, depth) or self._all_avoid_zero(
                    resultant(factor, slope, variable), depth
                ):
                    return True
        return False

    def _all_avoid_zero(self, polynomial: Polynomial, depth: int) -> bool:
        return all(self.avoids_zero(factor, depth - 1) for factor in irreducible_factors(polynomial))

    def _groups_of(self, polynomials: Sequence[Polynomial]) -> list[_Group]:
        members = {variable for polynomial in polynomials for variable in variables(polynomial)}
        return [group for group in self._groups if group.variables & members]

    def _evident_sign(self, factor: Polynomial) -> int:
        """The strict sign of a constraint itself, or of a sum of like terms in positive variables; else 0."""
        if len(factor) < 100:
            for sign in (1, -1):
                if str(sign * factor) in self._constraints:
                    return sign
        positive = all(f"x{variable}" in self._constraints for variable in variables(factor))
        return coefficient_sign(factor) if positive else 0

    def _charted_sign(self, factor: Polynomial) -> int:
        """The sign that the coefficients show once each cell is mapped to the positive orthant; else 0."""
        groups = self._groups_of([factor])
        if not set(variables(factor)) <= {variable for group in groups for variable in group.variables}:
            return 0
        if not 0 < math.prod(len(group.charts or ()) for group in groups) <= _MOST_CHARTS:
            return 0
        signs = set()
        for charts in product(*(group.charts or () for group in groups)):
            image = factor
            for variable, top, bottom in (step for chart in charts for step in chart):
                degree = int(image.degrees()[variable])
                if len(image) * math.comb(degree + len(bottom) + len(top) - 2, degree) > 50 * _MOST_CHART_TERMS:
                    return 0
                image = homogeneous_value(coefficients(image, variable), top, bottom)
                if len(image) > _MOST_CHART_TERMS:
                    return 0
            signs.add(coefficient_sign(image))
        return signs.pop() if len(signs) == 1 else 0
