"""Means, covariances and conditioning of Gaussian processes, and the processes made from them."""

from contextlib import suppress
from itertools import combinations
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.errors import NoAnswerError
from symchain.processes import BrownianMotion
from symchain.processes.arguments import EARLIER, TIME
from symchain.processes.base import plainly
from symchain.processes.conditioning import Pairs, Prior, conditioned, kernel_at
from symchain.processes.gaussian import Gaussian, Level, plain_bound
from symchain.processes.geometric import GeometricProcess, log_bound
from symchain.processes.interiors import interior
from symchain.processes.orthants import correlation_of
from symchain.render.formulas import equation, minus, over, plus, power, times
from symchain.render.names import Letter, Name, name, words
from symchain.solutions.derivation import Work
from symchain.solutions.processes.counting import independent_increments
from symchain.solutions.processes.phrases import (
    RELATIONS,
    conclude_moments,
    conclude_process,
    exp,
    first_case,
    joined,
    mean_of,
    refused,
    variance_of,
)
from symchain.solutions.registry import explains

_MOST_POINTS = 4
ZERO = sympy.S.Zero


def value_at(time: Any) -> Name:
    return name("X(#0)", time)


def introduce(work: Work, process: Gaussian) -> None:
    mean, kernel = (plainly(part) for part in process._prior.args[:2])
    work.say(
        *words(
            "The values of $X$ are jointly normal, with means $m(t) = #0$ and covariances $k(s, t) = #1$. ",
            mean,
            kernel,
        )
    )


def _covariance(work: Work, case: Case, prior: Prior, s: sympy.Expr, t: sympy.Expr) -> tuple[Name, sympy.Expr]:
    value = neat(case.region, prior.kernel(case, s, t))
    return work.let(name("k(#0, #1)", s, t), value), value


def _prior_moments(work: Work, case: Case, prior: Prior, terms: Pairs, quantity: Any) -> tuple[Any, Any]:
    """Shows the mean and the variance of a combination, and gives them."""
    means = [neat(case.region, prior.mean(case, time)) for time, _ in terms]
    pairs = [(power(a, 2) if a not in (1, -1) else 1, a**2, s, s) for s, a in terms]
    pairs += [(2 * a * b, 2 * a * b, s, t) for (s, a), (t, b) in combinations(terms, 2)]
    entries = [(shown, weight, *_covariance(work, case, prior, s, t)) for shown, weight, s, t in pairs]
    mean = neat(case.region, sum(weight * x for (_, weight), x in zip(terms, means)))
    variance = neat(case.region, sum(weight * x for _, weight, _, x in entries))
    if len(terms) <= 3:
        named = (times(weight, work.let(name("m(#0)", time), x)) for (time, weight), x in zip(terms, means))
        workings = [[plus(*named)], [plus(*(times(entry[0], entry[place]) for entry in entries)) for place in (2, 3)]]
    else:
        workings = [[], []]
    work.show(
        equation(mean_of(work, quantity, mean), *workings[0], mean),
        equation(variance_of(work, quantity, variance), *workings[1], variance),
    )
    return mean, variance


def _weights(case: Case, prior: Prior, terms: Pairs, given: Pairs) -> list[sympy.Expr] | None:
    """Those of the observations in the best prediction; None if some observations fix others."""
    centred, times_asked = Prior(ZERO, *prior.args[1:3], sympy.false), [time for time, _ in terms]
    with suppress(NoAnswerError):
        units = ([(time, sympy.Integer(time == own)) for time, _ in given] for own, _ in given)
        found = (conditioned(case, centred, times_asked, unit).means for unit in units)
        return [neat(case.region, sum(weight * x for (_, weight), x in zip(terms, means))) for means in found]
    return None


def _general_formula(work: Work, prior: Prior, count: int) -> None:
    noise = " with the variance of the noise added on its diagonal," * (prior.noise != 0)
    work.say(
        *words(
            f"Let $y$ hold the {count} observations, $K$ be their covariance matrix,{noise} "
            f"and $c$ hold their covariances with the quantity. "
        )
    )
    work.add(
        *words(r"Conditioning adds $c^\top K^{-1} (y - m)$ to its mean, and takes $c^\top K^{-1} c$ from its variance.")
    )


