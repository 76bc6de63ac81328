"""Worked solutions for MCMC, PageRank, decision processes, hidden Markov models and fitting."""
