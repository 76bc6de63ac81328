"""A `Distribution` as the key. The answer is its pmf, density or distribution function, a table, or a name."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from symchain.algebra.searches import bounded
from symchain.checking.formulas import judge_value
from symchain.checking.named import Named, named_law
from symchain.checking.points import at, is_undefined
from symchain.checking.scalars import compare
from symchain.checking.settings import Setting, setting_of
from symchain.checking.shapes import Shape
from symchain.checking.tables import combined, row_reading
from symchain.checking.verdicts import Verdict, wrong
from symchain.errors import ParseError, SymchainError
from symchain.results import Distribution
from symchain.syntax import outlines

# The method that gives each event's probability. For a count, P(X < k) is P(X ≤ k - 1).
_EVENTS = {
    "cdf": r"^F|≤|<=|\\le|(?i:cdf|distribution function)",
    "sf earlier": r"≥|>=|\\ge",
    "sf": r">|^S\(|(?i:survival)",
    "cdf earlier": "<",
}
_FIRST_MASS = re.compile(r"\D*0[)}]?|.*₀")
_CONVENTIONS = "A named law takes a rate, not a mean, and a normal law its variance."


@dataclass
class Law(Shape):
    law: Distribution
    _formulas: dict[tuple[str, str, Setting], tuple[sympy.Expr, Setting]] = field(default_factory=dict)

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        letters = [x for x in ("knjimxyl" if self.law.discrete else "txysuzw") if x not in setting.vocabulary]
        if isinstance(answer, Distribution):
            if answer.discrete != self.law.discrete:
                return self._other_sort()
            answer = answer.pmf(letters[0]) if answer.discrete else answer.pdf(letters[0])
        if isinstance(answer, Mapping | list):
            return self._judge_table(answer, setting)
        if not isinstance(answer, str):
            used = {symbol.name for symbol in getattr(answer, "free_symbols", ())}
            return judge_value(answer, *self._formula("", min(letters, key=lambda x: x not in used), setting))
        answer = re.sub(r"^Distribution with (.*) and mean .*$", r"\1", answer, flags=re.DOTALL)
        answer = re.sub(r"(?<=\d) (?:with prob(?:ability|\.)?|w\.?p\.?) ", ": ", answer)
        if named := named_law(answer, letters[0]):
            return self._judge_named(named, letters[0], setting)
        plain = re.sub(
            r"\\[A-Za-z]+|[A-Za-z]{3,}|pi|mu|ln|\b(?:if|is|in|or)\b|\[\w+\]|_\{\w+\}(?=\()|_\w(?=\()", " ", answer
        )
        letter = min(letters, key=lambda x: plain.find(x) % (len(plain) + 1))
        if (
            self.law.discrete
            and letter not in plain
            and "~" not in answer
            and len(entries := outlines.listed(answer).cells) > 1
        ):
            pairs = [outlines.assigned(entry) for entry in entries]
            table = {sides[0]: sides[-1] for sides in pairs}
            return self._judge_table(table if all(len(sides) > 1 for sides in pairs) else entries, setting)
        if (cases := _in_cases(answer, letter)) != answer:
            verdict = judge_value(cases, *self._formula("", letter, setting))
            if verdict.kind != "wrong" or answer.count(outlines.equal_sides(answer)[0]) < 2:
                return verdict  # and else it may be one formula, which uses the first mass
        first = outlines.equal_sides(answer)[0] if outlines.unnamed(answer) == answer else answer.partition(":")[0]
        label = first if outlines.is_label(first) and first != answer else ""
        event = label.partition("|")[0]
        function = next((name for name, sign in _EVENTS.items() if re.search(sign, event)), "")
        verdict = judge_value(answer, *self._formula(function, letter, setting))
        if verdict.reason != "different" or function or verdict.value is None:
            return verdict
        with suppress(SymchainError):
            if (named_slip := bounded(self._with_slip, verdict, letter, setting)) is not None:
                return named_slip
        return verdict

    def _with_slip(self, verdict: Verdict, letter: str, setting: Setting) -> Verdict:
        """For a formula that is not the mass function or the density."""
        (formula, wider), value, variable = self._formula("", letter, setting), verdict.value, sympy.Symbol(letter)
        if value is None or not value.has(variable):
            return verdict
        if compare(value, *self._formula("cdf", letter, setting)):
            told = f"Yours is the distribution function. If you mean that, put F({letter}) = in front."
            return replace(verdict._introduced(told), reason="cumulative")
        if self.law.discrete and any(compare(value, at(formula, {variable: variable + by}), wider) for by in (1, -1)):
            return replace(verdict._introduced("Yours is off by one: check the least value."), reason="off-by-one")
        factor = at(formula / value, {variable: sympy.Integer(3)})
        if factor != 0 and not is_undefined(factor) and compare(factor * value, formula, wider):
            told = "Yours has the right shape, but its total is not 1."
            return replace(verdict._introduced(told), reason="not-normalised")
        return verdict

    def _formula(self, function: str, letter: str, setting: Setting) -> tuple[sympy.Expr, Setting]:
        if (function, letter, setting) not in self._formulas:
            variable = sympy.Symbol(letter)
            method, _, earlier = (function or ("pmf" if self.law.discrete else "pdf")).partition(" ")
            formula = getattr(self.law, method)(variable - 1 if earlier and self.law.discrete else variable)
            counts = setting.counts | ({variable} if self.law.discrete else set())
            wider = setting_of([formula, variable], setting.whole.region, [], counts, setting.rules)
            wider = replace(wider, variable=variable, outside=(0, 1) if function else (0,))
            self._formulas[function, letter, setting] = formula, wider
        return self._formulas[function, letter, setting]

    def _other_sort(self) -> Verdict:
        return wrong("different", f"The law is {'discrete' if self.law.discrete else 'continuous'}, and yours is not.")

    def _judge_named(self, named: Named, letter: str, setting: Setting) -> Verdict:
        name, values, discrete, texts = named
        readings = ", ".join(judge_value(value, sympy.S.Zero, setting).reading for value in values)
        if discrete != self.law.discrete:
            return replace(self._other_sort(), reading=f"{name}({readings})")
        verdicts = [judge_value(text, *self._formula("", letter, setting)) for text in texts]
        verdict = replace(next(filter(None, verdicts), verdicts[0]), reading=f"{name}({readings})", remarks=())
        return verdict if verdict.correct or discrete else verdict._remarking(_CONVENTIONS)

    def _judge_table(self, table: Mapping[Any, Any] | list[Any], setting: Setting) -> Verdict:
        """Masses by value, or in a list that starts at 0."""
        if not self.law.discrete:
            return self._other_sort()
        pairs = [(_outcome(name), x) for name, x in (enumerate(table) if isinstance(table, list) else table.items())]
        outcomes = [outcome for outcome, _ in pairs]
        if len(set(outcomes)) < len(outcomes):
            raise ParseError("A value is given twice. Give each once.")
        masses, verdicts = [], []
        for outcome, entry in pairs:
            masses.append(self.law.pmf(outcome))
            verdicts.append(judge_value(entry, masses[-1], setting))
            if not verdicts[-1].correct:  # a long list of nonsense should not cost a mass for each entry
                break
        verdict = combined(outcomes, verdicts, row_reading(verdicts))
        if verdict.correct and not judge_value(sympy.Add(*masses), self.law.cdf(sympy.oo), setting).correct:
            return replace(wrong("missing", "Yours leaves out some values."), reading=verdict.reading)
        return verdict


def _in_cases(text: str, letter: str) -> str:
    """From π₀ = 1/3, πₙ = (2/3)ⁿπ₀."""
    first, *rest = map(outlines.split_equation, outlines.items(text))
    if not (rest and len(first) > 1 < len(rest[0]) and _FIRST_MASS.fullmatch(first[0]) and letter in rest[0][0]):
        return text
    formula = ", ".join(map(" = ".join, [rest[0][1:], *rest[1:]]))
    return f"{first[-1]} if {letter} = 0; {formula}" + f" where {first[0]} = {first[-1]}" * outlines.is_name(first[0])


def _outcome(name: Any) -> int:
    with suppress(TypeError):
        return int(re.fullmatch(r"(?:.*=\s*|[^\d-]*)(-?[0-9]{1,3})[)\]}]*", str(name))[1])  # type: ignore[index]
    raise ParseError(f"Cannot read {str(name)[:40]!r} as a value. Write a table as in 0: 1/4, 1: 3/4.")