def _condition(work: Work, case: Case, prior: Prior, terms: Pairs, given: Pairs, quantity: Any, moments: Any) -> None:
    kept = prior.relevant(case, [time for time, _ in terms], given)
    kept = [pair for pair in kept if prior.noise != 0 or prior.kernel(case, pair[0], pair[0]) != 0]
    if len(kept) < len(given) and prior.is_markov:
        work.add("By the Markov property, only the nearest observations before and after matter. ")
    if not kept:
        return
    if len(kept) > _MOST_POINTS or (weights := _weights(case, prior, terms, kept)) is None:
        _general_formula(work, prior, len(kept))
        return
    names = [work.let(Letter("w")[i + 1], weight) for i, weight in enumerate(weights)]
    shared = [neat(case.region, sum(a * prior.kernel(case, s, t) for t, a in terms)) for s, _ in kept]
    seen = [name("Y(#0)", time) if prior.noise != 0 else value_at(time) for time, _ in kept]
    if prior.noise != 0:
        work.add(*words("An observation $Y$ is $X$ plus independent noise of variance $#0$.", prior.noise))
    error = minus(quantity, *(times(w, x) for w, x in zip(names, seen)))
    work.say("Choose weights so that ", error, " is uncorrelated with each observation, and so independent of them:")
    rows = ([neat(case.region, prior.kernel(case, s, t) + prior.noise * int(s == t)) for t, _ in kept] for s, _ in kept)
    work.show(*(equation(plus(*map(times, row, names)), right) for row, right in zip(rows, shared)))
    work.add("So")
    work.show(*map(equation, names, weights))
    surprises = [minus(value, neat(case.region, prior.mean(case, time))) for time, value in kept]
    event = (
        joined([name("#0 = #1", x, value) for x, (_, value) in zip(seen, kept)])
        if len(kept) < 3
        else name(r"\text{data}")
    )
    after = name(r"#0 \mid #1", quantity, event)
    work.say("The observations move the mean by their weighted surprises, and what they explain leaves the variance:")
    work.show(
        equation(mean_of(work, after, work.result.mean()), plus(moments[0], *map(times, weights, surprises))),
        equation(variance_of(work, after, work.result.variance()), minus(moments[1], *map(times, weights, shared))),
    )


@explains(Gaussian.combination)
def combination(work: Work, process: Gaussian, weights: Any, given: Any) -> None:
    introduce(work, process)
    if refused(work):
        return
    reading, terms, observed = process._read_combination(weights, given)
    law, prior, lone = work.result, process._prior, len(terms) == 1 and terms[0][1] == 1
    quantity = value_at(terms[0][0]) if lone else name("Z")
    if len(observed) > _MOST_POINTS and not prior.is_markov:
        _general_formula(work, prior, len(observed))
    else:
        case, _ = first_case(work, reading.case, lambda part: _rehearsal(part, law, prior, terms, observed))
        if not lone:
            work.add("So ", name("Z = #0", sympy.Add(*(a * value_at(t) for t, a in terms))), " is normal too. ")
        work.add("Before any observation," if observed else "Here")
        moments = _prior_moments(work, case, prior, terms, quantity)
        if observed:
            _condition(work, case, prior, terms, observed, quantity, moments)
    shown = name(r"#0 \mid \text{data}", quantity) if observed else quantity
    conclude_moments(work, shown, law, "Hence the law is normal, with")


def _rehearsal(case: Case, law: Any, prior: Prior, terms: Pairs, given: Pairs) -> None:
    """Asks all that the steps will, so that none of them opens a case."""
    law.recipe.formulas(case)
    for s, t in combinations([time for time, _ in (*terms, *given[: _MOST_POINTS * 2])], 2):
        prior.kernel(case, s, t)


@explains(Gaussian.at)
def at(work: Work, process: Gaussian, t: Any, given: Any) -> None:
    combination(work, process, {t: 1}, given)


