"""Reading a function f of the state and the time, and its drift on any process."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition
from symchain.algebra.terms import at, varies
from symchain.algebra.values import is_undefined, read_count, read_value
from symchain.chains.base import ChainBase
from symchain.countable.base import CountableChain
from symchain.errors import ModelError, NoClosedFormError
from symchain.modelling import Model
from symchain.processes.arguments import TIME, VALUE, Definition, Reading, leaves
from symchain.processes.base import Process
from symchain.processes.dynamics import Dynamics, dynamics_of, unless_kinked
from symchain.processes.identities import is_nil
from symchain.render.printers import as_text
from symchain.results import Matrix

oo = sympy.oo
_FAILURES = (TypeError, KeyError, IndexError, ValueError, AttributeError)  # of a user's function at a symbol
_TRIED = range(5)
_LARGEST_TRIED = 10_000


@dataclass(frozen=True)
class Candidate:
    """f on a process. On a finite chain it has a formula in TIME for each state; otherwise one in VALUE and TIME."""

    process: Any
    case: Case
    dynamics: Dynamics
    formulas: Sequence[sympy.Expr]
    table: Sequence[Sequence[sympy.Expr]] = ()
    """The same as a value for each state and time, if f was given so."""

    @property
    def is_finite(self) -> bool:
        return isinstance(self.process, ChainBase)

    @property
    def time(self) -> sympy.Symbol:
        return sympy.Symbol("t" if self.dynamics.continuous else "n")

    def shown(self, value: Any) -> Any:
        return value.xreplace({VALUE: sympy.Symbol("x"), TIME: self.time})

    def drift_at(self, case: Case, i: int) -> sympy.Expr:
        """At the state in position i of a finite chain."""
        kernel, f = self.process._kernel, self.formulas
        now = (lambda j: f[j]) if self.dynamics.continuous else (lambda j: at(f[j], TIME, TIME + 1))
        own = self.dynamics.derivative(case, f[i], TIME) if self.dynamics.continuous else now(i) - f[i]
        return own + sympy.Add(*(kernel.value(weight) * (now(j) - now(i)) for j, weight in kernel.moves[i].items()))

    def is_driftless(self, case: Case, where: Any = None) -> bool:
        """On all states, or at some positions of a finite chain, or on a span."""
        if not self.is_finite:
            return self.dynamics.is_driftless(case, case.applied(self.formulas[0]), where)
        places = range(len(self.formulas)) if where is None else where
        if self.table:
            kernel, f = self.process._kernel, self.table
            gains = (
                sympy.Add(*(kernel.value(p) * f[j][n + 1] for j, p in kernel.rows[i].items())) - f[i][n]
                for i in places
                for n in range(len(f[i]) - 1)
            )
            return all(is_nil(case, case.resolved(gain)) for gain in gains)
        return unless_kinked(lambda: all(self.dynamics.vanishes(case, self.drift_at(case, i)) for i in places))

    def is_martingale(self, case: Case) -> bool:
        if not self.is_driftless(case):
            return False
        if not self.is_finite and self.dynamics.is_integrable(case, case.applied(self.formulas[0])):
            return True
        if self.is_finite and (
            not self.dynamics.continuous or all(self.dynamics.has_no_pole(case, f) for f in self.formulas)
        ):
            return True
        raise NoClosedFormError(
            "The drift is zero, so this is a local martingale. But f has a pole, or it or the process grows too fast "
            "to tell whether it is a martingale. Give a horizon before the pole, or bound the process."
        )


class _Reader:
    def __init__(self, process: Model, continuous: bool, context: Iterable[Any], assume: Any) -> None:
        self.definition = Definition([*context, "x", "n", "t"], assume, [process])
        self._own = {symbol.name for symbol in process._unvalued()}
        if isinstance(process, ChainBase):
            self._own = {symbol.name for symbol in process._kernel.parameters}
        elif isinstance(process, CountableChain):
            self._own = {symbol.name for symbol in process._symbols}
        self._continuous, self._counted = continuous, isinstance(process, CountableChain)

    def formula(self, item: Any, named: bool = True) -> sympy.Expr:
        """With `named`, the letters x and n or t are the state and the time."""
        if isinstance(item, str) and re.search(r"(Phi|Φ)\s*(\\left)?\(", item):
            raise ModelError("In a formula Φ is a parameter. For the normal law write (1 + erf(z/sqrt(2)))/2.")
        if isinstance(item, bool):
            return sympy.Integer(item)
        names = {symbol.name for symbol in read_value(item, self.definition.scope).free_symbols if not symbol.is_Dummy}
        time = "t" if self._continuous or ("n" not in names and "t" not in self._own) else "n"
        if named and (clash := names & self._own & {"x", time}):
            raise ModelError(
                f"{min(clash)} is a parameter of the process, and cannot be a variable of f. Give a function."
            )
        if named and self._continuous and self._counted and "n" in names:
            raise ModelError("In f the state is x, and the time is t. Write x in place of n.")
        value = read_value(item, self.definition.scope)
        if named:
            value = value.xreplace(
                {x: VALUE if x.name == "x" else TIME for x in value.free_symbols if x.name in ("x", time)}
            )
        definition = self.definition
        definition.region = definition.region.including(value.free_symbols - {VALUE, TIME})
        for power in value.atoms(sympy.Pow):
            if power.exp.has(VALUE, TIME) and power.base.free_symbols and not power.base.has(VALUE, TIME):
                definition.region = definition.region.where(Condition(power.base, ">")) or definition.region
        return value

    def called(self, f: Callable[..., Any], state: Any, time: Any) -> sympy.Expr:
        """Not through the scope, to which the variables would be twins of a user's x and t."""
        value = f(state, time)
        if not isinstance(value, sympy.Basic):
            return self.formula(value, named=False)
        letters = {VALUE: sympy.Dummy("state", real=True), TIME: sympy.Dummy("time")}
        read = read_value(value.xreplace(letters), self.definition.scope).xreplace({y: x for x, y in letters.items()})
        self.definition.region = self.definition.region.including(read.free_symbols - {VALUE, TIME})
        return read

    def traced(self, f: Callable[..., Any], state: Any, states: Sequence[Any]) -> sympy.Expr | None:
        """The formula that a function gives for symbols, if it agrees with the function at some numbers."""
        try:
            formula = self.called(f, state, TIME)
        except _FAILURES:
            return None
        times = sorted({*_TRIED, *(n for n in _mentioned(f) if n >= 0)})
        for x in states:
            for time in times:
                there = formula.xreplace(
                    {TIME: sympy.Integer(time)} | ({VALUE: sympy.sympify(x)} if state is VALUE else {})
                )
                try:
                    gap = there - self.called(f, x, time)
                except (ArithmeticError, ModelError):
                    continue
                if (
                    gap != 0
                    and not (gap.is_number and abs(gap) <= abs(there) / 10**12 + 1e-300)
                    and sympy.expand(gap) != 0
                ):
                    return None
        return formula


