"""Branching with several types: the mean matrix, criticality and the extinction vector."""

from typing import Any

import sympy

from symchain.algebra.cases import condition_for
from symchain.algebra.forms import neat
from symchain.countable import MultiTypeBranchingProcess
from symchain.render.formulas import equation, formula, power, row, times
from symchain.render.names import Letter, name, state, words
from symchain.solutions.chains.phrases import unused
from symchain.solutions.countable.phrases import Page, kinds_found
from symchain.solutions.derivation import Work, listed, named_row
from symchain.solutions.registry import explains

G, MEANS, RATE = Letter("G"), name("M"), name(r"\rho")


def _functions(work: Work, model: MultiTypeBranchingProcess) -> None:
    marks = [name(r"#0 \text{ for } #1", s, state(kind)) for s, kind in zip(model._variables, model.types)]
    work.say("With ", *listed(marks), ", the children of each type have the generating functions")
    work.show(*(equation(work.let(G[kind], g), g) for kind, g in zip(model.types, model._functions)))


def _define_means(work: Work, model: MultiTypeBranchingProcess) -> None:
    _functions(work, model)
    work.say(*words("The mean number of children of type $j$ to a parent of type $i$ is the derivative of $G_i$ "))
    work.add(*words("by the variable for $j$, where every variable is 1. These form the mean matrix"))


def _means(work: Work, model: MultiTypeBranchingProcess) -> None:
    _define_means(work, model)
    work.show(equation(work.let(MEANS, means := model.mean_matrix()), means))


def _powers(work: Work, model: MultiTypeBranchingProcess, n: Any) -> Any:
    steps = model._steps(n)[1]
    _means(work, model)
    work.add(*words("Conditioning on the generation before, each generation multiplies the means by $M$."))
    return work.let(name("M^{#0}", steps), model.mean_matrix(n))


@explains(MultiTypeBranchingProcess.mean_matrix)
def mean_matrix(work: Work, model: MultiTypeBranchingProcess, n: Any) -> None:
    if n != 1:
        return work.conclude(_powers(work, model, n))
    _define_means(work, model)
    work.conclude(MEANS, lead=())


@explains(MultiTypeBranchingProcess.mean)
def mean(work: Work, model: MultiTypeBranchingProcess, n: Any, start: Any) -> None:
    if start is None:
        return mean_matrix(work, model, n)
    powers, first = _powers(work, model, n), model._counts(start, model._case)[1]
    work.show(equation(powers, work.values[powers]))
    work.say("Generation 0 is the row ", equation(work.let(name("Z_0"), row(*first)), row(*first)), ".")
    work.conclude(name("Z_0 #0", powers), lead="Hence the mean numbers are")


def _growth(work: Work, model: MultiTypeBranchingProcess) -> None:
    x, means = unused(work, "xyz"), model.mean_matrix().to_sympy()
    _means(work, model)
    if means.has(sympy.oo, sympy.Piecewise):
        return work.say(*words(r"Let $\rho$ be its largest eigenvalue, taken as infinite if a cycle of means is. "))
    work.say("Its characteristic polynomial is")
    polynomial = sympy.Poly([neat(work.region, part) for part in means.charpoly().all_coeffs()], x).as_expr()
    work.show(equation(formula(r"\det(#1 I - #0)", _characteristic, MEANS, x), polynomial))
    work.add(*words(r"By the Perron-Frobenius theorem, its largest real root $\rho$ is the rate at which means grow. "))


def _characteristic(matrix: sympy.Matrix, x: sympy.Expr) -> sympy.Expr:
    return (x * sympy.eye(matrix.rows) - matrix).det()


@explains(MultiTypeBranchingProcess.growth_rate)
def growth_rate(work: Work, model: MultiTypeBranchingProcess) -> None:
    _growth(work, model)
    work.conclude(RATE)


@explains(MultiTypeBranchingProcess.classify)
def classify(work: Work, model: MultiTypeBranchingProcess) -> None:
    _growth(work, model)
    work.add(*words(r"The process is subcritical, critical or supercritical as $\rho$ is below, at or above 1. "))
    if model.parameters:
        work.add(*words("It is below 1 just if the leading principal minors of $I - M$ are all positive."))
    else:
        work.add("Here ", equation(work.let(RATE, rate := model.growth_rate()), rate), ".")
    kinds_found(work, "it", work.result)


@explains(MultiTypeBranchingProcess.extinction_probability)
def extinction_probability(work: Work, model: MultiTypeBranchingProcess, start: Any, by: Any) -> None:
    page, q = Page(work, model._case), Letter("q")
    asked = model.numeric(work.digits) if work.digits else model
    chances = work.result if start is None else asked.extinction_probability(by=by)
    names = [q[kind] for kind in model.types]
    work.values |= dict(zip(names, chances))
    _functions(work, model)
    work.say(*words("Let $q_i$ be the probability that the line of one individual of type $i$ "))
    if by is None:
        work.add("dies out. It does just if the lines of all the children do, and those are independent. So")
        sides = [g.xreplace(dict(zip(model._variables, names))) for g in model._functions]
        relation = ["≈"] * any(x.is_Float for x in chances)
        work.define(*(equation(own, *relation, side) for own, side in zip(names, sides)))
        work.add("The probabilities are the least solution that is nowhere negative. ")
        if condition_for(page.case, lambda case: model._lineages(case).criticality() > 0) is True:
            work.add("The mean matrix has an eigenvalue above 1, so that is not 1 throughout. ")
        work.add("Newton's method from 0 rises to it." if relation else "Eliminating the other unknowns gives each.")
    else:
        work.add("has died out by generation ", model._steps(by)[1], ". For that, the lines of all the children must ")
        work.add(*words("have died out one generation sooner. So start from 0, and apply $G$ once a generation."))
    if start is None:
        work.unknowns |= dict(zip(model.types, names))
        return work.conclude(named_row(names, q.whole))
    work.show(*(equation(own, "≈" if x.is_Float else "=", x) for own, x in zip(names, chances)))
    counts = model._counts(start, model._case)[1]
    product = times(*(power(own, count) for own, count in zip(names, counts) if count != 0))
    event = name(r"P(\text{extinction})")
    work.conclude(event, product, lead="The lines of the ancestors are independent, and all must die out. Hence")
