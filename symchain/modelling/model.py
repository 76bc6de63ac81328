"""The base of every model, and the decorators that mark a question to one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import sympy

from symchain.algebra.regions import Region
from symchain.algebra.relations import describe
from symchain.algebra.values import read_digits
from symchain.caching import cached_property
from symchain.copies import twin
from symchain.errors import ModelError, NoAnswerError, SymchainError, require_numbers
from symchain.modelling.edges import agrees, refusal
from symchain.modelling.inference import Edge
from symchain.render.printers import as_text
from symchain.results.domain import assignments
from symchain.results.rounding import approximated, rounded

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
AnyModel = TypeVar("AnyModel", bound="Model")
Query = Callable[Concatenate[AnyModel, Arguments], Answer]


def query(method: Query[AnyModel, Arguments, Answer]) -> Query[AnyModel, Arguments, Answer]:
    """Marks a question to a model. It is answered exactly, and then rounded if the model is numeric."""
    return _marked(method, on_balls_first=False)


def heavy_query(method: Query[AnyModel, Arguments, Answer]) -> Query[AnyModel, Arguments, Answer]:
    """Marks a question that a numeric model first tries in ball arithmetic, on its twin from `_on_balls`."""
    return _marked(method, on_balls_first=True)


def _marked(method: Any, on_balls_first: bool) -> Any:
    @wraps(method)
    def answered(model: Model, /, *args: Any, **kwargs: Any) -> Any:
        if model._edges or model._digits:  # the method may run several times, and an iterator can be read only once
            args = tuple(map(_reusable, args))
            kwargs = {name: _reusable(value) for name, value in kwargs.items()}
        if digits := model._digits:
            exactly = partial(method, model, *args, **kwargs)
            if not on_balls_first:
                return rounded(exactly(), digits)
            return approximated(lambda: method(model._on_balls(digits), *args, **kwargs), exactly, digits)
        answer = method(model, *args, **kwargs)
        for edge in model._edges:
            try:
                there = model._on_edge(edge)
                same = agrees(answer, answered(there, *args, **kwargs), there._region)
            except SymchainError:
                same = False
            if not same:
                raise NoAnswerError(refusal(method.__name__, edge))
        return answer

    return answered


def _reusable(argument: Any) -> Any:
    return list(argument) if isinstance(argument, Iterator) else argument


class Model(ABC):
    """A process with parameters. It is immutable, and its answers hold on the whole of `assumptions`."""

    _edges: Sequence[Edge] = ()
    _digits: int | None = None

    @property
    @abstractmethod
    def _region(self) -> Region: ...

    @abstractmethod
    def _rebuilt(self, values: Mapping[sympy.Symbol, sympy.Expr], edge: Edge) -> Self:
        """The model built anew with these values, and with the conditions of `edge` assumed."""

    @abstractmethod
    def latex(self) -> str:
        """The model's definition, for maths mode."""

    def _on_balls(self, digits: int) -> Self:
        """The twin that computes in balls, for a model with a `heavy_query`."""
        raise NotImplementedError

    def _unvalued(self) -> set[sympy.Symbol]:
        """The parameters that `numeric` needs values for."""
        return set(self.parameters)

    def _with(self, **changes: Any) -> Self:
        return twin(self, **changes)

    def _on_edge(self, edge: Edge) -> Self:
        known = vars(self).setdefault("_edge_models", {})
        if edge not in known:
            known[edge] = self._rebuilt({}, edge)
        return known[edge]

    def _scope_note(self) -> str:
        """What follows the model's name when it is printed."""
        region = "" if self.assumptions is sympy.true else f", for {as_text(self.assumptions)}"
        return region + (f", to {self._digits} digits" if self._digits else "")

    def __repr__(self) -> str:
        return type(self).__name__ + self._scope_note()

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    @property
    def parameters(self) -> list[sympy.Symbol]:
        """The symbols that have no value yet, by name."""
        region = self._region
        return [symbol for symbol in region.symbols if region.applied(symbol).free_symbols]

    @cached_property
    def assumptions(self) -> Any:
        """The region on which answers hold, as a SymPy condition.

        >>> sc.pretty(MarkovChain([["1 - p", "p"], [1, 0]]).assumptions)
        '0 < p < 1'
        """
        return describe(self._region)

    def subs(self, *values: Any, **named: Any) -> Self:
        """The model built anew with values for parameters, matched by name. Its classes may differ.

        >>> MarkovChain([["1 - p", "p"], [1, 0]]).subs(p=0).absorbing_states()
        [0]
        """
        given = self._region.read_substitution(values, named)
        try:
            return self._rebuilt(given, ())._with(_digits=self._digits)
        except ModelError as error:
            raise ModelError(f"At {assignments(given)}: {error}") from None

    def numeric(self, digits: int = 30) -> Self:
        """The same model, answering in SymPy floats that are right to this many digits.

        >>> ContinuousChain([[-1, 1, 0], [1, -3, 2], [0, 5, -5]]).numeric(10).mixing_time("1/100")
        2.488752921
        """
        require_numbers(self._unvalued(), "A numeric model")
        return self._with(_digits=read_digits(digits), _edges=[])
