"""The fields in which answers are computed. Elements have Python's arithmetic operators.

Each field is the quotient field of a ring (integers, or integer polynomials), in which elimination runs.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import Any

import sympy
from flint import fmpq, fmpq_mat, fmpz_mat, fmpz_mpoly_ctx

from symchain import limits
from symchain.algebra import numbers
from symchain.algebra.conversion import polynomial_expression
from symchain.algebra.functions import Polynomial, RationalFunction, coefficients, quotient, variables, whole
from symchain.algebra.generators import Generator, expanded_logarithm, find_generators, powers
from symchain.caching import cached_property

Element = Any  # a member of some Field
Integral = Any  # a member of its ring
_MOST_SURDS = 2
_MOST_TERMS_WITH_SURDS = 40


class Ring:
    """What elimination asks of the members of a ring, beyond their operators."""

    light = 4
    """The weight below which a member's size makes no difference to the time."""

    def weight(self, member: Integral) -> int:
        """A cheap measure by which to prefer a small pivot."""
        return member.bit_length()

    def common_factor(self, members: Iterable[Integral]) -> Integral:
        shared = None
        for member in members:
            shared = member if shared is None else shared.gcd(member)
            if shared == 1:
                break
        return shared

    def primitive(self, row: dict[int, Integral]) -> dict[int, Integral]:
        """The row without its common factor. Dividing first spares most gcds."""
        members = sorted(filter(None, row.values()), key=self.weight)
        shared = self.common_factor(members[:2])
        while shared != 1:
            result = {}
            for key, member in row.items():
                result[key], remainder = divmod(member, shared)
                if remainder:
                    shared = shared.gcd(member)
                    break
            else:
                return result
        return row

    def cancelled(self, a: Integral, b: Integral) -> tuple[Integral, Integral]:
        """Two members in the same ratio, without a common factor."""
        shared = a.gcd(b)
        return (a, b) if shared == 1 else (a / shared, b / shared)

    def divided(self, pivot: Integral, row: dict[int, Integral]) -> tuple[Integral, dict[int, Integral]]:
        """The row over the pivot in lowest terms: the denominator, and the numerators."""
        key = min(row, default=0) - 1
        reduced = self.primitive({key: pivot} | row)
        return reduced.pop(key), reduced


class Field(Ring, ABC):
    zero: Element
    one: Element
    generators: tuple[Generator, ...] = ()
    is_in_symbols = True
    """Whether every generator is a plain parameter."""
    has_matrices = False
    """Whether FLINT has dense matrices for it, and so `matrix` and `solved` work."""

    @abstractmethod
    def element(self, value: sympy.Expr | numbers.Rational) -> Element:
        """The element for an expression in this field's generators."""

    @abstractmethod
    def expression(self, element: Element) -> sympy.Expr:
        """The element as a plain quotient of expanded polynomials."""

    @abstractmethod
    def fraction(self, numerator: Integral, denominator: Integral) -> Element: ...

    @abstractmethod
    def integral(self, elements: Collection[Element]) -> tuple[list[Integral], Integral]:
        """The numerators over the least common denominator, and that denominator."""

    @abstractmethod
    def bits(self, element: Element) -> int:
        """Roughly the memory that the element takes."""

    def matrix(self, rows: list[list[Element]]) -> Any:
        raise NotImplementedError

    def solved(
        self, matrix: list[list[Integral]], right: list[list[Integral]]
    ) -> tuple[list[list[Integral]], Integral]:
        """The solution of a dense system, as numerators over one denominator."""
        raise NotImplementedError

    def sum(self, elements: Iterable[Element]) -> Element:
        return sum(elements, self.zero)

    def embed(self, element: Element, source: Field) -> Element:
        """An element of a field that this one contains."""
        if source is self:
            return element
        return self.element(source.expression(element) if source.generators else element)


