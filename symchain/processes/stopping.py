"""The optional stopping theorem: a sufficient condition is verified, and the equation that follows is solved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import sympy

from symchain.algebra.cases import Case, by_cases, condition_for, explored
from symchain.algebra.decimals import decimal
from symchain.algebra.exponentials import exponential_terms, logarithm
from symchain.algebra.forms import neat
from symchain.algebra.relations import describe
from symchain.algebra.signs import Sign
from symchain.algebra.terms import at, varies
from symchain.errors import NoAnswerError
from symchain.processes.arguments import TIME, VALUE
from symchain.processes.candidates import Candidate, read_candidate
from symchain.processes.dynamics import Diffusion
from symchain.processes.exits import AtOnce, Dying, Journey, OnLine, journey, read_states
from symchain.processes.identities import is_nil
from symchain.render.formulas import Equation, minus, plus, times, value_of
from symchain.render.names import Name, name
from symchain.render.printers import as_latex, as_text

ZERO, ONE = sympy.S.Zero, sympy.S.One
T = name("T")
_MEAN = name("E[#0]", T)
Terms = dict[tuple[sympy.Expr, sympy.Expr], sympy.Expr]


class Ground(Enum):
    """The sufficient conditions."""

    AT_ONCE = "the process starts at a stopping state, so T is bounded"
    BOUNDED = "the martingale is bounded until T, and T is almost surely finite"
    INCREMENTS = "T has a finite mean, and the increments of the martingale are bounded until T"
    DOMINATED = "the martingale is dominated by a polynomial in T and the distance covered, which have all moments"
    FATOU = "until T the martingale is dominated by a multiple of its value at T, whose mean is finite by Fatou's lemma"
    CONVERGENT = "the martingale is bounded until T, and has a known limit if T is infinite"


@dataclass(frozen=True, repr=False)
class Stopping:
    """What optional stopping gives."""

    equation: sympy.Eq
    """E f(X_T, T) = f(start, 0), written out over the ways to stop."""
    sufficient_condition: str
    """The condition of the theorem that was verified."""
    unknown: Name | None
    """What the equation determines, such as an exit probability or E[T]; None if it leaves several things open."""
    value: sympy.Expr | None
    known: Mapping[Name, sympy.Expr]
    """What the process itself had to supply for that, such as the exit probabilities on the way to E[T]."""
    assumptions: Any
    _written: Equation

    @property
    def _is_bare(self) -> bool:
        """Whether there is no solution to add to the equation."""
        return self.unknown is None or self._written.sides == (self.unknown, self.value)

    def __repr__(self) -> str:
        known = "".join(f", with {as_text(key)} = {as_text(value)}" for key, value in self.known.items())
        solved = "" if self._is_bare else f", so {as_text(self.unknown)} = {as_text(self.value)}"
        scope = "" if self.assumptions is sympy.true else f", for {as_text(self.assumptions)}"
        return f"{self._written}{known}{solved}{scope}. The theorem applies because {self.sufficient_condition}."

    def latex(self) -> str:
        r"""The equation and its solution, for maths mode.

        >>> print(sc.optional_stopping(sc.PoissonProcess(2), "x - 2t", 0, {5}).latex())
        5 - 2 \, E[T] = 0 \implies E[T] = \frac{5}{2}
        """
        solved = "" if self._is_bare else rf" \implies {as_latex(self.unknown)} = {as_latex(self.value)}"
        return self._written.written(latex=True) + solved

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"


def _in_time(value: sympy.Expr) -> Terms:
    terms = exponential_terms(value, TIME)
    if terms is None or any(varies(base, VALUE) or power < 0 for power, base in terms):
        raise NoAnswerError("No condition can be verified unless f is made of powers and exponentials of the time.")
    return terms


def _size(case: Case, base: sympy.Expr) -> sympy.Expr:
    """Negative, zero or positive as the powers of the base shrink, stay or grow."""
    base = -base if case.holds(base, "<") else base
    return base - 1 if not base.has(sympy.exp, sympy.E) or logarithm(base).has(sympy.log) else logarithm(base)


class Argument(NamedTuple):
    """Why the theorem applies on a journey. `limit` is that of the martingale if T is infinite."""

    way: Journey
    ground: Ground
    limit: sympy.Expr | None = None


def argued(way: Journey) -> Argument:
    case, side, dynamics = way.case, way.open_side, way.candidate.dynamics
    if isinstance(way, AtOnce):
        return Argument(way, Ground.AT_ONCE)
    if not way.candidate.is_driftless(case, way.inside):
        raise NoAnswerError("f is not a martingale before the stop: its drift is not zero. See martingale_drift.")
    if isinstance(dynamics, Diffusion) and not dynamics.is_integrable(case, way.f(VALUE)):
        raise NoAnswerError("f has a pole, or grows too fast for a condition of optional stopping to be verified.")
    tables = [_in_time(value) for value in way.values()]
    terms = [(power, base, part) for table in tables for (power, base), part in table.items()]
    fading = all(case.holds(_size(case, base), "<=") for _, base, _ in terms)
    if side:
        shapes = [exponential_terms(part, VALUE) for _, _, part in terms]
        if None in shapes:
            raise NoAnswerError(
                "No condition can be verified unless f is made of powers and exponentials of the state."
            )
        growth = [(n, side * _size(case, base)) for shape in shapes for n, base in shape or ()]
    else:
        growth = []
    steady = all(power == 0 for power, _, _ in terms)
    if fading and steady and all(case.holds(size, "<=" if n <= 0 else "<") for n, size in growth):
        if way.is_sure:
            return Argument(way, Ground.BOUNDED)
        lasting = [part for _, base, part in terms if not case.holds(_size(case, base), "<")]
        if not lasting or (side and way.escapes() and all(base == 1 for _, base, _ in terms if _size(case, base) == 0)):
            left = (
                c
                for part in lasting
                for (n, b), c in (exponential_terms(part, VALUE) or {}).items()
                if n == 0 and case.is_zero(b - 1)
            )
            return Argument(way, Ground.CONVERGENT, sympy.Add(*left))
    elif fading and all(case.holds(size, "<=") for _, size in growth) and way.has_light_tail():
        linear = all(
            base == 1 and (power == 0 or (power == 1 and not varies(part, VALUE))) for power, base, part in terms
        )
        linear = linear and len({part for power, _, part in terms if power}) <= 1 and all(n <= 1 for n, _ in growth)
        return Argument(way, Ground.INCREMENTS if linear and not dynamics.continuous else Ground.DOMINATED)
    elif not side and steady and way.is_sure and len({base for _, base, _ in terms}) == 1 and all(map(len, tables)):
        if all(_is_positive(way, part) for _, _, part in terms) and case.holds(terms[0][1], ">"):
            return Argument(way, Ground.FATOU)
    raise NoAnswerError(_why_not(way))


def _is_positive(way: Journey, value: sympy.Expr) -> bool:
    """On a bounded range: a sum of exponentials, perhaps times a cosine that stays within its first arch."""
    case, waves = way.case, [x for x in sympy.Mul.make_args(value) if isinstance(x, sympy.cos) and varies(x, VALUE)]
    for (angle,) in (wave.args for wave in waves):
        if not isinstance(way, OnLine) or way.is_scaled or varies(angle.diff(VALUE), VALUE):
            return False
        ends = (at(angle, VALUE, end) for end in (*way.inside, *way.exits))
        if not all(case.holds(side * end, "<", sympy.pi / 2) for end in ends for side in (1, -1)):
            return False
    terms = exponential_terms(value / sympy.Mul(*waves), VALUE)
    return bool(terms) and all(
        n == 0 and case.signs(b) == case.signs(c) == Sign.POSITIVE for (n, b), c in (terms or {}).items()
    )


def _why_not(way: Journey) -> str:
    if not way.is_sure:
        cause = "T may be infinite, and the martingale has no known bounded limit then"
    elif way.open_side and not way.has_light_tail():
        cause = "T is almost surely finite, but that is not enough. Until T the martingale is unbounded, and so is "
        endless = not isinstance(way, Dying) and way.mean_time() is sympy.oo
        cause += "the mean of T" if endless else "the size of its steps"
    else:
        cause = "T is almost surely finite, but that is not enough. Until T the martingale may grow exponentially"
    return f"The optional stopping theorem does not apply: {cause}. Add a stopping state, or take another martingale."


class Balance(NamedTuple):
    """The equation, with the quantities in it. `chances` are the probabilities among them, with their states."""

    written: Equation
    chances: dict[Name, Sequence[Any]]
    timings: list[Name]

    @property
    def gap(self) -> sympy.Expr:
        return value_of(self.written.sides[0], {}) - value_of(self.written.sides[-1], {})

    def slope(self, case: Case, unknown: Name) -> sympy.Expr:
        return neat(case.region, at(self.gap, unknown, 1) - at(self.gap, unknown, 0))


def _event(states: Sequence[Any]) -> tuple[str, Any]:
    if len(states) == 1:
        return "X_T = #0", states[0]
    places = [f"#{place}" for place in range(len(states))] if len(states) < 6 else ["#0", r"\dots", "#1"]
    return r"X_T \in #0", name(rf"\{{{', '.join(places)}\}}", *(states if len(states) < 6 else (states[0], states[-1])))


def balance(argument: Argument) -> Balance:
    way, case = argument.way, argument.way.case
    tables = [(state, _in_time(case.resolved(way.f(state)))) for state in way.exits]
    kernels = sorted(
        {key for _, table in tables for key in table} | {(ZERO, ONE)},
        key=lambda key: (key[1] != 1, key[0], str(key[1])),
    )
    terms, chances, timings = [], {}, []
    for power, base in kernels:
        groups: dict[sympy.Expr, list[Any]] = {}
        for state, table in tables:
            groups.setdefault(neat(case.region, table.get((power, base), ZERO)), []).append(state)
        if (power, base) != (0, 1):
            growth = logarithm(base) if base.has(sympy.exp, sympy.E) else None
            inner = T**power * (base**T if growth is None else sympy.exp(neat(case.region, growth) * T))
            for value, states in groups.items():
                template, shown = _event(states)
                mean = name("E[#0]", inner) if len(groups) == 1 else name(f"E[#1; {template}]", shown, inner)
                terms += [times(value, mean)] * (value != 0)
                timings += [mean] * (value != 0)
        elif argument.limit is not None:
            chance = name(r"P(T < \infty)")
            (value,) = groups
            terms += [times(value, chance), times(argument.limit, minus(1, chance))]
            chances = {chance: way.exits} if value != 0 or argument.limit != 0 else {}
        elif len(groups) == 1:
            terms += groups
        else:
            (lowest, _), *others = groups.items()
            chances = {name(f"P({_event(states)[0]})", _event(states)[1]): states for _, states in others}
            terms += [times(value, chance) for (value, _), chance in zip(others, chances)]
            terms.append(times(lowest, minus(1, *chances)))
    first = neat(case.region, case.resolved(at(way.f(way.start), TIME, ZERO)))
    return Balance(Equation((plus(*terms), first), ("=",)), chances, timings)


def _plan(found: Balance, case: Case) -> tuple[Name | None, list[Name]]:
    """The unknown, and what the process has to supply for it."""
    others = [quantity for quantity in found.timings if quantity != _MEAN]
    unknowns = others or found.timings or list(found.chances)
    if len(unknowns) != 1 or found.slope(case, unknowns[0]) == 0:
        return None, []
    return unknowns[0], [x for x in (*found.chances, *found.timings) if x not in unknowns]


def _supplied(way: Journey, found: Balance, quantity: Name) -> sympy.Expr:
    return way.chance(found.chances[quantity]) if quantity in found.chances else way.mean_time()


class Problem(NamedTuple):
    candidate: Candidate
    case: Case
    start: Any
    stop: Sequence[Any]

    @staticmethod
    def read(process: Any, f: Any, start: Any, stop: Any, assume: Any) -> Problem:
        finite = hasattr(process, "_kernel")
        candidate = read_candidate(process, f, assume=assume, context=() if finite else [start, stop])
        return Problem(candidate, *read_states(candidate, start, stop))

    def way(self, case: Case) -> Journey:
        return journey(self.candidate, case, self.start, self.stop)

    def supplied(self, found: Balance, quantity: Name) -> sympy.Expr:
        return by_cases(self.case, lambda case: _supplied(self.way(case), found, quantity))

    def argument(self) -> Argument:
        """That of the widest case, if there is one in every case and they all stop alike."""
        parts = sorted(
            explored(self.case, lambda case: argued(self.way(case))), key=lambda part: len(part[0].region.solved)
        )
        failures = [outcome for _, outcome in parts if isinstance(outcome, NoAnswerError)]
        if failures:
            where = as_text(condition_for(self.case, lambda case: bool(argued(self.way(case)))))
            raise NoAnswerError(
                f"The theorem is verified only if {where}. Say so with assume=. Otherwise: {failures[0]}"
            )
        wide = [found for case, found in parts if len(case.region.solved) == len(parts[0][0].region.solved)]
        if len({str(balance(found).written) for found in wide}) > 1:  # type: ignore[arg-type]
            raise NoAnswerError(
                "The equation depends on how the states or the parameters are ordered. Say so with assume=."
            )
        return min(wide, key=lambda found: found.ground is Ground.BOUNDED)  # type: ignore[return-value, union-attr]


def optional_stopping(process: Any, f: Any, start: Any, stop: Any, assume: Any = None) -> Stopping:
    """The equation E f(X_T, T) = f(start, 0), and what it solves for. T is the time of the first visit to `stop`.

    `f` is as in `is_martingale`, and need be a martingale only until T. The answer names the sufficient condition
    that was verified. Without one it is a `NoAnswerError`: an almost surely finite T is not enough.

    >>> found = optional_stopping(sc.RandomWalk("1/2"), "x^2 - n", 0, {-2, 3})
    >>> sc.pretty(found.unknown), found.value, found.sufficient_condition
    ('E[T]', 6, 'T has a finite mean, and the increments of the martingale are bounded until T')
    """
    problem = Problem.read(process, f, start, stop, assume)
    argument = problem.argument()
    found = balance(argument)
    unknown, needed = _plan(found, problem.case)
    known = {x: problem.supplied(found, x) for x in needed}

    def solved(case: Case) -> sympy.Expr:
        """Where f is constant, as (q/p)**x is at p = q, the equation is empty and the process's own answer stands."""
        assert unknown is not None
        slope = found.slope(case, unknown)
        if (unknown in found.chances or unknown == _MEAN) and not (slope.is_number and slope != 0):
            own = _supplied(problem.way(case), found, unknown)  # which opens the cases that matter
            if slope == 0 or (slope.is_rational_function() and is_nil(case, slope)):
                return own
        rest = at(found.gap, unknown, 0).xreplace({quantity: case.resolved(x) for quantity, x in known.items()})
        return -rest / slope if slope != 0 else sympy.nan

    value = None if unknown is None else by_cases(problem.case, solved)
    if digits := process._digits:
        value, known = value and decimal(value, digits), {key: decimal(x, digits) for key, x in known.items()}
    sides = (value_of(side, {}) for side in found.written.sides)
    whole = sympy.Eq(*sides, evaluate=False)
    return Stopping(whole, argument.ground.value, unknown, value, known, describe(problem.case.region), found.written)
