"""Textbook form for expressions with symbolic powers, factorials and sums.

`tidy` would multiply these out. Here each stands aside as a letter while the rest is reduced, and the shortest of a
few arrangements wins: as it was put together, as one fraction, or as one fraction in the base of its powers.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.equalities import linear_parameters
from symchain.algebra.fields import RationalFunctions, field_of
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.algebra.values import is_undefined

_MOST_LETTERS = 12
_MOST_SUMS = 2
_MOST_SIZE_TO_SPREAD = 120
_LETTERS = [sympy.Dummy(f"z{place:02}") for place in range(_MOST_LETTERS)]
_COUNTING = (sympy.binomial, sympy.RisingFactorial, sympy.factorial, sympy.gamma, sympy.lowergamma)
_BASE = sympy.Dummy("rho")


class _TooMany(Exception):
    """One fraction in so many letters would not be the shortest form."""


def _is_plain(value: sympy.Expr) -> bool:
    if value.is_Add or value.is_Mul:
        return all(map(_is_plain, value.args))
    if value.is_Pow:
        return bool(value.exp.is_Rational and abs(value.exp.p) <= 500 and _is_plain(value.base))
    return bool(value.is_Symbol or value.is_Rational or isinstance(value, sympy.CRootOf))


def size(value: sympy.Expr) -> float:
    """Roughly the ink that a formula takes."""
    if value.is_Rational:
        return 0.3 if value == -1 else 1 + (value.q > 1) + (abs(value.p) * value.q).bit_length() / 20
    return sum(map(size, value.args)) + value.is_Add if value.args else 1


def neat(region: Region, value: sympy.Expr) -> sympy.Expr:
    """The value in the shortest form found. Raises ZeroDivisionError if it divides by a hidden zero."""
    value = region.applied(value)
    return value if value.is_Atom or is_undefined(value) else _neat(region, value)


@lru_cache(maxsize=4096)
def _neat(region: Region, value: sympy.Expr) -> sympy.Expr:
    if _is_plain(value):
        return _without_leading_minus(tidy(region, value))
    kept = _as_assembled(region, value)
    if len(kept.atoms(sympy.Sum)) > _MOST_SUMS or _is_normalised(kept):  # one fraction would repeat or hide them
        return kept
    if not _has_mixed_sum(kept):
        return min([(size(kept), kept), *_in_the_base_alone(region, kept)], key=lambda pair: pair[0])[1]
    try:
        return min([(size(kept), kept), *_as_one_fraction(region, kept)], key=lambda pair: pair[0])[1]
    except _TooMany:
        return kept


def _is_normalised(value: sympy.Expr) -> bool:
    """Whether the value is a share of a total that has a series for a term, as Erlang's C is."""
    totals = (f.base for f in sympy.Mul.make_args(value) if f.is_Pow and f.exp == -1 and f.base.is_Add)
    return any(isinstance(term, sympy.Sum) for total in totals for term in total.args)


def _without_leading_minus(value: sympy.Expr) -> sympy.Expr:
    """The sign of a sum with a surd in it is not known to `tidy`."""
    if value.is_Mul and value.args[0].is_Rational and value.args[0] < 0:
        for factor in value.args:
            if factor.is_Add and any(not power.exp.is_Integer for power in factor.atoms(sympy.Pow)):
                return sympy.Mul(*(-f if f in (factor, value.args[0]) else f for f in value.args))
    return value


def _has_mixed_sum(value: sympy.Expr) -> bool:
    if value.is_Mul or (value.is_Pow and value.exp.is_Integer):
        return any(map(_has_mixed_sum, value.args))
    return value.is_Add and not _is_plain(value)


