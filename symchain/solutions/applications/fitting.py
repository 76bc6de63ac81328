"""Maximum likelihood for chains, its errors, and the tests and criteria of order."""

from dataclasses import replace
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.applications import compare_orders, fit, fit_counts, fit_generator
from symchain.applications.fitting import Fit
from symchain.render.formulas import equation, formula, minus, over, plus, power, times
from symchain.render.names import Letter, name, pair, state, words
from symchain.solutions.applications.figures import known
from symchain.solutions.derivation import Work, listed, shown
from symchain.solutions.registry import explains
from symchain.solutions.systems import abridged

_MOST_TERMS = 9


def _seen(table: Any, counts: Any) -> list[tuple[Any, Any]]:
    """The first cells that have a count."""
    return [(i, j) for i in table.rows[:20] for j in table.columns[:20] if counts[i, j]]


def _logarithm(value: sympy.Expr) -> Any:
    return formula(r"\ln(#0)", sympy.log, value)


def _ending(value: sympy.Expr, digits: int) -> list[Any]:
    """The last sides of an equation."""
    return [value] if value.is_Integer or value.free_symbols else ["≈", decimal(value, digits)]


def _rounded(table: Any, digits: int) -> Any:
    return table if table.free_symbols else table.evalf(digits)


def _log_likelihood(work: Work, value: sympy.Expr, terms: list[tuple[Any, Any]], whole: bool, rest: Any = 0) -> None:
    parts = [times(count, _logarithm(share)) for count, share in terms if share != 1]
    worked = [minus(plus(*parts), rest)] * (whole and not value.free_symbols and 0 < len(parts) <= _MOST_TERMS)
    work.say("The greatest log-likelihood is")
    work.show(equation(known(work, value, r"\ell"), *worked, *_ending(value, 6)))


def _unknown_rows(work: Work, never_left: list[Any]) -> None:
    if never_left:
        work.say(
            "The data never leaves ", *listed(list(map(state, never_left[:8]))), ", so it says nothing of what follows."
        )


@explains(fit, fit_counts)
def fitted(work: Work, **_: Any) -> None:
    found = work.result
    work.region = found._data.region
    counts, shares = found.counts, found.probabilities
    if not found.order:
        work.say(*words("If the values are independent, and $j$ is seen $n_j$ times among $n$"))
        work.add(*words(r", the log-likelihood is $\sum_j n_j \ln p_j$. Subject to $\sum_j p_j = 1$"))
        work.add(*words(r", a Lagrange multiplier shows it greatest at $\hat{p}_j = n_j/n$. The counts are"))
        work.show(counts)
        law = shares.row(found.states[0])
        _log_likelihood(work, found.log_likelihood, [(n, x) for n, x in zip(counts, law) if n], True)
        work.conclude(name(r"\hat{p}"), result=law)
        return
    before = ["the state ", name("i")] if found.order == 1 else [f"the {found.order} values ", name("i")]
    work.say(*words("Let $n_{ij}$ count how often $j$ follows "), *before, ":")
    work.show(counts)
    work.say(f"Given the first {'value' if found.order == 1 else f'{found.order} values'}, the log-likelihood is ")
    work.add(
        name(r"\sum_{i,j} n_{ij} \ln p_{ij}"),
        ". Each row must sum to 1, and a Lagrange multiplier shows it greatest at ",
    )
    work.add(*words(r"$\hat{p}_{ij} = n_{ij}/n_i$, where $n_i$ is the total of the row. For example,"))
    cells = _seen(counts, counts)

    def estimate(i: Any, j: Any) -> Any:
        row = counts.row(i)
        total = plus(*row) if len(row) <= 6 else row.sum()
        return equation(
            known(work, shares[i, j], r"\hat{p}" + pair(i, j), i, j), over(counts[i, j], total), shares[i, j]
        )

    work.show(*(estimate(*cell) for cell in cells[:3]) if cells else [name(r"\hat{p}_{ij} = n_{ij}/n_i")])
    _log_likelihood(work, found.log_likelihood, [(counts[at], shares[at]) for at in cells], max(counts.shape) <= 20)
    _unknown_rows(work, found.never_left)
    work.conclude(name(r"\hat{P}"), result=shares)


@explains(Fit.standard_errors)
def standard_errors(work: Work, found: Fit) -> None:
    found = replace(found, _digits=None)
    counts: Any = found.counts
    shares, errors = found.probabilities, found.standard_errors()
    work.say(*words("Given that a row has the total $n_i$, its counts are nearly multinomial, so"))
    work.show(name(r"\operatorname{se}(\hat{p}_{ij}) = \sqrt{\hat{p}_{ij}(1 - \hat{p}_{ij})/n_i}"))

    def error(i: Any, j: Any) -> Any:
        total = counts.row(i).sum() if found.order else found.observations
        root = formula(r"\sqrt{#0}", sympy.sqrt, over(times(shares[i, j], 1 - shares[i, j]), total))
        quantity = known(work, errors[i, j], r"\operatorname{se}(\hat{p}" + pair(i, j) + ")", i, j)
        return equation(quantity, root, *_ending(errors[i, j], 3))

    if cells := [at for at in _seen(shares, shares) if errors[at] not in (0, sympy.nan)][:3]:
        work.add("For example,")
        work.show(*(error(*at) for at in cells))
    work.say(f"Hence{', to three digits,' * (not errors.free_symbols)} the standard errors are")
    work.show(_rounded(errors, 3))


