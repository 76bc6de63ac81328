"""Detailed balance and Kolmogorov's criterion, and the chains that are made from another by a formula."""

from itertools import islice, pairwise
from typing import Any

from symchain.algebra.textbook import tidy
from symchain.chains import ContinuousChain, MarkovChain
from symchain.chains.kernel import Kernel
from symchain.chains.reversibility import reversibility
from symchain.render.formulas import equation, over, times
from symchain.render.names import Letter, name, pair, words
from symchain.solutions.chains.phrases import PI, entry_letter, walk
from symchain.solutions.chains.stationary import every_class_law
from symchain.solutions.chains.structure import verdict
from symchain.solutions.derivation import Work, named_row, shown
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged


def _round_trip(kernel: Kernel, cycle: list[int]) -> Any:
    weights = [kernel.moves[i][j] for i, j in pairwise(cycle)]
    total = kernel.field.one
    for weight in weights:
        total = total * weight
    factors = list(map(kernel.value, weights))
    return equation(times(*factors), kernel.value(total)) if len(set(factors)) > 1 else kernel.value(total)


@explains(MarkovChain.is_reversible, MarkovChain.reversibility)
def is_reversible(work: Work, chain: MarkovChain) -> None:
    kernel, letter = chain._kernel, entry_letter(chain._kernel)
    found = reversibility(kernel)
    rule = name(rf"\pi_i {letter.stem}_{{ij}} = \pi_j {letter.stem}_{{ji}}")
    work.say("The chain is reversible if some positive law is in detailed balance: ", rule, " for all states.")
    if found.one_way_edge:
        i, j = found.one_way_edge
        forward = work.let(letter.at(i, j), chain.matrix[i, j])
        work.say(
            "Here ", equation(forward, chain.matrix[i, j], ">", 0), " but ", equation(work.let(letter.at(j, i), 0), 0)
        )
        work.add(", so no positive law balances this pair.")
    elif found.cycle:
        cycle = [kernel.states.position(label) for label in (*found.cycle, found.cycle[0])]
        work.say("By Kolmogorov's criterion, that needs the product of the entries round every cycle to be the same ")
        work.add(
            "both ways. Round ", walk(kernel, cycle), " it is ", _round_trip(kernel, cycle), ", and the other way "
        )
        work.add(
            _round_trip(kernel, cycle[::-1]),
            ".",
            " The other cycles are compared in the same way."
            * (found.holds is not False and sum(map(len, kernel.moves)) > 2 * kernel.size),
        )
    elif found.law is not None:
        law = found.law
        work.values |= {PI[label]: value for label, value in law.items()}
        work.say(
            "Taking ",
            name(rf"\pi_j = \pi_i {letter.stem}_{{ij}}/{letter.stem}_{{ji}}"),
            " from one state to the next, and normalising, gives",
        )
        work.show(equation(named_row([PI[label] for label in law.keys()], work.let(PI.whole, law)), shown(law)))  # noqa: SIM118

        def flow(i: int, j: int) -> Any:
            return times(kernel.value(kernel.moves[i][j]), PI[kernel.states.labels[i]])

        if edges := abridged([(i, j) for i, row in enumerate(kernel.moves) for j in sorted(row) if i < j]):
            work.add("This law balances every pair of moves:")
            work.show(*(e if e is ... else equation(flow(*e), flow(*e[::-1])) for e in edges))
    verdict(work, "reversible", found.holds)


@explains(MarkovChain.reversed)
def reversed_chain(work: Work, chain: MarkovChain) -> None:
    kernel, stem = chain._kernel, entry_letter(chain._kernel).stem
    work.say(
        "In equilibrium, the chain run backwards has the entries ",
        name(rf"\hat{{{stem}}}_{{ij}} = \pi_j {stem}_{{ji}}/\pi_i"),
        ".",
    )
    if work.refusal is not None:
        work.deny(*words(r"A transient state has $\pi_i = 0$, and this chain has one, so that is not defined."))
        return
    every_class_law(work, kernel, range(len(kernel.closed)))
    moves = [
        (kernel.states.labels[i], kernel.states.labels[j], x)
        for j, row in enumerate(kernel.moves)
        for i, x in row.items()
    ]
    if moves:
        work.say("For example," if len(moves) > 3 else "So")
        hats = ((name(rf"\hat{{{stem}}}" + pair(i, j), i, j), i, j, kernel.value(x)) for i, j, x in moves[:3])
        work.show(
            *(
                equation(
                    work.let(hat, work.result.matrix[i, j]), over(times(x, PI[j]), PI[i]), work.result.matrix[i, j]
                )
                for hat, i, j, x in hats
            )
        )
    work.conclude(name(rf"\hat{{{stem.upper()}}}"), result=work.result.matrix)


def _holding(work: Work, chain: ContinuousChain) -> Any:
    rates = chain.holding_rates()
    work.say(*words(r"State $i$ is left at the rate $q_i = \sum_{j \ne i} q_{ij}$."))
    work.values |= {Letter("q")[label]: rate for label, rate in rates.items()}
    return named_row([Letter("q")[label] for label in chain.states], work.let(name("q"), rates))


@explains(ContinuousChain.holding_rates)
def holding_rates(work: Work, chain: ContinuousChain) -> None:
    work.conclude(_holding(work, chain))


@explains(ContinuousChain.jump_chain)
def jump_chain(work: Work, chain: ContinuousChain) -> None:
    rates = _holding(work, chain)
    work.add(" Here")
    work.show(equation(rates, shown(chain.holding_rates())))
    work.say(
        *words("Of the competing exponential clocks, that for $j$ rings first with probability $p_{ij} = q_{ij}/q_i$")
    )
    work.add(". An absorbing state stays put." if chain.absorbing_states() else ".")
    work.conclude(name("P"), result=work.result.matrix)


@explains(ContinuousChain.uniformized)
def uniformized(work: Work, chain: ContinuousChain, rate: Any) -> None:
    rates, kernel, stepping = _holding(work, chain), chain._kernel, work.result.matrix
    work.region = work.result._region
    work.add(" Here")
    work.show(equation(rates, shown(chain.holding_rates())))
    clock: list[Any] = [name(r"\Lambda")]
    for i, j in islice((kernel.labels([i, j]) for i, moves in enumerate(kernel.moves) for j in moves), 1):
        used = tidy(work.region, chain.matrix[i, j] / stepping[i, j])
        clock = [equation(work.let(clock[0], used), used)]
    work.say("Let one clock ring at the rate ", *clock, ", which none of these exceeds. At each ring the chain moves ")
    work.add(*words(r"from $i$ to $j$ with probability $q_{ij}/\Lambda$, and else stays: $P = I + Q/\Lambda$."))
    work.conclude(name("P"), result=stepping)


@explains(ContinuousChain.forward_equations, ContinuousChain.backward_equations)
def kolmogorov(work: Work, _: ContinuousChain, **__: Any) -> None:
    forward = work.query == "forward_equations"
    interval, kind, product = ("last", "forward", "P(t) Q") if forward else ("first", "backward", "Q P(t)")
    work.say(f"Conditioning on the {interval} short interval gives Kolmogorov's {kind} equations, ")
    work.add(*words(f"$P'(t) = {product}$, with $P(0) = I$:"))
    work.show(*abridged(work.result, 25))
