"""States, entries and notes as text that reads back as the same thing."""

import json
import numbers
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

import sympy

from symchain.algebra.conditions import own_conditions
from symchain.algebra.values import read_values
from symchain.errors import ModelError, ParseError, SymchainError
from symchain.formats.cells import is_open
from symchain.formats.margins import TOTALS
from symchain.formats.table import Table, named_states
from symchain.render.labels import quoted
from symchain.render.printers import as_ascii
from symchain.syntax import Scope, name_key

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NOTE = re.compile(
    r"""["\s]*(?:#|//|%)?\s*(assume|parameters|clock|(?:label|reward)\s.+?|(?<=% )states)\s*:\s+(.*?)[",;\s]*""",
    re.IGNORECASE,
)


def state_to_json(state: Any) -> Any:
    if state is None or isinstance(state, str | bool | float):
        return state
    if isinstance(state, numbers.Integral):
        return int(state)
    if isinstance(state, numbers.Rational):
        return {"fraction": [int(state.numerator), int(state.denominator)]}
    if isinstance(state, tuple):
        return [state_to_json(part) for part in state]
    if isinstance(state, frozenset):
        return {"set": sorted(map(state_to_json, state), key=json.dumps)}
    raise ModelError(f"The state {quoted(state)} cannot be saved. Name states by text, numbers, tuples or frozensets.")


def state_from_json(value: Any) -> Hashable:
    match value:
        case list():
            return tuple(map(state_from_json, value))
        case {"set": list(members)}:
            return frozenset(map(state_from_json, members))
        case {"fraction": [int(numerator), int(denominator)]} if denominator:
            return Fraction(numerator, denominator)
        case dict():
            raise ParseError(f"{json.dumps(value):.40} is not a state. Use text, a number or a list.")
    return value


def state_to_cell(state: Hashable) -> str:
    """An apostrophe, as in a spreadsheet, marks text that would pass for a number or a formula."""
    if not isinstance(state, str):
        return json.dumps(state_to_json(state), ensure_ascii=False)
    plain = state[:1].isalpha() and state == state.strip() and state.isprintable() and state_from_cell(state) == state
    plain = plain and ":" not in state and not is_open(state) and state.casefold() not in TOTALS
    return state if plain else "'" + json.dumps(state, ensure_ascii=False)[1:-1] + "'"


def state_from_cell(text: str) -> Hashable:
    if _INTEGER.fullmatch(text):
        return int(text)
    try:
        if len(text) > 1 and text[0] == text[-1] == "'":
            return json.loads(f'"{text[1:-1]}"')
        if text in ("null", "true", "false") or re.fullmatch(r"[\[{].*|-?\d+\.\d+", text):
            return state_from_json(json.loads(text))
    except (ValueError, RecursionError, SymchainError):
        pass
    return text


def entry_texts(table: Table) -> list[dict[int, str]]:
    """The entries as text, each checked to read back."""
    return _texts(table, table.rows)


def reward_texts(table: Table) -> dict[str, dict[int, str]]:
    amounts = [dict(zip(paid, read_values(paid.values(), table.parameters))) for paid in table.rewards.values()]
    return dict(zip(table.rewards, _texts(table, amounts)))


def _texts(table: Table, rows: Iterable[Mapping[int, sympy.Expr]]) -> list[dict[int, str]]:
    scope = Scope(declared=table.parameters)

    @cache
    def text(value: sympy.Expr) -> str:
        written = as_ascii(value)
        try:
            if value.is_Rational or scope.value(written).free_symbols == value.free_symbols:
                return written
        except ParseError:
            pass
        raise ModelError(f"The entry {written:.60} cannot be saved as text. Use plain names and standard functions.")

    return [{j: text(value) for j, value in row.items()} for row in rows]


def assumption_texts(table: Table) -> list[str]:
    """The assumptions, with the signs that SymPy symbols carry. A weak one would come back as an admitted edge."""
    signs = [condition for condition in own_conditions(table.parameters) if condition.relation == ">"]
    return [as_ascii(c.to_sympy()) for c in dict.fromkeys((*table.assume, *signs)) if c.symbols]


def declared(names: Iterable[str]) -> list[sympy.Symbol]:
    symbols = {name_key(name): sympy.Symbol(name) for name in names}
    return list(symbols.values())


def notes(table: Table) -> list[str]:
    """What a format has no place for, as `name: value` lines that go in its comments."""
    return [f"assume: {text}" for text in assumption_texts(table)]


def all_notes(table: Table) -> list[str]:
    """Those of a format that holds nothing but the matrix."""
    found = notes(table)
    if any(len(symbol.name) > 1 or symbol.name == "e" for symbol in table.parameters):
        found.append(f"parameters: {' '.join(symbol.name for symbol in table.parameters)}")
    if table.clock == "continuous":
        found.append("clock: continuous")
    for name, members in table.labels.items():
        found.append(f"label {state_to_cell(name)}: {' '.join(map(str, members)) or 'none'}")
    for name, paid in reward_texts(table).items():
        found.append(f"reward {state_to_cell(name)}: {'; '.join(f'{i} = {x}' for i, x in paid.items()) or 'none'}")
    return found


def split_notes(lines: Iterable[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The lines with each note blanked, and the notes."""
    rest, found = [], []
    for line in lines:
        note = _NOTE.fullmatch(line) if ":" in line and len(line) < 10**7 else None
        rest.append("" if note else line)
        found += [(note[1], note[2])] if note else []
    return rest, found


def with_notes(table: Table, found: list[tuple[str, str]]) -> Table:
    for name, text in found:
        kind = name.lower()
        if kind == "assume":
            table = replace(table, assume=[*table.assume, text])
        elif kind == "parameters":
            table = replace(table, parameters=declared(text.replace(",", " ").split()))
        elif kind == "clock" and text.lower() in ("discrete", "continuous"):
            table = replace(table, clock=text.lower())  # type: ignore[arg-type]
        elif kind.startswith("label") and re.fullmatch(r"[0-9 ]{1,10000000}|none", text):
            members = [int(place) for place in text.split() if place != "none" and len(place) < 18]
            table = replace(table, labels={**table.labels, str(state_from_cell(name[6:].strip())): members})
        elif kind.startswith("reward") and re.fullmatch(r"(?:[0-9]{1,17} = [^;]+(?:; |$))+|none", text):
            paid = {int(place): amount for place, amount in re.findall(r"(?:^|; )([0-9]+) = ([^;]+)", text)}
            table = replace(table, rewards={**table.rewards, str(state_from_cell(name[7:].strip())): paid})
        elif kind == "states" and isinstance(states := state_from_cell(text), tuple):
            table = replace(table, states=named_states(states, len(table.rows)))
        else:
            raise ParseError(f"Cannot read the note '{name}: {text:.40}'. Correct or remove that line.")
    return table
