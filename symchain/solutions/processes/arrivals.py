"""Arrival times, races, and processes that are merged, thinned or split."""

from typing import Any

import sympy

from symchain.algebra.forms import neat
from symchain.algebra.terms import varies
from symchain.processes import BernoulliProcess, PoissonProcess
from symchain.processes.arguments import TIME
from symchain.processes.arrivals import arrivals
from symchain.processes.base import plainly
from symchain.processes.counting import Counting
from symchain.processes.races import share_of
from symchain.render.blocks import Line
from symchain.render.formulas import equation, formula, minus, over, plus, power, times
from symchain.render.names import Name, name, words
from symchain.solutions.derivation import Work
from symchain.solutions.processes.counting import interval, introduce, mean_working, stated
from symchain.solutions.processes.phrases import (
    MOST_ROWS,
    conclude_density,
    conclude_process,
    first_case,
    refused,
    variable,
)
from symchain.solutions.registry import explains


@explains(PoissonProcess.arrival_time, BernoulliProcess.arrival_time)
def arrival_time(work: Work, process: Counting, k: Any, given: Any) -> None:
    introduce(work, process)
    if refused(work):
        return
    _, k, known = work.result.recipe.args[1:]
    (_in_time if process.continuous else _in_trials)(work, process, k, known, name("T_{#0}", k))


def _in_time(work: Work, process: Counting, k: sympy.Expr, known: sympy.Tuple, time: Name) -> None:
    law, stream = work.result, work.result.recipe.args[1]
    x = variable(work, law, "txyu")
    work.add(*words("Arrival number $#0$ comes at the time $#1$. ", k, time))
    if known:
        _, places = first_case(work, law.case, lambda case: arrivals(case, stream, k, known))
        work.add(*words("We are given that $#0$. " if len(known) <= 4 else "", stated(known[:4])))
        work.add("Given their number, the arrivals in a cell are the order statistics of independent times, with a ")
        work.add("density in proportion to the rate. Outside the cells the process starts afresh. ")
        if len(places) <= MOST_ROWS:
            work.add(*words("So $#0$ is one of these, if it falls in that stretch:", time))
            ranks = (words("$#0$" if p.number is None else "$#0$ of $#1$", p.rank, p.number) for p in places)
            rows = [
                [interval(p.start, p.end), Line(*rank), neat(law.case.region, p.weight)]
                for p, rank in zip(places, ranks)
            ]
            work.table(["stretch", "arrival there", "weight"], rows)
        conclude_density(work, time, law, "txyu", "Hence its density, given the counts, is")
        return
    if varies(stream.args[0], TIME):
        reading = process._reading(x)
        reading.time(x)
        case, size = first_case(work, reading.case, lambda part: stream.size(part, sympy.S.Zero, x))
        work.add(*words("The count $N(#0)$ is Poisson with mean", x))
        work.show(
            equation(work.let(name(r"\Lambda(#0)", x), size), mean_working(case, stream.args[0], sympy.S.Zero, x), size)
        )
        work.region = law.case.region
    work.add(
        *words(
            "The arrival is later than $#0$ just if "
            + ("none has" if k == 1 else "fewer than $#1$ have")
            + " come by then, so",
            x,
            k,
        )
    )
    tail = law.sf(x)
    work.show(equation(work.let(name("P(#0 > #1)", time, x), tail), work.let(name("P(N(#0) < #1)", x, k), tail), tail))
    shape = "" if varies(stream.args[0], TIME) else ", an exponential one" if k == 1 else ", an Erlang one"
    conclude_density(work, time, law, "txyu", f"Differentiating gives the density{shape}:")


def _in_trials(work: Work, process: Counting, k: sympy.Expr, known: sympy.Tuple, time: Name) -> None:
    n = variable(work, work.result, "nmji")
    work.add(*words("Success number $#0$ comes at trial $#1$. ", k, time))
    work.add(*words("That is trial $#0$ just if it is a success, and $N(#1) = #2$. ", n, n - 1, k - 1))
    if known:
        work.add("We divide the probability of this together with the given counts by that of the given counts.")
    else:
        work.add("These two events are independent, and the count is binomial.")
    conclude_density(work, time, work.result, "nmji")


