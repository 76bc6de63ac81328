"""The maximum-likelihood generator: each rate is the number of such jumps over the time spent in the state."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.decimals import decimal
from symchain.algebra.numbers import Rational, rational, to_sympy
from symchain.applications.fitting.data import ordered_states
from symchain.applications.fitting.estimates import Estimated, log_sum, never_left_error
from symchain.applications.fitting.intervals import Intervals, normal_quantile, rate_end
from symchain.applications.fitting.summary import summarize
from symchain.applications.reports import is_long
from symchain.applications.sequences import is_missing
from symchain.caching import cached_property
from symchain.chains import ContinuousChain
from symchain.chains.summary import Summary
from symchain.errors import ModelError
from symchain.render.blocks import Block, Line
from symchain.render.labels import listing, quoted
from symchain.results import Index, Matrix, Vector
from symchain.results.domain import Domain
from symchain.results.labelled import Labelled

_LARGEST_DENOMINATOR = 1_000
_TIMES_SECOND = re.compile(r"^stat(?:e|es|us)\n|\n(?:t|(?:time|second|minute|hour|day|week|month|year)s?)(?: \(.*)?$")
_FORM = "Give a path as (time, state) pairs, one for the start and one for each jump."


@dataclass(frozen=True, repr=False)
class GeneratorFit(Estimated):
    """A continuous chain fitted to timed paths."""

    _states: Index
    _jumps: Mapping[tuple[Hashable, Hashable], int] = field(hash=False)
    _times: Mapping[Hashable, Rational] = field(hash=False)

    @cached_property
    def _exits(self) -> Counter[Hashable]:
        exits: Counter[Hashable] = Counter()
        for (state, _), count in self._jumps.items():
            exits[state] += count
        return exits

    def _table(self, entry: Callable[[int, sympy.Expr], sympy.Expr], diagonal: int = 1) -> Matrix:
        """A function of each count and its row's time. On the diagonal that is all the exits, times `diagonal`."""

        def cell(i: int, j: int) -> sympy.Expr:
            here, there = self._states.labels[i], self._states.labels[j]
            time = to_sympy(self._times.get(here, Rational(0)))
            return entry(diagonal * self._exits[here] if i == j else self._jumps.get((here, there), 0), time)

        return Matrix(self._states, self._states, cell, Domain(in_field=False))

    @property
    def states(self) -> list[Hashable]:
        """Those that were observed, in the order met or given."""
        return list(self._states.labels)

    @property
    def observations(self) -> int:
        """The number of jumps."""
        return self._exits.total()

    @property
    def free_parameters(self) -> int:
        """s(s - 1), for s states."""
        return len(self._states) * (len(self._states) - 1)

    @property
    def counts(self) -> Matrix:
        """The number of jumps from each state to each other one."""
        return self._table(lambda count, _: sympy.Integer(count), diagonal=0)

    @property
    def times(self) -> Vector:
        """The total time spent in each state."""
        spent = [to_sympy(self._times.get(state, Rational(0))) for state in self._states.labels]
        return self._out(Vector.lazy(self._states, spent.__getitem__, Domain(in_field=False)))

    @property
    def rates(self) -> Matrix:
        """The fitted generator; nan in the row of a state in which no time was spent."""
        return self._out(self._table(lambda count, time: count / time, diagonal=-1))

    @property
    def never_left(self) -> list[Hashable]:
        """The states from which no jump was seen."""
        return [state for state in self._states.labels if state not in self._exits]

    @cached_property
    def chain(self) -> ContinuousChain:
        """The fitted chain."""
        if self.never_left:
            raise never_left_error(self.never_left, "Call stopped() to let it stay.")
        return self.stopped()

    def stopped(self) -> ContinuousChain:
        """The fitted chain, in which each state that is `never_left` absorbs.

        >>> fit_generator([(0, "alive"), (4, "dead")]).stopped().matrix["alive", "dead"]
        1/4
        """
        rows: dict[Hashable, dict[Hashable, Rational]] = {state: {} for state in self._states.labels}
        for (here, there), count in self._jumps.items():
            rows[here][there] = count / self._times[here]
        return self._out(ContinuousChain(rows))

    @cached_property
    def _log_likelihood(self) -> sympy.Expr:
        return log_sum([(n, [n], [self._times[here]]) for (here, _), n in self._jumps.items()]) - self.observations

    def standard_errors(self) -> Matrix:
        """√n/t for each rate, where n jumps were seen in the time t.

        >>> fit_generator([(0, "a"), (2, "b"), (3, "a")]).standard_errors()["a", "b"]
        1/2
        """
        return self._out(self._table(lambda count, time: sympy.sqrt(count) / time))

    def intervals(self, level: Any = "0.95", digits: int | None = None) -> Intervals:
        """The `.lower` and `.upper` ends of the score interval for each rate, in decimals.

        >>> [end["a", "b"] for end in fit_generator([(0, "a"), (2, "b"), (3, "a")]).intervals(digits=3)]
        [0.0883, 2.83]
        """
        z = normal_quantile(level, digits := self._digits_or(digits))
        low, high = (self._table(partial(rate_end, z, digits, side)) for side in (-1, 1))

        def end(own: Matrix, other: Matrix) -> Matrix:
            """The diagonal is minus the rate of leaving, so its ends change places."""
            return own.refilled(lambda at: -other._at(at) if at[0] == at[1] else own._at(at), own._domain)

        return Intervals(end(low, high), end(high, low))

    @property
    def _title(self) -> str:
        return f"Generator fitted to {self.observations:,} jumps"

    def summary(self, whole: bool = False) -> Summary:
        """The counts, times, rates and errors, as `symchain fit --time` prints them.

        >>> fit_generator([(0, "a"), (2, "b"), (3, "a")]).summary().facts["times"].tolist()
        [2, 1]
        """
        tables = {"counts": self.counts, "times": _legible(self.times), "rates": _legible(self.rates)}
        return summarize(self, self._title, tables, whole)

    def latex(self) -> str:
        """The fitted rates, for maths mode."""
        return self.rates.latex()

    def _blocks(self) -> list[Block]:
        return [
            Line(self._title),
            _legible(self.rates).grid(),
            *[Line(f"Never left: {listing(self.never_left)}")] * bool(self.never_left),
            self._likelihood_line(),
        ]


