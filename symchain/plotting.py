"""A plot of any result."""

from collections.abc import Hashable
from typing import Any

import sympy

from symchain.algebra.cells import value_at
from symchain.algebra.conditions import Condition
from symchain.algebra.fields import field_of
from symchain.algebra.generators import is_arithmetic
from symchain.algebra.numbers import Rational, to_sympy
from symchain.algebra.regions import Region
from symchain.algebra.values import read_values
from symchain.errors import ModelError, SymchainError
from symchain.render import plots
from symchain.render.printers import as_text
from symchain.results import Distribution, Matrix, Vector
from symchain.results.domain import Domain

_MOST_POINTS = 500
_JUST_BEFORE = sympy.Rational(1, 10**20)
_TAIL = sympy.Rational(1, 500)


def plot(
    result: Any, parameter: Any = None, low: Any = None, high: Any = None, ax: plots.Axes | None = None
) -> plots.Axes:
    """A result against a parameter, from `low` to `high`; or a law as bars or a density. Gives the matplotlib axes.

    The result is a formula, a `Vector` or `Matrix` (a curve for each entry), or a `Derivation`. Other parameters need
    values first. The range is 0 to 1 by default, and whole numbers if the parameter counts steps.

    >>> plot(sc.models.gamblers_ruin(6, "p").hitting_probability(6), "p").get_xlabel()
    'p'
    """
    domain = Domain(result.region) if hasattr(result, "steps") else None  # a formula alone does not know its region
    result = getattr(result, "result", result)
    if isinstance(result, Distribution):
        return _law(result, low, high, ax)
    if not isinstance(result, Vector | Matrix | sympy.Expr):
        (result,) = read_values([result])
    if isinstance(result, Vector) and parameter is None and not result.free_symbols:
        return plots.bars(plots.axes(ax, "state", ""), result.keys(), result)
    domain = getattr(result, "_domain", domain)
    symbols = result.free_symbols | sympy.sympify(getattr(result, "condition", True), strict=True).free_symbols
    if parameter is None and len(symbols) != 1:
        raise ModelError(f"Name the parameter to plot against, and give values to the rest. There are {len(symbols)}.")
    x = min(symbols, key=str) if parameter is None else Region().including(symbols).parameter(parameter)
    whole = x.name == "n" and (domain is None or x not in domain.region.symbols)
    if domain is not None and domain.times:
        whole = domain.whole_times and any(time.has(x) for time in domain.times)
    first, last = read_values([0 if low is None else low, (20 if whole else 1) if high is None else high])
    if not (first.is_number and last.is_number and first < last):
        raise ModelError(f"The range from {as_text(first)} to {as_text(last)} is empty. Give numbers, the lower first.")
    xs = _whole_numbers(first, last) if whole else plots.spaced(first, last)
    if domain is not None:  # outside its region a formula may be wrong
        xs = [value for value in xs if _holds_at(domain, x, value)]
        if not xs:
            raise ModelError(f"The answer holds for no {as_text(x)} in this range. Give other values of low and high.")
    series = {label: _values(entry, x, xs) for label, entry in _entries(result).items()}
    return plots.curves(plots.axes(ax, as_text(x), ""), xs, series, whole)


def _whole_numbers(first: sympy.Expr, last: sympy.Expr) -> list[sympy.Expr]:
    """Of very many, some at an odd stride, so that what alternates still does."""
    every = range(int(sympy.ceiling(first)), int(sympy.floor(last)) + 1)
    return list(map(sympy.Integer, every[:: (every.stop - every.start) // _MOST_POINTS | 1]))


def _holds_at(domain: Domain, x: sympy.Symbol, value: sympy.Expr) -> bool:
    exists = sympy.sympify(domain.condition, strict=True).xreplace({x: value}) is not sympy.false
    return exists and domain.region.including([x]).where(Condition(x, "==", value)) is not None


def _values(entry: sympy.Expr, x: sympy.Symbol, xs: list[sympy.Expr]) -> list[sympy.Expr]:
    """A ratio of polynomials is evaluated as such, which is many times as fast."""
    is_ratio = entry.free_symbols == {x} and all(value.is_Rational for value in xs)
    if not (is_ratio and all(node.is_Symbol or is_arithmetic(node) for node in sympy.preorder_traversal(entry))):
        return [entry.xreplace({x: value}) for value in xs]
    ratio = field_of([x]).element(entry)
    points = ({0: Rational(value.p, value.q)} for value in xs)
    sides = ((value_at(ratio.numerator, point), value_at(ratio.denominator, point)) for point in points)
    return [to_sympy(top / bottom) if bottom else sympy.nan for top, bottom in sides]


def _entries(result: Any) -> dict[Hashable, sympy.Expr]:
    if isinstance(result, Matrix):
        return {(i, j): result[i, j] for i in result.rows for j in result.columns}
    return result.to_dict() if isinstance(result, Vector) else {None: result}


def _law(law: Distribution, low: Any, high: Any, ax: plots.Axes | None) -> plots.Axes:
    law = law.numeric(8)
    try:
        mass = sympy.Rational(plots.as_float(law.cdf(sympy.oo))).limit_denominator(10**6)
        ends = [law.quantile(mass * level) if end is None else end for end, level in ((low, _TAIL), (high, 1 - _TAIL))]
    except SymchainError as error:
        raise ModelError(
            f"No range to plot was found. Give low and high, and values to all parameters. {error}"
        ) from None
    first, last = read_values(ends)
    first = sympy.S.Zero if low is None and 0 < first < last / 4 else first
    if law.discrete:
        values = law._values(first, last) if hasattr(law, "_values") else _whole_numbers(first, last)
        return plots.bars(plots.axes(ax, "value", "probability"), values, map(law.pmf, values))
    xs = plots.spaced(first, last)
    ax = plots.curves(plots.axes(ax, "value", "density"), xs, {None: map(law.pdf, xs)})
    if first <= 0 <= last and (atom := plots.as_float(law.cdf(0) - law.cdf(-_JUST_BEFORE))) > _TAIL:
        ax.set_title(f"with probability {atom:.3g} at 0")
    return ax
