"""A branching process: its moments, its kind and its extinction."""

from typing import Any

import sympy

from symchain.algebra.cases import by_cases, condition_for
from symchain.algebra.fixedpoints import FixedPoint
from symchain.algebra.forms import neat
from symchain.algebra.generating import derivative_at
from symchain.algebra.terms import at, factors_in, is_rational, polynomial
from symchain.countable import BranchingProcess
from symchain.errors import NoClosedFormError
from symchain.render.formulas import Plus, equation, minus, plus, power, times
from symchain.render.names import Letter, Name, name, words
from symchain.results.laws import S
from symchain.solutions.chains.phrases import unused
from symchain.solutions.countable.phrases import Page, kinds_found, provided
from symchain.solutions.derivation import Work, rounded_sides
from symchain.solutions.registry import explains

_MOST_TERMS = 6
_MOST_GENERATIONS_SHOWN = 4


def _letter(work: Work, *choices: str) -> Name:
    taken = {symbol.name for symbol in work.region.symbols}
    return name(next((letter for letter in choices if letter.lstrip("\\") not in taken), choices[0] + "_0"))


def _pgf(page: Page, model: BranchingProcess) -> tuple[sympy.Symbol, sympy.Expr]:
    s = unused(page.work, "szx")
    pgf = at(page.usual(lambda case: model._family(case).pgf), S, s)
    page.work.let("G(#0)", lambda x: at(pgf, s, x))
    page.work.say("The number of children has the generating function")
    page.work.show(equation(name("G(#0)", s), pgf))
    return s, pgf


def _mean(page: Page, model: BranchingProcess) -> Name:
    work, mean = page.work, model.offspring.mean()
    m, table = work.let(_letter(work, "m", r"\mu"), mean), model.offspring.within(page.case).given.table
    if table and len(table) <= _MOST_TERMS:
        working = plus(*(times(k, p) for k, p in sorted(table.items())))
        working = working if isinstance(working, Plus) else mean
    else:
        working = work.let(name("G'(1)"), mean)
    work.add("Its mean is ", equation(m, working, mean), ". ")
    return m


@explains(BranchingProcess.classify)
def classify(work: Work, model: BranchingProcess) -> None:
    page = Page(work, model._case)
    _pgf(page, model)
    m = _mean(page, model)
    work.add("The process is subcritical, critical or supercritical as ", m, " is below, at or above 1.")
    kinds_found(work, "it", work.result)


def _size(kind: str, n: Any) -> Name:
    return name(r"E[Z_{#0}]" if kind == "mean" else r"\operatorname{Var}(Z_{#0})", n)


def _growth(work: Work, model: BranchingProcess, n: Any, start: Any) -> tuple[Page, Name, sympy.Expr, sympy.Expr]:
    case, steps, first = model._read(n, start)
    page = Page(work, case)
    _pgf(page, model)
    m, k = _mean(page, model), unused(work, "nji")
    work.let(_size("mean", 0).template, lambda i: model.mean(i, first))
    work.say("Given ", Letter("Z")[k], ", the next generation is a sum of that many independent families. So")
    work.define(equation(_size("mean", k + 1), times(m, _size("mean", k))), end=",")
    work.add("and ", equation(_size("mean", 0), first), ".")
    return page, m, steps, first


@explains(BranchingProcess.mean)
def mean(work: Work, model: BranchingProcess, n: Any, start: Any) -> None:
    _, m, steps, first = _growth(work, model, n, start)
    work.conclude(_size("mean", steps), times(first, power(m, steps)))


@explains(BranchingProcess.variance)
def variance(work: Work, model: BranchingProcess, n: Any, start: Any) -> None:
    page, m, steps, first = _growth(work, model, n, start)
    k, spread = unused(work, "nji"), work.let(name(r"\sigma^2"), model.offspring.variance())
    work.let(_size("variance", 0).template, lambda i: model.variance(i, first))
    second = work.let(
        name("G''(1)"), by_cases(page.case, lambda case: derivative_at(case, model._family(case).pgf, S, 2))
    )
    if work.values[spread] is sympy.oo:
        work.say("A family's size has infinite variance, and so has each generation after the first.")
        return work.conclude(_size("variance", steps))
    work.say(
        "A family's size has the variance ", equation(spread, minus(plus(second, m), power(m, 2)), work.values[spread])
    )
    work.add(". By the law of total variance,")
    own, inherited = times(spread, _size("mean", k)), times(power(m, 2), _size("variance", k))
    work.define(equation(_size("variance", k + 1), plus(own, inherited)), end=",")
    work.add("and ", equation(_size("variance", 0), 0), ". Unrolled, the variance of generation ", k, " is ")
    terms = name(r"#0^{#1} (1 + #0 + \dots + #0^{#1})", m, k - 1)
    work.add(
        times(first, spread, terms), ". The bracket is a geometric sum, which is ", k, " if ", name("#0 = 1", m), "."
    )
    work.conclude(_size("variance", steps))


@explains(BranchingProcess.extinction_probability)
def extinction_probability(work: Work, model: BranchingProcess, start: Any, by: Any) -> None:
    case, steps, first = model._read(0 if by is None else by, start)
    page = Page(work, case)
    s, pgf = _pgf(page, model)
    q = _letter(work, "q", r"\eta")
    single = _ultimate(page, model, q, s, pgf) if by is None else _early(page, model, Letter(q.template), steps)
    if first == 1:
        work.values.pop(single, None)
        return work.conclude(single)
    lead = ["The lines of the ", first, " ancestors are independent, and all must die out. Hence"]
    work.conclude(
        name(r"P(\text{extinction})" if by is None else "P(Z_{#0} = 0)", *[steps] * (by is not None)),
        power(single, first),
        lead=lead,
    )


