"""What a diagram shows, and the shapes that it is drawn with. Points are complex numbers, in ems, with y upwards."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Generic, NamedTuple, TypeVar

import sympy

GAP = "…"
"""The label that stands for states left out."""

Key = TypeVar("Key")
_SQUARE = 3.0


class Arrow(NamedTuple):
    source: int
    target: int
    weight: sympy.Expr | None


class Group(NamedTuple):
    """States that share a colour, and a line in the legend."""

    members: Sequence[int]
    kind: str
    closed: bool


class Box(NamedTuple):
    centre: complex
    width: float
    height: float

    def meets(self, other: "Box", margin: float = 0.1) -> bool:
        apart = self.centre - other.centre
        across, up = (self.width + other.width) / 2 + margin, (self.height + other.height) / 2 + margin
        return abs(apart.real) < across and abs(apart.imag) < up

    def rim(self, direction: complex) -> complex:
        """Where a ray from the centre leaves the ellipse in this box."""
        return self.centre + direction / abs(complex(2 * direction.real / self.width, 2 * direction.imag / self.height))


class Scatter(Generic[Key]):
    """Boxes under keys, filed by the squares of a grid so that those near a place are quick to find."""

    def __init__(self, boxes: Iterable[tuple[Key, Box]] = ()) -> None:
        self._squares: dict[tuple[int, int], list[tuple[Key, Box]]] = defaultdict(list)
        self.add(boxes)

    def add(self, boxes: Iterable[tuple[Key, Box]]) -> None:
        for key, box in boxes:
            for square in _squares(box, 0):
                self._squares[square].append((key, box))

    def near(self, box: Box, margin: float) -> set[Key]:
        filed = (entry for square in _squares(box, margin) for entry in self._squares.get(square, ()))
        return {key for key, other in filed if box.meets(other, margin)}


def _squares(box: Box, margin: float) -> Iterable[tuple[int, int]]:
    x, y, across, up = box.centre.real, box.centre.imag, box.width / 2 + margin, box.height / 2 + margin
    columns = range(int((x - across) // _SQUARE), int((x + across) // _SQUARE) + 1)
    return product(columns, range(int((y - up) // _SQUARE), int((y + up) // _SQUARE) + 1))


class Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: complex
    first: complex
    second: complex
    end: complex

    def at(self, t: float) -> complex:
        s = 1 - t
        return s**3 * self.start + 3 * s * s * t * self.first + 3 * s * t * t * self.second + t**3 * self.end

    def dots(self) -> list[Box]:
        """Points along it, as boxes of no size."""
        count = 6 + int(2 * abs(self.end - self.start))
        return [Box(self.at(k / count), 0, 0) for k in range(count + 1)]


class Drawing(NamedTuple):
    nodes: Sequence[Box]
    curves: Sequence[Curve]
    labels: Sequence[Box]

    def corners(self) -> tuple[complex, complex]:
        """The lower left and the upper right."""
        points = [dot.centre for curve in self.curves for dot in curve.dots()]
        for box in (*self.nodes, *self.labels):
            points += [box.centre + sign * complex(box.width, box.height) / 2 for sign in (1, -1)]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        return complex(min(xs), min(ys)), complex(max(xs), max(ys))
