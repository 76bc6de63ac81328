"""Sums over paths for a long sequence, at the cost of its distinct runs.

A step that ends in a given observation is a matrix, and a run of steps is their product. Neighbours are paired for as
long as the pairs repeat enough, so that the passes take few, long strides.
"""

from collections.abc import Sequence
from operator import mul

from symchain.algebra.fields import Field
from symchain.algebra.linear import transpose, weighted_sum
from symchain.algebra.powers import times
from symchain.applications.hidden.trellis import Column, multiplier
from symchain.chains.kernel import Law

Rows = list[Law]
_COST_OF_A_PAIR = 8  # in strides, for each state


def _paired(word: list[int], first: int, size: int) -> tuple[list[int], list[tuple[int, int]]]:
    """A shorter word, and the pair for which each new letter stands, from `first` upwards."""
    meanings: list[tuple[int, int]] = []
    while True:
        pairs = list(zip(word[::2], word[1::2]))
        letters = {pair: letter for letter, pair in enumerate(dict.fromkeys(pairs), first + len(meanings))}
        if _COST_OF_A_PAIR * size * len(letters) >= len(pairs):
            return word, meanings
        meanings += letters
        word = [*map(letters.__getitem__, pairs), *word[2 * len(pairs) :]]


def usage(field: Field, start: Column, steps: Sequence[Rows], word: list[int]) -> tuple[Column, list[Rows]]:
    """The weight of the paths that take `steps[k]` for each k in `word`: by their first state, and for each entry of
    each step, counted as often as they use it."""
    size, runs = len(start), list(steps)
    word, meanings = _paired(word, len(steps), size)
    for left, right in meanings:
        runs.append(times(runs[left], runs[right], field))
    places: dict[int, list[int]] = {}
    for place, letter in enumerate(word):
        places.setdefault(letter, []).append(place)
    onward = {letter: multiplier(field, runs[letter]) for letter in places}
    back = {letter: multiplier(field, transpose(runs[letter], size)) for letter in places}
    ahead, behind = [start], [[field.one] * size]
    for early, late in zip(word, reversed(word)):
        ahead.append(onward[early](ahead[-1]))
        behind.append(back[late](behind[-1]))

    around: list[Rows] = [[{} for _ in start] for _ in runs]  # the weight of the rest of the path, for each entry
    for letter, at in places.items():
        before, after = list(zip(*(ahead[t] for t in at))), list(zip(*(behind[-2 - t] for t in at)))
        around[letter] = [
            {j: field.sum(map(mul, before[i], after[j])) for j in row} for i, row in enumerate(runs[letter])
        ]
    for left, right in reversed(meanings):
        outer = around.pop()
        for part, more in (
            (left, times(outer, transpose(runs[right], size), field)),
            (right, times(transpose(runs[left], size), outer, field)),
        ):
            around[part] = [weighted_sum([(1, new)], old) for old, new in zip(around[part], more)]
    used = [
        [{j: x * rest[j] for j, x in row.items() if j in rest} for row, rest in zip(*pair)]
        for pair in zip(steps, around)
    ]
    return list(map(mul, start, behind[-1])), used
