"""Probabilities, moments and quantiles of a law that is already known."""

from collections.abc import Callable
from typing import Any

import sympy

from symchain.algebra.forms import neat
from symchain.errors import SymchainError
from symchain.render.formulas import equation, formula, minus, plus, power, times
from symchain.render.names import name, words
from symchain.results import Distribution
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains

_MOST_TERMS = 8
_MEAN = name("E[X]")


def _begun(work: Work, law: Distribution) -> None:
    work.region = law._domain.region
    work.say(*words("Write $X$ for a variable with this law. "))


def _point(law: Distribution, x: Any) -> Any:
    return name("P(X = #0)" if law.discrete else "f(#0)", x)


def _recall(work: Work, law: Distribution) -> None:
    x, density = law._formula()
    if density is not None:
        with work.establishing():
            work.say("It has" if law.discrete else "Its density is")
            work.show(equation(work.let(_point(law, x), density), density))


def _listed(law: Distribution, last: sympy.Expr = sympy.oo) -> dict[sympy.Expr, sympy.Expr]:
    """The probabilities up to `last`, if they are few."""
    low, high = law._support()
    if not (law.discrete and low.is_Integer and (high.is_Integer or last.is_Integer)):
        return {}
    values = range(low, min(end for end in (high, last) if end.is_Integer) + 1)
    if len(values[: _MOST_TERMS + 1]) > _MOST_TERMS:
        return {}
    table = {sympy.Integer(k): law.pmf(k) for k in values}
    return table if neat(law._domain.region, sum(table.values()) - law.cdf(last)) == 0 else {}


def _derivative(function: sympy.Expr, s: sympy.Symbol, order: int, place: int) -> sympy.Expr:
    return function.diff(s, int(order)).xreplace({s: sympy.Integer(place)})


def _by_transform(work: Work, law: Distribution, highest: int) -> Callable[[int], Any] | None:
    """Shows the generating function, if its derivatives can simply be evaluated. Gives their names."""
    s = next(x for x in sympy.symbols("s z u v") if x.name not in map(str, law._parameters()))
    place = int(law.discrete)
    try:
        whole = function = law.pgf(s) if law.discrete else law.mgf(s)
    except SymchainError:
        return None
    note: list[Any] = []
    if isinstance(whole, sympy.Piecewise):  # the first line serves if it holds all round the point
        (function, where), near = whole.args[0], sympy.Rational(1, 10**9)
        around = [where.xreplace({s: place + step}) for step in (-near, near)]
        function, note = function if around == [True, True] else None, ["for ", where]
    if function is None or function.has(sympy.Sum, sympy.Integral, sympy.Piecewise) or sympy.count_ops(function) > 80:
        return None
    values = [_derivative(function, s, order, place) for order in range(highest + 1)]
    if any(x.has(sympy.nan, sympy.zoo, sympy.oo) for x in values) or neat(work.region, values[0]) != 1:
        return None
    letter, meaning = ("G", "E[#0^X]") if law.discrete else ("M", "E[e^{#0X}]")
    work.add(f"Its {'probability' if law.discrete else 'moment'} generating function is")
    work.show(
        equation(work.let(name(f"{letter}(#0)", s), function), work.let(name(meaning, s), whole), function, note=note)
    )

    def derivative(order: int) -> Any:
        marks = "'" * order if order < 4 else f"^{{({order})}}"
        return formula(f"{letter}{marks}({place})", _derivative, function, s, order, place)

    return derivative


def _workings(work: Work, law: Distribution, orders: list[int]) -> list[list[Any]]:
    """For each order, what stands between the moment's name and its value."""
    if table := _listed(law):
        work.add("Weighting each value by its probability, ")
        return [[plus(*(times(power(k, order), p) for k, p in table.items()))] for order in orders]
    simple = 0 < orders[-1] <= (2 if law.discrete else 6)
    if simple and (derivative := _by_transform(work, law, orders[-1])):
        work.add("Differentiating, ")
        return [[plus(derivative(order), *[derivative(1)] * (law.discrete and order == 2))] for order in orders]
    _recall(work, law)
    rule = r"E[X^r] = \sum_k k^r P(X = k)" if law.discrete else r"E[X^r] = \int x^r f(x) \, dx"
    work.say("By definition ", name(rule))
    work.add("" if law.cdf(sympy.oo) == 1 else ", or is infinite if the law is defective", ". Here ")
    return [[] for _ in orders]


