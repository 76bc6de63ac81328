"""The probability that one Poisson process has so many arrivals before another has so many."""

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.series import summed
from symchain.algebra.terms import varies
from symchain.processes.arguments import TIME
from symchain.processes.arrivals import Arrival, Timing, running_mean
from symchain.processes.rates import mean_count
from symchain.processes.windows import factored
from symchain.results import named
from symchain.results.laws import InCase

ZERO, ONE = sympy.S.Zero, sympy.S.One


def share_of(case: Case, own: sympy.Expr, other: sympy.Expr) -> sympy.Expr | None:
    """The probability that an arrival of either is of the first, if that never changes and arrivals never end."""
    share = neat(case.region, own / (own + other))
    return None if varies(share, TIME) or mean_count(case, own + other, ZERO, sympy.oo) is not sympy.oo else share


def race(case: Case, own: sympy.Expr, other: sympy.Expr, mine: sympy.Expr, theirs: sympy.Expr) -> sympy.Expr:
    if not varies(own, TIME) and case.is_zero(own):
        return ZERO
    if (p := share_of(case, own, other)) is None:

        def behind(low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
            mean = running_mean(case, other, ZERO, low, high)
            if not theirs.is_Integer:  # the law would make a case of the time at which its mean is 0
                return sympy.uppergamma(theirs, mean) / sympy.factorial(theirs - 1)
            return factored(InCase(case, named.poisson(case, mean), True).below(theirs - 1))

        return Timing(case, own, Arrival(ONE, ZERO, sympy.oo, mine, None)).expected(behind, other)
    if p == 1:
        return p
    j, q = sympy.Dummy("j"), neat(case.region, 1 - p)
    if mine.is_Integer and not theirs.is_Integer:
        return 1 - race(case, other, own, theirs, mine)
    return summed(case, sympy.binomial(mine + j - 1, j) * p**mine * q**j, j, ZERO, theirs - 1)
