"""The differential equations of a continuous chain, as SymPy can solve them and as a book prints them."""

import re
from typing import Any

import sympy

from symchain.algebra.linear import transpose
from symchain.chains.kernel import Kernel
from symchain.errors import ModelError
from symchain.formats.table import check_size
from symchain.render.printers import as_latex, as_text


class Equations(tuple[Any, ...]):
    """SymPy equations, in the functions `P_i_j(t)`."""

    def latex(self) -> str:
        lines = (f"{as_latex(equation.lhs)} &= {as_latex(equation.rhs)}" for equation in self)
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    def __repr__(self) -> str:
        return "\n".join(map(as_text, self))


def kolmogorov(kernel: Kernel, fixed: Any, time: sympy.Expr, forward: bool) -> Equations:
    """Functions are named by the states where those are plain words or numbers, and else by their positions."""
    if not time.is_Symbol:
        raise ModelError(f"The equations need a symbol for the time, not {as_text(time)}.")
    names = [str(label) for label in kernel.states.labels]
    if len(set(names)) < len(names) or not all(re.fullmatch("[A-Za-z0-9]+", name) for name in names):
        names = list(map(str, range(kernel.size)))
    others = range(kernel.size) if fixed is None else [kernel.states.position(fixed)]
    check_size(len(others) * kernel.size, 0)

    def unknown(other: int, i: int) -> sympy.Expr:
        first, second = (other, i) if forward else (i, other)
        return sympy.Function(f"P_{names[first]}_{names[second]}")(time)

    rows = transpose(kernel.rows, kernel.size) if forward else kernel.rows
    return Equations(
        sympy.Eq(
            sympy.Derivative(unknown(other, i), time),
            sympy.Add(*(kernel.value(rate) * unknown(other, j) for j, rate in row.items())),
            evaluate=False,
        )
        for other in others
        for i, row in enumerate(rows)
    )
