"""The law of one random quantity, under SciPy's names."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.relations import Truth, describe
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_count, read_digits, read_values
from symchain.copies import twin
from symchain.errors import ModelError, NoAnswerError, SymchainError
from symchain.render.fitting import fitted
from symchain.render.printers import as_latex, as_text
from symchain.results.domain import Domain, restricted
from symchain.results.rounding import NeedsExact, approximated

_MOST_OPERATIONS_SHOWN = 400


class Distribution(ABC):
    """Arguments may be symbolic. A count then stands for a whole number, and a new symbol is taken not to be negative
    unless the law has negative values.

    A law may be defective, with its missing mass at infinity. Subclasses give the formulas from 0 on; `Law` is the one
    for any support.

    >>> sc.Queue(1, 3).stationary_distribution().mean()
    1/2
    """

    discrete: bool
    _domain: Domain
    _digits: int | None = None

    @abstractmethod
    def _density(self, x: sympy.Expr) -> sympy.Expr: ...

    @abstractmethod
    def _below(self, x: sympy.Expr) -> sympy.Expr: ...

    @abstractmethod
    def _above(self, x: sympy.Expr) -> sympy.Expr: ...

    @abstractmethod
    def _mass(self) -> sympy.Expr: ...

    @abstractmethod
    def _moment(self, order: int) -> sympy.Expr: ...

    @abstractmethod
    def _pgf(self, z: sympy.Expr) -> sympy.Expr: ...

    @abstractmethod
    def _mgf(self, s: sympy.Expr) -> sympy.Expr: ...

    @abstractmethod
    def _quantile(self, level: sympy.Expr) -> sympy.Expr: ...

    def _substituted(self, domain: Domain, substitute: Callable[[sympy.Expr], sympy.Expr]) -> Self:
        """The law with each of its values carried over, for a subclass that keeps `subs`."""
        raise NotImplementedError

    @abstractmethod
    def _parameters(self) -> set[sympy.Symbol]:
        """The symbols that the law depends on, which cannot also be its variable."""

    def _variance(self) -> sympy.Expr:
        second = self._moment(2)
        return second if second is sympy.oo else tidy(self._domain.region, second - self._moment(1) ** 2)

    def _deviation(self) -> sympy.Expr:
        return sympy.sqrt(self._variance())

    def _missing(self) -> sympy.Expr:
        return tidy(self._domain.region, 1 - self._mass())

    def _on_lattice(self, k: sympy.Expr) -> sympy.Expr:
        """The value itself, or one without mass in place of a number that is not whole."""
        return -sympy.S.One if k.is_number and not k.is_Integer else k

    def _on_balls(self) -> Self:
        """The same law with a way to compute numerically, for a subclass that has one."""
        raise NeedsExact

    def _answer(self, question: Callable[[Self], sympy.Expr]) -> sympy.Expr:
        if self._digits is None:
            return question(self)
        return approximated(lambda: question(self._on_balls()), lambda: question(self), self._digits)

    def _read(self, value: Any) -> sympy.Expr:
        (argument,) = read_values([value], self._domain.region.symbols, infinite=True)
        return argument

    def _on_support(self, value: Any, formula: Callable[[Self, sympy.Expr], sympy.Expr], before: int) -> sympy.Expr:
        """The formula from 0 on, and the constant `before` that."""
        x = self._read(value)
        check_variable(x, self._parameters(), self.discrete)
        counts = (symbol for symbol in x.free_symbols if not symbol.is_nonpositive)
        inside = restricted(Condition(x, ">=").to_sympy(), self._domain.ranging(counts).region)
        if inside is False:
            return self._answer(lambda _: sympy.Integer(before)) if self._digits is None else sympy.Float(before)
        result = self._answer(lambda law: formula(law, x))
        return result if inside is True else sympy.piecewise_fold(sympy.Piecewise((before, x < 0), (result, True)))

    def _stepped(self, value: Any) -> sympy.Expr:
        """A discrete law is constant between whole numbers."""
        x = self._read(value)
        return -sympy.S.One if x is -sympy.oo else sympy.floor(x) if self.discrete and x.is_number else x

    def pmf(self, k: Any) -> sympy.Expr:
        """P(X = k).

        >>> sc.Queue(1, 3).stationary_distribution().pmf("k")
        2/(3*3**k)
        """
        if not self.discrete:
            raise NoAnswerError("This law is continuous, and has no mass function. Call pdf.")
        return self._on_support(self._on_lattice(self._read(k)), type(self)._density, 0)

    def pdf(self, x: Any) -> sympy.Expr:
        """The density. It leaves out any mass at 0, which `cdf(0)` gives.

        >>> sc.Queue(1, 3).time_in_system().pdf("t")
        2*exp(-2*t)
        """
        if self.discrete:
            raise NoAnswerError("This law is discrete, and has no density. Call pmf.")
        x = self._read(x)
        return self._on_support(self._stepped(-sympy.oo) if x.is_infinite else x, type(self)._density, 0)

    def cdf(self, x: Any) -> sympy.Expr:
        """P(X ≤ x). At `oo` it is the probability that X is finite.

        >>> sc.Queue(1, 3).stationary_distribution().cdf(1)
        8/9
        """
        x = self._stepped(x)
        return self._answer(type(self)._mass) if x is sympy.oo else self._on_support(x, type(self)._below, 0)

    def sf(self, x: Any) -> sympy.Expr:
        """P(X > x).

        >>> sc.Queue(1, 3).stationary_distribution().sf(1)
        1/9
        """
        if (x := self._stepped(x)) is sympy.oo:
            return self._answer(lambda law: law._exactly(law._missing))
        return self._on_support(x, type(self)._above, 1)

    def _exactly(self, work: Callable[[], sympy.Expr]) -> sympy.Expr:
        """For arithmetic on finished values, in which floats would lose digits."""
        return work()

    def mean(self) -> sympy.Expr:
        """E[X]; `oo` if it diverges, or if the law is defective.

        >>> sc.Queue(1, 3).stationary_distribution().mean()
        1/2
        """
        return self.moment(1)

    def moment(self, order: Any) -> sympy.Expr:
        """E[X**order], for a whole order.

        >>> sc.Queue(1, 3).stationary_distribution().moment(2)
        1
        """
        count = read_count(order, "The order of a moment")
        return self._answer(lambda law: law._moment(count))

    def variance(self) -> sympy.Expr:
        """E[(X - E[X])²]; `oo` if the second moment is.

        >>> sc.Queue(1, 3).stationary_distribution().variance()
        3/4
        """
        return self._answer(type(self)._variance)

    var = variance

    def std(self) -> sympy.Expr:
        """The square root of the variance.

        >>> sc.Queue(1, 3).stationary_distribution().std()
        sqrt(3)/2
        """
        return self._answer(lambda law: law._exactly(law._deviation))

    def pgf(self, z: Any) -> sympy.Expr:
        """E[z**X] over the finite values. A formula in z holds within its radius of convergence, at least 1.

        >>> sc.Queue(1, 3).stationary_distribution().pgf("z")
        2/(3 - z)
        """
        if not self.discrete:
            raise NoAnswerError("This law is continuous, and has no probability generating function. Call mgf.")
        return self._answer(lambda law: law._exactly(lambda: law._pgf(self._free_argument(z))))

    def mgf(self, s: Any) -> sympy.Expr:
        """E[exp(s X)] over the finite values; `oo` where that diverges.

        >>> sc.Queue(1, 3).time_in_system().mgf("s")
        Piecewise((2/(2 - s), s < 2), (oo, True))
        """
        return self._answer(lambda law: law._exactly(lambda: law._mgf(self._free_argument(s))))

    def _free_argument(self, value: Any) -> sympy.Expr:
        (argument,) = read_values([value], self._domain.region.symbols)
        check_variable(argument, self._parameters(), whole=False)
        return argument

    def quantile(self, level: Any) -> sympy.Expr:
        """The least x with P(X ≤ x) ≥ level; `oo` if there is none.

        >>> sc.Queue(1, 3).stationary_distribution().quantile("95%")
        2
        """
        level = self._free_argument(level)
        if level.is_number and not 0 <= level <= 1:
            raise ModelError(f"The level is {as_text(level)}. It must lie between 0 and 1.")
        return self._quantile(level)

    ppf = quantile

    def median(self) -> sympy.Expr:
        """The quantile at 1/2.

        >>> sc.Queue(1, 3).time_in_system().median()
        log(2)/2
        """
        return self.quantile(sympy.S.Half)

    def to_sympy(self, name: str = "X") -> sympy.Expr:
        """The law as a random variable of `sympy.stats`.

        >>> sc.RandomWalk("1/2").at(1, 0).to_sympy("S")
        S
        """
        from symchain.results.variables import as_variable  # sympy.stats is slow to load

        return as_variable(self, name)

    def _support(self) -> tuple[sympy.Expr, sympy.Expr]:
        return sympy.S.Zero, sympy.oo

    @property
    def condition(self) -> Truth:
        """Where in the model's region the law exists: `True` if everywhere.

        >>> sc.Queue("lambda", "mu").stationary_distribution().condition
        lambda < mu
        """
        return self._domain.condition

    @property
    def assumptions(self) -> Any:
        """The region of the model that gave this law, as a SymPy condition.

        >>> sc.Queue("lambda", "mu").stationary_distribution().assumptions
        (lambda > 0) & (mu > 0)
        """
        return describe(self._domain.region)

    def subs(self, *values: Any, **named: Any) -> Self:
        """Give parameters values, all at once and by name. A value outside the region is refused.

        >>> sc.Queue("lambda", "mu").stationary_distribution().subs({"lambda": 1, "mu": 3}).mean()
        1/2
        """
        return self._substituted(*self._domain.substituted(values, named))

    def numeric(self, digits: int = 30) -> Self:
        """The same law, answering in floats that are right to this many digits.

        >>> sc.Queue(1, 3).stationary_distribution().numeric(5).pmf(0)
        0.66667
        """
        return twin(self, _digits=read_digits(digits))

    def _formula(self) -> tuple[sympy.Symbol, sympy.Expr | None]:
        taken = {symbol.name for symbol in self._domain.region.symbols}
        x = sympy.Symbol(next(letter for letter in ("kmjl" if self.discrete else "txyu") if letter not in taken))
        try:
            formula = self.pmf(x) if self.discrete else self.pdf(x)
        except SymchainError:
            return x, None
        return x, formula if sum(1 for _ in sympy.preorder_traversal(formula)) <= _MOST_OPERATIONS_SHOWN else None

    def latex(self) -> str:
        """The mass function or density for maths mode, or the mean if that has no short formula.

        >>> print(sc.Queue(1, 3).time_in_system().latex())
        f(t) = 2 e^{-2 t}
        """
        x, formula = self._formula()
        if formula is None:
            return r"\text{a law}" if (mean := self._plain_mean()) is None else f"E[X] = {fitted(mean)}"
        return (f"P(X = {as_latex(x)})" if self.discrete else f"f({as_latex(x)})") + f" = {fitted(formula)}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    def __repr__(self) -> str:
        x, formula = self._formula()
        facts = [] if formula is None else [f"{'pmf' if self.discrete else 'pdf'}({x}) = {as_text(formula)}"]
        facts += [] if (mean := self._plain_mean()) is None else [f"mean {as_text(mean)}"]
        return "Distribution" + " with " * bool(facts) + " and ".join(facts)

    def _plain_mean(self) -> sympy.Expr | None:
        """None if there is none to print."""
        try:
            mean = self.mean()
        except SymchainError:
            return None
        return None if mean.has(sympy.Integral) else mean


def check_variable(value: sympy.Expr, parameters: set[sympy.Symbol], whole: bool) -> None:
    """Refuse a variable that is also a parameter, and a count that would not be whole."""
    clashes = value.free_symbols & parameters
    if clashes and (whole or value.is_Symbol or any(symbol.name == "t" for symbol in clashes)):
        raise ModelError(
            f"{min(map(str, clashes))} is a parameter of the model, not a free variable. Use another letter."
        )
    if (
        whole
        and not value.xreplace(
            {symbol: sympy.Dummy(integer=True, nonnegative=True) for symbol in value.free_symbols}
        ).is_integer
    ):
        verb = "need not be" if value.free_symbols else "is not"
        raise ModelError(f"Steps are counted in whole numbers, but {as_text(value)} {verb} one.")
