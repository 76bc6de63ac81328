"""Any model, result or expression as a textbook would print it."""

from typing import Any

import sympy

from symchain.algebra.values import read_values
from symchain.render.printers import as_latex, as_text


def _symbolic(value: Any) -> Any:
    if isinstance(value, sympy.Basic | sympy.MatrixBase | bool):
        return value
    if isinstance(value, list | tuple):
        return [_symbolic(part) for part in value]
    return read_values([value], infinite=True)[0]


def pretty(value: Any) -> str:
    """Unicode text, in rising powers.

    >>> pretty("p^2 (2 - p)/(p^2 - p + 1)")
    'p²(2 - p)/(1 - p + p²)'
    """
    if hasattr(value, "text"):
        return value.text()
    return repr(value) if hasattr(value, "latex") else as_text(_symbolic(value))


def latex(value: Any) -> str:
    r"""LaTeX for maths mode, in rising powers.

    >>> print(latex("beta/(beta - alpha + 1)"))
    \frac{\beta}{1 - \alpha + \beta}
    """
    return value.latex() if hasattr(value, "latex") else as_latex(_symbolic(value))
