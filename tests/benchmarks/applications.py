"""PageRank against NetworkX, and fitting against counting the pairs in plain Python."""

from collections import Counter
from functools import partial
from itertools import pairwise

import networkx

import symchain as sc
from tests.benchmarks.timing import Comparison, timed

DIGITS = 6


def web(source, pages):
    """Ten links a page, most of them to a few popular pages. One page in twenty has none."""
    return {i: list({int(pages * source.random() ** 3) for _ in range(11)}) if i % 20 else [] for i in range(pages)}


def ranked(links, as_graph=False):
    links = networkx.DiGraph(links) if as_graph else links
    seconds, ranks = timed(lambda: sc.pagerank(links, digits=DIGITS).to_dict())
    return seconds, ranks[1]


def ranked_by_networkx(links, as_graph=False):
    """Its tolerance is for each page, and the default stops after two digits."""
    graph = networkx.DiGraph(links) if as_graph else None
    tolerance = 10**-DIGITS / len(links)
    seconds, ranks = timed(lambda: networkx.pagerank(graph or networkx.DiGraph(links), tol=tolerance))
    return seconds, ranks[1]


def observations(source, length):
    return source.choices("ACGT", [4, 3, 2, 1], k=length)


def fitted(sequence):
    return timed(lambda: sc.fit(sequence).chain.matrix["A", "C"])


def counted(sequence):
    seconds, pairs = timed(lambda: Counter(pairwise(sequence)))
    return seconds, pairs["A", "C"] / sum(pairs["A", letter] for letter in "ACGT")


COMPARISONS = [
    *(
        Comparison(
            f"PageRank to {DIGITS} digits, a million links, from {form}",
            partial(web, pages=100_000),
            partial(web, pages=100),
            {"symchain": [partial(ranked, as_graph=flag)], "NetworkX": [partial(ranked_by_networkx, as_graph=flag)]},
            tolerance=1e-5,
        )
        for form, flag in (("lists", False), ("a NetworkX graph", True))
    ),
    Comparison(
        "fit to a million observations",
        partial(observations, length=10**6),
        partial(observations, length=500),
        {"symchain": [fitted], "counting pairs": [counted]},
        goal=None,
        tolerance=1e-12,
    ),
]
