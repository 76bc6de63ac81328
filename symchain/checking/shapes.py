"""The shapes that a key can have. Each knows what brackets and commas mean in an answer to it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy

from symchain.checking.conditions import judge_condition
from symchain.checking.formulas import judge_value
from symchain.checking.settings import Setting
from symchain.checking.states import (
    States,
    is_nothing,
    judge_classes,
    judge_path,
    judge_set,
    judge_state,
    misnamed,
    of_kind,
)
from symchain.checking.tables import judge_matrix, judge_vector
from symchain.checking.verdicts import Verdict, wrong
from symchain.errors import ParseError
from symchain.render.labels import label_text
from symchain.syntax import outlines

KINDS = {"positive recurrent", "null recurrent", "transient", "subcritical", "critical", "supercritical"}
"""The words of a classification."""

_PERIOD = re.compile(
    r"(?:1\W+(?:so )?)?aperiodic\)?(?:\W+(?:period|d)\W+1\)?)?"
    r"|(?:periodic,? |\w+ states? )?(?:with |ha(?:s|ve) )?period (?P<number>\d+)"
    r"|(?P<first>[2-9]|\d\d+)\W+periodic\)?",
    re.IGNORECASE,
)


class Shape(ABC):
    def values(self) -> Sequence[Any]:
        """The formulas and conditions in it."""
        return ()

    @abstractmethod
    def judge(self, answer: Any, setting: Setting) -> Verdict:
        """Raises `ParseError` or `LimitError` if the answer cannot be read."""

    def holding(self, values: Sequence[sympy.Expr]) -> Shape:
        """The same shape with other formulas."""
        raise NotImplementedError


@dataclass
class Value(Shape):
    value: sympy.Expr

    def values(self) -> Sequence[Any]:
        return [self.value]

    def holding(self, values: Sequence[sympy.Expr]) -> Shape:
        return Value(*values)

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        return judge_value(answer, self.value, setting)


@dataclass
class ForState(Value):
    """Which may be given among those for the other states, as in m₀ = 4, m₁ = 3."""

    states: States
    state: Hashable

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        several = outlines.results(outlines.concluded(answer)) if isinstance(answer, str) else []
        by_state = {self.states.find_indexed(name): equation for name, equation in several}
        if by_state and all(state in self.states.labels and state != self.state for state in by_state):
            told = f"Yours has no value for {label_text(self.state)}. Name the states as the question does."
            return Verdict("undecided", "several", told)
        if len(by_state) == len(several) and self.state in by_state:
            if (verdict := super().judge(by_state[self.state], setting)).reason != "unknown-name":
                return verdict
        return super().judge(answer, setting)


class Period(Value):
    """Which may be given in words."""

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        if isinstance(answer, str) and (said := _PERIOD.fullmatch(answer)):
            answer = said["number"] or said["first"] or "1"
        return super().judge(answer, setting)


@dataclass
class Claim(Shape):
    """Yes, no or a condition."""

    condition: Any
    quality: str = ""

    def values(self) -> Sequence[Any]:
        return [self.condition]

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        return judge_condition(answer, self.condition, setting, self.quality)


@dataclass
class Entries(Shape):
    """A vector or a mapping. A list by state may leave out a zero, or an entry that is `understood`."""

    states: States
    parts: Sequence[Shape]
    understood: frozenset[Hashable] = frozenset()

    def values(self) -> Sequence[Any]:
        return [value for part in self.parts for value in part.values()]

    def holding(self, values: Sequence[sympy.Expr]) -> Shape:
        return replace(self, parts=list(map(Value, values)))

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        def judge(state: Hashable, part: Shape, entry: Any) -> Verdict:
            if entry is not None:
                return part.judge(entry, setting)
            if isinstance(part, Value) and (part.value == 0 or state in self.understood):
                return part.judge(part.value, setting)
            return replace(wrong("missing", "Yours leaves it out."), reading="?")

        judges = [partial(judge, *pair) for pair in zip(self.states.labels, self.parts)]
        verdict = judge_vector(answer, self.states, judges, setting)
        if verdict.reason == "shape" and self.understood:
            with suppress(ParseError):
                if inner := self._inner().judge(answer, setting):
                    return inner._remarking("Yours leaves out the entries that need no working.")
        return verdict

    def _inner(self) -> Entries:
        pairs = zip(self.states.labels, self.parts)
        kept = {state: part for state, part in pairs if state not in self.understood and part.values() != [0]}
        return Entries(States(kept), list(kept.values()))


@dataclass
class Rows(Shape):
    rows: States
    columns: States
    table: Sequence[Sequence[sympy.Expr]]

    def values(self) -> Sequence[Any]:
        return [value for row in self.table for value in row]

    def holding(self, values: Sequence[sympy.Expr]) -> Shape:
        width = len(self.columns.labels)
        return replace(self, table=[values[start : start + width] for start in range(0, len(values), width)])

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        return judge_matrix(answer, self.rows, self.columns, self.table, setting)


@dataclass
class Labels(Shape):
    """A state, a set of them, a path or a list of classes."""

    key: Any
    states: States
    kind: str = ""
    """Of the states that are asked for, such as "transient", if that is known."""
    members: Mapping[str, frozenset[Hashable]] | None = None
    """The chain's states of each kind, if it is known."""

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        answer = re.sub(r",? \(?(?:because|since) .*", "", answer) if isinstance(answer, str) else answer
        if self.key in self.states.labels:
            return judge_state(of_kind(answer, "", self.states), self.key, self.states)
        if isinstance(self.key, frozenset):
            return self._of_its_kind(answer, judge_set)
        if self.key and all(isinstance(x, frozenset) and x not in self.states.labels for x in self.key):
            return self._of_its_kind(answer, judge_classes)
        return judge_path(answer, self.key, self.states)

    def _of_its_kind(self, answer: Any, judge: Callable[[Any, Any, States], Verdict]) -> Verdict:
        verdict = judge(of_kind(answer, self.kind, self.states), self.key, self.states)
        if verdict.correct and self.members and (fault := misnamed(answer, self.members, self.states)) is not None:
            return replace(fault, reading=verdict.reading)
        for kind in ("transient", "recurrent", "absorbing") if verdict.kind == "wrong" and not self.kind else ():
            if self.key and judge(of_kind(answer, kind, self.states), self.key, self.states):
                return Verdict("undecided", "several", f"Yours is right if the {kind} ones are asked for.")
        return verdict


