"""The long run of a chain that moves between neighbours: its kind, and its stationary law."""

from itertools import islice
from typing import Any

import sympy

from symchain.algebra.cases import Case, by_cases
from symchain.algebra.relations import Truth
from symchain.algebra.terms import Piece, at, pieces
from symchain.countable.line import DOWN, UP, joined, running_products
from symchain.countable.longrun import closed_classes, total_of
from symchain.countable.neighbours import NeighbourChain
from symchain.countable.rates import Run, rate_at
from symchain.render.formulas import equation, over, times
from symchain.render.names import Letter, name
from symchain.results.laws import Law, X
from symchain.solutions.chains.phrases import PI
from symchain.solutions.countable.phrases import Page, kinds_found
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains

WEIGHT, GAP, TOTAL = Letter("w"), Letter(r"\gamma"), name("S")


def letters(model: NeighbourChain) -> tuple[Letter, Letter]:
    return (Letter(r"\lambda"), Letter(r"\mu")) if model.continuous else (Letter("p"), Letter("q"))


def state_rates(page: Page, model: NeighbourChain) -> tuple[Letter, Letter]:
    """Begin with the rates, and give their letters."""
    work, (low, high) = page.work, model.support
    spans, lines = ((low, high - 1), (low + 1, high)), []
    for letter, side, rate, span in zip(letters(model), (UP, DOWN), model._parts, spans):
        page.family(letter, lambda case, i, side=side: model._line(case).rate(side, i))  # type: ignore[misc]
        parts = page.usual(lambda case, rate=rate, span=span: tuple(pieces(case, rate, X, *span)))  # type: ignore[misc]
        for first, last, formula in parts:
            if first == last:
                lines.append(equation(letter[first], rate_at(page.case, formula, first)))
            else:
                lines.append(equation(letter[page.n], page.shown(formula), note=page.within(first, last)))
    noun = "rates" if model.continuous else "probabilities"
    work.say(f"The {noun} of a move up and of a move down from ", page.n, " are")
    work.show(*lines)
    return letters(model)


def products(page: Page, letter: Letter, ratio: sympy.Expr, span: Run) -> list[Piece]:
    """The pieces of a sequence with this ratio, whose values the page then knows."""
    parts = list(page.usual(lambda case: tuple(running_products(case, case.applied(ratio), *span))))
    page.family(letter, lambda _, i: at(joined(parts), X, i))
    return parts


def anchor_of(span: Run) -> sympy.Expr:
    return next((end for end in span if not end.is_infinite), sympy.S.Zero)


def balance(page: Page, model: NeighbourChain, span: Run) -> list[Piece]:
    """Solve the detailed balance equations up to a factor."""
    work, n, (up, down), anchor = page.work, page.n, letters(model), anchor_of(span)
    parts = products(page, WEIGHT, model._line(page.case).weight_ratio, span)
    work.say("In a steady state the flow from ", n, " to ", n + 1, " equals the flow back: ")
    work.add(name(r"#0 #1 = #2 #3", PI[n], up[n], PI[n + 1], down[n + 1]), ". So ")
    work.add(name("#0 = #1 #2", PI[n], WEIGHT[n], PI[anchor]), ", where ", equation(WEIGHT[anchor], 1), " and ")
    work.add(name(r"#0 = #1 #2/#3", WEIGHT[n + 1], WEIGHT[n], up[n], down[n + 1]), ". That gives")
    page.show_pieces(WEIGHT, parts)
    return parts


def far_ends(page: Page, ratio: sympy.Expr, letter: Letter, span: Run) -> list[Truth]:
    """Test a series at each infinite end of the span."""
    anchor, found = anchor_of(span), []
    for side, end in zip((DOWN, UP), span):
        if end.is_infinite:
            page.work.add(*[f"Take the {'positive' if side == UP else 'negative'} states. "] * (anchor not in span))
            found.append(page.convergence(ratio, letter, anchor, side))
    return found


def normalise(page: Page, model: NeighbourChain, span: Run, parts: list[Piece]) -> None:
    work, anchor = page.work, anchor_of(span)
    work.say("The probabilities must add up to 1, so ", name("#0 = 1/S", PI[anchor]), ", where ", TOTAL)
    work.add(" is the sum of the ", WEIGHT[page.n], ". ")
    far_ends(page, model._line(page.case).weight_ratio, WEIGHT, span)
    work.add("Here")
    page.show_sum(TOTAL, parts, by_cases(page.case, lambda case: total_in(case, parts)))


def total_in(case: Case, parts: list[Piece]) -> sympy.Expr:
    return total_of(case, [Piece(*map(case.applied, part)) for part in parts])


