"""A rectangle of squares, each with a value and arrows: the picture of a gridworld."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from symchain.render.grids import columns_text
from symchain.render.measure import width
from symchain.render.printers import as_latex, as_text

_ARROWS = {(0, 1): "↑", (1, 0): "→", (0, -1): "↓", (-1, 0): "←"}
_WALL, _PLAIN, _GAIN, _LOSS = "888888", "ffffff", "d5edcf", "f8d3d3"
_HEIGHT = 4.0  # in ems
_PIXELS_IN_AN_EM = 16


class Square(NamedTuple):
    value: Any = None
    arrows: Sequence[tuple[int, int]] = ()
    is_exit: bool = False

    @property
    def colour(self) -> str:
        return _PLAIN if not self.is_exit else _LOSS if self.value.is_negative else _GAIN


@dataclass(frozen=True, repr=False)
class Board:
    """The rows from the top down. None is a wall. Columns and rows are numbered from 1, at the lower left."""

    rows: Sequence[Sequence[Square | None]]

    def _squares(self) -> Iterator[tuple[int, int, Square | None]]:
        return ((x, y, square) for y, row in enumerate(self.rows[::-1]) for x, square in enumerate(row))

    @property
    def _width(self) -> float:
        values = [square.value for _, _, square in self._squares() if square and square.value is not None]
        return max([_HEIGHT, *(width(as_latex(value)) + 2.4 for value in values)])

    def _arrows(self, x: int, y: int, square: Square, across: float) -> Iterator[tuple[float, float, float, float]]:
        """From tail to tip, at the edge of the square, in ems from the lower left of the board."""
        for dx, dy in square.arrows:
            tip = (x + 0.5) * across + dx * (across / 2 - 0.15), (y + 0.5) * _HEIGHT + dy * (_HEIGHT / 2 - 0.15)
            length = 0.85 if square.value is not None else 1.85
            yield tip[0] - length * dx, tip[1] - length * dy, *tip

    def _numbers(self, across: float) -> Iterator[tuple[float, float, int]]:
        yield from (((x + 0.5) * across, -0.8, x + 1) for x in range(len(self.rows[0])))
        yield from ((-0.8, (y + 0.5) * _HEIGHT, y + 1) for y in range(len(self.rows)))

    def text(self) -> str:
        def cell(square: Square | None) -> str:
            if square is None:
                return "#"
            value = "" if square.value is None else as_text(square.value)
            arrows = "".join(map(_ARROWS.__getitem__, square.arrows))
            return f"[{value}]" if square.is_exit else f"{value} {arrows}".strip() or "."

        return "\n".join(columns_text(None, [list(map(cell, row)) for row in self.rows], "r" * len(self.rows[0])))

    def tikz(self) -> str:
        across = self._width
        scale = min(1, 38 / (across * len(self.rows[0])), 50 / (_HEIGHT * len(self.rows)))
        lines = [rf"\begin{{tikzpicture}}[x=1em, y=1em, scale={scale:.3f}, transform shape]"]
        for x, y, square in self._squares():
            red, green, blue = bytes.fromhex(square.colour if square else _WALL)
            fill = f"fill={{rgb,255:red,{red};green,{green};blue,{blue}}}"
            lines.append(rf"\draw[{fill}] ({x * across:.2f},{y * _HEIGHT}) rectangle +({across:.2f},{_HEIGHT});")
            if square and square.value is not None:
                lines.append(
                    rf"\node at ({(x + 0.5) * across:.2f},{(y + 0.5) * _HEIGHT}) {{${as_latex(square.value)}$}};"
                )
            for ends in self._arrows(x, y, square, across) if square else ():
                lines.append(r"\draw[-stealth, thick] ({:.2f},{:.2f}) -- ({:.2f},{:.2f});".format(*ends))
        lines += [rf"\node at ({x:.2f},{y:.2f}) {{\small {number}}};" for x, y, number in self._numbers(across)]
        return "\n".join([*lines, r"\end{tikzpicture}"])

    def svg(self) -> str:
        across, top = self._width, _HEIGHT * len(self.rows)
        size = across * len(self.rows[0]) + 1.8, top + 1.8
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1.6 -0.2 {size[0]:.2f} {size[1]:.2f}" '
            f'width="{size[0] * _PIXELS_IN_AN_EM:.0f}" font-size="0.9" font-family="serif" text-anchor="middle">'
        ]

        def words(x: float, y: float, text: object) -> str:
            return f'<text x="{x:.2f}" y="{top - y + 0.3:.2f}">{html.escape(str(text))}</text>'

        for x, y, square in self._squares():
            lines.append(
                f'<rect x="{x * across:.2f}" y="{top - (y + 1) * _HEIGHT}" width="{across:.2f}" height="{_HEIGHT}" '
                f'fill="#{square.colour if square else _WALL}" stroke="black" stroke-width="0.05"/>'
            )
            if square and square.value is not None:
                lines.append(words((x + 0.5) * across, (y + 0.5) * _HEIGHT, as_text(square.value)))
            for (dx, dy), (x0, y0, x1, y1) in zip(square.arrows, self._arrows(x, y, square, across)) if square else ():
                barbs = [(x1 - 0.4 * dx + side * dy, top - y1 + 0.4 * dy + side * dx) for side in (0.22, -0.22)]
                head = " L".join(f"{u:.2f} {v:.2f}" for u, v in (barbs[0], (x1, top - y1), barbs[1]))
                path = f"M{x0:.2f} {top - y0:.2f} L{x1:.2f} {top - y1:.2f} M{head}"
                lines.append(f'<path d="{path}" fill="none" stroke="black" stroke-width="0.1"/>')
        return "\n".join([*lines, *(words(*number) for number in self._numbers(across)), "</svg>"])

    def latex(self) -> str:
        return self.tikz()

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()
