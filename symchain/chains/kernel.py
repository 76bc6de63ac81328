"""A valid chain in the form that algorithms use: positions for states, and elements of one field for entries."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

import sympy

from symchain import limits
from symchain.algebra.fields import Element, RationalFunctions
from symchain.algebra.linear import Laplacian
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth
from symchain.algebra.resolvents import Resolvent
from symchain.algebra.sharing import by_identity
from symchain.algebra.textbook import textbook
from symchain.caching import cached_property
from symchain.results import Index, Matrix, Vector
from symchain.results.domain import Domain

Law = dict[int, Element]  # by position, without the zeros


class Kernel:
    """`moves[i]` holds the non-zero entries of row i off the diagonal, and `totals[i]` their sum.

    Seen so, I - P and -Q are the same kind of matrix, and few algorithms need to know the clock.
    """

    def __init__(
        self,
        states: Index,
        region: Region,
        moves: Sequence[Law],
        discrete: bool,
        totals: Sequence[Element] | None = None,
    ) -> None:
        self.states = states
        self.region = region
        self.field = region.field
        self.moves = moves
        self.discrete = discrete
        self.totals = totals or [self.field.sum(row.values()) for row in moves]
        self.laplacian = Laplacian(self.field, moves, self.totals)
        self.size = len(moves)
        self.exact = self
        self._laws: dict[int, StationaryLaw] = {}

    def converted(self, convert: Callable[[Element], Element]) -> tuple[list[Law], list[Element]]:
        """The moves and totals in another field. Entries that were one object still are."""
        moved = by_identity(convert)
        return [{j: moved(weight) for j, weight in row.items()} for row in self.moves], list(map(moved, self.totals))

    def over(self, region: Region) -> Kernel:
        """The same chain on a region with more parameters or conditions."""
        if region is self.region:
            return self
        moves, totals = self.converted(lambda element: region.field.embed(element, self.field))
        return Kernel(self.states, region, moves, self.discrete, totals)

    def adopted(self, region: Region, values: Law) -> tuple[Kernel, Law]:
        """This chain and some values, which were read on a widening of the exact region, in one field."""
        return self.over(region), values

    def symbols_in(self, elements: Iterable[Element]) -> set[sympy.Symbol]:
        """The parameters that the elements depend on, with those that an equation ties to them."""
        if not isinstance(self.field, RationalFunctions):
            return set()
        distinct = {id(element): element for element in elements}.values()
        found = {symbol for x in distinct for g in self.field.used(x) for symbol in g.expression.free_symbols}
        return found | {symbol for symbol, value in self.region.solved.items() if value.free_symbols & found}

    @cached_property
    def parameters(self) -> set[sympy.Symbol]:
        """Those in the entries. The region may have more, such as times that an assumption orders."""
        return self.symbols_in(weight for row in self.moves for weight in row.values())

    @cached_property
    def resolvent(self) -> Resolvent:
        return Resolvent(self.region, self.rows, self.discrete)

    def diagonal(self, i: int) -> Element:
        return self.field.one - self.totals[i] if self.discrete else -self.totals[i]

    def entry(self, i: int, j: int) -> Element:
        return self.diagonal(i) if i == j else self.moves[i].get(j, self.field.zero)

    def row(self, i: int) -> Law:
        """The non-zero entries of P or Q."""
        diagonal = self.diagonal(i)
        return self.moves[i] if self.region.is_zero(diagonal) else self.moves[i] | {i: diagonal}

    @cached_property
    def rows(self) -> list[Law]:
        return [self.row(i) for i in range(self.size)]

    def step_rate(self, i: int) -> Element:
        """Steps per unit of time at a state: staying put is a step only in discrete time."""
        return self.field.one if self.discrete else self.totals[i]

    @cached_property
    def classes(self) -> list[list[int]]:
        """The communicating classes, in order of first state."""
        return sorted(map(sorted, self.laplacian.graph.components()))

    @cached_property
    def closed(self) -> list[list[int]]:
        """The recurrent classes."""
        return [
            members
            for members in self.classes
            if (not self.moves[members[0]] if len(members) == 1 else self._is_closed(members))
        ]

    def _is_closed(self, members: list[int]) -> bool:
        inside = set(members)
        return all(self.moves[i].keys() <= inside for i in members)

    @cached_property
    def home(self) -> dict[int, int]:
        """For each recurrent state, the place of its class in `closed`."""
        return {i: place for place, members in enumerate(self.closed) for i in members}

    @cached_property
    def transient(self) -> list[int]:
        return [i for i in range(self.size) if i not in self.home]

    def law(self, place: int) -> StationaryLaw:
        """The stationary law of one recurrent class."""
        if place not in self._laws:
            self._laws[place] = StationaryLaw(self, self.closed[place])
        return self._laws[place]

    def explored(
        self, starts: Iterable[Hashable], step: Callable[[Hashable], Iterable[tuple[Hashable, Element]]]
    ) -> Kernel:
        """A chain on other states, such as pairs, with this one's field and clock. The starts come first."""
        met = list(dict.fromkeys(starts))
        positions = {state: position for position, state in enumerate(met)}
        moves: list[Law] = []
        for i, state in enumerate(met):  # which grows on the way
            row: Law = {}
            moves.append(row)
            for target, weight in step(state):
                if (j := positions.setdefault(target, len(met))) == len(met):
                    met.append(target)
                if j != i:
                    row[j] = row[j] + weight if j in row else weight
            limits.check("rule_states", len(met), "The number of combined states that this question needs")
        return Kernel(Index(met), self.region, moves, self.discrete)

    def value(self, element: Element) -> sympy.Expr:
        """An element on its way out. `oo` and `nan`, which no field holds, pass through."""
        return element if isinstance(element, sympy.Expr) else self._outgoing(element)

    def _outgoing(self, element: Element) -> sympy.Expr:
        field = self.field
        return textbook(self.region, field.lowest(element) if isinstance(field, RationalFunctions) else element)

    def vector(
        self, entry: Callable[[int], Element], over: Sequence[int] | None = None, condition: Truth = True
    ) -> Vector:
        """The vector of `entry(i)` for all states, or those of `over`."""
        index, places = self._axis(over)
        return Vector.lazy(index, lambda i: self.value(entry(places[i])), Domain(self.region, condition))

    def matrix(
        self,
        entry: Callable[[int, int], Element],
        rows: Sequence[int] | None = None,
        columns: Sequence[int] | Index | None = None,
    ) -> Matrix:
        (down, left), (across, top) = self._axis(rows), self._axis(columns)
        return Matrix(down, across, lambda i, j: self.value(entry(left[i], top[j])), Domain(self.region))

    def _axis(self, over: Sequence[int] | Index | None) -> tuple[Index, Sequence[int]]:
        if over is None or isinstance(over, Index):
            index = self.states if over is None else over
            return index, range(len(index))
        return self.states.select(over), over

    def labels(self, positions: Iterable[int]) -> list[Hashable]:
        return [self.states.labels[i] for i in positions]


