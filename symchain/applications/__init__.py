"""What a course builds on finite chains: MCMC, PageRank, decision processes, hidden Markov models and fitting."""

from symchain.applications.decisions import MDP
from symchain.applications.fitting import compare_orders, fit, fit_counts, fit_generator
from symchain.applications.hidden import HiddenMarkovModel
from symchain.applications.mcmc import gibbs, metropolis_hastings
from symchain.applications.ranking import pagerank
from symchain.applications.samplers import gibbs_sampler, metropolis_sampler

__all__ = [
    "MDP",
    "HiddenMarkovModel",
    "compare_orders",
    "fit",
    "fit_counts",
    "fit_generator",
    "gibbs",
    "gibbs_sampler",
    "metropolis_hastings",
    "metropolis_sampler",
    "pagerank",
]
