"""Answers with labels. They carry the region on which they hold."""

from symchain.results.distribution import Distribution
from symchain.results.index import Index
from symchain.results.matrix import Matrix
from symchain.results.vector import Vector

__all__ = ["Distribution", "Index", "Matrix", "Vector"]
