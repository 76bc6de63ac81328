"""A student's working, line by line."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import sympy

from symchain.algebra.searches import bounded
from symchain.checking.formulas import judge_side, value_of
from symchain.checking.keys import Key, guarded
from symchain.checking.proofs import check_size
from symchain.checking.rounding import NEAR_MISSES
from symchain.checking.shapes import Entries, Value
from symchain.checking.states import Other, States
from symchain.checking.units import split_unit
from symchain.checking.verdicts import FAILED, Verdict, refused, worst, wrong
from symchain.render import formulas
from symchain.render.labels import label_text
from symchain.render.names import Label, Name
from symchain.syntax import outlines
from symchain.syntax.answers import Reading
from symchain.syntax.names import GREEK, GREEK_NAMES, UNLOWERED

_STEM = rf"(?<![A-Za-z\\])(\\?(?:{'|'.join(GREEK)})|[A-Za-z{''.join(GREEK_NAMES)}])"
_INDEXED = re.compile(rf"{_STEM}(?:_\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}|_([A-Za-z0-9∅]+)|([0-9]+|[₀-₉]+)|\(([^()]*)\))")
_MOMENT = re.compile(r"(?:\\mathbb\{[EP]\}|\b(?:E|P|Pr|Var))\s*(?:\[[^\[\]]*\]|\([^()]*[A-Z][^()]*\))")
_NUMBERING = re.compile(r"^\s*(?:\(?\d{1,2}[.):]\s+(?![-+*/=^])|[⇒⟹⇔∴]|<?=>|\\(?:implies|Rightarrow|iff|therefore)\b)")
_ALIGNMENT = re.compile(r"\\(?:begin|end)\{(?:align|aligned|gather|equation|eqnarray)\*?\}|&")


def check_steps(steps: str | Iterable[str], expected: Any = None, assume: Any = None, **settings: Any) -> Verdict:
    """The verdict on the first line that is not true, with its number as `line`; or else that on the last.

    A line is an equation, or a formula that goes on from the line before. With a `Derivation`, a letter with a state
    for its index is the unknown for that state, so that a wrong first-step equation is found at once. A line that
    brings in any other unknown is taken as given. The settings are those of `check`.

    >>> verdict = check_steps(["m = 1 + (1 - p)m", "pm = 1", "m = p"], "1/p")
    >>> verdict.line, verdict.kind
    (3, 'wrong')
    """
    text = steps if isinstance(steps, str) else "\n".join(str(step).replace("\n", " ") for step in steps)
    lines = list(enumerate(re.split(r"\\\\[ \t]*\n?|\n", text), start=1))
    key = Key(0 if expected is None else expected, assume, **settings).ready()
    lines = [
        (number, line)
        for number, typed in lines
        if (line := _NUMBERING.sub("", _ALIGNMENT.sub("", typed)).strip("$ \r"))
    ]
    if not lines:
        return refused("blank", "There are no steps.")
    working = _Working(key, expected is not None, [line for _, line in lines])
    verdicts = []
    for number, line in lines:
        last = number == lines[-1][0]
        verdict = guarded(partial(bounded, working.judge, line, last), line)
        verdict = FAILED if verdict is None else verdict
        if not verdict.correct:
            verdict = replace(verdict._introduced(f"Line {number} is {verdict.kind}."), line=number)
            return verdict.as_hint() if key.hint else verdict
        verdicts.append(verdict._remarking(*[f"Line {number} was taken as given."] * (verdict.reason == "given")))
    final = replace(verdicts[-1], explanation="Every line is true.", remarks=())
    return final._remarking(*(remark for verdict in verdicts for remark in verdict.remarks))


class _Working:
    """The values that the student's names have so far."""

    def __init__(self, key: Key, has_key: bool, lines: Sequence[str]) -> None:
        self._key, self._has_key = key, has_key
        shape, self._setting = key.prepared
        self._result = shape.value if has_key and isinstance(shape, Value) else None
        self._families = _families(key)
        self._states = States({state for family in self._families.values() for state in family})
        self._vocabulary = self._setting.vocabulary
        self._previous: str | None = None
        self._solved: dict[sympy.Symbol, sympy.Expr] = {}
        heads = [head for line in lines if "=" in line and outlines.is_name(head := line.partition("=")[0].strip())]
        heads = [head for head in heads if head not in self._vocabulary and self._indexed(head) == head]
        self._unknowns = [self._vocabulary.meaning(head) for head in heads]
        if heads and self._result is not None and lines[-1].startswith((heads[-1], "=", "≈")):
            self._solved[self._unknowns[-1]] = self._result

    def _named(self, value: sympy.Expr) -> str:
        name = f"Z_{900 + len(self._vocabulary.defined)}"
        self._vocabulary = self._vocabulary.defining(name, value)
        return f" {name} "

    def _indexed(self, text: str) -> str:
        """With a stand-in for each unknown of the derivation, and for a name of the result such as E[T]."""

        def stand_in(found: re.Match[str]) -> str:
            stem, index = found[1], next(part for part in found.groups()[1:] if part is not None)
            state = self._states.find(index.translate(UNLOWERED) or "∅")
            if isinstance(state, Other) or found[0] in self._vocabulary or (stem in self._vocabulary and found[5]):
                return found[0]
            family = self._families.get(GREEK_NAMES.get(stem, stem.lstrip("\\")), self._families.get("", {}))
            return self._named(family[state]) if state in family else found[0]

        if self._result is not None:
            text = _MOMENT.sub(lambda _: self._named(self._result), text)
        return _INDEXED.sub(stand_in, text) if self._families else text

    def judge(self, line: str, is_last: bool) -> Verdict:
        goes_on = re.match(r"=|≈|\\approx", line) is not None
        line = split_unit(outlines.without_afterword(self._key.tidied(line)), self._vocabulary)[0]
        if is_last and self._has_key and self._result is None and (final := self._key.check(line)).correct:
            return final
        parts = [x for y in outlines.inferences(line) for x in outlines.items(y)] if line.count("=") > 1 else [line]
        verdicts = []
        for part in parts:
            sides = [self._indexed(side) for side in outlines.split_equation(part)]
            if goes_on or len(sides) == 1:
                sides = [self._previous or self._opening(sides[0]), *sides]
            verdicts += [self._link(*pair) for pair in pairwise(sides)]
            self._previous = next((side for side in sides[::-1] if not self._read(side).decimals), sides[0])
        verdict = replace(worst(verdicts), reading=" ".join(line.split()), value=None)
        if is_last and verdict.correct and self._result is not None:
            final = judge_side(sides[-1].strip(), self._result, self._setting, self._vocabulary)
            if not final.correct and "Z_9" not in sides[-1]:
                return replace(final._introduced("It is true, but is not the answer."), reason="unfinished")
            if not final.correct:
                return replace(wrong("unfinished", "It is true, but is not yet the answer."), reading=verdict.reading)
        return verdict

    def _opening(self, side: str) -> str:
        return side if self._result is None else self._named(self._result)

    def _read(self, side: str) -> Reading:
        return self._vocabulary.read(side.strip())

    def _link(self, left: str, right: str) -> Verdict:
        """Whether two sides are equal. One that has decimals may be the other, rounded."""
        if self._read(left).decimals and not self._read(right).decimals:
            left, right = right, left
        a, b = (value_of(self._read(side), self._setting).xreplace(self._solved) for side in (left, right))
        strangers = (a.free_symbols | b.free_symbols).difference(self._setting.region.symbols)
        unknowns = strangers if self._has_key else strangers.intersection(self._unknowns)
        setting = self._setting.including(strangers)
        vocabulary = self._vocabulary
        for symbol in strangers:
            vocabulary = vocabulary.defining(symbol.name, symbol)
        for symbol, value in self._solved.items():
            vocabulary = vocabulary.defining(symbol.name, value)
        verdict = judge_side(right.strip(), a, setting, vocabulary)
        if not verdict.correct and unknowns:
            return self._given(a - b, unknowns, verdict)
        if verdict.kind == "wrong" and verdict.reason not in NEAR_MISSES:
            told = re.sub(
                r"\b[Yy]ours is (.*), and the answer is", r"one side is \1, and the other is", verdict.explanation
            )
            return replace(verdict, explanation=told[0].upper() + told[1:], hint="Its sides are not equal.")
        return verdict

    def _given(self, difference: sympy.Expr, unknowns: set[Any], verdict: Verdict) -> Verdict:
        """Solves for an unknown, by which later lines are then tested."""
        check_size(difference)
        top = sympy.cancel(difference).as_numer_denom()[0]
        if not top.has(*unknowns):
            return verdict
        for unknown in sorted(top.free_symbols & unknowns, key=lambda x: (x not in self._unknowns, x.name)):
            if not (slope := top.diff(unknown)).has(unknown):
                found = {unknown: -top.xreplace({unknown: 0}) / slope}
                self._solved = {symbol: value.xreplace(found) for symbol, value in self._solved.items()} | found
                return Verdict("exact", "given", "Taken as given.")
        return Verdict("undecided", "nonlinear", "It has an unknown that it does not settle. Give the expected answer.")


def _families(key: Key) -> dict[str, dict[Hashable, sympy.Expr]]:
    """The values of the indexed names, by letter. Any other letter, under "", means the answer's own."""
    shape, solution = key.prepared[0], key.derivation
    found: dict[str, dict[Hashable, sympy.Expr]] = {}
    for name in solution.values if solution else ():
        if isinstance(name, Name) and len(name.indices) == 1 and re.fullmatch(r"\\?\w+_\{#0\}", name.template):
            (index,) = name.indices
            state = index.label if isinstance(index, Label) else int(index) if index.is_Integer else label_text(index)
            stem = name.template.partition("_")[0].lstrip("\\")
            found.setdefault(stem, {})[state] = formulas.value_of(name, solution.values)  # type: ignore[union-attr]
    if isinstance(shape, Entries) and all(isinstance(part, Value) for part in shape.parts):
        found[""] = dict(zip(shape.states.labels, shape.values()))
    elif solution and isinstance(own := solution.unknowns.get(None), Name):
        found[""] = found.get(own.template.partition("_")[0].lstrip("\\"), {})
    return found
