"""A large system in a few parameters, solved at many points modulo many primes, and then interpolated.

Cramer's determinants are polynomials with proved bounds on their degrees and coefficients, so the result is exact.
One order of elimination serves all points and primes, each of which is a lane of a NumPy array of floats.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy
from flint import fmpz, fmpz_mat

from symchain.algebra.fields import Integral
from symchain.algebra.functions import Polynomial
from symchain.algebra.plans import LANES, PRIME_BITS, SPARE_BITS, Plan
from symchain.algebra.systems import Row, Solution
from symchain.caching import cached_property

Array = Any
_MOST_TERMS = 28  # products of two balanced residues whose sum a float still holds exactly
_MOST_PRIMES_AT_ONCE = 32


def _reduced(values: Array, primes: Array) -> Array:
    """In place, to the residues of least magnitude."""
    multiples = values / primes
    numpy.rint(multiples, out=multiples)
    multiples *= primes
    values -= multiples
    return values


def _balanced(number: Any, primes: Sequence[int]) -> Array:
    return numpy.array([(int(number) + prime // 2) % prime - prime // 2 for prime in primes], float)


class _Lanes:
    """Some points, each modulo the same primes. There are a power of two of points, and the prime varies fastest."""

    def __init__(self, primes: Sequence[int], points: Array) -> None:
        self.primes = primes
        self.count = len(points)
        self.moduli = numpy.tile(numpy.array(primes, float), self.count)
        self._powers = [
            [numpy.ones_like(self.moduli), numpy.repeat(axis, len(primes)).astype(float)] for axis in points.T
        ]
        self.unlucky: set[int] = set()
        """The primes modulo which a pivot vanished."""

    def reduced(self, values: Array) -> Array:
        return _reduced(values, self.moduli)

    def value(self, terms: Sequence[tuple[Sequence[int], Any]]) -> Array:
        total = numpy.zeros_like(self.moduli)
        for monomial, coefficient in terms:
            term = numpy.tile(_balanced(coefficient, self.primes), self.count)
            for powers, exponent in zip(self._powers, monomial):
                while len(powers) <= exponent:
                    powers.append(self.reduced(powers[-1] * powers[1]))
                term = self.reduced(term * powers[exponent]) if exponent else term
            total += term
        return self.reduced(total)

    def inverse(self, values: Array) -> Array:
        """By a tree of products, which leaves one true inversion for each prime."""
        if len(values) == len(self.primes):
            residues = list(zip(map(int, values.tolist()), self.primes))
            self.unlucky.update(prime for value, prime in residues if not value)
            return _reduced(
                numpy.array([pow(value or 1, -1, prime) for value, prime in residues], float),
                self.moduli[: len(values)],
            )
        halves = values.reshape(2, -1)
        moduli = self.moduli[: halves.shape[1]]
        return _reduced(halves[::-1] * self.inverse(_reduced(halves[0] * halves[1], moduli)), moduli).ravel()


def _solved(plan: Plan, lanes: _Lanes) -> Array:
    """The determinant, and then Cramer's numerators for each wanted unknown and right-hand side.

    Each row in turn is cleared by the finished ones, which are scaled so that x[k] is a sum over the later unknowns.
    """
    entries = [lanes.value(terms) for terms in plan.entries]
    determinant = numpy.ones_like(lanes.moduli)
    finished: dict[int, Array] = {}
    for k, used, onward, spent in plan.steps:
        place = {j: position for position, j in enumerate((*used, k, *onward))}
        row = numpy.zeros((len(place), len(determinant)))
        for j, entry in plan.rows[k].items():
            row[place[j]] = entries[entry]
        for count, i in enumerate(used, 1):
            multiple = lanes.reduced(row[count - 1])
            for j, values in zip(plan.onward[i], finished[i]):
                row[place[j]] += multiple * values
            if count % _MOST_TERMS == 0:
                lanes.reduced(row[count:])
        row = lanes.reduced(row[len(used) :])
        determinant = lanes.reduced(determinant * row[0])
        finished[k] = lanes.reduced(row[1:] * -lanes.inverse(row[0]))
        for i in spent:
            del finished[i]
    shape = len(plan.sides), len(determinant)
    known: dict[int, Array] = {}
    for k in reversed(finished):
        total = numpy.zeros(shape)
        for count, (j, values) in enumerate(zip(plan.onward[k], finished[k]), 1):
            if j < 0:
                total[plan.sides.index(j)] += values * determinant
            else:
                total += values * known[j]
            if count % _MOST_TERMS == 0:
                lanes.reduced(total)
        known[k] = lanes.reduced(total)
    return numpy.concatenate([determinant[None], *(known[i] for i in plan.wanted)])


@dataclass(frozen=True)
class _Batch:
    """Values by determinant, point and prime. The points are the plan's exponents plus `origin`."""

    primes: list[int]
    origin: list[int]
    degree: int
    values: Array

    def coefficients(self, exponents: Array, values: Array) -> Array:
        """Newton's interpolation along each axis, which is sound for a set of points that is closed downwards."""
        primes, inside = numpy.array(self.primes, float), tuple(exponents.T)
        box = numpy.zeros((*(exponents.max(axis=0) + 1), len(primes)))
        box[inside] = values
        total = int(exponents.sum(axis=1).max())

        def beyond(axis: int, order: int) -> Array:
            """From this place on along an axis, and on the others as far as there are points next to that."""
            return numpy.moveaxis(box, axis, 0)[(slice(order, None), *[slice(total - order + 1)] * (len(inside) - 1))]

        for axis in range(len(inside)):
            for order in range(1, box.shape[axis]):
                part = beyond(axis, order - 1)
                part[1:] = part[1:] - part[:-1]
                if order % _MOST_TERMS == 0:
                    _reduced(part, primes)
            _reduced(box, primes)
        differences = box[inside]
        for orders in inside:
            differences = _reduced(differences * self._inverse_factorials[orders], primes)
        box[...] = 0
        box[inside] = differences
        for axis, start in enumerate(self.origin):
            for order in reversed(range(box.shape[axis] - 1)):
                part = beyond(axis, order)
                part[:-1] = _reduced(part[:-1] - (start + order) * part[1:], primes)
        return box[inside]

    @cached_property
    def _inverse_factorials(self) -> Array:
        table = [[1] * len(self.primes)]
        for order in range(1, self.degree + 1):
            table.append([value * pow(order, -1, prime) % prime for value, prime in zip(table[-1], self.primes)])
        return numpy.array(table, float)


