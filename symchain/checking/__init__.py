"""Verdicts on typed answers."""

from symchain.checking.batches import check_all
from symchain.checking.keys import Key, check
from symchain.checking.steps import check_steps
from symchain.checking.verdicts import Verdict

__all__ = ["Key", "Verdict", "check", "check_all", "check_steps"]
