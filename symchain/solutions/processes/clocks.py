"""Independent exponential clocks."""

from collections.abc import Hashable, Sequence
from typing import Any

from symchain.algebra.forms import neat
from symchain.processes import ExponentialClocks
from symchain.processes.clocks import erlang_terms
from symchain.render.formulas import equation, minus, over, plus, power, times
from symchain.render.names import Letter, name, words
from symchain.solutions.chains.phrases import unused
from symchain.solutions.derivation import Work, named_row
from symchain.solutions.processes.phrases import conclude_density, exp, first_case, variable
from symchain.solutions.registry import explains

T = name("T")


def _introduce(work: Work, what: str = "") -> None:
    work.say(
        *words(rf"Clock $i$ rings at the time $T_i$, with $P(T_i > t) = e^{{-\lambda_i t}}$, independently. {what}")
    )


def _few(clocks: ExponentialClocks, working: Any) -> list[Any]:
    return [working] * (len(clocks._rates) <= 5)


@explains(ExponentialClocks.minimum)
def minimum(work: Work, clocks: ExponentialClocks) -> None:
    t = variable(work, work.result, "txyu")
    _introduce(work, "The first ring $T$ is later than a time just if every ring is, so")
    tail, product = work.result.sf(t), times(*(exp(-rate * t) for rate in clocks.rates))
    work.show(equation(work.let(name("P(T > #0)", t), tail), *_few(clocks, product), tail))
    conclude_density(work, T, work.result, "txyu", "So it is exponential, with the sum of the rates:")


@explains(ExponentialClocks.maximum)
def maximum(work: Work, clocks: ExponentialClocks) -> None:
    t = variable(work, work.result, "txyu")
    _introduce(work, "The last ring $T$ has come by a time just if every ring has, so")
    product = times(*(minus(1, exp(-rate * t)) for rate in clocks.rates))
    work.show(equation(work.let(name(r"P(T \le #0)", t), work.result.cdf(t)), product))
    conclude_density(work, T, work.result, "txyu", "Differentiating gives the density")


@explains(ExponentialClocks.arrival_time)
def ring(work: Work, clocks: ExponentialClocks, k: Any) -> None:
    t, rank = variable(work, work.result, "txyu"), work.result.recipe.args[2]
    _introduce(work)
    work.add(
        *words(
            "Ring number $#0$, at the time $T$, is later than $#1$ just if at least $#2$ clocks are then silent. ",
            rank,
            t,
            len(clocks._rates) - rank + 1,
        )
    )
    work.add("By inclusion and exclusion over the sets of silent clocks,")
    work.show(equation(work.let(name("P(T > #0)", t), tail := work.result.sf(t)), tail))
    conclude_density(work, T, work.result, "txyu", "Differentiating gives the density")


@explains(ExponentialClocks.sum)
def total(work: Work, clocks: ExponentialClocks) -> None:
    rates, s = list(clocks.rates), unused(work, "suvw")
    _introduce(work, "The Laplace transform of their sum $T$ is the product of theirs. ")
    _, terms = first_case(work, clocks._case, lambda part: erlang_terms(part, list(map(part.applied, rates))))
    product = times(*(over(rate, plus(rate, s)) for rate in rates))
    fractions = plus(*(times(c, power(over(rate, plus(rate, s)), n)) for c, n, rate in terms))
    work.add("In partial fractions,")
    work.show(equation(work.let(name("E[e^{-#0 T}]", s), work.result.mgf(-s)), *_few(clocks, product), fractions))
    conclude_density(work, T, work.result, "txyu", "Each term is the transform of an exponential or Erlang density, so")


@explains(ExponentialClocks.winner)
def winner(work: Work, clocks: ExponentialClocks) -> None:
    _introduce(
        work, r"Write $\Lambda$ for the sum of the rates. Clock $i$ wins if the others are silent when it rings, so"
    )
    work.show(
        name(
            r"w_i = \int_0^\infty \lambda_i e^{-\lambda_i t} e^{-(\Lambda - \lambda_i) t} \, dt = "
            r"\frac{\lambda_i}{\Lambda}"
        )
    )
    whole = neat(work.region, sum(clocks.rates))
    work.add("Here ", equation(work.let(name(r"\Lambda"), whole), *_few(clocks, plus(*clocks.rates)), whole), ".")
    names = {key: work.let(Letter("w")[key], value) for key, value in work.result.items()}
    work.unknowns.update(names)
    work.conclude(named_row(list(names.values()), name("w")))


@explains(ExponentialClocks.order_probability)
def order_probability(work: Work, clocks: ExponentialClocks, order: Sequence[Hashable]) -> None:
    rates = clocks._ordered(order)
    _introduce(work, "Of any clocks, each is the first with a probability in proportion to its rate. ")
    work.add("As they have no memory, the rest then start afresh.")
    product = times(*(over(rate, plus(*rates[i:])) for i, rate in enumerate(rates[:-1])))
    work.conclude(name(r"P(\text{this order})"), *[product] * (len(rates) <= 5))
