"""Policy evaluation, value iteration, policy iteration, and the intervals on which each policy is optimal."""

from collections.abc import Sequence
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.algebra.fields import Element
from symchain.algebra.values import read_count
from symchain.applications import MDP
from symchain.applications.decisions.choices import Policy, is_finite
from symchain.applications.decisions.iteration import iterated
from symchain.applications.decisions.optimum import Round, Unbounded, best_places, greedy, optimum
from symchain.applications.decisions.process import named
from symchain.applications.decisions.reading import read_actions, read_policy, read_state_values
from symchain.applications.decisions.regions import advantages
from symchain.errors import NoAnswerError
from symchain.render.blocks import Line
from symchain.render.formulas import equation
from symchain.render.names import name, state, words
from symchain.solutions.applications.bellman import MOST_STATES, Q_RULE, Page
from symchain.solutions.applications.figures import cause, conclude_table, known, maximum, stated
from symchain.solutions.chains.phrases import state_set
from symchain.solutions.derivation import Work, listed
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged

_MOST_ROUNDS_SHOWN = 3
_MOST_STEPS_TABULATED = 7
_MOST_SQUARES_DRAWN = 150


def _refused(work: Work) -> bool:
    if work.refusal is not None:
        work.deny(cause(work.refusal))
    return work.refusal is not None


def _draw(work: Work, process: MDP, shown: Any) -> None:
    if hasattr(process, "picture") and len(process.states) <= _MOST_SQUARES_DRAWN and not process.parameters:
        work.figure(process.picture(shown))


@explains(MDP.evaluate)
def evaluate(work: Work, process: MDP, policy: Any, steps: Any) -> None:
    choices, taken, _ = read_policy(process._choices, policy)
    if steps is not None:
        page = Page(work, choices.restricted(taken))
        work.say(*words("Let $V_k(s)$ be the mean total over $k$ steps of the policy, so that"))
        work.show(name("V_{k+1}(s) = " + Q_RULE % "V_k"), end=",")
        work.add(*words("where $a$ is its action in $s$. "))
        count = _steps(page, [choices.region.field.zero] * len(taken), steps)
        page.conclude(f"V_{{{count}}}", work.result)
        return
    page = Page(work, choices)
    work.say(*words("Let $V(s)$ be the mean total reward from $s$ under the policy, with the discount "))
    work.add(stated(work, "gamma", process.discount, page.figures), ".")
    if not _refused(work):
        page.evaluation(taken, choices.evaluated(taken))
        page.conclude("V", work.result)


def _steps(page: Page, start: Sequence[Element], steps: Any) -> int:
    work, choices = page.work, page.choices
    table = list(iterated(choices, start, count := read_count(steps, "The number of steps")))
    page.discount()
    work.add(" We start from ", name("V_0 = 0") if not any(start) else "the given values", ".")
    lines = []
    for k in range(1, min(count, 3) + 1):
        moved = [i for i in page.active if len(choices.rows[i]) <= 6 and all(map(is_finite, table[k - 1]))]
        changed = [i for i in moved if is_finite(table[k][i]) and table[k][i] != table[k - 1][i]]
        for i in moved if len(page.active) <= 3 else sorted(changed, key=lambda i: -len(choices.rows[i]))[:2]:
            later = page.substituted(f"V_{{{k - 1}}}", table[k - 1])
            quantity, value = page.unknown(f"V_{{{k}}}", table[k], i), page.value(table[k][i])
            options = [page.backup(choice, later) for choice in choices.rows[i]]
            sums = [page.value(q) for q in choices.q_values(table[k - 1])[i]]
            worked = [maximum(options)] * (len(options) <= 2 or not any(table[k - 1]) or len(page.labels) <= 4)
            if not worked:
                best = max(range(len(sums)), key=lambda a: sums[a] == value)
                q = known(work, sums[best], f"Q_{{{k}}}(#0, #1)", page.labels[i], choices.rows[i][best].action)
                lines.append(equation(q, options[best], *page.figures.ending(sums[best])))
            summed = [maximum(list(map(page.figures.exact, sums)))] * all(map(page.figures.is_short, sums))
            lines.append(equation(quantity, *worked, *summed, *page.figures.ending(value)))
    if lines:
        work.add(" Then" if len(page.active) <= 3 else " Then, for example,")
        work.show(*lines)
    if count > 1:
        times = list(range(count + 1)) if count < _MOST_STEPS_TABULATED else [0, 1, 2, 3, count - 1, count]
        shown = [[page.value(table[k][i]) for k in times] for i in range(min(len(start), MOST_STATES))]
        work.say(f"The steps{page.figures.caption(x for row in shown for x in row)} are these.")
        rows = [[state(label), *map(page.figures.cell, row)] for label, row in zip(page.labels, shown)]
        work.table(["state", *(name(f"V_{{{k}}}") for k in times)], rows, "l" + "r" * len(times))
    return count


