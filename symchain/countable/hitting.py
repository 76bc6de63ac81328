"""Hitting probabilities and mean times between neighbours: the minimal solutions of the first-step equations."""

from collections.abc import Iterator, Sequence

import sympy

from symchain import limits
from symchain.algebra.forms import neat, size
from symchain.algebra.series import summed, summed_within
from symchain.algebra.terms import Piece, at, varies
from symchain.algebra.textbook import textbook
from symchain.countable.line import DOWN, UP, Line, joined, running_products
from symchain.countable.longrun import total_of
from symchain.countable.rates import Run, rate_at
from symchain.errors import NoAnswerError
from symchain.render.printers import as_text
from symchain.results.laws import X

_FEW_STEPS = 8


def nearest(line: Line, states: Sequence[sympy.Expr], start: sympy.Expr, way: int) -> sympy.Expr:
    """The first of the states beyond `start`; infinite if there is none."""
    return line.earlier(way, way * sympy.oo, *(state for state in states if line.precedes(way, start, state)))


def probability(
    line: Line, targets: Sequence[sympy.Expr], start: sympy.Expr, avoid: Sequence[sympy.Expr] = ()
) -> sympy.Expr:
    for states, outcome in ((targets, sympy.S.One), (avoid, sympy.S.Zero)):
        if any(line.case.holds(start, "==", state) for state in states):
            return outcome
    ends = {way: nearest(line, [*targets, *avoid], start, way) for way in (DOWN, UP)}
    wanted = [way for way, end in ends.items() if end in targets]
    return sympy.Add(*(chance(line, way, start, ends[way], ends[-way]) for way in wanted))


def stretch(line: Line, way: int, start: sympy.Expr, goal: sympy.Expr, other: sympy.Expr) -> Run | sympy.Expr:
    """The states at which reaching the goal is settled for and against; or its chance, if the zero rates decide it."""
    back = -way
    if line.precedes(way, line.stop(way, start), goal):
        return sympy.S.Zero
    other = line.earlier(back, other, line.stop(way, start, back))  # from there the goal is out of reach
    if line.precedes(back, line.stop(back, start), other):
        return sympy.S.One
    return line.earlier(way, goal, line.stop(back, start, way)), other  # from there it is sure


def chance(line: Line, way: int, start: sympy.Expr, goal: sympy.Expr, other: sympy.Expr) -> sympy.Expr:
    """Of reaching `goal`, which lies that `way`, before `other`, which lies behind and may be infinite."""
    if not isinstance(ends := stretch(line, way, start, goal, other), tuple):
        return ends
    case, (goal, other) = line.case, ends
    if other.is_infinite and not line.is_summable(line.gap_ratio, -way, goal):
        return sympy.S.One
    low, high = (other, goal)[::way]
    gaps = joined(running_products(case, line.gap_ratio, low, high - 1))
    total = neat(case.region, summed(case, gaps, X, low, high - 1))
    behind, ahead = (summed(case, gaps, X, *span) for span in [(low, start - 1), (start, high - 1)][::way])
    return min(neat(case.region, behind / total), neat(case.region, 1 - ahead / total), key=_length)


def _length(value: sympy.Expr) -> tuple[int, float]:
    return len(value.atoms(sympy.Sum, sympy.lowergamma)), size(value)


def reachable(line: Line, targets: Sequence[sympy.Expr], start: sympy.Expr) -> dict[int, sympy.Expr]:
    """The nearest target each way, where there is a path to it."""
    ends = {way: nearest(line, targets, start, way) for way in (DOWN, UP)}
    return {w: end for w, end in ends.items() if not end.is_infinite and not line.precedes(w, line.stop(w, start), end)}


def mean_time(line: Line, targets: Sequence[sympy.Expr], start: sympy.Expr) -> sympy.Expr:
    if any(line.case.holds(start, "==", state) for state in targets):
        return sympy.S.Zero
    ends = reachable(line, targets, start)
    if len(ends) < 2:
        return next((_one_way(line, way, start, end) for way, end in ends.items()), sympy.oo)
    # Past a state with no way back, only one end is left.
    exits = {way: line.earlier(way, end, line.stop(-way, start, way)) for way, end in ends.items()}
    above = chance(line, UP, start, exits[UP], exits[DOWN])
    floor = exits[DOWN] + 1
    if not varies(sympy.Tuple(line.up, line.down), X) and not line.case.is_zero(drift := line.up - line.down):
        return ((ends[UP] - ends[DOWN]) * above - (start - ends[DOWN])) / drift  # Wald's identity
    climbs = [sympy.S.Zero if end == floor else crossing(line, UP, floor, end - 1, floor) for end in (exits[UP], start)]
    onward = [sympy.S.Zero if exits[way] == end else _one_way(line, way, exits[way], end) for way, end in ends.items()]
    return above * climbs[0] - climbs[1] + (1 - above) * onward[0] + above * onward[1]


