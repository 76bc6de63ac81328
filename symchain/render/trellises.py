"""A trellis: a box for each state at each time, and the moves from one time to the next."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from symchain.caching import cached_property
from symchain.render.formulas import written
from symchain.render.grids import columns_text
from symchain.render.measure import width
from symchain.render.sketches import Box, Note, Place, Sketch, Stroke

_BOX_HEIGHT, _ROW_HEIGHT, _GAP = 2.0, 3.4, 2.8


@dataclass(frozen=True, repr=False)
class TrellisPicture(Sketch):
    states: Sequence[Any]
    headings: Sequence[Any]
    cells: Sequence[Sequence[Any]]
    """By time, and then by state."""
    moves: Mapping[tuple[int, int, int], bool]
    """Whether the move (time, from, to), which arrives at that time, is drawn strongly."""
    marked: Collection[tuple[int, int]] = ()
    """The shaded boxes, by time and state."""

    @cached_property
    def _widths(self) -> tuple[float, float]:
        """Of the states' names, and of a box."""
        inside = [*self.headings, *(cell for column in self.cells for cell in column)]
        names, box = (max(width(written(part, latex=True)) for part in parts) + 1 for parts in (self.states, inside))
        return names, box

    def _corners(self) -> tuple[Place, Place]:
        names, box = self._widths
        return (-names, (0.5 - len(self.states)) * _ROW_HEIGHT), (len(self.cells) * (box + _GAP) - _GAP + 0.2, 3.0)

    def _shapes(self) -> Iterator[Box | Stroke | Note]:
        names, box = self._widths
        yield from (Note((-names / 2, -i * _ROW_HEIGHT), state) for i, state in enumerate(self.states))
        for (time, i, j), strong in sorted(self.moves.items(), key=lambda move: move[1]):
            x, slope = time * (box + _GAP), (j > i) - (j < i)
            yield Stroke((x - _GAP, -i * _ROW_HEIGHT - slope / 2), (x, -j * _ROW_HEIGHT + slope / 2), strong)
        for time, (heading, column) in enumerate(zip(self.headings, self.cells)):
            yield Note((x := time * (box + _GAP) + box / 2, 2.0), heading)
            for i, cell in enumerate(column):
                yield Box((x, -i * _ROW_HEIGHT), (box, _BOX_HEIGHT), "fbe3bd" if (time, i) in self.marked else "ffffff")
                yield Note((x, -i * _ROW_HEIGHT), cell)

    def text(self) -> str:
        def cell(time: int, i: int) -> str:
            shown = written(self.cells[time][i], latex=False)
            return f"[{shown}]" if (time, i) in self.marked else shown

        times = range(len(self.cells))
        rows = [[written(state, False), *(cell(time, i) for time in times)] for i, state in enumerate(self.states)]
        return "\n".join(columns_text(["", *(written(x, False) for x in self.headings)], rows, "l" + "r" * len(times)))
