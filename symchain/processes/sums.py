"""The sum of a random number of independent terms."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import sympy
from sympy.functions.combinatorial.numbers import stirling

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition
from symchain.algebra.exponentials import exponential_terms, root
from symchain.algebra.forms import neat
from symchain.algebra.generating import derivative_at
from symchain.algebra.integrals import definite, weighted_sum
from symchain.algebra.powerseries import divides
from symchain.algebra.quadrature import Area, FadingSeries
from symchain.algebra.series import summed
from symchain.algebra.signs import Sign
from symchain.algebra.terms import at, varies
from symchain.algebra.textbook import textbook
from symchain.algebra.values import is_undefined
from symchain.errors import ModelError, NoClosedFormError
from symchain.processes.arguments import Definition
from symchain.processes.families import FEW_KNOTS, family_of
from symchain.processes.normal import point_mass
from symchain.render.plots import as_float
from symchain.results import named
from symchain.results.given import law_context, law_on, parsed_law
from symchain.results.laws import Formulas, InCase, Law, Recipe, S, X
from symchain.results.quantiles import quantile_of

ZERO, ONE = sympy.S.Zero, sympy.S.One
_MOST_CONVOLUTIONS = 100
_MOST_CASES = 8
_POSITIVE = sympy.Dummy(positive=True)  # SymPy takes the root of its square
_VISIBLE = sympy.Rational(1, 10**6)


def random_sum(count: Any, term: Any, assume: Any = None) -> Law:
    """The law of Y₁ + ... + Y_N, where N has the law `count`, each Y the law `term`, and all are independent.

    Its mean is Wald's E[N]E[Y], and its variance E[N]Var(Y) + Var(N)E[Y]².

    >>> eggs = sympy.stats.Poisson("N", sympy.Symbol("m", positive=True))
    >>> hatched = random_sum(eggs, {1: "p", 0: "1 - p"})
    >>> hatched.mean(), hatched.pmf(0)
    (m*p, exp(-m*p))
    """
    case, number, each = read_laws(count, term, assume)
    return total_of(case, number.recipe, each)


def read_laws(count: Any, term: Any, assume: Any) -> tuple[Case, Law, Law]:
    names = "The law of the count", "The law of a term"
    definition = Definition([*law_context(count, names[0]), *law_context(term, names[1])], assume)
    number = law_on(definition.region, parsed_law(count, definition.scope, names[0]), names[0])
    each = law_on(number.case.region, parsed_law(term, definition.scope, names[1]), names[1])
    case = Case.of(each.case.region, number.case.whole | each.case.whole)
    laws = [(part, law) for part, law in number._parts if isinstance(law, Formulas)]
    if not number.discrete or any(
        part.signs(law.low) == Sign.NEGATIVE or not is_on_integers(law) for part, law in laws
    ):
        raise ModelError("The count must be a whole number, 0 or more. Give the law of the count first.")
    return case, number, each


def total_of(case: Case, count: Recipe, term: Law) -> Law:
    if term.discrete:
        return LatticeLaw(case, Recipe(discrete_sum, count, term.recipe)).checked()
    return Law(case, Recipe(continuous_sum, count, term.recipe), discrete=False).checked()


class LatticeLaw(Law):
    """A discrete law whose values need not be whole. Its recipe answers at any number."""

    def within(self, case: Case) -> InCase:
        return InCase(case, self.recipe.formulas(case), discrete=False)

    def _values(self, first: sympy.Expr, last: sympy.Expr) -> list[sympy.Expr]:
        """Those in a range whose probability would show in a plot."""
        exact, found, value = type(self)(self.case, self.recipe), [], first
        while value <= last:
            found += [value] * (exact.pmf(value) != 0)
            if (level := sympy.Rational(as_float(exact.cdf(value))) + _VISIBLE) >= 1:
                break
            value = exact.quantile(level)
        return found

    def to_sympy(self, name: str = "X") -> sympy.Expr:
        """The law as a random variable of `sympy.stats`, if its values are whole."""
        if not all(is_on_integers(found) for _, found in self._parts if isinstance(found, Formulas)):
            raise ModelError("This law has values that need not be whole, and sympy.stats has no form for it.")
        return super().to_sympy(name)


def is_on_integers(law: Formulas) -> bool:
    """For a discrete law. Only that of a `LatticeLaw` brings its own quantiles, and its generating function tells."""
    if law.table is not None:
        return all(value.is_Integer for value in law.table)
    powers = () if law.pgf is None else law.pgf.atoms(sympy.Pow)
    return law.quantile is None or (law.pgf is not None and all(x.exp.is_Integer for x in powers if x.base == S))


def _moments(number: InCase, each: InCase) -> Formulas:
    """What follows from conditioning on the count, whatever the terms."""
    case = number.case
    if not case.holds(number.given.mass * each.given.mass, "==", 1):
        raise ModelError("The count or a term may be infinite. Give laws whose probabilities sum to 1.")

    def is_empty() -> bool:
        return case.is_zero(number.moment(1))

    def falling(j: int) -> sympy.Expr:
        if number.given.pgf is not None and j > 2:
            return derivative_at(case, number.given.pgf, S, j)
        parts = [number.moment(i) for i in range(1, j + 1)]
        return (
            parts[-1]
            if parts[-1] is sympy.oo
            else sum(stirling(j, i + 1, kind=1, signed=True) * x for i, x in enumerate(parts))
        )

    def moment(order: int) -> sympy.Expr:
        own = [neat(case.region, each.moment(j)) for j in range(1, order + 1)]
        counts = [falling(j) for j in range(1, order + 1)]
        if is_undefined(counts[-1]) and case.is_zero(own[0]):  # the sum then grows like the root of the count
            counts = counts[: (order + 1) // 2]
        if any(map(is_undefined, (*own, *counts))):
            if is_empty():
                return ZERO
            if order % 2 and not case.holds(each.given.low, ">="):
                raise NoClosedFormError("The count or a term of this sum lacks that moment. Ask for a lower one.")
            return sympy.oo
        return sympy.Add(*(x * part for x, part in zip(counts, partitions(own))))

    def mgf(s: sympy.Expr) -> sympy.Expr:
        if (inner := each.mgf(s)) is sympy.oo:
            return ONE if is_empty() else inner
        return number.pgf(neat(case.region, inner), formal=False)

    return Formulas(mgf=mgf, moment=moment)


def partitions(moments: list[sympy.Expr]) -> list[sympy.Expr]:
    """Bell's polynomials B(n, 1), ..., B(n, n) at the first n moments."""
    order, found = len(moments), []
    row = [ONE, *[ZERO] * order]
    for _ in range(order):
        row = [
            sympy.expand_mul(sympy.Add(*(math.comb(n - 1, i) * moments[i] * row[n - 1 - i] for i in range(n))))
            for n in range(order + 1)
        ]
        found.append(row[-1])
    return found


