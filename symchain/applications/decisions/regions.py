"""The intervals of one parameter on which each policy is optimal.

A policy that is optimal at one point stays so until the advantage of some other action changes sign. Those advantages
are rational functions of the parameter, so the ends are found exactly, and what is left of the line is tried in turn.
"""

from collections.abc import Callable, Iterable, Iterator

import sympy

from symchain.algebra.cells import value_at
from symchain.algebra.fields import Element
from symchain.algebra.line import Point, Stretch
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.applications.decisions.choices import Choices, Policy, is_finite
from symchain.applications.decisions.optimum import Unbounded, at_point, optimum, recurring
from symchain.errors import NoAnswerError

_MOST_REFUSALS = 4


def advantages(choices: Choices, policy: Policy) -> dict[tuple[int, int], Element] | None:
    """Q(s, a) - V(s) wherever it is not zero throughout; None if the policy has no finite values."""
    try:
        values = choices.evaluated(choices.taken(policy))
    except NoAnswerError:
        return None
    if not all(map(is_finite, values)):
        return None
    rows = enumerate(choices.q_values(values))
    return {(i, a): gap for i, options in rows for a, q in enumerate(options) if (gap := q - values[i])}


def _margins(choices: Choices, policy: Policy) -> list[Element] | None:
    """What must keep its sign for the policy to stay optimal.

    Without a discount, a loop of tied actions has no advantage, and yet wins once the values on it are negative.
    """
    if (gaps := advantages(choices, policy)) is None:
        return None
    tied = [[a for a in range(len(row)) if (i, a) not in gaps] for i, row in enumerate(choices.rows)]
    looping = recurring(choices, tied) if choices.undiscounted else ()
    values = choices.evaluated(choices.taken(policy)) if looping else []
    return [*gaps.values(), *(values[i] for i in looping if values[i])]


def _admits(region: Region, point: Point) -> bool:
    def sign(element: Element) -> Sign:
        if point in Stretch().roots(product := element.numerator * element.denominator):
            return Sign.ANY if point in Stretch().roots(element.denominator) else Sign.ZERO
        nearest = min((root for root in Stretch().roots(product) if point < root), default=None)
        return Sign.of(value_at(product, {0: next(Stretch(point, nearest).samples())}))

    return all(sign(region.element(c.left)).satisfies(c.relation) for c in region.remaining)


def _valid_stretches(region: Region) -> Iterator[Stretch]:
    bounds = [region.element(condition.left) for condition in region.remaining]
    for stretch in Stretch().cut(x.numerator * x.denominator for x in bounds if x):
        if _admits(region, Point.at(next(stretch.samples()))):
            yield stretch


def _piece(choices: Choices, stretch: Stretch, guess: Policy | None) -> tuple[Stretch, Policy | None]:
    """Some part of the stretch with its optimal policy, or with None if the values are infinite there."""
    rewards = [choice.reward for row in choices.rows for choice in row if choice.reward]
    for attempt, x in enumerate(stretch.samples()):
        if choices.undiscounted and any(not value_at(reward.numerator, {0: x}) for reward in rewards):
            continue
        try:
            policy = optimum(at_point(choices, {0: x}), guess)[0].policy
        except Unbounded as error:
            gain = next(g for _, g in choices.gains(error.policy) if value_at(g.numerator * g.denominator, {0: x}) > 0)
            return stretch.around(x, [gain.numerator]), None
        except NoAnswerError:  # gains and losses may cancel at this one point
            if attempt >= _MOST_REFUSALS:
                raise
            continue
        margins = _margins(choices, policy)
        if margins is not None and all(
            value_at(margin.numerator, {0: x}) for margin in margins
        ):  # else a tie by chance
            # Without a discount, an advantage that only touches zero may open a loop in which to wait at no cost.
            return stretch.around(x, (margin.numerator for margin in margins), not choices.undiscounted), policy
    raise AssertionError("the samples never end")


def _pieces(choices: Choices, stretch: Stretch) -> list[tuple[Stretch, Policy | None]]:
    found: list[tuple[Stretch, Policy | None]] = []
    pending: list[tuple[Stretch, Policy | None]] = [(stretch, None)]
    while pending:
        rest, guess = pending.pop()
        piece, policy = _piece(choices, rest, guess)
        found.append((piece, policy))
        pending += [(Stretch(rest.low, piece.low), policy)] * (piece.low != rest.low)
        pending += [(Stretch(piece.high, rest.high), policy)] * (piece.high != rest.high)
    return sorted(found, key=lambda pair: Point.at(next(pair[0].samples())))


def policy_regions(
    choices: Choices, optimal_at: Callable[[sympy.Expr, Policy | None], Policy | None]
) -> list[tuple[sympy.Set, Policy]]:
    """`optimal_at` settles the ends at which the values need not be continuous.

    It gives back the policy if that is optimal there; else one that is, or None if the values are infinite.
    """
    region = choices.region
    poles = {str(x.denominator): x.denominator for row in choices.rows for _, _, x in row}.values()
    found: list[tuple[sympy.Set, Policy | None]] = []
    served: set[sympy.Expr] = set()  # the ends that an interval holds

    def is_closed(end: Point | None, valid: Stretch, policy: Policy | None) -> bool:
        if end is None or (end in (valid.low, valid.high) and not _admits(region, end)):
            return False
        smooth = not choices.undiscounted and end not in (valid.low, valid.high)
        best = policy if smooth else optimal_at(end.to_sympy(), policy)
        if best is policy is not None:
            served.add(end.to_sympy())
        elif all(span != sympy.FiniteSet(end.to_sympy()) for span, _ in found[-2:]):
            found.append((sympy.FiniteSet(end.to_sympy()), best))
        return best is policy

    for valid in (part for stretch in _valid_stretches(region) for part in stretch.cut(poles)):
        for piece, policy in _pieces(choices, valid):
            left_open, place = not is_closed(piece.low, valid, policy), len(found)
            low = -sympy.oo if piece.low is None else piece.low.to_sympy()
            high = sympy.oo if piece.high is None else piece.high.to_sympy()
            right_open = not is_closed(piece.high, valid, policy)
            found.insert(place, (sympy.Interval(low, high, left_open, right_open), policy))
    return _joined((span, x) for span, x in found if x is not None and (span.is_Interval or span.inf not in served))


def _joined(pieces: Iterable[tuple[sympy.Set, Policy]]) -> list[tuple[sympy.Set, Policy]]:
    found: list[tuple[sympy.Set, Policy]] = []
    for span, policy in pieces:
        if found and found[-1][1] == policy and (both := found[-1][0] | span).is_Interval:
            found[-1] = both, policy
        else:
            found.append((span, policy))
    return found
