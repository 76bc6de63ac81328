"""Yes, no, or a condition on the parameters."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from symchain.checking.formulas import definitions, judge_readings
from symchain.checking.points import at
from symchain.checking.roots import with_roots
from symchain.checking.rounding import rounding_fault
from symchain.checking.settings import Setting
from symchain.checking.verdicts import EQUAL, ROUNDED, UNPROVED, Verdict, wrong
from symchain.checking.witnesses import relevant
from symchain.errors import ParseError
from symchain.render.printers import as_text
from symchain.results.domain import assignments
from symchain.syntax import outlines
from symchain.syntax.answers import Reading

_YES, _NO = "yes|y|true|always|yep", "no|n|false|never|nope"
_WORD = re.compile(rf"(?:\\text\{{)?(?:({_YES})|{_NO})\}}?(?:!*$|(?<=\w\w)\b[\s,.:;!-]*(?P<rest>.*))", re.I | re.S)
_IF = re.compile(
    r"(?:but )?(?:(?:only|just|exactly|if and only) )?(?:(unless|except)\b ?)?(?:iff?|when|for|provided)?(?:\b|$)", re.I
)
_HEDGE = re.compile(
    r"\b(?:yes|no(?! \w)|true|false|maybe|if|iff|unless|when|only(?! one)|except|or|idea|clue|answer|sure|comment|mind"
    r"|doubt|is(?:n't| not)$)\b|[<>≤≥?]",
    re.IGNORECASE,
)
_QUALITY = re.compile(
    r"(?!only|just|exactly|except)((?:positive |null )?[a-z]{4,}) (?=(?:only )?(?:iff?|when|for) )", re.I
)
_ASKED = ("stable", "reversible", "martingale")  # of which no course asks the opposite
_OPPOSITES = {"irreducible": "reducible", "aperiodic": "periodic", "reversible": "irreversible"}


def judge_condition(answer: Any, key: Any, setting: Setting, quality: str = "") -> Verdict:
    """`quality` is what the question asks about, such as "irreducible", which is then as good as yes."""
    if isinstance(answer, bool | sympy.logic.boolalg.Boolean) and not isinstance(answer, sympy.Symbol):
        claim = setting.adopted(sympy.sympify(answer, strict=True))
        return replace(_compare(claim, key, setting), reading=as_text(claim))
    if not isinstance(answer, str):
        raise ParseError("The answer should be yes, no or a condition.")
    text = _in_yes_and_no(outlines.without_afterword(answer).replace("->", "→"), quality)
    if (said := _QUALITY.match(text)) and not _WORD.fullmatch(text):
        verdict = judge_condition(text[said.end() :], key, setting)
        told = f"Yours is right if the question asks when it is {said[0].strip()}."
        return Verdict("undecided", "quality", told, verdict.reading) if verdict and said[1] not in _ASKED else verdict
    affirms, text = _outline(text if _WORD.fullmatch(text) else outlines.inferences(text)[-1])
    if not text:
        return replace(_compare(sympy.sympify(affirms), key, setting), reading="yes" if affirms else "no")
    text, vocabulary = definitions(text, setting.vocabulary)

    def meaning(reading: Reading) -> Any:
        claim = with_roots(reading.condition, frozenset(setting.region.symbols))
        return claim if affirms else ~claim

    verdict = judge_readings(
        vocabulary.read(text), meaning, lambda reading, claim: _rounded(reading, claim, key, setting), setting
    )
    return verdict if affirms else replace(verdict, reading=f"not ({verdict.reading})")


def _in_yes_and_no(text: str, quality: str) -> str:
    if said := re.fullmatch(r"it is(n't| not)?", text, re.IGNORECASE):
        return "no" if said[1] else "yes"
    words = rf"(?:(?:the chain|it) )?(?:is ?)?(not |n't )?(?:time[- ])?({quality}|{_OPPOSITES.get(quality, quality)})\b"
    if not (quality and (said := re.match(rf"(?:(yes|no)\W+)?{words}", text, re.IGNORECASE))):
        return text
    word = "yes" if bool(said[2]) != (said[3].lower() == quality) else "no"
    if said[1] and said[1].lower() != word:
        raise ParseError("The answer says both yes and no. Give one of those.")
    return word + text[said.end() :]


def _outline(text: str) -> tuple[bool, str]:
    """Whether the answer is yes, and the condition under which it is; a reason that follows is dropped."""
    affirms = True
    if word := _WORD.fullmatch(text):
        affirms, text = bool(word[1]), word["rest"] or ""
        if not ((opening := _IF.match(text)) and opening[0].strip()) and not re.search("[<>≤≥]", text):
            if text and _HEDGE.search(text):
                raise ParseError("The answer is neither a plain yes or no, nor a condition. Give one of those.")
            return affirms, ""
    opening = _IF.match(text)
    return (affirms != bool(opening[1]), text[opening.end() :].strip() or text) if opening else (affirms, text)


def _compare(claim: Any, key: Any, setting: Setting) -> Verdict:
    if claim == key:
        return EQUAL
    verdict = EQUAL
    for part, (mine, theirs) in setting.including(claim.free_symbols).whole.without_cases([claim, key]):
        if mine != theirs:
            verdict = UNPROVED
            for point in part.sample(2):
                there = part.original(point)
                if {at(claim, there), at(key, there)} == {sympy.true, sympy.false}:
                    return _witness(bool(mine), relevant(there, claim, key, part))
    return verdict


def _witness(claimed: bool, point: Any) -> Verdict:
    words = ("yes", "no") if claimed else ("no", "yes")
    if not point:
        return wrong("different", f"The answer is {words[1]}.", "That is not right.")
    yours = f"At {assignments(point)} yours says {words[0]}"
    return wrong("different", f"{yours}, and the answer is {words[1]}.", f"{yours}, which is not right.", point)


def _rounded(reading: Reading, claim: Any, key: Any, setting: Setting) -> Verdict:
    """A threshold such as 0.618 may be one of the key's, rounded."""
    verdict = _compare(claim, key, setting)
    if verdict.kind == "wrong" and reading.decimals:
        bounds = [side for r in key.atoms(sympy.core.relational.Relational) for side in r.args if side.is_number]
        exact = {
            sympy.Rational(*typed.as_integer_ratio()): bound
            for _, typed in reading.decimals
            for bound in bounds
            if rounding_fault(typed, bound, setting) is None
        }
        with suppress(TypeError):
            if exact and _compare(claim.xreplace(exact), key, setting).correct:
                return ROUNDED
    return verdict
