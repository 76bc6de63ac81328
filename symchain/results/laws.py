"""A law given by formulas: whichever of its density, distribution function and generating function are known.

A *recipe* is a module-level function `recipe(case, *arguments) -> Formulas`. It and its formulas may ask the case about
signs, and raise `NoAnswerError` where the law does not exist. What a recipe leaves out is worked out from the rest.

>>> from symchain.algebra.regions import Region
>>> from symchain.results.named import poisson
>>> Law(Case(Region()), Recipe(poisson, 3)).sf(1)
1 - 4*exp(-3)
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import sympy
from sympy.functions.combinatorial.numbers import stirling

from symchain import limits
from symchain.algebra.cases import Case, Open, absorbed, by_cases, condition_for, explored
from symchain.algebra.conditions import Condition
from symchain.algebra.decimals import decimal
from symchain.algebra.forms import neat
from symchain.algebra.generating import taylor_at_one, value_at
from symchain.algebra.huge import Letters, unwritten
from symchain.algebra.integrals import definite
from symchain.algebra.iterates import series_term
from symchain.algebra.powerseries import coefficient, expansion
from symchain.algebra.relations import Truth
from symchain.algebra.series import summed
from symchain.algebra.signs import Sign
from symchain.algebra.terms import pieces
from symchain.algebra.unevaluated import OpenSum
from symchain.algebra.values import is_undefined
from symchain.caching import cached_property
from symchain.errors import ModelError, NoAnswerError, NoClosedFormError
from symchain.render.printers import as_text
from symchain.results.distribution import Distribution, check_variable
from symchain.results.domain import Domain, assignments
from symchain.results.quantiles import quantile_of

_FEW_TERMS = 30
_MOST_TERMS = 16_000
Formula = Callable[[sympy.Expr], sympy.Expr]
X, S = sympy.Dummy("x", dummy_index=-1), sympy.Dummy("s", dummy_index=-2)
"""The variables in which a density and a generating function are arguments of a recipe."""


@dataclass(frozen=True)
class Formulas:
    """The functions are asked only from `low` to `high`. They give a Piecewise where their argument decides."""

    density: Formula | None = None
    low: sympy.Expr = sympy.S.Zero
    high: sympy.Expr = sympy.oo
    below: Formula | None = None
    above: Formula | None = None
    pgf: sympy.Expr | None = None  # in S
    pgf_at: Callable[[sympy.Expr, bool], sympy.Expr] | None = None  # like `InCase.pgf`, if the formula is costly
    mgf: Formula | None = None
    mean: sympy.Expr | None = None
    variance: sympy.Expr | None = None
    moment: Callable[[int], sympy.Expr] | None = None
    quantile: Formula | None = None
    mass: sympy.Expr = sympy.S.One  # the rest is at infinity
    atom: sympy.Expr = sympy.S.Zero  # the mass at 0 of a law that is otherwise continuous
    table: dict[sympy.Expr, sympy.Expr] | None = None  # every value and its probability, if they are few

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(self, end, absorbed(getattr(self, end)))


class Held(sympy.Atom):
    """A function or a model among SymPy's arguments, out of the reach of every rewriting. `name` identifies it."""

    def __new__(cls, content: Any, name: str) -> Any:
        atom = super().__new__(cls)
        atom.content, atom.name = content, name
        return atom

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return Held, (self.content, self.name)

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.name,)

    def _sympystr(self, _: object) -> str:
        return str(self.name)


class Recipe(sympy.Basic):
    """A recipe with its arguments. As a SymPy object it compares, pickles and takes substitutions."""

    def __new__(cls, function: Any, *arguments: Any) -> Any:
        head = function if isinstance(function, Held) else Held(function, f"{function.__module__}.{function.__name__}")
        return super().__new__(cls, head, *(sympy.sympify(argument, strict=True) for argument in arguments))

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return {symbol for part in self.args[1:] for symbol in part.free_symbols if not symbol.is_Dummy}

    @property
    def function(self) -> Callable[..., Formulas]:
        return self.args[0].content

    def formulas(self, case: Case) -> Formulas:
        return _formulas(self, case)


@lru_cache(maxsize=128)
def _formulas(recipe: Recipe, case: Case) -> Formulas:
    return recipe.function(case, *map(case.applied, recipe.args[1:]))


