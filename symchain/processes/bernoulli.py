"""The Bernoulli process."""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.modelling import query
from symchain.processes.arguments import Definition
from symchain.processes.arrivals import success_time
from symchain.processes.base import Path
from symchain.processes.counting import Counting, check_independent, fresh_mark
from symchain.processes.windows import Trials
from symchain.results.laws import Law


class BernoulliProcess(Counting):
    """Independent trials at the times 1, 2, ..., each a success with probability `p`. The state counts the successes.

    The window (a, b) holds the trials from a + 1 to b.

    >>> tosses = BernoulliProcess("p")
    >>> tosses.count(2, 5).pmf(2), tosses.probability({(0, 1): 1}, given={(0, 4): 3})
    (3*p**2*(1 - p), 3/4)
    """

    continuous = False

    def __init__(self, p: Any, assume: Any = None) -> None:
        definition = Definition([p], assume)
        p = definition.value(p)
        definition.probability(p, "The probability of a success")
        self._lineages = (((fresh_mark(), 0),),)
        self._start(definition, p, p=p)

    def _start(self, definition: Definition, chance: sympy.Expr, **given: Any) -> None:
        self._define(definition, **given)
        self._stream = Trials(tidy(self._region, chance))

    @property
    def p(self) -> sympy.Expr:
        """The probability of a success.

        >>> BernoulliProcess("1/2").thin("1/3").p
        1/6
        """
        return self._stream.args[0]

    def _described(self) -> list[Any]:
        return ["Bernoulli process with success probability ", self.p]

    def _path(self, end: float, source: random.Random) -> Path:
        p = self._number(self.p)
        return list(enumerate(accumulate((int(source.random() < p) for _ in range(int(end))), initial=0)))

    @query
    def arrival_time(self, k: Any = 1, given: Any = None) -> Law:
        """The law of the number of the trial that brings the k-th success.

        >>> BernoulliProcess("p").arrival_time("k").mean()
        k/p
        """
        return self._arrival_law(success_time, k, given)

    @query
    def merge(self, other: BernoulliProcess) -> BernoulliProcess:
        """The process with a success whenever this or an independent one has one. Two at once count as one.

        >>> BernoulliProcess("1/2").merge(BernoulliProcess("1/3")).p
        2/3
        """
        return MergedTrials([self, other])

    @query
    def thin(self, p: Any) -> BernoulliProcess:
        """The successes that are kept, each independently with probability `p`.

        >>> BernoulliProcess("p").thin("q").p
        p*q
        """
        return ThinnedTrials(self, p)


class MergedTrials(BernoulliProcess):
    """A success of any of some independent Bernoulli processes."""

    def __init__(self, parts: Sequence[BernoulliProcess], assume: Any = None) -> None:
        check_independent(parts, BernoulliProcess, "A merge")
        self._lineages = tuple(lineage for part in parts for lineage in part._lineages)
        self._start(Definition([], assume, parts), 1 - sympy.Mul(*(1 - part.p for part in parts)), parts=list(parts))


class ThinnedTrials(BernoulliProcess):
    """The successes of `whole` that are kept."""

    def __init__(self, whole: BernoulliProcess, share: Any, assume: Any = None) -> None:
        definition = Definition([share], assume, [whole])
        share = definition.value(share)
        definition.probability(share, "The probability of keeping a success")
        self._lineages = whole._lineages
        self._start(definition, whole.p * share, whole=whole, share=share)
