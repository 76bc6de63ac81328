"""Waiting for a word in a stream of independent letters."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from symchain.algebra.numbers import Rational
from symchain.algebra.values import read_values
from symchain.chains import MarkovChain
from symchain.errors import ModelError
from symchain.formats.table import collected, from_mapping


def patterns(words: Iterable[Sequence[Hashable]] | str, letters: Any, assume: Any = None) -> MarkovChain:
    """Independent letters drawn until one of the words appears. A state is the longest prefix now matched.

    `letters` maps each letter to its probability, or lists equally likely ones. The chain starts at `""`, or at `()`
    if the words are tuples, and each word absorbs.

    >>> patterns(["HH"], {"H": "p", "T": "1 - p"}).mean_hitting_time("HH", start="")
    (p + 1)/p**2
    """
    if not isinstance(letters, Mapping):
        letters = dict.fromkeys(letters, Rational(1, len(set(letters)) or 1))
    goals: list[Any] = [words] if isinstance(words, str) else [w if isinstance(w, str) else tuple(w) for w in words]
    if not goals or not all(goals) or len(set(map(type, goals))) > 1:
        raise ModelError("Give at least one word and no empty one: all as text, or all as tuples of letters.")
    textual = isinstance(goals[0], str)
    pieces = {str(letter) if textual else (letter,): chance for letter, chance in letters.items()}
    for word in goals:
        for place in range(len(word)):
            if word[place : place + 1] not in pieces:
                raise ModelError(f"The word {word!r} has the letter {word[place]!r}. Give that letter a probability.")
    if any(len(piece) != 1 for piece in pieces):
        raise ModelError("In text a letter is one character. For longer ones, give the words as tuples.")
    for letter, chance in zip(letters, read_values(letters.values())):
        if chance.is_negative:  # once added to those of other letters, it would go unnoticed
            raise ModelError(f"The letter {letter!r} has probability {chance}. It cannot be negative.")
    prefixes = {word[:length] for word in goals for length in range(len(word) + 1)}

    def after(seen: Any) -> Any:
        endings = [seen[place:] for place in range(len(seen) + 1) if seen[place:] in prefixes]
        return next((ending for ending in endings if ending in goals), endings[0])

    rank = {word[:length]: None for length in range(max(map(len, goals)) + 1) for word in goals}
    states = [prefix for prefix in rank if prefix not in goals and not any(_contains(prefix, word) for word in goals)]
    rows = {state: collected((after(state + piece), chance) for piece, chance in pieces.items()) for state in states}
    rows |= {word: {word: 1} for word in goals}
    return MarkovChain(from_mapping(rows), assume=assume)


def _contains(sequence: Any, word: Any) -> bool:
    return any(sequence[place : place + len(word)] == word for place in range(len(sequence)))
