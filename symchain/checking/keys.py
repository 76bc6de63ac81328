"""A key with its rules, ready to judge any number of answers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.conditions import as_list, read_conditions
from symchain.algebra.regions import Region
from symchain.algebra.values import read_count, read_values
from symchain.caching import cached_property
from symchain.chains import ContinuousChain, MarkovChain
from symchain.chains.base import ChainBase
from symchain.checking.absence import Absent, Mixtures, denial
from symchain.checking.diagnosis import Diagnosis
from symchain.checking.expected import Reader
from symchain.checking.given import as_answer
from symchain.checking.points import INFINITIES
from symchain.checking.settings import Rules, Setting, setting_of
from symchain.checking.shapes import Entries, ForState, Labels, Shape, Value
from symchain.checking.states import States
from symchain.checking.verdicts import BLANK, EQUAL, FAILED, Verdict, is_blank, refused, wrong
from symchain.errors import LimitError, ModelError, NoAnswerError, ParseError
from symchain.results import Distribution, Matrix, Vector
from symchain.solutions import Derivation
from symchain.syntax import Scope, outlines
from symchain.syntax.displays import unfolded
from symchain.syntax.tokens import Unreadable

_WITH_TARGETS = ("hitting_probability", "mean_hitting_time")
_LONG_GAP = re.compile(r"\s{20,}")
_PRINTED_HEADING = re.compile(r"\A\w+Chain on .*\n")


def check(
    answer: Any,
    expected: Any,
    assume: Any = None,
    *,
    significant: int = 2,
    tolerance: Any = None,
    hint: bool = False,
    decimal_comma: bool = False,
) -> Verdict:
    """Judge an answer, as it was typed, against a value, a model's matrix or a `Derivation`.

    A decimal must be the true value rounded to the digits typed, of which `significant` are needed; or, with a
    relative `tolerance`, lie within that. With `hint` the verdict does not give the answer away. No answer raises an
    error; a key that cannot be used does.

    >>> check("p/(p + q)", "p", assume="p + q = 1").kind, check("0.33", "1/3").kind
    ('exact', 'rounded')
    >>> check("0.66", "2/3")
    wrong: 0.66 is cut short, not rounded. It should be 2/3 ≈ 0.66667. Read as 0.66.
    """
    return remembered(_Same(expected, assume, significant, tolerance, hint, decimal_comma)).check(answer)


class _Same:
    """Arguments that are equal if they are the same immutable values, so that a loop prepares its key once."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments
        self._marks = tuple(map(self._mark, arguments))

    @staticmethod
    def _mark(value: Any) -> Any:
        if isinstance(value, Derivation | Vector | Matrix | Distribution | ChainBase):
            return id(value)
        return (type(value), value) if isinstance(value, str | int | float | sympy.Basic | None) else object()

    def __hash__(self) -> int:
        return hash(self._marks)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self._marks == other._marks


@lru_cache(maxsize=64)
def remembered(same: _Same) -> Key:
    return Key(*same.arguments)


