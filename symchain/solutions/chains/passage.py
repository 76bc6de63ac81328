"""The law of a passage time, from first-step equations for its generating function."""

from functools import cache
from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.chains import MarkovChain
from symchain.chains.arguments import read_start
from symchain.chains.coupling import MET, coupled
from symchain.chains.hitting import mean_times
from symchain.chains.kernel import Kernel, Law
from symchain.chains.passage import passage_time
from symchain.render.formulas import equation, formula
from symchain.render.names import Letter, name, words
from symchain.results import Index
from symchain.solutions.chains.firststep import FirstStep, general
from symchain.solutions.chains.hitting import started
from symchain.solutions.chains.phrases import goal, mixture, unused
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains

_LARGEST_TRANSFORM_SHOWN = 12


def _slope(function: sympy.Expr, variable: sympy.Symbol, place: sympy.Expr) -> sympy.Expr:
    return function.diff(variable).xreplace({variable: place})


def _law_of(work: Work, kernel: Kernel, target: set[int], law: Law) -> None:
    """After the sentence that defines T."""
    discrete, result = kernel.discrete, work.result
    s, x = unused(work, "szu"), unused(work, "nkm" if discrete else "txy")
    letter, graph = Letter("G" if discrete else "L"), kernel.laplacian.graph
    unknown = graph.descendants(law, target) & graph.ancestors(target)

    @cache
    def transform(of: Any) -> sympy.Expr:
        value = of.pgf(s) if discrete else of.mgf(-s)
        return value.args[0].expr if isinstance(value, sympy.Piecewise) else value

    def weights(i: int) -> dict[int, sympy.Expr]:
        if discrete:
            return {j: kernel.value(weight) * s for j, weight in sorted(kernel.row(i).items())}
        return {
            j: kernel.value(rate) / (s + kernel.value(kernel.totals[i])) for j, rate in sorted(kernel.moves[i].items())
        }

    step = FirstStep(work, kernel, letter, unknown, lambda j: sympy.Integer(j in target), weights=weights)
    work.values |= {step.name(i): sympy.Integer(i in target) for i in law if i not in unknown}
    work.add(
        "Let ",
        name("G_i = E_i[#0^T]" if discrete else "L_i = E_i[e^{-#0T}]", s),
        " be its ",
        "generating function" if discrete else "Laplace transform",
    )
    work.add(*words(" from state $i$. It is 1 on the target, and 0 where the target cannot be reached. "))
    rule = name(r"G_i = #0 \sum_j p_{ij} G_j" if discrete else r"L_i = \sum_{j \ne i} q_{ij} L_j/(#0 + q_i)", s)
    if unknown:
        work.add("Conditioning on the first ", "step, " if discrete else "jump, ", rule, ":")
        step.solve(lambda i: transform(passage_time(kernel, target, {i: kernel.field.one})), list(law), stated=False)
    whole = name("G(#0)" if discrete else "L(#0)", s)
    if len(unknown) <= _LARGEST_TRANSFORM_SHOWN:
        work.say("From this start,")
        work.show(
            equation(
                work.let(whole, mixture(kernel, law, step.name)), mixture(kernel, law, step.name), transform(result)
            )
        )
        mass, origin = result.cdf(sympy.oo), int(discrete)
        if mass == 1:
            slope = formula(
                "G'(1)" if discrete else "-L'(0)", _slope, transform(result) * (1 if discrete else -1), s, origin
            )
            work.add(
                "Its derivative gives the mean, ",
                equation(work.let(name("E[T]"), result.mean()), slope, result.mean()),
                ".",
            )
        else:
            at = work.let(
                name("G(1)" if discrete else "L(0)"),
                tidy(work.region, transform(result).xreplace({s: sympy.Integer(origin)})),
            )
            work.add("The law is defective: ", equation(work.let(name(r"P(T < \infty)"), mass), at, mass), ".")
    if not discrete and (atom := result.cdf(0)) != 0:
        work.say("The chain may start in the target, so ", equation(work.let(name("P(T = 0)"), atom), atom), ".")
        work.add(" The density covers the later times.")
    lead = (
        ["Expanding in partial fractions, and reading off the coefficient of ", s**x, ","]
        if discrete
        else ["Expanding in partial fractions, and inverting term by term, the density is"]
    )
    value, note = _on_support(result.pmf(x) if discrete else result.pdf(x), x)
    work.conclude(name("P(T = #0)" if discrete else "f(#0)", x), lead=lead, result=value, note=note)
    work.unknowns.clear()


