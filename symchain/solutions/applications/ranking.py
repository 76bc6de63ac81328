"""PageRank, from its linear equations."""

from typing import Any

from symchain.algebra.linear import transpose, weighted_sum
from symchain.applications import pagerank
from symchain.applications.ranking.links import read_links
from symchain.applications.ranking.surfer import Surfer, surfer
from symchain.render.formulas import equation, plus, times
from symchain.render.names import Letter, name, words
from symchain.solutions.applications.figures import Figures, conclude_table, stated
from symchain.solutions.chains.phrases import some, state_set
from symchain.solutions.derivation import Work, named_row
from symchain.solutions.registry import explains
from symchain.solutions.systems import System, abridged, eliminate, is_small

R = Letter("r")
_MOST_PAGES_WORKED = 200


def _rule(work: Work) -> None:
    work.say(*words("With probability $d$ the surfer follows a link, from $i$ to $j$"))
    work.add(*words(" with probability $s_{ij}$, and else jumps, to $j$ with probability $v_j$"))
    work.add(". The ranks are the stationary law of this chain:")
    work.show(name(r"r_j = (1 - d)\, v_j + d \sum_i r_i\, s_{ij}"))


def _equations(work: Work, model: Surfer) -> None:
    kernel, labels = model.kernel, model.pages.labels
    value, damping = kernel.value, model.damping
    figures = Figures([value(damping)])
    inflow = transpose((row or model.jump for row in model.links), len(labels))
    jumps = weighted_sum([(1 - damping, model.jump)])

    def balance(j: int) -> Any:
        followed = plus(*(times(value(x), R[labels[i]]) for i, x in inflow[j].items()))
        jumping = times(figures.exact(value(1 - damping)), value(model.jump.get(j, kernel.field.zero)))
        return equation(R[labels[j]], plus(jumping, times(figures.exact(value(damping)), followed)))

    work.add("Here the damping factor is ", stated(work, "d", value(damping), figures))
    if dangling := [i for i, row in enumerate(model.links) if not row]:
        work.add(", and from ", *some(kernel, dangling), ", for want of links, the surfer always jumps. So")
    else:
        work.add(", so")
    short = [j for j in range(len(labels)) if len(inflow[j]) <= 12] or [
        min(range(len(labels)), key=lambda j: len(inflow[j]))
    ]
    work.define(*(j if j is ... else balance(j) for j in abridged(short)), *[...] * (len(short) < len(labels) <= 12))
    if not 1 - damping:
        work.add("The chain has one closed class, so these have one solution whose entries sum to 1.")
        work.equations.append(equation(plus(*map(R.__getitem__, labels)), 1))
        return
    work.add(*words("As $d < 1$, these have exactly one solution."))
    system: System = {
        R[label]: {1: value(jumps.get(j, kernel.field.zero))}
        | {R[labels[i]]: value(damping * x) for i, x in inflow[j].items() if damping}
        for j, label in enumerate(labels[:20])
    }
    if is_small(system):
        eliminate(work, system)


@explains(pagerank)
def ranks(work: Work, links: Any, damping: Any, personalization: Any, digits: Any, assume: Any) -> None:
    web = read_links(links)
    labels = web.pages.labels
    _rule(work)
    if work.refusal is not None:
        kernel = surfer(web, damping, personalization, assume).kernel
        first, second = (state_set(kernel, set(members) - {len(labels)}) for members in kernel.closed[:2])
        work.deny(*words("With $d = 1$ the surfer never leaves "), first, ", nor ", second)
        work.add(". Each carries a stationary law, so the ranking is not unique.")
        return
    exact = work.result
    if len(labels) <= _MOST_PAGES_WORKED:
        model = surfer(web, damping, personalization, assume)
        work.region, exact = model._region, model.pagerank()
        work.values |= {R[label]: rank for label, rank in exact.items()}
        work.unknowns |= {label: R[label] for label in labels}
        _equations(work, model)
    else:
        work.add(f"These are {len(labels):,} equations. ")
        work.add(
            "Applying the right side over and over converges to their solution."
            if digits
            else "Elimination solves them."
        )
    conclude_table(work, named_row([R[label] for label in labels[:20]], R.whole), exact)
