"""P^n and exp(Qt): by multiplying for a given number of steps, and else from the eigenvalues."""

from collections.abc import Callable
from typing import Any

import sympy

from symchain.algebra.textbook import tidy
from symchain.chains import MarkovChain
from symchain.chains.evolution import read_time
from symchain.chains.kernel import Kernel, Law
from symchain.render.fitting import PAGE
from symchain.render.formulas import equation, part_of, plus, power, times, written
from symchain.render.measure import width
from symchain.render.names import Letter, name, words
from symchain.render.printers import as_text
from symchain.results import Index, Matrix, Vector
from symchain.results.domain import Domain
from symchain.solutions.chains.hitting import started
from symchain.solutions.chains.phrases import is_small, unused
from symchain.solutions.chains.spectrum import given_matrix, spectrum
from symchain.solutions.derivation import Work, listed, shown
from symchain.solutions.registry import explains

_MOST_PRODUCTS_SHOWN = 5
_MOST_MODES = 6
_LARGEST_BY_MODES = 8


def _modes(result: Matrix | Vector, time: sympy.Symbol) -> dict[sympy.Expr, Any] | None:
    """The result as a sum of functions of time, each with a constant matrix or vector; None if it has cases."""
    found: dict[sympy.Expr, dict[Any, sympy.Expr]] = {}
    spellings: dict[str, sympy.Expr] = {}  # SymPy keeps 2**-n and (1/2)**n apart
    for place in result._places():
        if (entry := result._at(place)).has(sympy.Piecewise, sympy.Tuple):
            return None
        pending = list(sympy.Add.make_args(entry))
        while pending:
            scale, shape = sympy.expand_power_exp(pending.pop(), deep=True).as_independent(time, as_Add=False)
            shape = sympy.powsimp(shape, combine="exp")
            if (inner := next((f for f in sympy.Mul.make_args(shape) if f.is_Add), None)) is not None:
                pending += [scale * (shape / inner) * term for term in inner.args]
            elif scale != 0:
                weights = found.setdefault(spellings.setdefault(as_text(shape), shape), {})
                weights[place] = weights.get(place, 0) + scale
    order = sorted(found, key=lambda shape: (shape != 1, sympy.count_ops(shape), str(shape)))
    region, domain = result._domain.region, type(result._domain)(result._domain.region)

    def constant(weights: dict[Any, sympy.Expr]) -> Any:
        return result.refilled(lambda place: tidy(region, weights.get(place, sympy.S.Zero)), domain)

    return {shape: constant(found[shape]) for shape in order}


def _is_root(part: sympy.Expr) -> bool:
    return part.is_Pow and part.exp.is_Rational and not part.exp.is_Integer


def _at_order(work: Work, value: sympy.Expr, time: sympy.Symbol, order: int, discrete: bool) -> sympy.Expr:
    """The value at that step, or that derivative at time 0."""
    value = value.xreplace({time: sympy.Integer(order)}) if discrete else value.diff(time, order).subs(time, 0)
    value = sympy.expand_trig(value).replace(_is_root, lambda root: sympy.factor(root.base) ** root.exp)
    return tidy(work.region, value)


def _shapes(work: Work, chain: MarkovChain, time: sympy.Symbol) -> int:
    """Gives the number of different eigenvalues."""
    discrete = chain._kernel.discrete
    if not discrete:
        work.say(*words("Kolmogorov's forward equations $P'(t) = P(t) Q$, with $P(0) = I$, have the solution "))
        work.add(name("P(t) = e^{Qt}"), ".")
    values = spectrum(work, chain)
    root = unused(work, "xzy") if sympy.Symbol("lambda") in work.region.symbols else sympy.Symbol("lambda")
    work.say("Each entry is a combination of the terms ", root**time if discrete else sympy.exp(root * time))
    work.add(" over these eigenvalues", ", times powers of the time for a repeated one" * (max(values.values()) > 1))
    work.add("; a complex pair gives a cosine and a sine" * any(v.has(sympy.I) for v in values))
    work.add("; the eigenvalue 0 affects only the first steps" * (discrete and 0 in values), ". ")
    return len(values)


