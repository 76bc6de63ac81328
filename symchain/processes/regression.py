"""The Gaussian process with any mean and kernel."""

from __future__ import annotations

from itertools import combinations, islice
from typing import Any

import sympy

from symchain.algebra.atoms import numeric_sign
from symchain.algebra.conditions import Condition
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.terms import varies
from symchain.algebra.values import is_undefined
from symchain.errors import ModelError
from symchain.processes.arguments import EARLIER, TIME, Definition, Reading
from symchain.processes.base import plainly
from symchain.processes.conditioning import Prior, kernel_at
from symchain.processes.gaussian import Gaussian
from symchain.processes.posteriors import is_refuted
from symchain.processes.variances import is_seen_negative, no_covariance, sample_points

ZERO = sympy.S.Zero
_PROBES = [sympy.Rational(k, 8) for k in (1, 2, 4, 5, 7)]
_POINTS = 12


def _narrow(definition: Definition, kernel: sympy.Expr) -> None:
    """Keep each parameter from the side of 0, ±1 or 2 where it is no covariance, as a > 0 in exp(-a|s - t|)."""
    for base, exponent in (power.args for power in kernel.atoms(sympy.Pow)):
        if base.is_Symbol and not base.is_Dummy and exponent.has(EARLIER, TIME):
            definition.positive(base, "The base of a power")
        elif exponent.free_symbols and not exponent.has(EARLIER, TIME) and kernel_at(base, ZERO, ZERO) == 0:
            definition.positive(exponent, "A power of the time", strictly=True)
    if kernel.is_polynomial(EARLIER, TIME) and (first := kernel_at(kernel, ZERO, ZERO)).free_symbols:
        definition.positive(first, "The variance at time 0")
    s, t = _PROBES[1:3]
    increment = kernel_at(kernel, s, s) + kernel_at(kernel, t, t) - 2 * kernel_at(kernel, s, t)
    for symbol in sorted(increment.free_symbols, key=str):
        for gap in (symbol, -symbol, 1 - symbol):
            wrong, right = (definition.region.where(Condition(side * gap, ">")) for side in (-1, 1))
            if wrong and right and is_seen_negative(wrong, increment) and wrong.sign_of(increment) == Sign.NEGATIVE:
                definition.positive(gap, "A parameter of the kernel")
    symbols = sorted(kernel.free_symbols - {EARLIER, TIME}, key=str)
    for gap in (bound + side * x for bound, side in ((0, 1), (1, -1), (1, 1), (2, -1)) for x in symbols):
        wrong, right = (definition.region.where(Condition(side * gap, ">")) for side in (-1, 1))
        if wrong and right and _always_fails(wrong, kernel) and not _always_fails(right, kernel):
            definition.positive(gap, "A parameter of the kernel")


def _always_fails(region: Region, kernel: sympy.Expr) -> bool:
    """Whether it is proved to be no covariance at each of some points of the region."""
    kernel = region.applied(kernel)
    points = list(islice(sample_points(region, sympy.Add(*kernel.free_symbols - {EARLIER, TIME})), _POINTS))
    return bool(points) and all(_fails(kernel.xreplace(point)) for point in points)


def _fails(kernel: sympy.Expr) -> bool:
    """At the probes that have a variance. A kernel such as min(s, t) - 2st is meant for a part of the time only."""
    variances = {t: kernel_at(kernel, t, t) for t in _PROBES}
    signs = {t: numeric_sign(x) for t, x in variances.items() if not is_undefined(x) and not x.has(sympy.I)}
    usable = [t for t, sign in signs.items() if sign != Sign.NEGATIVE]
    return is_refuted(Prior(ZERO, kernel, ZERO, sympy.false), usable) if usable else bool(signs)


class GaussianProcess(Gaussian):
    """The Gaussian process with this `mean` in `t`, and this covariance `kernel` in `s` and `t`. Times may be negative.

    Each observation has independent normal noise of variance `noise`. Regression is exact for a few observations,
    and `numeric()` takes hundreds.

    >>> smooth = GaussianProcess(0, "exp(-(s - t)^2/2)")
    >>> smooth.at("x", given={0: 2}).mean()
    2*exp(-x**2/2)
    >>> smooth.numeric(6).at("1/2", given={k: k % 3 for k in range(40)}).variance()
    0.0135232
    """

    def __init__(self, mean: Any, kernel: Any, noise: Any = 0, assume: Any = None) -> None:
        definition = Definition([mean, kernel, noise, "s", "t"], assume)
        mean, kernel = definition.value(mean, t=TIME), definition.value(kernel, s=EARLIER, t=TIME)
        if any(symbol.name == "s" for symbol in mean.free_symbols):
            raise ModelError("The mean is a formula in t, and s is the kernel's other time. Use another letter.")
        definition.positive(noise := definition.constant(noise, "The noise"), "The variance of the noise")
        scale, _ = kernel.as_independent(EARLIER, TIME, as_Add=False)
        variance = kernel_at(kernel, TIME, TIME).replace(lambda x: x.is_Pow and x.base == 0, lambda _: ZERO)
        for value in (scale, variance):
            if not varies(value, TIME) and value.free_symbols and not is_undefined(value):
                definition.positive(value, "The variance")
        _narrow(definition, kernel)
        self._define(definition, mean=mean, kernel=kernel, noise=noise)
        self._prior = Prior(mean, kernel, noise, sympy.false)
        self._check_kernel()

    def _check_kernel(self) -> None:
        """At a few times. Each question checks it again at its own."""
        region, kernel = self._region, self._region.applied(self._prior.kernel_formula)
        for s, t in combinations(_PROBES[::2], 2):
            gap = kernel_at(kernel, s, t) - kernel_at(kernel, t, s)
            if gap != 0 and not is_undefined(gap) and region.sign_of(gap) != Sign.ZERO:
                raise ModelError(f"The kernel is no covariance: it changes when s = {s} and t = {t} are swapped.")
        if _always_fails(region, kernel):
            raise no_covariance(_PROBES)

    def _time(self, reading: Reading, item: Any) -> sympy.Expr:
        time = reading.value(item)
        variance = kernel_at(self._prior.kernel_formula, time, time)
        if variance.is_number and not is_undefined(variance) and variance.is_negative:
            raise no_covariance([time])
        if not variance.is_number and (
            variance.is_rational_function() or is_seen_negative(reading.case.region, variance)
        ):
            reading.require(variance, ">=", str(no_covariance([time])))
        return time

    def _described(self) -> list[Any]:
        mean, kernel, noise, _ = plainly(self._prior).args
        return ["Gaussian process with mean ", mean, " and kernel ", kernel, *[", noise ", noise] * (noise != 0)]