def _ends(number: InCase, each: InCase) -> tuple[sympy.Expr, sympy.Expr]:
    case, (fewest, most) = number.case, (number.given.low, number.given.high)

    def times(count: sympy.Expr, value: sympy.Expr) -> sympy.Expr:
        if count == 0 or value == 0:
            return ZERO
        return case.sign(value) * sympy.oo if count.is_infinite or value.is_infinite else count * value

    low, high = each.given.low, each.given.high
    return times(fewest if case.holds(low, ">=") else most, low), times(
        most if case.holds(high, ">=") else fewest, high
    )


def _span(values: list[sympy.Expr]) -> sympy.Expr | None:
    """The largest fraction of which all are multiples. SymPy's gcd of a list stops at the first 1."""
    if not all(x.is_Rational for x in values):
        return None
    return sympy.Rational(math.gcd(*(x.p for x in values)), math.lcm(*(x.q for x in values)))


def discrete_sum(case: Case, count: Recipe, term: Recipe) -> Formulas:
    number, each = (InCase(case, recipe.formulas(case), True) for recipe in (count, term))
    table = each.given.table
    if number.given.high == 0 or table == {0: 1}:
        return named.from_table({ZERO: ONE})
    span = ONE if table is None else _span(list(table))
    low, high = _ends(number, each)
    known = replace(_moments(number, each), low=low, high=high)
    if span is None or (table is None and not is_on_integers(each.given)):
        return replace(known, quantile=_unknown)
    steps = each if table is None else InCase(case, named.from_table({x / span: p for x, p in table.items()}), True)
    whole = InCase(case, _in_steps(number, steps, _poisson_mean(number)), True)

    def place(x: sympy.Expr) -> sympy.Expr:
        if not x.is_number and (span != 1 or len(whole.given.table or ()) > _MOST_CASES):
            raise NoClosedFormError(f"The probabilities of this sum have no one formula in {x}. Give a number.")
        return x / span

    def density(x: sympy.Expr) -> sympy.Expr:
        if span.is_Integer and span != 1 and not x.is_number and case.holds(x, ">=", low) and high is sympy.oo:
            return whole.formula(x / span) * divides(int(span), x)
        return whole.density(place(x))

    def quantile(level: sympy.Expr) -> sympy.Expr:
        return span * quantile_of(whole, level, None)

    def pgf_at(z: sympy.Expr, formal: bool) -> sympy.Expr:
        """With negative terms it may diverge below 1 too, which only the two steps can tell."""
        if formal and pgf is not None:
            return at(pgf, S, z)
        return inner if (inner := each.pgf(z, formal)) is sympy.oo else number.pgf(neat(case.region, inner), formal)

    pgf = None if whole.given.pgf is None else at(whole.given.pgf, S, S**span)
    return replace(
        known,
        density=density,
        below=lambda x: whole.below(place(x)),
        pgf=pgf,
        pgf_at=pgf_at,
        quantile=quantile,
    )


