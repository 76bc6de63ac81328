"""A typed answer against a single value: its name and working, its ambiguities, and letters that are not the key's."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import sympy

from symchain.algebra.searches import bounded
from symchain.checking.points import written_out
from symchain.checking.roots import with_roots
from symchain.checking.rounding import NEAR_MISSES, judge_reading
from symchain.checking.scalars import compare
from symchain.checking.settings import Setting
from symchain.checking.units import conversions, split_unit
from symchain.checking.verdicts import FAILED, Verdict, refused, worst
from symchain.checking.witnesses import symbols_of
from symchain.errors import ParseError, SymchainError
from symchain.formats.looks import size_of
from symchain.render.printers import as_text
from symchain.syntax import name_key, outlines
from symchain.syntax.answers import Reading, Vocabulary
from symchain.syntax.matrices import split_outside
from symchain.syntax.phrases import DOTS
from symchain.syntax.tokens import unreadable

_DOTS = re.compile(rf"(?<=\d)\s?{DOTS}(?=\s*\\?%?$)")
_AMOUNT = r"[\d./]+(?:%| [a-z]{2,})?"
_BESIDE = re.compile(rf"({_AMOUNT})\s+(?:\(\s*[=≈~]?\s*|or )({_AMOUNT})\)?")
_WHERE = r"(?:[,;\s]|\\text\{){0,20}(?:\b(?:where|with|and)\b\s*\}?|[,;])\s*"
_DEFINING = re.compile(rf"{_WHERE}(?=[^\s=,;]{{1,12}}\s*=)")
_BOUND = re.compile(r"(?=[<>≤≥]|\\[lg]eq?\b)")
_USUAL_MEANINGS = {"q": "1 - p", "p": "1 - q", "rho": "λ/μ", "r": "(1 - p)/p"}


def value_of(reading: Reading, setting: Setting) -> sympy.Expr:
    if reading.is_elementary:
        return reading.value
    return written_out(with_roots(reading.value, frozenset(setting.region.symbols)))


def judge_value(answer: Any, key: sympy.Expr, setting: Setting) -> Verdict:
    """Raises `ParseError` or `LimitError` if the answer cannot be read."""
    if isinstance(answer, str):
        return _judge_text(answer, key, setting)
    if type(answer) is int:
        answer = sympy.Integer(answer)
    if not isinstance(answer, sympy.Expr):
        raise ParseError("The answer should be one number or formula.")
    value = written_out(setting.adopted(answer))
    return replace(compare(value, key, setting), reading=as_text(value), value=value)


@lru_cache(maxsize=4096)
def _judge_text(text: str, key: sympy.Expr, setting: Setting) -> Verdict:
    text, vocabulary = definitions(outlines.without_afterword(text), setting.vocabulary)
    judge = partial(_judge_with_unit, key=key, setting=setting, vocabulary=vocabulary)
    verdict = judge_sides(outlines.equal_sides(restated := _restated(text)), judge)
    if verdict.kind == "wrong" and restated != text:
        with suppress(ParseError):
            if judge(text).correct:
                return refused("ambiguous", "The text is ambiguous: it may be a product. If so, put in a *.")
    return verdict


def _restated(text: str) -> str:
    """As an equation, if one amount is followed by itself in another form: 2/3 (0.67), or 2 hours (120 min)."""
    if not (both := _BESIDE.fullmatch(text)):
        return text
    first, second = both.groups()
    in_decimals = re.fullmatch(r"\d+/\d+", first) and re.fullmatch(r"\d*\.\d+|[\d.]+%", second)
    alike = set(first) & {*"/%"} != set(second) & {*"/%"} and math.isclose(
        size_of(first), size_of(second), rel_tol=0.05
    )
    return f"{first} = {second}" if in_decimals or alike or (" " in first and " " in second) else text


def _judge_with_unit(text: str, key: sympy.Expr, setting: Setting, vocabulary: Vocabulary) -> Verdict:
    text, unit = split_unit(text, vocabulary)
    verdict = judge_side(text, key, setting, vocabulary)
    for other, factor in conversions(unit) if verdict.kind == "wrong" else ():
        if judge_side(text, key / factor, setting, vocabulary).correct:
            told = f"Yours is in {unit}, and is right if the question is in {other}."
            return Verdict("undecided", "unit", told, verdict.reading)
    return verdict._remarking(f"The unit, {unit}, was not checked.") if unit else verdict


def definitions(text: str, vocabulary: Vocabulary) -> tuple[str, Vocabulary]:
    """The text without a closing "where q = 1 - p", and the names with those that this adds."""
    if "=" not in text:
        return text, vocabulary
    parts, proviso = split_outside(text, _DEFINING), ""
    while len(parts) > 1:
        name, _, meaning = (side.strip() for side in parts[-1].partition("="))
        if not outlines.is_name(name) or name in vocabulary or re.search(DOTS, meaning):
            break
        text = re.sub(f"{_WHERE}$", "", text[: -len(parts.pop())])
        meaning, *bound = split_outside(meaning, _BOUND, 1)  # where ρ = λ/μ < 1
        proviso += "".join(f" if {name} {rest}" for rest in bound)
        vocabulary = vocabulary.defining(name, vocabulary.read(meaning).value)
    return re.sub(r"\b(?:where|with)\b", "if", text) + proviso, vocabulary


def judge_sides(sides: Sequence[str], judge: Callable[[str], Verdict]) -> Verdict:
    """A name, perhaps some working, and the result. Every side that can be judged must be right."""
    *earlier, last = sides
    verdicts, named = [judge(last)], False
    for side in earlier:
        is_label = outlines.is_label(side) and (not named or not verdicts[1:])
        try:
            verdict = judge(side)
        except SymchainError:
            if not (named or is_label or verdicts[1:]):
                raise
            verdict = None
        if verdict is not None and (verdict.correct or not (is_label or (named and verdict.reason == "unknown-name"))):
            verdicts.append(verdict)
        named |= is_label
    if exact := [verdict for verdict in verdicts if verdict.kind == "exact"]:
        rest = [verdict for verdict in verdicts if not verdict.correct and verdict.reason not in (*NEAR_MISSES, "unit")]
        slips = [verdict.explanation for verdict in verdicts if verdict.reason in ("truncated", "last-digit")]
        return worst(rest)._introduced("Your sides are not all equal.") if rest else exact[0]._remarking(*slips)
    return worst(verdicts)


def judge_side(text: str, key: sympy.Expr, setting: Setting, vocabulary: Vocabulary) -> Verdict:
    text, goes_on = _DOTS.subn("", text)
    if comma := re.fullmatch(r"([-+]?\d+),\d+\s*%?", text):
        raise unreadable(text, comma.end(1), "a comma may mark decimals or thousands. Use a point, or leave it out")
    return judge_readings(
        vocabulary.read(text),
        lambda reading: value_of(reading, setting),
        lambda reading, value: judge_reading(reading, value, key, setting, bool(goes_on)),
        setting,
    )


def judge_readings(
    reading: Reading, meaning: Callable[[Reading], Any], judge: Callable[[Reading, Any], Verdict], setting: Setting
) -> Verdict:
    """SymPy may ponder long over a rarer function. Counting its steps for every answer would slow them all."""
    if reading.is_elementary:
        return _by_readings(reading, meaning, judge, setting)
    verdict = bounded(_by_readings, reading, meaning, judge, setting)
    return replace(FAILED, reading=reading.echo) if verdict is None else verdict


def _by_readings(
    reading: Reading, meaning: Callable[[Reading], Any], judge: Callable[[Reading, Any], Verdict], setting: Setting
) -> Verdict:
    """By the usual reading. If only a rarer one is right, or only a letter's usual meaning, the student is asked."""
    value = meaning(reading)
    verdict = replace(judge(reading, value), reading=reading.echo, value=value)
    if verdict.kind != "wrong":
        return verdict._remarking(*["The text is ambiguous; brackets would settle it."] * bool(reading.doubts))
    for other in reading.others:
        try:
            if judge(other, meaning(other)).correct:
                told = f"The text is ambiguous: it may also mean {other.echo}. Put in brackets."
                return Verdict("unreadable", "ambiguous", told, reading.echo)
        except SymchainError:
            continue
    if not (strangers := sorted(symbols_of(value).difference(setting.region.symbols), key=str)):
        return verdict
    names, known = (", ".join(map(as_text, symbols)) for symbols in (strangers, setting.region.symbols))
    told = f"The question has no {names}" + (f"; it has {known}." if known else ".")
    if called := [s for s in strangers if re.fullmatch("[A-Zf]|phi", s.name) and reading.calls(s.name)]:
        told = f"{as_text(called[0])} is not a known function. The normal distribution function is Φ, or Phi."
        return replace(refused("undefined-name", told), reading=reading.echo)
    for meanings in _likely_meanings(strangers, setting):
        if judge(reading, value.xreplace(meanings)).correct:
            return replace(
                refused("undefined-name", f"{told} Use its names, or add 'where ...'."), reading=reading.echo
            )
    return replace(verdict._introduced(told), reason="unknown-name")


def _likely_meanings(strangers: list[sympy.Symbol], setting: Setting) -> list[dict[sympy.Symbol, sympy.Expr]]:
    """The other letter case, or what textbooks mean by q and ρ."""
    symbols = set(setting.region.symbols)
    by_case = {name_key(symbol.name).casefold(): symbol for symbol in symbols}
    found = {}
    for stranger in strangers:
        if stranger.name.casefold() in by_case:
            found[stranger] = by_case[stranger.name.casefold()]
        elif stranger.name in _USUAL_MEANINGS:
            found[stranger] = setting.vocabulary.read(_USUAL_MEANINGS[stranger.name]).value
    return [found] if len(found) == len(strangers) and all(x.free_symbols <= symbols for x in found.values()) else []
