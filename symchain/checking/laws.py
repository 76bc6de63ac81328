"""A `Distribution` as the key. The answer is its pmf, density or distribution function, a table, or a name."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from symchain.algebra.searches import bounded
from symchain.checking.formulas import judge_value
from symchain.checking.points import at, is_undefined
from symchain.checking.scalars import compare
from symchain.checking.settings import Setting, setting_of
from symchain.checking.shapes import Shape
from symchain.checking.tables import combined, row_reading
from symchain.checking.verdicts import Verdict, wrong
from symchain.errors import ParseError, SymchainError
from symchain.results import Distribution
from symchain.syntax import GREEK, outlines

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
    r"((?i:poi?(?:s|sson)?|bin(?:om|omial)?|ber(?:n|noulli)?|geo(?:m|metric)?|expo(?:nential)?|gamma"
    r"|erlang|normal|gaussian|unif(?:orm)?)|Exp|exp(?=[^-−]*$)|N|U|Γ)\s*\}?\s*(\(.*\))",
    re.DOTALL,
)
# The method that gives each event's probability. For a count, P(X < k) is P(X ≤ k - 1).
_EVENTS = {"cdf": r"^F|≤|<=|\\le", "sf earlier": r"≥|>=|\\ge", "sf": ">", "cdf earlier": "<"}
_SHORT = {"Po": "poi", "Γ": "gam"}
_IN_WORDS = re.compile(r"(?:an? )?(\w+?)(?:ly)?(?: distribut\w+| law)?(?:,? with|,(?= (?:mean|rate|shape|param))) (.+)")
_PARAMETER_WORDS = re.compile(
    r"^(?:parameters? |(?:success )?probability |(rate|shape|scale|mean|variance|standard deviation|sd) (?:= ?|of )?)"
)
# What a parameter's own name says of it: its place, and how the usual parameter follows from it.
_NORMAL = {"mean|mu|μ|loc": (0, "{}"), r"var\w*|(?:sigma|σ)(?:²|\^\{?2\}?)": (1, "{}")}
_NORMAL |= {r"sd|std\w*|standard deviation|sigma|σ|scale": (1, "({})^2")}
_GAMMA = {"shape": (0, "{}"), "rate|lambda|λ": (1, "{}"), "scale|theta|θ": (1, "1/({})")}
_ROLES = {
    "poi": {"mean|rate": (0, "{}")},
    "bin": {"n|size": (0, "{}"), "p|prob": (1, "{}")},
    "exp": {"rate": (0, "{}"), "mean|scale": (0, "1/({})")},
    **dict.fromkeys(("gam", "erl"), _GAMMA),
    **dict.fromkeys(("n", "nor", "gau"), _NORMAL),
}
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
            verdict = self._judge_named(named[1], outlines.items(outlines.opened(named[2])), letters[0], setting)
            if verdict is not None:
                return verdict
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
            self._formulas[function, letter, setting] = formula, replace(wider, variable=variable)
        return self._formulas[function, letter, setting]

    def _other_sort(self) -> Verdict:
        return wrong("different", f"The law is {'discrete' if self.law.discrete else 'continuous'}, and yours is not.")

    def _judge_named(self, name: str, parameters: list[str], letter: str, setting: Setting) -> Verdict | None:
        """None if the name takes no such parameters. A geometric law may count from 0 or from 1."""
        family = _SHORT.get(name, name)[:3].lower()
        discrete, formulas = _NAMED.get((family, len(parameters)), (None, []))
        values = _usual_parameters(family, parameters) if formulas else []
        if not formulas or any(re.search(rf"\b{letter}\b", value) for value in values):
            return None
        readings = ", ".join(judge_value(value, sympy.S.Zero, setting).reading for value in values)
        if discrete != self.law.discrete:
            return replace(self._other_sort(), reading=f"{name}({readings})")
        texts = [formula.format(*(f"({value})" for value in values), v=letter) for formula in formulas]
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


def _as_a_call(text: str) -> str:
    """As Poisson(mean = 2) for "Poisson with mean 2"."""
    if not (said := _IN_WORDS.fullmatch(text)):
        return text
    named = (_PARAMETER_WORDS.sub(lambda word: f"{word[1]} = " if word[1] else "", x) for x in outlines.items(said[2]))
    return f"{said[1].capitalize()}({', '.join(named)})"


def _usual_parameters(family: str, parameters: list[str]) -> list[str]:
    """In their usual order and sense, from such as N(sd = 2, mean = 0)."""
    found = {}
    for place, parameter in enumerate(parameters):
        name, *values = outlines.equal_sides(parameter)
        name, value = (name.lstrip("\\").lower(), values[-1]) if values else ("", name)
        roles = [role for names, role in _ROLES.get(family, {}).items() if re.fullmatch(names, name)]
        if not roles and len(name) > 2 and name.isalpha() and name not in (*GREEK, "prob", "min", "max"):
            raise ParseError(f"This law is not given by its {name:.40}. Give its usual parameters, or its formula.")
        place, form = roles[0] if roles else (place, "{}")
        found[place] = form.format(value)
    if len(found) < len(parameters):
        raise ParseError("A parameter of the law is given twice. Give each once.")
    return [found[place] for place in sorted(found)]


def _outcome(name: Any) -> int:
    with suppress(TypeError):
        return int(re.fullmatch(r"(?:[^\d-]*)(-?[0-9]{1,3})[)\]}]*", str(name))[1])  # type: ignore[index]
    raise ParseError(f"Cannot read {str(name)[:40]!r} as a value. Write a table as in 0: 1/4, 1: 3/4.")