def _poisson_mean(number: InCase) -> sympy.Expr | None:
    pgf = number.given.pgf
    slope = pgf.exp.diff(S) if isinstance(pgf, sympy.exp) else S
    return None if varies(slope, S) else slope


def _in_steps(number: InCase, steps: InCase, mean: sympy.Expr | None) -> Formulas:
    """The sum of whole terms."""
    case, table = number.case, steps.given.table
    low, high = _ends(number, steps)
    if table is not None and number.given.high.is_Integer and number.given.high <= _MOST_CONVOLUTIONS:
        return _convolved(number, table)
    try:
        pgf = at(number.pgf(S), S, steps.pgf(S))
    except NoClosedFormError:
        return Formulas(low=low, high=high)
    law = Formulas(low=low, high=high, pgf=pgf)
    if mean is None or table is None:
        return replace(law, density=_unknown, below=_unknown) if low.is_infinite else law
    sizes = {size: mean * chance for size, chance in table.items() if size != 0}
    if min(sizes) < 0 < max(sizes):  # Skellam's formula divides by a mean
        sizes = {size: x for size, x in sizes.items() if not case.is_zero(table[size])}
    if not sizes:
        return named.from_table({ZERO: ONE})
    if set(sizes) == {1}:
        return named.poisson(case, neat(case.region, sizes[1]))
    if min(sizes) > 0:
        chance = _panjer(case, sizes)
        return replace(law, density=lambda k: chance(k, False), below=lambda k: chance(k, True))
    density = (lambda k: _skellam(case, sizes[1], sizes[-1], k)) if set(sizes) == {1, -1} else None
    return replace(
        law, density=density or (lambda k: _by_angle(sizes, k, False)), below=lambda k: _by_angle(sizes, k, True)
    )


