"""The exact kernels of Markov chain Monte Carlo: Metropolis-Hastings and Gibbs."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import sympy

from symchain.algebra.fields import Element, Integral
from symchain.algebra.linear import Laplacian
from symchain.algebra.powers import times
from symchain.algebra.regions import Region
from symchain.algebra.relations import solutions
from symchain.algebra.sharing import by_identity
from symchain.algebra.signs import Sign
from symchain.caching import cached_property
from symchain.chains import MarkovChain
from symchain.chains.arguments import per_state
from symchain.chains.base import ChainBase, Origin
from symchain.chains.kernel import Kernel, Law
from symchain.chains.reading import Reading, Row, carried, embedded, surviving
from symchain.chains.structure import phases
from symchain.errors import ModelError
from symchain.formats.table import check_size
from symchain.modelling.inference import Edge
from symchain.render.labels import quoted
from symchain.results import Index


class _KnownBalance(Laplacian):
    weights: Law

    def balance(self, component: Sequence[int]) -> tuple[Sequence[Integral], Integral]:
        if any(i not in self.weights for i in component):
            return super().balance(component)
        numerators, _ = self.field.integral([self.weights[i] for i in component])
        return numerators, sum(numerators[1:], numerators[0])


class _Targeted(Kernel):
    """A kernel that is built to keep `weights`, so that its stationary law needs no solve."""

    def __init__(self, states: Index, region: Region, moves: Sequence[Law], discrete: bool, weights: Law) -> None:
        total = by_identity(lambda *entries: region.field.sum(entries))
        super().__init__(states, region, moves, discrete, [total(*sorted(row.values(), key=id)) for row in moves])
        self.laplacian = laplacian = _KnownBalance(self.field, moves, self.totals)
        laplacian.weights = weights
        self.written: dict[int, sympy.Expr] = {}
        """How to show the entries that hold a Min, by their identity."""

    @cached_property
    def _diagonals(self) -> list[Element]:
        diagonal = by_identity(lambda total: int(self.discrete) - total)
        return list(map(diagonal, self.totals))

    def diagonal(self, i: int) -> Element:
        return self._diagonals[i]

    def _outgoing(self, element: Element) -> sympy.Expr:
        return self.written[id(element)] if id(element) in self.written else super()._outgoing(element)


def _read_target(states: Index, given: Mapping[int, Any], assume: Any, base: Region | None = None) -> Reading:
    row = Row("weights", given, lambda i: f"the weight of {quoted(states.labels[i])}")
    reading = Reading([row], assume, base)
    if not reading.rows[0]:
        raise ModelError("Every weight of the target is 0. Give at least one state a positive weight.")
    return reading


def _hastings_ratios(proposal: Kernel, weights: Law) -> dict[tuple[int, int], Element]:
    """π(j) q(j, i) / π(i) q(i, j), once for each pair of states of positive weight that propose each other."""
    ratio = by_identity(lambda there, back, here, forward: there * back / (here * forward))
    return {
        (i, j): ratio(weights[j], proposal.moves[j][i], weights[i], forward)
        for i in weights
        for j, forward in proposal.moves[i].items()
        if i < j and j in weights and i in proposal.moves[j]
    }


def _acceptance(kernel: Kernel, ratio: Element) -> sympy.Expr:
    """Min(1, ratio), in a form that stays finite where an admitted edge takes the ratio to 0 or to infinity."""
    value = kernel.value(ratio)
    if any(condition.relation == ">=" for condition in kernel.region.remaining):
        above, below = sympy.fraction(value)
        if Sign.NONNEGATIVE in (signs := {kernel.region.sign_of(part) for part in (above, below)}):
            if signs <= {Sign.NONNEGATIVE, Sign.POSITIVE}:
                return above / sympy.Max(above, below, evaluate=False)
    return sympy.Min(1, value, evaluate=False)


def _open_minima(kernel: Kernel, ratios: Mapping[Any, Element]) -> dict[str, tuple[sympy.Expr, bool]]:
    """For each ratio r that may lie on either side of 1: Min(1, r), or else Min(1, 1/r) if that has been met.

    The two directions of a move must share one Min, so that detailed balance is an identity of the field.
    """
    found: dict[str, tuple[sympy.Expr, bool]] = {}
    for ratio in {id(x): x for x in ratios.values()}.values() if kernel.field.generators else ():
        if repr(ratio) not in found and not kernel.region.sign(ratio - 1).direction:
            atom = _acceptance(kernel, ratio)
            found |= {repr(ratio): (atom, False), repr(1 / ratio): (atom, True)}
    return found


def _periodic_parts(kernel: Kernel, proposal: Kernel, ratios: Mapping[tuple[int, int], Element]) -> Iterator[Edge]:
    """Where no proposal within a class is ever rejected, so that it loses its loops and has a period."""
    for members in kernel.classes if kernel.discrete and proposal.field.generators else ():
        inside = set(members)
        if len(members) > 1 and all(proposal.row(i).keys() == kernel.moves[i].keys() for i in members):
            if phases(proposal, members)[0] > 1:
                gaps = {id(ratio): ratio for (i, _), ratio in ratios.items() if i in inside}
                yield from map(tuple, filter(None, solutions(proposal.region, [ratio - 1 for ratio in gaps.values()])))


def metropolis_hastings(proposal: Any, target: Any, assume: Any = None) -> Any:
    """The chain that proposes j at i by `proposal`, and accepts it with min(1, π(j) q(j, i) / π(i) q(i, j)).

    `target` gives the unnormalised weights π as a mapping, a list or a function of the state. A rejected move stays
    put. A state of weight 0 is left at the first chance, and never entered from one of positive weight.

    >>> coin = MarkovChain([["1/2", "1/2"], ["1/2", "1/2"]])
    >>> metropolis_hastings(coin, [1, "w"], assume="w < 1").matrix.tolist()
    [[1 - w/2, w/2], [1/2, 1/2]]
    """
    proposal = proposal if isinstance(proposal, ChainBase) else MarkovChain(proposal, assume=assume)
    states = proposal._kernel.states
    reading = _read_target(states, per_state(proposal._kernel, target, "the target"), assume, proposal._region)
    plain = carried(proposal._kernel, reading.region)
    ratios = _hastings_ratios(plain, reading.rows[0])
    minima = _open_minima(plain, ratios)
    region = reading.region.including(atom for atom, _ in minima.values())
    proposed, weights = plain.over(region), embedded(region, reading.rows[0], reading.region)

    written: dict[int, sympy.Expr] = {}

    @by_identity
    def accepted(ratio: Element, forward: Element, back: Element) -> tuple[Element, Element]:
        """The entries from i to j and from j to i."""
        atom, inverted = minima.get(repr(ratio), (None, False)) if minima else (None, False)
        if inverted := inverted or (atom is None and plain.region.sign(ratio - 1) not in Sign.NONPOSITIVE):
            ratio, forward, back = 1 / ratio, back, forward
        wide, *both = (region.field.embed(x, plain.field) for x in (ratio, forward, back))
        share = wide if atom is None else region.element(atom)
        entries = both[0] * share, both[1] * share / wide
        if atom is not None:
            written[id(entries[0])] = plain.value(forward) * atom
            written[id(entries[1])] = plain.value(back) * _acceptance(plain, 1 / ratio)
        return (entries[1], entries[0]) if inverted else entries

    moves = [{} if i in weights else dict(row) for i, row in enumerate(proposed.moves)]
    for (i, j), ratio in ratios.items():
        moves[i][j], moves[j][i] = accepted(ratio, plain.moves[i][j], plain.moves[j][i])
    kernel = _Targeted(states, region, moves, proposed.discrete, weights)
    for i, row in enumerate(moves if written else ()):
        if id(diagonal := kernel.diagonal(i)) not in written and (
            cased := [x for x in row.values() if id(x) in written]
        ):
            rest = kernel.value(diagonal + kernel.field.sum(cased))
            written[id(diagonal)] = rest - sympy.Add(*(written[id(x)] for x in cased))
    kernel.written = written

    given = {states.labels[i]: value for i, value in reading.values(0).items()}
    edges = surviving([*proposal._edges, *reading.edges, *_periodic_parts(kernel, plain, ratios)], region)
    origin = Origin(metropolis_hastings, (proposal, given), reading.assumed)
    chain = type(proposal)._made(kernel, origin, edges, proposal._digits)
    return chain._held_on_edges("metropolis_hastings") if reading.edges or proposal._edges else chain


def conditionals(states: Sequence[Any], weights: Sequence[Element], share: Element) -> Iterator[list[Law]]:
    """For each coordinate and state, `share` times the law of the next when that coordinate is drawn anew."""
    values: dict[str, Element] = {}

    @by_identity
    def shares(*line: Element) -> list[Element]:
        total = sum(line[1:], line[0]) / share
        return [values.setdefault(repr(x), x) for x in (weight / total for weight in line)]

    for k in range(len(states[0])):
        lines: dict[Hashable, list[int]] = {}
        for i, state in enumerate(states):
            lines.setdefault((state[:k], state[k + 1 :]), []).append(i)
        check_size(len(states), len(states[0]) * sum(len(line) ** 2 for line in lines.values()))
        laws: list[Law] = [{}] * len(states)
        for line in lines.values():
            law = dict(zip(line, shares(*map(weights.__getitem__, line))))
            for i in line:
                laws[i] = law
        yield laws


def read_scan(scan: Any, width: int) -> list[int] | None:
    """The coordinates of a sweep in their order; None for one at random."""
    if isinstance(scan, str) and scan in ("random", "systematic"):
        return None if scan == "random" else list(range(width))
    if not isinstance(scan, list | tuple | range) or not scan or not all(k in range(width) for k in scan):
        raise ModelError(f"The scan is 'random', 'systematic', or a list of coordinates from 0 to {width - 1}.")
    return list(map(int, scan))


def gibbs(target: Any, scan: Any = "random", assume: Any = None) -> MarkovChain:
    """The chain that picks a coordinate uniformly, and draws it anew from its law given the others.

    `target` maps tuples to unnormalised weights; the states are those of positive weight. With `scan="systematic"`, or
    a list of coordinates, a step is a whole sweep in that order.

    >>> gibbs({(0, 0): 1, (0, 1): 2, (1, 1): 3}).matrix.row((0, 1)).tolist()
    [1/6, 8/15, 3/10]
    """
    if not hasattr(target, "items") or not len(target):
        raise ModelError("Give the target as a mapping from tuples to weights. For a function, use gibbs_sampler.")
    labels, cells = zip(*target.items())
    width = len(labels[0]) if isinstance(labels[0], tuple | str) else 0
    for label in labels:
        if not width or not isinstance(label, tuple | str) or len(label) != width:
            raise ModelError(f"The target has the state {quoted(label)}. Each must be a tuple, and all of one length.")
    order = read_scan(scan, width)
    reading = _read_target(Index(labels), dict(enumerate(cells)), assume)
    field, weights = reading.region.field, list(reading.rows[0].values())
    states = Index(labels).select(reading.rows[0])
    rows: Sequence[Law]
    if order is None:
        updates = list(conditionals(states.labels, weights, field.one / width))
        rows = [{j: x for laws in updates for j, x in laws[i].items()} for i in range(len(states))]
    else:
        check_size(len(states), len(states) ** 2)
        updates = list(conditionals(states.labels, weights, field.one))
        rows = reduce(lambda before, k: times(before, updates[k], field), order[1:], updates[order[0]])
    moves = [{j: x for j, x in row.items() if j != i and x} for i, row in enumerate(rows)]
    kernel = _Targeted(states, reading.region, moves, True, dict(enumerate(weights)))
    given = dict(zip(labels, reading.values(0).values()))
    return MarkovChain._made(kernel, Origin(gibbs, (given, order or "random"), reading.assumed), reading.edges)
