"""Named chains whose state is a count from 0 to N."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from symchain.algebra.conditions import Condition, as_list
from symchain.algebra.numbers import Rational, rounding_error
from symchain.algebra.values import read_count, read_values
from symchain.chains import MarkovChain
from symchain.errors import ModelError
from symchain.formats.table import Table, check_size
from symchain.results import Index


def _size(N: Any) -> int:
    size = read_count(N, "N")
    if size < 1:
        raise ModelError("N must be at least 1.")
    check_size(size + 1, 0)
    return size


def _on_counts(size: int, row: Callable[[int], Mapping[int, Any]], assume: Any = None) -> MarkovChain:
    rows = [{j: value for j, value in row(i).items() if 0 <= j <= size} for i in range(size + 1)]
    return MarkovChain(Table(Index(range(size + 1)), rows), assume=assume)


def gamblers_ruin(N: int, p: Any = "1/2", q: Any = None, assume: Any = None) -> MarkovChain:
    """A fortune on 0..N that rises by 1 with probability p and falls with q = 1 - p, until it is 0 or N.

    If `q` is given, the fortune stays put with the rest of the probability.

    >>> gamblers_ruin(3, "p").hitting_probability(3, start=1)
    p**2/(p**2 - p + 1)
    """
    if read_values([N])[0].free_symbols:
        raise ModelError(f"N is {N}. For a symbol there, ask RandomWalk(p).hitting_probability(N, start, avoid=0).")
    size = _size(N)
    up, *rest = read_values([p] if q is None else [p, q])
    down = rest[0] if rest else 1 - up
    stay = 1 - up - down
    if stay.is_Rational and abs(stay) < rounding_error(p) + rounding_error(q):
        up, down, stay = p, q, 0  # floats that sum to 1 but for rounding are mended as in any row
    return _on_counts(size, lambda i: {i: 1} if i in (0, size) else {i - 1: down, i: stay, i + 1: up}, assume)


def ehrenfest(N: int) -> MarkovChain:
    """The number of N balls in one of two urns, when at each step a random ball changes urn.

    >>> ehrenfest(4).mean_return_time(0)
    16
    """
    size = _size(N)
    return _on_counts(size, lambda i: {i - 1: Rational(i, size), i + 1: Rational(size - i, size)})


def coupon_collector(N: int) -> MarkovChain:
    """The number of the N equally likely kinds of coupon that have been collected.

    >>> coupon_collector(3).mean_hitting_time(3, start=0)
    11/2
    """
    size = _size(N)
    return _on_counts(size, lambda i: {i: Rational(i, size), i + 1: Rational(size - i, size)})


def wright_fisher(N: int) -> MarkovChain:
    """The copies of an allele among N genes, when each generation is drawn from the last with replacement.

    >>> wright_fisher(4).hitting_probability(4, start=1)
    1/4
    """
    size = _size(N)
    check_size(size + 1, (size + 1) ** 2 * max(1, size // 200))  # an entry has about N digits

    def row(i: int) -> dict[int, Rational]:
        share = Rational(i, size)
        return {j: math.comb(size, j) * share**j * (1 - share) ** (size - j) for j in range(size + 1)}

    return _on_counts(size, row)


def moran(N: int, fitness: Any = 1, assume: Any = None) -> MarkovChain:
    """The mutants among N, when one individual chosen by fitness reproduces and one chosen uniformly dies.

    >>> moran(2, fitness="r").hitting_probability(2, start=1)
    r/(r + 1)
    """
    size = _size(N)
    (r,) = read_values([fitness])
    if r.is_number and not r.is_positive:
        raise ModelError(f"The fitness is {r}. It must be positive.")

    def row(i: int) -> dict[int, sympy.Expr]:
        if i in (0, size):
            return {i: sympy.S.One}
        down = sympy.Rational(i * (size - i), size) / (r * i + size - i)
        return {i - 1: down, i: 1 - (1 + r) * down, i + 1: r * down}

    return _on_counts(size, row, [Condition(r, ">"), *as_list(assume)])
