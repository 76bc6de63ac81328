"""The fundamental matrix, and what follows from it."""

from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.chains import MarkovChain
from symchain.chains.kernel import Kernel
from symchain.chains.structure import class_label
from symchain.render.formulas import equation, formula, minus, power, times
from symchain.render.names import name, words
from symchain.results import Index, Matrix
from symchain.solutions.chains.phrases import is_small
from symchain.solutions.chains.structure import canonical
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains

N = name("N")
_LARGEST_BY_COFACTORS = 4


def determinant(matrix: Any) -> sympy.Expr:
    return matrix.det(method="berkowitz")


def fundamental(work: Work, chain: MarkovChain) -> Any:
    """Up to the inverse, which the caller displays. Gives the formula for it."""
    with work.establishing("the fundamental matrix is ", equation(N, chain.fundamental_matrix())):
        return _inverse(work, chain)


def _inverse(work: Work, chain: MarkovChain) -> Any:
    kernel = chain._kernel
    canonical(work, chain)
    inside = kernel.transient
    block = kernel.matrix(lambda i, j: kernel.totals[i] if i == j else -kernel.entry(i, j), inside, inside).as_written()
    work.values.setdefault(name("T"), kernel.matrix(kernel.entry, inside, inside))
    work.let(name("I"), Matrix(Index(inside), Index(inside), lambda i, j: sympy.Integer(i == j), block._domain))
    difference = minus(name("I"), name("T")) if kernel.discrete else times(-1, name("T"))
    if kernel.discrete:
        work.say(*words("The entry $N_{ij}$ of the fundamental matrix is the mean number of visits to $j$ from $i$"))
        work.add(
            *words(
                r". Transient states are left for good, so $T^n \to 0$ and $N = I + T + T^2 + \dots = (I - T)^{-1}$."
            )
        )
    else:
        work.say(*words("The entry $N_{ij}$ of the fundamental matrix is the mean time spent in $j$ from $i$"))
        work.add(
            *words(
                r". Transient states are left for good, so $e^{Tt} \to 0$ and "
                r"$N = \int_0^{\infty} e^{Tt} \, dt = (-T)^{-1}$."
            )
        )
    if not is_small(kernel):
        return []
    work.add(" Here")
    work.show(equation(difference, block))
    if 1 < len(inside) <= _LARGEST_BY_COFACTORS:
        size = formula(r"\det(#0)", determinant, difference)
        work.add(
            "Its inverse is the transposed matrix of cofactors over ",
            equation(size, tidy(kernel.region, determinant(block.to_sympy()))),
            ".",
        )
    return [power(difference, -1)]


def _none_transient(work: Work, kernel: Kernel) -> bool:
    if not kernel.transient:
        work.say("Every state lies in a closed class, so none is transient, and this matrix is empty.")
    return not kernel.transient


@explains(MarkovChain.fundamental_matrix)
def fundamental_matrix(work: Work, chain: MarkovChain) -> None:
    if not _none_transient(work, chain._kernel):
        work.conclude(work.let(N, *fundamental(work, chain) or [work.result]))


def absorbed(work: Work, chain: MarkovChain) -> Any:
    """Up to the absorption probabilities, which the caller displays. Gives their name."""
    with work.establishing("the absorption probabilities are ", equation(name("B"), chain.absorption_probabilities())):
        return _absorbed(work, chain)


def _absorbed(work: Work, chain: MarkovChain) -> Any:
    kernel = chain._kernel
    inverse = fundamental(work, chain)
    work.let(N, chain.fundamental_matrix())
    if inverse:
        work.add(" So")
        work.show(equation(N, *inverse, chain.fundamental_matrix()))
    exits = name("R")
    classes = Index(class_label(kernel, members) for members in kernel.closed)
    into = kernel.matrix(
        lambda i, c: kernel.field.sum(x for j, x in kernel.moves[i].items() if kernel.home.get(j) == c),
        kernel.transient,
        classes,
    )
    work.say("Summing over the last transient state visited, the absorption probabilities are ")
    if all(len(members) == 1 for members in kernel.closed):
        work.add(name("B = N R"), ".")
    else:
        exits = name(r"\bar{R}")
        work.add(
            name(r"B = N \bar{R}"),
            ", where ",
            exits,
            *words(" adds up the columns of $R$ in each closed class"),
            ":" if inverse else ".",
        )
        if inverse:
            work.show(equation(exits, into.as_written()))
    return work.let(name("B"), times(N, work.let(exits, into)))


@explains(MarkovChain.absorption_probabilities)
def absorption_probabilities(work: Work, chain: MarkovChain) -> None:
    if not _none_transient(work, chain._kernel):
        work.conclude(absorbed(work, chain))


@explains(MarkovChain.expected_visits)
def expected_visits(work: Work, chain: MarkovChain) -> None:
    if chain._kernel.transient and (inverse := fundamental(work, chain)):
        work.add(" So")
        work.show(equation(work.let(N, *inverse), chain.fundamental_matrix()))
    work.say(*words("Between transient states the entries are those of $N$. " * bool(chain._kernel.transient)))
    work.add("A recurrent state that can be reached is, with positive probability, visited for ever, ")
    work.add("so its entry is infinite. A state that cannot be reached has the entry 0.")
    work.conclude(name("V"))
