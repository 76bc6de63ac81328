"""A classification as the key: recurrent or transient, subcritical or supercritical."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from symchain.checking.conditions import judge_condition
from symchain.checking.settings import Setting
from symchain.checking.shapes import Shape
from symchain.checking.verdicts import Verdict, worst, wrong
from symchain.errors import ParseError
from symchain.syntax import outlines

_KINDS = re.compile(
    r"(?:\\text\{\s*)?['\"]?\b((?:positive(?:ly)?|null|non-null)[ -]recurrent|recurrent|null|transient|ergodic"
    r"|(?:sub|super)[ -]?critical|critical)\b['\"]?(?:\s*\}(?=.))?",
    re.IGNORECASE,
)
_SAME_KINDS = {
    "positively": "positive",
    "non-null": "positive",
    "ergodic": "positive recurrent",
}
_SAME_KINDS |= {f"{stem}{gap}": stem for stem in ("sub", "super") for gap in " -"}
_QUALIFIED = re.compile(r"recurrent(?: \((?:(positive)|null)\)|,? but not positive(?: recurrent)?)", re.IGNORECASE)
_FILLER = re.compile(r"^(?:[\s,;:.&=>→]|\\\\|\b(?:and|the|chain|process|walk|it|is|then|always)\b)+", re.IGNORECASE)
_TRAILER = re.compile(
    r"(?:[\s,;:.&→]|[=-]>|\\\\"
    r"|\b(?:and|but|the|chain|process|walk|it|is|then|else|otherwise|except|when|in which case)\b){1,20}$",
    re.IGNORECASE,
)


@dataclass
class Classification(Shape):
    """Each kind of long-run behaviour, with the condition under which it occurs."""

    conditions: Mapping[str, Any]

    def values(self) -> Sequence[Any]:
        return list(self.conditions.values())

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        given = dict(answer) if isinstance(answer, Mapping) else _by_kind(str(answer))
        verdicts = {}
        for kind, claim in given.items():
            if not (isinstance(claim, str) and claim == "otherwise"):
                verdicts[kind] = judge_condition(claim, self._condition(kind), setting)
        rest = [kind for kind in self.conditions if kind not in verdicts]
        reading = "; ".join(f"{kind}: {verdicts[kind].reading if kind in verdicts else 'otherwise'}" for kind in given)
        if not verdicts:
            raise ParseError("Name the kind, with its condition if it has one.")
        kind = next(kind for kind, verdict in verdicts.items() if verdict is worst(verdicts.values()))
        verdict = verdicts[kind]
        if not verdict.correct:
            verdict = verdict._introduced(f"Is it {kind}?")
        elif rest and rest != [kind for kind in given if kind not in verdicts]:
            vague = "recurrent" in given and any("recurrent" in kind for kind in rest)
            hint = "Say whether it is positive or null recurrent." if vague else "Yours leaves out a case."
            verdict = wrong("incomplete", f"{hint} It can be {' or '.join(rest)}.", hint)
        return replace(verdict, reading=reading)

    def _condition(self, kind: str) -> Any:
        names = ("positive recurrent", "null recurrent") if kind == "recurrent" else (kind,)
        return sympy.Or(*(self.conditions.get(name, sympy.false) for name in names))


def _by_kind(text: str) -> dict[str, str]:
    """The words after each kind or, if the text opens with a condition, before it."""
    text = _QUALIFIED.sub(lambda said: "positive recurrent" if said[1] else "null recurrent", text)
    before, *rest = _KINDS.split(outlines.opened(re.split(r"\b(?:since|because|as)\b", text)[0]))
    if not rest or re.search(r"\bnot\s*$", before, re.IGNORECASE):
        raise ParseError(f"Cannot read {text[:40]!r}. Name the kind, as in 'transient if p > 1/2; ...'.")
    kinds = [re.sub("|".join(_SAME_KINDS), lambda word: _SAME_KINDS[word[0]], kind.lower()) for kind in rest[::2]]
    kinds = ["null recurrent" if kind == "null" else kind for kind in kinds]
    claims = [_FILLER.sub("", _TRAILER.sub("", part)) for part in (before, *rest[1::2])]
    if len(set(kinds)) < len(kinds) or (claims[0] and claims[-1]):
        raise ParseError(
            "It is not clear which condition goes with which kind. Give each kind once, then its condition."
        )
    unstated = "otherwise" if any(claims) else "yes"
    return {
        kind.replace("-", " "): claim or unstated for kind, claim in zip(kinds, claims if claims[0] else claims[1:])
    }
