"""A sheet as it is read, from which each student's paper is drawn."""

from __future__ import annotations

import hashlib
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any
from unicodedata import normalize

from symchain.errors import ParseError
from symchain.formats.paths import read_text
from symchain.sheets.keys import TEXT_NAMES, expected, keyed, located, taken
from symchain.sheets.paper import PROBLEM_KEYS, Paper, Problem
from symchain.sheets.wording import paragraphs

_VERSION = 1
_SHEET_KEYS = ("version", "title", "text", "seed", "vary", "set", "problem")


def read_sheet(path: str | PathLike[str]) -> Sheet:
    r"""The problem sheet in a TOML file.

    >>> with open("sheet.toml", "w") as file:
    ...     print('matrix = "[0 1; 1 0]"', "[[question]]", 'ask = "period"', sep="\n", file=file)
    >>> read_sheet("sheet.toml").paper().questions[0].answer
    2
    """
    text = normalize("NFC", read_text(path))
    try:
        return Sheet(tomllib.loads(text), Path(path).parent)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        mend = "Put text and fractions in straight double quotes, and each key on a line of its own."
        mend = "Put text with a backslash in single quotes: '...'." if "\\" in line else mend
        mend = "Retype the line: it has a space that is not a plain one." if re.search(r"[^\S \t]", line) else mend
        raise ParseError(
            f"{Path(path).name} is not valid TOML: {error}{f': {line:.80}' * bool(line)}. {mend}"
        ) from None


class Sheet:
    """Problems whose values may differ from student to student."""

    def __init__(self, document: Mapping[str, Any], folder: Path) -> None:
        self._folder, self._problems = folder, {}  # type: ignore[var-annotated]
        if taken(dict(document), ["question"], {"questions": "question"}):  # one problem needs no [[problem]]
            lone = dict(document)
            document = taken(lone, ["version", "title", "seed"]) | {"problem": [lone]}
        self._own = own = keyed(document, _SHEET_KEYS, TEXT_NAMES)
        if own.get("version", _VERSION) != _VERSION:
            raise ParseError(
                f"This sheet has version {own['version']}, and symchain reads version {_VERSION}. Upgrade symchain."
            )
        self.title: str = expected(own.get("title", ""), str, "title", 'title = "Homework 3"')
        tables = own.get("problem", [])
        tables = expected([tables] if isinstance(tables, dict) else tables, list, "problem", "[[problem]]")
        self._tables = [expected(table, dict, "problem", "[[problem]]") for table in tables]
        if not self._tables:
            raise ParseError("The sheet has no problem. Add one under a line [[problem]].")
        names = Counter(question.name.casefold() for question in self.paper().questions)
        if repeated := [name for name, count in names.items() if count > 1]:
            raise ParseError(f'Two questions are called "{repeated[0]}". Give each its own name.')

    @property
    def varies(self) -> bool:
        """Whether students get different papers."""
        return any(taken(dict(table), ["vary"]) for table in (self._own, *self._tables))

    def paper(self, student: str | None = None, seed: Any = None) -> Paper:
        """The version for a student, in whose name letter case, accents, commas and order do not matter.

        With no student and no seed, here or in the sheet, each list gives its first value.
        """
        seed = self._own.get("seed") if seed is None else seed
        key = None if student is None and seed is None else f"{seed}/{student_key(student or '')}"
        shared, problems = _drawn(self._own, key), []
        for number, table in enumerate(self._tables, start=1):
            with located(f"Problem {number}"):
                values = _drawn(taken(dict(table), PROBLEM_KEYS, TEXT_NAMES), key and f"{key}/{number}")
                if (version := repr([number, shared, values])) not in self._problems:  # equal ones are solved once
                    self._problems[version] = Problem(number, table, shared, values, self._folder)
            problems.append(self._problems[version])
        wording = paragraphs(expected(self._own.get("text", ""), str, "text", 'text = "Due on Monday."'), shared)
        return Paper(self.title, wording, student, problems)


def student_key(name: str) -> str:
    """The same for "Zoë Byron" and "byron, zoe"."""
    plain = re.sub(r"[\u0300-\u036f]", "", normalize("NFD", name.casefold()))
    return " ".join(sorted(plain.replace(",", " ").split()))


def _drawn(own: Mapping[str, Any], key: str | None) -> dict[str, Any]:
    """The fixed values, and one from each list. A hash draws them, so that no Python version changes a paper."""
    values = dict(expected(own.get("set", {}), dict, "set", 'set = {p = "1/3"}'))
    example = 'vary = {p = ["1/3", "1/4"]}'
    for name, choices in expected(own.get("vary", {}), dict, "vary", example).items():
        if not expected(choices, list, name, example):
            raise ParseError(f'The list for "{name}" is empty. Write it as in {example}.')
        draw = 0 if key is None else int.from_bytes(hashlib.sha256(f"{key}/{name}".encode()).digest())
        choice = choices[draw % len(choices)]
        values |= choice if isinstance(choice, dict) else {name: choice}
    return values
