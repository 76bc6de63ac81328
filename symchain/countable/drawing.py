"""The diagram of a chain on the integers: its ends and the states at which a formula changes, with gaps between."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

import sympy

from symchain.algebra.cases import Case, Open, along
from symchain.algebra.forms import neat
from symchain.algebra.signs import Sign
from symchain.algebra.terms import at, pieces
from symchain.countable.rates import Run, rate_at
from symchain.render.diagrams import Arrow, Diagram
from symchain.render.printers import as_text
from symchain.results.laws import X

Moves = Sequence[tuple[sympy.Expr, sympy.Expr]]
_GAP = "…"
_FAR = 1_000
_MOST_STATES = 9


def chain_diagram(case: Case, moves: Moves, support: Run, continuous: bool) -> Diagram:
    """A bound that is a symbol is drawn as if it were large, and far from the others."""
    ranked = sorted(
        sorted(case.whole, key=str), key=lambda a: sum(case.signs(a - b) in Sign.NONNEGATIVE for b in case.whole)
    )
    point = {symbol: sympy.Integer(_FAR * (place + 1)) for place, symbol in enumerate(ranked)}

    def moves_from(state: sympy.Expr) -> dict[sympy.Expr, sympy.Expr]:
        found = {}
        for following, formula in moves:
            weight = at(formula, X, state)
            with suppress(Open):
                weight = along(case, lambda part, formula=formula: rate_at(part, formula, state), point)  # type: ignore[misc]
            found[at(following, X, state)] = neat(case.region, weight)
        if not continuous:
            found[state] = neat(case.region, 1 - sum(x for j, x in found.items() if j != state))
        return {j: x for j, x in found.items() if x != 0}

    states, arrows = _drawn(case, moves, support, point), []
    for i, state in enumerate(states):
        if state is None:
            near = [j for j in (i - 1, i + 1) if 0 <= j < len(states)]
            weights = {j: moves_from(states[j] + i - j).get(states[j]) for j in near}
        else:
            weights = {states.index(j) if j in states else i + int(j - state): x for j, x in moves_from(state).items()}
        arrows += [Arrow(i, j, weights[j]) for j in sorted(weights) if weights[j] is not None]
    return Diagram([_GAP if x is None else int(x) if x.is_Integer else as_text(x) for x in states], arrows)


def _drawn(case: Case, moves: Moves, support: Run, point: Mapping[sympy.Symbol, sympy.Expr]) -> list[sympy.Expr]:
    """The states in order, with None for a gap."""
    low, high = support
    if (high - low).is_Integer and high - low < _MOST_STATES:
        return [low + step for step in range(high - low + 1)]
    cuts = []
    with suppress(Open):
        cuts = along(case, lambda part: [p.low for _, x in moves for p in pieces(part, x, X, low, high)], point)
    marks = [cut + step for cut in cuts if not cut.is_infinite and cut not in support for step in (0, 1)]
    if low is not -sympy.oo:
        marks += [low + step for step in range(4 if high is sympy.oo else 3)]
    if high is not sympy.oo:
        marks += [high - step for step in range(4 if low is -sympy.oo else 2)]
    places = {x.xreplace(point): x for x in marks or map(sympy.Integer, range(-2, 3)) if x.xreplace(point).is_Integer}
    places = {k: x for k, x in places.items() if low.xreplace(point) <= k <= high.xreplace(point)}
    first, *_ = order = sorted(places)
    states = [*[None] * (low is -sympy.oo), places[first]]
    for before, place in pairwise(order):
        states += [None] if place - before > 3 else [places[before] + step for step in range(1, place - before)]
        states.append(places[place])
    return [*states, *[None] * (high is sympy.oo)]
