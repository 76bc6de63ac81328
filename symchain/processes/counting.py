"""What Poisson and Bernoulli processes share: questions about windows, and knowing which streams are independent."""

from __future__ import annotations

import uuid
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any, Self

import sympy

from symchain import limits
from symchain.algebra.cases import Case, by_cases
from symchain.errors import ModelError
from symchain.modelling import query
from symchain.modelling.inference import Edge
from symchain.processes.arguments import Reading, comparison, table
from symchain.processes.base import Process
from symchain.processes.windows import Event, Stream, Window, both, conditional, independent_groups, window_count
from symchain.render.printers import as_text
from symchain.results.laws import Law, Recipe

Lineage = tuple[tuple[str, int], ...]
"""A source of arrivals, and then each splitting of it with the branch that was taken."""


def fresh_mark() -> str:
    return uuid.uuid4().hex


def _are_independent(first: Lineage, second: Lineage) -> bool:
    if first[0] != second[0]:
        return True
    return next((a[0] == b[0] for a, b in zip(first, second) if a != b), False)


def check_independent(processes: Sequence[Any], kind: type, action: str) -> None:
    for process in processes:
        if not isinstance(process, kind):
            raise ModelError(f"{action} needs another {kind.__name__}, not {process!r:.60}.")
    for first, second in combinations(processes, 2):
        if not all(_are_independent(*pair) for pair in product(first._lineages, second._lineages)):
            raise ModelError(
                f"{action} needs independent processes, but these share a source of arrivals. "
                "Build a second process, or take the independent parts that split gives."
            )


class Counting(Process):
    """N(t) counts the arrivals up to time t, and those in windows that do not overlap are independent."""

    _stream: Stream
    _lineages: tuple[Lineage, ...]

    def _rebuilt(self, values: Mapping[sympy.Symbol, sympy.Expr], edge: Edge) -> Self:
        return super()._rebuilt(values, edge)._with(_lineages=self._lineages)

    def __reduce__(self) -> tuple[Any, ...]:
        build, arguments, state = super().__reduce__()
        return build, arguments, state | {"_lineages": self._lineages}

    def _window(self, reading: Reading, ends: Any, endless: bool = False) -> tuple[sympy.Expr, sympy.Expr]:
        ends = ends if isinstance(ends, tuple) else (0, ends)
        if len(ends) != 2:
            raise ModelError(f"A window is a pair (start, end), not {ends!r:.60}.")
        start = self._time(reading, ends[0])
        end = reading.time(ends[1], infinite=True) if endless and self.continuous else self._time(reading, ends[1])
        if end is not sympy.oo:
            complaint = f"The window from {as_text(start)} to {as_text(end)} ends before it starts. Swap its ends."
            reading.require(end - start, ">=", complaint)
        return start, end

    def _windows(self, reading: Reading, given: Any) -> sympy.Tuple:
        """Windows with exact counts."""
        events = self._events(reading, given, "given")
        if any(len(event) != 1 or not event[0][1] for event in events):
            raise ModelError("This law can be conditioned on exact counts only. For a range, call probability.")
        return sympy.Tuple(*(sympy.Tuple(*event[0][1][0]) for event in events))

    def _events(self, reading: Reading, given: Any, what: str) -> list[Event]:
        pairs = table(given, what, "{(0, 2): 3}").items()
        limits.check("points", len(pairs), "The number of windows")
        return [_allowed(reading, self._window(reading, ends), counts) for ends, counts in pairs]

    def _asked(self, event: Any, given: Any) -> tuple[Case, list[Event], list[Event]]:
        reading = self._reading(event, given)
        events = self._events(reading, event, "The event"), self._events(reading, given, "given")
        return reading.case, *events

    def _arrival_law(self, recipe: Any, k: Any, given: Any) -> Law:
        reading = self._reading(k, given)
        arguments = reading.count(k, "The number of an arrival", least=1), self._windows(reading, given)
        return Law(reading.case, Recipe(recipe, self._stream, *arguments), not self.continuous).checked()

    @query
    def count(self, a: Any, b: Any = None, given: Any = None) -> Law:
        """The law of N(b) - N(a), the number of arrivals in (a, b]; with one time, that of N(a).

        `given` maps windows (start, end) to their counts.

        >>> N = sc.PoissonProcess("lambda")
        >>> N.count(1, 3).pmf(2), N.count(0, 1, given={(0, 3): 5}).mean()
        (2*lambda**2*exp(-2*lambda), 5/3)
        """
        reading = self._reading(a, b, given)
        arguments = *self._window(reading, (0, a) if b is None else (a, b), True), self._windows(reading, given)
        return Law(reading.case, Recipe(window_count, self._stream, *arguments)).checked()

    def at(self, t: Any, given: Any = None) -> Law:
        """The law of N(t), which is `count(0, t)`.

        >>> sc.PoissonProcess(2).at(3).mean()
        6
        """
        return self.count(0, t, given)

    @query
    def probability(self, event: Any, given: Any = None) -> sympy.Expr:
        """The probability that each window (start, end) has its count. Windows may overlap.

        A count is a number, a set of numbers, or a bound such as ">= 2". A lone time t is the window (0, t).

        >>> N = sc.PoissonProcess(3)
        >>> N.probability({(0, 1): 1}, given={(0, 2): 1}), N.probability({(0, 1): ">= 2"})
        (1/2, 1 - 4*exp(-3))
        """
        case, events, conditions = self._asked(event, given)

        def chance(part: Case) -> sympy.Expr:
            groups = independent_groups(events, conditions)
            return sympy.Mul(*(conditional(part, self._stream, both(*own), both(*known)) for own, known in groups))

        return by_cases(case, chance)

    @query
    def covariance(self, s: Any, t: Any) -> sympy.Expr:
        """Cov(N(s), N(t)), which is the variance of the count up to the earlier time.

        >>> sc.PoissonProcess("lambda").covariance("s", "t")
        lambda*Min(s, t)
        """
        reading = self._reading(s, t)
        times = self._time(reading, s), self._time(reading, t)
        return self._stream.spread(reading.case, *times)


def _allowed(reading: Reading, ends: tuple[sympy.Expr, sympy.Expr], counts: Any) -> Event:
    relation, bound = comparison(counts)
    if isinstance(counts, set | frozenset | list | range):
        numbers = list(dict.fromkeys(reading.count(number, "A count") for number in counts))
    elif relation == "==":
        return [(1, [Window(*ends, reading.count(counts, "A count"))])]
    else:
        numbers = [reading.count(bound, "The bound on a count")]
    if not all(number.is_Integer for number in numbers):
        raise ModelError(
            f"A set or a bound of counts needs numbers, not {counts}. For a symbol, use cdf or sf of count."
        )
    if relation != "==":
        limits.check("outcomes", numbers[0], "The bound on a count")
        numbers = list(map(sympy.Integer, range(numbers[0] + (relation in ("<=", ">")))))
    if relation in (">", ">="):
        return [(1, []), *((-1, [Window(*ends, number)]) for number in numbers)]
    return [(1, [Window(*ends, number)]) for number in numbers]
