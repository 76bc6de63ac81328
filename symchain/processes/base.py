"""What the processes share: how they are printed, simulated and plotted."""

import random
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.values import read_count
from symchain.chains.simulation import seeded
from symchain.errors import ModelError, require_numbers
from symchain.modelling import Model, Specified
from symchain.processes.arguments import EARLIER, TIME, VALUE, Definition, Reading
from symchain.render import plots
from symchain.render.formulas import written

Path = list[tuple[float, Any]]


def plainly(value: Any) -> Any:
    """With ordinary symbols for the variables of a rate or a kernel."""
    return value.xreplace({x: sympy.Symbol(x.name) for x in (TIME, EARLIER, VALUE)})


def _symbols(part: Any) -> Iterator[sympy.Symbol]:
    if isinstance(part, Model):
        yield from part._unvalued()
    elif isinstance(part, dict | list):
        yield from (x for inner in (part.values() if isinstance(part, dict) else part) for x in _symbols(inner))
    elif isinstance(part, sympy.Basic):
        yield from (symbol for symbol in part.free_symbols if not symbol.is_Dummy)


class Process(Specified):
    """A process that is defined by a few formulas, or made from other such processes."""

    continuous: ClassVar[bool] = True
    """Whether time is."""

    _jumps: ClassVar[bool] = True
    _whole: frozenset[sympy.Symbol] = frozenset()

    def _define(self, definition: Definition, **given: Any) -> None:
        self._specify(given, definition.assumed, definition.region)
        self._case = Case.of(definition.region, self._whole)

    def _unvalued(self) -> set[sympy.Symbol]:
        """Times that only the assumptions mention need no values."""
        return {x for symbol in _symbols(self._given) for x in self._region.applied(symbol).free_symbols}

    def _reading(self, *context: Any) -> Reading:
        return Reading(self._case, *context)

    def _time(self, reading: Reading, item: Any) -> sympy.Expr:
        return reading.time(item) if self.continuous else reading.count(item, "The number of steps")

    @abstractmethod
    def _described(self) -> list[Any]:
        """The definition in a few words and formulas."""

    def latex(self) -> str:
        """The definition, for maths mode."""
        parts = self._described()
        return "".join(rf"\text{{{x}}}" if isinstance(x, str) else written(x, latex=True) for x in parts)

    def __repr__(self) -> str:
        return "".join(x if isinstance(x, str) else written(x, False) for x in self._described()) + self._scope_note()

    @abstractmethod
    def _path(self, end: float, source: random.Random) -> Path:
        """(time, value) pairs from time 0 to `end`."""

    def _number(self, value: sympy.Expr) -> float:
        return plots.as_float(self._region.applied(value))

    def _ready(self, length: Any) -> float:
        require_numbers(self._unvalued(), "A simulation")
        if not (end := self._time(self._reading(length), length)).is_number:
            raise ModelError(f"A simulation needs a number for its length, not {end}.")
        if not self.continuous:
            limits.check("path_length", end, "The length of the path")
        return float(end)

    def simulate(self, length: Any, seed: Any = None) -> list[Any]:
        """A random path: the first `length` states, or in continuous time (time, state) pairs up to time `length`.

        >>> sc.BernoulliProcess("1/2").simulate(8, seed=1)
        [0, 1, 1, 1, 2, 3, 4, 4]
        """
        end = self._ready(length)
        if self.continuous:
            return self._path(end, seeded(seed))
        return [value for _, value in self._path(end - 1, seeded(seed))][: int(end)]

    def plot_paths(self, until: Any, count: int = 1, seed: Any = None, ax: plots.Axes | None = None) -> plots.Axes:
        """Random paths from time 0 to `until`. Gives the matplotlib axes.

        >>> len(sc.PoissonProcess(2).plot_paths(5, count=3, seed=1).lines)
        3
        """
        end, source = self._ready(until), seeded(seed)
        paths = [self._path(end, source) for _ in range(read_count(count, "The number of paths"))]
        ax = plots.axes(ax, "time" if self.continuous else "steps", "value")
        for path in paths:
            times, values = zip(*path, (end, path[-1][1]))
            ax.plot(times, values, linewidth=1, drawstyle="steps-post" if self._jumps else "default")
        if all(type(value) is int for path in paths for _, value in path):
            ax.yaxis.get_major_locator().set_params(integer=True)
        return ax
