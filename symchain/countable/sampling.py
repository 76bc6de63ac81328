"""Random paths and their plots. A generation is drawn at a cost that hardly grows with its size."""

import random
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import sympy

from symchain.algebra.values import read_count
from symchain.chains.simulation import seeded
from symchain.errors import LimitError
from symchain.render import plots

Outcome = TypeVar("Outcome")
_MOST_PARENTS = 10**12  # floats could not share out many more fairly
_FEW_TRIALS = 16


def binomial(source: random.Random, trials: int, chance: float) -> int:
    """The middle one of the trials' uniform numbers has a beta law, and settles half of them."""
    successes = 0
    while trials > _FEW_TRIALS:
        rank = (trials + 1) // 2
        middle = source.betavariate(rank, trials + 1 - rank)
        if middle < chance:
            successes, trials, chance = successes + rank, trials - rank, (chance - middle) / (1 - middle)
        else:
            trials, chance = rank - 1, chance / middle
    return successes + sum(source.random() < chance for _ in range(trials))


def shared_out(
    source: random.Random, parents: int, law: Iterable[tuple[Outcome, float]]
) -> Iterator[tuple[Outcome, int]]:
    """How many parents have each outcome. The law gives each its chance given that no earlier one occurred."""
    if parents > _MOST_PARENTS:
        raise LimitError(f"A simulated generation has over {_MOST_PARENTS:,} members. Ask for fewer generations.")
    outcomes = iter(law)
    while parents:
        outcome, chance = next(outcomes)
        count = binomial(source, parents, chance)
        parents -= count
        yield outcome, count


def plot_paths(model: Any, end: sympy.Expr, start: Any, count: int, seed: Any, ax: plots.Axes | None) -> plots.Axes:
    source = seeded(seed)
    seeds = [source.random() for _ in range(read_count(count, "The number of paths"))]
    if model.continuous:
        paths = [[*path, (float(end), path[-1][1])] for path in (model.simulate(end, start, seed) for seed in seeds)]
    else:
        paths = [list(enumerate(model.simulate(end + 1, start, seed))) for seed in seeds]
    return plots.staircases(plots.axes(ax, "time" if model.continuous else "steps", "state"), paths)
