"""A rectangle of squares, each with a value and arrows: the picture of a gridworld."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from symchain.caching import cached_property
from symchain.render.grids import columns_text
from symchain.render.measure import width
from symchain.render.printers import as_latex, as_text
from symchain.render.sketches import Box, Note, Place, Sketch, Stroke

_ARROWS = {(0, 1): "↑", (1, 0): "→", (0, -1): "↓", (-1, 0): "←"}
_WALL, _PLAIN, _GAIN, _LOSS = "888888", "ffffff", "d5edcf", "f8d3d3"
_HEIGHT = 4.0


class Square(NamedTuple):
    value: Any = None
    arrows: Sequence[tuple[int, int]] = ()
    is_exit: bool = False

    @property
    def colour(self) -> str:
        return _PLAIN if not self.is_exit else _LOSS if self.value.is_negative else _GAIN


@dataclass(frozen=True, repr=False)
class Board(Sketch):
    """The rows from the top down. None is a wall. Columns and rows are numbered from 1, at the lower left."""

    rows: Sequence[Sequence[Square | None]]

    @cached_property
    def _width(self) -> float:
        values = [square.value for row in self.rows for square in row if square and square.value is not None]
        return max([_HEIGHT, *(width(as_latex(value)) + 2.4 for value in values)])

    def _corners(self) -> tuple[Place, Place]:
        return (-1.6, -1.6), (self._width * len(self.rows[0]) + 0.2, _HEIGHT * len(self.rows) + 0.2)

    def _shapes(self) -> Iterator[Box | Stroke | Note]:
        for up, row in enumerate(self.rows[::-1]):
            yield Note((-0.8, y := (up + 0.5) * _HEIGHT), sympy.Integer(up + 1))
            for along, square in enumerate(row):
                x = (along + 0.5) * self._width
                yield from [Note((x, -0.8), sympy.Integer(along + 1))] * (not up)
                yield Box((x, y), (self._width, _HEIGHT), square.colour if square else _WALL)
                if square and square.value is not None:
                    yield Note((x, y), square.value)
                for dx, dy in square.arrows if square else ():
                    u, v = x + dx * (self._width / 2 - 0.15), y + dy * (_HEIGHT / 2 - 0.15)
                    yield Stroke((u - 0.9 * dx, v - 0.9 * dy), (u, v))

    def text(self) -> str:
        """With "#" for a wall, and an exit in brackets."""

        def cell(square: Square | None) -> str:
            if square is None:
                return "#"
            value = "" if square.value is None else as_text(square.value)
            arrows = "".join(map(_ARROWS.__getitem__, square.arrows))
            return f"[{value}]" if square.is_exit else f"{value} {arrows}".strip() or "."

        return "\n".join(columns_text(None, [list(map(cell, row)) for row in self.rows], "r" * len(self.rows[0])))
