"""What a sheet may name: the kinds of model, and the questions that each answers. Nothing else can be reached."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import reduce
from importlib import import_module
from typing import Any

from symchain.errors import ParseError
from symchain.sheets.keys import folded, matched

_MODEL_LAYERS = ("chains", "distances", "countable", "processes", "applications", "models")
_CONSTRUCTORS = {
    "graph": "MarkovChain.from_graph",
    "higher_order": "MarkovChain.from_higher_order",
    "jump_chain": "ContinuousChain.from_jump_chain",
}
_TAKE_FUNCTIONS = ("gibbs_sampler", "metropolis_sampler")
_OTHER_QUESTIONS = {
    **dict.fromkeys(["steady_state", "invariant_distribution", "equilibrium"], "stationary_distribution"),
    **dict.fromkeys(["classify", "classes"], "communicating_classes"),
}
_ABOUT_ANY_MODEL = ("is_martingale", "martingale_drift", "doob_martingale", "optional_stopping")
_NOT_QUESTIONS = tuple("write plot from_ to_ latex text grid lazy map refilled as_written subs".split())  # noqa: SIM905


def _public(path: str) -> Any:
    return reduce(getattr, path.split("."), import_module("symchain"))


def model_maker(typed: Any) -> Callable[..., Any]:
    """Any public class or function from the layers that hold models. Only a mistyped name loads them all."""
    paths = {name: name for name in _public("__all__")} | {name: f"models.{name}" for name in _public("models.__all__")}
    paths |= _CONSTRUCTORS
    meant = [name for name in paths if folded(name) == folded(str(typed)) and _makes_model(paths[name])]
    return _public(paths[matched(typed, meant or [name for name in paths if _makes_model(paths[name])], "model")])


def _makes_model(path: str) -> bool:
    home = getattr(_public(path), "__module__", "").removeprefix("symchain.").partition(".")[0]
    return home in _MODEL_LAYERS and path not in (*_ABOUT_ANY_MODEL, *_TAKE_FUNCTIONS)


def question_of(subject: Any, typed: Any) -> tuple[Any, list[Any]]:
    """A method, a function with its first argument, or the value of an attribute."""
    if not type(subject).__module__.startswith("symchain."):
        raise ParseError(f'Nothing more can be asked of this answer. Remove "{typed}", or pick a part with entry.')
    names = {name for name in dir(type(subject)) if not name.startswith(("_", *_NOT_QUESTIONS))}
    names |= {part.name for part in fields(subject) if part.name[0] != "_"} if is_dataclass(subject) else set()
    general = _ABOUT_ANY_MODEL if hasattr(subject, "parameters") else ()
    other = _OTHER_QUESTIONS.get(str(typed).lower().replace(" ", "_"))
    name = other if other in names else matched(typed, sorted({*names, *general}), f"{type(subject).__name__} question")
    return (getattr(subject, name), []) if name in names else (_public(name), [subject])


def argument_names(function: Callable[..., Any], given: int = 0) -> tuple[list[str], list[str]]:
    """All that may be named, and those that must be."""
    parameters = list(inspect.signature(function).parameters.values())[given:]
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return [p.name for p in named], [p.name for p in named if p.default is p.empty]
