"""The words and symbols that all derivations for a finite chain use."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import sympy

from symchain.chains.kernel import Kernel, Law
from symchain.render.formulas import Formula, formula, plus, times
from symchain.render.names import Letter, Name, name, state
from symchain.results import Matrix
from symchain.solutions.derivation import Work, listed

PI = Letter(r"\pi")
MOST_STATES_SHOWN = 12
_MOST_STRUNG = 9


def one_state(kernel: Kernel, i: int) -> Any:
    return state(kernel.states.labels[i])


def state_set(kernel: Kernel, members: Iterable[int]) -> Any:
    """In braces, in the chain's order. Of many, dots stand for all those between, and else the rest are counted."""
    inside = sorted(members)
    if len(inside) <= _MOST_STRUNG or inside[-1] - inside[0] < len(inside):
        return strung(kernel, inside, ", ", r"\{%s\}")
    return name(r"\{#0, #1, #2, #3 \text{ and } #4 \text{ others}\}", *kernel.labels(inside[:4]), len(inside) - 4)


def goal(kernel: Kernel, members: Collection[int]) -> Any:
    return one_state(kernel, *members) if len(members) == 1 else state_set(kernel, members)


def walk(kernel: Kernel, path: Sequence[int]) -> Name:
    return strung(kernel, path, r" \to ")


def strung(kernel: Kernel, members: Sequence[int], joint: str, around: str = "%s") -> Name:
    if not members:
        return name(r"\varnothing")
    shown = list(members) if len(members) <= _MOST_STRUNG else [*members[:3], members[-1]]
    places = [f"#{place}" for place in range(len(shown))]
    places[3:3] = [r"\dots"] * (len(shown) < len(members))
    return name(around % joint.join(places), *kernel.labels(shown))


def some(kernel: Kernel, members: Collection[int], last: str = " and ") -> list[Any]:
    """States in a sentence."""
    if len(members) > 5:
        return [f"{'any' if last == ' or ' else 'each'} state in ", state_set(kernel, members)]
    return listed([one_state(kernel, i) for i in sorted(members)], last)


def matrix_name(kernel: Kernel) -> Name:
    return name("P" if kernel.discrete else "Q")


def entry_letter(kernel: Kernel) -> Letter:
    return Letter("p" if kernel.discrete else "q")


def whole_matrix(kernel: Kernel) -> Matrix:
    return kernel.matrix(kernel.entry).as_written()


def first_move(kernel: Kernel) -> str:
    return "step" if kernel.discrete else "jump"


def unused(work: Work, letters: str) -> sympy.Symbol:
    """The first of these letters that is no parameter."""
    taken = {symbol.name for symbol in work.region.symbols}
    return sympy.Symbol(next((letter for letter in letters if letter not in taken), f"{letters[0]}_0"))


def let_by_state(work: Work, kernel: Kernel, letter: Letter, value: Callable[[int], Any]) -> None:
    """Record the values of a letter with any state for its index. `value` takes the state's position."""
    position = kernel.states.position
    work.let(letter[0].template, lambda x: value(position(int(x) if isinstance(x, sympy.Integer) else x)))


def mixture(kernel: Kernel, law: Law, part: Any) -> Any:
    """The sum over a law of `part(position)`, each with its weight."""
    return plus(*(times(kernel.value(weight), part(i)) for i, weight in sorted(law.items())))


def absolute(part: Any) -> Formula:
    return formula(r"\left|#0\right|", abs, part)


def is_small(kernel: Kernel) -> bool:
    return kernel.size <= MOST_STATES_SHOWN
