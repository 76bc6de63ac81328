"""Finite chains. Each topic is a module: functions of a `Kernel`, and the few methods that expose them."""

from symchain.chains.continuous import ContinuousChain
from symchain.chains.discrete import MarkovChain

__all__ = ["ContinuousChain", "MarkovChain"]
