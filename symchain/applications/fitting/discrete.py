"""The maximum-likelihood chain of any order: each probability is the observed share."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.numbers import rational
from symchain.algebra.signs import Sign
from symchain.algebra.values import read_count, read_values
from symchain.applications.fitting.data import (
    Count,
    Data,
    History,
    Tally,
    counted,
    from_counts,
    from_sequences,
    tallied,
)
from symchain.applications.fitting.estimates import Estimated, log_sum, never_left_error
from symchain.applications.fitting.intervals import Intervals, normal_quantile, probability_end
from symchain.applications.fitting.summary import summarize
from symchain.applications.fitting.testing import OrderTest, by_history, history_label, in_order, order_test
from symchain.caching import cached_property
from symchain.chains import MarkovChain
from symchain.chains.summary import Summary
from symchain.errors import ModelError, NoAnswerError, require_numbers
from symchain.formats.table import check_size
from symchain.render.blocks import Block, Line
from symchain.render.labels import listing
from symchain.render.printers import as_text
from symchain.results import Matrix, Vector


@dataclass(frozen=True, repr=False)
class Fit(Estimated):
    """A chain fitted to data. Its tables have a row for each history that was seen, and a column for each state."""

    order: int
    _data: Data

    @cached_property
    def _tally(self) -> Tally:
        return tallied(self._data.words, self.order)

    @cached_property
    def _totals(self) -> dict[History, Count]:
        return {history: sum(row.values()) for history, row in self._tally.items()}

    @cached_property
    def _histories(self) -> list[History]:
        """The states of the chain: those that were left, and those that were only entered."""
        states = self._data.states
        if self.order <= 1:
            return [(state,) for state in states.labels]
        entered = ((*history[1:], state) for history, row in self._tally.items() for state in row)
        return in_order(states, {*self._tally, *entered})

    def _table(self, entry: Callable[[Count, Count], Any]) -> Matrix:
        """A function of each count and its row's total. The independent model has that one row for every state."""

        def cell(history: History, state: Hashable) -> Any:
            history = history[: self.order]
            return entry(self._tally.get(history, {}).get(state, 0), self._totals.get(history, 0))

        return by_history(self._data, self._histories, cell)

    def subs(self, *values: Any, **named: Any) -> Self:
        """The fit made anew, with values for the parameters in its counts.

        >>> fit_counts([["a", "b"], [1, 1]]).subs(a=3, b=0).chain.absorbing_states()
        [0]
        """
        data = self._data
        if not (given := data.region.read_substitution(values, named)):
            return self
        words = {word: n if type(n) is int else n.xreplace(given) for word, n in data.words.items()}
        return replace(self, _data=counted(data.states, words, data.length))

    def numeric(self, digits: int = 30) -> Self:
        require_numbers(self._data.region.symbols, "A numeric fit")
        return super().numeric(digits)

    @property
    def states(self) -> list[Hashable]:
        """The values that were observed, in the order met or given."""
        return list(self._data.states.labels)

    @property
    def observations(self) -> int:
        """The number of values that the model predicts: all but the first `order` of each sequence."""
        return sum(self._totals.values())

    @property
    def free_parameters(self) -> int:
        """(s - 1)·s^order, for s states."""
        return (len(self._data.states) - 1) * len(self._data.states) ** self.order

    @property
    def counts(self) -> Matrix | Vector:
        """How often each history was followed by each state. For order 0 it is the `Vector` of frequencies."""
        table = self._table(lambda count, _: self._data.ratio(count, 1))
        return table if self.order else table.row(self.states[0])

    @property
    def probabilities(self) -> Matrix:
        """Each count over the total of its row; nan in a row that is `never_left`."""
        return self._out(self._table(lambda count, total: self._data.ratio(count, total) if total else sympy.nan))

    @property
    def never_left(self) -> list[Hashable]:
        """The states, or histories, about whose next step the data says nothing."""
        return [history_label(history) for history in self._histories if history[: self.order] not in self._tally]

    def _chain(
        self, row: Callable[[History], Mapping[Hashable, Any]], histories: list[History], *assume: Condition
    ) -> MarkovChain:
        def moves(history: History) -> dict[Hashable, Any]:
            later = {history_label((*history[1:], state)): x for state, x in row(history[: self.order]).items()}
            return later or {history_label(history): 1}

        rows = {history_label(history): moves(history) for history in histories}
        return self._out(MarkovChain(rows, assume=[*self._data.region.conditions, *assume]))

    def _shares(self, history: History) -> dict[Hashable, sympy.Expr]:
        return {state: self._data.ratio(n, self._totals[history]) for state, n in self._tally.get(history, {}).items()}

    @cached_property
    def chain(self) -> MarkovChain:
        """The fitted chain. Above order 1 its states are tuples of the last values, oldest first."""
        if self.never_left:
            raise never_left_error(
                self.never_left, "Call stopped() to let it stay, or smoothed() to add pseudo-counts."
            )
        return self.stopped()

    def stopped(self) -> MarkovChain:
        """The fitted chain, in which each state that is `never_left` absorbs.

        >>> fit(["new", "new", "worn", "dead"]).stopped().absorbing_states()
        ['dead']
        """
        check_size(len(self._histories), 0 if self.order else len(self._histories) ** 2)
        return self._chain(self._shares, self._histories)

    def smoothed(self, pseudocount: Any = 1) -> MarkovChain:
        """The chain fitted once `pseudocount` is added to every count, seen or not: Laplace's rule, by default.

        >>> fit("AAB").smoothed().matrix.tolist()
        [[1/2, 1/2], [1/2, 1/2]]
        """
        (extra,) = read_values([pseudocount], self._data.region.symbols)
        positive = [Condition(extra, ">")] if extra.free_symbols else []
        if Sign.POSITIVE not in self._data.region.sign_of(extra):
            raise ModelError(f"The pseudo-count is {extra}. It must be positive.")
        states = self.states
        extra = extra if self._data.region.symbols else rational(extra) or extra
        check_size(len(states) ** min(self.order, 64), len(states) ** min(max(self.order, 1) + 1, 64))
        histories: list[History] = [()]
        for _ in range(max(self.order, 1)):
            histories = [(*history, state) for history in histories for state in states]

        def row(history: History) -> dict[Hashable, Any]:
            total = self._totals.get(history, 0) + len(states) * extra
            return {state: (self._tally.get(history, {}).get(state, 0) + extra) / total for state in states}

        return self._chain(row, histories, *positive)

    @cached_property
    def _log_likelihood(self) -> sympy.Expr:
        return log_sum(
            [(n, [n], [self._totals[h]]) for h, row in self._tally.items() for n in row.values()], self._data.region
        )

    def standard_errors(self) -> Matrix:
        """√(p(1 - p)/n) for each probability p, where n is the total of its row.

        >>> fit_counts([[2, 2], [1, 3]]).standard_errors()[0, 1]
        1/4
        """

        def error(count: Count, total: Count) -> sympy.Expr:
            return sympy.sqrt(self._data.ratio(count * (total - count), total**3)) if total else sympy.nan

        return self._out(self._table(error))

    def intervals(self, level: Any = "0.95", method: str = "wilson", digits: int | None = None) -> Intervals:
        """The `.lower` and `.upper` ends of a confidence interval for each probability, in decimals.

        Wilson's keeps its level at small counts. "wald" is p ± z standard errors, cut off at 0 and 1.

        >>> [end[0, 1] for end in fit_counts([[50, 50], [0, 1]]).intervals(method="wald", digits=3)]
        [0.402, 0.598]
        """
        require_numbers(self._data.region.symbols, "An interval")
        z = normal_quantile(level, digits := self._digits_or(digits))
        if method not in ("wilson", "wald"):
            raise ModelError(f"There is no interval {method!r:.40}. Choose 'wilson' or 'wald'.")
        end = partial(probability_end, z, method == "wilson", digits)
        return Intervals(*(self._table(partial(end, side)) for side in (-1, 1)))

    def test(self, method: str = "pearson") -> OrderTest:
        """The χ² test of this order against one more: Pearson's, or with "likelihood_ratio" that of the G statistic.

        >>> test = fit_counts([[30, 10], [10, 30]], order=0).test()
        >>> test.statistic, test.dof, test.p_value
        (20, 1, erfc(sqrt(10)))
        """
        if not (words := self._data.words_of(self.order + 2)):
            raise NoAnswerError(f"The test needs {self.order + 2} observations in a row. Give more data.")
        return self._out(order_test(self._data, tallied(words, self.order + 1), self.order, method))

    @property
    def _title(self) -> str:
        kind = f"Markov chain of order {self.order}" if self.order else "Independent values"
        count = f"{self.observations:,}" if type(self.observations) is int else as_text(self.observations)
        return f"{kind}, fitted to {count} {'transitions' if self.order else 'observations'}"

    def summary(self, whole: bool = False) -> Summary:
        """The counts, estimates, errors and tests, as `symchain fit` prints them. Large tables are cut unless `whole`.

        >>> fit("AABABBBAAB").summary().facts["log_likelihood"]
        -6.13765
        """
        require_numbers(self._data.region.symbols, "A summary")
        return summarize(self, self._title, {"counts": self.counts, "probabilities": self.probabilities}, whole)

    def latex(self) -> str:
        """The fitted probabilities, for maths mode."""
        return self.probabilities.latex()

    def _blocks(self) -> list[Block]:
        shares = self.probabilities if self.order else self.probabilities.row(self.states[0])
        unknown = [Line(f"Never left, so unknown: {listing(self.never_left)}")] * bool(self.never_left)
        return [
            Line(self._title),
            shares.grid(),
            *unknown,
            self._likelihood_line(),
        ]


def fit(sequence: Any, order: int = 1, states: Any = None) -> Fit:
    """The likeliest chain in which a value depends on the last `order`; order 0 is the independent model.

    `sequence` is a list, text with a letter or a word for each value, or a list of such lists. None or NaN is a gap.
    `states` puts the states in order, and may add some that were not seen.

    >>> fit("AABABBBAAB").chain.matrix.tolist()
    [[2/5, 3/5], [1/2, 1/2]]
    """
    order = read_count(order, "The order")
    return Fit(order, from_sequences(sequence, order, states))


def fit_counts(counts: Any, states: Any = None, order: int | None = None) -> Fit:
    """The same from counts: a matrix of those of pairs, `{(older, newer): {next: count}}`, or `{(a, b, c): count}`.

    A count may be a formula. By default the `order` is the highest that the counts allow. Give one less to
    `test()` it against that.

    >>> fit_counts([[3, 1], [2, 2]], states="AB").chain.matrix["A", "B"]
    1/4
    """
    data = from_counts(counts, states)
    order = data.length - 1 if order is None else read_count(order, "The order")
    if order >= data.length:
        raise ModelError(f"Counts of runs of {data.length} values allow an order up to {data.length - 1}. Lower it.")
    return Fit(order, data)
