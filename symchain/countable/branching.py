"""The Galton-Watson process."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case, by_cases, conditions_for
from symchain.algebra.conditions import as_list, read_conditions
from symchain.algebra.decimals import decimal
from symchain.algebra.fixedpoints import FixedPoint
from symchain.algebra.relations import Truth
from symchain.algebra.terms import at, is_rational, raised
from symchain.algebra.values import read_count, read_value, read_values
from symchain.chains.simulation import seeded
from symchain.countable import generations, progeny
from symchain.countable.arguments import read_states, read_time
from symchain.countable.generations import KINDS, Family, numeric_iterate
from symchain.countable.offspring import WHAT, law_of_pgf, offspring_law
from symchain.countable.sampling import plot_paths, shared_out
from symchain.errors import ModelError, NoClosedFormError, require_numbers
from symchain.modelling import Specified, query
from symchain.modelling.inference import assumed_region
from symchain.render import plots
from symchain.render.printers import as_latex, as_text
from symchain.results import Distribution
from symchain.results.distribution import check_variable
from symchain.results.given import law_context, parsed_law
from symchain.results.laws import Law, Recipe, S
from symchain.syntax import Scope

_VARIABLE = sympy.Symbol("s")


class BranchingProcess(Specified):
    """Generations in which each individual, independently, has a number of children drawn from one law.

    The law is a list, a mapping, a `Distribution` or a `sympy.stats` variable; or `pgf`, a formula in s.

    >>> BranchingProcess({0: "1 - p", 2: "p"}).extinction_probability()
    Piecewise((1, p <= 1/2), ((1 - p)/p, True))
    """

    continuous = False
    support = (sympy.S.Zero, sympy.oo)

    def __init__(self, offspring: Any = None, pgf: Any = None, assume: Any = None) -> None:
        if (offspring is None) == (pgf is None):
            raise ModelError("Give the offspring law or its generating function, as in pgf='exp(2(s - 1))', not both.")
        if isinstance(offspring, str):
            raise ModelError("The offspring law is a list or a mapping. For a generating function write pgf='...'.")
        context = [pgf] if offspring is None else law_context(offspring, WHAT)
        scope = Scope([*context, *as_list(assume)], [_VARIABLE] * (offspring is None))
        assumed = read_conditions(assume, scope)
        if offspring is None:
            given = {"pgf": read_value(pgf(_VARIABLE) if inspect.isfunction(pgf) else pgf, scope)}
            if given["pgf"].free_symbols and not given["pgf"].has(_VARIABLE):
                raise ModelError(f"The generating function {as_text(given['pgf'])} has no s in it. Write it in s.")
            if any(_VARIABLE in condition.symbols for condition in assumed):
                raise ModelError("s is the variable of the generating function, so nothing can be assumed about it.")
            self._law = law_of_pgf(assumed_region(assumed), at(given["pgf"], _VARIABLE, S))
        else:
            given = {"offspring": parsed_law(offspring, scope, WHAT)}
            self._law = offspring_law(assumed_region(assumed), given["offspring"])
        self._case = self._law.case
        self._specify(given, assumed, self._case.region)

    @property
    def offspring(self) -> Law:
        """The law of the number of children.

        >>> sc.BranchingProcess(pgf="1/(2 - s)").offspring.pmf(2)
        1/8
        """
        return self._law.numeric(self._digits) if self._digits else self._law

    def _shown_pgf(self) -> tuple[sympy.Symbol, sympy.Expr]:
        s = sympy.Symbol("z" if "s" in map(str, self._region.symbols) else "s")
        return s, self._given["pgf"] if "pgf" in self._given else self._law.pgf(s)

    def __repr__(self) -> str:
        return "BranchingProcess with G({}) = {}{}".format(*map(as_text, self._shown_pgf()), self._scope_note())

    def latex(self) -> str:
        r"""The offspring's generating function, for maths mode.

        >>> print(sc.BranchingProcess(pgf="1/(2 - s)").latex())
        G(s) = \frac{1}{2 - s}
        """
        return "G({}) = {}".format(*map(as_latex, self._shown_pgf()))

    def _family(self, case: Case) -> Family:
        return Family.of(case, self._law.recipe)

    def _read(self, n: Any, start: Any) -> tuple[Case, sympy.Expr, sympy.Expr]:
        symbols = self._law.recipe.free_symbols
        case, steps = read_time(self._case, n, symbols, whole=True)
        case, (first,) = read_states(case, [start], self.support, symbols)
        return case, steps, first

    def _about(self, n: Any, start: Any, answer: Callable[[Family, sympy.Expr, sympy.Expr], sympy.Expr]) -> sympy.Expr:
        case, steps, first = self._read(n, start)
        return by_cases(case, lambda part: answer(self._family(part), part.applied(steps), part.applied(first)))

    @query
    def classify(self) -> dict[str, Truth]:
        """Which of "subcritical", "critical" and "supercritical" it can be, by its mean, each with its condition.

        >>> sc.BranchingProcess(pgf="exp(m(s - 1))").classify()
        {'subcritical': m < 1, 'critical': Eq(m, 1), 'supercritical': m > 1}
        """
        found = conditions_for(self._case, lambda case: self._family(case).kind())
        return {kind: found[kind] for kind in KINDS if kind in found}

    @query
    def mean(self, n: Any = 1, start: Any = 1) -> sympy.Expr:
        """The mean size of generation n, when generation 0 has `start` members.

        >>> sc.BranchingProcess(["1/2", "1/4", "1/4"]).mean("n")
        (3/4)**n
        """
        return self._about(n, start, lambda family, steps, first: family.times(first, family.mean_size(steps)))

    @query
    def variance(self, n: Any = 1, start: Any = 1) -> sympy.Expr:
        """The variance of the size of generation n.

        >>> sc.BranchingProcess({0: "1/2", 2: "1/2"}).variance("n")
        n
        """
        return self._about(n, start, lambda family, steps, first: family.times(first, family.size_variance(steps)))

    def _iterate(self, family: Family, n: sympy.Expr, z: sympy.Expr) -> sympy.Expr:
        return numeric_iterate(family, n, z) if self._digits else family.iterate(n, z)

    @query
    def pgf(self, s: Any = "s", n: Any = 1, start: Any = 1) -> sympy.Expr:
        """E[s**Z] for the size Z of generation n. It is closed in n for geometric offspring.

        >>> sc.pretty(sc.BranchingProcess(pgf="1/(2 - s)").pgf("s", "n"))
        '(n + s - ns)/(1 + n - ns)'
        """
        (z,) = read_values([s], self._region.symbols)
        check_variable(z, self._law.recipe.free_symbols, whole=False)
        is_value = z.free_symbols <= self._law.recipe.free_symbols
        if is_value and (z.free_symbols or abs(z) > 1):
            return self.generation(n, start).pgf(z)
        return self._about(n, start, lambda family, steps, first: raised(self._iterate(family, steps, z), first))

    @query
    def generation(self, n: Any, start: Any = 1) -> Distribution:
        """The law of the size of generation n. An exact one that would be too long is a `LimitError`.

        >>> sc.BranchingProcess(pgf="1/(2 - s)").generation("n").sf(0)
        1/(n + 1)
        """
        case, steps, first = self._read(n, start)
        recipe = generations.numeric_generation if self._digits else generations.generation
        return Law(case, Recipe(recipe, self._law.recipe, steps, first)).checked()

    @query
    def extinction_probability(self, start: Any = 1, by: Any = None) -> sympy.Expr:
        """The probability that some generation is empty: the least root of G(s) = s. With `by`, that this one is.

        >>> sc.BranchingProcess(pgf="exp(2(s - 1))").extinction_probability()
        -LambertW(-2*exp(-2))/2
        """

        def chance(family: Family, steps: sympy.Expr, first: sympy.Expr) -> sympy.Expr:
            single = family.extinction() if by is None else self._iterate(family, steps, sympy.S.Zero)
            algebraic = is_rational(family.pgf, S) or family.law.given.high is not sympy.oo
            if isinstance(single, FixedPoint) and not (self._digits or algebraic):
                raise NoClosedFormError(
                    "No closed form was found for the least root of G(s) = s. "
                    "Give the parameters values, if there are any, and call numeric() on the model."
                )
            return sympy.Integer(family.case.is_zero(first)) if single == 0 else raised(single, first)

        return self._about(0 if by is None else by, start, chance)

    @query
    def total_progeny(self, start: Any = 1) -> Distribution:
        """The law of the number who ever live, generation 0 included. It is defective if the process can survive.

        >>> sc.pretty(sc.BranchingProcess(pgf="exp(m(s - 1))", assume="m < 1").total_progeny().variance())
        'm/(1 - m)³'
        """
        case, _, first = self._read(0, start)
        return Law(case, Recipe(progeny.total_progeny, self._law.recipe, first))

    def simulate(self, length: Any, start: Any = 1, seed: Any = None) -> list[int]:
        """The sizes of `length` random generations, the first being `start`.

        >>> sc.BranchingProcess({2: 1}).simulate(5, seed=1)
        [1, 2, 4, 8, 16]
        """
        require_numbers(self.parameters, "A simulation")
        source, law = seeded(seed), self._law.within(self._case)
        length, sizes = read_count(length, "The length"), [read_count(start, "The start")]
        limits.check("path_length", length, "The length of the path")

        @cache
        def tail(k: int) -> sympy.Expr:
            return sympy.S.One if k == 0 else tail(k - 1) - mass(k - 1)

        @cache
        def mass(k: int) -> sympy.Expr:
            limits.check("generation_size", 10 * k, "Ten times the number of one individual's children")
            return self._case.resolved(law.density(sympy.Integer(k)))

        @cache
        def hazard(k: int) -> float:
            return float(decimal(mass(k) / tail(k), 17))

        def outcomes() -> Iterator[tuple[int, float]]:
            return ((int(k), hazard(int(k))) for k in sorted(law.given.table or ()) or count())

        for k in range(int(max(law.given.table or [0]))):
            tail(k)  # in order, so that the recursion stays shallow
        while len(sizes) < length:
            sizes.append(sum(k * parents for k, parents in shared_out(source, sizes[-1], outcomes())))
        return sizes[:length]

    def plot_paths(
        self, until: Any, start: Any = 1, count: int = 1, seed: Any = None, ax: plots.Axes | None = None
    ) -> plots.Axes:
        """Random sizes of the generations from 0 to `until`.

        >>> len(sc.BranchingProcess(["1/4", "1/4", "1/2"]).plot_paths(10, count=3, seed=1).lines)
        3
        """
        return plot_paths(self, sympy.Integer(read_count(until, "until")), start, count, seed, ax)

    def plot_cobweb(self, steps: int = 10, ax: plots.Axes | None = None) -> plots.Axes:
        """G against the diagonal, and the staircase of extinction by generation 0, 1, ..., `steps` up to its limit.

        >>> sc.BranchingProcess(["1/4", "1/4", "1/2"]).plot_cobweb().get_ylabel()
        'G(s)'
        """
        require_numbers(self.parameters, "A plot")
        model, xs = self.numeric(8), plots.spaced(sympy.S.Zero, sympy.S.One, 60)
        ax = plots.curves(plots.axes(ax, "s", "G(s)"), xs, {"G(s)": map(model.pgf, xs), "s": xs})
        corners = [float(model.extinction_probability(by=n)) for n in range(read_count(steps, "steps") + 1)]
        ax.step(corners, corners, where="pre", color="black", linewidth=0.8)
        limit = float(model.extinction_probability())
        ax.plot([limit], [limit], "o", color="black", clip_on=False)
        ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
        return ax
