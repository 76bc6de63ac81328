"""The one routine that conditions jointly normal variables on observed values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

import sympy

from symchain import limits
from symchain.algebra import schur
from symchain.algebra.atoms import numeric_sign
from symchain.algebra.cases import Case
from symchain.algebra.fields import Element, RationalFunctions
from symchain.algebra.forms import neat
from symchain.algebra.generators import PIECEWISE, find_generators, powers
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import in_order
from symchain.algebra.textbook import textbook
from symchain.errors import NoAnswerError
from symchain.processes.arguments import EARLIER, TIME
from symchain.processes.interiors import InteriorLaw
from symchain.processes.normal import normal, with_one_logarithm
from symchain.processes.variances import NoProcessError, is_negative, is_never_seen, no_covariance
from symchain.render.printers import as_text
from symchain.results.laws import Formulas

Pairs = Sequence[tuple[sympy.Expr, sympy.Expr]]
_HIGHEST_DEGREE = 150  # of a power such as exp(-1/2)**9, beyond which it is better a letter of its own
_CHECKED = 3


class Prior(sympy.Basic):
    """The mean in TIME, the kernel in EARLIER and TIME, the variance of the noise, and whether it is Markov."""

    @property
    def mean_formula(self) -> sympy.Expr:
        return self.args[0]

    @property
    def kernel_formula(self) -> sympy.Expr:
        return self.args[1]

    @property
    def is_markov(self) -> bool:
        return bool(self.args[3])

    @property
    def noise(self) -> sympy.Expr:
        return self.args[2]

    def mean(self, case: Case, t: sympy.Expr) -> sympy.Expr:
        return _defined(case.resolved(self.mean_formula.xreplace({TIME: t})), "mean", t)

    def kernel(self, case: Case, s: sympy.Expr, t: sympy.Expr) -> sympy.Expr:
        value = case.resolved(kernel_at(self.kernel_formula, s, t))
        zeros = {x: sympy.S.Zero for x in value.atoms(sympy.Pow) if x.base == 0 and case.holds(x.exp, ">")}
        return _defined(value.xreplace(zeros), "kernel", t)

    def relevant(self, case: Case, times: Sequence[sympy.Expr], given: Pairs) -> Pairs:
        """A Markov process depends only on the nearest observations on either side, and on any of no variance."""
        if not self.is_markov or len(given) < 2:
            return given
        order = in_order(case, [*(time for time, _ in given), *times])
        near = {other for i, time in enumerate(order) if time in times for other in order[max(i - 1, 0) : i + 2]}
        return [pair for pair in given if pair[0] in near or kernel_at(self.kernel_formula, pair[0], pair[0]) == 0]


def kernel_at(kernel: sympy.Expr, s: sympy.Expr, t: sympy.Expr) -> sympy.Expr:
    """SymPy's own Min and Max take a millisecond to compare two numbers."""
    if s == t or (s.is_Rational and t.is_Rational):
        low, high = (s, t) if s == t or s < t else (t, s)
        return kernel.xreplace({_EARLY: low, _LATE: high, EARLIER: s, TIME: t})
    return kernel.xreplace({EARLIER: s, TIME: t})


_EARLY, _LATE = sympy.Min(EARLIER, TIME), sympy.Max(EARLIER, TIME)


def _defined(value: sympy.Expr, what: str, time: sympy.Expr) -> sympy.Expr:
    if value.has(sympy.nan, sympy.zoo, sympy.I) or value in (sympy.oo, -sympy.oo):
        raise NoProcessError(f"The {what} has no real value at the time {as_text(time)}. Correct it, or ask elsewhere.")
    return value


class Posterior(NamedTuple):
    means: list[Any]
    covariance: list[list[Any]]


@dataclass
class _Exact:
    """A field for some values. Powers that would have a high degree stand aside as letters."""

    case: Case
    values: list[sympy.Expr]

    def __post_init__(self) -> None:
        atoms = set().union(*(value.atoms(sympy.exp) for value in self.values if not value.is_Rational))
        steps = {(g.base, g.unit): g.step for g in find_generators(atoms)}
        degrees = (abs(m / steps.get((base, unit), m)) for atom in atoms for base, unit, m in powers(atom))
        hidden = sorted(atoms, key=sympy.default_sort_key) if max(degrees, default=0) > _HIGHEST_DEGREE else []
        self._letters = {atom: sympy.Dummy() for atom in hidden}
        self._region = self.case.region.including(value.xreplace(self._letters) for value in self.values)

    def check_size(self, rows: list[list[sympy.Expr]], count: int) -> None:
        """A determinant has at most count! terms, and at most as many as its degrees allow."""
        if self._region.field.generators:
            degrees = zip(
                *(
                    part.degrees()
                    for x in map(self.element, set().union(*rows))
                    for part in (x.numerator, x.denominator)
                )
            )
            terms = min(math.factorial(min(count, 20)), math.prod(count * int(max(own)) + 1 for own in degrees))
            mend = "Call numeric() first, with some noise if the observations fix one another"
            limits.check("conditioning_bits", 64 * terms, "The size of the exact answer", mend)

    def element(self, value: sympy.Expr) -> Element:
        return self._region.element(value.xreplace(self._letters) if self._letters else value)

    def value(self, element: Element) -> sympy.Expr:
        if element and self._region.field.generators and self.signs(element) == Sign.ZERO:
            return sympy.S.Zero
        if not self._letters:
            return textbook(self._region, element)
        return self.expression(element)

    def expression(self, element: Element) -> sympy.Expr:
        return self._region.field.expression(element).xreplace({x: atom for atom, x in self._letters.items()})

    def signs(self, element: Element, split: bool = False) -> Sign:
        """With `split`, a rational function that may be zero on an edge makes a case of that edge."""
        field = self._region.field
        if not isinstance(field, RationalFunctions) or not element:
            return Sign.of(element) if element else Sign.ZERO
        value = self.expression(field.reduced(element))
        if value.is_number:
            return sign if (sign := numeric_sign(value)) != Sign.ANY else Sign.ZERO
        if value.is_rational_function() and not value.has(sympy.exp):
            return Sign.ZERO if split and self.case.is_zero(value) else self.case.signs(value)
        return Sign.ZERO if is_never_seen(self.case.region, value) else Sign.NONZERO