def _recursion(work: Work, process: MDP, initial: Any, steps: Any) -> tuple[Page, int]:
    choices, start = read_state_values(process._choices, initial)
    work.say(*words("Let $V_k(s)$ be the best mean total from $s$ with $k$ steps to go. "))
    work.add("Conditioning on the first step gives Bellman's recursion")
    work.show(name(r"V_{k+1}(s) = \max_a \left(" + Q_RULE % "V_k" + r"\right)"))
    page = Page(work, choices)
    return page, _steps(page, start, steps)


@explains(MDP.value_iteration)
def value_iteration(work: Work, process: MDP, steps: Any, initial: Any) -> None:
    page, count = _recursion(work, process, initial, steps)
    page.conclude(f"V_{{{count}}}", work.result)


@explains(MDP.value_table)
def value_table(work: Work, process: MDP, steps: Any, initial: Any) -> None:
    _recursion(work, process, initial, steps)
    conclude_table(work, name("V"), work.result, ["Hence, with ", name("V_k"), " in row ", name("k"), ","])


@explains(MDP.finite_horizon)
def finite_horizon(work: Work, process: MDP, steps: Any, final: Any) -> None:
    page, count = _recursion(work, process, final, steps)
    if not _refused(work) and count:
        times = [time for time in abridged(range(count), _MOST_STEPS_TABULATED) if time is not ...]
        work.say(*words("At time $t$ there are "), name(f"{count} - t"), " steps to go, and an action that attains ")
        work.add("that maximum is optimal:")
        page.policy_table([name(f"t = {time}") for time in times], [work.result[time].policy for time in times])


def _q_values(work: Work, process: MDP, values: Any, marked: bool) -> Page | None:
    if values is None:
        solve(work, process, concluding=False)
        return None if work.refusal else Page(work, process._choices)
    choices, read = read_state_values(process._choices, values)
    page = Page(work, choices)
    work.say(*words("If the next state is worth $V$, the action $a$ is worth"))
    work.show(name("Q(s, a) = " + Q_RULE % "V"))
    page.discount()
    work.add(" So")
    page.q_table(read, greedy(choices, choices.q_values(read)) if marked and not work.refusal else None)
    return None if _refused(work) else page


@explains(MDP.q_values)
def q_values(work: Work, process: MDP, values: Any) -> None:
    _q_values(work, process, values, marked=False)


@explains(MDP.best_actions, MDP.greedy_policy)
def best_actions(work: Work, process: MDP, values: Any) -> None:
    if _q_values(work, process, values, marked=True):
        work.say("Hence the actions with the largest Q-value are these.")
        best = list(process.best_actions(values).items())[: 3 * MOST_STATES]
        work.table(
            ["state", "action"], [[state(s), Line(*listed(list(map(state, actions)), " or "))] for s, actions in best]
        )


def _early_round(page: Page, count: int, found: Round) -> None:
    choices, stem = page.choices, rf"V_{{{count}}}"
    values = list(map(page.value, found.values))
    page.work.say(f"{'We start from' if not count else 'The improved policy is'} ", name(rf"\pi_{{{count}}}"))
    page.work.add(f". Its linear equations give these values{page.figures.caption(values)}.")
    page.policy_table([name(rf"\pi_{{{count}}}(s)"), name(f"{stem}(s)")], [named(choices, found.policy)], values)
    page.work.add("Where an action has a larger Q-value under these, we change to the best.")
    best = [best_places(choices.region, options) for options in found.q_values]
    worked = sum(len(row) for row in choices.rows if len(row) > 1) <= 10
    page.q_table(found.values, best, stem, worked)


def _last_round(page: Page, last: Round, lead: str) -> None:
    work, choices = page.work, page.choices
    work.say(lead)
    page.policy_table(["action"], [named(choices, last.policy)])
    work.add(*words("Let $V$ be its values."))
    page.evaluation(choices.taken(last.policy), last.values, checked=True)
    work.say("Under these values the actions are worth")
    page.q_table(last.values, greedy(choices, last.q_values))
    work.add(*words("No action is worth more than the policy's own, so $V$ solves Bellman's equation. "))
    if choices.undiscounted:
        work.add("No policy gains by going on for ever either, so none does better.")
    else:
        work.add(*words(r"As $\gamma < 1$, its right side is a contraction, and there is no other solution."))


def _endless_gain(page: Page, policy: Policy) -> None:
    members, gain = page.choices.gains(policy)[0]
    page.work.say("Consider this policy.")
    page.policy_table(["action"], [named(page.choices, policy)])
    page.work.add(
        "It never leaves ",
        state_set(page.choices.frame, members),
        ", where it earns ",
        page.number(gain),
        " a step on average.",
    )


