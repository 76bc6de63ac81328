"""The Ising model on a graph."""

import itertools
from collections.abc import Hashable
from functools import cache
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.values import read_values
from symchain.errors import ModelError
from symchain.formats.objects import from_edges
from symchain.render.labels import quoted


def ising(graph: Any, beta: Any, field: Any = 0) -> dict[tuple[int, ...], sympy.Expr]:
    """The weight exp(β·(Σ J·x_u·x_v + field·Σ x_u)) of each tuple x of spins ±1, for `gibbs` or `metropolis_hastings`.

    `graph` is a NetworkX graph, or edges `(u, v)` or `(u, v, J)`. The spins are in the order in which the vertices are
    met, except that vertices named 0, 1, 2, ... are the positions in the tuple.

    >>> ising([("a", "b")], "beta")
    {(-1, -1): exp(beta), (-1, 1): exp(-beta), (1, -1): exp(-beta), (1, 1): exp(beta)}
    """
    table = from_edges(graph)
    sites = table.states.labels
    limits.check("states", 2 ** min(len(sites), 64), "The number of configurations", "Use gibbs_sampler")
    spot: list[Any] = list(sites) if set(sites) == set(range(len(sites))) else list(range(len(sites)))
    bonds: dict[Hashable, list[tuple[int, int]]] = {}
    for u, row in enumerate(table.rows):
        for v, strength in row.items():
            if table.rows[v].get(u, strength) != strength:
                pair = f"{quoted(sites[u])} and {quoted(sites[v])}"
                raise ModelError(f"The bond between {pair} differs in its two directions. Give it one strength.")
            if u <= v or u not in table.rows[v]:
                bonds.setdefault(strength, []).append((spot[u], spot[v]))
    coldness, *strengths = read_values([beta, field, *bonds])

    @cache
    def weight(*counts: int) -> sympy.Expr:
        return sympy.exp(sympy.expand_mul(coldness * sum(count * x for count, x in zip(counts, strengths))))

    return {
        x: weight(sum(x), *(sum(x[u] * x[v] for u, v in pairs) for pairs in bonds.values()))
        for x in itertools.product((-1, 1), repeat=len(sites))
    }
