"""The forward, backward and Viterbi algorithms on a trellis, and what follows from them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import sympy

from symchain.algebra.extremes import largest
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_count, read_values
from symchain.applications import HiddenMarkovModel
from symchain.applications.hidden.reading import read_observations, read_sequences
from symchain.applications.hidden.trellis import MISSING
from symchain.chains.kernel import Law
from symchain.render.formulas import equation, over, plus, times
from symchain.render.names import Name, name, state, words
from symchain.solutions.applications.figures import Figures, cause, conclude_table, known, maximum
from symchain.solutions.applications.trellis import ALPHA, BETA, DELTA, MOST_STATES, MOST_TIMES, Cell, Page
from symchain.solutions.chains.phrases import PI
from symchain.solutions.chains.stationary import class_law
from symchain.solutions.derivation import Work, named_row, shown
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged

_NO_DATA = "Nothing has been observed, so the likelihood is 1."


@explains(HiddenMarkovModel.likelihood)
def likelihood(work: Work, model: HiddenMarkovModel, obs: Any) -> None:
    if not (page := Page(work, model, obs)).codes:
        work.say(_NO_DATA)
        return
    total = page.total(page.forward(), page.last)
    event = name("P(y_0" + r", \dots" * (page.last > 1) + ", y_{#0}" * (page.last > 0) + ")", page.last)
    work.conclude(event, total, lead="Summing over the last state,")


@explains(HiddenMarkovModel.log_likelihood)
def log_likelihood(work: Work, model: HiddenMarkovModel, obs: Any) -> None:
    if not (page := Page(work, model, obs)).codes:
        work.say(_NO_DATA)
        return
    page.likelihood(page.forward())
    work.conclude(name(r"\ln L"))


@explains(HiddenMarkovModel.forward)
def forward(work: Work, model: HiddenMarkovModel, obs: Any) -> None:
    Page(work, model, obs).forward()
    _conclude_rows(work, name(r"\alpha"))


@explains(HiddenMarkovModel.backward)
def backward(work: Work, model: HiddenMarkovModel, obs: Any) -> None:
    page = Page(work, model, obs)
    page.notation()
    page.backward()
    _conclude_rows(work, name(r"\beta"))


def _conclude_rows(work: Work, quantity: Name) -> None:
    conclude_table(work, quantity, work.result, "Hence, with a row for each time,")


def _filtered(page: Page, alpha: Cell, order: Sequence[int]) -> None:
    page.work.say(*words(r"By Bayes' rule, $f_t(i) = P(X_t = i \mid y_0, \dots, y_t)$ is $\alpha_t(i)$"))
    page.work.add(" over the sum of its column:")
    laws = page.cells(page.model.filter(page.obs))
    page.worked("f_{#0}(#1)", laws, order, lambda t, i: over(page.put(ALPHA, alpha, t, i), page.total(alpha, t)))


@explains(HiddenMarkovModel.filter)
def filtered(work: Work, model: HiddenMarkovModel, obs: Any) -> None:
    page = Page(work, model, obs)
    alpha = page.forward()
    if not page.is_refused():
        _filtered(page, alpha, range(len(page.codes))[:2])
        _conclude_rows(work, name("f"))


def _smoothed(page: Page, alpha: Cell) -> None:
    work, total, beta = page.work, page.likelihood(alpha), page.backward()
    work.say("Given the state at a time, the observations before and after it are independent. So")
    work.show(
        name(r"\gamma_t(i) = P(X_t = i \mid y_0, \dots, y_{#0}) = \frac{\alpha_t(i)\, \beta_t(i)}{L}", page.last),
        end=",",
    )
    work.add("and for example")

    def side(time: int, i: int) -> Any:
        product = times(page.put(ALPHA, alpha, time, i), page.put(BETA, beta, time, i))
        return over(product, page.figures.put(work, total, work.values[total]))

    page.worked(r"\gamma_{#0}(#1)", page.cells(page.model.smooth(page.obs)), [0], side)


@explains(HiddenMarkovModel.smooth)
def smooth(work: Work, model: HiddenMarkovModel, obs: Any) -> None:
    page = Page(work, model, obs)
    alpha = page.forward()
    if not page.is_refused():
        _smoothed(page, alpha)
        _conclude_rows(work, name(r"\gamma"))


def _predicted(page: Page, steps: Any) -> bool:
    work, model, alpha = page.work, page.model, page.forward()
    if page.is_refused():
        return False
    _filtered(page, alpha, [page.last])
    (count,) = read_values([steps])
    work.say("With no more evidence, the law moves on by the chain alone: that of ", name("X_{#0}", page.last + count))
    work.add(" is ", name("f_{#0} P" if count == 1 else "f_{#0} P^{#1}", page.last, count), ".")
    if count.is_number and 1 < len(page.states) <= MOST_STATES and 0 < count <= 4 and len(page.codes) <= MOST_TIMES:
        work.add(" Step by step,")
        laws = (shown(model.predict(page.obs, k)) for k in range(count + 1))
        work.show(*(equation(times(now, model.chain.matrix), then) for now, then in pairwise(laws)))
    return True


@explains(HiddenMarkovModel.predict)
def predict(work: Work, model: HiddenMarkovModel, obs: Any, steps: Any) -> None:
    if _predicted(page := Page(work, model, obs), steps):
        quantity = name(r"P(X_{#0} = \cdot \mid y)", page.last + read_values([steps])[0])
        conclude_table(work, quantity, work.result, "Hence, over the states in their order,")


def _mixed(work: Work, model: HiddenMarkovModel, law: Any, template: str) -> None:
    emissions, names, figures = model.emissions, [], Figures(())
    lines = []
    for symbol in model.symbols:
        names.append(known(work, work.result[symbol], template, symbol))
        terms = [times(law[label], emissions[label, symbol]) for label in model.states[:12]]
        worked = [plus(*terms)] * (len(model.states) <= 12 and all(map(figures.is_short, law)))
        lines.append(equation(names[-1], *worked, *figures.ending(work.result[symbol])))
    work.say("Each state emits by its own law, so by total probability")
    work.show(*abridged(lines))
    work.unknowns |= dict(zip(model.symbols, names))
    conclude_table(work, named_row(names, name(template, name(r"\cdot"))), work.result)


@explains(HiddenMarkovModel.predict_emission)
def predict_emission(work: Work, model: HiddenMarkovModel, obs: Any, steps: Any) -> None:
    if _predicted(page := Page(work, model, obs), steps):
        _mixed(work, model, page.model.predict(obs, steps), r"P(Y = #0 \mid y)")


@explains(HiddenMarkovModel.long_run_emissions)
def long_run_emissions(work: Work, model: HiddenMarkovModel) -> None:
    kernel, law = model._kernel, model._long_run()
    shares = model._vector(law)
    if len(kernel.closed) == 1:
        work.say(
            "The hidden chain has one closed class, so its long-run shares of time are its stationary law ",
            PI.whole,
            ".",
        )
        class_law(work, kernel, 0, normalised=True)
    else:
        work.say("Each closed class has a stationary law. Weighted by the chance of ending there, they give the shares")
        work.show(equation(work.let(PI.whole, shares), shown(shares)))
    _mixed(work, model, shares, "P(Y = #0)")


def _path_product(page: Page, path: Sequence[int]) -> list[Any]:
    steps = (x for t, (i, j) in enumerate(pairwise(path), 1) for x in (page.move(i, j), page.emitted(t, j)))
    return [times(page.start(path[0]), *steps)] if len(path) <= MOST_TIMES else []


@explains(HiddenMarkovModel.joint_probability)
def joint_probability(work: Work, model: HiddenMarkovModel, path: Any, obs: Any) -> None:
    page = Page(work, model, obs)
    page.notation()
    work.say("Each state depends only on the one before it, and each observation only on its own state:")
    work.show(name(r"P(x, y) = \nu_{x_0}\, e_{x_0}(y_0) \prod_t p_{x_{t-1} x_t}\, e_{x_t}(y_t)"))
    work.conclude(name("P(x, y)"), *_path_product(page, model._path(path)))


def _best_scores(page: Page) -> list[list[sympy.Expr]]:
    """δ at the first times. Where the parameters decide between paths, it holds a Max."""
    (initial,), moves, emissions = page.model._tables
    region, zero = page.model._region, sympy.S.Zero

    def product(score: sympy.Expr, law: Law, key: int) -> sympy.Expr:
        value = score * page.value(law[key]) if key in law else score * int(key == MISSING)
        return value if value.has(sympy.Max) else tidy(region, value)

    table: list[list[sympy.Expr]] = []
    for code in page.codes[:MOST_TIMES]:
        before = list(zip(table[-1], moves)) if table else [(sympy.S.One, initial)]
        arriving = ([product(score, row, j) for score, row in before if j in row] or [zero] for j in page.states)
        table.append([product(largest(region, options), row, code) for options, row in zip(arriving, emissions)])
    return table


@explains(HiddenMarkovModel.viterbi)
def viterbi(work: Work, model: HiddenMarkovModel, obs: Any) -> None:
    page = Page(work, model, obs)
    page.notation()
    work.say(*words(r"Let $\delta_t(j)$ be the greatest joint probability of $y_0, \dots, y_t$"))
    work.add(*words(" and a path that ends in $j$. Viterbi's algorithm finds it from"))
    work.show(name(r"\delta_0(j) = \nu_j\, e_j(y_0)"), name(r"\delta_t(j) = e_j(y_t) \max_i \delta_{t-1}(i)\, p_{ij}"))
    if work.refusal is not None:
        work.deny(cause(work.refusal))
        return
    table, moves = _best_scores(page), model._tables.moves

    def delta(time: int, j: int) -> sympy.Expr:
        return table[time][j]

    def side(time: int, j: int) -> Any:
        if not time:
            return page.start(j)
        options = [times(page.put(DELTA, delta, time - 1, i), page.move(i, j)) for i in page.states if j in moves[i]]
        return times(page.emitted(time, j), maximum(options)) if 0 < len(options) <= 9 else delta(time, j)

    def is_best(time: int, i: int, j: int) -> bool:
        reached = delta(time - 1, i) * page.value(moves[i][j])
        rivals = (delta(time - 1, k) * page.value(row[j]) for k, row in enumerate(moves) if j in row)
        return delta(time, j) != 0 and all(model._region.sign_of(reached - x) in Sign.NONNEGATIVE for x in rivals)

    decoding = work.result
    path = list(map(model._kernel.states.position, decoding.path))
    work.add("So")
    page.worked(DELTA, delta, range(len(table)), side)
    page.trellis(delta, is_best, path)
    shown_path = [x if x is ... else state(x) for x in abridged(decoding.path)]
    work.say(
        "The largest value at the last time belongs to ",
        state(decoding.path[-1]),
        ". Tracing the best moves back gives",
    )
    work.add(" the path ", *[x for label in shown_path for x in (" → ", "…" if label is ... else label)][1:], ".")
    if decoding.count > 1:
        work.add(
            f" There are ties: {decoding.count:,} paths are equally likely."
            if decoding.count < 10**12
            else " Very many others tie with it."
        )
    work.conclude(
        name("P(x, y)"), *_path_product(page, path), lead="Its joint probability is", result=decoding.probability
    )


@explains(HiddenMarkovModel.baum_welch)
def baum_welch(work: Work, model: HiddenMarkovModel, obs: Any, steps: Any) -> None:
    sequences, count = read_sequences(model._symbols, obs), read_count(steps, "steps")
    impossible = (obs for obs in sequences if model.likelihood(obs) == 0)
    page = Page(work, model, next(impossible) if work.refusal else sequences[0])
    alpha = page.forward()
    if page.is_refused():
        return
    _smoothed(page, alpha)
    work.say(*words("In the same way a move from $i$ to $j$ after time $t$ has the probability"))
    work.show(name(r"\xi_t(i, j) = \frac{\alpha_t(i)\, p_{ij}\, e_j(y_{t+1})\, \beta_{t+1}(j)}{L}"))
    work.add("The new model takes the expected counts for its frequencies:")
    work.show(
        name(r"\hat{\nu}_i = \gamma_0(i)"),
        name(r"\hat{p}_{ij} = \frac{\sum_t \xi_t(i, j)}{\sum_t \sum_k \xi_t(i, k)}"),
        name(r"\hat{e}_i(y) = \frac{\sum_{t:\, y_t = y} \gamma_t(i)}{\sum_t \gamma_t(i)}"),
    )
    if any(MISSING in read_observations(model._symbols, obs) for obs in sequences):
        work.add("The last two sums leave out the times at which nothing was observed. ")
    work.add("The counts of all the sequences are added. " * (len(sequences) > 1))
    work.add(f"This is done {count:,} times, each from the last result. " * (count != 1), "Hence")
    new = work.result
    parts = {r"\hat{\nu}": new.initial, r"\hat{P}": new.chain.matrix, r"\hat{E}": new.emissions}
    for template, table in parts.items():
        long = any(x.is_number and not page.figures.is_short(x) for x in table.to_sympy())
        work.show(equation(known(work, table, template), *["≈", table.evalf(4)] if long else [table]), end="")
