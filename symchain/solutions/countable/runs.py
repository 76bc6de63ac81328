"""Success runs, through the chance that a run gets to each state."""

from typing import Any

import sympy

from symchain.algebra.cases import by_cases, condition_for
from symchain.algebra.terms import Piece
from symchain.countable import SuccessRuns
from symchain.countable.arguments import inner
from symchain.countable.longrun import TRANSIENT
from symchain.render.formulas import equation, minus, over
from symchain.render.names import Letter, name, words
from symchain.solutions.chains.phrases import PI
from symchain.solutions.countable.neighbours import TOTAL, conclude_law, products, total_in
from symchain.solutions.countable.phrases import Page, journey, kinds_found
from symchain.solutions.derivation import Work
from symchain.solutions.registry import NoDerivation, explains

REACH = Letter("u")


def _reach(page: Page, model: SuccessRuns, last: sympy.Expr = sympy.oo) -> list[Piece]:
    work, n, advance = page.work, page.n, inner(model.advance)
    top = page.usual(lambda case: case.least(model._ladder(case).top(), last))
    parts = products(page, REACH, advance, (sympy.S.Zero, top))
    work.say("A run goes on from ", n, " with probability ", name("p_{#0} = #1", n, page.shown(advance)), ". ")
    work.add("So one from 0 gets to ", n, " with probability ", name(r"#0 = p_0 p_1 \cdots p_{#1}", REACH[n], n - 1))
    work.add(", which is")
    page.show_pieces(REACH, parts)
    if top != last:
        work.add("No run gets beyond ", top, ", so the higher states are transient.")
    return parts


def _length(page: Page, model: SuccessRuns, parts: list[Piece]) -> None:
    work = page.work
    work.say("The return to 0 takes more than ", page.n, " steps with probability ", REACH[page.n])
    work.add(", so its mean time is the sum ", TOTAL, " of these. ")
    if parts[-1].high is sympy.oo and page.convergence(inner(model.advance), REACH, sympy.S.Zero) is False:
        work.let(TOTAL, sympy.oo)
        return
    work.add("Here")
    page.show_sum(TOTAL, parts, by_cases(page.case, lambda case: total_in(case, parts)))


def _escape(page: Page, model: SuccessRuns) -> bool:
    """Say whether a run can go on for ever, and give whether it surely can."""
    escapes = condition_for(page.case, lambda case: model._ladder(case).kind() == TRANSIENT)
    work, n = page.work, page.n
    work.say(
        "The chain never returns to 0 with probability ", name(r"\lim #0", REACH[n]), ". That is positive just if "
    )
    work.add(name(r"\sum (1 - p_{#0})", n), " converges and no ", name("p_{#0}", n), " is 0, which is ")
    work.add(*(["so here." if escapes else "not so here."] if isinstance(escapes, bool) else ["so if ", escapes, "."]))
    return escapes is True


@explains(SuccessRuns.classify)
def classify(work: Work, model: SuccessRuns, state: Any) -> None:
    page = Page(work, model._state(0 if state is None else state)[0])
    parts = _reach(page, model)
    if not _escape(page, model):
        _length(page, model, parts)
    kinds_found(work, "the chain" if state in (None, 0) else "the state", work.result)


@explains(SuccessRuns.stationary_distribution)
def stationary_distribution(work: Work, model: SuccessRuns) -> None:
    page = Page(work, model._case)
    _length(page, model, parts := _reach(page, model))
    work.say("A state above 0 is entered only from the one below, so ")
    work.add(name("#0 = #1 #2", PI[page.n], REACH[page.n], PI[0]), *words(r", and these add up to $S \pi_0$."))
    if work.refusal:
        return work.deny("That cannot be 1, so there is no stationary distribution.")
    work.let(PI[0].template, work.result.pmf)
    conclude_law(page, work.result, (sympy.S.Zero, parts[-1].high), over(REACH[page.n], TOTAL))


@explains(SuccessRuns.mean_return_time)
def mean_return_time(work: Work, model: SuccessRuns, state: Any) -> None:
    case, origin = model._state(state)
    page = Page(work, case)
    _length(page, model, parts := _reach(page, model))
    if page.usual(lambda part: part.holds(origin, ">", parts[-1].high)):
        return work.conclude(Letter("r")[origin])
    if origin != 0:
        work.add("Each run visits ", origin, " with probability ", REACH[origin], ", and at most once.")
    work.conclude(Letter("r")[origin], TOTAL if origin == 0 else over(TOTAL, REACH[origin]))


@explains(SuccessRuns.mean_hitting_time)
def mean_hitting_time(work: Work, model: SuccessRuns, target: Any, start: Any, given_hit: bool) -> None:
    page, first, (targets,) = journey(work, model, start, target)
    goal = page.usual(lambda part: part.least(*targets))
    case, climb = page.case, Letter("c")
    if not page.usual(lambda part: part.holds(first, "<", goal) and part.holds(goal, "<=", model._ladder(part).top())):
        raise NoDerivation("There is a worked solution for a target above the start that a run from 0 can reach.")
    parts = _reach(page, model, goal)
    if given_hit:
        work.say("Sooner or later a run gets to ", goal, ", so that condition changes nothing.")
    work.say("Let ", climb[goal], " be the mean time from 0 to ", goal, ". An attempt ends there or at a failure, ")
    work.add("and its mean length is")
    length = [*parts[:-1], parts[-1]._replace(high=goal - 1)]
    page.show_sum(TOTAL, length, by_cases(case, lambda part: total_in(part, length)))
    work.add("The number of attempts is geometric with mean ", over(1, REACH[goal]), ", so by Wald's identity ")
    work.let(climb[0].template, lambda i: model.mean_hitting_time(i, 0))
    work.add(equation(climb[goal], over(TOTAL, REACH[goal])), ".")
    if first == 0:
        return work.conclude(climb[goal])
    work.say(
        "The way from 0 leads through ",
        first,
        ", and likewise ",
        equation(climb[first], model.mean_hitting_time(first, 0)),
        ".",
    )
    work.conclude(Letter("m")[first], minus(climb[goal], climb[first]))
