"""The likely slip behind a wrong answer, or else the defining equation that it breaks."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any

import sympy

from symchain.caching import cached_property
from symchain.checking.equations import System, gives_away, sides_at, system_of
from symchain.checking.glances import roughly
from symchain.checking.points import at, differ, is_undefined
from symchain.checking.rounding import NEAR_MISSES
from symchain.checking.scalars import compare
from symchain.checking.settings import Setting
from symchain.checking.shapes import Entries, Rows, Shape, Value
from symchain.checking.slips import Slip, slips_of
from symchain.checking.verdicts import Verdict
from symchain.checking.witnesses import key_at, shown
from symchain.errors import SymchainError
from symchain.render.formulas import Equation
from symchain.render.labels import listing
from symchain.render.printers import as_text
from symchain.solutions import Derivation

_MOST_STATES_REORDERED, _MOST_ENTRIES = 6, 400
_LEAST_SOLUTIONS = ("hitting_probability", "extinction_probability", "mean_hitting_time", "return_probability")
_ROUNDING = sympy.Rational(1, 50)
_NEAR = 0.06  # the relative error of a decimal with two digits


class Diagnosis:
    """What each slip would give is worked out once, and at one point, so that few are tried in earnest."""

    def __init__(
        self, shape: Shape, setting: Setting, derivation: Derivation | None, read: Callable[[Any], Shape]
    ) -> None:
        self._shape, self._setting, self._derivation, self._read = shape, setting, derivation, read

    @cached_property
    def _slips(self) -> list[tuple[Slip, list[complex | None]]]:
        slips = slips_of(self._shape, self._setting, self._derivation, self._read)
        return [(slip, self._roughly(slip.shape.values())) for slip in slips]

    @cached_property
    def _key(self) -> list[complex | None]:
        return self._roughly(self._shape.values())

    def _roughly(self, values: Sequence[sympy.Expr]) -> list[complex | None]:
        return [roughly(value, self._setting.whole.sample(4)[-1]) for value in values]

    def of(self, answer: Any, verdict: Verdict) -> Verdict:
        entries = verdict.entries or (verdict,)
        typed = [entry.value for entry in entries]
        faults = {entry.reason for entry in entries if not entry.correct}
        if not isinstance(self._shape, Value | Entries | Rows) or len(self._shape.values()) > _MOST_ENTRIES:
            return verdict
        if faults <= {*NEAR_MISSES, "unknown-name", "brackets"} or (None in typed and verdict.reason != "shape"):
            return verdict
        mine = [] if None in typed else self._roughly(typed)
        near = _NEAR if re.search(r"[.%]|\de", verdict.reading) or verdict.reading.isdigit() else 1e-9
        for slip in self._candidates(typed, mine, near):
            with suppress(SymchainError):
                if slip.shape.judge(answer, self._setting).correct:
                    return _named(verdict, slip.reason, slip.told, slip.hint)
        if not mine or verdict.reason == "missing-case":
            return verdict
        found = self._at_one_half(typed, verdict)
        found = self._by_equations(entries, verdict) if found is None else found
        return verdict if found is None else found

    def _candidates(self, typed: list[Any], mine: list[complex | None], error: float) -> Iterator[Slip]:
        near = [slip for slip, values in self._slips if not mine or _are_near(mine, values, error)]
        yield from (slip for slip in near if slip.reason in ("right-eigenvector", "transposed", "jump-chain"))
        if len(mine) == len(self._key) > 1:
            yield from self._reordered(mine)
            yield from self._rescaled(typed)
        yield from near

    def _reordered(self, mine: list[complex | None]) -> Iterator[Slip]:
        shape, key = self._shape, self._key
        states = shape.states if isinstance(shape, Entries) else shape.rows  # type: ignore[attr-defined]
        size = len(states.labels)
        if isinstance(shape, Rows) and shape.rows.labels != shape.columns.labels:
            return
        for order in permutations(range(size)) if size <= _MOST_STATES_REORDERED else [range(size)[::-1]]:
            places = order if isinstance(shape, Entries) else [i * size + j for i in order for j in order]
            if None not in mine and len(places) == len(key) and _are_near(mine, [key[place] for place in places]):
                told = f"The entries are right, but in another order. The states are {listing(states.labels)}."
                values = [shape.values()[place] for place in places]
                yield Slip("order", told, "Check the order of the states.", shape.holding(values))

    def _rescaled(self, typed: list[sympy.Expr]) -> Iterator[Slip]:
        key = self._shape.values()
        if isinstance(self._shape, Entries) and self._sums_to_one:
            first = next(place for place, value in enumerate(key) if value != 0)
            for scale in dict.fromkeys((sympy.Add(*typed), typed[first] / key[first])):
                if scale != 0 and scale.is_finite is not False:
                    told = "The proportions are right, but the entries do not sum to 1: divide each by their sum."
                    shape = self._shape.holding([scale * value for value in key])
                    yield Slip("not-normalised", told, "What should the entries sum to?", shape)

    @cached_property
    def _sums_to_one(self) -> bool:
        return None not in self._key and abs(sum(x or 0 for x in self._key) - 1) < 1e-9

    def _at_one_half(self, typed: list[sympy.Expr], verdict: Verdict) -> Verdict | None:
        key = self._shape.values()
        for symbol, fair in self._setting.fair.items():
            if len(typed) == len(key) and any(value.has(symbol) for value in key):
                half = {symbol: sympy.S.Half}
                pairs = [(at(mine, half), at(true, half)) for mine, true in zip(typed, key)]
                if all(not is_undefined(a) and compare(a, b, fair).kind == "exact" for a, b in pairs):
                    told = f"Yours is right at {as_text(symbol)} = 1/2, but not in general."
                    return _named(verdict, "only-at-half", told, told)
        return None

    @cached_property
    def _system(self) -> System:
        return system_of(self._shape, self._derivation)

    def _by_equations(self, entries: Sequence[Verdict], verdict: Verdict) -> Verdict | None:
        """An entry that is right, or nearly, counts with its exact value, so that rounding breaks nothing."""
        equations, stand_ins = self._system
        faulty = {
            x: entry for x, entry in zip(stand_ins, entries) if not entry.correct and entry.reason not in NEAR_MISSES
        }
        if not equations or None in faulty or len(stand_ins) != len(entries):
            return None
        point = {**self._setting.whole.sample(1)[0], **(verdict.counterexample or {})}
        right = point | {x: key_at(value, tuple(point.items())) for x, value in zip(stand_ins, self._shape.values())}
        typed, tested = right | {x: at(entry.value, point) for x, entry in faulty.items()}, False
        for equation, first, last in equations:
            mine, true = (sides_at(first, last, given) for given in (typed, right))
            if mine and true and mine != true and compare(*true, self._setting).correct:
                if compare(*mine, self._setting).kind == "wrong":
                    return None if _is_rounding(entries, mine) else _broken(verdict, equation, mine)
                tested = True
        if tested and self._derivation and self._derivation.query in _LEAST_SOLUTIONS:
            told = "Yours solves the equations, but they have other solutions: take the least that is not negative."
            return _named(verdict, "wrong-root", told, "The equations have several solutions. Which one is meant?")
        return None


def _is_rounding(entries: Sequence[Verdict], sides: tuple[sympy.Expr, sympy.Expr]) -> bool:
    """Whether decimals miss an equation by so little that they may solve it."""
    return any("." in entry.reading for entry in entries) and differ(*sides, tolerance=_ROUNDING) is False


def _broken(verdict: Verdict, equation: Equation, sides: tuple[sympy.Expr, sympy.Expr]) -> Verdict:
    broken, hint = f"Yours does not satisfy {equation!r}", verdict.hint or verdict.explanation
    return replace(
        verdict,
        reason="equation",
        explanation=f"{verdict.explanation} {broken}: the sides are {shown(sides[0])} and {shown(sides[1])}.",
        hint=hint if gives_away(equation) else f"{hint} {broken}.",
    )


def _are_near(first: Sequence[complex | None], second: Sequence[complex | None], error: float = _NEAR) -> bool:
    pairs = ((a, b) for a, b in zip(first, second) if a is not None and b is not None)
    return len(first) == len(second) and all(abs(a - b) <= error * abs(b) + 1e-15 for a, b in pairs)


def _named(verdict: Verdict, reason: str, told: str, hint: str) -> Verdict:
    old = verdict.hint or verdict.explanation
    return replace(verdict, reason=reason, explanation=f"{told} {verdict.explanation}", hint=f"{old} {hint}")
