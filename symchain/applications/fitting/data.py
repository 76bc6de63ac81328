"""Observations, or a table of counts, as the number of times that each history was followed by each state."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import Any

import sympy

from symchain import limits
from symchain.algebra import numbers
from symchain.algebra.regions import Region
from symchain.algebra.textbook import textbook, tidy
from symchain.applications.sequences import is_missing, several, split_text
from symchain.chains.reading import Reading, Row
from symchain.errors import ModelError, NoAnswerError
from symchain.formats.objects import tabulate
from symchain.formats.table import listed_states
from symchain.render.labels import quoted
from symchain.results import Index, Matrix

History = tuple[Hashable, ...]
Count = Any  # an int, or a formula
Tally = dict[History, dict[Hashable, Count]]


def tallied(words: Mapping[History, Count], order: int) -> Tally:
    """Words of any greater length, by their last value and the `order` before it."""
    tally: Tally = {}
    for word, count in words.items():
        row = tally.setdefault(word[len(word) - 1 - order : -1], {})
        row[word[-1]] = row.get(word[-1], 0) + count
    return tally


@dataclass(frozen=True)
class Data:
    states: Index
    sequences: Sequence[Sequence[Hashable]] | None = field(hash=False)
    """None if only the counts are known."""
    words: Mapping[History, Count] = field(hash=False)
    """How often each run of `length` values was seen."""
    length: int
    region: Region = field(default_factory=Region, compare=False)

    def ratio(self, above: Count, below: Count) -> sympy.Expr:
        if type(above) is type(below) is int:
            return numbers.to_sympy(numbers.Rational(above, below))
        return tidy(self.region, above / below)

    def words_of(self, length: int) -> Mapping[History, Count]:
        """Those of this length or, from counts, of a greater one."""
        if self.sequences is not None and length != self.length:
            return _words(self.sequences, length)
        if length > self.length:
            raise NoAnswerError(
                f"This needs the counts of runs of {length} values, and only those of {self.length} were given. "
                f"Fit the sequence itself, or pass order={max(self.length - 2, 0)} to test a lower order."
            )
        return self.words


def _words(sequences: Iterable[Sequence[Hashable]], length: int) -> Counter[History]:
    counts: Counter[History] = Counter()
    for sequence in sequences:
        if len(sequence) >= length:
            limits.check("observations", len(sequence) * length // 10, "A tenth of the observations times the order")
            counts.update(zip(*(islice(sequence, skip, None) for skip in range(length))))
    return counts


def ordered_states(met: Iterable[Hashable], states: Any) -> Index:
    if states is None:
        return Index(met)
    index = listed_states(states)
    for state in met:
        if state not in index:
            raise ModelError(
                f"The data has {quoted(state)}, which is not among the states. Add it, or correct the data."
            )
    return index


def from_sequences(data: Any, order: int, states: Any) -> Data:
    """A missing value ends one sequence, and another begins after it."""
    sequences = [
        split_text(x) if isinstance(x, str) else list(x) if type(x) is list else several(x)[0] for x in several(data)
    ]
    limits.check("observations", sum(map(len, sequences)), "The number of observations")
    try:
        words = _words(sequences, order + 1)
        short = [sequence for sequence in sequences if len(sequence) <= order]
        met = dict.fromkeys(chain.from_iterable(sequences if short else words))
    except TypeError:
        raise ModelError("An observation must be hashable. Use a tuple for a list.") from None
    if gaps := set(filter(is_missing, met)):
        pieces = [list(run) for x in sequences for is_gap, run in groupby(x, gaps.__contains__) if not is_gap]
        return from_sequences(pieces, order, states)
    if not met:
        raise ModelError("There are no observations. Give a sequence of states.")
    if not words:
        raise ModelError(f"Order {order} needs {order + 1} observations in a row. Give more, or a lower order.")
    return Data(ordered_states(met, states), sequences, words, order + 1)


def _is_cross_table(frame: Any) -> bool:
    """Such a table lacks the row of a state that is never left, and the column of one that is never entered."""
    rows, columns = set(frame.index), set(frame.columns)
    return frame.index.nlevels > 1 or (rows != columns and not rows.isdisjoint(columns))


def _given_words(counts: Any, states: Any) -> tuple[Iterable[Hashable], Mapping[History, Any]]:
    if isinstance(counts, Matrix):
        counts = counts.to_dict()
    elif hasattr(counts, "iloc") and hasattr(counts, "columns"):
        if _is_cross_table(counts):
            counts = counts.to_dict("index")
    elif hasattr(counts, "to_dict") and not hasattr(counts, "tocoo"):
        counts = counts.to_dict()
    if isinstance(counts, Mapping) and counts:
        if not any(hasattr(row, "items") for row in counts.values()):
            words = {key if isinstance(key, tuple) else (key,): count for key, count in counts.items()}
            return chain.from_iterable(words), words
        if all(hasattr(row, "items") for row in counts.values()):
            later = dict.fromkeys(state for row in counts.values() for state in row)
            if _are_histories(counts, later):
                words = {(*key, state): count for key, row in counts.items() for state, count in row.items()}
                return chain.from_iterable(words), words
    table = tabulate(counts, states)
    labels = table.states.labels
    return labels, {(labels[i], labels[j]): count for i, row in enumerate(table.rows) for j, count in row.items()}


def _are_histories(keys: Collection[Any], states: Collection[Hashable]) -> bool:
    """Whether the keys of the rows are runs of states, and not states themselves."""
    if not all(isinstance(key, tuple | str) and len(key) > 1 and key not in states for key in keys):
        return False
    if all(isinstance(key, str) for key in keys):
        letters = all(isinstance(state, str) and len(state) == 1 for state in states)
        return letters and len(set(map(len, keys))) == 1 and any(key[-1] in states for key in keys)
    return any(key[-1] in states for key in keys) or not any(isinstance(state, tuple) for state in states)


def _may_be_runs(counts: Any) -> bool:
    if not isinstance(counts, Mapping) or not all(isinstance(key, str) and len(key) > 1 for key in counts):
        return False
    is_flat = not any(hasattr(row, "items") for row in counts.values())
    return is_flat and len(set(map(len, counts))) == 1 and {key[0] for key in counts} == {key[-1] for key in counts}


def from_counts(counts: Any, states: Any) -> Data:
    if states is None and _may_be_runs(counts):
        key = next(iter(counts))
        raise ModelError(f"{quoted(key)} may be a state or a run. Write a run as {tuple(key)}, or list the states.")
    met, given = _given_words(counts, states)
    index = ordered_states(dict.fromkeys(met), states)
    if len(lengths := set(map(len, given))) > 1 or 0 in lengths:
        raise ModelError("The counts are for runs of different lengths. Give them all for one length.")
    return counted(index, given, lengths.pop())


def counted(states: Index, given: Mapping[History, Any], length: int) -> Data:
    """A count that is a formula is assumed to be positive."""
    region, runs = Region(), list(given)
    if any(numbers.rational(cell) is None for cell in given.values()):
        row = Row("weights", dict(enumerate(given.values())), lambda k: f"the count of {quoted(runs[k])}")
        reading = Reading([row])
        region = reading.region
        given = {runs[k]: textbook(region, x) for k, x in reading.rows[0].items()}
    words: dict[History, Count] = {}
    for word, cell in given.items():
        if getattr(cell, "free_symbols", None):
            words[word] = cell
        elif (count := numbers.rational(cell)) is None or count < 0 or count.q != 1:
            raise ModelError(f"The count of {quoted(word)} is {cell}. It must be a whole number, 0 or more.")
        elif count:
            words[word] = int(count)
    if not words:
        raise ModelError("All the counts are 0. Give at least one observation.")
    return Data(states, None, words, length, region)
