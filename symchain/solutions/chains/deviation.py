"""What follows from the fundamental matrix of a recurrent chain, Z = (I - P + Π)⁻¹."""

from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.chains import MarkovChain
from symchain.chains.arguments import read_reward
from symchain.render.formulas import equation, formula, minus, over, plus, power, times
from symchain.render.names import Letter, name, words
from symchain.results import Matrix
from symchain.solutions.chains.phrases import PI, matrix_name, whole_matrix
from symchain.solutions.chains.stationary import class_law, several_laws, uniqueness
from symchain.solutions.chains.structure import recurrent_summary
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains

Z, LIMIT = name("Z"), name(r"\Pi")
_LARGEST_INVERSE_SHOWN = 8


def _fundamental(work: Work, chain: MarkovChain) -> Matrix:
    kernel = chain._kernel
    limit, inverse = chain.time_average_matrix(), chain.group_inverse()
    found = inverse.refilled(lambda place: tidy(kernel.region, inverse._at(place) + limit._at(place)), inverse._domain)
    work.values |= {LIMIT: limit, Z: found, matrix_name(kernel): whole_matrix(kernel)}
    work.let(name("I"), limit.refilled(lambda place: sympy.Integer(place[0] == place[1]), limit._domain))
    if len(kernel.closed) == 1:
        uniqueness(work, kernel)
        class_law(work, kernel, 0, normalised=True)
        lead = ["Let ", LIMIT, " have ", PI.whole, " in every row. "]
    else:
        lead = [*recurrent_summary(kernel), "Let ", LIMIT, " be the matrix of long-run shares of time. "]
    if kernel.size > _LARGEST_INVERSE_SHOWN:
        rule = name(r"Z = (I - P + \Pi)^{-1}" if kernel.discrete else r"Z = (\Pi - Q)^{-1}")
        work.say(*lead, "The fundamental matrix is ", rule, ".")
        return found
    inner = plus(minus(name("I"), name("P")), LIMIT) if kernel.discrete else minus(LIMIT, name("Q"))
    with work.establishing("the fundamental matrix is ", definition := equation(Z, power(inner, -1), found)):
        work.say(*lead, "The fundamental matrix is")
        work.show(definition)
    return found


@explains(MarkovChain.group_inverse)
def group_inverse(work: Work, chain: MarkovChain) -> None:
    _fundamental(work, chain)
    work.conclude(work.let(name(r"Z - \Pi"), minus(Z, LIMIT)), lead="The group inverse is")


@explains(MarkovChain.kemeny_constant)
def kemeny_constant(work: Work, chain: MarkovChain) -> None:
    if work.refusal is not None:
        work.say(*recurrent_summary(chain._kernel))
        work.deny("Kemeny's constant is defined only for an irreducible chain, and this one has several classes.")
        return
    _fundamental(work, chain)
    work.say(*words(r"The mean time from $i$ to $j$ is $(Z_{jj} - Z_{ij})/\pi_j$, and each row of "), Z, " sums to 1.")
    work.conclude(
        name("K"),
        minus(formula(r"\operatorname{tr} #0", sympy.trace, Z), 1),
        lead=["Averaging over ", name("j"), " by ", PI.whole, ","],
    )


@explains(MarkovChain.mean_first_passage_times)
def mean_first_passage_times(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    returns = name(r"m_{jj} = 1/\pi_j" if kernel.discrete else r"m_{jj} = 1/(q_j \pi_j)")
    if len(kernel.classes) > 1:
        work.say(*recurrent_summary(kernel), *words("The mean time $m_{ij}$ is infinite if $j$ can be missed from $i$"))
        work.add(
            ". Otherwise it is found by conditioning on the first move, and a recurrent state has ",
            returns,
            " within its class.",
        )
        work.conclude(name("M"))
        return
    found = _fundamental(work, chain)
    work.say("By Kac's formula ", returns, *words(r", and for different states $m_{ij} = (Z_{jj} - Z_{ij})/\pi_j$."))
    if 1 < kernel.size <= _LARGEST_INVERSE_SHOWN:
        i, j = chain.states[:2]
        work.add(" For example,")
        work.show(
            equation(
                work.let(Letter("m").at(i, j), work.result[i, j]),
                over(minus(found[j, j], found[i, j]), chain.stationary_distribution()[j]),
                work.result[i, j],
            )
        )
    work.conclude(name("M"))


@explains(MarkovChain.asymptotic_variance)
def asymptotic_variance(work: Work, chain: MarkovChain, reward: Any) -> None:
    if work.refusal is not None:
        several_laws(work, chain._kernel)
        work.deny("Hence there is no one law by which to define the asymptotic variance.")
        return
    found = _fundamental(work, chain)
    kernel, amounts = read_reward(chain._kernel, reward)
    mean, members = kernel.law(0).mean(amounts), kernel.closed[0]
    excess = kernel.vector(lambda i: amounts.get(i, kernel.field.zero) - mean)
    rule = (
        r"\sigma^2 = \sum_i \pi_i f_i (2 (Z f)_i - f_i)"
        if kernel.discrete
        else r"\sigma^2 = 2 \sum_i \pi_i f_i (Z f)_i"
    )
    work.say(
        "The mean reward is ",
        kernel.value(mean),
        *words(". With $f$ the reward less its mean, the central limit theorem for chains has "),
        name(rule),
        ".",
    )
    terms = []
    for label in kernel.labels(members) if kernel.size <= _LARGEST_INVERSE_SHOWN else ():
        potential = tidy(kernel.region, sympy.Add(*(a * b for a, b in zip(found.row(label), excess))))
        terms.append(
            times(PI[label], excess[label], tidy(kernel.region, 2 * potential - int(kernel.discrete) * excess[label]))
        )
    work.conclude(name(r"\sigma^2"), *[plus(*terms)] * bool(terms))