class Rationals(Field):
    zero = fmpq(0)
    one = fmpq(1)
    light = 2_000
    has_matrices = True

    def element(self, value: sympy.Expr | numbers.Rational) -> Element:
        return value if type(value) is fmpq else fmpq(value.p, value.q)

    def expression(self, element: Element) -> sympy.Expr:
        return numbers.to_sympy(element)

    def fraction(self, numerator: Integral, denominator: Integral) -> Element:
        return fmpq(numerator, denominator)

    def integral(self, elements: Collection[Element]) -> tuple[list[Integral], Integral]:
        numerators, denominator = fmpq_mat(1, len(elements), list(elements)).numer_denom()
        return numerators.entries(), denominator

    def bits(self, element: Element) -> int:
        return element.height_bits()

    def matrix(self, rows: list[list[Element]]) -> Any:
        return fmpq_mat(rows)

    def solved(
        self, matrix: list[list[Integral]], right: list[list[Integral]]
    ) -> tuple[list[list[Integral]], Integral]:
        """FLINT uses Dixon's p-adic lifting, but for the smallest systems."""
        numerators, denominator = fmpq_mat(fmpz_mat(matrix)).solve(fmpq_mat(fmpz_mat(right))).numer_denom()
        return numerators.tolist(), denominator


RATIONALS = Rationals()


