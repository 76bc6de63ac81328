"""The stationary law, by the shortest method that applies: double stochasticity, detailed balance, or balance."""

from collections.abc import Sequence
from typing import Any

import sympy

from symchain.algebra.linear import transpose
from symchain.chains import MarkovChain
from symchain.chains.arguments import by_state, read_reward
from symchain.chains.kernel import Kernel, Law
from symchain.chains.reversibility import reversibility
from symchain.render.formulas import equation, plus, times
from symchain.render.names import name, words
from symchain.solutions.chains.phrases import PI, let_by_state, state_set
from symchain.solutions.chains.structure import class_list, column_sums, irreducibility, recurrent_summary
from symchain.solutions.derivation import Work, named_row, shown
from symchain.solutions.registry import explains
from symchain.solutions.systems import System, abridged, combination, eliminate, is_small, shown_equations

_MOST_TERMS_NORMALISED = 10


def restricted_to(kernel: Kernel, members: Sequence[int]) -> Kernel:
    if len(members) == kernel.size:
        return kernel
    place = {i: position for position, i in enumerate(members)}
    moves = [{place[j]: weight for j, weight in kernel.moves[i].items()} for i in members]
    return Kernel(kernel.states.select(members), kernel.region, moves, kernel.discrete)


def _pi(kernel: Kernel, i: int) -> Any:
    return PI[kernel.states.labels[i]]


def class_law(work: Work, kernel: Kernel, place: int, normalised: bool = False) -> None:
    """Find π on one closed class. With `normalised` the law is displayed, for a derivation that goes on."""
    inner = restricted_to(kernel, kernel.closed[place])
    law = inner.vector(inner.law(0).__getitem__)
    let_by_state(work, kernel, PI, lambda i: kernel.value(kernel.law(kernel.home[i])[i]) if i in kernel.home else 0)
    if inner.size == 1:
        work.say("The absorbing state has ", equation(_pi(inner, 0), 1), ".")
        return
    inflow = transpose(inner.moves, inner.size)
    if inner.size <= _MOST_TERMS_NORMALISED + 2:
        total = plus(*(_pi(inner, i) for i in range(inner.size)))
        work.equations += [*_balance_equations(inner, inflow), equation(total, 1)]
    finding = equation(named_row([_pi(inner, i) for i in range(inner.size)], PI.whole), shown(law))
    surpluses = (inner.field.sum(column.values()) - out for column, out in zip(inflow, inner.totals))
    with work.establishing("the stationary law is " if kernel.size == inner.size else "within that class ", finding):
        if all(map(inner.region.is_zero, surpluses)):
            _uniform(work, inner, "matrix" if inner is kernel else "closed class's own matrix")
        elif (inner.size > 2 or not inner.discrete) and reversibility(inner).holds is True:
            _detailed(work, inner)
        else:
            _balance(work, inner, inflow)
    if normalised:
        work.let(PI.whole, law)
        work.add(" Thus")
        work.show(finding)


def _uniform(work: Work, kernel: Kernel, subject: str) -> None:
    work.say(f"Each column of the {subject} sums to {int(kernel.discrete)}, as each row does")
    if sums := [x for x in dict.fromkeys(column_sums(kernel)) if x is ... or x.sides[0] != x.sides[-1]]:
        work.add(":")
        work.show(*sums)
    else:
        work.add(". ")
    work.add("So it is doubly stochastic, and " if kernel.discrete else "So ")
    work.add("the uniform law, ", name(r"\pi_i = #0", sympy.Rational(1, kernel.size)), ", is stationary.")


def _balance_equations(kernel: Kernel, inflow: Sequence[Law], which: Sequence[Any] | None = None) -> list[Any]:
    def balance(j: int) -> Any:
        column = inflow[j] | {j: kernel.diagonal(j)} if kernel.discrete else inflow[j]
        arriving = combination({_pi(kernel, i): kernel.value(weight) for i, weight in sorted(column.items())})
        return equation(times(1 if kernel.discrete else kernel.value(kernel.totals[j]), _pi(kernel, j)), arriving)

    return [j if j is ... else balance(j) for j in which or range(kernel.size)]


