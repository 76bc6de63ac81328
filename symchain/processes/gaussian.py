"""The questions that all Gaussian processes share, and the integral of one."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import sympy

from symchain import limits
from symchain.algebra import balls
from symchain.algebra.cases import Case, by_cases
from symchain.algebra.conditions import Condition
from symchain.algebra.forms import neat
from symchain.algebra.integrals import definite
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import pole_in
from symchain.algebra.values import is_undefined, read_count
from symchain.chains.simulation import seeded
from symchain.errors import ModelError
from symchain.modelling import query
from symchain.processes.arguments import EARLIER, TIME, Definition, Reading, comparison, table
from symchain.processes.base import Path, Process
from symchain.processes.conditioning import (
    Pairs,
    Posterior,
    Prior,
    UnconditionedLaw,
    combination,
    combined,
    conditioned,
    kernel_at,
)
from symchain.processes.interiors import InteriorLaw, up_to_edges
from symchain.processes.normal import normal
from symchain.processes.orthants import Bound, conditional_orthant
from symchain.processes.posteriors import approximately, in_floats
from symchain.processes.sampling import correlated
from symchain.render import plots
from symchain.render.printers import as_text
from symchain.results.laws import Law, Recipe

if TYPE_CHECKING:
    from symchain.processes.geometric import GeometricProcess

_FEW_POINTS = 3  # up to which a numeric model conditions exactly
_GUARD_DIGITS = 20
STEPS = 200
Level = Callable[[Reading, Any], sympy.Expr]
"""Reads a level as one of the Gaussian process."""


class Gaussian(Process):
    """A process whose values at any times are jointly normal."""

    _jumps = False
    _prior: Prior
    _last: sympy.Expr = sympy.oo

    def _time(self, reading: Reading, item: Any) -> sympy.Expr:
        time = reading.time(item)
        if self._last is not sympy.oo:
            complaint = f"The time {as_text(time)} is too late. The process ends at time {as_text(self._last)}."
            reading.require(self._last - time, ">=", complaint)
        return time

    def _pairs(self, reading: Reading, given: Any, what: str) -> list[tuple[sympy.Expr, sympy.Expr]]:
        items = table(given, what, "{1: 0, 2: '1/2'}").items()
        limits.check("points", len(items), "The number of times")
        if any(comparison(value)[0] != "==" for _, value in items):
            raise ModelError(f"{what} takes exact values here. For a bound such as '> 0', call probability.")
        return [(self._time(reading, time), reading.value(value)) for time, value in items]

    def _observed(self, reading: Reading, given: Any) -> Pairs:
        """Symbolic times of observation are taken to differ, and to be times at which the value is not certain."""
        pairs = self._pairs(reading, given, "given")
        symbolic = [time for time, _ in pairs if not time.is_number] if self._prior.noise == 0 else []
        differences = [a - b for a in symbolic for b, _ in pairs if a != b]
        for value in (*differences, *(kernel_at(self._prior.kernel_formula, time, time) for time in symbolic)):
            if reading.case.signs(value).satisfies("!=") is None:
                reading.require(value, ">" if reading.case.signs(value) == Sign.NONNEGATIVE else "!=", "")
        return pairs

    def _gaps(self, reading: Reading, times: Sequence[sympy.Expr], given: Pairs) -> list[sympy.Expr]:
        """What is taken not to be zero in a probability, so that the value at a symbolic time is not certain."""
        apart = [time - other for time in times for other, _ in given if self._prior.noise == 0]
        return [*reading.gaps, *(gap for gap in apart if not self._case.signs(gap).direction)]

    def _approximately(self, times: Sequence[sympy.Expr], given: Pairs, pick: Callable[[Posterior], Any]) -> Any:
        """For a numeric model with many observations. None where the exact way is the one to take."""
        numbers = not any(x.free_symbols for pair in (times, *given) for x in pair)
        if self._digits is None or len(given) <= _FEW_POINTS or self._prior.is_markov or not numbers:
            return None
        return approximately(self._region.applied(self._prior), times, given, self._digits + _GUARD_DIGITS, pick)

    def _read_combination(self, weights: Any, given: Any) -> tuple[Reading, Pairs, Pairs]:
        reading = self._reading(weights, given)
        terms: dict[sympy.Expr, sympy.Expr] = {}
        for time, weight in self._pairs(reading, weights, "The combination"):
            terms[time] = terms.get(time, 0) + weight
        if not terms:
            raise ModelError("The combination is empty. Give a mapping from times to weights, such as {1: 1, 2: -1}.")
        observed = self._observed(reading, given)
        return reading, list(terms.items()), observed

    def _combination(self, weights: Any, given: Any) -> Law:
        reading, terms, observed = self._read_combination(weights, given)
        case, (times, factors) = reading.case, zip(*terms)
        numbers = all(factor.is_number for factor in factors) and self._approximately(
            times, observed, lambda found: combined(found, [balls.ball(factor).real for factor in factors])
        )
        if numbers:
            return InteriorLaw(case, Recipe(normal, *numbers), discrete=False)
        parts = (sympy.Tuple(*(sympy.Tuple(*pair) for pair in pairs)) for pairs in (terms, observed))
        recipe = Recipe(combination, self._prior, *parts)
        gaps = self._gaps(reading, times, observed)
        if self._prior.is_markov and not observed and not all(time.is_number for time in times):
            return UnconditionedLaw(case, recipe, discrete=False).without(gaps)
        return InteriorLaw(case, recipe, discrete=False).without(gaps).checked()

    @query
    def at(self, t: Any, given: Any = None) -> Law:
        """The normal law of X(t), given the values in a mapping from times, past or future, to values.

        Noise is in the observations only: this is the law of the process itself.

        >>> law = sc.BrownianMotion(assume="0 < s < t").at("s", given={"t": "x"})
        >>> law.mean(), law.variance()
        (s*x/t, s*(-s + t)/t)
        """
        return self._combination({t: 1}, given)

    @query
    def combination(self, weights: Any, given: Any = None) -> Law:
        """The normal law of Σ weight·X(time), for a mapping from times to weights.

        >>> sc.BrownianMotion().combination({1: 1, 2: 1}).variance()
        5
        """
        return self._combination(weights, given)

    @query
    def covariance(self, s: Any, t: Any, given: Any = None) -> sympy.Expr:
        """Cov(X(s), X(t)).

        >>> sc.BrownianMotion(variance=2).covariance("s", "t")
        2*Min(s, t)
        """
        reading = self._reading(s, t, given)
        times, observed = [self._time(reading, s), self._time(reading, t)], self._observed(reading, given)
        if found := self._approximately(times, observed, lambda posterior: [posterior.covariance[0][1]]):
            return found[0]
        if observed or all(time.is_number for time in times):
            return by_cases(reading.case, lambda case: _posterior(case, self._prior, times, observed).covariance[0][1])
        region = reading.case.region
        return neat(region, region.resolved(kernel_at(self._prior.kernel_formula, *times)))

    def _bounds(self, level: Level, event: Any, given: Any) -> tuple[Case, list[Any], list[Bound], list[Bound], Pairs]:
        reading = self._reading(event, given)
        event, given = table(event, "The event", "{1: '> 0'}"), table(given, "given", "{1: 0, 2: '> 0'}")
        exact = {
            time: level(reading, value)
            for time, value in given.items()
            if comparison(value)[0] == "==" and not isinstance(value, tuple | list)
        }
        if never := [given[time] for time, value in exact.items() if value.is_infinite]:
            raise ModelError(f"The process never takes the value {never[0]}. Correct it.")
        asked, known = (
            [
                bound
                for time, value in part.items()
                for bound in _bounds(reading, level, self._time(reading, time), value)
            ]
            for part in (event, {time: value for time, value in given.items() if time not in exact})
        )
        observed = self._observed(reading, exact)
        gaps = self._gaps(reading, [bound.time for bound in (*asked, *known)], observed)
        return reading.case, gaps, asked, known, observed

    @query
    def probability(self, event: Any, given: Any = None) -> sympy.Expr:
        """The probability that the values at one or two times obey their bounds: "> 0", "<= a", or a pair (low, high).

        `given` may hold bounds too, and exact values at any times. Three times may have bounds that are their means.

        >>> sc.BrownianMotion().probability({2: "> 0"}, given={1: "> 0"})
        3/4
        """
        return self._probability(plain_bound, event, given)

    def _probability(self, level: Level, event: Any, given: Any) -> sympy.Expr:
        case, gaps, asked, known, observed = self._bounds(level, event, given)
        times = list(dict.fromkeys(bound.time for bound in (*asked, *known)))
        numbers = self._approximately(times, observed, lambda p: [*p.means, *(x for row in p.covariance for x in row)])

        def chance(part: Case) -> sympy.Expr:
            size = len(times)
            rows = numbers and [numbers[start : start + size] for start in range(0, len(numbers), size)]
            posterior = Posterior(rows[0], rows[1:]) if rows else _posterior(part, self._prior, times, observed)
            return conditional_orthant(part, times, posterior, asked, known)

        return up_to_edges(case, gaps, lambda part: by_cases(part, chance))

    @query
    def integrated(self) -> Gaussian:
        """The Gaussian process whose value at t is the integral of this one from 0 to t.

        >>> sc.BrownianMotion().integrated().at("t").variance()
        t**3/3
        """
        return IntegratedProcess(self)

    @query
    def geometric(self) -> GeometricProcess:
        """The process exp(X(t)).

        >>> sc.BrownianMotion(drift="mu").geometric().at("t").mean()
        exp(t*(2*mu + 1)/2)
        """
        from symchain.processes.geometric import GeometricProcess  # which is built on this module

        return GeometricProcess(self)

    def _on_grid(self, low: Any, high: Any, steps: int, given: Any) -> tuple[Prior, tuple[Any, ...], tuple[Any, ...]]:
        """The prior, equally spaced times and the observations, all without parameters."""
        self._ready(high)
        limits.check("points", steps, "The number of steps")
        reading = self._reading(low, high, given)
        times = plots.spaced(self._time(reading, low), self._time(reading, high), steps)
        observed = self._observed(reading, given)
        if not all(x.is_number for pair in (times, *observed) for x in pair):
            raise ModelError("A plot or a simulation needs numbers for its times and values.")
        return self._region.applied(self._prior), tuple(times), tuple(observed)

    def _paths(self, end: Any, steps: int, given: Any) -> Callable[[random.Random], Path]:
        return _sampler(*self._on_grid(0, end, steps, given))

    def _path(self, end: float, source: random.Random) -> Path:
        return self._paths(end, STEPS, None)(source)

    def simulate(self, length: Any, seed: Any = None, steps: int = STEPS, given: Any = None) -> list[Any]:
        """A random path as (time, value) pairs, at equal `steps` from 0 to `length`. It has the exact law there.

        >>> [time for time, _ in sc.BrownianMotion().simulate(1, seed=1, steps=4)]
        [0.0, 0.25, 0.5, 0.75, 1.0]
        """
        if not (count := read_count(steps, "steps")):
            raise ModelError("steps must be at least 1.")
        return self._paths(length, count, given)(seeded(seed))

    def plot_band(self, low: Any, high: Any, given: Any = None, ax: plots.Axes | None = None) -> plots.Axes:
        """The mean from time `low` to `high`, with a band of two standard deviations and the observations.

        >>> sc.GaussianProcess(0, "exp(-(s - t)^2)").plot_band(0, 3, given={1: 2}).get_xlabel()
        'time'
        """
        prior, grid, observed = self._on_grid(low, high, 120, given)
        times, (means, covariance) = list(map(plots.as_float, grid)), in_floats(prior, grid, observed)
        reach = [2 * math.sqrt(max(row[i], 0)) for i, row in enumerate(covariance)]
        ax = plots.axes(ax, "time", "value")
        (line,) = ax.plot(times, means, label="mean")
        sides = ([mean + side * x for mean, x in zip(means, reach)] for side in (-1, 1))
        ax.fill_between(times, *sides, color=line.get_color(), alpha=0.2, linewidth=0, label="±2 standard deviations")
        if observed:
            ax.plot(*(list(map(plots.as_float, axis)) for axis in zip(*observed)), "k.", label="observed")
        ax.legend()
        return ax


def _posterior(case: Case, prior: Prior, times: Sequence[sympy.Expr], given: Pairs) -> Posterior:
    pairs = [(case.applied(time), case.applied(value)) for time, value in given]
    return conditioned(case, case.applied(prior), list(map(case.applied, times)), pairs)


@lru_cache(maxsize=4)
def _sampler(prior: Prior, times: tuple[Any, ...], given: tuple[Any, ...]) -> Callable[[random.Random], Path]:
    means, covariance = in_floats(prior, times, given)
    draw, moments = correlated(covariance), list(map(plots.as_float, times))
    return lambda source: [(time, mean + x) for time, mean, x in zip(moments, means, draw(source))]


def plain_bound(reading: Reading, item: Any) -> sympy.Expr:
    return reading.value(item, infinite=True)


def _bounds(reading: Reading, level: Level, time: sympy.Expr, value: Any) -> list[Bound]:
    relation, bound = comparison(value)
    if isinstance(value, tuple | list) and len(value) == 2:
        sides = list(zip("><", value))
    elif relation == "==":
        raise ModelError(f"An exact value such as {value} has probability zero. Give a bound, as in '> 0', or a pair.")
    else:
        sides = [(relation, bound)]
    bounds = (Bound(time, relation, level(reading, end)) for relation, end in sides)
    return [bound for bound in bounds if bound.level is not (-sympy.oo if ">" in bound.relation else sympy.oo)]


class IntegratedProcess(Gaussian):
    """The integral of a Gaussian process from 0 to t. `integrated()` gives it."""

    def __init__(self, inner: Gaussian, assume: Any = None) -> None:
        self._define(Definition([], assume, [inner]), inner=inner)
        self._inner, self._last = inner, inner._last
        u, w = sympy.Dummy("u"), sympy.Dummy("w")
        ordered = self._case.assuming(Condition(EARLIER, ">"), Condition(TIME - EARLIER, ">"))

        def across(end: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
            """The kernel over u from 0 to `end`, for a later w between `low` and `high`. It may have cases in w."""
            rising = ordered.region.resolved(inner._prior.kernel_formula).xreplace({EARLIER: u, TIME: w})
            within = ordered.assuming(Condition(w - low, ">"), Condition(high - w, ">"))
            return by_cases(within, lambda case: definite(case, rising, u, sympy.S.Zero, end))

        square, strip = across(w, sympy.S.Zero, EARLIER), across(EARLIER, EARLIER, TIME)

        def kernel(case: Case) -> sympy.Expr:
            """Over the square below s twice by symmetry, and then over the strip from s to t."""
            return 2 * definite(case, square, w, sympy.S.Zero, EARLIER) + definite(case, strip, w, EARLIER, TIME)

        def area(case: Case) -> sympy.Expr:
            arguments = case, inner._prior.mean_formula.xreplace({TIME: u}), u, sympy.S.Zero, TIME
            return definite(*arguments) if pole_in(*arguments) is None else sympy.nan

        if is_undefined(mean := by_cases(ordered, area)) and not isinstance(mean, sympy.Piecewise):
            raise ModelError("The mean has no finite integral from time 0. Correct it.")
        early, late = sympy.Min(EARLIER, TIME), sympy.Max(EARLIER, TIME)
        found = by_cases(ordered, kernel).xreplace({EARLIER: early, TIME: late})
        self._prior = Prior(mean, found, sympy.S.Zero, sympy.false)

    def _described(self) -> list[Any]:
        return ["integral of the ", *self._inner._described()]