def conditioned(case: Case, prior: Prior, times: Sequence[sympy.Expr], given: Pairs) -> Posterior:
    """The means and covariances at the times: m + kᵀK⁻¹(y - m), and k - kᵀK⁻¹k.

    The observations are taken in one by one. One that the earlier ones already fix must agree with them.
    """
    if sympy.Tuple(prior, *times, *given).free_symbols <= {EARLIER, TIME}:
        return _without_parameters(prior, tuple(times), tuple(given))
    return _conditioned(case, prior, times, given)


@lru_cache(maxsize=16)
def _without_parameters(prior: Prior, times: tuple[sympy.Expr, ...], given: tuple[Any, ...]) -> Posterior:
    return _conditioned(Case(Region()), prior, times, given)


def _conditioned(case: Case, prior: Prior, times: Sequence[sympy.Expr], given: Pairs) -> Posterior:
    given = prior.relevant(case, times, given)
    points = [*(time for time, _ in given), *times]
    if not given and len(times) == 1:
        return Posterior([prior.mean(case, times[0])], [[prior.kernel(case, *times, *times)]])
    if prior.kernel_formula.has(*PIECEWISE):
        in_order(case, points)  # which opens the cases, unless they are too many
    first = [prior.kernel(case, points[0], t) for t in points]
    _Exact(case, first).check_size([first], len(given) + 1)  # before all the rest is worked out
    rows = [[prior.kernel(case, s, t) for t in points[i:]] for i, s in enumerate(points)]
    for row, time, value in zip(rows, points, [*(value for _, value in given), *[0] * len(times)]):
        row.append(value - prior.mean(case, time))
    for row in rows[: len(given)]:
        row[0] += prior.noise
    exact = _Exact(case, list({entry for row in rows for entry in row}))

    places = count()

    def is_pivot(row: list[Element]) -> bool:
        place = next(places)
        sign = exact.signs(row[0], split=place < len(given))
        if not prior.is_markov and Sign.NEGATIVE in sign and is_negative(case, exact.expression(row[0])):
            sign = Sign.NEGATIVE
        if sign == Sign.NEGATIVE or (sign == Sign.ZERO and any(exact.signs(x) in Sign.NONZERO for x in row[1:-1])):
            raise no_covariance(points[: place + 1] if sign == Sign.NEGATIVE else points)
        if sign == Sign.ZERO and place < len(given) and exact.signs(row[-1], split=True) != Sign.ZERO:
            time, value = given[place]
            raise NoAnswerError(
                f"The condition is impossible: the value at time {as_text(time)} can only be "
                f"{as_text(value - exact.value(row[-1]))}, not {as_text(value)}. Correct it, or allow noise."
            )
        return sign != Sign.ZERO

    exact.check_size(rows, len(given) + 1)
    left = schur.eliminated([list(map(exact.element, row)) for row in rows], len(given), is_pivot)
    if not prior.is_markov:  # the kernel is the user's, and is checked at the first few of these times too
        few = min(len(left), _CHECKED)
        schur.eliminated([[*row[: few - i], row[-1]] for i, row in enumerate(left[:few])], few, is_pivot)
    covariance = [[exact.value(left[min(i, j)][abs(i - j)]) for j in range(len(left))] for i in range(len(left))]
    return Posterior([with_one_logarithm(exact.value(-row[-1])) for row in left], covariance)


def combination(case: Case, prior: Prior, weights: sympy.Tuple, given: sympy.Tuple) -> Formulas:
    """The recipe for the law of Σ weight·X(time)."""
    posterior = conditioned(case, prior, [time for time, _ in weights], [tuple(pair) for pair in given])
    mean, variance = combined(posterior, [weight for _, weight in weights])
    if not prior.is_markov and is_negative(case, variance):
        raise no_covariance([time for time, _ in weights])
    return normal(case, mean, variance)


def combined(posterior: Posterior, weights: Sequence[Any]) -> tuple[Any, Any]:
    mean = sum(weight * mean for weight, mean in zip(weights, posterior.means))
    return mean, sum(a * b * x for a, row in zip(weights, posterior.covariance) for b, x in zip(weights, row))


class UnconditionedLaw(InteriorLaw):
    """Of a `combination` at symbolic times. Its mean and variance need no cases, as they may keep Min and Max."""

    def _two_moments(self) -> list[sympy.Expr]:
        (mean, kernel, *_), terms = self.recipe.args[1].args, self.recipe.args[2]
        means = [mean.xreplace({TIME: time}) for time, _ in terms]
        posterior = Posterior(means, [[kernel_at(kernel, s, t) for t, _ in terms] for s, _ in terms])
        region = self.case.region
        return [neat(region, region.resolved(x)) for x in combined(posterior, [weight for _, weight in terms])]

    def _moment(self, order: int) -> sympy.Expr:
        return self._two_moments()[0] if order == 1 else super()._moment(order)

    def _variance(self) -> sympy.Expr:
        return self._two_moments()[1]
