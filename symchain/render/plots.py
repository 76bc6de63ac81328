"""What all plots share. matplotlib is imported when the first one is drawn."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.errors import SymchainError, require_numbers
from symchain.render.labels import label_text

Axes = Any


def axes(ax: Axes | None, x: str, y: str) -> Axes:
    """The given axes, or those of a new figure, with their labels."""
    if ax is None:
        try:
            from matplotlib import pyplot
        except ImportError:
            raise SymchainError('Plots need matplotlib. Install it, or symchain with the extra "plots".') from None
        ax = pyplot.subplots(layout="constrained")[1]
    ax.set_xlabel(literal(x))
    ax.set_ylabel(literal(y))
    return ax


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def as_float(value: Any) -> float:
    """What is infinite or undefined leaves a gap in the curve."""
    value = sympy.sympify(value, strict=True)
    if value.is_Rational and abs(value.p).bit_length() - value.q.bit_length() < 1000:
        return float(value.p / value.q)
    require_numbers(value.free_symbols, "A plot")
    if value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan) and not value.has(sympy.Sum, sympy.Integral, sympy.Product):
        return float("nan")
    number = complex(value if value.is_Number else decimal(value, 10))
    return float("nan") if number.imag else number.real


def spaced(low: sympy.Expr, high: sympy.Expr, count: int = 120) -> list[sympy.Expr]:
    """Exact points, so that no digit is lost to cancellation in a long formula."""
    return [low + (high - low) * sympy.Rational(k, count) for k in range(count + 1)]


def curves(ax: Axes, xs: Sequence[Any], series: Mapping[Hashable, Iterable[Any]], dots: bool = False) -> Axes:
    """One curve for each label; None is that of a lone curve, which needs no legend."""
    across = list(map(as_float, xs))
    style = {"marker": "o", "markersize": 3.5, "linewidth": 0.8} if dots and len(xs) <= 80 else {}
    lines = [ax.plot(across, list(map(as_float, values)), **style)[0] for values in series.values()]
    if list(series) != [None]:
        ax.legend(lines, [literal(label_text(label)) for label in series])
    if dots:
        ax.xaxis.get_major_locator().set_params(integer=True)
    return ax


def bars(ax: Axes, labels: Sequence[Hashable], values: Iterable[Any]) -> Axes:
    if all(type(x) is int or (isinstance(x, sympy.Expr) and x.is_number) for x in labels):
        places = list(map(as_float, labels))
        gap = min((b - a for a, b in pairwise(sorted(places))), default=1)
        ax.bar(places, list(map(as_float, values)), width=0.8 * gap)
        ax.xaxis.get_major_locator().set_params(integer=all(map(float.is_integer, places)))
    else:
        ax.bar(range(len(labels)), list(map(as_float, values)), tick_label=[literal(label_text(x)) for x in labels])
        if sum(len(label_text(label)) for label in labels) > 40:
            for tick in ax.get_xticklabels():
                tick.set(rotation=30, horizontalalignment="right")
    return ax


def staircases(ax: Axes, paths: Iterable[Sequence[tuple[float, Any]]], states: Sequence[Hashable] = ()) -> Axes:
    """Paths of (time, value) that stay level between jumps. `states` puts labels that are not numbers in order."""
    numbered = all(type(state) is int for state in states)
    height = {state: place for place, state in enumerate(states)}
    for count, path in enumerate(paths):
        times, values = zip(*path)
        style = {"linewidth": 1 + 2 / (1 + count) * bool(states), "alpha": 0.8}  # so that paths that coincide both show
        ax.step(times, values if numbered else [height[value] for value in values], where="post", **style)
    if numbered:
        ax.yaxis.get_major_locator().set_params(integer=True)
    else:
        ax.set_yticks(range(len(states)), [literal(label_text(state)) for state in states])
    return ax
