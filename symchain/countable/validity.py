"""What makes a rate positive at every state. What is assumed is always enough for that."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import sympy

from symchain.algebra.cases import Case, explored
from symchain.algebra.conditions import Condition
from symchain.algebra.equalities import EmptyRegion, Unsolved
from symchain.algebra.forms import neat
from symchain.algebra.powerseries import polynomial_coefficients
from symchain.algebra.searches import searched
from symchain.algebra.signs import Sign
from symchain.algebra.terms import Piece, at, is_rational, pieces, sign_zones, varies
from symchain.algebra.values import is_undefined
from symchain.countable.arguments import outer
from symchain.countable.rates import Run, by_remainder, rate_at, rate_factors
from symchain.errors import ModelError, NoClosedFormError
from symchain.render.printers import as_text
from symchain.results.given import positivity
from symchain.results.laws import X

_FEW_STATES = 40


def with_valid(case: Case, rate: sympy.Expr, span: Run, what: str, weak: bool = False) -> Case:
    """The case in which the rate is positive wherever it is not identically zero; if `weak`, just not negative."""
    case = _with_thresholds(case, rate)
    for part, found in explored(case, lambda part: list(pieces(part, rate, X, *span))):
        assert isinstance(found, list)
        try:
            valid = before = part.assuming(*case.region.conditions)
        except EmptyRegion:
            continue
        for piece in chain.from_iterable(map(by_remainder, found)):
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


def _is_numeric(factor: sympy.Expr) -> bool:
    return is_rational(factor, X) and all(part.is_Rational for part in polynomial_coefficients(factor, X))


def _weights(parts: Sequence[sympy.Expr], low: sympy.Expr, high: sympy.Expr) -> list[sympy.Expr]:
    """A polynomial's coefficients in a basis that is positive between the ends: Taylor's at one, Bernstein's at two."""
    if low.is_infinite and high.is_infinite:
        return []
    above, below = (high - X, 1) if low.is_infinite else (low + X, 1) if high.is_infinite else (low + high * X, 1 + X)
    terms = (part * above**power * below ** (len(parts) - 1 - power) for power, part in enumerate(parts))
    return list(sympy.Poly(sympy.Add(*terms), X).coeffs())


class _Validation:
    """Factors whose sign the case decides are set aside. Each of the rest must keep one sign on the range."""

    def __init__(self, case: Case, piece: Piece, what: str, weak: bool) -> None:
        self.case, self.what, self.weak = case, what, weak
        self.low, self.high, self.formula = piece
        self.ends = [end for end in (self.low, self.high) if not end.is_infinite]

    def valid_case(self) -> Case:
        if self.formula == 0 or (not is_rational(self.formula, X) and neat(self.case.region, self.formula) == 0):
            return self.case
        if self.low == self.high or not varies(self.formula, X):
            self._require(rate_at(self.case, self.formula, self.low), self.low if self.ends else None, self.weak)
            return self.case
        for power in sorted(self.formula.atoms(sympy.Pow), key=str):
            for end in (end for end in self.ends if not power.exp.is_Integer and at(power.base, X, end) == 0):
                if power.exp.is_number and power.exp < 0:
                    raise self._refuse("is undefined", end)
                self._require(at(power.exp, X, end), end)
        constant, factors = rate_factors(self.case, self.formula)
        numeric = sympy.S.One
        for base, exponent in factors:
            if not exponent.is_Integer:
                self._check_power(base, exponent)
            elif _is_numeric(base):
                numeric *= base**exponent
            else:
                try:
                    constant *= self._sign(base, strict=bool(exponent < 0)) ** (exponent % 2)
                except ModelError:
                    if exponent % 2 or exponent < 0:
                        raise
                    raise NoClosedFormError(
                        f"{self.what} may be zero at some state: that could not be decided. Write it by cases."
                    ) from None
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

    def _signs_within(self, value: sympy.Expr) -> Sign:
        if not is_rational(value, X) and self._is_plainly_positive(value):
            return Sign.POSITIVE
        rooms = (room for room in (X - self.low, self.high - X) if not room.has(sympy.oo))
        with suppress(EmptyRegion, Unsolved):
            return self.case.assuming(*(Condition(room, ">=") for room in rooms)).signs(value)
        return Sign.ANY

    def _is_plainly_positive(self, value: sympy.Expr) -> bool:
        """By SymPy's rules for sums, products and functions of positive things."""
        if not self.ends:
            return False
        step, end = sympy.Dummy(integer=True, positive=True), self.ends[0]
        values = sympy.Tuple(at(value, X, end), at(value, X, end + step if end is self.low else end - step))
        return bool(searched(self.case.region, lambda pair: sympy.S(all(x.is_positive for x in pair)), values))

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
        weak = self.weak and not strict
        for value in values[1:]:
            self._require(values[0] * value, self.high, weak)
        if natural and self.case.region.where(*usual) is None:  # as 1 - n/K would, by taking K to be negative
            raise ModelError(
                f"{self.what} is negative or zero at some state, as {as_text(outer(factor))} changes sign there. "
                "Give a largest state, or say with assume= where it does."
            )
        if is_rational(factor, X) and varies(factor.diff(X), X) and not self._is_short:
            self._keep_between(factor, values[0], usual, weak)
        return values[0]

    @property
    def _is_short(self) -> bool:
        return bool((self.high - self.low).is_Integer and self.high - self.low < _FEW_STATES)

    def _keep_between(self, factor: sympy.Expr, side: sympy.Expr, usual: list[Condition], weak: bool) -> None:
        """Unless it is known, assume the first of some conditions that keeps a curve on its side at every state."""
        parts = polynomial_coefficients(factor, X)
        fixed = self.case.signs(side).direction
        side = sympy.Integer(fixed) if fixed else side
        weights = [neat(self.case.region, side * weight) for weight in _weights(parts, self.low, self.high)]

        def is_kept(case: Case) -> bool:
            if weights and all(case.signs(weight) in Sign.NONNEGATIVE for weight in weights):
                return True
            inside = _Validation(case, Piece(self.low + 1, self.high - 1, factor), self.what, weak)
            return inside._signs_within(side * factor) in (Sign.NONNEGATIVE if weak else Sign.POSITIVE)

        if is_kept(self.case):
            return
        with suppress(EmptyRegion, Unsolved):
            if is_kept(natural := self.case.assuming(*usual)):
                self.case = natural
                return
        no_root = [[4 * parts[0] * parts[2] - parts[1] ** 2]] if len(parts) == 3 else []
        for values in filter(None, [*no_root, weights]):
            with suppress(EmptyRegion, Unsolved):
                self.case = self.case.assuming(*(c for x in values for c in positivity(self.case.region, x, weak)))
                return
        raise self._undecided()

    def _witnesses(self, factor: sympy.Expr) -> list[sympy.Expr]:
        """Constants that have one sign if the factor keeps its own. For a line or a few states that is also enough."""
        low, high = self.low, self.high
        if self._is_short and varies(factor.diff(X), X):
            return [at(factor, X, low + step) for step in range(high - low + 1)]
        if not is_rational(factor, X):
            alternates = any(power.base.is_negative for power in factor.atoms(sympy.Pow))
            if not self.ends or alternates or factor.has(sympy.floor, sympy.ceiling, sympy.Mod):
                raise self._undecided()
            return self._by_monotony(factor)
        parts = polynomial_coefficients(factor, X)
        far = [parts[-1] * sympy.sign(end) ** (len(parts) - 1) for end in (low, high) if end.is_infinite]
        near = self.ends or [sympy.S.Zero]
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
