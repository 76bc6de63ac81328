"""The choice of an order by AIC and BIC."""

from dataclasses import dataclass
from typing import Any, Self

import sympy

from symchain.algebra.decimals import decimal
from symchain.algebra.values import read_count, read_digits
from symchain.applications.fitting.data import Data, from_sequences
from symchain.applications.fitting.discrete import Fit
from symchain.applications.reports import Report
from symchain.render.blocks import Block, Line, Table
from symchain.results import Index, Vector
from symchain.results.domain import Domain
from symchain.results.rounding import rounded

_DIGITS_COMPARED = 40


@dataclass(frozen=True, repr=False)
class OrderComparison(Report):
    """Each `Vector` is indexed by the order. The best has the least criterion; of two that tie, it is the lower."""

    observations: int
    log_likelihood: Vector
    free_parameters: Vector
    aic: Vector
    bic: Vector
    best_by_aic: int
    best_by_bic: int

    def numeric(self, digits: int = 30) -> Self:
        """The same in floats that are right to this many digits."""
        return rounded(self, read_digits(digits))

    def _blocks(self) -> list[Block]:
        columns = [column.evalf(7) for column in (self.log_likelihood, self.aic, self.bic)]
        rows = [[str(k), f"{int(n):,}", *(column[k] for column in columns)] for k, n in self.free_parameters.items()]
        return [
            Table(["order", "parameters", "log-likelihood", "AIC", "BIC"], rows, "rrrrr"),
            Line(
                f"On the same {self.observations:,} observations, AIC prefers order {self.best_by_aic} and BIC order "
                f"{self.best_by_bic}."
            ),
        ]


def compared(data: Data) -> OrderComparison:
    fits = [Fit(order, data) for order in range(data.length)]

    def column(name: str) -> Vector:
        values = [sympy.sympify(getattr(fit, name), strict=True) for fit in fits]
        return Vector.lazy(Index(range(len(fits))), values.__getitem__, Domain(in_field=False))

    def best(criterion: Vector) -> int:
        return min(criterion.keys(), key=lambda order: decimal(criterion[order], _DIGITS_COMPARED))  # type: ignore[return-value]

    aic, bic = column("aic"), column("bic")
    likelihoods, sizes = column("log_likelihood"), column("free_parameters")
    return OrderComparison(fits[0].observations, likelihoods, sizes, aic, bic, best(aic), best(bic))


def compare_orders(sequence: Any, highest: int = 2, states: Any = None) -> OrderComparison:
    """The orders 0 to `highest`, each fitted to the same observations: all but the first `highest` of each sequence.

    >>> compare_orders("AAB" * 20).best_by_bic
    2
    """
    return compared(from_sequences(sequence, read_count(highest, "The highest order"), states))
