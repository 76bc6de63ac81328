"""What all fits share: their likelihood, their criteria, and answers in decimals."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Self

import sympy

from symchain.algebra import numbers
from symchain.algebra.decimals import decimal
from symchain.algebra.regions import Region
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_digits
from symchain.applications.reports import Report
from symchain.errors import NoAnswerError
from symchain.render.blocks import Line
from symchain.render.labels import listing
from symchain.results.rounding import rounded

_MOST_LOGARITHMS_OF_RATIOS = 100
_DIGITS_SHOWN = 6


def log_sum(terms: Sequence[tuple[Any, Sequence[Any], Sequence[Any]]], region: Region | None = None) -> sympy.Expr:
    """The sum of count·log(a/b), with a and b given by their factors. A long one is over those, which are far fewer."""
    if region and region.symbols:
        return sympy.Add(*(n * sympy.log(tidy(region, sympy.Mul(*a) / sympy.Mul(*b))) for n, a, b in terms))
    counts: Counter[Any] = Counter()
    for count, above, below in terms:
        if len(terms) <= _MOST_LOGARITHMS_OF_RATIOS:
            counts[numbers.Rational(1) * prod(above) / prod(below)] += count
            continue
        for factor in above:
            counts[factor] += count
        for factor in below:
            counts[factor] -= count
    return sympy.Add(*(n * sympy.log(numbers.to_sympy(numbers.Rational(x))) for x, n in counts.items()))


def figure(value: sympy.Expr, digits: int) -> sympy.Expr:
    """For a report: a number in decimals, and a formula as it is."""
    return value if value.free_symbols else decimal(value, digits)


def never_left_error(states: Sequence[Hashable], mends: str) -> NoAnswerError:
    return NoAnswerError(
        f"The data never leaves {listing(states, True)}, so it does not tell where the chain goes from there. {mends}"
    )


@dataclass(frozen=True, repr=False)
class Estimated(Report):
    _digits: int | None = field(default=None, kw_only=True, compare=False)

    def _out(self, answer: Any) -> Any:
        return rounded(answer, self._digits) if self._digits else answer

    def _digits_or(self, digits: int | None) -> int:
        """Those that are asked for, or else the fit's own."""
        return (self._digits or _DIGITS_SHOWN) if digits is None else read_digits(digits)

    def _likelihood_line(self) -> Line:
        return Line("log-likelihood ", figure(self._log_likelihood, self._digits_or(None)))

    def numeric(self, digits: int = 30) -> Self:
        """The same fit, answering in floats that are right to this many digits.

        >>> sc.fit("HTHTT", order=0).numeric(5).log_likelihood
        -3.3651
        """
        return replace(self, _digits=read_digits(digits))

    @property
    @abstractmethod
    def _log_likelihood(self) -> sympy.Expr: ...

    @property
    @abstractmethod
    def free_parameters(self) -> int: ...

    @property
    @abstractmethod
    def observations(self) -> int: ...

    @property
    def log_likelihood(self) -> sympy.Expr:
        """The greatest log-likelihood, given the first value or, for a higher order, the first `order` values."""
        return self._out(self._log_likelihood)

    @property
    def aic(self) -> sympy.Expr:
        """Akaike's criterion, 2k - 2ℓ for k free parameters. To compare orders, call `compare_orders`."""
        return self._out(2 * self.free_parameters - 2 * self._log_likelihood)

    @property
    def bic(self) -> sympy.Expr:
        """The Bayesian criterion, k·log(n) - 2ℓ for n `observations`."""
        return self._out(self.free_parameters * sympy.log(self.observations or 1) - 2 * self._log_likelihood)