def _balance(work: Work, kernel: Kernel, inflow: Sequence[Law]) -> None:
    if kernel.discrete:
        work.say(*words(r"The balance equations $\pi = \pi P$ read"))
    else:
        work.say(*words(r"The balance equations $\pi Q = 0$ equate the flow out of each state with the flow in:"))
    work.show(*_balance_equations(kernel, inflow, abridged(range(kernel.size), shown_equations(inflow))))
    base = max(range(kernel.size), key=lambda j: (len(inflow[j]), -j))
    system: System = {}
    for j in [j for j in range(kernel.size) if j != base][:50]:
        column, out = (inflow[j] | {j: kernel.diagonal(j)}, 1) if kernel.discrete else (inflow[j], kernel.totals[j])
        terms = {_pi(kernel, i): kernel.value(weight / out) for i, weight in sorted(column.items())}
        system |= {_pi(kernel, j): {unknown: weight for unknown, weight in terms.items() if weight != 0}}  # type: ignore[operator]
    if not is_small(system):
        work.add(
            "With ",
            name(r"\sum_i \pi_i = 1"),
            f", these {kernel.size:,} equations have one solution, which elimination gives.",
        )
        return
    work.add(
        "Any one of them follows from the rest, so we drop the equation for ",
        _pi(kernel, base),
        " and express the other unknowns through ",
        _pi(kernel, base),
        ".",
    )
    if not kernel.discrete and any(kernel.value(total) != 1 for total in kernel.totals):
        work.add(" Dividing by the rates out,")
        work.show(*(equation(unknown, combination(terms)) for unknown, terms in system.items()))
    solution = eliminate(work, system)
    for unknown in solution:  # so that tests check these against the solver, not against themselves
        del work.values[unknown]
    ratios = [solution[_pi(kernel, i)][_pi(kernel, base)] if i != base else sympy.S.One for i in range(kernel.size)]
    _normalise(work, kernel, base, ratios)


def _normalise(work: Work, kernel: Kernel, base: int, ratios: Sequence[sympy.Expr]) -> None:
    first, value = _pi(kernel, base), kernel.value(kernel.law(0)[base])
    if len(ratios) > _MOST_TERMS_NORMALISED:
        work.say("The probabilities sum to 1, which gives ", equation(first, value), ".")
        return
    work.say("The probabilities sum to 1:")
    work.show(equation(times(first, plus(*ratios)), 1), end=",")
    work.add("so ", equation(first, value), ".")


def _detailed(work: Work, kernel: Kernel) -> None:
    letter = "p" if kernel.discrete else "q"
    edges = [(i, j) for i, row in enumerate(kernel.moves) for j in sorted(row) if i < j]
    tree, seen = [], {0: kernel.field.one}
    queue = [0]
    for i in queue:  # which grows on the way
        for j in sorted(kernel.moves[i].keys() - seen.keys()):
            seen[j] = seen[i] * kernel.moves[i][j] / kernel.moves[j][i]
            tree.append((i, j))
            queue.append(j)
    others = sorted(set(edges) - {(min(edge), max(edge)) for edge in tree})

    def flow(i: int, j: int) -> Any:
        return times(kernel.value(kernel.moves[i][j]), _pi(kernel, i))

    rule = name(rf"\pi_i {letter}_{{ij}} = \pi_j {letter}_{{ji}}")
    if others:
        work.say(
            "A law in detailed balance, ",
            rule,
            ", is stationary. We try for one, along moves that link all the states:",
        )
    else:
        shape = "line" if all(len(moves) <= 2 for moves in kernel.moves) else "tree"
        work.say(f"The moves link the states in a {shape}, so in equilibrium the flow across each link is the same ")
        work.add("in both directions. That is detailed balance, ", rule, ":")
    work.show(*(edge if edge is ... else equation(flow(*edge), flow(*edge[::-1])) for edge in abridged(tree)))
    work.add("In terms of ", _pi(kernel, 0), ",")
    later = abridged(queue[1:])
    work.show(
        *(j if j is ... else equation(_pi(kernel, j), times(kernel.value(seen[j]), _pi(kernel, 0))) for j in later)
    )
    if others:
        work.add("These also balance the remaining moves:")
        checks = (
            e
            if e is ...
            else equation(
                flow(*e), times(kernel.value(seen[e[0]] * kernel.moves[e[0]][e[1]]), _pi(kernel, 0)), flow(*e[::-1])
            )
            for e in abridged(others, 6)
        )
        work.show(*checks)
    count = kernel.size if kernel.size <= _MOST_TERMS_NORMALISED else 0
    _normalise(work, kernel, 0, [kernel.value(seen[i]) for i in range(count)] or [sympy.S.Zero] * kernel.size)


