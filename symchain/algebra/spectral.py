"""From a transform to its closed form in time: the one routine behind P^n, exp(Qt) and passage laws.

The closed form is the sum of the residues of the transform times x**n or exp(x*t). Each irreducible factor of the
denominator gives its own terms. They are continuous in the parameters wherever they are finite, so a special case
is needed only where one of their denominators vanishes; there the transform is specialised and inverted anew.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, product
from typing import Any

import sympy

from symchain.algebra import univariate
from symchain.algebra.cells import TooHard, resultant
from symchain.algebra.conditions import Condition, from_sympy
from symchain.algebra.functions import Polynomial, RationalFunction, coefficients, irreducible_factors, quotient, whole
from symchain.algebra.regions import Region
from symchain.algebra.relations import balanced, comparison
from symchain.algebra.resolvents import TIME, Transform, Workspace
from symchain.algebra.roots import ExponentialSum, PowerSum
from symchain.algebra.signs import Sign
from symchain.algebra.surds import Surd, square_part
from symchain.algebra.textbook import textbook
from symchain.errors import ModelError

Case = tuple[sympy.Expr, Any]  # a formula and its condition; the first that holds applies
_MOST_COINCIDENCES = 6  # four stages with unrelated rates, which make 15 cases


def closed_form(transform: Transform, time: sympy.Expr) -> sympy.Expr:
    """a(time), right on the whole region and at every time."""
    return with_first_values(_first_values(transform), later_cases(transform, transform.delay), time)


def _first_values(transform: Transform) -> list[sympy.Expr]:
    return [textbook(transform.space.region, value) for value in transform.first(transform.delay)]


def with_first_values(first: Sequence[sympy.Expr], cases: Sequence[Case], time: sympy.Expr) -> sympy.Expr:
    """One `Piecewise` of the values at 0, 1, ... and of the cases, in `TIME`, that hold after them."""
    first = list(first)
    while first and len(cases) == 1 and cases[0][0].xreplace({TIME: sympy.Integer(len(first) - 1)}) == first[-1]:
        first.pop()
    pieces = [sympy.Tuple(*case).xreplace({TIME: time}).args for case in (*_first_cases(first), *cases)]
    return pieces[0][0] if len(pieces) == 1 else sympy.Piecewise(*pieces)


def _first_cases(values: Sequence[sympy.Expr], since: int = 0) -> Iterator[Case]:
    """A case for each run of equal values, from step `since` on."""
    for value, run in groupby(values[since:]):
        since += (length := len(list(run)))
        yield value, sympy.Eq(TIME, since - 1) if length == 1 else since > TIME


def later_cases(transform: Transform, since: int) -> list[Case]:
    """Formulas in `TIME` that hold from step `since` on."""
    if (delay := transform.delay) > since:  # in a special case, where more eigenvalues are zero than in general
        return [*_first_cases(_first_values(transform), since), *later_cases(transform, delay)]
    inversion = _Inversion(transform)
    try:
        generic = inversion.generic()
        loci = inversion.loci()
    except ZeroDivisionError:  # poles that coincide only through a relation such as sqrt(2)**2 = 2
        merged = inversion.merged(transform.space.region.is_zero)
        return later_cases(merged, since) if merged else [(inversion.residues(), True)]
    region = transform.space.region
    if len(loci) > _MOST_COINCIDENCES:
        return [
            (inversion.residues(), sympy.Or(*(balanced(region, locus, "==").to_sympy() for locus in loci))),
            *generic,
        ]
    special: dict[Any, sympy.Expr] = {}
    settled: list[Condition] = []
    for locus in loci:
        equations = region.oracle.equations(locus)
        if equations is None:
            merged = inversion.merged(lambda value: not value.numerator % locus)  # noqa: B023
            for formula, condition in later_cases(merged, since) if merged else [(inversion.residues(), True)]:
                special[sympy.And(balanced(region, locus, "==").to_sympy(), condition)] = formula
        for equation in equations or ():
            if (face := transform.space.base.where(equation)) is not None:
                space = Workspace(face)
                value = space.region.element(transform.space.field.expression(transform.value))
                shown = (equation if equation.right.is_number else balanced(region, locus, "==")).to_sympy()
                for formula, condition in later_cases(
                    Transform(space, space.field.reduced(value), transform.discrete), since
                ):
                    if condition is True or not _was_met(face, condition, settled):
                        special[sympy.And(shown, condition)] = formula
                settled.append(equation)
    return [*((formula, condition) for condition, formula in special.items()), *generic]


def _was_met(face: Region, condition: Any, settled: Sequence[Condition]) -> bool:
    """Whether a deeper case lies within an earlier one, reached by another order of the same equations."""
    with suppress(ModelError):  # alternatives, or an equation that cannot be solved
        return (part := face.where(*from_sympy(condition))) is None or any(map(part.decides, settled))
    return False


class _Inversion:
    def __init__(self, transform: Transform) -> None:
        self.transform, self.space, self.region = transform, transform.space, transform.space.region
        self.discrete = transform.discrete
        self.since = transform.delay
        self.top, self.bottom = map(self.space.coefficients, (transform.value.numerator, transform.value.denominator))
        self.poles = [(f, count) for f, count in transform.poles if not (self.discrete and f == self.space.x.numerator)]
        self.limit = (self.space.x - int(self.discrete)).numerator
        self.divisors: list[Polynomial] = []

    def shown(self, element: RationalFunction) -> sympy.Expr:
        element = self.space.field.reduced(element)
        self.divisors.append(element.denominator)
        return textbook(self.region, element)

    def generic(self) -> list[Case]:
        groups = self._root_groups()
        grouped = [pole for group in groups for pole in group]
        parts = [self._terms(*pole) for pole in self.poles if pole not in grouped]
        parts += [[(self._root_sum(group), True)] for group in groups]
        cases = [
            (sympy.Add(*(term for term, _ in choice)), sympy.And(*(condition for _, condition in choice)))
            for choice in product(*parts)
        ]
        return [*cases[:-1], (cases[-1][0], True)]

    def residues(self) -> sympy.Expr:
        """The form that no coincidence of roots can spoil."""
        limit = [self._terms(*pole)[0][0] for pole in self.poles if pole[0] == self.limit]
        return sympy.Add(*limit, self._root_sum([pole for pole in self.poles if pole[0] != self.limit]))

    def merged(self, vanishes: Callable[[RationalFunction], bool]) -> Transform | None:
        """The transform with a square for a quadratic factor whose discriminant vanishes, if there is one."""
        for f, count in self.poles:
            if self.space.degree(f) == 2:
                c, b, a = self.space.coefficients(f)
                if vanishes(b * b - 4 * a * c) and Sign.ZERO not in self.region.sign(a):
                    change = 4 * a * whole(f) / (2 * a * self.space.x + b) ** 2
                    return Transform(self.space, self.transform.value * change**count, self.discrete)
        return None

    def loci(self) -> list[Polynomial]:
        """The irreducible polynomials in the parameters at whose zeros the generic formula may fail."""
        if not self.space.base.field.generators:
            return []
        # No other eigenvalue can reach the limit's, whose multiplicity is the number of recurrent classes.
        safe = [f.subs({self.space.index: int(self.discrete)}) for f, _ in self.poles if f != self.limit]
        found = {str(factor): factor for divisor in self.divisors for factor in irreducible_factors(divisor)}
        if any(self.region.is_zero(whole(factor)) for factor in found.values()):
            raise ZeroDivisionError
        return [f for f in found.values() if all(value % f for value in safe) and self.region.oracle.may_vanish(f)]

    def _root_groups(self) -> list[list[tuple[Polynomial, int]]]:
        """The factors of degree three or more. With parameters they are one group, with all that may meet them."""
        high = [pole for pole in self.poles if self.space.degree(pole[0]) > 2]
        if not high or not self.space.base.field.generators:
            return [[pole] for pole in high]
        for pole in high:  # which grows on the way
            high += [o for o in self.poles if o not in high and o[0] != self.limit and self._may_meet(pole[0], o[0])]
        return [high]

    def _may_meet(self, f: Polynomial, g: Polynomial) -> bool:
        with suppress(TooHard):
            return Sign.ZERO in self.region.sign(whole(resultant(f, g, self.space.index)))
        return True

    def _root_sum(self, group: Sequence[tuple[Polynomial, int]]) -> sympy.Expr:
        f = math.prod((factor**count for factor, count in group), start=self.space.field.one.numerator)
        if self.region.oracle.leans_negative(self.space.coefficients(f)[-1].numerator):
            f = -f
        rest = self.transform.value.denominator / (f * self.space.x.numerator**self.since)
        parts = (self.transform.value.numerator, f, rest)
        top, poles, others = ([textbook(self.region, c) for c in self.space.coefficients(part)] for part in parts)
        return (PowerSum if self.discrete else ExponentialSum)(top, poles, others, TIME - self.since)

    def _weight(self, root: Any, count: int) -> Any:
        """The polynomial in time that multiplies exp(root*t), or root**(n - count + 1)."""
        bottom = univariate.taylor(self.bottom, root, 2 * count)[count:]
        laurent = univariate.series(univariate.taylor(self.top, root, count), bottom, count)
        total, factor = root * 0, self.space.field.one
        for order, coefficient in enumerate(reversed(laurent)):
            total = (total * root if self.discrete else total) + coefficient * factor
            factor = factor * (self.space.time - order * self.discrete) / (order + 1)
        return total

    def _terms(self, f: Polynomial, count: int) -> list[Case]:
        parts = self.space.coefficients(f)
        root = -parts[0] / parts[1] if len(parts) == 2 else Surd.root_of(*parts)
        weight = self._weight(root, count)
        if f == self.limit:  # a total that keeps growing reads as its slope times the time, plus a constant
            powers = enumerate(coefficients(weight.numerator, self.space.field.variables.index(self.space.time)))
            return [(sympy.Add(*(self.shown(quotient(c, weight.denominator)) * TIME**k for k, c in powers)), True)]
        if not self.discrete:
            return list(self._modes(root, weight, TIME))
        # A root that may be zero must keep an exponent that is not negative. Otherwise the shortest form is taken.
        shifts = [0, self.since + count - 1]
        if Sign.ZERO in self.region.sign(parts[0]):
            del shifts[0]
            self.divisors += [parts[0].numerator] * (count > 1)
        forms = [list(self._modes(root, weight * root ** (s - count + 1), TIME - s)) for s in dict.fromkeys(shifts)]
        return forms[0] if len(forms) == 1 else min(forms, key=lambda cases: _length(cases[0][0]))

    def _growth(self, rate: sympy.Expr, time: sympy.Expr) -> sympy.Expr:
        return (
            rate**time if self.discrete else sympy.exp(-(-rate * time) if rate.is_Mul else sympy.Mul(-1, -rate, time))
        )

    def _modes(self, root: Any, weight: Any, time: sympy.Expr) -> Iterator[Case]:
        if not isinstance(root, Surd):
            turn = -1 if self.region.oracle.leans_negative(weight.numerator * weight.denominator) else 1
            yield sympy.Mul(turn, self.shown(weight * turn), self._growth(self.shown(root), time)), True
            return
        self.divisors.append(root.u.numerator)
        sign = self.region.sign(root.u)
        if Sign.NEGATIVE in sign:
            yield self._waves(root, weight, time), comparison(self.region, -root.u, ">")
        if Sign.NEGATIVE not in sign or Sign.POSITIVE in sign:
            pairs = (root, weight), (root.conjugate, weight.conjugate)
            terms = (self._surd(w) * self._growth(self._surd(r), time) for r, w in pairs)
            yield sympy.Add(*terms), comparison(self.region, root.u, ">")

    def _surd(self, value: Surd) -> sympy.Expr:
        """(a + b√u)/c, with what a and b share drawn out, and u below only as √u."""
        field, radical = self.space.field, sympy.sqrt(self.shown(value.u))
        if value.u.constant() is not None and value.a.constant() is not None and value.b.constant() is not None:
            return self.shown(value.a) + self.shown(value.b) * radical
        (a, b), below = field.integral([value.a, value.b])
        shared = field.common_factor((a, b))
        a, b, scale = whole(a / shared), whole(b / shared), field.fraction(shared, below)
        if self.region.oracle.leans_negative((a or b).numerator):
            a, b, scale = -a, -b, -scale
        if value.u.constant() is None and not below % value.u.numerator:
            return self.shown(scale * value.u) * (self.shown(a / value.u) * radical + self.shown(b)) / radical
        return self.shown(scale) * (self.shown(a) + self.shown(b) * radical)

    def _waves(self, root: Surd, weight: Surd, time: sympy.Expr) -> sympy.Expr:
        """A complex pair as a cosine and a sine."""
        if self.region.sign(root.b).direction < 0:
            root, weight = root.conjugate, weight.conjugate
        radical = sympy.sqrt(self.shown(-root.u))
        real, imaginary = self.shown(root.a), self.shown(root.b) * radical
        size, angle = real, imaginary
        if self.discrete and not root.a:
            size, angle = imaginary, sympy.pi / 2
        elif self.discrete:
            outside, inside = square_part(root.norm)
            direction = self.region.sign(outside).direction
            size = (
                self.shown(outside * direction) * sympy.sqrt(self.shown(inside))
                if direction
                else sympy.sqrt(self.shown(root.norm))
            )
            angle = sympy.acos(real / size) if self.region.sign(root.b).direction else sympy.atan2(imaginary, real)
        growth = self._growth(size, time)
        cosine = self.shown(2 * weight.a)
        sine = self._surd(Surd(weight.b * 0, weight.b * -2, -root.u)) if weight.b else 0
        return cosine * growth * sympy.cos(angle * time) + sine * growth * sympy.sin(angle * time)


def _length(formula: sympy.Expr) -> int:
    return sum(
        1 + (node.p * node.q).bit_length() // 2 if node.is_Rational else 1 for node in sympy.preorder_traversal(formula)
    )
