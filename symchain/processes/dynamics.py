"""The drift of f(X, time) under each kind of process on the line: one step's mean change, or the generator."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import sympy

from symchain.algebra.cases import Case, absorbed
from symchain.algebra.conditions import Condition
from symchain.algebra.exponentials import exponential_terms, logarithm
from symchain.algebra.forms import neat
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.powerseries import is_polynomial
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import stretches
from symchain.algebra.terms import at, factors_in, is_rational, pieces, varies
from symchain.algebra.values import is_undefined
from symchain.countable import STATE, BranchingProcess
from symchain.countable.base import CountableChain
from symchain.errors import ModelError, NoAnswerError, NoClosedFormError
from symchain.processes.arguments import EARLIER, TIME, VALUE
from symchain.processes.bernoulli import BernoulliProcess
from symchain.processes.brownian import BrownianBridge, BrownianMotion
from symchain.processes.compound import CompoundProcess
from symchain.processes.families import within
from symchain.processes.gaussian import Gaussian
from symchain.processes.geometric import GeometricProcess
from symchain.processes.identities import Samples, Span, holds_throughout, is_identically_zero, some_of, tests_both
from symchain.processes.poisson import PoissonProcess
from symchain.processes.products import IndependentProduct
from symchain.processes.sums import partitions
from symchain.processes.urns import PolyaUrn
from symchain.results.laws import InCase, Law

ZERO, ONE, oo = sympy.S.Zero, sympy.S.One, sympy.oo
_ROUGH = (sympy.floor, sympy.ceiling, sympy.Mod)


class Kink(NoAnswerError):
    """f jumps in time, or has a corner that a diffusion feels. Then it is no martingale, and has no drift."""


def unless_kinked(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except Kink:
        return False


@dataclass(frozen=True)
class Dynamics:
    """`support` holds the states, which are integers if `whole`. Time runs from 0 to `horizon`."""

    continuous: bool
    support: Span
    whole: bool
    horizon: sympy.Expr

    def change(self, case: Case, f: sympy.Expr) -> sympy.Expr:
        """E[f(next state)] - f(state) in discrete time, and the generator in continuous time, with the time held."""
        raise NotImplementedError

    def drift(self, case: Case, f: sympy.Expr) -> sympy.Expr:
        if self.continuous:
            return absorbed(self.derivative(case, f, TIME) + self.change(case, f))
        later = at(f, TIME, TIME + 1)
        return absorbed(later - f + self.change(case, later))

    def derivative(self, case: Case, f: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
        """Of a function that must be continuous in x."""
        rough = [atom for atom in f.atoms(*PIECEWISE, *_ROUGH) if varies(atom, x)]
        if not rough:
            return f.diff(x)
        other = VALUE if x == TIME else TIME
        atoms = {atom: sympy.Dummy() for atom in f.atoms(*PIECEWISE) if not varies(atom, x)}
        mixed = any(isinstance(atom, _ROUGH) or tests_both(atom) for atom in rough)
        parts = (
            []
            if mixed
            else stretches(case, f.xreplace(atoms), x, *((ZERO, self.horizon) if x == TIME else self.support))
        )
        if mixed or any(part.formula.has(*PIECEWISE) for part in parts):
            raise NoClosedFormError(f"Cannot find where f is smooth in {x.name}. Write it as a Piecewise in {x.name}.")
        parts = [part._replace(formula=part.formula.xreplace({y: atom for atom, y in atoms.items()})) for part in parts]
        for before, after in pairwise(parts):
            gap = at(before.formula - after.formula, x, after.low)
            if not is_identically_zero(case, gap, {other: some_of(ZERO, oo, True)}):
                raise Kink(f"f has a jump or a corner at {x.name} = {after.low}, so it has no drift there.")
        return sympy.Piecewise(*((formula.diff(x), True if high is oo else x <= high) for _, high, formula in parts))

    def vanishes(self, case: Case, value: sympy.Expr, span: Span | None = None) -> bool:
        """Whether the value is zero at all times, and at all states in the span."""
        case = replace(
            case, whole=case.whole | {x for x, whole in ((VALUE, self.whole), (TIME, not self.continuous)) if whole}
        )
        times = ZERO, self.horizon if self.continuous else self.horizon - 1

        def at_states(formula: sympy.Expr, states: list[sympy.Expr]) -> bool:
            if states and not self.whole and self.support[0] == 0:  # powers and logarithms are simpler in ln x
                formula, states = at(formula, VALUE, sympy.exp(VALUE)), list(map(logarithm, states))

            def at_times(part: sympy.Expr, moments: list[sympy.Expr]) -> bool:
                return is_identically_zero(case, part, {VALUE: states, TIME: moments})

            return holds_throughout(case, formula, TIME, times, at_times)

        return holds_throughout(case, case.applied(value), VALUE, span or self.support, at_states)

    def is_driftless(self, case: Case, f: sympy.Expr, span: Span | None = None) -> bool:
        return unless_kinked(lambda: self.vanishes(case, self.drift(case, f), span))

    def is_integrable(self, case: Case, f: sympy.Expr) -> bool:
        """Whether a zero drift is known to make f a martingale, and not only a local one."""
        return True

    def is_tied_down(self) -> bool:
        """Whether the horizon is the end of a bridge, which is judged only before it."""
        return False

    def has_no_pole(self, case: Case, f: sympy.Expr) -> bool:
        """Whether nothing that varies with time alone, and that f divides by or takes a root of, reaches zero."""
        ends = [Condition(TIME, ">=")]
        ends += [Condition(self.horizon - TIME, ">" if self.is_tied_down() else ">=")] * (self.horizon is not oo)
        bases = [x.base for x in f.atoms(sympy.Pow) if not (x.exp.is_Rational and x.exp > 0)]
        bases += [x.args[0] for x in f.atoms(sympy.log)]
        timed = [base for base in bases if varies(base, TIME) and not varies(base, VALUE)]
        during = case.assuming(*ends) if timed else case
        return not f.has(sympy.tan, sympy.cot) and all(Sign.ZERO not in during.signs(base) for base in timed)


@dataclass(frozen=True)
class Jumps(Dynamics):
    """Finitely many moves from each state: the next state, and its probability or rate."""

    moves: tuple[tuple[sympy.Expr, sympy.Expr], ...]

    def change(self, case: Case, f: sympy.Expr) -> sympy.Expr:
        return sympy.Add(*(weight * (at(f, VALUE, following) - f) for following, weight in self.moves))

    def far(self, case: Case, side: int = 1) -> list[sympy.Expr]:
        """The weights of the moves far out on one side."""
        weights = sympy.Tuple(*(weight for _, weight in self.moves))
        if not varies(weights, VALUE):
            return list(weights)
        return list([*pieces(case, case.applied(weights), VALUE, *self.support)][-1 if side > 0 else 0].formula)

    def is_integrable(self, case: Case, f: sympy.Expr) -> bool:
        """Births at a rate that is at most linear keep every power and exponential of the state in check."""
        if not self.continuous:
            return True
        if not self.has_no_pole(case, f):
            return False
        if self.support[1] is not oo or not varies(f, VALUE):
            return True
        births = [weight for weight, (following, _) in zip(self.far(case), self.moves) if following == VALUE + 1]
        degrees = [_degree(weight) for weight in births]
        *_, last = (
            pieces(case, f, VALUE, ZERO, oo) if any(varies(x, VALUE) for x in f.atoms(*PIECEWISE)) else [(0, 0, f)]
        )
        terms = exponential_terms(sympy.numer(sympy.together(last[2])), VALUE)
        steady = terms is not None and not any(varies(base, TIME) for _, base in terms)
        return all(degree <= int(steady) for degree in degrees) and _is_tame(last[2], poles=True)


def _degree(value: sympy.Expr) -> sympy.Expr:
    if not is_rational(value, VALUE):
        return oo
    return sympy.Integer(sum((len(parts) - 1) * count for parts, count in factors_in(value, VALUE)[1]))


def _is_tame(f: sympy.Expr, poles: bool = False) -> bool:
    """Whether f is smooth in the state, and grows at most exponentially with it."""
    if not varies(f, VALUE) or f == VALUE:
        return True
    if f.is_Add or f.is_Mul:
        return all(_is_tame(part, poles) for part in f.args)
    base, exponent = f.args if f.is_Pow else f.as_base_exp()
    if f.is_Pow and exponent.is_Integer and (exponent > 0 or poles):
        return _is_tame(base, poles)
    if not varies(base, VALUE):
        curvature = exponent.diff(VALUE, 2)
        return (
            is_polynomial(exponent, VALUE)
            and not varies(curvature, VALUE)
            and (curvature == 0 or _is_bell(base, curvature))
        )
    smooth = (
        sympy.sin,
        sympy.cos,
        sympy.sinh,
        sympy.cosh,
        sympy.tanh,
        sympy.erf,
        sympy.erfc,
        *[sympy.harmonic] * poles,
    )
    return isinstance(f, smooth) and not varies(f.args[0].diff(VALUE), VALUE)


def _is_bell(base: sympy.Expr, curvature: sympy.Expr) -> bool:
    """exp(x²/(2v(c + t))) is a mixture of exponentials, so it too is in check while it has no pole."""
    return base is sympy.E and not varies((1 / curvature).diff(TIME), TIME) and varies(curvature, TIME)


def expected(law: InCase, value: sympy.Expr, y: sympy.Symbol) -> sympy.Expr:
    """The mean of a formula in y, whose other symbols are held."""
    if law.given.table is not None:
        return law.expectation(lambda point: at(value, y, point))
    if (terms := exponential_terms(value, y)) is None:
        parts = [term.as_independent(y, as_Add=False) for term in sympy.Add.make_args(sympy.expand_mul(value))]
        if any(rest.free_symbols & {VALUE, TIME} for _, rest in parts):
            raise NoClosedFormError(
                "Cannot find the mean of f after one step. Give it in powers and exponentials of x."
            )
        return sympy.Add(*(c * law.expectation(partial(at, rest, y)) for c, rest in parts))
    return sympy.Add(*(c * _weighted(law, *key) for key, c in terms.items()))


def _weighted(law: InCase, power: sympy.Expr, base: sympy.Expr) -> sympy.Expr:
    """E[Y**power·base**Y]."""
    if base == 1 and power.is_Integer and power >= 0:
        return law.moment(int(power))
    if power == 0:
        return law.pgf(base, formal=varies(base, TIME)) if law.discrete else law.mgf(logarithm(base))
    return law.expectation(lambda y: y**power * base**y)


@dataclass(frozen=True)
class Driven(Dynamics):
    """The next state is a formula in the state and a random EARLIER, and comes at a rate."""

    following: sympy.Expr
    law: Law
    rate: sympy.Expr

    def after(self, value: sympy.Expr) -> sympy.Expr:
        return at(self.following, EARLIER, value)

    def change(self, case: Case, f: sympy.Expr) -> sympy.Expr:
        after = at(f, VALUE, self.following)
        if self.following.is_Mul and self.support[0] == 0:
            after = sympy.expand_log(sympy.expand_power_base(after, force=True), force=True)
        mean = expected(within(case, self.law), after, EARLIER)
        return mean if is_undefined(mean) else self.rate * (mean - f)

    def is_integrable(self, case: Case, f: sympy.Expr) -> bool:
        return not self.continuous or (self.has_no_pole(case, f) and _is_tame(f))


@dataclass(frozen=True)
class Offspring(Dynamics):
    """Each of x individuals has children by the law."""

    law: Law

    def change(self, case: Case, f: sympy.Expr) -> sympy.Expr:
        terms = exponential_terms(f, VALUE)
        if terms is None or not all(power.is_Integer and power >= 0 for power, _ in terms):
            raise NoClosedFormError("For a branching process, f must be a sum of terms such as x^2 or q^x. Give one.")
        law, total = self.law.within(case), -f
        for (power, base), coefficient in terms.items():
            pgf, *moments = (neat(case.region, _weighted(law, sympy.Integer(j), base)) for j in range(power + 1))
            if is_undefined(sympy.Tuple(pgf, *moments)):
                return coefficient * oo
            ways = [ONE * (not power), *partitions(moments)]
            falling = (sympy.Mul(*(VALUE - i for i in range(k))) * x / pgf**k for k, x in enumerate(ways))
            total += coefficient * pgf**VALUE * sympy.Add(*falling)
        return total


@dataclass(frozen=True)
class Diffusion(Dynamics):
    """dX = push·dt + √spread·dW."""

    push: sympy.Expr
    spread: sympy.Expr

    def change(self, case: Case, f: sympy.Expr) -> sympy.Expr:
        slope = self.derivative(case, f, VALUE)
        return self.push * slope + self.spread * self.derivative(case, slope, VALUE) / 2

    def is_driftless(self, case: Case, f: sympy.Expr, span: Span | None = None) -> bool:
        """A corner outside the span does not matter."""
        return Dynamics.is_driftless(replace(self, support=span or self.support), case, f, span)

    def is_tied_down(self) -> bool:
        return is_undefined(at(self.push, TIME, self.horizon))

    def is_integrable(self, case: Case, f: sympy.Expr) -> bool:
        (_, _, f), *_ = stretches(case, f, VALUE, *self.support) if f.has(*PIECEWISE) else [(0, 0, f)]
        return self.has_no_pole(case, f) and _is_tame(at(f, VALUE, sympy.exp(VALUE)) if self.support[0] == 0 else f)


@dataclass(frozen=True)
class Linear(Dynamics):
    """A Gaussian process that need not be Markov, for which only a(t)·x + b(t) can be judged."""

    mean: sympy.Expr
    kernel: sympy.Expr

    def drift(self, case: Case, f: sympy.Expr) -> sympy.Expr:
        raise NoAnswerError("A Gaussian process need not be Markov, so its drift is no function of its state.")

    def gaps(self, case: Case, f: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """For s < t: the mean of M(t) - M(s), and its covariance with M(s), or with X(s) where f has no x."""
        if varies(slope := f.diff(VALUE), VALUE) or f.has(*PIECEWISE):
            raise NoClosedFormError("For a Gaussian process, f must be a(t)·x + b(t). For others, use BrownianMotion.")
        ordered = case.assuming(Condition(EARLIER, ">"), Condition(TIME - EARLIER, ">"))
        kernel, mean = ordered.region.resolved(self.kernel), at(f, VALUE, self.mean)
        return mean - at(mean, TIME, EARLIER), slope * kernel - at(slope * kernel, TIME, EARLIER)

    def is_driftless(self, case: Case, f: sympy.Expr, span: Span | None = None) -> bool:
        samples: Samples = {EARLIER: [ONE / 8, ONE / 4], TIME: [ONE / 2, 3 * ONE / 4]}
        return all(is_identically_zero(case, gap, samples) for gap in self.gaps(case, f))


def dynamics_of(process: Any, horizon: sympy.Expr = oo) -> Dynamics:
    line, counts = (-oo, oo), (ZERO, oo)
    match process:
        case CountableChain():
            moves = tuple(
                (at(following, STATE, VALUE), at(weight, STATE, VALUE)) for following, weight in process.moves
            )
            return Jumps(process.continuous, process.support, True, horizon, moves)
        case BranchingProcess():
            return Offspring(False, counts, True, horizon, process.offspring)
        case PoissonProcess() | BernoulliProcess():
            return Jumps(process.continuous, counts, True, horizon, ((VALUE + 1, process._stream.args[0]),))
        case PolyaUrn():
            share = VALUE / (process.red + process.blue + process.added * TIME)
            return Jumps(False, (process.red, oo), True, horizon, ((VALUE + process.added, share),))
        case CompoundProcess():
            return Driven(True, line, False, horizon, VALUE + EARLIER, process._jump, process._arrivals._rate)
        case IndependentProduct():
            positive = process._case.signs(process._factor._support()[0]) in Sign.NONNEGATIVE
            return Driven(False, counts if positive else line, False, horizon, VALUE * EARLIER, process._factor, ONE)
        case BrownianMotion():
            return Diffusion(True, line, False, horizon, process.drift, process.variance)
        case BrownianBridge():
            pull = (process._end - VALUE) / (process._last - TIME)
            return Diffusion(
                True, line, False, process._last if horizon is oo else horizon, pull, process._motion.variance
            )
        case GeometricProcess():
            push, spread = process._motion.drift + process._motion.variance / 2, process._motion.variance
            return Diffusion(True, counts, False, horizon, push * VALUE, spread * VALUE**2)
        case Gaussian():
            return Linear(True, line, False, horizon, *process._prior.args[:2])
    raise ModelError(
        f"Martingales are judged for chains and processes with one state, not for {type(process).__name__}."
    )
