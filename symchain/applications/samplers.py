"""Markov chain Monte Carlo on state spaces too large to list. These run in floats, and give estimates."""

import math
import random
import statistics
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

from symchain import limits
from symchain.algebra.values import read_count, read_values
from symchain.applications.mcmc import read_scan
from symchain.chains.callables import require_arguments
from symchain.chains.simulation import seeded
from symchain.errors import ModelError, NoAnswerError
from symchain.render.labels import quoted
from symchain.results import Index

_BATCHES = 32  # few and long, since batches shorter than the chain's memory make the error look too small
_REMEMBERED = 4_096
_PROPOSAL = (
    "Give a function proposal(state) that lists the candidates; or proposal(state, random) that draws one, with "
    "density='symmetric' or a function density(state, candidate)."
)


@dataclass(frozen=True, repr=False)
class Estimate:
    value: float
    standard_error: float

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        places = max(1 - math.floor(math.log10(self.standard_error)), 0) if self.standard_error else 6
        return f"{self.value:.{places}f} ± {self.standard_error:.{places}f}"


@dataclass(frozen=True, repr=False)
class Sample(Sequence[Any]):
    """The states that a sampler visited after its burn-in, one for each step."""

    states: tuple[Any, ...]

    def __getitem__(self, place: Any) -> Any:
        return self.states[place]

    def __len__(self) -> int:
        return len(self.states)

    @property
    def move_rate(self) -> float:
        """The share of the steps that changed the state."""
        return sum(a != b for a, b in pairwise(self.states)) / max(len(self) - 1, 1)

    def mean(self, f: Callable[[Any], Any] = float) -> Estimate:
        """The average of `f(state)`. Its standard error is by batch means, which allow for the dependence of steps."""
        if len(self) < 2 * _BATCHES:
            raise NoAnswerError(f"A standard error needs at least {2 * _BATCHES} steps. Take more.")
        if f is float and isinstance(self.states[0], Iterable):
            raise ModelError("The states are not numbers. Give a function of the state, as in mean(lambda x: x[0]).")
        require_arguments(f, 1, "Give a function of the state, as in mean(lambda x: x[0]).")
        values = [float(f(state)) for state in self.states]
        length = len(values) // _BATCHES
        batches = [statistics.fmean(values[k * length : (k + 1) * length]) for k in range(_BATCHES)]
        return Estimate(statistics.fmean(values), statistics.stdev(batches) * math.sqrt(length / len(values)))

    def __repr__(self) -> str:
        return f"Sample of {len(self):,} steps, {self.move_rate:.0%} of them moves"


def _real(value: Any, what: str, state: Any) -> Any:
    if value is None:
        raise ModelError(f"{what} {quoted(state)} is None. Let the function return a number for every state.")
    if not isinstance(value, int | float):
        (value,) = read_values([value], infinite=True)
        if not value.is_number:
            raise ModelError(f"{what} {quoted(state)} is {value}. A sampler needs numbers.")
    return value


def _log_weight(target: Any, log: bool) -> Callable[[Any], float]:
    if not callable(target) and not hasattr(target, "get"):
        raise ModelError("Give the target as a function from a state to its weight, or as a mapping.")

    if callable(target):
        require_arguments(target, 1, "A function for the target takes one argument, the state.")

    def logarithm(state: Any) -> float:
        weight = _real(target(state) if callable(target) else target.get(state, 0), "The weight of", state)
        if not (-math.inf if log else 0) <= weight < math.inf:
            raise ModelError(f"The weight of {quoted(state)} is {weight}. Give one from 0 up, or its log and log=True.")
        return float(weight) if log else math.log(weight) if weight else -math.inf

    return logarithm


def _run(walk: Iterator[Any], steps: Any, burn_in: Any) -> Sample:
    count, skipped = read_count(steps, "The number of steps"), read_count(burn_in, "The burn-in")
    limits.check("path_length", count + skipped, "The number of steps")
    return Sample(tuple(islice(walk, skipped, skipped + count)))


def _starting_weight(weight: Callable[[Any], float], start: Any) -> float:
    Index.checked([start])
    if (level := weight(start)) == -math.inf:
        raise ModelError(f"The start {quoted(start)} has weight 0. Start at a state that the target allows.")
    return level