def _closed(work: Work, chain: MarkovChain, time: sympy.Symbol, result: Any, subject: Any, first: Any) -> Any:
    """`first` is the value at time 0: the identity, or the starting law. Gives the result by modes, if it can."""
    kernel, lone = chain._kernel, isinstance(result, sympy.Expr)
    count = _shapes(work, chain, time)
    table = Vector.lazy(Index([0]), lambda _: result, Domain(work.region)) if lone else result
    modes = _modes(table, time) if kernel.size <= _LARGEST_BY_MODES else None
    if not modes or len(modes) > _MOST_MODES:
        resolvent = name("(xI - P)^{-1}" if kernel.discrete else "(xI - Q)^{-1}")
        work.add("Their coefficients are the residues of ", resolvent, ", found by partial fractions.")
        return None
    parts = {shape: part[0] if lone else part for shape, part in modes.items()}
    names = {shape: work.let(Letter("A")[k], part) for k, (shape, part) in enumerate(parts.items(), start=1)}
    one, several = (
        ("", "s") if lone else (" matrix", " matrices") if isinstance(result, Matrix) else (" vector", " vectors")
    )
    kind = f"a constant{one}" if len(names) == 1 else f"constant{several}"
    work.add("Some of them have the coefficient 0 here. " * (len(names) < count))
    work.add(f"So, for {kind} ", *listed(list(names.values())), ",")
    terms = (times(x, shape) if lone else times(shape, x) for shape, x in names.items())
    work.show(equation(work.let(subject, result), plus(*terms)))

    orders, matrix = range(len(names)), given_matrix(work, kernel)
    if kernel.discrete:
        work.say("Putting ", time, f" = {', '.join(map(str, orders))}")
    else:
        work.say("Taking the value", " and the derivatives" * (len(names) > 1), " at ", time, " = 0")
    work.add(*[", with the right sides from the powers of ", matrix, ","] if lone else [","])

    def condition(order: int) -> Any:
        left = plus(*(times(_at_order(work, shape, time, order, kernel.discrete), x) for shape, x in names.items()))
        if lone:
            return equation(left, _at_order(work, result, time, order, kernel.discrete))
        return equation(
            left, times(*[first] * (not order or first != name("I")), *[power(matrix, order)] * (order > 0))
        )

    work.show(*map(condition, orders))
    work.add("Solving,")
    work.show(*(equation(names[shape], shown(part)) for shape, part in parts.items()))
    return plus(*(times(shape, shown(part)) for shape, part in parts.items()))


def _in_time(
    work: Work, chain: MarkovChain, time: sympy.Expr, ask: Callable[[Any], Any], template: str, first: Any
) -> None:
    free = time if time.is_Symbol else unused(work, "nmk" if chain._kernel.discrete else "tsu")
    general, answer = work.result if free is time else ask(free), work.result
    place = () if work.entry is None else work.entry if isinstance(answer, Matrix) else (work.entry,)
    if place:
        general, answer, work.entry = general[work.entry], answer[work.entry], None
        template = "P(X_{#0} = #1)" if len(place) == 1 else r"P(X_{#0} = #2 \mid X_0 = #1)"
    by_modes = _closed(work, chain, free, general, name(template, free, *place), first)
    lead = "Hence" if free is time else ["Putting ", name("#0 = #1", free, time), ","]
    wide = free is time and not place and by_modes and width(written(part_of(shown(answer)), latex=True)) > PAGE - 6
    work.conclude(name(template, time, *place), lead=lead, result=by_modes if wide else answer)


@explains(MarkovChain.transition_matrix)
def transition_matrix(work: Work, chain: MarkovChain, time: Any) -> None:
    kernel = chain._kernel
    steps, matrix = read_time(kernel, time), given_matrix(work, kernel)
    if not (steps == 0 or (kernel.discrete and steps.is_Integer)):
        _in_time(work, chain, steps, chain.transition_matrix, "P^{#0}" if kernel.discrete else "P(#0)", name("I"))
        return
    if steps <= 1:
        stepping = words("The entry in row $i$ and column $j$ is the probability of a step from $i$ to $j$.")
        work.say(*stepping if steps else ["At time 0 the chain is where it started."])
        work.conclude(matrix if steps else name("P^0" if kernel.discrete else "P(0)"))
        return
    work.say(*words("By the Chapman–Kolmogorov equations, $P^{m + n} = P^m P^n$."))
    ladder = [int(steps) >> shift for shift in reversed(range(int(steps).bit_length()))]

    def squared(count: int) -> Any:
        return times(power(matrix, count // 2), power(matrix, count // 2), *[matrix] * (count % 2))

    if steps == 3 and kernel.size <= _LARGEST_BY_MODES:
        work.add(" Here")
        work.show(equation(power(matrix, 2), chain.transition_matrix(2)))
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
    steps, matrix = read_time(kernel, time), given_matrix(work, kernel)
    stem = next(stem for stem in ("alpha", "nu", "xi", "psi") if sympy.Symbol(stem) not in work.region.symbols)
    template = rf"\{stem}_{{#0}}" if kernel.discrete else rf"\{stem}(#0)"
    first = _starting(work, kernel, law or {}, name(template, 0))
    if steps == 0:
        work.conclude(first)
        return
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
