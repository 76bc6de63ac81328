"""Bringing back the parameters that equations removed: with p + q = 1, the polynomial 1 - p + p**2 is 1 - p*q."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import sympy
from flint import fmpq_mpoly, fmpq_mpoly_ctx

from symchain.algebra.conversion import product_expression
from symchain.algebra.fields import RationalFunctions
from symchain.algebra.functions import Polynomial, coefficients, over_rationals, variables
from symchain.algebra.numbers import Rational
from symchain.algebra.regions import Region
from symchain.caching import cached_property

_MOST_TERMS_TO_SEARCH = 40
_MOST_SEARCH_STEPS = 400
_KNOWN: WeakKeyDictionary[Region, Aliases] = WeakKeyDictionary()


class Aliases:
    def __init__(self, region: Region) -> None:
        field = region.field
        assert isinstance(field, RationalFunctions)
        values = {symbol: region.element(symbol) for symbol, value in region.solved.items() if value.free_symbols}
        values = {s: v for s, v in values.items() if v.denominator.is_constant() and len(v.numerator) > 1}
        self._symbols = [*(generator.expression for generator in field.generators), *values]
        self._values = list(values.values())
        self._forms: dict[str, fmpq_mpoly] = {}

    @cached_property
    def _ring(self) -> fmpq_mpoly_ctx:
        return fmpq_mpoly_ctx.get(("x", len(self._symbols)), "lex")

    @cached_property
    def _aliases(self) -> list[tuple[fmpq_mpoly, fmpq_mpoly]]:
        return [
            (self._ring.gen(index), self._lifted(value.numerator) / value.denominator.leading_coefficient())
            for index, value in enumerate(self._values, len(self._symbols) - len(self._values))
        ]

    @cached_property
    def _divisors(self) -> list[tuple[fmpq_mpoly, fmpq_mpoly]]:
        linked = sorted({index for _, value in self._aliases for index in variables(value)})
        return [*((self._ring.gen(index), self._ring.gen(index)) for index in linked), *self._aliases]

    @staticmethod
    def of(region: Region) -> Aliases:
        return _KNOWN.get(region) or _KNOWN.setdefault(region, Aliases(region))

    def length(self, polynomial: Polynomial) -> int:
        return len(self._shortest(polynomial))

    def product(self, coefficient: Rational, factors: Iterable[tuple[Polynomial, int]]) -> sympy.Expr:
        shortest = [(self._shortest(factor), count) for factor, count in factors]
        return product_expression(coefficient, shortest, self._symbols)

    def _lifted(self, polynomial: Polynomial) -> fmpq_mpoly:
        return over_rationals(polynomial).project_to_context(self._ring)

    def _shortest(self, polynomial: Polynomial) -> Polynomial | fmpq_mpoly:
        if not self._values or len(polynomial) > 10 * _MOST_TERMS_TO_SEARCH:
            return polynomial
        return self._search(self._lifted(polynomial), len(self._forms) + _MOST_SEARCH_STEPS)

    def _search(self, polynomial: fmpq_mpoly, budget: int) -> fmpq_mpoly:
        if len(polynomial) <= 1:
            return polynomial
        key = str(polynomial)
        if key not in self._forms:
            self._forms[key] = min((polynomial, *self._rewritings(polynomial, budget)), key=_cost)
        return self._forms[key]

    def _rewritings(self, polynomial: fmpq_mpoly, budget: int) -> Iterator[fmpq_mpoly]:
        for name, value in self._aliases:
            if value.total_degree() == 1 and polynomial.total_degree() * len(value) < 600:
                yield from self._linear_rewritings(polynomial, name, value)
        if len(polynomial) <= _MOST_TERMS_TO_SEARCH and polynomial.total_degree() <= _MOST_TERMS_TO_SEARCH:
            for name, value in self._divisors:
                multiple, remainder = divmod(polynomial, value)
                if multiple and len(self._forms) < budget:
                    yield name * self._search(multiple, budget) + self._search(remainder, budget)

    def _linear_rewritings(self, polynomial: fmpq_mpoly, name: fmpq_mpoly, value: fmpq_mpoly) -> Iterator[fmpq_mpoly]:
        """The polynomial without one of the linked parameters, and made homogeneous in all of them."""
        linked, gens = variables(value), self._ring.gens()
        if len(linked) > 2 and polynomial.total_degree() > 8:
            return
        for index in linked:
            rest, slope = coefficients(value, index)
            yield polynomial.compose(*gens[:index], (name - rest) / slope, *gens[index + 1 :])
        if constant := value(*[0] * len(gens)):
            one = (name - value) / constant + 1
            terms = [(sum(monomial[i] for i in linked), monomial, c) for monomial, c in polynomial.terms()]
            degree = max(term[0] for term in terms)
            yield sum(self._ring.term(c, monomial) * one ** (degree - own) for own, monomial, c in terms)


def _cost(polynomial: fmpq_mpoly) -> tuple[int, ...]:
    heights = sum((c.p * c.q).bit_length() for c in polynomial.coeffs())
    letters = sum(bool(power) + (power > 1) for monomial in polynomial.monoms() for power in monomial)
    return len(polynomial), heights + letters // 2, sum(c < 0 for c in polynomial.coeffs()), letters
