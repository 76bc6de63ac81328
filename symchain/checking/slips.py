"""The common slips, each with the answer that it leads to."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import combinations, islice
from typing import Any, NamedTuple

import sympy

from symchain.chains import ContinuousChain, MarkovChain
from symchain.chains.base import ChainBase
from symchain.checking.glances import roughly
from symchain.checking.points import INFINITIES, at
from symchain.checking.settings import Setting
from symchain.checking.shapes import Entries, Rows, Shape, Value
from symchain.errors import SymchainError
from symchain.modelling import Specified
from symchain.render.labels import label_text
from symchain.render.printers import as_text
from symchain.results import Matrix
from symchain.solutions import Derivation

_MOST_STATES, _MOST_STARTS = 40, 12
_OPPOSITE_ARGUMENTS = (("birth", "death"), ("arrival", "service"), ("up", "down"))
_TIME_ARGUMENTS = ("time", "steps", "n", "by")
_MEANS = ("mean", "expected", "fundamental", "kemeny")
_STEP_HINT = "Count the steps again: does time 0 count?"


class Slip(NamedTuple):
    reason: str
    told: str
    hint: str
    shape: Shape


Question = tuple[str, str, str, Callable[[], Any]]


def slips_of(shape: Shape, setting: Setting, solution: Derivation | None, read: Callable[[Any], Shape]) -> list[Slip]:
    """The more telling come first."""
    found = list(_asked(solution, read)) if solution and solution.model is not None else []
    if (
        solution
        and isinstance(shape, Entries)
        and solution.query in ("stationary_distribution", "limiting_distribution")
    ):
        found.insert(0, _right_eigenvector(shape, solution))
    query = solution.query if solution else ""
    if solution and solution.entry is not None:
        found += _other_entries(solution, read)
        query = query if query.startswith(_MEANS) else ""  # an entry of anything else is a value like any other
    own = list(_of_the_value(shape, setting, query))
    first = [slip for slip in own if slip.reason in ("transposed", "complement") and solution]
    return [slip for slip in (*first, *found, *own) if slip.shape.values() != shape.values()]


def _asked(solution: Derivation, read: Callable[[Any], Shape]) -> Iterator[Slip]:
    for reason, told, hint, ask in _other_questions(solution):
        with suppress(SymchainError):
            value = ask() if solution.entry is None else ask()[solution.entry]
            if reason != "wrong-start" or not _is_trivial(value):
                yield Slip(reason, told, hint, read(value))


def _other_entries(solution: Derivation, read: Callable[[Any], Shape]) -> Iterator[Slip]:
    """For a key that is one entry of a vector or a matrix."""
    if solution.model is None:
        return
    whole, entry = getattr(solution.model, solution.query)(**solution.arguments), solution.entry
    by_start = isinstance(whole, Matrix) or solution.arguments.get("start", "") is None
    if isinstance(whole, Matrix):
        i, j = entry
        if j in whole.rows and i in whole.columns and not _is_trivial(whole[j, i]):
            yield Slip(*_other_way_round(i, j), read(whole[j, i]))
        whole = whole.column(j)
    for state, value in islice(whole.items(), _MOST_STARTS):
        if not _is_trivial(value):
            other = ("order", f"Yours is the entry for {label_text(state)}.", "Check which state is asked about.")
            yield Slip(*(_other_start(state) if by_start else other), read(value))


def _other_way_round(start: Hashable, target: Hashable) -> tuple[str, str, str]:
    told = f"Yours is from {label_text(target)} to {label_text(start)}, the other way round."
    return "transposed", told, "Check which state is the start."


def _other_start(state: Hashable) -> tuple[str, str, str]:
    told = f"Yours is the answer from {label_text(state)}, which is not the start."
    return "wrong-start", told, "Check where the chain starts."


def _right_eigenvector(shape: Entries, solution: Derivation) -> Slip:
    right, slip = ("πQ = 0", "Qπ = 0") if isinstance(solution.model, ContinuousChain) else ("πP = π", "Pπ = π")
    told = f"Yours solves {slip}, as every constant vector does. A stationary distribution solves {right}."
    even = shape.holding([sympy.Rational(1, len(shape.parts))] * len(shape.parts))
    return Slip("right-eigenvector", told, "On which side of the matrix does π stand?", even)


def _of_the_value(shape: Shape, setting: Setting, query: str) -> Iterator[Slip]:
    """What can be told from the key alone."""
    key = shape.values()
    symbols = sorted({symbol for value in key for symbol in value.free_symbols}, key=str)

    def slip(reason: str, told: str, hint: str, change: Callable[[sympy.Expr], sympy.Expr]) -> Slip:
        return Slip(reason, told, hint, shape.holding([change(value) for value in key]))

    if isinstance(shape, Rows):
        square = len(shape.rows.labels) == len(shape.columns.labels)
        axes = (shape.rows, shape.columns) if square else (shape.columns, shape.rows)
        told = "Yours is transposed: a row is the state that the chain moves from."
        yield Slip("transposed", told, "Which index is the state it moves from?", Rows(*axes, list(zip(*shape.table))))
    is_mean = query.startswith(_MEANS)
    if (
        "probab" in query
        or query in ("cdf", "sf")
        or (not query and isinstance(shape, Value) and _is_chance(key[0], setting))
    ):
        told = "Yours is the probability of the opposite event."
        yield slip("complement", told, "Check which event is asked for.", lambda value: 1 - value)
    if is_mean or (not query and isinstance(shape, Value)):
        told = "Yours is the reciprocal: a mean time is 1 over a rate, or over a long-run share."
        yield slip(
            "reciprocal", told, "Is a rate or a mean asked for?", lambda x: 1 / x if x not in (0, sympy.oo) else x
        )
    for step, word in ((1, "many"), (-1, "few")):
        if is_mean or (not query and isinstance(shape, Value) and not _is_chance(key[0], setting)):
            told = f"Yours counts one step too {word}." if is_mean else f"Yours is off by {step:+}."
            yield slip("off-by-one", told, _STEP_HINT, lambda x, by=step: x + by if x != 0 else x)  # type: ignore[misc]
        for count in setting.counts.intersection(symbols):
            told = f"Yours is off by one step: it is the answer for {as_text(count + step)}, not {as_text(count)}."
            yield slip("off-by-one", told, _STEP_HINT, partial(at, point={count: count + step}))
    for p in (symbol for symbol in setting.fair if symbol in symbols):
        told = f"Yours has {as_text(p)} and 1 - {as_text(p)} swapped."
        hint = f"Check which move has probability {as_text(p)}."
        yield slip("swapped", told, hint, lambda x, p=p: at(setting.region.applied(x), {p: 1 - p}))  # type: ignore[misc]
    for a, b in combinations([s for s in symbols if s not in setting.arguments][:4], 2):
        told = f"Yours has {as_text(a)} and {as_text(b)} swapped."
        yield slip("swapped", told, "Check which parameter is which.", partial(at, point={a: b, b: a}))
    roots = {x for value in key for x in value.atoms(sympy.Pow) if x.exp == sympy.S.Half}
    told, hint = "Yours is another root of the equation.", "The equation has several roots. Which one is meant?"
    if len(roots) == 1 and isinstance(shape, Value):
        yield slip("wrong-root", told, hint, lambda value: value.xreplace({root: -root for root in roots}))
    if query == "extinction_probability":
        yield slip("wrong-root", f"{told} The answer is the least that is not negative.", hint, lambda _: sympy.S.One)


def _is_chance(value: sympy.Expr, setting: Setting) -> bool:
    there = (roughly(value, point) for point in setting.whole.sample(4))
    return all(x is None or 0 <= x.real <= 1 for x in there) and value not in INFINITIES


def _other_questions(solution: Derivation) -> Iterator[Question]:
    """Slips in reading the question or the model, which are asked of the model."""
    model, arguments = solution.model, solution.arguments

    def ask(of: Callable[[], Any] = lambda: model, /, **changes: Any) -> Callable[[], Any]:
        return lambda: getattr(of(), solution.query)(**{**arguments, **changes})

    if isinstance(model, ChainBase) and len(model) > _MOST_STATES:
        return
    if isinstance(model, ContinuousChain) and hasattr(MarkovChain, solution.query) and "time" not in arguments:
        told = "Yours is the answer for the jump chain, which leaves out how long each state is held."
        yield "jump-chain", told, "Did you allow for the time spent in each state?", ask(model.jump_chain)
        told = "Yours takes each rate for a mean time: a mean time is 1 over the rate."
        yield "reciprocal", told, "Which numbers are rates, and which are means?", ask(partial(_inverted, model))
    if isinstance(model, ChainBase):
        yield from _other_states(solution, ask)
    for name in _TIME_ARGUMENTS if not isinstance(model, ContinuousChain) else ():
        if type(time := arguments.get(name)) is int:
            for other in (time + 1, time - 1):
                told = f"Yours is off by one step: it is the answer for {other}, not {time}."
                yield "off-by-one", told, _STEP_HINT, ask(**{name: other})
    if isinstance(model, MarkovChain) and isinstance(event := arguments.get("event"), Mapping):
        for step in (1, -1) if all(type(time) is int for time in event) else ():
            told = f"Yours is off by one step: it takes each time to be one {'later' if step > 0 else 'earlier'}."
            yield "off-by-one", told, _STEP_HINT, ask(event={time + step: x for time, x in event.items()})
    if isinstance(model, MarkovChain) and not model.parameters and (pair := _only_pair(model)):
        p, q = map(as_text, pair)
        swapped, fair = dict(zip(pair, pair[::-1])), dict.fromkeys(pair, sympy.S.Half)
        yield (
            "swapped",
            f"Yours has {p} and {q} swapped.",
            "Check which move has which probability.",
            ask(partial(_with, model, swapped)),
        )
        told = f"Yours would be right if {p} and {q} were both 1/2."
        yield "only-at-half", told, "Does your formula need a fair game?", ask(partial(_with, model, fair))
    for a, b in _OPPOSITE_ARGUMENTS if isinstance(model, Specified) else ():
        if model._given.get(a) is not None and model._given.get(b) is not None:
            kind: Any = type(model)
            given = model._given | {a: model._given[b], b: model._given[a]}
            yield (
                "swapped",
                f"Yours has {a} and {b} swapped.",
                "Check which is which.",
                ask(partial(kind, **given)),
            )


def _other_states(solution: Derivation, ask: Callable[..., Callable[[], Any]]) -> Iterator[Question]:
    model, arguments = solution.model, solution.arguments
    start, target = arguments.get("start"), arguments.get("target")
    if solution.query == "distribution" and start in model.states:
        told = "Yours is a column of the transition matrix. The law from a state is its row."
        hint = "On which side of the matrix does the starting law stand?"
        yield "transposed", told, hint, lambda: model.transition_matrix(arguments["time"]).column(start)
    if start in model.states and target in model.states:
        yield *_other_way_round(start, target), ask(start=target, target=start)
    for name in ("start", "state"):
        for state in model.states[:_MOST_STARTS] if arguments.get(name) is not None else ():
            yield *_other_start(state), ask(**{name: state})


def _is_trivial(value: Any) -> bool:
    """A bare 0 or 1 says nothing of where the student started."""
    return isinstance(value, sympy.Expr) and value in (0, 1, sympy.oo)


def _only_pair(chain: MarkovChain) -> list[sympy.Expr]:
    """p and 1 - p, if the chain has no other probabilities."""
    entries = sorted({entry for row in chain.matrix for entry in row} - {sympy.S.Zero, sympy.S.One}, key=str)
    return entries if len(entries) == 2 and sum(entries) == 1 else []


def _with(chain: MarkovChain, values: Mapping[sympy.Expr, sympy.Expr]) -> MarkovChain:
    return MarkovChain([[values.get(entry, entry) for entry in row] for row in chain.matrix], chain.states)


def _inverted(chain: ContinuousChain) -> ContinuousChain:
    rates = chain.matrix.to_dict()
    return ContinuousChain({i: {j: 1 / x for j, x in row.items() if j != i and x != 0} for i, row in rates.items()})
