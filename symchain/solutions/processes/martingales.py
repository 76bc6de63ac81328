"""Martingales: the drift, Doob's martingale, and optional stopping."""

import re
from typing import Any

import sympy

from symchain.algebra.forms import neat
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.terms import at
from symchain.errors import NoAnswerError
from symchain.processes import doob_martingale, is_martingale, martingale_drift, optional_stopping
from symchain.processes.arguments import TIME, VALUE
from symchain.processes.candidates import Candidate, read_candidate
from symchain.processes.dynamics import Diffusion, Driven, Jumps, Linear, Offspring
from symchain.processes.martingales import drift_of, read_payoff
from symchain.processes.stopping import Argument, Ground, Problem, balance
from symchain.render.formulas import equation, minus, plus, times, verbatim
from symchain.render.names import Letter, name, words
from symchain.results import Matrix
from symchain.solutions.derivation import Work
from symchain.solutions.processes.phrases import MOST_ROWS, refused
from symchain.solutions.registry import explains


def _introduce(work: Work, candidate: Candidate) -> None:
    work.region = candidate.case.region
    symbol = "M_t = f(X_t, t)" if candidate.dynamics.continuous else "M_n = f(X_n, n)"
    if candidate.is_finite:
        work.say(*words(f"Write ${symbol}$. "))
    else:
        work.say(
            *words(f"Write ${symbol}$, with $f(x, #1) = #0$. ", candidate.shown(candidate.formulas[0]), candidate.time)
        )


def _working(candidate: Candidate) -> tuple[str, Any]:
    """The rule for the drift, and the rule with f put in."""
    dynamics, (f, *_), shown = candidate.dynamics, candidate.formulas, candidate.shown
    smooth = not f.has(*PIECEWISE)
    if isinstance(dynamics, Diffusion):
        rule = r"By Itô's formula its drift is $d = f_t + #0$:"
        parts = f.diff(TIME), f.diff(VALUE), f.diff(VALUE, 2)
        factors = sympy.S.One, dynamics.push, dynamics.spread / 2
        return rule, plus(*(times(shown(a), shown(b)) for a, b in zip(factors, parts))) if smooth else None
    if isinstance(dynamics, Offspring):
        return (
            r"Given $X_n = x$, the next generation is a sum of $x$ independent families. "
            r"So the drift $d = E[M_{n+1} - M_n \mid X_n = x]$ is",
            None,
        )
    later = f if dynamics.continuous else at(f, TIME, TIME + 1)
    rule = (
        "Its drift $d$ is the derivative in $t$, plus the mean change at each kind of jump times its rate:"
        if dynamics.continuous
        else r"By the Markov property, its drift is $d = E[M_{n+1} - M_n \mid X_n = x]$:"
    )
    moves = dynamics.moves if isinstance(dynamics, Jumps) else ()
    if isinstance(dynamics, Driven) and (table := dynamics.law.within(candidate.case).given.table) and len(table) < 4:
        moves = tuple((dynamics.after(y), dynamics.rate * p) for y, p in table.items())
    if not moves or not smooth or sympy.Tuple(*moves).has(*PIECEWISE):
        return rule, None
    if dynamics.continuous:
        jumps = (times(shown(w), minus(shown(at(f, VALUE, y)), shown(f))) for y, w in moves)
        return rule, plus(shown(f.diff(TIME)), *jumps)
    stay = neat(candidate.case.region, 1 - sum(weight for _, weight in moves))
    return rule, minus(
        plus(*(times(shown(w), shown(at(later, VALUE, y))) for y, w in (*moves, (VALUE, stay)))), shown(f)
    )


