"""Waiting for a word in a stream of independent letters."""

from collections.abc import Hashable, Iterable, Sequence, Set
from typing import Any

from symchain.algebra.numbers import Rational
from symchain.algebra.values import read_values
from symchain.chains import MarkovChain
from symchain.errors import ModelError
from symchain.formats.table import check_size, collected, from_mapping
from symchain.results import Index


def patterns(words: Iterable[Sequence[Hashable]] | str, letters: Any, assume: Any = None) -> MarkovChain:
    """Independent letters drawn until one of the words appears. A state is the longest prefix now matched.

    `letters` maps each letter to its probability, or lists equally likely ones. The chain starts at `""`, or at `()`
    if the words are tuples, and each word absorbs.

    >>> patterns(["HH"], {"H": "p", "T": "1 - p"}).mean_hitting_time("HH", start="")
    (p + 1)/p**2
    """
    chances, goals = _read_letters(letters), _read_words(words)
    pieces = {str(letter) if isinstance(goals[0], str) else (letter,): chance for letter, chance in chances.items()}
    for word in goals:
        for place in range(len(word)):
            if word[place : place + 1] not in pieces:
                raise ModelError(f"The word {word!r} has the letter {word[place]!r}. Give that letter a probability.")
    if any(len(piece) != 1 for piece in pieces):
        raise ModelError("In text a letter is one character. For longer ones, give the words as tuples.")
    check_size(sum(map(len, goals)), sum(len(word) * (len(pieces) + len(word) // 50) for word in goals))
    rows = {
        state: collected(zip(targets.values(), pieces.values()))
        for state, targets in _matches(goals, list(pieces)).items()
    }
    return MarkovChain(from_mapping(rows | {word: {word: 1} for word in goals}), assume=assume)


def _read_letters(letters: Any) -> dict[Hashable, Any]:
    if not isinstance(letters, Iterable):
        raise ModelError("Give the letters as {letter: probability}, or list those that are equally likely.")
    if not hasattr(letters, "items"):
        listed = list(letters)
        if len(set(map(repr, listed))) < len(listed):
            raise ModelError("A letter is listed more than once. List each once, or give {letter: probability}.")
        return dict.fromkeys(Index.checked(listed).labels, Rational(1, len(listed) or 1))
    chances = dict(letters.items())
    for letter, chance in zip(chances, read_values(chances.values())):
        if chance.is_negative:  # once added to those of other letters, it would go unnoticed
            raise ModelError(f"The letter {letter!r} has probability {chance}. It cannot be negative.")
    return chances


def _read_words(words: Any) -> list[Any]:
    given = [words] if isinstance(words, str) or not isinstance(words, Iterable) else list(words)
    given = sorted(given, key=repr) if isinstance(words, Set) else given  # the order of a set differs from run to run
    goals = [word if isinstance(word, str) or not isinstance(word, Iterable) else tuple(word) for word in given]
    if not goals or set(map(type, goals)) not in ({str}, {tuple}) or not all(goals):
        raise ModelError(
            "Give a list of at least one word, and no empty one: all as text, or all as tuples of letters."
        )
    return goals


def _matches(goals: list[Any], pieces: list[Any]) -> dict[Any, dict[Any, Any]]:
    """Aho and Corasick's automaton: for each prefix without a word in it, what is matched after each letter."""
    prefixes = {word[:length]: None for length in range(max(map(len, goals)) + 1) for word in goals}
    empty, ends = goals[0][:0], set(goals)
    fallback, after = {empty: None}, {}  # type: ignore[var-annotated]
    for state in filter(fallback.__contains__, prefixes):  # shortest first, while `fallback` grows
        after[state] = row = dict.fromkeys(pieces, empty) if state == empty else dict(after[fallback[state]])
        for piece, shorter in row.items():
            if (longer := state + piece) in ends or (longer in prefixes and shorter not in ends):
                row[piece] = longer
                fallback |= {} if longer in ends else {longer: shorter}
    return after
