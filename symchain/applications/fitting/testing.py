"""The test of one order against the next: is the oldest value of any help, given those after it?"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from math import prod
from statistics import NormalDist
from typing import Any

import sympy

from symchain.algebra.balls import ball
from symchain.algebra.numbers import Rational, to_sympy
from symchain.algebra.roots import Evaluated
from symchain.applications.fitting.data import Data, History, Tally
from symchain.applications.fitting.estimates import figure, log_sum
from symchain.applications.reports import Report
from symchain.errors import ModelError
from symchain.render import plots
from symchain.render.blocks import Block, Line
from symchain.results import Index, Matrix
from symchain.results.domain import Domain

METHODS = {"pearson": "Pearson's test", "likelihood_ratio": "Likelihood-ratio test"}
_MOST_DOF_WRITTEN_OUT = 4
_SMALL_COUNT = 5


def history_label(history: History) -> Hashable:
    return history[0] if len(history) == 1 else history


def in_order(states: Index, histories: Any) -> list[History]:
    return sorted(histories, key=lambda history: list(map(states._positions.__getitem__, history)))


def by_history(data: Data, histories: list[History], entry: Callable[[History, Hashable], Any]) -> Matrix:
    rows, states = Index(map(history_label, histories)), data.states
    return Matrix(rows, states, lambda i, j: entry(histories[i], states.labels[j]), Domain(data.region, in_field=False))


class ChiSquareTail(Evaluated):
    """P(χ² > x), with the arguments dof and x. Written out it would have a term for every two degrees of freedom."""

    def ball(self) -> Any:
        dof, x = map(ball, self.args)
        return (x / 2).gamma_upper(dof / 2, regularized=1)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> sympy.Expr:
        dof, x = args
        return sympy.uppergamma(dof / 2, x / 2) / sympy.gamma(dof / 2) if rule is sympy.uppergamma else None

    def _unicode(self, printer: Any) -> str:
        return "P(χ²[{}] > {})".format(*map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        return r"P\left(\chi^2_{{{}}} > {}\right)".format(*map(printer._print, self.args))


def chi_square_tail(dof: int, x: sympy.Expr) -> sympy.Expr:
    if not dof or x == 0:
        return sympy.S.One
    tail = ChiSquareTail(sympy.Integer(dof), x)
    is_short = dof <= _MOST_DOF_WRITTEN_OUT and x.is_Rational and x.q < 10**12
    return tail.rewrite(sympy.uppergamma) if is_short or x.free_symbols else tail


@dataclass(frozen=True, repr=False)
class OrderTest(Report):
    """A small `p_value` speaks for one order more. The tables have a row for each history of that greater length."""

    method: str
    order: int
    statistic: sympy.Expr
    dof: int
    """The degrees of freedom. Histories and next values that were never seen have none."""
    p_value: sympy.Expr
    observed: Matrix
    expected: Matrix
    residuals: Matrix
    """Pearson's: (observed - expected)/√expected."""
    sparse_cells: int
    """How many expected counts lie between 0 and 5, where the χ² law is a poor guide."""

    def plot_residuals(self, ax: plots.Axes | None = None) -> plots.Axes:
        """The residuals against the quantiles of the normal law: a QQ plot."""
        cells = zip(*(table.to_numpy(float).flat for table in (self.residuals, self.expected)))
        found = sorted(residual for residual, expected in cells if expected)
        normal = [NormalDist().inv_cdf((k + 0.5) / len(found)) for k in range(len(found))]
        ax = plots.axes(ax, "normal quantile", "Pearson residual")
        ax.axline((0, 0), slope=1, color="grey", linewidth=0.8)
        ax.plot(normal, found, "o", markersize=4)
        return ax

    def _blocks(self) -> list[Block]:
        freedom = f" on {self.dof:,} degree{'s' * (self.dof != 1)} of freedom, p-value "
        caution = f"The p-value is rough, as expected counts fall below {_SMALL_COUNT} ({self.sparse_cells:,} of them)."
        return [
            Line(f"{METHODS[self.method]} of order {self.order} against order {self.order + 1}"),
            Line("statistic ", figure(self.statistic, 6), freedom, figure(self.p_value, 4)),
            *[Line(caution)] * bool(self.sparse_cells),
        ]


def order_test(data: Data, tally: Tally, order: int, method: Any) -> OrderTest:
    """For each history of `order` values, a test of independence between the value before it and the value after."""
    method = str(method).lower().replace("-", "_").replace(" ", "_")
    if method not in METHODS:
        raise ModelError(f"There is no test {method!r:.40}. Choose 'pearson' or 'likelihood_ratio'.")
    pooled: dict[History, Counter[Hashable]] = {}
    for history, row in tally.items():
        pooled.setdefault(history[1:], Counter()).update(row)
    totals = {history: sum(row.values()) for table in (tally, pooled) for history, row in table.items()}

    def expected(history: History, state: Hashable) -> sympy.Expr:
        return data.ratio(totals[history] * pooled[history[1:]][state], totals[history[1:]])

    def residual(history: History, state: Hashable) -> sympy.Expr:
        mean = expected(history, state)
        return data.ratio(tally[history].get(state, 0) - mean, 1) / sympy.sqrt(mean) if mean else mean

    cells = [
        (n, (n, totals[history[1:]]), (totals[history], pooled[history[1:]][state]))
        for history, row in tally.items()
        for state, n in row.items()
    ]  # each count, with the factors above and below in its ratio to the expected one
    if method != "pearson":
        statistic = log_sum([(2 * n, above, below) for n, above, below in cells], data.region)
    elif data.region.symbols:
        statistic = data.ratio(sympy.Add(*(n * (data.ratio(prod(a), prod(b)) - 1) for n, a, b in cells)), 1)
    else:
        statistic = to_sympy(_balanced_sum([n * (Rational(prod(a), prod(b)) - 1) for n, a, b in cells]))
    dof = sum(len(pooled[history[1:]]) - 1 for history in tally) - sum(len(row) - 1 for row in pooled.values())
    sparse = 0
    if not data.region.symbols:
        rising = {history: sorted(row.values()) for history, row in pooled.items()}
        sparse = sum(bisect_left(rising[h[1:]], _SMALL_COUNT * totals[h[1:]] / totals[h]) for h in tally)
    histories = in_order(data.states, tally)
    return OrderTest(
        method,
        order,
        statistic,
        dof,
        chi_square_tail(dof, statistic),
        by_history(data, histories, lambda history, state: data.ratio(tally[history].get(state, 0), 1)),
        by_history(data, histories, expected),
        by_history(data, histories, residual),
        sparse,
    )


def _balanced_sum(terms: list[Rational]) -> Rational:
    """By halves, so that few of the additions meet the long common denominator."""
    half = len(terms) // 2
    return sum(terms, Rational(0)) if half < 8 else _balanced_sum(terms[:half]) + _balanced_sum(terms[half:])
