"""Chains on infinitely many states, and branching processes."""

from symchain.countable.arguments import STATE
from symchain.countable.birthdeath import BirthDeath
from symchain.countable.branching import BranchingProcess
from symchain.countable.multitype import MultiTypeBranchingProcess
from symchain.countable.queues import Queue
from symchain.countable.runs import SuccessRuns
from symchain.countable.walks import RandomWalk

__all__ = ["STATE", "BirthDeath", "BranchingProcess", "MultiTypeBranchingProcess", "Queue", "RandomWalk", "SuccessRuns"]
