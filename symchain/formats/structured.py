"""JSON and TOML: symchain's own versioned document, or a plain list of rows or mapping of mappings."""

import json
import tomllib
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import tomli_w

from symchain.errors import ModelError, ParseError
from symchain.formats import encoding
from symchain.formats.cells import Cells, Line
from symchain.formats.delimited import from_cells
from symchain.formats.objects import tabulate
from symchain.formats.table import Table, from_mapping, listed_states

VERSION = 1
_MOST_STATES_AS_MATRIX = 50
_KEYS = (
    "format",
    "version",
    "clock",
    "states",
    "parameters",
    "assume",
    "labels",
    "rewards",
    "matrix",
    "transitions",
    "title",
)
_ALIASES = {"p": "matrix", "q": "matrix", "assumptions": "assume", "name": "title", "description": "title"}
_ALIASES |= {"data": "matrix", "columns": "states"}  # pandas


def _document(table: Table) -> tuple[dict[str, Any], str, list[Any]]:
    """What describes the chain, and the key and rows of its entries."""
    rows, size = encoding.entry_texts(table), len(table.rows)
    head = {
        "format": "symchain",
        "version": VERSION,
        "clock": table.clock,
        "states": [encoding.state_to_json(state) for state in table.states.labels],
        "parameters": [symbol.name for symbol in table.parameters],
        "assume": encoding.assumption_texts(table),
        "labels": table.labels,
        "rewards": {name: {str(i): x for i, x in paid.items()} for name, paid in encoding.reward_texts(table).items()},
    }
    key, body = "matrix", [[row.get(j, "0") for j in range(size)] for row in rows if size <= _MOST_STATES_AS_MATRIX]
    if not body:
        key, body = "transitions", [[i, j, value] for i, row in enumerate(rows) for j, value in row.items()]  # type: ignore[list-item]
    return head, key, body


def write_toml(table: Table) -> str:
    head, key, body = _document(table)
    nested = any(isinstance(state, dict) for state in head["states"])
    tables = {name: head.pop(name) for name in ("labels", "rewards", *["states"] * nested)}  # these must come last
    try:
        start, end = (tomli_w.dumps({name: x for name, x in part.items() if x}) for part in (head, tables))
    except TypeError:
        raise ModelError("TOML has no way to write the state None. Save the chain as JSON.") from None
    rows = "".join(f"    {json.dumps(row, ensure_ascii=False)},\n" for row in body)
    return f"{start}{key} = [\n{rows}]\n{end}"


def read_toml(text: str) -> Table:
    try:
        document = tomllib.loads(text, parse_float=lambda number: _Decimal(number.replace("_", "")))
    except (ValueError, RecursionError) as error:
        raise ParseError(f"This is not valid TOML: {error!s:.100}. Put text and fractions in double quotes.") from None
    if "problem" in document or "question" in document:
        raise ParseError("This is a problem sheet, not a chain. Open it with read_sheet, or with symchain solve.")
    return from_document(document)


def write_json(table: Table) -> str:
    head, key, body = _document(table)
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}," for name, value in head.items()]
    return "\n".join(
        ["{", *lines, f'  "{key}": [', ",\n".join(f"    {json.dumps(row)}" for row in body), "  ]", "}", ""]
    )


def read_json(text: str) -> Table:
    try:
        # Numbers keep their digits, and are then read as any other cell.
        document = json.loads(text, object_pairs_hook=_without_repeats, parse_float=_Decimal)
    except json.JSONDecodeError as error:
        raise ParseError(
            f"This is not valid JSON: {error.msg}, at line {error.lineno}, column {error.colno}."
        ) from None
    except (ValueError, RecursionError):
        raise ParseError(
            "The JSON is nested too deeply, or has a very long number. Put long numbers in quotes."
        ) from None
    return from_document(document)


class _Decimal(str):
    """A JSON number with a point, as it was typed."""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise ParseError(f"The key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is repeated. Keep one.")
    return result


def _plain(value: Any, number: type) -> Any:
    if isinstance(value, list):
        return [_plain(part, number) for part in value]
    if isinstance(value, dict):
        return {key: _plain(part, number) for key, part in value.items()}
    return number(value) if isinstance(value, _Decimal) else value


