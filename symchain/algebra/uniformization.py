"""A law times exp(Qt) in balls, as a Poisson mixture of the steps of P = I + Q/rate.

No term is negative, so the smallest entries are as accurate as the largest, and a sparse generator stays sparse.
"""

from collections.abc import Mapping, Sequence

from flint import arb

from symchain.algebra.balls import working_bits
from symchain.algebra.fields import Element
from symchain.algebra.linear import Values, weighted_sum


def top_rate(totals: Sequence[Element]) -> Element:
    """An exact number that is above every holding rate."""
    return (max(total.upper() for total in totals) * arb(33) / 32).upper()


def uniformized(
    moves: Sequence[Mapping[int, Element]], totals: Sequence[Element], law: Values, time: Element
) -> Values:
    """Exactly the states in reach get a value. No entry of `law` may be negative."""
    rate = top_rate(totals)
    mean = rate * time
    # rate * P, so that the division is done once a step, in the weight.
    rows = [{**row, i: rate - total} for i, (row, total) in enumerate(zip(moves, totals))]
    mass, chance = sum(law.values()), (-mean).exp()
    weight, total, steps = chance, weighted_sum([(chance, law)]), 0
    while True:
        steps += 1
        reached = len(law)
        law = weighted_sum((value, rows[i]) for i, value in law.items())
        chance, weight = chance * mean / steps, weight * time / steps
        total = weighted_sum([(weight, law)], total)
        if len(law) == reached and steps > mean and steps % 4 == 0:
            tail = (mass * chance * mean / (steps + 1 - mean)).upper()  # the later chances fall geometrically
            if tail * arb(2) ** working_bits() <= min(value.upper() for value in total.values()):
                return {j: value + arb(0, tail) for j, value in total.items()}
