"""The spectral gap, the distance to stationarity and the mixing time."""

from itertools import combinations
from typing import Any

import sympy

from symchain.algebra.values import read_values
from symchain.chains import MarkovChain
from symchain.chains.evolution import read_time
from symchain.chains.structure import phases
from symchain.render.formulas import equation, minus, plus, times
from symchain.render.names import Letter, name, words
from symchain.solutions.chains.hitting import started
from symchain.solutions.chains.phrases import absolute, unused
from symchain.solutions.chains.spectrum import spectrum
from symchain.solutions.chains.stationary import class_law, several_laws, uniqueness
from symchain.solutions.chains.structure import periodicity
from symchain.solutions.derivation import Work, rounded_sides, shown
from symchain.solutions.registry import explains

_MOST_STATES_SHOWN = _MOST_PAIRS_SHOWN = 6


def _second(work: Work, chain: MarkovChain) -> sympy.Expr:
    spectrum(work, chain)
    gap = chain.spectral_gap()
    if chain._kernel.discrete:
        work.say("With one copy of the eigenvalue 1 set aside, the largest modulus is ")
        work.add(equation(work.let(name(r"\lambda_{\ast}"), 1 - gap), 1 - gap), ".")
    else:
        work.say(
            "With one copy of the eigenvalue 0 set aside, the gap ",
            work.let(name(r"\gamma"), gap),
            " is the least distance of a real part from 0.",
        )
    return gap


@explains(MarkovChain.spectral_gap)
def spectral_gap(work: Work, chain: MarkovChain) -> None:
    _second(work, chain)
    work.conclude(
        name(r"\gamma"), *[minus(1, name(r"\lambda_{\ast}"))] * chain._kernel.discrete, lead="Hence the spectral gap is"
    )


@explains(MarkovChain.spectral_bound)
def spectral_bound(work: Work, chain: MarkovChain, time: Any) -> None:
    kernel = chain._kernel
    bound = r"\lambda_{\ast}^n/\pi_{\min}" if kernel.discrete else r"e^{-\gamma t}/\pi_{\min}"
    work.say("For an irreducible, reversible chain, the distance to stationarity is at most ", name(bound), ".")
    if work.refusal is not None:
        lacking = "irreducible" if len(kernel.classes) > 1 else "reversible throughout"
        work.deny(f"This chain is not {lacking}, so the bound does not apply.")
        return
    uniqueness(work, kernel)
    class_law(work, kernel, 0, normalised=True)
    work.add("This law is in detailed balance.")
    _second(work, chain)
    work.conclude(name(bound.replace("^n", "^{#0}").replace(" t}", r" \cdot #0}"), read_time(kernel, time)))


def _definition(work: Work, chain: MarkovChain, start: Any) -> bool:
    """Tells whether there is one stationary law to be distant from."""
    kernel = chain._kernel
    if len(kernel.closed) > 1:
        several_laws(work, kernel)
        work.deny("Hence there is no one law to measure the distance from.")
        return False
    uniqueness(work, kernel)
    class_law(work, kernel, 0, normalised=True)
    t = "n" if kernel.discrete else "t"
    work.say("The distance in total variation is ", name(rf"d({t}) = \frac{{1}}{{2}} \sum_j |P(X_{t} = j) - \pi_j|"))
    work.add(", from the start that makes it largest. " if start is None else ". ")
    return True


def _at(work: Work, chain: MarkovChain, time: sympy.Expr, start: Any) -> list[Any]:
    """Shows the law at a time, and gives the sum for the distance if that is short."""
    if len(chain) > _MOST_STATES_SHOWN or (not chain._kernel.discrete and time.is_number and time != 0):
        return []
    if start is None:
        matrix = chain.transition_matrix(time)
        work.add("The laws from each start are the rows of")
        work.show(equation(work.let(name("P^{#0}" if chain._kernel.discrete else "P(#0)", time), matrix), matrix))
        return []
    law = chain.distribution(time, start)
    work.add("The law at time ", time, " is")
    work.show(equation(work.let(name(r"P(X_{#0} = \cdot)", time), law), shown(law)))
    limit = chain.stationary_distribution()
    terms = (absolute(minus(x, y) if time.is_number else x - y) for x, y in zip(law, limit))
    return [] if any(value.has(sympy.Piecewise) for value in law) else [times(sympy.S.Half, plus(*terms))]


