"""The answer to a question about a sign, which may be left open."""

from __future__ import annotations

import enum
from typing import Any


class Sign(enum.Flag):
    """A set of possible signs."""

    NEGATIVE = 1
    ZERO = 2
    POSITIVE = 4
    NONPOSITIVE = 3
    NONZERO = 5
    NONNEGATIVE = 6
    ANY = 7

    @staticmethod
    def of(number: Any) -> Sign:
        return Sign.POSITIVE if number > 0 else Sign.NEGATIVE if number < 0 else Sign.ZERO

    def satisfies(self, relation: str) -> bool | None:
        """Whether `value relation 0` always holds (True), never does (False), or is open (None)."""
        allowed = {">": Sign.POSITIVE, ">=": Sign.NONNEGATIVE, "==": Sign.ZERO, "!=": Sign.NONZERO}[relation]
        return True if self in allowed else None if self & allowed else False

    @property
    def direction(self) -> int:
        """1 or -1 if the value never takes the opposite sign, else 0."""
        return (self in Sign.NONNEGATIVE) - (self in Sign.NONPOSITIVE)