def _on_support(value: sympy.Expr, x: sympy.Symbol) -> tuple[sympy.Expr, list[Any]]:
    """A formula that is 0 at the first steps, with the words that say from where it holds."""
    if isinstance(value, sympy.Piecewise) and len(value.args) == 2:
        (zero, early), (rest, _) = value.args
        if zero == 0 and early.free_symbols == {x}:
            return rest, ["for ", x >= 1 if early == sympy.Eq(x, 0) else ~early]
    return value, []


@explains(MarkovChain.first_passage)
def first_passage(work: Work, chain: MarkovChain, target: Any, start: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    members = kernel.states.positions(target)
    work.say(*words("Write $T$ for the time until the chain first reaches "), goal(kernel, members), ". ")
    _law_of(work, kernel, members, law or {})


def _pairs(work: Work, chain: MarkovChain, a: Any, b: Any) -> tuple[Kernel, Law]:
    between, first = read_start(chain._kernel, a)
    kernel, second = read_start(between, b)
    starts = [(i, j) for i in first for j in second]
    pairs, places = coupled(kernel, starts, None)
    law: Law = {}
    for (i, j), place in zip(starts, places):
        law[place] = law.get(place, 0) + kernel.field.embed(first[i], between.field) * second[j]
    labels: list[Any] = [MET if node == MET else tuple(kernel.labels(node)) for node in pairs.states.labels]  # type: ignore[arg-type]
    work.region = kernel.region
    work.say("The two copies together are a chain on pairs of states, whose transition probabilities are products. ")
    work.add(
        "The order within a pair does not matter, and all equal pairs make one state, called ", name("#0", MET), ". "
    )
    return Kernel(Index(labels), pairs.region, pairs.moves, discrete=True), law


@explains(MarkovChain.coupling_time)
def coupling_time(work: Work, chain: MarkovChain, a: Any, b: Any, joint: Any) -> None:
    if joint is None:
        pairs, law = _pairs(work, chain, a, b)
        work.add(*words("Write $T$ for the time until it is reached. "))
        _law_of(work, pairs, {0}, law)
        return
    x = unused(work, "nkm")
    work.say("Under the joint rule each copy alone moves as the chain does, and the pair is itself a chain. ")
    work.add(*words("The coupling time $T$ is its first passage time to the equal pairs."))
    work.conclude(name("P(T = #0)", x), result=work.result.pmf(x))
    work.unknowns.clear()


@explains(MarkovChain.mean_meeting_time)
def mean_meeting_time(work: Work, chain: MarkovChain, a: Any, b: Any) -> None:
    pairs, law = _pairs(work, chain, a, b)
    if work.result is sympy.oo:
        work.conclude(name("k"), lead="With positive probability it is never reached, so the mean time is")
        return
    times = mean_times(pairs, {0})
    step = FirstStep(work, pairs, Letter("k"), range(1, pairs.size), lambda _: sympy.S.Zero, lambda _: sympy.S.One)
    work.add(*words("Let $k_i$ be the mean time to reach it from $i$. "))
    work.let(step.name(0), sympy.S.Zero)
    if step.unknown:
        work.add("Conditioning on the first step, ", general("k", True, "1"), ":")
        step.solve(lambda i: pairs.value(times(i)), list(law))
    step.conclude(law, name("k"))