def mean_time_given_hit(line: Line, targets: Sequence[sympy.Expr], start: sympy.Expr) -> sympy.Expr:
    """The mean time at each state on the way, weighted by the chance of a hit from there."""
    case = line.case
    if any(case.holds(start, "==", state) for state in targets) or len(ends := reachable(line, targets, start)) == 2:
        return mean_time(line, targets, start)
    if not ends:
        raise out_of_reach(start)
    ((way, goal),) = ends.items()
    span = stretch(line, way, start, goal, -way * sympy.oo)
    if not isinstance(span, tuple) or (span[1].is_infinite and not line.is_summable(line.gap_ratio, -way, goal)):
        return mean_time(line, targets, start)
    sure, lost = span
    low, high = (lost, sure)[::way]
    gaps = running_products(case, line.gap_ratio, low, high - 1)
    gap, total = joined(gaps), total_of(case, gaps)
    behind = joined(step_times(line, way, gaps)) - int(way == UP)  # the gaps behind X, over X's own
    own = neat(case.region, summed(case, gap, X, *[(low, start - 1), (start, high - 1)][way == DOWN]))
    back = summed(case, behind**2 * gap / line.up, X, *(lost + way, start)[::way])
    onward = summed(case, behind * (total - behind * gap) / line.up, X, *(start + way, sure - way)[::way])
    rest = mean_time(line, [goal], sure)
    return sympy.oo if back is sympy.oo else ((total / own - 1) * back + onward) / total + rest


def out_of_reach(start: sympy.Expr) -> NoAnswerError:
    return NoAnswerError(f"The target cannot be reached from {as_text(start)}, so there is no mean time given a hit.")


def _one_way(line: Line, way: int, start: sympy.Expr, goal: sympy.Expr) -> sympy.Expr:
    back = -way
    limit = line.stop(back, start)
    if not (trap := line.stop(way, start, back)).is_infinite and not line.precedes(back, limit, trap):
        return sympy.oo
    if limit.is_infinite and (
        line.is_summable(line.gap_ratio, back, goal) or not line.is_summable(line.weight_ratio, back, goal)
    ):
        return sympy.oo
    return sympy.Add(*_stretch_times(line, way, start, goal - way, limit))


def _stretch_times(
    line: Line, way: int, first: sympy.Expr, last: sympy.Expr, limit: sympy.Expr
) -> Iterator[sympy.Expr]:
    """The states from `first` to `last` are left one by one. Each with no move back is a new limit for the rest."""
    for near, far in line.blocked(-way, first, way):
        if line.precedes(way, last, near):
            break
        if near != first:
            yield crossing(line, way, first, near - way, limit)
        limit = line.earlier(way, far, last)
        yield summed(line.case, 1 / line.formula(way), X, *(near, limit)[::way])
        if limit == last:
            return
        first = limit + way
    yield crossing(line, way, first, last, limit)


def crossing(line: Line, way: int, first: sympy.Expr, last: sympy.Expr, limit: sympy.Expr) -> sympy.Expr:
    """The sum of the mean times to go one step that `way` from each of `first`, ..., `last`, never passing `limit`."""
    case, count = line.case, way * (last - first) + 1
    if count.is_Integer and count <= _FEW_STEPS:
        return _by_recursion(line, way, first, int(count), limit)
    weights = running_products(case, line.weight_ratio, *(limit, last)[::way])
    times = step_times(line, way, weights)
    if count.is_Integer and any(formula.has(sympy.Sum, sympy.lowergamma) for _, _, formula in times):
        return _by_recursion(line, way, first, int(count), limit)
    total = summed(case, joined(times) / line.formula(way), X, *(first, last)[::way])
    return _by_recursion(line, way, first, int(count), limit) if count.is_Integer and total.has(sympy.Sum) else total


def step_times(line: Line, way: int, weights: Sequence[Piece]) -> list[Piece]:
    """At each state, the weight at and behind it over its own. Divided by the rate onward, that is a step's time."""
    case, found, passed = line.case, [], sympy.S.Zero
    for low, high, weight in weights[::way]:
        behind = summed_within(case, weight, X, low, high, upward=way == DOWN)
        found.append(Piece(low, high, neat(case.region, (passed + behind) / weight)))
        if len(found) < len(weights):
            passed += summed(case, weight, X, low, high)
    return found[::way]


def _by_recursion(line: Line, way: int, first: sympy.Expr, count: int, limit: sympy.Expr) -> sympy.Expr:
    """τ(next) = (1 + back(next)·τ)/onward(next). The first τ is one series, and each later one is a + b·τ(first)."""
    limits.check("states", count * 10, "Ten times the number of states to pass")
    case = line.case
    if not count:
        return sympy.S.Zero
    span = (limit, first)[::way]
    weight = joined(running_products(case, line.weight_ratio, *span))
    start = (
        summed(case, weight, X, *span) / case.resolved(at(weight, X, first)) / rate_at(case, line.formula(way), first)
    )
    states = [first + way * step for step in range(1, count)]
    rates = [[rate_at(case, line.formula(side), state) for side in (-way, way)] for state in states]
    region = case.region.including(rate for pair in rates for rate in pair)
    a = total_a = region.field.zero
    b = total_b = region.field.one
    for back, onward in ([region.element(rate) for rate in pair] for pair in rates):
        a, b = (1 + back * a) / onward, back * b / onward
        total_a, total_b = total_a + a, total_b + b
    return textbook(region, total_a) + textbook(region, total_b) * start