def _mentioned(f: Callable[..., Any]) -> set[int]:
    """The whole numbers that a function names. A symbol passes by a test such as x == N, so each is tried itself."""
    if not inspect.isfunction(f):
        return set()
    outer = inspect.getclosurevars(f)
    items = leaves([f.__code__.co_consts, f.__defaults__, [*outer.nonlocals.values(), *outer.globals.values()]])
    return {int(x) for x in items if isinstance(x, Integral) and abs(int(x)) <= _LARGEST_TRIED}


def _by_time(values: Sequence[sympy.Expr]) -> sympy.Expr:
    *early, last = values
    lines = [(value, sympy.Le(TIME, n, evaluate=False)) for n, value in enumerate(early)]
    return sympy.Piecewise(*lines, (last, True), evaluate=False) if len(set(values)) > 1 else last


def _on_states(reader: _Reader, chain: Any, f: Any, horizon: sympy.Expr) -> list[Any]:
    """For each state a formula in TIME, or a list with the value at each time."""
    states, index = chain.states, chain._kernel.states
    numbered = all(isinstance(state, int | sympy.Rational) for state in states)
    if isinstance(f, Matrix):
        return [[reader.formula(f[time, state], named=False) for time in range(horizon + 1)] for state in states]
    if callable(f) and not isinstance(f, sympy.Expr):
        # A formula in the state keeps (2/3)**x exact, where Python's floats would not.
        if numbered and _gives_floats(f, states) and (formula := reader.traced(f, VALUE, states)) is not None:
            return [at(formula, VALUE, state) for state in states]
        return [_in_time(reader, f, state, chain._kernel.discrete, horizon) for state in states]
    if hasattr(f, "items") or isinstance(f, list | tuple):
        values = dict(f.items()) if hasattr(f, "items") else dict(zip(states, f))
        if len(f) != len(states) or len(index.positions(list(values))) != len(states):
            raise ModelError(f"f has {len(f)} values, but the chain has {len(states)} states. Give one for each.")
        formulas = [reader.formula(values[state]) for state in states]
    else:
        formulas = [reader.formula(f)] * len(states)
    if not numbered and any(varies(formula, VALUE) for formula in formulas):
        raise ModelError("The states are not numbers, so f cannot be a formula in x. Give a mapping or a function.")
    return [at(formula, VALUE, state) if numbered else formula for formula, state in zip(formulas, states)]


