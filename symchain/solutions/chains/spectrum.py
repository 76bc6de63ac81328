"""The eigenvalues, from the characteristic polynomial."""

from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.chains import MarkovChain
from symchain.chains.kernel import Kernel
from symchain.render.formulas import equation, formula, minus, plus, power, times
from symchain.render.names import name
from symchain.solutions.chains.absorption import determinant
from symchain.solutions.chains.phrases import is_small, matrix_name, unused, whole_matrix
from symchain.solutions.derivation import Work, listed
from symchain.solutions.registry import explains


def given_matrix(work: Work, kernel: Kernel) -> Any:
    work.let(name("I"), sympy.ImmutableMatrix(sympy.eye(kernel.size)) if is_small(kernel) else None)
    return work.let(matrix_name(kernel), whole_matrix(kernel))


def _monic(work: Work, polynomial: sympy.Expr, x: sympy.Symbol) -> Any:
    """Each factor in falling powers of x, as in (x - 1)(x + 1/4)."""
    factors = []
    for base, count in (factor.as_base_exp() for factor in sympy.Mul.make_args(polynomial) if factor.has(x)):
        weights = sympy.Poly(base, x).all_coeffs()
        terms = []
        for degree, weight in enumerate(reversed(weights)):
            weight = tidy(work.region, weight / weights[0])
            sign = -1 if weight.as_coeff_Mul()[0] < 0 else 1
            terms.append(times(sign, times(sign * weight, x**degree)))
        factors.append((len(weights), sympy.count_ops(base), power(plus(*reversed(terms)), count)))
    return times(*(factor for *_, factor in sorted(factors, key=lambda entry: entry[:2])))


def spectrum(work: Work, chain: MarkovChain) -> dict[sympy.Expr, int]:
    kernel = chain._kernel
    matrix, x, values = given_matrix(work, kernel), unused(work, "xzy"), chain.eigenvalues()
    if not is_small(kernel):
        work.say("The eigenvalues of ", matrix, f" are the {kernel.size} roots of its characteristic polynomial.")
        return values
    plain = {value: count for value, count in values.items() if not value.has(sympy.CRootOf, sympy.Tuple)}
    parts = [
        value
        if count == 1
        else name(r"#0 \text{ (#1)}".replace("#1", "twice" if count == 2 else f"{count} times"), value)
        for value, count in plain.items()
    ]
    parts += ["the roots of what remains, which have no simple form"] * (len(plain) < len(values))
    finding = [f"the eigenvalue{' is' if len(values) == 1 else 's are'} ", *listed(parts)]
    size = formula(r"\det(#0)", determinant, minus(times(x, name("I")), matrix))
    with work.establishing(*finding):
        work.say("The characteristic polynomial of ", matrix, " is")
        work.show(equation(size, _monic(work, chain.characteristic_polynomial(x), x)), end=",")
        work.add("so ", *finding, ".")
    return values


@explains(MarkovChain.eigenvalues)
def eigenvalues(work: Work, chain: MarkovChain) -> None:
    spectrum(work, chain)