class RationalFunctions(Field):
    """Rational functions of the generators.

    Arithmetic ignores relations between generators. That is sound for a Markov chain, because each divisor is a
    minor whose true value is not zero. `reduced` applies them before a zero test and before output.
    """

    def __init__(self, generators: tuple[Generator, ...]) -> None:
        self.generators = generators
        self.is_in_symbols = all(generator.expression.is_Symbol for generator in generators)
        self.ring = fmpz_mpoly_ctx.get(("x", len(generators)), "lex")
        self.zero, self.one = whole(self.ring.constant(0)), whole(self.ring.constant(1))
        self.variables = [whole(variable) for variable in self.ring.gens()]
        self._position = {(generator.base, generator.unit): index for index, generator in enumerate(generators)}
        self._elements: dict[sympy.Expr, RationalFunction] = {}

    def element(self, value: sympy.Expr | numbers.Rational) -> Element:
        if type(value) is fmpq or value.is_Rational:
            return RationalFunction(self.ring.constant(value.p), self.ring.constant(value.q))
        if value not in self._elements:
            self._elements[value] = self._convert(expanded_logarithm(value))
        return self._elements[value]

    def _convert(self, value: sympy.Expr) -> RationalFunction:
        if value.is_Add:
            return self.sum(map(self.element, value.args))
        if value.is_Mul:
            return math.prod(map(self.element, value.args), start=self.one)
        if value.is_Pow and value.exp.is_Integer:
            return bounded_power(self.element(value.base), int(value.exp))
        result = self.one
        for base, unit, multiple in powers(value):
            index = self._position.get((base, unit))
            if index is not None:
                result *= bounded_power(self.variables[index], int(multiple / self.generators[index].step))
            elif base is value:
                raise KeyError(value)
            else:
                result *= bounded_power(self.element(base), int(multiple))
        return result

    def expression(self, element: Element) -> sympy.Expr:
        return self.polynomial(element.numerator) / self.polynomial(element.denominator)

    def polynomial(self, polynomial: Polynomial) -> sympy.Expr:
        return polynomial_expression(polynomial, [generator.expression for generator in self.generators])

    def fraction(self, numerator: Integral, denominator: Integral) -> Element:
        return quotient(numerator, denominator)

    def integral(self, elements: Collection[Element]) -> tuple[list[Integral], Integral]:
        common = self.one.denominator
        for element in elements:
            if not element.denominator.is_one() and element.denominator != common:
                common = common * (element.denominator / common.gcd(element.denominator))
        if common.is_one():
            return [element.numerator for element in elements], common
        return [element.numerator * (common / element.denominator) for element in elements], common

    def bits(self, element: Element) -> int:
        return sum(64 + number.bit_length() for number in (*element.numerator.coeffs(), *element.denominator.coeffs()))

    def weight(self, member: Integral) -> int:
        return len(member)

    def embed(self, element: Element, source: Field) -> Element:
        if source is self or not source.generators:
            return super().embed(element, source)
        images = [self.element(generator.expression) for generator in source.generators]
        if not all(image.denominator.is_one() for image in images):
            return super().embed(element, source)
        top, bottom = (
            part.compose(*(image.numerator for image in images), ctx=self.ring)
            for part in (element.numerator, element.denominator)
        )
        return quotient(top, bottom)

    def used(self, element: RationalFunction) -> list[Generator]:
        return [self.generators[i] for i in sorted({*variables(element.numerator), *variables(element.denominator)})]

    @cached_property
    def relations(self) -> dict[int, tuple[int, RationalFunction]]:
        """For each generator that has one, by its position: the degree and the value of that power."""
        found = {i: g.relation for i, g in enumerate(self.generators) if g.relation}
        for i, generator in enumerate(self.generators):
            if isinstance(generator.expression, sympy.sin):
                cosine = sympy.cos(*generator.expression.args)
                if (cosine, 1) in self._position:
                    found[i] = 2, 1 - cosine**2
        return {i: (degree, self.element(value)) for i, (degree, value) in found.items()}

    def reduced(self, element: RationalFunction) -> RationalFunction:
        """The element with the relations applied, and square roots of numbers moved out of a constant denominator."""
        while self.relations:
            element = self._lowered(element.numerator) / self._lowered(element.denominator)
            below = variables(element.denominator)
            if any(self._excess(part) is not None for part in (element.numerator, element.denominator)):
                continue
            if not below or not all(self.generators[i].is_root and self.generators[i].step.q == 2 for i in below):
                break
            if not all(self.generators[i].base.is_Integer and self.generators[i].is_independent for i in below):
                break
            even, odd = coefficients(element.denominator, below[0])
            conjugate = even - odd * self.ring.gen(below[0])
            element = self._lowered(element.numerator * conjugate) / self._lowered(element.denominator * conjugate)
        return element

    def lowest(self, element: RationalFunction) -> RationalFunction:
        """`reduced`, and without a common factor that only a surd reveals, such as a + √2 in a² - 2."""
        element = self.reduced(element)
        top, bottom = element.numerator, element.denominator
        used = {*variables(top), *variables(bottom)} if self.relations else set()
        surds = [
            i
            for i in used
            if self.generators[i].base.is_Integer and self.generators[i].unit / self.generators[i].step == 2
        ]
        if not 0 < len(surds) <= _MOST_SURDS or len(top) + len(bottom) > _MOST_TERMS_WITH_SURDS:
            return element
        # SymPy's gcd over a number field is slow, and is needed only if the norms share a factor.
        norms = [top, bottom]
        for i in surds:
            mirror = [-x if j == i else x for j, x in enumerate(self.ring.gens())]
            norms = [self._lowered(norm * norm.compose(*mirror)).numerator for norm in norms]
        if norms[0].gcd(norms[1]).is_constant():
            return element
        names = [g.expression if i in surds else sympy.Dummy() for i, g in enumerate(self.generators)]
        shorter = sympy.cancel(polynomial_expression(top, names) / polynomial_expression(bottom, names), extension=True)
        return self.reduced(self.element(shorter.xreplace({x: g.expression for x, g in zip(names, self.generators)})))

    def _excess(self, polynomial: Polynomial) -> int | None:
        degrees = polynomial.degrees()
        return next((i for i, (degree, _) in self.relations.items() if degrees[i] >= degree), None)

    def _lowered(self, polynomial: Polynomial) -> RationalFunction:
        index = self._excess(polynomial)
        if index is None:
            return whole(polynomial)
        degree, value = self.relations[index]
        total = self.sum(
            whole(part) * self.variables[index] ** (power % degree) * value ** (power // degree)
            for power, part in enumerate(coefficients(polynomial, index))
            if part
        )
        return self._lowered(total.numerator) / whole(total.denominator)


def field_of(expressions: Iterable[sympy.Expr]) -> Field:
    """The smallest field that holds the expressions."""
    generators = find_generators(expressions)
    return RationalFunctions(generators) if generators else RATIONALS


def bounded_power(element: RationalFunction, exponent: int) -> RationalFunction:
    """element**exponent, unless that would be too large to hold."""
    count = abs(exponent)
    for part in (element.numerator, element.denominator) if count > 1 else ():
        limits.check("exponent", count * max(part.total_degree(), 1), "The degree of a power")
        by_degree = math.prod(int(degree) * count + 1 for degree in part.degrees() if degree > 0)
        terms = min(by_degree, math.comb(len(part) + count - 1, count))
        limits.check("polynomial_terms", terms, "The number of terms in a power")
        height = int(sum(map(abs, part.coeffs()), 0)).bit_length()
        limits.check("answer_bits", terms * count * height, "The number of bits in a power")
    return element**exponent