@explains(PoissonProcess.race)
def race(work: Work, process: PoissonProcess, other: PoissonProcess, mine: Any, theirs: Any) -> None:
    whole, mine, theirs = process._raced(other, mine, theirs)
    rates = process._rate, other._rate
    case, p = first_case(work, whole, lambda part: share_of(part, *rates) if sum(rates) != 0 else sympy.S.Zero)
    chance = name(r"P(T_{#0} < T'_{#1})", mine, theirs)
    work.say(*words("Write $T_k$ and $T'_k$ for the arrival times of the two independent processes. "))
    if p is None or sum(rates) == 0:
        work.add(
            *words("Conditioning on $T_{#0}$, whose density is $f$, the other count $N'$ must still be short:", mine)
        )
        working = work.let(name(r"\int_0^\infty f(t) P(N'(t) < #0) \, dt", theirs), work.result)
        work.conclude(chance, working, lead="")
        return
    work.add(
        "Together they are one Poisson process, in which each arrival is independently of the first with probability"
    )
    shown = list(map(plainly, rates))
    work.show(equation(work.let(name("r"), p), over(shown[0], plus(*shown)), p))
    if theirs == 1:
        lead = words(
            "The first $#0$ arrivals must all be of the first, so" if mine != 1 else "The first arrival decides, so",
            mine,
        )
        work.conclude(chance, power(p, mine), lead=lead)
        return
    work.say(
        *words("The first process wins if it has at least $#0$ of the first $#1$ arrivals. ", mine, mine + theirs - 1)
    )
    work.add(*words("Counting the $j < #0$ arrivals of the second before that, which are negative binomial,", theirs))
    q = neat(case.region, 1 - p)
    terms = (
        (
            times(*[formula(r"\binom{#0}{#1}", sympy.binomial, mine + j - 1, j), power(q, j)] * bool(j), power(p, mine))
            for j in range(theirs)
        )
        if theirs.is_Integer and theirs <= 5
        else None
    )
    work.conclude(chance, *([plus(*terms)] if terms else []), lead="")


@explains(PoissonProcess.merge)
def merge(work: Work, process: PoissonProcess, other: PoissonProcess) -> None:
    work.say("The two processes are independent, and a sum of independent Poisson counts is Poisson. ")
    work.add("By the superposition theorem the rates add:")
    rate = work.result.rate
    work.show(equation(work.let(name(r"\lambda_{\text{sum}}"), rate), plus(process.rate, other.rate), rate))
    conclude_process(work)


@explains(PoissonProcess.thin, PoissonProcess.split)
def thin(work: Work, process: PoissonProcess, **_: Any) -> None:
    found = work.result
    parts: list[Any] = (
        [found] if isinstance(found, PoissonProcess) else list(found.values() if isinstance(found, dict) else found)
    )
    work.say("Each arrival is sorted independently of all else. By the thinning theorem, those of each kind form a ")
    work.add("Poisson process, independent of the other kinds, whose rate is the whole rate times their share:")
    names = [
        name(r"\lambda_{#0}", i + 1) if len(parts) > 1 else name(r"\lambda_{\text{kept}}") for i in range(len(parts))
    ]
    work.show(
        *(
            equation(work.let(x, part.rate), times(process.rate, plainly(part._share)), part.rate)
            for x, part in zip(names, parts)
        )
    )
    if len(parts) == 1 and isinstance(found, PoissonProcess):
        conclude_process(work)


@explains(BernoulliProcess.merge)
def merge_trials(work: Work, process: BernoulliProcess, other: BernoulliProcess) -> None:
    work.say("A trial fails just if it fails in both processes, which are independent. So a success has probability")
    failure = times(minus(1, process.p), minus(1, other.p))
    work.show(equation(minus(1, failure), work.result.p))
    conclude_process(work, "The trials are still independent, so this is the ")


@explains(BernoulliProcess.thin)
def thin_trials(work: Work, process: BernoulliProcess, p: Any) -> None:
    work.say("A trial counts if it is a success and, independently, is kept. That has probability")
    chance = work.let(name(r"p_{\text{kept}}"), work.result.p)
    work.show(equation(chance, times(process.p, work.result._given["share"])))
    conclude_process(work, "The trials are still independent, so this is the ")
