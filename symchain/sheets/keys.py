"""The names that a teacher types, matched kindly, and errors that say where in the sheet they are."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from symchain.errors import ParseError, SymchainError

TEXT_NAMES = {"wording": "text", "questions": "question", "problems": "problem", "marks": "points"}

# The library's messages name Python's ways out; here they are keys.
_IN_SHEET_TERMS = {
    r"\b(?:pass |use )?(normalize|by_column)=True": r"write \1 = true",
    r"\b([Uu])se ContinuousChain": r'\1se model = "ContinuousChain"',
    r"\b(?:Ask|Use|Call) numeric\(\)(?: for its digits)?": "Add a line such as digits = 6",
    r"\b[Cc]all subs\b": 'Use "set"',
    r"\{time: state\}": 'such as { 1 = "dry", 3 = "rainy" }',
    r'assume="': 'assume = "',
    r"^(Problem \w+): (?=Question)": "",
}


def folded(name: str) -> str:
    return re.sub(r"[\s_'-]|\(\)$", "", name).casefold()


def matched(typed: Any, known: Collection[str], what: str) -> str:
    """The known name that is meant. Letter case, spaces, hyphens and underscores do not matter."""
    if not isinstance(typed, str):
        raise ParseError(f"The {what} must be a name in quotes, not {typed!r:.40}.")
    by_fold = {folded(name): name for name in known}
    if typed in known or folded(typed) in by_fold:
        return typed if typed in known else by_fold[folded(typed)]
    if close := get_close_matches(folded(typed), by_fold, n=1, cutoff=0.65):
        raise ParseError(f'There is no {what} "{typed:.60}". Did you mean "{by_fold[close[0]]}"?')
    raise ParseError(f'There is no {what} "{typed:.60}". Choose from {", ".join(known)}.')


def keyed(table: Mapping[str, Any], known: Collection[str], others: Mapping[str, str] = {}) -> dict[str, Any]:
    """The table under the known spellings of its keys. `others` are further names for some of them."""
    found: dict[str, Any] = {}
    for typed, value in table.items():
        key = matched(typed, [*known, *(other for other in others if others[other] in known)], "key")
        if (key := key if key in known else others[key]) in found:
            raise ParseError(f'The key "{key}" is given twice. Keep one.')
        found[key] = value
    return found


def taken(table: dict[str, Any], keys: Collection[str], others: Mapping[str, str] = {}) -> dict[str, Any]:
    """Moves these keys, however they are spelt, out of the table."""
    wanted = {folded(key) for key in (*keys, *others)}
    return keyed({typed: table.pop(typed) for typed in list(table) if folded(typed) in wanted}, keys, others)


def expected(value: Any, kind: Any, key: str, example: str) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise ParseError(f'"{key}" cannot be {value!r:.40}. Write it as in {example}.')
    return value


@contextmanager
def located(place: str) -> Iterator[None]:
    """Puts the place in front of any error from within, which keeps its kind."""
    try:
        yield
    except SymchainError as error:
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == SymchainError.__module__)
        message = f"{place}: {error}"
        for pattern, words in _IN_SHEET_TERMS.items():
            message = re.sub(pattern, words, message)
        raise kind(message) from None
