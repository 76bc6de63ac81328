"""P^n and exp(Qt): by multiplying for a given number of steps, and else from the eigenvalues."""

from collections.abc import Callable
from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.chains import MarkovChain
from symchain.chains.evolution import read_time
from symchain.chains.kernel import Kernel, Law
from symchain.render.fitting import PAGE
from symchain.render.formulas import equation, formula, minus, part_of, plus, power, times, written
from symchain.render.measure import width
from symchain.render.names import Letter, name, words
from symchain.results import Matrix, Vector
from symchain.solutions.chains.absorption import determinant
from symchain.solutions.chains.hitting import started
from symchain.solutions.chains.phrases import is_small, matrix_name, unused, whole_matrix
from symchain.solutions.derivation import Work, listed, shown
from symchain.solutions.registry import explains

_MOST_PRODUCTS_SHOWN = 5
_MOST_MODES = 6
_LARGEST_BY_MODES = 8


def _given(work: Work, kernel: Kernel) -> Any:
    work.let(name("I"), sympy.ImmutableMatrix(sympy.eye(kernel.size)) if is_small(kernel) else None)
    return work.let(matrix_name(kernel), whole_matrix(kernel))


def _monic(work: Work, polynomial: sympy.Expr, x: sympy.Symbol) -> Any:
    """Each factor in falling powers of x, as in (x - 1)(x + 1/4)."""
    factors = []
    for base, count in (factor.as_base_exp() for factor in sympy.Mul.make_args(polynomial) if factor.has(x)):
        weights = sympy.Poly(base, x).all_coeffs()
        terms = []
        for degree, weight in enumerate(reversed(weights)):
            weight = tidy(work.region, weight / weights[0])
            sign = -1 if weight.as_coeff_Mul()[0] < 0 else 1
            terms.append(times(sign, times(sign * weight, x**degree)))
        factors.append((len(weights), sympy.count_ops(base), power(plus(*reversed(terms)), count)))
    return times(*(factor for *_, factor in sorted(factors, key=lambda entry: entry[:2])))


def spectrum(work: Work, chain: MarkovChain) -> dict[sympy.Expr, int]:
    kernel = chain._kernel
    matrix, x, values = _given(work, kernel), unused(work, "xzy"), chain.eigenvalues()
    if not is_small(kernel):
        work.say("The eigenvalues of ", matrix, f" are the {kernel.size} roots of its characteristic polynomial.")
        return values
    work.say("The characteristic polynomial of ", matrix, " is")
    size = formula(r"\det(#0)", determinant, minus(times(x, name("I")), matrix))
    work.show(equation(size, _monic(work, chain.characteristic_polynomial(x), x)), end=",")
    plain = {value: count for value, count in values.items() if not value.has(sympy.CRootOf, sympy.Tuple)}
    parts = [
        value
        if count == 1
        else name(r"#0 \text{ (#1)}".replace("#1", "twice" if count == 2 else f"{count} times"), value)
        for value, count in plain.items()
    ]
    parts += ["the roots of what remains, which have no simple form"] * (len(plain) < len(values))
    work.add(f"so the eigenvalue{'s are' if kernel.size > 1 else ' is'} ", *listed(parts), ".")
    return values


@explains(MarkovChain.eigenvalues)
def eigenvalues(work: Work, chain: MarkovChain) -> None:
    spectrum(work, chain)


def _modes(result: Matrix | Vector, time: sympy.Symbol) -> dict[sympy.Expr, Any] | None:
    """The result as a sum of functions of time, each with a constant matrix or vector; None if it has cases."""
    found: dict[sympy.Expr, dict[Any, sympy.Expr]] = {}
    for place in result._places():
        if (entry := result._at(place)).has(sympy.Piecewise, sympy.Tuple):
            return None
        pending = list(sympy.Add.make_args(entry))
        while pending:
            scale, shape = pending.pop().as_independent(time, as_Add=False)
            if (inner := next((f for f in sympy.Mul.make_args(shape) if f.is_Add), None)) is not None:
                pending += [scale * (shape / inner) * term for term in inner.args]
            elif scale != 0:
                weights = found.setdefault(shape, {})
                weights[place] = weights.get(place, 0) + scale
    order = sorted(found, key=lambda shape: (shape != 1, sympy.count_ops(shape), str(shape)))
    region, domain = result._domain.region, type(result._domain)(result._domain.region)

    def constant(weights: dict[Any, sympy.Expr]) -> Any:
        return result.refilled(lambda place: tidy(region, weights.get(place, sympy.S.Zero)), domain)

    return {shape: constant(found[shape]) for shape in order}


def _is_root(part: sympy.Expr) -> bool:
    return part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer


