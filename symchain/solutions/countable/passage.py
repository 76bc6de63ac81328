"""Gambler's ruin and its kin: hitting probabilities, passage times and returns between neighbours."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy

from symchain.algebra.cases import Case, by_cases
from symchain.algebra.forms import neat
from symchain.algebra.terms import varies
from symchain.countable import BirthDeath, Queue, hitting
from symchain.countable.line import DOWN, UP
from symchain.countable.neighbours import NeighbourChain
from symchain.render.formulas import equation, minus, over, plus, power, times, value_of
from symchain.render.names import Letter, name
from symchain.results.laws import X
from symchain.solutions.countable.neighbours import GAP, TOTAL, WEIGHT, letters, products, state_rates, total_in
from symchain.solutions.countable.phrases import Page, journey, provided
from symchain.solutions.derivation import Work, listed
from symchain.solutions.registry import NoDerivation, explains

CHANCE, TIME, STEP = Letter("h"), Letter("m"), Letter(r"\tau")


def _never_stays(page: Page, model: NeighbourChain) -> bool:
    return not model.continuous and neat(page.case.region, sympy.Add(*model._parts[:2])) == 1


def _first_step(page: Page, model: NeighbourChain, letter: Letter, cost: int, span: tuple[Any, Any]) -> None:
    n, (up, down) = page.n, letters(model)
    page.work.add(f" Conditioning on the first {'jump' if model.continuous else 'step'},")
    onward = plus(cost, times(up[n], letter[n + 1]), times(down[n], letter[n - 1]))
    inside = page.within(span[0] + 1, span[1] - 1)
    page.work.define(
        equation(times(1 if _never_stays(page, model) else plus(up[n], down[n]), letter[n]), onward, note=inside),
        end=",",
    )


@explains(NeighbourChain.hitting_probability)
def hitting_probability(work: Work, model: NeighbourChain, target: Any, start: Any, avoid: Any) -> None:
    page, first, (targets, taboo) = journey(work, model, start, target, avoid)
    state_rates(page, model)
    work.let(CHANCE[0].template, lambda i: model.hitting_probability(targets, i, taboo))
    work.say("Let ", CHANCE[page.n], " be the probability of reaching ", *listed(targets, " or "))
    work.add(*([" before ", *listed(taboo, " or ")] if taboo else []), " from ", page.n, ".")

    def plan(case: Case) -> tuple[tuple[int, Any], ...]:
        line, marked = model._line(case), list(map(case.applied, [*targets, *taboo]))
        ends = {way: hitting.nearest(line, marked, case.applied(first), way) for way in (DOWN, UP)}
        ways = [way for way, end in ends.items() if end in marked[: len(targets)]]
        return tuple((way, hitting.stretch(line, way, case.applied(first), ends[way], ends[-way])) for way in ways)

    if first in (*targets, *taboo):
        work.add(" The start is one of these states.")
        return work.conclude(CHANCE[first])
    ways = page.usual(plan)
    open_ways = [(way, ends) for way, ends in ways if isinstance(ends, tuple)]
    if len(open_ways) == 1:
        return _by_differences(page, model, first, *open_ways[0])
    if open_ways and work.result != 1:
        raise NoDerivation("Ask for each of the two targets on its own, with the other to be avoided.")
    if work.result == 0:
        work.add(" No path from ", first, " leads there, as the chain moves one state at a time.")
    else:
        work.add(" Until then the chain stays among finitely many states, from each of which it can get there.")
    work.conclude(CHANCE[first])


def _by_differences(page: Page, model: NeighbourChain, first: sympy.Expr, way: int, ends: tuple[Any, Any]) -> None:
    work, n, h, (up, down), (goal, other) = page.work, page.n, CHANCE, letters(model), ends
    low, high = (other, goal)[::way]
    _first_step(page, model, h, 0, (low, high))
    work.add("with ", equation(h[goal], 1), *([] if other.is_infinite else [" and ", equation(h[other], 0)]), ". ")
    work.add("This rearranges to")
    differences = minus(h[n + 1], h[n]), times(over(down[n], up[n]), minus(h[n], h[n - 1]))
    work.show(equation(*differences, note=page.within(low + 1, high - 1)))
    ratio = model._line(page.case).gap_ratio
    gaps = products(page, GAP, ratio, (low, high - 1))
    work.add("So the differences ", minus(h[n + 1], h[n]), " are proportional to")
    page.show_pieces(GAP, gaps)
    work.say("Let ", TOTAL, " be the sum of these. ")
    finite = page.convergence(ratio, GAP, goal, -way) if other.is_infinite else True
    if finite is not False:
        work.add("Here")
        page.show_sum(TOTAL, gaps, by_cases(page.case, lambda case: total_in(case, gaps)))
    if other.is_infinite:
        work.say("A hitting probability is the least solution that is nowhere negative. ")
        if finite is not True:
            work.add("With an infinite sum, only differences of 0 keep it so, and it is 1 throughout. ")
        if finite is False:
            return work.conclude(h[first])
        work.add("With a finite sum, the least one tends to 0, so the differences add up to 1 in size. ")
    else:
        work.say("From one end to the other the differences add up to 1 in size. ")
    span = (low, first - 1) if way == UP else (first, high - 1)
    share = name(r"\frac{1}{S} \sum_{#0 = #1}^{#2} #3", n, *span, GAP[n])
    work.add("So ", h[first], " is ", share, ", the share of those between ", first, " and ", other, ".")
    work.conclude(h[first])


@explains(BirthDeath.extinction_probability)
def extinction_probability(work: Work, model: BirthDeath, start: Any, by: Any) -> None:
    if by is not None:
        raise NoDerivation("With 0 absorbing, this is the chance of 0 at that time. Explain at(t, start).")
    hitting_probability(work, model, 0, start, None)


@explains(NeighbourChain.mean_hitting_time)
def mean_hitting_time(work: Work, model: NeighbourChain, target: Any, start: Any, given_hit: bool = False) -> None:
    page, first, (targets,) = journey(work, model, start, target)
    state_rates(page, model)
    if given_hit and model.hitting_probability(targets, first) != 1:
        return _given_hit(page, model, first, targets)
    if given_hit:
        work.say("The target is sure to be reached, so that condition changes nothing.")
    work.let(TIME[0].template, lambda i: model.mean_hitting_time(targets, i))
    work.say("Let ", TIME[page.n], " be the mean time to reach ", *listed(targets, " or "), " from ", page.n, ".")
    if first in targets:
        work.add(" The start is one of these states.")
        return work.conclude(TIME[first])

    def plan(case: Case) -> tuple[tuple[int, Any, Any], ...]:
        line, origin = model._line(case), case.applied(first)
        ends = hitting.reachable(line, list(map(case.applied, targets)), origin)
        return tuple((way, end, line.stop(-way, origin)) for way, end in ends.items())

    ways = page.usual(plan)
    if len(ways) == 2:
        _between(page, model, ways[0][1], ways[1][1], targets)
    elif ways and model.hitting_probability(targets, first) != 0 and not _can_be_trapped(page, model, first, *ways[0]):
        _step_by_step(page, model, first, *ways[0])
    else:
        work.add(" From ", first, " the chain may come to a state from which it cannot get there.")
    work.conclude(TIME[first])


def _given_hit(page: Page, model: NeighbourChain, first: sympy.Expr, targets: list[Any]) -> None:
    """Doob's h-transform."""
    work, n, h = page.work, page.n, CHANCE
    if work.refusal:
        return work.deny("No path leads to the target, so there is nothing to condition on.")

    def plan(case: Case) -> tuple[tuple[int, Any, Any], ...]:
        line, origin = model._line(case), case.applied(first)
        ends = hitting.reachable(line, list(map(case.applied, targets)), origin)
        return tuple((way, end, hitting.stretch(line, way, origin, end, -way * sympy.oo)) for way, end in ends.items())

    ways = page.usual(plan)
    if len(ways) != 1 or not isinstance(ways[0][2], tuple):
        raise NoDerivation("The method depends on how the states lie. Say so with assume=, as in '0 < k < N'.")
    ((way, goal, (sure, lost)),) = ways
    span = (lost + way, sure - way)[::way]

    def chance(case: Case, state: sympy.Expr) -> sympy.Expr:
        return hitting.probability(model._line(case), [case.applied(goal)], case.applied(state))

    def tilted(side: int, case: Case, state: sympy.Expr) -> sympy.Expr:
        return model._line(case).rate(side, case.applied(state)) * chance(case, state + side) / chance(case, state)

    page.family(h, chance)
    work.say("Let ", h[n], " be the probability of reaching ", goal, " from ", n, ". ")
    work.add("The first-step equations, solved by differences, give")
    page.show_over(h[n], span, chance)
    work.say("Given that it gets there, the chain is still a Markov chain. By Bayes' rule, its ")
    work.add("rates" if model.continuous else "probabilities", " of a step up and down become")
    starred = [Letter(rf"\hat{{{x}}}") for x in ((r"\lambda", r"\mu") if model.continuous else "pq")]
    for new, old, side in zip(starred, letters(model), (UP, DOWN)):
        page.family(new, partial(tilted, side))
        page.show_over(new[n], span, partial(tilted, side), over(times(old[n], h[n + side]), h[n]))
    back, onward = starred[::-way]
    work.say("That chain must pass each state on the way. Its mean time ", STEP[n], " from ", n, " to ", n + way)
    work.add(" is the least solution of ", name("#0 #1 = 1 + #2 #3", onward[n], STEP[n], back[n], STEP[n - way]))
    work.add(" that is nowhere negative. ")
    _add_steps(page, model, first, way, goal, hitting.mean_time_given_hit)
    work.conclude(name(r"E_{#0}[T \mid T < \infty]", first))