def _listed(proposal: Callable[[Any], Any]) -> tuple[Callable[..., Any], Callable[[Any, Any], float]]:
    """A way to draw from a proposal that lists its candidates, and its density."""

    @lru_cache(_REMEMBERED)
    def law(state: Any) -> dict[Any, float]:
        given = proposal(state)
        if isinstance(given, tuple | str) or not isinstance(given, Iterable):
            raise ModelError(f"At {quoted(state)} the proposal gives {given!r:.40}. Give a list of the candidates.")
        if isinstance(given, set | frozenset):
            given = sorted(given, key=repr)  # the order of a set differs from run to run
        chances: dict[Any, float] = {}
        for other, chance in given.items() if isinstance(given, Mapping) else ((other, 1) for other in given):
            if not (chance := float(_real(chance, "The chance of proposing", other))) >= 0:
                raise ModelError(f"The chance of proposing {quoted(other)} is {chance}. It cannot be negative.")
            chances[other] = chances.get(_hashable(other), 0) + chance
        total = sum(chances.values())
        if isinstance(given, Mapping) and not math.isclose(total, 1):
            raise ModelError(f"The proposal's probabilities at {quoted(state)} sum to {total:g}, not 1. Correct one.")
        return {other: chance / total for other, chance in chances.items()} or {state: 1.0}

    def draw(state: Any, source: random.Random) -> Any:
        chances = law(state)
        return source.choices(list(chances), list(chances.values()))[0]

    return draw, lambda state, other: law(state).get(other, 0)


def _hashable(candidate: Any) -> Any:
    if not isinstance(candidate, Hashable):
        raise ModelError(f"The proposal gives {candidate!r:.40}. A state must be hashable: use a tuple.")
    return candidate


def metropolis_sampler(
    proposal: Callable[..., Any],
    target: Any,
    start: Any,
    steps: int,
    seed: Any = None,
    *,
    burn_in: int = 0,
    density: Any = None,
    log: bool = False,
) -> Sample:
    """A run of Metropolis-Hastings. `target(state)` is the unnormalised weight or, with `log`, its logarithm.

    `proposal(state)` lists equally likely candidates, or maps them to their probabilities. If there are too many,
    `proposal(state, random)` draws one with the `random.Random` that it is given; then `density` is "symmetric", or the
    function q(state, candidate). Equal seeds give equal runs.

    >>> run = metropolis_sampler(lambda n: [n - 1, n + 1], lambda n: 2.0 ** -abs(n), 0, 20_000, seed=1)
    >>> estimate = run.mean(abs)
    >>> abs(estimate.value - 4 / 3) < 3 * estimate.standard_error
    True
    """
    if not (density is None or density == "symmetric" or callable(density)):
        raise ModelError("The density is 'symmetric', or a function of a state and a candidate.")
    require_arguments(proposal, 1 if density is None else 2, _PROPOSAL)
    draw, chance = _listed(proposal) if density is None else (proposal, density)
    weight, source = _log_weight(target, log), seeded(seed)

    def walk(state: Any, level: float) -> Iterator[Any]:
        while True:
            candidate = _hashable(draw(state, source))
            ratio = math.exp(min((proposed := weight(candidate)) - level, 700))
            if ratio and callable(chance):
                if not (forward := chance(state, candidate)) > 0:
                    raise ModelError(f"{quoted(candidate)} was drawn at {quoted(state)}, with density {forward}.")
                ratio *= chance(candidate, state) / forward
            if source.random() < ratio:
                state, level = candidate, proposed
            yield state

    return _run(walk(start, _starting_weight(weight, start)), steps, burn_in)


def gibbs_sampler(
    target: Any,
    values: Sequence[Any],
    start: Sequence[Any],
    steps: int,
    seed: Any = None,
    *,
    burn_in: int = 0,
    scan: Any = "random",
    log: bool = False,
) -> Sample:
    """A run of the Gibbs sampler on tuples. `target(state)` is the unnormalised weight or, with `log`, its logarithm.

    `values` lists what each coordinate may be, or holds one such list for each. `scan` is as in `gibbs`.

    >>> no_neighbours = lambda x: not any(a and b for a, b in zip(x, x[1:]))
    >>> run = gibbs_sampler(no_neighbours, [0, 1], (0,) * 30, 2_000, seed=1)
    >>> len(run), all(map(no_neighbours, run))
    (2000, True)
    """
    if not isinstance(start, Iterable) or not isinstance(values, Iterable) or not (first := tuple(start)):
        raise ModelError("Give the start as a tuple, and the values that a coordinate may take as a list.")
    choices = list(values)
    choices = choices if all(isinstance(x, list | range) for x in choices) else [choices] * len(first)
    if len(choices) != len(first) or any(x not in allowed for x, allowed in zip(first, choices)):
        raise ModelError(f"The start {quoted(first)} does not have one of the given values in each coordinate.")
    choices = [list(dict.fromkeys(allowed)) for allowed in choices]
    order, weight, source = read_scan(scan, len(first)), _log_weight(target, log), seeded(seed)

    def walk(state: tuple[Any, ...], level: float) -> Iterator[Any]:
        while True:
            for k in order or [source.randrange(len(state))]:
                line = [(*state[:k], x, *state[k + 1 :]) for x in choices[k]]
                levels = [level if other[k] == state[k] else weight(other) for other in line]
                top = max(levels)
                (place,) = source.choices(range(len(line)), [math.exp(x - top) for x in levels])
                state, level = line[place], levels[place]
            yield state

    return _run(walk(first, _starting_weight(weight, first)), steps, burn_in)
