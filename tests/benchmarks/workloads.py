"""Seeded problems, as a user would hand them over: rows of fractions or text, and one question."""

import tempfile
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial

from symchain.formats.paths import read_table
from tests.benchmarks.contenders import METHODS, storm_file
from tests.benchmarks.timing import Comparison


@dataclass
class Problem:
    """The question is the "stationary" mass of the start, the hitting "time" or "probability" of the target, or the
    entry from the start to the target of a "power" P^n or an "exponential" exp(Qt)."""

    question: str
    rows: list = field(default_factory=list)
    start: int = 0
    target: int = 0
    parameters: tuple = ()
    file: str = ""  # a DRN file in place of the rows, with `label` as the target
    label: str = ""
    digits: int = 0  # for the numeric fallback, in which the time is 1
    textbook: bool = False  # a whole small model, which sympy.stats is given

    @property
    def point(self):
        """Where formulas are compared."""
        times = {"power": {"n": 7}, "exponential": {"t": Fraction(1, 3)}}.get(self.question, {})
        return {name: Fraction(1, 11 + 2 * place) for place, name in enumerate(self.parameters)} | times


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


def banded(source, size):
    """Steps of up to two either way, whose probabilities are shuffled at each state."""
    entries = ["p/3", "2*p/3", "(1-p)/2", "(1-p)/2"]
    inner = [dict(zip((i - 2, i - 1, i + 1, i + 2), source.sample(entries, 4))) for i in range(2, size - 2)]
    rows = [{0: "1"}, {0: "1"}, *inner, {size - 1: "1"}, {size - 1: "1"}]
    return Problem("probability", rows, start=size // 2, target=size - 1, parameters=("p",))


def scattered(entries, source, size):
    """Each state has these entries, in any order, to states anywhere."""
    count = len(entries)
    rows = [dict(zip(neighbours(source, i, size, count - 1), source.sample(entries, count))) for i in range(size)]
    return Problem("stationary", rows, parameters=tuple(entries[:-1]))


def all_symbols(_source, size):
    rows = [{j: f"p{i}{j}" for j in range(size) if j != i} for i in range(size)]
    names = tuple(name for row in rows for name in row.values())
    return Problem("stationary", [row | {i: "1-" + "-".join(row.values())} for i, row in enumerate(rows)], 0, 0, names)


def power(source, size):
    return Problem("power", dense(source, size).rows, target=1)


def exponential(source, size):
    rows = [{j: Fraction(source.randint(1, 20)) for j in range(size) if j != i} for i in range(size)]
    return Problem("exponential", [row | {i: -sum(row.values())} for i, row in enumerate(rows)], target=1)


def walk_power(_source, size):
    rows = [{max(i - 1, 0): "1-p", min(i + 1, size - 1): "p"} for i in range(size)]
    return Problem("power", rows, target=1, parameters=("p",))


def queue_exponential(_source, size):
    rows = [{j: rate for j, rate in ((i - 1, "b"), (i + 1, "a")) if 0 <= j < size} for i in range(size)]
    rows = [row | {i: "-" + "-".join(row.values())} for i, row in enumerate(rows)]
    return Problem("exponential", rows, target=1, parameters=("a", "b"))


def changed(maker, **changes):
    return lambda source, size: replace(maker(source, size), **changes)


in_p, in_pq, in_pqr = (partial(scattered, [*names, "-".join(["1", *names])]) for names in ("p", "pq", "pqr"))

# A name with a place for the size: the maker, the size for warming up, the rising sizes, and the ratio aimed at.
WORKLOADS = {
    "stationary law, dense rational, {} states": (dense, 4, [200, 350, 500], 2),
    "stationary law, sparse rational, {} states": (sparse, 5, [1000, 3000, 10_000], 30),
    "hitting time, square grid of side {}": (grid, 2, [32, 55, 100], 30),
    "gambler's ruin in p, {} states": (ruin, 4, [200, 500, 1000], 30),
    "hitting probability in p, banded, {} states": (banded, 6, [200, 1000], 30),
    "stationary law in p, sparse, {} states": (in_p, 4, [200, 500], 30),
    "stationary law in p and q, sparse, {} states": (in_pq, 5, [15, 30, 60, 100], 20),
    "stationary law in p, q and r, sparse, {} states": (in_pqr, 6, [15, 30, 60], 20),
    "stationary law, every entry a symbol, {} states": (all_symbols, 2, [5, 6, 7], 10),
    "entry of P^n, dense rational, {} states": (power, 2, [3, 4, 50], 20),
    "entry of exp(Qt), dense rational, {} states": (exponential, 2, [3, 4, 50], 20),
    "entry of P^n, walk in p, {} states": (walk_power, 2, [3, 4, 8], 20),
    "entry of exp(Qt), queue in two rates, {} states": (queue_exponential, 2, [3, 4, 8], 20),
    "exp(Q) to 50 digits, dense, {} states": (changed(exponential, digits=50), 2, [50], 10),
    "stationary law to 50 digits, dense, {} states": (changed(dense, digits=50), 2, [50], 10),
    "textbook stationary law, rational, {} states": (changed(dense, textbook=True), 3, [2, 4, 6], 10),
    "textbook stationary law in p and q, {} states": (changed(in_pq, textbook=True), 5, [4, 6], 10),
    "textbook gambler's ruin in p, {} states": (changed(ruin, textbook=True), 3, [4, 6], 10),
}


def generated(scale=1):
    for family, (maker, tiny, sizes, goal) in WORKLOADS.items():
        for size in (round(size * scale) if size >= 15 else size for size in sizes):
            makers = (partial(_sized, maker, count) for count in (size, tiny))
            yield Comparison(family.format(f"{size:,}"), *makers, METHODS, goal, family=family)


def _sized(maker, size, source):
    return maker(source, size)


def published(path):
    """The goal is twice Storm's speed with parameters, and at least its speed without."""
    is_parametric = "parametric" in path.read_text()[:200]
    tiny = partial(_as_file, ruin if is_parametric else grid)
    return Comparison(f"{path.stem}, from the file", lambda _: from_file(path), tiny, METHODS, 1 + is_parametric)


def _as_file(maker, source):
    """So that every program has read a file of the same kind before it is timed."""
    return from_file(storm_file(maker(source, 4), _scratch().name)[0])


@cache
def _scratch():
    return tempfile.TemporaryDirectory()


def from_file(path):
    """The probability, from state 0, of the first label in a DRN file that is not Storm's own."""
    table = read_table(path)
    label = next(name for name in table.labels if name not in ("init", "deadlock"))
    return Problem("probability", parameters=tuple(map(str, table.parameters)), file=str(path), label=label)
