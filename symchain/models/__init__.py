"""The named models of a first course."""

from symchain.models.counts import coupon_collector, ehrenfest, gamblers_ruin, moran, wright_fisher
from symchain.models.grids import gridworld
from symchain.models.spins import ising
from symchain.models.words import patterns

__all__ = ["coupon_collector", "ehrenfest", "gamblers_ruin", "gridworld", "ising", "moran", "patterns", "wright_fisher"]
