"""The one linear system behind hitting, absorption, visits, rewards and stationary laws, for both clocks.

Its matrix L has the negated `moves` off the diagonal and their row `totals` on it: I - P, or -Q. Systems are solved
one strong component at a time, and only where the question can reach.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import filterfalse
from typing import Any

from symchain.algebra.fields import Element, Field, Integral
from symchain.algebra.graphs import Graph
from symchain.algebra.solvers import Method, solve_block
from symchain.algebra.systems import Solution
from symchain.caching import cached_property

Values = dict[int, Element]  # one state's value in each of several problems; a missing one is zero
NOTHING: Values = {}
_FEWEST_TO_PRUNE = 2_000


class Laplacian:
    def __init__(
        self, field: Field, moves: Sequence[Mapping[int, Element]], totals: Sequence[Element], method: Method = "auto"
    ) -> None:
        self.field = field
        self.moves = moves
        self.totals = totals
        self.method = method

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.moves)

    def solve(
        self, boundary: Mapping[int, Values], sources: Mapping[int, Values], wanted: Collection[int] | None = None
    ) -> dict[int, Values]:
        """The x with L x = sources, and the given values on the boundary, at least at the `wanted` states.

        A closed class without sources gets zero, which makes this the minimal solution. None may have a source.
        """
        known = dict(boundary)
        if len(sources) < len(self.moves) > _FEWEST_TO_PRUNE:  # what leads to no source and no value is zero
            idle = {i for i, value in boundary.items() if not value}
            live = self.graph.ancestors([*sources, *boundary], idle)
            known = dict.fromkeys(filterfalse(live.__contains__, range(len(self.moves))), NOTHING) | known
        components = self.graph.components(wanted, known)
        return self._sweep(components, self.moves, known, sources, wanted, transposed=False)

    def solve_left(self, stop: Collection[int], sources: Mapping[int, Values]) -> dict[int, Values]:
        """The y with y L = sources off `stop`: the time spent at each state before `stop`, which must be certain."""
        components = self.graph.components(sources, stop)[::-1]
        incoming: dict[int, dict[int, Element]] = {i: {} for component in components for i in component}
        for i in incoming:
            for j, weight in self.moves[i].items():
                if j in incoming:
                    incoming[j][i] = weight
        return self._sweep(components, incoming, {}, sources, None, transposed=True)

    def balance(self, component: Sequence[int]) -> tuple[Sequence[Integral], Integral]:
        """The y with y L = 0 and sum 1 on a closed class, as numerators and their sum: reducing each costs a gcd."""
        root = max(component, key=lambda i: len(self.moves[i]))
        others = [i for i in component if i != root]
        if not others:
            return self.field.integral([self.field.one])
        sources = {j: {0: weight} for j, weight in self.moves[root].items()}
        solution, scales, below = self._block(others, sources, None, transposed=True)
        at_root, place = solution.denominator * below, component.index(root)

        def weight(position: int) -> Integral:
            unknown = position - (position > place)
            return at_root if position == place else solution.numerators(unknown)[~0] * scales[unknown]

        return _OnDemand(weight, len(component)), at_root + solution.total(~0, scales)

    def _sweep(
        self,
        components: Iterable[list[int]],
        links: Sequence[Mapping[int, Element]] | Mapping[int, Mapping[int, Element]],
        values: dict[int, Values],
        sources: Mapping[int, Values],
        wanted: Collection[int] | None,
        transposed: bool,
    ) -> dict[int, Values]:
        """Solve the components in turn. Equal entries are one object, so equal subproblems are found by identity."""
        components = list(components)
        needed = None
        if wanted is not None and any(len(component) > 1 for component in components):
            needed = set(wanted)
            for component in components:
                inside = set(component)
                needed.update(j for i in component for j in links[i] if j not in inside)
        solved: dict[tuple[object, ...], list[Values]] = {}
        for component in components:
            if len(component) == 1:
                (i,) = component
                row = links[i]
                if len(row) == 1 and not transposed and i not in sources:
                    values[i] = values[next(iter(row))]
                    continue
                key: tuple[object, ...] = (
                    id(sources.get(i)),
                    id(self.totals[i]) if transposed else 0,
                    *map(id, row.values()),
                    *[id(values[j]) for j in row],
                )
                shown = component
            else:
                component.sort()
                place = {i: ~position for position, i in enumerate(component)}
                shown = component if needed is None else [i for i in component if i in needed]
                key = tuple(
                    (
                        id(sources.get(i)),
                        id(self.totals[i]) if transposed else needed is None or i in needed,
                        *map(id, links[i].values()),
                        *[place[j] if j in place else id(values[j]) for j in links[i]],
                    )
                    for i in component
                )
            if key not in solved:
                solved[key] = self._component(component, links, values, sources, shown, transposed)
            values.update(zip(shown, solved[key]))
        return values

    def _component(
        self,
        component: list[int],
        links: Sequence[Mapping[int, Element]] | Mapping[int, Mapping[int, Element]],
        values: Mapping[int, Values],
        sources: Mapping[int, Values],
        wanted: list[int],
        transposed: bool,
    ) -> list[Values]:
        inside = set(component)
        exits = {i: [(weight, values[j]) for j, weight in links[i].items() if j not in inside] for i in component}
        if not transposed and not any(i in sources for i in component):
            outcomes = {id(value): value for row in exits.values() for _, value in row}
            if len(outcomes) <= 1:  # every way out leads to the same value
                return [next(iter(outcomes.values()), NOTHING)] * len(wanted)
        sides = {i: side for i in component if (side := weighted_sum(exits[i], sources.get(i, NOTHING)))}
        if not sides:
            return [NOTHING] * len(wanted)
        if len(component) == 1:
            total, side = self.totals[component[0]], sides[component[0]]
            return [side if total == 1 else {problem: value / total for problem, value in side.items()}]
        solution, scales, below = self._block(component, sides, wanted, transposed)
        place, denominator = {i: position for position, i in enumerate(component)}, solution.denominator * below
        return [
            {
                ~side: self.field.fraction(value * scales[place[i]] if transposed else value, denominator)
                for side, value in solution.numerators(place[i]).items()
            }
            for i in wanted
        ]

    def _block(
        self, states: list[int], sides: Mapping[int, Values], wanted: list[int] | None, transposed: bool
    ) -> tuple[Solution, list[Integral], Integral]:
        """Solve on `states` in the ring; also gives what each row, and the right-hand sides, were multiplied by.

        Rows are cleared before any transposing, while their denominators agree.
        """
        place = {i: position for position, i in enumerate(states)}
        rows: list[Any] = []
        scales = []
        cleared: dict[tuple[int, ...], tuple[list[Integral], Integral]] = {}
        for position, i in enumerate(states):
            entries = self.moves[i].values()
            if (key := (id(self.totals[i]), *map(id, entries)) if len(entries) < 8 else (i,)) not in cleared:
                cleared[key] = self.field.integral([-self.totals[i], *entries])
            members, scale = cleared[key]
            rows.append(row := dict(zip((position, *map(place.get, self.moves[i])), members)))
            row.pop(None, None)  # the moves that leave
            scales.append(scale)
        if transposed:
            rows = transpose(rows, len(rows))
        cells = [(place[i], problem) for i, side in sides.items() for problem in side]
        members, below = self.field.integral([value for side in sides.values() for value in side.values()])
        for (position, problem), member in zip(cells, members):
            rows[position][~problem] = member if transposed else member * scales[position]
        asked = None if wanted is None or len(wanted) == len(states) else {place[i] for i in wanted}
        return solve_block(self.field, rows, asked, self.method), scales, below


class _OnDemand(Sequence[Integral]):
    def __init__(self, item: Callable[[int], Integral], length: int) -> None:
        self._item, self._positions = cache(item), range(length)

    def __getitem__(self, position: Any) -> Any:
        return self._item(self._positions[position])

    def __len__(self) -> int:
        return len(self._positions)


def weighted_sum(
    terms: Iterable[tuple[Element, Mapping[int, Element]]], start: Mapping[int, Element] = NOTHING
) -> Values:
    """A linear combination of sparse vectors."""
    total = dict(start)
    for weight, vector in terms:
        for key, value in vector.items():
            total[key] = total[key] + weight * value if key in total else weight * value
    return total


def transpose(rows: Iterable[Mapping[int, Element]], width: int) -> list[Values]:
    columns: list[Values] = [{} for _ in range(width)]
    for i, row in enumerate(rows):
        for j, value in row.items():
            columns[j][i] = value
    return columns