def _can_be_trapped(page: Page, model: NeighbourChain, first: Any, way: int, _: Any, limit: Any) -> bool:
    def test(case: Case) -> bool:
        trap = (line := model._line(case)).stop(way, case.applied(first), -way)
        return not trap.is_infinite and not line.precedes(-way, case.applied(limit), trap)

    return page.usual(test)


@explains(Queue.mean_busy_period)
def mean_busy_period(work: Work, model: Queue) -> None:
    mean_hitting_time(work, model, 0, 1)


def _step_by_step(page: Page, model: NeighbourChain, first: Any, way: int, goal: Any, limit: Any) -> None:
    work, n, line = page.work, page.n, model._line(page.case)
    back, onward = letters(model)[::-way]
    work.add(
        " The chain must pass each state on the way. So let ", STEP[n], " be the mean time from ", n, " to ", n + way
    )
    work.add(". After a move the wrong way it has two states to pass, and so ")
    work.add(name("#0 #1 = 1 + #2 #3", onward[n], STEP[n], back[n], STEP[n - way]), ". ")
    if line.formula(-way) != 0:
        ends = (limit, n)[::way]
        work.say(
            "Multiply by weights with ",
            name("#0 #1 = #2 #3", WEIGHT[n], letters(model)[0][n], WEIGHT[n + 1], letters(model)[1][n + 1]),
        )
        work.add(", and the equations telescope. The least solution is")
        j = sympy.Symbol("j" if n.name != "j" else "l")
        work.show(
            name(r"#0 = \frac{1}{#1 #2} \sum_{#3 = #4}^{#5} #6", STEP[n], onward[n], WEIGHT[n], j, *ends, WEIGHT[j])
        )
        if limit.is_infinite:
            if page.convergence(line.weight_ratio, WEIGHT, goal, -way) is False:
                return
            if model.continuous and model.explodes() is not False:  # type: ignore[attr-defined]
                work.add("The mean is also infinite if the chain can escape. ")
    _add_steps(page, model, first, way, goal, hitting.mean_time)


