"""What a diagram shows, and the shapes that it is drawn with. Points are complex numbers, in ems, with y upwards."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy

GAP = "…"
"""The label that stands for states left out."""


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

    def holds(self, point: complex, margin: float = 0.1) -> bool:
        apart = point - self.centre
        return abs(apart.real) < self.width / 2 + margin and abs(apart.imag) < self.height / 2 + margin

    def rim(self, direction: complex) -> complex:
        """Where a ray from the centre leaves the ellipse in this box."""
        return self.centre + direction / abs(complex(2 * direction.real / self.width, 2 * direction.imag / self.height))


class Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: complex
    first: complex
    second: complex
    end: complex

    def at(self, t: float) -> complex:
        s = 1 - t
        return s**3 * self.start + 3 * s * s * t * self.first + 3 * s * t * t * self.second + t**3 * self.end

    def points(self) -> list[complex]:
        count = 6 + int(2 * abs(self.end - self.start))
        return [self.at(k / count) for k in range(count + 1)]


class Drawing(NamedTuple):
    nodes: Sequence[Box]
    curves: Sequence[Curve]
    labels: Sequence[Box]

    def corners(self) -> tuple[complex, complex]:
        """The lower left and the upper right."""
        points = [point for curve in self.curves for point in curve.points()]
        for box in (*self.nodes, *self.labels):
            points += [box.centre + sign * complex(box.width, box.height) / 2 for sign in (1, -1)]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        return complex(min(xs), min(ys)), complex(max(xs), max(ys))
