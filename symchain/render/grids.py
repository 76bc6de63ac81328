"""A labelled table of expressions, as text and as LaTeX."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import sympy

from symchain.render.labels import label_latex, label_text
from symchain.render.printers import as_latex, as_text


def columns_text(header: Sequence[str] | None, rows: Sequence[Sequence[str]], alignment: str) -> list[str]:
    """Lines with the cells in columns, each to the left ("l") or right ("r")."""
    from rich.cells import cell_len

    rows = rows if header is None else [header, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows)]

    def padded(cell: str, width: int, side: str) -> str:
        room = " " * (width - cell_len(cell))
        return cell + room if side == "l" else room + cell

    return ["  ".join(map(padded, row, widths, alignment)).rstrip() for row in rows]


@dataclass(frozen=True)
class Grid:
    """The cells are to be divided by `denominator`. A vector has no `columns`. `cut` tells what is left out."""

    rows: Sequence[Hashable]
    columns: Sequence[Hashable] | None
    cells: Sequence[Sequence[sympy.Expr]]
    denominator: sympy.Expr = sympy.S.One
    cut: str = ""

    def text(self) -> str:
        if not self.rows:
            return "(empty)"
        header = None if self.columns is None else ["", *map(label_text, self.columns)]
        body = [[label_text(label), *map(as_text, row)] for label, row in zip(self.rows, self.cells)]
        lines = columns_text(header, body, "ll" if header is None else "l" + "r" * len(header[1:]))
        if self.denominator != 1:
            lines = [f"{as_text(self.scale)} ×", *(f"  {line}" for line in lines)]
        return "\n".join([*lines, self.cut] if self.cut else lines)

    def latex(self) -> str:
        """An `array`, which unlike `pmatrix` takes any number of columns."""
        lines = [" & ".join([label_latex(label), *map(as_latex, row)]) for label, row in zip(self.rows, self.cells)]
        tall = any(r"\frac" in line or r"\sqrt" in line for line in lines)
        lines = [line + (r" \\[3pt]" if tall else r" \\") for line in lines]
        if self.columns is not None:
            lines.insert(0, " & ".join(["", *map(label_latex, self.columns)]) + r" \\ \hline")
        if self.cut:
            lines.append(r"\vdots")
        width = 1 if self.columns is None else len(self.columns)
        scale = "" if self.denominator == 1 else rf"{as_latex(self.scale)} \times "
        return "\n".join([rf"{scale}\begin{{array}}{{c|{'c' * width}}}", *lines, r"\end{array}"])

    def to_sympy(self) -> sympy.ImmutableMatrix:
        """A vector becomes a row."""
        matrix = sympy.ImmutableMatrix(len(self.rows), len(self.columns or [0]), [x for row in self.cells for x in row])
        return (matrix.T if self.columns is None else matrix) / self.denominator

    @property
    def scale(self) -> sympy.Expr:
        return 1 / self.denominator