def _policy_iteration(work: Work, process: MDP, found: Sequence[Round], last: Round | None) -> Page:
    page = Page(work, process._choices)
    work.say(*words(r"The optimal values satisfy Bellman's equation, $V(s) = \max_a Q(s, a)$, where"))
    work.show(name("Q(s, a) = " + Q_RULE % "V"))
    page.discount()
    if isinstance(work.refusal, Unbounded):
        _endless_gain(page, work.refusal.policy)
    if last is not None:
        work.add(" Policy iteration evaluates a policy and improves it, until nothing changes.")
        early = found[:-1] if len(page.labels) <= MOST_STATES else []
        for count, each in enumerate(early[:_MOST_ROUNDS_SHOWN]):
            _early_round(page, count, each)
        lead = "The improved policy is this." if 0 < len(early) <= _MOST_ROUNDS_SHOWN else "It ends with this policy."
        _last_round(page, last, "We try this policy." if len(found) == 1 else lead)
    return page


@explains(MDP.solve)
def solve(work: Work, process: MDP, concluding: bool = True) -> None:
    last = None if work.refusal else optimum(process._choices)[0]
    try:
        found = process._rounds(None) if last and len(process.states) <= 6 else []
    except NoAnswerError:  # the parameters decide an earlier round, though not the last
        found = []
    page = _policy_iteration(work, process, found if last and found and found[-1].policy == last.policy else [], last)
    if not _refused(work) and concluding:
        page.conclude("V", work.result.values, "Hence that policy is optimal, and")
        _draw(work, process, work.result)


@explains(MDP.policy_iteration)
def policy_iteration(work: Work, process: MDP, policy: Any) -> None:
    found = [] if work.refusal else process._rounds(policy)
    page = _policy_iteration(work, process, found, found[-1] if found else None)
    if not _refused(work):
        page.conclude("V", work.result[-1].values, "Hence that policy is optimal, and")


@explains(MDP.policy_regions)
def policy_regions(work: Work, process: MDP, parameter: Any) -> None:
    choices, symbol = process._choices, process._region.parameter(parameter)
    page = Page(work, choices)
    work.say(*words("The values $V$ of a policy are rational functions of "), symbol, ". It is optimal where no ")
    work.add(*words("action has a positive advantage $Q(s, a) - V(s)$, and gives way where one changes sign."))
    if _refused(work):
        return
    for count, ((span, policy), (beyond, following)) in enumerate(zip(work.result, work.result[1:10]), start=1):
        gaps = advantages(choices, read_actions(choices, policy)) or {}
        for (i, a), gap in gaps.items() if span.sup == beyond.inf else ():
            label, action, value = page.labels[i], choices.rows[i][a].action, page.value(gap)
            if following[label] == action and abs(value.evalf(30, subs={symbol: span.sup.evalf(40)})) < 1e-20:
                work.say("Under ", name(rf"\pi_{{{count}}}"), " the advantage of ", state(action), " in ", state(label))
                if len(str(value)) < 120:
                    work.add(" is")
                    work.show(value, end=",")
                    work.add("which")
                rough = [] if span.sup.is_Integer else ["≈", decimal(span.sup, 4)]
                end = work.let(name(r"#0_{#1}", symbol, count), span.sup)
                exact = [span.sup] * (not span.sup.has(sympy.CRootOf))
                work.add(
                    " reaches 0 at " if beyond.is_FiniteSet else " turns positive at ",
                    equation(end, *exact, *rough),
                    ".",
                )
                break
    work.say(
        "Hence the optimal policies are as follows." if work.result else "Here the values are infinite throughout."
    )
    policies = [policy for _, policy in work.result]
    varying = [label for label in page.labels if len({policy.get(label) for policy in policies}) > 1][:MOST_STATES]
    rows = [
        [name(rf"\pi_{{{count}}}"), _span(span, symbol), *(state(policy[label]) for label in varying)]
        for count, (span, policy) in enumerate(work.result, start=1)
    ]
    if rows:
        work.table(["policy", "optimal for", *map(state, varying)], rows)
        fixed = [i for i in page.active if page.labels[i] not in varying and len(choices.rows[i]) > 1]
        if 0 < len(fixed) <= MOST_STATES:
            pairs = (name(r"#0 \text{ in } #1", policies[0][page.labels[i]], page.labels[i]) for i in fixed)
            work.add("All of them choose ", *listed(list(pairs)), ".")


def _span(span: sympy.Set, symbol: sympy.Symbol) -> Any:
    low, high = (decimal(end, 4) if end.has(sympy.CRootOf) else end for end in (span.inf, span.sup))
    if span.is_FiniteSet:
        return name("#0 = #1", symbol, low)
    signs = ["<" if is_open else r"\le" for is_open in (span.left_open, span.right_open)]
    return name(f"#0 {signs[0]} #1 {signs[1]} #2", low, symbol, high)