def _unknown(_: sympy.Expr) -> sympy.Expr:
    raise NoClosedFormError("With these terms and this count, the probabilities have no formula. Ask for moments.")


def _convolved(number: InCase, table: dict[sympy.Expr, sympy.Expr]) -> Formulas:
    """By Horner's rule in the generating function."""
    weights = [number.density(sympy.Integer(n)) for n in range(number.given.high + 1)]
    region = number.case.region.including([*weights, *table.values()])
    steps, total = {int(x): region.element(p) for x, p in table.items()}, {}  # type: ignore[var-annotated]
    for weight in reversed(weights):
        limits.check("outcomes", len(total) * len(steps) * len(weights), "The work for the values of this sum")
        grown = {0: region.element(weight)}
        for (x, p), (y, q) in product(total.items(), steps.items()):
            grown[x + y] = grown[x + y] + p * q if x + y in grown else p * q
        total = grown
    return named.from_table({sympy.Integer(x): textbook(region, p) for x, p in total.items()})


def _panjer(case: Case, sizes: dict[sympy.Expr, sympy.Expr]) -> Callable[[sympy.Expr, bool], sympy.Expr]:
    """From n·P(n) = Σ size·mean·P(n - size), where each size comes a Poisson number of times with its mean.

    It is run on P(n) times n!·scale**n, which has no fraction to reduce.
    """
    region = case.region.including(sizes.values())
    scale = math.lcm(*(mean.as_content_primitive()[0].q for mean in sizes.values()))
    field, weights = region.field, {int(size): region.element(size * mean) for size, mean in sizes.items()}
    known = {0: (field.one, field.one, 0)}  # each probability, the sum up to it, and the work so far

    def chance(k: sympy.Expr, cumulative: bool) -> sympy.Expr:
        if not k.is_Integer:
            return _by_angle(sizes, k, cumulative)
        for n in range(len(known), k + 1):
            steps = (j for j in weights if j <= n and known[n - j][0])
            mass = field.sum(weights[j] * (scale**j * math.perm(n - 1, j - 1)) * known[n - j][0] for j in steps)
            _, total, bits = known[n - 1]
            limits.check("answer_bits", 20 * bits, "The work for this probability", "Ask for a smaller value")
            total = total * (n * scale) + mass
            known[n] = mass, total, bits + field.bits(total) + 1_000
        scaled = known[int(k)][cumulative] / (math.factorial(k) * scale ** int(k))
        return sympy.exp(-sympy.Add(*sizes.values())) * textbook(region, scaled)

    return chance


def _skellam(case: Case, up: sympy.Expr, down: sympy.Expr, k: sympy.Expr) -> sympy.Expr:
    ratio, both = (neat(case.region, x) for x in (up / down, up * down))
    return sympy.exp(-up - down) * ratio ** (k / 2) * sympy.besseli(k, 2 * root(case, both))


def _by_angle(sizes: dict[sympy.Expr, sympy.Expr], k: sympy.Expr, cumulative: bool) -> sympy.Expr:
    """Fourier's inversion of the characteristic function."""
    u = sympy.Dummy("u")
    size = sympy.exp(sympy.Add(*(mean * (sympy.cos(j * u) - 1) for j, mean in sizes.items())))
    phase = k * u - sympy.Add(*(mean * sympy.sin(j * u) for j, mean in sizes.items()))
    if not cumulative:
        return Area.over(size * sympy.cos(phase), u, ZERO, sympy.pi) / sympy.pi
    return (1 + Area.over(size * sympy.sin(phase + u / 2) / sympy.sin(u / 2), u, ZERO, sympy.pi) / sympy.pi) / 2


