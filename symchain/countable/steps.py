"""The laws of a walk with equal, independent steps: its position, and the time of a first passage."""

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.powerseries import divides
from symchain.algebra.series import summed
from symchain.countable.progeny import total_progeny
from symchain.results import named
from symchain.results.laws import Formula, Formulas, InCase, Recipe, S


def free_walk(case: Case, up: sympy.Expr, down: sympy.Expr, steps: sympy.Expr, start: sympy.Expr) -> Formulas:
    if down == 0 or steps == 0:
        return named.shifted(case, named.binomial(case, steps, up), start)
    if (up, down) == (0, 1):
        return named.constant(case, start - steps)
    stay, drift = neat(case.region, 1 - up - down), up - down
    return Formulas(
        lambda k: _displaced(case, up, down, steps, k - start),
        start - steps,
        start if up == 0 else start + steps,
        below=_lower_tail(case, up, steps, start) if stay == 0 else None,
        pgf=S**start * (up * S + stay + down / S) ** steps,
        mgf=lambda s: sympy.exp(s * start) * (up * sympy.exp(s) + stay + down * sympy.exp(-s)) ** steps,
        mean=start + steps * drift,
        variance=steps * (up + down - drift**2),
    )


def _lower_tail(case: Case, up: sympy.Expr, steps: sympy.Expr, start: sympy.Expr) -> Formula:
    """The number of steps up is binomial."""
    rises = InCase(case, named.binomial(case, steps, up), True)
    return lambda k: rises.total(lambda _: sympy.S.One, sympy.S.Zero, _halved(case, k - start + steps))


def _halved(case: Case, value: sympy.Expr) -> sympy.Expr:
    """The whole part of half the value."""
    even, rest = sympy.sift(sympy.Add.make_args(value), lambda term: case.is_whole(term / 2), binary=True)
    return sympy.Add(*even) / 2 + sympy.floor(sympy.Add(*rest) / 2)


def _displaced(case: Case, up: sympy.Expr, down: sympy.Expr, steps: sympy.Expr, shift: sympy.Expr) -> sympy.Expr:
    """The probability of a net move by `shift`, which is within reach."""
    stay = neat(case.region, 1 - up - down)
    if 0 in (up, down):
        count = shift if down == 0 else -shift
        return sympy.binomial(steps, count) * (up + down) ** count * stay ** (steps - count)
    if stay == 0:
        rises, falls = (steps + shift) / 2, (steps - shift) / 2
        if (parity := divides(2, steps + shift)) == 0:
            return parity
        return parity * sympy.binomial(steps, rises) * up**rises * down**falls
    j = sympy.Dummy("j")
    distance, onward, back = (shift, up, down) if case.at_most(sympy.S.Zero, shift) else (-shift, down, up)
    moved = distance + 2 * j
    term = sympy.binomial(steps, moved) * sympy.binomial(moved, j) * onward ** (distance + j) * back**j
    return summed(case, term * stay ** (steps - moved), j, sympy.S.Zero, _halved(case, steps - distance))


def free_passage(case: Case, up: sympy.Expr, down: sympy.Expr, shift: sympy.Expr) -> Formulas:
    """By the hitting time theorem, P(T = k) = (d/k)·P(S_k = d)."""
    if case.is_zero(shift):
        return named.constant(case, sympy.S.Zero)
    distance, onward, back = (shift, up, down) if case.holds(shift, ">") else (-shift, down, up)
    if case.is_zero(onward):
        return Formulas(lambda _: sympy.S.Zero, pgf=sympy.S.Zero, mass=sympy.S.Zero)
    if case.is_zero(back):
        return named.shifted(case, named.negative_binomial(case, distance, onward), distance)
    rest = 1 - neat(case.region, 1 - up - down) * S
    one_step = (rest - sympy.sqrt(rest**2 - 4 * up * down * S**2)) / (2 * back * S)

    def moment(order: int) -> sympy.Expr:
        """Each step still to be made is an individual, with 0, 1 or 2 children."""
        children = Recipe(named.from_pgf, onward + (1 - onward - back) * S + back * S**2)
        return InCase(case, total_progeny(case, children, distance), True).moment(order)

    return Formulas(
        lambda k: distance / k * _displaced(case, onward, back, k, distance),
        distance,
        pgf=one_step**distance,
        moment=moment,
        mass=sympy.S.One if case.holds(onward, ">=", back) else (onward / back) ** distance,
    )