class Law(Distribution):
    """The law that a recipe gives, on a case: `Case.of(region, whole)`, where `whole` are the integer symbols."""

    def __init__(self, case: Case, recipe: Recipe, discrete: bool = True) -> None:
        self.case = replace(case, region=case.region.including(recipe.free_symbols))
        self.recipe, self.discrete = recipe, discrete
        self._domain = Domain(self.case.region, in_field=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.case, self.recipe, self.discrete), {"_digits": self._digits}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Law) and (self.recipe, self.assumptions) == (other.recipe, other.assumptions)

    def __hash__(self) -> int:
        return hash(self.recipe)

    def within(self, case: Case) -> InCase:
        """The law in one case, for a computation that is itself run by cases."""
        return InCase(case, self.recipe.formulas(case), self.discrete, bool(self._digits))

    def _by_cases(self, question: Callable[[InCase], sympy.Expr], case: Case | None = None) -> sympy.Expr:
        return by_cases(case or self.case, lambda part: question(self.within(part)))

    @cached_property
    def _parts(self) -> list[tuple[Case, Any]]:
        return explored(self.case, self.recipe.formulas)

    @cached_property
    def condition(self) -> Truth:
        """Where in the model's region the law exists: `True` if everywhere."""
        return condition_for(self.case, lambda part: self.recipe.formulas(part) is not None)

    def checked(self) -> Self:
        """The law itself, unless it exists nowhere: then the recipe's reason is raised."""
        _ = self._parts
        return self

    def _support(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self._by_cases(lambda law: law.given.low), self._by_cases(lambda law: law.given.high)

    def _parameters(self) -> set[sympy.Symbol]:
        return self.recipe.free_symbols

    def _on_support(self, value: Any, formula: Callable[[Self, sympy.Expr], sympy.Expr], before: int) -> sympy.Expr:
        x = self._read(value)
        if x.is_infinite:
            return self._answer(lambda _: sympy.Integer(before))
        if self.discrete and x.free_symbols:
            check_variable(x, self._parameters() - self.case.whole, True)
        return self._answer(lambda law: formula(law, x))

    def _at(self, question: Callable[[InCase, sympy.Expr], sympy.Expr], x: sympy.Expr) -> sympy.Expr:
        """A new symbol is not negative, unless the law has negative values."""
        if (huge := self._when_huge(question, x)) is not None:
            return huge
        fresh = sorted(x.free_symbols - set(self.case.region.symbols), key=str)
        lows = ((part, found.low) for part, found in self._parts if isinstance(found, Formulas))
        signed = not fresh or any(Sign.NEGATIVE in part.signs(low) for part, low in lows)
        ranges = () if signed else (Condition(symbol, ">=") for symbol in fresh if not symbol.is_nonpositive)
        case = self.case.assuming(*ranges, whole=x.free_symbols if self.discrete else ())
        return self._by_cases(lambda law: question(law, law.case.applied(x)), case)

    def _when_huge(self, question: Callable[[InCase, sympy.Expr], sympy.Expr], x: sympy.Expr) -> sympy.Expr | None:
        function, *arguments = self.recipe.args

        def lettered(part: Case, letters: Letters) -> sympy.Expr:
            recipe = Recipe(function, *(letters.get(value, value) for value in arguments))
            return question(InCase(part, recipe.formulas(part), True), letters.get(x, x))

        case = replace(self.case, whole=self.case.whole | x.free_symbols)
        return unwritten(case, [x, *arguments], lettered, bool(self._digits)) if self.discrete else None

    def _on_lattice(self, x: sympy.Expr) -> sympy.Expr:
        return x

    def _stepped(self, value: Any) -> sympy.Expr:
        return self._read(value)

    def _density(self, x: sympy.Expr) -> sympy.Expr:
        return self._at(InCase.density, x)

    def _below(self, x: sympy.Expr) -> sympy.Expr:
        return self._at(InCase.below, x)

    def _above(self, x: sympy.Expr) -> sympy.Expr:
        return self._at(InCase.above, x)

    def _mass(self) -> sympy.Expr:
        return self._by_cases(lambda law: law.given.mass)

    def _missing(self) -> sympy.Expr:
        return self._by_cases(lambda law: 1 - law.given.mass)

    def _moment(self, order: int) -> sympy.Expr:
        limits.check("moment_order", order, "The order of the moment")
        return self._summary(lambda law: law.moment(order))

    def _variance(self) -> sympy.Expr:
        return self._summary(InCase.variance)

    def _summary(self, question: Callable[[InCase], sympy.Expr]) -> sympy.Expr:
        huge = self._when_huge(lambda law, _: question(law), sympy.S.Zero) if self._digits else None
        return self._by_cases(question) if huge is None else huge

    def _deviation(self) -> sympy.Expr:
        return self._by_cases(lambda law: sympy.sqrt(neat(law.case.region, law.variance())))

    def _pgf(self, z: sympy.Expr) -> sympy.Expr:
        """A point that the parameters fix is a value: it may lie beyond the radius, or where a formula is 0/0."""
        if not z.free_symbols <= self._parameters():
            return self._by_cases(lambda law: law.pgf(z))

        def value(law: InCase) -> sympy.Expr:
            ends = (end for end in (sympy.S.Zero, sympy.S.One) if law.case.holds(z, "==", end))
            return law.pgf(next(ends, law.case.applied(z)), formal=False)

        return self._by_cases(value)

    def _mgf(self, s: sympy.Expr) -> sympy.Expr:
        return self._by_cases(lambda law: law.mgf(s))

    def _quantile(self, level: sympy.Expr) -> sympy.Expr:
        found = self._by_cases(lambda law: quantile_of(law, level, self._digits))
        return found if self._digits is None or self.discrete else decimal(found, self._digits)

    def subs(self, *values: Any, **named: Any) -> Self:
        """Give parameters values, all at once and by name. A value outside the region is refused."""
        given = self.case.region.read_substitution(values, named)
        for symbol in self.case.whole & given.keys():
            if given[symbol].is_number and not given[symbol].is_Integer:
                raise ModelError(f"{symbol} is a count or a state, and cannot be {as_text(given[symbol])}.")
        domain, _ = self._domain.substituted((given,), {})
        whole = {new for symbol in self.case.whole for new in symbol.xreplace(given).free_symbols}
        law = type(self)(Case.of(domain.region, whole), self.recipe.xreplace(given), self.discrete)
        law._digits = self._digits
        try:
            return law.checked()
        except NoAnswerError as reason:
            raise NoAnswerError(f"At {assignments(given)}: {reason}") from None


@dataclass(frozen=True)
class InCase:
    """Every question to a law, answered in one case from the formulas that are known."""

    case: Case
    given: Formulas
    discrete: bool
    numeric: bool = False  # whether an answer may be a number that can only be rounded

    def formula(self, x: sympy.Expr) -> sympy.Expr:
        """The density on the support."""
        given = self.given
        if given.density:
            return given.density(x)
        if given.pgf is None:
            raise NoClosedFormError("No formula is known for the probabilities of this law. Ask for its moments.")
        shift = given.low if self.case.signs(given.low) == Sign.NEGATIVE else sympy.S.Zero
        return coefficient(self.case, given.pgf * S**-shift, S, x - shift)

    def density(self, x: sympy.Expr) -> sympy.Expr:
        case, given = self.case, self.given
        if given.table is not None:
            return given.table.get(x, sympy.S.Zero) if x.is_number else self._listed(lambda v: case.holds(v, "==", x))
        if (self.discrete and x.is_number and not x.is_Integer) or case.holds(x, "<", given.low):
            return sympy.S.Zero
        value = sympy.S.Zero if case.holds(x, ">", given.high) else self.formula(x)
        return sympy.oo if value.has(sympy.zoo) and not (self.discrete or value.has(sympy.Piecewise)) else value

    def _listed(self, counts: Callable[[sympy.Expr], Any]) -> sympy.Expr:
        assert self.given.table is not None
        return sympy.Add(*(chance for value, chance in self.given.table.items() if counts(value)))

    def total(self, weight: Formula, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
        """The sum or integral of weight(x) times the density."""
        x = sympy.Dummy("x")
        if not self.discrete:
            return definite(self.case, weight(x) * self.formula(x), x, low, high)
        count = high - low + 1
        general = None if count.is_Integer and count <= _FEW_TERMS else self._general_term(x, count.is_Integer)
        if general is None:
            limits.check("series_terms", 50 * count, "Fifty times the number of terms that are worked out one by one")
            values = (high - step for step in range(count))
            return sympy.Add(*(weight(v) * self.case.resolved(self.formula(v)) for v in values))
        if general.has(sympy.Mod) and not count.is_infinite:
            return OpenSum.over(weight(x) * general, x, low, high)
        terms = pieces(self.case, general, x, low, high)
        parts = [summed(self.case, weight(x) * term, x, start, end) for start, end, term in terms]
        return sympy.oo if sympy.oo in parts else sympy.Add(*parts)

    def _general_term(self, x: sympy.Symbol, optional: bool) -> sympy.Expr | None:
        """The formula in a variable on which the case must not split. If `optional`, None unless it is a plain one."""
        try:
            term = self.formula(x) if self.given.density or not optional else None
        except NoClosedFormError:
            if optional:
                return None
            raise
        except Open as fork:
            if not fork.difference.has(x):
                raise
            if optional:
                return None
            raise NoClosedFormError("No formula is known for this sum. Give numbers for the counts in it.") from None
        return None if optional and term is not None and term.has(sympy.Mod, sympy.Sum) else term

    def _tail(self, x: sympy.Expr, upper: bool) -> sympy.Expr:
        case, given = self.case, self.given
        if given.table is not None:
            return self._listed(lambda v: case.holds(v, ">" if upper else "<=", x))
        x = sympy.floor(x) if self.discrete and x.is_number else x
        if case.holds(x, "<", given.low):
            below = sympy.S.Zero
        elif case.holds(x, ">=", given.high):
            below = given.mass
        elif given.above and (upper or not given.below):
            return given.above(x) if upper else 1 - given.above(x)
        else:
            below = given.below(x) if given.below else self._added_up(x)
        return 1 - below if upper else below

    def _added_up(self, x: sympy.Expr) -> sympy.Expr:
        """Many probabilities come fastest together, from the power series."""
        pgf, low, atom = self.given.pgf, self.given.low, self.given.atom
        if pgf is not None and pgf.free_symbols == {S} and (x - low).is_Integer and _FEW_TERMS < x - low < _MOST_TERMS:
            if (term := self._general_term(sympy.Dummy("x"), optional=True)) is None or term.is_Add:
                if self.numeric:
                    return series_term(pgf / (1 - S), S, int(x))
                if not pgf.has(sympy.Function):
                    shift = min(int(low), 0)
                    return sympy.Add(*expansion(pgf / S**shift, S, int(x) - shift + 1))
        return self.total(lambda _: sympy.S.One, low, x) + (atom if atom != 0 and self.case.holds(x, ">=") else 0)

    def below(self, x: sympy.Expr) -> sympy.Expr:
        return self._tail(x, upper=False)

    def above(self, x: sympy.Expr) -> sympy.Expr:
        return self._tail(x, upper=True)

    def expectation(self, f: Formula) -> sympy.Expr:
        """E[f(X)] over the finite values."""
        if self.given.table is not None:
            return sympy.Add(*(chance * f(value) for value, chance in self.given.table.items()))
        spread = self.total(f, self.given.low, self.given.high)
        return spread if self.given.atom == 0 or spread is sympy.oo else spread + self.given.atom * f(sympy.S.Zero)

    def moment(self, order: int) -> sympy.Expr:
        given = self.given
        if not order:
            return sympy.S.One
        if order == 1 and given.mean is not None:
            return given.mean
        if order == 2 and given.mean is not None and given.variance is not None:
            return sympy.oo if given.variance is sympy.oo else given.variance + given.mean**2
        if given.moment:
            return given.moment(order)
        if not self.case.holds(given.mass, "==", 1):
            return sympy.oo
        if given.pgf is None or given.table is not None:
            return self.expectation(lambda x: x**order)
        parts = taylor_at_one(self.case, given.pgf, S, order)
        if sympy.oo in parts:
            return sympy.oo
        return sympy.Add(*(stirling(order, j) * sympy.factorial(j) * part for j, part in enumerate(parts)))

    def variance(self) -> sympy.Expr:
        if self.given.variance is not None:
            return self.given.variance
        second = self.moment(2)
        return sympy.oo if is_undefined(second) else second - self.moment(1) ** 2

    def pgf(self, z: sympy.Expr, formal: bool = True) -> sympy.Expr:
        """E[z**X]. A `formal` one is the formula that holds where the series converges."""
        case, given = self.case, self.given
        if z == 1:
            return given.mass
        if z == 0 and given.density and case.holds(given.low, ">="):  # the formula may be 0/0
            return self.density(z)
        far = (z.is_number or not formal) and case.holds(z, "<", 0 if given.low is -sympy.oo else -1)
        if far and self.pgf(-z, formal) is sympy.oo:
            raise NoAnswerError(f"The series diverges at {as_text(z)}. It converges at -1 and 1.")
        if given.pgf_at:
            return given.pgf_at(z, formal)
        if given.pgf is not None:
            return given.pgf.xreplace({S: z}) if formal else value_at(case, given.pgf, S, z)
        if z == 0:
            return self.density(z) if case.holds(given.low, ">=") else sympy.oo
        if formal and given.high is sympy.oo and given.low is not -sympy.oo:
            inside = replace(self, case=case.assuming(Condition(S, ">"), Condition(1 - S, ">")))
            try:
                return inside.expectation(lambda x: S**x).xreplace({S: z})
            except Open as fork:
                if not fork.difference.has(S):
                    raise
        return self.expectation(lambda x: z**x)

    def mgf(self, s: sympy.Expr) -> sympy.Expr:
        if self.given.mgf:
            return self.given.mgf(s)
        return self.pgf(sympy.exp(s), formal=False) if self.discrete else self.expectation(lambda x: sympy.exp(s * x))
