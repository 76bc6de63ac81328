"""Whether one formula is another throughout a region: a proof, a witness, or neither."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import sympy

from symchain.algebra.relations import all_zero, describe
from symchain.algebra.signs import Sign
from symchain.checking.parts import Part, has_cases
from symchain.checking.points import (
    DEEP_BITS,
    INFINITIES,
    QUICK_BITS,
    Point,
    at,
    differ,
    is_complex,
    is_slow,
    is_undefined,
)
from symchain.checking.proofs import check_size, is_zero
from symchain.checking.settings import Setting
from symchain.checking.verdicts import EQUAL, UNPROVED, UNTRIED, Verdict, wrong
from symchain.checking.witnesses import at_a_glance, key_at, relevant, symbols_of, witness
from symchain.errors import SymchainError
from symchain.render.printers import as_text
from symchain.results.domain import assignments

_FIRST_POINTS, _MOST_SLOW_POINTS = 2, 8
_MOST_STEPS_LEFT_OUT = 3
_LEFT_OUT = {"special": "", "absent": ", where no answer exists", "support": ", where the answer is 0"}
_LEFT_OUT |= {"certain": ", where it is 1", "infinite": ", where it is infinite"}
_AS_PRECISE = Verdict("rounded", "numeric-key", "Correct, to the precision to which the answer is known.")


def compare(answer: sympy.Expr, key: sympy.Expr, setting: Setting) -> Verdict:
    if answer == key:
        return EQUAL
    setting = setting.including(symbols_of(answer))
    cased = _has_cases(key) or has_cases(answer)
    verdict = _by_cases(answer, key, setting) if cased else _plain(answer, key, setting.whole, setting)
    if verdict.kind != "exact" or not symbols_of(answer):
        return verdict
    if (cased or _has_roots(answer) or _has_roots(key)) and not answer.has(sympy.Piecewise):
        verdict = _checked_beyond(verdict, answer, key, setting)
    return verdict if cased else verdict._remarking(*_poles(answer, key, setting.whole))


_has_cases = lru_cache(maxsize=4096)(has_cases)


def _has_roots(value: sympy.Expr) -> bool:
    return any(not power.exp.is_Integer and power.base.free_symbols for power in value.atoms(sympy.Pow))


def _checked_beyond(verdict: Verdict, answer: sympy.Expr, key: sympy.Expr, setting: Setting) -> Verdict:
    """A key without a region may have been meant for negative values too."""
    if setting.beyond_guesses is None or key.has(sympy.Piecewise, sympy.Min, sympy.Max, sympy.KroneckerDelta):
        return verdict
    for point in setting.beyond_guesses.sample():
        mine, theirs = at(answer, point), at(key, point)
        if not any(is_undefined(x) or is_complex(x) for x in (mine, theirs)) and differ(mine, theirs):
            where = as_text(describe(setting.whole.region))
            told = f"Yours is right if {where}, but not at {assignments(point)}, and the question gives no range."
            return Verdict("undecided", "no-range", told)
    return verdict


def _plain(answer: sympy.Expr, key: sympy.Expr, part: Part, setting: Setting) -> Verdict:
    """For formulas without cases. Most wrong ones fail at the first point, and cost no algebra."""
    if answer == key:
        return EQUAL
    first = _tried(answer, key, part, part.sample(_FIRST_POINTS), QUICK_BITS, setting)
    if first.kind == "wrong":
        return first
    proved = False
    # A series up to ∞ is worked with only once it has been seen to converge.
    is_finite = not (answer.has(*INFINITIES) or key.has(*INFINITIES)) or (
        first is UNPROVED and not any(map(_is_infinite, (answer, key)))
    )
    if is_finite and not is_undefined(answer):
        try:
            proved = is_zero(answer - key, part)
        except ZeroDivisionError:
            return wrong("undefined", "Yours divides by zero wherever the assumptions hold.")
    if proved and (first is UNPROVED or not part.sample(_FIRST_POINTS)):
        return EQUAL
    points = part.sample()[: _MOST_SLOW_POINTS if is_slow(answer - key) else None]
    rest = _tried(answer, key, part, points, QUICK_BITS if proved else DEEP_BITS, setting)
    if rest.kind == "wrong":
        return rest
    return EQUAL if proved else _AS_PRECISE if rest is UNPROVED and setting.rules.noise else rest


def _is_infinite(value: sympy.Expr) -> bool:
    ranged = isinstance(value, sympy.Sum | sympy.Product | sympy.Integral)
    return value in INFINITIES or any(map(_is_infinite, value.args[:1] if ranged else value.args))


def _tried(
    answer: sympy.Expr, key: sympy.Expr, part: Part, points: Iterable[Point], bits: int, setting: Setting
) -> Verdict:
    verdict = UNTRIED
    for point in points:
        if point and not setting.rules.noise and (seen := at_a_glance(answer, key, part, point, bits)) is not None:
            if seen.kind == "wrong":
                return seen
            verdict = seen
            continue
        mine, theirs = at(answer, point), key_at(key, tuple(point.items()))
        if is_undefined(mine) or is_undefined(theirs):
            continue
        different = differ(mine, theirs, bits, setting.rules.noise)
        if different and (not theirs.is_number or not is_complex(theirs) or not key.free_symbols or key.has(sympy.I)):
            return witness(mine, theirs, relevant(part.original(point), answer, key, part))
        verdict = UNPROVED if different is False else verdict
    return verdict


def _poles(answer: sympy.Expr, key: sympy.Expr, part: Part) -> Iterator[str]:
    """Where a formula that cancels to the key is 0/0."""
    for place in sorted(_undefined_where(answer, part) - _undefined_where(key, part)):
        yield f"Yours leaves out the case {place}, where it is undefined."


def _undefined_where(value: sympy.Expr, part: Part) -> set[str]:
    divisors = (power.base for power in value.atoms(sympy.Pow) if power.exp.is_negative and power.base.free_symbols)
    return {place for divisor in divisors for place in _zeros(divisor, part)}


@lru_cache(maxsize=4096)
def _zeros(divisor: sympy.Expr, part: Part) -> tuple[str, ...]:
    with suppress(SymchainError, KeyError, ZeroDivisionError):
        if all(power.exp.is_Integer for power in divisor.atoms(sympy.Pow)) and not divisor.atoms(sympy.Function):
            check_size(divisor)
            element = part.region.element(divisor)
            if len(element.numerator) < 30 and Sign.ZERO in part.region.sign(element):
                places = sympy.Or.make_args(sympy.sympify(all_zero(part.region, [element])))
                return tuple(as_text(place) for place in places if place is not sympy.false)
    return ()


def _by_cases(answer: sympy.Expr, key: sympy.Expr, setting: Setting) -> Verdict:
    """A lone formula with a proviso, such as "for t > 0", is first tried without it, unless that is a law's support."""
    if answer.is_Piecewise and len(answer.args) == 1 and setting.variable not in answer.args[0].cond.free_symbols:
        bare = compare(answer.args[0].expr, key, setting)
        if bare.correct and bare.reason != "special-case":
            return bare
    found, left_out, matched = EQUAL, [], []
    for part, (mine, theirs) in setting.whole.without_cases([answer, key]):
        if is_undefined(theirs):
            left_out += [] if is_undefined(mine) else [(part, "absent", EQUAL)]
            continue
        verdict = (
            _missing(theirs, part, answer, key)
            if is_undefined(mine)
            else _in_part(mine, theirs, part, setting, answer, key)
        )
        if verdict.correct:
            matched += [part] * (theirs != 0)
        elif excuse := _excuse(is_undefined(mine), answer, theirs, part, setting):
            left_out.append((part, excuse, verdict))
            continue
        if verdict.kind == "wrong":
            return _explained(verdict, answer, key, setting)
        found = verdict if verdict.kind != "exact" and found.kind != "undecided" else found
    excused = [verdict for _, excuse, verdict in left_out if excuse != "absent"]
    whole_support = len(matched) > 1 and all(excuse != "special" for _, excuse, _ in left_out)
    if excused and not (whole_support or any(not part.isolated for part in matched)):
        return found if found.kind == "undecided" else min(excused, key=lambda verdict: verdict.kind != "wrong")
    steps = [
        v
        for part, excuse, v in left_out
        if excuse == "special" and len(part.fixed & part.counts) == len(part.fixed) > 0
    ]
    if len(steps) > _MOST_STEPS_LEFT_OUT and len(setting.counts) == 1:
        return steps[-1]
    if not left_out or not found.correct:
        return found
    return Verdict(found.kind, "special-case", found.explanation)._remarking(*_remarks(left_out, setting))


