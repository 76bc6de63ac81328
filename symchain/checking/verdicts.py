"""What a check gives."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import sympy

Kind = Literal["exact", "rounded", "wrong", "unreadable", "undecided"]
_SEVERITY = ("unreadable", "wrong", "undecided", "rounded", "exact")


@dataclass(frozen=True, repr=False)
class Verdict:
    """The judgement of one answer. It is true just when the answer is `correct`.

    >>> verdict = sc.check("p^2", "p(3 - p)")
    >>> verdict.kind, verdict.reason, verdict.counterexample
    ('wrong', 'different', {p: 1/3})
    >>> verdict.message
    'At p = 1/3 yours is 1/9, and the answer is 8/9. Read as p^2.'
    """

    kind: Kind
    reason: str
    """A stable code, such as "equal", "too-few-digits" or "transposed"."""
    explanation: str
    reading: str = ""
    """How the answer was read, with every product and bracket shown."""
    counterexample: Mapping[sympy.Symbol, sympy.Expr] | None = None
    """For a wrong answer, values of the parameters at which it fails. It is empty if none is needed."""
    entry: Hashable | None = None
    """The state, or pair of states, whose entry is at fault."""
    position: int | None = None
    """For an unreadable answer, the index of the character at fault."""
    line: int | None = None
    """For a list of steps, the first that fails, counted from 1."""
    remarks: tuple[str, ...] = ()
    value: sympy.Expr | None = field(default=None, compare=False)
    """The value that was read, if the answer is one formula."""
    entries: tuple["Verdict", ...] = field(default=(), compare=False)
    """For a vector or a matrix, the verdict on each entry, row by row."""
    hint: str = field(default="", compare=False)
    """The explanation without the answer in it, where that differs."""

    @property
    def correct(self) -> bool:
        """Whether the answer is exact or rightly rounded.

        >>> sc.check("0.33", "1/3").correct, sc.check("33/100", "1/3").correct
        (True, False)
        """
        return self.kind in ("exact", "rounded")

    @property
    def message(self) -> str:
        """The explanation, any remarks, and how the answer was read.

        >>> sc.check("(1 - 4p^2)/(1 - 2p)", "1 + 2p").message
        'Correct. Yours leaves out the case p = 1/2, where it is undefined. Read as (1 - 4·p^2)/(1 - 2·p).'
        """
        reading = [f"Read as {self.reading}."] if self.reading else []
        return " ".join([self.explanation, *self.remarks, *reading])

    def _remarking(self, *remarks: str) -> "Verdict":
        return replace(self, remarks=tuple(dict.fromkeys((*self.remarks, *remarks)))) if remarks else self

    def _introduced(self, words: str) -> "Verdict":
        """With a sentence before the explanation, and before the hint."""
        return replace(self, explanation=f"{words} {self.explanation}", hint=self.hint and f"{words} {self.hint}")

    def as_hint(self) -> "Verdict":
        """With nothing in it that gives the answer away.

        >>> sc.check("3/4", "1/4").as_hint()
        wrong: Yours is 3/4, which is not right. Check which event is asked for. Read as 3/4.
        """
        entries = tuple(entry.as_hint() for entry in self.entries)
        return replace(self, explanation=self.hint or self.explanation, hint="", entries=entries)

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return f"{self.kind}: {self.message}"


EQUAL = Verdict("exact", "equal", "Correct.")
ROUNDED = Verdict("rounded", "rounded", "Correct, as rounded.")
UNPROVED = Verdict(
    "undecided",
    "unproved",
    "Yours agrees with the answer at every value tried, but no proof was found that they are equal.",
)
FAILED = Verdict("undecided", "failed", "Yours could not be compared with the answer. Try a simpler form.")
UNTRIED = Verdict("undecided", "untried", "Yours could be neither proved equal to the answer nor evaluated beside it.")


def wrong(
    reason: str, explanation: str, hint: str = "", at: Mapping[sympy.Symbol, sympy.Expr] | None = None
) -> Verdict:
    return Verdict("wrong", reason, explanation, counterexample=dict(at or {}), hint=hint)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: _SEVERITY.index(verdict.kind))


def refused(reason: str, explanation: str) -> Verdict:
    return Verdict("unreadable", reason, explanation)


BLANK = refused("blank", "There is no answer.")


def is_blank(text: str) -> bool:
    return not text.strip().strip("-–—? ")
