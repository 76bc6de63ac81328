"""Markov decision processes."""

from symchain.applications.decisions.process import MDP
from symchain.applications.decisions.results import Plan

__all__ = ["MDP", "Plan"]
