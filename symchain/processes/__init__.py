"""Poisson and Bernoulli processes, Brownian motion, Gaussian processes, and martingales."""

from symchain.processes.bernoulli import BernoulliProcess
from symchain.processes.brownian import BrownianMotion
from symchain.processes.clocks import ExponentialClocks
from symchain.processes.gaussian import GaussianProcess
from symchain.processes.poisson import PoissonProcess
from symchain.processes.sums import random_sum

__all__ = [
    "BernoulliProcess",
    "BrownianMotion",
    "ExponentialClocks",
    "GaussianProcess",
    "PoissonProcess",
    "random_sum",
]
