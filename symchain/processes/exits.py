"""What a process can do until it first reaches some states."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition
from symchain.algebra.exponentials import logarithm
from symchain.algebra.powerseries import is_polynomial
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import stretches
from symchain.algebra.terms import at, pieces, varies
from symchain.caching import cached_property
from symchain.countable import SuccessRuns
from symchain.countable.base import CountableChain
from symchain.errors import ModelError, NoAnswerError
from symchain.processes import extremes
from symchain.processes.arguments import TIME, VALUE, Reading
from symchain.processes.brownian import BrownianMotion
from symchain.processes.candidates import Candidate
from symchain.processes.counting import Counting
from symchain.processes.dynamics import Jumps, Offspring
from symchain.processes.geometric import GeometricProcess
from symchain.processes.rates import dies_away
from symchain.render.printers import as_text
from symchain.results.laws import InCase

ZERO, ONE, oo = sympy.S.Zero, sympy.S.One, sympy.oo


@dataclass(frozen=True)
class Journey:
    """From `start` until the time T of the first visit to a stopping state, in one case."""

    candidate: Candidate
    case: Case
    start: Any
    exits: Sequence[Any]
    """The states at which it may stop."""
    inside: Any
    """Those before: positions of a finite chain, or else a span."""

    @property
    def process(self) -> Any:
        return self.candidate.process

    @property
    def open_side(self) -> int:
        """1 or -1 if the process can go arbitrarily far that way before T, and else 0."""
        return 0

    def f(self, state: Any) -> sympy.Expr:
        if self.candidate.is_finite:
            return self.case.applied(self.candidate.formulas[self.process._kernel.states.position(state)])
        return at(self.case.applied(self.candidate.formulas[0]), VALUE, state)

    def chance(self, exits: Sequence[Any]) -> sympy.Expr:
        """The probability of stopping at one of these."""
        raise NotImplementedError

    def mean_time(self) -> sympy.Expr:
        raise NotImplementedError

    @cached_property
    def is_sure(self) -> bool:
        return self.case.holds(self.chance(self.exits), "==", 1)

    def has_light_tail(self) -> bool:
        """Whether T has all moments, and the process moves at a bounded speed."""
        return self.is_sure

    def escapes(self) -> bool:
        """Whether the process tends to infinity whenever it never stops."""
        return False

    def values(self) -> list[sympy.Expr]:
        """f as formulas, which cover the states up to T."""
        raise NotImplementedError


class AtOnce(Journey):
    """The start is a stopping state."""

    def chance(self, exits: Sequence[Any]) -> sympy.Expr:
        return ONE

    def mean_time(self) -> sympy.Expr:
        return ZERO


class OnChain(Journey):
    def chance(self, exits: Sequence[Any]) -> sympy.Expr:
        others = [state for state in self.exits if state not in exits]
        return (
            self.case.resolved(self.process.hitting_probability(list(exits), self.start, others or None))
            if exits
            else ZERO
        )

    def mean_time(self) -> sympy.Expr:
        return self.case.resolved(self.process.mean_hitting_time(list(self.exits), self.start))

    def values(self) -> list[sympy.Expr]:
        return list(map(self.f, [*self.process._kernel.labels(self.inside), *self.exits]))


class OnLine(Journey):
    @property
    def open_side(self) -> int:
        low, high = self.inside
        return 1 if high is oo else -1 if low is -oo or (low == 0 and self.is_scaled) else 0

    @property
    def is_scaled(self) -> bool:
        return isinstance(self.process, GeometricProcess)

    def values(self) -> list[sympy.Expr]:
        return [self.f(sympy.exp(VALUE) if self.is_scaled else VALUE)]


class Diffusing(OnLine):
    def _relative(self, levels: Sequence[sympy.Expr]) -> tuple[Case, sympy.Expr, sympy.Expr, sympy.Tuple]:
        motion = self.process._motion if self.is_scaled else self.process
        gaps = (logarithm(level / self.start) if self.is_scaled else level - self.start for level in levels)
        return self.case, self.case.applied(motion.drift), self.case.applied(motion.variance), sympy.Tuple(*gaps)

    def chance(self, exits: Sequence[Any]) -> sympy.Expr:
        others = self._relative([level for level in self.exits if level not in exits])[3]
        return self.case.resolved(extremes.hitting_chance(*self._relative(exits), others))

    def mean_time(self) -> sympy.Expr:
        return InCase(self.case, extremes.hitting_time(*self._relative(self.exits)), False).moment(1)

    def has_light_tail(self) -> bool:
        return not self.open_side or self.mean_time() is not oo

    def escapes(self) -> bool:
        return True


class Stepping(OnLine):
    """A chain on the integers."""

    @cached_property
    def _model(self) -> Any:
        return self.process._with(_case=replace(self.case, path={}))

    def chance(self, exits: Sequence[Any]) -> sympy.Expr:
        others = [state for state in self.exits if state not in exits]
        return self.case.resolved(self._model.hitting_probability(list(exits), self.start, *[others] * bool(others)))

    def mean_time(self) -> sympy.Expr:
        return self.case.resolved(self._model.mean_hitting_time(list(self.exits), self.start))

    def has_light_tail(self) -> bool:
        dynamics = self.candidate.dynamics
        assert isinstance(dynamics, Jumps)
        if not self.open_side:
            return self.is_sure
        return not any(varies(x, VALUE) for x in dynamics.far(self.case, self.open_side)) and self.mean_time() is not oo

    def escapes(self) -> bool:
        """A state that it came back to for ever would lead to the stop."""
        dynamics = self.candidate.dynamics
        assert isinstance(dynamics, Jumps)
        inward = sympy.Add(*(weight for following, weight in dynamics.moves if following == VALUE - self.open_side))
        for low, high, formula in pieces(self.case, inward, VALUE, *self.inside):
            ends = (Condition(gap, ">=") for gap in (VALUE - low, high - VALUE) if not gap.has(oo))
            if self.case.assuming(*ends).signs(formula) != Sign.POSITIVE:
                return False
        return True


class Climbing(OnLine):
    """A Poisson or Bernoulli process."""

    def _wait(self) -> InCase:
        return self.process._with(_case=self.case).arrival_time(self.exits[0] - self.start).within(self.case)

    def chance(self, exits: Sequence[Any]) -> sympy.Expr:
        return self._wait().given.mass

    def mean_time(self) -> sympy.Expr:
        return self._wait().moment(1)

    @cached_property
    def is_sure(self) -> bool:
        return not dies_away(self.case, self.case.applied(self.process._stream.args[0]), ZERO)

    def has_light_tail(self) -> bool:
        *_, (_, _, late) = stretches(self.case, self.process._stream.args[0], TIME, ZERO, oo)
        return self.is_sure and is_polynomial(late, TIME)


class Dying(OnLine):
    """A branching process, until it dies out."""

    def chance(self, exits: Sequence[Any]) -> sympy.Expr:
        return self.case.resolved(self.process.extinction_probability(self.start))

    def has_light_tail(self) -> bool:
        return False

    def escapes(self) -> bool:
        return self.case.holds(self.process.offspring.within(self.case).density(ZERO), ">")


def read_states(candidate: Candidate, start: Any, stop: Any) -> tuple[Case, Any, list[Any]]:
    """Where nothing orders symbolic states, their symbols are taken to be positive, with the start in the middle."""
    if candidate.is_finite:
        index = candidate.process._kernel.states
        return (
            candidate.case,
            index.labels[index.position(start)],
            candidate.process._kernel.labels(sorted(index.positions(stop))),
        )
    stop = list(stop) if isinstance(stop, set | frozenset | list | tuple) else [stop]
    reading, dynamics = Reading(candidate.case, start, stop), candidate.dynamics
    first, *levels = states = [reading.value(state) for state in (start, *stop)]
    for state in states:
        reading.case = reading.case.assuming(whole=state.free_symbols if dynamics.whole else ())
        complaint = f"{as_text(state)} is not a state of this process."
        if dynamics.whole and not reading.case.is_whole(state):
            raise ModelError(complaint)
        for gap in (state - dynamics.support[0], dynamics.support[1] - state):
            if not gap.has(oo):
                reading.require(gap, ">=" if dynamics.whole else ">", complaint)
    typical = {x: sympy.Integer(10**6) for level in levels for x in level.free_symbols}
    typical |= dict.fromkeys(first.free_symbols, sympy.Integer(10**3))
    levels.sort(key=lambda level: (level.xreplace(typical), str(level)))
    if len(levels) <= 2:
        sides = (
            [-1, 1] if len(levels) == 2 else [1 if (level - first).xreplace(typical) > 0 else -1 for level in levels]
        )
        for side, level in zip(sides, levels):
            if reading.case.signs(side * (level - first)).satisfies(">") is None:
                reading.require(side * (level - first), ">", "The start and the stopping states cannot be so ordered.")
    return reading.case, first, levels


def journey(candidate: Candidate, case: Case, start: Any, stop: Sequence[Any]) -> Journey:
    process, dynamics = candidate.process, candidate.dynamics
    if not stop:
        raise ModelError("stop is empty. Give the states at which to stop.")
    if start in stop or (not candidate.is_finite and any(case.is_zero(level - start) for level in stop)):
        return AtOnce(candidate, case, start, [start], ())
    if candidate.is_finite:
        kernel = process._kernel
        ends = set(kernel.states.positions(list(stop)))
        inside = sorted(
            i for part in kernel.laplacian.graph.components([kernel.states.position(start)], ends) for i in part
        )
        exits = kernel.labels(sorted(ends.intersection(j for i in inside for j in kernel.moves[i])))
        if not exits:
            raise NoAnswerError("The chain cannot reach a stopping state from this start, so it never stops.")
        return OnChain(candidate, case, start, exits, inside)
    start = case.applied(start)
    nearest = [start + gap for gap in extremes.nearest(case, sympy.Tuple(*(case.applied(x) - start for x in stop)))]
    below, above = ([level for level in nearest if case.sign(level - start) == side] for side in (-1, 1))
    step = int(dynamics.whole)
    low, high = below[0] + step if below else dynamics.support[0], above[0] - step if above else dynamics.support[1]
    if isinstance(process, BrownianMotion | GeometricProcess):
        return Diffusing(candidate, case, start, nearest, (low, high))
    if isinstance(process, Counting) and above:
        return Climbing(candidate, case, start, above, (start, high))
    if isinstance(process, CountableChain) and not (isinstance(process, SuccessRuns) and below):
        return Stepping(candidate, case, start, nearest, (low, high))
    if isinstance(dynamics, Offspring) and list(stop) == [0]:
        return Dying(candidate, case, start, nearest, (low, high))
    raise NoAnswerError(
        "This process may pass these stopping states without a visit, so no condition for optional stopping can be "
        "verified. Build a finite chain that ends there."
    )