def _moment(order: int) -> Any:
    return _MEAN if order == 1 else name("E[X^{#0}]", order)


@explains(Distribution.mean, Distribution.moment)
def moment(work: Work, law: Distribution, order: Any = 1) -> None:
    _begun(work, law)
    count = int(law._read(order))
    if work.refusal is not None:
        work.deny("The sum or integral that defines this moment does not converge absolutely, so it does not exist.")
        return
    (working,) = _workings(work, law, [count])
    work.conclude(_moment(count), *working, lead=())


@explains(Distribution.variance, Distribution.std)
def variance(work: Work, law: Distribution) -> None:
    _begun(work, law)
    if work.refusal is not None:
        work.deny("It has no mean, and so no variance.")
        return
    values = [law.mean(), law.moment(2)]
    lines = zip((1, 2), _workings(work, law, [1, 2]), values)
    work.show(*(equation(work.let(_moment(order), value), *working, value) for order, working, value in lines))
    spread = minus(_moment(2), power(_MEAN, 2))
    finite = not any(value.has(sympy.oo, -sympy.oo, sympy.nan) for value in values)
    if work.query == "std":
        work.conclude(name(r"\sigma"), *[formula(r"\sqrt{#0}", sympy.sqrt, spread)] * finite)
    else:
        work.conclude(name(r"\operatorname{Var}(X)"), *[spread] * finite)


@explains(Distribution.pmf, Distribution.pdf)
def point(work: Work, law: Distribution, **argument: Any) -> None:
    _begun(work, law)
    (x,) = map(law._read, argument.values())
    if work.refusal is not None:
        work.deny("The law is discrete, and has no density." if law.discrete else "The law has no mass function.")
        return
    if not x.is_Symbol:
        _recall(work, law)
    work.conclude(_point(law, x), lead="Then" if x.is_Symbol else ["At ", x, ","])


@explains(Distribution.cdf, Distribution.sf)
def tail(work: Work, law: Distribution, x: Any) -> None:
    _begun(work, law)
    x = law._read(x)
    if law.discrete or x.is_Symbol:
        _recall(work, law)
    below = name(r"P(X \le #0)", x)
    work.let(below, law.cdf(x))
    total = [plus(*table.values())] if x.is_Integer and (table := _listed(law, x)) else []
    lead = "Adding up the probabilities," if law.discrete else "Integrating," if x.is_Symbol else ["At ", x, ","]
    if not law.discrete and not x.is_Symbol:
        free, _ = law._formula()
        general = law.cdf(free) if work.query == "cdf" else law.sf(free)
        subject = name(r"P(X \le #0)" if work.query == "cdf" else "P(X > #0)", free)
        with work.establishing():
            work.say("Then")
            work.show(equation(work.let(subject, general), general))
    if work.query == "cdf":
        work.conclude(below, *total, lead=lead)
    else:
        work.conclude(name("P(X > #0)", x), *(minus(1, part) for part in total), lead=lead)


@explains(Distribution.quantile, Distribution.median)
def quantile(work: Work, law: Distribution, level: Any = sympy.S.Half) -> None:
    _begun(work, law)
    level = law._read(level)
    work.add(*words("We want the least $x$ with "), name(r"P(X \le x) \ge #0", level), ".")
    if law.discrete and (k := work.result) is not None and k.is_Integer:
        work.add(" Adding up the probabilities,")
        sums = {name(r"P(X \le #0)", x): law.cdf(x) for x in (k - 1, k)}
        lines = [equation(work.let(x, y), y, sign, level) for (x, y), sign in zip(sums.items(), "<≥")]
        work.show(*lines[level == 0 :])
    if work.refusal is not None:
        work.deny("There is none.")
    else:
        work.conclude(name("x"))
