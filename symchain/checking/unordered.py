"""Values or vectors in any order, such as eigenvalues."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from symchain.checking.settings import Setting
from symchain.checking.shapes import Shape, Value
from symchain.checking.states import is_nothing
from symchain.checking.tables import Judge, row_reading
from symchain.checking.verdicts import EQUAL, Verdict, worst, wrong
from symchain.errors import ParseError
from symchain.render.printers import as_text
from symchain.syntax import outlines
from symchain.syntax.matrices import split_outside

_COMMA = re.compile(",")
_TIMES = re.compile(
    r"(.+?)\s*[(,]?\s*(?:(twice|double)|(?:with )?(?:multiplicity|mult\.?|×|x(?= ?\d+\)))\s*(\d{1,3}))\)?", re.DOTALL
)


@dataclass
class Unordered(Shape):
    """One with a multiplicity above 1 may be given just once."""

    parts: Sequence[Shape]
    multiplicities: Sequence[int] = field(default_factory=list)

    def values(self) -> Sequence[Any]:
        return [value for part in self.parts for value in part.values()]

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        entries = self._entries(answer)
        if isinstance(answer, str) and 0 < len(entries) < len(self.parts) and isinstance(self.parts[0], Value):
            entries = self._entries(re.sub(r"(?<=[\d.]) +(?=-?[\d.])", ", ", answer).replace("+-", "±"))
        if "j" not in setting.vocabulary:  # as Python and engineers write i
            entries = [re.sub(r"(?<=\d)j\b", "i", x) if isinstance(x, str) else x for x in entries]
        entries = [outlines.unwrapped(x) if isinstance(x, str) else x for x in entries]
        repeated = [part for part, times in zip(self.parts, self.multiplicities) for _ in range(times)]
        parts = repeated if repeated and len(entries) > len(self.parts) else self.parts
        judges = [partial(part.judge, setting=setting) for part in parts]
        verdict = _matched(entries, judges, [part.values() for part in parts])
        if verdict.correct and len(parts) < len(repeated):
            return verdict._remarking("Yours leaves out the multiplicities.")
        return verdict

    def _entries(self, answer: Any) -> list[Any]:
        if isinstance(answer, Mapping):
            return [value for value, times in answer.items() for _ in range(_multiplicity(times))]
        if not isinstance(answer, str):
            return list(answer) if isinstance(answer, list | frozenset) else [answer]
        if is_nothing(answer):
            return []
        first, *rest = outlines.split_equation(answer)
        text = rest[0] if len(rest) == 1 and outlines.is_label(first) else outlines.unnamed(answer)
        text = re.sub(r"\bor\b", ",", text)
        found = outlines.items(text)
        if len(found) == 1 and (inside := outlines.opened(text)) != text:
            tables = "\n" in inside and len(split_outside(inside, _COMMA)) > 1 and not self.multiplicities
            inner = split_outside(inside, _COMMA) if tables else outlines.items(inside)
            nested = tables or all(outlines.opened(item) != item or "\\begin" in item for item in inner)
            found = inner if nested or isinstance(self.parts[0] if self.parts else None, Value) else found
        return [entry for item in found for entry in self._copies(item)]

    def _copies(self, item: str) -> list[str]:
        times = 1
        if self.multiplicities and (counted := _TIMES.fullmatch(item)):
            item, times = counted[1], 2 if counted[2] else _multiplicity(counted[3])
        elif self.multiplicities and len(pair := split_outside(item, re.compile(":"))) == 2:
            item, times = pair[0], _multiplicity(pair[1])
        signs = "+-" if re.search(r"±|\\pm\b|\+/-", item) else "+"
        return [re.sub(r"±|\\pm\b|\+/-", sign, item) for sign in signs] * times


def _multiplicity(times: Any) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,3}\s*", str(times)):
        raise ParseError(f"{str(times)[:20]!r} is not a multiplicity. Give a whole number.")
    return int(str(times))


def _matched(entries: Sequence[Any], judges: Sequence[Judge], values: Sequence[Sequence[Any]]) -> Verdict:
    """Each entry must match a different member of the key, by that member's own test."""
    left, verdicts = list(range(len(judges))), []
    for entry in entries:
        places = left or range(len(judges))
        value = judges[places[0]](entry).value if places else None
        same = [place for place in places if values[place] == [value]][:1]  # which spares trying all the others
        tried = {place: judges[place](entry) for place in same or places}
        best = min(
            tried,
            key=lambda place: (tried[place].kind != "exact", not tried[place].correct, tried[place].kind == "wrong"),
        )
        verdict = tried[best]
        if verdict.kind == "wrong" or not left:
            verdict = replace(
                wrong("extra", f"{verdict.reading} does not belong, or not so often."), reading=verdict.reading
            )
        elif verdict.correct:
            left.remove(best)
        verdicts.append(verdict)
    if left and all(verdict.correct for verdict in verdicts):
        return replace(
            wrong("missing", f"Yours lacks {', '.join(map(as_text, values[left[0]]))}.", "Yours lacks a member."),
            reading=row_reading(verdicts),
        )
    return replace(worst(verdicts) if verdicts else EQUAL, reading=row_reading(verdicts))
