"""What a hidden Markov model answers with."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import index
from typing import Any, NamedTuple

import sympy

from symchain.applications.reports import Report, is_long, legible
from symchain.errors import ModelError
from symchain.render.blocks import Block, Line
from symchain.render.grids import Grid
from symchain.render.labels import label_text
from symchain.results import Matrix

Pointers = Sequence[Mapping[int, Sequence[int]]]
"""For each time from 1 and state on a best path, the best states before it. Last come the final states, under 0."""

_MOST_STATES_SHOWN = 60


class UnknownTime(ModelError, IndexError):
    pass


class Laws(Matrix):
    """A row for each time, from 0. As in a list, `laws[t]` is that row's `Vector`; `laws[t, state]` is one entry."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return list(map(self.row, range(len(self))[key]))
        if isinstance(key, tuple) and len(key) == 2:
            return super().__getitem__((self._time(key[0]), key[1]))
        return self.row(self._time(key))

    def _time(self, key: Any) -> int:
        if not hasattr(key, "__index__") or not -len(self) <= index(key) < len(self):
            raise UnknownTime(
                f"There is no time {key!r:.40}: they run from 0 to {len(self) - 1}. For a state, call column(state)."
            )
        return index(key) % len(self)

    def grid(self, whole: bool = False) -> Grid:
        """Unless `whole`, fractions too long to read are shown as decimals."""
        grid = super().grid(whole)
        if whole or not any(is_long(cell) for row in grid.cells for cell in row):
            return grid
        return replace(self.evalf(6).grid(), cut=f"{grid.cut} (shown rounded)".strip())


class Run(NamedTuple):
    """A simulation: the hidden states, and what each emitted."""

    states: list[Hashable]
    observations: list[Hashable]


def traced(pointers: Pointers) -> Iterator[list[int]]:
    """Every path that the pointers allow."""
    path: list[int] = []
    pending = [(0, i) for i in reversed(pointers[-1][0])]
    while pending:
        depth, i = pending.pop()
        path[depth:] = [i]
        if len(path) == len(pointers):
            yield path[::-1]
        else:
            pending += [(depth + 1, j) for j in reversed(pointers[-2 - depth][i])]


@dataclass(frozen=True, repr=False)
class Decoding(Report):
    """A likeliest path of hidden states, its joint probability with the observations, and the number that have it."""

    path: list[Hashable] = field(hash=False)
    probability: sympy.Expr
    count: int
    _states: tuple[Hashable, ...]
    _pointers: Pointers = field(hash=False)

    def paths(self) -> Iterator[list[Hashable]]:
        """All the likeliest paths, one at a time, beginning with `path`.

        >>> coin = sc.HiddenMarkovModel([["1/2", "1/2"], ["1/2", "1/2"]], [{"x": 1}, {"x": 1}], 0)
        >>> list(coin.viterbi("xx").paths())
        [[0, 0], [0, 1]]
        """
        return ([self._states[i] for i in path] for path in traced(self._pointers))

    def _blocks(self) -> list[Block]:
        shown = " → ".join(map(label_text, self.path[:_MOST_STATES_SHOWN]))
        rest = f" → ... ({len(self.path):,} in all)" * (len(self.path) > _MOST_STATES_SHOWN)
        count = f"{self.count:,}" if self.count < 10**12 else "more than a million million"
        ties = [Line(f"It is one of {count} paths that tie. paths() gives them all.")] * (self.count > 1)
        return [Line(shown, rest), Line("joint probability ", *legible(self.probability)), *ties]