def _primes() -> Iterator[int]:
    return (number for number in range(2**PRIME_BITS - 1, 0, -2) if fmpz(number).is_prime())


def _batches(plan: Plan, exponents: Array) -> Iterator[_Batch]:
    """As many as make the product of the primes pass the bound. A prime modulo which a pivot vanishes is dropped."""
    source, supply, missing = random.Random(0), _primes(), float(plan.bits)
    while missing > 0:
        count = math.ceil(missing / (PRIME_BITS - 0.01))
        count = math.ceil(count / math.ceil(count / _MOST_PRIMES_AT_ONCE))
        primes = list(islice(supply, count))
        origin = [source.randrange(2 ** (PRIME_BITS - 2)) for _ in exponents.T]  # away from where pivots vanish
        width = 1 << (min(LANES // count, 2 * len(exponents) - 1).bit_length() - 1)
        values = numpy.empty((1 + len(plan.wanted) * len(plan.sides), len(exponents), count), numpy.int32)
        unlucky: set[int] = set()
        start = 0
        while start < len(exponents):
            while width >= 4 * (len(exponents) - start):
                width //= 2
            points = exponents[start : start + width] + origin
            lanes = _Lanes(primes, numpy.resize(points, (width, len(origin))))
            values[:, start : start + width] = _solved(plan, lanes).reshape(-1, width, count)[:, : len(points)]
            unlucky |= lanes.unlucky
            start += width
        if kept := [place for place, prime in enumerate(primes) if prime not in unlucky]:
            missing -= sum(math.log2(primes[place]) for place in kept)
            values = values[:, :, kept] if unlucky else values
            yield _Batch([primes[place] for place in kept], origin, int(exponents.max()), values)


class Interpolated(Solution):
    """Interpolating a numerator can cost as much as the solve, so each waits until it is asked for."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        box = numpy.indices([degree + 1 for degree in plan.degrees]).reshape(len(plan.degrees), -1).T
        self._exponents = box[box.sum(axis=1) <= plan.total_degree]
        self._batches = list(_batches(plan, self._exponents))
        self._first = {i: 1 + place * len(plan.sides) for place, i in enumerate(plan.wanted)}
        super().__init__(self._numerators, self._polynomial([batch.values[0] for batch in self._batches], 0))

    def _polynomial(self, values: Sequence[Array], side: int) -> Polynomial:
        """From its values in each batch, by the Chinese remainder theorem."""
        primes = [prime for batch in self._batches for prime in batch.primes]
        residues = numpy.hstack([batch.coefficients(self._exponents, x) for batch, x in zip(self._batches, values)])
        present = residues.any(axis=1)
        modulus = fmpz(math.prod(primes))
        units = fmpz_mat([[modulus // prime * pow(int(modulus // prime), -1, prime)] for prime in primes])
        table = fmpz_mat(int(present.sum()), len(primes), residues[present].astype(numpy.int64).ravel().tolist())
        half = modulus // 2
        coefficients = [(value + half) % modulus - half for value in (table * units).entries()]
        return self._plan.polynomial(self._exponents[present].tolist(), coefficients, side)

    def _numerators(self, i: int) -> Row:
        return {
            side: self._polynomial([batch.values[place] for batch in self._batches], side)
            for place, side in enumerate(self._plan.sides, self._first[i])
        }

    def total(self, side: int, weights: Sequence[Integral]) -> Integral:
        if not all(weight.is_constant() for weight in weights):
            return super().total(side, weights)
        numbers = [weight.leading_coefficient() for weight in weights]
        if sum(map(abs, numbers)).bit_length() > SPARE_BITS:
            return super().total(side, weights)
        sums = []
        for batch in self._batches:
            primes, total = numpy.array(batch.primes, float), numpy.zeros(batch.values.shape[1:])
            for i, number in enumerate(numbers):
                values = batch.values[self._first[i] + self._plan.sides.index(side)]
                total = _reduced(total + values * _balanced(number, batch.primes), primes)
            sums.append(total)
        return self._polynomial(sums, side)