def _add_steps(page: Page, model: NeighbourChain, first: Any, way: int, goal: Any, time: Callable[..., Any]) -> None:
    def step(case: Case, state: sympy.Expr) -> sympy.Expr:
        return time(model._line(case), [case.applied(state) + way], case.applied(state))

    work, n, (low, high) = page.work, page.n, (first, goal - way)[::way]
    page.family(STEP, step)
    work.add("That gives")
    if (high - low).is_Integer and high - low < 4:
        states = [low + place for place in range(high - low + 1)]
        work.show(*(equation(STEP[i], work.values[STEP[0].template](i)) for i in states))
    else:
        page.show_over(STEP[n], (low, high), step)
    if low != high:
        work.add("The time asked for is ", name(r"\sum_{#0 = #1}^{#2} #3", n, low, high, STEP[n]), ".")


def _between(page: Page, model: NeighbourChain, low: Any, high: Any, targets: list[Any]) -> None:
    work, n, m, (up, down) = page.work, page.n, TIME, letters(model)
    line = model._line(page.case)
    _first_step(page, model, m, 1, (low, high))
    work.add("with ", equation(m[low], m[high], 0), ".")
    if varies(sympy.Tuple(line.up, line.down), X):
        work.say("The differences ", name("d_{#0} = #1 - #2", n, m[n + 1], m[n]), " then satisfy ")
        work.add(name("#0 d_{#1} = #2 d_{#3} - 1", up[n], n, down[n], n - 1), ". So each is linear in the first, ")
        work.add("which is fixed by their sum being 0. Adding them up from ", low, " gives the mean times.")
        return
    A, B = name("A"), name("B")
    for level, where in page.lines(sympy.Piecewise((1, sympy.Eq(line.up, line.down)), (0, True))):
        work.say(*(["The"] if where is True else ["If ", where, ", the"]))
        if level:
            rate = neat(page.case.region, line.up + line.down)
            particular, homogeneous = over(-(n**2), rate), plus(A, times(B, n))
            solved = over(times(n - low, high - n), rate)
            work.add(" characteristic equation has the double root 1")
        else:
            ratio = neat(page.case.region, line.down / line.up)
            particular = neat(page.case.region, n / (line.down - line.up))
            homogeneous = plus(A, times(B, power(ratio, n)))
            share = over(minus(1, power(ratio, n - low)), minus(1, power(ratio, high - low)))
            solved = times(neat(page.case.region, 1 / (line.down - line.up)), minus(n - low, times(high - low, share)))
            work.add(" characteristic equation has the roots 1 and ", ratio)
        work.add(", and ", particular, " is a particular solution. So the general one is")
        work.show(plus(homogeneous, particular), end=",")
        work.add("and the values at the two ends give")
        inside = sympy.And(*page.within(low, high)[1:])
        work.show(equation(m[n], solved, note=["for ", inside, *[", "] * (where is not True), *provided(where)]))