def _as_assembled(region: Region, value: sympy.Expr) -> sympy.Expr:
    """The plain parts are reduced, and powers of one base are gathered."""
    if _is_plain(value) or value.is_Atom:
        return neat(region, value)
    if value.is_Add:
        value = _collected(value)
    if value.is_Add or value.is_Mul:
        parts = [part if _is_plain(part) else _as_assembled(region, part) for part in value.args]
        plain, rest = sympy.sift(value.func.make_args(value.func(*parts)), _is_plain, binary=True)
        front = neat(region, value.func(*plain))
        return sympy.Add(front, *rest) if value.is_Add else _gathered(region, front, rest)
    if value.is_Pow and value.exp.is_Integer:
        return _as_assembled(region, value.base) ** value.exp
    if value.is_Pow and value.base == 0 and region.sign_of(value.exp) == Sign.POSITIVE:
        return value.base
    if value.is_Pow and isinstance(value.base, sympy.exp):
        return _as_assembled(region, sympy.exp(value.base.exp * value.exp))
    if value.is_Pow:
        return _base(region, value.base) ** _exponent(region, value.exp)
    if isinstance(value, sympy.binomial) and (gap := value.args[0] - value.args[1]).is_Integer and gap <= 1:
        if region.sign_of(value.args[0]) in Sign.NONNEGATIVE:
            return sympy.S.Zero if gap < 0 else value.args[0] ** gap
    if isinstance(value, sympy.Function) and all(isinstance(part, sympy.Expr) for part in value.args):
        return value.func(*(_argument(region, part, value) for part in value.args))
    return value


def _collected(total: sympy.Expr) -> sympy.Expr:
    """Terms that differ only by plain factors, as one."""
    groups: dict[sympy.Expr, list[sympy.Expr]] = {}
    for term in total.args:
        plain, rest = sympy.sift(sympy.Mul.make_args(term), _is_plain, binary=True)
        groups.setdefault(sympy.Mul(*rest), []).append(sympy.Mul(*plain))
    return sympy.Add(*(sympy.Add(*fronts) * rest for rest, fronts in groups.items()))


def _base(region: Region, value: sympy.Expr) -> sympy.Expr:
    """1 - a/b rather than (b - a)/b."""
    value = neat(region, value)
    if value.is_Mul and _is_plain(value) and not (rest := neat(region, value - 1)).has(sympy.Add):
        return 1 + rest
    return value


def _argument(region: Region, value: sympy.Expr, call: sympy.Expr) -> sympy.Expr:
    if isinstance(call, sympy.exp) or not _is_plain(value):
        return neat(region, value)
    short = _base(region, value)
    return min(short, sympy.expand(short), key=size) if isinstance(call, _COUNTING) else short


def _exponent(region: Region, value: sympy.Expr) -> sympy.Expr:
    return min(value, neat(region, value), key=size)


def _gathered(region: Region, front: sympy.Expr, factors: list[sympy.Expr]) -> sympy.Expr:
    """A product with one power of each base, which takes in what it can of the plain factor in front."""
    exponents: dict[sympy.Expr, sympy.Expr] = {}
    for factor in factors:
        base, exponent = factor.args if factor.is_Pow else factor.as_base_exp()
        if base not in exponents and _is_plain(base) and (inverse := _base(region, 1 / base)) in exponents:
            base, exponent = inverse, -exponent
        exponents[base] = _exponent(region, exponents[base] + exponent) if base in exponents else exponent
    powers = []
    for base, exponent in exponents.items():
        if isinstance(base, sympy.factorial) and exponent.is_Integer and not front.is_Rational:
            if (shorter := neat(region, front / (base.args[0] + 1) ** exponent)) == 1 or size(shorter) < size(front):
                if region.sign_of(base.args[0] + 1) == Sign.POSITIVE:
                    front, base = shorter, sympy.factorial(base.args[0] + 1)
        elif _is_plain(base) and front != 1 and not exponent.is_Rational:
            front, exponent = _absorbed(region, front, base, exponent)
        powers.append(_upright(region, base, exponent))
    return sympy.Mul(front, *powers)


