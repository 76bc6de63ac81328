"""Exact, closed-form answers about Markov chains and the other processes of a first course in stochastic models."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, so `symchain --help` need not wait for SymPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
