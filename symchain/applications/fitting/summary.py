"""Everything worth knowing about a fit, as a document and as data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from symchain.algebra.decimals import decimal
from symchain.chains.summary import Summary
from symchain.errors import NoAnswerError
from symchain.render.blocks import Block, Heading, Line
from symchain.render.labels import listing
from symchain.results.labelled import MOST_ROWS_SHOWN, Labelled

_DIGITS = 6
_DIGITS_OF_AN_ERROR = 3


def summarize(fit: Any, title: str, tables: Mapping[str, Labelled], whole: bool) -> Summary:
    """`tables` are the data and the estimates, by name. A fit in continuous time has no order."""
    digits, order = fit._digits or _DIGITS, getattr(fit, "order", None)
    facts: dict[str, Any] = {} if order is None else {"order": order}
    facts |= {"observations": fit.observations, "states": fit.states}
    blocks: list[Block] = [Heading(title)]

    def section(heading: str, name: str, table: Any) -> None:
        facts[name] = table.row(fit.states[0]) if order == 0 and hasattr(table, "row") else table
        blocks.extend([Heading(heading), facts[name].grid(whole)])

    for name, table in tables.items():
        section(name.capitalize(), name, table)
    facts["never_left"] = fit.never_left
    if fit.never_left:
        blocks.append(Line(f"The data never leaves {listing(fit.never_left)}, so it does not tell what follows there."))
    section("Standard errors", "standard_errors", fit.standard_errors().evalf(fit._digits or _DIGITS_OF_AN_ERROR))
    is_plain = order in (1, None) and not fit.never_left and (whole or len(fit.states) <= MOST_ROWS_SHOWN)
    if is_plain and len(fit.chain.recurrent_classes()) == 1:
        section("Stationary law", "stationary_distribution", fit.chain.numeric(digits).stationary_distribution())
    blocks.append(Heading("Likelihood"))
    for name, words in (("log_likelihood", "log-likelihood"), ("aic", "AIC"), ("bic", "BIC")):
        facts[name] = decimal(getattr(fit, name), digits)
        blocks.append(Line(f"{words}: ", facts[name]))
    if order is None:
        return Summary(blocks, facts)
    blocks.append(Heading("Tests of the order"))
    facts["tests"] = []
    for tested in range(max(order - 1, 0), order + 1):
        try:
            test = replace(fit, order=tested).test()
        except NoAnswerError:
            continue
        blocks += test._blocks()
        numbers = {name: decimal(getattr(test, name), digits) for name in ("statistic", "p_value")}
        facts["tests"].append({"order": test.order, "dof": test.dof, **numbers})
    return Summary(blocks if facts["tests"] else blocks[:-1], facts)
