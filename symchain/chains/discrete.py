"""Chains in discrete time, and the questions that only they answer."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from typing import Any, Self

import sympy

from symchain import limits
from symchain.algebra.generators import PIECEWISE, prime_powers
from symchain.algebra.linear import transpose, weighted_sum
from symchain.algebra.relations import Truth, all_zero
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import common_denominator
from symchain.algebra.values import read_count
from symchain.chains.arguments import read_start
from symchain.chains.coupling import Coupling
from symchain.chains.finite import FiniteChain
from symchain.chains.kernel import Law
from symchain.chains.longrun import only_law
from symchain.chains.simulation import seeded, walk
from symchain.chains.structure import phases
from symchain.errors import NoAnswerError
from symchain.formats import objects
from symchain.modelling import query
from symchain.render.labels import quoted


class MarkovChain(FiniteChain, Coupling):
    """A finite Markov chain in discrete time, with rational or symbolic entries.

    `P` is a list of rows, a mapping `{from: {to: probability}}`, a SymPy, NumPy, SciPy or pandas matrix, or text.
    `assume` narrows the region of the parameters. `by_column` takes a matrix whose columns sum to 1, and `normalize`
    rescales rows of counts or rounded decimals.

    >>> weather = MarkovChain([["1 - a", "a"], ["b", "1 - b"]], states=["dry", "rainy"])
    >>> weather.stationary_distribution()["rainy"]
    a/(a + b)
    """

    _clock = "discrete"

    def __init__(
        self,
        P: Any,
        states: Iterable[Hashable] | None = None,
        assume: Any = None,
        *,
        by_column: bool = False,
        normalize: bool = False,
    ) -> None:
        super().__init__(P, states, assume, by_column=by_column, normalize=normalize)

    @classmethod
    def from_graph(cls, graph: Any, assume: Any = None) -> Self:
        """The random walk on a NetworkX graph, or on undirected `(u, v)` or `(u, v, weight)` edges.

        >>> MarkovChain.from_graph([("a", "b"), ("b", "c", 2)]).stationary_distribution().tolist()
        [1/6, 1/2, 1/3]
        """
        return cls._from_table(objects.from_edges(graph), assume, normalize=True)

    @classmethod
    def from_higher_order(
        cls, table: Mapping[Any, Mapping[Hashable, Any]], assume: Any = None, *, normalize: bool = False
    ) -> Self:
        """A process that remembers its last few values, `{(older, newer): {next: p}}`, as a chain on those tuples."""
        return cls._from_table(objects.from_histories(table), assume, normalize)

    def _periods(self) -> set[int]:
        return {phases(self._kernel, members)[0] for members in self._kernel.classes} - {0}

    def _cycle_of(self, state: Any) -> tuple[int, dict[int, int]]:
        i = self._kernel.states.position(state)
        period, phase = phases(self._kernel, next(members for members in self._kernel.classes if i in members))
        if not period:
            raise NoAnswerError(f"The chain never returns to {quoted(state)}, so that state has no period.")
        return period, phase

    @query
    def period(self, state: Any = None) -> int:
        """The greatest common divisor of the possible return times. Without a state, all that have one must agree.

        >>> sc.models.ehrenfest(4).period()
        2
        """
        if state is not None:
            return self._cycle_of(state)[0]
        if len(periods := self._periods()) > 1:
            raise NoAnswerError(f"The classes have different periods: {sorted(periods)}. Name a state.")
        return periods.pop()

    @query
    def is_aperiodic(self) -> bool:
        """Whether every state that can be returned to has period 1.

        >>> sc.models.ehrenfest(3).is_aperiodic()
        False
        """
        return self._periods() == {1}

    @query
    def is_regular(self) -> bool:
        """Whether some power of P has only positive entries: the chain is irreducible and aperiodic.

        >>> MarkovChain([[0, 1], ["1/2", "1/2"]]).is_regular()
        True
        """
        return len(self._kernel.classes) == 1 and self._periods() == {1}

    @query
    def cyclic_classes(self, state: Any = None) -> list[frozenset[Hashable]]:
        """The sets that the chain passes through in turn, within the class of `state` or the only recurrent one.

        >>> sc.models.ehrenfest(3).cyclic_classes()
        [frozenset({0, 2}), frozenset({1, 3})]
        """
        kernel = self._kernel
        if state is None and len(kernel.closed) > 1:
            raise NoAnswerError("There are several recurrent classes, each with its own cycle. Name a state.")
        period, phase = phases(kernel, kernel.closed[0]) if state is None else self._cycle_of(state)
        turns: list[list[int]] = [[] for _ in range(period)]
        for i, turn in phase.items():
            turns[turn].append(i)
        return [frozenset(kernel.labels(members)) for members in turns]

    @query
    def is_doubly_stochastic(self) -> Truth:
        """Whether the columns sum to 1 as well: a bool, or the condition on the parameters.

        >>> MarkovChain([["1 - p", "p"], ["q", "1 - q"]]).is_doubly_stochastic()
        Eq(p, q)
        """
        kernel = self._kernel
        columns = transpose(kernel.moves, kernel.size)
        return all_zero(
            kernel.region, [kernel.field.sum(c.values()) - total for c, total in zip(columns, kernel.totals)]
        )

    @query
    def entropy_rate(self) -> sympy.Expr:
        """The mean uncertainty of the next step in the long run, in nats. Divide by log(2) for bits.

        >>> MarkovChain([["1/2", "1/2"], [1, 0]]).entropy_rate()
        2*log(2)/3
        """
        kernel = self._kernel
        law = only_law(kernel, "The entropy rate depends on the start", "Build the chain of one class")
        weights: dict[sympy.Expr, Law] = {}
        for i in kernel.closed[0]:
            for entry in kernel.row(i).values():
                value = kernel.value(entry)
                if value.has(*PIECEWISE) and Sign.ZERO in kernel.region.sign(entry):  # 0·log(0) is 0
                    value = sympy.Piecewise((value, value > 0), (1, True))
                for part, count in prime_powers(value) if value.is_Rational else [(value, 1)]:
                    weights[part] = weighted_sum([(count, {i: entry})], weights.get(part, {}))
        shares = [kernel.value(law.mean(by_state)) for by_state in weights.values()]
        shares, below = common_denominator(kernel.region, shares) if shares else ([], 1)
        logarithms = (part.exp if isinstance(part, sympy.exp) else sympy.log(part) for part in weights)
        return sympy.Add(*(-(share * logarithm) for share, logarithm in zip(shares, logarithms))) / below

    def simulate(self, length: int, start: Any, seed: Any = None) -> list[Hashable]:
        """A random path of `length` states, the first being the start. Equal seeds give equal paths.

        >>> MarkovChain([[0, 1], [1, 0]]).simulate(5, start=0)
        [0, 1, 0, 1, 0]
        """
        length = read_count(length, "The length")
        limits.check("path_length", length, "The length of the path")
        kernel, law = read_start(self._kernel, start)
        return kernel.labels(islice(walk(kernel, law, seeded(seed)), length))