@explains(Fit.test)
def test(work: Work, found: Fit, method: str) -> None:
    result = replace(found, _digits=None).test(method) if work.refusal is None else None
    given = "" if not found.order else " given the last," if found.order == 1 else f" given the last {found.order},"
    work.say(
        f"Under order {found.order},{given} the next value is independent of the one before{' that' * bool(given)}."
    )
    if result is None:
        work.deny(f"To test that takes runs of {found.order + 2} values, which the data does not have.")
        return
    observed, expected = result.observed, result.expected
    work.add(*words(" The observed counts $O$, by history and next value, are"))
    work.show(observed)
    work.say(*words("The expected count $E$ is the total of its row, times the share of that next value among "))
    work.add("all rows:" if not found.order else "the rows that differ only in their oldest value:")
    work.show(_rounded(expected, 4))
    cells = _seen(expected, expected)
    if result.method == "pearson":
        statistic = known(work, result.statistic, "X^2")
        rule = name(r"\sum \frac{(O - E)^2}{E}")
        terms = [over(power(plus(observed[at], -expected[at]), 2), expected[at]) for at in cells]
    else:
        statistic = known(work, result.statistic, "G")
        rule = name(r"2 \sum O \ln\frac{O}{E}")
        terms = [times(2, observed[at], _logarithm(observed[at] / expected[at])) for at in cells if observed[at]]
    worked = [plus(*terms)] * (len(terms) <= 4 and max(expected.shape) <= 20)
    work.say("The statistic is")
    work.show(equation(statistic, work.let(rule, result.statistic), *worked, *_ending(result.statistic, 5)))
    tables = "The table has" if not found.order else "Each group of rows is a table of its own, with"
    work.say(f"{tables} ", *words("$(r - 1)(c - 1)$ degrees of freedom, for the $r$ rows and $c$"))
    work.add(f" columns that are not empty: {result.dof:,}{' in all' * bool(found.order)}. So the p-value is")
    tail = known(work, result.p_value, r"P(\chi^2_{#0} \ge #1)", result.dof, statistic)
    work.show(equation(tail, *_ending(result.p_value, 4)))
    if result.p_value.free_symbols:
        return
    verdict = "rejected" if decimal(result.p_value, 10) < 0.05 else "not rejected"
    work.say(f"Hence order {found.order} is {verdict} at the 5% level.")
    if result.sparse_cells:
        work.add(" But not every expected count reaches 5, so the p-value is only rough.")


@explains(compare_orders)
def orders(work: Work, highest: Any, **_: Any) -> None:
    found = work.result
    work.say(
        f"Every order is fitted to the same {found.observations:,} values, those that have enough others before them "
    )
    work.add(*words("for the highest. With $s$ states, order $m$ has $k = (s - 1)s^m$"))
    work.add(*words(r" free parameters. If $\ell$ is its greatest log-likelihood, the criteria are"))
    work.show(name(r"\mathrm{AIC} = 2k - 2\ell"), name(r"\mathrm{BIC} = k \ln #0 - 2\ell", found.observations))
    table = found._blocks()[0]
    work.table(table.header, table.rows, table.alignment)
    work.say(f"The least is best. Hence AIC chooses order {found.best_by_aic}, and BIC order {found.best_by_bic}.")


@explains(fit_generator)
def generator(work: Work, **_: Any) -> None:
    found, q = work.result, Letter(r"\hat{q}")
    counts, spent, rates = found.counts, found.times, found.rates
    work.say(*words("The path makes $n_{ij}$ jumps from $i$ to $j$,"))
    work.show(counts, end=",")
    work.add(*words("and spends the time $T_i$ in $i$:"))
    work.show(equation(known(work, spent, "T"), shown(spent)))
    work.say(
        "Holding times are exponential, so the log-likelihood is ",
        name(r"\sum_{i \ne j} (n_{ij} \ln q_{ij} - q_{ij} T_i)"),
    )
    work.add(*words(r". Each term is greatest at $\hat{q}_{ij} = n_{ij}/T_i$."))
    if cells := _seen(counts, counts):
        work.add(" So")
        lines = [equation(work.let(q.at(*at), rates[at]), over(counts[at], spent[at[0]]), rates[at]) for at in cells]
        work.show(*abridged(lines, 6))
    terms = [(counts[at], rates[at]) for at in cells]
    _log_likelihood(work, found.log_likelihood, terms, len(spent) <= 20, found.observations)
    _unknown_rows(work, found.never_left)
    work.conclude(name(r"\hat{Q}"), result=rates)
