"""What the symbols of a question range over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import sympy

from symchain.algebra.conditions import Condition, cases_of
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.regions import Region
from symchain.caching import cached_property
from symchain.checking.parts import Part
from symchain.errors import SymchainError
from symchain.syntax import name_key
from symchain.syntax.answers import Vocabulary

_PROBABILITIES = {"p", "q"}
_TIMES = {"t", "s"}
_ARGUMENTS = {"t", "x", "y", "u"}
_COUNTS = {"n", "k"}
_MAY_COUNT = {"n", "k", "m", "i", "j", "l", "N", "K", "M"}
_RATES = {"lambda", "mu", "nu", "sigma"}
_COUNTING = (sympy.factorial, sympy.binomial, sympy.KroneckerDelta, sympy.Mod)


class Rules(NamedTuple):
    """How near a decimal must be."""

    digits: int
    tolerance: sympy.Expr
    noise: sympy.Expr
    """The relative error of a key that is in floats."""


@dataclass(frozen=True, eq=False)
class Setting:
    """A model's region says where its parameters lie. Any other symbol is `guessed` to have its usual range."""

    region: Region
    """Without the guesses."""
    counts: frozenset[sympy.Symbol]
    guessed: dict[sympy.Symbol, tuple[Condition, ...]]
    large: frozenset[sympy.Symbol]
    rules: Rules
    variable: sympy.Symbol | None = None
    """The argument of a law, if that is known."""
    outside: tuple[int, ...] = (0,)
    """The values that the key has outside a law's support."""
    _widened: dict[frozenset[sympy.Symbol], Setting] = field(default_factory=dict, init=False)

    @cached_property
    def whole(self) -> Part:
        region = self.region
        for conditions in self.guessed.values():
            narrowed = region.where(*conditions)
            region = narrowed if narrowed is not None and narrowed.solved == region.solved else region
        return Part(region, self.counts, self.large)

    @cached_property
    def beyond_guesses(self) -> Part | None:
        """The region without the guesses that nothing in the question bears out."""
        stated = {symbol for condition in self.region.conditions for symbol in condition.symbols}
        firm = {s: c for s, c in self.guessed.items() if s in stated | self.counts or _stem(s) in ("t", "lambda")}
        return replace(self, guessed=firm, large=frozenset()).whole if len(firm) < len(self.guessed) else None

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.region.symbols)

    @cached_property
    def arguments(self) -> frozenset[sympy.Symbol]:
        """The symbols that may be the argument of a law, which is zero outside its support."""
        return self.counts | {
            symbol for symbol in self.region.symbols if _stem(symbol) in _ARGUMENTS or symbol == self.variable
        }

    @cached_property
    def transformed(self) -> set[sympy.Symbol]:
        """The symbols that may be the argument of a generating function, which is given where it converges."""
        bounded = {symbol for condition in self.region.conditions for symbol in condition.symbols}
        return {symbol for symbol in self.region.symbols if symbol.name in ("s", "z", "theta")} - bounded

    def adopted(self, value: Any) -> Any:
        """With the key's own symbols, which are matched by name."""
        return value.xreplace(
            {s: self.vocabulary.meaning(s.name) for s in value.free_symbols if s.name in self.vocabulary}
        )

    @cached_property
    def fair(self) -> dict[sympy.Symbol, Setting]:
        """The symbols that are probabilities, each with the setting in which it is 1/2."""
        found, region = {}, self.whole.region
        for p in region.symbols:
            if p not in region.solved and region.decides(Condition(p * (1 - p), ">=")):
                with suppress(SymchainError):
                    found[p] = replace(self, region=region.narrowed([Condition(2 * p - 1, "==")]), guessed={})
        return found

    def including(self, symbols: Iterable[sympy.Symbol]) -> Setting:
        """With names that only the answer has."""
        strangers = frozenset(symbols).difference(self.region.symbols)
        if strangers and strangers not in self._widened:
            guessed = self.guessed | {symbol: _usual(symbol, ()) for symbol in sorted(strangers, key=str)}
            self._widened[strangers] = replace(self, region=self.region.including(strangers), guessed=guessed)
        return self._widened[strangers] if strangers else self