def _legible(table: Labelled) -> Labelled:
    return table.map(lambda value: decimal(value, 6) if is_long(value, 24) else value)


def _exact_times(times: Sequence[Any]) -> list[Rational]:
    """Floats are fractions such as 1/3 only if all are. Nearly any large float is close to some fraction, by chance."""

    def exact(time: Any) -> Rational:
        if (value := rational(time)) is None:
            raise ModelError(f"The time {time!r:.40} is not a number. {_FORM}")
        return value

    if all(exact(time).q <= _LARGEST_DENOMINATOR for time in times if isinstance(time, float)):
        return list(map(exact, times))
    return [exact(Decimal(str(time)) if isinstance(time, float) else time) for time in times]


def _is_pair(record: Any) -> bool:
    return isinstance(record, list | tuple) and len(record) == 2 and not isinstance(record[0], list | tuple)


def fit_generator(path: Any, until: Any = None, states: Any = None) -> GeneratorFit:
    """The likeliest continuous chain for a path of `(time, state)` pairs, or for a list of such paths.

    The watch ends at the time `until`, one for all paths or a list; or else at the last pair, whose state may repeat.

    >>> fit_generator([(0, "up"), (3, "down"), (4, "up")], until=9).chain.matrix.tolist()
    [[-1/8, 1/8], [1, -1]]
    """
    if hasattr(path, "columns"):  # a table, whose headings may say that the times come second
        is_swapped = _TIMES_SECOND.search("\n".join(map(str, path.columns)).casefold())
        path = path.to_numpy(dtype=object)[:, :: -1 if is_swapped else 1]
    elif hasattr(path, "iloc"):
        path = path.to_numpy(dtype=object)
    if isinstance(path, str | set) or not isinstance(path, Iterable):
        raise ModelError(_FORM)
    path = path.tolist() if hasattr(path, "tolist") else list(path.items() if isinstance(path, Mapping) else path)
    paths = [path] if not path or _is_pair(path[0]) else path
    ends = list(until) if isinstance(until, list | tuple) else [until] * len(paths)
    if len(ends) != len(paths):
        raise ModelError(f"There are {len(ends)} times in until, for {len(paths)} paths. Give one, or one for each.")
    jumps: Counter[tuple[Hashable, Hashable]] = Counter()
    spent: dict[Hashable, Rational] = {}
    for records, end in zip(paths, ends):
        if not isinstance(records, list | tuple) or not records or not all(map(_is_pair, records)):
            raise ModelError(_FORM if records else "There are no observations. " + _FORM)
        limits.check("observations", len(records), "The number of observations")
        given, visited = zip(*records, *[(end, records[-1][1])] * (end is not None))
        Index.checked([visited])
        spent |= {state: Rational(0) for state in visited if state not in spent}
        for (before, after), (here, there) in zip(pairwise(_exact_times(given)), pairwise(visited)):
            if after < before or (after == before and here != there):
                raise ModelError(
                    f"The path is in {quoted(here)} at time {float(before):g}, and next in {quoted(there)} at "
                    f"{float(after):g}. The times must rise, and until must not come before the last."
                )
            spent[here] += after - before
        jumps.update((here, there) for here, there in pairwise(visited) if here != there)
    if any(map(is_missing, spent)):
        raise ModelError("A state in the path is missing. Split the path in two at that gap.")
    if not any(spent.values()):
        raise ModelError("No time passes in the path. Give a second pair, or the time until which it was watched.")
    return GeneratorFit(ordered_states(spent, states), jumps, spent)
