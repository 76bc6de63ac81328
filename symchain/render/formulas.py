"""Mathematics in the order written, with nothing worked out: the sides of a worked solution's equations.

A part is a SymPy expression, a number, a `Grid`, a result with one, or another formula. Each formula has a value, so
that an equation on the page can be tested.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate
from typing import Any

import sympy

from symchain.render import layout
from symchain.render.grids import Grid
from symchain.render.names import Label, Name, filled
from symchain.render.printers import as_latex, as_text

Known = Mapping[Any, Any]
"""Values by `Name` or symbol. A template, such as "h_{#0}", may map to a function of the indices."""

RELATIONS = {"=": "=", "<": "<", ">": ">", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx"}


def part_of(value: Any) -> Any:
    if isinstance(value, int):
        return sympy.Integer(value)
    return value.grid() if hasattr(value, "grid") else value


def written(part: Any, latex: bool) -> str:
    if isinstance(part, Formula | Equation):
        return part.written(latex)
    if isinstance(part, Grid):
        return part.latex() if latex else "\n" + "".join(f"  {line}\n" for line in part.text().splitlines())
    return as_latex(part) if latex else as_text(part)


def value_of(part: Any, known: Known) -> Any:
    """A SymPy expression or matrix."""
    if isinstance(part, Formula):
        return part.value(known)
    part = part.to_sympy() if hasattr(part, "to_sympy") else sympy.sympify(part, strict=True)
    if isinstance(part, Name):
        if part in known:
            return value_of(known[part], known)
        if part.template in known:
            indices = (x.label if isinstance(x, Label) else value_of(x, known) for x in part.indices)
            return value_of(known[part.template](*indices), known)
    part = part.xreplace({inner: value_of(inner, known) for inner in part.atoms(Name) if inner is not part})
    return part.xreplace({symbol: known[symbol] for symbol in part.free_symbols if symbol in known})


def _bracketed(text: str, latex: bool) -> str:
    return rf"\left({text}\right)" if latex and re.search(r"\\(frac|begin|sum|binom)", text) else f"({text})"


@dataclass(frozen=True, repr=False)
class Formula:
    """`operation` gives the value from those of the parts, and `template` shows them, as in a `name`."""

    template: str
    operation: Callable[..., Any]
    parts: tuple[Any, ...]

    def written(self, latex: bool) -> str:
        return filled(self.template, [written(part, latex) for part in self.parts], latex)

    def value(self, known: Known) -> Any:
        return self.operation(*(value_of(part, known) for part in self.parts))

    def with_parts(self, parts: Sequence[Any]) -> Formula:
        return replace(self, parts=tuple(parts))

    def __repr__(self) -> str:
        return self.written(latex=False)


def formula(template: str, operation: Callable[..., Any], *parts: Any) -> Formula:
    r"""Such as `formula(r"\det(#0)", sympy.det, matrix)`. Use a named function, so that the result pickles."""
    return Formula(template, operation, tuple(map(part_of, parts)))


def _sum(*terms: Any) -> Any:
    return reduce(operator.add, terms)


def _product(*factors: Any) -> Any:
    return reduce(operator.mul, factors)


def _row(*entries: Any) -> Any:
    return sympy.ImmutableMatrix([entries])


class Plus(Formula):
    def signed_terms(self, latex: bool) -> list[str]:
        first, *rest = (written(term, latex) for term in self.parts)
        return [first, *(f"- {text[1:]}" if text[0] == "-" else f"+ {text}" for text in rest)]

    def written(self, latex: bool) -> str:
        return " ".join(self.signed_terms(latex))


class Times(Formula):
    def joined_factors(self, latex: bool) -> list[str]:
        if self.parts[0] == -1 and len(self.parts) > 1:
            first, *rest = Times("", _product, self.parts[1:]).joined_factors(latex)
            return [f"-{_bracketed(first, latex) if first[0] == '-' else first}", *rest]
        texts: list[str] = []
        for place, factor in enumerate(self.parts):
            text = written(factor, latex)
            slashed = (
                not latex
                and len(self.parts) > 1
                and not isinstance(factor, Name | Grid)
                and _outside_brackets(text, "/")
            )
            loose = is_sum(factor) or (place > 0 and text[0] == "-") or isinstance(factor, layout.RANGING)
            text = _bracketed(text, latex) if loose or slashed or isinstance(factor, sympy.Piecewise) else text
            dotted = place > 0 and (text[0].isdigit() or text.startswith(r"\frac") or isinstance(factor, Grid))
            texts.append(
                text if not place else f"·{text}" if not latex else rf"\cdot {text}" if dotted else rf"\, {text}"
            )
        return texts

    def written(self, latex: bool) -> str:
        return (" " if latex else "").join(self.joined_factors(latex))


class Over(Formula):
    def written(self, latex: bool) -> str:
        top, bottom = (written(part, latex) for part in self.parts)
        if latex:
            return rf"\frac{{{top}}}{{{bottom}}}"
        top = f"({top})" if _outside_brackets(top.removeprefix("-"), "+-/ΣΠ∫") else top
        return f"{top}/{bottom if _is_compact(self.parts[1]) or isinstance(self.parts[1], Name) else f'({bottom})'}"


class Power(Formula):
    def written(self, latex: bool) -> str:
        base, exponent = (written(part, latex) for part in self.parts)
        return filled("#0^{#1}", [base if _is_compact(self.parts[0]) else _bracketed(base, latex), exponent], latex)


class Row(Formula):
    def written(self, latex: bool) -> str:
        return _bracketed((r",\ " if latex else ", ").join(written(part, latex) for part in self.parts), latex)


class Verbatim(Formula):
    """What already has its own text and LaTeX, such as a model. Its parts are those two."""

    def written(self, latex: bool) -> str:
        return self.parts[latex]


def verbatim(text: str, latex: str) -> Formula:
    return Verbatim("", _row, (text, latex))


def _outside_brackets(text: str, signs: str) -> bool:
    depths = accumulate((c == "(") - (c == ")") for c in text)
    return any(c in signs and not depth for c, depth in zip(text, depths))


def is_sum(part: Any) -> bool:
    return isinstance(part, Plus) or (isinstance(part, sympy.Add) and layout.content(part) == 1)


def _is_compact(part: Any) -> bool:
    if not isinstance(part, sympy.Expr):
        return False
    return bool(part.is_Symbol or (part.is_Integer and part >= 0) or getattr(part, "is_compact", False))


def plus(*terms: Any) -> Any:
    """A sum in this order, without its zeros."""
    kept = tuple(
        part for term in map(part_of, terms) for part in (term.parts if isinstance(term, Plus) else [term]) if part != 0
    )
    return Plus("", _sum, kept) if len(kept) > 1 else kept[0] if kept else sympy.S.Zero


def minus(first: Any, *others: Any) -> Any:
    return plus(first, *(times(-1, other) for other in others))


def times(*factors: Any) -> Any:
    """A product in this order, without its ones."""
    kept = tuple(
        part
        for f in map(part_of, factors)
        for part in (f.parts if isinstance(f, Times) and f.parts[0] != -1 else [f])
        if part != 1
    )
    if sympy.S.Zero in kept and not any(isinstance(part, Grid) for part in kept):
        return sympy.S.Zero
    if len(kept) > 1 and kept[0] == -1 and isinstance(kept[1], sympy.Rational) and kept[1] > 0 and kept[1].q == 1:
        kept = (-kept[1], *kept[2:])
    elif len(kept) > 1 and isinstance(kept[0], sympy.Rational) and kept[0] < 0 and kept[0].q > 1:
        kept = (sympy.S.NegativeOne, -kept[0], *kept[1:])
    return Times("", _product, kept) if len(kept) > 1 else kept[0] if kept else sympy.S.One


def over(top: Any, bottom: Any) -> Any:
    return part_of(top) if bottom == 1 else Over("", operator.truediv, (part_of(top), part_of(bottom)))


def power(base: Any, exponent: Any) -> Any:
    return part_of(base) if exponent == 1 else Power("", operator.pow, (part_of(base), part_of(exponent)))


def row(*entries: Any) -> Formula:
    """A row vector, in brackets."""
    return Row("", _row, tuple(map(part_of, entries)))


@dataclass(frozen=True, repr=False)
class Equation:
    """Sides in a chain, with a relation between each two. `note` follows it, as in "for n ≥ 1"."""

    sides: tuple[Any, ...]
    relations: tuple[str, ...]
    note: tuple[Any, ...] = ()

    def written(self, latex: bool) -> str:
        first, *rest = (written(side, latex) for side in self.sides)
        signs = (RELATIONS[relation] if latex else relation for relation in self.relations)
        return first + "".join(f" {sign} {side}" for sign, side in zip(signs, rest))

    def __repr__(self) -> str:
        return self.written(latex=False)


def equation(*items: Any, note: Sequence[Any] = ()) -> Equation:
    """`equation(a, b, "<", 1)` is a = b < 1. A side that reads the same as the one before it is left out."""
    sides: list[Any] = []
    relations: list[str] = []
    relation = "="
    for item in map(part_of, items):
        if isinstance(item, str):
            relation = item
            continue
        if not sides or relation != "=" or not _read_alike(item, sides[-1]):
            relations += [relation] * bool(sides)
            sides.append(item)
        relation = "="
    return Equation(tuple(sides * (1 + (len(sides) == 1))), tuple(relations or "="), tuple(note))


def _read_alike(first: Any, second: Any) -> bool:
    if isinstance(first, Formula) == isinstance(second, Formula) or Grid in (type(first), type(second)):
        return bool(first == second)
    a, b = (re.sub(r"\\,|\s", "", written(side, latex=True)) for side in (first, second))
    return a == b