def setting_of(
    values: Sequence[Any], known: Region, assumed: Sequence[Condition], counts: Iterable[sympy.Symbol], rules: Rules
) -> Setting:
    """The setting of a key with these values, from a model whose region is `known`."""
    everything = sympy.Tuple(*{value for value in values if not value.is_Rational})
    region = known.including(everything.free_symbols).narrowed(assumed)
    exponents = {s for p in everything.atoms(sympy.Pow) for s in p.exp.free_symbols}
    counts = frozenset({*counts, *_counts(everything, exponents, region)}).intersection(region.symbols)
    guessed = {s: _usual(s, counts) for s in region.symbols if s not in known.symbols or s in counts}
    for symbol in _of_either_sign(everything, region, guessed) - counts:
        if _stem(symbol) not in _PROBABILITIES | _TIMES:
            guessed.pop(symbol, None)
    large = {
        s for s in region.symbols if (s in exponents and _stem(s) not in _TIMES) or _stem(s) in _RATES | _MAY_COUNT
    }
    return Setting(region, counts, guessed, frozenset(large), rules)


def _stem(symbol: sympy.Symbol) -> str:
    return name_key(symbol.name).rstrip("0123456789")


def _counts(everything: Any, exponents: set[sympy.Symbol], region: Region) -> Iterator[sympy.Symbol]:
    counted = {s for atom in everything.atoms(*_COUNTING) for s in atom.args[-1].free_symbols if atom.args[-1] == s}
    ends = (end for total in everything.atoms(sympy.Sum, sympy.Product) for limit in total.limits for end in limit[1:])
    counted |= {symbol for end in ends for symbol in end.free_symbols}
    counted |= {total.args[3] for total in everything.atoms(sympy.Expr) if getattr(total, "discrete", False)}
    used = exponents | {symbol for atom in everything.atoms(*_COUNTING) for symbol in atom.free_symbols}
    waves = {symbol for atom in everything.atoms(sympy.cos, sympy.sin) for symbol in atom.free_symbols}
    for symbol in region.symbols:
        stem = _stem(symbol)
        likely = stem == "n" or (symbol in used and stem in _MAY_COUNT) or (symbol in waves and stem in _COUNTS)
        if symbol.is_integer or symbol in counted or (likely and not region.decides(Condition(1 - symbol, ">="))):
            yield symbol


def _usual(symbol: sympy.Symbol, counts: Iterable[sympy.Symbol]) -> tuple[Condition, ...]:
    if symbol in counts or _stem(symbol) == "t":
        return (Condition(symbol, ">="),)
    return (Condition(symbol, ">"), *[Condition(1 - symbol, ">")] * (_stem(symbol) in _PROBABILITIES))


def _of_either_sign(
    everything: Any, region: Region, guessed: dict[sympy.Symbol, tuple[Condition, ...]]
) -> set[sympy.Symbol]:
    """The symbols for which the key itself has a case that the guesses would rule out."""
    found: set[sympy.Symbol] = set()
    atoms = everything.atoms(sympy.Abs, sympy.Min, sympy.Max, sympy.sign) if everything.has(*PIECEWISE) else ()
    sides = {r.lhs - r.rhs for r in everything.atoms(sympy.core.relational.Relational)}
    sides |= {condition.left for atom in atoms for _, conditions in cases_of(atom) for condition in conditions}
    usual = region.where(*(c for conditions in guessed.values() for c in conditions)) if sides and guessed else None
    for side in sides if usual else ():
        if side.free_symbols <= set(region.symbols) and not side.has(sympy.Mod, sympy.oo):
            try:
                if usual.sign_of(side).direction and not region.sign_of(side).direction:  # type: ignore[union-attr]
                    found |= side.free_symbols
            except SymchainError:
                continue
    return found
