"""Whether a function of a process is a martingale, its drift, and Doob's martingale."""

from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case, by_cases, condition_for
from symchain.algebra.conditions import Condition
from symchain.algebra.forms import neat
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.relations import Truth
from symchain.algebra.terms import at, pieces, varies
from symchain.algebra.textbook import tidy
from symchain.chains.base import ChainBase
from symchain.errors import ModelError, NoAnswerError
from symchain.processes.arguments import TIME, VALUE
from symchain.processes.candidates import Candidate, read_candidate
from symchain.processes.dynamics import Kink
from symchain.results import Index, Matrix, Vector
from symchain.results.domain import Domain
from symchain.results.rounding import rounded

_FEW_STATES = 4  # that each get a case of their own


def is_martingale(process: Any, f: Any, horizon: Any = None, assume: Any = None) -> Truth:
    """Whether f(X, time) is a martingale from every starting state: True, False, or a condition on the parameters.

    `f` is a formula in the state `x` and the time `n` or `t`, or a function of both. On a finite chain it may be a
    value for each state. With `horizon`, only the times up to it count.

    >>> is_martingale(sc.RandomWalk("p"), "x"), is_martingale(sc.BrownianMotion(), "x^2 - t")
    (Eq(p, 1/2), True)
    """
    candidate = read_candidate(process, f, horizon, assume)
    return candidate.dynamics.horizon == 0 or condition_for(candidate.case, candidate.is_martingale)


def martingale_drift(process: Any, f: Any, assume: Any = None) -> Any:
    """E[f(X, n + 1) - f(X, n)] given that the state is x at time n; in continuous time, the rate of that change.

    It is never negative for a submartingale, and never positive for a supermartingale. For a finite chain it is a
    `Vector` over the states.

    >>> martingale_drift(sc.RandomWalk("p"), "x"), martingale_drift(sc.BrownianMotion(), "x^4")
    (2*p - 1, 6*x**2)
    """
    try:
        drift = drift_of(read_candidate(process, f, assume=assume))
    except Kink as reason:
        raise NoAnswerError(str(reason)) from None
    return rounded(drift, process._digits) if process._digits else drift


def drift_of(candidate: Candidate) -> Any:
    case, dynamics = candidate.case, candidate.dynamics
    if candidate.is_finite:
        entries = [
            _by_cases(candidate, lambda part, i=i: candidate.drift_at(part, i)) for i in range(len(candidate.formulas))
        ]
        region = case.region.including({x for entry in entries for x in entry.free_symbols})
        return Vector.lazy(candidate.process._kernel.states, entries.__getitem__, Domain(region, in_field=False))
    return _by_cases(candidate, lambda part: dynamics.drift(part, part.applied(candidate.formulas[0])))


def _by_cases(candidate: Candidate, drift: Any) -> sympy.Expr:
    """The state and the time take part in the cases as parameters do, so that a barrier has its own."""
    dynamics, x, time = candidate.dynamics, candidate.shown(VALUE), candidate.time

    def shown(case: Case) -> sympy.Expr:
        value = drift(case)
        if dynamics.whole and any(varies(atom, VALUE) for atom in value.atoms(*PIECEWISE)):
            parts = pieces(case, value, VALUE, *map(case.applied, dynamics.support))
            low, high, value = next(part for part in parts if case.holds(x, "<=", part.high))
            if (high - low).is_Integer and high - low < _FEW_STATES:
                value = next(at(value, VALUE, low + k) for k in range(high - low + 1) if case.is_zero(x - low - k))
        return candidate.shown(value)

    low, high = dynamics.support
    ranges = [Condition(time, ">=")]
    if candidate.table:
        if dynamics.horizon == 0:
            raise ModelError("f has values at time 0 only, and so no drift. Give a row for a later time.")
        ranges.append(Condition(dynamics.horizon - 1 - time, ">="))
    if not candidate.is_finite:
        ranges += [
            Condition(gap, ">=" if dynamics.whole else ">") for gap in (x - low, high - x) if not gap.has(sympy.oo)
        ]
    whole = [x] * dynamics.whole + [time] * (not dynamics.continuous)
    return candidate.shown(by_cases(candidate.case.assuming(*ranges, whole=whole), shown))


def doob_martingale(chain: Any, payoff: Any, horizon: Any = None) -> Any:
    """The forecast E[payoff(X at the horizon) | X now] of a finite chain, which is a martingale.

    `payoff` is a formula in `x`, a value for each state, or a function of the state. For a whole number of steps the
    answer is a `Matrix` with a row for each time. Otherwise it is a `Vector` of formulas in the time; and with no
    horizon, of the payoff's long-run mean, such as its value on absorption.

    >>> doob_martingale(sc.models.gamblers_ruin(3, "1/2"), [0, 0, 0, 1], horizon=2).tolist()
    [[0, 1/4, 1/2, 1], [0, 0, 1/2, 1], [0, 0, 0, 1]]
    """
    candidate = read_payoff(chain, payoff, horizon)
    exact, last, values = candidate.process, candidate.dynamics.horizon, candidate.formulas
    index, region = exact._kernel.states, candidate.case.region

    def applied(matrix: Matrix, column: Any) -> list[sympy.Expr]:
        return [
            sympy.Add(*(entry * value for entry, value in zip(row, column) if entry != 0)) for row in matrix.tolist()
        ]

    found: Vector | Matrix
    if last is sympy.oo:
        means = applied(exact.time_average_matrix(), values)
        found = Vector.lazy(index, lambda i: tidy(region, means[i]), Domain(region))
    elif last.is_Integer and not candidate.dynamics.continuous:
        limits.check("outcomes", 20 * last * len(values), "The work for so many times and states")
        kernel = exact._kernel.over(region.including(values))
        rows = [list(map(kernel.region.element, values))]
        for _ in range(last):
            rows.append([kernel.field.sum(p * rows[-1][j] for j, p in row.items()) for row in kernel.rows])
        found = Matrix(Index(range(last + 1)), index, lambda n, i: kernel.value(rows[last - n][i]), Domain(region))
    else:
        left, time = sympy.Symbol("time_left"), candidate.time
        means = [at(mean, left, last - time) for mean in applied(exact.transition_matrix(left), values)]
        region = region.narrowed([Condition(time, ">="), Condition(last - time, ">=")])
        found = Vector.lazy(index, lambda i: neat(region, means[i]), Domain(region, in_field=False))
    return rounded(found, chain._digits) if chain._digits else found


def read_payoff(chain: Any, payoff: Any, horizon: Any) -> Candidate:
    if not isinstance(chain, ChainBase):
        raise ModelError(f"Doob's martingale is found for a finite chain, not for {type(chain).__name__}.")
    if callable(payoff) and not isinstance(payoff, sympy.Expr):
        payoff = [payoff(state) for state in chain.states]
    candidate = read_candidate(chain, payoff, horizon)
    if any(varies(value, TIME) for value in candidate.formulas) or candidate.dynamics.horizon.has(candidate.time):
        raise ModelError(
            f"{candidate.time} is the time now, and cannot be in the payoff or the horizon. Use another letter."
        )
    return candidate
