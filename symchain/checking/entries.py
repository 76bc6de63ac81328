"""The entries of a vector or a matrix, from any of the ways in which one is typed or given."""

import re
import string
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from symchain import limits
from symchain.checking.states import Other, States
from symchain.errors import ParseError
from symchain.render.labels import label_text, listing
from symchain.syntax import outlines
from symchain.syntax.combinations import multiplied_out
from symchain.syntax.matrices import scaled, split_cells, split_matrix

_PRINTED_FACTOR = re.compile(r"(.*) ×\n")
_ENVIRONMENT = re.compile(r"\\begin\{(?!d?cases)")
_NAME_FIRST = re.compile(r"(?P<name>[^\W\d_]{2,})\s+(?:[-–] )?(?P<entry>.+)", re.DOTALL)
_NAME_LAST = re.compile(
    r"(?P<entry>.+?)\s+(?:(?:for|if|when|in|on|from)\s+(?:state\s+)?|(\()?(?=[^\W\d_]{2}))(?P<name>\w+)(?(2)\))"
)
_EVERYWHERE = re.compile(r"(?i:always|all|each) (\S+)|(\S+) (?:for )?each(?: state)?|(?i:uniform(?: distribution)?)")
_BULLET = re.compile(r"^[-*•] +(?=[^\W\d_]+ ?[:=])", re.MULTILINE)
_BETWEEN_BARS = re.compile(r"^ *[|⎡⎢⎣⎛⎜⎝│]([^|\n]*)[|⎤⎥⎦⎞⎟⎠│] *$", re.MULTILINE)
_CELL_NAME = re.compile(r"[^\W\d_](?:\^\S+?)?_?[({\[]?(\w(?=\w\W?$)|\w+(?=,)),? ?(\w+)[)}\]]?")
_ENTRY_NAME = re.compile(r"(?:\\?pi|[^\W\d_])(?:_\{\d+\}|_?\d+|[₀-₉]+)")
_ROW_NAME = re.compile(r"\brow ?\d+\s*[:=]", re.IGNORECASE)


class Misshapen(Exception):
    """The answer can be read, but has the wrong number of entries. The argument says so."""


def vector_entries(answer: Any, states: States, absent: Any = "0") -> list[Any]:
    """In the order of the states. One that a list by state leaves out is `absent`."""
    if isinstance(answer, Mapping):
        return _placed(list(answer.items()), states, absent)
    entries = _typed_entries(answer, states, absent) if isinstance(answer, str) else _flat(answer)
    if len(entries) == len(states.labels):
        return entries
    if isinstance(answer, str) and re.search(r"\b0,\d", answer):
        if len(_typed_entries(outlines.with_points(answer), states, absent)) == len(states.labels):
            raise ParseError("A comma may separate entries or mark decimals. Write decimals with a point.")
    raise Misshapen(
        f"Yours has {_count(len(entries), 'entry', 'entries')}, and the answer has {len(states.labels)}.", entries
    )


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


def _flat(answer: Any) -> list[Any]:
    if not isinstance(answer, list):
        return [answer]
    if all(isinstance(row, list) for row in answer) and (len(answer) == 1 or all(len(row) == 1 for row in answer)):
        return [entry for row in answer for entry in row]
    return answer


def printed(text: str) -> tuple[list[list[str]], str]:
    """The cells of a table in columns, and a format that applies the factor above it."""
    factor = _PRINTED_FACTOR.match(text)
    lines = text[factor.end() if factor else 0 :].split("\n")
    return [re.split(r"\s{2,}|\t", line.strip()) for line in lines if line.strip()], factor[1] if factor else ""


def _are_states(names: Sequence[str], states: States) -> bool:
    found = set(map(states.find, names))
    return len(found) == len(names) == len(states.labels) and not any(isinstance(label, Other) for label in found)


