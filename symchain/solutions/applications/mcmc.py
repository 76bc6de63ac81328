"""The kernels of Metropolis-Hastings and Gibbs, entry by entry."""

from typing import Any

import sympy

from symchain.applications import gibbs, metropolis_hastings
from symchain.applications.mcmc import read_scan
from symchain.render.formulas import equation, formula, minus, over, plus, times
from symchain.render.names import Letter, name, state, words
from symchain.solutions.chains.phrases import is_small, matrix_name
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged


def _weights(chain: Any) -> dict[Any, sympy.Expr]:
    kernel = chain._kernel
    return {kernel.states.labels[i]: kernel.value(x) for i, x in kernel.laplacian.weights.items()}


def _conclude(work: Work, chain: Any) -> None:
    kernel = chain._kernel
    if len(kernel.closed) == 1:
        work.add(" The chain has one closed class, so it has no other stationary law.")
    else:
        work.add(
            f" But the chain has {len(kernel.closed):,} closed classes, so a run samples only the one that it enters."
        )
    if is_small(kernel):
        work.conclude(matrix_name(kernel), result=chain.matrix)
    else:
        work.say(f"The other rows, {kernel.size:,} in all, are found in the same way.")


@explains(metropolis_hastings)
def metropolis(work: Work, proposal: Any, target: Any, assume: Any) -> None:
    chain = work.result
    kernel, weights, labels = chain._kernel, _weights(chain), chain.states
    work.region, proposed = kernel.region, chain._source.parent._kernel
    p, g = Letter("p" if kernel.discrete else "q"), "q" if kernel.discrete else "g"
    work.say(*words("From $i$ the state $j$"), f" is proposed {'with probability' if kernel.discrete else 'at rate'} ")
    work.add(name(f"{g}_{{ij}}"), ", and accepted with probability")
    work.show(name(rf"\alpha_{{ij}} = \min\left(1, \frac{{w_j\, {g}_{{ji}}}}{{w_i\, {g}_{{ij}}}}\right)"), end=",")
    work.add(*words(r"in which the normalising constant of the weights $w$ has cancelled. So, for $j \ne i$,"))

    def move(i: int, j: int) -> Any:
        there, back = (proposed.value(proposed.entry(*pair)) for pair in ((i, j), (j, i)))
        here, other = weights.get(labels[i], 0), weights.get(labels[j], 0)
        ratio = over(times(other, back), times(here, there))
        accepted = formula(r"\min(1, #0)", _at_most_one, ratio) if here else 1
        value = kernel.value(kernel.entry(i, j))
        return equation(work.let(p.at(labels[i], labels[j]), value), times(there, accepted), value)

    moves = [(i, j) for i, row in enumerate(proposed.moves) for j in sorted(row)]
    work.show(*(x if x is ... else move(*x) for x in abridged(moves)) if moves else [name(p.stem + "_{ij} = 0")])
    if len(weights) < kernel.size:
        work.add("A state of weight 0 accepts every proposal.")

    def stay(i: int) -> Any:
        others = (kernel.value(x) for _, x in sorted(kernel.moves[i].items()))
        value = kernel.value(kernel.diagonal(i))
        return equation(work.let(p.at(labels[i], labels[i]), value), minus(int(kernel.discrete), *others), value)

    work.say("A rejected proposal stays put, so the diagonal takes what is left of each row:")
    work.show(*(i if i is ... else stay(i) for i in abridged(range(kernel.size), 6)))
    work.say(
        "Then ", name(rf"w_i\, {p.stem}_{{ij}} = \min(w_i\, {g}_{{ij}},\ w_j\, {g}_{{ji}}) = w_j\, {p.stem}_{{ji}}")
    )
    work.add(". This is detailed balance, so the normalised weights are stationary.")
    _conclude(work, chain)


def _at_most_one(ratio: sympy.Expr) -> sympy.Expr:
    return sympy.Min(1, ratio)


@explains(gibbs)
def gibbs_kernel(work: Work, target: Any, scan: Any, assume: Any) -> None:
    chain = work.result
    kernel, weights, first = chain._kernel, _weights(chain), chain.states[0]
    work.region, width = kernel.region, len(first)
    order = read_scan(scan, width)
    work.say(*words("When coordinate $k$ of $x$ is drawn anew given the others, the next state is "))
    work.add(name("y"), " with probability")
    work.show(name(r"P_k(x, y) = \frac{w(y)}{\sum_z w(z)}"), end=",")
    work.add(*words("where $y$ and each $z$ agree with $x$ in the other coordinates. "))
    work.add("From ", name("x = #0", first), ", with the coordinates counted from 0,")
    shares: dict[Any, list[Any]] = {}
    lines = []
    for k in range(width):
        line = [y for y in weights if (y[:k], y[k + 1 :]) == (first[:k], first[k + 1 :])]
        total = kernel.field.sum(kernel.laplacian.weights[kernel.states.position(y)] for y in line)
        for y in line:
            value = kernel.value(kernel.laplacian.weights[kernel.states.position(y)] / total)
            shares.setdefault(y, []).append(value)
            below = plus(*map(weights.get, line)) if len(line) <= 6 else kernel.value(total)
            lines.append(equation(work.let(name("P_{#0}(x, #1)", k, y), value), over(weights[y], below), value))
    work.show(*abridged(lines))
    if order is None:
        work.say(f"Each coordinate is chosen with probability 1/{width}, so ", *words("$P$ is the mean of the $P_k$:"))

        def entry(y: Any) -> Any:
            value = chain.matrix[first, y]
            mean = times(sympy.Rational(1, width), plus(*shares[y]))
            return equation(work.let(name("P(x, #0)", state(y)), value), mean, value)

        work.show(*(y if y is ... else entry(y) for y in abridged(list(shares), 8)))
    else:
        sweep = [part if part is ... else f"P_{{{part}}}" for part in abridged(order, 8)]
        work.say(
            "A sweep makes these steps in turn, so ",
            name("P = " + " ".join(r"\cdots" if x is ... else x for x in sweep)),
            ".",
        )
    work.say(*words(r"The product $w(x)\, P_k(x, y)$ is symmetric in $x$ and $y$, so each "))
    work.add(name("P_k"), f" keeps the normalised weights, and so does their {'mean' if order is None else 'product'}.")
    _conclude(work, chain)
