"""Gambler's ruin and its kin: hitting probabilities on a line, by the differences between neighbours."""

from collections.abc import Callable

import sympy

from symchain.algebra.textbook import tidy
from symchain.render.formulas import equation, formula, minus, over, power, times
from symchain.render.names import Letter, name
from symchain.solutions.chains.firststep import FirstStep
from symchain.solutions.chains.phrases import unused
from symchain.solutions.systems import abridged

_FEWEST_RUNGS = 5


def is_ladder(step: FirstStep) -> bool:
    """Whether the states are consecutive whole numbers, each moving to both neighbours, between a win and a loss."""
    kernel, rungs = step.kernel, step.unknown
    if len(rungs) < _FEWEST_RUNGS or any(kernel.moves[i].keys() != {i - 1, i + 1} for i in rungs):
        return False
    labels = kernel.states.labels[rungs[0] - 1 : rungs[-1] + 2]
    consecutive = all(type(x) is int for x in labels) and list(labels) == [labels[0] + k for k in range(len(rungs) + 2)]  # type: ignore[operator]
    return consecutive and step.boundary(rungs[0] - 1) != step.boundary(rungs[-1] + 1)


def _geometric(ratio: sympy.Expr, count: sympy.Expr) -> sympy.Expr:
    return sympy.Add(*(ratio**k for k in range(count + 1)))


def by_differences(step: FirstStep, value: Callable[[int], sympy.Expr]) -> None:
    work, kernel, h = step.work, step.kernel, step.letter
    low, high = kernel.labels([step.unknown[0] - 1, step.unknown[-1] + 1])
    i = unused(work, "ijm")
    inside = ["for ", (i > low) & (i < high)]
    ratios = [kernel.moves[j][j - 1] / kernel.moves[j][j + 1] for j in step.unknown]
    work.let(h[0].template, lambda label: value(kernel.states.position(int(label))))
    work.add(f"Conditioning on the first {'step' if kernel.discrete else 'jump'},")
    work.define(*step.equations(), end=",")
    rise, before = minus(h[i + 1], h[i]), minus(h[i], h[i - 1])
    won = step.boundary(step.unknown[-1] + 1) == 1
    if len({kernel.value(ratio) for ratio in ratios}) > 1:
        r, g = Letter("r"), Letter(r"\gamma")
        work.let(r[0].template, lambda label: kernel.value(ratios[int(label) - low - 1]))
        work.add("which rearranges to")
        work.show(equation(rise, times(r[i], before), note=inside), end=",")
        work.add("where ", name("r_i"), " is the chance of a move down over that of a move up. So the differences are ")
        work.add(
            "proportional to ", work.let(g[low], sympy.S.One), " = 1 and ", name(r"\gamma_i = r_i \gamma_{i - 1}"), ":"
        )
        products = [kernel.field.one]
        for ratio in ratios:
            products.append(products[-1] * ratio)
        work.let(g[0].template, lambda label: kernel.value(products[int(label) - low]))
        work.show(
            *(
                k if k is ... else equation(g[low + k], kernel.value(products[k]))
                for k in abridged(range(1, len(products)))
            )
        )
        work.add("Adding them up, and using the values at the two ends,")
        total = kernel.value(kernel.field.sum(products))
        work.show(
            name(
                r"h_i = \frac{\gamma_{#0} + \dots + \gamma_{#1}}{\gamma_{#2} + \dots + \gamma_{#3}}",
                *((low, i - 1) if won else (i, high - 1)),
                low,
                high - 1,
            ).xreplace({i: sympy.Symbol("i")}),
            end=",",
        )
        work.add("where the denominator is ", total, ".")
        return
    ratio = kernel.value(ratios[0])
    r = ratio if ratio.is_Rational else work.let(name("r" if unused(work, "r").name == "r" else r"\theta"), ratio)
    work.add("which rearranges to")
    work.show(equation(rise, times(r, before), note=inside), end="." if r is ratio else ",")
    work.add(*["where ", equation(r, ratio), ". "] * (r is not ratio))
    work.add(
        "So the differences " + ("are equal" if ratio == 1 else "form a geometric sequence"),
        ". Adding them up, and using the values at the two ends,",
    )
    share = _share(work.region.sign_of(tidy(work.region, ratio - 1)).direction, r, i - low, high - low)
    work.show(equation(h[i], share if won else minus(1, share), note=inside))


def _share(drift: int, ratio: sympy.Expr, steps: sympy.Expr, span: int) -> object:
    """The sum of the first `steps` powers of the ratio over that of the first `span`, in a form right at 1 too."""
    if ratio == 1:
        return over(steps, span)
    if drift:
        return over(minus(1, power(ratio, steps)), minus(1, power(ratio, span)))
    return over(*(formula(r"1 + #0 + \dots + #0^{#1}", _geometric, ratio, count - 1) for count in (steps, span)))
