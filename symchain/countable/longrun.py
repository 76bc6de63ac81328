"""Recurrence, explosion and the stationary law of a chain that moves between neighbours."""

from collections.abc import Iterator
from itertools import islice

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.series import summed
from symchain.algebra.terms import Piece, at, converges, growth_of, ratio_of
from symchain.countable.line import DOWN, UP, Line, eventually, joined, running_products
from symchain.countable.rates import Run
from symchain.errors import NoAnswerError
from symchain.render.printers import as_text
from symchain.results.laws import Formulas, X
from symchain.results.named import constant

POSITIVE, NULL, TRANSIENT = KINDS = ("positive recurrent", "null recurrent", "transient")


def closed_classes(line: Line) -> Iterator[Run]:
    """Each from its lowest state to its highest, in rising order."""
    start = line.low
    if line.stop(UP, start) is -sympy.oo and (start := line.stop(DOWN, start, UP)) is -sympy.oo:
        raise NoAnswerError("All low states are absorbing, and each is a class of its own. Name one of them.")
    while start is not sympy.oo:
        top = line.stop(UP, start)
        if (bottom := line.stop(DOWN, top)) is not sympy.oo:
            yield bottom, top
        start = sympy.oo if line.case.holds(top, "==", line.high) else line.stop(DOWN, top + 1, UP)


def kind_of_class(line: Line, members: Run) -> str:
    open_sides = [side for side, end in zip((DOWN, UP), members) if end.is_infinite]
    inside = next((end for end in members if not end.is_infinite), sympy.S.Zero)
    if any(line.is_summable(line.gap_ratio, side, inside) for side in open_sides):
        return TRANSIENT
    return POSITIVE if all(line.is_summable(line.weight_ratio, side, inside) for side in open_sides) else NULL


def kind_of_state(line: Line, state: sympy.Expr) -> str:
    bottom, top = line.stop(DOWN, state), line.stop(UP, state)
    leaks = line.precedes(UP, line.stop(UP, bottom), top) or line.precedes(DOWN, line.stop(DOWN, top), bottom)
    return TRANSIENT if leaks else kind_of_class(line, (bottom, top))


def kind_of_chain(line: Line) -> str:
    """That of the one class in which the chain ends up."""
    classes = list(islice(closed_classes(line), 2))
    if not classes:
        return TRANSIENT
    (bottom, top), *others = classes
    if others or (line.case.holds(bottom, "==", top) and line.case.holds(line.low, "<", line.high)):
        trap = f"state {as_text(top)} is absorbing" if bottom == top else "it has several closed classes"
        raise NoAnswerError(f"The chain is reducible: {trap}. Name a state, as in classify(1).")
    return kind_of_class(line, (bottom, top))


def explodes(line: Line) -> bool:
    """Reuter's criterion: the mean times to climb a step have a finite sum. Only the order of their terms counts."""
    case = line.case
    if line.stop(UP, sympy.oo, DOWN) is sympy.oo or line.high is not sympy.oo:
        return False
    up = eventually(case, line.up, line.low)
    holding = ratio_of(1 / up, X)
    if not converges(case, holding, X):
        return False
    if line.stop(DOWN, sympy.oo) is sympy.oo:
        return True
    ratio = eventually(case, line.gap_ratio, line.low)
    if not converges(case, ratio, X):
        return False
    limit, decay = growth_of(case, ratio, X)
    if not case.holds(limit, "==", 1):
        return True
    if decay is sympy.oo:  # the drift outweighs the noise, and a step takes about 1/(up - down)
        return converges(case, ratio_of(1 / (up - eventually(case, line.down, line.low)), X), X)
    return converges(case, holding * (X + 1) / X, X)


def stationary_class(line: Line) -> Run:
    kinds: dict[Run, str] = {}
    for members in closed_classes(line):
        kinds[members] = kind_of_class(line, members)
        if len(found := [run for run, kind in kinds.items() if kind == POSITIVE]) > 1:
            states = " and ".join(as_text(next(end for end in run if not end.is_infinite)) for run in found)
            raise NoAnswerError(
                f"The stationary distribution is not unique: {states} lie in separate closed classes. "
                "Ask for hitting probabilities instead."
            )
    if POSITIVE not in kinds.values():
        raise NoAnswerError(
            f"There is no stationary distribution: the chain is {max(kinds.values(), default=TRANSIENT)}."
        )
    return next(run for run, kind in kinds.items() if kind == POSITIVE)


def stationary(case: Case, up: sympy.Expr, down: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> Formulas:
    line = Line(case, up, down, low, high)
    bottom, top = stationary_class(line)
    return (
        constant(case, top)
        if bottom == top
        else normalised(case, running_products(case, line.weight_ratio, bottom, top))
    )


def total_of(case: Case, weights: list[Piece]) -> sympy.Expr:
    sums = [summed(case, formula, X, low, high) for low, high, formula in weights]
    return sympy.oo if sympy.oo in sums else neat(case.region, sympy.Add(*sums))


def normalised(case: Case, weights: list[Piece]) -> Formulas:
    """The law that is proportional to summable weights."""
    scale, weight = 1 / total_of(case, weights), joined(weights)
    return Formulas(lambda k: scale * at(weight, X, k), weights[0].low, weights[-1].high)
