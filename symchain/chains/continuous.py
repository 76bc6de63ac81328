"""Chains in continuous time, and the questions that only they answer."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, Self

import sympy

from symchain import limits
from symchain.algebra.conditions import Condition, as_list, cases_of
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.regions import Region
from symchain.algebra.relations import solutions
from symchain.algebra.signs import Sign
from symchain.algebra.values import read_values
from symchain.chains.arguments import per_state, read_start
from symchain.chains.base import Origin
from symchain.chains.discrete import MarkovChain
from symchain.chains.evolution import read_time
from symchain.chains.finite import FiniteChain
from symchain.chains.kernel import Kernel
from symchain.chains.kolmogorov import Equations, kolmogorov
from symchain.chains.reading import surviving
from symchain.chains.simulation import seeded, walk
from symchain.errors import ModelError
from symchain.formats.table import Table
from symchain.modelling import query
from symchain.modelling.inference import Edge
from symchain.render.labels import quoted
from symchain.render.printers import as_text
from symchain.results import Vector


class ContinuousChain(FiniteChain):
    """A finite Markov chain in continuous time, with rational or symbolic rates.

    `Q` is a generator in any form that `MarkovChain` takes. In a mapping the diagonal may be left out, and a state
    without a row is absorbing. `normalize` sets the diagonal from the rates.

    >>> machine = ContinuousChain({"up": {"down": "lambda"}, "down": {"up": "mu"}})
    >>> sc.pretty(machine.transition_matrix("t")["up", "up"])
    'μ/(λ + μ) + λ/(λ + μ)·e^(-(λ + μ)t)'
    """

    _clock = "continuous"

    def __init__(
        self,
        Q: Any,
        states: Iterable[Hashable] | None = None,
        assume: Any = None,
        *,
        by_column: bool = False,
        normalize: bool = False,
    ) -> None:
        super().__init__(Q, states, assume, by_column=by_column, normalize=normalize)

    @classmethod
    def from_jump_chain(cls, P: Any, rates: Any, states: Iterable[Hashable] | None = None, assume: Any = None) -> Self:
        """The chain that waits at each state for an exponential time at its rate, and then moves by `P`.

        >>> ContinuousChain.from_jump_chain([[0, 1], [1, 0]], ["a", "b"]).matrix.tolist()
        [[-a, a], [b, -b]]
        """
        jumps = P if isinstance(P, MarkovChain) else MarkovChain(P, states, assume)
        kernel = jumps._kernel
        given = per_state(kernel, rates, "the rates")
        speeds = dict(zip(given, read_values(given.values(), kernel.region.symbols)))
        for i, state in enumerate(jumps.states):
            if kernel.moves[i] and (i not in speeds or kernel.region.sign_of(speeds[i]) == Sign.NEGATIVE):
                raise ModelError(
                    f"The holding rate of {quoted(state)} is {given.get(i, 'missing')}. Give one, 0 or more."
                )
        rows = [
            {j: speeds[i] * kernel.value(chance) for j, chance in row.items()} for i, row in enumerate(kernel.moves)
        ]
        inherited = jumps._source.assume if isinstance(jumps._source, Table) else kernel.region.conditions
        table = Table(kernel.states, rows, parameters=kernel.region.symbols)
        return cls._from_table(replace(table, assume=[*inherited, *as_list(assume if jumps is P else None)]))

    @query
    def holding_rates(self) -> Vector:
        """The rate at which each state is left: minus the diagonal of Q.

        >>> ContinuousChain([[-3, 1, 2], [4, -4, 0], [0, 5, -5]]).holding_rates().tolist()
        [3, 4, 5]
        """
        return self._kernel.vector(self._kernel.totals.__getitem__).as_written()

    def jump_chain(self) -> MarkovChain:
        """The discrete chain of the states visited. An absorbing state stays put.

        >>> ContinuousChain([[-3, 1, 2], [4, -4, 0], [0, 5, -5]]).jump_chain().matrix.tolist()
        [[0, 1/3, 2/3], [1, 0, 0], [0, 1, 0]]
        """
        kernel = self._kernel
        moves = [{j: rate / total for j, rate in row.items()} for row, total in zip(kernel.moves, kernel.totals)]
        jumps = Kernel(kernel.states, kernel.region, moves, discrete=True)
        return self._derived(MarkovChain, jumps, "jump_chain")._held_on_edges("jump_chain")

    def uniformized(self, rate: Any = None) -> MarkovChain:
        """The discrete chain I + Q/rate.

        By default the rate is the largest holding rate or, where the parameters leave that open, the sum of the
        candidates. A new symbol is assumed to exceed them all.

        >>> ContinuousChain([[-1, 1], [3, -3]]).uniformized().matrix.tolist()
        [[2/3, 1/3], [1, 0]]
        """
        kernel = self._kernel
        highest = _highest_rates(kernel)
        (value,) = read_values([sympy.Add(*highest) or 1 if rate is None else rate], kernel.region.symbols)
        value = kernel.region.resolved(value)
        region, fresh = kernel.region.including([value]), not value.free_symbols <= set(kernel.region.symbols)
        edges = list(self._edges)
        for candidate in highest or [sympy.S.Zero]:
            margin = region.sign_of(value - candidate)
            if margin == Sign.NEGATIVE or value == 0 or (margin & Sign.NEGATIVE and not fresh):
                raise ModelError(
                    f"The rate {as_text(value)} must be positive and at least the holding rate {as_text(candidate)}. "
                    "Take a larger one, or assume that it is."
                )
            if margin & Sign.NEGATIVE or (margin == Sign.NONNEGATIVE and fresh):
                region = region.narrowed([Condition(value, ">", candidate)])
            elif margin == Sign.NONNEGATIVE:  # the state loses its loop on a part of the region
                edges += _zero_parts(region, value - candidate)
        kernel = kernel.over(region)
        speed = region.element(value)
        moves = [{j: entry / speed for j, entry in row.items()} for row in kernel.moves]
        steps, origin = (
            Kernel(kernel.states, region, moves, discrete=True),
            Origin(type(self).uniformized, (self, value)),
        )
        return MarkovChain._made(steps, origin, surviving(edges, region), self._digits)

    def forward_equations(self, start: Any = None, time: Any = "t") -> Equations:
        """Kolmogorov's P' = PQ, for every entry or for the row of one start.

        >>> ContinuousChain([["-a", "a"], ["b", "-b"]]).forward_equations(start=0)
        P₀₀'(t) = b·P₀₁(t) - a·P₀₀(t)
        P₀₁'(t) = a·P₀₀(t) - b·P₀₁(t)
        """
        return kolmogorov(self._kernel, start, read_time(self._kernel, time), forward=True)

    def backward_equations(self, end: Any = None, time: Any = "t") -> Equations:
        """Kolmogorov's P' = QP, for every entry or for the column of one end.

        >>> ContinuousChain([["-a", "a"], ["b", "-b"]]).backward_equations(end=0)
        P₀₀'(t) = a·P₁₀(t) - a·P₀₀(t)
        P₁₀'(t) = b·P₀₀(t) - b·P₁₀(t)
        """
        return kolmogorov(self._kernel, end, read_time(self._kernel, time), forward=False)

    def simulate(self, length: Any, start: Any, seed: Any = None) -> list[tuple[float, Hashable]]:
        """A random path up to time `length`, as `(time, state)` at 0 and at each jump. Equal seeds give equal paths.

        >>> [state for _, state in ContinuousChain({"on": {"off": 5}}).simulate(100, "on", seed=1)]
        ['on', 'off']
        """
        kernel, law = read_start(self._kernel, start)
        source = seeded(seed)
        states, end = walk(kernel, law, source), read_time(kernel, length)
        if not end.is_number:
            raise ModelError(f"A simulation needs a number for its length, not {as_text(end)}.")
        rates = [float(kernel.value(total)) for total in kernel.totals]
        limits.check("path_length", min(rates) * float(end), "The number of jumps")
        path, end = [(0.0, next(states))], float(end)
        while (rate := rates[path[-1][1]]) and (time := path[-1][0] + source.expovariate(rate)) <= end:
            path.append((time, next(states)))
            limits.check("path_length", len(path), "The number of jumps")
        return [(time, kernel.states.labels[i]) for time, i in path]


def _zero_parts(region: Region, value: sympy.Expr) -> list[Edge]:
    if not (atoms := sorted(value.atoms(*PIECEWISE), key=sympy.default_sort_key)):
        region = region.including([value])
        return list(map(tuple, solutions(region, [region.element(value)])))
    return [
        (*conditions, *more)
        for formula, conditions in cases_of(atoms[0])
        if (part := region.where(*conditions)) is not None
        for more in _zero_parts(part, value.xreplace({atoms[0]: formula}))
    ]


def _highest_rates(kernel: Kernel) -> list[sympy.Expr]:
    """The holding rates that no other is proved to exceed."""
    rates = list({kernel.value(total) for total, row in zip(kernel.totals, kernel.moves) if row})
    if all(rate.is_Rational for rate in rates):
        return sorted(rates)[-1:]
    return [a for a in rates if not any(kernel.region.sign_of(b - a) == Sign.POSITIVE for b in rates)]