def _show_drift(work: Work, candidate: Candidate) -> Any:
    drift, dynamics = drift_of(candidate), candidate.dynamics
    if not candidate.is_finite:
        rule, working = _working(candidate)
        operator = sympy.S.Zero
        if isinstance(dynamics, Diffusion):
            operator = candidate.shown(dynamics.push * name("f_x") + dynamics.spread / 2 * name("f_{xx}"))
        work.add(*words(rule, operator))
        work.show(equation(_named(work, candidate, drift), *[working] * (working is not None), drift))
        return drift
    kernel, f = candidate.process._kernel, candidate.formulas
    if dynamics.continuous:
        work.add(*words(r"At the state $i$ its drift is $d_i = f_t(i, t) + \sum_j q_{ij} f(j, t)$:"))
    else:
        work.add(*words(r"At the state $i$ its drift is $d_i = \sum_j p_{ij} f(j, n + 1) - f(i, n)$:"))
    moving = [i for i, value in enumerate(drift) if value != 0]
    lines = []
    for i in range(kernel.size) if kernel.size <= MOST_ROWS else (moving or range(kernel.size))[:4]:
        label, later = kernel.states.labels[i], TIME + int(not dynamics.continuous)
        terms = [
            times(kernel.value(w), candidate.shown(at(f[j], TIME, later))) for j, w in sorted(kernel.rows[i].items())
        ]
        own = candidate.shown(f[i].diff(TIME) if dynamics.continuous else f[i])
        working = plus(own, *terms) if dynamics.continuous else minus(plus(*terms), own)
        simple = len(terms) <= 4 and not f[i].has(*PIECEWISE)
        lines.append(equation(work.let(Letter("d")[label], drift[label]), *[working] * simple, drift[label]))
    work.show(*lines, *[...] * (kernel.size > MOST_ROWS))
    return drift


def _named(work: Work, candidate: Candidate, drift: sympy.Expr) -> Any:
    return work.let(name("d(#0, #1)", candidate.shown(VALUE), candidate.time), drift)


@explains(martingale_drift)
def drift(work: Work, process: Any, f: Any, assume: Any) -> None:
    candidate = read_candidate(process, f, assume=assume)
    _introduce(work, candidate)
    if refused(work):
        return
    found = _show_drift(work, candidate)
    work.add("If this is never negative, the process is a submartingale; if never positive, a supermartingale.")
    work.conclude(name("d") if candidate.is_finite else _named(work, candidate, found), result=found)


@explains(is_martingale)
def martingale(work: Work, process: Any, f: Any, horizon: Any, assume: Any) -> None:
    candidate = read_candidate(process, f, horizon, assume)
    _introduce(work, candidate)
    dynamics, verdict = candidate.dynamics, work.result
    if isinstance(dynamics, Linear):
        work.add("This is a Gaussian process. So it is a martingale just if its increments have mean zero, and are ")
        work.add(*words("uncorrelated with the past. For $s < t$, these two must vanish:"))
        work.show(
            *(candidate.shown(neat(work.region, gap)) for gap in dynamics.gaps(candidate.case, candidate.formulas[0]))
        )
    else:
        try:
            _show_drift(work, candidate)
        except NoAnswerError:
            work.add(*words("This function jumps in time, or has a corner in the state, where $M$ gains a drift."))
            work.deny(*words("Hence $M$ is not a martingale."))
            return
    if verdict is not False:
        if dynamics.continuous and not candidate.is_finite and not isinstance(dynamics, Linear):
            work.say(
                *words(
                    "A zero drift makes $M$ a local martingale. As $f$ has no pole, "
                    "and grows no faster than the tails of $X$ allow, it is then a martingale."
                )
            )
        elif not isinstance(dynamics, Linear):
            work.say(
                *words(
                    "The mean of $|M|$ is finite at each time, so $M$ is a martingale "
                    "just if the drift is zero at every state and time."
                )
            )
    if isinstance(verdict, bool):
        work.deny(
            *words(
                "Hence $M$ is a martingale."
                if verdict
                else "This is not zero at every state and time, so $M$ is not a martingale."
            )
        )
    else:
        work.deny(*words("Hence $M$ is a martingale if and only if "), verdict, ".")


