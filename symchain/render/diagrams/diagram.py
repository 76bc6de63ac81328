"""A state diagram in TikZ, SVG and DOT."""

from __future__ import annotations

import html
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from symchain import limits
from symchain.caching import cached_property
from symchain.render.diagrams.parts import GAP, Arrow, Box, Drawing, Group
from symchain.render.diagrams.placement import places
from symchain.render.diagrams.routing import draw
from symchain.render.fitting import PAGE
from symchain.render.labels import label_latex, label_text, listing, words_latex
from symchain.render.measure import text_width, width
from symchain.render.names import name
from symchain.render.printers import as_latex, as_text

_CLOSED_COLOURS = ("cfe3f7", "d5edcf", "fbe3bd", "e6d6f2", "f8d3d3", "cdeeea")
_OPEN_COLOURS = ("ffffff", "e9e9e9", "f7f2df")
_NODE_HEIGHT = 2.3
_LEGEND_LINE = 1.4
_WIDEST_WEIGHT = 9.0
_MOST_LEGEND_LINES = 8
_PIXELS_IN_AN_EM = 16


@dataclass(frozen=True, repr=False)
class Diagram:
    """States with weighted arrows. Each group has a colour, and an absorbing state a double ring."""

    states: Sequence[Hashable]
    arrows: Sequence[Arrow]
    groups: Sequence[Group] = ()

    @cached_property
    def _colours(self) -> list[str]:
        palettes = {True: _CLOSED_COLOURS, False: _OPEN_COLOURS}
        earlier = (
            [g.closed for g in self.groups[:place]].count(group.closed) for place, group in enumerate(self.groups)
        )
        return [palettes[group.closed][k % len(palettes[group.closed])] for group, k in zip(self.groups, earlier)]

    def _styles(self) -> list[tuple[str, bool]]:
        """Each state's colour, and whether it is ringed twice."""
        styles = [(_OPEN_COLOURS[0], False)] * len(self.states)
        for group, colour in zip(self.groups, self._colours):
            for i in group.members:
                styles[i] = colour, group.closed and len(group.members) == 1
        return styles

    @cached_property
    def _short(self) -> dict[Any, Any]:
        """Names for the weights that are too long to stand beside an arrow."""
        weights = dict.fromkeys(arrow.weight for arrow in self.arrows if arrow.weight is not None)
        long = [weight for weight in weights if width(as_latex(weight)) > _WIDEST_WEIGHT]
        return {weight: name("w_{#0}", count) for count, weight in enumerate(long, start=1)}

    def _weights(self, latex: bool) -> list[str]:
        show = as_latex if latex else as_text
        return ["" if x is None else show(self._short.get(x, x)) for _, _, x in self.arrows]

    def _legend(self, latex: bool) -> Iterator[tuple[str, str]]:
        """Lines under the picture, each with its colour if it has one. One group alone needs none."""
        show = as_latex if latex else as_text
        for group, colour in zip(self.groups if 1 < len(self.groups) <= _MOST_LEGEND_LINES else (), self._colours):
            words = f"{{{listing(self.states[i] for i in group.members)}}}: {group.kind}"
            yield colour, words_latex(words) if latex else words
        yield from (("", f"{show(short)} = {show(weight)}") for weight, short in self._short.items())

    @cached_property
    def _drawing(self) -> Drawing:
        mend = "Use dot() with Graphviz"
        limits.check("diagram_states", len(self.states), "The number of states to draw", mend)
        limits.check("diagram_arrows", len(self.arrows), "The number of arrows to draw", mend)
        widths = (max(width(label_latex(state)), text_width(label_text(state))) for state in self.states)
        nodes = [Box(0, max(_NODE_HEIGHT, 1.15 * size + 0.9), _NODE_HEIGHT) for size in widths]
        labels = [
            Box(0, max(0.92 * width(latex), 0.9 * text_width(text)), 1.4 if r"\frac" in latex else 1.0)
            for latex, text in zip(self._weights(True), self._weights(False))
        ]
        points = places(self.states, [(i, j) for i, j, _ in self.arrows if i != j])
        return draw(points, nodes, self.arrows, labels)

    def _frame(self) -> tuple[complex, complex, list[complex]]:
        """The corners, legend included, and where each line of that begins."""
        low, high = self._drawing.corners()
        lines = [
            max(width(latex), text_width(text))
            for (_, latex), (_, text) in zip(self._legend(True), self._legend(False))
        ]
        starts = [low + complex(1.3, -_LEGEND_LINE * (count + 1)) for count in range(len(lines))]
        right = max([high.real, *(low.real + 1.3 + size for size in lines)])
        bottom = starts[-1].imag - 0.6 if starts else low.imag
        return complex(low.real - 0.4, bottom - 0.3), complex(right + 0.4, high.imag + 0.3), starts

    def tikz(self) -> str:
        """A `tikzpicture` that needs no TikZ library. One wider than the page is shrunk, with graphicx."""
        nodes, curves, labels = self._drawing
        low, high, starts = self._frame()

        def at(point: complex) -> str:
            return f"({point.real:.2f},{point.imag:.2f})"

        def fill(colour: str) -> str:
            return "fill={{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(colour))

        lines = [r"\begin{tikzpicture}[x=1em,y=1em,>=latex,semithick,inner sep=0pt]"]
        for box, state, (colour, ringed) in zip(nodes, self.states, self._styles()):
            shape = f"{at(box.centre)} ellipse ({box.width / 2:.2f} and {box.height / 2:.2f})"
            outlined = rf"\draw[{fill(colour)}{',double' * ringed}] {shape} node {{${label_latex(state)}$}};"
            lines.append(rf"\node at {at(box.centre)} {{$\cdots$}};" if state == GAP else outlined)
        lines += [r"\draw[->] {} .. controls {} and {} .. {};".format(*map(at, curve)) for curve in curves]
        for box, weight in zip(labels, self._weights(latex=True)):
            lines += [rf"\node[fill=white,inner sep=0.5pt] at {at(box.centre)} {{\small ${weight}$}};"] * bool(weight)
        for start, (colour, text) in zip(starts, self._legend(latex=True)):
            lines += [rf"\draw[{fill(colour)}] {at(start - 0.9)} circle (0.4);"] if colour else []
            lines.append(rf"\node[anchor=west] at {at(start)} {{\small ${text}$}};")
        picture = "\n".join([*lines, r"\end{tikzpicture}"])
        size = high - low
        shrink = max(size.real / (PAGE + 2), size.imag / (1.2 * PAGE))
        return (
            picture
            if shrink <= 1
            else f"\\resizebox{{{size.real / shrink / (PAGE + 3):.2f}\\linewidth}}{{!}}{{%\n{picture}}}"
        )

    def latex(self) -> str:
        """The same as `tikz`."""
        return self.tikz()

    def svg(self) -> str:
        """A whole SVG picture, made without any other program."""
        nodes, curves, labels = self._drawing
        low, high, starts = self._frame()

        def at(point: complex) -> tuple[str, str]:
            return f"{point.real - low.real:.2f}", f"{high.imag - point.imag:.2f}"

        def text(point: complex, words: str, style: str = "") -> str:
            x, y = at(point - 0.32j)
            return f'<text x="{x}" y="{y}"{style}>{html.escape(words)}</text>'

        def ellipse(box: Box, colour: str) -> str:
            x, y = at(box.centre)
            return f'<ellipse cx="{x}" cy="{y}" rx="{box.width / 2:.2f}" ry="{box.height / 2:.2f}" fill="#{colour}"/>'

        shapes, words = [], []
        for box, state, (colour, ringed) in zip(nodes, self.states, self._styles()):
            rings = [box, Box(box.centre, box.width - 0.3, box.height - 0.3)][: 0 if state == GAP else 1 + ringed]
            shapes += [ellipse(ring, colour) for ring in rings]
            words.append(text(box.centre, label_text(state)))
        for curve, box, weight in zip(curves, labels, self._weights(latex=False)):
            back = (heading := curve.at(0.96) - curve.end) / abs(heading)
            head = " ".join(",".join(at(curve.end + back * corner)) for corner in (0, 0.45 + 0.17j, 0.45 - 0.17j))
            shapes.append('<path d="M{} C{} {} {}" fill="none"/>'.format(*(",".join(at(point)) for point in curve)))
            shapes.append(f'<polygon points="{head}" fill="black"/>')
            backing = '<rect x="{}" y="{}" width="{:.2f}" height="1" fill="white"/>'
            corner = at(box.centre - complex(box.width / 2, -0.5))
            words += [backing.format(*corner, box.width), text(box.centre, weight, ' font-size="0.9"')] * bool(weight)
        for start, (colour, line) in zip(starts, self._legend(latex=False)):
            shapes += [ellipse(Box(start - 0.9, 0.8, 0.8), colour)] if colour else []
            words.append(text(start, line, ' font-size="0.9" text-anchor="start"'))
        size = high - low
        pixels = f'width="{size.real * _PIXELS_IN_AN_EM:.0f}" height="{size.imag * _PIXELS_IN_AN_EM:.0f}"'
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {pixels} viewBox="0 0 {size.real:.2f} {size.imag:.2f}">',
                '<rect width="100%" height="100%" fill="white"/><g stroke="black" stroke-width="0.06">',
                *shapes,
                '</g><g font-family="Times New Roman, Times, serif" font-size="1" text-anchor="middle">',
                *words,
                "</g></svg>",
            ]
        )

    def dot(self) -> str:
        """For Graphviz, which lays out a chain of any size. Each group of several states is a cluster."""

        def quoted(words: str) -> str:
            return '"' + words.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

        lines = ["digraph {", "  rankdir=LR; node [style=filled];"]
        for i, (state, (colour, ringed)) in enumerate(zip(self.states, self._styles())):
            style = 'shape=none, style=""' if state == GAP else f'fillcolor="#{colour}"' + ", peripheries=2" * ringed
            lines.append(f"  {i} [label={quoted(label_text(state))}, {style}];")
        for place, (members, kind, _) in enumerate(self.groups if len(self.groups) > 1 else ()):
            if len(members) > 1:
                inside = "; ".join(map(str, members))
                lines.append(f"  subgraph cluster_{place} {{ label={quoted(kind)}; style=dashed; {inside}; }}")
        lines += [f"  {i} -> {j} [label={quoted('' if x is None else as_text(x))}];" for i, j, x in self.arrows]
        return "\n".join([*lines, "}"])

    def text(self) -> str:
        """The arrows out of each state, for a terminal."""
        moves: list[list[str]] = [[] for _ in self.states]
        for i, j, weight in self.arrows:
            moves[i].append(label_text(self.states[j]) + ("" if weight is None else f" [{as_text(weight)}]"))
        sources = ((label_text(x), ends) for x, ends in zip(self.states, moves) if ends or x != GAP)
        return "\n".join(f"{x} → {', '.join(ends)}" if ends else f"{x} is never left" for x, ends in sources)

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str | None:
        small = len(self.states) <= limits.diagram_states and len(self.arrows) <= limits.diagram_arrows
        return self.svg() if small else None