def _ultimate(page: Page, model: BranchingProcess, q: Name, s: sympy.Symbol, pgf: sympy.Expr) -> Name:
    work, case, m = page.work, page.case, _mean(page, model)
    value = work.values[work.let(q, by_cases(case, lambda part: model._family(part).extinction()))]
    work.say("A line dies out just if the lines of all the children do. So its extinction probability ", q, " solves")
    work.define(equation(q, name("G(#0)", q)), end=",")
    work.add(*words("and it is the least solution in $[0, 1]$. "))
    if value == 0:
        work.add("Everyone has a child, so ", equation(name("G(#0)", 0), 0), ", and that is 0.")
        return q
    growing = condition_for(case, lambda part: model._family(part).kind() == "supercritical")
    if growing is not True:
        lead = ["Here ", equation(m, "≤", 1)] if growing is False else ["If ", name(r"#0 \le 1", m)]
        work.add(*lead, ", so the" if growing is False else ", the", " convex graph of ", name("G"))
        work.add(" lies above the diagonal until it meets it at 1, and extinction is certain. ")
    if growing is False:
        return q
    work.say(
        *(["As ", equation(m, ">", 1)] if growing is True else ["If ", name("#0 > 1", m), ", that is if ", growing])
    )
    work.add(", there is just one solution below 1. ")
    root = next((x for x, _ in page.lines(value) if x != 1), value)
    if is_rational(pgf, s):
        constant, factors = factors_in(pgf - s, s)
        work.add("Since 1 is a solution too, the equation factorises:")
        shown = sympy.Mul(constant, *(polynomial(parts, s) ** count for parts, count in factors))
        work.show(equation(minus(name("G(#0)", s), s), neat(case.region, shown) if len(factors) < 2 else shown))
        work.add("The root between 0 and 1 is ", equation(q, root, note=provided(growing)), ".")
    elif root.has(sympy.LambertW):
        work.add(*words("The equation can be put in the form $x e^{x} = y$, which Lambert's function "))
        work.add(name("x = W(y)"), " solves. Its principal branch gives the smaller root.")
    elif isinstance(root, FixedPoint):
        work.add("It has no closed form, and Newton's method from 0 rises to it.")
    else:
        work.add(*words("Clearing the powers, and discarding the roots outside $[0, 1)$, leaves that one."))
    return q


def _early(page: Page, model: BranchingProcess, q: Letter, steps: sympy.Expr) -> Name:
    work, k = page.work, unused(page.work, "nji")
    asked = model.numeric(work.digits) if work.digits else model
    work.let(q[0].template, lambda i: (asked if i == steps else model).extinction_probability(by=i))
    work.let(q[steps], asked.extinction_probability(by=steps))
    work.say("Let ", q[k], " be the probability that a line has died out by generation ", k, ". ")
    work.add("For that, the lines of all the children must have died out one generation sooner:")
    work.define(equation(q[k + 1], name("G(#0)", q[k])), end=",")
    work.add("and ", equation(q[0], 0), ". ")
    if not steps.is_Integer:
        work.add(
            *words("Here the iterates of $G$ keep its form, so this has a closed solution, as induction confirms.")
        )
    elif steps > 1:
        values = [model.extinction_probability(by=i) for i in range(1, min(steps, _MOST_GENERATIONS_SHOWN + 1))]
        work.add("So")
        lines = [
            equation(q[i], name("G(#0)", q[i - 1]), *(rounded_sides(x) if x.is_number and len(str(x)) > 30 else [x]))
            for i, x in enumerate(values, 1)
        ]
        work.show(*lines, *[...] * (int(steps) > _MOST_GENERATIONS_SHOWN + 1))
    return q[steps]


@explains(BranchingProcess.total_progeny)
def total_progeny(work: Work, model: BranchingProcess, start: Any) -> None:
    case, _, first = model._read(0, start)
    page = Page(work, case)
    s, _ = _pgf(page, model)
    k = page.n
    work.say(*words("Let $T$ be the number who ever live. Count the children of one individual at a time. The number "))
    work.add("still to be counted is then a random walk from ", first, " that falls by at most 1 a step, and ")
    work.add(*words("$T$ is the time at which it reaches 0. By the hitting time theorem, "), name("P(T = #0)", k))
    work.add(" is ", name(r"\frac{#0}{#1}", first, k), " times the chance that ", k, " individuals have ", k - first)
    work.add(" children in all:")
    work.show(name(r"P(T = #0) = \frac{#1}{#0} [#2^{#3}] G(#2)^{#0}", k, first, s, k - first), end=",")
    work.add("where the bracket picks out a coefficient.")
    try:
        page.conclude_mass(work.result, name("P(T = #0)", k))
    except NoClosedFormError:
        work.say("No general formula is known for the coefficients, so take them one by one. ")
        page.list_mass(work.result, name("P(T = #0)", k), [first + step for step in range(_MOST_TERMS)], ...)
    if (mass := work.result.cdf(sympy.oo)) != 1:
        work.say("These add up to the probability of extinction:")
        page.show_cases(name(r"P(T < \infty)"), mass)
