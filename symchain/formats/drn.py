"""Storm's explicit format, DRN, for chains in discrete and continuous time."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from symchain.algebra.generators import find_generators
from symchain.errors import ModelError, ParseError
from symchain.formats import encoding
from symchain.formats.table import Clock, Table, check_size, named_states

_CLOCKS: dict[str, Clock] = {"DTMC": "discrete", "CTMC": "continuous"}
_SECTION = re.compile(r"^[ \t]*@(\w+):?", re.MULTILINE)
_LABEL = re.compile(r'"([^"]*)"|(\S+)')
_RATE_AND_REWARDS = re.compile(r"\s*(?:!\S+\s*)?(?:\[[^\]]*\]\s*)?")
_REWARDS = re.compile(r'[^"\[]*\[([^\]]*)\]')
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
    states = _Body(placeholders, sections.get("reward_models", "").split(), clock == "continuous")
    states.read(body.splitlines(), head.count("\n") + 1)
    rows, labels = states.rows, states.labels
    if sections.get("nr_states", str(len(rows))) != str(len(rows)):
        raise ParseError(
            f"The file announces {sections['nr_states']:.20} states but lists {len(rows)}. It may be cut short."
        )
    if not 0 <= min(chain.from_iterable(rows), default=0) <= max(chain.from_iterable(rows), default=0) < len(rows):
        i, j = next((i, j) for i, row in enumerate(rows) for j in row if not 0 <= j < len(rows))
        raise ParseError(f"State {i} leads to state {j}, which is not in the file. Correct that line.")
    for i, row in enumerate(rows) if clock == "continuous" else ():
        row.pop(i, None)  # Storm's loops have a rate, but change nothing
    parameters = encoding.declared(sections.get("parameters", "").split())
    table = Table(named_states(_names(head), len(rows)), rows, parameters=parameters, labels=labels, clock=clock)
    table = replace(table, rewards=states.rewards)
    return encoding.with_notes(table, encoding.split_notes(comments)[1])


def _names(head: str) -> list[object] | None:
    try:
        names = _STATE_NAMES.search(head)
        return names and list(map(encoding.state_from_json, json.loads(names[1])))
    except (ValueError, RecursionError):
        raise ParseError("The comment that names the states is damaged. Correct or remove it.") from None


class _Body:
    """The states of a file. A large one is nearly all of three kinds of line, which are told apart first."""

    def __init__(self, placeholders: dict[str, str], reward_names: list[str], continuous: bool) -> None:
        self.rows: list[dict[int, str]] = []
        self.labels: dict[str, list[int]] = {}
        self.rewards: dict[str, dict[int, str]] = {name: {} for name in reward_names}
        self._placeholders, self._continuous = placeholders, continuous
        self._for_leaving: list[tuple[dict[int, str], int, str]] = []

    def read(self, lines: list[str], first: int) -> None:
        rows, values, plain_action = self.rows, {}, None  # type: ignore[var-annotated]
        row: Any = None
        try:
            for number, line in enumerate(lines, first):
                if line == plain_action and not row:
                    continue
                target, _, value = line.partition(":")
                if value in values and "/" not in target and "s" not in target:
                    if (j := int(target)) in row:
                        raise ValueError
                    row[j] = values[value]
                elif line == f"state {len(rows)}":
                    rows.append(row := {})
                elif (kind := line.lstrip()[:1]) == "s":
                    self._state(line, number)
                    rows.append(row := {})
                elif kind == "a":
                    if row:
                        raise ModelError(f"Line {number} gives a state a second action. A chain has one in each state.")
                    self._for_leaving += [(paid, len(rows) - 1, x) for paid, x in self._paid(line, number)]
                    plain_action = plain_action if "[" in line and self.rewards else line
                elif kind and kind != "/":
                    if not rows or not value.strip() or ":" in value or int(target) in row:
                        raise ValueError
                    row[int(target)] = values[value] = self._value(value)
        except ValueError:
            raise ParseError(
                f"Line {number}, {line.strip()!r:.50}, is not a state, an action or a new 'target : value'."
            ) from None
        check_size(len(rows), 0)
        for paid, i, amount in self._for_leaving:  # in continuous time it is paid as often as a move is made
            rate = " + ".join(f"({value})" for value in rows[i].values()) if self._continuous else ""
            paid[i] = f"({paid.get(i, 0)}) + ({amount})*({rate or int(not self._continuous)})"

    def _value(self, text: str) -> str:
        return self._placeholders.get(text.strip(), text.strip())

    def _state(self, line: str, number: int) -> None:
        _, position, *rest = line.partition("//")[0].split(None, 2)
        if int(position) != len(self.rows):
            raise ParseError(f"Line {number} should be state {len(self.rows)}: states are listed in order from 0.")
        for text in rest:
            for paid, amount in self._paid(text, number):
                paid[len(self.rows)] = amount
            for name in _labels(text):
                self.labels.setdefault(name, []).append(len(self.rows))

    def _paid(self, text: str, number: int) -> list[tuple[dict[int, str], str]]:
        """Each reward model that the brackets on a line give something, and how much."""
        if not self.rewards or not (found := _REWARDS.match(text)):
            return []
        if len(amounts := found[1].split(",")) != len(self.rewards):
            raise ParseError(f"Line {number} has {len(amounts)} rewards, but @reward_models names {len(self.rewards)}.")
        return [(paid, x) for paid, x in zip(self.rewards.values(), map(self._value, amounts)) if x != "0"]


def _labels(text: str) -> Iterator[str]:
    text = _RATE_AND_REWARDS.sub("", text, count=1)
    return (match[1] or match[2] for match in _LABEL.finditer(text))


def write(table: Table) -> str:
    size, continuous = len(table.rows), table.clock == "continuous"
    for generator in find_generators({value for row in table.rows for value in row.values()}):
        if not generator.expression.is_Symbol:
            raise ModelError(f"DRN holds only rational functions, not {generator.expression}. Save the chain as JSON.")
    if odd := [name for name in table.rewards if not name.isidentifier()]:
        raise ModelError(f"DRN cannot hold a reward called {odd[0]!r}. Save the chain as JSON.")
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
    lines += [
        "@parameters",
        " ".join(symbol.name for symbol in table.parameters),
        "@reward_models",
        " ".join(table.rewards),
    ]
    paid = encoding.reward_texts(table).values()
    lines += ["@nr_states", str(size), "@nr_choices", str(size), "@model"]
    for i, row in enumerate(encoding.entry_texts(table)):
        rate = []
        if continuous:
            row.pop(i, None)
            row = row or {i: "1"}  # Storm has no state without a way out
            rate = [
                "!" + "+".join(f"({value})" if table.parameters else value for value in row.values()).replace(" ", "")
            ]
        rewards = [f"[{', '.join(amounts.get(i, '0') for amounts in paid)}]"] if table.rewards else []
        lines += [" ".join([f"state {i}", *rate, *rewards, *named[i]]), "\taction 0"]
        lines += [f"\t\t{j} : {value}" for j, value in row.items()]
    return "\n".join(lines) + "\n"
