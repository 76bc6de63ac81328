"""A rate as a formula in the state `X`: what makes it positive at every state, and where it is zero."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import sympy

from symchain.algebra.cases import Case, explored
from symchain.algebra.conditions import Condition
from symchain.algebra.equalities import EmptyRegion, Unsolved
from symchain.algebra.forms import is_undefined, neat
from symchain.algebra.powerseries import polynomial_coefficients
from symchain.algebra.searches import searched
from symchain.algebra.signs import Sign
from symchain.algebra.terms import Piece, at, factors_in, is_rational, pieces, polynomial, sign_zones, varies
from symchain.countable.arguments import outer
from symchain.errors import ModelError, NoClosedFormError
from symchain.render.printers import as_text
from symchain.results.given import positivity
from symchain.results.laws import X

Run = tuple[sympy.Expr, sympy.Expr]  # the first and the last of some neighbouring states
_FEW_STATES = 40


def rate_at(case: Case, rate: sympy.Expr, state: sympy.Expr) -> sympy.Expr:
    value = case.resolved(case.applied(at(rate, X, state)))
    return value.replace(lambda part: part.is_Pow and part.base == 0, lambda _: sympy.S.Zero)  # n**a at 0, with a > 0


def with_valid(case: Case, rate: sympy.Expr, span: Run, what: str, weak: bool = False) -> Case:
    """The case in which the rate is positive wherever it is not identically zero; if `weak`, just not negative."""
    case = _with_thresholds(case, rate)
    for part, found in explored(case, lambda part: list(pieces(part, rate, X, *span))):
        assert isinstance(found, list)
        try:
            valid = before = part.assuming(*case.region.conditions)
        except EmptyRegion:
            continue
        for piece in found:
            if piece.high.has(sympy.floor, sympy.ceiling):
                raise NoClosedFormError(
                    f"{what} {as_text(outer(rate))} changes its formula at a state that is not a whole parameter. "
                    "Give that state a letter, as in 'max(0, K - n)', or give the parameters values."
                )
            valid = _Validation(valid, piece, f"{what} {as_text(outer(rate))}", weak).valid_case()
        case = case.assuming(*(c for c in valid.region.conditions if c not in before.region.conditions))
    return case


def _with_thresholds(case: Case, rate: sympy.Expr) -> Case:
    """A symbol that is compared with the state, as in min(n, c), is a positive whole number unless it is known."""
    pairs = (atom.args[:2] for atom in rate.atoms(sympy.Min, sympy.Max, sympy.core.relational.Relational))
    for gap in chain((a - b for a, b in pairs), (atom.args[0] for atom in rate.atoms(sympy.Abs))):
        rest = at(gap, X, 0)
        if gap.diff(X) in (1, -1) and len(rest.free_symbols) == 1 and not rest.free_symbols <= case.whole:
            (symbol,) = rest.free_symbols
            if rest.diff(symbol) in (1, -1) and symbol not in case.region.solved:
                case = Case.of(case.region, case.whole | {symbol})
                if case.signs(symbol) == Sign.ANY:
                    case = case.assuming(Condition(symbol, ">"))
    return case


def _factors(case: Case, formula: sympy.Expr) -> tuple[sympy.Expr, list[tuple[sympy.Expr, sympy.Expr]]]:
    """A constant, and the bases and exponents of what varies. Polynomials are irreducible."""
    rational, others = sympy.sift(sympy.Mul.make_args(formula), lambda f: is_rational(f, X), binary=True)
    constant, found = factors_in(case.applied(sympy.Mul(*rational)), X)
    powers = [(polynomial(parts, X), sympy.Integer(count)) for parts, count in found]
    return constant, [*powers, *(f.args if f.is_Pow else f.as_base_exp() for f in others)]


def _is_numeric(factor: sympy.Expr) -> bool:
    return is_rational(factor, X) and all(part.is_Rational for part in polynomial_coefficients(factor, X))


class _Validation:
    """Factors whose sign the case decides are set aside. Each of the rest must keep one sign on the range."""

    def __init__(self, case: Case, piece: Piece, what: str, weak: bool) -> None:
        self.case, self.what, self.weak = case, what, weak
        self.low, self.high, self.formula = piece
        self.ends = [end for end in (self.low, self.high) if not end.is_infinite]

    def valid_case(self) -> Case:
        if self.formula == 0:
            return self.case
        if self.low == self.high or not varies(self.formula, X):
            self._require(rate_at(self.case, self.formula, self.low), self.low if self.ends else None, self.weak)
            return self.case
        constant, factors = _factors(self.case, self.formula)
        numeric = sympy.S.One
        for base, exponent in factors:
            if not exponent.is_Integer:
                self._check_power(base, exponent)
            elif _is_numeric(base):
                numeric *= base**exponent
            else:
                constant *= self._sign(base, strict=bool(exponent < 0)) ** (exponent % 2)
        side, state = self._numeric_sign(numeric, constant)
        self._require(side * constant, state, self.weak)
        return self.case

    def _refuse(self, problem: str, state: sympy.Expr | None) -> ModelError:
        place = (
            ""
            if state is None
            else f" for large {'-' * (state is -sympy.oo)}n"
            if state.is_infinite
            else f" at n = {as_text(state)}"
        )
        later = state is not None and state != self.low and self.high is sympy.oo and "undefined" not in problem
        return ModelError(f"{self.what} {problem}{place}. Correct it{', or give a largest state' * later}.")

    def _require(self, value: sympy.Expr, state: sympy.Expr | None, weak: bool = False) -> None:
        if is_undefined(value):
            raise self._refuse("is undefined", state)
        try:
            self.case = self.case.assuming(*positivity(self.case.region, value, weak))
        except EmptyRegion:
            problem = "cannot be positive under the assumptions" if value.free_symbols else "is negative"
            raise self._refuse(problem, state) from None

    def _numeric_sign(self, value: sympy.Expr, constant: sympy.Expr) -> tuple[int, sympy.Expr | None]:
        """The one sign of a rational function with numbers for coefficients, and a state at which it has it."""
        seen: dict[int, sympy.Expr] = {}
        zones = sign_zones(self.case, value, X)
        for (start, sign), (cut, _) in zip(zones, [*zones[1:], (sympy.oo, None)]):
            if self._may_be_ordered(start, self.high) and self._may_be_ordered(self.low, cut - 1):
                state = start if start.is_finite and not self._may_be_ordered(start, self.low) else self.low
                if sign == Sign.ZERO and is_undefined(at(value, X, start)):
                    raise self._refuse("is undefined", start)
                seen.setdefault(sign.direction, state)
        seen.pop(0, None)
        if len(seen) == 2:
            raise self._refuse("is negative", seen[-(self.case.signs(constant).direction or next(iter(seen)))])
        return next(iter(seen.items()), (0, None))

    def _may_be_ordered(self, a: sympy.Expr, b: sympy.Expr) -> bool:
        return a is -sympy.oo or b is sympy.oo or self.case.signs(b - a) != Sign.NEGATIVE

    def _check_power(self, base: sympy.Expr, exponent: sympy.Expr) -> None:
        if not varies(base, X):
            return self._require(base, None)
        self.case = _Validation(self.case, Piece(self.low, self.high, base), self.what, False).valid_case()
        for end in self.ends:
            if at(base, X, end) == 0:
                if exponent.is_number and exponent < 0:
                    raise self._refuse("is undefined", end)
                self._require(at(exponent, X, end), end)

    def _signs_within(self, value: sympy.Expr) -> Sign:
        rooms = (room for room in (X - self.low, self.high - X) if not room.has(sympy.oo))
        with suppress(EmptyRegion, Unsolved):
            return self.case.assuming(*(Condition(room, ">=") for room in rooms)).signs(value)
        return Sign.ANY

    def _sign(self, factor: sympy.Expr, strict: bool) -> sympy.Expr:
        """A constant that has the sign of the factor on the range, once what that takes is assumed."""
        known = self._signs_within(factor)
        if known.direction and not (strict and Sign.ZERO in known):
            return sympy.Integer(known.direction)
        values = [value for value in self._witnesses(factor) if strict or value != 0]
        if 0 in values:
            raise self._refuse("is undefined", next(end for end in self.ends if at(factor, X, end) == 0))
        usual = [Condition(symbol, ">") for symbol in factor.free_symbols - {X}]
        natural = self.case.region.where(*usual) is not None
        for value in values[1:]:
            self._require(values[0] * value, self.high, self.weak and not strict)
        if natural and self.case.region.where(*usual) is None:  # as 1 - n/K would, by taking K to be negative
            raise self._refuse("is negative", self.high)
        return values[0]

    def _witnesses(self, factor: sympy.Expr) -> list[sympy.Expr]:
        """Constants that have one sign if the factor keeps its own. For a line or a few states that is also enough."""
        low, high = self.low, self.high
        if (high - low).is_Integer and high - low < _FEW_STATES and varies(factor.diff(X), X):
            return [at(factor, X, low + step) for step in range(high - low + 1)]
        if not is_rational(factor, X):
            alternates = any(power.base.is_negative for power in factor.atoms(sympy.Pow))
            if not self.ends or alternates or factor.has(sympy.floor, sympy.ceiling, sympy.Mod):
                raise self._undecided()
            return self._by_monotony(factor)
        parts = polynomial_coefficients(factor, X)
        far = [parts[-1] * sympy.sign(end) ** (len(parts) - 1) for end in (low, high) if end.is_infinite]
        near = list(self.ends or [sympy.S.Zero])
        if len(parts) > 2 and far:
            near += [near[0] + step * (-1 if high in self.ends else 1) for step in (1, 2)]
        elif len(parts) > 2 and (high - low).is_Integer:
            near.append((low + high) // 2)
        return [*(at(factor, X, state) for state in near), *far]

    def _by_monotony(self, factor: sympy.Expr) -> list[sympy.Expr]:
        """The values at the two ends, if the slope keeps its sign between them."""
        first, step = self.ends[0], 1 if self.ends[0] is self.low else -1
        early = [value for value in (at(factor, X, first + step * k) for k in range(3)) if value != 0]
        if self.case.signs(early[0]).direction >= 0:  # 1 - p**n says what p is only once it is taken to be positive
            with suppress(ModelError):
                self._require(early[0], first)
        slope = sympy.powsimp(sympy.factor_terms(factor.diff(X)))
        moving = [f for f in sympy.Mul.make_args(slope) if varies(f, X)]
        for base, exponent in (f.args if f.is_Pow else f.as_base_exp() for f in moving):
            if not varies(base, X):
                self._require(base, None)
            elif not (exponent.is_Integer and exponent.is_even) and not self._signs_within(base).direction:
                raise self._undecided()
        if len(self.ends) == 2:
            return [early[0], at(factor, X, self.high)]
        if self.case.signs(early[1] - early[0]).direction * self.case.signs(early[0]).direction > 0:
            return early[:1]
        far = searched(self.case.region, lambda f: sympy.limit(f, X, step * sympy.oo), factor)
        if far is None or far.has(sympy.Limit, sympy.AccumBounds) or (is_undefined(far) and not far.is_infinite):
            raise self._undecided()
        return [early[0], sympy.sign(far) if far.is_infinite else far]

    def _undecided(self) -> NoClosedFormError:
        return NoClosedFormError(
            f"{self.what} may be negative at some state: that could not be decided. "
            "Write it as a product of simple factors, or give its parameters values."
        )


def zero_runs(case: Case, rate: sympy.Expr, span: Run) -> Iterator[Run]:
    """The states at which a valid rate is zero, in rising order."""
    for low, high, formula in pieces(case, rate, X, *span):
        constant, factors = _factors(case, neat(case.region, formula) if is_rational(formula, X) else formula)
        if case.is_zero(constant):
            if case.holds(low, "<=", high):
                yield low, high
            continue
        zeros: list[sympy.Expr] = []
        for base, exponent in factors:
            if varies(base, X) and not (exponent.is_number and exponent < 0):
                zeros += [z for z in _zeros(case, base, (low, high)) if case.holds(low, "<=", z)]
        zeros = [zero for zero in dict.fromkeys(zeros) if case.holds(zero, "<=", high)]
        while zeros:
            zeros.remove(least := case.least(*zeros))
            yield least, least


def _zeros(case: Case, factor: sympy.Expr, span: Run) -> Iterator[sympy.Expr]:
    """A factor with parameters keeps its sign, so it can vanish only at an end."""
    if is_rational(factor, X):
        constant, found = factors_in(factor, X)
        if all(part.is_Rational for parts, _ in found for part in parts) and not case.is_zero(constant):
            roots = (-parts[0] / parts[1] for parts, count in found if len(parts) == 2 and count > 0)
            yield from (root for root in roots if root.is_Integer)
            return
    yield from (end for end in span if not end.is_infinite and case.is_zero(rate_at(case, factor, end)))