def uniqueness(work: Work, kernel: Kernel) -> None:
    """For a chain with one closed class."""
    if kernel.transient:
        work.say(*recurrent_summary(kernel), "With one closed class there is exactly one stationary law ", PI.whole)
        work.add(", and it is 0 on the transient states.")
    else:
        irreducibility(work, kernel)
        work.add("A finite irreducible chain has exactly one stationary law ", PI.whole, ".")


def several_laws(work: Work, kernel: Kernel) -> None:
    work.say("No move leaves any of the classes ", *class_list(kernel, kernel.closed), ". ")
    work.add("Each is finite and irreducible, so it carries a stationary law of its own, ")
    work.add("and every mixture of those is stationary too.")


def conclude_law(work: Work, kernel: Kernel) -> None:
    names = [_pi(kernel, i) for i in range(kernel.size)]
    work.unknowns |= dict(zip(kernel.states.labels, names))
    work.conclude(named_row(names, PI.whole))


@explains(MarkovChain.stationary_distribution)
def stationary_distribution(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    if work.refusal is not None:
        several_laws(work, kernel)
        work.deny("Hence the stationary law is not unique.")
        return
    uniqueness(work, kernel)
    class_law(work, kernel, 0)
    conclude_law(work, kernel)


@explains(MarkovChain.solve_for)
def solve_for(work: Work, chain: MarkovChain, parameter: Any, stationary: Any) -> None:
    symbol, given = chain._region.parameter(parameter), by_state(chain._kernel, stationary, "the stationary law")
    kernel, wanted = read_reward(chain._kernel, stationary, "the stationary law")
    masses = {i: kernel.value(wanted.get(i, kernel.field.zero)) for i in sorted(given)}
    if len(given) == kernel.size:
        work.say("The law is stationary exactly when the flow out of each state equals the flow into it:")
        inflow = transpose(kernel.moves, kernel.size)

        def sides(j: int) -> list[Any]:
            arriving = (times(masses[i], kernel.value(weight)) for i, weight in sorted(inflow[j].items()))
            return [times(masses[j], kernel.value(kernel.totals[j])), plus(*arriving)]

    elif len(kernel.closed) > 1:
        several_laws(work, kernel)
        work.deny("Hence the values of some states do not settle the law.")
        return
    else:
        uniqueness(work, kernel)
        class_law(work, kernel, 0, normalised=True)
        work.say("The values that are asked for give")

        def sides(j: int) -> list[Any]:
            return [chain.stationary_distribution()[kernel.states.labels[j]], masses[j]]

    work.show(*(j if j is ... else equation(*sides(j)) for j in abridged(list(masses))))
    if work.refusal is not None:
        work.deny("These do not single out values of ", symbol, ".")
    elif not work.result:
        work.say("No value of ", symbol, " within the assumptions satisfies all of these.")
    else:
        work.say("Within the assumptions, these hold exactly for")
        work.answer(*(equation(symbol, value) for value in work.result))


def every_class_law(work: Work, kernel: Kernel, places: Sequence[int]) -> None:
    larger = [place for place in places if len(kernel.closed[place]) > 1]
    for place in larger[:4]:
        if len(kernel.closed) > 1 or kernel.transient:
            work.say("Consider the chain within ", state_set(kernel, kernel.closed[place]), ".")
        class_law(work, kernel, place, normalised=True)
        if len(larger) > 1:  # the letter then stands for each law in turn
            work.values.pop(PI.whole)
    if len(larger) > 4:
        work.say("The other classes are treated in the same way.")


@explains(MarkovChain.stationary_distributions)
def stationary_distributions(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    (several_laws if len(kernel.closed) > 1 else uniqueness)(work, kernel)
    every_class_law(work, kernel, range(len(kernel.closed)))
    work.say(
        "Hence the stationary laws are the mixtures of" if len(work.result) > 1 else "Hence the only stationary law is"
    )
    laws = abridged(list(enumerate(work.result, start=1)), 8)
    work.show(*(x if x is ... else equation(work.let(name(r"\pi^{(#0)}", x[0]), x[1]), shown(x[1])) for x in laws))
