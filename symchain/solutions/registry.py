"""Which function explains which query."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

from symchain.algebra.regions import Region
from symchain.copies import twin
from symchain.errors import LimitError, ModelError, NoAnswerError, NoClosedFormError
from symchain.modelling import Model
from symchain.render.blocks import Display, mathematics
from symchain.render.formulas import equation
from symchain.render.names import TOKEN, state
from symchain.render.printers import as_text
from symchain.render.rewriting import marked, names_in, renamed, rewritten
from symchain.results import Matrix, Vector
from symchain.solutions.derivation import Derivation, Step, Work, roughly

Explainer = TypeVar("Explainer", bound=Callable[..., None])
_EXPLAINERS: dict[Any, Callable[..., None]] = {}


class NoDerivation(ModelError):
    """The query has an answer, but no worked solution."""


def explains(*queries: Callable[..., Any]) -> Callable[[Explainer], Explainer]:
    """Marks the derivation of these methods or functions."""

    def register(explainer: Explainer) -> Explainer:
        _EXPLAINERS.update(dict.fromkeys(queries, explainer))
        return explainer

    return register


@cache
def _load(area: str) -> None:
    package = f"symchain.solutions.{area}"
    if area.isidentifier() and find_spec(package) is not None:
        for module in pkgutil.iter_modules(getattr(import_module(package), "__path__", []), f"{package}."):
            import_module(module.name)


def _explainer(query: Any, model: Any) -> Callable[..., None] | None:
    """A method without a derivation of its own has that of the one it overrides."""
    inherited = (vars(kind).get(query.__name__) for kind in type(model).__mro__)
    for function in filter(inspect.isfunction, (getattr(query, "__func__", query), *inherited)):
        package, _, rest = function.__module__.partition(".")
        if package == "symchain":
            _load(rest.partition(".")[0])
        if function in _EXPLAINERS:
            return _EXPLAINERS[function]
    return None


def _missing(query: Any, model: Any) -> NoDerivation:
    members = inspect.getmembers(type(model), inspect.isfunction)
    others = [name for name, member in members if not name.startswith("_") and _explainer(member, model)]
    offer = f" A {type(model).__name__} has one for {', '.join(others)}." if others else ""
    return NoDerivation(f"There is no worked solution for {query.__name__}. Call it for the answer alone.{offer}")


def _narrow(work: Work, entry: Any) -> None:
    if work.entry is not None:
        work.pages = [[replace(x, boxed=False) if isinstance(x, Display) else x for x in page] for page in work.pages]
        place = ["in row ", state(entry[0]), " and column ", state(entry[1])] if isinstance(work.result, Matrix) else []
        subject, value = work.unknowns.get(entry), work.result[entry]
        work.say("In particular, the entry ", *place or ["for ", state(entry)], " is")
        sides = [*[subject] * (subject is not None), value, *roughly(value, work.digits)]
        work.answer(equation(*sides) if len(sides) > 1 else value)
    work.equations, work.unknowns = [], {}


def _avoid_clashes(work: Work) -> None:
    """A name that reads as one of the user's parameters gets a tilde, as do all others with its letter."""
    taken = {as_text(symbol) for symbol in work.region.symbols}
    used = (x for page in work.pages if taken for block in page for part in mathematics(block) for x in names_in(part))
    if not (letters := {TOKEN.findall(x.template)[0] for x in used if as_text(x) in taken and x.template[0] != "#"}):
        return
    change = partial(renamed, letters=letters)
    work.pages = [[rewritten(block, change) for block in page] for page in work.pages]
    work.values |= {marked(x, letters) if isinstance(x, str) else change(x): y for x, y in work.values.items()}


def explain(query: Callable[..., Any], /, *args: Any, entry: Any = None, **kwargs: Any) -> Derivation:
    """The worked solution of `query(*args, **kwargs)`. If the answer does not exist, it shows why.

    `entry` narrows the answer to one state of a vector, or to a row and a column of a matrix.

    >>> retry = MarkovChain({"try": {"try": "1 - p", "done": "p"}, "done": {"done": 1}})
    >>> solution = explain(retry.mean_hitting_time, "done", start="try")
    >>> solution.result, solution.equations
    (1/p, [k_done = 0, k_try = 1 + (1 - p)·k_try])
    """
    if not inspect.isroutine(query):
        raise ModelError("explain takes the query itself, uncalled, and then its arguments: explain(chain.period, 0).")
    model = getattr(query, "__self__", None)
    if (explainer := _explainer(query, model)) is None:
        raise _missing(query, model)
    try:
        bound = inspect.signature(query).bind(*args, **kwargs)
    except TypeError as error:
        raise ModelError(
            f"{query.__name__} takes {', '.join(inspect.signature(query).parameters) or 'nothing'}: {error}."
        ) from None
    bound.apply_defaults()
    bound.arguments.update({key: list(x) for key, x in bound.arguments.items() if isinstance(x, Iterator)})

    digits = getattr(model, "_digits", None)
    exact = twin(model, _digits=None) if digits else model
    work = Work(query.__name__, None, None, exact._region if isinstance(exact, Model) else Region(), digits)
    try:
        try:
            work.result = (getattr(exact, query.__name__) if digits else query)(*bound.args, **bound.kwargs)
        except (NoClosedFormError, LimitError):
            if not digits:
                raise
            work.result = query(*bound.args, **bound.kwargs)
    except NoAnswerError as refusal:
        if getattr(exact, "_edges", None):  # it may be refused for an edge alone, which no step would show
            raise
        work.refusal = refusal.with_traceback(None)
    result = query(*bound.args, **bound.kwargs) if digits and work.refusal is None else work.result
    if entry is not None:
        if not isinstance(result, Vector | Matrix):
            raise work.refusal or ModelError(f"{query.__name__} gives no vector or matrix. Leave out entry.")
        result, work.entry = result[entry], entry
    explainer(work, *[exact] * (model is not None), **bound.arguments)
    if entry is not None:
        _narrow(work, entry)
    _avoid_clashes(work)
    steps = [Step(blocks, work.findings.get(place)) for place, blocks in enumerate(work.pages)]
    return Derivation(
        blocks=[block for step in steps for block in step.blocks],
        steps=steps,
        result=result,
        refusal=work.refusal,
        model=model,
        query=query.__name__,
        arguments=dict(bound.arguments),
        region=work.region,
        values=work.values,
        equations=work.equations,
        unknowns=work.unknowns,
        entry=entry,
    )
