"""Brownian motion, and its bridge."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case, by_cases
from symchain.algebra.signs import Sign
from symchain.errors import ModelError
from symchain.modelling import query
from symchain.processes import extremes
from symchain.processes.arguments import EARLIER, TIME, Definition, Reading
from symchain.processes.base import Path
from symchain.processes.conditioning import Prior
from symchain.processes.gaussian import Gaussian, Level
from symchain.processes.interiors import InteriorLaw, PassageLaw
from symchain.processes.normal import with_one_logarithm
from symchain.render.printers import as_text
from symchain.results.laws import Law, Recipe


class BrownianMotion(Gaussian):
    """X(t) = start + drift·t + √variance·W(t), where W is standard Brownian motion.

    >>> X = BrownianMotion(drift="mu", variance="sigma^2")
    >>> X.at("t").mean(), X.covariance("s", "t")
    (mu*t, sigma**2*Min(s, t))
    >>> sc.pretty(BrownianMotion().at(4).cdf(1))
    'Φ(1/2)'
    """

    def __init__(self, drift: Any = 0, variance: Any = 1, start: Any = 0, assume: Any = None) -> None:
        definition = Definition([drift, variance, start], assume)
        self.drift = definition.constant(drift, "The drift")
        self.variance = definition.constant(variance, "The variance per unit of time")
        self.start = definition.constant(start, "The start")
        deviation, power = self.variance.as_coeff_Mul()[1].as_base_exp()
        if power == 2 and deviation.is_Symbol and Sign.POSITIVE in definition.region.sign_of(deviation):
            definition.positive(deviation, "The standard deviation", strictly=True)
        definition.positive(self.variance, "The variance", strictly=True)
        self._define(definition, drift=self.drift, variance=self.variance, start=self.start)
        self._prior = Prior(
            self.start + self.drift * TIME, self.variance * sympy.Min(EARLIER, TIME), sympy.S.Zero, sympy.true
        )

    def _described(self) -> list[Any]:
        if (self.drift, self.variance, self.start) == (0, 1, 0):
            return ["standard Brownian motion"]
        start = [", from ", self.start] * (self.start != 0)
        return ["Brownian motion with drift ", self.drift, " and variance ", self.variance, *start]

    def _paths(self, end: Any, steps: int, given: Any) -> Callable[[random.Random], Path]:
        if given:
            return super()._paths(end, steps, given)
        limits.check("path_length", steps, "The number of steps")
        length, (start, drift, variance) = self._ready(end), map(self._number, (self.start, self.drift, self.variance))
        step = drift * length / steps, math.sqrt(variance * length / steps)

        def path(source: random.Random) -> Path:
            values = accumulate((source.gauss(*step) for _ in range(steps)), initial=start)
            return [(length * i / steps, value) for i, value in enumerate(values)]

        return path

    def _extreme(self, side: int, t: Any, since: Any) -> Law:
        reading = self._reading(t, since)
        first, last = reading.time(since), reading.time(t, infinite=True)
        if last is not sympy.oo:
            reading.require(last - first, ">=", f"since = {as_text(first)} is later than the time {as_text(last)}.")
        recipe = Recipe(extremes.extreme, side, self.start, self.drift, self.variance, first, last)
        return InteriorLaw(reading.case, recipe, discrete=False).without(reading.gaps)

    def _levels(self, level: Level, *groups: Any) -> tuple[Case, list[sympy.Tuple]]:
        """Each group of levels, counted from the start."""
        lists = [
            [] if x is None else list(x) if isinstance(x, Iterable) and not isinstance(x, str) else [x] for x in groups
        ]
        if not lists[0]:
            raise ModelError("No level is given. Give one, or a list of them.")
        reading = self._reading(lists)
        found = [
            sympy.Tuple(*sorted((with_one_logarithm(level(reading, x) - self.start) for x in part), key=str))
            for part in lists
        ]
        for first in found[0]:
            for second in found[-1] if len(found) > 1 else ():
                reading.require(first - second, "!=", "A level cannot be both reached and avoided. Change one.")
        return reading.case, found

    def _passage(self, level: Level, levels: Any) -> Law:
        case, (found,) = self._levels(level, levels)
        return PassageLaw(case, Recipe(extremes.hitting_time, self.drift, self.variance, found), discrete=False)

    def _hitting(self, level: Level, levels: Any, avoid: Any) -> sympy.Expr:
        case, groups = self._levels(level, levels, avoid)
        arguments = self.drift, self.variance, *groups
        return by_cases(case, lambda part: extremes.hitting_chance(part, *map(part.applied, arguments)))

    @query
    def maximum(self, t: Any, since: Any = 0) -> Law:
        """The law of the largest value from time `since` to time `t`, which may be `oo`.

        >>> sc.pretty(BrownianMotion().maximum("t").sf("a"))
        '2(1 - Φ(a/√t))'
        >>> BrownianMotion().maximum(2, since=1).sf(0)
        3/4
        """
        return self._extreme(1, t, since).checked()

    @query
    def minimum(self, t: Any, since: Any = 0) -> Law:
        """The law of the smallest value from time `since` to time `t`, which may be `oo`.

        >>> BrownianMotion(drift=1).minimum(sympy.oo).mean()
        -1/2
        """
        return self._extreme(-1, t, since).checked()

    @query
    def first_passage(self, level: Any) -> Law:
        """The law of the first time at a level, or at any of several. It is defective if they may be missed.

        >>> BrownianMotion(drift=1, variance=2).first_passage(3).variance()
        6
        >>> BrownianMotion().first_passage([-1, 1]).variance()
        2/3
        """
        return self._passage(Reading.value, level)

    @query
    def hitting_probability(self, level: Any, avoid: Any = None) -> sympy.Expr:
        """The probability of ever reaching the level, or of reaching it before the level `avoid`.

        >>> BrownianMotion(assume="a, b > 0").hitting_probability("a", avoid="-b")
        b/(a + b)
        """
        return self._hitting(Reading.value, level, avoid)

    @query
    def mean_hitting_time(self, levels: Any) -> sympy.Expr:
        """The mean time until one of the levels is reached.

        >>> BrownianMotion(assume="a, b > 0").mean_hitting_time(["a", "-b"])
        a*b
        """
        return self._passage(Reading.value, levels).mean()

    @query
    def bridge(self, time: Any = 1, end: Any = 0) -> BrownianBridge:
        """The motion up to `time`, given that it is then at `end`. The drift makes no difference.

        >>> BrownianMotion(assume="0 < s < t < 1").bridge().covariance("s", "t")
        s*(1 - t)
        """
        return BrownianBridge(self, time, end)


class BrownianBridge(Gaussian):
    """A Brownian motion that is tied down at both ends. `bridge()` gives it."""

    def __init__(self, motion: BrownianMotion, time: Any, end: Any, assume: Any = None) -> None:
        definition = Definition([time, end], assume, [motion])
        self._motion, self._last, self._end = motion, definition.value(time), definition.value(end)
        definition.positive(self._last, "The time of the bridge", strictly=True)
        self._define(definition, motion=motion, time=self._last, end=self._end)
        mean = motion.start + (self._end - motion.start) * TIME / self._last
        kernel = motion.variance * (sympy.Min(EARLIER, TIME) - EARLIER * TIME / self._last)
        self._prior = Prior(mean, kernel, sympy.S.Zero, sympy.true)

    def _described(self) -> list[Any]:
        variance = [", with variance ", self._motion.variance] * (self._motion.variance != 1)
        return ["Brownian bridge from ", self._motion.start, " to ", self._end, " at time ", self._last, *variance]

    def _extreme(self, side: int) -> Law:
        arguments = side, self._motion.start, self._end, self._motion.variance * self._last
        return Law(self._case, Recipe(extremes.bridge_extreme, *arguments), discrete=False)

    @query
    def maximum(self) -> Law:
        """The law of the largest value of the whole bridge.

        >>> BrownianMotion().bridge().maximum().sf("a")
        exp(-2*a**2)
        """
        return self._extreme(1)

    @query
    def minimum(self) -> Law:
        """The law of the smallest value of the whole bridge.

        >>> BrownianMotion(start=1).bridge(time=2, end=3).minimum().cdf(0)
        exp(-3)
        """
        return self._extreme(-1)