def _after_leaving(work: Work, model: NeighbourChain, state: Any, letter: Letter, ask: Any) -> tuple[Any, Any, Any]:
    """The terms of the first-step equation for a return: the total rate, and each rate times what follows."""
    case, origin = model._state(state)
    page = Page(work, case)
    state_rates(page, model)
    work.let(letter[0].template, lambda i: ask(origin, i))
    sides = page.usual(
        lambda part: tuple(not part.is_zero(model._line(part).rate(s, part.applied(origin))) for s in (UP, DOWN))
    )
    moves = [(rate[origin], letter[origin + side]) for rate, side, on in zip(letters(model), (UP, DOWN), sides) if on]
    quantity = "probability of reaching" if letter is CHANCE else "mean time to reach"
    work.say("Let ", letter[page.n], f" be the {quantity} ", origin, " from ", page.n, ".")
    if moves:
        work.add(" The first-step equations, solved by differences, give")
        work.show(*(equation(value, work.values[letter[0].template](value.indices[0])) for _, value in moves))
    return origin, plus(*(rate for rate, _ in moves)), plus(*(times(*move) for move in moves))


@explains(NeighbourChain.return_probability)
def return_probability(work: Work, model: NeighbourChain, state: Any) -> None:
    origin, total, flow = _after_leaving(work, model, state, CHANCE, model.hitting_probability)
    stays = 0 if sympy.expand(value_of(total, work.values)) == 1 else minus(1, total)
    working = [] if total == 0 else [over(flow, total) if model.continuous else plus(flow, stays)]
    work.conclude(Letter("f")[origin], *working, lead="Conditioning on the first move, the probability of a return is")


@explains(NeighbourChain.mean_return_time)
def mean_return_time(work: Work, model: NeighbourChain, state: Any) -> None:
    origin, total, flow = _after_leaving(work, model, state, TIME, model.mean_hitting_time)
    if work.refusal:
        return work.deny("The state is never left, so there is no return.")
    working = over(plus(1, flow), total) if model.continuous else plus(1, flow)
    work.conclude(Letter("r")[origin], working, lead="Conditioning on the first move, the mean return time is")