def the_class(page: Page, model: NeighbourChain) -> Run | None:
    """Say which states the chain ends up in, if those are one class."""
    work, classes = page.work, page.usual(lambda case: tuple(islice(closed_classes(model._line(case)), 2)))
    if not classes:
        work.say("The chain can leave each state in a way that it can never undo, so every state is transient.")
    elif len(classes) > 1:
        first, second = map(anchor_of, classes)
        work.say("The states ", first, " and ", second, " lie in separate closed classes.")
    elif classes[0][0] == classes[0][1]:
        work.say("The state ", classes[0][0], " is absorbing, and every other state is transient.")
    elif classes[0] != model.support:
        work.say("The states from ", classes[0][0], " to ", classes[0][1], " form the one closed class. ")
        work.add("The others are transient.")
    else:
        work.add("None of these is zero, so the chain is irreducible.")
    return classes[0] if len(classes) == 1 else None


def recurrence(page: Page, model: NeighbourChain, span: Run) -> bool:
    """Test for escape at each open end. Gives whether the class can be recurrent."""
    work, n, (up, down) = page.work, page.n, letters(model)
    ratio = model._line(page.case).gap_ratio
    work.say("Let ", name("#0 = #1 #2/#3", GAP[n], GAP[n - 1], down[n], up[n]), ". ")
    work.add("The differences between the chances of a return from neighbouring states are proportional to these, ")
    work.add("so the chain can escape to infinity just if ", name(r"\sum #0", GAP[n]), " converges there. ")
    return not any(escape is True for escape in far_ends(page, ratio, GAP, span))


@explains(NeighbourChain.classify)
def classify(work: Work, model: NeighbourChain, state: Any) -> None:
    case, origin = (model._case, None) if state is None else model._state(state)
    page = Page(work, case)
    state_rates(page, model)
    span = the_class(page, model)
    if work.refusal:
        return work.deny("So the states are not all of one kind, and the chain as a whole has none.")
    if origin is not None and span != model.support:
        line = page.usual(lambda part: (model._line(part).stop(DOWN, origin), model._line(part).stop(UP, origin)))
        work.add(" From ", origin, " the chain can reach the states from ", line[0], " to ", line[1], ".")
        closed = page.usual(lambda part: line in islice(closed_classes(model._line(part)), 20))
        work.add(*[" Not all of them lead back."] * (not closed and list(work.result) == ["transient"]))
        span = line if closed else None
    if span and not any(end.is_infinite for end in span):
        work.add(" A finite closed class is positive recurrent.")
    elif span and recurrence(page, model, span):
        work.say("A recurrent chain is positive recurrent just if the balance equations ")
        up, down = letters(model)
        work.add(name("#0 #1 = #2 #3", WEIGHT[page.n], up[page.n], WEIGHT[page.n + 1], down[page.n + 1]))
        work.add(" have a solution with a finite sum. ")
        far_ends(page, model._line(case).weight_ratio, WEIGHT, span)
    kinds_found(work, "the chain" if state is None else "the state", work.result)


def steady_state(page: Page, model: NeighbourChain, law: Law | None) -> Run | None:
    """Everything up to π at one state. Gives the states on which it lives."""
    state_rates(page, model)
    if (span := the_class(page, model)) is None:
        return None
    if law is not None:
        page.work.let(PI[0].template, law.pmf)
    if span[0] != span[1]:
        normalise(page, model, span, balance(page, model, span))
    return span


def conclude_law(page: Page, law: Law, span: Run, *working: Any) -> None:
    """End with the mass function, on its support and where it exists."""
    page.conclude_mass(law, PI[page.n], *working, span=span)
    page.work.values.pop(PI[page.n])
    if law.condition is not True:
        page.work.add(" Otherwise there is no stationary distribution.")


@explains(NeighbourChain.stationary_distribution)
def stationary_distribution(work: Work, model: NeighbourChain) -> None:
    page, law = Page(work, model._case), work.result
    span = steady_state(page, model, law)
    if law is None:
        if span is not None and model.continuous and model.explodes() is not False:  # type: ignore[attr-defined]
            work.say("A solution of these equations is stationary only if the chain is recurrent.")
            recurrence(page, model, span)
        several = span is None and "unique" in str(work.refusal)
        ending = "more than one stationary distribution." if several else "no stationary distribution."
        return work.deny(f"Hence the chain has {ending}")
    if span is None:
        work.add(" Just one closed class is positive recurrent, and detailed balance on it gives the law.")
        span = law._support()
    if span[0] == span[1]:
        return work.conclude(PI[span[0]], result=sympy.S.One)
    work.equations.append(
        equation(
            times(PI[page.n], letters(model)[0][page.n]),
            times(PI[page.n + 1], letters(model)[1][page.n + 1]),
            note=page.within(span[0], span[1] - 1),
        )
    )
    conclude_law(page, law, span, *[over(WEIGHT[page.n], TOTAL)] * (TOTAL in work.values))
