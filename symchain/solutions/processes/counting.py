"""Counts of a Poisson or Bernoulli process in windows."""

from collections.abc import Sequence
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.quadrature import Area
from symchain.algebra.stretches import stretches
from symchain.algebra.terms import varies
from symchain.errors import NoClosedFormError
from symchain.processes.arguments import TIME, comparison
from symchain.processes.counting import Counting
from symchain.processes.windows import Cells, Event, Window, both, factored, probability_of
from symchain.render.formulas import equation, formula, minus, over, plus, power, times
from symchain.render.names import Name, name, words
from symchain.solutions.derivation import Work
from symchain.solutions.processes.phrases import (
    MOST_ROWS,
    RELATIONS,
    conclude_density,
    exp,
    first_case,
    joined,
    refused,
)
from symchain.solutions.registry import explains

ZERO = sympy.S.Zero


def increment(start: sympy.Expr, end: sympy.Expr) -> Name:
    return name("N(#0)", end) if start == 0 else name("N(#1) - N(#0)", start, end)


def interval(start: sympy.Expr, end: sympy.Expr) -> Name:
    return name("(#0, #1)" if end is sympy.oo else "(#0, #1]", start, end)


def stated(windows: Sequence[Any]) -> Any:
    return joined([name("#0 = #1", increment(start, end), number) for start, end, number in windows])


def mean_working(case: Case, rate: sympy.Expr, start: sympy.Expr, end: sympy.Expr) -> Any:
    """The integral of the rate, with a part for each of its formulas."""
    if not varies(rate, TIME) and end is not sympy.oo:
        return times(rate, minus(end, start))
    return plus(*(Area.over(part, TIME, low, high) for low, high, part in stretches(case, rate, TIME, start, end)))


def introduce(work: Work, process: Counting) -> None:
    kind = "arrivals up to each time" if process.continuous else "successes up to each trial"
    work.say(*words(f"Let $N$ count the {kind}. "))


def _chance(process: Counting, size: sympy.Expr, number: sympy.Expr) -> Any:
    if not process.continuous:
        (p,) = process._stream.args
        choices = formula(r"\binom{#0}{#1}", sympy.binomial, size, number)
        return times(
            *[choices] * (number not in (0, size)),
            *(power(x, k) for x, k in ((p, number), (1 - p, size - number)) if k != 0),
        )
    if number == 0:
        return exp(-size)
    divisor = 1 if number == 1 else formula("#0!" if number.is_Atom else "(#0)!", sympy.factorial, number)
    return times(exp(-size), over(power(size, number), divisor))


def _show_cells(work: Work, process: Counting, cells: Cells) -> None:
    mean = "integral of the rate" if varies(process._stream.args[0], TIME) else "rate times the length"
    law = f"Poisson, with the {mean} for a mean" if process.continuous else "binomial"
    if len(cells.bounds) == 1:
        work.add(f"The count in a window is {law}. ")
    elif len(cells.bounds) <= MOST_ROWS:
        work.add(f"The ends of the windows cut time into cells. The counts in these are independent and {law}:")
        heading = "mean" if process.continuous else "trials"
        work.table(["cell", *(interval(*ends) for ends in cells.bounds)], [[heading, *cells.sizes]])
    else:
        work.add(f"The ends of the windows cut time into cells, whose counts are independent and {law}. ")


def _show_windows(work: Work, process: Counting, cells: Cells) -> list[Any]:
    """Leads up to an equation, and gives its working."""
    _show_cells(work, process, cells)
    try:
        ways = cells.ways()
    except NoClosedFormError:
        work.add("Summing over the count in the cell that the windows share,")
        return []
    terms = [times(*(_chance(process, *pair) for pair in zip(cells.sizes, counts))) for counts, _ in ways[:MOST_ROWS]]
    if not ways:
        work.add("No counts in the cells agree with all the windows, so")
    elif len(ways) == 1:
        work.add("The windows fix the count in each cell, so" if len(cells.bounds) > 1 else "So")
    elif len(ways) <= MOST_ROWS and len(cells.bounds) <= 5:
        work.add("These are the ways to fill them that agree with the windows:")
        rows = [[*counts, term] for (counts, _), term in zip(ways, terms)]
        work.table([*(interval(*ends) for ends in cells.bounds), "probability"], rows)
        work.add("Adding them up,")
    else:
        work.add(f"Adding up the {len(ways):,} ways to fill them that agree with the windows,")
    return terms * (len(ways) == 1 and len(cells.bounds) <= 4)


def _probability(case: Case, process: Counting, event: Event) -> sympy.Expr:
    return neat(case.region, factored(probability_of(case, case.applied(process._stream), event)))


def _show_event(work: Work, process: Counting, case: Case, event: Event) -> list[Any]:
    if len(event) == 1 and event[0][1]:
        return _show_windows(work, process, Cells(case, process._stream, event[0][1]))
    work.add("We break the event into exact counts, with a complement for each lower bound, and find the ")
    work.add("probability of each from the independent counts between the ends of its windows:")
    if len(event) > MOST_ROWS:
        return []

    def chance(windows: Sequence[Window]) -> Any:
        return work.let(name("P(#0)", stated(windows)), _probability(case, process, [(1, windows)])) if windows else 1

    return [plus(*(times(sign, chance(windows)) for sign, windows in event))]