@dataclass
class AnyOf(Shape):
    """Answers that tie, such as equally good actions. A wrong one is set beside the first."""

    choices: Sequence[Shape]
    complete: bool = True

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        verdicts = [choice.judge(answer, setting) for choice in self.choices]
        verdict = next(filter(None, verdicts), verdicts[0])
        if verdict.kind == "wrong" and not self.complete:
            return Verdict("undecided", "ties", "Too many answers tie for yours to be looked up.", verdict.reading)
        return verdict


@dataclass
class Listing(Shape):
    """A bare list of whole numbers or names, which may be a set of states or may be in order."""

    ordered: Shape
    members: Labels

    def values(self) -> Sequence[Any]:
        return self.ordered.values()

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        text = answer if isinstance(answer, str) else "{}" if isinstance(answer, frozenset) else "[]"
        if is_nothing(text) or re.fullmatch(r"(?:[^{}:=]*=)?\s*(?:\\left)?\\?\{[^:=]*\}", text):
            return self.members.judge(answer, setting)
        verdict = self.ordered.judge(answer, setting)
        if verdict.kind == "wrong" and not re.search(r"[(\[:=>→]", text):
            with suppress(ParseError):
                if self.members.judge(answer, setting).correct:
                    told = "Yours has the right members in another order. If they are a set, put them in braces."
                    return Verdict("undecided", "order-unknown", told, verdict.reading)
        return verdict
