"""Laws at a time, and of a first passage, for chains on the integers."""

from functools import partial
from typing import Any

import sympy

from symchain.algebra.cases import by_cases
from symchain.algebra.forms import neat
from symchain.algebra.terms import at
from symchain.algebra.unevaluated import OpenSum
from symchain.countable import BirthDeath, RandomWalk, SuccessRuns
from symchain.countable.base import CountableChain
from symchain.countable.linear import linear_law
from symchain.countable.occupation import single_server
from symchain.countable.runs import current_run
from symchain.countable.steps import free_passage, free_walk
from symchain.render.formulas import equation, plus, power, times
from symchain.render.names import name, words
from symchain.results.laws import Law
from symchain.results.named import mixed
from symchain.solutions.chains.phrases import unused
from symchain.solutions.countable.neighbours import state_rates
from symchain.solutions.countable.phrases import Page
from symchain.solutions.derivation import Work
from symchain.solutions.registry import NoDerivation, explains

_MOST_STEPS_LISTED = 6


def _page(work: Work, recipe: Any, query: str) -> tuple[Page, tuple[sympy.Expr, ...]]:
    """With the arguments of the law's recipe, which must be this one."""
    law = work.result
    if not isinstance(law, Law) or law.recipe.function is not recipe:
        if isinstance(law, Law) and law.recipe.function is mixed:
            raise NoDerivation("There is a worked solution for each starting state, but not for a starting law.")
        raise NoDerivation(f"This law is that of a finite chain. Call truncated(N), and explain that chain's {query}.")
    return Page(work, law.case), law.recipe.args[1:]


@explains(BirthDeath.at)
def population_at(work: Work, model: BirthDeath, t: Any, start: Any) -> None:
    if isinstance(work.result, Law) and work.result.recipe.function is single_server:
        return _by_reflection(work, model)
    page, (immigration, birth, death, _, time, first) = _page(work, linear_law, "distribution")
    n, z, clock = page.n, unused(work, "zsx"), time if time.is_Symbol else unused(work, "tuv")
    up, down = state_rates(page, model)
    work.say("Let ", name("p_{#0}(#1)", n, clock), " be the probability of ", n, " at time ", clock, ". ")
    work.add("The forward equations are")
    flows = name(r"#0 p_{#1} - (#2 + #3) p_{#4} + #5 p_{#6}", up[n - 1], n - 1, up[n], down[n], n, down[n + 1], n + 1)
    work.show(name("p_{#0}' = #1", n, flows))
    whole = model.at(clock, first).pgf(z)
    G, by_time, by_z = name("G"), name("G_{#0}", clock), name("G_{#0}", z)
    work.values |= {G: whole, by_time: whole.diff(clock), by_z: whole.diff(z)}
    work.say("The rates are linear. So multiply by ", power(z, n), " and add up: ")
    work.add(name(r"G = \sum_{#0} p_{#0} #1^{#0}", n, z), " has partial derivatives with")
    members = times(birth * z - death, z - 1, by_z) if (birth, death) != (0, 0) else 0
    work.show(equation(by_time, plus(members, times(immigration, z - 1, G) if immigration != 0 else 0)), end=",")
    work.add("and is ", z**first, " at time 0. The method of characteristics gives")
    page.show_cases(G, whole)
    page.conclude_mass(work.result, name("p_{#0}(#1)", n, time), lead=["The coefficient of ", power(z, n), " is"])


