"""The transform u (xI - M)^-1 v of a sequence u M^n v, or of a function u exp(Mt) v, as a rational function of x."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import sympy
from flint import fmpz, fmpz_mat, nmod_mat

from symchain import limits
from symchain.algebra import univariate
from symchain.algebra.conditions import Condition
from symchain.algebra.elimination import bareiss
from symchain.algebra.fields import RATIONALS, Element, Field, Integral, RationalFunctions
from symchain.algebra.functions import Polynomial, RationalFunction, coefficients, factored, quotient, whole
from symchain.algebra.graphs import Graph
from symchain.algebra.linear import weighted_sum
from symchain.algebra.regions import Region
from symchain.caching import cached_property

X, TIME = sympy.Dummy("x"), sympy.Dummy("t")
Rows = Sequence[Mapping[int, Element]]
_MOST_BY_BAREISS = 4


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

    def cleared(self, elements: Collection[Element]) -> tuple[list[Integral], Integral]:
        """Numerators over a common denominator: integers if the model has only numbers, else polynomials here."""
        if self.base.field is RATIONALS:
            return RATIONALS.integral(elements)
        return self.field.integral(list(map(self.lifted, elements)))

    def polynomial(self, members: Sequence[Integral]) -> Polynomial:
        """The polynomial in x with these rising coefficients, of the kind that `cleared` gives."""
        if len(members) <= 1:
            return self.field.zero.numerator + sum(members)
        half = len(members) // 2
        return self.polynomial(members[:half]) + self.polynomial(members[half:]) * self.x.numerator**half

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
        # M is D^-1 N, with D diagonal and both whole. All work is on those, and needs no gcd.
        self._rows: list[dict[int, Integral]] = []
        self._scales: list[Integral] = []
        for row in rows:
            members, scale = self.space.cleared(row.values())
            self._rows.append(dict(zip(row, members)))
            self._scales.append(scale)
        self._blocks: dict[int, Polynomial] = {}

    def _block(self, component: list[int]) -> Polynomial:
        """det(xD - N) on one strong component."""
        if (key := min(component)) not in self._blocks:
            limits.check("spectral_states", len(component), "The size of a class whose eigenvalues are asked for")
            place = {i: position for position, i in enumerate(sorted(component))}
            scales = [self._scales[i] for i in place]
            if self._field is RATIONALS and len(place) > _MOST_BY_BAREISS:
                matrix = fmpz_mat([[self._rows[i].get(j, 0) for j in place] for i in place])
                self._blocks[key] = self.space.polynomial(_characteristic(matrix, scales))
            else:
                x = self.space.x.numerator
                rows = [{place[j]: x * 0 - a for j, a in self._rows[i].items() if j in place} for i in place]
                for position, (row, scale) in enumerate(zip(rows, scales)):
                    row[position] = row.get(position, 0) + x * scale
                bareiss(rows, list(range(len(rows))))
                self._blocks[key] = rows[-1][len(rows) - 1]
        return self._blocks[key]

    def spectrum(self) -> list[tuple[Polynomial, int]]:
        """The irreducible factors of the characteristic polynomial, with their multiplicities."""
        found: dict[str, tuple[Polynomial, int]] = {}
        for component in self._graph.components():
            for factor, count in self.space.factors(self._block(component)):
                found[str(factor)] = factor, count + found.get(str(factor), (factor, 0))[1]
        return list(found.values())

    def source(self, start: Mapping[int, Element]) -> Source:
        return Source(self, start)


def _characteristic(matrix: fmpz_mat, scales: Sequence[fmpz]) -> list[int]:
    """The rising coefficients of det(xD - N), from residues. One common denominator would make them far longer."""
    size, leading = len(scales), math.prod(map(int, scales))
    bound = math.prod(int(scale + sum(map(abs, row))) for scale, row in zip(scales, matrix.tolist()))
    found, modulus, prime = [0] * (size + 1), 1, 2**62 + 1
    while modulus <= 2 * bound:
        prime -= 2
        if not fmpz(prime).is_prime() or leading % prime == 0:
            continue
        inverse = nmod_mat(size, size, prime)
        for i, scale in enumerate(scales):
            inverse[i, i] = pow(int(scale), -1, prime)
        residues = ((inverse * nmod_mat(matrix, prime)).charpoly() * (leading % prime)).coeffs()
        unit = pow(modulus, -1, prime)
        found = [known + modulus * ((int(residue) - known) * unit % prime) for known, residue in zip(found, residues)]
        modulus *= prime
    return [value - modulus if 2 * value > modulus else value for value in found]


class Source:
    """The transforms from one starting vector u. Only the states that it reaches take part."""

    def __init__(self, resolvent: Resolvent, start: Mapping[int, Element]) -> None:
        """u (xI - M)^-1 det(xD - N) is a polynomial, whose coefficients follow one from another by Horner's rule."""
        self._resolvent = resolvent
        space, rows, scales = resolvent.space, resolvent._rows, resolvent._scales
        components = resolvent._graph.components(start)
        reached = sorted(i for component in components for i in component)
        limits.check("spectral_states", len(reached), "The number of states in reach", "Give numeric() a time")
        self._bottom = math.prod(map(resolvent._block, components), start=space.field.one.numerator)
        members, self._below = space.cleared(start.values())
        first = dict(zip(start, members))
        falling: list[Integral] = coefficients(self._bottom, space.index)[:0:-1]
        matrix = None
        if resolvent._field is RATIONALS:
            falling = [part.leading_coefficient() for part in falling]
            if sum(len(rows[i]) for i in reached) > 8 * len(reached):
                matrix = fmpz_mat([[rows[i].get(j, 0) for j in reached] for i in reached])
        self._steps: list[dict[int, Integral]] = []
        step: dict[int, Integral] = {}
        for coefficient in falling:
            if matrix is None:
                step = weighted_sum((value / scales[i], rows[i]) for i, value in step.items() if value)
            else:
                step = dict(
                    zip(reached, (fmpz_mat([[step.get(i, 0) // scales[i] for i in reached]]) * matrix).entries())
                )
            self._steps.append(step := weighted_sum([(coefficient, first)], step))

    def transform(self, end: Mapping[int, Element]) -> Transform:
        space = self._resolvent.space
        members, below = space.cleared(end.values())
        terms = [sum(step[j] * value for j, value in zip(end, members) if j in step) for step in reversed(self._steps)]
        value = quotient(space.polynomial(terms), self._bottom * (below * self._below))
        return Transform(space, value, self._resolvent.discrete)
