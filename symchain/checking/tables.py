"""Vectors, matrices and mappings, judged entry by entry."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import sympy

from symchain.checking.entries import Misshapen, matrix_entries, ordering, vector_entries
from symchain.checking.formulas import judge_sides, judge_value
from symchain.checking.named import named_law
from symchain.checking.points import at
from symchain.checking.settings import Setting
from symchain.checking.states import Other, States
from symchain.checking.verdicts import EQUAL, Verdict, worst, wrong
from symchain.errors import ParseError
from symchain.render.labels import label_text
from symchain.syntax import outlines
from symchain.syntax.matrices import split_outside

Judge = Callable[[Any], Verdict]
_MOST_ENTRIES_SHOWN = 64
_COUNTED = re.compile(r"^(\w) ?= ?(\d+) ?,[\d,.… ]*\b(\d+)$")
_INDEX = re.compile(r"(?<![A-Za-z\\])[ijknx](?![A-Za-z])")


def combined(places: Sequence[Hashable], verdicts: Sequence[Verdict], reading: str, pairs: bool = False) -> Verdict:
    """The worst verdict, which names its entry, with the remarks of all."""
    verdict = worst(verdicts) if verdicts else EQUAL
    verdict, first = replace(verdict, value=None, entries=tuple(verdicts)), verdict
    if verdict.correct:
        return replace(verdict, reading=reading)._remarking(*(remark for v in verdicts for remark in v.remarks))
    place: Any = places[verdicts.index(first)]
    name = "from {} to {}".format(*map(label_text, place)) if pairs else f"for {label_text(place)}"
    others = sum(other.kind == "wrong" for other in verdicts) - 1
    also = f", as {'is 1 other' if others == 1 else f'are {others} others'}" * (verdict.kind == "wrong" and others > 0)
    told = f"The entry {name} is {verdict.kind}{also}."
    return replace(verdict._introduced(told), entry=place, reading=reading)


def row_reading(verdicts: Sequence[Verdict]) -> str:
    shown = [verdict.reading for verdict in verdicts[:_MOST_ENTRIES_SHOWN]]
    return f"({', '.join(shown)}{', ...' * (len(verdicts) > len(shown))})"


def _misshapen(fault: Misshapen, setting: Setting) -> Verdict:
    """Wrong, provided that the entries are mathematics at all."""
    told, entries = fault.args
    flat = [entry for row in entries for entry in (row if isinstance(row, list) else [row])]
    readings = [judge_value(entry, sympy.S.Zero, setting) for entry in flat[:_MOST_ENTRIES_SHOWN]]
    return replace(wrong("shape", told), reading=row_reading(readings))


def sides_of(answer: Any, states: States) -> list[Any]:
    """The forms that an answer equates, without its name. Names in brackets, as in (π₂, π₁) = ..., give the order."""
    if not isinstance(answer, str):
        return [answer]
    if (last := outlines.concluded(answer := outlines.without_afterword(answer))) != answer:
        by_state = not isinstance(states.find_indexed(last.partition("=")[0]), Other)
        some = by_state and len(outlines.items(last)) < len(states.labels)
        answer = ", ".join(outlines.inferences(answer)) if some else last
    answer = outlines.separated(answer)
    first, *rest = outlines.split_equation(answer)
    if not rest or len(outlines.items(first)) > 1:
        return [outlines.unnamed(answer) if isinstance(states.find(answer.partition(":")[0]), Other) else answer]
    if outlines.is_label(first):
        by_state = len(rest) > 1 and any(len(outlines.items(side)) > 1 for side in rest[:-1])
        lone = len(outlines.listed(rest[-1]).entries) == 1 and "\\begin" not in rest[-1] and "\n" not in rest[-1]
        return (
            [answer]
            if by_state or (lone and not isinstance(states.find_indexed(first), Other))
            else sides_of(" = ".join(rest), states)
        )
    names = outlines.listed(first).entries
    if len(names) == len(states.labels) > 1 and all(map(outlines.is_label, names)):
        try:
            order = States(ordering(names, states))
        except ParseError:
            if not all(isinstance(x, Other) and not re.search(r"\d", x) for x in map(states.find_indexed, names)):
                raise
            return sides_of(" = ".join(rest), states)
        return [dict(zip(order.labels, vector_entries(side, order))) for side in rest]
    if len(states.labels) > 1 == len(names) and re.search("[A-Z]", first) and not re.search(r"[;\n]|\\begin", first):
        return sides_of(" = ".join(rest), states)  # a formula in matrices, such as (I - Q)^-1
    return [first, *rest]


def _judged(answer: Any, states: States, judge: Judge, setting: Setting) -> Verdict:
    def judge_side(side: Any) -> Verdict:
        try:
            return judge(side)
        except Misshapen as fault:
            return _misshapen(fault, setting)

    try:
        return judge_sides(sides_of(answer, states), judge_side)
    except Misshapen as fault:
        return _misshapen(fault, setting)


def judge_vector(answer: Any, states: States, judges: Sequence[Judge], setting: Setting) -> Verdict:
    """Each judge is given its entry, or None if a list by state leaves that out."""

    def judge(side: Any) -> Verdict:
        verdicts = [judge(entry) for entry, judge in zip(vector_entries(side, states, None), judges)]
        return combined(states.labels, verdicts, row_reading(verdicts))

    formula = _by_formula(answer, states, setting)
    try:
        verdict = _judged(answer, states, judge, setting)
    except ParseError:
        if not formula:
            raise
        return judge(formula)
    return judge(formula) if formula and verdict.reason == "shape" else verdict


def _by_formula(answer: Any, states: States, setting: Setting) -> dict[Any, str]:
    """The entries from one formula in the state, such as h_i = i/4; nothing if the answer is not that."""
    if not isinstance(answer, str) or not all(type(state) is int for state in states.labels):
        return {}
    if (law := named_law(answer, "k")) and law.discrete and "k" not in setting.vocabulary:
        return {state: f"{law.formulas[0]}; 0 otherwise where k = {state}" for state in states.labels}
    letter = next((x for x in _INDEX.findall(answer) if x not in setting.vocabulary), None)
    formula, *ranges = split_outside(answer, re.compile(r"[;\n]|,(?! ?where)(?: for\b)?|\bfor\b"), 1)
    if letter is None:
        return {}
    covered = states.labels
    if ranges and ranges[0].strip() != f"all {letter}":
        vocabulary = setting.vocabulary.defining(letter, index := sympy.Symbol(letter))
        try:
            condition = vocabulary.read(_COUNTED.sub(r"\2 <= \1 <= \3", ranges[0].strip())).condition
        except ParseError:
            return {}
        covered = [x for x in covered if at(condition, {index: sympy.Integer(x)}) is sympy.true]
    return {state: f"{formula.strip()} where {letter} = {state}" for state in covered}


def judge_matrix(
    answer: Any, rows: States, columns: States, key: Sequence[Sequence[sympy.Expr]], setting: Setting
) -> Verdict:
    def judge(side: Any) -> Verdict:
        table = [
            [judge_value(entry, value, setting) for entry, value in zip(*pair)]
            for pair in zip(matrix_entries(side, rows, columns), key)
        ]
        reading = f"({', '.join(map(row_reading, table[:8]))}{', ...' * (len(table) > 8)})"
        places = [(i, j) for i in rows.labels for j in columns.labels]
        return combined(places, [verdict for row in table for verdict in row], reading, pairs=True)

    return _judged(answer, rows, judge, setting)