def continuous_sum(case: Case, count: Recipe, term: Recipe) -> Formulas:
    """There is an atom at 0 if the count may be 0."""
    number = InCase(case, count.formulas(case), True)
    if number.given.high == 0:
        return point_mass(case, ZERO)
    single, power, _ = family_of(InCase(case, term.formulas(case), False))
    each = InCase(case, single, False)
    low, high = _ends(number, each)

    def mixture(case: Case, part: Callable[[InCase], sympy.Expr], close: bool, most: sympy.Expr = sympy.oo) -> Any:
        """The sum over n ≥ 1 of P(N = n) times something about n terms, which is 0 for n > `most`."""
        if power is None:
            raise NoClosedFormError("The whole law is known for normal, gamma or uniform terms. Ask for moments.")
        first, last = case.greatest(number.given.low, ONE), number.given.high
        last = case.least(last, sympy.floor(most)) if most.is_number else last
        if last.is_Integer and first.is_Integer:
            limits.check("series_terms", max(100, is_uniform * (last - first)) * last, "The work for so many terms")
            weights = ((n, number.density(n)) for n in map(sympy.Integer, range(first, last + 1)))
            return weighted_sum([(p, part(InCase(case, power(case, n), False))) for n, p in weights if p != 0])
        n = sympy.Dummy("n")
        inside = case.assuming(Condition(n - 1, ">="), whole=[n] if close else [])
        if not varies(own := part(InCase(inside, power(inside, n), False)), n):
            return own * (1 - number.density(ZERO))
        summand = number.formula(n) * own
        found = summed(case, summand, n, first, last) if close else sympy.Sum(summand, (n, first, last))
        return FadingSeries.over(summand, n, first, last) if found.has(sympy.Sum) else found

    is_uniform = power is not None and single.high is not sympy.oo
    is_gamma = power is not None and (single.low, single.high) == (0, sympy.oo)
    shape = neat(case.region, each.moment(1) ** 2 / each.variance()) if is_gamma else sympy.nan

    def is_short(x: sympy.Expr) -> bool:
        knots = neat(case.region, x / (single.high - single.low))
        return not (knots.is_number and knots > FEW_KNOTS)

    def fitting(x: sympy.Expr) -> sympy.Expr:
        """The most terms whose sum can be as small as x, or have a density there."""
        if is_gamma and x == 0:
            return 1 / shape
        return neat(case.region, x / single.low) if is_uniform and case.holds(single.low, ">") else sympy.oo

    def density(x: sympy.Expr) -> sympy.Expr:
        if x == 0 and (shape.is_Integer or (is_uniform and single.low == 0)):
            return number.density(ONE) * each.formula(x)
        if not shape.is_Integer:
            return mixture(case, lambda law: law.density(x), is_uniform and is_short(x), fitting(x))
        if shape == 1 and (mean := _poisson_mean(number)) is not None:
            scale = mean * each.formula(ZERO)
            bessel = sympy.besseli(1, 2 * sympy.sqrt(scale * x))
            return sympy.exp(-mean - x * each.formula(ZERO)) * sympy.sqrt(scale / x) * bessel
        if case.is_zero(number.moment(1)):
            return ZERO
        inside = case.assuming(Condition(X, ">"))
        found = mixture(inside, lambda law: law.formula(X), close=True).xreplace({X: _POSITIVE})
        return at(neat(inside.region, found.xreplace({_POSITIVE: X})), X, x)

    def above(x: sympy.Expr) -> sympy.Expr:
        if x == 0 and case.holds(low, "==", 0):
            return 1 - atom
        if shape.is_Integer and exponential_terms(formula := density(X), X):
            return definite(case, formula, X, x, sympy.oo)
        if is_uniform and case.holds(low, ">="):
            return 1 - number.density(ZERO) - mixture(case, lambda law: law.below(x), is_short(x), fitting(x))
        tail = mixture(case, lambda law: law.above(x), close=False)
        return tail + (number.density(ZERO) if case.holds(x, "<") else 0)

    atom = number.density(ZERO) if single.atom == 0 else number.pgf(single.atom)
    return replace(_moments(number, each), density=density, low=low, high=high, above=above, atom=atom)
