"""Whether typed decimals are the true ones, rounded to the digits typed.

A formula with decimals is right if there are exact coefficients that make it the key, and each rounds to what was
typed. They are found by Gauss-Newton steps from the typed ones, to many more digits than anyone types.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import sympy

from symchain.algebra import balls
from symchain.algebra.decimals import decimal
from symchain.checking.points import INFINITIES, Point, at, estimate, holds, is_complex, is_undefined
from symchain.checking.scalars import compare
from symchain.checking.settings import Setting
from symchain.checking.verdicts import ROUNDED, Verdict, wrong
from symchain.checking.witnesses import key_at, shown
from symchain.syntax.answers import Reading

NEAR_MISSES = ("too-few-digits", "truncated", "last-digit")

_MOST_COEFFICIENTS, _MOST_STEPS = 16, 40
# What a program prints for a double is off in its last digit or two.
_DOUBLE_DIGITS, _DOUBLE_ERROR = range(16, 20), sympy.Rational(1, 10**15)
_BITS, _STEP_BITS, _FIT_BITS = 512, 200, 120
_UNFITTED = Verdict("undecided", "unfitted", "Yours is near the answer, but its decimals could not be matched with it.")


def digits_of(number: Decimal) -> int:
    """The significant digits, with the trailing zeros that were typed."""
    return 0 if number.is_zero() else len(number.as_tuple().digits)


def _exact(number: Decimal) -> sympy.Rational:
    return sympy.Rational(*number.as_integer_ratio())


def _unit(number: Decimal) -> sympy.Rational:
    return sympy.Integer(10) ** number.as_tuple().exponent


def _within(difference: sympy.Expr, bound: sympy.Expr) -> bool:
    """A tie counts, so 1/8 is both 0.12 and 0.13."""
    return all(holds(bound - side, "<") is not sympy.true for side in (difference, -difference))


def rounding_fault(typed: Decimal, true: sympy.Expr, setting: Setting, goes_on: bool = False) -> str | None:
    """None if `typed` stands for `true`, and else a reason. With `goes_on` it ended in dots, and may be cut short."""
    value, unit = _exact(typed), _unit(typed)
    if setting.rules.tolerance:
        return None if _within(value - true, setting.rules.tolerance * abs(true)) else "tolerance"
    cut = _within(value + unit / 2 - true, unit / 2) and value + unit != true
    goes_to = goes_on and str(typed).endswith("99") and value + unit == true  # 0.999... is 1
    printed = digits_of(typed) in _DOUBLE_DIGITS and _within(value - true, _DOUBLE_ERROR * abs(true))
    if _within(value - true, unit / 2) or (goes_on and cut) or goes_to or printed:
        return None if digits_of(typed) >= setting.rules.digits or value == true else "too-few-digits"
    if digits_of(typed) < max(setting.rules.digits, 2):
        return "different"
    return (
        "truncated"
        if cut
        else "last-digit"
        if digits_of(typed) > 2 and _within(value - true, 2 * unit)
        else "different"
    )


def _verdict(fault: str | None, yours: str, true: str, setting: Setting) -> Verdict:
    if fault is None and setting.rules.tolerance:
        return Verdict("rounded", "tolerance", "Correct, within the tolerance.")
    if fault is None:
        return ROUNDED
    hint = {
        "too-few-digits": f"{yours} has too few digits: give at least {setting.rules.digits} significant ones.",
        "truncated": f"{yours} is cut short, not rounded.",
        "last-digit": f"{yours} is close, but its last digit is off. Keep more digits until the end.",
        "tolerance": f"{yours} is not within the tolerance.",
    }.get(fault, f"{yours} is not right.")
    return wrong(fault, f"{hint} It should be {true}.", hint)


def rounded_number(reading: Reading, key: sympy.Expr, setting: Setting, goes_on: bool) -> Verdict | None:
    """For a lone number against a constant."""
    ((position, typed),) = reading.decimals
    if (
        key in INFINITIES
        or is_undefined(key)
        or is_complex(key)
        or (scale := reading.template({position: sympy.S.One})) == 0
    ):
        return None
    fault = rounding_fault(typed, key / scale, setting, goes_on)
    if fault == "too-few-digits" and "." not in reading.echo:  # 3 for 10/3 was not meant as a decimal
        fault = "different"
    if fault != "different":
        return _verdict(fault, reading.echo, (fault and _beside(key, typed)) or "", setting)
    if reading.echo.isdigit():
        return None
    yours = f"Yours is {reading.echo}"
    return wrong(fault, f"{yours}, and the answer is {_beside(key, typed)}.", f"{yours}, which is not right.")


def _beside(key: sympy.Expr, typed: Decimal) -> str:
    digits = min(digits_of(typed), 40) + 3
    if not key.is_Rational or key.is_Integer or "about" in shown(key):
        return shown(key, max(digits, 6))
    short = Decimal(str(decimal(key, digits)))
    return f"{shown(key)} = {short.normalize():g}" if _exact(short) == key else f"{shown(key)} ≈ {short:g}"


class _Slot(sympy.Dummy):
    """A coefficient whose value `balls.ball` reads from the symbol, so that a formula is built only once."""

    value: Any

    def ball(self) -> Any:
        return self.value


def rounded_formula(reading: Reading, key: sympy.Expr, setting: Setting) -> Verdict | None:
    """None unless the formula is near the key. A decimal with too few digits to be rounded, such as 0.5, is exact."""
    least = 1 if setting.rules.tolerance else setting.rules.digits
    typed = {position: number for position, number in reading.decimals if digits_of(number) >= least}
    constant = not key.free_symbols and not reading.value.free_symbols
    if constant and not setting.rules.tolerance and (len(reading.decimals) > 1 or re.search(r"[/^]", reading.echo)):
        # Two digits leave so much room that a wrong product, such as 0.25·0.75 for 0.19, would pass.
        typed = {position: number for position, number in typed.items() if digits_of(number) > 2}
    if not typed or reading.value.free_symbols - set(setting.region.symbols):
        return None
    slots, values = [_Slot() for _ in typed], list(typed.values())
    template = reading.template(dict(zip(typed, slots)))
    as_typed = dict(zip(slots, map(_exact, values)))
    template = template.replace(lambda node: node.is_Relational, lambda relation: relation.xreplace(as_typed))
    widths = [setting.rules.tolerance * _exact(number) or _unit(number) / 2 for number in values]
    with balls.precision(_BITS):
        samples = _samples(template, key, setting, 2 * len(slots) + 4)
        if not samples or _is_far(samples, slots, as_typed, [(1 if constant else 4) * w for w in widths]):
            return None
        if constant:
            return _rounded_constant(reading.value, key, setting)
        found = _fitted(samples, slots, as_typed, widths, setting) if len(slots) <= _MOST_COEFFICIENTS else _UNFITTED
    if not isinstance(found, list):
        return found
    for number, true in zip(values, found):
        if fault := rounding_fault(number, true, setting):
            return _verdict("coefficient" if fault == "different" else fault, f"The {number}", shown(true), setting)
    return _verdict(None, "", "", setting)


def _rounded_constant(value: sympy.Expr, key: sympy.Expr, setting: Setting) -> Verdict | None:
    """Such as 1 - 0.3679. Its terms could be traded against each other, so the total must have enough right digits."""
    size = abs(decimal(key, 15)) if key != 0 else None
    unit = sympy.Integer(10) ** (Decimal(str(size)).adjusted() + 1 - setting.rules.digits) if size else 0
    bound = setting.rules.tolerance * abs(key) or unit / 2
    return _verdict(None, "", "", setting) if _within(value - key, bound) else None


def _samples(template: sympy.Expr, key: sympy.Expr, setting: Setting, count: int) -> list[tuple[sympy.Expr, Any]]:
    """The formula in its coefficients alone, and the key's value, at points of every case that has some width."""
    found = []
    pieces = list(setting.whole.without_cases([key]))
    for part, (formula,) in pieces:
        outside = formula == 0 and len(pieces) > 1 and key.free_symbols & setting.arguments and not part.substituted
        for point in () if part.isolated or outside or is_undefined(formula) else part.sample()[:count]:
            there: Point = part.original(point)
            mine, theirs = at(template, there), key_at(formula, tuple(point.items()))
            if mine != theirs and not is_undefined(theirs):
                if (true := estimate(theirs)) is None or is_undefined(mine):
                    return []
                found.append((mine, true))
    return found


