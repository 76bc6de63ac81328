"""A chain as a list of moves: a state, the next state and a value on each line."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from symchain.errors import ParseError
from symchain.formats.cells import Line
from symchain.formats.encoding import state_from_cell
from symchain.formats.looks import could_be_name, is_number, is_value, letters_of
from symchain.formats.margins import TOTALS
from symchain.formats.table import Table, from_mapping

Entry = Callable[[Line, str], str]

_COLUMNS = (
    {
        "from",
        "source",
        "src",
        "state",
        "current",
        "origin",
        "start",
        "i",
        "fromstate",
        "currentstate",
        "statefrom",
        "var1",
    },
    {"to", "target", "dst", "dest", "destination", "next", "end", "j", "tostate", "nextstate", "stateto", "var2"},
    {"probability", "prob", "p", "rate", "weight", "value", "count", "freq", "transitionprobability", "transitionrate"},
)


def under_header(lines: Sequence[Line], entry: Entry) -> Table | None:
    """None unless the first line names the three columns, in any order and among any others."""
    head, body = lines[0].cells, lines[1:]
    keys = [letters_of(re.sub(r"\(.*\)", "", cell)) for cell in head]
    found = [[j for j, key in enumerate(keys) if key in names] for names in _COLUMNS]
    if any(len(places) != 1 for places in found) or set(head[1:]) == {line.cells[0] for line in body}:
        return None
    columns = [places[0] for places in found]
    if body and not any(body[0].cells[j : j + 1] > [""] for j in columns[:2]):  # a line of units
        body = body[1:] if not any(map(is_number, body[0].cells)) else body
    if head[columns[2]].endswith("(%)"):
        table = _moves(body, columns, len(head), lambda line, cell: f"{entry(line, cell).rstrip('%')}%")
    else:
        table = _moves(body, columns, len(head), entry)
    return replace(table, clock="continuous") if keys[columns[2]].endswith("rate") else table


def without_header(lines: Sequence[Line], entry: Entry) -> Table | None:
    """None unless each line could be two states and a value. A header in unknown words is left out."""
    if not _has_ends(lines):
        return None
    ends = {cell for line in lines[1:] for cell in line.cells[:2]}
    titled = len(lines) > 1 and not is_value(lines[0].cells[2]) and ends.isdisjoint(lines[0].cells[:2])
    return _moves(lines[titled:], (0, 1, 2), 3, entry)


def _has_ends(lines: Sequence[Line]) -> bool:
    return all(len(line.cells) == 3 and all(line.cells) and all(map(could_be_name, line.cells[:2])) for line in lines)


def has_named_ends(lines: Sequence[Line]) -> bool:
    """Whether the lines are moves between states with words for names, even if they are square."""
    if not _has_ends(lines) or not all(is_number(line.cells[2]) for line in lines):
        return False
    sources, targets = ({line.cells[j] for line in lines} for j in (0, 1))
    return len(sources) > 1 and targets <= sources and not any(map(is_number, sources))


def _moves(lines: Sequence[Line], columns: Sequence[int], width: int, entry: Entry) -> Table:
    mapping: dict[Hashable, dict[Hashable, str]] = {}
    for line in lines:
        source, target, value = (line.cells[j] if j < len(line.cells) else "" for j in columns)
        if not target and TOTALS.intersection(map(str.casefold, line.cells)):
            continue
        if not (source and target and value) or any(line.cells[width:]):
            raise ParseError(f"Line {line.number} should give a state, the next state and a value. Correct it.")
        row = mapping.setdefault(state_from_cell(source), {})
        if (state := state_from_cell(target)) in row:
            raise ParseError(f"Line {line.number} repeats the move from {source} to {target}. Keep one.")
        row[state] = entry(line, value)
    return from_mapping(_with_case_folded(mapping))


def _with_case_folded(mapping: dict[Hashable, dict[Hashable, str]]) -> dict[Hashable, dict[Hashable, str]]:
    """A next state that has no moves of its own is the one state that differs from it in letter case alone."""
    spellings: dict[str, list[Hashable]] = {}
    for source in mapping:
        spellings.setdefault(str(source).casefold(), []).append(source)

    def meant(target: Hashable, row: dict[Hashable, str]) -> Hashable:
        same = [] if target in mapping or not isinstance(target, str) else spellings.get(target.casefold(), [])
        return same[0] if len(same) == 1 and same[0] not in row else target

    folded = {source: {meant(target, row): x for target, x in row.items()} for source, row in mapping.items()}
    return folded if list(map(len, folded.values())) == list(map(len, mapping.values())) else mapping
