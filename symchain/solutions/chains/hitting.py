"""Hitting and return probabilities and times, and what is gathered on the way, by first-step analysis."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any

import sympy

from symchain.chains import MarkovChain
from symchain.chains.arguments import read_reward, read_start
from symchain.chains.hitting import gathered, mean_times, probabilities
from symchain.chains.kernel import Kernel, Law
from symchain.errors import NoAnswerError
from symchain.render.formulas import equation, over, plus, times
from symchain.render.names import Letter, name, words
from symchain.solutions.chains.firststep import FirstStep, chances, general
from symchain.solutions.chains.ladder import by_differences, duration, is_even_ladder, is_ladder
from symchain.solutions.chains.phrases import PI, first_move, goal, mixture, one_state, some, state_set, walk
from symchain.solutions.chains.stationary import class_law
from symchain.solutions.chains.structure import recurrent_summary, route
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains

H, K = Letter("h"), Letter("k")
ZERO, ONE = sympy.S.Zero, sympy.S.One


def started(work: Work, kernel: Kernel, start: Any) -> tuple[Kernel, Law | None]:
    kernel, law = (kernel, None) if start is None else read_start(kernel, start)
    work.region = kernel.region
    return kernel, law


def _in_reach(kernel: Kernel, law: Iterable[int] | None, stop: Collection[int]) -> set[int]:
    return kernel.laplacian.graph.descendants(range(kernel.size) if law is None else law, stop)


def _values(kernel: Kernel, solve: Callable[[], Callable[[int], Any]]) -> Callable[[int], sympy.Expr]:
    """The solver's answers, which only the tests and the checker ask for."""
    solved = cache(solve)
    return lambda i: kernel.value(solved()(i))


def _equal(work: Work, step: FirstStep, members: Collection[int], value: sympy.Expr) -> list[Any]:
    """h_a = h_b = 1, in a sentence."""
    work.values |= {step.name(i): value for i in members}
    if len(members) > 4:
        return [name(step.letter.stem + r"_i = #0 \text{ for } i \in #1", value, state_set(step.kernel, members))]
    work.equations.append(fixed := equation(*map(step.name, sorted(members)), value))
    return [fixed]


def _conditioning(work: Work, kernel: Kernel, letter: str, source: str = "") -> None:
    if kernel.discrete:
        work.add("Conditioning on the first step, ", general(letter, True, source), ":")
        return
    work.add(*words("State $i$ is held for a mean time $1/q_i$, where $q_i = -q_{ii}$. "))
    work.add("Conditioning on the first jump, ", general(letter, False, source), ":")


def reaching(work: Work, kernel: Kernel, target: set[int], avoid: set[int], law: Iterable[int] | None) -> FirstStep:
    """The hitting probabilities, as far as the start needs them."""
    reach = _in_reach(kernel, law, target | avoid)
    hopeless = reach - kernel.laplacian.graph.ancestors(target, avoid)
    step = FirstStep(work, kernel, H, reach - hopeless, lambda j: ONE if j in target else ZERO)
    before = [" before ", goal(kernel, avoid)] if avoid else []
    work.say(
        *words("Let $h_i$ be the probability of reaching "), goal(kernel, target), *before, *words(" from state $i$. ")
    )
    facts = [_equal(work, step, members, value) for members, value in ((target, ONE), (avoid, ZERO)) if members]
    if hopeless:
        stuck = not any(kernel.moves[i] for i in hopeless) and len(hopeless) <= 4
        reason = [*some(kernel, hopeless), f" {'is' if len(hopeless) == 1 else 'are'} absorbing"]
        reason = reason if stuck else ["there is no way from there to ", goal(kernel, target), *before]
        facts.append([*_equal(work, step, hopeless, ZERO), " because ", *reason])
    for place, fact in enumerate(facts):
        work.add(", and " if place else "Then ", *fact)
    work.add(". " * bool(facts))
    value = _values(kernel, lambda: probabilities(kernel, target, avoid))
    if is_ladder(step) and step.boundary(step.unknown[0] - 1) != step.boundary(step.unknown[-1] + 1):
        by_differences(step, value)
    elif step.unknown:
        _conditioning(work, kernel, "h")
        step.solve(value, () if law is None else list(law))
    return step