def _is_far(samples: Sequence[Any], slots: list[_Slot], typed: dict[Any, Any], widths: list[sympy.Expr]) -> bool:
    """Whether the key is proved to be out of reach, even if each coefficient is off by its width."""
    for slot, width in zip(slots, widths):
        slot.value = balls.ball(typed[slot]) + balls.ball(width) * balls.ball(-sympy.S.One).real.union(1)
    return any((mine := estimate(formula)) is not None and 0 not in mine - true for formula, true in samples)


def _fitted(
    samples: Sequence[Any], slots: list[_Slot], typed: dict[Any, Any], widths: list[sympy.Expr], setting: Setting
) -> list[sympy.Expr] | Verdict | None:
    """The exact coefficients, nearest to those typed if many would do; None if there are none nearby."""
    starts, scales = [balls.ball(typed[slot]).real for slot in slots], [balls.ball(width).real for width in widths]
    tiny = balls.BALLS.one / 2**_STEP_BITS

    def errors(offsets: list[Any]) -> list[Any]:
        for slot, start, scale, offset in zip(slots, starts, scales, offsets):
            slot.value = balls.ball(sympy.S.One) * (start + scale * offset).mid()
        found = [(balls.ball(formula) - true) / (abs(true).mid() or 1) for formula, true in samples]
        return [part.mid() for error in found for part in (error.real, error.imag)]

    offsets = [balls.BALLS.zero] * len(slots)
    enough = balls.ball(setting.rules.noise * 100).real.max(balls.BALLS.one / 2**_FIT_BITS)
    for _ in range(_MOST_STEPS):
        try:
            residual = errors(offsets)
            moved = (errors([x + tiny * (i == j) for j, x in enumerate(offsets)]) for i in range(len(slots)))
            if all(abs(error) < enough for error in residual):
                return [_fraction(start + scale * x) for start, scale, x in zip(starts, scales, offsets)]
            step = _least_squares(
                [[(b - a) / tiny for a, b in zip(residual, there)] for there in moved], residual, tiny
            )
        except (balls.Imprecise, ZeroDivisionError):
            return _UNFITTED
        if (longest := max(abs(x).mid() for x in step)) < 1e-12 * max(abs(error).mid() for error in residual):
            return None
        offsets = [(x - change / max(longest / 4, balls.BALLS.one)).mid() for x, change in zip(offsets, step)]
        if not all(abs(x) < 40 for x in offsets):
            return None
    return None if longest < 1e-3 else _UNFITTED