def _name_event(work: Work, process: Counting, letter: str, event: Any) -> None:
    reading, parts = process._reading(event), []
    for ends, counts in dict(event or {}).items():
        counted, (relation, bound) = increment(*process._window(reading, ends)), comparison(counts)
        if isinstance(counts, set | frozenset | list | range):
            numbers = sorted(map(reading.value, counts))
            parts.append(name(r"#0 \in \{#1\}", counted, joined(numbers) if numbers else name("")))
        else:
            parts.append(name(f"#0 {RELATIONS[relation]} #1", counted, reading.value(bound)))
    if parts:
        work.add(
            *words(
                rf"Let ${letter}$ be the event $\{{#0\}}$. ", joined(parts[:5] + [name(r"\dots")] * (len(parts) > 5))
            )
        )


@explains(Counting.probability)
def probability(work: Work, process: Counting, event: Any, given: Any) -> None:
    introduce(work, process)
    _name_event(work, process, "A", event)
    _name_event(work, process, "B", given)
    if refused(work):
        return
    whole, events, conditions = process._asked(event, given)
    parts = both(*events, *conditions), both(*conditions)
    case, values = first_case(work, whole, lambda part: [_probability(part, process, x) for x in parts])
    if not conditions:
        working = _show_event(work, process, case, parts[0])
        if case.path:
            work.show(equation(work.let(name("P(A)"), values[0]), *working, values[0]))
        work.conclude(name("P(A)"), *working * (not case.path), lead="In all cases," * bool(case.path))
        return
    names = [work.let(name(template), value) for template, value in zip((r"P(A \cap B)", "P(B)"), values)]
    for opening, part, quantity, value in zip(("First both together. ", "Then the condition. "), parts, names, values):
        work.say(opening)
        work.show(equation(quantity, *_show_event(work, process, case, part), value))
    work.conclude(name(r"P(A \mid B)"), *[over(*names)] * (not case.path))


@explains(Counting.count)
def count(work: Work, process: Counting, a: Any, b: Any, given: Any) -> None:
    introduce(work, process)
    if refused(work):
        return
    law = work.result
    stream, start, end, known = law.recipe.args[1:]
    case, _ = first_case(work, law.case, law.recipe.formulas)
    counted = increment(start, end)
    if known:
        _share_out(work, process, case, start, end, [Window(*window) for window in known])
    elif not process.continuous:
        work.add(*words("The window holds $#0$ independent trials, so $#1$ is binomial.", end - start, counted))
    else:
        size = stream.size(case, start, end)
        work.add(*words("By the definition of the process, $#0$ is Poisson with mean", counted))
        work.show(equation(work.let(name(r"\Lambda"), size), mean_working(case, stream.args[0], start, end), size))
        if size is sympy.oo:
            work.deny("So there are infinitely many arrivals, with probability 1.")
            return
    conclude_density(work, counted, law, "kjmi", "Hence, given the counts," if known else "Hence")


def _share_out(
    work: Work, process: Counting, case: Case, start: sympy.Expr, end: sympy.Expr, known: list[Window]
) -> None:
    cells = Cells(case, process._stream, known)
    ways = cells.posterior()
    work.add(*words("We are given that $#0$. " if len(known) <= 4 else "", stated(known[:4])))
    if process.continuous:
        work.add("Given their number, the arrivals in a cell fall independently, with a density in proportion to the ")
        work.add("rate. So the number of them in our window is binomial. ")
    else:
        work.add("Given their number, all places for the successes in a cell are equally likely. So the number of ")
        work.add("them in our window is hypergeometric. ")
    rows = []
    for (low, high), size in zip(cells.bounds, cells.sizes):
        apart = case.at_most(high, start) or case.at_most(end, low)
        part = ZERO if apart else process._stream.size(case, case.greatest(low, start), case.least(high, end))
        rows.append([interval(low, high), neat(case.region, part / size) if part != 0 else part])
    if len(rows) <= MOST_ROWS:
        counts = [[x] for x in ways[0][0]] if len(ways) == 1 else [[]] * len(rows)
        work.table(
            ["cell", "share in the window", *["count"] * (len(ways) == 1)], [a + b for a, b in zip(rows, counts)]
        )
    if len(ways) > 1:
        work.add(f"The given windows overlap, so we average over the {len(ways)} ways to fill the cells. ")
    work.add("What arrives in any other part of the window is independent of all this, and is added.")


@explains(Counting.at)
def at(work: Work, process: Counting, t: Any, given: Any) -> None:
    count(work, process, 0, t, given)


@explains(Counting.covariance)
def covariance(work: Work, process: Counting, s: Any, t: Any) -> None:
    reading = process._reading(s, t)
    first, second = process._time(reading, s), process._time(reading, t)
    introduce(work, process)
    independent_increments(work, reading.case, "N", first, second)
    work.add("A Poisson count has its mean for a variance." if process.continuous else "The count is binomial.")
    work.conclude(name(r"\operatorname{Cov}(N(#0), N(#1))", first, second))


def independent_increments(work: Work, whole: Case, letter: str, s: sympy.Expr, t: sympy.Expr) -> None:
    """The covariance is the variance at the earlier time."""
    _, (early, late) = first_case(work, whole, lambda case: (s, t) if case.at_most(s, t) else (t, s))
    sentence = "The increment $@(#1) - @(#0)$ is independent of $@(#0)$, and adds nothing to the covariance:"
    work.add(*words(sentence.replace("@", letter), early, late))
    sides = r"\operatorname{Cov}(@(#0), @(#1))", r"\operatorname{Cov}(@(#0), @(#0))", r"\operatorname{Var}(@(#0))"
    work.show(equation(*(work.let(name(side.replace("@", letter), early, late), work.result) for side in sides)))
