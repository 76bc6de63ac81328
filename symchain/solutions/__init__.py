r"""Worked solutions as data.

A derivation is one function, in the subpackage named after the query's own (`chains`, `countable`, ...), which is
loaded when one of its queries is first explained:

    @explains(BirthDeath.extinction_probability)
    def extinction(work: Work, model: BirthDeath, start: Any) -> None:
        u = Letter("u")
        work.let(u[start], ...)                            # the value of a name, by which tests check each equation
        work.say(*words("From state $i$,"))                # begins a step: strings are words, all else mathematics
        work.show(equation(u[1], plus(times(a, u[2]), b)))
        work.conclude(u[start])                            # "Hence", and the query's own answer in a box

It gets the query's arguments by name, defaults included. `work.result` is the query's answer. If there is none,
`work.refusal` is the error, and the derivation shows why and ends with `work.deny(...)`.
`render.names` and `render.formulas` write the mathematics, and `systems.eliminate` shows a linear solve.
"""

from symchain.solutions.derivation import Derivation, Step, Work
from symchain.solutions.registry import NoDerivation, explain, explains

__all__ = ["Derivation", "NoDerivation", "Step", "Work", "explain", "explains"]
