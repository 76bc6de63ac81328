"""The probability that one or two jointly normal variables obey some bounds."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.errors import NoAnswerError
from symchain.processes.conditioning import Posterior
from symchain.processes.normal import joint_cdf, normal_cdf, root, vanishes


class Bound(NamedTuple):
    """X(time) relation level."""

    time: sympy.Expr
    relation: str
    level: sympy.Expr


def correlation_of(case: Case, posterior: Posterior) -> sympy.Expr:
    (a, b), (_, c) = posterior.covariance
    return case.sign(b) * root(case, b**2 / (a * c)) if b != 0 else b


def orthant(case: Case, times: Sequence[sympy.Expr], posterior: Posterior, bounds: Sequence[Bound]) -> sympy.Expr:
    """Each interval is the difference of two half lines, taken on the side where fewer are needed."""
    halves = []
    for place, time in enumerate(times):
        mean, variance = posterior.means[place], posterior.covariance[place][place]
        own = [bound for bound in bounds if bound.time == time]
        if vanishes(case, variance):
            if not all(case.holds(mean, relation, level) for _, relation, level in own):
                return sympy.S.Zero
        elif own:
            low = case.greatest(-sympy.oo, *(case.applied(level) for _, relation, level in own if ">" in relation))
            high = case.least(sympy.oo, *(case.applied(level) for _, relation, level in own if "<" in relation))
            if case.at_most(high, low):
                return sympy.S.Zero
            ends = [(1, -1, low)] if high is sympy.oo else [(1, 1, high), *[(-1, 1, low)] * (low is not -sympy.oo)]
            halves.append(
                [(sign, side, neat(case.region, side * (x - mean) / root(case, variance))) for sign, side, x in ends]
            )
    if len(halves) < 2:
        return sympy.Add(*(sign * normal_cdf(z) for sign, _, z in halves[0])) if halves else sympy.S.One
    correlation = correlation_of(case, posterior)
    return sympy.Add(*(a * b * joint_cdf(h, k, i * j * correlation) for (a, i, h), (b, j, k) in product(*halves)))


def conditional_orthant(
    case: Case, times: Sequence[sympy.Expr], posterior: Posterior, asked: Sequence[Bound], known: Sequence[Bound]
) -> sympy.Expr:
    if (condition := orthant(case, times, posterior, known)) == 0:
        raise NoAnswerError(
            "The condition has probability zero, so nothing can be conditioned on it. Check its bounds."
        )
    return orthant(case, times, posterior, [*asked, *known]) / condition