def _in_part(
    mine: sympy.Expr, theirs: sympy.Expr, part: Part, setting: Setting, answer: sympy.Expr, key: sympy.Expr
) -> Verdict:
    verdict = _plain(mine, theirs, part, setting)
    if verdict.reason == "undefined":
        return _missing(theirs, part, answer, key)
    if verdict.kind == "wrong":  # told again, with the symbols that chose the case
        for point in part.sample():
            a, b = at(mine, point), at(theirs, point)
            if not is_undefined(a) and not is_undefined(b) and differ(a, b, DEEP_BITS):
                return witness(a, b, relevant(part.original(point), answer, key, part))
    return verdict


def _missing(theirs: sympy.Expr, part: Part, answer: sympy.Expr, key: sympy.Expr) -> Verdict:
    for point in part.sample(_FIRST_POINTS):
        return witness(sympy.nan, at(theirs, point), relevant(part.original(point), answer, key, part))
    return UNTRIED


def _excuse(is_silent: bool, answer: sympy.Expr, theirs: sympy.Expr, part: Part, setting: Setting) -> str:
    """Why a formula need not hold on a part, if it need not. What a student says of a case must be true."""
    cases = answer.atoms(sympy.core.relational.Relational, sympy.KroneckerDelta)
    stated = set() if is_silent else {symbol for case in cases for symbol in case.free_symbols}
    new = {s for c in part.region.conditions if c not in setting.whole.region.conditions for s in c.symbols}
    if (
        theirs in setting.outside
        and not part.substituted
        and new & setting.arguments
        and not stated & setting.arguments
    ):
        return "support" if theirs == 0 else "certain"
    if theirs in INFINITIES and ((is_silent and cases) or new & setting.transformed - stated):
        return "infinite"
    if stated or setting.variable in part.fixed & part.counts:  # each of a law's masses counts
        return ""
    steps = [value for s, value in part.region.solved.items() if s in part.fixed & part.counts and value.is_Integer]
    return "special" if part.isolated and (is_silent or not any(steps)) else ""