def _least_squares(slopes: list[list[Any]], residual: list[Any], damping: Any) -> list[Any]:
    """The shortest step that takes up most of the residual."""
    matrix = balls.BALLS.matrix(slopes).mid()
    normal = matrix * matrix.transpose()
    for i in range(len(slopes)):
        normal[i, i] += damping
    right = matrix * balls.BALLS.matrix([[error] for error in residual])
    return [x.mid() for x in normal.solve(right, algorithm="approx").entries()]


def _fraction(value: Any) -> sympy.Rational:
    """Without the last digits, so that a tie is seen to be one."""
    return _exact(Decimal(value.mid().str(24, radius=False)))


def judge_reading(
    reading: Reading, value: sympy.Expr, key: sympy.Expr, setting: Setting, goes_on: bool = False
) -> Verdict:
    """A typed formula against a key: exactly, and then as rounded."""
    verdict = compare(value, key, setting)
    if verdict.kind != "wrong" or not reading.decimals:
        return verdict
    if reading.is_lone_number and not setting.region.applied(key).free_symbols:
        rounded = rounded_number(reading, setting.region.applied(key), setting, goes_on)
    else:
        rounded = None if reading.is_lone_number or value != reading.value else rounded_formula(reading, key, setting)
    if rounded is None:
        return verdict
    return replace(rounded, counterexample=verdict.counterexample) if rounded.kind == "wrong" else rounded
