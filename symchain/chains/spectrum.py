"""Eigenvalues, the spectral gap and the bound that it gives."""

from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.algebra.eigenvalues import roots_of, slowest
from symchain.algebra.extremes import negated, smallest
from symchain.algebra.resolvents import X
from symchain.algebra.textbook import textbook
from symchain.algebra.values import read_values
from symchain.chains.base import ChainBase
from symchain.chains.evolution import read_time
from symchain.chains.kernel import Kernel
from symchain.chains.reversibility import reversibility
from symchain.chains.structure import phases
from symchain.errors import NoAnswerError
from symchain.modelling import query
from symchain.render.printers import as_text
from symchain.results.distribution import check_variable


def eigenvalues(kernel: Kernel) -> dict[sympy.Expr, int]:
    space, found = kernel.resolvent.space, {}  # type: ignore[var-annotated]
    for factor, count in kernel.resolvent.spectrum():
        for root in roots_of(space, factor):
            found[root] = found.get(root, 0) + count
    limit = sympy.Integer(kernel.discrete)
    if not all(value.is_number for value in found):
        return dict(sorted(found.items(), key=lambda item: item[0] != limit))
    sizes = {value: complex(decimal(value, 15)) for value in found}
    return dict(sorted(found.items(), key=lambda item: (item[0] != limit, -sizes[item[0]].real, -sizes[item[0]].imag)))


def second_rate(kernel: Kernel) -> sympy.Expr:
    """The largest modulus, or real part, once one copy of the eigenvalue 1, or 0, is set aside."""
    if len(kernel.closed) > 1 or phases(kernel, kernel.closed[0])[0] > 1:
        return sympy.Integer(kernel.discrete)
    space = kernel.resolvent.space
    others = [
        factor for factor, _ in kernel.resolvent.spectrum() if factor != (space.x - int(kernel.discrete)).numerator
    ]
    if not others:
        return sympy.S.Zero if kernel.discrete else -sympy.oo
    return slowest(space, others, kernel.discrete)


class Spectrum(ChainBase):
    def eigenvalues(self) -> dict[sympy.Expr, int]:
        """Each eigenvalue of P or Q with its algebraic multiplicity, by falling real part where that is known.

        >>> MarkovChain([["1 - p", "p"], ["q", "1 - q"]]).eigenvalues()
        {1: 1, -p - q + 1: 1}
        """
        found: dict[sympy.Expr, int] = {}
        for value, count in eigenvalues(self._kernel).items():
            shown = value if self._digits is None else decimal(value, self._digits)
            found[shown] = found.get(shown, 0) + count
        return found

    @query
    def characteristic_polynomial(self, variable: Any = "x") -> sympy.Expr:
        """det(xI - P) or det(xI - Q), factored.

        >>> MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]]).characteristic_polynomial()
        (x - 1)*(x - 1/4)
        """
        space = self._kernel.resolvent.space
        (x,) = read_values([variable], self._kernel.region.symbols)
        check_variable(x, self._kernel.parameters, whole=False)
        monic = (
            (space.field.fraction(f, space.coefficients(f)[-1].numerator), k)
            for f, k in self._kernel.resolvent.spectrum()
        )
        return sympy.Mul(*(textbook(space.region, factor).xreplace({X: x}) ** count for factor, count in monic))

    @query
    def spectral_gap(self) -> sympy.Expr:
        """1 less the second largest modulus of an eigenvalue; for rates, the second least absolute real part.

        >>> ContinuousChain({"up": {"down": "lambda"}, "down": {"up": "mu"}}).spectral_gap()
        lambda + mu
        """
        rate = second_rate(self._kernel)
        return 1 - rate if self._kernel.discrete else negated(rate)

    @query
    def spectral_bound(self, time: Any) -> sympy.Expr:
        """For a reversible chain, the bound λ*^n/π_min, or exp(-gap t)/π_min, on the distance to stationarity.

        >>> sc.pretty(MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]]).spectral_bound("n"))
        '3·(1/4)ⁿ'
        """
        kernel, time = self._kernel, read_time(self._kernel, time)
        found = reversibility(kernel)
        if found.law is None or found.holds is not True or len(kernel.classes) > 1:
            cause = found.reason() if found.holds is False else "it has several classes"
            cause = cause if isinstance(found.holds, bool) else f"it is reversible only if {as_text(found.holds)}"
            raise NoAnswerError(
                f"The spectral bound needs an irreducible, reversible chain, but {cause}. Use distance_to_stationarity."
            )
        rate = second_rate(kernel)
        decay = rate**time if kernel.discrete else sympy.exp(-negated(rate) * time) if kernel.size > 1 else 0
        return decay / smallest(kernel.region, found.law)
