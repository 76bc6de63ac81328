"""The tables of a decision process, and the policies and values that are asked about, as users give them."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from symchain.algebra.fields import Element
from symchain.applications.decisions.choices import Choice, Choices, mixture
from symchain.applications.decisions.results import Plan
from symchain.chains.arguments import read_reward
from symchain.chains.callables import require_arguments
from symchain.chains.reading import Reading, Row, single
from symchain.errors import ModelError
from symchain.formats.table import check_size, collected
from symchain.render.labels import listing, quoted
from symchain.results import Index, Matrix

Actions = Mapping[Hashable, Mapping[Hashable, Any]]
_FORM = "Give the transitions as {state: {action: {next: probability}}}."


class Process(NamedTuple):
    choices: Choices
    given: dict[str, Any]
    reading: Reading


def _no_action(state: Hashable, action: Any, known: Iterable[Hashable]) -> ModelError:
    offer = f"Its actions are {names}." if (names := listing(known, True)) else "It is terminal."
    return ModelError(f"The state {quoted(state)} has no action {quoted(action)}. {offer}")


def _actions(state: Hashable, actions: Any) -> Actions:
    if not hasattr(actions := actions or {}, "items"):
        raise ModelError(f"The actions of {quoted(state)} are {actions!r:.40}. {_FORM}")
    found = {}
    for action, law in actions.items():
        try:
            found[action] = law if hasattr(law, "items") else collected(law if isinstance(law, list) else [None])  # type: ignore[list-item]
        except (TypeError, ValueError):
            raise ModelError(f"The action {quoted(action)} of {quoted(state)} gives {law!r:.40}. {_FORM}") from None
    return found


def _payments(rewards: Any, table: Mapping[Hashable, Actions], states: Index) -> Callable[[Any, Any, Any], Any]:
    """The rewards as a function of the state, the action and the next state."""
    if callable(rewards) and not isinstance(rewards, sympy.Basic):
        require_arguments(
            rewards, 3, "A reward function takes the state, the action and the next state. Add the others."
        )
        return rewards
    rewards = rewards.to_dict("index") if hasattr(rewards, "iloc") and hasattr(rewards, "columns") else rewards
    rewards = rewards.to_dict() if isinstance(rewards, Matrix) else rewards
    if not hasattr(rewards, "items"):
        if isinstance(rewards, Iterable) and not isinstance(rewards, str):
            raise ModelError("Give the rewards as {state: r}, {state: {action: r}}, or a function of (s, a, next).")
        return lambda *_: rewards
    for state, by_action in rewards.items():
        states.position(state)
        for action, by_next in by_action.items() if hasattr(by_action, "items") else ():
            if action not in table.get(state, {}):
                raise _no_action(state, action, table.get(state, {}))
            states.keyed(by_next if hasattr(by_next, "items") else {})

    def paid(*keys: Any) -> Any:
        amount = rewards.get(keys[0], 0)
        for key in keys[1:]:
            amount = amount.get(key, 0) if hasattr(amount, "items") else amount
        return amount

    return paid


def read_process(transitions: Any, rewards: Any, discount: Any, assume: Any) -> Process:
    if not isinstance(transitions, Mapping) or not transitions:
        raise ModelError(_FORM)
    table = {state: _actions(state, actions) for state, actions in transitions.items()}
    targets = [target for actions in table.values() for law in actions.values() for target, _ in law.items()]
    states = Index(dict.fromkeys([*table, *targets]))
    check_size(len(states), len(targets))
    paid, labels = _payments(rewards, table, states), states.labels

    def rows(state: Hashable, action: Hashable) -> tuple[Row, Row]:
        law = states.keyed(table[state][action])

        def naming(what: str) -> Callable[[int], str]:
            return lambda j: f"the {what} of going from {quoted(state)} to {quoted(labels[j])} by {quoted(action)}"

        return (
            Row("law", law, naming("probability"), f"the probabilities of {quoted(action)} in {quoted(state)}"),
            Row("free", {j: paid(state, action, labels[j]) for j in law}, naming("reward")),
        )

    pairs = [(state, action) for state, actions in table.items() for action in actions]
    cells = [row for pair in pairs for row in rows(*pair)]
    reading = Reading([*cells, single("share", discount, "the discount")], assume)
    field = reading.region.field
    choices: list[list[Choice]] = [[] for _ in labels]
    given: dict[str, Any] = {name: {state: {} for state in labels} for name in ("transitions", "rewards")}
    for place, (state, action) in enumerate(pairs):
        law, amounts = reading.rows[2 * place : 2 * place + 2]
        mean = field.sum(x * amounts[j] for j, x in law.items() if j in amounts)
        choices[states.position(state)].append(Choice(action, law, mean))
        for part, name in enumerate(given):
            given[name][state][action] = {labels[j]: x for j, x in reading.values(2 * place + part).items()}
    given["discount"] = reading.value(len(cells))
    return Process(Choices(states, reading.region, choices, reading.element(len(cells))), given, reading)


def _read_shares(choices: Choices, policy: Any) -> list[dict[int, Any]]:
    """For each state, the probability of each action, as given. A state with one action may be left out."""
    states = choices.states
    policy = policy.policy if isinstance(policy, Plan) else policy
    if callable(policy):
        require_arguments(policy, 1, "A function for the policy takes one argument, the state.")
        policy = {state: policy(state) for state, row in zip(states.labels, choices.rows) if row}
    if not hasattr(policy, "items"):
        raise ModelError("Give the policy as {state: action}, as {state: {action: probability}}, or as a function.")
    given, found = states.keyed(policy), []
    for i, (state, row) in enumerate(zip(states.labels, choices.rows)):
        actions = Index(choice.action for choice in row)
        if not row or (i not in given and len(row) == 1):
            found.append({0: 1} if row else {})
            continue
        if i not in given:
            raise ModelError(
                f"The policy has no action for {quoted(state)}. Give one of {listing(actions.labels, True)}."
            )
        shares = list(given[i].items()) if hasattr(given[i], "items") else [(given[i], 1)]
        for action, _ in shares:
            if action not in actions:
                raise _no_action(state, action, actions.labels)
        found.append({actions.position(action): share for action, share in shares})
    return found


def read_policy(choices: Choices, policy: Any) -> tuple[Choices, list[Choice | None], Reading]:
    """The process on the region where the policy is valid, and what is done in each state."""
    labels = choices.states.labels

    def row(i: int, shares: Mapping[int, Any]) -> Row:
        def where(a: int) -> str:
            return f"the probability of {quoted(choices.rows[i][a].action)} in {quoted(labels[i])}"

        return Row("law" if shares else "free", shares, where, f"the policy's probabilities in {quoted(labels[i])}")

    reading = Reading([row(*pair) for pair in enumerate(_read_shares(choices, policy))], base=choices.region)
    choices = choices.over(reading.region)
    taken = [
        None if not shares else options[min(shares)] if len(shares) == 1 else mixture(options, shares)
        for options, shares in zip(choices.rows, reading.rows)
    ]
    return choices, taken, reading


def read_actions(choices: Choices, policy: Any) -> list[int]:
    """A policy that leaves nothing to chance, as the place of each state's action."""
    shares = read_policy(choices, policy)[2].rows
    if any(len(row) > 1 for row in shares):
        raise ModelError("One action is needed for each state here. Choose one in place of a law.")
    return [min(row, default=0) for row in shares]


def read_state_values(choices: Choices, values: Any) -> tuple[Choices, Sequence[Element]]:
    """A value for each state, 0 where none is given; and the process in a field that holds them."""
    values = {} if values is None else values.values if isinstance(values, Plan) else values
    frame, law = read_reward(choices.frame, values, "the values")
    return choices.over(frame.region), [law.get(i, frame.field.zero) for i in range(frame.size)]
