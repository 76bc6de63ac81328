"""From the tables of a sheet to calls on models."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from symchain import files
from symchain.errors import ParseError
from symchain.render.labels import label_text
from symchain.sheets.catalogue import argument_names, model_maker, question_of
from symchain.sheets.keys import keyed, taken

_OTHER_NAMES = {"matrix": "P", "generator": "Q", "edges": "graph", "from": "start"}
_VERBATIM = ("words", "letters", "assume")  # "01" is a word there, not a number
_TAKES_STATES = "start target avoid state states until event given a b end reward stop".split()  # noqa: SIM905
_FOR_ONE_ARGUMENT = ("x", "k", "value", "at")
_MOST_STATES_MATCHED = 100_000


class Call(NamedTuple):
    function: Callable[..., Any]
    leading: Sequence[Any]
    arguments: Mapping[str, Any]

    def __call__(self) -> Any:
        return self.function(*self.leading, **self.arguments)


def label(text: str) -> Hashable:
    """TOML's keys are text. "3" stands for the number, and "(0, 1)" for the pair."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text.strip()):
        return int(text)
    if inside := re.fullmatch(r"\(([^()]*,[^()]*)\)", text.strip()):
        return tuple(label(part.strip()) for part in inside[1].rstrip(", ").split(","))
    return text


def _converted(value: Any, folder: Path) -> Any:
    if isinstance(value, dict):
        if {"model", "file", "matrix"} & value.keys() and not isinstance(value.get("model"), dict):
            return model_call(dict(value), folder)()
        return {label(key): _converted(part, folder) for key, part in value.items()}
    if isinstance(value, list):
        return [_converted(part, folder) for part in value]
    return label(value) if isinstance(value, str) else value


def _arguments(
    function: Callable[..., Any], given: int, table: Mapping[str, Any], folder: Path, own: Sequence[str]
) -> dict[str, Any]:
    """`own` are the sheet's keys at this place, which a mistyped key may have meant."""
    names, required = argument_names(function, given)
    others = _OTHER_NAMES | ({"matrix": "Q", "rates": "Q"} if "Q" in names else {})
    others |= dict.fromkeys(_FOR_ONE_ARGUMENT, names[0]) if names[:1] in (["x"], ["k"]) else {}
    found = keyed(table, [*names, *own], others)
    if missing := [name for name in required if name not in found]:
        shown = ["matrix" if name in "PQ" else name for name in missing]
        raise ParseError(f'{function.__name__} needs "{shown[0]}". Add a line such as {shown[0]} = ...')
    return {key: value if key in _VERBATIM else _converted(value, folder) for key, value in found.items()}


def _paired(items: Any) -> Any:
    """TOML has no tuples, so a state that is a pair comes as a list."""
    return [tuple(x) if isinstance(x, list) else x for x in items] if isinstance(items, list) else items


def model_call(table: dict[str, Any], folder: Path, own: Sequence[str] = ()) -> Call:
    """A table with `model` and its arguments; a matrix or a file alone is a chain."""
    head = taken(table, ["model", "file"])
    if "file" in head:
        table["path"] = ""
        arguments = _arguments(files.read, 0, table, folder, own) | {"path": folder / str(head["file"])}
        return Call(files.read, (), arguments)
    is_generator = {"generator", "rates"} & {key.lower() for key in table}
    maker = model_maker(head.get("model", "ContinuousChain" if is_generator else "MarkovChain"))
    arguments = _arguments(maker, 0, table, folder, [*own, "model", "file"])
    if "states" in arguments:
        arguments["states"] = _paired(arguments["states"])
    if isinstance(arguments.get("graph"), list):
        arguments["graph"] = list(map(_paired, arguments["graph"]))
    return Call(maker, (), arguments)


def as_state(value: Any, states: Sequence[Hashable]) -> Any:
    """The states that a value names, however TOML had to spell them."""
    by_text = {label_text(state): state for state in states[:_MOST_STATES_MATCHED]}
    known = set(by_text.values())
    if len(folded := {text.casefold(): state for text, state in by_text.items()}) < len(by_text):
        folded = {}

    def found(part: Any) -> Any:
        if isinstance(part, dict):
            return {
                found(key): found(entry) if isinstance(entry, list | tuple | int | str) else entry
                for key, entry in part.items()
            }
        if isinstance(part, list):
            pair = tuple(x for x in part if isinstance(x, Hashable))
            return pair if len(pair) == len(part) and pair in known else list(map(found, part))
        if not isinstance(part, Hashable) or part in known:
            return part
        return by_text.get(text := label_text(part), folded.get(text.casefold(), part) if len(text) > 1 else part)

    return found(value)


def states_of(subject: Any) -> list[Any]:
    return states if isinstance(states := getattr(subject, "states", None), list) else []


def question_call(subject: Any, table: dict[str, Any], folder: Path, own: Sequence[str] = ()) -> Call:
    """A table with `ask` and its arguments."""
    head = taken(table, ["ask"])
    function, leading = question_of(subject, head.get("ask"))
    if not inspect.isroutine(function):
        keyed(table, own)
        return Call(_itself, [function], {})
    arguments = _arguments(function, len(leading), table, folder, own)
    if states := states_of(subject):
        arguments |= {key: as_state(arguments[key], states) for key in arguments.keys() & set(_TAKES_STATES)}
    return Call(function, leading, arguments)


def _itself(value: Any) -> Any:
    return value
