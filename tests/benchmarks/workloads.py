"""Seeded problems, as a user would hand them over: rows of fractions or text, and one question."""

import random
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial


@dataclass
class Problem:
    question: str  # "stationary" at the start, or the hitting "time" or "probability" of the target
    rows: list = field(default_factory=list)
    start: int = 0
    target: int = 0
    parameters: tuple = ()
    file: str = ""  # a DRN file in place of the rows, with `label` as the target
    label: str = ""

    @property
    def point(self):
        """Where formulas are compared."""
        return {name: Fraction(1, 11 + 2 * place) for place, name in enumerate(self.parameters)}


def weighted(source, targets):
    weights = {j: source.randint(1, 20) for j in targets}
    total = sum(weights.values())
    return {j: Fraction(weight, total) for j, weight in weights.items()}


def neighbours(source, i, size, extra):
    """The next state on a ring, which keeps the chain irreducible, and some others."""
    following = (i + 1) % size
    return [following, *[j for j in source.sample(range(size), extra + 2) if j not in (i, following)][:extra]]


def dense(source, size):
    return Problem("stationary", [weighted(source, range(size)) for _ in range(size)])


def sparse(source, size):
    return Problem("stationary", [weighted(source, neighbours(source, i, size, 2)) for i in range(size)])


def grid(source, side):
    def around(x, y):
        steps = ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))
        return [a * side + b for a, b in steps if 0 <= a < side and 0 <= b < side]

    rows = [weighted(source, around(x, y)) for x in range(side) for y in range(side)]
    return Problem("time", rows, target=side * side - 1)


def ruin(_source, size):
    rows = [{i: "1"} if i in (0, size - 1) else {i - 1: "1-p", i + 1: "p"} for i in range(size)]
    return Problem("probability", rows, start=size // 2 - 1, target=size - 1, parameters=("p",))


def two_parameters(source, size):
    rows = [dict(zip(neighbours(source, i, size, 2), source.sample(["p", "q", "1-p-q"], 3))) for i in range(size)]
    return Problem("stationary", rows, parameters=("p", "q"))


def all_symbols(_source, size):
    rows = [{j: f"p{i}{j}" for j in range(size) if j != i} for i in range(size)]
    names = tuple(name for row in rows for name in row.values())
    return Problem("stationary", [row | {i: "1-" + "-".join(row.values())} for i, row in enumerate(rows)], 0, 0, names)


# name: (maker, size, the size for warming up)
WORKLOADS = {
    "stationary law, dense rational, 100 states": (dense, 100, 4),
    "stationary law, dense rational, 250 states": (dense, 250, 4),
    "stationary law, sparse rational, 1,000 states": (sparse, 1000, 5),
    "hitting time, 30 x 30 grid": (grid, 30, 2),
    "gambler's ruin in p, 200 states": (ruin, 200, 4),
    "stationary law in p and q, sparse, 16 states": (two_parameters, 16, 4),
    "stationary law in p and q, sparse, 25 states": (two_parameters, 25, 4),
    "stationary law, every entry a symbol, 5 states": (all_symbols, 5, 2),
}


def generated(seed):
    """For each workload, a maker of the problem and a maker of a tiny one like it."""
    return {
        name: [partial(maker, random.Random(seed), size) for size in sizes]
        for name, (maker, *sizes) in WORKLOADS.items()
    }


def from_file(path):
    """The probability, from state 0, of the first label in a DRN file that is not Storm's own."""
    import symchain as sc

    chain = sc.read(path)
    label = next(name for name in chain.labels if name not in ("init", "deadlock"))
    return Problem("probability", parameters=tuple(map(str, chain.parameters)), file=str(path), label=label)
