"""What all fits share: their likelihood, their criteria, and answers in decimals."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import sympy

from symchain.algebra import numbers
from symchain.algebra.values import read_digits
from symchain.applications.reports import Report
from symchain.errors import NoAnswerError
from symchain.render.labels import listing
from symchain.results.rounding import rounded


def log_sum(terms: Iterable[tuple[int, numbers.Rational]]) -> sympy.Expr:
    """The sum of count·log(ratio), with equal ratios gathered."""
    counts: Counter[numbers.Rational] = Counter()
    for count, ratio in terms:
        counts[ratio] += count
    # SymPy would change only the logarithm of 1/n, and takes long to find that it has nothing to do to the others.
    return sympy.Add(*(n * sympy.log(numbers.to_sympy(x), evaluate=x.p == 1) for x, n in counts.items() if n))


def never_left_error(states: Sequence[Hashable], mends: str) -> NoAnswerError:
    return NoAnswerError(
        f"The data never leaves {listing(states, True)}, so it does not tell where the chain goes from there. {mends}"
    )


@dataclass(frozen=True, repr=False)
class Estimated(Report):
    _digits: int | None = field(default=None, kw_only=True)

    def _out(self, answer: Any) -> Any:
        return rounded(answer, self._digits) if self._digits else answer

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
        return self._out(self.free_parameters * sympy.log(max(self.observations, 1)) - 2 * self._log_likelihood)
