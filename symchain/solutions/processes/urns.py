"""Pólya's urn, and products of independent factors."""

from typing import Any

import sympy

from symchain.algebra.forms import neat
from symchain.processes import IndependentProduct, PolyaUrn
from symchain.processes.families import within
from symchain.render.formulas import equation, formula, over, plus, power, times
from symchain.render.names import name, words
from symchain.solutions.derivation import Work
from symchain.solutions.processes.phrases import (
    MOST_ROWS,
    conclude_density,
    conclude_moments,
    first_case,
    mean_of,
    refused,
)
from symchain.solutions.registry import explains


@explains(PolyaUrn.probability)
def probability(work: Work, urn: PolyaUrn, event: Any) -> None:
    chances = urn._chances(event)
    work.say("Given the draws so far, a colour is drawn with its share of the balls in the urn. ")
    work.add("Another order of the same colours would only reorder the numerators.")
    product = times(*(over(*pair) for pair in chances))
    work.conclude(name(r"P(\text{these colours})"), *[product] * (len(chances) <= MOST_ROWS), lead="By the chain rule,")


@explains(PolyaUrn.draws, PolyaUrn.at)
def draws(work: Work, urn: PolyaUrn, n: Any) -> None:
    n = work.result.recipe.args[-1]
    work.say(*words("Let the urn start with $r$ red and $b$ blue balls, and gain $c$ at each draw. "))
    work.add(*words("By the chain rule, every order of $k$ red and $n - k$ blue draws has the probability"))
    rising = r"r (r + c) \cdots (r + (k - 1) c) \cdot b (b + c) \cdots (b + (n - k - 1) c)"
    work.show(name(rf"\frac{{{rising}}}{{(r + b)(r + b + c) \cdots (r + b + (n - 1) c)}}"), end=",")
    work.add(
        *words(r"and there are $\binom{n}{k}$ orders. Here $(r, b, c) = (#0, #1, #2)$. ", urn.red, urn.blue, urn.added)
    )
    work.add(*words("Write $R$ for the number of red draws among the first $#0$.", n))
    if work.query == "at":
        work.add(*words(" The urn then holds $X = #0$ red balls.", urn.red + urn.added * name("R")))
    conclude_density(work, name("X" if work.query == "at" else "R"), work.result, "kjmi")


@explains(PolyaUrn.limit)
def limit(work: Work, urn: PolyaUrn) -> None:
    work.say(*words("The share of red balls is a bounded martingale, so it converges to some $Z$. "))
    if urn.added != 0:
        work.add(*words("The draws are exchangeable, so by de Finetti's theorem they are independent given $Z$, and "))
        work.add(*words("$E[Z^j]$ is the probability that the first $j$ are all red. "))
        shapes = (neat(work.region, x / urn.added) for x in (urn.red, urn.blue))
        work.add(*words("These are the moments of the beta law with parameters $#0$ and $#1$.", *shapes))
    conclude_density(work, name("Z"), work.result, "xyzu")


@explains(IndependentProduct.at)
def product_at(work: Work, process: IndependentProduct, n: Any) -> None:
    law = work.result
    n = law.recipe.args[-1]
    _, moments = first_case(
        work, law.case, lambda case: [neat(case.region, within(case, process._factor).moment(j)) for j in (1, 2)]
    )
    work.say(*words("A factor $Y$ has"))
    work.show(*(equation(mean_of(work, name(y), x), x) for y, x in zip(("Y", "Y^2"), moments)))
    work.add("The mean of a product of independent factors is the product of their means, so")
    names = [mean_of(work, name(x, n), law.moment(j + 1)) for j, x in enumerate(("X_{#0}", "X_{#0}^2"))]
    work.show(*(equation(names[j], times(process.start ** (j + 1), power(moments[j], n))) for j in range(2)))
    conclude_moments(work, name("X_{#0}", n), law)


@explains(IndependentProduct.growth_rate)
def growth_rate(work: Work, process: IndependentProduct) -> None:
    if refused(work):
        return
    work.say(*words(r"The logarithm of $X_n$ is a sum of independent terms $\ln Y$. "))
    work.add(*words(r"By the strong law of large numbers, $\frac{1}{n} \ln X_n$ tends to their mean almost surely."))
    table = process._factor.within(process._case).given.table or {}
    terms = plus(*(times(p, formula(r"\ln #0", sympy.log, y)) for y, p in table.items()))
    work.conclude(name(r"E[\ln Y]"), *[terms] * (0 < len(table) <= 5 and 0 not in table))