@explains(Gaussian.covariance)
def covariance(work: Work, process: Gaussian, s: Any, t: Any, given: Any) -> None:
    reading = process._reading(s, t, given)
    first, second = process._time(reading, s), process._time(reading, t)
    if isinstance(process, BrownianMotion) and not given:
        work.say(*words("Write $X$ for the motion, which gains the variance $#0$ per unit of time. ", process.variance))
        independent_increments(work, reading.case, "X", first, second)
    else:
        introduce(work, process)
        work.region = reading.case.region
    if refused(work):
        return
    if given:
        work.add(
            *words(
                "Let $K$ be the covariance matrix of the observations, "
                "and let $c$ and $d$ hold their covariances with $#0$ and $#1$. ",
                value_at(first),
                value_at(second),
            )
        )
        work.add(
            *words(r"Conditioning takes $c^\top K^{-1} d$ from $k(#0, #1)$, whatever was observed.", first, second)
        )
    data = r" \mid \text{data}" * bool(given)
    work.conclude(name(rf"\operatorname{{Cov}}(X(#0), X(#1){data})", first, second))


@explains(Gaussian.probability)
def probability(work: Work, process: Gaussian, event: Any, given: Any) -> None:
    introduce(work, process)
    _standardise(work, process, plain_bound, event, given)


@explains(GeometricProcess.probability)
def geometric_probability(work: Work, process: GeometricProcess, event: Any, given: Any) -> None:
    introduce(work, process._exponent)
    work.add(*words("Since $Y = e^X$ rises with $X$, a bound on $Y$ is one on $X$ by its logarithm. "))
    _standardise(work, process._exponent, log_bound, event, given)


def _standardise(work: Work, process: Gaussian, level: Level, event: Any, given: Any) -> None:
    if refused(work):
        return
    case, gaps, asked, known, observed = process._bounds(level, event, given)
    whole = interior(case, gaps)
    times_asked = list(dict.fromkeys(bound.time for bound in (*asked, *known)))

    def joint(case: Case) -> Any:
        found = conditioned(case, process._prior, times_asked, observed)
        spread = all(row[i] != 0 for i, row in enumerate(found.covariance))
        return found, correlation_of(case, found) if len(times_asked) == 2 and spread else None

    if len(observed) <= _MOST_POINTS:
        case, (found, correlation) = first_case(work, whole, joint)
        work.add("Given the observations," if observed else "Here")
        for i, time in enumerate(times_asked):
            mean, variance = (neat(case.region, x) for x in (found.means[i], found.covariance[i][i]))
            last = i + 1 == len(times_asked)
            work.show(
                equation(mean_of(work, value_at(time), mean), mean),
                equation(variance_of(work, value_at(time), variance), variance),
                end="." if last else ",",
            )
        if correlation is not None:
            work.add("Their correlation is ", equation(work.let(name(r"\rho"), correlation), correlation), ". ")
    work.say("We standardise each bound by subtracting the mean and dividing by the standard deviation. ")
    if len(times_asked) == 2:
        work.add(*words(r"For standard normal $Y$ and $Z$ with correlation $\rho$, Sheppard's formula is"))
        integral = r"\frac{1}{2\pi} \int_0^{\operatorname{asin} \rho} e^{-(h^2 + k^2 - 2hk \sin u)/(2 \cos^2 u)} \, du"
        work.show(name(rf"P(Y \le h, Z \le k) = \Phi(h) \Phi(k) + {integral}"))
    elif len(times_asked) == 3:
        work.add(*words(r"For three standard normal variables with correlations $a$, $b$ and $c$,"))
        angles = " + ".join(rf"\operatorname{{asin}} {letter}" for letter in "abc")
        work.show(name(rf"P(Z_1 \le 0, Z_2 \le 0, Z_3 \le 0) = \frac{{1}}{{8}} + \frac{{{angles}}}{{4\pi}}"))
    sides: list[list[Any]] = [asked, [*known, *((time, "==", value) for time, value in observed[:3])]]
    stated = [joined([name(f"X(#0) {RELATIONS[r]} #1", t, x) for t, r, x in side]) for side in sides if side]
    work.conclude(name(["P(#0)", r"P(#0 \mid #1)"][len(stated) - 1], *stated) if stated else name("P"))


