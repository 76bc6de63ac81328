"""Normal probabilities as the books write them, with Φ in place of the error function."""

from typing import Any

import sympy

from symchain.render.names import name


def in_phi(expression: Any) -> Any:
    if not isinstance(expression, sympy.Basic) or not expression.has(sympy.erf, sympy.erfc):
        return expression

    def phi(x: sympy.Expr) -> sympy.Expr:
        return name(r"\Phi(#0)", sympy.sqrt(2) * x)

    return expression.replace(sympy.erf, lambda x: 2 * phi(x) - 1).replace(sympy.erfc, lambda x: 2 - 2 * phi(x))
