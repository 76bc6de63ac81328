"""The optimal policy, by policy iteration.

Without a discount, Bellman's equation has many solutions, and a policy that is greedy for the right one may still
loop for ever. So the iteration starts from a policy that rests, at no reward, wherever that is possible, and changes an
action only for a better one. A loop that is then closed gains without end; and otherwise the last policy is optimal.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from symchain.algebra.cells import value_at
from symchain.algebra.fields import RATIONALS, Element
from symchain.algebra.graphs import Graph
from symchain.algebra.numbers import Rational, to_sympy
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.applications.decisions.choices import Choices, Policy, is_finite
from symchain.errors import NoAnswerError
from symchain.render.labels import listing, quoted
from symchain.render.printers import as_text
from symchain.results.domain import assignments

Allowed = Sequence[Sequence[int]]  # some actions of each state
_LEAST_STATES_FOR_A_GUESS = 20
_MOST_SWEEPS = 400
_DISCOUNT = "Use a discount below 1, or a finite horizon."


class Unbounded(NoAnswerError):
    """`policy` gains without end."""

    policy: Policy


class Round(NamedTuple):
    policy: Policy
    values: list[Element]
    q_values: list[list[Element]]


def _every_action(choices: Choices) -> Allowed:
    return [range(len(row)) for row in choices.rows]


def _entering(choices: Choices, allowed: Allowed) -> list[list[tuple[int, int]]]:
    found: list[list[tuple[int, int]]] = [[] for _ in allowed]
    for i, actions in enumerate(allowed):
        for a in actions:
            for j in choices.rows[i][a].law:
                found[j].append((i, a))
    return found


def _resting(choices: Choices, allowed: Allowed) -> dict[int, int]:
    """The states from which these actions can avoid all reward for ever, each with an action that does."""
    rows, is_zero = choices.rows, choices.region.is_zero
    free = [[a for a in actions if is_zero(row[a].reward)] for row, actions in zip(rows, allowed)]
    entering = _entering(choices, free)
    lost = [i for i, actions in enumerate(free) if rows[i] and not actions]
    for j in lost:  # which grows on the way
        for i, a in entering[j]:
            if a in free[i]:
                free[i].remove(a)
                lost += [] if free[i] else [i]
    return {i: actions[0] if actions else 0 for i, actions in enumerate(free) if actions or not rows[i]}


def _ending(choices: Choices, allowed: Allowed, resting: Mapping[int, int]) -> list[int]:
    """A policy that is sure to come to rest: each action may lead one step nearer."""
    policy, entering, layer = dict(resting), _entering(choices, allowed), list(resting)
    while layer:
        nearer = dict(sorted((move for j in layer for move in entering[j] if move[0] not in policy), reverse=True))
        policy |= nearer
        layer = list(nearer)
    if trapped := [label for i, label in enumerate(choices.states.labels) if i not in policy]:
        raise NoAnswerError(
            f"From {listing(trapped, True)} every policy goes on gaining or losing for ever, so with discount 1 there "
            f"is no finite value. {_DISCOUNT}"
        )
    return [policy[i] for i in range(len(allowed))]


def first_policy(choices: Choices) -> list[int]:
    if not choices.undiscounted:
        return [0] * len(choices.rows)
    return _ending(choices, _every_action(choices), _resting(choices, _every_action(choices)))


def best_places(region: Region, options: Sequence[Element]) -> list[int]:
    """Those that no other beats anywhere on the region. None may be so."""
    if not options:
        return []
    if region.field is RATIONALS:
        top = max(options)
        return [a for a, x in enumerate(options) if x == top]
    return [a for a, x in enumerate(options) if all(region.sign(x - y) in Sign.NONNEGATIVE for y in options)]


def undecided(choices: Choices, i: int, options: Sequence[Element]) -> NoAnswerError:
    """Names two actions that none is proved to beat."""
    region, row = choices.region, choices.rows[i]
    a = _improved(region, options, 0)
    rival = next(b for b, x in enumerate(options) if region.sign(options[a] - x) not in Sign.NONNEGATIVE)
    b = _improved(region, options, rival)
    gap = as_text(choices.frame.value(options[a] - options[b]))
    return NoAnswerError(
        f"The best action depends on the parameters: in {quoted(choices.states.labels[i])}, {quoted(row[a].action)} "
        f"beats {quoted(row[b].action)} only {f'where {gap} is positive' if len(gap) < 80 else 'for some values'}. "
        "Call policy_regions, or narrow the assumptions."
    )


def greedy(choices: Choices, q_values: Sequence[Sequence[Element]]) -> list[list[int]]:
    """All the best actions of each state."""
    found = [best_places(choices.region, options) for options in q_values]
    for i, options in enumerate(q_values):
        if options and not found[i]:
            raise undecided(choices, i, options)
    return found


def _improved(region: Region, options: Sequence[Element], a: int) -> int:
    for b, x in enumerate(options):
        if (sign := region.sign(x - options[a])) in Sign.NONNEGATIVE and sign != Sign.ZERO:
            a = b
    return a


def rounds(choices: Choices, policy: Policy, values: list[Element] | None = None) -> Iterator[Round]:
    """Policy iteration, from a policy with finite values, for as long as some action is surely better."""
    while True:
        values = values or choices.evaluated(choices.taken(policy))
        if endless := [label for label, x in zip(choices.states.labels, values) if not is_finite(x)]:
            error = Unbounded(f"From {listing(endless, True)} a policy can gain without end. {_DISCOUNT}")
            error.policy = policy
            raise error
        q_values = choices.q_values(values)
        yield Round(policy, values, q_values)
        better = [_improved(choices.region, options, a) for options, a in zip(q_values, policy)]
        if better == list(policy):
            return
        policy, values = better, None


def at_point(choices: Choices, point: Mapping[int, Rational]) -> Choices:
    return choices.converted(Region(), lambda x: value_at(x.numerator, point) / value_at(x.denominator, point))


def _swept(choices: Choices, policy: list[int]) -> Policy:
    """What value iteration in floats suggests. It spares exact solves, and decides nothing."""
    rough = choices.converted(choices.region, lambda x: int(x.p) / int(x.q))
    values, discount = [0.0] * len(policy), rough.discount
    order = [(i, [(reward, list(law.items())) for _, law, reward in row]) for i, row in enumerate(rough.rows) if row]
    for _ in range(_MOST_SWEEPS):
        before = list(values)
        for i, row in order:
            options = [reward + discount * sum([x * values[j] for j, x in law]) for reward, law in row]
            values[i] = top = max(options)
            if top - options[policy[i]] > 1e-15 * abs(top):
                policy[i] = options.index(top)
        if all(abs(x - y) <= 1e-14 * abs(x) for x, y in zip(values, before)):
            break
        order.reverse()
    return policy


def _guess(choices: Choices) -> Policy | None:
    region = choices.region
    if region.field is RATIONALS:
        with suppress(OverflowError):
            return _swept(choices, first_policy(choices)) if len(choices.rows) >= _LEAST_STATES_FOR_A_GUESS else None
    elif region.field.is_in_symbols:
        with suppress(ZeroDivisionError):  # at a point outside a region that is too hard to find one in
            try:
                return optimum(at_point(choices, point := region.oracle.point))[0].policy
            except NoAnswerError as error:
                named = ((generator.expression, point[k]) for k, generator in enumerate(region.field.generators))
                at = assignments({symbol: to_sympy(value) for symbol, value in named})
                cause = str(error).removesuffix(_DISCOUNT)
                error.args = (f"At {at}, f{cause[1:]}Narrow the assumptions, or use a discount below 1.",)
                raise
    return None


def is_sound_start(choices: Choices, values: Sequence[Element]) -> bool:
    """Whether policy iteration from a policy with these values ends at the optimum."""
    resting = _resting(choices, _every_action(choices)) if choices.undiscounted else {}
    return all(map(is_finite, values)) and all(choices.region.sign(values[i]) in Sign.NONNEGATIVE for i in resting)


def recurring(choices: Choices, allowed: Allowed) -> Collection[int]:
    """The states that these actions can return to for ever."""
    while True:
        graph = Graph([{j for a in actions for j in row[a].law} for row, actions in zip(choices.rows, allowed)])
        home = {i: place for place, members in enumerate(graph.components()) for i in members}
        kept = [
            [a for a in actions if all(home[j] == home[i] for j in choices.rows[i][a].law)]
            for i, actions in enumerate(allowed)
        ]
        if kept == allowed:
            return [i for i, actions in enumerate(kept) if actions]
        allowed = kept


def concluded(choices: Choices, last: Round) -> tuple[Round, list[list[int]]]:
    """The round that nothing improves, with the first policy that has its values; and all best actions."""
    region, (_, values, q_values) = choices.region, last
    best = greedy(choices, q_values)
    if not choices.undiscounted:
        return last._replace(policy=[actions[0] if actions else 0 for actions in best]), best
    level = [
        [a for a, q in enumerate(options) if Sign.ZERO in region.sign(q - x)] for options, x in zip(q_values, values)
    ]
    if losing := [i for i in recurring(choices, level) if Sign.NEGATIVE in region.sign(values[i])]:
        raise NoAnswerError(
            f"From {listing(choices.frame.labels(losing), True)} a policy may go on for ever with rewards that add up "
            f"to nothing on average, which can be better than to end. {_DISCOUNT}"
        )
    idle = [actions if region.is_zero(x) else [] for actions, x in zip(best, values)]
    return last._replace(policy=_ending(choices, best, _resting(choices, idle))), best


def optimum(choices: Choices, guess: Policy | None = None) -> tuple[Round, list[list[int]]]:
    policy: Policy = first_policy(choices)
    values = None
    if (guess := guess or _guess(choices)) is not None:
        with suppress(NoAnswerError):
            if is_sound_start(choices, found := choices.evaluated(choices.taken(guess))):
                policy, values = guess, found
    *_, last = rounds(choices, policy, values)
    return concluded(choices, last)
