"""Observations, or a table of counts, as the number of times that each history was followed by each state."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice
from typing import Any

from symchain import limits
from symchain.algebra import numbers
from symchain.applications.sequences import is_missing, several, split_text
from symchain.errors import ModelError, NoAnswerError
from symchain.formats.objects import tabulate
from symchain.formats.table import listed_states
from symchain.render.labels import quoted
from symchain.results import Index

History = tuple[Hashable, ...]
Tally = dict[History, dict[Hashable, int]]


def tallied(words: Mapping[History, int], order: int) -> Tally:
    """Words of any greater length, by their last value and the `order` before it."""
    tally: Tally = {}
    for word, count in words.items():
        row = tally.setdefault(word[len(word) - 1 - order : -1], {})
        row[word[-1]] = row.get(word[-1], 0) + count
    return tally


@dataclass(frozen=True)
class Data:
    states: Index
    sequences: Sequence[Sequence[Hashable]] | None
    """None if only the counts are known."""
    words: Mapping[History, int]
    """How often each run of `length` values was seen."""
    length: int

    def words_of(self, length: int) -> Mapping[History, int]:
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
        split_text(x) if isinstance(x, str) else x if type(x) is list else several(x)[0] for x in several(data)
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
    return Data(
        ordered_states(met, states), [list(x) for x in sequences] if len(sequences) > 1 else sequences, words, order + 1
    )


def _given_words(counts: Any, states: Any) -> tuple[Iterable[Hashable], Mapping[History, Any]]:
    if hasattr(counts, "rows") and hasattr(counts, "to_dict"):
        counts = counts.to_dict()
    if isinstance(counts, Mapping) and counts:
        if not any(hasattr(row, "items") for row in counts.values()):
            words = {key if isinstance(key, tuple) else (key,): count for key, count in counts.items()}
            return chain.from_iterable(words), words
        if all(hasattr(row, "items") for row in counts.values()):
            later = dict.fromkeys(state for row in counts.values() for state in row)
            if later.keys().isdisjoint(counts) and all(_is_history(key, later) for key in counts):
                words = {(*key, state): count for key, row in counts.items() for state, count in row.items()}
                return chain.from_iterable(words), words
    table = tabulate(counts, states)
    labels = table.states.labels
    return labels, {(labels[i], labels[j]): count for i, row in enumerate(table.rows) for j, count in row.items()}


def _is_history(key: Hashable, states: Mapping[Hashable, Any]) -> bool:
    return isinstance(key, tuple | str) and len(key) > 1 and key[-1] in states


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
    words: dict[History, int] = {}
    for word, cell in given.items():
        count = numbers.rational(cell)
        if count is None or count < 0 or count.q != 1:
            raise ModelError(f"The count of {quoted(word)} is {cell}. It must be a whole number, 0 or more.")
        words |= {word: int(count)} if count else {}
    if not words:
        raise ModelError("All the counts are 0. Give at least one observation.")
    return Data(index, None, words, lengths.pop())
