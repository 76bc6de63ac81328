"""The Poisson process, and those made from it by merging, thinning and splitting."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from symchain.algebra.cases import Case, by_cases
from symchain.algebra.forms import neat
from symchain.algebra.signs import Sign
from symchain.algebra.terms import varies
from symchain.algebra.textbook import tidy
from symchain.errors import ModelError
from symchain.modelling import query
from symchain.processes.arguments import TIME, Definition
from symchain.processes.arrivals import arrival_time
from symchain.processes.base import Path, plainly
from symchain.processes.compound import CompoundProcess
from symchain.processes.counting import Counting, check_independent, fresh_mark
from symchain.processes.races import race
from symchain.processes.rates import assume_not_negative
from symchain.processes.sampling import arrival_times
from symchain.processes.windows import Intensity
from symchain.render.printers import as_text
from symchain.results.laws import Law


class PoissonProcess(Counting):
    """Arrivals whose counts in disjoint windows are independent and Poisson, with the integral of `rate` for a mean.

    The rate may depend on the time `t`, in pieces too. Each process that is built is independent of all others.

    >>> calls = PoissonProcess("lambda", assume="0 < s < t")
    >>> calls
    Poisson process with rate λ, for λ > 0 and 0 < s < t
    >>> calls.count("s", "t").mean()
    lambda*(-s + t)
    """

    def __init__(self, rate: Any, assume: Any = None) -> None:
        definition = Definition([rate], assume)
        rate = definition.value(rate, t=TIME)
        assume_not_negative(definition, rate, "The rate")
        self._lineages = (((fresh_mark(), 0),),)
        self._start(definition, rate, rate=rate)

    def _start(self, definition: Definition, intensity: sympy.Expr, **given: Any) -> None:
        self._define(definition, **given)
        self._rate = intensity if varies(intensity, TIME) else tidy(self._region, intensity)
        self._stream = Intensity(self._rate)

    @property
    def rate(self) -> sympy.Expr:
        """The rate, in the time `t` if it varies.

        >>> PoissonProcess(10).thin("p").rate
        10*p
        """
        return plainly(self._rate)

    def _described(self) -> list[Any]:
        return ["Poisson process with rate ", self.rate]

    def _path(self, end: float, source: random.Random) -> Path:
        return [(time, k) for k, time in enumerate([0.0, *arrival_times(self._case, self._rate, end, source)])]

    @query
    def arrival_time(self, k: Any = 1, given: Any = None) -> Law:
        """The law of the time of the k-th arrival. It is defective if the rate dies away.

        >>> N = PoissonProcess("lambda")
        >>> N.arrival_time(2).pdf("t"), N.arrival_time(2, given={(0, 1): 4}).mean()
        (lambda**2*t*exp(-lambda*t), 2/5)
        """
        return self._arrival_law(arrival_time, k, given)

    @query
    def race(self, other: PoissonProcess, mine: Any = 1, theirs: Any = 1) -> sympy.Expr:
        """The probability that this process has `mine` arrivals before the independent `other` has `theirs`.

        >>> PoissonProcess("a").race(PoissonProcess("b"), mine=2)
        a**2/(a + b)**2
        """
        case, *counts = self._raced(other, mine, theirs)
        return by_cases(case, lambda part: race(part, *map(part.applied, (self._rate, other._rate, *counts))))

    def _raced(self, other: PoissonProcess, mine: Any, theirs: Any) -> tuple[Case, sympy.Expr, sympy.Expr]:
        check_independent([self, other], PoissonProcess, "A race")
        reading = MergedProcess([self, other])._reading(mine, theirs)
        counts = reading.count(mine, "mine", least=1), reading.count(theirs, "theirs", least=1)
        return reading.case, *counts

    @query
    def merge(self, other: PoissonProcess) -> PoissonProcess:
        """The arrivals of this process and of an independent one together. `N + M` is the same.

        >>> PoissonProcess(2) + PoissonProcess("3t")
        Poisson process with rate 2 + 3t
        """
        return MergedProcess([self, other])

    __add__ = merge

    def __radd__(self, other: Any) -> PoissonProcess:
        """So that `sum` works."""
        return self if other == 0 else self.merge(other)

    @query
    def thin(self, p: Any) -> PoissonProcess:
        """The arrivals that are kept, each independently with probability `p`, which may depend on its time `t`.

        >>> PoissonProcess(10).thin("1/5")
        Poisson process with rate 2
        """
        return SplitProcess(self, [p], 0, fresh_mark())

    def split(self, shares: Any) -> Any:
        """The independent processes into which arrivals are sorted, with these probabilities.

        One probability gives the kept and the dropped process, a list gives a list, and a mapping a mapping.

        >>> cars, vans = PoissonProcess(10).split("4/5")
        >>> cars.race(vans)
        4/5
        """
        lone = not isinstance(shares, Mapping | list | tuple)
        chances, mark = (
            [shares] if lone else list(shares.values() if isinstance(shares, Mapping) else shares),
            fresh_mark(),
        )
        parts = [SplitProcess(self, chances, place, mark) for place in range(len(chances) + 1)]
        if not lone and parts.pop()._share != 0:
            raise ModelError("The shares must sum to 1. Correct them, or say so as in assume='p + q = 1'.")
        kept = [part.numeric(self._digits) if self._digits else part for part in parts]
        return dict(zip(shares, kept)) if isinstance(shares, Mapping) else kept

    @query
    def compound(self, jump: Any) -> CompoundProcess:
        """The running total of independent jumps with the law `jump`, one at each arrival.

        >>> PoissonProcess(2).compound({1: "1/2", 3: "1/2"}).at("t").variance()
        10*t
        """
        return CompoundProcess(self, jump)


class MergedProcess(PoissonProcess):
    """The superposition of independent Poisson processes."""

    def __init__(self, parts: Sequence[PoissonProcess], assume: Any = None) -> None:
        check_independent(parts, PoissonProcess, "A sum")
        self._lineages = tuple(lineage for part in parts for lineage in part._lineages)
        self._start(Definition([], assume, parts), sympy.Add(*(part._rate for part in parts)), parts=list(parts))


class SplitProcess(PoissonProcess):
    """The arrivals of `whole` that fall to the share at `place`; after the last, those that fall to none."""

    def __init__(self, whole: PoissonProcess, shares: Sequence[Any], place: int, mark: str, assume: Any = None) -> None:
        definition = Definition(shares, assume, [whole])
        shares = [definition.value(share, t=TIME) for share in shares]
        rest = 1 - sympy.Add(*shares)
        if definition.region.sign_of(rest) == Sign.NEGATIVE:
            raise ModelError(f"A probability of {as_text(plainly(1 - rest))} in all is more than 1. Correct it.")
        for share in shares:
            assume_not_negative(definition, share, "The probability of keeping an arrival")
        assume_not_negative(definition, rest, "The probability of dropping an arrival")
        self._share = neat(definition.region, [*shares, rest][place])
        self._lineages = tuple((*lineage, (mark, place)) for lineage in whole._lineages)
        self._start(definition, whole._rate * self._share, whole=whole, shares=shares, place=place, mark=mark)
