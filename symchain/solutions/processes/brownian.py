"""Extremes and hitting times of Brownian motion, by reflection and by optional stopping."""

from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.exponentials import root
from symchain.algebra.forms import neat
from symchain.processes import BrownianMotion, extremes, normal
from symchain.processes.arguments import Reading
from symchain.processes.brownian import BrownianBridge
from symchain.processes.geometric import GeometricProcess, log_level
from symchain.render.formulas import equation, minus, over, plus, times
from symchain.render.names import name, words
from symchain.results.laws import Law, Recipe
from symchain.solutions.derivation import Work
from symchain.solutions.processes.phrases import (
    conclude_density,
    conclude_law,
    conclude_moments,
    exp,
    first_case,
    mean_of,
    phi,
    refused,
    variable,
)
from symchain.solutions.registry import explains

T = name("T")


def _introduce(work: Work, process: BrownianMotion | GeometricProcess) -> tuple[BrownianMotion, Any]:
    """Gives the motion, and the reader of its levels."""
    motion = process._motion if isinstance(process, GeometricProcess) else process
    scaled = "the logarithm of the process" if motion is not process else "the motion"
    origin = ", counted from its start" * (motion.start != 0)
    work.say(
        *words(
            f"Write $X$ for {scaled}{origin}. It has drift $#0$ and variance $#1$ per unit of time. ",
            motion.drift,
            motion.variance,
        )
    )
    return motion, Reading.value if motion is process else log_level


def _reflect(work: Work, drift: sympy.Expr, variance: sympy.Expr, a: Any, t: Any, quantity: Any) -> None:
    """The probability of reaching a > 0 by time t."""
    spread = root(Case(work.region), variance * t)
    if drift == 0:
        work.add(
            *words(
                "By the reflection principle, a path that has reached $#0$ is as likely to end above it as below, so", a
            )
        )
        working = times(2, minus(1, phi(over(a, spread))))
        doubled = times(2, work.let(name("P(X(#0) > #1)", t, a), 1 - normal.normal_cdf(a / spread)))
        work.show(equation(quantity, doubled, working))
        return
    work.add(
        *words(
            "A path that reaches $#0$ ends either above it or below. Those that end below are the reflections of ", a
        )
    )
    work.add(*words("paths that end above, reweighted for the drift by Girsanov's theorem:"))
    above = phi(over(minus(drift * t, a), spread))
    below = times(exp(2 * drift * a / variance), phi(over(minus(-drift * t, a), spread)))
    work.show(equation(quantity, plus(above, below)))


@explains(BrownianMotion.maximum, BrownianMotion.minimum, GeometricProcess.maximum, GeometricProcess.minimum)
def extreme(work: Work, process: BrownianMotion | GeometricProcess, t: Any, since: Any) -> None:
    motion, _ = _introduce(work, process)
    if refused(work):
        return
    law = work.result
    side, _, drift, variance, since, t = (law.recipe if motion is process else law.recipe.args[1]).args[1:]
    a, drift, span = variable(work, law, "ayzxw"), side * drift, t if t is sympy.oo else t - since
    if side < 0:
        work.add(
            *words(
                "The minimum is minus the maximum of $-X$, so from here on $X$ stands for that, with drift $#0$. ",
                drift,
            )
        )
    if span != 0:
        rise = Law(law.case, Recipe(extremes.extreme, 1, 0, drift, variance, 0, span), discrete=False)
        tail = work.let(name("P(M > #0)", a), rise.sf(a))
        work.say(
            *words(
                "Let $M$ be the maximum of $X$ "
                + ("over all time" if t is sympy.oo else "up to time $#0$")
                + ", and $#1 > 0$. ",
                span,
                a,
            )
        )
        if t is sympy.oo:
            work.add(
                *words(
                    r"With a negative drift, optional stopping of $e^{#0 X}$ gives the "
                    "probability of ever reaching $#1$. ",
                    -2 * drift / variance,
                    a,
                )
                if drift != 0
                else []
            )
            work.add("Without a negative drift, every level is reached. So")
            work.show(equation(tail, rise.sf(a)))
        else:
            _reflect(work, drift, variance, a, span, tail)
    if since != 0:
        work.say(
            *words(
                "By the Markov property, the maximum from time $#0$ on is $X(#0)$ plus an independent copy of $M$. ",
                since,
            )
        )
        work.add(
            *words(
                "We average over $X(#0)$, which is normal with mean $#1$ and variance $#2$.",
                since,
                drift * since,
                variance * since,
            )
        )
    back = "Hence" if side > 0 and motion is process and motion.start == 0 else "Going back to the process itself,"
    relation, value = (">", law.sf(a)) if side > 0 else (r"\le", law.cdf(a))
    conclude_law(work, name(rf"P(\text{{{'max' if side > 0 else 'min'}}} {relation} #0)", a), result=value, lead=back)


