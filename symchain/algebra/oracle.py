"""The one oracle for signs and zeros. What it cannot prove it leaves open; it never guesses.

The region lies within an open set, where its constraints are strictly positive, together with some edges. Generators
such as exp(-beta) count as variables bound by what is known of them, which can only make the open set larger.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import starmap
from operator import or_
from typing import TYPE_CHECKING

import sympy

from symchain import limits
from symchain.algebra.atoms import Atoms, numeric_sign
from symchain.algebra.cells import Point, TooHard, value_at
from symchain.algebra.conditions import Condition
from symchain.algebra.equalities import EmptyRegion, Unsolved, linear_parameters
from symchain.algebra.fields import Element, RationalFunctions
from symchain.algebra.functions import (
    Polynomial,
    RationalFunction,
    coefficients,
    factored,
    irreducible_factors,
    variables,
    whole,
)
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.inequalities import have_solution, inequality
from symchain.algebra.opensets import OpenSet
from symchain.algebra.signs import Sign
from symchain.algebra.values import is_undefined
from symchain.caching import cached_property
from symchain.errors import NoClosedFormError

if TYPE_CHECKING:
    from symchain.algebra.regions import Region


class Oracle:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._field: RationalFunctions = region.field  # type: ignore[assignment]
        self.atoms = Atoms(region, self._field)
        self._positive: list[Polynomial] = []
        self._nonzero: dict[str, Polynomial] = {}
        self._weak: dict[str, Polynomial] = {}
        self._seams: dict[sympy.Expr | None, list[Region | None]] = {}
        self._signs: dict[str, Sign] = {}
        self._linear: list[tuple[Polynomial, bool]] = []  # those of the conditions, and whether each is weak
        self._is_linear = self._field.is_in_symbols
        for condition in region.remaining:
            self._take(condition)

    def _take(self, condition: Condition) -> None:
        try:
            is_real = not (is_undefined(condition.left) or condition.left.has(sympy.I))
            element = self._field.element(condition.left) if is_real else None
            if isinstance(element, RationalFunction):
                element = self._field.reduced(element)
        except ZeroDivisionError:
            element = None
        if element is not None and not self._is_constant(element):
            self._constrain(element, condition.relation)
        elif element is None or self.sign(element).satisfies(condition.relation) is False:
            raise EmptyRegion("The assumptions contradict each other.")

    def _constrain(self, element: RationalFunction, relation: str) -> None:
        degree = max(element.numerator.total_degree(), element.denominator.total_degree())
        limits.check("exponent", 10 * int(degree), "Ten times the degree of an entry or a condition")
        if degree == 1 and relation != "!=" and element.denominator.is_constant():
            self._linear.append((element.numerator, relation == ">="))
        else:
            self._is_linear = False
        sign, top = factored(element.numerator)
        _, bottom = factored(element.denominator)
        (self._weak if relation == ">=" else self._nonzero).update((str(factor), factor) for factor, _ in top)
        self._nonzero.update((str(factor), factor) for factor, _ in bottom)
        if relation != "!=":
            odd = (factor for factor, count in (*top, *bottom) if count % 2)
            self._positive.append(math.prod(odd, start=self._field.ring.constant(1 if sign > 0 else -1)))

    def _is_constant(self, element: Element) -> bool:
        return not isinstance(element, RationalFunction) or all(g.is_constant for g in self._field.used(element))

    @property
    def bounding_factors(self) -> list[Polynomial]:
        """The irreducible factors of the conditions, such as 1 - p."""
        return list((self._nonzero | self._weak).values())

    @cached_property
    def open_set(self) -> OpenSet:
        return OpenSet(
            constraint for constraint in (*self._positive, *self.atoms.facts()) if not constraint.is_constant()
        )

    def is_flat(self) -> bool:
        """Whether the region is proved to have no interior."""
        if not self._positive:
            return False
        return any(constraint == -1 for constraint in self._positive) or self.open_set.is_empty()

    def linear_conditions_admit(self, *zeros: Polynomial) -> bool | None:
        """Whether they hold at a point where these linear polynomials are zero; None if that is too hard to tell."""
        equations = [(sign * zero, True) for zero in zeros for sign in (1, -1)]
        with suppress(TooHard):
            return have_solution(starmap(inequality, [*self._linear, *equations]))
        return None

    def faces(self) -> Iterator[Region | None]:
        """The parts of the region where a weak inequality is an equation; None for one that cannot be solved."""
        for key, factor in self._weak.items():
            if key not in self._nonzero:
                yield from self.zero_set(factor)

    def zero_set(self, factor: Polynomial) -> Iterator[Region | None]:
        """The parts of the region on which an irreducible polynomial is zero; None for one not solved for."""
        equations = self.equations(factor)
        for equation in equations or ():
            try:
                yield self._region.narrowed([equation])
            except EmptyRegion:
                continue
            except Unsolved:
                yield None
        if equations is None:
            yield None

    def equations(self, factor: Polynomial, subject: sympy.Symbol = None) -> list[Condition] | None:
        """The alternatives `parameter = value` under which an irreducible polynomial is zero, if any are found."""
        field = self._field
        for symbol, constant, slope in sorted(linear_parameters(field, factor), key=lambda c: c[0] != subject):
            # The two coefficients are coprime, so in one variable they have no zero in common.
            alone = len({*variables(slope), *variables(constant)}) == 1
            if alone or any(self._evidently_nonzero(part) for part in (slope, constant)):
                return [Condition(symbol, "==", field.expression(field.fraction(-constant, slope)))]
        used = field.used(whole(factor))
        if all(generator.is_constant for generator in used):
            return []
        if len(used) > 1:
            return None
        (generator,) = used
        roots = real_roots(factor)
        if generator.expression.is_Symbol:
            return [Condition(generator.base, "==", root) for root in roots]
        if generator.is_root and generator.base.is_Symbol:
            return [Condition(generator.base, "==", root**generator.step.q) for root in roots if root >= 0]
        if generator.base.is_number and generator.base > 0 and generator.unit.is_Symbol:
            scale = generator.step * sympy.log(generator.base)
            return [Condition(generator.unit, "==", sympy.log(root) / scale) for root in roots if root > 0]
        return None

    def _evidently_nonzero(self, polynomial: Polynomial) -> bool:
        """A test that never looks at a face, so that faces can use it."""
        factors = irreducible_factors(polynomial)
        return bool(polynomial) and all(
            str(f) in self._nonzero or self._is_constant(whole(f)) or (self._is_open and self.open_set.avoids_zero(f))
            for f in factors
        )

    @cached_property
    def _is_open(self) -> bool:
        return self._weak.keys() <= self._nonzero.keys() and not list(self.atoms.seams(self._field.generators))

    @cached_property
    def point(self) -> Point:
        """A point of the open set, at which a factor that keeps its sign shows it."""
        return self.open_set.point(len(self._field.generators))

    def leans_negative(self, factor: Polynomial) -> bool:
        value = value_at(factor, self.point)
        return (value or factor.coeffs()[-1]) < 0

    def sign(self, element: Element) -> Sign:
        if not isinstance(element, RationalFunction):
            return Sign.of(element)
        if (constant := element.constant()) is not None:
            return Sign.of(constant)
        if len(element.numerator) + len(element.denominator) > 200:
            return self._sign(element)
        key = repr(element)
        if key not in self._signs:
            self._signs[key] = self._sign(element)
        return self._signs[key]

    def _sign(self, element: RationalFunction) -> Sign:
        element = self._field.reduced(element)
        used = self._field.used(element)
        if not used:
            return Sign.of(element.constant())
        try:
            if self.atoms.is_zero(element):
                return Sign.ZERO
        except NoClosedFormError:
            return Sign.ANY
        if all(generator.is_constant for generator in used):
            return numeric_sign(self._field.expression(element))
        if any(generator.expression.has(*PIECEWISE) for generator in used):
            with suppress(Unsolved):
                branches = self._region.branches(self._field.expression(element))
                return reduce(or_, (region.sign_of(value) for region, value in branches), Sign(0)) or Sign.ANY
        scale, top = factored(element.numerator)
        _, bottom = factored(element.denominator)
        signs = self._product_signs([factor for factor, count in (*top, *bottom) if count % 2])
        possible = Sign.of(scale * signs.pop()) if len(signs) == 1 else Sign.NONZERO
        return possible | Sign.ZERO if any(self.may_vanish(factor) for factor, _ in top) else possible

    def keeps_sign(self, factor: Polynomial) -> bool:
        """Whether it is proved never to take both signs. That needs no look at the faces, unlike its zeros."""
        used = self._field.used(whole(factor))
        if all(g.is_constant for g in used) or any(g.expression.has(*PIECEWISE) for g in used):
            return bool(self.sign(whole(factor)).direction)
        if len(used) > 3:  # only the look of a formula is at stake
            return bool(self.open_set.plain_sign(factor))
        return len(self._product_signs([factor])) == 1

    def _product_signs(self, factors: list[Polynomial]) -> set[int]:
        surds = [self._surd_sign(factor).direction for factor in factors]
        rest = self.open_set.signs([factor for factor, sign in zip(factors, surds) if not sign])
        return {sign * math.prod(filter(None, surds)) for sign in rest}

    def _surd_sign(self, factor: Polynomial) -> Sign:
        """The sign of a + b*sqrt(u), from those of a, b and a**2 - b**2*u."""
        for index in variables(factor):
            generator = self._field.generators[index]
            if generator.is_root and index in self._field.relations and generator.step.q == 2:
                parts = [whole(part) for part in coefficients(factor, index)]
                if len(parts) != 2 or not parts[0]:
                    break
                a, b = self.sign(parts[0]), self.sign(parts[1])
                if a.direction and a.direction == b.direction and Sign.ZERO not in a:
                    return a
                norm = self.sign(parts[0] ** 2 - parts[1] ** 2 * self._field.relations[index][1])
                leader = a if norm.direction > 0 else b if norm.direction < 0 else Sign.ANY
                if leader.direction:
                    return Sign.of(leader.direction) | (norm & Sign.ZERO)
                if a.direction and a.direction == b.direction:
                    return a | Sign.ZERO
                break
        return Sign.ANY

    def may_vanish(self, factor: Polynomial) -> bool:
        """False only if an irreducible polynomial is proved to have no zero in the region."""
        if str(factor) in self._nonzero or self._is_constant(whole(factor)) or Sign.ZERO not in self._surd_sign(factor):
            return False
        if not self.open_set.avoids_zero(factor):
            return True
        if self._weak and factor.total_degree() == 1:
            admitted = self.linear_conditions_admit(factor)
            if admitted is False or (admitted and self._is_linear):
                return admitted
        involved = {g for polynomial in (factor, *self._positive) for g in self._field.used(whole(polynomial))}
        edges = [*self._faces, *(edge for seam in self.atoms.seams(involved) for edge in self._along(seam))]
        value = self._field.polynomial(factor) if edges else None
        try:
            return any(edge is None or Sign.ZERO in edge.sign_of(value) for edge in edges)
        except ZeroDivisionError:
            return True

    @cached_property
    def _faces(self) -> list[Region | None]:
        return list(self.faces())

    def _along(self, seam: sympy.Expr | None) -> list[Region | None]:
        if seam not in self._seams:
            self._seams[seam] = [None]  # while it is being worked out, and if it cannot be
            if seam is not None:
                wider = self._region.including([seam])
                factors = (
                    irreducible_factors(wider.element(seam).numerator)
                    if Sign.ZERO in self.atoms.core.sign_of(seam)
                    else []
                )
                self._seams[seam] = [edge for factor in factors for edge in wider.oracle.zero_set(factor)]
        return self._seams[seam]


def real_roots(factor: Polynomial) -> list[sympy.Expr]:
    """The real roots of a polynomial in one variable, in rising order: surds up to degree two, then `CRootOf`."""
    (index,) = variables(factor)
    parts = [int(part.leading_coefficient()) for part in coefficients(factor, index)]
    return sympy.Poly(parts[::-1], sympy.Symbol("x")).real_roots()
