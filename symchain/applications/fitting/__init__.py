"""Chains fitted to data by maximum likelihood, and tests of their order."""

from symchain.applications.fitting.discrete import Fit, fit, fit_counts
from symchain.applications.fitting.orders import OrderComparison, compare_orders
from symchain.applications.fitting.testing import OrderTest
from symchain.applications.fitting.timed import GeneratorFit, fit_generator

__all__ = [
    "Fit",
    "GeneratorFit",
    "OrderComparison",
    "OrderTest",
    "compare_orders",
    "fit",
    "fit_counts",
    "fit_generator",
]