@explains(MarkovChain.hitting_probability)
def hitting_probability(work: Work, chain: MarkovChain, target: Any, start: Any, avoid: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    taboo = set() if avoid is None else kernel.states.positions(avoid)
    reaching(work, kernel, kernel.states.positions(target), taboo, law).conclude(law, name("h"))


def _missing(kernel: Kernel, target: set[int], start: int, ends: Collection[int]) -> list[Any]:
    """A way to go on for ever without meeting the target."""
    stopped = Kernel(kernel.states, kernel.region, [{} if i in target else m for i, m in enumerate(kernel.moves)], True)
    path = route(stopped, start, ends)
    if len(path) == 1:
        return ["from ", one_state(kernel, start), " the target cannot be reached"]
    return ["the path ", walk(kernel, path), " has positive probability, and the target cannot be reached after it"]


def timing(work: Work, kernel: Kernel, target: set[int], law: Law | None) -> FirstStep:
    """The mean hitting times, after the sentence that defines them."""
    graph, reach = kernel.laplacian.graph, _in_reach(kernel, law, target)
    hopeless = reach - graph.ancestors(target)
    endless = graph.ancestors(hopeless, target) & reach
    step = FirstStep(work, kernel, K, reach - endless, lambda _: ZERO, lambda i: kernel.value(1 / kernel.step_rate(i)))
    work.add(*["Then ", *_equal(work, step, target, ZERO), ". "] if target else [])
    if endless:
        first = min(endless if law is None else endless & law.keys())
        work.add("The target may be missed, because ", *_missing(kernel, target, first, hopeless), ". ")
        infinite = _equal(work, step, endless if law is None else endless & law.keys(), sympy.oo)
        work.add(*["So ", *infinite, ". "] * (law is None or len(law) > 1))
    if step.unknown and (law is None or not endless):
        work.add("From the other states it is reached with probability 1. " * bool(endless))
        value = _values(kernel, lambda: mean_times(kernel, target))
        if is_even_ladder(step) and not endless:
            duration(step, value)
        else:
            _conditioning(work, kernel, "k", "1")
            step.solve(value, () if law is None else list(law))
    return step


def conclude_time(work: Work, step: FirstStep, law: Law | None, over: list[int] | None = None) -> None:
    if work.refusal is not None:
        work.deny("So the mean is infinite, unless the starting probability of such a state is 0.")
    elif work.result is sympy.oo and law is not None and len(law) > 1:
        work.conclude(name("k"), lead="The starting law gives such a state positive probability, so")
    else:
        step.conclude(law, name("k"), over)


@explains(MarkovChain.mean_hitting_time)
def mean_hitting_time(work: Work, chain: MarkovChain, target: Any, start: Any, given_hit: bool) -> None:
    kernel, law = started(work, chain._kernel, start)
    members = kernel.states.positions(target)
    if given_hit:
        _given_hit(work, kernel, members, law)
        return
    unit = "number of steps" if kernel.discrete else "time"
    work.say("Let ", name("k_i"), f" be the mean {unit} to reach ", goal(kernel, members), *words(" from state $i$. "))
    conclude_time(work, timing(work, kernel, members, law), law)


def _given_hit(work: Work, kernel: Kernel, target: set[int], law: Law | None) -> None:
    first = reaching(work, kernel, target, set(), law)
    if work.refusal is not None:
        work.deny("The target is reached with probability 0, so nothing is defined given that it is.")
        return
    chance, letter = probabilities(kernel, target), Letter("g")
    work.values |= {first.name(i): kernel.value(chance(i)) for i in first.unknown[:50]}
    if first.unknown and (law is not None or is_ladder(first)) and len(first.unknown) <= 12:
        work.say("That gives")
        work.show(*(equation(first.name(i), kernel.value(chance(i))) for i in first.unknown))
    step = FirstStep(
        work, kernel, letter, first.unknown, lambda _: ZERO, lambda i: kernel.value(chance(i) / kernel.step_rate(i))
    )
    work.values |= {step.name(i): ZERO for i in law or () if i not in first.unknown}
    work.say(*words(r"Let $T$ be the hitting time, and $g_i = E_i[T; T < \infty]$, which is 0 where "))
    work.add(
        name("h_i"), f" was known at the outset. The first {first_move(kernel)} counts only if the target is reached. "
    )
    if step.unknown:
        _conditioning(work, kernel, "g", "h_i")
        partial = _values(kernel, lambda: gathered(kernel, {i: chance(i) for i in step.unknown}, target))
        step.solve(partial, () if law is None else list(law), stated=False)
    if law is None:
        work.conclude(name(r"E_i[T \mid T < \infty]"), lead=["Dividing each ", name("g_i"), " by ", name("h_i"), ","])
    else:
        ratio = over(mixture(kernel, law, step.name), mixture(kernel, law, first.name))
        work.conclude(name(r"E[T \mid T < \infty]"), ratio)


@explains(MarkovChain.mean_absorption_time)
def mean_absorption_time(work: Work, chain: MarkovChain, start: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    work.say(*recurrent_summary(kernel))
    if not kernel.transient and law is None:
        work.say("No state is transient, so there is nothing to wait for.")
        return
    end = "absorption" if all(len(members) == 1 for members in kernel.closed) else "a closed class is entered"
    work.add("Let ", name("k_i"), f" be the mean time until {end}, from state ", name("i"), ". ")
    conclude_time(work, timing(work, kernel, set(kernel.home), law), law, kernel.transient)


@explains(MarkovChain.return_probability)
def return_probability(work: Work, chain: MarkovChain, state: Any) -> None:
    kernel = chain._kernel
    i, subject = kernel.states.position(state), name("f_{#0}", state)
    work.say("Let ", subject, " be the probability of ever returning to ", one_state(kernel, i), ". ")
    if i in kernel.home:
        members = state_set(kernel, kernel.closed[kernel.home[i]])
        work.add("Its class ", members, " is finite and no move leaves it, so the state is recurrent.")
        work.conclude(subject)
        return
    step = reaching(work, kernel, {i}, set(), kernel.moves[i].keys())
    onward = plus(*(times(weight, step.name(j)) for j, weight in chances(kernel, i).items()))
    work.conclude(
        subject, onward, lead=[f"Conditioning on the first {first_move(kernel)} from ", one_state(kernel, i), ","]
    )


@explains(MarkovChain.mean_return_time)
def mean_return_time(work: Work, chain: MarkovChain, state: Any) -> None:
    kernel = chain._kernel
    i, subject = kernel.states.position(state), name("m_{#0}", state)
    work.say("Let ", subject, " be the mean time to return to ", one_state(kernel, i), ". ")
    if work.refusal is not None:
        work.deny("This state is never left, so no return to it is defined.")
    elif i not in kernel.home:
        path = walk(kernel, route(kernel, i, kernel.home))
        work.add(
            "The path ", path, " has positive probability and there is no way back from it, so the state is transient."
        )
        work.conclude(subject)
    else:
        rule = name(r"m_i = 1/\pi_i" if kernel.discrete else r"m_i = 1/(q_i \pi_i)")
        work.add("By Kac's formula ", rule, ", where ", PI.whole, " is the stationary law of the state's closed class")
        work.add(*["."] if kernel.discrete else [" and ", name("q_i"), " its holding rate."])
        class_law(work, kernel, kernel.home[i], normalised=True)
        work.conclude(subject, over(1, times(kernel.value(kernel.step_rate(i)), PI[state])))


def total_reward(work: Work, chain: MarkovChain, reward: Any, until: Any, start: Any) -> None:
    """The total over all time, or until a target."""
    kernel, law = started(work, read_reward(chain._kernel, reward)[0], start)
    kernel, amounts = read_reward(kernel, reward)
    target = set() if until is None else kernel.states.positions(until)
    reach = _in_reach(kernel, law, target)
    try:
        total = gathered(kernel, amounts, target, law)
    except NoAnswerError:
        work.say("The chain may stay for ever in a closed class, where the total grows like the time multiplied by ")
        work.add("the stationary mean of the reward.")
        work.deny("The sign of that mean depends on the parameters. Hence the total has no one value.")
        return
    endless = {i for i in reach if isinstance(total(i), sympy.Expr)} if law is None or not _is_finite(work) else set()
    paying = kernel.laplacian.graph.ancestors(amounts.keys(), target) & reach - endless
    step = FirstStep(
        work,
        kernel,
        Letter("v"),
        paying,
        lambda _: ZERO,
        lambda i: kernel.value(amounts.get(i, kernel.field.zero) / kernel.step_rate(i)),
    )
    span = [" before reaching ", goal(kernel, target)] if target else []
    work.say(*words("Let $v_i$ be the mean total reward from state $i$"), *span, ", where ", name("r_i"))
    work.add(" is paid for each step from " if kernel.discrete else " is paid per unit of time in ", name("i"), ". ")
    if idle := target | reach - paying - endless:
        work.add("Then ", *_equal(work, step, idle, ZERO), ", since nothing more is paid from there. ")
    if endless:
        work.add(
            "From ",
            *some(kernel, endless if law is None else endless & law.keys()),
            " the chain may stay for ever in a closed class that pays, so the total has no finite mean. ",
        )
        work.values |= {step.name(i): total(i) for i in endless}
    if work.refusal is not None:
        work.deny("Nor is its sign settled, so the mean does not exist.")
    elif endless and law is not None:
        work.conclude(step.name(*law) if len(law) == 1 else name("v"))
    else:
        if paying:
            _conditioning(work, kernel, "v", "r_i")
            step.solve(_values(kernel, lambda: gathered(kernel, amounts, target)), () if law is None else list(law))
        step.conclude(law, name("v"))


def _is_finite(work: Work) -> bool:
    return work.refusal is None and not work.result.has(sympy.oo, -sympy.oo)
