"""Exact, closed-form answers about Markov chains."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symchain import limits
from symchain.errors import LimitError, ModelError, NoAnswerError, NoClosedFormError, ParseError, SymchainError

if TYPE_CHECKING:
    from symchain import models
    from symchain.chains import ContinuousChain, MarkovChain
    from symchain.display import latex, pretty
    from symchain.distances import total_variation
    from symchain.files import read
    from symchain.results import Distribution, Matrix, Vector

# Loaded on first use, so that `symchain --help` need not wait for SymPy.
_HOMES = {
    "ContinuousChain": "chains",
    "Distribution": "results",
    "MarkovChain": "chains",
    "Matrix": "results",
    "Vector": "results",
    "latex": "display",
    "plot": "plotting",
    "pretty": "display",
    "read": "files",
    "total_variation": "distances",
    "BirthDeath": "countable",
    "Queue": "countable",
    "RandomWalk": "countable",
    "SuccessRuns": "countable",
    "BranchingProcess": "countable",
    "MultiTypeBranchingProcess": "countable",
    "PoissonProcess": "processes",
    "BernoulliProcess": "processes",
    "ExponentialClocks": "processes",
    "random_sum": "processes",
    "BrownianMotion": "processes",
    "GaussianProcess": "processes",
    "PolyaUrn": "processes",
    "IndependentProduct": "processes",
    "is_martingale": "processes",
    "martingale_drift": "processes",
    "doob_martingale": "processes",
    "optional_stopping": "processes",
    "metropolis_hastings": "applications",
    "metropolis_sampler": "applications",
    "gibbs": "applications",
    "gibbs_sampler": "applications",
    "pagerank": "applications",
    "MDP": "applications",
    "HiddenMarkovModel": "applications",
    "fit": "applications",
    "fit_counts": "applications",
    "fit_generator": "applications",
    "compare_orders": "applications",
    "explain": "solutions",
    "Derivation": "solutions",
    "check": "checking",
    "check_steps": "checking",
    "check_all": "checking",
    "Verdict": "checking",
    "read_sheet": "sheets",
}

__all__ = [
    "ContinuousChain",
    "Distribution",
    "LimitError",
    "MarkovChain",
    "Matrix",
    "ModelError",
    "NoAnswerError",
    "NoClosedFormError",
    "ParseError",
    "SymchainError",
    "Vector",
    "latex",
    "limits",
    "models",
    "pretty",
    "read",
    "total_variation",
]


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module("symchain.models")
    if name not in _HOMES:
        raise AttributeError(f"module 'symchain' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"symchain.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return __all__