def _typed_entries(text: str, states: States, absent: Any) -> list[Any]:
    text, proviso = outlines.split_proviso(_BULLET.sub("", text))
    if len(order := outlines.listed(proviso).entries) > 1 and _are_states(order, states):
        return _placed(list(zip(order, vector_entries(text, states))), states, absent)
    is_latex = _ENVIRONMENT.search(text) is not None
    rows, factor = split_matrix(outlines.untransposed(text)) if is_latex else printed(text)
    for table in (rows, list(zip(*rows)) if len(rows) == 2 else []):
        if table and all(len(row) == 2 for row in table) and _are_states([row[0] for row in table], states):
            return _placed(
                list(zip((row[0] for row in table), scaled([row[1] for row in table], factor))), states, absent
            )
    if is_latex:
        return scaled([cell for row in rows for cell in row], factor) if 1 in (len(rows), len(rows[0])) else rows
    if same := _EVERYWHERE.fullmatch(text):
        return [same[1] or same[2] or f"1/{len(states.labels)}"] * len(states.labels)
    entries, outside = outlines.listed(text)
    parts = [outlines.assigned(entry) for entry in entries]
    if all(len(sides) == 1 for sides in parts):
        parts = _in_words(entries, states) or parts
    if entries and all(len(sides) > 1 for sides in parts):
        if not all(
            isinstance(states.find_indexed(sides[0]), Other) and not outlines.is_label(sides[0]) for sides in parts
        ):
            return _placed(_filled_in([pair for sides in parts for pair in _pairs(sides, states)]), states, absent)
    entries = [outlines.opened(entry) if re.fullmatch(r"\[[^,]*\]", entry) else entry for entry in entries]
    return [outside.format(entry.strip("'\"")) for entry in entries]


def _in_words(entries: Sequence[str], states: States) -> list[list[str]]:
    """Each state with its entry, from "dry 2/3", "67% dry" or "run if good"; nothing unless all are so."""
    for pattern in (_NAME_FIRST, _NAME_LAST):
        pairs = [[said["name"], said["entry"]] for said in map(pattern.fullmatch, entries) if said]
        if len(pairs) == len(entries) and _are_states([name for name, _ in pairs], states):
            return pairs
    return []


def _pairs(sides: list[str], states: States) -> list[tuple[str, str]]:
    """In π₀ = π₁ = 1/2 = 0.5, two states share a value that has two sides."""
    names = 1
    while names < len(sides) - 1 and outlines.is_label(sides[names]) and sides[names][0] == sides[0][0]:
        names += 1
    kept = len(sides) > names + 1 and outlines.is_label(sides[0])  # so that its working may have other unknowns
    return [(name, " = ".join(sides[names - kept :]).strip("'\"")) for name in sides[:names]]


