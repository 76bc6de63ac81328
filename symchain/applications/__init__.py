"""What a course builds on finite chains: MCMC, PageRank, decision processes, hidden Markov models and fitting."""

from symchain.applications.mcmc import gibbs, metropolis_hastings
from symchain.applications.samplers import gibbs_sampler, metropolis_sampler

__all__ = ["gibbs", "gibbs_sampler", "metropolis_hastings", "metropolis_sampler"]