def where(part: Part, setting: Setting) -> str:
    """What sets a part off from the whole region."""
    if fixed := {symbol: part.region.solved[symbol] for symbol in sorted(part.fixed, key=str)}:
        return assignments(fixed)
    known = set(sympy.And.make_args(describe(setting.whole.region)))
    conditions = [c for c in sympy.And.make_args(describe(part.region)) if c not in known]
    return as_text(sympy.And(*conditions, *(sympy.Eq(zero, 0) for zero in part.zeros)))


def _remarks(left_out: list[tuple[Part, str, Verdict]], setting: Setting) -> Iterator[str]:
    for excuse, words in _LEFT_OUT.items():
        if places := list(dict.fromkeys(where(part, setting) for part, reason, _ in left_out if reason == excuse)):
            yield f"Yours leaves out the case{'s' * (len(places) > 1)} {'; '.join(places)}{words}."


def _explained(verdict: Verdict, answer: sympy.Expr, key: sympy.Expr, setting: Setting) -> Verdict:
    """Says so if the formula is right in another case."""
    if key.has(sympy.Piecewise, sympy.Min, sympy.Max, sympy.Abs):
        for other, (mine, theirs) in setting.whole.without_cases([answer, key]):
            if not other.isolated and not other.substituted and not is_undefined(mine) and not is_undefined(theirs):
                if _plain(mine, theirs, other, setting).correct:
                    told = f"Yours is right where {where(other, setting)}, but not in every case. {verdict.explanation}"
                    hint = f"{verdict.hint} It is right for some values: say for which, and what holds for the others."
                    return wrong("missing-case", told, hint, verdict.counterexample)
    return verdict
