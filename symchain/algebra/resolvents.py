"""The transform u (xI - M)^-1 v of a sequence u M^n v, or of a function u exp(Mt) v, as a rational function of x."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import sympy
from flint import fmpz_mat

from symchain import limits
from symchain.algebra import univariate
from symchain.algebra.conditions import Condition
from symchain.algebra.elimination import bareiss
from symchain.algebra.fields import RATIONALS, Element, Field, Integral, RationalFunctions
from symchain.algebra.functions import Polynomial, RationalFunction, coefficients, factored, quotient, whole
from symchain.algebra.graphs import Graph
from symchain.algebra.linear import weighted_sum
from symchain.algebra.regions import Region

X, TIME = sympy.Dummy("x"), sympy.Dummy("t")
Rows = Sequence[Mapping[int, Element]]


class Workspace:
    """A model's region with two more variables: the transform's x, and the time."""

    def __init__(self, base: Region) -> None:
        self.base = base
        # The bound only signs factors such as n - 1 as they are for a large time.
        self.region = base.including([X]).narrowed([Condition(TIME - 1000, ">")])
        assert isinstance(self.region.field, RationalFunctions)
        self.field: RationalFunctions = self.region.field
        self.x, self.time = self.field.element(X), self.field.element(TIME)
        self.index = self.field.variables.index(self.x)
        self._factors: dict[str, list[tuple[Polynomial, int]]] = {}

    def lifted(self, element: Element) -> RationalFunction:
        return self.field.embed(element, self.base.field)

    def polynomial(self, members: Sequence[Integral]) -> Polynomial:
        """The polynomial in x whose rising coefficients are in the ring of the model's field."""
        total = self.field.zero.numerator
        for member in reversed(members):
            total = total * self.x.numerator + (
                self.lifted(whole(member)).numerator if self.base.field.generators else member
            )
        return total

    def degree(self, polynomial: Polynomial) -> int:
        return int(polynomial.degrees()[self.index])

    def coefficients(self, polynomial: Polynomial) -> list[RationalFunction]:
        return [whole(part) for part in coefficients(polynomial, self.index)]

    def factors(self, polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
        """The irreducible factors that have x in them. The entries of one matrix mostly share their denominator."""
        key = str(polynomial.primitive()[1])
        if key not in self._factors:
            self._factors[key] = [(f, int(count)) for f, count in factored(polynomial)[1] if self.degree(f)]
        return self._factors[key]


@dataclass(frozen=True)
class Transform:
    """The sum of a(n)/x^(n+1), or the Laplace transform of a(t). Its poles are eigenvalues."""

    space: Workspace
    value: RationalFunction
    discrete: bool

    def _with(self, value: RationalFunction) -> Transform:
        return Transform(self.space, value, self.discrete)

    @property
    def _stillness(self) -> RationalFunction:
        """1 over the transform of a constant."""
        return self.space.x - int(self.discrete)

    def less_constant(self, constant: Element) -> Transform:
        return self._with(self.value - self.space.lifted(constant) / self._stillness)

    def after(self, first: Element) -> Transform:
        """The sequence one step later, with this value put before it."""
        return self._with((self.value + self.space.lifted(first)) / self.space.x)

    def first(self, count: int) -> list[RationalFunction]:
        """a(0), a(1), ..., or the derivatives at 0."""
        top, bottom = (self.space.coefficients(part) for part in (self.value.numerator, self.value.denominator))
        zeros = [self.space.field.zero]
        padded = (top + zeros * len(bottom))[: len(bottom) - 1]
        return univariate.series(padded[::-1] + zeros * count, bottom[::-1], count)

    @cached_property
    def poles(self) -> list[tuple[Polynomial, int]]:
        return self.space.factors(self.value.denominator)

    @property
    def delay(self) -> int:
        """The number of first steps on which a zero eigenvalue acts."""
        return next((count for f, count in self.poles if f == self.space.x.numerator), 0) if self.discrete else 0


class Resolvent:
    """For one matrix: its characteristic polynomial by strong component, and the transforms of its entries."""

    def __init__(self, region: Region, rows: Rows, discrete: bool) -> None:
        self.space = Workspace(region)
        self.discrete = discrete
        self._field: Field = region.field
        self._graph = Graph(rows)
        # All work is on the whole multiple A = scale * M, which needs no gcd.
        members, self._scale = self._field.integral([entry for row in rows for entry in row.values()])
        taken = iter(members)
        self._rows = [dict(zip(row, taken)) for row in rows]
        self._blocks: dict[int, Polynomial] = {}

    def _rescaled(self, polynomial: Polynomial) -> Polynomial:
        variables = list(self.space.field.ring.gens())
        variables[self.space.index] *= self.space.polynomial([self._scale])
        return polynomial.compose(*variables)

    def _block(self, component: list[int]) -> Polynomial:
        """det(xI - A) on one strong component."""
        if (key := min(component)) not in self._blocks:
            space = self.space
            limits.check("spectral_states", len(component), "The size of a class whose eigenvalues are asked for")
            if self._field is RATIONALS:
                matrix = fmpz_mat([[self._rows[i].get(j, 0) for j in component] for i in component])
                self._blocks[key] = space.polynomial(matrix.charpoly().coeffs())
            else:
                place = {i: position for position, i in enumerate(sorted(component))}
                rows = [
                    {place[j]: space.polynomial([-a]) for j, a in self._rows[i].items() if j in place} for i in place
                ]
                for position, row in enumerate(rows):
                    row[position] = row.get(position, 0) + space.x.numerator
                bareiss(rows, list(range(len(rows))))
                self._blocks[key] = rows[-1][len(rows) - 1]
        return self._blocks[key]

    def spectrum(self) -> list[tuple[Polynomial, int]]:
        """The irreducible factors of the characteristic polynomial, with their multiplicities."""
        found: dict[str, tuple[Polynomial, int]] = {}
        for component in self._graph.components():
            for factor, count in self.space.factors(self._rescaled(self._block(component))):
                found[str(factor)] = factor, count + found.get(str(factor), (factor, 0))[1]
        return list(found.values())

    def source(self, start: Mapping[int, Element]) -> Source:
        return Source(self, start)


class Source:
    """The transforms from one starting vector u. Only the states that it reaches take part."""

    def __init__(self, resolvent: Resolvent, start: Mapping[int, Element]) -> None:
        self._resolvent = resolvent
        space, rows = resolvent.space, resolvent._rows
        components = resolvent._graph.components(start)
        self.reached = sorted(i for component in components for i in component)
        limits.check("spectral_states", len(self.reached), "The number of states in reach", "Give numeric() a time")
        self._bottom = math.prod(map(resolvent._block, components), start=space.field.one.numerator)
        members, self._below = resolvent._field.integral(list(start.values()))
        self._steps = [dict(zip(start, members))]  # u A^k
        if resolvent._field is RATIONALS and self.reached:
            matrix = fmpz_mat([[rows[i].get(j, 0) for j in self.reached] for i in self.reached])
            vector = fmpz_mat([[self._steps[0].get(i, 0) for i in self.reached]])
            for _ in self.reached[1:]:
                vector *= matrix
                self._steps.append(dict(zip(self.reached, vector.entries())))
        while len(self._steps) < len(self.reached):
            self._steps.append(weighted_sum((value, rows[i]) for i, value in self._steps[-1].items()))

    @cached_property
    def _denominator(self) -> Polynomial:
        return self._resolvent._rescaled(self._bottom)

    def transform(self, end: Mapping[int, Element]) -> Transform:
        """The numerator is the polynomial part of det(xI - A) times the series of u A^k v."""
        resolvent, space = self._resolvent, self._resolvent.space
        members, below = resolvent._field.integral(list(end.values()))
        zero = self._below * 0
        terms = [sum((step[j] * value for j, value in zip(end, members) if j in step), zero) for step in self._steps]
        top = space.polynomial(terms[::-1]) * self._bottom // space.x.numerator ** len(terms)
        top = resolvent._rescaled(top) * space.polynomial([resolvent._scale])
        value = quotient(top, self._denominator * space.polynomial([below * self._below]))
        return Transform(space, value, resolvent.discrete)