def _by_reflection(work: Work, model: BirthDeath) -> None:
    page, (birth, death, time, first) = _page(work, single_server, "distribution")
    n, load, law = page.n, neat(page.case.region, birth / death), work.result
    state_rates(page, model)
    work.say(*words("Let $S$ be the births less the deaths by time "), time, ", if deaths went on at rate ", death)
    work.add(" at 0 too. It is the difference of two independent Poisson counts, so for every integer ", n)
    argument = neat(page.case.region, 2 * sympy.sqrt(birth * death) * time)
    net = sympy.exp(-(birth + death) * time) * load ** (n / 2) * sympy.besseli(n, argument)
    exactly, above, below, beyond = (name(f"P({event} #0)", n) for event in ("S =", "S >", "S <", "X >"))
    work.let(exactly.template, partial(at, net, n))
    work.let(above.template, lambda i: OpenSum.over(net, n, i + 1, sympy.oo))
    work.let(below.template, lambda i: 1 - OpenSum.over(net, n, i, sympy.oo))
    work.let(beyond.template, law.sf)
    work.show(equation(exactly, net), end=",")
    work.add(*words("with the modified Bessel function $I$."))
    work.say("The process is ", plus(first, name("S")), ", raised by as much as that has been below 0. It ends above ")
    work.add(n, " if that does, or if ", name("S"), " has risen by more than ", n, " from its lowest value. ")
    work.add("If only the second holds, reflect part of the path. That swaps births and deaths, and changes its ")
    work.add("probability by a power of ", load, ". So")
    tails = at(above, n, n - first), times(power(load, n + 1), at(below, n, -n - first - 1))
    work.show(equation(beyond, plus(*tails), note=page.within(sympy.S.Zero, sympy.oo)))
    page.conclude_mass(law, name("p_{#0}(#1)", n, time), lead="The difference of two such tails is")


@explains(RandomWalk.at)
def walk_at(work: Work, model: RandomWalk, n: Any, start: Any) -> None:
    page, (up, down, steps, first) = _page(work, free_walk, "distribution")
    k, stay = page.n, neat(page.case.region, 1 - up - down)
    work.say("The steps are independent: up with probability ", up, ", and down with probability ", down, ". ")
    work.add("A path of ", steps, " steps from ", first, *words(" with $u$ up and $d$ down ends at "), k, " just if ")
    work.add(name("u - d = #0", k - first), ". ")
    if stay == 0:
        work.add("As ", name("u + d = #0", steps), ", that needs ", name("u = #0", (steps + k - first) / 2))
        work.add(*words(" to be a whole number. The law of $u$ is binomial."))
    else:
        work.add("At each other step the walk stays put, with probability ", stay, ". So the counts are multinomial, ")
        work.add("and their probabilities are added over all such pairs. ")
    law = work.result
    if stay != 0 and steps.is_Integer and steps <= _MOST_STEPS_LISTED:
        return page.list_mass(law, name("P(X_{#0} = #1)", steps, k), [first + x for x in range(-steps, steps + 1)])
    page.conclude_mass(law, name("P(X_{#0} = #1)", steps, k))


@explains(CountableChain.first_passage)
def first_passage(work: Work, model: CountableChain, target: Any, start: Any) -> None:
    page, (up, down, shift) = _page(work, free_passage, "first_passage")
    k, way = page.n, page.usual(lambda case: case.sign(case.applied(shift)))
    work.say(*words("Let $T$ be the time of the first visit. "))
    if way:
        onward, back = (up, down)[::way]
        work.add("The target is at distance ", way * shift, ". A step is towards it with probability ", onward)
        work.add(", and away with probability ", back, ".")
        work.say("The steps are independent and alike, and none jumps over a state. So the hitting time theorem ")
        work.add("applies: of the paths that are at the target after ", k, " steps, the share ")
        work.add(name(r"\frac{#0}{#1}", way * shift, k), " is there for the first time. That is,")
        work.show(name(r"P(T = #0) = \frac{#1}{#0} P(X_{#0} - X_0 = #2)", k, way * shift, shift))
        work.add("The last factor is found by counting the steps each way.")
    page.conclude_mass(work.result, name("P(T = #0)", k), lead="Hence" if way else "The walk starts at the target, so")
    if (mass := by_cases(page.case, lambda case: work.result.within(case).given.mass)) != 1:
        work.say("These add up to the chance that the target is ever reached:")
        page.show_cases(name(r"P(T < \infty)"), mass)


@explains(SuccessRuns.at)
def run_at(work: Work, model: SuccessRuns, n: Any, start: Any) -> None:
    page, (chance, steps, first) = _page(work, current_run, "distribution")
    k = page.n
    work.say("Each trial succeeds with probability ", chance, ", whatever went before. If none of the ", steps)
    work.add(" fails, the chain is at ", first + steps, ". Otherwise it is at ", k, " just if the last ", k)
    work.add(" trials succeeded and the one before them failed, which needs ", name("#0 < #1", k, steps), ".")
    page.conclude_mass(work.result, name("P(X_{#0} = #1)", steps, k))
