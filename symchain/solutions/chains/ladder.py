"""Gambler's ruin and its kin: first-step equations on a line, solved as difference equations."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.render.formulas import equation, formula, minus, over, plus, power, times
from symchain.render.names import Letter, name, words
from symchain.solutions.chains.firststep import FirstStep
from symchain.solutions.chains.phrases import first_move, let_by_state, unused
from symchain.solutions.systems import abridged, combination

_FEWEST_RUNGS = 5


def is_ladder(step: FirstStep) -> bool:
    """Whether the states are consecutive whole numbers, each moving to both neighbours."""
    kernel, rungs = step.kernel, step.unknown
    if len(rungs) < _FEWEST_RUNGS or any(kernel.moves[i].keys() != {i - 1, i + 1} for i in rungs):
        return False
    labels: Sequence[Any] = kernel.states.labels[rungs[0] - 1 : rungs[-1] + 2]
    return all(type(x) is int for x in labels) and list(labels) == [labels[0] + k for k in range(len(rungs) + 2)]


def is_even_ladder(step: FirstStep) -> bool:
    """Whether, besides, the moves from every state are alike."""
    kernel = step.kernel
    return (
        is_ladder(step) and len({kernel.value(kernel.moves[i][i + d]) * d for i in step.unknown for d in (1, -1)}) == 2
    )


class _Ladder:
    """Writes the equations, and names what every way of solving them needs."""

    def __init__(self, step: FirstStep, value: Callable[[int], sympy.Expr]) -> None:
        work, kernel, x, first = step.work, step.kernel, step.letter, step.unknown[0]
        self.work, self.index = work, (i := unused(work, "ijm"))
        ends: list[Any] = kernel.labels([first - 1, step.unknown[-1] + 1])
        self.low, self.high = ends
        self.inside = ["for ", (i > self.low) & (i < self.high)]
        self.ratios = [kernel.moves[j][j - 1] / kernel.moves[j][j + 1] for j in step.unknown]
        self.weights = {j - first: weight for j, weight in step.weights(first).items()}
        let_by_state(work, kernel, x, value)
        work.add(f"Conditioning on the first {first_move(kernel)},")
        if is_even_ladder(step):
            terms = {1: step.source(first)} | {x[i + shift]: weight for shift, weight in self.weights.items()}
            work.equations += [item for item in step.equations() if item is not ...]
            work.show(equation(x[i], combination(terms), note=self.inside))
        else:
            work.define(*step.equations())

    def named(self, ratio: sympy.Expr) -> sympy.Expr:
        """A ratio with parameters is called r."""
        letter = "r" if unused(self.work, "r").name == "r" else r"\theta"
        return ratio if ratio.is_Rational else self.work.let(name(letter), ratio)

    def drifts(self, ratio: sympy.Expr) -> bool:
        return bool(self.work.region.sign_of(tidy(self.work.region, ratio - 1)).direction)

    def share(self, r: sympy.Expr) -> Any:
        return over(minus(1, power(r, self.index - self.low)), minus(1, power(r, self.high - self.low)))


def _geometric(ratio: sympy.Expr, count: sympy.Expr) -> sympy.Expr:
    return sympy.Add(*(ratio**k for k in range(count + 1)))


def by_differences(step: FirstStep, value: Callable[[int], sympy.Expr]) -> None:
    """The chance of leaving at one end."""
    ladder, work, kernel, h = _Ladder(step, value), step.work, step.kernel, step.letter
    i, low, high = ladder.index, ladder.low, ladder.high
    rise, before = minus(h[i + 1], h[i]), minus(h[i], h[i - 1])
    won = step.boundary(step.unknown[-1] + 1) == 1
    work.add("This rearranges to")
    if len({kernel.value(ratio) for ratio in ladder.ratios}) > 1:
        work.let(Letter("r")[0].template, lambda label: kernel.value(ladder.ratios[int(label) - low - 1]))
        work.show(equation(rise, times(Letter("r")[i], before), note=ladder.inside), end=",")
        _varying(step, ladder, won)
        return
    ratio = kernel.value(ladder.ratios[0])
    r = ladder.named(ratio)
    work.show(equation(rise, times(r, before), note=ladder.inside), end="." if r is ratio else ",")
    work.add(*["where ", equation(r, ratio), ". "] * (r is not ratio))
    work.add("So the differences ", "are equal" if ratio == 1 else "form a geometric sequence")
    work.add(". Adding them up, and using the values at the two ends,")
    if ratio == 1:
        share = over(i - low, high - low)
    elif ladder.drifts(ratio):
        share = ladder.share(r)
    else:  # a form that is right for a fair game too
        share = over(*(formula(r"1 + #0 + \dots + #0^{#1}", _geometric, r, end - low - 1) for end in (i, high)))
    work.show(equation(h[i], share if won else minus(1, share), note=ladder.inside))


def _varying(step: FirstStep, ladder: _Ladder, won: bool) -> None:
    work, kernel, g, low, high = step.work, step.kernel, Letter(r"\gamma"), ladder.low, ladder.high
    products = [kernel.field.one]
    for ratio in ladder.ratios:
        products.append(products[-1] * ratio)
    work.let(g[0].template, lambda label: kernel.value(products[int(label) - low]))
    work.add(*words("where $r_i$ is the chance of a move down over that of a move up. So the differences are "))
    work.add("proportional to ", equation(g[low], 1), *words(r" and $\gamma_i = r_i \gamma_{i - 1}$:"))
    rungs = abridged(range(1, len(products)))
    work.show(*(k if k is ... else equation(g[low + k], kernel.value(products[k])) for k in rungs))
    work.add("Adding them up, and using the values at the two ends,")
    i, template = (
        sympy.Symbol("i"),
        r"h_i = \frac{\gamma_{#0} + \dots + \gamma_{#1}}{\gamma_{#2} + \dots + \gamma_{#3}}",
    )
    work.show(name(template, *((low, i - 1) if won else (i, high - 1)), low, high - 1), end=",")
    work.add("where the denominator is ", kernel.value(kernel.field.sum(products)), ".")


def duration(step: FirstStep, value: Callable[[int], sympy.Expr]) -> None:
    """The mean time to leave at either end."""
    ladder, work, k = _Ladder(step, value), step.work, step.letter
    i, low, span = ladder.index, ladder.low, ladder.high - ladder.low
    up, down, wait = ladder.weights[1], ladder.weights[-1], step.source(step.unknown[0])
    ratio = step.kernel.value(ladder.ratios[0])
    if ratio == 1:
        scale = tidy(work.region, wait / (2 * up))
        work.add("One solution is ", times(-scale, power(i, 2)), ", and those of the homogeneous equation are ")
        work.add(name("A + B #0", i), ". Choosing the constants to give 0 at the two ends,")
        work.show(equation(k[i], times(scale, i - low, minus(ladder.high, i)), note=ladder.inside))
        return
    r, scale = ladder.named(ratio), tidy(work.region, wait / (down - up))
    work.add("One solution is " if ladder.drifts(ratio) else "If up and down are not equally likely, one solution is ")
    work.add(
        times(scale, i), ", and those of the homogeneous equation are ", plus(name("A"), times(name("B"), power(r, i)))
    )
    work.add(
        *[", where ", equation(r, ratio)] * (r is not ratio), ". Choosing the constants to give 0 at the two ends,"
    )
    work.show(equation(k[i], times(scale, minus(i - low, times(span, ladder.share(r)))), note=ladder.inside))
    work.add("In lowest terms this holds for a fair game too, by continuity." * (not ladder.drifts(ratio)))
