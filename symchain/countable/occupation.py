"""The law at time t of a birth-death process whose rates are not linear."""

from functools import lru_cache, partial
from typing import Any

import sympy
from sympy import besseli

from symchain import limits
from symchain.algebra import balls
from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.roots import Evaluated
from symchain.algebra.series import summed_within
from symchain.algebra.terms import at
from symchain.algebra.unevaluated import OpenSum
from symchain.chains import ContinuousChain
from symchain.countable.rates import rate_at
from symchain.errors import NoClosedFormError
from symchain.results import named
from symchain.results.laws import Formula, Formulas, Held

_SPARE_STATES = 16


def single_server(case: Case, birth: sympy.Expr, death: sympy.Expr, time: sympy.Expr, start: sympy.Expr) -> Formulas:
    """Constant rates. With S the arrivals less the services that a server who is never idle would give, the
    reflection principle gives P(X > k) = P(S > k - start) + ρ**(k + 1)·P(S < -k - start - 1).
    """
    load, j = neat(case.region, birth / death), sympy.Dummy("j")
    fading = sympy.exp(-(birth + death) * time)
    argument = 2 * (birth if load == 1 else sympy.sqrt(birth * death)) * time
    # P(S = j) and P(S = -j), over `fading`
    rise, fall = (neat(case.region, x) ** (j / 2) * besseli(j, argument) for x in (load, 1 / load))

    def beyond(term: sympy.Expr, first: sympy.Expr) -> sympy.Expr:
        return OpenSum.over(term, j, first, sympy.oo)

    def density(k: sympy.Expr) -> sympy.Expr:
        reflected = at(fall, j, k + start + 1) + (1 - load) * beyond(fall, k + start + 2)
        return fading * (at(rise, j, k - start) + load**k * reflected)

    def expectation(f: Formula) -> sympy.Expr:
        """f(0), and each step of f times the chance of passing it."""
        steps = summed_within(case, (f(j + 1) - f(j)) * load ** (j + 1), j, sympy.S.Zero, sympy.oo, upward=False)
        reflected = beyond(neat(case.region, at(steps, j, j - start - 2)) * fall, start + 2)
        return f(sympy.S.Zero) + fading * (beyond((f(j + start) - f(sympy.S.Zero)) * rise, 1 - start) + reflected)

    return Formulas(
        density,
        above=lambda k: fading * (beyond(rise, k - start + 1) + load ** (k + 1) * beyond(fall, k + start + 2)),
        moment=lambda order: expectation(lambda k: k**order),
        pgf_at=lambda z, _: density(sympy.S.Zero) if z == 0 else expectation(lambda k: z**k),
    )


def _number(k: sympy.Expr) -> int:
    if not k.is_Integer:
        raise NoClosedFormError(
            "With these rates the law has no general formula. Ask for pmf or cdf at a number, or give a capacity."
        )
    return int(k)


def pure_birth(case: Case, birth: sympy.Expr, time: sympy.Expr, start: sympy.Expr) -> Formulas:
    """The chance of a state depends only on the rates up to it."""

    def reaching(k: sympy.Expr, state: int) -> sympy.Expr:
        limits.check("spectral_states", k - start, "The number of births in one closed form", "Call numeric()")
        rows = {i: {i + 1: rate_at(case, birth, sympy.Integer(i))} for i in range(start, k + 1)}
        chain = ContinuousChain(rows, states=range(start, k + 2), assume=case.region.conditions)
        return chain.distribution(time, int(start))[state]

    return Formulas(lambda k: reaching(k, _number(k)), start, above=lambda k: reaching(k, _number(k) + 1))


def numeric_law(case: Case, model: Held, low: sympy.Expr, high: sympy.Expr, *moment: sympy.Expr) -> Formulas:
    """At a time and from a start. The states within reach are those from `low` to `high`."""
    chance = partial(Occupation, model, low, high, *moment)
    if high is sympy.oo:
        return Formulas(lambda k: chance(sympy.Integer(_number(k))), low)
    limits.check("rule_states", high - low, "The number of states")
    return named.from_table({k: chance(k) for k in sympy.Range(low, high + 1)})


class Occupation(Evaluated):
    """Occupation(model, low, high, time, start, k) is the probability of k.

    A chain that is cut off has too little at k, by no more than has left it.
    """

    is_opaque = True

    def ball(self) -> Any:
        model, low, high, time, start, k = self.args
        bits = balls.working_bits()
        if high.is_Integer:
            return balls.ball(_rounded_law(model, int(low), int(high), False, time, int(start), bits)[int(k)])
        width = 1 << int(max(k, start) - low + _SPARE_STATES).bit_length()
        while True:
            top = int(low) + width
            limits.check("states", 200 * width, "200 times the number of states that matter", "Give a capacity")
            jumps = time * sum(model.content._moves_from(top - 1).values())
            work = width * (250 * min(jumps, width**2 // 5))  # step by step, or else by squaring the whole matrix
            limits.check("exponential_work", work, "The work on the states that matter", "Give a capacity")
            law = _rounded_law(model, int(low), top, True, time, int(start), bits)
            value, lost = (balls.ball(law[state]).real for state in (int(k), top))
            if lost < value / 2 ** (bits // 2):
                return balls.ball(sympy.S.One) * value.union(value + lost)
            width *= 2


@lru_cache(maxsize=16)
def _rounded_law(model: Held, low: int, top: int, is_cut: bool, time: sympy.Expr, start: int, bits: int) -> Any:
    chain = model.content._finite(low, top)
    return (chain.make_absorbing([top]) if is_cut else chain).numeric(bits // 3).distribution(time, start)
