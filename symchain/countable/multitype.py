"""Branching with several types of individual."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case, by_cases, conditions_for
from symchain.algebra.conditions import as_list, read_conditions
from symchain.algebra.decimals import decimal
from symchain.algebra.forms import neat
from symchain.algebra.generating import singular_parts
from symchain.algebra.iterates import growth_of_iterates, iterated_point
from symchain.algebra.powerseries import expansion, open_powers
from symchain.algebra.relations import Truth
from symchain.algebra.terms import is_rational
from symchain.algebra.values import is_undefined, read_count, read_value, read_values
from symchain.caching import cached_property
from symchain.chains import MarkovChain
from symchain.chains.simulation import seeded
from symchain.countable.arguments import read_states, read_time
from symchain.countable.generations import KINDS
from symchain.countable.lineages import Lineages, monomials, value_of
from symchain.countable.offspring import with_pgf
from symchain.countable.sampling import shared_out
from symchain.errors import ModelError, NoAnswerError, require_numbers
from symchain.modelling import Specified, query
from symchain.modelling.inference import assumed_region
from symchain.render.labels import label_latex, label_text, quoted
from symchain.render.printers import as_latex, as_text
from symchain.results import Index, Matrix, Vector
from symchain.results.domain import Domain
from symchain.results.given import rescaled, with_positive, with_probabilities
from symchain.syntax import Scope

_DEGREE_CHECKED = 4


class MultiTypeBranchingProcess(Specified):
    """A branching process in which each type has its own law for the numbers of children of every type.

    `offspring` maps each type to `{(children of the first type, of the second, ...): probability}`; or `pgf` maps it
    to a formula in s1, s2, .... With a list in place of a mapping, the types are 0, 1, ....

    >>> cells = MultiTypeBranchingProcess({"A": {(0, 0): "1/4", (1, 1): "3/4"}, "B": {(0, 0): "1/2", (1, 0): "1/2"}})
    >>> cells.extinction_probability().to_dict()
    {'A': 2/3, 'B': 5/6}
    """

    continuous = False

    def __init__(self, offspring: Any = None, pgf: Any = None, assume: Any = None) -> None:
        given = pgf if offspring is None else offspring
        if (offspring is None) == (pgf is None) or not isinstance(given, Mapping | list | tuple) or not given:
            raise ModelError("Give either offspring or pgf, as a mapping or a list with one entry for each type.")
        laws = dict(given) if isinstance(given, Mapping) else dict(enumerate(given))
        self._index = Index.checked(laws)
        self._variables = tuple(sympy.Symbol(f"s{place + 1}") for place in range(len(laws)))
        if offspring is not None and not all(isinstance(law, Mapping) for law in laws.values()):
            raise ModelError(
                "Each type's law maps numbers of children to a probability, as in {(0, 0): .5, (1, 2): .5}."
            )
        typed = list(laws.values()) if offspring is None else [p for law in laws.values() for p in law.values()]
        scope = Scope([*typed, *as_list(assume)], self._variables)
        assumed = read_conditions(assume, scope)
        self._case = Case.of(assumed_region(assumed))
        read = self._read_pgf if offspring is None else self._read_table
        parsed = {label: read(law, scope, f"type {quoted(label)}") for label, law in laws.items()}
        self._functions: tuple[sympy.Expr, ...] = tuple(
            law if offspring is None else self._generating(law) for law in parsed.values()
        )
        if stray := set(self._variables) & set(self._case.region.symbols):
            raise ModelError(f"{stray.pop()} is a variable of the generating functions. Use another letter.")
        self._specify({"pgf" if offspring is None else "offspring": parsed}, assumed, self._case.region)

    def _read_table(self, law: Mapping[Any, Any], scope: Scope, whose: str) -> dict[tuple[int, ...], sympy.Expr]:
        table = {}
        for key, chance in law.items():
            parts = key.strip("()[] ").split(",") if isinstance(key, str) else key if isinstance(key, tuple) else [key]
            counts = tuple(read_count(part, "A number of children") for part in parts)
            if len(counts) != len(self._variables) or counts in table:
                raise ModelError(
                    f"The law of {whose} has the outcome {key}. Give each once, with one count for each of the "
                    f"{len(self._variables)} types."
                )
            table[counts] = read_value(chance, scope)
        table = rescaled(table, law.values())
        self._case = Case.of(with_probabilities(self._case.region, table, f"The law of {whose}"), self._case.whole)
        return table

    def _generating(self, table: Mapping[tuple[int, ...], sympy.Expr]) -> sympy.Expr:
        return sympy.Add(*(sympy.Mul(p, *map(sympy.Pow, self._variables, counts)) for counts, p in table.items()))

    def _read_pgf(self, given: Any, scope: Scope, whose: str) -> sympy.Expr:
        pgf, s = read_value(given, scope), sympy.Dummy("s")
        if unknown := sorted(
            str(x) for x in pgf.free_symbols - set(self._variables) if x.name.rstrip("_0123456789") == "s"
        ):
            raise ModelError(
                f"The pgf of {whose} has {unknown[0]} in it. Its variables are s1 to {self._variables[-1]}."
            )
        if self._can_diverge(pgf) and all(is_rational(pgf, x) for x in self._variables):
            if is_undefined(pgf.xreplace(dict.fromkeys(self._variables, sympy.S.One))):
                pgf = sympy.factor(pgf)  # a common factor above and below
        if (table := monomials(pgf, self._variables)) is not None:
            self._case = Case.of(with_probabilities(self._case.region, table, f"The pgf of {whose}"), self._case.whole)
            return pgf
        # All the children together, and those of one type, must have laws.
        for counted in (self._variables, *((x,) for x in self._variables)):
            marginal = value_of(self._case, pgf, {x: s if x in counted else sympy.S.One for x in self._variables})
            self._case = with_pgf(self._case, marginal, s, f"The pgf of {whose}")
        self._check_small_families(pgf, whose)
        return pgf

    def _check_small_families(self, pgf: sympy.Expr, whose: str) -> None:
        """The marginal laws may be valid while the joint one is not."""
        s, present = sympy.Dummy("s"), [x for x in self._variables if pgf.has(x)]
        if len(present) < 2 or any(open_powers(pgf, x) for x in present):
            return
        for part in expansion(pgf.xreplace({x: s * x for x in present}), s, _DEGREE_CHECKED + 1):
            for counts, chance in (monomials(sympy.expand(part), self._variables) or {}).items():
                what = f"The pgf of {whose} is no pgf: its probability of {counts}"
                self._case = Case.of(with_positive(self._case.region, chance, what), self._case.whole)

    @property
    def types(self) -> list[Hashable]:
        """The types, in the order of the counts and of s1, s2, ....

        >>> sc.MultiTypeBranchingProcess(pgf={"young": "s2", "old": "(1 + s1^2)/2"}).types
        ['young', 'old']
        """
        return list(self._index.labels)

    def __repr__(self) -> str:
        laws = "; ".join(f"G[{label_text(x)}] = {as_text(g)}" for x, g in zip(self.types, self._functions))
        return f"MultiTypeBranchingProcess with {laws}{self._scope_note()}"

    def latex(self) -> str:
        r"""The generating functions, for maths mode.

        >>> print(sc.MultiTypeBranchingProcess(pgf=["s2", "s1"]).latex())
        G_{0} = s_{2},\quad G_{1} = s_{1}
        """
        return r",\quad ".join(f"G_{{{label_latex(x)}}} = {as_latex(g)}" for x, g in zip(self.types, self._functions))

    @cached_property
    def _symbols(self) -> set[sympy.Symbol]:
        return sympy.Tuple(*self._functions).free_symbols - set(self._variables)

    def _lineages(self, case: Case) -> Lineages:
        return Lineages.of(case, self._functions, self._variables)

    def _steps(self, n: Any) -> tuple[Case, sympy.Expr]:
        return read_time(self._case, n, self._symbols, whole=True)

    def _vector(self, entries: Sequence[sympy.Expr], case: Case, *steps: sympy.Expr) -> Vector:
        return Vector.lazy(self._index, list(entries).__getitem__, _domain(case, *steps))

    def _counts(self, start: Any, case: Case) -> tuple[Case, list[sympy.Expr]]:
        """Generation 0: one individual of a type, or a number of each in a mapping or a list."""
        if isinstance(start, Mapping):
            given = self._index.keyed(start)
        elif isinstance(start, list | tuple) and start not in self._index:
            if len(start) != len(self._index):
                raise ModelError(f"The start has {len(start)} counts, for {len(self._index)} types. Give one for each.")
            given = dict(enumerate(start))
        else:
            given = {self._index.position(start): 1}
        counts = [given.get(i, 0) for i in range(len(self._index))]
        return read_states(case, counts, (sympy.S.Zero, sympy.oo), self._symbols)

    @query
    def mean_matrix(self, n: Any = 1) -> Matrix:
        """M**n: entry [i, j] is the mean number of type j in generation n, from one individual of type i.

        >>> sc.MultiTypeBranchingProcess(pgf=["s2", "(1 + s1^3)/2"]).mean_matrix().tolist()
        [[0, 1], [3/2, 0]]
        """
        case, steps = self._steps(n)
        places, domain = range(len(self._index)), _domain(case, steps)
        means = [[self._mean(i, j) for j in places] for i in places]
        if steps != 1:
            means = self._power(means, steps, case)
        return Matrix(self._index, self._index, lambda i, j: means[i][j], domain)

    def _mean(self, i: int, j: int) -> sympy.Expr:
        return by_cases(self._case, lambda case: self._lineages(case).mean(i, j))

    def _power(self, means: list[list[sympy.Expr]], steps: sympy.Expr, case: Case) -> list[list[sympy.Expr]]:
        """M over a large enough number is part of a Markov chain."""
        if any(x.has(sympy.oo) for row in means for x in row):
            raise NoAnswerError("A mean number of children is infinite. Ask for mean_matrix() alone.")
        size, scale = len(means), 1 + sum(map(sum, means))
        rows = [*([*(x / scale for x in row), 1 - sum(row) / scale] for row in means), [*[0] * size, 1]]
        power = MarkovChain(rows, assume=self._region.conditions).transition_matrix(steps)
        return [[_rescaled(case, power[i, j], scale, steps) for j in range(size)] for i in range(size)]

    @query
    def mean(self, n: Any = 1, start: Any = None) -> Vector | Matrix:
        """The mean number of each type in generation n, for a `start`: a type, or a count for each type.

        With none there is a row for each type of ancestor, as in `mean_matrix`.

        >>> sc.MultiTypeBranchingProcess(pgf=["s2", "s1*s2"]).mean(10, start=0).tolist()
        [34, 55]
        """
        means = self._with(_digits=None).mean_matrix(n)
        if start is None:
            return means
        case, steps = self._steps(n)
        case, counts = self._counts(start, case)

        def total(column: Sequence[sympy.Expr], part: Case) -> sympy.Expr:
            terms = [(count, part.resolved(x) if x.has(sympy.oo) else x) for count, x in zip(counts, column)]
            if any(x is sympy.oo and not part.is_zero(count) for count, x in terms):
                return sympy.oo
            return sympy.Add(*(count * x for count, x in terms if x is not sympy.oo))

        return self._vector([by_cases(case, partial(total, column)) for column in zip(*means.tolist())], case, steps)

    @query
    def growth_rate(self) -> sympy.Expr:
        """The largest eigenvalue of the mean matrix.

        >>> sc.MultiTypeBranchingProcess(pgf=["s2", "s1*s2"]).growth_rate()
        1/2 + sqrt(5)/2
        """
        return by_cases(self._case, lambda case: self._lineages(case).growth_rate())

    @query
    def classify(self) -> dict[str, Truth]:
        """Which of "subcritical", "critical" and "supercritical" it can be, by its growth rate, with the conditions.

        >>> sc.MultiTypeBranchingProcess(pgf=["s2", "1 - p + p*s1^3"]).classify()
        {'subcritical': p < 1/3, 'critical': Eq(p, 1/3), 'supercritical': p > 1/3}
        """
        found = conditions_for(self._case, lambda case: KINDS[1 + self._lineages(case).criticality()])
        return {kind: found[kind] for kind in KINDS if kind in found}

    def _iterated(self, point: Sequence[sympy.Expr], n: Any) -> list[sympy.Expr]:
        count, mend = read_count(n, "The generation"), "Call numeric() on the model"
        if all(x == 1 for x in point):
            return list(point)
        if self._digits and all(x.is_number for x in point):
            if count and is_undefined(sympy.Tuple(*self._functions).xreplace(dict(zip(self._variables, point)))):
                point, count = self._stepped(point), count - 1  # balls cannot take a limit
            return iterated_point(self._functions, self._variables, point, count)
        tables = [monomials(g, self._variables) for g in self._functions]
        degree = max(
            g.count(lambda x: x in self._variables) if t is None else max(map(sum, t))
            for g, t in zip(self._functions, tables)
        )
        size, letters = growth_of_iterates(degree, count), len(self._symbols | sympy.Tuple(*point).free_symbols)
        limits.check("generation_size", size ** (letters + 1), f"The size of the exact answer for generation {n}", mend)
        limits.check("nesting" if None in tables else "iterations", count, "The generation of an exact answer", mend)
        for _ in range(count):
            point = self._stepped(point)
        return list(point)

    def _stepped(self, point: Sequence[sympy.Expr]) -> list[sympy.Expr]:
        values = dict(zip(self._variables, point))
        return [neat(self._region, value_of(self._case, g, values)) for g in self._functions]

    def _can_diverge(self, pgf: sympy.Expr) -> bool:
        return any(singular_parts(pgf, s) for s in self._variables)

    @query
    def pgf(self, s: Any = None, n: Any = 1, start: Any = None) -> sympy.Expr | Vector:
        """The generating function of generation n, at s1, s2, ... or at the list `s`.

        It is by type of ancestor; or for a `start`, a type or a count for each. A formula holds where its series
        converges.

        >>> sc.MultiTypeBranchingProcess(pgf=["s2", "s1*s2"]).pgf(n=2).tolist()
        [s1*s2, s1*s2**2]
        """
        if s is not None and (not isinstance(s, list | tuple) or len(s) != len(self._variables)):
            raise ModelError(f"s is a list with one value for each of the {len(self._variables)} types.")
        point = self._variables if s is None else read_values(s, self._region.symbols)
        case = Case(self._region.including(point), self._case.whole)
        if any(x.is_number and abs(x) > 1 for x in point) and any(map(self._can_diverge, self._functions)):
            raise ModelError("This generating function need not converge there. Give values from -1 to 1, or symbols.")
        values = self._iterated(point, n)
        if start is None:
            return self._vector(values, case)
        case, counts = self._counts(start, case)
        return by_cases(case, lambda part: _all_of(part, counts, values.__getitem__))

    @query
    def extinction_probability(self, start: Any = None, by: Any = None) -> sympy.Expr | Vector:
        """The least solution of s = G(s), by type of ancestor; or for a `start`, a type or a count for each.

        With `by`, the probability that this generation is empty. If no closed form is found, call `numeric()`.

        >>> sc.MultiTypeBranchingProcess(pgf=["s2", "(1 + s1^3)/2"]).extinction_probability(start=0)
        -1/2 + sqrt(5)/2
        """
        size = len(self._index)
        early = None if by is None else self._iterated([sympy.S.Zero] * size, by)

        def chance(case: Case, counts: Sequence[Any]) -> sympy.Expr:
            lineages = self._lineages(case)
            return _all_of(case, counts, lambda i: early[i] if early else lineages.extinction(i, bool(self._digits)))

        if start is not None:
            case, counts = self._counts(start, self._case)
            return by_cases(case, lambda part: chance(part, counts))
        units = [[int(i == j) for j in range(size)] for i in range(size)]
        return self._vector([by_cases(self._case, lambda c, unit=unit: chance(c, unit)) for unit in units], self._case)  # type: ignore[misc]

    def simulate(self, length: Any, start: Any, seed: Any = None) -> list[tuple[int, ...]]:
        """The numbers of each type in `length` random generations, for laws with finitely many outcomes.

        >>> sc.MultiTypeBranchingProcess(pgf=["s2", "s1*s2"]).simulate(5, start=0, seed=1)
        [(1, 0), (0, 1), (1, 1), (1, 2), (2, 3)]
        """
        require_numbers(self.parameters, "A simulation")
        source, length, laws = seeded(seed), read_count(length, "The length"), list(self._hazards())
        limits.check("path_length", length, "The length of the path")
        path = [tuple(read_count(count, "A count") for count in self._counts(start, self._case)[1])]
        while len(path) < length:
            drawn = [pair for parents, law in zip(path[-1], laws) for pair in shared_out(source, parents, law)]
            path.append(tuple(sum(counts[j] * times for counts, times in drawn) for j in range(len(laws))))
        return path[:length]

    def _hazards(self) -> Iterator[list[tuple[tuple[int, ...], float]]]:
        for g in self._functions:
            if (table := monomials(self._case.applied(g), self._variables)) is None:
                raise ModelError("A simulation of several types needs laws with finitely many outcomes.")
            tails = reversed(list(accumulate(reversed(table.values()))))
            yield [(counts, float(decimal(p / tail, 17))) for (counts, p), tail in zip(table.items(), tails)]


def _domain(case: Case, *steps: sympy.Expr) -> Domain:
    return Domain(case.region, in_field=False, times=steps, whole_times=True)


def _all_of(case: Case, counts: Sequence[Any], single: Callable[[int], sympy.Expr]) -> sympy.Expr:
    """The product over independent ancestors of a value for each one's type."""
    total = sympy.S.One
    for i, count in enumerate(map(case.applied, map(sympy.sympify, counts))):
        if count != 0:
            total *= sympy.Integer(case.is_zero(count)) if (value := single(i)) == 0 else value**count
    return total


def _rescaled(case: Case, value: sympy.Expr, scale: sympy.Expr, steps: sympy.Expr) -> sympy.Expr:
    """The value times scale**steps, which goes into each power of an eigenvalue."""
    if isinstance(value, sympy.Piecewise):
        return sympy.Piecewise(*((_rescaled(case, x, scale, steps), condition) for x, condition in value.args))
    if value.is_Add and steps.free_symbols:
        return sympy.Add(*(_rescaled(case, term, scale, steps) for term in value.args))
    for factor in sympy.Mul.make_args(value) if steps.free_symbols else ():
        if factor.is_Pow and not (shift := factor.exp - steps).free_symbols:
            return (
                neat(case.region, value / factor / scale**shift) * neat(case.region, factor.base * scale) ** factor.exp
            )
    return neat(case.region, value * scale**steps)
