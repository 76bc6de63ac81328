"""Limits and time averages, by the convergence and ergodic theorems."""

from typing import Any

import sympy

from symchain.chains import MarkovChain
from symchain.chains.absorption import final_classes
from symchain.chains.arguments import read_reward
from symchain.chains.kernel import Kernel, Law
from symchain.chains.longrun import phase_masses
from symchain.chains.structure import phases
from symchain.render.formulas import equation, formula, plus, times
from symchain.render.names import Letter, name, words
from symchain.solutions.chains.absorption import absorbed
from symchain.solutions.chains.hitting import started
from symchain.solutions.chains.phrases import PI, goal, state_set
from symchain.solutions.chains.stationary import class_law, conclude_law, every_class_law, several_laws, uniqueness
from symchain.solutions.chains.structure import class_list, periodicity, recurrent_summary
from symchain.solutions.derivation import Work, listed
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged

_MOST_TERMS = 12


def _aperiodicity(work: Work, kernel: Kernel, places: list[int]) -> list[int]:
    """Shows the period of each class, or of the first periodic one alone. Gives the periodic ones."""
    if not kernel.discrete:
        work.say("In continuous time there are no periods.")
        return []
    periodic = [place for place in places if phases(kernel, kernel.closed[place])[0] > 1]
    larger = [place for place in periodic[:1] or places if len(kernel.closed[place]) > 1]
    for place in larger[:4]:
        members = kernel.closed[place]
        work.say(
            *["Here "] if len(members) == kernel.size else ["In ", state_set(kernel, members), ", "],
            *periodicity(kernel, members),
        )
    if len(larger) > 4:
        work.add("The other classes have the period 1 too.")
    return periodic


def _oscillates(work: Work) -> None:
    work.deny("From a state of that class, the probability of being back is 0 unless the time is a multiple of the ")
    work.add("period, and along the multiples it tends to a positive number. ")
    work.add("Hence the limit does not exist, though the time averages do.")


def _absorption(work: Work, chain: MarkovChain) -> None:
    absorbing = absorbed(work, chain)
    work.add(" That is,")
    work.show(equation(absorbing, chain.absorption_probabilities()))


def _shares(work: Work, chain: MarkovChain) -> None:
    """The chance of each closed class, and the law within it."""
    kernel = chain._kernel
    if kernel.transient and len(kernel.closed) > 1:
        _absorption(work, chain)
    every_class_law(work, kernel, range(len(kernel.closed)))


def _limit_matrix(work: Work, chain: MarkovChain, subject: Any, theorem: str) -> None:
    kernel = chain._kernel
    _shares(work, chain)
    if theorem == "convergence":
        _aperiodicity(work, kernel, list(range(len(kernel.closed))))
    if len(kernel.closed) == 1:
        work.say(f"By the {theorem} theorem, every row is the stationary law.")
    else:
        work.say(
            f"By the {theorem} theorem, the entry from ",
            *words("$i$ to a recurrent state $j$ is the chance of ending in the class of $j$"),
        )
        work.add(
            *words(", times the stationary probability of $j$ within that class."),
            " The columns of transient states are 0." * bool(kernel.transient),
        )
    work.conclude(subject)


def _outline(work: Work, kernel: Kernel) -> None:
    if len(kernel.closed) == 1:
        uniqueness(work, kernel)
    elif not kernel.transient:
        work.say(*recurrent_summary(kernel))