@explains(BrownianBridge.maximum, BrownianBridge.minimum)
def bridge_extreme(work: Work, bridge: BrownianBridge) -> None:
    law = work.result
    side, start, end, spread = law.recipe.args[1:]
    a = variable(work, law, "ayzxw")
    work.say(
        *words(
            f"Take a level $#0$ {'above' if side > 0 else 'below'} both ends. By the reflection "
            "principle, the free paths ",
            a,
        )
    )
    work.add(*words("that reach it and end at $#0$ match those that end at $#1$. ", end, 2 * a - end))
    work.add("The probability that the bridge reaches it is therefore a ratio of normal densities:")
    ratio = over(*(exp(-((x - start) ** 2) / (2 * spread)) for x in (2 * a - end, end)))
    work.show(equation(ratio, sympy.exp(-2 * (a - start) * (a - end) / spread)))
    relation, value = (">", law.sf(a)) if side > 0 else (r"\le", law.cdf(a))
    conclude_law(work, name(rf"P(\text{{{'max' if side > 0 else 'min'}}} {relation} #0)", a), result=value)


def _ends(work: Work, whole: Case, motion: BrownianMotion, levels: sympy.Tuple) -> tuple[Case, list[sympy.Expr], Any]:
    """The case, the levels that matter, and the drift there. A drift that may be zero is first taken not to be."""

    def compute(case: Case) -> Any:
        ends = extremes.nearest(case, levels)
        return ends, case.sign(motion.drift) if len(ends) == 1 else case.is_zero(motion.drift)

    case, (ends, _) = first_case(work, whole, compute)
    ends = [neat(case.region, end) for end in ends]
    if ends == [0]:
        work.add("It starts at one of the levels.")
    elif len(ends) == 1:
        work.add(*words("Let $T$ be its first time at $#0$. ", *ends))
    else:
        work.add(*words("Let $T$ be its first time at $#0$ or $#1$, which has a finite mean. ", *ends))
    return case, ends, case.applied(motion.drift)


def _exit_chance(
    work: Work, case: Case, drift: sympy.Expr, variance: sympy.Expr, low: sympy.Expr, high: sympy.Expr
) -> Any:
    value = neat(case.region, extremes.upper_first(case, drift, variance, low, high))
    chance, tilt = work.let(name("P(X(T) = #0)", high), value), -2 * drift / variance
    martingale = "X(t)" if drift == 0 else "e^{#0}"
    work.say(
        *words(f"The martingale ${martingale}$ is bounded until $T$, so by optional stopping", tilt * name("X(t)"))
    )
    top, bottom, first = (high, low, 0) if drift == 0 else (exp(tilt * high), exp(tilt * low), 1)
    work.define(equation(plus(times(top, chance), times(bottom, minus(1, chance))), first), end=",")
    work.add("so that")
    work.show(equation(chance, value))
    return chance


def _one_level(work: Work, case: Case, drift: sympy.Expr, variance: sympy.Expr, level: sympy.Expr) -> bool:
    """Shows whether the level is surely reached."""
    if case.holds(drift * level, ">="):
        work.say("Without drift the motion is recurrent" if drift == 0 else "The drift is towards the level")
        work.add(*words(r", so $P(T < \infty) = 1$. "))
        return True
    tilt = -2 * drift / variance
    work.say(
        *words("The drift is away from the level. The martingale $e^{#0}$ is bounded until $T$, ", tilt * name("X(t)"))
    )
    work.add(*words("and tends to 0 if $T$ is infinite. So by optional stopping"))
    chance = work.let(name(r"P(T < \infty)"), sympy.exp(-tilt * level))
    work.define(equation(times(exp(tilt * level), chance), 1))
    return False


