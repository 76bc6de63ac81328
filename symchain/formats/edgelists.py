"""A chain as a list of moves: a state, the next state and a value on each line."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from symchain.errors import ParseError
from symchain.formats.cells import Line
from symchain.formats.encoding import state_from_cell
from symchain.formats.looks import LEAST_LETTERS_IN_A_WORD, could_be_name, is_number, is_value, letters_of, tidy_name
from symchain.formats.margins import TOTALS
from symchain.formats.table import Clock, Table, from_mapping

Entry = Callable[[Line, str], str]
Moves = dict[Hashable, dict[Hashable, str]]

_SOURCES = {"from", "source", "src", "state", "current", "today", "origin", "start", "i", "var1"}
_SOURCES |= {"fromstate", "currentstate", "statefrom"}
_TARGETS = {"to", "target", "dst", "dest", "destination", "next", "tomorrow", "end", "j", "var2"}
_TARGETS |= {"tostate", "nextstate", "stateto"}
_RATES = {"rate", "rates", "transitionrate", "intensity", "lambda"}
_VALUES = {"probability", "prob", "p", "weight", "value", "count", "freq", "transitionprobability", *_RATES}


def is_backwards(down: str, across: str) -> bool:
    """Whether these words, for the rows and the columns of a matrix, say that it moves from its columns."""
    return letters_of(down) in _TARGETS and letters_of(across) in _SOURCES


def under_header(lines: Sequence[Line], entry: Entry) -> Table | None:
    """None unless the first line names the three columns, in any order and among any others."""
    head, body = lines[0].cells, lines[1:]
    keys = [letters_of(re.sub(r"\(.*\)", "", cell)) for cell in head]
    found = [[j for j, key in enumerate(keys) if key in names] for names in (_SOURCES, _TARGETS, _VALUES)]
    if len(head) == 3 and not found[2]:
        found[2] = [j for j in range(3) if j not in found[0] + found[1]]
    if any(len(places) != 1 for places in found) or set(head[1:]) == {line.cells[0] for line in body}:
        return None
    columns = [places[0] for places in found]
    if body and not any(body[0].cells[j : j + 1] > [""] for j in columns[:2]):  # a line of units
        body = body[1:] if not any(map(is_number, body[0].cells)) else body
    clock: Clock | None = "continuous" if keys[columns[2]] in _RATES else None
    if head[columns[2]].endswith("(%)"):
        return _moves(body, columns, len(head), lambda line, cell: f"{entry(line, cell).rstrip('%')}%", clock)
    return _moves(body, columns, len(head), entry, clock)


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


def _moves(
    lines: Sequence[Line], columns: Sequence[int], width: int, entry: Entry, clock: Clock | None = None
) -> Table:
    mapping: Moves = {}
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
    return replace(from_mapping(_with_one_spelling(mapping, clock is not None)), clock=clock)


def _with_one_spelling(mapping: Moves, are_rates: bool) -> Moves:
    """A name that is only entered, or only left, is the state that differs from it in letter case or form alone.

    Short names stay apart wherever they could be two states, as when Aa leads to AA at some rate.
    """
    entered = dict.fromkeys(target for row in mapping.values() for target in row)
    spellings: dict[str, list[Hashable]] = {}
    for name in mapping | entered:
        if isinstance(name, str):
            spellings.setdefault(tidy_name(name).casefold(), []).append(name)
    meant: dict[Hashable, Hashable] = {}
    for plain, names in spellings.items():
        left = [name for name in names if name in mapping]
        whole = [name for name in left if name in entered]
        is_word = len(plain) >= LEAST_LETTERS_IN_A_WORD
        if len(whole) <= 1 and (is_word or (len(left) == 1 and not are_rates)):
            meant |= {name: kept for name in names if name != (kept := (whole or names)[0])}
    if not meant:
        return mapping
    folded: Moves = {}
    for source, row in mapping.items():
        folded.setdefault(meant.get(source, source), {}).update({meant.get(x, x): value for x, value in row.items()})
    return folded if sum(map(len, folded.values())) == sum(map(len, mapping.values())) else mapping
