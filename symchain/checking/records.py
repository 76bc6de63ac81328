"""A result with several parts. Its main one is asked for, and any other that is given must be right too."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symchain.checking.entries import printed
from symchain.checking.settings import Setting
from symchain.checking.shapes import Shape
from symchain.checking.verdicts import Verdict, worst
from symchain.syntax import outlines
from symchain.syntax.displays import unfolded
from symchain.syntax.matrices import split_outside

# The headings of a printed policy, and the parts that they stand for.
_COLUMNS = {"value": "values", "action": "policy"}


@dataclass
class Record(Shape):
    parts: Mapping[str, Shape | None]
    """By name, with the main one first. One that is None is passed over."""

    def values(self) -> Sequence[Any]:
        return [value for part in self.parts.values() if part for value in part.values()]

    def judge(self, answer: Any, setting: Setting) -> Verdict:
        main = next(iter(self.parts))
        given = {main: ""} | (self._by_name(answer, main) if isinstance(answer, str) else {main: answer})
        verdicts = {name: part.judge(x, setting) for name, x in given.items() if (part := self.parts[name])}
        name = next(name for name, verdict in verdicts.items() if verdict is worst(verdicts.values()))
        if name == main or verdicts[name].correct:
            return replace(verdicts[name], reading=verdicts[main].reading)
        return verdicts[name]._introduced(f"Check the {name.replace('_', ' ')}.")

    def _by_name(self, text: str, main: str) -> dict[str, Any]:
        if re.match(r"state +value +action", text):
            head, *rows = printed(text)[0]
            return {_COLUMNS[x]: {row[0]: row[j] for row in rows} for j, x in enumerate(head) if x in _COLUMNS}
        text = re.sub(r"\\text\{([a-z]+)\}(?:\\(_)\\text\{([a-z]+)\})?(?=:)", r"\1\2\3", text)
        names = "|".join(name.replace("_", "[ _-]") for name in self.parts)
        text = re.sub(rf"\(((?:with )?(?:{names})\b[^()]*)\)$", r"\1", text)
        opening = re.compile(rf"(?:^|[,;\n ]+)(?:(?:with|and|the|its|joint) )*(?=(?:{names})\b)", re.IGNORECASE)
        found = {}
        for part in filter(None, split_outside(text, opening)):
            named = re.match(rf"({names})\b(?: of| is|:| ?[=≈])?", part, re.IGNORECASE)
            name = re.sub("[ -]", "_", named[1].lower()) if named else main
            found[name] = outlines.unwrapped(unfolded(part[named.end() if named else 0 :].strip()))
        return found
