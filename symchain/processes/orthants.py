"""The probability that a few jointly normal variables obey some bounds."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple, NoReturn

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.exponentials import root
from symchain.algebra.forms import neat
from symchain.errors import NoAnswerError, NoClosedFormError
from symchain.processes.conditioning import Posterior
from symchain.processes.normal import is_certain, joint_cdf, normal_cdf, with_one_logarithm


class Bound(NamedTuple):
    """X(time) relation level."""

    time: sympy.Expr
    relation: str
    level: sympy.Expr


def correlation_of(case: Case, posterior: Posterior, i: int = 0, j: int = 1) -> sympy.Expr:
    a, b, c = posterior.covariance[i][i], posterior.covariance[i][j], posterior.covariance[j][j]
    return case.sign(b) * root(case, b**2 / (a * c)) if b != 0 else b


def orthant(case: Case, times: Sequence[sympy.Expr], posterior: Posterior, bounds: Sequence[Bound]) -> sympy.Expr:
    """Each interval is the difference of two half lines, taken on the side where fewer are needed."""
    halves = {}
    for place, time in enumerate(times):
        mean, variance = posterior.means[place], posterior.covariance[place][place]
        own = [bound for bound in bounds if bound.time == time]
        if is_certain(case, variance):
            if not all(case.holds(mean, relation, level) for _, relation, level in own):
                return sympy.S.Zero
        elif own:
            low = case.greatest(-sympy.oo, *(case.applied(level) for _, relation, level in own if ">" in relation))
            high = case.least(sympy.oo, *(case.applied(level) for _, relation, level in own if "<" in relation))
            if case.at_most(high, low):
                return sympy.S.Zero
            ends = [(1, -1, low)] if high is sympy.oo else [(1, 1, high), *[(-1, 1, low)] * (low is not -sympy.oo)]
            spread = root(case, variance)
            halves[place] = [
                (sign, side, neat(case.region, side * with_one_logarithm(x - mean) / spread)) for sign, side, x in ends
            ]
    total = sympy.S.Zero
    for choice in product(*halves.values()) if len(halves) <= 3 else _refuse():
        pairs = combinations(zip(halves, (side for _, side, _ in choice)), 2)
        correlations = [a * b * correlation_of(case, posterior, i, j) for (i, a), (j, b) in pairs]
        total += sympy.prod(sign for sign, _, _ in choice) * _corner([z for _, _, z in choice], correlations)
    return total


def _corner(ends: Sequence[sympy.Expr], correlations: Sequence[sympy.Expr]) -> sympy.Expr:
    """The probability that up to three standard normal variables are all below their ends."""
    if len(ends) < 3:
        return joint_cdf(*ends, *correlations) if correlations else sympy.Mul(*map(normal_cdf, ends))
    if any(end != 0 for end in ends):
        _refuse()
    return sympy.Rational(1, 8) + sympy.Add(*map(sympy.asin, correlations)) / (4 * sympy.pi)


def _refuse() -> NoReturn:
    raise NoClosedFormError("Only bounds at two times, or at the means of three, have a formula. Use simulate.")


def conditional_orthant(
    case: Case, times: Sequence[sympy.Expr], posterior: Posterior, asked: Sequence[Bound], known: Sequence[Bound]
) -> sympy.Expr:
    if (condition := orthant(case, times, posterior, known)) == 0:
        raise NoAnswerError(
            "The condition has probability zero, so nothing can be conditioned on it. Check its bounds."
        )
    return orthant(case, times, posterior, [*asked, *known]) / condition