@explains(Gaussian.integrated)
def integrated(work: Work, process: Gaussian) -> None:
    introduce(work, process)
    mean, kernel = work.result._prior.args[:2]
    ordered = plainly(kernel.xreplace({sympy.Min(EARLIER, TIME): EARLIER, sympy.Max(EARLIER, TIME): TIME}))
    work.add(
        *words(r"The integral $Z(t) = \int_0^t X(u) \, du$ is a limit of linear combinations, and so Gaussian too. ")
    )
    work.add(*words(r"Exchanging means and integrals, for $s \le t$,"))
    work.show(
        name(r"E[Z(t)] = \int_0^t m(u) \, du = #0", plainly(mean)),
        name(r"\operatorname{Cov}(Z(s), Z(t)) = \int_0^s \int_0^t k(u, w) \, dw \, du = #0", ordered),
    )


@explains(BrownianMotion.bridge)
def bridge(work: Work, process: BrownianMotion, time: Any, end: Any) -> None:
    introduce(work, process)
    found = work.result
    work.add(
        *words(
            r"The process $X(t) - \frac{t}{#0} X(#0)$ is uncorrelated with $X(#0)$, and so independent of it. ",
            found._last,
        )
    )
    work.add(*words("Given $X(#0) = #1$, the process therefore is Gaussian with", found._last, found._end))
    mean, kernel = map(plainly, found._prior.args[:2])
    work.show(name("E[X(t)] = #0", mean), name(r"\operatorname{Cov}(X(s), X(t)) = #0", kernel))
    conclude_process(work)


@explains(Gaussian.geometric)
def geometric(work: Work, process: Gaussian) -> None:
    introduce(work, process)
    mean, kernel = process._prior.args[:2]
    work.add(*words("So $Y(t) = e^{X(t)}$ is lognormal. By the moment generating function of a normal law,"))
    exponent = neat(work.region, mean + kernel_at(kernel, TIME, TIME) / 2)
    work.show(name("E[Y(t)] = e^{m(t) + k(t, t)/2} = #0", sympy.exp(plainly(exponent))))


@explains(GeometricProcess.at)
def geometric_at(work: Work, process: GeometricProcess, t: Any, given: Any) -> None:
    exponent, values = process._in_logarithms(given)
    if refused(work):
        return
    law, inner = work.result, exponent.at(t, values)
    time = inner.recipe.args[2][0][0]
    work.result = inner
    at(work, exponent, t, values)
    del work.pages[-1]
    work.result = law
    mean, variance, quantity = (
        inner.mean(),
        inner.variance(),
        name(r"Y(#0) \mid \text{data}" if given else "Y(#0)", time),
    )
    work.say(
        *words(
            r"So $Y(#0) = e^{X(#0)}$ is lognormal. "
            r"A normal variable has $E[e^{jX}] = e^{j E[X] + j^2 \operatorname{Var}(X)/2}$, so",
            time,
        )
    )
    work.show(
        equation(mean_of(work, quantity, law.mean()), exp(plus(mean, over(variance, 2)))),
        equation(
            variance_of(work, quantity, law.variance()), times(exp(plus(2 * mean, variance)), minus(exp(variance), 1))
        ),
    )
    conclude_moments(work, quantity, law)


@explains(GeometricProcess.covariance)
def geometric_covariance(work: Work, process: GeometricProcess, s: Any, t: Any) -> None:
    reading = process._reading(s, t)
    first, second = process._time(reading, s), process._time(reading, t)
    work.region = reading.case.region
    introduce(work, process._exponent)
    work.add(*words("Write $Y = e^X$. The sum $X(s) + X(t)$ is normal, so by its moment generating function"))
    work.show(name("E[Y(s) Y(t)] = E[Y(s)] E[Y(t)] e^{k(s, t)}"), name("E[Y(t)] = e^{m(t) + k(t, t)/2}"))
    work.conclude(
        name(r"\operatorname{Cov}(Y(#0), Y(#1))", first, second), lead="Subtracting the product of the means,"
    )