@explains(BrownianMotion.hitting_probability, GeometricProcess.hitting_probability)
def hitting_probability(work: Work, process: BrownianMotion | GeometricProcess, level: Any, avoid: Any) -> None:
    motion, reader = _introduce(work, process)
    whole, (wanted, avoided) = motion._levels(reader, level, avoid)
    case, ends, drift = _ends(work, whole, motion, wanted + avoided)
    if len(ends) == 2:
        _exit_chance(work, case, drift, motion.variance, *ends)
    elif ends != [0]:
        work.add("Paths are continuous, so no other level can come first." * (len(wanted + avoided) > 1))
        _one_level(work, case, drift, motion.variance, *ends)
    work.conclude(name(r"P(\text{reached first})" if avoided else r"P(\text{reached})"))


def _mean_time(work: Work, case: Case, drift: sympy.Expr, variance: sympy.Expr, ends: list[sympy.Expr]) -> None:
    recipe = extremes.hitting_time(case, drift, variance, sympy.Tuple(*ends))
    assert recipe.moment is not None
    mean = mean_of(work, T, neat(case.region, recipe.moment(1)))
    if len(ends) == 2:
        chance = _exit_chance(work, case, drift, variance, *ends)
        power, martingale = (2, "X(t)^2 - #0") if drift == 0 else (1, "X(t) - #0")
        speed = variance if drift == 0 else drift
        work.say(
            *words(
                f"Until $T$ the martingale ${martingale}$ is at most a constant plus a multiple of $T$, so again",
                name("(#0)" if (x := speed * sympy.Symbol("t")).could_extract_minus_sign() else "#0", x),
            )
        )
        position = plus(times(ends[1] ** power, chance), times(ends[0] ** power, minus(1, chance)))
        work.define(equation(times(speed, mean), position))
    elif not _one_level(work, case, drift, variance, *ends):
        work.add(*words("So $T$ may be infinite."))
    elif drift == 0:
        work.add(
            *words("But if $E[T]$ were finite, Wald's identity would give $E[X(T)] = 0$, whereas $X(T) = #0$.", *ends)
        )
    else:
        work.add(*words("Its tail is exponentially small, so Wald's identity applies:"))
        work.define(equation(times(drift, mean), ends[0]))


@explains(BrownianMotion.mean_hitting_time, GeometricProcess.mean_hitting_time)
def mean_hitting_time(work: Work, process: BrownianMotion | GeometricProcess, levels: Any) -> None:
    motion, reader = _introduce(work, process)
    whole, (found,) = motion._levels(reader, levels)
    case, ends, drift = _ends(work, whole, motion, found)
    if ends != [0]:
        _mean_time(work, case, drift, motion.variance, ends)
    work.conclude(name("E[#0]", T))


@explains(BrownianMotion.first_passage, GeometricProcess.first_passage)
def first_passage(work: Work, process: BrownianMotion | GeometricProcess, level: Any) -> None:
    motion, _ = _introduce(work, process)
    law, variance = work.result, motion.variance
    case, ends = first_case(work, law.case, lambda part: extremes.nearest(part, law.recipe.args[3]))
    if len(ends) == 2:
        case, ends, drift = _ends(work, case, motion, sympy.Tuple(*ends))
        _mean_time(work, case, drift, variance, ends)
        work.say(
            *words("The second moment, as a function $u$ of the start, is 0 at both levels. Between them it solves ")
        )
        work.add(*words("$#0 = -2 E[T]$.", variance / 2 * name("u''") + drift * name("u'")))
        conclude_moments(work, T, law)
    elif ends == [0]:
        conclude_moments(work, T, law, "It starts at the level, so")
    else:
        side, t = case.sign(ends[0]), variable(work, law, "txyu")
        work.add(*words("Let $T$ be its first time at $#0$. ", neat(case.region, ends[0])))
        if side < 0:
            work.add(*words("By symmetry we may replace $X$ by $-X$, with drift $#0$. ", -motion.drift))
        reached = work.let(name(r"P(T \le #0)", t), law.cdf(t))
        _reflect(work, side * motion.drift, variance, neat(case.region, side * ends[0]), t, reached)
        conclude_density(work, T, law, "txyu", "Differentiating gives the density")