@dataclass(frozen=True, eq=False)
class Key:
    """The arguments of `check`, without the answer."""

    expected: Any
    assume: Any = None
    significant: int = 2
    tolerance: Any = None
    hint: bool = False
    decimal_comma: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Key, tuple(getattr(self, part.name) for part in fields(self))

    @property
    def derivation(self) -> Derivation | None:
        return self.expected if isinstance(self.expected, Derivation) else None

    @cached_property
    def result(self) -> Any:
        if self.derivation:
            return self.derivation.refusal or self.derivation.result
        return self.expected.matrix if isinstance(self.expected, ChainBase) else self.expected

    @cached_property
    def _known(self) -> Region:
        if isinstance(self.result, Vector | Matrix | Distribution):
            return self.result._domain.region
        return self.derivation.region if self.derivation else Region()

    def reader(self) -> Reader:
        model, query = (self.derivation.model, self.derivation.query) if self.derivation else (None, "")
        model = getattr(model, "chain", model)
        states = model.states if isinstance(model, ChainBase) else None
        return Reader(self._known.symbols, as_list(self.assume), states, query)

    @cached_property
    def prepared(self) -> tuple[Shape, Setting]:
        reader = self.reader()
        shape = self._shape(reader)
        assumed = as_list(self.assume)
        if isinstance(exists := getattr(self.result, "condition", None), sympy.And | sympy.core.relational.Relational):
            assumed += [part for part in sympy.And.make_args(exists) if part.is_Relational]
        values = shape.values()
        symbols = {symbol for value in values for symbol in value.free_symbols}
        conditions = read_conditions(assumed, Scope(assumed, [*self._known.symbols, *symbols]))
        domain = getattr(self.result, "_domain", None)
        counts = {s for time in domain.times for s in time.free_symbols} if domain and domain.whole_times else set()
        return shape, setting_of(values, self._known, conditions, counts, self._rules(reader.noise))

    def _shape(self, reader: Reader) -> Shape:
        solution = self.derivation
        if solution and solution.refusal and solution.query == "stationary_distribution":
            if isinstance(solution.model, MarkovChain | ContinuousChain):
                return Mixtures(solution.model._with(_digits=None).stationary_distributions())
        if self.result is None or isinstance(self.result, NoAnswerError):
            return Absent(re.sub(r"(?<=\.)\s+(?:(?:Call|Give|Use|Pass) |\w+\().*", "", str(self.result or "")))
        shape = reader.shape(self.result)
        if not solution or not isinstance(chain := solution.model, ChainBase):
            return shape
        if isinstance(shape, Labels):
            return replace(shape, members=_by_kind(chain))
        if solution.query in _WITH_TARGETS and isinstance(shape, Entries):
            targets = chain._kernel.states.positions(solution.arguments["target"])
            return replace(shape, understood=frozenset(chain._kernel.labels(targets)))
        state = solution.entry
        if state is None and "time" not in solution.arguments:
            state = solution.arguments.get("start", solution.arguments.get("state"))
        if type(shape) is Value and state in chain.states:
            return ForState(shape.value, States(chain.states), state)
        return shape

    def _rules(self, noise: sympy.Expr) -> Rules:
        if not (digits := read_count(self.significant, "significant")):
            raise ModelError("significant must be at least 1.")
        (tolerance,) = read_values([self.tolerance or 0])
        if not tolerance.is_Rational or not 0 <= tolerance < 1:
            raise ModelError(f"The tolerance is {self.tolerance}. It is relative: give a number such as 0.01 or '1%'.")
        return Rules(digits, tolerance, noise)

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return Diagnosis(*self.prepared, self.derivation, self.reader().shape)

    def ready(self) -> Key:
        """Raises a `SymchainError` if the key, an assumption or a setting cannot be used."""
        _ = self.prepared
        return self

    def check(self, answer: Any) -> Verdict:
        return list(self.verdicts(answer))[-1]

    def verdicts(self, answer: Any) -> Iterator[Verdict]:
        """The verdict and then, for a wrong answer, the same with its likely slip, which may take longer."""
        self.ready()
        verdict = guarded(lambda: self._judged(self.tidied(answer)), answer)
        yield verdict.as_hint() if self.hint else verdict
        if verdict.kind == "wrong":
            named = guarded(lambda: self._diagnosis.of(self.tidied(answer), verdict), answer)
            if named.kind == "wrong":
                yield named.as_hint() if self.hint else named

    def tidied(self, answer: Any) -> Any:
        if not isinstance(answer := as_answer(answer), str):
            return answer
        limits.check("answer_length", len(answer), f"An answer of {len(answer):,} characters")
        answer = _LONG_GAP.sub(lambda gap: "\n" if "\n" in gap[0] else "  ", _PRINTED_HEADING.sub("", answer))
        text = outlines.with_points(answer) if self.decimal_comma else answer
        return outlines.unwrapped(unfolded(text.strip().strip("$").strip()) if "\\begin" in text else text)

    def _judged(self, answer: Any) -> Verdict:
        shape, setting = self.prepared
        if answer is None or (isinstance(answer, str) and is_blank(answer)):
            return BLANK
        try:
            return shape.judge(answer, setting)
        except ParseError:
            if not (said := denial(answer)):
                raise
        if any(value in INFINITIES for value in shape.values()):
            return Verdict("undecided", "infinite", "If you mean that it is infinite, write ∞.", said)
        if shape.values() in ([sympy.nan], [sympy.false]):
            return replace(EQUAL, reading=said)
        return replace(wrong("exists", "It does exist, and is unique."), reading=said)


def _by_kind(chain: ChainBase) -> dict[str, frozenset[Any]]:
    kernel = chain._kernel
    lasting, passing = frozenset(kernel.labels(kernel.home)), frozenset(kernel.labels(kernel.transient))
    absorbing = frozenset(kernel.labels(i for i in kernel.home if not kernel.moves[i]))
    return {"recurrent": lasting, "closed": lasting, "transient": passing, "open": passing, "absorbing": absorbing}


def guarded(judge: Callable[[], Verdict], answer: Any) -> Verdict:
    """Whatever goes wrong with an answer becomes its verdict. That is never "wrong"."""
    try:
        return judge()
    except Unreadable as fault:
        start = answer.find(fault.text) if isinstance(answer, str) else -1
        if start < 0:
            return refused("syntax", re.sub(r" (?:\(character \d+\)|at character \d+)", "", str(fault)))
        told = re.sub(r"(?<=character )\d+", lambda place: str(int(place[0]) + start), str(fault))
        return replace(refused("syntax", told), position=start + fault.position)
    except LimitError as fault:
        return refused("too-large", re.sub(r"\s*(?:If that is intended)?, (?:or )?raise symchain\S*", "", str(fault)))
    except ParseError as fault:
        return refused("syntax", str(fault))
    except Exception:  # SymPy raises all sorts on formulas that no one would mean
        return FAILED
