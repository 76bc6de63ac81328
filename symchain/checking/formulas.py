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
_BESIDE = re.compile(rf"({_AMOUNT}),?\s+(?:\(\s*(?:[=≈~]|approx\.?)?|or|i\.e\.,?|[=-]>|[~→])\s*({_AMOUNT})\)?")
# What is left out by those who type a formula as they would write it, and how to put it in.
_MEANT = [
    (re.compile(r"(?<![\d.])(\d+(?:\.\d+)?)e(-\d+)"), r"\1*e^(\2)"),
    (re.compile(r"\^(-?[\w.]+[-+/][\w.]+)(?![\w.(^/])"), r"^(\1)"),
    (re.compile(r"/(\w+[-+]\w+)(?![\w.(^/])"), r"/(\1)"),
    (re.compile(r"(?<![\w.^/])((?:(?<=[*(] )-|(?<=\*)-)?\d+/\d+)\^(?=\(?[nk])"), r"(\1)^"),
    (re.compile(r"^(\d+)·(\d+)$"), r"\1.\2"),
    (re.compile(r"^(\d+)(?:\((\d+/\d+)\)|-(\d+/\d+))$"), r"\1 + \2\3"),
]
_WHERE = r"(?:[,;\s]|\\text\{){0,20}(?:\b(?:where|with|and)\b\s*\}?|[,;])\s*"
_DEFINING = re.compile(rf"{_WHERE}(?=[^\s=,;]{{1,12}}\s*=)")
_OF_A_VARIABLE = re.compile(r"[^\s=(]+\(([a-z])\) ?=")  # G(z) = ..., where the key has s
_UNSOLVED = re.compile(r"[-+*/\d. ]*[a-or-z][-+*/\d. ]*")  # the left of an equation such as 2x = 4
_BOUND = re.compile(r"(?=[<>≤≥]|\\[lg]eq?\b)")
_USUAL_MEANINGS = {"q": "1 - p", "p": "1 - q", "rho": "λ/μ", "r": "(1 - p)/p"}
_USUAL_MEANINGS |= {"k": "n", "n": "k", "l": "λ", "m": "μ", "u": "μ"}


def value_of(reading: Reading, setting: Setting) -> sympy.Expr:
    if reading.is_elementary and not reading.uses_definitions:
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
    text = outlines.in_cases(outlines.concluded(outlines.without_afterword(text)), setting.vocabulary)
    if (several := outlines.results(text)) and not any(name in setting.vocabulary for name, _ in several):
        equations = [equation for _, equation in several]
        used = [any(name in other.partition("=")[2] for other in equations) for name, _ in several]
        if not any(used):
            return _among([_judge_text(equation, key, setting) for equation in equations])
        text = ", ".join(equations[::-1]) if used[0] else text  # what is defined first is read last
    text, vocabulary = definitions(text, setting.vocabulary)
    if (head := _OF_A_VARIABLE.match(text)) and head[1] not in vocabulary:
        variables = symbols_of(key) & (setting.arguments | setting.transformed)
        if len(variables) == 1 and not re.search(rf"(?<![a-z]){min(variables).name}(?![a-z])", text):
            vocabulary = vocabulary.defining(head[1], min(variables))
    judge = partial(_judge_with_unit, key=key, setting=setting, vocabulary=vocabulary)
    verdict = judge_sides(outlines.equal_sides(restated := _restated(text)), judge)
    if verdict.kind == "wrong" and restated != text:
        with suppress(ParseError):
            if judge(text).correct:
                return refused("ambiguous", "The text is ambiguous: it may be a product. If so, put in a *.")
    for pattern, bracketed in _MEANT if verdict.kind == "wrong" and "=" not in text else ():
        with suppress(SymchainError):
            if (meant := pattern.sub(bracketed, text)) != text and (other := judge(meant)).correct:
                told = f"If you mean {other.reading}, type that. {verdict.explanation}"
                return replace(verdict, reason="brackets", explanation=told, hint=f"{verdict.hint} Check the brackets.")
    return verdict


def _among(verdicts: Sequence[Verdict]) -> Verdict:
    """On several named values, of which only a reader can tell the one that is meant as the answer."""
    if all(verdicts) or all(verdict.kind == "wrong" for verdict in verdicts):
        return verdicts[-1]
    reading = "; ".join(verdict.reading for verdict in verdicts)
    return Verdict("undecided", "several", "Yours gives several values. Give only the one that is asked for.", reading)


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
    """A name, perhaps some working, and the result. Every side that can be judged must be right.

    One with letters that the question lacks cannot: it is the general formula, as in λ/(μ - λ) = 2.
    """
    *earlier, last = sides
    verdicts, named = [judge(last)], False
    for side in earlier:
        is_label = outlines.is_label(side) and (not named or not verdicts[1:])
        try:
            verdict = judge(side)
        except SymchainError:
            if not (named or is_label or verdicts[1:] or re.fullmatch(r"\S*[A-Z]\S*", side)):
                raise
        else:
            is_general = verdict.reason in ("unknown-name", "undefined-name") and (
                named or not _UNSOLVED.fullmatch(side)
            )
            if verdict.correct or not (is_label or is_general):
                verdicts.append(verdict)
        named |= is_label
    if exact := [verdict for verdict in verdicts if verdict.kind == "exact"]:
        rest = [x for x in verdicts if not (x.correct or x.reason in (*NEAR_MISSES, "unit") or _rounds(exact[0], x))]
        slips = [verdict.explanation for verdict in verdicts if verdict.reason in ("truncated", "last-digit")]
        return worst(rest)._introduced("Your sides are not all equal.") if rest else exact[0]._remarking(*slips)
    return worst(verdicts)


def _rounds(exact: Verdict, other: Verdict) -> bool:
    """Whether the other is the nearest whole number, as in 14/3 ≈ 5."""
    if not other.reading.isdigit() or exact.value is None or not exact.value.is_Rational:
        return False
    return bool(exact.value > 1 and abs(exact.value - other.value) <= sympy.S.Half)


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
    """The other letter case, what textbooks mean by q and ρ, or what is typed for λ and μ."""
    symbols = set(setting.region.symbols)
    by_case = {name_key(symbol.name).casefold(): symbol for symbol in symbols}
    found = {}
    for stranger in strangers:
        if stranger.name.casefold() in by_case:
            found[stranger] = by_case[stranger.name.casefold()]
        elif stranger.name in _USUAL_MEANINGS:
            found[stranger] = setting.vocabulary.read(_USUAL_MEANINGS[stranger.name]).value
    return [found] if len(found) == len(strangers) and all(x.free_symbols <= symbols for x in found.values()) else []