def _gives_floats(f: Callable[..., Any], states: Sequence[Hashable]) -> bool:
    return any(isinstance(f(state, 0), float) for state in states)


def _in_time(reader: _Reader, f: Callable[..., Any], state: Hashable, discrete: bool, horizon: sympy.Expr) -> Any:
    if discrete and horizon.is_Integer and horizon >= 0:
        limits.check("points", horizon, "The horizon")
        return [reader.called(f, state, n) for n in range(horizon + 1)]
    if (formula := reader.traced(f, state, [state])) is None:
        raise ModelError("f must take a symbol for the time, as a formula does. If it cannot, give horizon= a number.")
    return formula


def read_candidate(process: Any, f: Any, horizon: Any = None, assume: Any = None, context: Any = ()) -> Candidate:
    finite = isinstance(process, ChainBase)
    continuous = not process._kernel.discrete if finite else dynamics_of(process).continuous
    process = process._with(_digits=None)
    given = f.tolist() if hasattr(f, "tolist") else list(f.values()) if isinstance(f, Mapping) else f
    reader = _Reader(process, continuous, leaves([given, horizon, context]), assume)
    if isinstance(f, Matrix):
        if not finite or continuous or list(f.rows) != list(range(len(f.rows))):
            raise ModelError("A Matrix for f needs a finite chain in discrete time, and a row for each time from 0.")
        horizon = len(f.rows) - 1 if horizon is None else read_count(horizon, "The horizon")
        if horizon >= len(f.rows):
            raise ModelError(f"f has values up to time {len(f.rows) - 1} only. Give a horizon that is no later.")
    last = oo if horizon is None else reader.definition.value(horizon)
    table = []
    if finite:
        formulas = _on_states(reader, process, f, last)
        if isinstance(formulas[0], list):
            table, formulas = formulas, list(map(_by_time, formulas))
    elif callable(f) and not isinstance(f, sympy.Expr):
        low, high = dynamics_of(process).support
        states = [int(low) + step if low.is_Integer else step - 2 for step in _TRIED]
        states += [x for x in _mentioned(f) if not ((x - low).is_extended_negative or (high - x).is_extended_negative)]
        if (formula := reader.traced(f, VALUE, states)) is None:
            raise ModelError(
                "f must take symbols for the state and the time. Use SymPy's functions, or give a formula."
            )
        formulas = [formula]
    else:
        formulas = [reader.formula(f)]
    for state, formula in zip(process.states, formulas) if finite else ():
        if is_undefined(formula):
            raise ModelError(f"f has no finite value at the state {state}. Correct it.")
    reading = Reading(Case.of(reader.definition.region, getattr(process, "_case", Case(process._region)).whole))
    if horizon is not None:
        reading.time(last) if continuous else reading.count(last, "The horizon")
        if isinstance(process, Process):  # which may end sooner
            process._time(reading, last)
    dynamics = Dynamics(continuous, (-oo, oo), True, last) if finite else dynamics_of(process, last)
    if not finite and dynamics.whole and is_undefined(there := at(formulas[0], VALUE, _first(dynamics))):
        raise ModelError(f"f is {as_text(there)} at the state {_first(dynamics)}. It needs a finite value at each.")
    return Candidate(process, reading.case, dynamics, formulas, table)


def _first(dynamics: Dynamics) -> sympy.Expr:
    return next((end for end in dynamics.support if not end.is_infinite), sympy.S.Zero)