def _closed(work: Work, chain: MarkovChain, time: sympy.Symbol, result: Any, subject: Any, first: Any) -> Any:
    """`first` is the value at time 0: the identity, or the starting law. Gives the result by modes, if it can."""
    kernel = chain._kernel
    matrix = _given(work, kernel)
    if not kernel.discrete:
        work.say(
            *words(
                "Kolmogorov's forward equations $P'(t) = P(t) Q$, with $P(0) = I$, have the solution $P(t) = e^{Qt}$."
            )
        )
    values = spectrum(work, chain)
    modes = _modes(result, time) if kernel.size <= _LARGEST_BY_MODES else None
    growth = (
        name(r"\lambda^n" if kernel.discrete else r"e^{\lambda t}")
        if sympy.Symbol("lambda") not in work.region.symbols
        else name("x^n" if kernel.discrete else "e^{xt}")
    )
    work.say("Each entry is a combination of the terms ", growth, " over these eigenvalues")
    work.add(", times powers of the time for a repeated one" * (max(values.values()) > 1))
    work.add("; a complex pair gives a cosine and a sine" * any(v.has(sympy.I) for v in values))
    work.add("; the eigenvalue 0 affects only the first steps" * (kernel.discrete and 0 in values), ". ")
    if not modes or len(modes) > _MOST_MODES:
        resolvent = name("(xI - P)^{-1}" if kernel.discrete else "(xI - Q)^{-1}")
        work.add("Their coefficients are the residues of ", resolvent, ", found by partial fractions.")
        return None
    names = {shape: work.let(Letter("A")[k], part) for k, (shape, part) in enumerate(modes.items(), start=1)}
    work.add("So, for constant ", "matrices " if isinstance(result, Matrix) else "vectors ", name("A_k"), ",")
    work.show(equation(work.let(subject, result), plus(*(times(shape, quantity) for shape, quantity in names.items()))))

    def at(shape: sympy.Expr, order: int) -> sympy.Expr:
        value = (
            shape.xreplace({time: sympy.Integer(order)})
            if kernel.discrete
            else shape.diff(time, order).xreplace({time: sympy.S.Zero})
        )
        value = sympy.expand_trig(value).replace(_is_root, lambda root: sympy.factor(root.base) ** root.exp)
        return tidy(work.region, value)

    orders = range(len(names))
    work.say(
        *["Putting ", time, f" = {', '.join(map(str, orders))},"]
        if kernel.discrete
        else ["Taking the value" + " and the derivatives" * (len(names) > 1) + " at ", time, " = 0,"]
    )
    sides = (
        times(*[first] * (order == 0 or first != name("I")), *[power(matrix, order)] * (order > 0)) for order in orders
    )
    work.show(
        *(
            equation(plus(*(times(at(shape, order), x) for shape, x in names.items())), side)
            for order, side in zip(orders, sides)
        )
    )
    work.add("Solving,")
    work.show(*(equation(names[shape], shown(part)) for shape, part in modes.items()))
    return plus(*(times(shape, shown(part)) for shape, part in modes.items()))


def _in_time(
    work: Work, chain: MarkovChain, time: sympy.Expr, ask: Callable[[Any], Any], template: str, first: Any
) -> None:
    free = time if time.is_Symbol else unused(work, "nmk" if chain._kernel.discrete else "tsu")
    by_modes = _closed(work, chain, free, work.result if free is time else ask(free), name(template, free), first)
    if free is not time:
        work.conclude(name(template, time), lead=["Putting ", name("#0 = #1", free, time), ","])
    else:
        wide = by_modes is not None and width(written(part_of(shown(work.result)), latex=True)) > PAGE - 6
        work.conclude(name(template, time), result=by_modes if wide else None)


@explains(MarkovChain.transition_matrix)
def transition_matrix(work: Work, chain: MarkovChain, time: Any) -> None:
    kernel = chain._kernel
    steps, matrix = read_time(kernel, time), _given(work, kernel)
    if not (kernel.discrete and steps.is_Integer):
        _in_time(work, chain, steps, chain.transition_matrix, "P^{#0}" if kernel.discrete else "P(#0)", name("I"))
        return
    if steps <= 1:
        work.say(
            "In no steps the chain stays where it is."
            if steps == 0
            else "The entry in row i and column j is the probability of a step from i to j."
        )
        work.conclude(matrix if steps else name("P^0"))
        return
    work.say(*words("By the Chapman–Kolmogorov equations, $P^{m + n} = P^m P^n$."))
    ladder = [int(steps) >> shift for shift in reversed(range(int(steps).bit_length()))]

    def squared(count: int) -> Any:
        return times(power(matrix, count // 2), power(matrix, count // 2), *[matrix] * (count % 2))

    if kernel.size <= _LARGEST_BY_MODES and 2 < len(ladder) <= _MOST_PRODUCTS_SHOWN:
        work.add(" Squaring as we go,")
        work.show(
            *(equation(power(matrix, count), squared(count), chain.transition_matrix(count)) for count in ladder[1:-1])
        )
    work.conclude(work.let(name("P^{#0}", steps), squared(int(steps)) if is_small(kernel) else work.result))


def _starting(work: Work, kernel: Kernel, law: Law, quantity: Any) -> Any:
    vector = kernel.vector(lambda i: law.get(i, kernel.field.zero)).as_written()
    work.say("Write the law of the chain as a row vector, which starts at")
    work.show(equation(work.let(quantity, vector), shown(vector)))
    return quantity


@explains(MarkovChain.distribution)
def distribution(work: Work, chain: MarkovChain, time: Any, start: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    steps, matrix = read_time(kernel, time), _given(work, kernel)
    stem = next(stem for stem in ("alpha", "nu", "xi", "psi") if sympy.Symbol(stem) not in work.region.symbols)
    template = rf"\{stem}_{{#0}}" if kernel.discrete else rf"\{stem}(#0)"
    first = _starting(work, kernel, law or {}, name(template, 0))
    if not (kernel.discrete and steps.is_Integer):
        work.add(
            "At a later time it is ",
            name(rf"\{stem}_n = \{stem}_0 P^n" if kernel.discrete else rf"\{stem}(t) = \{stem}(0) P(t)"),
            ".",
        )
        _in_time(work, chain, steps, lambda free: chain.distribution(free, start), template, first)
        return
    work.add("Each step multiplies it by ", matrix, ".")
    work.let(template, lambda count: chain.distribution(count, start))
    if steps > 1 and is_small(kernel):
        counts: list[Any] = [*range(1, int(steps))] if steps <= 8 else [1, 2, 3, ...]
        work.add(" So")
        work.show(
            *(
                k
                if k is ...
                else equation(
                    name(template, k), times(name(template, k - 1), matrix), shown(chain.distribution(k, start))
                )
                for k in counts
            )
        )
    work.conclude(work.let(name(template, steps), work.result))