def from_document(document: Any) -> Table:
    if isinstance(document, list) and document and all(map(_is_row, document)):  # records, as pandas writes them
        rows = [list(document[0]), *([str(record.get(key, "")) for key in document[0]] for record in document)]
        return from_cells(Cells([Line(*row) for row in enumerate(rows) if any(row[1])], ""))
    if not isinstance(document, dict) or all(_is_row(row) for row in document.values()):
        return _matrix(document, None)
    if document.keys() == {"columns", "index", "data"} and document["columns"] == document["index"]:
        del document["index"]
    fields = {_ALIASES.get(key.lower(), key.lower()): value for key, value in document.items()}
    if len(matrices := [key for key in document if _ALIASES.get(key.lower(), key.lower()) == "matrix"]) > 1:
        raise ParseError(f"The file has two matrices, {matrices[0]!r} and {matrices[1]!r}. Keep one.")
    if str(fields.get("version", VERSION)).removesuffix(".0") not in map(str, range(1, VERSION + 1)):
        raise ParseError(f"The file has format version {fields['version']!r:.20}, which needs a newer symchain.")
    for key in fields.keys() - _KEYS:
        close = get_close_matches(key, _KEYS, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The keys are {', '.join(_KEYS)}."
        raise ParseError(f"The key {key!r:.40} is unknown. {hint}")
    if ("matrix" in fields) == ("transitions" in fields):
        raise ParseError("The file needs either a 'matrix' or 'transitions'. Give one of them.")
    states = _checked(fields, "states", list) and encoding.state_from_json(_plain(fields["states"], float))
    transitions = fields.get("transitions")
    if isinstance(transitions, list) and states:
        table = _from_triples(transitions, states)
    else:
        table = _matrix(fields.get("matrix", transitions), states or None)
    if fields.get("clock") not in (None, "discrete", "continuous"):
        raise ParseError("The 'clock' must be 'discrete' or 'continuous'.")
    assume = fields.get("assume") or []
    return replace(
        table,
        assume=assume if isinstance(assume, list) else [assume],
        parameters=encoding.declared(map(str, _checked(fields, "parameters", list))),
        labels=_checked(fields, "labels", dict),
        clock=fields.get("clock"),
        rewards={name: _by_position(name, paid) for name, paid in _checked(fields, "rewards", dict).items()},
    )


def _by_position(name: str, paid: Any) -> dict[int, Any]:
    if not _is_row(paid) or not all(place.isdecimal() and len(place) < 18 for place in paid):
        raise ParseError(f"The reward {name!r:.40} must map positions of states, counted from 0, to amounts.")
    return {int(place): _plain(amount, str) for place, amount in paid.items()}


def _is_row(row: Any) -> bool:
    return isinstance(row, dict) and not any(isinstance(value, dict | list) for value in row.values())


def _checked(fields: dict[str, Any], key: str, kind: type) -> Any:
    value = fields.get(key) or kind()
    if not isinstance(value, kind):
        raise ParseError(f"{key!r} must be a {'list' if kind is list else 'mapping'}, not {value!r:.40}.")
    return value


def _matrix(matrix: Any, states: Any) -> Table:
    matrix = _plain(matrix, str)
    if not isinstance(matrix, dict) or not all(isinstance(row, dict) for row in matrix.values()):
        return tabulate(matrix, states)
    names = {str(state): state for state in states or ()}

    def state(key: str) -> Any:
        return names[key] if key in names else encoding.state_from_cell(key)

    return from_mapping({state(i): {state(j): value for j, value in row.items()} for i, row in matrix.items()}, states)


def _from_triples(triples: list[Any], states: Any) -> Table:
    rows: list[dict[int, Any]] = [{} for _ in states]
    places = {state: place for place, state in enumerate(states) if isinstance(state, str)}
    for triple in triples:
        match triple:
            case [str(i), str(j), value] if i in places and j in places and places[j] not in rows[places[i]]:
                rows[places[i]][places[j]] = _plain(value, str)
            case [int(i), int(j), value] if min(i, j) >= 0 and max(i, j) < len(rows) and j not in rows[i]:
                rows[i][j] = _plain(value, str)
            case _:
                raise ParseError(
                    f"The transition {triple!r:.40} is not a new [from, to, value], by names or positions from 0."
                )
    return Table(listed_states(states), rows)
