"""What a cell looks like: a number, a formula, a state's name or prose."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+|\s*/\s*\d+)?\s*%?")
_ARITHMETIC = re.compile(r"[\d\w)]\s*[+*^]\s*[\w(]|^\d+\s*[-−/]|^[-−]|\\d?frac")
LEAST_LETTERS_IN_A_WORD = 3
"""In a shorter name, such as Aa, the letter case may well matter."""


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def size_of(cell: str) -> float:
    """Roughly the number in a cell; 0 if there is none."""
    with suppress(ValueError, ZeroDivisionError):
        top, _, bottom = cell.replace(",", ".").replace("−", "-").rstrip("% ").partition("/")
        return float(top) / float(bottom or 1) / (100 if cell.endswith("%") else 1) if is_number(cell) else 0
    return 0


def is_value(cell: str) -> bool:
    return is_number(cell) or _ARITHMETIC.search(cell) is not None


def is_fractional(cell: str) -> bool:
    return is_number(cell) and not cell.lstrip("-").isdigit()


def could_be_name(cell: str) -> bool:
    """Anything may name a state, even 0-5 or A+, but for what is plainly an entry: 0.5, 1/2 or 1 - p."""
    return not is_fractional(cell) and not re.match(r"1\s*[-−]\s*[^\d\s]", cell)


def are_names(cells: Sequence[str]) -> bool:
    """Whole numbers are names too, unless they could be a row of a chain."""
    if all(re.fullmatch(r"-?\d{1,18}", cell) for cell in cells):
        return sum(map(int, cells)) != 1 or list(cells) == ["0", "1"]
    return all(map(could_be_name, cells))


def is_prose(cell: str) -> bool:
    return re.search(r"[^\W\d_]{2,}[:,.]? +[^\W_]", cell) is not None


def is_numbering(names: list[str]) -> bool:
    """Whether these are the names that pandas or R give when there are none: 0, 1, ... or V1, V2, ..."""
    bare = [re.sub(r"^(?:[VX]|Var|Column ?)|^\[,?|,?\]$", "", name) for name in names]
    return any(bare == [str(first + place) for place in range(len(names))] for first in (0, 1))


def tidy_name(name: str) -> str:
    """Without a closing full stop, doubled spaces, and the differences between Unicode's forms of a letter."""
    return " ".join(re.sub(r"(?<=\w)\.$", "", unicodedata.normalize("NFKC", name)).split())


def letters_of(name: str) -> str:
    """Without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
