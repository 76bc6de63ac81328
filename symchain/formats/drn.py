"""Storm's explicit format, DRN, for chains in discrete and continuous time. Reward models are not read."""

import json
import re
from collections.abc import Iterator

from symchain.algebra.generators import find_generators
from symchain.errors import ModelError, ParseError
from symchain.formats import encoding
from symchain.formats.table import Clock, Table, check_size, named_states

_CLOCKS: dict[str, Clock] = {"DTMC": "discrete", "CTMC": "continuous"}
_SECTION = re.compile(r"^[ \t]*@(\w+):?", re.MULTILINE)
_LABEL = re.compile(r'"([^"]*)"|(\S+)')
_RATE_AND_REWARDS = re.compile(r"\s*(?:!\S+\s*)?(?:\[[^\]]*\]\s*)?")
_STATE_NAMES = re.compile(r"^// states: (\[.*\])\s*$", re.MULTILINE)


def read(text: str) -> Table:
    head, found, body = text.partition("@model")
    comments = [line for line in head.splitlines() if line.lstrip().startswith("//")]
    parts = _SECTION.split(re.sub(r"(?m)^\s*//.*", "", head))
    sections = {name: value.strip() for name, value in zip(parts[1::2], parts[2::2])}
    if not found or "type" not in sections:
        raise ParseError("This is not a DRN file: it lacks @type or @model. Export it from Storm again.")
    if sections["type"].upper() not in _CLOCKS:
        raise ModelError(f"The file holds a model of type {sections['type']:.20}. Only DTMC and CTMC are chains.")
    clock = _CLOCKS[sections["type"].upper()]
    placeholders = dict(re.findall(r"(\$\w+)\s*:\s*(.*\S)", sections.get("placeholders", "")))
    rows, labels = _states(body.splitlines(), head.count("\n") + 1, placeholders)
    if sections.get("nr_states", str(len(rows))) != str(len(rows)):
        raise ParseError(
            f"The file announces {sections['nr_states']:.20} states but lists {len(rows)}. It may be cut short."
        )
    for i, row in enumerate(rows):
        if row and not 0 <= min(row) <= max(row) < len(rows):
            raise ParseError(
                f"State {i} leads to state {max(row, key=abs)}, which is not in the file. Correct that line."
            )
        if clock == "continuous":
            row.pop(i, None)  # Storm's loops have a rate, but change nothing
    parameters = encoding.declared(sections.get("parameters", "").split())
    table = Table(named_states(_names(head), len(rows)), rows, parameters=parameters, labels=labels, clock=clock)
    return encoding.with_notes(table, encoding.split_notes(comments)[1])


def _names(head: str) -> list[object] | None:
    try:
        names = _STATE_NAMES.search(head)
        return names and list(map(encoding.state_from_json, json.loads(names[1])))
    except (ValueError, RecursionError):
        raise ParseError("The comment that names the states is damaged. Correct or remove it.") from None


def _states(lines: list[str], first: int, values: dict[str, str]) -> tuple[list[dict[int, str]], dict[str, list[int]]]:
    rows: list[dict[int, str]] = []
    labels: dict[str, list[int]] = {}
    row: dict[int, str] = {}
    for number, line in enumerate(lines, first):
        line = line.strip()
        kind = line[:1]
        try:
            if kind == "s":
                _, position, *rest = line.split(None, 2)
                if int(position) != len(rows):
                    raise ParseError(f"Line {number} should be state {len(rows)}: states are listed in order from 0.")
                for name in _labels(*rest) if rest else ():
                    labels.setdefault(name, []).append(len(rows))
                rows.append(row := {})
            elif kind == "a":
                if row:
                    raise ModelError(f"Line {number} gives a state a second action. A chain has one in each state.")
            elif kind and kind != "/":
                target, value = line.split(":")
                j, value = int(target), value.strip()
                if j in row or not rows:
                    raise ValueError
                row[j] = values.setdefault(value, value)
        except ValueError:
            raise ParseError(
                f"Line {number}, {line!r:.50}, is not a state, an action or a new 'target : value'."
            ) from None
    check_size(len(rows), 0)
    return rows, labels


def _labels(text: str) -> Iterator[str]:
    text = _RATE_AND_REWARDS.sub("", text.partition("//")[0], count=1)
    return (match[1] or match[2] for match in _LABEL.finditer(text))


def write(table: Table) -> str:
    size, continuous = len(table.rows), table.clock == "continuous"
    for generator in find_generators({value for row in table.rows for value in row.values()}):
        if not generator.expression.is_Symbol:
            raise ModelError(f"DRN holds only rational functions, not {generator.expression}. Save the chain as JSON.")
    named: list[list[str]] = [[] for _ in range(size)]
    for name, members in ({"init": [0]} | dict(table.labels)).items():  # Storm needs an initial state
        if '"' in name or not name.isprintable():
            raise ModelError(f"DRN cannot hold the label {name!r}. Save the chain as JSON.")
        for i in members:
            named[i].append(name if name.isidentifier() else f'"{name}"')
    lines = [f"// {note}" for note in encoding.notes(table)]
    if table.states.labels != tuple(range(size)):
        lines.append(f"// states: {json.dumps([encoding.state_to_json(state) for state in table.states.labels])}")
    lines += [
        f"@type: {'CTMC' if continuous else 'DTMC'}",
        f"@value_type: {'parametric' if table.parameters else 'rational'}",
    ]
    lines += ["@parameters", " ".join(symbol.name for symbol in table.parameters), "@reward_models", ""]
    lines += ["@nr_states", str(size), "@nr_choices", str(size), "@model"]
    for i, row in enumerate(encoding.entry_texts(table)):
        rate = []
        if continuous:
            row.pop(i, None)
            row = row or {i: "1"}  # Storm has no state without a way out
            rate = [
                "!" + "+".join(f"({value})" if table.parameters else value for value in row.values()).replace(" ", "")
            ]
        lines += [" ".join([f"state {i}", *rate, *named[i]]), "\taction 0"]
        lines += [f"\t\t{j} : {value}" for j, value in row.items()]
    return "\n".join(lines) + "\n"