@explains(MarkovChain.distance_to_stationarity)
def distance_to_stationarity(work: Work, chain: MarkovChain, time: Any, start: Any) -> None:
    if _definition(work, chain, start):
        moment = read_time(chain._kernel, time)
        work.conclude(name("d(#0)", moment), *_at(work, chain, moment, start))


@explains(MarkovChain.coupling_bound)
def coupling_bound(work: Work, chain: MarkovChain, time: Any, start: Any, joint: Any) -> None:
    if not _definition(work, chain, start):
        return
    (kernel, law), moment = started(work, chain._kernel, start), read_time(chain._kernel, time)
    work.say(f"Run two copies, {'independently' if joint is None else 'by the joint rule'} until they meet at time ")
    work.add(*words(r"$T$, and together from then on. If the second starts in $\pi$, it keeps that law, so "))
    work.add(*words(r"$d(n) \le P(T > n)$. Let $u_{ij}$ be "), name("P(T > #0)", moment))
    work.add(*words(" from the states $i$ and $j$. It is 0 if $i = j$, and else comes from the chain on pairs."))
    stationary, labels = kernel.law(0), kernel.states.labels
    if law is None:
        pairs, rule = list(combinations(range(kernel.size), 2)), name(r"\max_{i,j} u_{ij}")
    else:
        pairs = [(i, j) for i in sorted(law) for j in kernel.closed[0] if i != j]
        rule = name(r"\sum_{i,j} P(X_0 = i)\, \pi_j\, u_{ij}")
    terms = []
    if 0 < len(pairs) <= _MOST_PAIRS_SHOWN:
        work.add(" Here")
        apart = [Letter("u").at(labels[i], labels[j]) for i, j in pairs]
        for (i, j), quantity in zip(pairs, apart):
            work.let(quantity, chain.coupling_time(labels[i], labels[j], joint).sf(moment))
            terms += [times(kernel.value(law[i] * stationary[j]), quantity)] if law else []
        work.show(*(equation(quantity, work.values[quantity]) for quantity in apart))
    work.conclude(rule, *[plus(*terms)] * bool(terms), lead=["Hence ", name("d(#0)", moment), " is at most"])


@explains(MarkovChain.mixing_time)
def mixing_time(work: Work, chain: MarkovChain, epsilon: Any, start: Any) -> None:
    kernel = chain._kernel
    if not _definition(work, chain, start):
        return
    (level,) = read_values([epsilon], kernel.region.symbols)
    work.add("It never increases, and the mixing time is the first time at which it is at most ", level, ".")
    if work.refusal is not None and phases(kernel, kernel.closed[0])[0] > 1:
        work.say("However, ", *periodicity(kernel, kernel.closed[0]))
        work.deny("The mass goes round unevenly for ever, so the distance never falls that far.")
        return
    result = sympy.sympify(work.result)
    if kernel.discrete and result.is_Integer:
        work.say(*words("From the powers of $P$,"))
        lines = []
        for steps, relation in ((result - 1, ">"), (result, "≤"))[result == 0 :]:
            distance = chain.distance_to_stationarity(steps, start)
            short = distance.is_Rational and distance.q < 10**6
            value = (
                [distance]
                if short or not distance.is_number
                else rounded_sides(distance, _digits_apart(distance, level))
            )
            lines.append(equation(work.let(name("d(#0)", steps), distance), *value, relation, level))
        work.show(*lines)
    elif kernel.size <= _MOST_STATES_SHOWN and not result.is_Float:
        free = unused(work, "nmk" if kernel.discrete else "tsu")
        distance = chain.distance_to_stationarity(free, start)
        work.say("From the closed form of the transition probabilities,")
        work.show(equation(work.let(name("d(#0)", free), distance), distance))
    work.conclude(name(r"t_{\mathrm{mix}}"), result=result)


def _digits_apart(value: sympy.Expr, level: sympy.Expr) -> int:
    """Enough digits to show on which side of the level a value lies."""
    return next((digits for digits in range(4, 30) if abs(value - level) > level / 10 ** (digits - 1)), 30)
