"""A `Distribution` as the key. The answer is its pmf, density or distribution function, a table, or a name."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from symchain.checking.formulas import judge_value
from symchain.checking.settings import Setting, setting_of
from symchain.checking.shapes import Shape
from symchain.checking.tables import combined, row_reading
from symchain.checking.verdicts import Verdict, wrong
from symchain.errors import ParseError
from symchain.results import Distribution
from symchain.syntax import outlines

# By the start of the name and the number of parameters: whether it is discrete, and its formulas in the variable v.
_NAMED = {
    ("poi", 1): (True, ["e^(-{0})*{0}^{v}/{v}!"]),
    ("bin", 2): (True, ["binomial({0}, {v})*{1}^{v}*(1 - {1})^({0} - {v}) if {v} <= {0}"]),
    ("ber", 1): (True, ["1 - {0} if {v} = 0; {0} if {v} = 1"]),
    ("geo", 1): (True, ["{0}*(1 - {0})^({v} - 1) if {v} >= 1", "{0}*(1 - {0})^{v}"]),
    ("exp", 1): (False, ["{0}*e^(-{0}*{v})"]),
    **dict.fromkeys([("gam", 2), ("erl", 2)], (False, ["{1}^{0}*{v}^({0} - 1)*e^(-{1}*{v})/factorial({0} - 1)"])),
    **dict.fromkeys([("n", 2), ("nor", 2), ("gau", 2)], (False, ["e^(-({v} - {0})^2/(2*{1}))/sqrt(2*pi*{1})"])),
    **dict.fromkeys([("u", 2), ("uni", 2)], (False, ["1/({1} - {0}) if {0} < {v} < {1}"])),
}
_NAME = re.compile(
    r"(?:[^~∼]{0,20}(?:~|∼|\\sim\b)\s*)?(?:\\(?:text|mathrm|mathcal|operatorname)\s*\{\s*)?"
    r"((?i:poi?(?:s|sson)?|bin(?:om|omial)?|ber(?:n|noulli)?|geo(?:m|metric)?|exponential|gamma"
    r"|erlang|normal|gaussian|unif(?:orm)?)|Exp|N|U|Γ)\s*\}?\s*(\(.*\))",
    re.DOTALL,
)
_SHORT = {"Po": "poi", "Γ": "gam"}
_IN_WORDS = re.compile(
    r"(?:an? )?(?P<name>\w+)(?:ly)?(?: distribut\w+| law)?,? with "
    r"(?:(?:parameters?|rate|shape|(?P<mean>mean)) )(?P<first>.+?)"
    r"(?:,? and (?:variance |rate )?(?P<second>.+))?"
)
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
        answer = _as_a_call(answer)
        if (named := _NAME.fullmatch(answer)) and outlines.opened(named[2]) != named[2]:
            if verdict := self._judge_named(named[1], outlines.items(outlines.opened(named[2])), letters[0], setting):
                return verdict[0]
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
        label = first if outlines.is_label(first := outlines.equal_sides(answer)[0]) and first != answer else ""
        function = "cdf" if re.search(r"^F|≤|<=|\\le", label) else "sf" if re.search(">(?!=)", label) else ""
        return judge_value(answer, *self._formula(function, letter, setting))

    def _formula(self, function: str, letter: str, setting: Setting) -> tuple[sympy.Expr, Setting]:
        if (function, letter, setting) not in self._formulas:
            variable = sympy.Symbol(letter)
            formula = getattr(self.law, function or ("pmf" if self.law.discrete else "pdf"))(variable)
            counts = setting.counts | ({variable} if self.law.discrete else set())
            wider = setting_of([formula, variable], setting.whole.region, [], counts, setting.rules)
            self._formulas[function, letter, setting] = formula, replace(wider, variable=variable)
        return self._formulas[function, letter, setting]

    def _other_sort(self) -> Verdict:
        return wrong("different", f"The law is {'discrete' if self.law.discrete else 'continuous'}, and yours is not.")

    def _judge_named(self, name: str, parameters: list[str], letter: str, setting: Setting) -> list[Verdict]:
        """Nothing if the name takes no such parameters. A geometric law may count from 0 or from 1."""
        discrete, formulas = _NAMED.get((_SHORT.get(name, name)[:3].lower(), len(parameters)), (None, []))
        if not formulas or any(re.search(rf"\b{letter}\b", parameter) for parameter in parameters):
            return []
        values = [outlines.equal_sides(parameter)[-1] for parameter in parameters]
        readings = ", ".join(judge_value(value, sympy.S.Zero, setting).reading for value in values)
        if discrete != self.law.discrete:
            return [replace(self._other_sort(), reading=f"{name}({readings})")]
        texts = [formula.format(*(f"({value})" for value in values), v=letter) for formula in formulas]
        verdicts = [judge_value(text, *self._formula("", letter, setting)) for text in texts]
        verdict = replace(next(filter(None, verdicts), verdicts[0]), reading=f"{name}({readings})", remarks=())
        return [verdict if verdict.correct or discrete else verdict._remarking(_CONVENTIONS)]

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


def _as_a_call(text: str) -> str:
    """As Poisson(2) for "Poisson with mean 2". The mean of an exponential or a geometric law is not its parameter."""
    if not (said := _IN_WORDS.fullmatch(text)):
        return text
    name, first = said["name"].removesuffix("ly").capitalize(), said["first"]
    if said["mean"] and name[:3] not in ("Poi", "Nor", "Gau"):
        return f"{name}(1/({first}))" if name.startswith("Exp") else text
    return f"{name}({first}, {said['second']})" if said["second"] else f"{name}({first})"


def _outcome(name: Any) -> int:
    with suppress(TypeError):
        return int(re.fullmatch(r"(?:[^\d-]*)(-?[0-9]{1,3})[)\]}]*", str(name))[1])  # type: ignore[index]
    raise ParseError(f"Cannot read {str(name)[:40]!r} as a value. Write a table as in 0: 1/4, 1: 3/4.")
