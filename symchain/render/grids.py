"""A labelled table of expressions, as text and as LaTeX."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from io import StringIO

import sympy

from symchain.render.labels import label_latex, label_text
from symchain.render.printers import as_latex, as_text


@dataclass(frozen=True)
class Grid:
    """The cells are to be divided by `denominator`. A vector has no `columns`. `cut` tells what is left out."""

    rows: Sequence[Hashable]
    columns: Sequence[Hashable] | None
    cells: Sequence[Sequence[sympy.Expr]]
    denominator: sympy.Expr = sympy.S.One
    cut: str = ""

    def text(self) -> str:
        from rich.console import Console  # imported here, because it takes longer than most answers
        from rich.table import Table
        from rich.text import Text

        if not self.rows:
            return "(empty)"
        table = Table(box=None, show_header=self.columns is not None, pad_edge=False, header_style=None)
        table.add_column()
        for column in self.columns if self.columns is not None else [""]:
            table.add_column(
                Text(label_text(column)), justify="left" if self.columns is None else "right", no_wrap=True
            )
        for label, row in zip(self.rows, self.cells):
            table.add_row(Text(label_text(label)), *(Text(as_text(cell)) for cell in row))
        output = StringIO()
        Console(file=output, width=10**9, color_system=None, force_jupyter=False, legacy_windows=False).print(table)
        lines = [line.rstrip() for line in output.getvalue().splitlines()]
        if self.denominator != 1:
            lines = [f"{as_text(self._scale)} ×", *(f"  {line}" for line in lines)]
        return "\n".join([*lines, self.cut] if self.cut else lines)

    def latex(self) -> str:
        """An `array`, which unlike `pmatrix` takes any number of columns."""
        lines = [
            " & ".join([label_latex(label), *map(as_latex, row)]) + r" \\" for label, row in zip(self.rows, self.cells)
        ]
        if self.columns is not None:
            lines.insert(0, " & ".join(["", *map(label_latex, self.columns)]) + r" \\ \hline")
        if self.cut:
            lines.append(r"\vdots")
        width = 1 if self.columns is None else len(self.columns)
        scale = "" if self.denominator == 1 else rf"{as_latex(self._scale)} \times "
        return "\n".join([rf"{scale}\begin{{array}}{{c|{'c' * width}}}", *lines, r"\end{array}"])

    @property
    def _scale(self) -> sympy.Expr:
        return 1 / self.denominator
