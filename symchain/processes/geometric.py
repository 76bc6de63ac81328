"""The exponential of a Gaussian process, such as geometric Brownian motion."""

from __future__ import annotations

import math
import random
from typing import Any

import sympy

from symchain.algebra.exponentials import logarithm
from symchain.algebra.forms import neat
from symchain.algebra.signs import Sign
from symchain.errors import LimitError, ModelError
from symchain.modelling import query
from symchain.processes.arguments import TIME, Definition, Reading, comparison, table
from symchain.processes.base import Path, Process
from symchain.processes.brownian import BrownianMotion
from symchain.processes.conditioning import kernel_at
from symchain.processes.gaussian import STEPS, Gaussian
from symchain.processes.interiors import InteriorLaw
from symchain.processes.normal import exponentiated
from symchain.render.printers import as_text
from symchain.results.laws import Law, Recipe


def log_level(reading: Reading, item: Any) -> sympy.Expr:
    value = reading.value(item)
    reading.require(value, ">", f"The process is always positive, and never takes the value {as_text(value)}.")
    return logarithm(value)


def log_bound(reading: Reading, item: Any) -> sympy.Expr:
    value = reading.value(item, infinite=True)
    if value is sympy.oo:
        return value
    return -sympy.oo if reading.case.signs(value) in Sign.NONPOSITIVE else log_level(reading, item)


def _grown(path: Path) -> Path:
    try:
        return [(time, math.exp(value)) for time, value in path]
    except OverflowError:
        raise LimitError("The path outgrows a float. Simulate a shorter one, or the exponent itself.") from None


def _exponentiated(law: Law) -> Law:
    assert isinstance(law, InteriorLaw)
    return InteriorLaw(law.case, Recipe(exponentiated, law.recipe), discrete=False).without(law._gaps)


class GeometricProcess(Process):
    """Y(t) = exp(X(t)). `X.geometric()` gives it. For a price that starts at 100, let X start at ln(100)."""

    _jumps = False

    def __init__(self, exponent: Gaussian, assume: Any = None) -> None:
        self._define(Definition([], assume, [exponent]), exponent=exponent)
        self._exponent = exponent

    def _described(self) -> list[Any]:
        return ["exponential of the ", *self._exponent._described()]

    def _time(self, reading: Reading, item: Any) -> sympy.Expr:
        return self._exponent._time(reading, item)

    def _path(self, end: float, source: random.Random) -> Path:
        return _grown(self._exponent._path(end, source))

    def simulate(self, length: Any, seed: Any = None, steps: int = STEPS, given: Any = None) -> list[Any]:
        """A random path as (time, value) pairs, at equal `steps` from 0 to `length`.

        >>> sc.BrownianMotion().geometric().simulate(1, seed=1)[0]
        (0.0, 1.0)
        """
        exponent, values = self._in_logarithms(given)
        return _grown(exponent.simulate(length, seed, steps, values))

    @property
    def _motion(self) -> BrownianMotion:
        if not isinstance(self._exponent, BrownianMotion):
            raise ModelError("This question is answered only for the exponential of a Brownian motion.")
        return self._exponent

    def _in_logarithms(self, given: Any) -> tuple[Gaussian, dict[Any, sympy.Expr]]:
        """The exponent on the region where the values are positive, and their logarithms."""
        reading = self._reading(given)
        values = {
            time: log_level(reading, x) if comparison(x)[0] == "==" else x  # the exponent refuses a bound
            for time, x in table(given, "given", "{1: 100}").items()
        }
        return self._exponent._with(_case=reading.case, _digits=self._digits), values

    @query
    def at(self, t: Any, given: Any = None) -> Law:
        """The lognormal law of Y(t), given the values of Y in a mapping from times to values.

        >>> price = sc.BrownianMotion(drift=1, variance=2).geometric()
        >>> price.at(3, given={2: 100}).mean()
        100*exp(2)
        """
        exponent, values = self._in_logarithms(given)
        return _exponentiated(exponent._combination({t: 1}, values))

    @query
    def probability(self, event: Any, given: Any = None) -> sympy.Expr:
        """The probability that the values of Y obey their bounds, which are given as for a Gaussian process.

        >>> sc.BrownianMotion().geometric().probability({2: "> 1"}, given={1: "> 1"})
        3/4
        """
        return self._exponent._with(_digits=self._digits)._probability(log_bound, event, given)

    @query
    def covariance(self, s: Any, t: Any) -> sympy.Expr:
        """Cov(Y(s), Y(t)).

        >>> sc.BrownianMotion().geometric().covariance(1, 3)
        (-1 + E)*exp(2)
        """
        reading = self._reading(s, t)
        times, (mean, kernel, *_) = (self._time(reading, s), self._time(reading, t)), self._exponent._prior.args
        if all(time.is_number for time in times):
            self._exponent.covariance(*times)  # which refuses a kernel that is no covariance there
        exponent = sympy.Add(*(mean.xreplace({TIME: x}) + kernel_at(kernel, x, x) / 2 for x in times))
        region = reading.case.region
        return neat(region, region.resolved(sympy.exp(exponent) * (sympy.exp(kernel_at(kernel, *times)) - 1)))

    @query
    def maximum(self, t: Any, since: Any = 0) -> Law:
        """The law of the largest value from time `since` to time `t`, which may be `oo`.

        >>> sc.BrownianMotion(drift="-1/2").geometric().maximum(sympy.oo).sf(5)
        1/5
        """
        return _exponentiated(self._motion._extreme(1, t, since))

    @query
    def minimum(self, t: Any, since: Any = 0) -> Law:
        """The law of the smallest value from time `since` to time `t`, which may be `oo`.

        >>> sc.BrownianMotion(drift=1).geometric().minimum(sympy.oo).mean()
        2/3
        """
        return _exponentiated(self._motion._extreme(-1, t, since))

    @query
    def first_passage(self, level: Any) -> Law:
        """The law of the first time at a level, or at any of several.

        >>> sc.BrownianMotion(drift=1).geometric().first_passage(2).mean()
        log(2)
        """
        return self._motion._passage(log_level, level)

    @query
    def hitting_probability(self, level: Any, avoid: Any = None) -> sympy.Expr:
        """The probability of ever reaching the level, or of reaching it before the level `avoid`.

        >>> sc.BrownianMotion(drift="-1/2").geometric().hitting_probability(2, avoid="1/2")
        1/3
        """
        return self._motion._hitting(log_level, level, avoid)

    @query
    def mean_hitting_time(self, levels: Any) -> sympy.Expr:
        """The mean time until one of the levels is reached.

        >>> sc.BrownianMotion().geometric().mean_hitting_time([2, "1/2"])
        log(2)**2
        """
        return self._motion._passage(log_level, levels).mean()
