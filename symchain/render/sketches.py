"""Pictures of boxes, arrows and formulas at given places, in TikZ and SVG."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from symchain.render.fitting import PAGE
from symchain.render.formulas import written

Place = tuple[float, float]  # in ems, rightwards and upwards
_TALLEST = 50.0
_PIXELS_IN_AN_EM = 16


class Box(NamedTuple):
    centre: Place
    size: Place
    colour: str = "ffffff"


class Stroke(NamedTuple):
    tail: Place
    tip: Place
    strong: bool = True


class Note(NamedTuple):
    centre: Place
    part: Any


class Sketch(ABC):
    @abstractmethod
    def _shapes(self) -> Iterator[Box | Stroke | Note]: ...

    @abstractmethod
    def _corners(self) -> tuple[Place, Place]:
        """The lower left and the upper right."""

    @abstractmethod
    def text(self) -> str: ...

    def tikz(self) -> str:
        """A tikzpicture, shrunk to fit the page if need be."""
        (left, bottom), (right, top) = self._corners()
        scale = min(1, PAGE / (right - left), _TALLEST / (top - bottom))
        lines = [rf"\begin{{tikzpicture}}[x=1em, y=1em, scale={scale:.3f}, transform shape]"]
        for shape in self._shapes():
            match shape:
                case Box((x, y), (across, up), colour):
                    fill = "fill={{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(colour))
                    corner = f"({x - across / 2:.2f},{y - up / 2:.2f})"
                    lines.append(rf"\draw[{fill}] {corner} rectangle +({across:.2f},{up:.2f});")
                case Stroke((x, y), (u, v), strong):
                    style = "thick" if strong else "black!35"
                    lines.append(rf"\draw[-stealth, {style}] ({x:.2f},{y:.2f}) -- ({u:.2f},{v:.2f});")
                case Note((x, y), part):
                    lines.append(rf"\node at ({x:.2f},{y:.2f}) {{${written(part, latex=True)}$}};")
        return "\n".join([*lines, r"\end{tikzpicture}"])

    def svg(self) -> str:
        """An image that needs no script or font."""
        (left, bottom), (right, top) = self._corners()
        lines = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{(right - left) * _PIXELS_IN_AN_EM:.0f}" '
            f'viewBox="{left:.2f} {-top:.2f} {right - left:.2f} {top - bottom:.2f}" '
            'font-size="0.9" font-family="serif" text-anchor="middle">'
        ]
        for shape in self._shapes():
            match shape:
                case Box((x, y), (across, up), colour):
                    lines.append(
                        f'<rect x="{x - across / 2:.2f}" y="{-y - up / 2:.2f}" width="{across:.2f}" height="{up:.2f}" '
                        f'fill="#{colour}" stroke="black" stroke-width="0.05"/>'
                    )
                case Stroke(tail, tip, strong):
                    pen = 'stroke="black" stroke-width="0.1"' if strong else 'stroke="#aaaaaa" stroke-width="0.05"'
                    lines.append(f'<path d="{_arrow_path(tail, tip)}" fill="none" {pen}/>')
                case Note((x, y), part):
                    lines.append(
                        f'<text x="{x:.2f}" y="{0.3 - y:.2f}">{html.escape(written(part, latex=False))}</text>'
                    )
        return "\n".join([*lines, "</svg>"])

    def latex(self) -> str:
        return self.tikz()

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()


def _arrow_path(tail: Place, tip: Place) -> str:
    back = math.atan2(tail[1] - tip[1], tail[0] - tip[0])
    first, second = ((tip[0] + 0.45 * math.cos(back + t), tip[1] + 0.45 * math.sin(back + t)) for t in (0.45, -0.45))
    return " ".join(f"{pen}{x:.2f} {-y:.2f}" for pen, (x, y) in zip("MLMLL", (tail, tip, first, tip, second)))
