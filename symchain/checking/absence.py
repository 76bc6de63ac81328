"""Questions that have no answer, or many."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from symchain.algebra.conditions import Condition
from symchain.checking.settings import Setting
from symchain.checking.shapes import Entries, Shape, Value
from symchain.checking.states import States
from symchain.checking.verdicts import EQUAL, Verdict, wrong
from symchain.errors import ParseError
from symchain.results import Vector

_SUBJECT = r"(?:\\text\{\s*)?(?:no[,.:]\s*)?(?:(?:the|a|it|there)\b[\w ]*?\s|limit |[^\s=]{1,3}\s)?"
_ABSENT = re.compile(
    rf"{_SUBJECT}(?:(?:does ?n[o'’]t|do not) (?:exist|converge)|d\.?n\.?e|(?:is |are )?(?:none|undefined|not defined)"
    r"|non-?existent|(?:is |has |exists )?no (?:such \w+|limit\w*|stationary|invariant|equilibrium|answer exists)|∄)",
    re.IGNORECASE,
)
_MANY = re.compile(
    rf"{_SUBJECT}(?:(?:is |are )?(?:not |non-?|no )unique|(?:are )?(?:infinitely )?many|depends on (?:the|where))",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\b(?:or|maybe|if|unless)\b|\?", re.IGNORECASE)


def denial(answer: Any) -> str:
    """What an answer in words says of the answer: "does not exist", "not unique", or nothing."""
    if not isinstance(answer, str) or _DOUBT.search(answer):
        return ""
    for pattern, meaning in ((_MANY, "not unique"), (_ABSENT, "does not exist")):
        if (said := pattern.match(answer)) and not answer[said.end() : said.end() + 1].isalnum():
            return meaning
    return ""


@dataclass
class Absent(Shape):
    why: str

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        if said := denial(answer):
            if said == "not unique" and not re.search("unique|depend|start", self.why):
                return replace(
                    wrong("different", f"There is none at all. {self.why}", "That is not right."), reading=said
                )
            return replace(EQUAL, reading=said)
        if isinstance(answer, str) and not re.search(r"[\d∞/]|inf|oo", answer):
            raise ParseError("Cannot read these words. Give a value, or write 'does not exist'.")
        verdict = wrong("no-answer", f"There is no such value. {self.why}", "Check first whether it exists.")
        return replace(verdict, reading=" ".join(str(answer).split())[:200])


@dataclass
class Mixtures(Shape):
    """The stationary laws of a chain with several closed classes. They are the mixtures of one law for each class."""

    laws: Sequence[Vector]

    def values(self) -> Sequence[Any]:
        return [value for law in self.laws for value in law]

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        if (said := denial(answer)) == "not unique":
            return replace(EQUAL, reading=said)
        if said:
            told = "A finite chain always has a stationary distribution."
            return replace(wrong("different", f"{told} This one has many.", told), reading=said)
        states = States(self.laws[0].keys())
        read = Entries(states, [Value(sympy.S.Zero)] * len(states.labels)).judge(answer, setting)
        if len(read.entries) != len(states.labels) or any(entry.value is None for entry in read.entries):
            return read
        weights = self._weights(read.entries)
        setting = setting.including(sympy.Tuple(*weights).free_symbols)
        if setting.whole.region.where(*(Condition(weight, ">=") for weight in weights)) is None:
            return replace(wrong("negative", "A distribution has no negative entry."), reading=read.reading)
        nearest = [sympy.Add(*(w * law[state] for w, law in zip(weights, self.laws))) for state in states.labels]
        verdict = Entries(states, list(map(Value, nearest))).judge(answer, setting)
        if verdict.kind == "wrong":
            return verdict._introduced("Many distributions are stationary here, and yours is set beside the nearest.")
        return verdict._remarking(*["Other distributions are stationary too."] * verdict.correct)

    def _weights(self, entries: Sequence[Verdict]) -> list[sympy.Expr]:
        """The mass of each class. Where entries are rounded, it is chosen within what they all allow."""
        ranges = [_allowed([(x, share) for x, share in zip(entries, law) if share != 0]) for law in self.laws]
        low, high = (sympy.Add(*ends) for ends in zip(*ranges))
        masses = [sympy.Add(*(x.value for x, share in zip(entries, law) if share != 0)) for law in self.laws]
        exact = all(
            x.value == mass * share
            for mass, law in zip(masses, self.laws)
            for x, share in zip(entries, law)
            if share != 0
        )
        if (
            not (exact and sum(masses) == 1)
            and low.is_Rational
            and high.is_Rational
            and low <= 1 <= high
            and low < high
        ):
            return [a + (b - a) * (1 - low) / (high - low) for a, b in ranges]
        total = sympy.Add(*masses)
        if total == 0 or (not total.is_finite and total.is_number):
            return [sympy.Rational(1, len(masses))] * len(masses)
        return [mass / total for mass in masses]


def _allowed(pairs: Sequence[tuple[Verdict, sympy.Expr]]) -> tuple[sympy.Expr, sympy.Expr]:
    """The least and the greatest weight of a class that give its entries, to the digits typed."""
    ends = []
    for entry, share in pairs:
        typed = re.fullmatch(r"(?:\d*\.(\d+)|\d+(?=%))(%?)", entry.reading)
        width = sympy.S.Half / 10 ** (len(typed[1] or "") + 2 * len(typed[2])) if typed else sympy.S.Zero
        ends.append(((entry.value - width) / share, (entry.value + width) / share))
    if not all(end.is_Rational for pair in ends for end in pair):
        return sympy.nan, sympy.nan
    return max(low for low, _ in ends), min(high for _, high in ends)
