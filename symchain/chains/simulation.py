"""Random paths."""

import numbers
import random
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, repeat
from typing import Any

from symchain.chains.kernel import Kernel, Law
from symchain.errors import ModelError, require_numbers


def seeded(seed: Any) -> random.Random:
    if isinstance(seed, numbers.Integral):
        return random.Random(int(seed))
    if seed is not None and not isinstance(seed, str | float | bytes):
        raise ModelError(f"The seed must be a number or text, not {seed!r:.40}.")
    return random.Random(seed)


def chooser(kernel: Kernel, law: Law, source: random.Random) -> Callable[[], int]:
    """A function that draws a state with probability proportional to its weight."""
    states = sorted(law)
    total = kernel.field.sum(law.values())
    bounds = list(accumulate(float(kernel.value(law[i] / total)) for i in states))
    return lambda: states[bisect(bounds, source.random() * bounds[-1], hi=len(states) - 1)]


def walk(kernel: Kernel, start: Law, source: random.Random) -> Iterator[int]:
    """The states of a random path, each drawn only when it is asked for. A continuous chain jumps."""
    require_numbers(kernel.parameters | kernel.symbols_in(start.values()), "A simulation")
    draw = cache(lambda i: chooser(kernel, kernel.row(i) if kernel.discrete else kernel.moves[i], source))
    return accumulate(repeat(None), lambda i, _: draw(i)(), initial=chooser(kernel, start, source)())
