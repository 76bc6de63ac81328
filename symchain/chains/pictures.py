"""A chain's diagram and plots."""

from typing import Any

import sympy

from symchain.algebra.sharing import mapped
from symchain.algebra.values import read_count
from symchain.chains.base import ChainBase
from symchain.chains.evolution import read_time
from symchain.chains.simulation import seeded
from symchain.chains.structure import class_kind
from symchain.errors import ModelError
from symchain.render import plots
from symchain.render.diagrams import Arrow, Diagram, Group

_PLOTTED_DIGITS = 8
_MOST_STEPS_PLOTTED = 200


class Pictures(ChainBase):
    def diagram(self) -> Diagram:
        """The states and moves, with the classes marked. It has `tikz()`, `svg()` and `dot()`.

        >>> sc.models.gamblers_ruin(2, "p").diagram()
        0 → 0 [1]
        1 → 0 [1 - p], 2 [p]
        2 → 2 [1]
        """
        kernel = self._kernel
        rows = mapped(kernel.value, kernel.rows if kernel.discrete else kernel.moves)
        arrows = [Arrow(i, j, weight) for i, row in enumerate(rows) for j, weight in row.items()]
        groups = [Group(members, class_kind(kernel, members), members[0] in kernel.home) for members in kernel.classes]
        return Diagram(self.states, arrows, groups)

    def _until(self, until: Any) -> sympy.Expr:
        if not (end := read_time(self._kernel, until)).is_number:
            raise ModelError(f"A plot needs a number for its last time, not {end}.")
        return end

    def _over_time(self, until: Any, quantity: str, ax: plots.Axes | None) -> tuple[Any, list[sympy.Expr], plots.Axes]:
        end, discrete, chain = self._until(until), self._kernel.discrete, self.numeric(_PLOTTED_DIGITS)
        times = range(0, end + 1, 1 + int(end) // _MOST_STEPS_PLOTTED) if discrete else plots.spaced(sympy.S.Zero, end)
        return chain, list(times), plots.axes(ax, "steps" if discrete else "time", quantity)

    def plot_distribution(self, until: Any, start: Any, states: Any = None, ax: plots.Axes | None = None) -> plots.Axes:
        """The probability of each state, or of these `states`, from time 0 to `until`.

        >>> len(MarkovChain("[0 1; 1/2 1/2]").plot_distribution(10, start=0).lines)
        2
        """
        chain, times, ax = self._over_time(until, "probability", ax)
        shown = self.states if states is None else self._kernel.labels(sorted(self._kernel.states.positions(states)))
        laws = [chain.distribution(time, start) for time in times]
        return plots.curves(ax, times, {state: [law[state] for law in laws] for state in shown}, self._kernel.discrete)

    def plot_distance(self, until: Any, start: Any = None, ax: plots.Axes | None = None) -> plots.Axes:
        """The distance to stationarity from time 0 to `until`.

        >>> MarkovChain("[0 1; 1/2 1/2]").plot_distance(10).get_xlabel()
        'steps'
        """
        chain, times, ax = self._over_time(until, "distance to stationarity", ax)
        distances = [chain.distance_to_stationarity(time, start) for time in times]
        return plots.curves(ax, times, {None: distances}, self._kernel.discrete)

    def plot_paths(
        self, until: Any, start: Any, count: int = 1, seed: Any = None, ax: plots.Axes | None = None
    ) -> plots.Axes:
        """Random paths from time 0 to `until`.

        >>> len(MarkovChain("[0 1; 1/2 1/2]").plot_paths(20, start=0, count=3, seed=1).lines)
        3
        """
        end, source, simulate = self._until(until), seeded(seed), self.simulate  # type: ignore[attr-defined]
        seeds = [source.random() for _ in range(read_count(count, "The number of paths"))]
        if self._kernel.discrete:
            paths: list[list[tuple[float, Any]]] = [list(enumerate(simulate(end + 1, start, seed))) for seed in seeds]
        else:
            paths = [[*path, (float(end), path[-1][1])] for path in (simulate(end, start, seed) for seed in seeds)]
        return plots.staircases(
            plots.axes(ax, "steps" if self._kernel.discrete else "time", "state"), paths, self.states
        )
