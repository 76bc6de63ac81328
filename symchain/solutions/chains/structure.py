"""Classes, periods and canonical form, each with the paths that show it."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import sympy

from symchain.chains import MarkovChain
from symchain.chains.kernel import Kernel
from symchain.chains.structure import phases
from symchain.render.formulas import equation, formula, plus
from symchain.render.names import name, words
from symchain.solutions.chains.phrases import goal, is_small, matrix_name, one_state, some, state_set, walk
from symchain.solutions.derivation import Work, listed
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged

_MOST_CLASSES_SHOWN = 8
_MOST_STATES_TOURED = 8


def route(kernel: Kernel, start: int, ends: Collection[int]) -> list[int]:
    """A shortest path to one of `ends`, which must be in reach."""
    parent, queue = {start: start}, [start]
    for i in queue:  # which grows on the way
        if i in ends:
            break
        fresh = [j for j in sorted(kernel.moves[i]) if j not in parent]
        parent |= dict.fromkeys(fresh, i)
        queue += fresh
    path = [i]
    while path[-1] != start:
        path.append(parent[path[-1]])
    return path[::-1]


def _tour(kernel: Kernel, members: Sequence[int]) -> list[int]:
    path = [members[0]]
    while left := set(members) - set(path):
        path += route(kernel, path[-1], left)[1:]
    return path + route(kernel, path[-1], members[:1])[1:]


def communication(kernel: Kernel, members: Sequence[int]) -> list[Any]:
    """Why these states lead to each other."""
    if len(members) <= _MOST_STATES_TOURED and len(tour := _tour(kernel, members)) <= 9:
        return ["the path ", walk(kernel, tour), " is possible"]
    return ["each of the states leads to ", one_state(kernel, members[0]), " and can be reached from it"]


def irreducibility(work: Work, kernel: Kernel) -> None:
    reason = communication(kernel, kernel.classes[0]) if kernel.size > 1 else ["it has one state"]
    work.say("The chain is irreducible, because ", *reason, ". ")


def _describe(work: Work, kernel: Kernel, members: Sequence[int]) -> None:
    inside = set(members)
    leak = next(([i, j] for i in members for j in sorted(kernel.moves[i]) if j not in inside), None)
    if len(members) == 1:
        work.say("State ", one_state(kernel, members[0]))
        if leak is None:
            work.add(" is never left: it is absorbing, and so a recurrent class by itself.")
        else:
            work.add(
                " is not entered again after the move ", walk(kernel, leak), ": it is a transient class by itself."
            )
        return
    work.say("The states in ", state_set(kernel, members), " communicate, because ", *communication(kernel, members))
    if leak is None:
        work.add(". No move leaves this class, so it is recurrent.")
    else:
        work.add(". There is no way back after ", walk(kernel, leak), ", so this class is transient.")


def classification(work: Work, kernel: Kernel) -> None:
    if len(kernel.classes) == 1:
        irreducibility(work, kernel)
        work.add("A finite irreducible chain is recurrent.")
        return
    closed = class_list(kernel, kernel.closed)
    with work.establishing("the classes are ", *class_list(kernel, kernel.classes), ", and no move leaves ", *closed):
        _each_class(work, kernel)


def _each_class(work: Work, kernel: Kernel) -> None:
    work.say(
        "Two states communicate if each can be reached from the other. "
        "In a finite chain, a class is recurrent if no move leaves it, and otherwise transient."
    )
    for members in kernel.classes[:_MOST_CLASSES_SHOWN]:
        _describe(work, kernel, members)
    if (more := len(kernel.classes) - _MOST_CLASSES_SHOWN) > 0:
        work.say(f"The remaining {more:,} {'class is' if more == 1 else 'classes are'} treated in the same way.")


def class_list(kernel: Kernel, classes: Sequence[Collection[int]]) -> list[Any]:
    shown = abridged(classes, _MOST_CLASSES_SHOWN)
    return listed([name(r"\dots") if members is ... else state_set(kernel, members) for members in shown])


def recurrent_summary(kernel: Kernel) -> list[Any]:
    """One sentence on which states are recurrent and which transient."""
    absorbing = [members[0] for members in kernel.closed if len(members) == 1]
    if len(absorbing) == len(kernel.closed):
        parts = ["State " * (len(absorbing) == 1) + "The absorbing states are " * (len(absorbing) > 1)]
        parts += [*some(kernel, absorbing), " is absorbing"] if len(absorbing) == 1 else _set_or_list(kernel, absorbing)
    elif len(kernel.closed) == 1:
        parts = ["The only closed class is ", state_set(kernel, kernel.closed[0])]
    else:
        parts = ["The closed classes are ", *class_list(kernel, kernel.closed)]
    if len(kernel.transient) == 1:
        return [*parts, "; the state ", one_state(kernel, *kernel.transient), " leads there, and so is transient. "]
    return [*parts, "; every other state leads there, and so is transient. " if kernel.transient else ". "]


def _set_or_list(kernel: Kernel, members: Sequence[int]) -> list[Any]:
    return some(kernel, members) if len(members) <= 5 else [state_set(kernel, members)]


@explains(MarkovChain.communicating_classes, MarkovChain.recurrent_classes)
def classes(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    classification(work, kernel)
    transient = [members for members in kernel.classes if members[0] not in kernel.home]
    work.say("Hence the ")
    for kind, found, end in (
        ("recurrent", kernel.closed, ", and the " if transient else "."),
        ("transient", transient, "."),
    ):
        if found:
            work.add(f"{kind} {'class is' if len(found) == 1 else 'classes are'} ", *class_list(kernel, found), end)


@explains(MarkovChain.transient_states, MarkovChain.recurrent_states)
def recurrence(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    classification(work, kernel)
    work.say("Hence the recurrent states are ", state_set(kernel, kernel.home))
    work.add(
        *[", and the transient states are ", state_set(kernel, kernel.transient), "."]
        if kernel.transient
        else [", and none is transient."]
    )


@explains(MarkovChain.absorbing_states)
def absorbing_states(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    work.say(
        *words("A state $i$ is absorbing if it is never left: "),
        name("p_{ii} = 1" if kernel.discrete else "q_{ii} = 0"),
        ".",
    )
    found = [i for i, row in enumerate(kernel.moves) if not row]
    work.say(*["Hence the absorbing states are ", state_set(kernel, found), "."] if found else ["No state here is."])


@explains(MarkovChain.is_irreducible)
def is_irreducible(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    work.say("A chain is irreducible if every state can be reached from every other.")
    if work.result:
        irreducibility(work, kernel)
    else:
        work.say(*_unreachable(kernel), " Hence the chain is not irreducible.")


def _unreachable(kernel: Kernel) -> list[Any]:
    members = kernel.closed[0]
    outside = min(set(range(kernel.size)) - set(members))
    inside, other = one_state(kernel, members[0]), one_state(kernel, outside)
    return ["No move leaves ", goal(kernel, members), ", so ", other, " cannot be reached from ", inside, "."]


def _returns(kernel: Kernel, members: Sequence[int], i: int, period: int) -> list[list[int]]:
    """The shortest loops at a state, as few as it takes for the gcd of their lengths to be the period."""
    loops, divisor, inside = [], 0, set(members)
    paths = {i: [i]}
    while divisor != period:
        paths = {j: [*path, j] for k, path in sorted(paths.items(), reverse=True) for j in kernel.row(k) if j in inside}
        if i in paths and math.gcd(divisor, len(paths[i]) - 1) != divisor:
            loops.append(paths[i])
            divisor = math.gcd(divisor, len(paths[i]) - 1)
    return loops


def _gcd(*lengths: sympy.Integer) -> sympy.Integer:
    return sympy.Integer(math.gcd(*lengths))


def periodicity(kernel: Kernel, members: Sequence[int]) -> list[Any]:
    """Why a class with a cycle has the period that it has, as a clause that ends with a stop."""
    period, phase = phases(kernel, members)
    if (still := next((i for i in members if i in kernel.row(i)), None)) is not None:
        return ["state ", one_state(kernel, still), " can be returned to in one step, so the period is 1. "]
    loops = _returns(kernel, members, members[0], period)
    trips = listed([name("#0", len(loop) - 1) for loop in loops])
    parts = ["state ", one_state(kernel, members[0]), " can be returned to in ", *trips, " steps, by "]
    parts += listed([walk(kernel, loop) for loop in loops])
    if len(loops) > 1:
        template = r"\gcd(" + ", ".join(f"#{place}" for place in range(len(loops))) + ")"
        parts += [", and ", equation(formula(template, _gcd, *(len(loop) - 1 for loop in loops)), period)]
    if period == 1:
        return [*parts, ", so the period is 1. "]
    turns = [[i for i in members if phase[i] == turn] for turn in range(period)]
    parts += [
        ". The chain passes through ",
        *class_list(kernel, turns),
        " in turn, so every return takes a multiple of ",
    ]
    return [*parts, f"{period} steps, and the period is {period}. "]


def _periods(work: Work, kernel: Kernel, classes: Sequence[Sequence[int]]) -> None:
    work.say(
        "The period of a state is the greatest common divisor of the times at which a return is possible. "
        "All states in a class have the same one."
    )
    cyclic = [members for members in classes if phases(kernel, members)[0]]
    for members in cyclic[:_MOST_CLASSES_SHOWN]:
        lead = ["Here "] if len(kernel.classes) == 1 else ["In the class ", state_set(kernel, members), ", "]
        if len(kernel.classes) == 1:
            irreducibility(work, kernel)
            work.add(*lead, *periodicity(kernel, members))
        else:
            work.say(*lead, *periodicity(kernel, members))
    if len(cyclic) > _MOST_CLASSES_SHOWN:
        work.say("The remaining classes are treated in the same way.")


def _classes_of(kernel: Kernel, state: Any, default: Sequence[Sequence[int]]) -> Sequence[Sequence[int]]:
    return default if state is None else [next(c for c in kernel.classes if kernel.states.position(state) in c)]


@explains(MarkovChain.period)
def period(work: Work, chain: MarkovChain, state: Any) -> None:
    _periods(work, chain._kernel, _classes_of(chain._kernel, state, chain._kernel.classes))
    if work.refusal is None:
        work.conclude(name("d") if state is None else name("d(#0)", state), result=sympy.Integer(work.result))
    elif state is None:
        work.deny("The classes have different periods, so the chain as a whole has none.")
    else:
        work.deny("The chain never returns to ", name("#0", state), ", so that state has no period.")


@explains(MarkovChain.is_aperiodic)
def is_aperiodic(work: Work, chain: MarkovChain) -> None:
    _periods(work, chain._kernel, chain._kernel.classes)
    verdict(work, "aperiodic", work.result)


@explains(MarkovChain.is_regular)
def is_regular(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    work.say(*words("Some power of $P$ has only positive entries exactly when the chain is irreducible and aperiodic."))
    if len(kernel.classes) > 1:
        work.say(*_unreachable(kernel))
    else:
        irreducibility(work, kernel)
        work.add("Next, ", *periodicity(kernel, kernel.classes[0]))
    verdict(work, "regular", work.result)


@explains(MarkovChain.cyclic_classes)
def cyclic_classes(work: Work, chain: MarkovChain, state: Any) -> None:
    kernel = chain._kernel
    _periods(work, kernel, _classes_of(kernel, state, kernel.closed))
    if work.refusal is not None:
        work.deny(
            "There is no cycle through that state."
            if state is not None
            else "Each recurrent class has its own cycle, so a state must be named."
        )
        return
    turns = [kernel.states.positions(list(turn)) for turn in work.result]
    work.say(f"Hence the cyclic {'class is' if len(turns) == 1 else 'classes are'} ", *class_list(kernel, turns), ".")


@explains(MarkovChain.is_doubly_stochastic)
def is_doubly_stochastic(work: Work, chain: MarkovChain) -> None:
    work.say(
        *words("The chain is doubly stochastic if each column of $P$ sums to 1, as each row does. The column sums are")
    )
    work.show(*(x.sides[0] if x is not ... and x.sides[0] is x.sides[-1] else x for x in column_sums(chain._kernel)))
    verdict(work, "doubly stochastic", work.result)


def column_sums(kernel: Kernel) -> list[Any]:
    def total(j: int) -> Any:
        column = [row[j] for row in kernel.rows if j in row]
        terms = plus(
            *(formula(r"\left(#0\right)" if x.is_Add else "#0", sympy.sympify, x) for x in map(kernel.value, column))
        )
        return equation(
            terms if len(column) <= 12 else kernel.value(kernel.field.sum(column)),
            kernel.value(kernel.field.sum(column)),
        )

    return [j if j is ... else total(j) for j in abridged(range(kernel.size))]


def verdict(work: Work, quality: str, holds: Any) -> None:
    """The last sentence for a yes/no question."""
    if isinstance(holds, bool):
        work.say(f"Hence the chain is {'' if holds else 'not '}{quality}.")
    else:
        work.say(f"Hence the chain is {quality} exactly when ", holds, ".")


def canonical(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    work.say(*recurrent_summary(kernel))
    if is_small(kernel) and kernel.transient:
        form = chain.canonical_form()
        work.add("With the transient states first, the matrix has the canonical form")
        work.show(equation(work.let(matrix_name(kernel), form.matrix), form.matrix.as_written()), end=",")
        work.add(*words("with the blocks $T$ among the transient states, and $R$ from those to the rest:"))
        work.show(
            *(
                equation(work.let(name(x), block), block.as_written())
                for x, block in (("T", form.transient), ("R", form.exits))
            )
        )
    elif kernel.transient:
        work.add(*words("Write $T$ for the block of "), matrix_name(kernel), " among the transient states, and ")
        work.add(name("R"), " for that from those to the rest.")


@explains(MarkovChain.canonical_form)
def canonical_form(work: Work, chain: MarkovChain) -> None:
    kernel = chain._kernel
    classification(work, kernel)
    lead = "Listing the transient states first, and then the recurrent states class by class,"
    work.conclude(
        matrix_name(kernel),
        lead=lead if kernel.transient else "Listing the states class by class,",
        result=work.result.matrix.as_written(),
    )