def _absorbed(region: Region, front: sympy.Expr, base: sympy.Expr, exponent: sympy.Expr) -> tuple[sympy.Expr, ...]:
    """A base that may be zero is never divided by."""
    choices = [(neat(region, front / base**shift), exponent + shift) for shift in (0, 1, -1, 2)]
    present = set(front.as_powers_dict())

    def ink(pair: tuple[sympy.Expr, sympy.Expr]) -> float:
        """A longer exponent counts for little, if factors only went."""
        fewer = not base.is_number and all(f.is_number or f in present for f in pair[0].as_powers_dict())
        return (
            size(pair[0]) - (pair[0] == 1) + (size(pair[1]) - size(exponent)) * (0.4 if fewer else 2 - base.is_number)
        )

    best = min(choices, key=ink)
    if best != choices[0] and not base.is_number and Sign.ZERO in region.sign_of(base):
        if best == choices[2] or Sign.ZERO in region.sign_of(sympy.denom(best[0])):
            return choices[0]
    return best


def _upright(region: Region, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """(q/p)**k rather than (p/q)**(-k)."""
    negative = all(term.as_coeff_Mul()[0] < 0 for term in sympy.Add.make_args(exponent) if not term.is_Rational)
    if negative and not exponent.is_Rational and _is_plain(base) and sympy.denom(base) != 1:
        return _base(region, 1 / base) ** -exponent
    return base**exponent


class _Letters:
    """A letter for each thing that is not a rational function, so that related powers share one."""

    def __init__(self, region: Region, value: sympy.Expr) -> None:
        self._region = region
        self.meanings: dict[tuple[sympy.Expr, sympy.Expr], sympy.Symbol] = {}
        self._offsets: dict[sympy.Expr, sympy.Expr] = {}
        for call in value.atoms(sympy.factorial):
            offset, rest = call.args[0].as_coeff_Add()
            self._offsets[rest] = max(offset, self._offsets.get(rest, offset))
        self.formula = self._hidden(value)

    def _letter(self, base: sympy.Expr, unit: sympy.Expr = sympy.S.One) -> sympy.Expr:
        if (base, unit) not in self.meanings:
            if len(self.meanings) == _MOST_LETTERS:
                raise _TooMany
            self.meanings[base, unit] = _LETTERS[len(self.meanings)]
        return self.meanings[base, unit]

    def _hidden(self, value: sympy.Expr) -> sympy.Expr:
        if _is_plain(value):
            return value
        if value.is_Add or value.is_Mul:
            return value.func(*map(self._hidden, value.args))
        if value.is_Pow and value.exp.is_Integer and abs(value.exp) <= 20:
            return self._hidden(value.base) ** value.exp
        if isinstance(value, sympy.exp) or value is sympy.E:
            multiple, unit = value.as_base_exp()[1].as_coeff_Mul()
            opposite = neat(self._region, -unit)
            if (sympy.E, opposite / multiple.q) in self.meanings or (sympy.E, -opposite / multiple.q) in self.meanings:
                multiple, unit = -multiple, opposite
            if abs(multiple.p) > 20:
                return self._letter(value)
            return self._power(sympy.E, unit / multiple.q, multiple.p)
        if value.is_Pow and not value.exp.is_Rational and _is_plain(value.base):
            if self._region.sign_of(value.base) == Sign.POSITIVE:
                return self._split(value.base, value.exp)
        if isinstance(value, sympy.factorial):
            offset, rest = value.args[0].as_coeff_Add()
            if (gap := self._offsets[rest] - offset).is_Integer and gap <= 5:
                return self._letter(sympy.factorial(rest + offset + gap)) / sympy.rf(rest + offset + 1, gap)
        return self._letter(value)

    def _power(self, base: sympy.Expr, unit: sympy.Expr, count: int) -> sympy.Expr:
        if (base, -unit) in self.meanings or ((base, unit) not in self.meanings and count < 0 and base is sympy.E):
            unit, count = -unit, -count
        return self._letter(base, unit) ** count

    def _split(self, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        if (inverse := _base(self._region, 1 / base)) in {known for known, _ in self.meanings}:
            base, exponent = inverse, -exponent
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(sympy.expand_mul(exponent))]
        if any(abs(multiple.p) > 20 for multiple, _ in terms):
            return self._letter(base**exponent)
        return sympy.Mul(*(base**m if unit == 1 else self._power(base, unit / m.q, m.p) for m, unit in terms))

    def bounds(self) -> Iterator[Condition]:
        """On which side of 1 each letter lies. They only decide whether a factor is written 1 - x or x - 1."""
        for (base, unit), letter in self.meanings.items():
            growth = unit if base is sympy.E else (base - 1) * unit
            large = unit == 1 or (_is_plain(growth) and _inside(self._region).sign_of(growth).direction > 0)
            yield from [Condition(letter - 1, ">")] if large else [Condition(letter, ">"), Condition(1 - letter, ">")]

    def shown(self, formula: sympy.Expr, renamed: dict[sympy.Expr, sympy.Expr]) -> sympy.Expr:
        powers = {letter: renamed.get(base, base) ** unit for (base, unit), letter in self.meanings.items()}
        return formula.xreplace(powers)


@lru_cache(maxsize=512)
def _inside(region: Region) -> Region:
    """Without the faces, which are what a region costs. It tells as well which way round to write a factor."""
    strict = (Condition(c.left, ">", c.right) if c.relation == ">=" else c for c in region.conditions)
    return Region().including(region.symbols).where(*strict) or region


def _as_one_fraction(region: Region, value: sympy.Expr) -> Iterator[tuple[float, sympy.Expr]]:
    letters = _Letters(region, value)
    wider = _inside(region).narrowed(letters.bounds())
    fraction = tidy(wider, letters.formula)
    flat = _as_assembled(region, letters.shown(fraction, {}))
    yield size(flat), flat
    if not sympy.denom(fraction).has(*_LETTERS) and size(flat) < _MOST_SIZE_TO_SPREAD:
        terms = sympy.Poly(fraction, *letters.meanings.values()).terms()
        spread = sympy.Add(*(sympy.Mul(c, *map(sympy.Pow, letters.meanings.values(), m)) for m, c in terms))
        spread = _as_assembled(region, letters.shown(spread, {}))
        yield size(spread) + 2, spread
    yield from _in_the_base(region, letters, wider)


def _in_the_base_alone(region: Region, value: sympy.Expr) -> Iterator[tuple[float, sympy.Expr]]:
    """(1 - a/b)(a/b)**n, for a product."""
    if value.is_Mul and any(f.is_Pow and f.base.is_Mul and not f.exp.is_Rational for f in value.args):
        if len(value.args) <= _MOST_LETTERS // 3 and all(len(f.free_symbols) <= 3 for f in value.args):
            letters = _Letters(region, value)
            yield from _in_the_base(region, letters, _inside(region).narrowed(letters.bounds()))


def _in_the_base(region: Region, letters: _Letters, wider: Region) -> Iterator[tuple[float, sympy.Expr]]:
    """With the one base of the powers as a variable, which is how 1 - (a/b)**(n + 1) comes about."""
    bases = {base for base, unit in letters.meanings if unit != 1 and base.free_symbols and not base.is_Symbol}
    if len(bases) != 1 or _BASE in region.symbols:
        return
    (base,) = bases
    field = field_of([base, _BASE])
    assert isinstance(field, RationalFunctions)
    choices = [c for c in linear_parameters(field, field.element(base - _BASE).numerator) if c[0] != _BASE]
    if not choices:
        return
    symbol, constant, slope = choices[0]
    formula = letters.formula.xreplace({symbol: field.expression(field.fraction(-constant, slope))})
    side = Condition(_BASE - 1 if region.sign_of(base - 1).direction > 0 else 1 - _BASE, ">")
    bounds = [Condition(_BASE, ">"), side]
    short = _as_assembled(region.narrowed(bounds), letters.shown(tidy(wider.narrowed(bounds), formula), {base: _BASE}))
    result = short.xreplace({_BASE: base})
    if base.has(sympy.Add) or short.free_symbols & base.free_symbols:
        plain, rest = sympy.sift(sympy.Mul.make_args(result), _is_plain, binary=True)
        result = _gathered(region, neat(region, sympy.Mul(*plain)), rest)
        yield size(result) - 2, result
    else:
        yield size(short), result