@explains(MarkovChain.limiting_matrix)
def limiting_matrix(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    _outline(work, kernel)
    if work.refusal is not None:
        _aperiodicity(work, kernel, list(range(len(kernel.closed))))
        _oscillates(work)
    else:
        subject = name(r"\lim_{n \to \infty} P^n" if kernel.discrete else r"\lim_{t \to \infty} P(t)")
        _limit_matrix(work, chain, subject, "convergence")


@explains(MarkovChain.time_average_matrix)
def time_average_matrix(work: Work, chain: MarkovChain) -> None:
    _outline(work, chain._kernel)
    discrete = r"\lim_{n \to \infty} \frac{1}{n} \sum_{k = 0}^{n - 1} P^k"
    subject = discrete if chain._kernel.discrete else r"\lim_{t \to \infty} \frac{1}{t} \int_0^t P(s) \, ds"
    _limit_matrix(work, chain, name(subject), "ergodic")


def _ends(work: Work, chain: MarkovChain, kernel: Kernel, law: Law) -> dict[int, Any]:
    """The chance of each closed class from the start, by name."""
    ends = final_classes(kernel, law)
    if len(ends) > 1 and not law.keys() <= kernel.home.keys():
        _absorption(work, chain)
    else:
        work.say(*recurrent_summary(kernel))
    names = {
        place: work.let(Letter("a")[goal(kernel, kernel.closed[place])], kernel.value(x))
        for place, x in sorted(ends.items())
    }
    if len(ends) == 1:
        work.say("From this start the chain ends in ", goal(kernel, kernel.closed[min(ends)]), " with probability 1.")
    else:
        work.say("From this start, the chances of ending in each closed class are")
        work.show(*(x if x is ... else equation(x, work.values[x]) for x in abridged(list(names.values()))))
    return names


def _phases(work: Work, kernel: Kernel, law: Law, place: int) -> None:
    members = kernel.closed[place]
    period, phase = phases(kernel, members)
    turns = class_list(kernel, [[i for i in members if phase[i] == turn] for turn in range(period)])
    masses = listed([kernel.value(mass) for mass in phase_masses(kernel, law, place)])
    work.say(f"From this start, at large multiples of {period} steps, the sets ", *turns, " hold the probabilities ")
    work.add(*masses, ". Each step passes those on in turn, so there is a limit only if they are equal.")


def _evenness(condition: Any) -> list[Any]:
    return ["They are, so"] if condition is True else ["They are exactly when ", condition, ", and then"]


@explains(MarkovChain.limiting_probability)
def limiting_probability(work: Work, chain: MarkovChain, state: Any, start: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    j = kernel.states.position(state)
    subject = name(r"\lim_{n \to \infty} P(X_n = #0)" if kernel.discrete else r"\lim_{t \to \infty} P(X_t = #0)", state)
    if j not in kernel.home:
        work.say(*recurrent_summary(kernel), "A transient state is visited only finitely often.")
        work.conclude(subject)
        return
    place, ends = kernel.home[j], _ends(work, chain, kernel, law or {})
    if place not in ends:
        work.conclude(subject, lead=["So ", goal(kernel, [j]), " is never reached, and"])
        return
    if periodic := _aperiodicity(work, kernel, [place]):
        _phases(work, kernel, law or {}, place)
    if work.refusal is not None:
        work.deny("They differ, so the probability oscillates and has no limit.")
        return
    limit, condition = work.result.args[0] if work.result.has(sympy.nan) else (work.result, True)
    if periodic:
        work.add(" ", *_evenness(condition), " the limit exists.")
    every_class_law(work, kernel, [place])
    share = times(*[ends[place]] * (len(ends) > 1), *[PI[state]] * (len(kernel.closed[place]) > 1))
    lead = "The class shares out its chance by its own stationary law, so"
    work.conclude(subject, share, lead=lead, result=limit, note=["if ", condition] * (condition is not True))


@explains(MarkovChain.limiting_distribution)
def limiting_distribution(work: Work, chain: MarkovChain, start: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    if len(kernel.closed) > 1 and law is None:
        several_laws(work, kernel)
        work.deny("The chain stays in whichever it starts in. Hence the limit depends on the start.")
        return
    if len(kernel.closed) == 1:
        uniqueness(work, kernel)
    places = [0] if law is None or len(kernel.closed) == 1 else list(_ends(work, chain, kernel, law))
    periodic = _aperiodicity(work, kernel, places)
    if periodic and law is None:
        _oscillates(work)
        return
    for place in periodic:
        _phases(work, kernel, law or {}, place)
    if work.refusal is not None:
        work.deny("They differ, so the law oscillates and has no limit.")
    elif len(kernel.closed) == 1:
        reason = _evenness(work.result.condition) if periodic else ["By the convergence theorem, from every start"]
        work.say(*reason, " the law of the chain tends to ", PI.whole, ".")
        class_law(work, kernel, 0)
        conclude_law(work, kernel)
    else:
        reason = _evenness(work.result.condition) if periodic else ["By the convergence theorem,"]
        work.say(*reason, " each class shares out its chance by its own stationary law.")
        every_class_law(work, kernel, places)
        work.conclude(
            name(r"\lim_{n \to \infty} P(X_n = \cdot)" if kernel.discrete else r"\lim_{t \to \infty} P(X_t = \cdot)")
        )


def stationary_mean(kernel: Kernel, place: int, values: dict[int, Any]) -> Any:
    """The sum of π(i) times the value at i, written out if it is short."""
    members = kernel.closed[place]
    if len(members) == 1:
        return values.get(members[0], 0)
    return plus(*(times(values[i], PI[kernel.states.labels[i]]) for i in members if i in values))


@explains(MarkovChain.long_run_average)
def long_run_average(work: Work, chain: MarkovChain, reward: Any, start: Any) -> None:
    kernel, law = started(work, read_reward(chain._kernel, reward)[0], start)
    kernel, amounts = read_reward(kernel, reward)
    values = {i: kernel.value(amount) for i, amount in amounts.items()}
    if len(kernel.closed) == 1:
        uniqueness(work, kernel)
    elif law is None:
        several_laws(work, kernel)
    ends = {0: 1} if len(kernel.closed) == 1 or law is None else _ends(work, chain, kernel, law)
    places = list(range(len(kernel.closed)) if law is None else ends)
    every_class_law(work, kernel, places)
    rule = ["By the ergodic theorem, the average reward in a closed class tends to ", name(r"\sum_i r_i \pi_i"), "."]
    work.say(*rule)
    short = len(values) <= _MOST_TERMS and len(places) <= 4
    if law is None and len(places) > 1:
        averages = [kernel.value(kernel.law(place).mean(amounts)) for place in places[:8]]
        work.add(" Class by class, that is ", *listed(averages), ".")
    if work.refusal is not None:
        work.deny("The classes disagree, so the average depends on the start.")
    else:
        total = plus(*(times(chance, stationary_mean(kernel, place, values)) for place, chance in ends.items()))
        work.conclude(name(r"\bar{r}"), *[total] * short)


@explains(MarkovChain.entropy_rate)
def entropy_rate(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    if work.refusal is not None:
        several_laws(work, kernel)
        work.deny("Hence there is no one law by which to define the entropy rate.")
        return
    uniqueness(work, kernel)
    class_law(work, kernel, 0, normalised=True)
    work.say(
        *words(
            "The entropy rate is the stationary mean of the entropy of a row, " r"$H_i = -\sum_j p_{ij} \ln p_{ij}$."
        )
    )
    rows, members = Letter("H"), kernel.closed[0]
    short = sum(len(kernel.row(i)) for i in members) <= 40 and len(members) <= _MOST_TERMS
    if short:
        work.add(" Here")
        names = {i: rows[kernel.states.labels[i]] for i in members}
        for i, quantity in names.items():
            entries = [x for x in map(kernel.value, kernel.row(i).values()) if x != 1]
            work.let(quantity, plus(*(times(-1, x, formula(r"\ln(#0)", sympy.log, x)) for x in entries)))
        work.show(*(equation(quantity, work.values[quantity]) for quantity in names.values()))
    work.conclude(name("H"), *[stationary_mean(kernel, 0, names)] if short else [])
