"""PageRank."""

from symchain.applications.ranking.surfer import pagerank

__all__ = ["pagerank"]
