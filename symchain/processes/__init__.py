"""Poisson and Bernoulli processes, Brownian motion, Gaussian processes, and martingales."""

from symchain.processes.bernoulli import BernoulliProcess
from symchain.processes.brownian import BrownianMotion
from symchain.processes.clocks import ExponentialClocks
from symchain.processes.martingales import doob_martingale, is_martingale, martingale_drift
from symchain.processes.poisson import PoissonProcess
from symchain.processes.products import IndependentProduct
from symchain.processes.regression import GaussianProcess
from symchain.processes.stopping import optional_stopping
from symchain.processes.sums import random_sum
from symchain.processes.urns import PolyaUrn

__all__ = [
    "BernoulliProcess",
    "BrownianMotion",
    "ExponentialClocks",
    "GaussianProcess",
    "IndependentProduct",
    "PoissonProcess",
    "PolyaUrn",
    "doob_martingale",
    "is_martingale",
    "martingale_drift",
    "optional_stopping",
    "random_sum",
]
