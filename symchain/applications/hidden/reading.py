"""The emissions, the first law and the observations of a hidden Markov model, as users give them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from symchain import limits
from symchain.applications.hidden.trellis import MISSING
from symchain.applications.sequences import is_missing, several, split_text
from symchain.chains.arguments import by_state, is_one_state
from symchain.chains.kernel import Kernel
from symchain.chains.reading import Row
from symchain.errors import ModelError
from symchain.render.labels import label_text, listing, quoted
from symchain.results import Index, Matrix
from symchain.syntax import split_matrix


def read_emissions(kernel: Kernel, emissions: Any) -> tuple[Index, list[Row]]:
    """The symbols in the order met, and the law of each state."""
    if isinstance(emissions, Matrix):
        emissions = emissions.to_dict()
    elif hasattr(emissions, "iloc"):
        emissions = emissions.to_dict("index")
    elif isinstance(emissions, str):
        rows, factor = split_matrix(emissions)
        emissions = [[f"({factor})*({cell})" if factor else cell for cell in row] for row in rows]
    given = by_state(kernel, emissions.tolist() if hasattr(emissions, "tolist") else emissions, "the emissions")
    laws: list[Mapping[Hashable, Any]] = []
    for i, state in enumerate(kernel.states.labels):
        law = given.get(i)
        if isinstance(law, str | set) or not isinstance(law, Iterable):
            fault = "has no emissions" if law is None else f"has the emissions {law!r:.40}"
            raise ModelError(f"The state {quoted(state)} {fault}. Give them as {{symbol: probability}}.")
        laws.append(dict(law.items() if hasattr(law, "items") else enumerate(law)))
    symbols = Index(dict.fromkeys(symbol for law in laws for symbol in law))

    def row(state: Hashable, law: Mapping[Hashable, Any]) -> Row:
        def where(k: int) -> str:
            return f"the probability that {quoted(state)} emits {quoted(symbols.labels[k])}"

        return Row("law", symbols.keyed(law), where, f"the emissions of {quoted(state)}")

    return symbols, list(map(row, kernel.states.labels, laws))


def read_initial(kernel: Kernel, initial: Any) -> Row:
    states = kernel.states
    if initial is None and None not in states:
        raise ModelError("Give the state that emits first, or its law, such as chain.stationary_distribution().")
    if is_one_state(kernel, initial):
        cells = {states.position(initial): 1}
    else:
        cells = by_state(kernel, initial, "the initial law")
    return Row(
        "law", cells, lambda i: f"the initial probability of {quoted(states.labels[i])}", "the initial probabilities"
    )


def spelled(index: Index, given: Any) -> Any:
    """Text as the labels that it names, a letter or a word for each. Anything else stays as it is."""
    if not isinstance(given, str):
        return given
    known = {label_text(label): label for label in index.labels} | dict(zip(index.labels, index.labels))
    return [known.get(word, word) for word in ([given] if given in known else split_text(given))]


def read_sequences(symbols: Index, obs: Any) -> list[Any]:
    """One sequence or several. In a list of texts of which none is a symbol, each is a sequence."""
    first, *others = sequences = several(obs)
    are_texts = not others and type(first) is list and all(isinstance(x, str) and x not in symbols for x in first)
    return first if are_texts and any(len(spelled(symbols, x)) > 1 for x in first) else sequences


def read_observations(symbols: Index, obs: Any) -> list[int]:
    """The position of each symbol. None, where it is no symbol, is an observation that was not made."""
    known, obs = symbols._positions, spelled(symbols, obs)
    if isinstance(obs, Mapping | set | frozenset) or not isinstance(obs, Iterable):
        raise ModelError(f"The observations are {obs!r:.40}. Give them in order, as a list.")
    obs = obs.tolist() if hasattr(obs, "tolist") else list(obs)
    limits.check("observations", len(obs), "The number of observations")
    try:
        return list(map(known.__getitem__, obs))
    except (KeyError, TypeError):
        for time, symbol in enumerate(obs):
            if not isinstance(symbol, Hashable) or not (symbol in known or is_missing(symbol)):
                raise ModelError(
                    f"The observation at time {time} is {quoted(symbol)}, which no state emits. "
                    f"The symbols are {listing(symbols.labels, True)}."
                ) from None
        return [known.get(symbol, MISSING) for symbol in obs]
