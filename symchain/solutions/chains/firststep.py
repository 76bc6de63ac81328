"""First-step analysis: the equations for any quantity that is defined by conditioning on the next move."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import sympy

from symchain.chains.kernel import Kernel, Law
from symchain.render.formulas import equation
from symchain.render.names import Letter, name
from symchain.solutions.chains.phrases import let_by_state, mixture, unused
from symchain.solutions.derivation import Work, named_row
from symchain.solutions.systems import System, abridged, combination, eliminate, is_small, shown_equations

_SHORTEST_RUN = 3


def chances(kernel: Kernel, i: int) -> dict[int, sympy.Expr]:
    """The law of the next state. A continuous chain jumps."""
    if kernel.discrete:
        return {j: kernel.value(weight) for j, weight in sorted(kernel.row(i).items())}
    return {j: kernel.value(weight / kernel.totals[i]) for j, weight in sorted(kernel.moves[i].items())}


class FirstStep:
    """x(i) = source(i) + the mean of x at the next state, for each state of `unknown`; `boundary` gives the others."""

    def __init__(
        self,
        work: Work,
        kernel: Kernel,
        letter: Letter,
        unknown: Iterable[int],
        boundary: Callable[[int], sympy.Expr],
        source: Callable[[int], sympy.Expr] = lambda _: sympy.S.Zero,
        weights: Callable[[int], Mapping[int, sympy.Expr]] | None = None,
    ) -> None:
        self.work, self.kernel, self.letter = work, kernel, letter
        self.unknown, self.boundary, self.source = sorted(unknown), boundary, source
        self.weights = weights or (lambda i: chances(kernel, i))
        self._inside, self._direct = set(self.unknown), False

    def name(self, i: int) -> Any:
        return self.letter[self.kernel.states.labels[i]]

    def _terms(self, i: int) -> dict[Any, sympy.Expr]:
        weights = self.weights(i)
        known = (weight * self.boundary(j) for j, weight in weights.items() if j not in self._inside)
        return {1: sympy.Add(self.source(i), *known)} | {
            self.name(j): w for j, w in weights.items() if j in self._inside
        }

    def _shape(self, i: int) -> Any:
        """What an equation has in common with its neighbours', if the states are consecutive whole numbers."""
        labels: Sequence[Any] = self.kernel.states.labels
        weights = self.weights(i)
        if any(type(labels[j]) is not int for j in (i, *weights)) or not self._inside.issuperset(weights):
            return i
        offsets = tuple((labels[j] - labels[i], weight) for j, weight in weights.items())
        return labels[i] - i, self.source(i), offsets

    def equations(self) -> list[Any]:
        """A run of equations that differ only by a shift of the index is written once."""
        if len(self.unknown) <= 6 or len(self.unknown) > 2_000:
            return [
                i if i is ... else equation(self.name(i), combination(self._terms(i))) for i in abridged(self.unknown)
            ]
        index, found = unused(self.work, "ijm"), []
        for (_, shape), group in groupby(
            enumerate(self.unknown), lambda pair: (pair[1] - pair[0], self._shape(pair[1]))
        ):
            run = [i for _, i in group]
            if len(run) < _SHORTEST_RUN:
                found += [equation(self.name(i), combination(self._terms(i))) for i in run]
                continue
            low, high = self.kernel.labels([run[0], run[-1]])
            terms = {1: shape[1]} | {self.letter[index + shift]: weight for shift, weight in shape[2]}
            found.append(
                equation(self.letter[index], combination(terms), note=["for ", (index >= low) & (index <= high)])
            )
        return abridged(found, shown_equations(self.kernel.moves[i] for i in self.unknown))

    def solve(self, value: Callable[[int], sympy.Expr], wanted: Collection[int] = (), stated: bool = True) -> None:
        """Display the equations, which end the sentence begun, and solve them. `value` is the solver's answer.

        `stated` tells that the conclusion will state the value that is wanted, if there is just one.
        """
        work = self.work
        let_by_state(work, self.kernel, self.letter, value)
        work.define(*self.equations())
        system: System = {self.name(i): self._terms(i) for i in self.unknown[:50]}
        if is_small(system):
            answer = self.name(*wanted) if stated and len(wanted) == 1 else None
            eliminate(work, system, [self.name(i) for i in wanted], answer)
            self._direct = len(wanted) == 1 and self.name(*wanted) in system
        else:
            work.add(f"These {len(self.unknown):,} linear equations have one solution, which elimination gives.")

    def conclude(self, law: Law | None, subject: Any, over: Sequence[int] | None = None) -> None:
        """The answer from a starting law, or from every state of `over`."""
        work, kernel = self.work, self.kernel
        if law is None:
            places = range(kernel.size) if over is None else over
            work.unknowns |= {kernel.states.labels[i]: self.name(i) for i in places}
            work.conclude(named_row(list(map(self.name, places)), self.letter.whole))
        elif len(law) > 1:
            work.conclude(subject, mixture(kernel, law, self.name), lead="Averaging over the starting law,")
        else:
            (i,) = law
            terms = self._terms(i) if self._direct else {}
            last = len(terms) > 1 and self.name(i) not in terms and not any(i in kernel.moves[j] for j in self.unknown)
            work.conclude(self.name(i), *[combination(terms)] * last)


def general(letter: str, discrete: bool, source: str = "") -> Any:
    """The pattern of the equations."""
    if discrete:
        return name(rf"{letter}_i = {source and source + ' + '}\sum_j p_{{ij}} {letter}_j")
    return name(rf"{letter}_i = {source and source + '/q_i + '}\sum_{{j \ne i}} (q_{{ij}}/q_i) {letter}_j")
