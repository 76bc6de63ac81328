"""The words and symbols that the derivations for processes share."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

import sympy

from symchain.algebra.cases import Case, explored
from symchain.algebra.covers import condition_of
from symchain.errors import NoAnswerError, SymchainError
from symchain.processes.normal import normal_cdf
from symchain.render.formulas import Formula, formula, row
from symchain.render.names import Name, name
from symchain.results import Distribution
from symchain.solutions.chains.phrases import unused
from symchain.solutions.derivation import Work

Outcome = TypeVar("Outcome")
MOST_ROWS = 10
RELATIONS = {"<": "<", ">": ">", "<=": r"\le", ">=": r"\ge", "==": "="}


def joined(names: Sequence[Any]) -> Any:
    return reduce(lambda first, second: name(r"#0,\ #1", first, second), names)


def phi(z: Any) -> Formula:
    return formula(r"\Phi(#0)", normal_cdf, z)


def exp(exponent: Any) -> Formula:
    return formula("e^{#0}", sympy.exp, exponent)


def mean_of(work: Work, quantity: Any, value: Any) -> Name:
    return work.let(name("E[#0]", quantity), value)


def variance_of(work: Work, quantity: Any, value: Any) -> Name:
    return work.let(name(r"\operatorname{Var}(#0)", quantity), value)


def refused(work: Work) -> bool:
    """Ends with the reason, if there is no answer."""
    if work.refusal is not None:
        work.deny(str(work.refusal).split(". ")[0].rstrip("."), ".")
    return work.refusal is not None


def first_case(work: Work, case: Case, compute: Callable[[Case], Outcome]) -> tuple[Case, Outcome]:
    """The first of the widest cases, which is announced if there are others."""
    work.region = case.region
    parts = [(part, found) for part, found in explored(case, compute) if not isinstance(found, NoAnswerError)]
    part, found = min(parts, key=lambda pair: len(pair[0].region.solved))
    if len(parts) > 1:
        where = sympy.And(*(condition_of(*item).to_sympy() for item in part.path.items()))
        work.say("We work through the case ", where, ". The others go the same way, or are its limits. ")
    return part, found


def variable(work: Work, law: Distribution, letters: str) -> sympy.Symbol:
    work.region = law._domain.region
    return unused(work, letters)


def conclude_law(work: Work, *sides: Any, result: Any, lead: Any = "Hence", note: Sequence[Any] = ()) -> None:
    """A law has no single unknown."""
    work.conclude(*sides, lead=lead, result=result, note=note)
    work.unknowns.clear()


def conclude_moments(work: Work, quantity: Any, law: Distribution, lead: Any = "Hence") -> None:
    mean, variance = law.mean(), law.variance()
    work.region = law._domain.region
    names = row(mean_of(work, quantity, mean), variance_of(work, quantity, variance))
    conclude_law(work, names, result=row(mean, variance), lead=lead)


def conclude_density(work: Work, quantity: Any, law: Distribution, letters: str, lead: Any = "Hence") -> None:
    """With the probabilities or the density if they have a formula, and else with the mean and the variance."""
    x = variable(work, law, letters)
    try:
        value = law.pmf(x) if law.discrete else law.pdf(x)
    except SymchainError:
        value = None
    if value is None or sympy.count_ops(value) > 120:
        conclude_moments(work, quantity, law)
    else:
        conclude_law(
            work, name("P(#0 = #1)", quantity, x) if law.discrete else name("f(#0)", x), result=value, lead=lead
        )


def conclude_process(work: Work, lead: str = "Hence this is the ") -> None:
    work.region = work.result._region
    work.say(lead, *work.result._described(), ".")