def _filled_in(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """With each entry that another names, as in π₀ = 1/3, π₁ = 1 - π₀."""
    earlier = {name: entry for name, entry in pairs if "=" not in entry and not _ENTRY_NAME.search(entry)}
    for place, (name, entry) in enumerate(pairs):
        working, equals, value = entry.rpartition("=")
        earlier[name] = value = _ENTRY_NAME.sub(lambda x: f"({earlier[x[0]]})" if x[0] in earlier else x[0], value)
        limits.check("answer_length", len(value), "An entry, with the earlier ones written out,")
        pairs[place] = name, working + equals + value
    return pairs


def _placed(pairs: Sequence[tuple[Any, Any]], states: States, absent: Any) -> list[Any]:
    labels = ordering([name for name, _ in pairs], states)
    given = dict(zip(labels, (value for _, value in pairs)))
    return [given.get(label, absent) for label in states.labels]


def ordering(names: Sequence[Any], states: States) -> list[Hashable]:
    """The states that these name. Numbers that count through all the entries are places, unless they are the states."""
    found = list(map(states.find_indexed, names))
    strangers = [label for label in found if isinstance(label, Other)]
    numerals = [label_text(label).strip("{}") for label in found]
    for first in (0, 1) if strangers else ():
        if sorted(numerals) == sorted(str(first + place) for place in range(len(states.labels))):
            return [states.labels[int(numeral) - first] for numeral in numerals]
    if strangers and (meant := _by_letters(numerals, states)):
        return meant
    if strangers:
        raise ParseError(f"{strangers[0][:40]!r} is not one of the entries, which are for {listing(states.labels)}.")
    if len(set(found)) < len(found):
        raise ParseError(f"{label_text(max(found, key=found.count))} is given twice. Give each entry once.")
    return found


def _by_letters(names: Sequence[str], states: States) -> list[Hashable]:
    """The states that start with these letters or, if none does, those that x, y, z count through."""
    if not all(name.isalpha() for name in names):
        return []
    fits = [[x for x in states.labels if label_text(x).casefold().startswith(name.casefold())] for name in names]
    if all(len(fit) == 1 for fit in fits) and len({fit[0] for fit in fits}) == len(names):
        return [fit[0] for fit in fits]
    counted = len(names) == len("".join(names)) == len(states.labels) and "".join(names) in string.ascii_lowercase
    return states.labels if counted and not any(fits) else []


def matrix_entries(answer: Any, rows: States, columns: States) -> list[list[Any]]:
    height, width = len(rows.labels), len(columns.labels)
    table = _typed_rows(answer, rows, columns) if isinstance(answer, str) else answer
    if isinstance(table, Mapping):
        table = _placed(list(table.items()), rows, {})
    if not isinstance(table, list):
        raise Misshapen(f"Yours is one value, and the answer is a {height} × {width} matrix.", [])
    if not any(isinstance(row, Mapping) for row in table):
        table = [row if isinstance(row, list) else [row] for row in table]
        flat = _flat(table)
        if len(flat) == height * width and not isinstance(flat[0], list):
            return [flat[start : start + width] for start in range(0, len(flat), width)]
        if len(table) != height or any(len(row) != width for row in table):
            lengths = " or ".join(map(str, sorted({len(row) for row in table})))
            yours = f"Yours has {_count(len(table), 'row', 'rows')} of {lengths or 0}"
            raise Misshapen(f"{yours}, and the answer has {height} of {width}.", table)
    return [vector_entries(row, columns) for row in table]


def _typed_rows(text: str, rows: States, columns: States) -> Any:
    text, proviso = outlines.split_proviso(text)
    text = _BETWEEN_BARS.sub(r"\1", _ROW_NAME.sub("", text)) if "\n" in text else _ROW_NAME.sub("", text)
    if len(order := outlines.listed(proviso).entries) > 1 and _are_states(order, rows) and _are_states(order, columns):
        return {name: dict(zip(order, row)) for name, row in zip(order, matrix_entries(text, rows, columns))}
    if (upright := outlines.untransposed(text)) != text:
        return list(map(list, zip(*matrix_entries(upright, columns, rows))))
    if (combined := multiplied_out(text)) is not None:
        return combined
    if len(lines := re.split(r" (?://?|\|) ", text)) == len(rows.labels) > 1:
        with suppress(ParseError):
            if all(len(split_cells(line)) == len(columns.labels) > 1 for line in lines):
                text = "; ".join(lines)
    is_latex = _ENVIRONMENT.search(text) is not None
    table, factor = split_matrix(text) if is_latex else printed(text)
    if (labelled := _labelled(table, factor, rows, columns)) is not None:
        return labelled
    if not is_latex:
        entries, outside = outlines.listed(text)
        parts = [outlines.assigned(entry) for entry in entries]
        if entries and all(len(sides) == 2 for sides in parts):
            if all(places := [_CELL_NAME.fullmatch(name) for name, _ in parts]) and len(parts) > len(rows.labels):
                return _by_cell([place.groups() for place in places if place], [x for _, x in parts], rows, columns)
            if len(rows.labels) == 1 < len(parts):
                return [vector_entries(text, columns)]
            return {name: dict(zip(columns.labels, vector_entries(row, columns))) for name, row in parts}
        if entries and all(
            len(outlines.listed(entry).entries) > 1 and outlines.opened(entry) != entry for entry in entries
        ):
            return [[outside.format(cell) for cell in outlines.listed(entry).cells] for entry in entries]
        table, factor = split_matrix(text)
    labelled = _labelled(table, factor, rows, columns)
    return [scaled(row, factor) for row in table] if labelled is None else labelled


def _by_cell(places: list[tuple[str, ...]], entries: list[str], rows: States, columns: States) -> Any:
    """From P11 = 1/2, P12 = 1/2 and so on. A cell that is left out is 0."""
    if len(set(places)) < len(places):
        raise ParseError("An entry is given twice. Give each entry once.")
    down, across = (sorted(set(names)) for names in zip(*places))
    row, column = dict(zip(down, ordering(down, rows))), dict(zip(across, ordering(across, columns)))
    cells = {(row[i], column[j]): entry for (i, j), entry in zip(places, entries)}
    return [[cells.get((i, j), "0") for j in columns.labels] for i in rows.labels]


def _labelled(table: list[list[str]], factor: str, rows: States, columns: States) -> Any:
    """A table with names along both sides, as a mapping; None for any other."""
    width = len(columns.labels)
    if len(table) != len(rows.labels) + 1 or any(len(row) != width + 1 for row in table[1:]):
        return None
    head, names = table[0][-width:], [row[0] for row in table[1:]]
    if not _are_states(head, columns) or not _are_states(names, rows):
        return None
    return {name: dict(zip(head, scaled(row[1:], factor))) for name, row in zip(names, table[1:])}