class StationaryLaw:
    """Weights over their total. An entry is reduced only when asked for, since that can cost more than the solve."""

    def __init__(self, kernel: Kernel, members: Sequence[int]) -> None:
        self._field = kernel.field
        self._weights, self._total = kernel.laplacian.balance(members)
        self._places = {i: place for place, i in enumerate(members)}
        self._reduced: Law = {}

    def __getitem__(self, i: int) -> Element:
        if i not in self._places:
            return self._field.zero
        if i not in self._reduced:
            self._reduced[i] = self._field.fraction(self._weights[self._places[i]], self._total)
        return self._reduced[i]

    def mean(self, values: Mapping[int, Element]) -> Element:
        inside = [i for i in values if i in self._places]
        if not inside:
            return self._field.zero
        numerators, denominator = self._field.integral([values[i] for i in inside])
        total = sum(self._weights[self._places[i]] * numerator for i, numerator in zip(inside, numerators))
        return self._field.fraction(total, self._total * denominator)


def in_batches(solve: Callable[[list[int]], Mapping[int, Law]], keys: Sequence[int]) -> Callable[[int], Law]:
    """Rows or columns of an inverse on demand. One alone is cheap; all together cost far less than one by one."""
    known: dict[int, Law] = {}

    def get(key: int) -> Law:
        if key not in known:
            others = [other for other in keys if other not in known and other != key]
            known.update(solve([key, *others[: 8 * len(known) if len(keys) > 12 else None]]))
        return known[key]

    return get
