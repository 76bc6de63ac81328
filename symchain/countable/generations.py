"""The size of one generation of a branching process, and the chance that it is zero."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import sympy

from symchain import limits
from symchain.algebra import univariate
from symchain.algebra.cases import Case
from symchain.algebra.fields import Element
from symchain.algebra.fixedpoints import FixedPoint, least_root, power_law
from symchain.algebra.forms import neat
from symchain.algebra.generating import singular_parts, taylor_at_one
from symchain.algebra.iterates import Iterate, composed, growth_of_iterates, iterated_polynomial
from symchain.algebra.powerseries import is_polynomial, polynomial_coefficients
from symchain.algebra.regions import Region
from symchain.algebra.terms import at, factors_in, is_rational, raised
from symchain.algebra.textbook import textbook
from symchain.caching import cached_property
from symchain.countable.linear import geometric_families
from symchain.errors import NoClosedFormError
from symchain.results import named
from symchain.results.laws import Formulas, InCase, Recipe, S

KINDS = ("subcritical", "critical", "supercritical")
_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_MOST_VALUES_LISTED = 16
_USE_NUMERIC = "Call numeric() on the model"


@dataclass(frozen=True)
class Family:
    """An offspring law in one case."""

    case: Case
    law: InCase

    @staticmethod
    def of(case: Case, recipe: Recipe) -> Family:
        return Family(case, InCase(case, recipe.formulas(case), True))

    @cached_property
    def pgf(self) -> sympy.Expr:
        return self.law.pgf(S)

    @cached_property
    def mean(self) -> sympy.Expr:
        return neat(self.case.region, self.law.moment(1))

    @cached_property
    def childless(self) -> sympy.Expr:
        return neat(self.case.region, self.case.resolved(self.law.density(_ZERO)))

    def kind(self) -> str:
        return KINDS[1 + self.case.sign(self.mean - 1)]

    def extinction(self) -> sympy.Expr:
        """The least root of G(s) = s. It stays implicit if it has no closed form."""
        if self.case.is_zero(self.childless):
            return _ZERO
        if self.case.holds(self.mean, "<=", 1):
            return _ONE
        root = least_root(self.case, self.pgf, S)
        return FixedPoint([self.pgf], [S]) if root is None else neat(self.case.region, root)

    def mean_size(self, n: sympy.Expr) -> sympy.Expr:
        if self.mean is sympy.oo or self.case.is_zero(self.mean):
            return _ONE if self.case.is_zero(n) else self.mean
        return raised(self.mean, n)

    def size_variance(self, n: sympy.Expr) -> sympy.Expr:
        case, m = self.case, self.mean
        spread = sympy.oo if m is sympy.oo else neat(case.region, self.law.variance())
        if spread is sympy.oo or case.is_zero(m):
            return _ZERO if case.is_zero(n) else spread
        if case.holds(m, "==", 1):
            return n * spread
        return spread * self.mean_size(n - 1) * (self.mean_size(n) - 1) / (m - 1)

    def size_moment(self, n: int, start: sympy.Expr, order: int) -> sympy.Expr:
        """The moment generating function goes from M to G(M) in each generation, and is exp(t) in the first."""
        if (found := self.taylor(order, start)) is None:
            return self.times(start, sympy.oo)
        limits.check("iterations", n * order**3, "The generation times the cube of the order")
        region, taylor = found
        excess = [region.field.zero, *(region.field.one / math.factorial(j) for j in range(1, order + 1))]
        for _ in range(n):
            excess = composed([0, *taylor[1:]], excess, order + 1)
        return moment_of_copies(region, excess, start, order)

    def taylor(self, order: int, start: sympy.Expr) -> tuple[Region, list[Element]] | None:
        """G's first coefficients about 1, in a field that has the start too. None if one is infinite."""
        parts = taylor_at_one(self.case, self.pgf, S, order)
        if sympy.oo in parts:
            return None
        region = self.case.region.including([*parts, start])
        return region, list(map(region.element, parts))

    def times(self, count: sympy.Expr, each: sympy.Expr) -> sympy.Expr:
        if each is sympy.oo:
            return _ZERO if self.case.is_zero(count) else each
        return count * neat(self.case.region, each)

    @cached_property
    def degree(self) -> int:
        """That of a rational pgf; for any other, how often s occurs in it."""
        if not is_rational(self.pgf, S):
            return sum(part == S for part in sympy.preorder_traversal(self.pgf))
        factors = factors_in(self.pgf, S)[1]
        return max(sum((len(f) - 1) * side * count for f, count in factors if side * count > 0) for side in (1, -1))

    @cached_property
    def spread(self) -> sympy.Expr | None:
        """P(k + 1 children)/P(k children), if that is the same for all k ≥ 1."""
        if not is_rational(self.pgf, S) or self.degree > 1:
            return None
        poles = [parts for parts, count in factors_in(self.pgf, S)[1] if count < 0]
        return neat(self.case.region, -poles[0][1] / poles[0][0]) if poles else _ZERO

    def geometric_generation(self, n: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """P(0) and the `spread` of generation n, for a law that has one: 1/(1 - G) is linear in 1/(1 - s)."""
        assert self.spread is not None
        case, m, growth = self.case, self.mean, self.mean_size(n)
        if self.spread == 0:
            return 1 - growth, _ZERO
        odds = self.spread / (1 - self.spread) * (n if case.holds(m, "==", 1) else (growth - 1) / (m - 1))
        lost = _ZERO if self.childless == 0 else neat(case.region, 1 - growth / (1 + odds))
        return lost, neat(case.region, odds / (1 + odds))

    def closed_iterate(self, n: sympy.Expr) -> sympy.Expr | None:
        if n == 0:
            return S
        if self.spread is not None:
            lost, spread = self.geometric_generation(n)
            return neat(self.case.region, lost + (1 - lost) * (1 - spread) * S / (1 - spread * S))
        if self.pgf.is_Pow and self.pgf.base == S:
            return S ** raised(self.pgf.exp, n)
        if (found := power_law(self.pgf, S)) is not None and not found[1].is_Integer:
            scale, power = found
            return 1 - scale ** ((1 - power**n) / (1 - power)) * (1 - S) ** power**n
        return None

    def check_size(self, n: sympy.Expr, count: float) -> None:
        """Refuse `count` exact numbers about generation n, or all that it has, if they would be too long."""
        if not n.is_Integer:
            raise NoClosedFormError(
                "This generating function has no closed form at a general generation. Give its number."
            )
        size, what = growth_of_iterates(self.degree, int(n)), f"The exact answer for generation {n}"
        if not is_rational(self.pgf, S):  # SymPy's work doubles with each level of a nested formula
            size = growth_of_iterates(self.degree + 2, int(n))
            return limits.check("generation_size", size, f"{what} has a size that", _USE_NUMERIC)
        if count > 1:
            limits.check("generation_size", size, f"The size of the exact law of generation {n}", _USE_NUMERIC)
        bits = size * (1 + sum(math.log2(abs(x.p) * x.q) for x in self.pgf.atoms(sympy.Rational) if x))
        limits.check("number_bits", bits, f"{what} has a size in bits that", _USE_NUMERIC)
        if symbols := len(self.pgf.free_symbols) - 1:
            terms = min(count, size) * size**symbols
            limits.check("polynomial_terms", terms * size / 10, f"{what} has a size that", "Call subs first")
        limits.check("answer_bits", 20 * min(count, size) * bits, f"{what} has a size in bits that", _USE_NUMERIC)

    def iterate(self, n: sympy.Expr, z: sympy.Expr) -> sympy.Expr:
        """G(G(...G(z))), n times."""
        if z == 1:
            return z
        if (closed := self.closed_iterate(n)) is not None:
            return at(closed, S, z)
        self.check_size(n, 1 if z.is_number else math.inf)
        if is_rational(self.pgf, S):
            return iterated_function(self.case.region.including([self.pgf, z]), self.pgf, int(n), z)
        for _ in range(n):
            z = self.childless if z == 0 else at(self.pgf, S, z)  # the formula may be singular at 0
        return z


def moment_of_copies(region: Region, excess: list[Element], count: sympy.Expr, order: int) -> sympy.Expr:
    """That of a sum of `count` copies of a quantity, whose moment generating function is 1 + the series `excess`."""
    choices = [region.field.one]
    for power in range(1, order + 1):
        choices.append(choices[-1] * (region.element(count) - power + 1) / power)
    return textbook(region, (region.field.zero + composed(choices, excess, order + 1)[order]) * math.factorial(order))


def iterated_function(region: Region, pgf: sympy.Expr, count: int, z: sympy.Expr) -> sympy.Expr:
    """In the field, where lowest terms cost little."""
    constant, factors = factors_in(pgf, S)
    region = region.including(part for parts, _ in factors for part in parts)
    known = [([region.element(part) for part in parts], power) for parts, power in factors]
    value, scale = region.element(z), region.element(constant)
    for _ in range(count):
        value = math.prod((univariate.value(parts, value) ** power for parts, power in known), start=scale)
    if not z.is_Symbol or not is_polynomial(pgf, S) or pgf.free_symbols != {S}:
        return textbook(region, value)
    return sympy.expand_mul(region.field.expression(value))


def generation(case: Case, offspring: Recipe, n: sympy.Expr, start: sympy.Expr) -> Formulas:
    family = Family.of(case, offspring)
    if 0 in (n, start):
        return named.constant(case, start)
    if (n, start) == (1, 1):
        return family.law.given
    if family.spread is not None:
        law = geometric_families(case, start, *family.geometric_generation(n))
    elif (closed := family.closed_iterate(n)) is not None:
        law = named.constant(case, closed.exp * start) if closed.is_Pow else Formulas(pgf=closed**start)
    else:
        law = _written_out(family, n, start)
    return law if law.table else _with_moments(family, law, n, start)


def _with_moments(family: Family, law: Formulas, n: sympy.Expr, start: sympy.Expr) -> Formulas:
    mean, variance = (family.times(start, each) for each in (family.mean_size(n), family.size_variance(n)))
    moment = partial(family.size_moment, int(n), start) if n.is_Integer else None
    return replace(law, mean=mean, variance=variance, moment=moment)


def _written_out(family: Family, n: sympy.Expr, start: sympy.Expr) -> Formulas:
    family.check_size(n, 2)
    if not (is_polynomial(family.pgf, S) and start.is_Integer):
        return Formulas(pgf=family.iterate(n, S) ** start)
    parts, most = polynomial_coefficients(family.pgf, S), start * family.degree**n
    limits.check("generation_size", most, f"The size of the exact law of generation {n}", _USE_NUMERIC)

    def density(k: sympy.Expr) -> sympy.Expr:
        family.check_size(n, _number(k) + 1)
        return iterated_polynomial(parts, int(n), int(start), min(1 << _number(k).bit_length(), int(most) + 1))[k]

    if most <= _MOST_VALUES_LISTED:
        return named.from_table({sympy.Integer(k): density(sympy.Integer(k)) for k in range(most + 1)})
    return Formulas(density, _fewest(family, n, start), most, pgf_at=lambda z, _: family.iterate(n, z) ** start)


def _fewest(family: Family, n: sympy.Expr, start: sympy.Expr) -> sympy.Expr:
    return start * raised(family.law.given.low, n)


def _number(k: sympy.Expr) -> int:
    if not k.is_Integer:
        raise NoClosedFormError("No formula is known for the general term of this law. Ask for pmf at a number.")
    return int(k)


def numeric_generation(case: Case, offspring: Recipe, n: sympy.Expr, start: sympy.Expr) -> Formulas:
    """Each probability is worked out in balls when it is rounded."""
    family = Family.of(case, offspring)
    if not (n.is_Integer and start.is_Integer and start) or family.closed_iterate(n) is not None:
        return generation(case, offspring, n, start)

    def density(k: sympy.Expr) -> sympy.Expr:
        return Iterate(family.pgf, [S], n, start, 0, _number(k))

    def pgf_at(z: sympy.Expr, formal: bool) -> sympy.Expr:
        if formal or (z.is_number and z <= 1) or not singular_parts(family.pgf, S):
            return numeric_iterate(family, n, z) ** start
        return InCase(case, generation(case, offspring, n, start), True).pgf(z, formal)

    most = family.law.given.high
    high = start * most**n if most.is_Integer and n < 100 else sympy.oo
    return _with_moments(family, Formulas(density, _fewest(family, n, start), high, pgf_at=pgf_at), n, start)


def numeric_iterate(family: Family, n: sympy.Expr, z: sympy.Expr) -> sympy.Expr:
    if not (n.is_Integer and z.is_number and z != 1) or family.closed_iterate(n) is not None:
        return family.iterate(n, z)
    if z == 0:  # the formula may be singular there
        return _ZERO if family.childless == 0 else numeric_iterate(family, n - 1, family.childless)
    return Iterate(family.pgf, [S], n, 1, z, 0)
