"""Hidden Markov models."""

from symchain.applications.hidden.model import HiddenMarkovModel
from symchain.applications.hidden.results import Decoding, Laws, Run

__all__ = ["Decoding", "HiddenMarkovModel", "Laws", "Run"]