@explains(doob_martingale)
def doob(work: Work, chain: Any, payoff: Any, horizon: Any) -> None:
    candidate, found = read_payoff(chain, payoff, horizon), work.result
    work.region, last, kernel = found._domain.region, candidate.dynamics.horizon, candidate.process._kernel
    if last is sympy.oo:
        work.say(
            *words("Let $G$ be the long-run average of the payoff $g$; after absorption, that is simply its value. ")
        )
    else:
        work.say(*words("Let $G = g(X_{#0})$ be the payoff at the horizon. ", last))
    work.add(*words("By the tower property, its forecast given the path so far is a martingale. "))
    work.add(*words("By the Markov property, that is a function $f$ of the state and the time. "))
    if isinstance(found, Matrix):
        work.add(*words(r"It is $g$ at the horizon, and before that $f(i, n) = \sum_j p_{ij} f(j, n + 1)$."))
        if last > 0 and kernel.size <= MOST_ROWS:
            work.add(" The first step back is")
            steps = (
                plus(*(times(kernel.value(p), candidate.formulas[j]) for j, p in sorted(row.items())))
                for row in kernel.rows
            )
            names = [work.let(name("f(#0, #1)", x, last - 1), found[int(last) - 1, x]) for x in found.columns]
            work.show(*(equation(x, step, work.values[x]) for x, step in zip(names, steps)))
        work.conclude(name("f"), lead="Going on to time 0, with a row for each time,")
        return
    rule = (
        r"f = \Pi g$, where $\Pi$ is the time average of the transition matrices"
        if last is sympy.oo
        else "f = P^{#0} g$"
        if kernel.discrete
        else "f = e^{(#0) Q} g$"
    )
    work.add(*words(f"As a column, ${rule}.", last - candidate.time))
    work.conclude(name("f"))


def _justify(work: Work, argument: Argument) -> None:
    way, ground = argument.way, argument.ground
    if way.open_side:
        work.add("Until then the process stays on one side of the stop. ")
        work.add(
            "It drifts towards it, so the tail of the time is exponentially small. "
            * (ground in (Ground.INCREMENTS, Ground.DOMINATED))
        )
    elif way.is_sure and ground is not Ground.AT_ONCE:
        work.add("Until then the process stays in a bounded range, which it leaves almost surely")
        work.add(", in a time with an exponentially small tail. " if way.has_light_tail() else ". ")
    work.say(*words("The optional stopping theorem applies, because " + re.sub(r"\bT\b", "$T$", ground.value) + ". "))
    if argument.limit is not None:
        work.add(*words("That limit is $#0$. ", argument.limit))


@explains(optional_stopping)
def stopping(work: Work, process: Any, f: Any, start: Any, stop: Any, assume: Any) -> None:
    problem = Problem.read(process, f, start, stop, assume)
    _introduce(work, problem.candidate)
    work.region = problem.case.region
    if work.refusal is not None:
        work.add(
            *words(
                "Let $T$ be the time of the stop. To conclude that $E[M_T] = M_0$, "
                "a sufficient condition must be checked."
            )
        )
        work.deny(". ".join(str(work.refusal).split(". ")[:-1]) or str(work.refusal).rstrip("."), ".")
        return
    argument, found = problem.argument(), work.result
    exits = argument.way.exits
    places = " or ".join(f"$#{i + 1}$" for i in range(len(exits))) if len(exits) < 4 else "a stopping state"
    work.add(*words(f"Let $T$ be the first time at {places}, from $#0$. ", problem.start, *exits[:3]))
    work.add(*words("Before $T$ the drift of $M$ is zero, so it is a martingale up to $T$. "))
    _justify(work, argument)
    work.add(*words("So $E[M_T] = M_0$, that is,"))
    written = balance(argument)
    for quantity, value in (*found.known.items(), *[(found.unknown, found.value)] * (found.unknown is not None)):
        work.let(quantity, value)
    if found.unknown is None:
        work.show(verbatim(str(written.written), found.latex()))
        work.deny("This equation alone does not determine what is in it. A second martingale would give another.")
        return
    work.define(written.written)
    for quantity, value in found.known.items():
        work.add("From the process itself, ", equation(quantity, value), ". ")
    work.conclude(found.unknown, result=found.value)
