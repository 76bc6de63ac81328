"""Random sums and compound Poisson processes, by conditioning on the count."""

from contextlib import suppress
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.errors import SymchainError
from symchain.processes import PoissonProcess, random_sum
from symchain.processes.compound import CompoundProcess
from symchain.processes.families import within
from symchain.processes.sums import read_laws
from symchain.render.formulas import equation, plus, power, times
from symchain.render.names import name, words
from symchain.results.laws import Law
from symchain.solutions.derivation import Work
from symchain.solutions.processes.counting import increment, independent_increments, mean_working
from symchain.solutions.processes.phrases import (
    conclude_moments,
    conclude_process,
    first_case,
    mean_of,
    variable,
    variance_of,
)
from symchain.solutions.registry import explains

N, Y, S = name("N"), name("Y"), name("S")


def _two_moments(case: Case, law: Law) -> tuple[sympy.Expr, sympy.Expr]:
    found = within(case, law)
    return neat(case.region, found.moment(1)), neat(case.region, found.variance())


def _transform(work: Work, law: Law, composed: str) -> None:
    s = variable(work, law, "szuv")
    with suppress(SymchainError):
        value = law.pgf(s) if law.discrete else law.mgf(s)
        letter, kind = ("G", "probability") if law.discrete else ("M", "moment")
        work.say(f"The same conditioning gives the {kind} generating function, and with it the whole law:")
        names = name(f"{letter}_S(#0)", s), name(composed.replace("@", f"{letter}_Y(#0)"), s)
        work.show(equation(*(work.let(x, value) for x in names), value))


@explains(random_sum)
def wald(work: Work, count: Any, term: Any, assume: Any) -> None:
    whole, number, each = read_laws(count, term, assume)
    case, ((n, spread), (y, scatter)) = first_case(
        work, whole, lambda part: [_two_moments(part, x) for x in (number, each)]
    )
    work.say(*words(r"Let $S = Y_1 + \dots + Y_N$, where the count and the terms are independent, and"))
    pairs = (
        (mean_of(work, N, n), n),
        (variance_of(work, N, spread), spread),
        (mean_of(work, Y, y), y),
        (variance_of(work, Y, scatter), scatter),
    )
    work.show(*(equation(*pair) for pair in pairs))
    names = [pair[0] for pair in pairs]
    mean, variance = (neat(case.region, case.applied(x)) for x in (work.result.mean(), work.result.variance()))
    work.say(*words(r"Given $N$, the sum has mean $N E[Y]$ and variance $N \operatorname{Var}(Y)$. "))
    work.add("Wald's identity and the law of total variance give")
    work.show(
        equation(mean_of(work, S, mean), times(names[0], names[2]), mean),
        equation(
            variance_of(work, S, variance),
            plus(times(names[0], names[3]), times(names[1], power(names[2], 2))),
            variance,
        ),
    )
    _transform(work, work.result, "G_N(@)")
    conclude_moments(work, S, work.result)


@explains(PoissonProcess.compound)
def compound(work: Work, process: PoissonProcess, jump: Any) -> None:
    work.say(*words(r"At each arrival an independent jump is added, so that $X(t) = Y_1 + \dots + Y_{N(t)}$."))
    conclude_process(work, "This is the ")


@explains(CompoundProcess.at)
def compound_at(work: Work, process: CompoundProcess, t: Any, since: Any) -> None:
    law = work.result
    stream, start, end, _ = law.recipe.args[1].args[1:]

    def ingredients(case: Case) -> list[sympy.Expr]:
        jump = within(case, process._jump)
        return [neat(case.region, x) for x in (stream.size(case, start, end), jump.moment(1), jump.moment(2))]

    case, (size, first, second) = first_case(work, law.case, ingredients)
    work.say(
        *words(
            "The total $S$ is the sum of $#0$ independent jumps $Y$. That count is Poisson, with mean and variance",
            increment(start, end),
        )
    )
    mean = work.let(name(r"\Lambda"), size)
    work.show(equation(mean, mean_working(case, stream.args[0], start, end), size))
    moments = mean_of(work, Y, first), mean_of(work, name("Y^2"), second)
    work.add("A jump has")
    work.show(*map(equation, moments, (first, second)))
    work.say("Conditioning on the count, Wald's identity and the law of total variance give")
    names = mean_of(work, S, law.mean()), variance_of(work, S, law.variance())
    work.show(
        *(
            equation(x, times(mean, moment), neat(case.region, size * value))
            for x, moment, value in zip(names, moments, (first, second))
        )
    )
    _transform(work, law, r"e^{\Lambda (@ - 1)}")
    conclude_moments(work, S, law)


@explains(CompoundProcess.covariance)
def compound_covariance(work: Work, process: CompoundProcess, s: Any, t: Any) -> None:
    reading = process._reading(s, t)
    times_asked = reading.time(s), reading.time(t)
    work.say(*words("Let $X$ be the running total of the jumps $Y$. "))
    independent_increments(work, reading.case, "X", *times_asked)
    work.add(
        "That variance is the mean count times ",
        equation(mean_of(work, name("Y^2"), square := process._moment(2)), square),
        ".",
    )
    work.conclude(name(r"\operatorname{Cov}(X(#0), X(#1))", *times_asked))
